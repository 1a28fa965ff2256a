/* test
launch control 16
  arg int 1
  out int => 0*16
*/
// Each kernel gives the line of the first check that fails. The compiler cannot know that one is 1.
#define CHECK(...) do { if (!(__VA_ARGS__) && !failed) failed = __LINE__; } while (0)

int classify(long x)
{
    int steps = 0;
    switch (x) {
        int unreached;
    case 0:
        steps += 1;
    default:
        steps += 10;
    case 1:
    case 2:
        unreached = 100;
        steps += unreached;
        break;
    case 5 ... 7:
        return -1;
    case 1L << 40:
        steps = 40;
    }
    return steps;
}

int duff(int count)
{
    int copies = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { copies++;
    case 3:      copies++;
    case 2:      copies++;
    case 1:      copies++;
            } while (--rounds > 0);
    }
    return copies;
}

// Two ways into one cycle.
int irreducible(int n)
{
    int trace = 0;
    if (n & 1)
        goto odd;
even:
    trace += 1;
    if (n-- <= 0)
        goto done;
odd:
    trace += 100;
    if (n-- > 0)
        goto even;
done:
    return trace;
}

int backwards(int n)
{
    goto start;
finish:
    return n;
start:
    n *= 2;
    goto finish;
}

int first_factor(int n)
{
    for (int i = 2;; i++)
        ({ if (n % i == 0) return i; });
}

kernel void control(int one, global int *out)
{
    int failed = 0, id = get_global_id(0);
    CHECK(classify(id) == (id == 0 ? 111 : id <= 2 ? 100 : id >= 5 && id <= 7 ? -1 : 110) && classify((long)one << 40) == 40);
    CHECK(duff(id + 1) == id + 1 && backwards(id) == 2 * id && first_factor(2 * id + 2) == 2 && first_factor(35 * one) == 5);
    CHECK(irreducible(id) == (id & 1 ? 101 * (id + 1) / 2 : 101 * id / 2 + 1));

    int a = 0, b = 1, skipped = 0;
    for (int i = 0; i < id; i++) {
        int t = a;
        a = b, b += t;
        switch (i % 3) {
        case 1: continue;
        case 2: break;
        }
        skipped--;
    }
    CHECK(a == (int[]){0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144, 233, 377, 610}[id] && skipped == (id + 1) / 3 - id);

    int n = 0, total = 0;
    do {
        if (n % 2)
            continue;
        int inner = 0;
        while (1)
            if (++inner > n)
                break;
        total += inner;
    } while (++n < id && total < 1000);
    CHECK(total == (n + 1) / 2 * ((n + 1) / 2));

    total = 0;
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll 3
        for (int j = 0; j < id; j++)
            total++;
    __attribute__((opencl_unroll_hint(1))) while (one) {
        total++;
        break;
    }
    CHECK(total == 4 * id + 1);

    int shadow = 1;
    {
        int outer = shadow, shadow = ({ int shadow = outer + 1; shadow * id; });
        CHECK(shadow == 2 * id);
    }
    do {
        if (id & 1)
            break;
        shadow = 2;
    } while (0);
    CHECK(shadow == 2 - id % 2);
    out[id] = failed;
}
