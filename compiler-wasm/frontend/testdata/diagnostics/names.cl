typedef struct { float4 position; } Particle;
int twice(int x) { return 2 * x; }
int twice(int x) { return x + x; } // error: redefinition of 'twice'
float half_of(float);
int half_of(int); // error: conflicting types for 'half_of'
typedef int Particle; // error: typedef redefinition with different types
union u;
struct u *wrong_tag(void); // error: tag type that does not match
struct twins { int a; float a; }; // error: duplicate member 'a'

kernel void k(global Particle *particles, int count)
{
    int count; // error: redefinition of 'count'
    Partical p; // error: unknown type name 'Partical'; did you mean 'Particle'?
    p.position = 1;
    Unheard *q = 0; // error: unknown type name 'Unheard'
    atomic_int counter; // error: unknown type name 'atomic_int'; it needs -cl-std=CL2.0 or CL3.0
    generic int *anywhere; // error: the generic address space needs -cl-std=CL2.0 or CL3.0
    queue_t queue; // error: device-side enqueue are not supported
    particle->position = 0; // error: use of undeclared identifier 'particle'; did you mean 'particles'?
    particle->position = 1;
    particles->speed = 0; // error: no member named 'speed' in 'Particle'
    particles.position = 0; // error: is a pointer; did you mean to use '->'?
    work_group_reduce_add(1); // error: needs -cl-std=CL2.0 or CL3.0
    count = Particle; // error: unexpected type name 'Particle'
    goto nowhere; // error: use of undeclared label 'nowhere'
again:
again:; // error: redefinition of label 'again'
}

void ordinary_names(int generic, int asm, int length, int memory_order, int atomic_int) { generic = asm + length; }
