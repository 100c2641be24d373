/* The stages that a back end provides, and their arguments. Both gcc and nvcc compile this header.
 *
 * A back end owns one stretch of memory, and stages name places in it by offset. A stage reads
 * planes outside their rectangle mirrored at its edge, and drops what it would write there. The
 * plain C versions in fallback/reference*.c define each stage's result. */
#pragma once

#include "base/geometry.h"

#define SG_MAX_COLORS 3
#define SG_MAX_LEVEL_POINTS 16

#define SG_PATCH 8 /* BM3D's patch side */
#define SG_PATCH_AREA (SG_PATCH * SG_PATCH)
#define SG_MAX_GROUP 16
#define SG_MAX_RADIUS 15
#define SG_MIN_STEP 4
#define SG_MAX_STEP 7
/* What the groups of 8 x 8 references cover, 7 * step + 8 + 2 * radius, must fit a thread block. */
#define SG_MAX_REACH 68
#define SG_COVARIANCE_SIDE 13

#define SG_NLM_PATCH_RADIUS 3
#define SG_NLM_MAX_RADIUS 10
#define SG_NLM_MAP_STEP 4

#define SG_BLOCK 16 /* channels of a tensor that lie together */

typedef uint64_t SgOffset;

/* Channels of 4-byte elements, one after the other. Rows start on cache lines. */
typedef struct {
    SgOffset offset;
    SgRect rect;
    int stride; /* in elements */
    int channels;
} SgPlanes;

/* Interleaved pixels without padding. */
typedef struct {
    SgOffset offset;
    SgRect rect;
    SgFormat format;
} SgPixels;

/* The noise's deviation against brightness: linear between the points, constant beyond them. */
typedef struct {
    int count;
    float brightness[SG_MAX_LEVEL_POINTS]; /* strictly rising */
    float deviation[SG_MAX_COLORS][SG_MAX_LEVEL_POINTS];
} SgLevels;

/* Factors on those deviations, by place: square cells from the origin, each with the value at its
 * centre. Read them with sg_gain_at(). */
typedef struct {
    SgOffset values;   /* float[rows][columns] */
    int columns, rows; /* 0 for a gain of 1 everywhere */
    float cells_per_px;
} SgGainMap;

/* Where BM3D's patches lie. Reference patch (i, j) has its corner at (i * step, j * step). */
typedef struct {
    int step;
    int radius;
    int group;          /* 8 or 16 patches */
    int last_x, last_y; /* no patch has its corner beyond these, or below 0 */
    SgRect references;  /* the (i, j) that `matches` holds, row by row */
    SgOffset matches;   /* `group` SgMatch for each reference, nearest first; the first is itself */
} SgPatchGrid;

typedef struct {
    int8_t dx, dy;
} SgMatch;

/* Pixels to opponent planes. The domain is in pixels, as for all stages unless noted. */
typedef struct {
    SgPixels input;
    SgPlanes output;
} SgUnpackArgs;

/* Adds `denoised` - `noisy` to the input's pixels. */
typedef struct {
    SgPixels input, output;
    SgPlanes noisy, denoised;
    float grain;        /* 0 to 1 */
    int writes_changes; /* stores the difference itself, in sg_change_format() */
} SgPackArgs;

/* Halves `fine` into `coarse`, or with `subtract` takes that from what `coarse` holds. */
typedef struct {
    SgPlanes fine, coarse;
    int subtract;
} SgShrinkArgs;

/* Adds the smoothed and doubled `coarse`, times each channel's gain, to `fine`. */
typedef struct {
    SgPlanes coarse, fine;
    float gain[SG_MAX_COLORS];
} SgGrowArgs;

/* The deviation in the 8x8 window at (i * step + shift, j * step + shift). Domain: (i, j). */
typedef struct {
    SgPlanes guide, map;
    int step, shift;
    int colors; /* of the layer, whose luma is the guide's first channel */
    SgLevels levels;
    SgGainMap gains;
    float least[SG_MAX_COLORS], most[SG_MAX_COLORS]; /* the map's bounds */
} SgNoiseMapArgs;

/* Applies a share of the change from `noisy` to `denoised`, in the luma or in both chromas. The
 * luma may get more contrast besides, as in stages/sharpen-math.h. */
typedef struct {
    SgPlanes noisy, denoised, output;
    int is_chroma;
    SgLevels shares; /* one channel, against the brightness of `denoised` */
    float sharpen;   /* 0 to 1 */
} SgFadeArgs;

