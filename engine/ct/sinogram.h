/* From a layer to clean attenuation, and what can be learned from it before any reconstruction. */
#pragma once

#include "base/quantile.h"
#include "engine/ct/solver.h"

/* By view, then column. */
typedef struct {
    int width, views;
    double arc; /* in degrees */
    gboolean is_transmission;
    float *values;      /* attenuation, all finite */
    guint8 *is_missing; /* so the value is interpolated */
    float peak;         /* the largest magnitude */
    float sides[2];     /* what is typical of the outermost columns, left and right */
} SgSinogram;

/* Reads a gray layer of a checked size. `kind` is an SgValues. Clear the result in any case. */
gboolean sg_sinogram_read(SgSinogram *sinogram, const SgLayer *layer, double arc, int kind,
                          GError **error);
void sg_sinogram_clear(SgSinogram *sinogram);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgSinogram, sg_sinogram_clear)

/* The largest magnitude. */
float sg_find_peak(const float *values, gsize count);

/* Each adds to `is_missing`. `side` is 0 for the left, and dropouts are those of attenuation. */
void sg_sinogram_mark_black_border(SgSinogram *sinogram, int side);
void sg_sinogram_mark_dropouts(SgSinogram *sinogram, float peak);
void sg_sinogram_mark_stuck_columns(SgSinogram *sinogram);

/* Interpolates the values that were marked since the last call. */
void sg_sinogram_fill_gaps(SgSinogram *sinogram);

/* Whether the object reaches these columns in any view. */
gboolean sg_sinogram_is_cut(const SgSinogram *sinogram, int left, int right);

/* The column of the axis of rotation. */
double sg_axis_find(const SgSinogram *sinogram);

/* Levels the columns that read too high or too low in all views. Returns how many. */
int sg_rings_remove(SgSinogram *sinogram, double center);

/* A ray's noise has the deviation exp(`start` + `slope` * value). */
typedef struct {
    float start, slope;
    float thin;           /* the value that three quarters of the object's rays exceed */
    float density;        /* the object's typical attenuation per pixel */
    float noise;          /* of filtered back-projection, as a share of that */
    double trusted_power; /* the mean of the variance, where no ray counts as thicker than `thin` */
    gboolean is_positive;
} SgDose;

SgDose sg_dose_measure(const SgSinogram *sinogram);

/* Adds to `is_missing` the specks where a stray X-ray hit the sensor. Each would draw a crack. */
void sg_sinogram_mark_zingers(SgSinogram *sinogram, const SgDose *dose);

/* Lowers the rays that got few photons, since on average those read too high. */
void sg_dose_remove_bias(const SgDose *dose, SgSinogram *sinogram);

/* Smooths the rays that got so few photons that their streaks would pass for detail. With
 * `spares_typical`, they must also be much noisier than the object's other rays. */
void sg_dose_calm_starved_rays(const SgDose *dose, gboolean spares_typical, SgSinogram *sinogram);

typedef struct {
    SgScan scan;
    float unit;         /* the attenuation that the scan's 1 stands for */
    double noise_power; /* what noise alone gives as the mean of trust times the squared error */
} SgScaledScan;

/* Centers the slice on the axis, and continues the rays beyond the detector. Clear the result in
 * any case. */
gboolean sg_scan_init(SgScaledScan *scaled, const SgSinogram *sinogram, double center,
                      const SgDose *dose, GError **error);
void sg_scan_clear(SgScaledScan *scaled);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(SgScaledScan, sg_scan_clear)
