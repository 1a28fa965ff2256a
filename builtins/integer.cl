// Integer functions. Bit counts and high products exist in hardware for 32 bits only.

#include "intrinsics.h"

// What needs no wider type. S and U are the signed and unsigned type of so many bits.
#define AVERAGES(sign, T, U, bits)                                              \
    U sign##_abs_diff_i##bits(T a, T b) { return (U)max(a, b) - (U)min(a, b); } \
    T sign##_hadd_i##bits(T a, T b) { return (a & b) + ((a ^ b) >> 1); }        \
    T sign##_rhadd_i##bits(T a, T b) { return (a | b) - ((a ^ b) >> 1); }       \
    T sign##_mad_hi_i##bits(T a, T b, T c) { return (U)mul_hi(a, b) + (U)c; }

#define ANY_WIDTH(S, U, bits, LEAST, MOST)                                        \
    AVERAGES(s, S, U, bits)                                                       \
    AVERAGES(u, U, U, bits)                                                       \
    U u_add_sat_i##bits(U a, U b) { return a + min(b, (U)~a); }                   \
    U u_sub_sat_i##bits(U a, U b) { return a - min(a, b); }                       \
    S s_add_sat_i##bits(S a, S b) {                                               \
        return clamp(a, (S)(LEAST - min(b, (S)0)), (S)(MOST - max(b, (S)0))) + b; \
    }                                                                             \
    S s_sub_sat_i##bits(S a, S b) {                                               \
        return clamp(a, (S)(LEAST + max(b, (S)0)), (S)(MOST + min(b, (S)0))) - b; \
    }

// What is computed in WS and WU, which are twice as wide.
#define WIDENED(S, U, bits, LEAST, MOST, WS, WU)                                                   \
    WS s_upsample_i##bits(S high, U low) { return (WU)high << bits | low; }                        \
    WU u_upsample_i##bits(U high, U low) { return (WU)high << bits | low; }                        \
    S s_mad_sat_i##bits(S a, S b, S c) { return clamp((WS)((WS)a * b + c), (WS)LEAST, (WS)MOST); } \
    U u_mad_sat_i##bits(U a, U b, U c) { return min((WU)((WU)a * b + c), (WU)(U)-1); }

#define NARROW(S, U, bits)                                    \
    U clz_i##bits(U x) { return clz((uint)x) - (32 - bits); } \
    U ctz_i##bits(U x) { return ctz((uint)x | 1u << bits); }  \
    U popcount_i##bits(U x) { return popcount((uint)x); }     \
    S s_mul_hi_i##bits(S a, S b) { return a * b >> bits; }    \
    U u_mul_hi_i##bits(U a, U b) { return (uint)a * b >> bits; }

ANY_WIDTH(char, uchar, 8, CHAR_MIN, CHAR_MAX)
ANY_WIDTH(short, ushort, 16, SHRT_MIN, SHRT_MAX)
ANY_WIDTH(int, uint, 32, INT_MIN, INT_MAX)
ANY_WIDTH(long, ulong, 64, LONG_MIN, LONG_MAX)
WIDENED(char, uchar, 8, CHAR_MIN, CHAR_MAX, short, ushort)
WIDENED(short, ushort, 16, SHRT_MIN, SHRT_MAX, int, uint)
WIDENED(int, uint, 32, INT_MIN, INT_MAX, long, ulong)
NARROW(char, uchar, 8)
NARROW(short, ushort, 16)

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
