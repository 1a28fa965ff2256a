// launch 131072 | uint[131072] float[65536] float[524288]
kernel void run(global uint *leaves, global const float *splits, global const float *features) {
    uint node = 1;
    while (node < 65536)
        node = 2 * node + (features[4 * get_global_id(0) + node % 4] > splits[node]);
    leaves[get_global_id(0)] = node;
}
