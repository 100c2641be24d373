#version 460
#extension GL_GOOGLE_include_directive : require
/* BM3D's collaborative filter. A team of 64 threads holds a group in shared memory. A thread
 * transforms a column of a patch, then a row, and then one coefficient across the patches, so it
 * needs few registers. A work group adds into shared integer sums and merges them once. */
#define MAY_FUSE
#include "common.glsl"

layout(constant_id = 1) const int GROUP = 8;
layout(constant_id = 2) const int WIENER = 0;

const int TEAM = SG_PATCH_AREA, TEAMS = SG_VK_FILTER_PATCHES / GROUP;
const int TURNS = GROUP / SG_PATCH; /* patches whose column or row a thread takes */
const int PAIRS = GROUP * GROUP / 2;
const int ROW_STRIDE = SG_PATCH + 1, PATCH_STRIDE = SG_PATCH * ROW_STRIDE;

shared int sums[SG_MAX_REACH * SG_MAX_REACH];
shared float stacks[SG_VK_FILTER_PATCHES * PATCH_STRIDE];
shared int pairs[TEAMS * PAIRS];
shared float kept[TEAMS * TEAM], kept_by_row[TEAMS * SG_PATCH];

SgFilterArgs args;
SgRect reach;
int channel, team, member, lane;
ivec2 corners[TURNS];
float spectrum[GROUP], losses[GROUP], columns[TURNS][SG_PATCH];

/* With the padding, neither the columns nor the rows of four patches share a bank. */
int place(int g, int row, int column)
{
    return (team * GROUP + g) * PATCH_STRIDE + row * ROW_STRIDE + column;
}

int own_patch(int turn)
{
    return turn * SG_PATCH + member / SG_PATCH;
}

int own_coefficient(int g)
{
    return place(g, member / SG_PATCH, lane);
}

ivec2 read_match(uint group, int g)
{
    const int both = constant_int(group + 2 * g);
    return ivec2(bitfieldExtract(both, g % 2 * 16, 8), bitfieldExtract(both, g % 2 * 16 + 8, 8));
}

/* Not normalised: done twice, it multiplies by GROUP. */
void walsh(inout float v[GROUP])
{
    [[unroll]] for (int level = 0; level < 4; level++) {
        [[unroll]] for (int g = 0; g < GROUP; g++) {
            if ((g >> level & 1) != 0) {
                const float first = v[g ^ 1 << level], second = v[g];
                v[g ^ 1 << level] = first + second;
                v[g] = first - second;
            }
        }
    }
}

void transform_rows(bool is_inverse)
{
    [[unroll]] for (int turn = 0; turn < TURNS; turn++) {
        float v[SG_PATCH];

        [[unroll]] for (int x = 0; x < SG_PATCH; x++)
            v[x] = stacks[place(own_patch(turn), lane, x)];
        if (is_inverse)
            sg_inverse_transform(sg_pass_basis(WIENER), v);
        else
            sg_transform(sg_pass_basis(WIENER), v);
        [[unroll]] for (int x = 0; x < SG_PATCH; x++)
            stacks[place(own_patch(turn), lane, x)] = v[x];
    }
}

/* Only at the planes' edges does it pay for mirroring. */
void read_columns(SgPlanes planes)
{
    const bool mirrors = sg_rect_intersect(reach, planes.rect) != reach;

    [[unroll]] for (int turn = 0; turn < TURNS; turn++) {
        const ivec2 top = corners[turn] + ivec2(lane, 0);

        if (mirrors) {
            [[unroll]] for (int y = 0; y < SG_PATCH; y++)
                columns[turn][y] = sg_read(planes, channel, top.x, top.y + y);
        } else {
            const uint first = sg_at(planes, channel, top.x, top.y) >> 2;
            [[unroll]] for (int y = 0; y < SG_PATCH; y++)
                columns[turn][y] = uintBitsToFloat(constant_words[first + y * planes.stride]);
        }
    }
}

void find_spectrum()
{
    [[unroll]] for (int turn = 0; turn < TURNS; turn++) {
        float v[SG_PATCH] = columns[turn];

        sg_transform(sg_pass_basis(WIENER), v);
        [[unroll]] for (int y = 0; y < SG_PATCH; y++)
            stacks[place(own_patch(turn), y, lane)] = v[y];
    }
    barrier();
    transform_rows(false);
    barrier();
    [[unroll]] for (int g = 0; g < GROUP; g++)
        spectrum[g] = stacks[own_coefficient(g)];
    walsh(spectrum);
}

/* Lists where the covariances lie, by the exclusive or of the two patches' places. */
void list_pairs(uint group)
{
    for (int n = member; n < PAIRS; n += TEAM) {
        const int mask = n % GROUP, pair = n / GROUP, low_bits = (mask & -mask) - 1;
        const int first = (pair & low_bits) | (pair & ~low_bits) << 1;
        const ivec2 apart = read_match(group, first) - read_match(group, first ^ mask);

        pairs[team * PAIRS + n] = sg_covariance_index(apart.x, apart.y);
    }
}

/* The product of a Walsh function at two patches is that function at their exclusive or. So summing
 * the covariances by that and transforming gives every function's variance, times GROUP / 2. */
