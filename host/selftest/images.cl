// Each pixel format is read through the sampler, and written through the data port.
#define WHERE (int2)(get_global_id(0) % 8, get_global_id(0) / 8)
constant sampler_t border = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

// Formats convert to float only to within some ULP, so the low bits are left out.
kernel void read_float(read_only image2d_t image, global ulong *out)
{
    out[get_global_id(0)] = as_ulong(convert_short4_sat_rte(read_imagef(image, border, WHERE - 1) * 255));
}

kernel void read_integer(read_only image2d_t image, global ulong *out)
{
    vstore4(read_imageui(image, border, WHERE - 1), get_global_id(0), (global uint *)out);
}

kernel void write_float(write_only image2d_t image, global ulong *out)
{
    write_imagef(image, WHERE, (float4)(0, 1, -2, 3) * get_global_id(0));
}

kernel void write_integer(write_only image2d_t image, global ulong *out)
{
    write_imageui(image, WHERE, (uint4)(0, 1, 2, 77) + (uint)get_global_id(0));
}
