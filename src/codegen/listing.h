/* codegen/listing.h: compiled code described for people and profilers. Thread-safe. */
#pragma once

#include "codegen/code.h"

/* Adds a line to /tmp/perf-PID.map, where Linux's perf looks for the names of generated code. */
void listing_add_to_perf_map(const CompiledCode *code);

/* Disassembles it to stderr, with its sites, roots, pads and filters. */
void listing_dump(const CompiledCode *code);
