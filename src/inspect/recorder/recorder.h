/* inspect/recorder/recorder.h: what the recorder's files offer each other.
 *
 * A step stops the world, which is also the recorder's lock: unless noted, only that thread calls these.
 * It compares with its copies only the memory that may have changed: the innermost frames, and whatever lies on a card
 * that compiled code has marked since the last step. */
#pragma once

#include "gc/watch.h"
#include "inspect/flow/known.h"
#include "inspect/recording/recording.h"
#include "ir/watch.h"
#include "vm/frames.h"

/* An object's tag (gc/watch.h). Below these two bits lies its id. Until it has one, that place has its Thing.number if
 * the user made it before recording began, and otherwise the number of the last search that met it. */
enum { TAG_MADE_BY_USER = GC_MOST_TAGS / 2, TAG_HAS_ID = GC_MOST_TAGS / 4, TAG_NUMBER_LIMIT = TAG_HAS_ID };

static inline bool is_made_by_user(const Object *object)
{
    return gc_tag(object) & TAG_MADE_BY_USER;
}

static inline uint32_t tag_number(const Object *object)
{
    return gc_tag(object) % TAG_NUMBER_LIMIT;
}

static inline void tag_set_number(const Object *object, uint32_t number, uint32_t flags)
{
    gc_replace_tag(object, (gc_tag(object) & TAG_MADE_BY_USER) | number | flags);
}

/* 0 if it is null or has none yet. */
static inline uint32_t known_id(const Object *object)
{
    return object && gc_tag(object) & TAG_HAS_ID ? tag_number(object) : 0;
}

/* Addresses that are far apart may share a card. There are two tables: a mark in the first stands for a store that
 * starts on the card and is at most CARD_REACH bytes long; one in the second, for any change to what lies there. */
enum { CARD_SHIFT = 9, CARD_COUNT = 1 << 21, CARD_REACH = 64, CARD_SIZE = 1 << CARD_SHIFT, CARD_SKEW = 6 };

/* Without the skew the nursery would share its cards with the large objects, which start a power of two further on. */
static inline uint32_t card_index(const void *address)
{
    uintptr_t number = (uintptr_t)address >> CARD_SHIFT;
    return (number + (number >> CARD_SKEW)) % CARD_COUNT;
}

/* What compiled code reads and writes. Near. */
typedef struct {
    _Atomic uint32_t is_recording;
    uint8_t cards[2][CARD_COUNT];
} Signals;

/* steps.c. Compiled code calls the functions; all but the first are leaves, on any thread. */
extern RecordingOptions recording_options;
extern Signals *signals;

enum { STEP_BEGINS = 0x10 }; /* With a StepKind: recording may begin here. */

void probe_step(uint32_t kind);
void probe_allocation(Object *object);
void probe_claim(Object *object_or_null);
void probe_note(const NoteSite *site, const Object *object_or_null);
void probe_output(const char *bytes, int32_t count);

void record_change(uint32_t thing, int32_t key, uint64_t value);
bool recording_is_full(void);

/* methods.c. Thread-safe. */
bool is_users_method(const Method *method);
UserMethod *user_method_make(Method *method, const WatchedSlot *slots, uint32_t count);
UserMethod *user_method_find(const Method *method);                                             /* Or NULL. */
const Variable *user_method_variable(const UserMethod *method, uint32_t slot, uint32_t offset); /* Or NULL. */
const SequencePoint *user_method_last_point(const UserMethod *method, uint32_t offset); /* Even if hidden. Or NULL. */

/* start_line.c. Thread-safe. */
bool point_is_start(Assembly *assembly, const SequencePoint *point);
void start_line_check(Assembly *program);

/* probes.c */
extern const Watcher probe_watcher;
enum { FLAG_UNASSIGNED, FLAG_ASSIGNED, FLAG_LENT /* Plus the offset of the statement that first took its address. */ };

/* hoisted.c. A state machine that is running or has ended is in one of these states, as is a new iterator. */
enum { STATE_RUNNING = -1, STATE_FINISHED = -2 };

void hoisted_meet_thing(uint32_t id);   /* Which is new. */
void hoisted_follow_frame(uint32_t id); /* Which has just been read. */

/* notes.c: for one import. */
typedef struct Noter Noter;
Noter *noter_new(Arena *arena, const UserMethod *method);
const NoteSite *noter_next(Noter *noter, const CilInstruction *instruction, const WatchedStack *stack); /* Or NULL. */

/* marks.c */
void marks_add(IrFunction *function);
void emit_probe_call(IrBuilder *builder, const void *probe, const IrOperand *arguments, uint32_t count);

/* things.c */
uint32_t thing_new(Thing thing);
void thing_end(uint32_t id);
void thing_set(uint32_t id, uint32_t index, uint64_t value);
void thing_set_holds(uint32_t id, const Ids *holds);
void thing_set_unassigned(uint32_t id, const Ids *leaves);
uint32_t thing_of_object(const Object *object);
uint32_t thing_of_earlier_object(const Object *object); /* One that the user made before recording began. */
void object_mark_early(Object *object);                 /* As such. On any thread. */
uint32_t thing_of_memory(Thing thing);                  /* Outside the heap. */
/* Reads a value's leaves into a thing, from its leaf `first` on. */
void thing_read(uint32_t id, uint32_t first, const Shape *shape, const uint8_t *data);
void thing_read_all(uint32_t id);

uint32_t thing_recorded_at(const uint8_t *address); /* Outside the stacks. 0 if there is none. */
bool card_has_things(uint32_t card);

void things_start(void);
void things_follow_collection(void);
void things_read_marked(void);
size_t things_read_every_one(void); /* Gives how many leaves that was. */
void things_read_new(void);

/* statics.c. The first two are thread-safe. */
void statics_expect(Type *type);
void literal_expect(const Object *literal);
void statics_update(void);
const Object *literal_at(const uint8_t *address); /* Or NULL. */

/* stacks.c */
void stacks_walk(bool is_at_step);
void stacks_read(void);
bool stacks_has_thread(uint32_t thread);   /* Whether it has a frame of the user's. */
bool stacks_reach_user(uintptr_t catcher); /* Whether the calling thread has a user's frame up to that one. */
/* False if the address is on no stack. `holder` is the thing with the pointer, and `count` how many elements it spans.
 */
bool stacks_find(uint32_t holder, const uint8_t *address, Type *element_or_null, uint32_t count, Target *target);
UserMethod *frame_method(const StackFrame *frame); /* NULL unless it is one that has steps. */

/* library.c. Gives how many objects it visited. */
size_t library_find_holds(void);
