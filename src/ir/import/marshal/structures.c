/* Marshal.StructureToPtr and its kin. CoreLib clears the native memory and releases it after a failure, and leaves the
 * fields to three stubs. It asks for those of a class by an internal call, and reaches those of a struct through the
 * intrinsics of StructureMarshaler<T>. */
#include "ir/import/intrinsics/intrinsics.h"
#include "ir/import/marshal/marshaller.h"
#include "ir/stubs.h"

void emit_structure_stub(Importer *importer, const Method *stub)
{
    const Slot *slots = importer->frame->slots;
    Marshaller marshaller = marshaller_start(importer, NULL);
    marshaller.cleanup_list = slots[2].value.operand;
    Pair pair = {native_structure_of(stub->owner, importer->error), slots[0].value.operand,
                 .native = slots[1].value.operand};
    if (!pair.form)
        import_fail(importer);
    switch (stub_of(stub)->kind) {
    case STUB_TO_NATIVE: marshal_to_native(&marshaller, pair); break;
    case STUB_TO_MANAGED: marshal_to_managed(&marshaller, pair); break;
    default: marshal_release(&marshaller, pair);
    }
}

static bool call_stub(Importer *importer, const Method *method, StubKind kind)
{
    call_method(importer, stub_for_structure(kind, loaded_type(importer, method->owner->arguments.items[0])));
    return true;
}

static bool expand_to_native(Importer *importer, Method *method)
{
    return call_stub(importer, method, STUB_TO_NATIVE);
}

static bool expand_to_managed(Importer *importer, Method *method)
{
    return call_stub(importer, method, STUB_TO_MANAGED);
}

static bool expand_release(Importer *importer, Method *method)
{
    return call_stub(importer, method, STUB_RELEASE_NATIVE);
}

const Intrinsic structure_marshaler_intrinsics[] = {
    {"ConvertToUnmanagedCore", expand_to_native},
    {"ConvertToManaged", expand_to_managed},
    {"FreeCore", expand_release},
    {0},
};
