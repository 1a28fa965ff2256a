// launch 131072 | uint[131072] uint[133120] int=512
kernel void run(global uchar4 *out, global const uchar4 *in, int width) {
    int at = get_global_id(0);
    uchar4 near[9];
    for (int i = 0; i < 9; i++)
        near[i] = in[at + i / 3 * width + i % 3];
    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            uchar4 least = min(near[i], near[j]);
            near[j] = max(near[i], near[j]);
            near[i] = least;
        }
    }
    out[at] = near[4];
}
