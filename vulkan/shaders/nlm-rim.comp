#version 460
#extension GL_GOOGLE_include_directive : require
/* The rim of non-local means. A work group computes one square: first a thread for each candidate's
 * weight, and then one for each pixel's channel. */
#include "common.glsl"

const int SIDE = 2 * SG_NLM_MAX_RADIUS + 1;

shared float weights[SIDE * SIDE];

/* A row of work groups follows a line of squares along the domain's edge. No square is in two. */
bool find_square(SgRect domain, out ivec2 square)
{
    const int line = group_row() % (SG_VK_RIM_LINES / 2), along = int(gl_WorkGroupID.x);
    const bool is_column = group_row() >= SG_VK_RIM_LINES / 2;
    const int across = line == 0 ? 0 : (is_column ? domain.width : domain.height) - line;

    square = ivec2(domain.x, domain.y) + (is_column ? ivec2(across, along) : ivec2(along, across));
    return contains(domain, square.x, square.y) && (line == 0 || across > 0) &&
           (!is_column || (along > 0 && along <= domain.height - SG_VK_RIM_LINES / 2));
}

void main()
{
    const SgNlmRimArgs rim = get_nlm_rim();
    const SgNlmArgs args = rim.nlm;
    const int thread = int(gl_LocalInvocationIndex);
    ivec2 square;

    if (!find_square(get_domain(), square) ||
        sg_nlm_is_at_rim(rim, SgRect(square.x, square.y, 1, 1)) == 0)
        return;

    const ivec2 last = ivec2(rim.width, rim.height) - SG_NLM_PATCH_SIDE;
    const ivec2 corner = clamp(square * SG_NLM_RIM_SIDE - 1, ivec2(0), last);
    const ivec2 first = max(ivec2(-args.radius), -corner);
    const ivec2 count = min(ivec2(args.radius), last - corner) - first + 1;
    const float slope = sg_nlm_slope(args, 2 * square.x, 2 * square.y);

    for (int n = thread; n < count.x * count.y; n += THREADS) {
        const int dx = first.x + n % count.x, dy = first.y + n / count.x;
        weights[n] = sg_nlm_weight(sg_nlm_distance(args, corner.x, corner.y, dx, dy), slope,
                                   sg_nlm_offset(args, dx, dy));
    }
    barrier();

    const int c = sg_nlm_first_written(args.noisy.channels) + thread / SG_NLM_RIM_AREA;
    const int x = square.x * SG_NLM_RIM_SIDE + thread % SG_NLM_RIM_SIDE;
    const int y = square.y * SG_NLM_RIM_SIDE + thread % SG_NLM_RIM_AREA / SG_NLM_RIM_SIDE;
    precise float sum = 0, total = 0;
    float own = SG_NLM_MIN_OWN_WEIGHT / 4; /* a quad adds up the weights of four patches */

    if (c >= args.noisy.channels || !contains(args.output_.rect, x, y))
        return;
    for (int row = 0; row < count.y; row++) {
        const uint pixels = sg_at(args.noisy, c, x + first.x, y + first.y + row);

        for (int column = 0; column < count.x; column++) {
            const float weight = weights[row * count.x + column];

            total += weight;
            own = max(own, weight);
            sum += weight * constant_float(pixels + 4 * column);
        }
    }

    const float gain = argument(args.channel_scale, c) > 0 ? 1 / (total + own) : 0;
    const float noisy = sg_get(args.noisy, c, x, y), result = noisy + gain * (sum - total * noisy);
    const uint mean = sg_at(args.output_, c, x, y);
    store_float(mean, load_float(mean) + SG_NLM_RIM_SHARE * (result - load_float(mean)));
}
