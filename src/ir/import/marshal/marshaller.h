/* ir/import/marshal/marshaller.h: what the stubs between managed code and C share.
 *
 * Every conversion works from memory to memory, so one serves a parameter, a field and an element, in both directions.
 * Native memory starts zeroed, and releasing zeroes does nothing; so a stub may release all of it after any failure. */
#pragma once

#include "ir/c_call.h"
#include "ir/import/importer.h"

#define INTEROP "System.Runtime.InteropServices."
#define STUB_HELPERS "System.StubHelpers."

typedef struct {
    Importer *importer;
    IrBuilder *builder;
    Method *declaration;    /* Whose Param rows name the custom marshalers. */
    IrOperand cleanup_list; /* The address of a CleanupWorkListElement reference, or null. */
    bool uses_cleanup_list;
} Marshaller;

/* A value in both its forms. */
typedef struct {
    const NativeForm *form;
    IrOperand managed, native; /* Addresses. */
    IrOperand count;           /* FORM_ARRAY: the address of the native array's length, an I64. */
    Token row;                 /* FORM_CUSTOM. */
} Pair;

/* marshaller.c */
Marshaller marshaller_start(Importer *importer, Method *declaration);

/* Calls CoreLib's method with scalars. Gives a scalar result, or a struct's address. */
IrOperand marshal_call(Marshaller *marshaller, Method *method, const IrOperand *arguments, uint32_t count);
#define MARSHAL_CALL(marshaller, type, name, ...)                                             \
    marshal_call(marshaller, core_method(type, name, COUNT_OF(((IrOperand[]){__VA_ARGS__}))), \
                 (IrOperand[]){__VA_ARGS__}, COUNT_OF(((IrOperand[]){__VA_ARGS__})))

IrOperand marshal_load(Marshaller *marshaller, Storage storage, IrOperand address);
void marshal_store(Marshaller *marshaller, Storage storage, IrOperand address, IrOperand value); /* Not a reference. */
void marshal_store_object(Marshaller *marshaller, IrOperand address, IrOperand object);
IrOperand marshal_field(Marshaller *marshaller, IrOperand data, const char *type, const char *name); /* Its address. */

Type *marshal_room_for(Marshaller *marshaller, uint32_t size);       /* A type of whole words that is that large. */
IrOperand marshal_new_variable(Marshaller *marshaller, Type *type);  /* The address of zeroed memory in the frame. */
IrOperand marshal_new_native(Marshaller *marshaller, uint32_t size); /* The same, padded to whole words. */
Pair marshal_new_pair(Marshaller *marshaller, const NativeParameter *parameter); /* It lacks both addresses. */

/* What follows runs only unless the condition holds, until marshal_end(). */
IrBlock *marshal_unless(Marshaller *marshaller, IrCondition condition, IrOperand a, IrOperand b);
IrBlock *marshal_unless_null(Marshaller *marshaller, IrOperand word);
void marshal_end(Marshaller *marshaller, IrBlock *end);
void marshal_throw(Marshaller *marshaller, ErrorKind kind, const char *message);

/* Sets an array's count to what its MarshalAs says, given the pairs of all parameters. */
void marshal_take_count(Marshaller *marshaller, Pair array, const Pair *parameters);

/* values.c. The first two replace what the destination held. */
void marshal_to_native(Marshaller *marshaller, Pair pair);
void marshal_to_managed(Marshaller *marshaller, Pair pair);
void marshal_release(Marshaller *marshaller, Pair pair); /* Frees what the native form owns. */
IrOperand marshal_handle_word(Marshaller *marshaller, const NativeForm *form, IrOperand object); /* Its address. */
bool form_owns_memory(const NativeForm *form);

/* Of an array or an object, `count` elements of `element` lie at both addresses. */
typedef void Conversion(Marshaller *marshaller, Pair pair);
void marshal_each(Marshaller *marshaller, Conversion *convert, Pair first, IrOperand count);

/* Converts between a managed array and the elements at `pair.native`. `pair.form` is the array's. */
void marshal_elements(Marshaller *marshaller, Conversion *convert, Pair pair, IrOperand array, IrOperand count);

/* pointers.c: the forms for which form_is_pointer(). Each function does nothing with null. */
void pointer_allocate_native(Marshaller *marshaller, Pair pair); /* Enough zeroes for the managed value. */
void pointer_allocate_managed(Marshaller *marshaller, Pair pair);
void pointer_fill_native(Marshaller *marshaller, Pair pair); /* These two change no pointer and no reference. */
void pointer_fill_managed(Marshaller *marshaller, Pair pair);
void pointer_release(Marshaller *marshaller, Pair pair);

/* Tells a custom marshaler of a value that is done with. */
void pointer_discard_managed(Marshaller *marshaller, Pair pair);
