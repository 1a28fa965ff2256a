/* test
  # More live values than registers, written under divergent control flow.
  launch vectors 20
    out uint => 2186548589 1426993125 2306100159 1447897166 3553654893 1004184793 600984239 4070976754 2682334881 2397822206
      1096494769 164911241 4097401069 3856056885 3211833615 3736379766 939694857 1223019989 2343885567 2982857714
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
