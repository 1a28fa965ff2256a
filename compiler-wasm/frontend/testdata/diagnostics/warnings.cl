#pragma OPENCL EXTENSION cl_unheard_of : enable // warning: 'cl_unheard_of' is unknown
__attribute__((sparkly)) void decorated(void); // warning: unknown attribute 'sparkly'
__attribute__((deprecated)) void old(void);

int *dangling(void) { int x = 0; return &x; } // warning: address of local variable 'x' returned
int partial(int x) { if (x) return 1; } // warning: does not return a value
int complete(int x) { switch (x) { case 0: return 1; default: for (;;); } }

void f(int x, global int *g, const global int *c, global float *other)
{
    int a[2] = {1, 2, 3}; // warning: excess elements
    char narrow = 300; // warning: changes value from 300 to 44
    uchar mask = -1, all_set = 0xff;
    int rounded = 1.5f; // warning: changes value from 1.5 to 1
    x == 1; // warning: comparison result unused
    x + 1; // warning: expression result unused
    (void)x;
    if (x = 1) x++; // warning: assignment as a condition
    if ((x = 1)); // warning: empty body
    x /= 0; // warning: division by zero
    x = a[5]; // warning: array index 5 is outside the array
    g = c; // warning: discards qualifiers
    g = other; // warning: incompatible pointer types
    x = g; // warning: between integer and pointer
    old(); // warning: 'old' is deprecated
    printf("%d %f\n", x, x); // warning: format '%f' does not suit an argument of type 'int'
    printf("%v4hlf %%", (float4)(0), x); // warning: data argument not used
    printf("%s"); // warning: more '%' conversions than data arguments
}
