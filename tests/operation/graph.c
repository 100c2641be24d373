#include "tests/operation/graph.h"

#include "base/text.h"
#include "gimp/names.h"
#include "operation/log.h"
#include "operation/operation.h"

#define FORMAT babl_format("RGBA float")
#define PIXEL_BYTES ((int)sizeof(float[4]))
#define LEFT (-37)
#define TOP 11
#define CHUNK_PX 100

Heard heard;

static void hear_work(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                      const char *text, G_GNUC_UNUSED gpointer user_data)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 7);

    if (g_str_has_prefix(text, "Measuring")) {
        heard.measurements++;
    } else {
        heard.computed_pixels +=
            g_ascii_strtoull(words[1], NULL, 10) * g_ascii_strtoull(words[3], NULL, 10);
        sg_text_set(&heard.device, words[6]);
    }
}

static void hear_message(G_GNUC_UNUSED const char *domain, G_GNUC_UNUSED GLogLevelFlags level,
                         const char *text, G_GNUC_UNUSED gpointer user_data)
{
    g_ptr_array_add(heard.messages, g_strdup(text));
}

void graph_init(void)
{
    g_type_ensure(SG_TYPE_OPERATION);
    g_object_set(gegl_config(), "application-license", "GPL3", NULL);
    gegl_init(NULL, NULL);
    heard.messages = g_ptr_array_new_with_free_func(g_free);
    g_log_set_handler(SG_LOG_DOMAIN, G_LOG_LEVEL_DEBUG, hear_work, NULL);
    g_log_set_handler("GEGL", G_LOG_LEVEL_MESSAGE, hear_message, NULL);
}

Graph *graph_new(const Picture *picture, const char *property, ...)
{
    Graph *graph = g_new(Graph, 1);
    va_list values;

    heard.computed_pixels = 0;
    heard.measurements = 0;
    g_ptr_array_set_size(heard.messages, 0);
    graph->buffer =
        gegl_buffer_new(GEGL_RECTANGLE(LEFT, TOP, picture->width, picture->height), FORMAT);
    graph_paint(graph, picture, picture_bounds(picture));
    graph->root = gegl_node_new();
    graph->denoise = gegl_node_new_child(graph->root, "operation", SG_OPERATION_NAME, NULL);
    graph->cache = gegl_node_new_child(graph->root, "operation", "gegl:cache", NULL);
    va_start(values, property);
    gegl_node_set_valist(graph->denoise, property, values);
    va_end(values);
    gegl_node_link_many(gegl_node_new_child(graph->root, "operation", "gegl:buffer-source",
                                            "buffer", graph->buffer, NULL),
                        gegl_node_new_child(graph->root, "operation", "gegl:levels", NULL),
                        graph->denoise, graph->cache, NULL);
    return graph;
}

void graph_free(Graph *graph)
{
    g_object_unref(graph->root);
    g_object_unref(graph->buffer);
    g_free(graph);
}

void graph_paint(Graph *graph, const Picture *picture, SgRect rect)
{
    gegl_buffer_set(graph->buffer,
                    GEGL_RECTANGLE(LEFT + rect.x, TOP + rect.y, rect.width, rect.height), 0, FORMAT,
                    picture_at(picture, rect.x, rect.y), picture->width * PIXEL_BYTES);
}

Picture *graph_render(Graph *graph)
{
    Picture *result = picture_new(gegl_buffer_get_width(graph->buffer),
                                  gegl_buffer_get_height(graph->buffer), 3, TRUE);

    for (int y = 0; y < result->height; y += CHUNK_PX) {
        for (int x = 0; x < result->width; x += CHUNK_PX) {
            SgRect rect =
                sg_rect_intersect((SgRect){x, y, CHUNK_PX, CHUNK_PX}, picture_bounds(result));
            gegl_node_blit(
                graph->cache, 1, GEGL_RECTANGLE(LEFT + x, TOP + y, rect.width, rect.height), FORMAT,
                picture_at(result, x, y), result->width * PIXEL_BYTES, GEGL_BLIT_DEFAULT);
        }
    }
    return result;
}

Picture *new_noisy_input(int width, int height, double sigma)
{
    g_autoptr(Picture) scene = picture_new_photo(width, height, 3);
    Picture *picture = picture_new(width, height, 3, TRUE);

    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            for (int c = 0; c < 4; c++)
                picture_at(picture, x, y)[c] = c < 3 ? picture_get(scene, x, y, c) : 1;
        }
    }
    picture->format.is_linear = TRUE;
    picture_add_noise(picture, picture_bounds(picture), sigma * LEVEL, 1);
    return picture;
}
