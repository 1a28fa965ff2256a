/* test
launch all_kinds 32 local 16
  inout int 0 0 0 0 100 -100 -1 0 0 => 496 -496 32 -32 -5 26 -256 255 32
launch unsigned_order 4
  inout uint 5 5 => 1 0xfffffffe
launch in_local_memory 48 local 24
  out int => 276 23 276 23
launch exchange_floats 1
  inout float 1.5 0 => -2 1.5
launch one_winner 32
  inout int 0 0 => _ 1
*/
kernel void all_kinds(global int *p)
{
    int i = get_global_id(0);
    atomic_add(p, i);
    atomic_sub(p + 1, i);
    atomic_inc(p + 2);
    atomic_dec(p + 3);
    atomic_min(p + 4, i - 5);
    atomic_max(p + 5, i - 5);
    atomic_and(p + 6, ~(1 << i % 8));
    atomic_or(p + 7, 1 << i % 8);
    atomic_xor(p + 8, i + 1);
}

kernel void unsigned_order(global uint *p)
{
    uint x = get_global_id(0) % 2 ? 1 : 0xfffffffe;
    atomic_min(p, x);
    atomic_max(p + 1, x);
}

kernel void in_local_memory(global int2 *out)
{
    local int sum, most;
    int i = get_local_id(0);
    sum = most = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&sum, i);
    atomic_max(&most, i);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_group_id(0)] = (int2)(sum, most);
}

kernel void exchange_floats(global float *p) { p[1] = atomic_xchg(p, -2.0f); }

kernel void one_winner(global int *p)
{
    if (atomic_cmpxchg(p, 0, get_global_id(0) + 1) == 0)
        atomic_inc(p + 1);
}
