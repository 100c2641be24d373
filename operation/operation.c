#include "operation/operation.h"

#include "base/i18n.h"
#include "gimp/names.h"
#include "operation/log.h"
#include "operation/noise.h"
#include "operation/properties.h"
#include "operation/regions.h"

/* GEGL works on one node from one thread at a time. */
typedef struct {
    GeglOperationFilter parent;
    SgSettings settings;
    SgRunner *runner;

    /* What the rest was made for. */
    const Babl *source_format, *origin_format;
    GeglRectangle bounds;
    gboolean is_noise_stale;

    SgNoise noise;
    guint64 changed_pixels; /* of the input, since the noise was chosen */
    int halo_px;            /* 0 until it is needed */
    SgCells cells;
} SgOperation;

typedef GeglOperationFilterClass SgOperationClass;

G_DEFINE_FINAL_TYPE(SgOperation, sg_operation, GEGL_TYPE_OPERATION_FILTER)

/* A buffer as the engine sees it, with the corner of the input's bounds as its origin. */
typedef struct {
    const SgOperation *self;
    GeglBuffer *buffer;
} View;

static GeglRectangle to_gegl(const SgOperation *self, SgRect rect)
{
    return (GeglRectangle){rect.x + self->bounds.x, rect.y + self->bounds.y, rect.width,
                           rect.height};
}

/* The part of `rect` within the input's bounds. */
static SgRect from_gegl(const SgOperation *self, const GeglRectangle *rect)
{
    GeglRectangle part;
    if (!gegl_rectangle_intersect(&part, rect, &self->bounds))
        return (SgRect){0};
    return (SgRect){part.x - self->bounds.x, part.y - self->bounds.y, part.width, part.height};
}

static void read_view(SgRect rect, void *pixels, gsize stride_bytes, gpointer user_data)
{
    const View *view = user_data;
    GeglRectangle area = to_gegl(view->self, rect);
    gegl_buffer_get(view->buffer, &area, 1.0, view->self->noise.format, pixels, (int)stride_bytes,
                    GEGL_ABYSS_NONE);
}

static void write_view(SgRect rect, const void *pixels, gsize stride_bytes, gpointer user_data)
{
    const View *view = user_data;
    GeglRectangle area = to_gegl(view->self, rect);
    gegl_buffer_set(view->buffer, &area, 0, view->self->noise.format, pixels, (int)stride_bytes);
}

static SgLayer get_layer(const SgOperation *self, View *input)
{
    return (SgLayer){self->bounds.width, self->bounds.height, self->noise.description, read_view,
                     input};
}

/* As are GEGL's endless sources. */
static gboolean is_too_large(const SgOperation *self, GError **error)
{
    SgLayer layer = get_layer(self, NULL);
    return !gegl_rectangle_is_empty(&self->bounds) && !sg_layer_check(&layer, error);
}

/* The noise is chosen already, and the runner checks the device. */
static SgSettings get_method_settings(const SgOperation *self)
{
    SgSettings settings = self->settings;
    settings.profile = settings.profile_data = NULL;
    return settings;
}

static GeglRectangle grow_by_halo(SgOperation *self, SgRect rect)
{
    if (!self->halo_px)
        self->halo_px = sg_halo_px(&self->settings);
    return to_gegl(self, sg_rect_grow(rect, self->halo_px));
}

static void drop_all_cells(SgOperation *self)
{
    sg_cells_drop(self->cells, (SgRect){0, 0, SG_MAX_SIDE_PX, SG_MAX_SIDE_PX});
}

static const Babl *find_origin_format(GeglOperation *operation)
{
    const Babl *format = NULL;
    GeglNode *source = NULL;

    while (gegl_node_has_pad(operation->node, "input") &&
           (source = gegl_operation_get_source_node(operation, "input"))) {
        format = gegl_operation_get_source_format(operation, "input");
        operation = gegl_node_get_gegl_operation(source);
    }
    return format;
}

/* GEGL calls this after any change in the graph, once the source has its format and bounds. */
static void prepare(GeglOperation *operation)
{
    SgOperation *self = (SgOperation *)operation;
    const Babl *format = gegl_operation_get_source_format(operation, "input");
    const Babl *origin = find_origin_format(operation);
    const GeglRectangle *source = gegl_operation_source_get_bounding_box(operation, "input");
    GeglRectangle bounds = source ? *source : (GeglRectangle){0};

    if (self->is_noise_stale || format != self->source_format || origin != self->origin_format ||
        !gegl_rectangle_equal(&bounds, &self->bounds)) {
        self->source_format = format;
        self->origin_format = origin;
        self->bounds = bounds;
        self->is_noise_stale = FALSE;
        self->changed_pixels = 0;
        sg_noise_choose(&self->noise, &self->settings, format, origin);
        drop_all_cells(self);
    }
    gegl_operation_set_format(operation, "input", self->noise.format);
    gegl_operation_set_format(operation, "output", self->noise.format);
}

static GeglRectangle get_required_for_output(GeglOperation *operation,
                                             G_GNUC_UNUSED const char *pad,
                                             const GeglRectangle *rect)
{
    SgOperation *self = (SgOperation *)operation;
    SgLayer layer = get_layer(self, NULL);

    if (is_too_large(self, NULL) || gegl_rectangle_is_empty(&self->bounds))
        return *rect;
    if (!self->noise.is_known)
        return self->bounds;
    return grow_by_halo(self, sg_regions_around(&layer, from_gegl(self, rect)));
}

