// The built-in kernels. Each work-item handles one byte.

kernel void clhost_copy_buffer(global const uchar *source, global uchar *target,
                               ulong source_offset, ulong target_offset)
{
    size_t i = get_global_id(0);
    target[target_offset + i] = source[source_offset + i];
}

// A pitch holds the bytes from one row to the next, and from one slice to the next.
kernel void clhost_copy_buffer_rect(global const uchar *source, global uchar *target,
                                    ulong source_offset, ulong target_offset,
                                    ulong2 source_pitch, ulong2 target_pitch)
{
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    target[target_offset + x + y * target_pitch.x + z * target_pitch.y] =
        source[source_offset + x + y * source_pitch.x + z * source_pitch.y];
}

kernel void clhost_fill_buffer(global uchar *target, ulong target_offset,
                               global const uchar *pattern, uint pattern_size)
{
    uint i = get_global_id(0);
    target[target_offset + i] = pattern[i % pattern_size];
}
