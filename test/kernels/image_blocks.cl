/* test
requires cl_intel_subgroups
launch eight 8 local 8
  image 2d 16x3 RGBA UNORM_INT8 in uint 0..47
  image 2d 64x2 R UNORM_INT8 inout uint 0*32 => 0 17..24 0*7 0 33..40 0*7
  arg int 4
launch sixteen 16 local 16
  image 2d 16x3 RGBA UNORM_INT8 in uint 0..47
  image 2d 64x2 R UNORM_INT8 inout uint 0*32 => 16..47
  arg int 0
*/
void move_rows(read_only image2d_t from, write_only image2d_t to, int x)
{
    intel_sub_group_block_write2(to, (int2)(x, 0), intel_sub_group_block_read2(from, (int2)(x, 1)));
}

kernel __attribute__((intel_reqd_sub_group_size(8))) void eight(read_only image2d_t from, write_only image2d_t to, int x)
{
    move_rows(from, to, x);
}

kernel __attribute__((intel_reqd_sub_group_size(16))) void sixteen(read_only image2d_t from, write_only image2d_t to, int x)
{
    move_rows(from, to, x);
}
