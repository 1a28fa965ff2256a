// launch 65536 | uint[65536] uint[1048576]
// A sliding window of sixteen words, mixed into eight.
kernel void run(global uint *out, global const uint *in) {
    uint w[16], a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8;
    for (int i = 0; i < 16; i++)
        w[i] = in[16 * get_global_id(0) + i];
#pragma unroll
    for (int i = 0; i < 48; i++) {
        uint x = w[(i + 1) % 16];
        w[i % 16] += (rotate(x, 25u) ^ rotate(x, 14u) ^ x >> 3) + w[(i + 9) % 16];
        uint t = h + (rotate(e, 26u) ^ rotate(e, 21u)) + bitselect(g, f, e) + w[i % 16] + 0x9e3779b9u * i;
        h = g, g = f, f = e, e = d + t, d = c, c = b, b = a;
        a = t + rotate(b, 30u) + (b & c | d & (b | c));
    }
    out[get_global_id(0)] = a ^ b ^ c ^ d ^ e ^ f ^ g ^ h;
}
