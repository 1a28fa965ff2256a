/* test
  # Neighbouring loads and stores share messages, without touching other bytes or passing each other.
  launch three_bytes 9
    inout uchar 0..35 => {36: i%4/3*i + (1-i%4/3)*(i/4*4+2-i%4)}
  launch unaligned 9
    out uchar => _ {72: i+3}
    in uchar 0..75
  launch aliased 9
    inout int 0..35 => 7 7 1 3 7 7 5 7 7 7 9 11 7 7 13 15 7 7 17 19 7 7 21 23 7 7 25 27 7 7 29 31 7 7 33 35
    arg int 0
  launch either_buffer 20
    out int => {20: i%2*(100+i) + (1-i%2)*i}
    in int 0..19
    in int 100..119
  launch private_table 20
    out int => 1 8 29 64 113 176 253 344 49 118 201 298 409 534 673 76 193 324 469 628
    arg int 50
  launch broadcast_rows 16 local 16
    out int => {16: 1240*i + 1240}
    in int 0..15
  launch truncated_index 4
    inout int 0..15 => {16: i/4*4 + 3 - i%4}
*/
kernel void three_bytes(global uchar4 *pixels) {
    global uchar *p = (global uchar *)&pixels[get_global_id(0)];
    uchar r = p[0], g = p[1], b = p[2];
    p[0] = b, p[1] = g, p[2] = r;
}

kernel void unaligned(global uchar *out, global const uchar *in) {
    vstore8(vload8(get_global_id(0), in + 3), get_global_id(0), out + 1);
}

kernel void aliased(global int *data, int zero) {
    global int *p = data + 4 * get_global_id(0), *q = p + zero;
    int second = p[1];
    q[0] = 7;
    p[1] = p[0];
    p[2] = second;
}

kernel void either_buffer(global int *out, global const int *even, global const int *odd) {
    int i = get_global_id(0);
    out[i] = (i & 1 ? odd : even)[i];
}

kernel void private_table(global int *out, int n) {
    int i = get_global_id(0), table[64];
    for (int k = 0; k < n; k++)
        table[k] = k * i + 1;
    out[i] = table[i * 7 % n];
}

kernel void broadcast_rows(global int *out, global const int *in) {
    local int row[17];
    int i = get_local_id(0), sum = 0;
    row[i + 1] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++)
        sum += (row[k + 1] * i + in[k]) * k;
    out[i] = sum;
}

kernel void truncated_index(global int *data) {
    int old[4];
    for (int k = 0; k < 4; k++)
        old[k] = data[(int)(4 * get_global_id(0) + k)];
    for (int k = 0; k < 4; k++)
        data[(int)(4 * get_global_id(0) + k)] = old[3 - k];
}
