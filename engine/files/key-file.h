/* Reading the versioned key files that users keep: noise profiles and presets. An error from here
 * is a clause that names the cause; the caller makes a sentence of it that names the file. */
#pragma once

#include <glib.h>

/* A measured profile has about 2,500 bytes. */
#define SG_KEY_FILE_MAX_BYTES 65536

/* Both take UTF-8, with or without a byte order mark, and refuse a key that is given twice. */
GKeyFile *sg_key_file_parse(const char *text, GError **error);
GKeyFile *sg_key_file_load(const char *path, GError **error);

/* The value without the space around it. */
char *sg_key_file_get_word(GKeyFile *file, const char *group, const char *key, GError **error);

/* Fails unless `group` is there and its "version" is from 1 to `newest`. */
gboolean sg_key_file_check_version(GKeyFile *file, const char *group, int newest, GError **error);

/* Fails on a group that is not in the NULL-terminated list: it may be a misspelt one. */
gboolean sg_key_file_check_groups(GKeyFile *file, const char *const *known, GError **error);
