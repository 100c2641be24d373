/* The release build on an emulated x86-64 CPU of 2004, which has neither SSE4, AVX nor FMA. */
#include "tests/support/trial.h"

static const char *program;

static Picture *new_result(const char *settings)
{
    g_autoptr(Picture) clean = picture_new_photo(64, 64, 3);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);
    return denoise(noisy, settings, "");
}

static void check_against_native(const char *settings)
{
    g_autoptr(Picture) native = new_result(settings);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;
    const char *command[] = {"qemu-x86_64", "-cpu", "qemu64", program, "--print", settings, NULL};
    gsize bytes = 0;
    int status = 0;

    g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &text, NULL,
                 &status, &error);
    g_assert_no_error(error);
    g_assert_cmpint(status, ==, 0);

    Picture emulated = *native;
    emulated.samples = g_base64_decode_inplace(text, &bytes);
    g_assert_cmpuint(bytes, ==, picture_bytes(native));
    g_assert_cmpfloat(picture_psnr(&emulated, native), >=, 55);
}

int main(int argc, char **argv)
{
    program = argv[0];
    if (argc == 3 && g_str_equal(argv[1], "--print")) {
        g_autoptr(Picture) result = new_result(argv[2]);
        g_autofree char *text = g_base64_encode(result->samples, picture_bytes(result));

        g_assert_false(__builtin_cpu_supports("sse4.1"));
        g_print("%s", text);
        return 0;
    }
    g_test_init(&argc, &argv, NULL);
    add_for_each_method("emulated", "cpu", check_against_native);
    return g_test_run();
}
