/* inspect/boxes/sequences.h: whether a library goes through a collection that it is given as a sequence. Not
 * thread-safe.
 */
#pragma once

#include "inspect/boxes/origins.h"

/* The interface's GetEnumerator that `callee` may call on that argument, given a `collection` there. It may do so
 * itself, further down, or later in an iterator that it makes. NULL if its tests of the type lead round every such
 * call. */
Method *enumerator_taken_from(OriginIndex *index, Method *callee, uint32_t argument, Type *collection);
