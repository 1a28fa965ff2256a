int counter; // error: program scope variable must reside in constant address space
constant int unset; // error: must be initialized
constant int unknown = get_work_dim(); // error: not a compile-time constant
struct bits { int flag : 1; }; // error: bit-fields are not supported
struct self { struct self inner; }; // error: field has incomplete type
void variadic(int, ...); // error: variadic arguments are not allowed
void callback(void (*f)(void)); // error: pointers to functions are not allowed
kernel int valued(void); // error: kernel must have void return type
kernel void private_pointer(int *p); // error: must reside in '__global', '__constant' or '__local'
kernel void truth(bool b); // error: cannot be used as the type of a kernel parameter
void both(read_write image2d_t image); // error: 'read_write' needs -cl-std=CL2.0
void helper(void) { local int shared; } // error: non-kernel function variable
_Static_assert(sizeof(int) == 8, "wide"); // error: static assertion failed: wide

kernel void k(int n)
{
    int varying[n]; // error: variable length arrays are not supported
    local int set = 1; // error: cannot have an initializer
    global int stray; // error: cannot be declared in __global address space
    image2d_t image; // error: can only be used as a function parameter
    int a[2] = {[2] = 1}; // error: exceeds array bounds
    { local int inner; } // error: outermost scope of a kernel
}
