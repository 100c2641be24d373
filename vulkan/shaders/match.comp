#version 460
#extension GL_GOOGLE_include_directive : require
/* Block matching. A thread keeps its reference patch and its nearest candidates in registers, and
 * compares a run of neighbouring candidates at once, which share most of their pixels. */
#include "common.glsl"

layout(constant_id = 1) const int GROUP = 8;
const int RUN = SG_VK_MATCH_RUN, BATCH = 9;

#include "window.glsl"

shared float window[SG_VK_MATCH_WINDOW_FLOATS + SG_MAX_REACH / 4];
SgRect reach;
float reference[SG_PATCH][SG_PATCH], distances[RUN];
int nearest[GROUP - 1];

/* 32 threads are 8 x 4 references. Shifting every fourth row gives each its own bank at step 4. */
int place(int x, int y)
{
    return (y - reach.y) * reach.width + (y - reach.y >> 2) + x - reach.x;
}

void keep_pixel(int channel, int column, int row, float value)
{
    window[place(reach.x + column, reach.y + row)] = value;
}

void measure_run(int left, int top)
{
    [[unroll]] for (int y = 0; y < SG_PATCH; y++) {
        const int start = place(left, top + y);
        float pixels[SG_PATCH + RUN - 1];

        [[unroll]] for (int x = 0; x < SG_PATCH + RUN - 1; x++)
            pixels[x] = window[start + x];
        [[unroll]] for (int x = 0; x < SG_PATCH; x++) {
            [[unroll]] for (int k = 0; k < RUN; k++) {
                const float difference = pixels[x + k] - reference[y][x];
                distances[k] = fma(difference, difference, distances[k]);
            }
        }
    }
}

void insert(int key)
{
    [[unroll]] for (int g = GROUP - 2; g > 0; g--)
        nearest[g] = min(nearest[g], max(nearest[g - 1], key));
    nearest[0] = min(nearest[0], key);
}

void search(SgMatchArgs args, int left, int top, float variance)
{
    const int radius = args.grid.radius;

    for (int dy = -radius; dy <= radius; dy++) {
        for (int first = -radius; first <= radius; first += RUN) {
            [[unroll]] for (int k = 0; k < RUN; k++) {
                const int index = sg_offset_index(min(first + k, radius), dy, SG_MAX_RADIUS + 1);
                distances[k] = constant_float(args.penalties + 4 * index) * variance;
            }
            measure_run(left + first, top + dy);
            [[unroll]] for (int k = 0; k < RUN; k++) {
                const int dx = first + k;
                const int key =
                    (floatBitsToInt(distances[k]) & ~SG_KEY_PLACE_MASK) | sg_key_place(dx, dy);
                if (key < nearest[GROUP - 2] && dx <= radius &&
                    sg_is_candidate(args.grid, left, top, dx, dy) != 0)
                    insert(key);
            }
        }
    }
}

void main()
{
    const SgMatchArgs args = get_match();
    const SgRect part = sg_rect_intersect(
        group_rect(get_domain(), sg_vk_match_width(args.grid), SG_VK_MATCH_HEIGHT), get_domain());
    const int thread = int(gl_LocalInvocationIndex);

    reach = sg_patch_reach(args.grid, part);
    reach.width += RUN - 1;
    fetch_window(args.guide, 0, reach);
    barrier();

    const int i = part.x + thread / 64 * 8 + thread % 8, j = part.y + thread / 8 % 8;
    if (!contains(part, i, j))
        return;

    const int left = i * args.grid.step, top = j * args.grid.step;
    const float deviation = sg_get(args.noise_map, 0, i, j);

    [[unroll]] for (int y = 0; y < SG_PATCH; y++) {
        [[unroll]] for (int x = 0; x < SG_PATCH; x++)
            reference[y][x] = window[place(left, top + y) + x];
    }
    [[unroll]] for (int g = 0; g < GROUP - 1; g++)
        nearest[g] = SG_KEY_NONE;
    search(args, left, top, deviation * deviation);

    const uint group = sg_group_at(args.grid, i, j);
    store_SgMatch(group, SgMatch(0, 0));
    [[unroll]] for (int g = 1; g < GROUP; g++)
        store_SgMatch(group + 2 * g, sg_key_match(nearest[g - 1]));
}
