// launch 65536 | float[65536] uint[65536]<24 uint[1572864]<65536 float[65536]
kernel void run(global float *out, global const uint *lengths, global const uint *columns, global const float *x) {
    uint row = get_global_id(0);
    float sum = 0;
    for (uint k = 0; k < lengths[row]; k++)
        sum += x[columns[k * get_global_size(0) + row]];
    out[row] = sum;
}
