/* vm/helpers.h: the functions of IR_HELPERS (ir/host.h). */
#pragma once

/* Fills in ir_host.helpers. */
void helpers_start(void);
