typedef struct { const int x; } Fixed;
constant int limit = 1;

void f(float4 v, int4 w, float3 t, global int *g, local int *l, const global int *c, Fixed s, float x)
{
    v + t; // error: invalid operands to binary expression ('float4' and 'float3')
    w * x; // error: invalid operands to binary expression ('int4' and 'float')
    v * 0.1; // error: invalid operands to binary expression ('float4' and 'double')
    x % 2; // error: invalid operands
    ~v; // error: invalid argument type 'float4'
    v++; // error: cannot apply ++
    v = w; // error: incompatible types: assigning to 'float4' from 'int4'
    v = (float4)w; // error: use convert_float4 or as_float4
    v = (float4)(t, t); // error: too many elements in vector literal (expected 4, have 6)
    v.xx = 0; // error: duplicate components
    t.w = 0; // error: exceeds type 'float3'
    x = *&v.x; // error: address of vector element
    g = l; // error: changes address space of pointer
    g = (global int *)l; // error: changes address space of pointer
    *c = 1; // error: read-only type 'const __global int'
    limit = 2; // error: cannot assign to variable 'limit'
    s = s; // error: has a const member
    x + 1 = 2; // error: not assignable
    if (w) return; // error: a condition needs a scalar type
}
