/* The C library has already asked the processor, which is slow in a virtual machine. */
#include "base/cpu.h"

#include "base/settings.h"

#include <sys/platform/x86.h>

bool cpu_has_vectors(void)
{
    return pass_is_enabled(PASS_VECTORS) && CPU_FEATURE_ACTIVE(AVX2) && CPU_FEATURE_ACTIVE(FMA) &&
           CPU_FEATURE_ACTIVE(BMI1) && CPU_FEATURE_ACTIVE(BMI2) && CPU_FEATURE_ACTIVE(LZCNT);
}

bool cpu_has_wide_vectors(void)
{
    return cpu_has_vectors() && CPU_FEATURE_ACTIVE(AVX512BW) && CPU_FEATURE_ACTIVE(AVX512DQ) &&
           CPU_FEATURE_ACTIVE(AVX512VL) && CPU_FEATURE_ACTIVE(AVX512_VBMI);
}

bool cpu_has_aes(void)
{
    return cpu_has_vectors() && CPU_FEATURE_ACTIVE(AES) && CPU_FEATURE_ACTIVE(PCLMULQDQ);
}
