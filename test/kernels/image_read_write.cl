/* test
  # A work-item reads back what it wrote, in a format that typed reads lack.
  options -cl-std=CL3.0
  requires __opencl_c_read_write_images
  launch brighten 4x2
    image 2d 4x2 RGBA UNORM_INT8 inout uchar 0..31 => 0..124:4
*/
kernel void brighten(read_write image2d_t image) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(image, at, 2 * read_imagef(image, at));
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    write_imagef(image, at, 2 * read_imagef(image, at));
}
