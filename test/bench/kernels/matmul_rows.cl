// launch 1024x16/64x1 | float[262144] float[65536] float[16384] int=64
kernel void run(global float *c, global const float *a, global const float *b, int depth) {
    local float tile[4][16];
    int row = get_global_id(0), column = 16 * get_group_id(1), lane = get_local_id(0);
    float sums[16] = {0};
    for (int k = 0; k < depth; k += 4) {
        tile[lane / 16][lane % 16] = b[(k + lane / 16) * 256 + column + lane % 16];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int i = 0; i < 4; i++) {
            float x = a[(k + i) * 1024 + row];
            for (int j = 0; j < 16; j++)
                sums[j] += x * tile[i][j];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int j = 0; j < 16; j++)
        c[(column + j) * 1024 + row] = sums[j];
}
