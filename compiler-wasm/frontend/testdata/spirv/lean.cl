// Scalars and vectors need no memory, constants are folded, and what no kernel reaches is left out.
// lacks OpVariable .* Function
// lacks unreached
// lacks OpIMul
// has OpPhi
// has OpConstant %uint 42
// has NoSignedWrap
// has OpLine %\d+ 18
constant int unreached_table[] = {1, 2};
int unreached(void) { return unreached_table[0]; }

kernel void k(global int4 *out, int n)
{
    const int answer = 6 * 7;
    int4 sum = 0;
    for (int i = 0; i < n; i++)
        sum.x += answer;
    *out = sum;
}
