// Conversions that may round, in each mode. The hardware rounds to nearest,
// and a directed mode steps to the neighbour when that went the wrong way.

#include "intrinsics.h"

typedef enum { NEAREST, TOWARD_ZERO, UPWARD, DOWNWARD } rounding;

static bool rounds_away(rounding mode, bool negative) { return negative ? mode == DOWNWARD : mode == UPWARD; }

// What to add to the encoding of the nearest value, given how its magnitude compares with the true one.
static int correction(rounding mode, bool negative, bool too_small, bool too_large) {
    return mode == NEAREST ? 0 : rounds_away(mode, negative) ? too_small : -too_large;
}

static float f32_from_f64(double x, rounding mode) {
    float y = x;
    return as_float(as_int(y) + correction(mode, x < 0, fabs(y) < fabs(x), fabs(y) > fabs(x)));
}

// Magnitudes are compared as integers, so that a denormal counts even when they are flushed.
static half f16_from_f32(float x, rounding mode) {
    half y = x;
    int exact = as_int(x) & INT_MAX, rounded = as_int((float)y) & INT_MAX;
    int step = x != x ? 0 : correction(mode, as_int(x) < 0, rounded < exact, rounded > exact);
    return as_half((short)(as_short(y) + step));
}

// Rounding to odd on the way keeps the second rounding right.
static half f16_from_f64(double x, rounding mode) {
    float chopped = f32_from_f64(x, TOWARD_ZERO);
    return f16_from_f32(as_float(as_int(chopped) | (chopped != x)), mode);
}

static float f32_from_magnitude32(uint a, bool negative, rounding mode) {
    uint dropped = mode == NEAREST ? 0 : 0xffu >> min(clz(a), 8u);
    float y = as_float(as_int((float)(a & ~dropped)) + (rounds_away(mode, negative) & ((a & dropped) != 0)));
    return negative ? -y : y;
}

// The leading 32 bits, rounded to odd, round as the whole does.
static float f32_from_magnitude64(ulong a, bool negative, rounding mode) {
    uint high = a >> 32, low = a, zeros = clz(high);
    uint leading = high ? high << zeros | low >> 1 >> (31 - zeros) | min(low << zeros, 1u) : low;
    return f32_from_magnitude32(leading, negative, mode) * as_float((127 + 32 - zeros) << 23);
}

static double f64_from_magnitude64(ulong a, bool negative, rounding mode) {
    double high = (uint)(a >> 32) * 0x1p32, low = (uint)a, y = high + low, lost = high - y + low;
    y = as_double(as_long(y) + correction(mode, negative, lost > 0, lost < 0));
    return negative ? -y : y;
}

static float f32_from_u32(uint x, rounding mode) { return f32_from_magnitude32(x, false, mode); }
static float f32_from_s32(int x, rounding mode) { return f32_from_magnitude32(abs(x), x < 0, mode); }
static float f32_from_u64(ulong x, rounding mode) { return f32_from_magnitude64(x, false, mode); }
static float f32_from_s64(long x, rounding mode) { return f32_from_magnitude64(abs(x), x < 0, mode); }
static double f64_from_u64(ulong x, rounding mode) { return f64_from_magnitude64(x, false, mode); }
static double f64_from_s64(long x, rounding mode) { return f64_from_magnitude64(abs(x), x < 0, mode); }

#define DIRECTED(To, to, From, from)                                                    \
    To convert_##to##_##from##_rtz(From x) { return to##_from_##from(x, TOWARD_ZERO); } \
    To convert_##to##_##from##_rtp(From x) { return to##_from_##from(x, UPWARD); }      \
    To convert_##to##_##from##_rtn(From x) { return to##_from_##from(x, DOWNWARD); }

#define EVERY_MODE(To, to, From, from)                                              \
    To convert_##to##_##from##_rte(From x) { return to##_from_##from(x, NEAREST); } \
    DIRECTED(To, to, From, from)

// Two roundings in one direction make one.
#define HALF_THROUGH_FLOAT(From, from)                                                                          \
    static half f16_from_##from(From x, rounding mode) { return f16_from_f32(f32_from_##from(x, mode), mode); } \
    DIRECTED(half, f16, From, from)

DIRECTED(float, f32, int, s32)
DIRECTED(float, f32, uint, u32)
DIRECTED(float, f32, double, f64)
DIRECTED(half, f16, float, f32)
EVERY_MODE(half, f16, double, f64)
EVERY_MODE(float, f32, long, s64)
EVERY_MODE(float, f32, ulong, u64)
EVERY_MODE(double, f64, long, s64)
EVERY_MODE(double, f64, ulong, u64)
HALF_THROUGH_FLOAT(int, s32)
HALF_THROUGH_FLOAT(uint, u32)
HALF_THROUGH_FLOAT(long, s64)
HALF_THROUGH_FLOAT(ulong, u64)
