#include "engine/files/profile-file.h"

#include "base/error.h"
#include "base/i18n.h"
#include "engine/files/key-file.h"
#include "engine/methods/network/model.h"
#include "stages/pixel-math.h"

#define MAIN_GROUP "Stillgrain Noise Profile"
#define NETWORK_GROUP "Adaptive Network"
#define FORMAT_VERSION 1
#define MIN_AMPLITUDE 1e-4
#define MAX_AMPLITUDE 1e4
#define MAX_CODE 1e4

static const char *const channel_groups[SG_MAX_COLORS] = {"Luminance", "Red-Blue", "Magenta-Green"};
static const char *const color_models[] = {"gray", "rgb", NULL};
static const char *const encodings[] = {"non-linear", "linear", NULL};

static void set_numbers(GKeyFile *file, const char *group, const char *key, const float *values,
                        int count)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        char text[G_ASCII_DTOSTR_BUF_SIZE];
        /* Nine digits give back the same float. */
        g_ascii_formatd(text, sizeof text, "%.9g", values[i]);
        g_string_append_printf(list, "%s%s", i ? ";" : "", text);
    }
    g_key_file_set_value(file, group, key, list->str);
}

char *sg_profile_to_text(const SgProfile *profile)
{
    g_autoptr(GKeyFile) file = g_key_file_new();
    const SgLevels *levels = &profile->levels;
    const SgNetworkNoise *network = &profile->network;

    g_key_file_set_integer(file, MAIN_GROUP, "version", FORMAT_VERSION);
    g_key_file_set_string(file, MAIN_GROUP, "colors", color_models[profile->colors > 1]);
    g_key_file_set_string(file, MAIN_GROUP, "encoding", encodings[!!profile->is_linear]);
    set_numbers(file, MAIN_GROUP, "brightness", levels->brightness, levels->count);
    for (int c = 0; c < MIN(profile->colors, SG_MAX_COLORS); c++) {
        set_numbers(file, channel_groups[c], "typical", &profile->typical_deviation[c], 1);
        set_numbers(file, channel_groups[c], "deviation", levels->deviation[c], levels->count);
        set_numbers(file, channel_groups[c], "spectrum", profile->spectrum[c], SG_SPECTRUM_POINTS);
    }
    if (*network->model_id) {
        levels = &network->levels;
        g_key_file_set_string(file, NETWORK_GROUP, "model", network->model_id);
        set_numbers(file, NETWORK_GROUP, "brightness", levels->brightness, levels->count);
        set_numbers(file, NETWORK_GROUP, "luminance", levels->deviation[0], levels->count);
        set_numbers(file, NETWORK_GROUP, "color", levels->deviation[1], levels->count);
        set_numbers(file, NETWORK_GROUP, "code", network->code, SG_CODE_SIZE);
    }
    return g_key_file_to_data(file, NULL, NULL);
}

typedef struct {
    const char *group, *key;
    int least_count, most_count;
    double minimum, maximum;
} NumberList;

/* Returns how many numbers it read, or 0 on failure. */
static int get_numbers(GKeyFile *file, NumberList list, float *values, GError **error)
{
    g_autofree char *line = sg_key_file_get_word(file, list.group, list.key, error);
    if (!line)
        return 0;

    g_auto(GStrv) words = g_strsplit(line, ";", -1);
    int count = (int)g_strv_length(words) - g_str_has_suffix(line, ";");
    if (count < list.least_count || count > list.most_count) {
        g_set_error(error, SG_ERROR, SG_ERROR_PROFILE,
                    /* TRANSLATORS: it ends with a number, or a range such as 1-16 */
                    _("\"%s\" in [%s] has %d numbers separated by semicolons, but needs %s%d"),
                    list.key, list.group, count, list.least_count < list.most_count ? "1-" : "",
                    list.most_count);
        return 0;
    }
    for (int i = 0; i < count; i++) {
        char *end = NULL;
        double value = g_ascii_strtod(g_strstrip(words[i]), &end);
        if (end == words[i] || *end || !(value >= list.minimum && value <= list.maximum)) {
            g_set_error(error, SG_ERROR, SG_ERROR_PROFILE,
                        _("\"%s\" in [%s] holds \"%s\", but needs numbers from %g to %g, written "
                          "with a decimal point"),
                        list.key, list.group, words[i], list.minimum, list.maximum);
            return 0;
        }
        values[i] = (float)value;
    }
    return count;
}

static gboolean get_either(GKeyFile *file, const char *key, const char *const *words,
                           gboolean *is_second, GError **error)
{
    g_autofree char *word = sg_key_file_get_word(file, MAIN_GROUP, key, error);
    if (!word)
        return FALSE;
    if (!g_strv_contains(words, word)) {
        g_set_error(error, SG_ERROR, SG_ERROR_PROFILE, _("\"%s\" is \"%s\", but must be %s or %s"),
                    key, word, words[0], words[1]);
        return FALSE;
    }
    *is_second = g_str_equal(word, words[1]);
    return TRUE;
}

