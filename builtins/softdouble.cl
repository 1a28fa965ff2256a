// Doubles in integer arithmetic, for chips that have none. Each function is one
// IR instruction on encodings: rounded to nearest even, with denormals.

#include "intrinsics.h"

#define SIGN 0x8000000000000000ul
#define INFINITE 0x7ff0000000000000ul
#define QUIET_NAN 0x7ff8000000000000ul

// A magnitude of m 2^(e - bias - 62), with m below 2^63. m's last bit is set if bits were lost.
typedef struct {
    ulong m;
    int e;
} number;

static ulong magnitude(ulong x) { return x & ~SIGN; }
static bool is_nan(ulong x) { return magnitude(x) > INFINITE; }
static bool is_finite(ulong x) { return ((uint)(x >> 32) & 0x7ff00000) != 0x7ff00000; }

static ulong shift_right(ulong m, int n) {
    n = min(n, 63);
    return m >> n | (m >> n << n != m);
}

// Takes an encoding without its sign.
static number decode(ulong bits, int fraction_bits) {
    int e = max((int)(bits >> fraction_bits), 1);
    return (number){(bits - ((ulong)(e - 1) << fraction_bits)) << (62 - fraction_bits), e};
}

static number unpack(ulong x) { return decode(magnitude(x), 52); }

// Has m's leading bit at 62. Zero gets an exponent below all others.
static number unpack_normalized(ulong x) {
    number n = unpack(x);
    int shift = (int)clz(n.m) - 1;
    return (number){n.m << shift, n.m ? n.e - shift : -4096};
}

// Rounds to an encoding without a sign, in the format whose exponent for infinity is top.
static ulong encode(number n, int fraction_bits, int top) {
    int shift = min((int)clz(n.m) - 1, n.e - 1), extra = 62 - fraction_bits;
    ulong m = shift_right(n.m << max(shift, 0), max(-shift, 0));
    ulong rounded = (m + ((1ul << (extra - 1)) - 1) + (m >> extra & 1)) >> extra;
    // The leading bit, and any carry from rounding, add themselves to the exponent.
    ulong bits = ((ulong)(min(n.e - shift, top) - 1) << fraction_bits) + rounded;
    return m ? min(bits, (ulong)top << fraction_bits) : 0;
}

static ulong pack(ulong sign, number n) { return (sign & SIGN) | encode(n, 52, 0x7ff); }

// a + b where either is infinite or NaN.
static ulong infinite_sum(ulong a, ulong b) {
    return is_nan(a) | is_nan(b) | ((a ^ b) == SIGN) ? QUIET_NAN : is_finite(a) ? b : a;
}

// a b where either is infinite or NaN.
static ulong infinite_product(ulong a, ulong b) {
    bool invalid = is_nan(a) | is_nan(b) | (magnitude(a) == 0) | (magnitude(b) == 0);
    return invalid ? QUIET_NAN : ((a ^ b) & SIGN) | INFINITE;
}

ulong soft_fadd(ulong a, ulong b) {
    bool swap = magnitude(a) < magnitude(b);
    ulong larger = swap ? b : a;
    if (!is_finite(larger))
        return infinite_sum(a, b);
    number x = unpack(larger), y = unpack(swap ? a : b);
    ulong aligned = shift_right(y.m, x.e - y.e + 1);
    ulong m = (x.m >> 1) + ((a ^ b) & SIGN ? -aligned : aligned);
    return pack(m ? larger : a & b, (number){m, x.e + 1});
}

ulong soft_fmul(ulong a, ulong b) {
    if (!(is_finite(a) & is_finite(b)))
        return infinite_product(a, b);
    number x = unpack_normalized(a), y = unpack_normalized(b);
    return pack(a ^ b, (number){mul_hi(x.m, y.m) | (x.m * y.m != 0), x.e + y.e - 1021});
}

// A wide is a 128-bit integer, low half first.
typedef ulong2 wide;

static wide wide_shift_right(wide w, int n) {
    w = n >= 64 ? (wide)(w.y | (w.x != 0), 0) : w;
    n = n >= 64 ? min(n - 64, 63) : n;
    return (wide)(shift_right(w.x, n) | w.y << 1 << (63 - n), w.y >> n);
}

