/* test
# A value that lanes take from different trips of a loop, and that only the next trip of an outer loop reads.
launch carried 8 local 8
  out int => 0..7
  in int 1..8
  arg int 2
*/

kernel void carried(global int *out, global const int *trips, int rounds) {
    int last = -1;
    for (int round = 0; round < rounds; round++) {
        int i = 0;
        do last = i;
        while (++i < trips[get_global_id(0)]);
    }
    out[get_global_id(0)] = last;
}
