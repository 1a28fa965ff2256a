// Comparisons and interpolation.

real F(fdim)(real x, real y) { return x <= y ? 0 : x - y; }
real F(maxmag)(real x, real y) { return fabs(x) > fabs(y) ? x : fabs(y) > fabs(x) ? y : fmax(x, y); }
real F(minmag)(real x, real y) { return fabs(x) < fabs(y) ? x : fabs(y) < fabs(x) ? y : fmin(x, y); }
real F(sign)(real x) { return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0; }
real F(step)(real edge, real x) { return x < edge ? 0 : 1; }
real F(mix)(real x, real y, real a) { return fma(y - x, a, x); }
real F(degrees)(real x) { return x * RADIAN; }
real F(radians)(real x) { return x * DEGREE; }

real F(smoothstep)(real from, real to, real x) {
    real t = BY_PRECISION(__gen_fdiv(x - from, to - from), divide(x - from, to - from));
    t = fmin(fmax(t, (real)0), (real)1);
    return t * t * fma(t, (real)-2, (real)3);
}
