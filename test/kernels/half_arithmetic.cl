/* test
  # Halves lie packed in registers, through arithmetic, choices, loops and memory.
  requires cl_khr_fp16
  launch polynomial 21
    out half => {21: (i-10)*(i-10)*0.25 - (i-10)*0.5 + 3}
    in half {21: (i-10)*0.5}
    arg half 3
  launch choices 21
    out half => 9.5 9 8.5 8 7.5 7 6.5 6 5.5 5 -4.5 -4 -3.5 -3 -2.5 -2 -2 -2 -2 -2 -2
    in half {21: i*0.5}
  launch loop 21
    out float => {21: i*0.25 + 4}
    arg half 0.25
*/
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void polynomial(global half *out, global const half *in, half c) {
    half x = in[get_global_id(0)];
    out[get_global_id(0)] = fma(x, x, -x) + c;
}

kernel void choices(global half *out, global const half *in) {
    half x = in[get_global_id(0)], distance = fabs(x - (half)9.5f);
    out[get_global_id(0)] = x < (half)5 ? distance : -fmax(distance, (half)2);
}

kernel void loop(global float *out, half step) {
    half sum = fma(step, (half)8, (half)2);
    for (int k = 0; k < get_global_id(0); k++)
        sum += step;
    out[get_global_id(0)] = sum;
}
