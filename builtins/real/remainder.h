// Exact remainders.

// The bits of quotient that one estimate gets right to within one.
#define DIGIT_BITS BY_PRECISION(20, 28)

// a less a multiple of b, for a and b not negative, and the low bits of that multiple.
// All is decided on the fractions, so flushing can only touch the result.
static real modulo(real a, real b, bool to_nearest, private uint *low_bits) {
    int a_exponent, b_exponent;
    real r = F(frexp)(a, &a_exponent), m = F(frexp)(b, &b_exponent), reciprocal = inverse(m);
    int left = a_exponent - b_exponent;
    bool unchanged = (a < b) & ((left < -1) | (b == INFINITE));
    uint bits = 0;
    do {
        int step = clamp(left, -1, DIGIT_BITS);
        r *= power_of_two(step);
        // No whole b fits a smaller a, but NaN must come through.
        real digit = nearest((step < 0 ? 0 * r : r) * reciprocal);
        r = fma(-digit, m, r);
        bits = (bits << step) + (int)digit;
        left -= DIGIT_BITS;
    } while (left > 0);
    if (r < 0) {
        r += m;
        bits--;
    }
    if (to_nearest & ((r + r > m) | ((r + r == m) & bits))) {
        r -= m;
        bits++;
    }
    *low_bits = unchanged | (r != r) ? 0 : bits;
    return unchanged ? a : scaled(r, b_exponent);
}

real F(fmod)(real x, real y) {
    uint bits;
    real a = fabs(x), b = fabs(y), digit = nearest(a * inverse(b));
    // One digit is nearly always enough.
    real r = fma(-digit, b, a);
    r = a < b ? a : r < 0 ? r + b : r;
    if (!(is_tame(b) & is_below(digit, 1 << DIGIT_BITS)))
        r = modulo(a, b, false, &bits);
    return times_sign(r, x);
}

real F(remquo)(real x, real y, private int *low_bits) {
    uint bits;
    real r = modulo(fabs(x), fabs(y), true, &bits);
    int magnitude = bits & 0x7f;
    *low_bits = is_negative(x) != is_negative(y) ? -magnitude : magnitude;
    return times_sign(r, x);
}

real F(remainder)(real x, real y) {
    int bits;
    return F(remquo)(x, y, &bits);
}
