// launch 64x64/16x4 | float[65536] float[65536] float[65536] int=64
// Each work-item keeps a 4x4 block. n counts float4s.
kernel void run(global float4 *c, global const float4 *a, global const float4 *b, int n) {
    int x = get_global_id(0), y = get_global_id(1) * 4;
    float4 sums[4] = {0};
    for (int k = 0; k < n; k++) {
        float4 rows[4];
        for (int j = 0; j < 4; j++)
            rows[j] = b[(4 * k + j) * n + x];
        for (int i = 0; i < 4; i++) {
            float4 f = a[(y + i) * n + k];
            sums[i] += f.x * rows[0] + f.y * rows[1] + f.z * rows[2] + f.w * rows[3];
        }
    }
    for (int i = 0; i < 4; i++)
        c[(y + i) * n + x] = sums[i];
}
