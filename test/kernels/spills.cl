/* test
  # More live values than registers, written under divergent control flow.
  launch vectors 20
    out uint => 2186548589 1426993125 2306100159 1447897166 3553654893 1004184793 600984239 4070976754 2682334881 2397822206
      1096494769 164911241 4097401069 3856056885 3211833615 3736379766 939694857 1223019989 2343885567 2982857714
  launch left_early 20
    out uint => 0 1195597255 2046105443 872518417 3914759745 887058811 175567353 2062125381 4291514191 4077054343 1774117536
      377075887 910545223 693219745 1417998941 2661176519 1800237857 139276513 769292719 532612779
    arg int 2
*/
#define N 150
#define EACH(step) _Pragma("unroll") for (int k = 0; k < N; k += step)

kernel void vectors(global uint *out) {
    uint i = get_global_id(0), v[N], sum = 0;
    EACH(1) v[k] = i * 7 + k * k;
    for (uint round = 0; round <= i % 4; round++) {
        if ((round + i) % 3 != 0) {
            EACH(1) v[k] = v[k] * 3 + v[(k + 1) % N];
        } else {
            EACH(2) v[k] ^= round + k;
        }
    }
    EACH(1) sum = sum * 5 + v[k];
    out[i] = sum;
}

// seen is spilled after its loop, which lanes leave at different times.
kernel void left_early(global uint *out, int rounds) {
    uint i = get_global_id(0), x = i, seen, v[N], sum = 0;
    for (uint k = 0;; k++) {
        seen = x * x + k;
        if (k >= i % 5)
            break;
        x = x * 3 + seen;
    }
    EACH(1) v[k] = x + k * k * i;
    for (int round = 0; round < rounds; round++)
        EACH(1) sum = sum * 5 + v[k];
    out[i] = sum ^ seen;
}
