// Sine, cosine and tangent. Each works on |x| and restores the sign.

// An angle of quadrant pi/2 + r, with |r| at most pi/4.
typedef struct {
    real r;
    uint quadrant;
} angle;

// Below this, three parts of pi/2 leave r accurate even where it is smallest.
#define MODERATE_ANGLE BY_PRECISION(0x1p17f, 0x1p30f)

static angle reduce_moderate(real a) {
    int quadrant;
    real n = nearest_product(a, 2 * INVERSE_PI, &quadrant);
    return (angle){fma(n, -HALF_PI_LOWER, fma(n, -HALF_PI_LOW, fma(n, -HALF_PI, a))), quadrant};
}

// The word that starts n bits into high, for n < BITS.
static ubits funnel(ubits high, ubits low, uint n) { return high << n | low >> 1 >> (BITS - 1 - n); }

// Payne and Hanek's reduction: only three words of 2/pi bear on a 2/pi modulo 4.
static angle reduce_huge(real a) {
    ubits m = (as_ubits(a) & (((ubits)1 << FRACTION_BITS) - 1)) | (ubits)1 << FRACTION_BITS;
    uint first_bit = (top(a) >> TOP_FRACTION) - BIAS - FRACTION_BITS - 2 + BITS, skip = first_bit % BITS;
    constant ubits *words = two_over_pi + first_bit / BITS;
    ubits w0 = words[0], w1 = words[1], w2 = words[2], w3 = words[3];
    w0 = funnel(w0, w1, skip);
    w1 = funnel(w1, w2, skip);
    w2 = funnel(w2, w3, skip);

    // The product has two bits of quadrant, then the fraction.
    ubits carried = mul_hi(m, w2), low = m * w1 + carried;
    ubits high = m * w0 + mul_hi(m, w1) + (low < carried);
    uint quadrant = (high + (SIGN_BIT >> 2)) >> (BITS - 2);
    high = funnel(high, low, 2);
    ubits negative = -(high >> (BITS - 1));
    high ^= negative;
    low = (low << 2) ^ negative;

    // No argument comes so near a multiple of pi/2 that high is zero.
    uint zeros = clz(high);
    high = funnel(high, low, zeros);
    real leading = as_real(ONE_BITS | high << 1 >> (EXPONENT_BITS + 1));
    real trailing = ((uint)high & ((1u << EXPONENT_BITS) - 1)) * power_of_two(1 - BITS);
    real r = fma(leading, HALF_PI, fma(leading, HALF_PI_LOW, trailing * HALF_PI)) * power_of_two(-1 - (int)zeros);
    // Infinity becomes NaN.
    return (angle){(negative ? -r : r) + (a - a), quadrant};
}

static angle reduce(real a) {
    angle reduced = reduce_moderate(a);
    if (!is_below(a, MODERATE_ANGLE))
        reduced = reduce_huge(a);
    return reduced;
}

// The angle a pi. This reduction is exact.
static angle reduce_half_turns(real a) {
    if (BITS == 32 || RARELY(!is_below(a, MODERATE_ANGLE)))
        a = fma(floor(HALF * a), (real)-2, a);
    int quadrant;
    real r = fma(nearest_product(a, 2, &quadrant), -HALF, a);
    return (angle){fma(r, PI, r * PI_LOW), quadrant};
}

static real sin_small(real r) { return fma(r * (r * r), sin_polynomial(r * r), r); }
static real cos_small(real r) { return fma(r * r, cos_polynomial(r * r), (real)1); }

static real sine(angle a) {
    real s = sin_small(a.r), c = cos_small(a.r), y = a.quadrant & 1 ? c : s;
    return with_top(y, top(y) ^ (a.quadrant << 30 & TOP_SIGN));
}

static real cosine(angle a) { return sine((angle){a.r, a.quadrant + 1}); }

static real tangent(angle a) {
    real z = a.r * a.r, t = fma(a.r * z, tan_polynomial(z), a.r), cotangent = quotient(-1, t);
    return a.quadrant & 1 ? cotangent : t;
}

real2 F(sin_and_cos)(real x) {
    angle a = reduce(fabs(x));
    return (real2)(times_sign(sine(a), x), cosine(a));
}

real F(sincos)(real x, private real *cos_x) {
    real2 both = F(sin_and_cos)(x);
    *cos_x = both.y;
    return both.x;
}

real F(tan)(real x) { return times_sign(tangent(reduce(fabs(x))), x); }

// Adding zero makes a zero positive.
real F(sinpi)(real x) { return times_sign(sine(reduce_half_turns(fabs(x))) + 0, x); }
real F(cospi)(real x) { return cosine(reduce_half_turns(fabs(x))) + 0; }

real F(tanpi)(real x) {
    angle a = reduce_half_turns(fabs(x));
    real y = tangent(a), exact = a.quadrant & 1 ? INFINITE : 0;
    return times_sign(a.r != 0 ? y : a.quadrant & 2 ? -exact : exact, x);
}
