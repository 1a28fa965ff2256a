// launch 32768 | float[32768] float[524288] int=16
kernel void run(global float *medians, global const float *in, int n) {
    float sorted[16];
    for (int i = 0; i < n; i++) {
        float x = in[i * get_global_size(0) + get_global_id(0)];
        int j = i;
        for (; j > 0 && sorted[j - 1] > x; j--)
            sorted[j] = sorted[j - 1];
        sorted[j] = x;
    }
    medians[get_global_id(0)] = sorted[n / 2];
}
