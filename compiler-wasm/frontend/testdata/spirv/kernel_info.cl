// options -cl-kernel-arg-info
// has "kernel_arg_type.k.uint\*,Pair,struct tag\*,float4\*,Handle,enum mode,image2d_t,sampler_t,"
// has "kernel_arg_type_qual.k.restrict const,,volatile,const,,,,,"
// has OpDecorate %in FuncParamAttr NoAlias
// has OpDecorate %pair FuncParamAttr ByVal
// has OpDecorate %pair Alignment 32
// has LocalSize 8 2 1
// has LocalSizeHint 4 1 1
// has VecTypeHint 262149
// has "kernel_vec_type_hint.k.float4"
// has SubgroupSize 16
// has OpLoopMerge .* PartialCount 4
// has OpLoopMerge .* DontUnroll
// has OpLoad %uint %\d+ Volatile\|Aligned 1
typedef struct { int a, b __attribute__((aligned(32))); } Pair;
struct __attribute__((packed)) tag { char c; int i; };
typedef global int *Handle;
enum mode { FAST };

__attribute__((reqd_work_group_size(8, 2, 1), work_group_size_hint(4, 1, 1), vec_type_hint(float4), intel_reqd_sub_group_size(16)))
kernel void k(const global unsigned int *restrict in, Pair pair, volatile local struct tag *t, constant float4 *c, Handle out,
              enum mode m, write_only image2d_t image, sampler_t sampler)
{
#pragma unroll 4
    for (int i = 0; i < pair.b; i++)
#pragma nounroll
        do {
            return;
        } while (t->i);
    *out = t->i;
}
