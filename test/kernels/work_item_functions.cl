/* test
launch past_the_last_dimension 2x3 local 2x1 offset 5x7
  out ulong => 6 2 2 1  9 3 1 3  0 1 1 1  0 1 1 1  0 1 1 1
*/
kernel void past_the_last_dimension(global ulong4 *out)
{
    if (get_global_id(0) == 6 && get_global_id(1) == 9)
        for (uint d = 0; d < 3 + get_work_dim(); d++)
            out[d] = (ulong4)(get_global_id(d), get_global_size(d), get_local_size(d), get_num_groups(d));
}
