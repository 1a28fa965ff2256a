// The floating-point format of BITS bits: real is its type, and ubits holds its encoding.

#if BITS == 16
typedef half real;
typedef ushort ubits;
#define as_real as_half
#define as_ubits as_ushort
#define FRACTION_BITS 10
#elif BITS == 32
typedef float real;
typedef float2 real2;
typedef float3 real3;
typedef float4 real4;
typedef uint ubits;
#define as_real as_float
#define as_ubits as_uint
#define FRACTION_BITS 23
#define BY_PRECISION(single, double_) (single)
#else
typedef double real;
typedef double2 real2;
typedef double3 real3;
typedef double4 real4;
typedef ulong ubits;
#define as_real as_double
#define as_ubits as_ulong
#define FRACTION_BITS 52
#define BY_PRECISION(single, double_) (double_)
#endif

// The exported name of a function in this precision, such as tan_f32.
#define F(name) JOIN(name##_f, BITS)

#define EXPONENT_BITS (BITS - 1 - FRACTION_BITS)
#define BIAS ((1 << (EXPONENT_BITS - 1)) - 1)
#define SIGN_BIT ((ubits)1 << (BITS - 1))
#define ONE_BITS ((ubits)BIAS << FRACTION_BITS)
#define SMALLEST_NORMAL as_real((ubits)((ubits)1 << FRACTION_BITS))
#define INFINITE ((real)INFINITY)
#define NOT_A_NUMBER ((real)NAN)
