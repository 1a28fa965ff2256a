/* test
launch saxpy 100
  arg float 2
  in float 0..99
  inout float 1*100 => {100: 2*i + 1}
launch saxpy 16 local 8 offset 4
  arg float -0.5
  in float 0..19
  inout float 0.1*20 => 0.1*4, {16: 0.1 - (i+4)/2.0} ulp 1
*/
kernel void saxpy(float a, global const float *x, global float *y)
{
    size_t i = get_global_id(0);
    y[i] += a * x[i];
}
