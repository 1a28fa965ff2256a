package frontend_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"clhost/compiler-wasm/spirv/spirvtest"
)

// Each group is declarations in the specification's style, with the types that T stands for.
// I, U and R are int, unsigned and the relational result with T's lanes, and S is T's scalar.
var declarations = []struct{ kinds, sizes, functions string }{
	{"half float double", " 2 3 16", `T sin(T); T atan2(T,T); T fma(T,T,T); T fmax(T,S); T ldexp(T,I); T ldexp(T,int); T pown(T,I); I ilogb(T);
		T nan(U); T fract(T,global T*); T sincos(T,T*); T frexp(T,local I*); T remquo(T,T,private I*); T clamp(T,S,S); T mix(T,T,S);
		T step(S,T); T smoothstep(S,S,T); T sign(T); R isnan(T); R islessgreater(T,T); R isordered(T,T); R signbit(T); R isnormal(T)`},
	{"half float double", " 2 4", "S dot(T,T); S length(T); S distance(T,T); T normalize(T)"},
	{"float", "3 4", "T cross(T,T); T native_divide(T,T); T half_exp(T); S fast_length(T)"},
	{"char uchar short ushort int uint long ulong", " 3 8", `U abs(T); U abs_diff(T,T); T add_sat(T,T); T rhadd(T,T); T mad_hi(T,T,T);
		T clz(T); T ctz(T); T popcount(T); T rotate(T,T); T min(T,S); T clamp(T,T,T); T select(T,T,U); T bitselect(T,T,T);
		I convert_I_sat(T); T convert_T_sat_rtp(F); F convert_F_rtz(T); U as_U(T); void prefetch(global T*,size_t);
		event_t async_work_group_copy(local T*,const global T*,size_t,event_t);
		event_t async_work_group_strided_copy(global T*,local T*,size_t,size_t,event_t)`},
	{"char long", " 4", "int any(T); int all(T)"},
	{"uchar half double", "2 16", "T vloadN(size_t,constant S*); void vstoreN(T,size_t,S*); T shuffle(T,U); T shuffle2(T,T,U)"},
	{"float", " 3 8", "T vload_halfN(size_t,local half*); T vloada_halfN(size_t,half*); void vstore_halfN_rtn(T,size_t,global half*)"},
	{"int uint long ulong", "", `T atomic_add(volatile global T*,T); T atom_inc(local T*); T atomic_cmpxchg(global T*,T,T); T atomic_min(local T*,T);
		T atomic_fetch_xor_explicit(global atomic_T*,T,memory_order,memory_scope); T atomic_fetch_max(atomic_T*,T)`},
	{"int ulong float double", "", `void atomic_init(local atomic_T*,T); T atomic_load(atomic_T*); void atomic_store_explicit(atomic_T*,T,memory_order);
		bool atomic_compare_exchange_weak_explicit(atomic_T*,T*,T,memory_order,memory_order); T atomic_exchange(atomic_T*,T);
		T work_group_reduce_add(T); T work_group_scan_exclusive_min(T); T work_group_broadcast(T,size_t,size_t);
		T sub_group_scan_inclusive_max(T); T sub_group_broadcast(T,uint); T intel_sub_group_shuffle_down(T,T,uint)`},
	{"uint", " 8", `T intel_sub_group_block_readN(global uint*); void intel_sub_group_block_writeN(write_only image2d_t,int2,T); T mad24(T,T,T)`},
	{"int", "", `size_t get_global_id(uint); uint get_work_dim(); size_t get_local_linear_id(); uint get_sub_group_size(); long upsample(int,uint);
		void barrier(uint); void sub_group_barrier(uint,memory_scope); void mem_fence(uint); void atomic_work_item_fence(uint,memory_order,memory_scope);
		bool atomic_flag_test_and_set(atomic_flag*); void atomic_flag_clear(atomic_flag*); int work_group_all(int); uint get_fence(int*);
		void wait_group_events(int,event_t*); local int* to_local(int*); float atomic_xchg(global float*,float);
		float4 read_imagef(image1d_t,sampler_t,float); int4 read_imagei(image1d_buffer_t,int); uint4 read_imageui(image3d_t,sampler_t,int4);
		half4 read_imageh(read_write image1d_array_t,int2); float read_imagef(image2d_array_depth_t,sampler_t,float4); float read_imagef(image2d_depth_t,int2);
		void write_imagef(write_only image2d_depth_t,int2,float); void write_imageui(write_only image3d_t,int4,uint4);
		int get_image_width(image1d_buffer_t); int get_image_depth(image3d_t); int4 get_image_dim(image3d_t); int2 get_image_dim(image2d_array_t);
		size_t get_image_array_size(image1d_array_t); int get_image_channel_order(write_only image2d_t)`},
}

// Every kind of built-in function must have the specification's result type and give valid SPIR-V.
func TestBuiltinFunctions(t *testing.T) {
	var text strings.Builder
	text.WriteString("// options -c -cl-std=CL3.0 -Werror\n")
	unsigned := map[string]string{"half": "ushort", "float": "uint", "double": "ulong"}
	for _, group := range declarations {
		for kind := range strings.FieldsSeq(group.kinds) {
			for size := range strings.SplitSeq(group.sizes, " ") {
				u, relation := cmp.Or(unsigned[kind], "u"+strings.TrimPrefix(kind, "u")), "int"
				if size != "" {
					relation = u[1:] + size
				}
				expand := strings.NewReplacer("T", kind+size, "S", kind, "I", "int"+size, "U", u+size, "F", "float"+size, "R", relation, "N", size)
				for declaration := range strings.SplitSeq(expand.Replace(group.functions), ";") {
					text.WriteString(caller(strings.TrimSpace(declaration), text.Len()))
				}
			}
		}
	}
	spirvtest.Validate(t, mustCompile(t, text.String()))
}

// caller returns a function that has the parameters of a declaration and passes them on.
func caller(declaration string, serial int) string {
	head, list, _ := strings.Cut(strings.TrimSuffix(declaration, ")"), "(")
	result, name := head[:strings.LastIndex(head, " ")], head[strings.LastIndex(head, " "):]
	var params, args []string
	for i, t := range strings.FieldsFunc(list, func(r rune) bool { return r == ',' }) {
		params, args = append(params, fmt.Sprint(t, " a", i)), append(args, fmt.Sprint("a", i))
	}
	call := name + "(" + strings.Join(args, ", ") + ")"
	return fmt.Sprintf("%[1]s f%[2]d(%[3]s) { _Static_assert(__builtin_types_compatible_p(typeof(%[4]s), %[1]s)); return %[4]s; }\n",
		result, serial, strings.Join(params, ", "), call)
}
