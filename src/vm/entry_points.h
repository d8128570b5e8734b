/* vm/entry_points.h: the addresses that managed code holds for methods. Thread-safe; nothing here collects. */
#pragma once

#include "codegen/code.h"

void entry_points_start(void);

/* Makes Method.entry callable: until the method has code, a call compiles it. */
void method_prepare_entry(Method *method);

/* Sends later calls to `code`, unless the method has code of that tier or a better one. */
void method_install(const CompiledCode *code);

/* A word that leads to a method: `key` in its high half and code in its low. It may be taken for another key. */
typedef struct Binding {
    _Atomic uint64_t *word;
    uint32_t key;
    Method *method;
    struct Binding *next_of_method;
    struct Binding *next_of_type; /* vm/vtables.c */
} Binding;

/* Has method_install() bring the word up to date, whenever it holds this key. */
void binding_register(Binding *binding);

/* Gives the word to this binding, and returns the code. It takes `this` as an object. */
Code binding_write(const Binding *binding);

/* For IrHost. */
const void *method_baseline_cell(Method *method);
Code hot_method_stub(Method *method);

/* What ldftn gives. It stays the same, and leads to the method's best code. */
Code method_address(Method *method);

/* The same, but taking `this` as an object even where the owner is a value type. */
Code method_boxed_address(Method *method);

/* The method behind either kind of address, or NULL. */
Method *method_at_address(Code address);

/* Managed code's way to call gc_new_object(): `object (void *type)`. */
Code allocator_address(void);
