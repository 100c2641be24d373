/* Rectangles and pixel formats. Both gcc and nvcc compile this header. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __CUDACC__
#define SG_INLINE static __device__ __forceinline__
#define SG_UNROLL _Pragma("unroll")
#else
#define SG_INLINE static inline __attribute__((always_inline))
#define SG_UNROLL _Pragma("GCC unroll 16")
#endif

/* In the layer's own coordinates: its top left pixel is (0, 0). */
typedef struct {
    int x, y, width, height;
} SgRect;

typedef enum {
    SG_SAMPLE_U8,
    SG_SAMPLE_U16,
    SG_SAMPLE_U32,
    SG_SAMPLE_HALF,
    SG_SAMPLE_FLOAT,
    SG_SAMPLE_DOUBLE,
} SgSampleType;

/* Interleaved samples in the host's byte order: Y or R, G, B, then straight alpha if any. */
typedef struct {
    SgSampleType type;
    int colors; /* 1 or 3 */
    int has_alpha;
    int is_linear; /* linear light, as opposed to a display curve */
} SgFormat;

SG_INLINE int sg_min(int a, int b)
{
    return a < b ? a : b;
}

SG_INLINE int sg_max(int a, int b)
{
    return a > b ? a : b;
}

/* For a count that is not negative. */
SG_INLINE int sg_divide_up(int count, int divisor)
{
    return (count + divisor - 1) / divisor;
}

SG_INLINE int sg_rect_right(SgRect rect)
{
    return rect.x + rect.width;
}

SG_INLINE int sg_rect_bottom(SgRect rect)
{
    return rect.y + rect.height;
}

SG_INLINE SgRect sg_rect_between(int left, int top, int right, int bottom)
{
    SgRect rect = {left, top, sg_max(right - left, 0), sg_max(bottom - top, 0)};
    return rect;
}

SG_INLINE SgRect sg_rect_grow(SgRect rect, int margin)
{
    return sg_rect_between(rect.x - margin, rect.y - margin, sg_rect_right(rect) + margin,
                           sg_rect_bottom(rect) + margin);
}

SG_INLINE SgRect sg_rect_intersect(SgRect a, SgRect b)
{
    return sg_rect_between(sg_max(a.x, b.x), sg_max(a.y, b.y),
                           sg_min(sg_rect_right(a), sg_rect_right(b)),
                           sg_min(sg_rect_bottom(a), sg_rect_bottom(b)));
}

SG_INLINE SgRect sg_rect_bounding(SgRect a, SgRect b)
{
    return sg_rect_between(sg_min(a.x, b.x), sg_min(a.y, b.y),
                           sg_max(sg_rect_right(a), sg_rect_right(b)),
                           sg_max(sg_rect_bottom(a), sg_rect_bottom(b)));
}

SG_INLINE SgRect sg_rect_multiply(SgRect rect, int factor)
{
    SgRect result = {rect.x * factor, rect.y * factor, rect.width * factor, rect.height * factor};
    return result;
}

/* The squares of this size that `rect` touches. It must not start below 0. */
SG_INLINE SgRect sg_rect_divide(SgRect rect, int size)
{
    return sg_rect_between(rect.x / size, rect.y / size, sg_divide_up(sg_rect_right(rect), size),
                           sg_divide_up(sg_rect_bottom(rect), size));
}

SG_INLINE int sg_rect_contains(SgRect rect, int x, int y)
{
    return (unsigned)(x - rect.x) < (unsigned)rect.width &&
           (unsigned)(y - rect.y) < (unsigned)rect.height;
}

SG_INLINE size_t sg_rect_area(SgRect rect)
{
    return (size_t)rect.width * (size_t)rect.height;
}

SG_INLINE size_t sg_sample_bytes(SgSampleType type)
{
    switch (type) {
    case SG_SAMPLE_U8:
        return 1;
    case SG_SAMPLE_U16:
    case SG_SAMPLE_HALF:
        return 2;
    case SG_SAMPLE_DOUBLE:
        return 8;
    default:
        return 4;
    }
}

SG_INLINE size_t sg_pixel_bytes(SgFormat format)
{
    return sg_sample_bytes(format.type) * (size_t)(format.colors + format.has_alpha);
}
