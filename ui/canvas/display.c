#include "ui/canvas/display.h"

#include <string.h>

#define CELL_AREA (SG_CELL_PX * SG_CELL_PX)
#define RGBA 4
#define REMOVED_DEVIATION 0.1F /* how strong the measured noise looks in the view of it */

struct SgDisplay {
    SgEditor *editor;
    guint monitor;
    GimpColorProfile *profile;
    GimpColorTransform *transform; /* NULL where babl's conversion to sRGB is right */
    const Babl *native, *shrunk;   /* of cells at level 0, and beyond */
    const Babl *stored;            /* RGBA floats, encoded like the layer */
    const Babl *linear, *perceptual;
    const Babl *managed; /* what `transform` takes */
    float is_channel_written[3];
    gboolean writes_all_channels;

    double result[CELL_AREA * RGBA]; /* room for any format */
    float first[CELL_AREA * RGBA], second[CELL_AREA * RGBA];
    guint32 screen[CELL_AREA];
};

static void follow_monitor(GtkWidget *widget, SgDisplay *display)
{
    g_autoptr(GimpColorConfig) config = gimp_get_color_configuration();

    g_clear_object(&display->transform);
    display->transform = gimp_widget_get_color_transform(
        widget, config, display->profile, display->managed, babl_format("cairo-ARGB32"), NULL,
        GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, FALSE);
    display->monitor++;
    gtk_widget_queue_draw(widget);
}

static void display_free(gpointer data)
{
    SgDisplay *display = data;

    g_clear_object(&display->transform);
    g_object_unref(display->profile);
    g_free(display);
}

static void choose_formats(SgDisplay *display)
{
    const Babl *native = gegl_buffer_get_format(display->editor->source.buffer);
    BablModelFlag flags = babl_get_model_flags(native);
    const char *stored = flags & BABL_MODEL_FLAG_LINEAR       ? "RGBA float"
                         : flags & BABL_MODEL_FLAG_PERCEPTUAL ? "R~G~B~A float"
                                                              : "R'G'B'A float";
    g_autofree char *shrunk =
        g_strconcat(babl_get_name(babl_format_get_model(native)), " float", NULL);

    display->native = native;
    display->shrunk = babl_format_with_space(shrunk, native);
    display->stored = babl_format_with_space(stored, native);
    display->linear = babl_format_with_space("RGBA float", native);
    display->perceptual = babl_format_with_space("R~G~B~A float", native);
}

/* A channel that is turned off in GIMP's Channels dialog keeps its values. */
static void find_written_channels(SgDisplay *display, GimpImage *image)
{
    gboolean is_rgb = display->editor->subject.layer->format.colors == 3;
    const SgTarget *target = &display->editor->target;
    gboolean is_layer = GIMP_IS_LAYER(target->drawable) && !target->merged;

    display->writes_all_channels = TRUE;
    for (int c = 0; c < 3; c++) {
        gboolean is_written =
            !is_layer || gimp_image_get_component_active(image, is_rgb ? GIMP_CHANNEL_RED + c
                                                                       : GIMP_CHANNEL_GRAY);
        display->is_channel_written[c] = (float)is_written;
        display->writes_all_channels &= is_written;
    }
}

SgDisplay *sg_display_new(SgEditor *editor, GtkWidget *widget)
{
    SgDisplay *display = g_new0(SgDisplay, 1);
    GimpImage *image = gimp_item_get_image(GIMP_ITEM(editor->target.drawable));

    display->editor = editor;
    choose_formats(display);
    find_written_channels(display, image);
    /* Every grey lies inside sRGB, so babl can take it there. */
    if (editor->subject.layer->format.colors == 3) {
        display->profile = gimp_image_get_effective_color_profile(image);
        /* A linear image's own profile is linear, though its pixels name sRGB as their space. */
        const Babl *space = gimp_color_profile_get_space(
            display->profile, GIMP_COLOR_RENDERING_INTENT_RELATIVE_COLORIMETRIC, NULL);
        display->managed = babl_format_with_space("R'G'B'A float", space ? space : display->native);
    } else {
        display->profile = gimp_color_profile_new_rgb_srgb();
        display->managed = babl_format("R'G'B'A float");
    }
    gimp_widget_track_monitor(widget, G_CALLBACK(follow_monitor), display, display_free);
    return display;
}

