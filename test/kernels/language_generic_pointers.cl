/* test
options -cl-std=CL2.0
requires __opencl_c_generic_address_space
launch generic_pointers 1
  arg int 1
  out int => 0
*/
// Each kernel gives the line of the first check that fails. The compiler cannot know that one is 1.
#define CHECK(...) do { if (!(__VA_ARGS__) && !failed) failed = __LINE__; } while (0)

global int shared_value = 3;
int *global pointers[] = {&shared_value, NULL};
atomic_int tickets = ATOMIC_VAR_INIT(5);
atomic_float level;

int space_of(int *p) { return to_global(p) ? 1 : to_local(p) ? 2 : to_private(p) ? 3 : 0; }

int next(void)
{
    static int calls = 10;
    return calls++;
}

kernel void generic_pointers(int one, global int *out)
{
    int failed = 0, mine = 1;
    local int ours;
    ours = 2;
    int *all[] = {&shared_value, &ours, &mine};
    CHECK(space_of(all[one - 1]) == 1 && space_of(all[one]) == 2 && space_of(all[2 * one]) == 3 && space_of(NULL) == 0);
    CHECK(*all[one] == 2 && *(local int *)all[one] == 2 && all[one] == &ours && all[one] != all[0] && *(one ? all[2] : &ours) == 1);
    CHECK(*pointers[one - 1] == 3 && !pointers[one] && next() == 10 && next() == 11);

    int expected = 4;
    CHECK(!atomic_compare_exchange_strong(&tickets, &expected, 9) && expected == 5 && atomic_compare_exchange_strong(&tickets, &expected, 9));
    CHECK(atomic_fetch_sub_explicit(&tickets, 10, memory_order_relaxed, memory_scope_device) == 9 && atomic_fetch_max(&tickets, 2) == -1);
    float was = 0;
    CHECK(atomic_load(&tickets) == 2 && atomic_compare_exchange_strong(&level, &was, 1.5f) && atomic_exchange(&level, 2.0f) == 1.5f);
    out[0] = failed;
}