/* Takes back what red, green or blue has changed beyond its share of the noise. */
typedef struct {
    SgPlanes noisy, denoised, output;
    float shares[SG_MAX_COLORS]; /* of the variance, where a third is even; 1 sets no limit */
} SgSpareArgs;

typedef struct {
    SgPlanes planes;
} SgClearArgs;

/* Finds each reference's group in the first channel of `guide`. Domain: references. */
typedef struct {
    SgPlanes guide, noise_map;
    SgPatchGrid grid;
    /* float[SG_MAX_RADIUS + 1][SG_MAX_RADIUS + 1] by |dy|, |dx|: added to the squared distance, in
     * units of the noise's variance. Not negative. */
    SgOffset penalties;
} SgMatchArgs;

/* Shrinks each group's 3D spectrum and adds what it removed to integer sums. Domain: references. */
typedef struct {
    SgPlanes noisy, pilot; /* the pilot only for `wiener` */
    SgPlanes noise_map;
    SgPlanes removed; /* int32, by pixel */
    SgPlanes weights; /* int32, by patch corner */
    SgPatchGrid grid;
    /* float[channels][SG_COVARIANCE_SIDE][SG_COVARIANCE_SIDE][8][8] by |dy|, |dx|, then vertical
     * and horizontal frequency: the covariance of that coefficient in two patches this far
     * apart, for noise of deviation 1. The last row and column are 0 and stand for all beyond. */
    SgOffset covariances;
    int wiener;
    float variance_factor;     /* the threshold squared, or the Wiener filter's caution */
    float unit[SG_MAX_COLORS]; /* at least any deviation in the map; scales the integer sums */
} SgFilterArgs;

/* Takes the weighted mean of what was removed from `noisy`. `weights` holds the corner of every
 * patch that can cover the domain. */
typedef struct {
    SgPlanes noisy, removed, weights, output;
    float unit[SG_MAX_COLORS];
} SgResolveArgs;

typedef struct {
    float start; /* a weight's bits at no distance: what noise alone gives costs no weight */
    float most;  /* their limit, which falls with the offset's length */
} SgNlmOffset;

/* Non-local means. Compares all channels of `noisy`, and writes the only one, or of three the
 * chroma. One whose scale is 0 is copied. Domain: the quads of stages/nlm-math.h. */
typedef struct {
    SgPlanes noisy, output;
    SgPlanes noise_map; /* one channel at SG_NLM_MAP_STEP; distances are divided by its square */
    SgOffset offsets;   /* SgNlmOffset by |dy|, |dx|, each from 0 to SG_NLM_MAX_RADIUS */
    int radius;
    float channel_scale[SG_MAX_COLORS]; /* multiplies differences before they are squared */
    float sharpness;                    /* halvings of the weight per unit of excess distance */
    int earlier_results;                /* `output` holds their mean, which this one joins */
} SgNlmArgs;

/* Along the layer's edges, joins NLM's result with one from patches inside the layer. Domain:
 * squares of SG_NLM_MAP_STEP pixels. */
typedef struct {
    SgNlmArgs nlm;
    int width, height; /* of the layer; at least a patch */
} SgNlmRimArgs;

typedef enum {
    SG_PRECISION_FLOAT,
    SG_PRECISION_HALF,
    SG_PRECISION_FIXED, /* 16 bits, by row, cell, then channel: see stages/integer-math.h */
} SgPrecision;

/* A network's values: by block of channels, row, cell, then channel. Outside `rect` they are 0. */
typedef struct {
    SgOffset offset;
    SgRect rect;
    int channels; /* a multiple of SG_BLOCK */
    SgPrecision precision;
} SgTensor;

/* The channels of a network's level map. Its unit is the length of the two levels. */
enum {
    SG_MAP_LUMA,
    SG_MAP_CHROMA,
    SG_MAP_UNIT,
    SG_MAP_CHANNELS
};

/* Planes to a network's input and, if there are levels, its level map. In half precision a second
 * block holds what rounding took from the first, or it would drown faint noise. Domain: cells. */
typedef struct {
    SgPlanes noisy, level_map;
    SgTensor output;
    SgLevels levels;
    SgGainMap gains;
    int cell;    /* pixels a side: 1 or 2 */
    float scale; /* a power of two, for the input and the map */
} SgEnterArgs;

typedef enum {
    SG_CONVOLUTION_3X3,
    SG_CONVOLUTION_DOWN, /* 2x2 with stride 2 */
    SG_CONVOLUTION_UP,   /* its transpose */
} SgConvolution;

