/* inspect/recording/recording.h: a program's stack and heap, step by step. docs/show.md says how it is made.
 *
 * R1  A thing is an object, a frame, a type's statics, or stack memory that a byref leads to. Its id is its index, and
 *     is never used again. Thing 0 stands for the class library.
 * R2  The things hold the state at the latest step. The changes, applied in order to nothing, give every step.
 * R3  Recording runs no managed code and allocates nothing on the managed heap. */
#pragma once

#include "inspect/recording/shapes.h"
#include "metadata/pdb.h"
#include "vm/observer.h"

/* An argument or a named local. */
typedef struct {
    const char *name;
    Type *type;
    const char *passing;             /* "ref", "in" or "out" for a byref, else NULL. */
    uint32_t slot;                   /* Among the frame's source variables. */
    uint32_t scope_start, scope_end; /* In the CIL. */
    bool is_argument, is_indirect;
    bool is_result; /* What the method is about to return. */
    uint32_t flag;  /* The source variable that tells whether it has been assigned. An argument has none. */
} Variable;

static inline bool variable_is_in_scope(const Variable *variable, uint32_t offset)
{
    return offset >= variable->scope_start && offset < variable->scope_end;
}

typedef enum { VARIABLE_ABSENT, VARIABLE_UNASSIGNED, VARIABLE_ASSIGNED } VariableState;

/* A method of the user's. */
typedef struct {
    Method *method;
    VECTOR(Variable) variables;
    VECTOR(SequencePoint) points; /* Hidden ones too. None without a PDB. */
    bool has_steps;               /* False if the compiler wrote all of it. */
    bool is_fresh;                /* It was compiled while recording. */
    uint32_t serial;              /* The source variable in which a frame keeps its thing's id. */
    const Shape *shape;           /* A member for each variable. NULL until it has had a frame. */
} UserMethod;

typedef VECTOR(uint32_t) Ids;

enum { MOST_CALLERS_NAMED = 6 };

/* The frames without source that lie between a frame and its caller. */
typedef struct {
    uint32_t count;
    Method *methods[MOST_CALLERS_NAMED]; /* The outermost, from the outside in. */
} Callers;

typedef struct {
    const Shape *shape;
    uint64_t *values; /* Its leaves, an element after another. A frame's are followed by each variable's state. */
    uint32_t value_count;
    uint32_t length; /* Of an array or a string. */
    Ids unassigned;  /* The leaves of hoisted locals that their method has not assigned. Zero in one is no value. */
    bool is_gone;
    const uint8_t *data; /* Where the first leaf's offset counts from. */
    uint32_t data_size;  /* As far as it is recorded. */

    /* An object. */
    struct GcHandle *handle; /* NULL outside the heap. */
    const Object *object;
    uint32_t number; /* By which reports name it. It does not depend on where recording began, if the user made it. */
    size_t size;
    int generation; /* Negative outside the heap. */
    uint32_t sync;
    bool is_made_by_user;
    int32_t *bounds; /* Of an array that is no vector: its lengths, then its lower bounds. */

    uint32_t thread; /* Of a frame, stack memory or thread statics. */
    uint32_t owner;  /* The frame that stack memory ends with. */

    /* A frame. */
    const UserMethod *method;
    uint32_t offset; /* In the CIL. */
    Callers *callers;
    Ids holds; /* What it keeps alive other than by its variables. */
} Thing;

/* Something that an instruction did, and that its effects alone would not tell. */
typedef enum { NOTE_COPY, NOTE_CAST, NOTE_UNBOX } NoteKind;

typedef struct {
    NoteKind kind;
    const char *from, *to; /* As in the source, where that is known. */
    Type *type;            /* What is copied, or cast to. NULL for a reference that is copied. */
} NoteSite;

typedef struct {
    const NoteSite *site;
    Type *actual; /* Of the object concerned. */
    bool fails;
} Note;

typedef enum {
    STEP_LINE,   /* Before a statement, or without a PDB an instruction. */
    STEP_RETURN, /* Before a frame is popped. */
    STEP_THROW,
    STEP_END,
} StepKind;

/* A change sets a thing's leaf, or if its key is one of these, another property. viewer/show/timeline.js has them too.
 */
typedef enum {
    KEY_EXISTS = -1,
    KEY_ADDRESS = -2,
    KEY_GENERATION = -3,
    KEY_SYNC = -4,
    KEY_OFFSET = -5,
    KEY_HOLDS = -6,      /* An Ids. */
    KEY_UNASSIGNED = -7, /* Likewise. */
    /* These are events, whose `thing` is a thread's id. */
    KEY_STEP = -8,        /* A StepKind. The changes since the last step lead to this one. */
    KEY_NOTE = -9,        /* A Note. */
    KEY_OUTPUT = -10,     /* A Text. */
    KEY_COLLECTION = -11, /* The oldest generation collected. The objects that went or moved follow. */
    KEY_THROWN = -12,     /* The exception's id. */
} ChangeKey;

typedef struct {
    uint32_t thing;
    int32_t key;
    uint64_t value;
} Change;

typedef enum {
    STOP_ENDED,  /* With the program. */
    STOP_MOMENT, /* One step was wanted. */
    STOP_STEPS,
    STOP_SIZE,
    STOP_STACK, /* A stack is about to overflow. */
} StopReason;

enum {
    RECORDING_MOST_CHANGES = 8000000,
    RECORDING_MOST_THINGS = 2000000,
    RECORDING_MOST_TEXT = 128 << 20,
    RECORDING_MOST_OUTPUT = 1 << 20
};

typedef struct {
    Assembly *program;
    VECTOR(Thing) things;
    VECTOR(Change) changes;
    size_t blob_bytes;
    uint32_t step_count;
    uint32_t thread; /* That of the latest step. */
    bool lacks_output;

    StopReason stop;
    Ending ending; /* With STOP_ENDED. */
    int status;
} Recording;

extern Recording recording;

typedef struct {
    const char *file;      /* Where to begin: a path or its last parts. NULL for the start. */
    const char *real_file; /* The same as an absolute path, if such a file exists. */
    uint32_t line;
    bool is_one_assembly; /* The program has no libraries of the user's. */
    bool is_one_moment;
    uint32_t most_steps;
    /* Called once, when recording has stopped. There are no steps if the line never ran. Gives false on failure. */
    bool (*finish)(void);
    int failure_status; /* With which the process then ends. */
    /* Called before the program starts, if that line can never run. It ends the process. */
    void (*refuse)(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
} RecordingOptions;

/* Sets the observer and the watcher, before the runtime starts. */
void recording_arrange(const RecordingOptions *options);

/* The statement that the offset belongs to, or NULL. */
const SequencePoint *user_method_point(const UserMethod *method, uint32_t offset);

/* Stale once another thing is made. */
static inline Thing *thing_at(uint32_t id)
{
    return &recording.things.items[id];
}

static inline VariableState variable_state(const Thing *frame, size_t index)
{
    return (VariableState)frame->values[frame->shape->leaves.count + index];
}

/* The leaf that the value at `index` is of. NULL for a variable's state. */
static inline const Leaf *thing_leaf(const Thing *thing, uint32_t index)
{
    const Shape *shape = thing->shape;
    return thing->method && index >= shape->leaves.count ? NULL : &shape->leaves.items[index % shape->leaves.count];
}
