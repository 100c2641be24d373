/* A body of ellipses, whose projections are known exactly. Slices are square, and sinograms have a
 * row for each view. */
#pragma once

#include <glib.h>

#define PHANTOM_WATER 8.6 /* attenuation over the slice's width: 43 cm at about 70 keV */

typedef struct {
    int side, views;
    double arc;    /* in degrees */
    double center; /* the axis' column */
    double zoom;   /* above 1.1, the body is wider than the detector */
} Geometry;

/* Half a turn, with the axis in the middle and the body in view. */
Geometry geometry_of(int side, int views);

/* In attenuation per pixel, averaged over each pixel. */
float *phantom_draw(Geometry geometry);

/* The exact integrals, averaged over each column of the detector. */
float *phantom_project(Geometry geometry);

/* The largest error of an organ's mean, as a share of that. */
double phantom_worst_mean(Geometry geometry, const float *slice);

/* The root mean square inside the body, in units of water. */
double phantom_error(Geometry geometry, const float *slice);
