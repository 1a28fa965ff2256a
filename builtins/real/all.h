// The templates that float and double share, each after those that it uses.
// BITS selects the precision; format.h says what follows from it.

#include "../intrinsics.h"

#include "format.h"
#include "coefficients_gen.h"
#include "arithmetic.h"

#include "encoding.h"
#include "exponent.h"
#include "rounding.h"
#include "divide.h"
#include "remainder.h"
#include "exp.h"
#include "log.h"
#include "pow.h"
#include "trig.h"
#include "inverse_trig.h"
#include "hyperbolic.h"
#include "erf.h"
#include "gamma.h"
#include "common.h"
#include "geometric.h"
