// launch 131072/256 | float[512] float[1048576] local=1024 int=1048576
kernel void run(global float *sums, global const float *in, local float *partial, int n) {
    int lane = get_local_id(0);
    float sum = 0;
    for (int i = get_global_id(0); i < n; i += get_global_size(0))
        sum += in[i];
    partial[lane] = sum;
    for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < half_size)
            partial[lane] += partial[lane + half_size];
    }
    if (lane == 0)
        sums[get_group_id(0)] = partial[0];
}
