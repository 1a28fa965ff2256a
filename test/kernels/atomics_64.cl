/* test
options -cl-std=CL3.0
requires cl_khr_int64_extended_atomics
launch either_space 48 local 24
  inout long 0*6 => 0x1800000114 -0x1700000000 1  0x1800000114 -0x1700000000 1
  arg int 0
launch either_space 48 local 24
  inout long 0*6 => 0x1800000114 -0x1700000000 1  0x1800000114 -0x1700000000 1
  arg int 1
launch chosen_constant 24
  inout long 0 => 68
*/
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void either_space(global atomic_long *out, int use_local)
{
    local atomic_long shared[3];
    long i = get_local_id(0), expected = 0;
    out += 3 * get_group_id(0);
    if (i < 3)
        atomic_init(shared + i, 0);
    barrier(CLK_LOCAL_MEM_FENCE);

    atomic_long *p = use_local ? (atomic_long *)shared : (atomic_long *)out;
    atomic_fetch_add(p, 0x100000000 + i);
    atomic_fetch_min_explicit(p + 1, -(i << 32), memory_order_relaxed);
    atomic_compare_exchange_strong(p + 2, &expected, 1);

    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < 3 && use_local)
        atomic_store(out + i, atomic_load(shared + i));
}

kernel void chosen_constant(global long *sum)
{
    atom_add(sum, get_global_id(0) < 4 ? 7 : 2);
}
