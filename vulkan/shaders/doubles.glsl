/* Many cards have no doubles, and pixels of 32-bit integers or of doubles need a few operations on
 * them. Here a double is its low and its high word. Sums are rounded as IEEE 754 has it, but are
 * neither infinite nor NaN, and a float's denormals count as 0. */

const uint SIGN = 0x80000000u;
const int SPARE_BITS = 9; /* below a mantissa, while it is added */

uvec2 shift_left(uvec2 v, int n)
{
    if (n >= 32)
        return uvec2(0, v.x << (n - 32));
    return n == 0 ? v : uvec2(v.x << n, v.y << n | v.x >> (32 - n));
}

uvec2 shift_right(uvec2 v, int n)
{
    if (n >= 32)
        return uvec2(v.y >> (n - 32), 0);
    return n == 0 ? v : uvec2(v.x >> n | v.y << (32 - n), v.y >> n);
}

uvec2 add_words(uvec2 a, uvec2 b)
{
    return uvec2(a.x + b.x, a.y + b.y + uint(a.x + b.x < a.x));
}

int exponent_of(uvec2 value)
{
    return int(value.y >> 20 & 0x7ffu);
}

uvec2 mantissa_of(uvec2 value)
{
    return uvec2(value.x, (value.y & 0xfffffu) | (exponent_of(value) > 0 ? 0x100000u : 0u));
}

bool is_smaller_in_size(uvec2 a, uvec2 b)
{
    return (a.y & ~SIGN) < (b.y & ~SIGN) || ((a.y & ~SIGN) == (b.y & ~SIGN) && a.x < b.x);
}

/* The double nearest to `mantissa`, which has its spare bits and is not 0. */
uvec2 round_to_double(uint sign, int exponent, uvec2 mantissa)
{
    const int top = mantissa.y != 0 ? 32 + findMSB(mantissa.y) : findMSB(mantissa.x);
    const int shift = min(62 - top, exponent);

    mantissa = shift_left(mantissa, shift);
    mantissa = shift_right(add_words(mantissa, uvec2(0x1ffu + (mantissa.x >> 10 & 1u), 0)), 10);
    return uvec2(mantissa.x, sign | (mantissa.y + uint((exponent - shift) << 20)));
}

uvec2 double_add(uvec2 a, uvec2 b)
{
    const bool is_swapped = is_smaller_in_size(a, b);
    const uvec2 large = is_swapped ? b : a, small = is_swapped ? a : b;
    const int exponent = max(exponent_of(large), 1);
    const int apart = min(exponent - max(exponent_of(small), 1), 63);
    const uvec2 whole = shift_left(mantissa_of(small), SPARE_BITS);
    uvec2 term = shift_right(whole, apart);

    term.x |= uint(shift_left(term, apart) != whole);
    if (((a.y ^ b.y) & SIGN) != 0)
        term = add_words(~term, uvec2(1, 0));

    const uvec2 sum = add_words(shift_left(mantissa_of(large), SPARE_BITS), term);
    return sum == uvec2(0) ? uvec2(0, a.y & b.y & SIGN)
                           : round_to_double(large.y & SIGN, exponent, sum);
}

uvec2 double_times_power_of_two(uvec2 value, uvec2 power)
{
    return exponent_of(value) == 0 ? value : uvec2(value.x, value.y + power.y - 0x3ff00000u);
}

bool double_is_less(uvec2 a, uvec2 b)
{
    if (((a.y ^ b.y) & SIGN) != 0)
        return a.y > b.y;
    return (a.y & SIGN) != 0 ? is_smaller_in_size(b, a) : is_smaller_in_size(a, b);
}

uvec2 double_min(uvec2 a, uvec2 b)
{
    return double_is_less(a, b) ? a : b;
}

uvec2 double_max(uvec2 a, uvec2 b)
{
    return double_is_less(a, b) ? b : a;
}

const int FLOAT_REBIAS = 1023 - 127, INTEGER_EXPONENT = 1023 + 52;

uvec2 double_from(float value)
{
    const uint bits = floatBitsToUint(value), size = bits & ~SIGN;

    if (size >> 23 == 0)
        return uvec2(0, bits & SIGN);
    return uvec2(bits << 29, (bits & SIGN) | ((size >> 3) + (FLOAT_REBIAS << 20)));
}

uvec2 double_from(uint value)
{
    return value == 0 ? uvec2(0)
                      : round_to_double(0, INTEGER_EXPONENT + SPARE_BITS, uvec2(value, 0));
}

float float_from_double(uvec2 value)
{
    const int exponent = exponent_of(value) - FLOAT_REBIAS;
    uint size = uint(exponent) << 23 | (value.y & 0xfffffu) << 3 | value.x >> 29;

    size += ((value.x & 0x1fffffffu) + 0xfffffffu + (size & 1u)) >> 29;
    if (exponent <= 0)
        size = 0;
    if (exponent >= 0xff)
        size = is_smaller_in_size(uvec2(0, 0x7ff00000u), value) ? 0x7fc00000u : 0x7f800000u;
    return uintBitsToFloat((value.y & SIGN) | size);
}

/* For a value in range. */
uint uint_from_double(uvec2 value)
{
    return shift_right(mantissa_of(value), min(INTEGER_EXPONENT - exponent_of(value), 63)).x;
}
