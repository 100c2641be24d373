/* What a batch is asked to do, by the command, a script or the dialog. */
#pragma once

#include "batch/formats/file-format.h"
#include "engine/engine.h"

typedef struct {
    GStrv inputs; /* paths or file: URIs */
    gboolean is_recursive;
    char *output;
    const SgFileFormat *format; /* NULL keeps each file's own */
    int export_quality;         /* 0 follows the source */
    gboolean replaces;
    gboolean reconstructs; /* the inputs are sinograms, and the outputs their slices */
    gboolean stacks; /* the inputs are frames, and the output is the one file that they make */
    int reference;   /* among those, from 1; 0 picks the sharpest */
    SgSettings settings;
} SgRequest;

/* Fills in the defaults. */
void sg_request_init(SgRequest *request);
void sg_request_clear(SgRequest *request);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgRequest, sg_request_clear)

/* From the names that users give. NULL or "" leaves the default. */
gboolean sg_request_set_format(SgRequest *request, const char *name, GError **error);
gboolean sg_request_set_existing(SgRequest *request, const char *name, GError **error);

/* Whether it names one file to write, and one to read or a stack. */
gboolean sg_request_names_one_output(const SgRequest *request);

/* Checks all that does not depend on which files the inputs hold. */
gboolean sg_request_check(const SgRequest *request, GError **error);

/* Fails if the format cannot hold what the request makes. */
gboolean sg_request_check_format(const SgRequest *request, const SgFileFormat *format,
                                 GError **error);

/* Fails if the format cannot have that many bits. A `depth` of 0 asks for none. */
gboolean sg_check_depth(const SgFileFormat *format, int depth, GError **error);

/* Says that `name` cannot be `value`, and what it can be. Returns FALSE. */
gboolean sg_refuse_value(const char *name, const char *value, const char *valid, GError **error);
