// Exact remainders.

// The bits of quotient that one estimate gets right to within one.
#define DIGIT_BITS BY_PRECISION(20, 28)

// a modulo b, for a and b not negative, and the low bits of the quotient. NaN where C says so.
static real modulo(real a, real b, private uint *low_bits) {
    int a_exponent, b_exponent;
    real r = F(frexp)(a, &a_exponent), m = F(frexp)(b, &b_exponent), reciprocal = inverse(m);
    int left = a_exponent - b_exponent;
    uint bits = 0;
    do {
        int step = clamp(left, 0, DIGIT_BITS);
        r *= power_of_two(step);
        real digit = nearest(r * reciprocal);
        r = fma(-digit, m, r);
        bits = (bits << step) + (int)digit;
        left -= DIGIT_BITS;
    } while (left > 0);
    if (r < 0) {
        r += m;
        bits--;
    }
    *low_bits = (a < b) | (r != r) ? 0 : bits;
    return a < b ? a : scaled(r, b_exponent);
}

real F(fmod)(real x, real y) {
    uint bits;
    return times_sign(modulo(fabs(x), fabs(y), &bits), x);
}

real F(remquo)(real x, real y, private int *low_bits) {
    uint bits;
    real b = fabs(y), r = modulo(fabs(x), b, &bits);
    if ((r + r > b) | ((r + r == b) & bits & 1)) {
        r -= b;
        bits++;
    }
    int magnitude = bits & 0x7f;
    *low_bits = is_negative(x) != is_negative(y) ? -magnitude : magnitude;
    return times_sign(r, x);
}

real F(remainder)(real x, real y) {
    int bits;
    return F(remquo)(x, y, &bits);
}
