/* vm/icu.h: loading ICU, which is a fifth of a small program's time and memory. The class library's shim does it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define ICU_LOADER "GlobalizationNative_LoadICU"

/* Stands in for the shim's ICU_LOADER, and waits for icu_load_early() if that has begun. */
int32_t icu_load(void);
bool icu_is_used(void); /* Whether that has been called. */

/* For a background thread, where the program is expected to need ICU. */
void icu_load_early(void);
