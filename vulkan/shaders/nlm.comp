#version 460
#extension GL_GOOGLE_include_directive : require
/* Non-local means. A thread computes a run of quads down one column, with their own pixels in its
 * registers. Its box sums are additions down the column, and exchanges along its row of threads. */
#extension GL_KHR_shader_subgroup_shuffle : require
#include "common.glsl"

layout(constant_id = 1) const int CHANNELS = 1;
layout(constant_id = 2) const int SHUFFLES = 0; /* a subgroup holds whole rows of threads */
layout(constant_id = 3) const int WINDOW_ROWS = 1;
layout(constant_id = 4) const int LANES = 32; /* in a row; the outer ones only serve the others */

const int RUN = SG_VK_NLM_RUN, ROWS = SG_VK_NLM_ROWS, WIDTH = LANES - 2 * SG_NLM_MARGIN;
const int STRIDE = 2 * (LANES + SG_NLM_MAX_RADIUS), PLANE = WINDOW_ROWS * STRIDE;
/* The vertical offsets whose candidates the window holds. */
const int BAND = WINDOW_ROWS + 1 - ROWS - 2 * RUN * (THREADS / LANES - 1), BATCH = 12;

#include "window.glsl"

shared float window[CHANNELS * PLANE];
shared float exchange[SHUFFLES != 0 ? 1 : SG_VK_NLM_EXCHANGE * THREADS];

SgNlmArgs args;
int thread;
float own[ROWS][2][CHANNELS]; /* times the channel's scale */
float slopes[RUN + 1];
SgNlmSums sums[RUN];

/* Each row of the window has its even pixels first. */
int place(int column)
{
    return (column & 1) * (STRIDE / 2) + (column >> 1);
}

/* Swaps the values for those of the thread that is `lanes` to the right. The three `turn`s have
 * their own memory, so none is written again before two more barriers. */
void take_from(inout float values[RUN + 1], int lanes, int turn)
{
    const int start = turn * (RUN + 1) * THREADS;

    if (SHUFFLES != 0) {
        [[unroll]] for (int j = 0; j <= RUN; j++)
            values[j] = subgroupShuffle(values[j], (thread + lanes) & (gl_SubgroupSize - 1));
        return;
    }
    [[unroll]] for (int j = 0; j <= RUN; j++)
        exchange[start + j * THREADS + thread] = values[j];
    barrier();
    [[unroll]] for (int j = 0; j <= RUN; j++)
        values[j] = exchange[start + j * THREADS + ((thread + lanes) & (THREADS - 1))];
}

void add_offset(int even, int odd, SgNlmOffset offset)
{
    float others[ROWS][2][CHANNELS], both[RUN + 1], far[RUN + 1], weights[RUN + 1];
    vec2 squares[ROWS];

    [[unroll]] for (int y = 0; y < ROWS; y++) {
        squares[y] = vec2(0);
        [[unroll]] for (int n = 0; n < 2 * CHANNELS; n++) {
            const int k = n % 2, c = n / 2;
            others[y][k][c] = window[(k != 0 ? odd : even) + c * PLANE + y * STRIDE];

            const float difference =
                fma(others[y][k][c], argument(args.channel_scale, c), -own[y][k][c]);
            squares[y][k] = fma(difference, difference, squares[y][k]);
        }
    }
    [[unroll]] for (int j = 0; j <= RUN; j++) {
        const int y = 2 * j; /* neighbouring sums share their pairs */
        const vec2 columns = squares[y] + (squares[y + 1] + squares[y + 2]) +
                             (squares[y + 3] + squares[y + 4]) + (squares[y + 5] + squares[y + 6]);
        both[j] = columns.x + columns.y;
        far[j] = columns.y;
    }

    /* With the next thread's quad, and then with the two quads before its own. */
    float next[RUN + 1] = both;
    take_from(next, 1, 0);
    [[unroll]] for (int j = 0; j <= RUN; j++)
        far[j] += next[j];
    take_from(far, -2, 1);
    [[unroll]] for (int j = 0; j <= RUN; j++)
        weights[j] = sg_nlm_weight(far[j] + (both[j] + next[j]), slopes[j], offset);

    next = weights;
    take_from(next, 1, 2);
    [[unroll]] for (int j = 0; j < RUN; j++) {
        const float weight = (weights[j] + next[j]) + (weights[j + 1] + next[j + 1]);

        [[unroll]] for (int n = CHANNELS > 1 ? 4 : 0; n < 4 * CHANNELS; n++)
            sums[j].values[n / 4][n % 4] +=
                weight * others[2 * (j + SG_NLM_MARGIN) - 1 + n / 2 % 2][n % 2][n / 4];
        sums[j].total += weight;
        sums[j].best = max(sums[j].best, weight);
    }
}

