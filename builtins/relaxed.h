// The relaxed_ forms, which stand in under -cl-unsafe-math-optimizations. Each meets the specification's
// looser bound, or is derived as the specification allows. Gen7's math unit misses several of the bounds.

float relaxed_fdiv_f32(float a, float b) { return native_divide_f32(a, b); }

float relaxed_exp_f32(float x) { return native_exp_f32(x); }
float relaxed_exp10_f32(float x) { return native_exp10_f32(x); }

// The bound is 3 + floor(2|x|) ULP, and near zero Gen7's math unit alone may use it up.
float gen7_relaxed_exp_f32(float x) {
    float near_zero = fma(relaxed_exp_polynomial(x), x, 1.0f), elsewhere = native_exp_f32(x);
    return fabs(x) < 0.5f ? near_zero : elsewhere;
}

float relaxed_log_f32(float x) { return native_log_f32(x); }
float relaxed_log2_f32(float x) { return __gen_log2(x); }
float relaxed_log10_f32(float x) { return native_log10_f32(x); }
float gen7_relaxed_log_f32(float x) { return log_f32(x); }
float gen7_relaxed_log2_f32(float x) { return log2_f32(x); }
float gen7_relaxed_log10_f32(float x) { return log10_f32(x); }

// Below this, x is within 8192 ULP of expm1(x), sinh(x) and their kin, whose formulas would lose it.
#define SMALL_ARGUMENT 0x1p-10f

static float unless_small(float x, float y) { return fabs(x) < SMALL_ARGUMENT ? x : y; }

float relaxed_expm1_f32(float x) { return unless_small(x, native_exp_f32(x) - 1); }
float relaxed_log1p_f32(float x) { return unless_small(x, native_log_f32(x + 1)); }

// Half of e^x, which overflows no sooner than sinh and cosh.
static float half_of_exp(float x) { return __gen_exp2(fma(x, LOG2_E, -1.0f)); }

float relaxed_cosh_f32(float x) { return half_of_exp(x) + half_of_exp(-x); }
float relaxed_sinh_f32(float x) { return unless_small(x, half_of_exp(x) - half_of_exp(-x)); }

float relaxed_tanh_f32(float x) {
    float t = __gen_exp2(fabs(x) * (-2 * LOG2_E));
    return unless_small(x, times_sign(native_divide_f32(1 - t, 1 + t), x));
}

// The square of a vast argument would overflow.
static float area_logarithm(float a, float offset) {
    return native_log_f32(a + (a > VAST ? a : __gen_sqrt(fma(a, a, offset))));
}

float relaxed_asinh_f32(float x) { return unless_small(x, times_sign(area_logarithm(fabs(x), 1), x)); }
float relaxed_acosh_f32(float x) { return area_logarithm(x, -1); }
float relaxed_atanh_f32(float x) { return unless_small(x, 0.5f * native_log_f32(native_divide_f32(1 + x, 1 - x))); }

float relaxed_powr_f32(float x, float y) { return __gen_exp2(y * __gen_log2(x)); }

float relaxed_pow_f32(float x, float y) {
    float magnitude = y == 0 ? 1 : relaxed_powr_f32(fabs(x), y);
    return is_odd(y) ? times_sign(magnitude, x) : magnitude;
}

float relaxed_pown_f32(float x, int n) {
    float magnitude = n == 0 ? 1 : relaxed_powr_f32(fabs(x), n);
    return n & 1 ? times_sign(magnitude, x) : magnitude;
}

float relaxed_rootn_f32(float x, int n) {
    float magnitude = relaxed_powr_f32(n & 1 ? fabs(x) : x, __gen_recip(n));
    return n & 1 ? times_sign(magnitude, x) : magnitude;
}

float relaxed_cbrt_f32(float x) { return times_sign(relaxed_powr_f32(fabs(x), 1.0f / 3), x); }

float2 relaxed_sin_and_cos_f32(float x) { return (float2)(__gen_sin(x), __gen_cos(x)); }

// The sine and cosine of an angle in turns.
static float2 of_turns(float turns) {
    float t = turns - rint(turns);
    return (float2)(t * relaxed_sin_polynomial(t * t), fma(t * t, relaxed_cos_polynomial(t * t), 1.0f));
}

float2 gen7_relaxed_sin_and_cos_f32(float x) { return of_turns(x * (0.5f * INVERSE_PI)); }

static float first_of(float2 both, private float *second) {
    *second = both.y;
    return both.x;
}

float relaxed_sincos_f32(float x, private float *cosine) { return first_of(relaxed_sin_and_cos_f32(x), cosine); }
float gen7_relaxed_sincos_f32(float x, private float *cosine) { return first_of(gen7_relaxed_sin_and_cos_f32(x), cosine); }

// The rounding of x pi would take the math unit past the bound.
float relaxed_sinpi_f32(float x) { return of_turns(0.5f * x).x; }
float relaxed_cospi_f32(float x) { return of_turns(0.5f * x).y; }

float relaxed_tan_f32(float x) { return native_tan_f32(x); }
float gen7_relaxed_tan_f32(float x) { return tan_f32(x); }

float relaxed_atan_f32(float x) {
    float a = fabs(x), y = atan_of_ratio(fmin(a, __gen_recip(a)));
    return times_sign(a > 1 ? HALF_PI - y : y, x);
}

float relaxed_atan2_f32(float y, float x) {
    float a = fabs(y), b = fabs(x);
    float angle = atan_of_ratio(native_divide_f32(fmin(a, b), fmax(fmax(a, b), FLT_MIN)));
    angle = a > b ? HALF_PI - angle : angle;
    return times_sign(is_negative(x) ? PI - angle : angle, y);
}
