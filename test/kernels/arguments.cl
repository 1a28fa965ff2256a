/* test
launch scalars 1
  arg char -3
  arg ushort 65000
  arg long -5000000000
  arg float 1 2 3 _
  out long => -3 65000 -5000000000 3
launch record 1
  arg char 7 long 1<<40 short -2
  out long => 7 1<<40 -2
launch pointers 1
  null
  in int 42
  out int => 1 42
launch two_locals 64 local 32
  local 33
  local 256
  out int => {64: 2*(31 - i%32) + i/32*32 + 1}
*/
kernel void scalars(char c, ushort s, long l, float3 v, global long *out)
{
    out[0] = c;
    out[1] = s;
    out[2] = l;
    out[3] = v.z;
}

typedef struct { char c; long l; short s; } Record;

kernel void record(Record r, global long *out)
{
    out[0] = r.c;
    out[1] = r.l;
    out[2] = r.s;
}

kernel void pointers(global int *absent, constant int *present, global int *out)
{
    out[0] = absent == 0;
    out[1] = *present;
}

kernel void two_locals(local char *a, local long *b, global int *out)
{
    local int own[32];
    size_t i = get_local_id(0);
    a[i] = i;
    b[i] = get_global_id(0);
    own[i] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = a[31 - i] + b[31 - i] + own[31 - i];
}
