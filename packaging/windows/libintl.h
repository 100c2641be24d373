/* What libintl-8.dll exports of gettext, under the prefix that it has there. */
#pragma once

#include <locale.h>
#include <stddef.h>

/* The C runtime lacks this category, so gettext brings a setlocale() that knows it. */
#define LC_MESSAGES 1729
#define setlocale libintl_setlocale

#define gettext libintl_gettext
#define dgettext libintl_dgettext
#define dcgettext libintl_dcgettext
#define ngettext libintl_ngettext
#define dngettext libintl_dngettext
#define textdomain libintl_textdomain
#define bindtextdomain libintl_bindtextdomain
#define wbindtextdomain libintl_wbindtextdomain
#define bind_textdomain_codeset libintl_bind_textdomain_codeset

#define LIBINTL_FORMAT(n) __attribute__((format_arg(n)))

char *setlocale(int category, const char *locale);
char *gettext(const char *text) LIBINTL_FORMAT(1);
char *dgettext(const char *domain, const char *text) LIBINTL_FORMAT(2);
char *dcgettext(const char *domain, const char *text, int category) LIBINTL_FORMAT(2);
char *ngettext(const char *one, const char *many, unsigned long count) LIBINTL_FORMAT(1)
    LIBINTL_FORMAT(2);
char *dngettext(const char *domain, const char *one, const char *many, unsigned long count)
    LIBINTL_FORMAT(2) LIBINTL_FORMAT(3);
char *textdomain(const char *domain);
char *bindtextdomain(const char *domain, const char *folder);
wchar_t *wbindtextdomain(const char *domain, const wchar_t *folder);
char *bind_textdomain_codeset(const char *domain, const char *codeset);
