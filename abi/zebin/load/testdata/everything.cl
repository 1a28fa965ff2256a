// Uses each kind of argument, payload and data that a binary can describe.
constant int table[4] = {1, 2, 3, 4};
constant int *constant second = table + 1;
global int counter = 5;
global int *global counter_address = &counter;
constant sampler_t tiling = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;
typedef struct { char c; long l; } pair;

__attribute__((reqd_work_group_size(32, 4, 1))) __attribute__((vec_type_hint(float4)))
kernel void everything(global float *restrict out, constant int *in, local float *shared, pair p,
                       read_only image2d_t image, sampler_t sampler, int n)
{
    local int tile[128];
    int spilled[3000], i = get_global_id(0);
    for (int j = 0; j < n; j++)
        spilled[j] = in[j];
    shared[i] = tile[i] = spilled[in[i]];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[n] + shared[n] + p.l + table[n] + second[n] + (*counter_address)++ + get_image_width(image) +
             read_imagef(image, sampler, (float2)i).x + read_imagef(image, tiling, (float2)i).x;
    printf("item %d\n", i);
}

kernel void nothing(void) {}
