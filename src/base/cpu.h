/* base/cpu.h: which of the processor's optional instructions compiled code may use. The answers never change. */
#pragma once

#include <stdbool.h>

bool cpu_has_vectors(void);      /* x86-64-v3: AVX2, FMA, BMI and lzcnt. */
bool cpu_has_wide_vectors(void); /* AVX-512 with VBMI, which is what marks those that run it at full speed. */
bool cpu_has_aes(void);          /* And carry-less multiplication. */
