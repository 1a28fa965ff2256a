// launch 1024x512 | float[524288] float[524288] int=1024 int=512
kernel void run(global float *out, global const float *in, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1), at = y * width + x;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
        out[at] = 0.5f * in[at] + 0.125f * (in[at - 1] + in[at + 1] + in[at - width] + in[at + width]);
}
