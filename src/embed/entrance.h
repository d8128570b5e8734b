/* embed/entrance.h: what every function of vitro.h does on its way into the runtime and out of it. */
#pragma once

#include "gc/gc_handle.h"
#include "gc/handle.h"
#include "vitro.h"

typedef enum { RUNTIME_UNSTARTED, RUNTIME_FAILED, RUNTIME_STARTED, RUNTIME_SHUT_DOWN } RuntimeStage;

extern _Atomic RuntimeStage runtime_stage;

/* One call of the API. A zeroed Visit has not entered. */
typedef struct {
    Error error;
    Object **scope;
    bool has_entered;
} Visit;

/* Leaves the thread attached and running, in a handle scope. Fails unless the runtime is started. */
bool visit_enter(Visit *visit);

/* Undoes that if it succeeded, and gives the visit's error as the API returns it. */
VitroError *visit_leave(Visit *visit);

/* The body of an API function. `work` is an expression that fails by setting `error`. */
#define VISIT(work)                    \
    Visit visit = {0};                 \
    Error *const error = &visit.error; \
    (void)error;                       \
    if (visit_enter(&visit))           \
        (void)(work);                  \
    return visit_leave(&visit)

/* Fails if the host passed NULL for the parameter of that name. */
bool is_given(const void *argument, const char *name, Error *error);
#define GIVEN(parameter) is_given(parameter, #parameter, error)

/* Fails with "'NAME' REASON.". Frees `name`. */
bool refuse(Error *error, char *name, const char *reason_format, ...) __attribute__((format(printf, 3, 4)));

/* The thread is running for the rest. */

VitroError *error_of_exception(Handle exception); /* Collects. */

static inline Object *object_of(const VitroObject *handle)
{
    return handle ? ((const GcHandle *)handle)->target : NULL;
}

static inline VitroObject *hold(void *object)
{
    return object ? (VitroObject *)gc_handle_new(GC_HANDLE_STRONG, object) : NULL;
}
