// launch 262144 | float[1048576] float[1048576] float[1048576] int=262000
kernel void run(global float4 *a, global const float4 *b, global const float4 *c, int n) {
    int i = get_global_id(0);
    if (i < n)
        a[i] = b[i] + 3.0f * c[i];
}
