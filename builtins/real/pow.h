// Powers: e^(y ln x), with the exponent carried as a pair.
// Infinite logarithms and NaN give powr's special cases unaided.

real F(powr)(real x, real y) { return exp_of_pair(pair_times(log_as_pair(x), y), 1); }

real F(pow)(real x, real y) {
    real magnitude = F(powr)(fabs(x), y);
    magnitude = (y == 0) | (x == 1) | ((x == -1) & (y == y)) ? 1 : magnitude;
    bool complex = (x < 0) & (x > -INFINITE) & !is_integer(y);
    return complex ? NOT_A_NUMBER : is_odd(y) ? times_sign(magnitude, x) : magnitude;
}

real F(pown)(real x, int n) {
    pair y = BY_PRECISION(exact_sum(n & ~0xff, n & 0xff), (pair)(n, 0));
    real magnitude = exp_of_pair(pair_product(log_as_pair(fabs(x)), y), 1);
    return n == 0 ? 1 : n & 1 ? times_sign(magnitude, x) : magnitude;
}

real F(rootn)(real x, int n) {
    // For n = 0 this is NaN.
    real y = quotient(1, n), y_low = fma(-y, (real)n, (real)1) * y;
    real magnitude = exp_of_pair(pair_product(log_as_pair(n & 1 ? fabs(x) : x), (pair)(y, y_low)), 1);
    return n & 1 ? times_sign(magnitude, x) : magnitude;
}
