/* Class constructors run once, under the locking rule of ECMA-335 II.10.5.3.3. */
#include "base/text.h"
#include "gc/statics.h"
#include "gc/strings.h"
#include "types/assembly.h"
#include "types/core.h"
#include "vm/exception.h"
#include "vm/invoke.h"
#include "vm/thread.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    const struct ClassInit *awaited;
} Initializer;

typedef struct ClassInit {
    const Initializer *runner; /* NULL once the constructor has ended. */
    Object **failure;          /* The exception that every later use throws. */
} ClassInit;

/* Guards Type.class_init and both records. Its holders never wait for a collection. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t constructor_ended = PTHREAD_COND_INITIALIZER;
static __thread Initializer self;

static bool would_deadlock(const ClassInit *state)
{
    while (state && state->runner && state->runner != &self)
        state = state->runner->awaited;
    return state && state->runner;
}

/* Called with the lock held, and releases it. */
static void await(const ClassInit *state)
{
    if (!state->runner || would_deadlock(state)) {
        pthread_mutex_unlock(&lock);
        return;
    }
    self.awaited = state;
    thread_turn_native();
    while (state->runner)
        pthread_cond_wait(&constructor_ended, &lock);
    self.awaited = NULL;
    pthread_mutex_unlock(&lock);
    thread_turn_running();
}

/* The cell of a TypeInitializationException around the error, which this clears. */
static Object **wrap_failure(const Type *type, Error *error)
{
    Object **cell = statics_new_cell(), **scope = handle_top;
    Handle inner = handle_new(exception_from_error(error));
    char *name = text_printf("%s%s%s", type->namespace, *type->namespace ? "." : "", type->name);
    Handle text = handle_new(string_from_utf8(name, error));
    free(name);
    if (handle_get(text))
        throw_new("System.TypeInitializationException", (TypeList){(Type *[]){core.string, core.exception}, 2},
                  (void *[]){text.slot, inner.slot}, error);
    *cell = exception_from_error(error);
    handle_top = scope;
    return cell;
}

static void run(Type *type, Method *constructor, ClassInit *state)
{
    Error error = {0};
    Object **failure = invoke(constructor, NULL, NULL, &error) ? NULL : wrap_failure(type, &error);
    pthread_mutex_lock(&lock);
    *state = (ClassInit){.failure = failure};
    type->initialized = !failure;
    pthread_cond_broadcast(&constructor_ended);
    pthread_mutex_unlock(&lock);
}

static bool throw_failure(const ClassInit *state, Error *error)
{
    current_thread.exception = *state->failure;
    *CORE_FIELD(Object *, current_thread.exception, "System.Exception", "_stackTrace") = NULL;
    return error_set_default(error, ERROR_THROWN);
}

bool class_initialize(Type *type, Error *error)
{
    if (type->initialized)
        return true;
    Method *constructor = type_class_constructor(type);
    if (!constructor) {
        type->initialized = true;
        return true;
    }
    pthread_mutex_lock(&lock);
    if (type->class_init) {
        await(type->class_init);
    } else {
        type->class_init = near_allocate(sizeof(ClassInit));
        type->class_init->runner = &self;
        pthread_mutex_unlock(&lock);
        run(type, constructor, type->class_init);
    }
    return !type->class_init->failure || throw_failure(type->class_init, error);
}

bool class_is_initializing(const Type *type)
{
    pthread_mutex_lock(&lock);
    bool is_runner = type->class_init && type->class_init->runner == &self;
    pthread_mutex_unlock(&lock);
    return is_runner;
}

bool module_initialize(Assembly *assembly, Error *error)
{
    Type *module = assembly_global_type(assembly, error);
    return module && type_load(module, error) && class_initialize(module, error);
}
