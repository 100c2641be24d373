/* C's arithmetic, where GLSL's differs. */

float exact_product(float a, float b)
{
    precise float product = a * b;
    return product;
}

/* A compiler may fuse and reorder GLSL's operators. Shaders that are bound by arithmetic let it. */
#ifdef MAY_FUSE
#define plus(a, b) ((a) + (b))
#define minus(a, b) ((a) - (b))
#define times(a, b) ((a) * (b))
#else
#define times exact_product

float plus(float a, float b)
{
    precise float sum = a + b;
    return sum;
}

float minus(float a, float b)
{
    precise float difference = a - b;
    return difference;
}
#endif

/* NMin and NMax. GLSL's own may give anything for NaN. */
spirv_instruction(set = "GLSL.std.450", id = 79) float c_min(float a, float b);
spirv_instruction(set = "GLSL.std.450", id = 80) float c_max(float a, float b);

int c_remainder(int a, int b)
{
    return a - a / b * b;
}

/* For unions. */
#define float_from_bits uintBitsToFloat
#define int_from_bits int
#define uint_from_bits uint

uint bits_of(float value)
{
    return floatBitsToUint(value);
}

uint bits_of(int value)
{
    return uint(value);
}

/* A card's own conversions to half precision may round towards 0, and flush small values. */
const float LEAST_NORMAL_HALF = 1.0 / (1 << 14), LEAST_HALF = 1.0 / (1 << 24);

/* To the nearest, for a value in range. */
float round_to_half(float value)
{
    const uint bits = floatBitsToUint(value);

    if (abs(value) < LEAST_NORMAL_HALF)
        return roundEven(value * (1 << 24)) * LEAST_HALF;
    return uintBitsToFloat((bits + 0xfffu + (bits >> 13 & 1u)) & ~0x1fffu);
}

/* Of a value that is rounded already. */
uint half_bits(float value)
{
    if (abs(value) < LEAST_NORMAL_HALF)
        return (floatBitsToUint(value) >> 16 & 0x8000u) | uint(abs(value) * (1 << 24));
    return packHalf2x16(vec2(value, 0));
}

uint half_pair(float first, float second)
{
    return half_bits(first) | half_bits(second) << 16;
}

float half_from_bits(uint bits)
{
    const uint small = floatBitsToUint(float(bits & 0x3ffu) * LEAST_HALF) | bits >> 15 << 31;
    return (bits & 0x7c00u) == 0 ? uintBitsToFloat(small) : unpackHalf2x16(bits).x;
}

/* Without branches, so that neighbouring reads share their rows and columns. With C's, AMD's
 * compiler gave the halving three times the instructions. */
int sg_mirror(int position, int start, int size)
{
    const int last = start + size - 1, from_left = max(position, 2 * start - 1 - position);
    return max(min(min(from_left, last), 2 * last + 1 - position), start);
}
