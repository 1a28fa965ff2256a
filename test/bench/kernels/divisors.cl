// launch 65536 | uint[65536] uint[65536]<100000 int=24
kernel void run(global uint *out, global const uint *in, uint limit) {
    uint x = in[get_global_id(0)], count = 0, digits = 0;
    for (uint d = 2; d < limit; d++)
        count += x % d == 0;
    for (; x != 0; x /= 10)
        digits += x % 10;
    out[get_global_id(0)] = count * 100 + digits;
}
