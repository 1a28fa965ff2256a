/* test
requires cl_khr_fp64
launch to_long 7
  in double -0.75 0x1.fffffffffffffp62 -0x1.0000000000001p52 0x1p63 -0x1p64 inf nan
  out long => 0 0x7ffffffffffffc00 -0x10000000000001 0x7fffffffffffffff -0x8000000000000000 0x7fffffffffffffff 0
  out ulong => 0 0x7ffffffffffffc00 0 0x8000000000000000 0 0xffffffffffffffff 0
launch to_double 4
  in long -1 0x100000001 0x4000000000000201 0x4000000000000200
  out double => -1 0x1.00000001p32 0x1.0000000000001p62 0x1p62
  out double => 0x1p64 0x1.00000001p32 0x1.0000000000001p62 0x1p62
launch known 1
  out double => -0x1.00000001p32 0x1.0000000000001p62 0x1p64
*/
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void to_long(global const double *in, global long *signed_out, global ulong *unsigned_out)
{
    size_t i = get_global_id(0);
    signed_out[i] = convert_long_sat(in[i]);
    unsigned_out[i] = convert_ulong_sat(in[i]);
}

kernel void to_double(global const long *in, global double *from_signed, global double *from_unsigned)
{
    size_t i = get_global_id(0);
    from_signed[i] = in[i];
    from_unsigned[i] = (ulong)in[i];
}

kernel void known(global double *out)
{
    long negative = -0x100000001, odd = 0x4000000000000201;
    ulong most = ULONG_MAX;
    out[0] = negative;
    out[1] = odd;
    out[2] = most;
}
