/* inspect/boxes/mistakes.h: code that is wrong, and not just slow, because of a box or a hidden copy. */
#pragma once

#include "inspect/boxes/origins.h"
#include "inspect/causes/rules.h"
#include "inspect/flow/survey.h"

typedef struct {
    Type *type;
    Diagnosis diagnosis;
} Mistake;

/* Whether the step is an unbox that must fail, or a call whose change to a struct is lost. */
bool find_mistake(OriginIndex *index, Survey *survey, const Step *step, Mistake *mistake);
