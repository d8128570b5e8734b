/* inspect/recording/moment.h: what the latest step of a recording shows. */
#pragma once

#include "base/text.h"
#include "inspect/recording/recording.h"
#include "types/source.h"

typedef struct {
    Ids frames; /* By thread, that of the step first; then innermost first. */
    Ids statics;
    /* What the variables reach, nearest first; then the rest of what the user's code made. */
    Ids objects;
    bool *is_reachable; /* By id: whether anything at all keeps it alive. */
} Moment;

Moment moment_take(void);
void moment_free(Moment *moment);

/* The statement that a frame is at. False without a PDB. */
bool frame_position(const Thing *frame, SourcePosition *position);

/* Whether the value of that shape, from the thing's leaf `first` on, is a hoisted local that has not been assigned. */
bool hoisted_is_unassigned(const Thing *thing, uint32_t first, const Shape *shape);

uint32_t array_recorded_length(const Thing *array);
void array_append_index(Text *text, const Thing *array, uint32_t index); /* "[3]" or "[1, 2]". */

/* The place that a pointer of that shape leads to: "origin.X in Program.Main", "#4[2]". */
void target_append_name(Text *text, Target target, const Shape *pointer);
