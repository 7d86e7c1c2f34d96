// What the program prints: results on standard output, and messages on standard error.
//
// Text from a level or an argument may hold anything, so these functions write control characters as
// escapes, and replace invalid UTF-8. Each writes one line, and adds the newline.
#ifndef EPI_CLI_OUTPUT_H
#define EPI_CLI_OUTPUT_H

#include <glib.h>
#include <jansson.h>

typedef enum exit_status { EXIT_DONE, EXIT_FAILED, EXIT_USAGE } exit_status;

void print_line(const char *format, ...) G_GNUC_PRINTF(1, 2);
void print_version(void);

// Prints the object on one line and releases it. Returns the exit status: NULL is a lack of memory.
int print_json(json_t *object);

void print_note(const char *format, ...) G_GNUC_PRINTF(1, 2);
void print_warning(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Shows how far a long job has come, once it has run for a second. A `fraction` of 1 ends it.
void print_progress(const char *job, double fraction);

// These print the message and return EXIT_FAILED and EXIT_USAGE.
int failure(const char *format, ...) G_GNUC_PRINTF(1, 2);
int wrong_usage(const char *format, ...) G_GNUC_PRINTF(1, 2);

// Returns `status`, or EXIT_FAILED if any write to standard output failed. So commands need not check their writes.
int finish_output(int status);

#endif
