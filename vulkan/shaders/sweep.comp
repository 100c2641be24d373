#version 460
#extension GL_GOOGLE_include_directive : require
/* A step of OS-SART. A work group corrects one square of the slice, and projects it from shared
 * memory. A thread has a run of pixels down one column, and then one ray. */
#include "common.glsl"

const int SIDE = SG_VK_SWEEP_SIDE, RAYS = SG_VK_SWEEP_RAYS;
const int VIEWS = SG_VK_SWEEP_THREADS / RAYS; /* at a time */
const int RUN = SIDE * SIDE / SG_VK_SWEEP_THREADS;
const int STRIDE = SIDE + 3; /* with zeros around; odd, so that a column meets all banks */

shared float pixels[STRIDE * STRIDE];
shared float corrections[VIEWS * RAYS];
shared vec3 places[VIEWS]; /* of the corner, and for each x and y */

float sample_ray(SgCrossing crossing, int ray)
{
    const int line = crossing.crosses_rows != 0 ? STRIDE : 1, next = STRIDE + 1 - line;
    const float start = 1 + crossing.start + ray * crossing.per_ray;
    float sum = 0;

    [[unroll]] for (int i = 0; i < SIDE; i++) {
        const float place = clamp(start + i * crossing.per_line, 0, SIDE + 1);
        const int left = (1 + i) * line + int(place) * next;
        sum += mix(pixels[left], pixels[left + next], fract(place));
    }
    return sum;
}

void main()
{
    const SgSweepArgs args = get_sweep();
    const SgRect domain = get_domain(), square = group_rect(domain, SIDE, SIDE);
    const int thread = int(gl_LocalInvocationIndex), x = thread % SIDE, y = thread / SIDE * RUN;
    const int own_view = thread / RAYS, own_ray = thread % RAYS;
    const int middle = sg_first_view(args, args.first_step);
    float run[RUN];

    if (sg_touches_circle(args.slice.rect.width, square) == 0)
        return;
    for (int i = thread; i < 3 * STRIDE; i += THREADS) {
        const int border = i < STRIDE ? 0 : SIDE + i / STRIDE;
        pixels[border * STRIDE + i % STRIDE] = pixels[i % STRIDE * STRIDE + border] = 0;
    }
    [[unroll]] for (int i = 0; i < RUN; i++) {
        run[i] = 0;
        if (contains(domain, square.x + x, square.y + y + i))
            run[i] = load_float(sg_at(args.slice, 0, square.x + x, square.y + y + i));
    }
    /* Early, since a step is so short that each wait for memory counts. */
    const int last_view = args.measured.rect.height - 1;
    SgShadow ahead = sg_shadow_of(args, square, min(middle + own_view, last_view));

    for (int first = sg_first_view(args, args.first_step - 1); first < middle; first += VIEWS) {
        const int views = min(middle - first, VIEWS);

        if (own_view < views) {
            const SgShadow shadow = sg_shadow_of(args, square, first + own_view);
            corrections[thread] = sg_correction_at(args, shadow.first_ray + own_ray, first + own_view);
            if (own_ray == 0)
                places[own_view] = vec3(shadow.corner, shadow.per_x, shadow.per_y);
        }
        barrier();
        for (int view = 0; view < views; view++) {
            [[unroll]] for (int i = 0; i < RUN; i++) {
                const float place = dot(places[view], vec3(1, x, y + i));
                const int left = view * RAYS + int(place);
                run[i] += mix(corrections[left], corrections[left + 1], fract(place));
            }
        }
        barrier();
    }

    [[unroll]] for (int i = 0; i < RUN; i++) {
        const int slice_x = square.x + x, slice_y = square.y + y + i;

        if (!contains(domain, slice_x, slice_y)) {
            run[i] = 0;
        } else if (args.first_step > 0) {
            run[i] = sg_corrected_pixel(args, slice_x, slice_y, run[i]);
            store_float(sg_at(args.slice, 0, slice_x, slice_y), run[i]);
        }
        pixels[(1 + y + i) * STRIDE + 1 + x] = run[i];
    }
    barrier();

    const int end = sg_first_view(args, args.first_step + 1);
    for (int view = middle + own_view; view < end && own_view < VIEWS; view += VIEWS) {
        if (view > middle + own_view)
            ahead = sg_shadow_of(args, square, view);

        const SgCrossing crossing = sg_crossing_of(ahead);
        const int ray = ahead.first_ray + own_ray;

        if (own_ray < ahead.rays && sg_has_ray(args, ray) != 0)
            atomicAdd(words[sg_element(args.sums, 0, ray, view) >> 2],
                      uint(sg_sum_of(crossing, sample_ray(crossing, own_ray))));
    }
}
