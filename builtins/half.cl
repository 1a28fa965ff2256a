// Half precision is computed in float, except where the answer depends on the format.

#define BITS 16
#include "intrinsics.h"
#include "real/format.h"
#include "real/encoding.h"

// The product is exact in float. Rounding the sum to odd keeps the second rounding right.
half fma_f16(half a, half b, half c) {
    float product = (float)a * b, sum = product + c;
    float addend = sum - product, lost = (product - (sum - addend)) + (c - addend);
    int chopped = as_int(sum) - ((lost < 0) != (sum < 0));
    return fabs(lost) > 0 ? as_float(chopped | 1) : sum;
}
