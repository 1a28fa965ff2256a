// Corrections for what the sampler gets wrong at the borders of an image.

#define ADDRESS_MASK 0xe
#define WEIGHT_STEPS 256.0f

// The sampler works in fixed point with 8 fraction bits, and rounds negative
// coordinates toward zero. That shows only where the border colour lies beside
// the image, under CLK_ADDRESS_CLAMP.
float image_coordinate_f32(float u, int size, int sampler)
{
    bool bordered = (sampler & ADDRESS_MASK) == CLK_ADDRESS_CLAMP;
    bool linear = sampler & CLK_FILTER_LINEAR;
    bool normalised = sampler & CLK_NORMALIZED_COORDS_TRUE;

    // All lanes agree on this test, and all coordinates share it.
    if (__builtin_expect(bordered, 0)) {
        // Just below zero is outside the image, and must not round to texel 0.
        float outside = -1.0f;
        // Half a step below the nearest step gives that step whichever way halves go. A
        // normalised coordinate cannot hit that exactly, so it errs on the sampler's side.
        float steps = normalised ? WEIGHT_STEPS * size : WEIGHT_STEPS;
        float step = normalised ? native_recip(steps) : 1.0f / WEIGHT_STEPS;
        float stepped = fma(rint(u * steps), step, step * (normalised ? -0.5625f : -0.5f));
        u = u < 0 ? (linear ? stepped : outside) : u;
    }
    return u;
}

// Gen7's sampler has no border colour for integer formats, so kernels supply it.
bool image_is_border_f32(float u, int size, int sampler)
{
    float x = sampler & CLK_NORMALIZED_COORDS_TRUE ? u * size : u;
    return (sampler & ADDRESS_MASK) == CLK_ADDRESS_CLAMP && !(x >= 0 && x < size);
}

int image_border_alpha_i32(int order) { return order == CLK_R || order == CLK_RG; }
