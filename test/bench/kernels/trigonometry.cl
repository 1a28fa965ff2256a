// launch 262144 | float[262144] float[262144]
kernel void run(global float *out, global const float *in) {
    float x = 10 * in[get_global_id(0)];
    out[get_global_id(0)] = 3 + sin(x) * cos(2 * x) + atan2(x, 3.0f) + pow(x + 1, 0.3f) + tanh(x);
}
