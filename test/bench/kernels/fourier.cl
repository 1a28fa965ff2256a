// launch 16384 | float[16384] float[32] int=32
kernel void run(global float *power, global const float *signal, int length) {
    float step = get_global_id(0) * 0.001f;
    float2 sum = 0;
    for (int t = 0; t < length; t++)
        sum += signal[t] * (float2)(cos(step * t), sin(step * t));
    power[get_global_id(0)] = dot(sum, sum);
}
