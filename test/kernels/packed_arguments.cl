/* test
launch unpack 1
  arg uchar 9
  arg uchar 1..15
  arg uchar 7 1 2 3 4
  out ulong => 9 1 0x05040302 0x0d0c0b0a09080706 0x0f0e 0x04030201
*/
typedef struct __attribute__((packed)) { uchar c; uint i; ulong l; ushort s; } Packed;
typedef struct __attribute__((packed)) { uchar c; uint i; } Small;

kernel void unpack(uchar before, Packed p, Small q, global ulong *out)
{
    out[0] = before;
    out[1] = p.c;
    out[2] = p.i;
    out[3] = p.l;
    out[4] = p.s;
    out[5] = q.i;
}
