// Correctly rounded division and square root, and the other roots.
//
// Both refine the math unit's estimate until it is one of the two neighbours of
// the true result, and then let an exact residual choose between them.

static bool exponent_within(real x, uint reach) {
    return (top(x) & TOP_EXPONENT) - ((BIAS - reach) << TOP_FRACTION) < (2 * reach) << TOP_FRACTION;
}

// Whether x is far enough from overflow and underflow for float's math unit and for exact residuals.
static bool is_tame(real x) { return exponent_within(x, BY_PRECISION(48, 120)); }

// 1/x for any x of moderate exponent: correctly rounded, or off by 2^-22 ULP more.
static real fine_inverse(real x) {
#if BITS == 32
    real r = __gen_recip(x);
#else
    // The exponent may not fit a float, so it goes round the math unit.
    uint seed = as_uint(__gen_recip(as_float((top(x) << 3 & 0x7fffff) | as_uint(1.0f))));
    real r = with_top(0, (seed >> 3) + ((2 * BIAS - 127) << TOP_FRACTION) - (top(x) & (TOP_SIGN | TOP_EXPONENT)));
    r = fma(fma(-x, r, 1.0), r, r);
#endif
    return fma(fma(-x, r, (real)1), r, r);
}

// A bit at a time. Every division inlines this and few run it, so it is short, not quick.
static real long_division(real a, real b) {
    int a_exponent, b_exponent;
    a = F(frexp)(a, &a_exponent);
    b = F(frexp)(b, &b_exponent);
    real estimate = a * rough_inverse(b), r = fabs(a), m = fabs(b);
    if (!is_finite_nonzero(estimate))
        return estimate;
    int exponent = a_exponent - b_exponent + BIAS - (r < m);
    r = r < m ? r + r : r;
    // A denormal result has fewer bits.
    int left = min(exponent, 1) + FRACTION_BITS;
    ubits q = 0;
    for (; left > 0; left--) {
        q += q + (r >= m);
        r = 2 * (r >= m ? r - m : r);
    }
    q += (left == 0) & ((r > m) | ((r == m) & (uint)q));
    q += (ubits)max(exponent - 1, 0) << FRACTION_BITS;
    return times_sign(exponent > 2 * BIAS ? INFINITE : as_real(q), estimate);
}

real F(exact_fdiv)(real a, real b) {
    real r = fine_inverse(b), q = a * r;
    q = fma(fma(-b, q, a), r, q);
    q = fma(fma(-b, q, a), r, q);
    // Only for a b just below a power of two can r's error make the last step round wrongly.
    bool clear = (~top(b) & 0xfffffu << (TOP_FRACTION - 20)) != 0;
    uint reach = BY_PRECISION(60, 500);
    if (!(exponent_within(a, reach) & exponent_within(b, reach) & clear))
        q = long_division(a, b);
    return q;
}

// a/b for any a and b, on any generation. In float it is within 2.5 ULP, and nearly always correctly rounded.
static real divide(real a, real b) {
#if BITS == 32
    // Halving b's exponent brings it within the math unit's range. a moves toward the
    // quotient, so it overflows or underflows only if that does.
    real scale = as_float(0x5f000000 - ((as_uint(b) & 0x7f000000) >> 1));
    a *= scale;
    b *= scale;
    return refined_or(quotient(a, b), a * inverse(b));
#else
    return F(exact_fdiv)(a, b);
#endif
}

// Returns m, from 1/2 to 2, such that x is m 4^n. Zeros, infinities and NaN stay.
static real split_square(real x, private int *n) {
    int exponent;
    x = F(frexp)(x, &exponent);
    *n = exponent >> 1;
    return exponent & 1 ? x + x : x;
}

real F(exact_sqrt)(real x) {
    bool tame = is_tame(x);
    int n = 0;
    if (RARELY(!tame))
        x = split_square(x, &n);
    float seed = __gen_rsqrt((float)x);
    real y = x * seed, h = 0.5f * seed;
    y = fma(fma(-y, y, x), h, y);
#if BITS == 64
    y = fma(fma(-y, y, x), h, y);
#endif
    // A correction stretched by a quarter reaches the neighbour if that may be the nearer.
    // The root exceeds the midpoint of two neighbours just when x exceeds their product.
    real other = fma(fma(-y, y, x), (real)(0.625f * seed), y);
    y = (fma(-y, other, x) > 0) == (other > y) ? other : y;
    if (RARELY(!tame))
        y = (x == 0) | (x == INFINITE) ? x : y * power_of_two(n);
    return y;
}

real F(cbrt)(real x) {
    int exponent;
    real m = fabs(F(frexp)(x, &exponent));
    // A third of the exponent, rounded down.
    int n = ((exponent + 1200) * 21846 >> 16) - 400;
    m *= power_of_two(exponent - 3 * n);
    real slope = __gen_exp2(__gen_log2((float)m) * -0.66666667f), y = m * slope;
    slope *= HALF * TWO_THIRDS;
    y = fma(fma(-(y * y), y, m), slope, y);
#if BITS == 64
    y = fma(fma(-(y * y), y, m), slope, y);
#endif
    return times_sign(is_finite_nonzero(m) ? y * power_of_two(n) : m, x);
}

real F(hypot)(real x, real y) {
    real larger = fmax(fabs(x), fabs(y));
    int n = moderate_exponent(larger);
    x *= power_of_two(-n);
    y *= power_of_two(-n);
    return larger == INFINITE ? larger : root(fma(x, x, y * y)) * power_of_two(n);
}
