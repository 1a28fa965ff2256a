// Exponentials: e^x is 2^n e^r, with |r| at most ln(2)/2.

// Beyond this, e^x overflows or vanishes even after a moderate factor.
#define EXP_LIMIT BY_PRECISION(150, 1000)

static real expm1_small(real r) { return fma(r * r, expm1_polynomial(r), r); }

// x - k ln(2).
static real less_doublings(real x, real k) { return fma(k, -LN2_LOW, fma(k, -LN2, x)); }

// Returns r.
static real reduce_exp(real x, private int *n) {
    real k = nearest(x * LOG2_E);
    *n = (int)k;
    return less_doublings(x, k);
}

// factor e^x.
static real exp_of_pair(pair x, real factor) {
    int n;
    real bounded = bound(x.x, EXP_LIMIT);
    real r = reduce_exp(bounded, &n) + (bounded == x.x ? x.y : 0);
    return unless_nan(x.x, scaled(fma(expm1_small(r), factor, factor), n));
}

static real exponential(real x) {
    int n;
    real y = 1 + expm1_small(reduce_exp(x, &n));
    y = with_top(y, top(y) + ((uint)n << TOP_FRACTION));
    if (!(fabs(x) < BY_PRECISION(87, 708)))
        y = exp_of_pair((pair)(x, 0), 1);
    return y;
}

static real binary_exponential(real x) {
    real bounded = bound(x, BY_PRECISION(160, 1100)), n = nearest(bounded);
    return unless_nan(x, scaled(1 + expm1_small((bounded - n) * LN2), (int)n));
}

real F(exp10)(real x) {
    real bounded = bound(x, EXP_LIMIT / 3), k = nearest(bounded * LOG2_10);
    real r = fma(k, -LOG10_2_LOW, fma(k, -LOG10_2, bounded)) * LN10;
    return unless_nan(x, scaled(1 + expm1_small(r), (int)k));
}

// Below this, a function such as expm1 or sinh equals its argument.
#define NEGLIGIBLE 0x1p-60f

real F(expm1)(real x) {
    int n;
    real r = reduce_exp(fmin(fmax(x, (real)-40), (real)BY_PRECISION(89, 710)), &n);
    // Half the result comes first, as 2^n may overflow when the result does not.
    real scale = power_of_two(n - 1);
    real y = 2 * fma(expm1_small(r), scale, scale - HALF);
    return fabs(x) > NEGLIGIBLE ? y : x;
}