/* The convolution, plus biases and addend, then a ReLU. Domain: cells of the coarser tensor. */
typedef struct {
    SgConvolution kind;
    SgTensor input, output;
    SgTensor addend;    /* none if it has no channels */
    SgPlanes level_map; /* likewise. With one, the result is divided by its unit, and bounded */
    SgOffset weights;   /* as the back end packed them */
    SgOffset biases;    /* a float for each output channel; 0 for none */
    int relu;
    int goes_upward; /* a hint: the last rows of the input are the ones still in the cache */
} SgConvolveArgs;

/* A convolution of rounded inputs with whole weights. Its tensors are in fixed point. Only a back
 * end whose format has `integers` gets this stage, or a convolution whose input or output is in
 * fixed point. Domain: cells of the coarser tensor. */
typedef struct {
    SgConvolution kind;
    SgTensor input, output;
    SgTensor addend;          /* none if it has no channels */
    SgOffset weights;         /* as the back end packed them */
    SgOffset factors, biases; /* floats by output: the weights' step, and a bias in fixed point */
    int narrowing;            /* from fixed point to the inputs' steps, in units of 2^-15 */
    int relu;
} SgIntegerArgs;

/* Adds a network's change, which is in the level map's unit, to the planes. */
typedef struct {
    SgPlanes noisy, level_map, output;
    SgTensor change;
    int cell;
    float gain;
} SgLeaveArgs;

/* Convolves each row of a sinogram. Domain: the output's elements. */
typedef struct {
    SgPlanes input, output;
    SgPlanes taps; /* one row, of twice the input's width, by distance plus that width */
} SgRampArgs;

/* Steps of OS-SART, as in stages/ct-math.h. Step k back-projects the corrections of subset k - 1,
 * and adds the result's projections to the sums of subset k. So an iteration clears the sums, and
 * takes the steps from 0 to `subsets`. Domain: pixels. */
typedef struct {
    SgPlanes slice;      /* a square, which is 0 outside its circle */
    SgPlanes measured;   /* a row for each view, subset by subset */
    SgPlanes weights;    /* likewise: on the measured value less the sum */
    SgPlanes sums;       /* likewise, in int32 */
    SgPlanes directions; /* each view's cosine in row 0, and its sine in row 1 */
    SgPlanes tallies;    /* two cleared rows of int32, which several steps may spoil */
    float center;        /* the column whose ray meets the slice's middle pixel */
    float gain;          /* on the corrections */
    float least;         /* that a corrected pixel may be */
    int subsets;
    int first_step;
    int steps; /* more than 1 only for a back end that `joins_steps`, and on the whole slice */
} SgSweepArgs;

/* How a frame of a stack relates to the reference, around one place of the reference. */
typedef struct {
    float dx, dy;       /* from there to the same spot in the frame */
    float gain, offset; /* on the frame's colours, after its tone curves */
    float noise;        /* a factor on the noise's deviation */
} SgMeshNode;

/* Node (i, j) lies at the centre of the square (i - 1, j - 1) of a grid from the origin, so the
 * outer ones are beyond the layer. */
typedef struct {
    SgOffset nodes; /* SgMeshNode[rows][columns] */
    int columns;
    int shift; /* a square's side is 2 to this power, and at least 2 */
} SgMesh;

#define SG_TONE_TERMS 4
#define SG_RAMPS SG_MAX_LEVEL_POINTS

/* A curve as a sum of ramps, which takes no search. It is constant beyond its ends. */
typedef struct {
    float base;
    float corners[SG_RAMPS + 1]; /* not falling */
    float slopes[SG_RAMPS];
} SgRamps;

/* Resamples a frame at the reference's pixels, and compares it with the mean of the earlier frames.
 * The mean has 16 bits or floats, and in alpha's place the deviation of its noise, as a share of
 * the reference's. */
typedef struct {
    SgPixels mean;
    SgPixels pixels;      /* the frame's, for those that are missing */
    SgPlanes frame;       /* the same, unpacked. Beyond them their edge is repeated */
    SgPlanes differences; /* frame minus mean, in `units` */
    SgPlanes units;       /* the deviation that noise gives them, but for a factor */
    SgPlanes penalties;   /* from 0 inside the frame to 1 where it has no pixel */
    SgMesh mesh;
    int width, height; /* of the frame */
    int has_holes;
    float variance;                             /* of the frame's noise over the reference's */
    float tones[SG_MAX_COLORS * SG_TONE_TERMS]; /* for each stored colour: see sg_tone() */
    SgRamps noise;                              /* the reference's deviation against brightness */
} SgWarpArgs;

