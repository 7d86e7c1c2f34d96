// The headings, rows and entries that the side panels are made of. All text is plain, never markup.
#ifndef EPI_EDITOR_FIELDS_H
#define EPI_EDITOR_FIELDS_H

#include "window.h"

GtkWidget *heading_new(const char *title);

// Dim text that wraps.
GtkWidget *note_new(const char *text);

// A heading over a grid of fields.
GtkWidget *section_new(const char *title);
GtkGrid *section_grid(GtkWidget *section);

// Adds a row, whose parts are shown only while its control is. With no label, the control takes the whole width.
void add_field(GtkGrid *grid, const char *label, const char *help, GtkWidget *control, const char *unit);

// A GtkComboBoxText that long names do not widen.
GtkWidget *choice_new(void);

// An entry that calls back when its text was changed and then Enter is pressed or it loses the focus.
typedef void (*entry_callback)(editor_window *win, const char *text, int tag);
GtkWidget *entry_new(editor_window *win, entry_callback callback, int tag);
GtkWidget *entry_row(editor_window *win, int count, entry_callback callback, int first_tag);
void entry_show_text(GtkWidget *entry, const char *text);
void entry_show_number(GtkWidget *entry, double number);

// To three decimals, or below 1 to three digits.
void format_number(double number, char text[32]);

// Takes a decimal comma too, and spaces around it.
bool parse_number(const char *text, double *number, epi_error *error);

#endif
