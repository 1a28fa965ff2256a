/* test
  # Each shape of image is read through a sampler and written to another.
  launch copy_1d 16
    image 1d 16 RGBA UNSIGNED_INT8 in uchar 0..63
    image 1d 16 RGBA UNSIGNED_INT8 out uchar => 0..63
    sampler edge
  launch copy_2d 4x4
    image 2d 4x4 RGBA UNSIGNED_INT8 in uchar 0..63
    image 2d 4x4 RGBA UNSIGNED_INT8 out uchar => 0..63
    sampler edge
  launch copy_3d 4x2x2
    image 3d 4x2x2 RGBA UNORM_INT8 in uchar 0..63
    image 3d 4x2x2 RGBA UNORM_INT8 out uchar => 0..63
    sampler edge
  launch four_samplers 4x4
    image 2d 4x4 R SIGNED_INT32 in int 0..15
    out int => {16: 4*i}
    sampler normalized repeat
  launch carried_pixel 4x4
    image 2d 4x4 R SIGNED_INT32 in int 0..15
    out int => 0 0 1 2 4 4 5 6 8 8 9 10 12 12 13 14
    sampler edge
  launch array_matches_plane 4x4
    image 2d 4x4 R SIGNED_INT32 in int 0..15
    image 1darray 4x4 R SIGNED_INT32 in int 0..15
    out int => {16: 101*i}
    sampler edge
*/
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))

kernel void copy_1d(read_only image1d_t from, write_only image1d_t to, sampler_t sampler) {
    write_imageui(to, X, read_imageui(from, sampler, X));
}

kernel void copy_2d(read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {
    write_imageui(to, (int2)(X, Y), read_imageui(from, sampler, (int2)(X, Y)));
}

kernel void copy_3d(read_only image3d_t from, write_only image3d_t to, sampler_t sampler) {
    int4 at = (int4)(X, Y, get_global_id(2), 0);
    write_imagef(to, at, read_imagef(from, sampler, at));
}

// Literal samplers and an argument share one table.
kernel void four_samplers(read_only image2d_t image, global int *out, sampler_t repeat) {
    const sampler_t plain = CLK_ADDRESS_NONE, border = CLK_ADDRESS_CLAMP;
    const sampler_t mirror = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT;
    float2 at = ((float2)(X, Y) + 0.5f) / 4;
    out[4 * Y + X] = read_imagei(image, plain, (int2)(X, Y)).x + read_imagei(image, border, 4 * at).x +
                     read_imagei(image, mirror, -at).x + read_imagei(image, repeat, at + 1).x;
}

// The pixel has no value until the loop's first round.
kernel void carried_pixel(read_only image2d_t image, global int *out, sampler_t sampler) {
    int4 last;
    for (int x = -1; x < X; x++)
        last = read_imagei(image, sampler, (int2)(x, Y));
    out[4 * Y + X] = last.x;
}

kernel void array_matches_plane(read_only image2d_t plane, read_only image1d_array_t rows, global int *out, sampler_t sampler) {
    out[4 * Y + X] = read_imagei(plane, sampler, (int2)(X, Y)).x + 100 * read_imagei(rows, sampler, (int2)(X, Y)).x;
}
