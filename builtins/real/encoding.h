// Functions that depend on the very format, so that half cannot borrow float's.

real JOIN(nan_i, BITS)(ubits code) {
    ubits quiet = (ubits)(SIGN_BIT - ((ubits)1 << (FRACTION_BITS - 1)));
    return as_real((ubits)((code & ~SIGN_BIT) | quiet));
}

real F(copysign)(real x, real y) { return as_real((ubits)((as_ubits(x) & ~SIGN_BIT) | (as_ubits(y) & SIGN_BIT))); }

real F(nextafter)(real x, real y) {
    ubits bits = as_ubits(x);
    ubits next = (x < y) == (x > 0) ? bits + 1 : bits - 1;
    next = x == 0 ? (as_ubits(y) & SIGN_BIT) | 1 : next;
    return isunordered(x, y) ? x + y : x == y ? y : as_real(next);
}

real F(fract)(real x, private real *whole) {
    *whole = floor(x);
    real fraction = fmin(x - *whole, as_real((ubits)(ONE_BITS - 1)));
    return (x == 0) | (fabs(x) == INFINITE) ? F(copysign)(0, x) : x != x ? x : fraction;
}
