/* test
launch sample 4
  image 2d 2x1 R FLOAT in float 10 20
  sampler linear edge
  out float => 10 12.5 17.5 20 within 0.05
launch flip 3x2
  image 2d 3x2 RGBA UNSIGNED_INT8 in uchar 0..23
  image 2d 3x2 RGBA UNSIGNED_INT8 out uchar => 12..23 0..11
*/
kernel void sample(read_only image2d_t image, sampler_t sampler, global float *out)
{
    int i = get_global_id(0);
    out[i] = read_imagef(image, sampler, (float2)(0.25f + 0.5f * i, 0.5f)).x;
}

kernel void flip(read_only image2d_t from, write_only image2d_t to)
{
    const sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    int x = get_global_id(0), y = get_global_id(1);
    write_imageui(to, (int2)(x, get_image_height(to) - 1 - y), read_imageui(from, exact, (int2)(x, y)));
}
