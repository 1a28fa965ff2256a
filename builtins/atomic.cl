// 64-bit atomics on local memory, which the hardware lacks.
//
// Each takes a lock in global memory, which starts as zero without the kernel's help. Lanes
// go one at a time, since a lane that waited for another of its own thread would wait for ever.

#define LOCKS 64

uint __gen_ballot(bool);

#define LOCKED(name, update)                                                                            \
    ulong local_atomic_##name##_i64(volatile local ulong *p, ulong x, ulong expected, global uint *locks) { \
        global uint *lock = locks + ((uint)(size_t)p / 8 + (uint)get_group_id(0)) % LOCKS;      \
        ulong old = 0;                                                                                  \
        for (uint waiting = __gen_ballot(true); waiting; waiting &= waiting - 1) {                      \
            if (get_sub_group_local_id() == ctz(waiting)) {                                             \
                while (atomic_xchg(lock, 1))                                                            \
                    ;                                                                                   \
                old = *p;                                                                               \
                *p = update;                                                                            \
                mem_fence(CLK_LOCAL_MEM_FENCE);                                                         \
                atomic_xchg(lock, 0);                                                                   \
            }                                                                                           \
        }                                                                                               \
        return old;                                                                                     \
    }

LOCKED(add, old + x)
LOCKED(sub, old - x)
LOCKED(and, old & x)
LOCKED(or, old | x)
LOCKED(xor, old ^ x)
LOCKED(smin, min((long)old, (long)x))
LOCKED(umin, min(old, x))
LOCKED(smax, max((long)old, (long)x))
LOCKED(umax, max(old, x))
LOCKED(exchange, x)
LOCKED(compare_exchange, old == expected ? x : old)
