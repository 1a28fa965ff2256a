// options -c -cl-std=CL2.0
// has "_Z1fDv4_fPU3AS1S_PU3AS3KiPU3AS4S_14ocl_image2d_ro11ocl_samplerPU3AS1VU7_Atomici" Import
// has "_Z1fPiS_5PointPU3AS2KDh" Export
// has "visible" Export
// has "elsewhere" Import
// has "k" Export
// lacks "hidden" Export
// lacks "expanded" Export
typedef struct { int x; } Point;
__attribute__((overloadable)) int f(float4, global float4 *, const local int *, float4 *, image2d_t, sampler_t, volatile global atomic_int *);
__attribute__((overloadable)) void f(private int *a, private int *b, Point p, const constant half *h) {}
extern constant int elsewhere[];
int visible;
static int hidden(void) { return elsewhere[1]; }
inline int expanded(void) { return hidden(); }
kernel void k(image2d_t image, sampler_t sampler) { visible = expanded() + f(0, 0, 0, 0, image, sampler, 0); }
