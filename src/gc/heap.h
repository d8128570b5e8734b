/* gc/heap.h: the managed heap, as the rest of the runtime uses it.
 *
 * G1  A collection runs only while every other attached thread is stopped, and only from a function marked "Collects".
 * G2  A reference or byref to memory outside the heap (immortal objects, stacks, statics) is left alone.
 * G3  Every store of a reference that may land in the heap is followed by a card mark, with no safepoint between.
 *     A store into a small object that was allocated since the last safepoint needs none. */
#pragma once

#include "types/object.h"

typedef enum {
    ROOT_REFERENCE,    /* An object or null. Updated. */
    ROOT_BYREF,        /* Anywhere inside an object, just past its end, or outside the heap. Updated. */
    ROOT_PINNED,       /* As ROOT_BYREF, and the object stays where it is. */
    ROOT_CONSERVATIVE, /* Any bits at all. An object that they point into stays alive and where it is. */
} RootKind;

typedef struct RootVisitor {
    void (*visit)(struct RootVisitor *visitor, void **slot, RootKind kind);
} RootVisitor;

/* What the collector needs from the vm. */
typedef struct {
    /* Returns with all other threads stopped. Another thread's collection may run first. */
    void (*stop_world)(void);
    void (*resume_world)(void);
    /* Reports each root in frames and threads once. The slots stay valid until the world resumes. */
    void (*scan_roots)(RootVisitor *visitor);
    /* Called with the world stopped, when objects have been queued for finalization. */
    void (*wake_finalizer)(void);
    /* Gives a type its vtable. Called before an object is made, immortal ones too, if Type.vtable is NULL. */
    void (*prepare_type)(Type *type);
} GcHost;

/* Compiled code allocates a small object without a finalizer inline:
 *
 *     object = cursor;  next = cursor + size;  if (next > limit) call the runtime;
 *     cursor = next;  object->type = type;  (and the length of an array or string)
 *
 * So `cursor` is the address of the next object, 8 past its header, and the memory up to `limit` is zero.
 * A buffer is always smaller than a large object, so the one test serves arrays too. */
typedef struct {
    uintptr_t cursor, limit;
} AllocationBuffer;

extern __thread AllocationBuffer gc_buffer;

/* A thread's next buffer mostly follows its last. */
enum { GC_BUFFER_SIZE = 32 << 10 };

/* The write barrier, for any address: gc_cards[(address >> GC_CARD_SHIFT) & GC_CARD_MASK] = 1.
 * A store outside the heap marks some card needlessly, which is cheaper than telling. The table is near memory. */
enum { GC_CARD_SHIFT = 9, GC_CARD_MASK = (1 << 27) - 1 };
extern uint8_t *gc_cards;

enum { GC_OLDEST_GENERATION = 2, GC_LARGE_OBJECT_SIZE = 85000 };

/* Needs loader_start(). */
bool gc_start(const GcHost *host, Error *error);

/* The calling thread must be one that stop_world() waits for. */
void gc_attach_thread(void);
void gc_detach_thread(void);

/* Collects. Types are loaded; a finalizer is registered. Impossible lengths fail as they do on CoreCLR. */
Object *gc_new_object(Type *type, Error *error);
Array *gc_new_vector(Type *vector_type, int64_t length, Error *error);
Array *gc_new_pinned_vector(Type *vector_type, int64_t length, Error *error);
Array *gc_new_array(Type *array_type, const int32_t *lengths, const int32_t *lower_bounds_or_null, Error *error);
String *gc_new_string(int64_t length, Error *error);

/* Never collects: NULL unless the thread's buffer has room, and nothing else need be done. */
Object *gc_try_new_object(Type *type);

/* Collects. The slow paths of IR_NEW_OBJECT and IR_NEW_VECTOR, which a watcher (gc/watch.h) sees by its own probes. */
Object *gc_new_object_for_code(Type *type, Error *error);
Array *gc_new_vector_for_code(Type *vector_or_string_type, int64_t length, Error *error);

/* Collects `generation` and the younger ones. */
void gc_collect(int generation);

static inline void gc_mark_card(const void *slot)
{
    gc_cards[((uintptr_t)slot >> GC_CARD_SHIFT) & GC_CARD_MASK] = 1;
}

static inline void gc_write(Object **slot, Object *value)
{
    *slot = value;
    gc_mark_card(slot);
}

/* memmove for 8-aligned memory that may hold references: never tears a word, and marks the cards. */
void gc_move(void *destination, const void *source, size_t size);
