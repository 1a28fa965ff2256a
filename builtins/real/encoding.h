// Functions that depend on the very format, so that half cannot borrow float's.

real JOIN(nan_i, BITS)(ubits code) {
    ubits quiet = (ubits)(SIGN_BIT - ((ubits)1 << (FRACTION_BITS - 1)));
    return as_real((ubits)((code & ~SIGN_BIT) | quiet));
}

real F(copysign)(real x, real y) { return as_real((ubits)((as_ubits(x) & ~SIGN_BIT) | (as_ubits(y) & SIGN_BIT))); }

// An integer that orders as x does, whether or not denormals are flushed.
static ubits rank(real x) { return as_ubits(x) & SIGN_BIT ? -as_ubits(x) : as_ubits(x) | SIGN_BIT; }

real F(nextafter)(real x, real y) {
    ubits from = rank(x), to = rank(y), zero = SIGN_BIT;
    ubits next = (from < to) == (from > zero) ? as_ubits(x) + 1 : as_ubits(x) - 1;
    next = from == to ? as_ubits(y) : from == zero ? (as_ubits(y) & SIGN_BIT) | 1 : next;
    return isunordered(x, y) ? x + y : as_real(next);
}

real F(fract)(real x, private real *whole) {
    *whole = floor(x);
    real fraction = fmin(x - *whole, as_real((ubits)(ONE_BITS - 1)));
    return (x == 0) | (fabs(x) == INFINITE) ? F(copysign)(0, x) : x != x ? x : fraction;
}
