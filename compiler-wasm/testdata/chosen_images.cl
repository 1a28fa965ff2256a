/* test
# clang refuses these kernels, but its optimiser makes the like from if and else.
launch choose 4
  image 2d 2x1 R FLOAT in float 10 20
  image 2d 3x1 R FLOAT in float 100 200 300
  sampler linear edge
  out float => 12 203 17 153
launch choose_target 4
  image 2d 2x1 R FLOAT out float => 0 2
  image 2d 2x1 R FLOAT out float => 1 3
*/
kernel void choose(read_only image2d_t even, read_only image2d_t odd, sampler_t smooth, global float *out)
{
    const sampler_t exact = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int i = get_global_id(0);
    float x = i == 0 ? 0.5f : i == 1 ? 1.25f : 1.0f;
    out[i] = read_imagef(i & 1 ? odd : even, i & 2 ? smooth : exact, (float2)(x, 0.5f)).x + get_image_width(i & 1 ? odd : even);
}

kernel void choose_target(write_only image2d_t even, write_only image2d_t odd)
{
    int i = get_global_id(0);
    write_imagef(i & 1 ? odd : even, (int2)(i / 2, 0), i);
}
