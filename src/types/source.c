#include "types/source.h"

#include "metadata/attribute.h"
#include "metadata/pdb.h"
#include "types/loader.h"

typedef struct Symbols {
    Image *pdb;   /* Or NULL. */
    char **files; /* By row of the Document table; each is made when first needed. */
} Symbols;

static void set_symbols(Assembly *assembly, Image *pdb_or_null)
{
    Symbols symbols = {.pdb = pdb_or_null};
    if (symbols.pdb)
        symbols.files = near_allocate((image_row_count(symbols.pdb, TABLE_DOCUMENT) + 1) * sizeof(char *));
    assembly->details->symbols = loader_keep(&symbols, sizeof symbols);
}

static const Symbols *symbols_of(Assembly *assembly)
{
    loader_lock();
    if (!assembly->details->symbols)
        set_symbols(assembly, pdb_open(assembly->image));
    loader_unlock();
    return assembly->details->symbols;
}

void assembly_give_pdb(Assembly *assembly, Blob bytes)
{
    Error ignored = {0};
    loader_lock();
    bool has_pdb = assembly->details->symbols && assembly->details->symbols->pdb;
    Image *pdb = has_pdb ? NULL : image_from_bytes(bytes, "", &ignored);
    if (pdb)
        set_symbols(assembly, pdb);
    loader_unlock();
    error_clear(&ignored);
}

const Image *assembly_pdb(Assembly *assembly)
{
    return symbols_of(assembly)->pdb;
}

/* DebuggableAttribute's argument is its DebuggingModes, or two bools of which the second lies in the same place. */
bool assembly_is_debug(const Assembly *assembly)
{
    enum { DISABLE_OPTIMIZATIONS = 0x100 };
    Token attribute =
        attribute_find(assembly->image, token_make(TABLE_ASSEMBLY, 1), "System.Diagnostics", "DebuggableAttribute");
    Cursor modes = cursor_of(attribute_arguments(assembly->image, attribute));
    return cursor_u32(&modes) & DISABLE_OPTIMIZATIONS;
}

bool method_source_position(const Method *method, uint32_t offset, SourcePosition *position)
{
    if (!method->token)
        return false;
    const Symbols *symbols = symbols_of(method->owner->assembly);
    SequencePoint point;
    if (!symbols->pdb || !pdb_find_point(symbols->pdb, method->token, offset, &point) ||
        !image_has(symbols->pdb, point.document))
        return false;
    char **file = &symbols->files[token_row(point.document)];
    loader_lock();
    if (!*file)
        *file = pdb_document_name(symbols->pdb, point.document);
    loader_unlock();
    *position = (SourcePosition){*file, point.line, point.column};
    return true;
}
