// Each kernel tries one thing that the simulator takes on trust from the
// manuals. All have exact results, so the GPU must match bit for bit.
#define PROBE(name) kernel void name(global const uint *in, global ulong *out, uint n)
#define ID get_global_id(0)

PROBE(work_items)
{
    out[ID] = get_local_id(0) | get_group_id(0) << 16 | (ulong)get_local_size(0) << 32 | (ulong)get_num_groups(0) << 48;
}

PROBE(bytes_and_words)
{
    ((global uchar *)out)[3 * ID + 1] = ((global const uchar *)in)[5 * ID];
    ((global ushort *)out)[99 + ID] = ((global const ushort *)in)[ID + 1];
}

PROBE(vectors) { vstore4(vload4(ID / 4, in).wzyx + n, ID, (global uint *)out); }

PROBE(local_memory)
{
    local uint tile[10000];
    uint i = get_local_id(0), size = get_local_size(0);
    tile[400 * i] = in[ID];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = tile[400 * (size - 1 - i)];
}

PROBE(local_atomics)
{
    local uint sum, most;
    sum = most = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&sum, in[ID]);
    atomic_max(&most, in[ID]);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[ID] = upsample(sum, most);
}

PROBE(global_atomics)
{
    global uint *p = (global uint *)out;
    atomic_add(p, in[ID]);
    atomic_xor(p + 1, in[ID]);
    atomic_max((global int *)p + 2, in[ID]);
    atomic_inc(p + 3 + in[ID] % 4);
    atomic_cmpxchg(p + 8 + ID, 0, n);
}

PROBE(scratch)
{
    uint a[600];
    for (uint i = 0; i < 600; i++)
        a[(i + in[ID]) % 600] = i * n;
    out[ID] = a[in[ID + 1] % 600];
}

constant uint primes[] = {2, 3, 5, 7, 11, 13, 17};
constant uint *constant third_prime = &primes[2];

PROBE(constants) { out[ID] = primes[in[ID] % 7] + third_prime[in[ID] % 3]; }

PROBE(integer_division) { out[ID] = upsample(in[ID] / (in[ID + 1] | 1), (uint)((int)in[ID] % (int)(n >> 20))); }

PROBE(long_arithmetic)
{
    ulong x = upsample(in[ID], n), y = upsample(n >> 9, in[ID + 1]);
    out[ID] = x * y + mul_hi(x, y) + x / y + (x >> (in[ID] & 63));
}

PROBE(floats)
{
    float x = (int)in[ID], tiny = as_float(in[ID + 1] >> 9);
    out[ID] = upsample(as_uint(fma(x, 1e-3f, rint(x * 1e-7f))), as_uint(tiny + tiny));
}

PROBE(doubles)
{
    double x = in[ID], y = in[ID + 1] | 1;
    out[ID] = as_ulong(fma(x, y, sqrt(x) / y));
}

PROBE(sub_groups) { out[ID] = upsample(sub_group_scan_inclusive_add(in[ID]), intel_sub_group_shuffle_xor(in[ID], 5)); }
