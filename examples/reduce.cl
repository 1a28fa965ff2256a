// Each work-group sums its part of the input in local memory, halving the
// number of active work-items at each step. Its size must be a power of two.
kernel void reduce(global const int *input, local int *partial, global int *sums)
{
    int i = get_local_id(0);
    partial[i] = input[get_global_id(0)];

    for (int active = get_local_size(0) / 2; active > 0; active /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < active)
            partial[i] += partial[i + active];
    }

    if (i == 0) {
        sums[get_group_id(0)] = partial[0];
        if (get_group_id(0) == 0)
            printf("the first group's sum is %d\n", partial[0]);
    }
}
