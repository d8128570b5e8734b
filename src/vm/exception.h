/* vm/exception.h: exceptions as objects. */
#pragma once

#include "gc/handle.h"

/* The exception that a set Error stands for. Clears the Error. Collects. */
Object *exception_from_error(Error *error);

/* Sets the error that CoreCLR gives when an object of `source` is cast to `target`. */
void exception_set_invalid_cast(Error *error, const Type *source, const Type *target);

/* Makes the exception of CoreLib's class `type_name` from arguments as invoke() takes them, less `this`, and sets it
 * as ERROR_THROWN. Returns false. */
bool throw_new(const char *type_name, TypeList parameters, void *const *arguments, Error *error);

/* Code that is not C# may throw any object. It travels inside a RuntimeWrappedException, which the handlers of an
 * assembly see only if that asks to, as C#'s do. The first collects. */
Object *exception_wrap(Object *thrown);
Object *exception_as_seen_by(const Method *handling, Object *exception);

/* Whether the program handles AppDomain.FirstChanceException, and raising it. The latter collects. */
extern atomic_bool exception_is_awaited;
void exception_announce(Handle exception);

/* Raises AppDomain.UnhandledException. What a handler throws is dropped. Collects. */
void exception_announce_unhandled(Handle exception);

/* Calls its override of `declared`, such as ToString. False if that fails. The caller frees the text, which is NULL
 * for null. Collects. */
bool exception_ask(Handle exception, Method *declared, char **text);
