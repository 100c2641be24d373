/* The one table of settings. Procedure arguments, command options and the manual come from it. */
#pragma once

#include <glib.h>

/* The numbers are public, as the ids of GIMP's choices: append, never renumber. */
typedef enum {
    SG_METHOD_BM3D = 0,
    SG_METHOD_NLM = 1,
    SG_METHOD_ADAPTIVE = 2,
    SG_METHOD_DNCNN = 3,
} SgMethodId;

typedef enum {
    SG_QUALITY_FAST = 0,
    SG_QUALITY_BALANCED = 1,
    SG_QUALITY_BEST = 2,
} SgQuality;

typedef enum {
    SG_VALUES_AUTO = 0,
    SG_VALUES_ATTENUATION = 1,
    SG_VALUES_TRANSMISSION = 2,
} SgValues;

#define SG_MAX_SINOGRAM_PX 8192 /* in either direction */

/* Owns its strings, which come from g_malloc(). NULL and "" both mean the default. */
typedef struct {
    int method; /* SgMethodId */
    double luminance;
    double color;
    double grain;
    double sigma;
    int quality; /* SgQuality */
    char *device;
    char *profile; /* a path */
    char *profile_data;
    gboolean keep_editable;
    double sharpen;
    double shadows;
    double highlights;
    double coarse;
    gboolean new_layer;
    char *suffix;
    double depth;
    double arc;
    double center;
    int values; /* SgValues */
    double iterations;
    double subsets;
} SgSettings;

typedef enum {
    SG_SETTING_CHOICE, /* int */
    SG_SETTING_NUMBER, /* double */
    SG_SETTING_TEXT,   /* char * */
    SG_SETTING_FILE,   /* char * */
    SG_SETTING_SWITCH, /* gboolean, off by default; only for the filter's procedure */
} SgSettingKind;

/* Where a setting is offered, and what it decides. A mask selects the rows with any of its bits. */
typedef enum {
    SG_IN_FILTER = 1 << 0,
    SG_IN_BATCH = 1 << 1, /* and so in the command */
    SG_IN_OPERATION = 1 << 2,
    SG_IN_PRESET = 1 << 3,
    SG_DECIDES_NOISE = 1 << 4,   /* which profile is used */
    SG_DECIDES_CHANGES = 1 << 5, /* what the method makes of that profile */
    SG_DECIDES_PACKING = 1 << 6, /* how those changes are applied */
    SG_DECIDES_DEVICE = 1 << 7,
    SG_IN_RECONSTRUCT = 1 << 9, /* the procedure, and the command with --reconstruct */
    SG_EVERYWHERE = SG_IN_FILTER | SG_IN_BATCH | SG_IN_OPERATION | SG_IN_PRESET,
} SgScope;

/* Labels and help are untranslated here: pass them through _(). */
typedef struct {
    const char *name; /* NULL ends a list */
    int id;
    const char *label;
} SgChoice;

typedef struct {
    const char *name;
    const char *label; /* with a mnemonic */
    const char *help;
    SgSettingKind kind;
    SgScope scope;
    gboolean hidden;          /* from dialogs */
    gsize offset;             /* of the value in SgSettings */
    const char *default_text; /* as a user would type it; NULL for none */
    double minimum, maximum;  /* of a number */
    const SgChoice *choices;
} SgSetting;

/* Append only: scripts may pass arguments by position. */
extern const SgSetting sg_setting_table[];
extern const gsize sg_setting_count;

/* The first row of `scope` after `previous`, which is NULL at the start. NULL at the end. */
const SgSetting *sg_setting_next(const SgSetting *previous, SgScope scope);

/* NULL if there is none of that name. */
const SgSetting *sg_setting_find(const char *name);

/* Fills in the defaults. */
void sg_settings_init(SgSettings *settings);
void sg_settings_clear(SgSettings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgSettings, sg_settings_clear)

/* `to` must be initialised, or all zeros. */
void sg_settings_copy(SgSettings *to, const SgSettings *from, SgScope scope);

/* A text for caches, which is equal exactly if the values of `scope` are. */
char *sg_settings_key(const SgSettings *settings, SgScope scope);
gboolean sg_settings_are_equal(const SgSettings *a, const SgSettings *b, SgScope scope);

/* One value as the text that sg_settings_set() takes. Never NULL. */
char *sg_settings_get(const SgSettings *settings, const SgSetting *setting);

/* Sets one value from text, the same in every locale. On failure `settings` is unchanged and the
 * message lists what is valid. */
gboolean sg_settings_set(SgSettings *settings, const char *name, const char *text, GError **error);

/* Whether `profile` or `profile-data` is given. */
gboolean sg_settings_have_profile(const SgSettings *settings);

/* Checks every value, and that they go together. For `device`, see sg_device_check_name(). */
gboolean sg_settings_check(const SgSettings *settings, GError **error);
