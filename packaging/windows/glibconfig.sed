# Turns x86-64 Linux's glibconfig.h into that of 64-bit Windows. GLib's other headers serve both.

# There, long has 32 bits.
s/signed long g/signed long long g/
s/##\(U\?\)L)/##\1LL)/
s/"l\([iu]\?\)"/"ll\1"/
s/\(GLIB_SIZEOF_LONG\) *8/\1 4/
s/(glong) (/(gint64) (/
s/(gulong) (/(guint64) (/
/define G_M..S\?SIZE/s/LONG/INT64/
/define GU\?LONG_TO/d

s/G_OS_UNIX/G_OS_WIN32\n#define G_PLATFORM_WIN32/
s/G_THREADS_IMPL_POSIX/G_THREADS_IMPL_WIN32/
s/typedef int GPid/typedef void *GPid/
/G_DIR_SEPARATOR/s|/|\\\\|
/G_SEARCHPATH_SEPARATOR/s/:/;/
/G_MODULE_SUFFIX/s/"so"/"dll"/
/GLIB_HAVE_ALLOCA_H\|GLIB_USING_SYSTEM_PRINTF\|G_VA_COPY_AS_ARRAY/d
