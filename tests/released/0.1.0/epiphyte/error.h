// How the optional libraries report a failure. The core returns an epi_status instead.
#ifndef EPIPHYTE_ERROR_H
#define EPIPHYTE_ERROR_H

// One line of UTF-8 for a person: the file, the place, the cause and, where there is one, the cure.
typedef struct epi_error {
    char message[1024];
} epi_error;

#endif
