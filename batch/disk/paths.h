/* Small questions about paths. */
#pragma once

#include <glib.h>

/* Of a path or a file: URI. A separator at its end is dropped. */
char *sg_path_make_absolute(const char *text);

/* Of an absolute path: the file that it is a link to, or else itself. */
char *sg_path_follow_links(const char *path);

/* Also by a link that leads nowhere. */
gboolean sg_path_is_taken(const char *path);

/* Equal for all paths that lead to one file. NULL if there is no such file. */
char *sg_path_identity(const char *path);
gboolean sg_paths_are_one_file(const char *path, const char *other);

/* Equal for all paths that Windows, macOS or a memory card may take for one. */
char *sg_path_fold(const char *path);

/* By a dot before its name, or on Windows also by its attribute, which the second one sets. */
gboolean sg_path_is_hidden(const char *path);
void sg_path_hide(const char *path);

/* For people: one line of UTF-8, and relative if it is inside the current folder. */
char *sg_path_display(const char *path);

/* Sets an error from errno, which names the folder and the cause. Returns FALSE. */
gboolean sg_path_fail_to_write_in(const char *folder, GError **error);

gboolean sg_path_check_writable(const char *folder, GError **error);
