/* cli/amounts.h: the numbers that limits are given in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* "1500" or "1,500"; and if `takes_unit`, also "64KB" or "1.5 MB", in multiples of 1,024. */
bool amount_parse(const char *text, bool takes_unit, uint64_t *amount);

/* The argument of an option such as "--top". If it is no whole number from 1 up, this says so and ends the process. */
uint32_t amount_of_count(const char *option, const char *text);
