// Message dialogs and file choosers.
#include "dialogs.h"

GtkDialog *message_dialog(editor_window *win, const char *title, const char *text, const char *detail)
{
    g_info("%s %s", text, detail);
    return g_object_new(GTK_TYPE_MESSAGE_DIALOG, "transient-for", win->window, "modal", TRUE, "destroy-with-parent",
                        TRUE, "title", title, "text", text, "secondary-text", detail, NULL);
}

void show_failure(editor_window *win, const char *text, const epi_error *error)
{
    GtkDialog *dialog = message_dialog(win, "Problem", text, error->message);
    gtk_dialog_add_button(dialog, "_Close", GTK_RESPONSE_CLOSE);
    g_signal_connect(dialog, "response", G_CALLBACK(gtk_window_destroy), NULL);
    gtk_window_present(GTK_WINDOW(dialog));
}

GtkFileChooser *new_chooser(editor_window *win, const char *title, GtkFileChooserAction action, const char *verb,
                            void (*callback)(GtkFileChooser *, int, editor_window *))
{
    GtkFileChooserNative *chooser = gtk_file_chooser_native_new(title, win->window, action, verb, NULL);
    g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
    gtk_file_filter_set_name(filter, "glTF (.glb, .gltf)");
    gtk_file_filter_add_suffix(filter, "glb");
    gtk_file_filter_add_suffix(filter, "gltf");
    gtk_file_chooser_add_filter(GTK_FILE_CHOOSER(chooser), filter);
    gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(chooser), TRUE);
    g_signal_connect(chooser, "response", G_CALLBACK(callback), win);
    return GTK_FILE_CHOOSER(chooser);
}

char *local_path(editor_window *win, GFile *file)
{
    char *path = file ? g_file_get_path(file) : NULL;
    if (!path)
        show_failure(win, "That is not a local file.", &(epi_error){"Choose one in a folder of this computer."});
    return path;
}

char *chosen_path(editor_window *win, GtkFileChooser *chooser, int response)
{
    g_autoptr(GFile) file = response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(chooser) : NULL;
    g_object_unref(chooser);
    return response == GTK_RESPONSE_ACCEPT ? local_path(win, file) : NULL;
}
