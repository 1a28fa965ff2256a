// launch 131072 | uint[262144]
kernel void run(global ulong *out) {
    ulong state = get_global_id(0), sum = 0;
    for (int i = 0; i < 16; i++) {
        ulong z = state += 0x9e3779b97f4a7c15UL;
        z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9UL;
        z = (z ^ z >> 27) * 0x94d049bb133111ebUL;
        sum += z ^ z >> 31;
    }
    out[get_global_id(0)] = sum;
}
