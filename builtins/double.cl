// Math in double precision: the shared templates, then what float gets from the hardware.

#define BITS 64
#include "real/all.h"

double fdiv_f64(double a, double b) { return exact_fdiv_f64(a, b); }
double sqrt_f64(double x) { return exact_sqrt_f64(x); }
double exp_f64(double x) { return exponential(x); }

double rsqrt_f64(double x) {
    int half_exponent;
    double m = split_square(x, &half_exponent), seed = __gen_rsqrt((float)m);
    double y = rsqrt_step(m, rsqrt_step(m, seed));
    return refined_or(y, seed) * power_of_two(-half_exponent);
}

double exp2_f64(double x) { return binary_exponential(x); }

double rint_f64(double x) {
    double a = fabs(x);
    return a < 0x1p52 ? times_sign(a + 0x1p52 - 0x1p52, x) : x;
}

double floor_f64(double x) {
    double n = rint_f64(x);
    return n > x ? n - 1 : n;
}

double ceil_f64(double x) { return -floor_f64(-x); }
double trunc_f64(double x) { return times_sign(floor_f64(fabs(x)), x); }
