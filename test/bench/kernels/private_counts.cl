// launch 32768 | uint[32768] uint[1048576] int=32
kernel void run(global uint *modes, global const uint *in, int n) {
    uint counts[24] = {0}, best = 0;
    for (int i = 0; i < n; i++)
        counts[in[i * get_global_size(0) + get_global_id(0)] % 24]++;
    for (int i = 0; i < 24; i++)
        best = max(best, counts[i] << 8 | i);
    modes[get_global_id(0)] = best;
}
