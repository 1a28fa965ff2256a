/* test
  # Lanes part and meet: each keeps its own values, also of variables that are uniform inside a loop.
  launch collatz 37
    out int => 0 1 7 2 5 8 16 3 19 6 14 9 9 17 17 4 12 20 20 7 7 15 15 10 23 10 111 18 18 18 106 5 26 13 13 21 21
  launch counter_outlives_loop 37
    out int => 0 7 14 14 14 21 21 21 21 21 28 28 28 28 28 28 28 35 35 35 35 35 35 35 35 35 42 42 42 42 42 42 42 42 42 42 42
  launch nested_exits 37
    out int => 77 75 -92 68 -99 77 -99 69 -91 -95 -102 61 -93 -96 -92 41 -109 80 -105 79 77 75 -92 68 -99 77 -99 69 -91 -95
      -102 61 -93 -96 -92 41 -109
    arg int 6
  launch swapping_phis 37
    out int => 102 201 103 301 104 401 105 501 106 601 107 701 108 801 109 901 110 1001 111 1101 112 1201 113 1301 114 1401
      115 1501 116 1601 117 1701 118 1801 119 1901 120
  launch two_entries 37
    out int => 37812 25011 25010 37811 31410 25009 37810 31409 21808 37809 25008 21807 28208 25007 31408 28207 34608 31407
      37808 34607 20206 37807 21806 20205 23406 21805 25006 23405 26606 25005 28206 26605 29806 28205 31406 29805
      33006
  launch uniform_loops_in_both_arms 37
    out int => 30 36 37 33 39 40 36 42 43 39 45 46 42 48 49 45 51 52 48 54 55 51 57 58 54 60 61 57 63 64 60 66 67 63 69 70 66
    arg int 0
    arg int 5
  launch latch_then_break 37
    out int => 1 1 2 2 2 1 1 2 2 2 1 1 2 2 2 1 1 2 2 2 1 1 2 2 2 1 1 2 2 2 1 1 2 2 2 1 1
*/
kernel void collatz(global int *out) {
    int steps = 0;
    for (uint n = get_global_id(0) + 1; n != 1; steps++)
        n = n & 1 ? 3 * n + 1 : n / 2;
    out[get_global_id(0)] = steps;
}

kernel void counter_outlives_loop(global int *out) {
    int i = get_global_id(0), k = 0;
    while (k * k < i)
        k++;
    out[i] = k * 7;
}

kernel void nested_exits(global int *out, int n) {
    int i = get_global_id(0), sum = 0;
    for (int a = 0; a < n; a++) {
        if ((a + i) % 4 == 0)
            continue;
        for (int b = 0; b < i % 5 + a; b++) {
            sum += a * b + 1;
            if (sum > 90) {
                out[i] = -sum;
                return;
            }
            if (b == 3 && i & 1)
                break;
        }
        sum ^= a;
    }
    out[i] = sum;
}

kernel void swapping_phis(global int *out) {
    int i = get_global_id(0), a = 1, b = 2;
    for (int k = 0; k < i; k++) {
        int old = a;
        a = b;
        b = old + (k & 1);
    }
    out[i] = a * 100 + b;
}

kernel void two_entries(global int *out) {
    int i = get_global_id(0), x = i, steps = 0;
    if (i & 1)
        goto middle;
    do {
        x += 3, steps++;
    middle:
        x *= 2, steps++;
    } while (x < 200);
    out[i] = x * 100 + steps;
}

kernel void uniform_loops_in_both_arms(global int *out, int start, int n) {
    int i = get_global_id(0), sum = start;
    if (i % 3 == 0)
        for (int k = start; k < n; k++)
            sum += k * k;
    else
        for (int k = start; k < n + 2; k++)
            sum += k + 2;
    out[i] = sum + i;
}

// Some lanes fail the loop's test, and wait while all the others break.
kernel void latch_then_break(global int *out) {
    int k = 0;
    do {
        if (k & 2)
            break;
    } while (++k < get_global_id(0) % 5);
    out[get_global_id(0)] = k;
}
