// launch 65536 | uint[65536] uint[524288]
#define STEP(x) ((x) >> 1 ^ ((x) & 1) * 0xedb88320u)
#define ENTRY(x) STEP(STEP(STEP(STEP(x))))
#define FOUR(x) ENTRY(x), ENTRY(x + 1), ENTRY(x + 2), ENTRY(x + 3)
constant uint table[16] = {FOUR(0), FOUR(4), FOUR(8), FOUR(12)};

kernel void run(global uint *out, global const uint *in) {
    uint sum = ~0u;
    for (int i = 0; i < 8; i++) {
        sum ^= in[8 * get_global_id(0) + i];
        for (int nibble = 0; nibble < 8; nibble++)
            sum = sum >> 4 ^ table[sum & 15];
    }
    out[get_global_id(0)] = ~sum;
}
