// A seed for the fuzzer, and the benchmark's input: a little of each kind of instruction.
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

typedef struct { char c; float3 v; int a[3]; } Item;
typedef struct { int many[200]; } Large;

constant short table[] = {1, 2, 3, 5, 8};
constant sampler_t bordered = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
global int counter = 3;
global int *global indirect = &counter;

Item scale(Item item, float by)
{
    item.v *= by;
    return item;
}

kernel void memory(global Item *items, Item first, global Large *large, local float *shared)
{
    size_t i = get_global_id(0);
    Large copy = large[i];
    int zeros[8] = {0};
    zeros[i & 7] = copy.many[*indirect] + table[i % 5];
    items[i] = scale(first, zeros[2]);
    event_t done = async_work_group_copy(shared, (global float *)items, 16, 0);
    wait_group_events(1, &done);
    vstore_half4_rtz(vload4(1, shared), i, (global half *)large);
}

kernel void control(global int *p, long n)
{
    int sum = 0;
    for (int i = 0; i < n; i++) {
        switch (p[i]) {
        case 1: case 2: sum += n / i; break;
        case 7: continue;
        case 9: sum <<= i; break;
        default: if (sum > 3 && p[sum]) return;
        }
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    atomic_cmpxchg(p, work_group_reduce_add(sum), sub_group_broadcast(sum, 1));
    atomic_fetch_max_explicit((global atomic_int *)p, get_sub_group_size(), memory_order_acq_rel, memory_scope_work_group);
    printf("%s %d %v2hlf\n", "text", work_group_any(sum), (float2)(sum));
}

kernel void numbers(global float4 *f, global int4 *i, global half *h, read_only image2d_t in, write_only image2d_array_t out)
{
    float4 x = read_imagef(in, bordered, f[0].xy) / f[1], whole;
    x = select(fract(x, &whole), normalize(whole), isless(x, f[2])) + dot(x, x);
    x = shuffle(x, as_uint4(i[0])) + convert_float4_rtp(clamp(i[1], 0, 9)) + sin(h[0]);
    i[2] = convert_int4(as_uchar4(any(i[3]) ? mul_hi(i[0].x, 5) : rotate(i[0].y, 3))) + convert_int4_sat_rte(x);
    write_imagef(out, i[4] + get_image_width(in), x + read_imagef(in, i[5].zw));
}
