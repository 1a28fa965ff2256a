/* test
launch border 8
  in int 1..8
  arg int 8
  out int => 3 6 9 12 15 18 21 15
launch border 4
  null
  arg int 0
  out int => 0*4
launch chosen 4
  in int 5..8
  out int => 0 0 7 0
launch triples 2
  in uchar 1 2 3 99 4 5 6 99
  out int => 0x030201 0x060504
launch stepping 3
  in int 1..40
  arg int 35
  out int => 210 222 198
*/
kernel void border(global const int *in, int n, global int *out)
{
    int i = get_global_id(0), sum = 0;
    for (int k = i - 1; k <= i + 1; k++)
        if (k >= 0 && k < n)
            sum += in[k];
    out[i] = sum;
}

// Few lanes pass a test for equality, so this load keeps its branch, which becomes a predicate.
kernel void chosen(global const int *in, global int *out)
{
    int i = get_global_id(0);
    out[i] = i == 2 ? in[i] : 0;
}

// One message reads all three, and the padding with them.
kernel void triples(global const uchar3 *in, global int *out)
{
    uchar3 v = in[get_global_id(0)];
    out[get_global_id(0)] = v.x | v.y << 8 | v.z << 16;
}

// A loop that steps a pointer runs four trips at a time too, and must stop where it did.
kernel void stepping(global const int *in, int n, global int *out)
{
    int sum = 0;
    for (global const int *p = in + get_global_id(0); p < in + n; p += 3)
        sum += *p;
    out[get_global_id(0)] = sum;
}
