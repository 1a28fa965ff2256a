/* test
  # Threads cover patches of these work-groups, which no work-item may be able to tell.
  options -cl-std=CL3.0
  launch number 16x8 local 8x8
    image 2d 16x8 R SIGNED_INT32 in int 0..127
    image 2d 16x8 R SIGNED_INT32 out int => {128: i*1000 + i/16*8 + i%8}
  launch number 20x6 local 8x4
    image 2d 20x6 R SIGNED_INT32 in int 0..119
    image 2d 20x6 R SIGNED_INT32 out int => {120: i*1000 + i/20%4*8 + i%20%8}
  launch neighbour 8x4 local 8x4
    image 2d 8x4 R SIGNED_INT32 in int 0..31
    image 2d 8x4 R SIGNED_INT32 out int => {32: i/8*8}
*/
kernel void number(read_only image2d_t in, write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagei(out, at, read_imagei(in, at) * 1000 + (int)(get_local_id(1) * 8 + get_local_id(0)));
}

// A sub-group is still a row.
__attribute__((intel_reqd_sub_group_size(8)))
kernel void neighbour(read_only image2d_t in, write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagei(out, at, sub_group_broadcast(read_imagei(in, at).x, 0));
}