void keep_pixel(int channel, int column, int row, float value)
{
    window[channel * PLANE + row * STRIDE + place(column)] = value;
}

void fetch_band(int left, int top, int width, int offsets)
{
    barrier();
    [[dont_unroll]] for (int c = 0; c < CHANNELS; c++)
        fetch_window(args.noisy, c, SgRect(left, top, width, WINDOW_ROWS - BAND + offsets));
    barrier();
}

void main()
{
    args = get_nlm();
    thread = int(SHUFFLES != 0 ? gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID
                               : gl_LocalInvocationIndex);

    const SgRect part =
        group_rect(sg_vk_anchor(get_domain(), RUN), WIDTH, THREADS / LANES * RUN);
    const SgRect pixels = sg_nlm_window(part, args.radius);
    const int i = part.x - SG_NLM_MARGIN + thread % LANES, top = part.y + thread / LANES * RUN;
    const int start = 2 * (top - part.y) * STRIDE + thread % LANES, radius = args.radius;

    /* By way of the window, which takes less code than mirroring each pixel. */
    fetch_band(pixels.x + radius, pixels.y + radius + 1, 2 * LANES, 1);
    [[unroll]] for (int y = 0; y < ROWS; y++) {
        [[unroll]] for (int n = 0; n < 2 * CHANNELS; n++)
            own[y][n % 2][n / 2] = argument(args.channel_scale, n / 2) *
                                   window[start + n / 2 * PLANE + y * STRIDE + place(n % 2)];
    }
    [[unroll]] for (int j = 0; j <= RUN; j++)
        slopes[j] = sg_nlm_slope(args, i, top + j);
    [[unroll]] for (int j = 0; j < RUN; j++) {
        [[unroll]] for (int n = 0; n < 4 * SG_MAX_COLORS; n++)
            sums[j].values[n / 4][n % 4] = 0;
        sums[j].total = sums[j].best = 0;
    }

    for (int row = 0; row <= 2 * radius; row++) {
        const int candidates = start + row % BAND * STRIDE;

        if (row % BAND == 0)
            fetch_band(pixels.x, pixels.y + 1 + row, pixels.width, min(BAND, 2 * radius + 1 - row));
        [[dont_unroll]] for (int x = 0; x <= 2 * radius; x++)
            add_offset(candidates + place(x), candidates + place(x + 1),
                       sg_nlm_offset(args, x - radius, row - radius));
    }

    /* The sums move up, so that the loop needs neither unrolling nor an index into registers. */
    [[dont_unroll]] for (int y = top; y < top + RUN; y++) {
        [[unroll]] for (int n = 0; n < 4 * CHANNELS; n++)
            sums[0].values[n / 4][n % 4] *= argument(args.channel_scale, n / 4);
        if (contains(sg_rect_intersect(part, get_domain()), i, y))
            sg_nlm_store(args, CHANNELS, sums[0], i, y);
        [[unroll]] for (int j = 1; j < RUN; j++)
            sums[j - 1] = sums[j];
    }
}
