#include "cuda/driver.h"

#include "base/error.h"
#include "base/i18n.h"
#include "cuda/kernel-image.h"

#include <gmodule.h>

#ifdef G_OS_WIN32
#define LIBRARY "nvcuda.dll"
#else
#define LIBRARY "libcuda.so.1"
#endif

int sg_driver_needed_series(void)
{
    return sg_kernel_image.cuda_major >= 13 ? 580 : 525;
}

gboolean sg_driver_check(const SgDriver *driver, SgCuResult result, const char *subject,
                         const char *function, GError **error)
{
    const char *text = NULL;

    if (result == SG_CU_SUCCESS)
        return TRUE;
    driver->cuGetErrorString(result, &text);
    g_set_error(error, SG_ERROR, result == SG_CU_OUT_OF_MEMORY ? SG_ERROR_MEMORY : SG_ERROR_DEVICE,
                _("%s failed: %s (CUDA error %d in %s)."), subject, text ? text : "?", result,
                function);
    return FALSE;
}

static gboolean find_functions(SgDriver *driver, GModule *library, GError **error)
{
#define SYMBOL(name, ...) {#name, offsetof(SgDriver, name)},
    static const struct {
        const char *name;
        gsize offset;
    } symbols[] = {SG_DRIVER_FUNCTIONS(SYMBOL)};

    for (gsize i = 0; i < G_N_ELEMENTS(symbols); i++) {
        if (!g_module_symbol(library, symbols[i].name,
                             G_STRUCT_MEMBER_P(driver, symbols[i].offset))) {
            g_set_error(error, SG_ERROR, SG_ERROR_DEVICE,
                        _("The NVIDIA driver is too old: it lacks %s. Install driver %d or newer."),
                        symbols[i].name, sg_driver_needed_series());
            return FALSE;
        }
    }
    return TRUE;
}

static gboolean check_version(const SgDriver *driver, GError **error)
{
    int version = 0;

    if (!sg_kernel_image.fatbin) {
        g_set_error_literal(
            error, SG_ERROR, SG_ERROR_DEVICE,
            _("This Stillgrain was built without CUDA. To use the NVIDIA card, build "
              "it again with the CUDA toolkit installed."));
        return FALSE;
    }
    if (!sg_driver_check(driver, driver->cuDriverGetVersion(&version), _("The NVIDIA driver"),
                         "cuDriverGetVersion", error))
        return FALSE;
    if (version / 1000 >= sg_kernel_image.cuda_major)
        return TRUE;
    g_set_error(
        error, SG_ERROR, SG_ERROR_DEVICE,
        _("The NVIDIA driver is too old: it runs CUDA %d.%d, and this Stillgrain needs CUDA "
          "%d. Install driver %d or newer."),
        version / 1000, version % 1000 / 10, sg_kernel_image.cuda_major, sg_driver_needed_series());
    return FALSE;
}

gboolean sg_driver_open(SgDriver *driver, GError **error)
{
    GModule *library = g_module_open(LIBRARY, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL);

    if (!library) {
        g_set_error_literal(error, SG_ERROR, SG_ERROR_NO_DRIVER,
                            _("No NVIDIA driver is installed."));
        return FALSE;
    }
    if (!find_functions(driver, library, error))
        return FALSE;

    SgCuResult result = driver->cuInit(0);
    if (result == SG_CU_NO_DEVICE || result == SG_CU_STUB_LIBRARY) {
        g_set_error_literal(error, SG_ERROR, SG_ERROR_NO_DRIVER, _("No NVIDIA card was found."));
        return FALSE;
    }
    return sg_driver_check(driver, result, _("The NVIDIA driver"), "cuInit", error) &&
           check_version(driver, error);
}
