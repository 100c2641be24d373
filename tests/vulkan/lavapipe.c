#include "tests/vulkan/lavapipe.h"

#include <gmodule.h>

/* LeakSanitizer asks for this. The driver loses some bytes for each shader, and the validation
 * layer reports any object of ours that is left. */
G_MODULE_EXPORT const char *__lsan_default_suppressions(void)
{
    return "leak:libLLVM\nleak:libvulkan_lvp\nleak:libVkLayer\n";
}

gboolean lavapipe_choose(const char *program, int subgroup_size)
{
    const char *manifest = g_getenv("STILLGRAIN_LAVAPIPE");
    g_autofree char *bits = g_strdup_printf("%d", 32 * subgroup_size);

    if (!manifest || !*manifest)
        return FALSE;

    g_autofree char *path = g_canonicalize_filename(program, NULL);
    g_autofree char *own_cache = g_strconcat(path, ".cache", NULL);
    /* Compiling takes most of the time, so all programs and builds share Mesa's cache. */
    g_autofree char *cache = g_strconcat(manifest, ".cache", NULL);
    g_setenv("XDG_CACHE_HOME", own_cache, TRUE);
    g_setenv("VK_DRIVER_FILES", manifest, TRUE);
    /* Without it, the layer misses a barrier that is missing between two shaders. */
    g_setenv("VK_KHRONOS_VALIDATION_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "1", TRUE);
    /* Loading it again takes time, and a leak checker would report what it had kept. */
    g_setenv("VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING", "1", TRUE);
    g_setenv("LP_NATIVE_VECTOR_WIDTH", bits, TRUE);
    g_setenv("MESA_SHADER_CACHE_DIR", cache, TRUE);
    return TRUE;
}

static void skip(gconstpointer reason)
{
    g_test_skip(reason);
}

int skip_all(const char *reason)
{
    g_test_add_data_func("/vulkan", reason, skip);
    return g_test_run();
}
