/* test
options -cl-std=CL3.0
# Both dimensions end in a smaller group.
launch ids 5x3 local 2x2 offset 10x20
  out int => {15: 10 + i%5}
  out int => {15: 20 + i/5}
  out int => (22 22 22 22 12)*2, 21 21 21 21 11
  out int => (0 0 1 1 2)*2, 10 10 11 11 12
launch sizes 7x1x3 local 4x1x2
  out int => 3, 7 1 3, 4 1 2, 2 1 2
*/
kernel void ids(global int *x, global int *y, global int *size, global int *group)
{
    size_t i = get_global_linear_id();
    x[i] = get_global_id(0);
    y[i] = get_global_id(1);
    size[i] = 10 * get_local_size(0) + get_local_size(1);
    group[i] = get_group_id(0) + 10 * get_group_id(1);
}

kernel void sizes(global int *out)
{
    if (get_global_linear_id() != 20)
        return;
    out[0] = get_work_dim();
    for (int d = 0; d < 3; d++) {
        out[1 + d] = get_global_size(d);
        out[4 + d] = get_enqueued_local_size(d);
        out[7 + d] = get_num_groups(d);
    }
}
