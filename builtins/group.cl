// Sub-group and work-group collectives, and copies that a work-group makes together.
// A sub-group is one hardware thread of at most 16 lanes; a work-group's last may be partial.

#include "intrinsics.h"

static uint from_lane_i32(uint x, uint lane) { return __gen_shuffle_i32(x, lane); }
static float from_lane_f32(float x, uint lane) { return as_float(from_lane_i32(as_uint(x), lane)); }
static ulong from_lane_i64(ulong x, uint lane) { return __gen_pack_i64(from_lane_i32(x, lane), from_lane_i32(x >> 32, lane)); }
static double from_lane_f64(double x, uint lane) { return as_double(from_lane_i64(as_ulong(x), lane)); }

// Scratch holds a total for each sub-group, then as many running sums. A collective's last
// barrier ends its use of the totals, and the next one's first its use of the sums.
#define MAX_SUB_GROUPS 64

#define SUM(a, b) ((a) + (b))

// One step of a scan: combines with the lane so far below, if there is one.
#define SCAN_STEP(type, combine, distance)                \
    below = from_lane_##type(x, max(lane - distance, 0)); \
    x = lane >= distance ? combine(below, x) : x;

// The inclusive scan and the reduction: an IR instruction each for 32 bits, and shuffles for 64.
#define SCANS_32(op, T, type, combine, identity, how)                                             \
    T sub_group_scan_inclusive_##op##_##type(T x) { return __gen_scan_##type(x, identity, how); } \
    T sub_group_reduce_##op##_##type(T x) { return __gen_reduce_##type(x, identity, how); }

#define SCANS_64(op, T, type, combine, identity, how)                                                 \
    T sub_group_scan_inclusive_##op##_##type(T x) {                                                   \
        int lane = get_sub_group_local_id();                                                          \
        T below;                                                                                      \
        SCAN_STEP(type, combine, 1)                                                                   \
        SCAN_STEP(type, combine, 2)                                                                   \
        SCAN_STEP(type, combine, 4)                                                                   \
        SCAN_STEP(type, combine, 8)                                                                   \
        return x;                                                                                     \
    }                                                                                                 \
    T sub_group_reduce_##op##_##type(T x) {                                                           \
        return from_lane_##type(sub_group_scan_inclusive_##op##_##type(x), get_sub_group_size() - 1); \
    }

#define COLLECTIVES(op, T, type, SCANS, combine, identity, how)                              \
    SCANS(op, T, type, combine, identity, how)                                               \
    T sub_group_scan_exclusive_##op##_##type(T x) {                                          \
        int lane = get_sub_group_local_id();                                                 \
        x = from_lane_##type(sub_group_scan_inclusive_##op##_##type(x), max(lane - 1, 0));   \
        return lane == 0 ? identity : x;                                                     \
    }                                                                                        \
    /* Combines x over the first count sub-groups. The first, which is the fullest, scans */ \
    /* their totals, so that all see the same roundings. */                                  \
    static T across_##op##_##type(T x, uint count, local ulong *scratch) {                   \
        local T *totals = (local T *)scratch, *sums = (local T *)(scratch + MAX_SUB_GROUPS); \
        uint lane = get_sub_group_local_id(), lanes = get_sub_group_size();                  \
        x = sub_group_scan_inclusive_##op##_##type(x);                                       \
        if (lane == lanes - 1)                                                               \
            totals[get_sub_group_id()] = x;                                                  \
        barrier(CLK_LOCAL_MEM_FENCE);                                                        \
        if (get_sub_group_id() == 0) {                                                       \
            T carry = identity;                                                              \
            for (uint first = 0; first < get_num_sub_groups(); first += lanes) {             \
                x = totals[min(first + lane, get_num_sub_groups() - 1)];                     \
                x = combine(carry, sub_group_scan_inclusive_##op##_##type(x));               \
                sums[first + lane] = x;                                                      \
                carry = from_lane_##type(x, lanes - 1);                                      \
            }                                                                                \
        }                                                                                    \
        barrier(CLK_LOCAL_MEM_FENCE);                                                        \
        return count == 0 ? identity : sums[count - 1];                                      \
    }                                                                                        \
    T work_group_scan_inclusive_##op##_##type(T x, local ulong *scratch) {                   \
        T within = sub_group_scan_inclusive_##op##_##type(x);                                \
        return combine(across_##op##_##type(x, get_sub_group_id(), scratch), within);        \
    }                                                                                        \
    T work_group_scan_exclusive_##op##_##type(T x, local ulong *scratch) {                   \
        T within = sub_group_scan_exclusive_##op##_##type(x);                                \
        return combine(across_##op##_##type(x, get_sub_group_id(), scratch), within);        \
    }                                                                                        \
    T work_group_reduce_##op##_##type(T x, local ulong *scratch) {                           \
        return across_##op##_##type(x, get_num_sub_groups(), scratch);                       \
    }

