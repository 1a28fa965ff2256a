// The steps that the functions are built from. They trust their callers about ranges.

#define HALF ((real)0.5f)
#define PI (2 * HALF_PI)
#define PI_LOW (2 * HALF_PI_LOW)

// Doubles are slow enough that a branch round a special case costs less than computing it for all.
#define RARELY(condition) BY_PRECISION(condition, __builtin_expect(condition, 0))

// The top 32 bits of a real hold its sign, its exponent and TOP_FRACTION bits more.
#define TOP_FRACTION (31 - EXPONENT_BITS)
#define TOP_SIGN 0x80000000u
#define TOP_EXPONENT (TOP_SIGN - (1u << TOP_FRACTION))

#if BITS == 32
static uint top(real x) { return as_uint(x); }
static real with_top(real x, uint word) { return as_float(word); }
static real nearest(real x) { return rint(x); }
static real rough_inverse(real x) { return __gen_recip(x); }
static real inverse(real x) { return __gen_recip(x); }
static real root(real x) { return __gen_sqrt(x); }
#else
static uint top(real x) { return __gen_high_f64(x); }
static real with_top(real x, uint word) { return __gen_pack_f64(__gen_low_f64(x), word); }

// The nearest integer, for |x| < 2^51.
static real nearest(real x) { return x + 0x1.8p52 - 0x1.8p52; }

// 1/x to 22 bits. Like inverse, root and quotient, it needs x within float's normal range.
static real rough_inverse(real x) { return __gen_recip((float)x); }

// 1/x to more than half the precision.
static real inverse(real x) {
    real r = rough_inverse(x);
    return fma(fma(-x, r, 1.0), r, r);
}

// The square root within 1 ULP. x may also be zero.
static real root(real x) {
    real seed = __gen_rsqrt(x == 0 ? 1 : (float)x), y = x * seed;
    real h = HALF * seed;
    y = fma(fma(-y, y, x), h, y);
    return fma(fma(-y, y, x), h, y);
}
#endif

// A real this large has no fraction, and the low bits of its encoding count in ones.
#define INTEGRAL BY_PRECISION(0x1.8p23f, 0x1.8p52)

// The integer nearest to a b, which must be below 2^22 (2^51 in double), and its low 16 bits.
static real nearest_product(real a, real b, private int *low_bits) {
    real shifted = fma(a, b, INTEGRAL);
    *low_bits = (short)as_ubits(shifted);
    return shifted - INTEGRAL;
}

// a/b, a shade over half a ULP off. A zero may lose its sign.
static real quotient(real a, real b) {
    real r = inverse(b), q = a * r;
    return fma(fma(-b, q, a), r, q);
}

// Doubles the precision of y, an estimate of 1/sqrt(x).
static real rsqrt_step(real x, real y) { return fma(fma(-(x * y), y, (real)1), HALF * y, y); }

// A refinement makes NaN of an infinite estimate, and may drop a zero's sign.
static real refined_or(real refined, real estimate) { return fabs(refined) > 0 ? refined : estimate; }

static real unless_nan(real x, real y) { return x != x ? x : y; }
static bool is_finite_nonzero(real x) { return (fabs(x) > 0) & (fabs(x) < INFINITE); }
static bool is_positive_normal(real x) { return top(x) - (1u << TOP_FRACTION) < TOP_EXPONENT - (1u << TOP_FRACTION); }
// Whether |x| < limit, of which the top word must be all. In double this spares the FPU that has doubles.
static bool is_below(real x, real limit) { return BY_PRECISION(fabs(x) < limit, (top(x) & ~TOP_SIGN) < top(limit)); }

static bool is_negative(real x) { return (int)top(x) < 0; }

// y, negated if x's sign bit is set.
static real times_sign(real y, real x) { return with_top(y, top(y) ^ (top(x) & TOP_SIGN)); }

// x kept within plus and minus limit. NaN becomes a number.
static real bound(real x, real limit) { return fmin(fmax(x, -limit), limit); }

// 2^n, which must be normal.
static real power_of_two(int n) { return with_top(0, (uint)(n + BIAS) << TOP_FRACTION); }

// x 2^n, where both x and the result are normal.
static real plus_exponent(real x, int n) { return with_top(x, top(x) + ((uint)n << TOP_FRACTION)); }

// x 2^n, rounded once if x is near 1, for |n| up to nearly twice the bias.
static real scaled(real x, int n) { return x * power_of_two(n >> 1) * power_of_two(n - (n >> 1)); }

// The exponent of x, such that both 2^n and 2^-n are normal.
static int moderate_exponent(real x) {
    return clamp((int)((top(x) & TOP_EXPONENT) >> TOP_FRACTION) - BIAS, 1 - BIAS, BIAS - 1);
}

// A pair is the unevaluated sum of x and a much smaller y, for twice the precision.
typedef real2 pair;

// a + b exactly, if a is zero or its exponent is no less than b's.
static pair exact_sum(real a, real b) {
    real sum = a + b;
    return (pair)(sum, a - sum + b);
}

static pair exact_product(real a, real b) {
    real product = a * b;
    return (pair)(product, fma(a, b, -product));
}

static pair pair_times(pair a, real b) {
    pair p = exact_product(a.x, b);
    return (pair)(p.x, fma(a.y, b, p.y));
}

static pair pair_product(pair a, pair b) {
    pair p = pair_times(a, b.x);
    return (pair)(p.x, fma(a.x, b.y, p.y));
}
