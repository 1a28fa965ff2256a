kernel void reduction(global const long *values, local long *partial, global long *sums)
{
    size_t i = get_local_id(0);
    partial[i] = values[get_global_id(0)];
    for (size_t stride = get_local_size(0) / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < stride)
            partial[i] += partial[i + stride];
    }
    if (i == 0)
        sums[get_group_id(0)] = partial[0];
}

kernel void histogram(global const uchar *values, global uint *totals)
{
    local uint counts[256];
    size_t i = get_local_id(0);
    counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&counts[values[get_global_id(0)]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (counts[i])
        atomic_add(&totals[i], counts[i]);
}

// A body is a position and, in w, a mass.
kernel void nbody(float dt, global const float4 *bodies, global float4 *velocities)
{
    size_t i = get_global_id(0);
    float3 acceleration = 0;
    for (size_t j = 0; j < get_global_size(0); j++) {
        float3 offset = bodies[j].xyz - bodies[i].xyz;
        float inverse = rsqrt(dot(offset, offset) + 0.01f);
        acceleration += offset * (bodies[j].w * inverse * inverse * inverse);
    }
    velocities[i].xyz += dt * acceleration;
}

kernel void collatz(global int *steps)
{
    int count = 0;
    for (ulong n = get_global_id(0) + 1; n != 1; count++)
        n = n % 2 ? 3 * n + 1 : n / 2;
    steps[get_global_id(0)] = count;
}
