/* test
  # Functions that are defined for only some arguments, at the ends of those; and votes.
  options -cl-std=CL3.0
  launch products 4
    out int => 16777215 -16777216 8388608 0  16777220 -16777211 8388613 5
    in int 5592405 -8388608 -8388608 0
    in int 3 2 -1 8388607
  launch powers 5
    out float => 1024 0.125 0 nan nan ulp 16
    in float 2 4 0 -80 1
    in float 10 -1.5 3 6 inf
  launch votes 32 local 16
    out int => 1*16 0*16 3*16 1*16
*/
kernel void products(global int *out, global const int *a, global const int *b) {
    int i = get_global_id(0);
    out[i] = mul24(a[i], b[i]);
    out[4 + i] = mad24(a[i], b[i], 5);
}

kernel void powers(global float *out, global const float *x, global const float *y) {
    out[get_global_id(0)] = powr(x[get_global_id(0)], y[get_global_id(0)]);
}

kernel __attribute__((intel_reqd_sub_group_size(16))) void votes(global int *out) {
    int i = get_global_id(0);
    out[i] = !!sub_group_any(i == 5) + 2 * !!sub_group_all(i == 5);
    out[32 + i] = !!sub_group_any(i != 20) + 2 * !!sub_group_all(i != 20);
}
