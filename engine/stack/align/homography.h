/* Where the reference's places lie in a frame, as a whole. */
#pragma once

#include "engine/stack/align/image.h"

typedef struct {
    double x, y;
} SgSpot;

/* It works on places that are measured from the picture's centre, in half diagonals. */
typedef struct {
    double m[3][3];
} SgHomography;

/* From one level's pixels to those places. */
typedef struct {
    SgSpot center;
    double radius;
} SgGauge;

/* For a frame of that size after `shift` halvings. */
SgGauge sg_gauge_of(int width, int height, int shift);

/* Turns about the centre, then shifts by that many of the gauge's pixels. */
SgHomography sg_homography_rigid(SgGauge gauge, double radians, SgSpot shift);
double sg_homography_radians(const SgHomography *homography);
SgSpot sg_homography_map(const SgHomography *homography, SgGauge gauge, SgSpot spot);

/* Fills a square with the image's values at the mapped pixels from (x, y), times `gain`. */
void sg_homography_sample(const SgHomography *homography, SgGauge gauge, SgImage image, float gain,
                          SgRect square, float *to, gsize stride);

/* That the frame, as mapped, is still off by `shift` pixels along `direction` at `spot`. */
typedef struct {
    float x, y;
    float direction[2];
    float shift;
    float precision; /* 1 over the variance of `shift` */
} SgClue;

/* Follows the clues, but not those that disagree with most. Where they say little, it stays near a
 * turn and a shift. Returns the largest move, in pixels. */
double sg_homography_refine(SgHomography *homography, SgGauge gauge, const SgClue *clues,
                            int count);

/* Solves `size` linear equations, each a row of `size` factors and its sum. The answers take the
 * sums' place. */
void sg_solve(double *rows, int size);
