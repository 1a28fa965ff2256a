// launch 384x256 | uint[98304] int=128
kernel void run(global uint *steps, int limit) {
    float2 c = (float2)(get_global_id(0), get_global_id(1)) / 128 - (float2)(2, 1), z = 0;
    int n = 0;
    for (; n < limit && z.x * z.x + z.y * z.y < 4; n++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    steps[get_global_id(1) * get_global_size(0) + get_global_id(0)] = n;
}