SgLook sg_display_get_original_look(const SgDisplay *display)
{
    return (SgLook){.is_stretched = display->editor->view.is_stretched,
                    .monitor = display->monitor};
}

SgLook sg_display_get_result_look(const SgDisplay *display, SgMethodId method)
{
    const SgEditor *editor = display->editor;
    const SgProfile *profile = editor->state->profile;
    SgLook look = sg_display_get_original_look(display);

    look.recipe = sg_preview_get_recipe(editor->preview, method);
    look.grain = editor->settings.grain;
    if (editor->view.mode == SG_VIEW_REMOVED) {
        float noise =
            profile ? MAX(profile->typical_deviation[0], profile->typical_deviation[1]) : 0;
        look.removed_gain = noise > SG_MIN_DEVIATION ? REMOVED_DEVIATION / noise : 1;
    }
    return look;
}

static void convert(const Babl *from, const void *source, const Babl *to, void *target, int count)
{
    babl_process(babl_fish(from, to), source, target, count);
}

/* As GIMP merges a filter's result: in linear light, then back to the layer's precision. */
static void apply_selection(SgDisplay *display, const SgCell *original, const Babl *format)
{
    const int count = original->width * original->height;
    float *before = display->first, *after = display->second;

    convert(format, original->data, display->linear, before, count);
    convert(format, display->result, display->linear, after, count);
    for (int i = 0; i < count; i++, before += RGBA, after += RGBA) {
        float share = original->selection ? original->selection[i] : 1;
        for (int c = 0; c < 3; c++)
            after[c] = before[c] + (after[c] - before[c]) * share * display->is_channel_written[c];
    }
    convert(display->linear, display->second, format, display->result, count);
}

/* These two leave perceptual values in `first`. */
static void show_removed(SgDisplay *display, const SgCell *original, const void *result,
                         const Babl *format, float gain)
{
    const int count = original->width * original->height;

    convert(format, original->data, display->stored, display->first, count);
    convert(format, result, display->stored, display->second, count);
    for (int i = 0; i < count * RGBA; i++) {
        if (i % RGBA < 3)
            display->first[i] = 0.5F + gain * (display->first[i] - display->second[i]);
    }
}

static void stretch(SgDisplay *display, const void *pixels, const Babl *format, int count)
{
    convert(format, pixels, display->stored, display->first, count);
    for (int i = 0; i < count * RGBA; i++) {
        if (i % RGBA < 3)
            display->first[i] = sg_survey_stretch(&display->editor->survey, display->first[i]);
    }
}

void sg_display_render(SgDisplay *display, const SgLook *look, const SgCell *original,
                       const SgCell *changes, guint8 *rows, int stride_bytes)
{
    const int count = original->width * original->height;
    const Babl *format = original->key.level == 0 ? display->native : display->shrunk;
    const Babl *screen = babl_format("cairo-ARGB32");
    const void *pixels = changes ? display->result : original->data;

    if (changes)
        sg_cell_apply(original, changes, look->grain, display->result);
    if (changes && (original->selection || !display->writes_all_channels))
        apply_selection(display, original, format);

    if (look->removed_gain > 0)
        show_removed(display, original, pixels, format, look->removed_gain);
    else if (look->is_stretched)
        stretch(display, pixels, format, count);
    if (look->removed_gain > 0 || look->is_stretched) {
        pixels = display->first;
        format = display->perceptual;
    }

    convert(format, pixels, display->managed, display->second, count);
    if (display->transform)
        gimp_color_transform_process_pixels(display->transform, display->managed, display->second,
                                            screen, display->screen, count);
    else
        convert(display->managed, display->second, screen, display->screen, count);
    for (gsize y = 0; y < (gsize)original->height; y++)
        memcpy(rows + y * stride_bytes, display->screen + y * original->width,
               original->width * sizeof(guint32));
}