/* Halves differences, and gives a penalty where the 4x4 that it takes hold more power than noise
 * does. Domain: coarse pixels. */
typedef struct {
    SgPlanes fine, coarse, penalties;
    float scales[SG_MAX_COLORS]; /* make a channel's mean square 1 where the penalty begins */
    float slope, most;           /* of the penalty beyond that */
    float plain_power;           /* from this many times that on, nothing reaches `coarse` */
} SgWeighArgs;

/* Moves the mean towards the frame as far as is best for their noise, times 1 - penalty. */
typedef struct {
    SgPixels mean, output;
    SgPlanes differences, units, penalties;
    float variance;
} SgBlendArgs;

typedef enum {
    SG_STAGE_UNPACK,
    SG_STAGE_PACK,
    SG_STAGE_SHRINK,
    SG_STAGE_GROW,
    SG_STAGE_FADE,
    SG_STAGE_SPARE,
    SG_STAGE_RAMP,
    SG_STAGE_SWEEP,
    SG_STAGE_NOISE_MAP,
    SG_STAGE_CLEAR,
    SG_STAGE_MATCH,
    SG_STAGE_FILTER,
    SG_STAGE_RESOLVE,
    SG_STAGE_NLM,
    SG_STAGE_NLM_RIM,
    SG_STAGE_ENTER,
    SG_STAGE_CONVOLVE,
    SG_STAGE_LEAVE,
    SG_STAGE_INTEGERS,
    SG_STAGE_WARP,
    SG_STAGE_WEIGH,
    SG_STAGE_BLEND,
    SG_STAGE_COUNT,
} SgStage;

typedef struct {
    SgStage stage;
    SgRect domain; /* what to compute; never empty */
    union {
        SgUnpackArgs unpack;
        SgPackArgs pack;
        SgShrinkArgs shrink;
        SgGrowArgs grow;
        SgFadeArgs fade;
        SgSpareArgs spare;
        SgRampArgs ramp;
        SgSweepArgs sweep;
        SgNoiseMapArgs noise_map;
        SgClearArgs clear;
        SgMatchArgs match;
        SgFilterArgs filter;
        SgResolveArgs resolve;
        SgNlmArgs nlm;
        SgNlmRimArgs nlm_rim;
        SgEnterArgs enter;
        SgConvolveArgs convolve;
        SgLeaveArgs leave;
        SgIntegerArgs integers;
        SgWarpArgs warp;
        SgWeighArgs weigh;
        SgBlendArgs blend;
    };
} SgCommand;

/* The element at (x, y), which must lie inside the planes. */
SG_INLINE void *sg_element(uint8_t *memory, const SgPlanes *planes, int channel, int x, int y)
{
    int index =
        (channel * planes->rect.height + y - planes->rect.y) * planes->stride + x - planes->rect.x;
    return (uint32_t *)(memory + planes->offset) + index;
}

SG_INLINE float *sg_at(uint8_t *memory, const SgPlanes *planes, int channel, int x, int y)
{
    return (float *)sg_element(memory, planes, channel, x, y);
}

SG_INLINE int sg_mirror(int position, int start, int length)
{
    int end = start + length;
#ifdef __CUDACC__
    /* The same without branches, which would part a kernel's loads. */
    return min(max(position, 2 * start - 1 - position),
               min(max(2 * end - 1 - position, start), end - 1));
#else
    if (position < start)
        return sg_min(2 * start - 1 - position, end - 1);
    if (position >= end)
        return sg_max(2 * end - 1 - position, start);
    return position;
#endif
}

/* For planes that the stage does not write, so that a GPU need not wait for its stores. */
SG_INLINE float sg_get(uint8_t *memory, const SgPlanes *planes, int channel, int x, int y)
{
#ifdef __CUDACC__
    return __ldg(sg_at(memory, planes, channel, x, y));
#else
    return *sg_at(memory, planes, channel, x, y);
#endif
}

/* The same, mirrored outside the planes. */
SG_INLINE float sg_read(uint8_t *memory, const SgPlanes *planes, int channel, int x, int y)
{
    return sg_get(memory, planes, channel, sg_mirror(x, planes->rect.x, planes->rect.width),
                  sg_mirror(y, planes->rect.y, planes->rect.height));
}

/* The index of (|dx|, |dy|) in a square table. */
SG_INLINE int sg_offset_index(int dx, int dy, int side)
{
    return sg_max(dy, -dy) * side + sg_max(dx, -dx);
}
