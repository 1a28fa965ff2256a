// One RGB pixel of the Mandelbrot set per work-item.
kernel void mandelbrot(int max_steps, global uchar *pixels)
{
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1);
    float2 c = (float2)(x - 0.7f * width, y - 0.5f * height) * (3.2f / width);

    float2 z = 0;
    int steps = 0;
    while (steps < max_steps && dot(z, z) < 256) {
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
        steps++;
    }

    float3 colour = 0;
    if (steps < max_steps) {
        float smooth = steps + 4 - log2(log2(dot(z, z)));
        colour = 0.5f + 0.5f * cos(3 + 0.15f * smooth + (float3)(0, 0.6f, 1));
    }
    vstore3(convert_uchar3_sat(255 * colour), y * width + x, pixels);
}
