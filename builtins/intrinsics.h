// The IR instructions that OpenCL C has no word for, and what every library file needs.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
// Each rounding below is accounted for, so fusing is always spelled out.
#pragma OPENCL FP_CONTRACT OFF

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

// The math unit. On Gen7 it flushes denormals, and the figures in brackets apply.
float __gen_fdiv(float, float); // 2.5 ULP
float __gen_recip(float); // 1 ULP
float __gen_sqrt(float);  // 1 ULP
float __gen_rsqrt(float); // 2 ULP (3)
float __gen_exp2(float);  // 1.5 ULP (3), and exact for an integer
float __gen_log2(float);  // 2^-21, absolute, on [1/2, 2], and 1 ULP (2^-21) elsewhere
float __gen_sin(float);   // 2^-11 (0.0008), absolute
float __gen_cos(float);   // the same

// Toward zero, saturating, and 0 for NaN.
uint __gen_ftou_f32(float);
uint __gen_ftou_f64(double);

uint __gen_low_f64(double);
uint __gen_high_f64(double);
double __gen_pack_f64(uint low, uint high);
ulong __gen_pack_i64(uint low, uint high);
