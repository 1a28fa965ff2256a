// Rounding to integers, in floating point and in 64 bits.

static bool is_integer(real x) { return rint(x) == x; }
static bool is_odd(real x) { return fabs(fma(rint(HALF * x), (real)-2, x)) == 1; }

// Adding a whole half would take the number just below it up to 1.
real F(round)(real x) { return trunc(x + times_sign(as_real(as_ubits(HALF) - 1), x)); }

real F(modf)(real x, private real *whole) {
    *whole = trunc(x);
    return F(copysign)(fabs(x) == INFINITE ? 0 : x - *whole, x);
}

// Toward zero, saturating, and 0 for NaN.
ulong F(ftou)(real x) {
    uint high = F(__gen_ftou)(x * 0x1p-32f);
    uint low = F(__gen_ftou)(fma((real)high, (real)-0x1p32f, x));
    return __gen_pack_i64(x >= 0x1p64f ? UINT_MAX : low, high);
}

long F(ftos)(real x) {
    ulong magnitude = F(ftou)(fabs(x));
    uint sign = (int)top(x) >> 31;
    long y = __gen_pack_i64((uint)magnitude ^ sign, (uint)(magnitude >> 32) ^ sign) + (sign & 1);
    return fabs(x) >= 0x1p63f ? __gen_pack_i64(~sign, sign ^ INT_MAX) : y;
}
