// Geometric functions. A vector whose square is out of range is scaled by its largest component.

#define VECTOR_NAME(name, width) JOIN(F(name), x##width)

real F(length)(real x) { return fabs(x); }
real F(distance)(real a, real b) { return fabs(a - b); }
real F(normalize)(real x) { return fabs(x) > 0 ? times_sign(1, x) : x; }

static real largest2(real2 v) { return fmax(fabs(v.x), fabs(v.y)); }
static real largest3(real3 v) { return fmax(largest2(v.xy), fabs(v.z)); }
static real largest4(real4 v) { return fmax(largest3(v.xyz), fabs(v.w)); }

// 1/sqrt(x) within 1 ULP, for x within float's normal range.
static real inverse_root(real x) {
    real y = rsqrt_step(x, __gen_rsqrt((float)x));
    return BY_PRECISION(y, rsqrt_step(x, y));
}

#define GEOMETRY(width)                                                        \
    real VECTOR_NAME(length, width)(real##width v) {                           \
        real square = dot(v, v);                                               \
        if (is_tame(square))                                                   \
            return root(square);                                               \
        int n = moderate_exponent(largest##width(v));                          \
        v *= power_of_two(-n);                                                 \
        square = dot(v, v);                                                    \
        return square == INFINITE ? square : root(square) * power_of_two(n);   \
    }                                                                          \
    real VECTOR_NAME(distance, width)(real##width a, real##width b) {          \
        return VECTOR_NAME(length, width)(a - b);                              \
    }                                                                          \
    real##width VECTOR_NAME(normalize, width)(real##width v) {                 \
        real square = dot(v, v);                                               \
        if (!is_tame(square)) {                                                \
            real largest = largest##width(v);                                  \
            v *= power_of_two(-moderate_exponent(largest));                    \
            if (largest == INFINITE)                                           \
                v = fabs(v) == INFINITE ? copysign((real##width)1, v) : 0 * v; \
            square = dot(v, v);                                                \
            if (square == 0)                                                   \
                return v;                                                      \
        }                                                                      \
        return v * inverse_root(square);                                       \
    }
GEOMETRY(2)
GEOMETRY(3)
GEOMETRY(4)

// Not fused, so that a vector's product with itself is exactly zero.
real3 VECTOR_NAME(cross, 3)(real3 a, real3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; }
real4 VECTOR_NAME(cross, 4)(real4 a, real4 b) { return (real4)(VECTOR_NAME(cross, 3)(a.xyz, b.xyz), 0); }
