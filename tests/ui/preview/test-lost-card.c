/* A card that fails while the dialog is open. */
#include "cuda/kernel-image.h"
#include "tests/support/stand-in-driver.h"
#include "tests/ui/preview/rig.h"

/* In place of the compiled kernels, so that this test needs no toolkit. */
SgKernelImage sg_kernel_image = {"kernels", 13};

/* OK will run on the CPU, so what the card made must not stay on view. */
static void test_view_is_made_again_on_the_cpu(void)
{
    StandIn *driver = stand_in_reset();
    g_autoptr(Picture) clean = picture_new_photo(SG_CELL_PX + 20, 16, 1);
    g_autoptr(Picture) noisy = picture_new_noisy(clean, 25 * LEVEL, 1);
    g_autoptr(Rig) rig = rig_new(noisy, "method=bm3d quality=fast sigma=25");

    rig_show(rig, (SgRect){0, 0, 16, 16}, 0);
    g_assert_cmpstr(rig->state->device.name, ==, STAND_IN_NAME);
    g_assert_cmpstr(g_array_index(rig->state->devices, SgDeviceEntry, 0).name, ==, STAND_IN_NAME);
    SgRecipe on_card = sg_preview_get_recipe(rig->preview, SG_METHOD_BM3D);

    driver->failing_call = driver->calls + 1;
    driver->stays_failed = TRUE;
    rig_show(rig, picture_bounds(noisy), 0);
    g_assert_true(!rig->state->device.is_gpu && rig->state->device.warn);
    g_assert_nonnull(strstr(rig->state->device.note, STAND_IN_NAME));
    g_assert_cmpuint(sg_preview_get_recipe(rig->preview, SG_METHOD_BM3D), !=, on_card);

    g_autoptr(Picture) result = rig_denoise(rig);
    rig_assert_is_result(rig, picture_bounds(noisy), result);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/preview/lost-card", test_view_is_made_again_on_the_cpu);
    return g_test_run();
}
