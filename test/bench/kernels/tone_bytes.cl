// launch 524288 | uint[524288] uint[524288] float=1.25
kernel void run(global uchar4 *out, global const uchar4 *in, float gain) {
    uchar4 pixel = in[get_global_id(0)];
    out[get_global_id(0)] = (uchar4)(convert_uchar3_sat(convert_float3(pixel.xyz) * gain), pixel.w);
}
