/* The back end's memory and this shader's command, both by byte address. Only what the stage does
 * not write may be read as constant. */

#define VIEW(access, type, name)                                                                   \
    layout(binding = 0, std430) access buffer View_##name                                          \
    {                                                                                              \
        type name[];                                                                               \
    }

VIEW(, uint8_t, bytes);
VIEW(, uint16_t, shorts);
VIEW(, uint, words);
VIEW(, uvec4, vectors);
VIEW(readonly restrict, uint, constant_words);
VIEW(readonly restrict, uvec4, constant_vectors);

layout(binding = 1, std140) uniform Command
{
    uvec4 command_vectors[(COMMAND_BYTES + 15) / 16];
};

#define command_uint(at) command_vectors[(at) >> 4][(at) >> 2 & 3u]
#define command_int(at) int(command_uint(at))
#define command_float(at) uintBitsToFloat(command_uint(at))
/* An element of one of the command's arrays. */
#define argument(array, index) command_float((array) + 4u * uint(index))

#define constant_uint(at) constant_words[(at) >> 2]
#define constant_int(at) int(constant_uint(at))
#define constant_float(at) uintBitsToFloat(constant_uint(at))
#define constant_uvec4(at) constant_vectors[(at) >> 4]
#define constant_vec4(at) uintBitsToFloat(constant_uvec4(at))

#define load_byte(at) int(uint(bytes[at]))
#define load_signed_byte(at) bitfieldExtract(load_byte(at), 0, 8)
#define load_short(at) int(uint(shorts[(at) >> 1]))
#define load_signed_short(at) bitfieldExtract(load_short(at), 0, 16)
#define load_half(at) half_from_bits(uint(load_short(at)))
#define load_uint(at) words[(at) >> 2]
#define load_int(at) int(load_uint(at))
#define load_float(at) uintBitsToFloat(load_uint(at))
#define load_double(at) uvec2(load_uint(at), load_uint((at) + 4u))

#define store_byte(at, value) (bytes[at] = uint8_t(uint(value)))
#define store_signed_byte store_byte
#define store_short(at, value) (shorts[(at) >> 1] = uint16_t(uint(value)))
#define store_signed_short store_short
#define store_half(at, value) store_short(at, half_bits(value))
#define store_uint(at, value) (words[(at) >> 2] = (value))
#define store_int(at, value) store_uint(at, uint(value))
#define store_float(at, value) store_uint(at, floatBitsToUint(value))
#define store_uvec4(at, value) (vectors[(at) >> 4] = (value))

void store_double(uint at, uvec2 value)
{
    store_uint(at, value.x);
    store_uint(at + 4u, value.y);
}