static gboolean get_brightness(GKeyFile *file, const char *group, SgLevels *levels, GError **error)
{
    NumberList list = {group, "brightness", 1, SG_MAX_LEVEL_POINTS, -SG_MAX_VALUE, SG_MAX_VALUE};

    levels->count = get_numbers(file, list, levels->brightness, error);
    for (int i = 1; i < levels->count; i++) {
        if (levels->brightness[i] <= levels->brightness[i - 1]) {
            g_set_error(error, SG_ERROR, SG_ERROR_PROFILE,
                        _("the numbers of \"brightness\" in [%s] must rise"), group);
            return FALSE;
        }
    }
    return levels->count > 0;
}

static gboolean get_header(GKeyFile *file, SgProfile *profile, GError **error)
{
    gboolean is_rgb = FALSE;
    const char *const groups[] = {MAIN_GROUP,        channel_groups[0], channel_groups[1],
                                  channel_groups[2], NETWORK_GROUP,     NULL};

    if (!sg_key_file_check_version(file, MAIN_GROUP, FORMAT_VERSION, error) ||
        !sg_key_file_check_groups(file, groups, error))
        return FALSE;
    if (!get_either(file, "colors", color_models, &is_rgb, error) ||
        !get_either(file, "encoding", encodings, &profile->is_linear, error))
        return FALSE;
    profile->colors = is_rgb ? 3 : 1;
    return get_brightness(file, MAIN_GROUP, &profile->levels, error);
}

static gboolean get_channel(GKeyFile *file, SgProfile *profile, int channel, GError **error)
{
    const char *group = channel_groups[channel];
    int count = profile->levels.count, points = SG_SPECTRUM_POINTS;

    return get_numbers(file, (NumberList){group, "typical", 1, 1, 0, SG_MAX_VALUE},
                       &profile->typical_deviation[channel], error) &&
           get_numbers(file, (NumberList){group, "deviation", count, count, 0, SG_MAX_VALUE},
                       profile->levels.deviation[channel], error) &&
           get_numbers(
               file, (NumberList){group, "spectrum", points, points, MIN_AMPLITUDE, MAX_AMPLITUDE},
               profile->spectrum[channel], error);
}

static gboolean get_estimate(GKeyFile *file, SgNetworkNoise *network, GError **error)
{
    SgLevels *levels = &network->levels;

    if (!get_brightness(file, NETWORK_GROUP, levels, error))
        return FALSE;

    NumberList luma = {NETWORK_GROUP, "luminance", levels->count, levels->count, 0, SG_MAX_VALUE};
    NumberList chroma = {NETWORK_GROUP, "color", levels->count, levels->count, 0, SG_MAX_VALUE};
    NumberList code = {NETWORK_GROUP, "code", SG_CODE_SIZE, SG_CODE_SIZE, -MAX_CODE, MAX_CODE};
    return get_numbers(file, luma, levels->deviation[0], error) &&
           get_numbers(file, chroma, levels->deviation[1], error) &&
           get_numbers(file, code, network->code, error);
}

/* Another model's estimate may have another form. The rest of the profile serves then. */
static gboolean get_network(GKeyFile *file, SgNetworkNoise *network, GError **error)
{
    if (!g_key_file_has_group(file, NETWORK_GROUP))
        return TRUE;

    g_autofree char *model = sg_key_file_get_word(file, NETWORK_GROUP, "model", error);
    SgNetworkNoise estimate = {0};

    if (!model)
        return FALSE;
    /* No model has any other name, and it might not survive being saved. */
    if (!g_regex_match_simple("^[[:alnum:]]+$", model, G_REGEX_RAW, 0))
        return TRUE;

    const gboolean is_own = g_str_equal(model, sg_adaptive_model.id);
    if (!get_estimate(file, &estimate, is_own ? error : NULL))
        return !is_own;
    *network = estimate;
    g_strlcpy(network->model_id, model, sizeof network->model_id);
    return TRUE;
}

gboolean sg_profile_from_key_file(SgProfile *profile, GKeyFile *file, GError **error)
{
    SgProfile parsed = {0};

    if (!get_header(file, &parsed, error))
        return FALSE;
    for (int c = 0; c < MIN(parsed.colors, SG_MAX_COLORS); c++) {
        if (!get_channel(file, &parsed, c, error))
            return FALSE;
    }
    if (!get_network(file, &parsed.network, error))
        return FALSE;
    *profile = parsed;
    return TRUE;
}

gboolean sg_profile_from_text(SgProfile *profile, const char *text, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GKeyFile) file = sg_key_file_parse(text, &cause);

    if (file && sg_profile_from_key_file(profile, file, &cause))
        return TRUE;
    g_set_error(error, SG_ERROR, SG_ERROR_PROFILE,
                _("The noise profile's text cannot be used: %s."), cause->message);
    return FALSE;
}

gboolean sg_profile_load(SgProfile *profile, const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(GKeyFile) file = sg_key_file_load(path, &cause);

    if (file && sg_profile_from_key_file(profile, file, &cause))
        return TRUE;
    g_autofree char *name = g_filename_display_name(path);
    g_set_error(error, SG_ERROR, SG_ERROR_PROFILE,
                _("The noise profile \"%s\" cannot be used: %s."), name, cause->message);
    return FALSE;
}

gboolean sg_profile_from_settings(SgProfile *profile, const SgSettings *settings, GError **error)
{
    if (settings->profile_data && *settings->profile_data)
        return sg_profile_from_text(profile, settings->profile_data, error);
    return sg_profile_load(profile, settings->profile, error);
}
