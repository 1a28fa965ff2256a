// Powers: e^(y ln x), with the exponent carried as a pair.
// Infinite logarithms and NaN give powr's special cases unaided.

// e^x. An infinite x may come with any low part.
static real power_of_e(pair x) {
#if BITS == 32
    // 16 ULP leave room for the math unit. Only the last step may overflow.
    real t = fmin(x.x * LOG2_E, 0x1.fffffep6f), y = __gen_exp2(t);
    return x.x < -EXP_LIMIT ? 0 : fma(y, less_doublings(x.x, t) + fmax(x.y, -1.0f), y);
#else
    return exp_of_pair(x, 1);
#endif
}

real F(powr)(real x, real y) { return power_of_e(pair_times(log_as_pair(x), y)); }

real F(pow)(real x, real y) {
    // People write squares this way, and for a constant y the test folds.
    if (y == 2)
        return x * x;
    real magnitude = F(powr)(fabs(x), y);
    if (is_positive_normal(x) & is_positive_normal(fabs(y)) & (x != 1))
        return magnitude;
    magnitude = (y == 0) | (x == 1) | ((x == -1) & (y == y)) ? 1 : magnitude;
    bool complex = (x < 0) & (x > -INFINITE) & !is_integer(y);
    return complex ? NOT_A_NUMBER : is_odd(y) ? times_sign(magnitude, x) : magnitude;
}

// x^n for n up to 8.
static real small_power(real x, int n) {
    real square = x * x, fourth = square * square;
    return (n & 1 ? x : 1) * (n & 2 ? square : 1) * (n & 4 ? fourth : 1) * (n & 8 ? fourth * fourth : 1);
}

// x^(halves/2), for the literal exponents that package read picks: those at which the roundings stay within pow's bound.
real F(simple_pow)(real x, int halves) {
    if (halves & 1)
        x = x == -INFINITE ? INFINITE : fabs(BY_PRECISION(__gen_sqrt(x), F(exact_sqrt)(x)));
    if (halves < 0)
        x = BY_PRECISION(__gen_recip(x), divide(1, x));
    return small_power(x, abs(halves & 1 ? halves : halves / 2));
}

real F(pown)(real x, int n) {
    if ((n == 2) | (n == 3))
        return x * x * (n == 3 ? x : 1);
    pair y = BY_PRECISION(exact_sum(n & ~0xff, n & 0xff), (pair)(n, 0));
    real magnitude = power_of_e(pair_product(log_as_pair(fabs(x)), y));
    return n == 0 ? 1 : n & 1 ? times_sign(magnitude, x) : magnitude;
}

real F(rootn)(real x, int n) {
    // For n = 0 this is NaN.
    real y = quotient(1, n), y_low = fma(-y, (real)n, (real)1) * y;
    real magnitude = power_of_e(pair_product(log_as_pair(n & 1 ? fabs(x) : x), (pair)(y, y_low)));
    return n & 1 ? times_sign(magnitude, x) : magnitude;
}