void find_losses(float threshold)
{
    const uint first = (sg_covariances(args, channel) >> 2) + member;
    const float alone = uintBitsToFloat(constant_words[first]) * (GROUP / 2);
    float variances[GROUP], total = 0;

    [[unroll]] for (int mask = 0; mask < GROUP; mask++)
        variances[mask] = mask == 0 ? alone : 0;
    [[unroll]] for (int n = 0; n < PAIRS; n++) {
        const uint index = first + pairs[team * PAIRS + n];
        if (n % GROUP != 0)
            variances[n % GROUP] += uintBitsToFloat(constant_words[index]);
    }
    walsh(variances);
    [[unroll]] for (int g = 0; g < GROUP; g++) {
        const float variance = max(variances[g], SG_MIN_VARIANCE_SHARE * alone);
        const float signal = spectrum[g] * spectrum[g], noise = 2 * threshold * variance;

        losses[g] = WIENER != 0 ? noise / (signal + noise) : float(signal <= noise);
        if (g == 0 && member == 0)
            losses[g] = 0; /* the group's mean is never noise */
        total += (1 - losses[g]) * (1 - losses[g]) * variance;
    }
    kept[team * TEAM + member] = total * (2.0 / GROUP);
}

/* Leaves what was removed in the stack, with only its columns still transformed. Returns the
 * variance that the group kept. */
float remove_losses()
{
    float total = 0;

    [[unroll]] for (int g = 0; g < GROUP; g++)
        spectrum[g] *= losses[g];
    walsh(spectrum);
    [[unroll]] for (int g = 0; g < GROUP; g++)
        stacks[own_coefficient(g)] = spectrum[g];
    barrier();
    transform_rows(true);
    if (member < SG_PATCH) {
        [[unroll]] for (int k = 0; k < SG_PATCH; k++)
            total += kept[team * TEAM + k * SG_PATCH + member];
        kept_by_row[team * SG_PATCH + member] = total;
    }
    barrier();
    total = 0;
    [[unroll]] for (int k = 0; k < SG_PATCH; k++)
        total += kept_by_row[team * SG_PATCH + k];
    return total;
}

void add_patches(uint weight)
{
    const float scale =
        sg_removed_scale(weight, argument(args.unit, channel)) / GROUP * sg_window(lane);

    [[unroll]] for (int turn = 0; turn < TURNS; turn++) {
        const ivec2 corner = corners[turn];
        const int start = (corner.y - reach.y) * SG_MAX_REACH + corner.x - reach.x + lane;
        float v[SG_PATCH];

        [[unroll]] for (int y = 0; y < SG_PATCH; y++)
            v[y] = stacks[place(own_patch(turn), y, lane)];
        sg_inverse_transform(sg_pass_basis(WIENER), v);
        [[unroll]] for (int y = 0; y < SG_PATCH; y++)
            atomicAdd(sums[start + y * SG_MAX_REACH], int(v[y] * (scale * sg_window(y))));
        if (lane == 0 && contains(args.weights.rect, corner.x, corner.y))
            atomicAdd(load_uint(sg_element(args.weights, channel, corner.x, corner.y)), weight);
    }
}

/* All teams must call this. One that is not wanted goes through the motions. */
void filter_group(int i, int j, bool is_wanted)
{
    const uint group = sg_group_at(args.grid, i, j);
    const float deviation = sg_get(args.noise_map, channel, i, j);

    [[unroll]] for (int turn = 0; turn < TURNS; turn++)
        corners[turn] = ivec2(i, j) * args.grid.step + read_match(group, own_patch(turn));
    read_columns(WIENER != 0 ? args.pilot : args.noisy);
    list_pairs(group);
    find_spectrum();
    find_losses(args.variance_factor * deviation * deviation);
    if (WIENER != 0) {
        read_columns(args.noisy);
        barrier();
        find_spectrum();
    }

    const float kept_variance = remove_losses();
    if (is_wanted && deviation > 0)
        add_patches(sg_group_weight(kept_variance, constant_float(sg_covariances(args, channel)),
                                    deviation, argument(args.unit, channel)));
}

void merge(int thread)
{
    const SgRect rect = sg_rect_intersect(reach, args.removed.rect);

    for (int y = rect.y + thread / 32; y < sg_rect_bottom(rect); y += THREADS / 32) {
        for (int x = rect.x + thread % 32; x < sg_rect_right(rect); x += 32) {
            const int sum = sums[(y - reach.y) * SG_MAX_REACH + x - reach.x];
            if (sum != 0)
                atomicAdd(load_uint(sg_element(args.removed, channel, x, y)), uint(sum));
        }
    }
}

void main()
{
    const SgRect part = sg_rect_intersect(
        group_rect(get_domain(), SG_VK_FILTER_SIDE, SG_VK_FILTER_SIDE), get_domain());
    const int thread = int(gl_LocalInvocationIndex);

    args = get_filter();
    reach = sg_patch_reach(args.grid, part);
    channel = int(gl_WorkGroupID.z);
    team = int(gl_LocalInvocationIndex / TEAM);
    member = int(gl_LocalInvocationIndex % TEAM);
    lane = int(gl_LocalInvocationIndex % SG_PATCH);
    for (int n = thread; n < reach.height * SG_MAX_REACH; n += THREADS)
        sums[n] = 0;
    for (int row = 0; row < part.height; row++) {
        for (int first = 0; first < part.width; first += TEAMS)
            filter_group(part.x + min(first + team, part.width - 1), part.y + row,
                         first + team < part.width);
    }
    barrier();
    merge(thread);
}
