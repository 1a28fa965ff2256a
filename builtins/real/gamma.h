// The gamma function: by recurrence for small arguments, by Stirling's formula
// for large ones, and by reflection, gamma(-a) = pi / (a sin(-pi a) gamma(a)), from -1/2 down.

#define STIRLING_FROM 8

// Steps a down to 1 + f, with |f| at most 1/2. Returns the product of the steps
// and 1/gamma(1 + f) - 1. An a that is nearer zero is taken as f.
static real2 gamma_recurrence(real a) {
    real product = 1, f = a < HALF ? a : a - 1;
    for (; f >= HALF; f -= 1)
        product *= f;
    return (real2)(product, f * gamma_polynomial(f));
}

static bool is_gamma_pole(real x) { return (x <= 0) & is_integer(x); }

real F(tgamma)(real x) {
    bool reflect = x <= -HALF;
    real a = reflect ? fmin(-x, (real)200) : x > 200 ? 200 : x;
    // gamma(a) is e^exponent above / below.
    pair exponent = 0;
    real above, below;
    if (a >= STIRLING_FROM) {
        exponent = pair_times(log_as_pair(a) - (pair)(1, 0), a);
        above = stirling_polynomial(quotient(1, a));
        below = root(a);
    } else {
        real2 parts = gamma_recurrence(a);
        above = parts.x;
        below = a < HALF ? fma(a, parts.y, a) : 1 + parts.y;
    }
    real factor = divide(reflect ? PI * below : above, reflect ? above * a * F(sinpi)(x) : below);
    if (a >= STIRLING_FROM)
        factor = exp_of_pair(reflect ? -exponent : exponent, factor);
    return x == 0 ? times_sign(INFINITE, x) : is_gamma_pole(x) ? NOT_A_NUMBER : factor;
}

real F(lgamma_r)(real x, private int *sign) {
    bool reflect = x <= -HALF;
    real a = reflect ? -x : x, sine = reflect ? F(sinpi)(x) : x, y;
    // Most of ln(gamma(a)) is weight ln(base).
    real weight, base;
    if (a >= STIRLING_FROM) {
        weight = a - HALF;
        base = a;
        y = stirling_polynomial(quotient(1, fmin(a, (real)0x1p100f))) - 1;
    } else {
        real2 parts = gamma_recurrence(a);
        weight = a < HALF ? -1 : 1;
        base = a < HALF ? fabs(a) : parts.x;
        y = parts.y;
    }
    real log_base = F(log)(base), rest = F(log1p)(y);
    y = a >= STIRLING_FROM ? fma(weight, log_base - 1, rest - HALF) : fma(weight, log_base, -rest);
    if (reflect)
        y = -F(log)(fabs(sine * a * INVERSE_PI)) - y;
    *sign = is_gamma_pole(x) | (x != x) ? 0 : sine < 0 ? -1 : 1;
    return is_gamma_pole(x) | (a == INFINITE) ? INFINITE : y;
}

real F(lgamma)(real x) {
    int sign;
    return F(lgamma_r)(x, &sign);
}
