// Taking a number's exponent apart and putting it back.

// Scales a denormal into the normal range, and gives the exponent that undoes it.
static real normalized(real x, private int *exponent) {
    *exponent = 0;
    if (RARELY(!(top(x) & TOP_EXPONENT))) {
        *exponent = -64;
        x *= 0x1p64f;
    }
    return x;
}

real F(frexp)(real x, private int *exponent) {
    int n;
    x = normalized(x, &n);
    n += (int)((top(x) & TOP_EXPONENT) >> TOP_FRACTION) - (BIAS - 1);
    bool ordinary = is_finite_nonzero(x);
    *exponent = ordinary ? n : 0;
    return with_top(x, ordinary ? (top(x) & ~TOP_EXPONENT) | top(HALF) : top(x));
}

real F(ldexp)(real x, int n) {
    if ((uint)n + (BIAS - 1) < 2 * BIAS)
        return x * power_of_two(n);
    int exponent;
    x = F(frexp)(x, &exponent);
    exponent += clamp(n, -4 * BIAS, 4 * BIAS);
    return scaled(x, clamp(exponent, -BIAS - 64, BIAS + 64));
}

int F(ilogb)(real x) {
    int exponent;
    x = F(frexp)(x, &exponent);
    return x == 0 ? FP_ILOGB0 : x != x ? FP_ILOGBNAN : fabs(x) == INFINITE ? INT_MAX : exponent - 1;
}

real F(logb)(real x) {
    int exponent;
    x = F(frexp)(x, &exponent);
    return x == 0 ? -INFINITE : fabs(x) < INFINITE ? (real)(exponent - 1) : fabs(x);
}
