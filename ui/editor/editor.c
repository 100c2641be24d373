#include "ui/editor/editor.h"

#include "base/i18n.h"
#include "base/text.h"
#include "gimp/arguments.h"
#include "gimp/own-noise.h"

static void read_selection(SgRect rect, void *pixels, gsize stride_bytes, gpointer buffer)
{
    gegl_buffer_get(buffer, GEGL_RECTANGLE(rect.x, rect.y, rect.width, rect.height), 1.0,
                    babl_format("Y float"), pixels, (int)stride_bytes, GEGL_ABYSS_NONE);
}

static void open_selection(SgEditor *editor)
{
    GimpImage *image = gimp_item_get_image(GIMP_ITEM(editor->target.drawable));
    int x = 0, y = 0;

    if (editor->target.filter || editor->target.merged || gimp_selection_is_empty(image))
        return;
    g_autoptr(GeglBuffer) mask =
        gimp_drawable_get_buffer(GIMP_DRAWABLE(gimp_image_get_selection(image)));
    gimp_drawable_get_offsets(editor->target.drawable, &x, &y);
    editor->selection_buffer = g_object_new(
        GEGL_TYPE_BUFFER, "source", mask, "shift-x", x, "shift-y", y, "x", -x, "y", -y, "width",
        gegl_buffer_get_width(mask), "height", gegl_buffer_get_height(mask), NULL);
    editor->selection = (SgLayer){editor->source.layer.width,
                                  editor->source.layer.height,
                                  {SG_SAMPLE_FLOAT, 1, FALSE, TRUE},
                                  read_selection,
                                  editor->selection_buffer};
    editor->subject.selection = &editor->selection;
}

static SgScope scope_of(const SgEditor *editor)
{
    return editor->target.merged ? SG_IN_STACK : SG_IN_FILTER;
}

static gboolean check_profile(const SgEditor *editor, const SgSettings *settings, GError **error)
{
    SgProfile profile;

    return !sg_settings_have_profile(settings) ||
           (sg_profile_from_settings(&profile, settings, error) &&
            sg_profile_check_format(&profile, editor->source.layer.format, error));
}

/* Remembered settings may hold a profile of another kind of layer, or a file that has gone. */
static void follow_config(SgEditor *editor)
{
    g_autoptr(GError) error = NULL;
    g_auto(SgSettings) settings;

    sg_settings_init(&settings);
    gboolean is_valid = sg_arguments_read(editor->config, &settings, scope_of(editor), &error);
    if (settings.sigma > 0 && sg_settings_have_profile(&settings)) {
        /* Choosing a profile zeroes the level, so the level was set last. */
        g_object_set(editor->config, "profile", NULL, "profile-data", "", NULL);
        return;
    }
    if (is_valid && !check_profile(editor, &settings, &error)) {
        g_autofree char *message = g_strdup_printf(
            "%s %s", error->message, _("The noise is measured automatically instead."));
        sg_editor_set_profile(editor, NULL, NULL);
        sg_editor_show_message(editor, message);
        return;
    }
    if (error ||
        !sg_settings_are_equal(&editor->settings, &settings, SG_IN_PRESET | SG_DECIDES_DEVICE))
        sg_text_set(&editor->message, error ? error->message : NULL);
    if (g_strcmp0(settings.profile_data, editor->settings.profile_data) != 0)
        editor->area = (SgRect){0};
    sg_settings_copy(&editor->settings, &settings, SG_EVERYWHERE);
    sg_preview_set_settings(editor->preview, &settings);
    sg_editor_announce(editor);
}

/* After a failure the user goes on marking. */
static void on_area(const SgArea *area, const GError *error, gpointer data)
{
    SgEditor *editor = data;

    if (area) {
        g_autofree char *text =
            sg_own_noise_to_text(&area->profile, SG_NOISE_OF_AREA, editor->subject.layer);

        sg_editor_set_profile(editor, NULL, text);
        editor->area = area->rect;
        editor->is_area_even = area->is_even;
    }
    editor->view.is_marking = !area;
    sg_editor_show_message(editor, area ? NULL : error->message);
}

SgEditor *sg_editor_new(GimpProcedureConfig *config, const SgTarget *target, GError **error)
{
    SgEditor *editor = g_new0(SgEditor, 1);
    const SgLayer *layer = &editor->source.layer;

    if (!sg_source_open(&editor->source, gimp_drawable_get_buffer(target->drawable), error)) {
        sg_source_clear(&editor->source);
        g_free(editor);
        return NULL;
    }
    editor->config = config;
    editor->target = *target;
    editor->subject =
        (SgSubject){.layer = layer, .bounds = target->bounds, .merged = target->merged};
    if (target->merged)
        editor->subject.layer = &target->merged->original; /* the drawable may change meanwhile */
    open_selection(editor);
    editor->survey = sg_survey(&editor->subject);
    editor->view = (SgView){
        .port = {layer->width, layer->height, .center = {editor->survey.x, editor->survey.y},
                 .zoom = 1},
        .divider = 0.5,
    };
    editor->preview = sg_preview_new(
        &editor->subject, (SgPreviewListener){(GHookFunc)sg_editor_announce, on_area, editor});
    editor->state = sg_preview_get_state(editor->preview);
    g_hook_list_init(&editor->watchers, sizeof(GHook));
    g_signal_connect_swapped(config, "notify", G_CALLBACK(follow_config), editor);
    follow_config(editor);
    return editor;
}

void sg_editor_forget_watchers(SgEditor *editor)
{
    g_signal_handlers_disconnect_by_data(editor->config, editor);
    g_hook_list_clear(&editor->watchers);
    editor->is_deaf = TRUE;
}

SgDevice *sg_editor_end(SgEditor *editor)
{
    SgDevice *device = sg_preview_end(editor->preview);

    sg_settings_clear(&editor->settings);
    sg_source_clear(&editor->source);
    g_clear_object(&editor->selection_buffer);
    g_free(editor->message);
    g_free(editor);
    return device;
}

void sg_editor_watch(SgEditor *editor, GHookFunc update, gpointer data)
{
    GHook *hook = g_hook_alloc(&editor->watchers);

    hook->func = (gpointer)update;
    hook->data = data;
    g_hook_append(&editor->watchers, hook);
    sg_editor_announce(editor);
}

void sg_editor_announce(SgEditor *editor)
{
    if (editor->is_deaf)
        return;
    editor->is_deaf = TRUE;
    g_hook_list_invoke(&editor->watchers, FALSE);
    editor->is_deaf = FALSE;
}

gboolean sg_editor_is_listening(const SgEditor *editor)
{
    return !editor->is_deaf;
}

void sg_editor_show_message(SgEditor *editor, const char *message)
{
    sg_text_set(&editor->message, message);
    sg_editor_announce(editor);
}

gboolean sg_editor_set_settings(SgEditor *editor, const SgSettings *settings)
{
    g_autoptr(GError) error = NULL;

    if (check_profile(editor, settings, &error))
        sg_arguments_write(editor->config, settings, SG_IN_PRESET);
    else
        sg_editor_show_message(editor, error->message);
    return !error;
}

void sg_editor_set_profile(SgEditor *editor, const char *path, const char *text)
{
    g_auto(SgSettings) settings;

    sg_settings_init(&settings);
    sg_arguments_read(editor->config, &settings, scope_of(editor), NULL);
    settings.sigma = 0;
    sg_text_set(&settings.profile, path);
    sg_text_set(&settings.profile_data, text);
    sg_editor_set_settings(editor, &settings);
}
