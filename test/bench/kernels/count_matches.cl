// launch 524288 | uint[2]<1 uint[524288]<1000 int=300
kernel void run(global uint *result, global const uint *in, uint limit) {
    uint x = in[get_global_id(0)];
    if (x < limit)
        atomic_inc(&result[0]);
    atomic_max(&result[1], x);
}
