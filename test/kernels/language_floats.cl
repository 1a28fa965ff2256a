/* test
requires cl_khr_fp64
launch floats 1
  arg int 1
  out int => 0
*/
// Each kernel gives the line of the first check that fails. The compiler cannot know that one is 1.
#define CHECK(...) do { if (!(__VA_ARGS__) && !failed) failed = __LINE__; } while (0)

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

float unfused(float a, float b, float c)
{
#pragma OPENCL FP_CONTRACT OFF
    return a * b + c;
}

kernel void floats(int one, global int *out)
{
    int failed = 0;
    float f = one, nan = as_float(0x7fc00000 * one);

    CHECK(sizeof(1.0) == 8 && sizeof(1.0f) == 4 && sizeof(f + 1L) == 4 && sizeof(f * 2.0) == 8);
    CHECK(0x1.8p1f == 3 && 1e2f == 100 && .5f == 0.5 && 0.1f != 0.1 && as_uint(-0.0f) == 0x80000000);
    CHECK(as_uint(-(f - 1)) == 0x80000000 && as_uint(as_float(0x7f800001)) == 0x7f800001);
    CHECK(nan != nan && !(nan == nan) && !(nan < f) && !(nan >= f) && nan && isnan(NAN) && isinf(INFINITY) == 1);
    CHECK((int)(-2.9f * f) == -2 && (int)-2.9f == -2 && (uint)(3e9f * f) == 3000000000u && (uchar)(200.5f * f) == 200);
    CHECK((float)(16777217 * one) == 16777216 && (float)16777219 == 16777220 && (float)(0xffffffffu * one) == 0x1p32f);
    CHECK((float)0x8000008000000001UL == 0x1.000002p63f && (double)(f / 4) == 0.25 && (float)(0.1 * one) == 0.1f);
    CHECK(convert_int_rte(2.5f * f) == 2 && convert_int_rtp(2.1f * f) == 3 && convert_int_rtn(-2.1f * f) == -3);
    CHECK(convert_uchar_sat(300 * one) == 255 && convert_uint_sat(-one) == 0 && convert_int_sat(0xffffffffu * one) == INT_MAX);
    CHECK(convert_ulong_sat(-one) == 0 && convert_char_sat(-300 * one) == -128 && convert_short_sat((uchar)(200 * one)) == 200);
    CHECK(3 * f - 2 * f == 1 && 10 - 3 * f == 7 && 3 * f + 1 == 4 && f * f - 5 == -4);
    CHECK(2 * f * 3 == 6 && 2 * (f * 5) == 10 && 2 * f * 3 - 4 * f * 5 == -14 && 8 * f / 2 == 4);
    CHECK(unfused(f + 0x1p-12f, f + 0x1p-12f, -(f + 0x1p-11f)) == 0);
    CHECK(f++ == 1 && f == 2 && (f -= 3 * f) == -4);
    CHECK(M_PI_F == 0x1.921fb6p1f && FLT_EPSILON == 0x1p-23 && DBL_MIN > 0);
    out[0] = failed;
}
