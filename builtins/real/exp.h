// Exponentials: e^x is 2^n e^r, with |r| at most ln(2)/2.

// Beyond this, e^x overflows or vanishes even after a moderate factor.
#define EXP_LIMIT BY_PRECISION(150, 1000)

// Below this, e^x is normal.
#define EXP_NORMAL BY_PRECISION(87, 708)

static real expm1_small(real r) { return fma(r * r, expm1_polynomial(r), r); }
static real exp_small(real r) { return fma(r, fma(r, expm1_polynomial(r), (real)1), (real)1); }

// x - k ln(2).
static real less_doublings(real x, real k) { return fma(k, -LN2_LOW, fma(k, -LN2, x)); }

// Returns r.
static real reduce_exp(real x, private int *n) {
    return less_doublings(x, nearest_product(x, LOG2_E, n));
}

// y 2^n for y near 1, where y and n come from an argument x that may lie far out of range.
static real exp_at_extremes(real x, real limit, real y, int n) {
    return fabs(x) < limit ? scaled(y, n) : x < 0 ? 0 : x * INFINITE;
}

// The same, with the usual case first: x is below normal.
static real exp_result(real x, real normal, real limit, real y, int n) {
    real result = plus_exponent(y, n);
    if (__builtin_expect(!is_below(x, normal), 0))
        result = exp_at_extremes(x, limit, y, n);
    return result;
}

// factor e^x.
static real exp_of_pair(pair x, real factor) {
    int n;
    real r = reduce_exp(x.x, &n) + x.y, y = fma(expm1_small(r), factor, factor);
    real result = y * power_of_two(n);
    if (__builtin_expect(!is_below(x.x, EXP_NORMAL), 0))
        result = exp_at_extremes(x.x, EXP_LIMIT, y, n) * (fabs(x.x) < EXP_LIMIT ? 1 : factor);
    return result;
}

static real exponential(real x) {
    int n;
    real y = exp_small(reduce_exp(x, &n));
    return exp_result(x, EXP_NORMAL, EXP_LIMIT, y, n);
}

static real binary_exponential(real x) {
    int n;
    real r = x - nearest_product(x, 1, &n), y = fma(r, exp2_polynomial(r), (real)1);
    return exp_result(x, BIAS - 2, BIAS + 64, y, n);
}

real F(exp10)(real x) {
    int n;
    real k = nearest_product(x, LOG2_10, &n), r = fma(k, -LOG10_2_LOW, fma(k, -LOG10_2, x));
    real y = fma(r, exp10_polynomial(r), (real)1);
    return exp_result(x, BY_PRECISION(37, 307), EXP_LIMIT / 3, y, n);
}

// Below this, a function such as expm1 or sinh equals its argument.
#define NEGLIGIBLE 0x1p-60f

// e^x - 1, for x from -40 to just beyond where that overflows.
static real bounded_expm1(real x) {
    int n;
    real r = reduce_exp(x, &n);
    // Half the result comes first, as 2^n may overflow when the result does not.
    real scale = power_of_two(n - 1);
    return 2 * fma(expm1_small(r), scale, scale - HALF);
}

real F(expm1)(real x) {
    real y = bounded_expm1(fmin(fmax(x, (real)-40), (real)BY_PRECISION(89, 710)));
    return fabs(x) > NEGLIGIBLE ? y : x;
}
