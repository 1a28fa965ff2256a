// launch 512x256 | float[131072] image=256x256 float=0.4
constant sampler_t smooth = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

kernel void run(global float *out, read_only image2d_t in, float angle) {
    float2 p = (float2)(get_global_id(0), get_global_id(1)) - 128;
    float s = sin(angle), c = cos(angle);
    float4 pixel = read_imagef(in, smooth, (float2)(c * p.x - s * p.y, s * p.x + c * p.y) + 128);
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = dot(pixel.xyz, (float3)(0.3f, 0.6f, 0.1f));
}
