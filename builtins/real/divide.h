// Correctly rounded division and square root, and the other roots.
//
// Both refine the math unit's estimate until it is one of the two neighbours of
// the true result, and then let an exact residual choose between them.

// Whether x is far enough from overflow and underflow for float's math unit and for exact residuals.
static bool is_tame(real x) {
    uint reach = BY_PRECISION(48, 120);
    return (top(x) & TOP_EXPONENT) - ((BIAS - reach) << TOP_FRACTION) < (2 * reach) << TOP_FRACTION;
}

// A correction stretched by this much reaches the neighbour if that may be the nearer.
#define OVERSHOOT 1.25f

// q 2^n, where q is already rounded and the true value lies on excess's side of it.
static real scaled_once(real q, int n, real excess) {
    n = clamp(n, -BIAS - 64, BIAS + 64);
    real y = scaled(q, n);
    // Only a tie between two denormals can go the wrong way.
    real lost = q - scaled(y, -n);
    bool tie = scaled(fabs(lost), min(n + BIAS + FRACTION_BITS, BIAS)) == 1;
    return tie & (lost * excess > 0) ? scaled(q + lost, n) : y;
}

real F(exact_fdiv)(real a, real b) {
    // Only for a b just below a power of two can r be too far off to round q rightly.
    uint leading_fraction = 0xffffu << (TOP_FRACTION - 16);
    bool tame = is_tame(a) & is_tame(b) & ((~top(b) & leading_fraction) != 0);
    int a_exponent = 0, b_exponent = 0;
    if (!tame) {
        a = F(frexp)(a, &a_exponent);
        b = F(frexp)(b, &b_exponent);
    }
    real r = inverse(b);
    r = fma(fma(-b, r, (real)1), r, r);
    real q = a * r;
    q = fma(fma(-b, q, a), r, q);
    q = fma(fma(-b, q, a), r, q);
    if (!tame) {
        real residual = fma(-b, q, a), other = fma(residual, OVERSHOOT * r, q);
        q = fabs(fma(-b, other, a)) < fabs(residual) ? other : q;
        real finite = scaled_once(q, a_exponent - b_exponent, fma(-b, q, a) * b);
        q = is_finite_nonzero(a * b) ? finite : a * rough_inverse(b);
    }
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
    if (!tame)
        x = split_square(x, &n);
    float seed = __gen_rsqrt((float)x);
    real y = x * seed, h = 0.5f * seed;
    y = fma(fma(-y, y, x), h, y);
#if BITS == 64
    y = fma(fma(-y, y, x), h, y);
#endif
    // The root exceeds the midpoint of two neighbours just when x exceeds their product.
    real other = fma(fma(-y, y, x), (real)(0.5f * OVERSHOOT * seed), y);
    y = (fma(-y, other, x) > 0) == (other > y) ? other : y;
    if (!tame)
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
    return is_finite_nonzero(m) ? times_sign(y * power_of_two(n), x) : x;
}

real F(hypot)(real x, real y) {
    real larger = fmax(fabs(x), fabs(y));
    int n = moderate_exponent(larger);
    x *= power_of_two(-n);
    y *= power_of_two(-n);
    return larger == INFINITE ? larger : root(fma(x, x, y * y)) * power_of_two(n);
}
