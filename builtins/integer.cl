// Integer functions. Bit counts and high products exist in hardware for 32 bits only.

#include "intrinsics.h"

// 8 and 16 bits are computed in 32, where nothing overflows.
#define NARROW_SIGN(sign, T, bits, W, LEAST, MOST)                                             \
    T sign##_abs_diff_i##bits(T a, T b) { return abs(a - b); }                                 \
    T sign##_hadd_i##bits(T a, T b) { return (a + b) >> 1; }                                   \
    T sign##_rhadd_i##bits(T a, T b) { return (a + b + 1) >> 1; }                              \
    T sign##_add_sat_i##bits(T a, T b) { return clamp((W)a + b, (W)LEAST, (W)MOST); }          \
    T sign##_sub_sat_i##bits(T a, T b) { return clamp(a - b, LEAST, MOST); }                   \
    T sign##_mad_sat_i##bits(T a, T b, T c) { return clamp((W)a * b + c, (W)LEAST, (W)MOST); } \
    T sign##_mul_hi_i##bits(T a, T b) { return (W)a * b >> bits; }                             \
    T sign##_mad_hi_i##bits(T a, T b, T c) { return ((W)a * b >> bits) + c; }

#define NARROW(S, U, bits, LEAST, MOST)                       \
    NARROW_SIGN(s, S, bits, int, LEAST, MOST)                 \
    NARROW_SIGN(u, U, bits, uint, 0, (MOST - LEAST))          \
    U clz_i##bits(U x) { return clz((uint)x) - (32 - bits); } \
    U ctz_i##bits(U x) { return ctz((uint)x | 1u << bits); }  \
    U popcount_i##bits(U x) { return popcount((uint)x); }

NARROW(char, uchar, 8, CHAR_MIN, CHAR_MAX)
NARROW(short, ushort, 16, SHRT_MIN, SHRT_MAX)

// 32 and 64 bits do without a wider type.
#define WIDE_SIGN(sign, T, U, bits)                                             \
    U sign##_abs_diff_i##bits(T a, T b) { return (U)max(a, b) - (U)min(a, b); } \
    T sign##_hadd_i##bits(T a, T b) { return (a & b) + ((a ^ b) >> 1); }        \
    T sign##_rhadd_i##bits(T a, T b) { return (a | b) - ((a ^ b) >> 1); }       \
    T sign##_mad_hi_i##bits(T a, T b, T c) { return (U)mul_hi(a, b) + (U)c; }

#define WIDE(S, U, bits, LEAST, MOST)                                                                 \
    WIDE_SIGN(s, S, U, bits)                                                                          \
    WIDE_SIGN(u, U, U, bits)                                                                          \
    U u_add_sat_i##bits(U a, U b) { return a + min(b, ~a); }                                          \
    U u_sub_sat_i##bits(U a, U b) { return a - min(a, b); }                                           \
    S s_add_sat_i##bits(S a, S b) { return clamp(a, LEAST - min(b, (S)0), MOST - max(b, (S)0)) + b; } \
    S s_sub_sat_i##bits(S a, S b) { return clamp(a, LEAST + max(b, (S)0), MOST + min(b, (S)0)) - b; }

WIDE(int, uint, 32, INT_MIN, INT_MAX)
WIDE(long, ulong, 64, LONG_MIN, LONG_MAX)

int s_mad_sat_i32(int a, int b, int c) { return clamp((long)a * b + c, (long)INT_MIN, (long)INT_MAX); }
uint u_mad_sat_i32(uint a, uint b, uint c) { return mul_hi(a, b) ? UINT_MAX : u_add_sat_i32(a * b, c); }

#define UPSAMPLE(U, bits, Twice)                                                  \
    Twice s_upsample_i##bits(U high, U low) { return (Twice)high << bits | low; } \
    Twice u_upsample_i##bits(U high, U low) { return s_upsample_i##bits(high, low); }
UPSAMPLE(uchar, 8, ushort)
UPSAMPLE(ushort, 16, uint)
UPSAMPLE(uint, 32, ulong)

static uint low(ulong x) { return x; }
static uint high(ulong x) { return x >> 32; }

ulong clz_i64(ulong x) { return clz(high(x)) + (high(x) ? 0 : clz(low(x))); }
ulong ctz_i64(ulong x) { return ctz(low(x)) + (low(x) ? 0 : ctz(high(x))); }
ulong popcount_i64(ulong x) { return popcount(low(x)) + popcount(high(x)); }

static ulong product(uint a, uint b) { return __gen_pack_i64(a * b, mul_hi(a, b)); }

ulong u_mul_hi_i64(ulong a, ulong b) {
    ulong first = product(high(a), low(b)) + mul_hi(low(a), low(b));
    ulong second = product(low(a), high(b)) + low(first);
    return product(high(a), high(b)) + high(first) + high(second);
}

long s_mul_hi_i64(long a, long b) { return u_mul_hi_i64(a, b) - (a >> 63 & b) - (b >> 63 & a); }

ulong u_mad_sat_i64(ulong a, ulong b, ulong c) { return u_mul_hi_i64(a, b) ? ULONG_MAX : u_add_sat_i64(a * b, c); }

long s_mad_sat_i64(long a, long b, long c) {
    long bottom = (ulong)a * b + c;
    long top = s_mul_hi_i64(a, b) + (c >> 63) + ((ulong)bottom < (ulong)c);
    return top == bottom >> 63 ? bottom : top >> 63 ^ LONG_MAX;
}

static float roughly(ulong x) { return fma((float)high(x), 0x1p32f, (float)low(x)); }

// Returns the quotient and the remainder. Dividing by zero gives some value.
static ulong2 divide(ulong a, ulong b) {
    if ((high(a) | high(b)) == 0) {
        uint q = low(a) / low(b);
        return (ulong2)(q, low(a) - q * low(b));
    }
    // The roundings add up to 2^-21, so each step falls short, and still gains 19 bits.
    float reciprocal = __gen_recip(roughly(b)) * (1 - 0x1p-20f);
    ulong q = 0;
    while ((a >= b) & (b != 0)) {
        ulong step = (ulong)fmax(roughly(a) * reciprocal, 1.0f);
        a -= step * b;
        q += step;
    }
    return (ulong2)(q, a);
}

// x, negated if sign is negative.
static long times_sign(ulong x, long sign) { return (x ^ sign >> 63) - (sign >> 63); }

ulong udiv_i64(ulong a, ulong b) { return divide(a, b).x; }
ulong urem_i64(ulong a, ulong b) { return divide(a, b).y; }
long sdiv_i64(long a, long b) { return times_sign(divide(abs(a), abs(b)).x, a ^ b); }
long srem_i64(long a, long b) { return times_sign(divide(abs(a), abs(b)).y, a); }
