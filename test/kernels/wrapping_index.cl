/* test
# The optimiser takes the constant out of i + 1 although the sum wraps.
launch neighbours 1
  out int => 10 11 11
  in int 10 11
  arg uint 0xffffffff

# Loops that run several trips at a time, with bounds at the ends of their types.
launch edges 1
  out int => 7 6 9 5
  in int 1*16
  arg int 0x7fffffff
*/

kernel void neighbours(global int *out, global const int *in, uint i) {
    local int copy[2];
    out[0] = in[i + 1];
    out[1] = copy[i + 2] = in[i + 2];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[2] = copy[i + 2];
}

kernel void edges(global int *out, global const int *ones, int greatest) {
    int4 trips = 0;
    for (int i = greatest - 7; i < greatest; i++)
        trips.x += ones[i & 15];
    for (int i = -greatest + 5; i >= -greatest; i--)
        trips.y += ones[i & 15];
    for (uint i = 2u * greatest - 4; i != 3; i++)
        trips.z += ones[i & 15];
    for (uint i = greatest & 9; i > 0 && i < 10; i -= 2)
        trips.w += ones[i & 15];
    vstore4(trips, 0, out);
}
