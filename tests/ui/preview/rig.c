#include "tests/ui/preview/rig.h"

static void read_on_owner(SgRect rect, void *pixels, gsize stride_bytes, gpointer data)
{
    Rig *rig = data;

    g_assert_true(g_thread_self() == rig->owner);
    rig->memory.layer.read(rect, pixels, stride_bytes, rig->memory.layer.user_data);
}

static void on_change(gpointer data)
{
    g_assert_true(g_thread_self() == ((Rig *)data)->owner);
}

static void on_area(const SgArea *area, const GError *error, gpointer data)
{
    Rig *rig = data;

    rig->has_area = TRUE;
    g_clear_error(&rig->area_error);
    if (area)
        rig->area = *area;
    else
        rig->area_error = g_error_copy(error);
}

Rig *rig_new(const Picture *picture, const char *settings)
{
    Rig *rig = g_new0(Rig, 1);

    rig->picture = picture;
    rig->owner = g_thread_self();
    sg_memory_layer_init(&rig->memory, picture->width, picture->height, picture->format,
                         picture->samples, NULL);
    rig->layer = (SgLayer){picture->width, picture->height, picture->format, read_on_owner, rig};
    rig->subject = (SgSubject){&rig->layer, .bounds = picture_bounds(picture)};
    rig->preview = sg_preview_new(&rig->subject, (SgPreviewListener){on_change, on_area, rig});
    rig->state = sg_preview_get_state(rig->preview);
    sg_settings_init(&rig->settings);
    rig_set(rig, settings);
    return rig;
}

void rig_free(Rig *rig)
{
    G_GNUC_UNUSED g_autoptr(SgDevice) device = sg_preview_end(rig->preview);

    sg_settings_clear(&rig->settings);
    g_clear_error(&rig->area_error);
    g_free(rig);
}

void rig_set(Rig *rig, const char *settings)
{
    settings_change(&rig->settings, settings);
    sg_preview_set_settings(rig->preview, &rig->settings);
}

void rig_wait(Rig *rig)
{
    while (rig->state->progress < 1 && !rig->state->error)
        g_main_context_iteration(NULL, TRUE);
}

void rig_show(Rig *rig, SgRect rect, int level)
{
    sg_preview_set_view(rig->preview, rect, level, FALSE);
    rig_wait(rig);
    g_assert_no_error(rig->state->error);
}

const SgCell *rig_get_changes(Rig *rig, int level, int column, int row)
{
    SgRecipe recipe = sg_preview_get_recipe(rig->preview, rig->settings.method);
    return sg_preview_get_cell(rig->preview, (SgCellKey){recipe, level, column, row});
}

Picture *rig_get_result(Rig *rig, int level, int column, int row)
{
    const SgCell *changes = rig_get_changes(rig, level, column, row);
    const SgCell *original =
        sg_preview_get_cell(rig->preview, (SgCellKey){SG_RECIPE_ORIGINAL, level, column, row});
    Picture *result = g_new(Picture, 1);

    g_assert_nonnull(changes);
    *result =
        (Picture){original->width, original->height, original->format, g_malloc(original->bytes)};
    sg_cell_apply(original, changes, rig->settings.grain, result->samples);
    return result;
}

void rig_assert_is_result(Rig *rig, SgRect rect, const Picture *result)
{
    const SgRect cells = sg_rect_divide(rect, SG_CELL_PX);
    const gsize pixel_bytes = sg_pixel_bytes(result->format);

    for (int i = 0; i < cells.width * cells.height; i++) {
        int column = cells.x + i % cells.width, row = cells.y + i / cells.width;
        SgRect place = sg_cell_rect(&rig->layer, column, row);
        g_autoptr(Picture) cell = rig_get_result(rig, 0, column, row);
        gsize row_bytes = place.width * pixel_bytes;

        for (gsize y = 0; y < (gsize)place.height; y++)
            g_assert_cmpmem((guint8 *)cell->samples + y * row_bytes, row_bytes,
                            (guint8 *)result->samples +
                                ((place.y + y) * result->width + place.x) * pixel_bytes,
                            row_bytes);
    }
}

Picture *rig_denoise(const Rig *rig)
{
    const SgSettings *settings = &rig->settings;
    g_autoptr(Trial) trial = trial_new(rig->picture, "device=cpu sigma=%g", settings->sigma);

    sg_settings_copy(&trial->settings, settings, SG_EVERYWHERE);
    g_free(trial->settings.device);
    trial->settings.device = g_strdup("cpu");
    trial_run(trial);
    return g_steal_pointer(&trial->result);
}
