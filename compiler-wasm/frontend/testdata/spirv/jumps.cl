// Blocks that only jumps reach, or nothing, must still make a valid module.
// has OpConstantSampler %\d+ Clamp 0 Linear
struct later;
struct list { global struct list *next; global struct later *other; };
sampler_t shared = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;

kernel void jumps(global struct list *list, global float4 *out, image2d_t image, int x)
{
    goto last;
    sampler_t skipped = CLK_FILTER_NEAREST;
    while (x) {
        int y = x && list->next;
first:
        *out = read_imagef(image, shared, (int2)(y)) + read_imagef(image, skipped, (int2)(y));
        return;
    }
last:
    x = x ? ({ goto first; 1; }) : list->other != 0;
    goto first;
}

kernel void dead(global int *out, int x)
{
    for (;; x++) {
        x = *out ? ({ return; 1; }) : ({ break; 2; });
        x++;
    }
    while (0)
        x++;
    *out = x + ({ return; int y = 2; y; });
}
