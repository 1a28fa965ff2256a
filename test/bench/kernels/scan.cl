// launch 262144/256 | uint[262144] uint[262144]<100
kernel void run(global uint *out, global const uint *in) {
    local uint sums[256];
    uint lane = get_local_id(0);
    sums[lane] = in[get_global_id(0)];
    for (uint step = 1; step < 256; step <<= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        uint before = lane >= step ? sums[lane - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[lane] += before;
    }
    out[get_global_id(0)] = sums[lane];
}