#define INTEGER_COLLECTIVES(S, U, type, SCANS, LEAST, MOST)               \
    U work_group_broadcast_##type(U x, uint from, local ulong *scratch) { \
        if (get_local_linear_id() == from)                                \
            *(local U *)scratch = x;                                      \
        barrier(CLK_LOCAL_MEM_FENCE);                                     \
        x = *(local U *)scratch;                                          \
        barrier(CLK_LOCAL_MEM_FENCE);                                     \
        return x;                                                         \
    }                                                                     \
    COLLECTIVES(add, U, type, SCANS, SUM, 0, ADD)                         \
    COLLECTIVES(smin, S, type, SCANS, min, MOST, MIN)                     \
    COLLECTIVES(smax, S, type, SCANS, max, LEAST, MAX)                    \
    COLLECTIVES(umin, U, type, SCANS, min, (U)-1, UNSIGNED_MIN)           \
    COLLECTIVES(umax, U, type, SCANS, max, 0, UNSIGNED_MAX)

#define FLOAT_COLLECTIVES(T, type, SCANS)                 \
    COLLECTIVES(add, T, type, SCANS, SUM, 0, ADD)         \
    COLLECTIVES(min, T, type, SCANS, fmin, INFINITY, MIN) \
    COLLECTIVES(max, T, type, SCANS, fmax, -INFINITY, MAX)

INTEGER_COLLECTIVES(int, uint, i32, SCANS_32, INT_MIN, INT_MAX)
INTEGER_COLLECTIVES(long, ulong, i64, SCANS_64, LONG_MIN, LONG_MAX)
FLOAT_COLLECTIVES(float, f32, SCANS_32)
FLOAT_COLLECTIVES(double, f64, SCANS_64)

// Where piece i of a packed array lies when elements are stride apart.
static ulong strided(uint i, ulong stride, uint pieces) {
    return stride == 1 ? i : i / pieces * stride * pieces + i % pieces;
}

// Shares the pieces out among the work-items. They fit local memory, so 32 bits count them.
#define EACH_PIECE(i)                                              \
    for (uint i = get_local_linear_id(); i < (uint)count * pieces; \
         i += (uint)get_local_size(0) * (uint)get_local_size(1) * (uint)get_local_size(2))

#define ASYNC_COPIES(T, type)                                                                                     \
    void async_copy_to_local_##type(local T *to, const global T *from, ulong count, ulong stride, uint pieces) {  \
        EACH_PIECE(i) to[i] = from[strided(i, stride, pieces)];                                                   \
    }                                                                                                             \
    void async_copy_to_global_##type(global T *to, const local T *from, ulong count, ulong stride, uint pieces) { \
        EACH_PIECE(i) to[strided(i, stride, pieces)] = from[i];                                                   \
    }
ASYNC_COPIES(uchar, i8)
ASYNC_COPIES(ushort, i16)
ASYNC_COPIES(uint, i32)
ASYNC_COPIES(ulong, i64)
