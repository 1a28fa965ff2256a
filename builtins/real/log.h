// Logarithms: x is 2^k (1 + f), with 1 + f within a factor sqrt(2) of 1, and
// ln(1 + f) is 2 atanh(s) for s = f / (2 + f).

// Returns f for a normal, positive x, and adds to k.
static real reduce_log(real x, private int *k) {
    int n = (int)(top(x) - top(0.70710678f)) >> TOP_FRACTION;
    *k += n;
    return with_top(x, top(x) - ((uint)n << TOP_FRACTION)) - 1;
}

// ln(1 + f) - f. As 2s is f - sf, the error in s hardly shows.
static real log_tail(real f) {
    real s = BY_PRECISION(f * inverse(2 + f), quotient(f, 2 + f)), z = s * s;
    return s * fma(z, log_polynomial(z), -f);
}

// y if x, which is not denormal, is positive and finite; otherwise x's logarithm.
static real log_or_special(real x, real y) {
    if (RARELY(!is_positive_normal(x)))
        y = BY_PRECISION(__gen_log2(x), x == 0 ? -INFINITE : x < 0 ? NOT_A_NUMBER : x);
    return y;
}

// The logarithm in the base where 2 and e have these logarithms.
static real log_in_base(real x, pair of_two, real of_e) {
    int k = 0;
    bool usual = is_positive_normal(x);
    if (BITS == 64)
        x = normalized(x, &k);
    real f = reduce_log(x, &k);
    real y = fma((real)k, of_two.x, fma(f, of_e, fma((real)k, of_two.y, log_tail(f) * of_e)));
    // A denormal float's logarithm is so large that the math unit's error hardly shows.
    if (RARELY(!usual))
        y = BY_PRECISION(fma(__gen_log2(x * 0x1p127f), of_two.x, -127 * of_two.x), log_or_special(x, y));
    return y;
}

real F(log)(real x) { return log_in_base(x, (pair)(LN2, LN2_LOW), 1); }
real F(log2)(real x) { return log_in_base(x, (pair)(1, 0), LOG2_E); }
real F(log10)(real x) { return log_in_base(x, (pair)(LOG10_2, LOG10_2_LOW), LOG10_E); }

// ln(1 + x) + doublings ln(2).
static real log1p_doubled(real x, int doublings) {
    int k = 0;
    real u = 1 + x, f = reduce_log(u, &k);
    // Rounding 1 + x lost a little. Near zero, x itself is the better f.
    real lost = k == 0 ? 0 : (x - (u - 1)) * rough_inverse(u);
    f = k == 0 ? x : f;
    real n = k + doublings;
    return log_or_special(u, fma(n, LN2, f + (fma(n, LN2_LOW, lost) + log_tail(f))));
}

real F(log1p)(real x) {
    real y = log1p_doubled(x, 0);
    return x == 0 ? x : y;
}

// ln(x), with enough extra bits for any power of x that is finite.
static pair log_as_pair(real x) {
    int k;
    x = normalized(x, &k);
    real f = reduce_log(x, &k), r = inverse(2 + f);
    real s = quotient(f, 2 + f), s_low = fma(-s, f, fma(s, (real)-2, f)) * r;
    real z = s * s, p = fine_log_polynomial(z), series = fma(z, p, TWO_THIRDS);
#if BITS == 32
    pair tail = (pair)(z * s * series, 0);
#else
    // Double's exponents are eight times larger, so the rounding of this term would show.
    pair tail = pair_product(pair_times(exact_product(s, s), s),
                             (pair)(series, fma(z, p, TWO_THIRDS - series) + TWO_THIRDS_LOW));
#endif
    pair fraction = exact_sum(s + s, tail.x), whole = pair_times((pair)(LN2, LN2_LOW), k);
    pair sum = exact_sum(whole.x, fraction.x);
    real low = fma(s_low, fma(z, (real)2, (real)2), tail.y) + fraction.y + whole.y + sum.y;
    return (pair)(log_or_special(x, sum.x), low);
}
