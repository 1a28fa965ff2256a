// One kernel with every kind of state: buffers, local memory, a barrier, an
// image, a sampler and private memory.
kernel void everything(global int *out, global const int *in, local int *tile, read_only image2d_t image, sampler_t sampler)
{
    int x = get_global_id(0) - get_global_offset(0), y = get_global_id(1), i = y * get_global_size(0) + x;
    int l = get_local_id(1) * get_local_size(0) + get_local_id(0);
    int squares[200];
    for (int k = 0; k < 200; k++)
        squares[k] = in[k] * in[k] + l;
    tile[l] = l;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = squares[in[i]] + tile[39 - l] + (int)read_imagef(image, sampler, (float2)(x + 1.0f, y + 0.5f)).x;
}
