// A Gaussian blur through the sampler, which repeats the pixels at the edges.
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void blur(int radius, read_only image2d_t input, write_only image2d_t output)
{
    int2 centre = (int2)(get_global_id(0), get_global_id(1));
    float falloff = -2.0f / (radius * radius + 1);

    float4 sum = 0;
    float total = 0;
    for (int y = -radius; y <= radius; y++) {
        for (int x = -radius; x <= radius; x++) {
            float weight = native_exp(falloff * (x * x + y * y));
            sum += weight * read_imagef(input, nearest, centre + (int2)(x, y));
            total += weight;
        }
    }
    write_imagef(output, centre, sum / total);
}