static wide wide_negate(wide w, bool negate) { return negate ? (wide)(-w.x, ~w.y + (w.x == 0)) : w; }

ulong soft_fma(ulong a, ulong b, ulong c) {
    bool finite_product = is_finite(a) & is_finite(b);
    if (!(finite_product & is_finite(c)))
        return infinite_sum(finite_product ? 0 : infinite_product(a, b), c);
    number x = unpack_normalized(a), y = unpack_normalized(b), z = unpack_normalized(c);
    // Both terms have their leading bit at 124, or the product at 125.
    wide product = (wide)(x.m * y.m, mul_hi(x.m, y.m)), addend = (wide)(0, z.m >> 2);
    int product_e = x.e + y.e - 1023;
    bool swap = product_e < z.e;
    wide first = swap ? addend : product;
    wide second = wide_shift_right(swap ? product : addend, abs(product_e - z.e));
    wide sum = first + wide_negate(second, (a ^ b ^ c) & SIGN);
    sum.y += sum.x < first.x;

    ulong sign = (swap ? c : a ^ b) ^ sum.y;
    sum = wide_negate(sum, sum.y & SIGN);
    int shift = (int)clz(sum.y) - 1;
    ulong m = sum.y << shift | sum.x >> 1 >> (63 - shift) | (sum.x << shift != 0);
    return pack(m ? sign : (a ^ b) & c, (number){m, max(product_e, z.e) + 2 - shift});
}

// An integer that orders as the number does, with both zeros equal.
static long rank(ulong x) { return x & SIGN ? SIGN - x : x; }
static bool ordered(ulong a, ulong b) { return !(is_nan(a) | is_nan(b)); }

bool soft_feq(ulong a, ulong b) { return ordered(a, b) & (rank(a) == rank(b)); }
bool soft_fne(ulong a, ulong b) { return !soft_feq(a, b); }
bool soft_flt(ulong a, ulong b) { return ordered(a, b) & (rank(a) < rank(b)); }
bool soft_fle(ulong a, ulong b) { return ordered(a, b) & (rank(a) <= rank(b)); }
ulong soft_fmin(ulong a, ulong b) { return is_nan(a) | soft_flt(b, a) ? b : a; }
ulong soft_fmax(ulong a, ulong b) { return is_nan(a) | soft_flt(a, b) ? b : a; }
ulong soft_fneg(ulong x) { return x ^ SIGN; }
ulong soft_fabs(ulong x) { return magnitude(x); }

// A negative x or NaN is beyond INFINITE.
uint soft_ftou(ulong x) {
    number n = unpack(x);
    return x > INFINITE ? 0 : n.e >= 1023 + 32 ? UINT_MAX : (uint)(n.m >> min(1023 + 62 - n.e, 63));
}

int soft_ftos(ulong x) {
    uint whole = soft_ftou(magnitude(x));
    return x & SIGN ? -min(whole, 0x80000000u) : min(whole, (uint)INT_MAX);
}

ulong soft_utof(uint x) {
    uint zeros = clz(x);
    return x ? ((ulong)(1023 + 30 - zeros) << 52) + ((ulong)(x << zeros) << 21) : 0;
}

ulong soft_stof(int x) { return ((long)x & SIGN) | soft_utof(abs(x)); }

ulong soft_widen(float f) {
    uint bits = as_uint(f) & INT_MAX, zeros = clz(bits);
    ulong normal = ((ulong)bits << 29) + ((ulong)(1023 - 127) << 52);
    ulong denormal = bits ? soft_utof(bits) - (149ul << 52) : 0;
    ulong result = bits >= 0x7f800000 ? normal | INFINITE : zeros > 8 ? denormal : normal;
    return ((long)as_int(f) & SIGN) | result;
}

float soft_narrow(ulong x) {
    number n = unpack(x);
    uint bits = is_nan(x) ? 0x7fc00000 : encode((number){n.m, n.e - (1023 - 127)}, 23, 0xff);
    return as_float((uint)((x & SIGN) >> 32) | bits);
}
