// launch 4096/64 | float[16384] float[16384] int=512
kernel void run(global float4 *forces, global const float4 *bodies, int n) {
    float4 self = bodies[get_global_id(0)];
    float3 force = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float3 d = other.xyz - self.xyz;
        float inverse = rsqrt(dot(d, d) + 0.01f);
        force += other.w * inverse * inverse * inverse * d;
    }
    forces[get_global_id(0)] = (float4)(fabs(force), 0);
}