/* Retouching keeps the measured noise, or each stroke would change the whole layer. Once as many
 * pixels have changed as the layer has, it may be another picture. */
static GeglRectangle get_invalidated_by_change(GeglOperation *operation,
                                               G_GNUC_UNUSED const char *pad,
                                               const GeglRectangle *rect)
{
    SgOperation *self = (SgOperation *)operation;
    SgRect changed = from_gegl(self, rect);
    GeglRectangle dirty = *rect;

    if (is_too_large(self, NULL) || sg_rect_area(changed) == 0)
        return dirty;
    self->changed_pixels += sg_rect_area(changed);
    if (self->noise.is_measured &&
        self->changed_pixels >= (guint64)self->bounds.width * self->bounds.height)
        self->is_noise_stale = TRUE;

    GeglRectangle around = self->is_noise_stale ? self->bounds : grow_by_halo(self, changed);
    gegl_rectangle_bounding_box(&dirty, &dirty, &around);
    return dirty;
}

/* The node's signal covers changed input, changed properties and being switched off and on. */
static void drop_cells(SgOperation *self, const GeglRectangle *rect)
{
    if (!is_too_large(self, NULL))
        sg_cells_drop(self->cells, from_gegl(self, rect));
}

static void attach(GeglOperation *operation)
{
    GEGL_OPERATION_CLASS(sg_operation_parent_class)->attach(operation);
    g_signal_connect_object(operation->node, "invalidated", G_CALLBACK(drop_cells), operation,
                            G_CONNECT_SWAPPED);
}

static gboolean denoise(SgOperation *self, GeglBuffer *input, GeglBuffer *output,
                        const GeglRectangle *rect, GError **error)
{
    SgLayer layer = get_layer(self, &(View){self, input});
    SgSettings settings = get_method_settings(self);
    SgJob job = {
        .settings = &settings,
        .profile = &self->noise.profile,
        .layer = &layer,
        .rect = from_gegl(self, rect),
        .write = write_view,
        .user_data = &(View){self, output},
    };

    if (is_too_large(self, error))
        return FALSE;
    if (!self->noise.is_known)
        self->changed_pixels = 0;
    return sg_rect_area(job.rect) == 0 ||
           (sg_noise_complete(&self->noise, &self->settings, &layer, error) &&
            sg_regions_render(self->cells, self->runner, &job, error));
}

static gboolean process(GeglOperation *operation, GeglBuffer *input, GeglBuffer *output,
                        const GeglRectangle *rect, G_GNUC_UNUSED int level)
{
    g_autoptr(GError) error = NULL;

    if (!denoise((SgOperation *)operation, input, output, rect, &error)) {
        sg_log_once(_("%s The filter leaves the picture as it is."), error->message);
        gegl_buffer_copy(input, rect, GEGL_ABYSS_NONE, output, rect);
    }
    return TRUE;
}

static void set_property(GObject *object, guint id, const GValue *value,
                         G_GNUC_UNUSED GParamSpec *property)
{
    SgOperation *self = (SgOperation *)object;
    g_autofree char *before = sg_settings_key(&self->settings, SG_DECIDES_NOISE);

    sg_properties_set(&self->settings, id, value);
    g_autofree char *after = sg_settings_key(&self->settings, SG_DECIDES_NOISE);
    /* Moving another slider measures nothing again. */
    self->is_noise_stale |= !g_str_equal(before, after);
    self->halo_px = 0;
}

static void get_property(GObject *object, guint id, GValue *value,
                         G_GNUC_UNUSED GParamSpec *property)
{
    sg_properties_get(&((SgOperation *)object)->settings, id, value);
}

static void finalize(GObject *object)
{
    SgOperation *self = (SgOperation *)object;

    drop_all_cells(self);
    sg_runner_free(self->runner);
    sg_settings_clear(&self->settings);
    G_OBJECT_CLASS(sg_operation_parent_class)->finalize(object);
}

static void sg_operation_init(SgOperation *self)
{
    sg_settings_init(&self->settings);
    self->runner = sg_runner_new();
    self->cells = sg_cells_new();
    self->is_noise_stale = TRUE;
}

static void sg_operation_class_init(SgOperationClass *class)
{
    GObjectClass *object_class = G_OBJECT_CLASS(class);
    GeglOperationClass *operation_class = GEGL_OPERATION_CLASS(class);

    object_class->set_property = set_property;
    object_class->get_property = get_property;
    object_class->finalize = finalize;
    sg_properties_install(object_class);

    operation_class->attach = attach;
    operation_class->prepare = prepare;
    operation_class->get_required_for_output = get_required_for_output;
    operation_class->get_invalidated_by_change = get_invalidated_by_change;
    operation_class->threaded = FALSE; /* the engine has its own threads */
    class->process = process;

    // clang-format off
    gegl_operation_class_set_keys(operation_class,
        "name", SG_OPERATION_NAME,
        "op-version", SG_OPERATION_VERSION,
        "title", _("Stillgrain Denoise"),
        "description", _("Measure the noise of a photo and remove it"),
        "categories", "enhance:noise-reduction",
        "license", "GPL3+",
        "gimp:menu-path", "<Image>/Filters/Enhance",
        "gimp:menu-label", _("Stillgrain Denoise on Canvas..."),
        NULL);
    // clang-format on
}
