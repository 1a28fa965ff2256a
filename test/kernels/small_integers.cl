/* test
  # Values that are kept in words give the same results as dwords, at the edges of their ranges.
  launch blend 32
    out uchar => {32: (i*8*(i*8) + (255-i)*(255-i*8) + 128) / 256}
    in uchar {32: i*8}
    in uchar {32: 255-i}
  launch signs 4
    out int => 65535 -1 65534 -1 32767  65535 32767 98302 16383 32767  32768 -32768 0 -16384 16384  255 -255 0 -128 127
    in ushort 65535 65535 32768 255
    in short -1 32767 -32768 -255
  launch wrapping_loop 4
    out short => 0 -6487 6487 -32768
    in short 0 1 -1 -32768
    arg int 10
*/
kernel void blend(global uchar *out, global const uchar *a, global const uchar *b) {
    int i = get_global_id(0);
    ushort weight = a[i];
    out[i] = (ushort)(a[i] * weight + b[i] * (255 - weight) + 128) >> 8;
}

kernel void signs(global int *out, global const ushort *u, global const short *s) {
    int i = get_global_id(0), x = u[i], y = s[i];
    out += 5 * i;
    out[0] = max(x, y), out[1] = min(x, y), out[2] = x + y, out[3] = y >> 1, out[4] = x >> 1;
}

kernel void wrapping_loop(global short *out, global const short *in, int trips) {
    short x = in[get_global_id(0)];
    while (trips--)
        x *= 3;
    out[get_global_id(0)] = x;
}
