/* gc/survey.h: looking at the heap without changing it. The caller has stopped the world. */
#pragma once

#include "gc/heap.h"

/* The bits of ObjectHeader.collector from this one up are the surveyor's. They start as zero, and move with the object.
 */
enum { SURVEY_FIRST_BIT = 4 };

/* Every object, live or not yet collected. `visit` may not call into gc/. */
void survey_objects(void (*visit)(Object *object, void *context), void *context);

/* The roots that lie in no frame: statics, handles that keep something alive, and objects that await their finalizers.
 * The visitor may not call into gc/. */
void survey_roots(RootVisitor *visitor);

/* The object that a byref leads into or just past, or NULL. `pointer` may hold any bits. */
Object *survey_find(const void *pointer);
