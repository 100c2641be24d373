#include "batch/config.h"

#include "gimp/arguments.h"

gboolean sg_request_read_config(SgRequest *request, GimpProcedureConfig *config, GError **error)
{
    g_autofree char *format = NULL, *existing = NULL;

    g_object_get(config, "inputs", &request->inputs, "recursive", &request->is_recursive, "output",
                 &request->output, "format", &format, "export-quality", &request->export_quality,
                 "existing", &existing, NULL);
    return sg_request_set_format(request, format, error) &&
           sg_request_set_existing(request, existing, error) &&
           sg_arguments_read(config, &request->settings, SG_IN_BATCH, error);
}
