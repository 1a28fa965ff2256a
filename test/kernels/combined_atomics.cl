/* test
  # Lanes that aim atomics at one address send one between them.
  launch unused_results 45
    inout int 5 5 -1 0 0 100 -100 -1 0 => 680 -25 -920354816 383516671 1189 -19 24 0 -1
  launch tickets 45
    inout int 0 0 => 73 -30
    inout int 0*73 => 1*73
    inout int 0*30 => 1*30
*/
kernel void unused_results(global int *cells) {
    int i = get_global_id(0);
    if (i % 3 == 0)
        return;
    atomic_add(&cells[0], i);
    atomic_dec(&cells[1]);
    atomic_and(&cells[2], ~(1 << i % 31));
    atomic_or(&cells[3], 1 << i % 29);
    atomic_xor(&cells[4], i * i);
    atomic_min(&cells[5], i - 20);
    atomic_max(&cells[6], i - 20);
    atomic_min((global uint *)&cells[7], i - 20);
    atomic_max((global uint *)&cells[8], i - 20);
}

// Each claim must be a range that no other lane gets.
kernel void tickets(global int *counters, global int *claimed, global int *released) {
    int i = get_global_id(0), size = i % 4 + 1;
    if (i % 3 == 0)
        return;
    int start = atomic_add(&counters[0], size);
    for (int k = 0; k < size; k++)
        atomic_inc(&claimed[start + k]);
    atomic_inc(&released[-atomic_dec(&counters[1])]);
}
