// Hyperbolic functions and their inverses.

// (e^a + sign e^-a) / 2, by the addition theorem for a = n ln(2) + r, which needs no division.
static real hyperbolic(real a, real sign) {
    int n;
    real r = reduce_exp(fmin(a, (real)BY_PRECISION(90, 711)), &n), z = r * r;
    real sinh_r = fma(r * z, sinh_polynomial(z), r), cosh_r_less_1 = z * cosh_polynomial(z);
    // A quarter of the result comes first, as 2^n may overflow when the result does not.
    real up = power_of_two(n - 3), down = sign * power_of_two(-min(n, 64) - 3);
    return 4 * fma(up - down, sinh_r, fma(up + down, cosh_r_less_1, up + down));
}

real F(cosh)(real x) { return unless_nan(x, hyperbolic(fabs(x), 1)); }

real F(sinh)(real x) {
    real y = times_sign(hyperbolic(fabs(x), -1), x);
    return fabs(x) > NEGLIGIBLE ? y : x;
}

real F(tanh)(real x) {
    real t = bounded_expm1(2 * fmin(fabs(x), (real)20)), y = times_sign(quotient(t, t + 2), x);
    return fabs(x) > NEGLIGIBLE ? y : x;
}

// Beyond this, asinh and acosh are ln(2x).
#define VAST 0x1p28f

real F(asinh)(real x) {
    real a = fabs(x), t = a + quotient(a * a, 1 + root(fma(a, a, (real)1)));
    return times_sign(log1p_doubled(a > VAST ? a - 1 : t, a > VAST), x);
}

real F(acosh)(real x) {
    real t = x - 1, near = t + root(fma(t, t, t + t));
    real y = log1p_doubled(x > VAST ? t : near, x > VAST);
    return x < 1 ? NOT_A_NUMBER : y;
}

real F(atanh)(real x) {
    real a = fabs(x), y = HALF * log1p_doubled(quotient(a + a, 1 - a), 0);
    return times_sign(a < 1 ? y : a == 1 ? INFINITE : NOT_A_NUMBER, x);
}
