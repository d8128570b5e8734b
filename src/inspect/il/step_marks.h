/* inspect/il/step_marks.h: what an instruction boxes, unboxes or allocates, in a few words. */
#pragma once

#include "inspect/flow/survey.h"

typedef enum { MARK_NONE, MARK_BOX, MARK_REMOVED_BOX, MARK_UNBOX, MARK_ALLOCATION } MarkKind;

typedef struct {
    MarkKind kind;
    char *text; /* The caller frees it. */
} StepMark;

StepMark step_mark(const Survey *survey, const Step *step);
