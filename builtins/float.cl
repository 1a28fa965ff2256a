// Math in single precision: the shared templates, then the forms that only float has.

#define BITS 32
#include "real/all.h"

float fdiv_f32(float a, float b) { return __gen_fdiv(a, b); }
float sqrt_f32(float x) { return __gen_sqrt(x); }
float rsqrt_f32(float x) { return __gen_rsqrt(x); }
float exp2_f32(float x) { return __gen_exp2(x); }

// The math unit's e^x, corrected for the rounding of its argument.
float exp_f32(float x) {
    float t = x * LOG2_E, y = __gen_exp2(t);
    return refined_or(fma(y, less_doublings(x, t), y), y);
}

// The gen7_ forms stand in where that generation's math unit misses the bounds.

float gen7_fdiv_f32(float a, float b) { return divide(a, b); }
float gen7_half_divide_f32(float a, float b) { return divide(a, b); }
float gen7_exp_f32(float x) { return exponential(x); }
float gen7_exp2_f32(float x) { return binary_exponential(x); }

float gen7_rsqrt_f32(float x) {
    float y = __gen_rsqrt(x);
    return refined_or(rsqrt_step(x, y), y);
}

// The native_ forms that are more than one instruction.

float native_divide_f32(float a, float b) { return a * __gen_recip(b); }
float native_exp_f32(float x) { return __gen_exp2(x * LOG2_E); }
float native_exp10_f32(float x) { return __gen_exp2(x * LOG2_10); }
float native_log_f32(float x) { return __gen_log2(x) * LN2; }
float native_log10_f32(float x) { return __gen_log2(x) * LOG10_2; }
float native_tan_f32(float x) { return __gen_sin(x) * __gen_recip(__gen_cos(x)); }

// The half_ forms allow 8192 ULP. That is a relative bound, which the math
// unit's logarithm, sine and cosine miss near their zeros.

// Beyond 2^16 any angle will do for a finite x.
static angle reduce_half_range(float x) { return reduce_moderate(fabs(x) > MODERATE_ANGLE ? x - x : fabs(x)); }

float half_divide_f32(float a, float b) { return fdiv_f32(a, b); }
float half_recip_f32(float x) { return __gen_recip(x); }
float half_sqrt_f32(float x) { return __gen_sqrt(x); }
float half_rsqrt_f32(float x) { return __gen_rsqrt(x); }
float half_exp_f32(float x) { return native_exp_f32(x); }
float half_exp2_f32(float x) { return __gen_exp2(x); }
float half_exp10_f32(float x) { return native_exp10_f32(x); }
float half_log_f32(float x) { return log_f32(x); }
float half_log2_f32(float x) { return log2_f32(x); }
float half_log10_f32(float x) { return log10_f32(x); }
float half_powr_f32(float x, float y) { return powr_f32(x, y); }
float half_sin_f32(float x) { return times_sign(sine(reduce_half_range(x)), x); }
float half_cos_f32(float x) { return cosine(reduce_half_range(x)); }
float half_tan_f32(float x) { return times_sign(tangent(reduce_half_range(x)), x); }

#include "relaxed.h"

#define FAST_GEOMETRY(vector, suffix)                                                        \
    float fast_length_##suffix(vector v) { return __gen_sqrt(dot(v, v)); }                   \
    float fast_distance_##suffix(vector a, vector b) { return fast_length_##suffix(a - b); } \
    vector fast_normalize_##suffix(vector v) {                                               \
        float square = dot(v, v);                                                            \
        return v * (square < FLT_MIN ? 1 : __gen_rsqrt(square));                             \
    }
FAST_GEOMETRY(float, f32)
FAST_GEOMETRY(float2, f32x2)
FAST_GEOMETRY(float3, f32x3)
FAST_GEOMETRY(float4, f32x4)
