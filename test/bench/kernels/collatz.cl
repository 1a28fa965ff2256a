// launch 65536 | uint[65536]
kernel void run(global uint *steps) {
    uint count = 0;
    for (ulong n = get_global_id(0) + 1; n != 1; count++)
        n = n & 1 ? 3 * n + 1 : n >> 1;
    steps[get_global_id(0)] = count;
}
