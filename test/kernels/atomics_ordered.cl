/* test
options -cl-std=CL3.0
launch count_by_retrying 40 local 20
  inout float 0 => 40
launch flag 32
  inout int 0 0 => _ 1
*/
kernel void count_by_retrying(global atomic_float *p)
{
    float seen = atomic_load_explicit(p, memory_order_acquire);
    while (!atomic_compare_exchange_weak(p, &seen, seen + 1))
        ;
}

kernel void flag(global atomic_int *p)
{
    if (!atomic_flag_test_and_set((global atomic_flag *)p))
        atomic_fetch_add_explicit(p + 1, 1, memory_order_release, memory_scope_device);
}
