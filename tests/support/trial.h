/* Runs the engine on a picture. Any failure that is not asked for fails the test. */
#pragma once

#include "engine/engine.h"
#include "engine/run/memory-layer.h"
#include "tests/support/picture.h"

/* A job with all that it points to. Tests may change its parts before they run it. */
typedef struct {
    SgSettings settings;
    SgProfile profile;
    SgMemoryLayer memory;
    SgJob job;
    Picture *result; /* starts as a copy of the input */
} Trial;

/* Both take words such as "method=nlm sigma=25". The second starts from the defaults. */
void settings_change(SgSettings *settings, const char *text);
void settings_from_words(SgSettings *settings, const char *text);

/* The settings are such words. The input must outlive the trial. */
Trial *trial_new(const Picture *input, const char *settings_format, ...) G_GNUC_PRINTF(2, 3);
void trial_free(Trial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Trial, trial_free)

/* On the device that the settings name. The trial keeps the result. */
const Picture *trial_run(Trial *trial);
const Picture *trial_run_on(Trial *trial, SgDevice *device);

/* Runs a whole job with `settings` and `more`, and gives the result away. */
Picture *denoise(const Picture *input, const char *settings, const char *more);

/* Whether the run is `scripts/test --full`. */
gboolean is_full_run(void);

/* Whether the settings name BM3D or NLM. */
gboolean uses_patches(const char *settings);

/* Where there is no NVIDIA card, marks the test as skipped and returns TRUE. */
gboolean skip_without_card(void);

/* As the next, for a costly test. On the CPU, only a full run takes methods beyond `names`, which
 * are words such as QUICK_METHODS. */
#define QUICK_METHODS "adaptive bm3d nlm" /* DnCNN takes ten times as long, in the same code */
void add_for_methods(const char *names, const char *path, const char *device,
                     void (*test)(const char *settings));

/* Adds `test` below `path` once for each method, with settings such as "device=cpu method=nlm". */
void add_for_each_method(const char *path, const char *device, void (*test)(const char *settings));

/* A test that only some methods must pass. */
typedef struct {
    const char *path;
    void (*test)(const char *settings);
    const char *methods; /* their names, with spaces between */
} Promise;

void add_promises(const Promise *promises, gsize count, const char *device);
