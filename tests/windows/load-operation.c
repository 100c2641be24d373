/* Does what GIMP for Windows does with the editable filter: GEGL must find it in the user's folder,
 * and it must denoise and speak the user's language. Then it is replaced while it is loaded. */
#include "gimp/running-file.h"

#include <gegl.h>
#include <libintl.h>

#define SIDE 128

static double measure_noise(const guint8 *pixels)
{
    double sum = 0;

    for (int i = 0; i < SIDE * SIDE; i++)
        sum += ABS(pixels[i] - 128);
    return sum;
}

static void replace_operation(void)
{
    g_autofree char *path = g_build_filename(g_get_user_data_dir(), "gegl-0.4/plug-ins/stillgrain",
                                             "stillgrain-denoise.dll", NULL);
    g_autoptr(GBytes) update = g_bytes_new_static("newer", 5);
    g_autofree char *contents = NULL;

    g_assert_false(g_file_set_contents(path, "newer", -1, NULL));
    g_assert_true(sg_replace_running_file(path, update, NULL));
    g_assert_true(g_file_get_contents(path, &contents, NULL, NULL));
    g_assert_cmpstr(contents, ==, "newer");
}

int main(void)
{
    static guint8 pixels[SIDE * SIDE];
    const GeglRectangle all = {0, 0, SIDE, SIDE};

    g_setenv("LANG", "de_DE", TRUE);
    setlocale(LC_ALL, "");
    gegl_init(NULL, NULL);
    g_object_set(gegl_config(), "application-license", "GPL3", NULL);
    g_assert_true(gegl_has_operation("stillgrain:denoise"));
    g_assert_cmpstr(dgettext("stillgrain", "Photo"), ==, "Foto");

    const Babl *format = babl_format("Y' u8");
    g_autoptr(GeglBuffer) buffer = gegl_buffer_new(&all, format);
    g_random_set_seed(1);
    for (int i = 0; i < SIDE * SIDE; i++)
        pixels[i] = (guint8)g_random_int_range(108, 149);
    double before = measure_noise(pixels);

    gegl_buffer_set(buffer, &all, 0, format, pixels, GEGL_AUTO_ROWSTRIDE);
    gegl_apply_op(buffer, "stillgrain:denoise", NULL);
    gegl_buffer_get(buffer, &all, 1, format, pixels, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
    g_assert_cmpfloat(measure_noise(pixels), <, before / 3);
    replace_operation();
    return 0;
}
