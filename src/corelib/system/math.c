/* corelib/system/math.c: System.Math and MathF. CoreCLR calls the same functions of libm, so the results agree to the
 * bit. */
#include "corelib/internal_calls.h"

#include <math.h>

#define MATH_CALLS(name, function) \
    LEAF_CALL("System.Math::" name, function), LEAF_CALL("System.MathF::" name, function##f)

const InternalCall math_calls[] = {
    MATH_CALLS("Acos", acos),     MATH_CALLS("Acosh", acosh),
    MATH_CALLS("Asin", asin),     MATH_CALLS("Asinh", asinh),
    MATH_CALLS("Atan", atan),     MATH_CALLS("Atan2", atan2),
    MATH_CALLS("Atanh", atanh),   MATH_CALLS("Cbrt", cbrt),
    MATH_CALLS("Ceiling", ceil),  MATH_CALLS("Cos", cos),
    MATH_CALLS("Cosh", cosh),     MATH_CALLS("Exp", exp),
    MATH_CALLS("Floor", floor),   MATH_CALLS("FusedMultiplyAdd", fma),
    MATH_CALLS("Log", log),       MATH_CALLS("Log10", log10),
    MATH_CALLS("Log2", log2),     MATH_CALLS("ModF", modf),
    MATH_CALLS("Pow", pow),       MATH_CALLS("Sin", sin),
    MATH_CALLS("SinCos", sincos), MATH_CALLS("Sinh", sinh),
    MATH_CALLS("Sqrt", sqrt),     MATH_CALLS("Tan", tan),
    MATH_CALLS("Tanh", tanh),     END_OF_CALLS,
};
