int one(int);
__attribute__((overloadable)) void either(int, float);
__attribute__((overloadable)) void either(float, int);

void f(float x, uint u, float4 v, constant float *c, read_only image2d_t in, write_only image2d_t out, global float *g)
{
    one(); // error: too few arguments to function call, expected 1, have 0
    one(v); // error: passing 'float4' to parameter of type 'int'
    x = nativ_sqrt(x); // error: did you mean 'native_sqrt'?
    x(); // error: is not a function
    u = one; // error: no pointers to functions
    either(1, 1); // error: call to 'either' is ambiguous
    max(u, 1); // error: call to 'max' is ambiguous
    sqrt(2); // error: call to 'sqrt' is ambiguous
    clz(v); // error: no matching function for call to 'clz'
    dot(v, v.xy); // error: no matching function
    fract(x, c); // error: no matching function
    read_imagef(out, (int2)(0)); // error: no matching function
    write_imagef(in, (int2)(0), v); // error: no matching function
    get_image_depth(in); // error: no matching function
    convert_int2(v); // error: equally many elements
    as_long(x); // error: their sizes differ
    pow(x, 2), fmax(v, 0), min(u, 1u), mix(0.0f, 1.0f, v), abs(true), select(x, x, u > 1);
    vstore_half(x, 0, g); // warning: incompatible pointer types
}
