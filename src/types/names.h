/* types/names.h: types and methods by name, as reflection writes them. */
#pragma once

#include "base/text.h"
#include "types/method.h"

/* CoreLib's TypeNameFormatFlags. NAME_NAMESPACE alone gives Type.ToString(). */
enum { NAME_NAMESPACE = 0x1, NAME_FULL_INSTANTIATION = 0x2, NAME_ASSEMBLY = 0x4 };

/* Whether its name is too long to write. As another type's argument, it is written "...". */
bool type_is_vast(const Type *type);

void type_append_name(Text *text, const Type *type, unsigned format);

/* The caller frees these. */
char *type_name(const Type *type);       /* System.Collections.Generic.List`1[System.Int32] */
char *type_short_name(const Type *type); /* The same without its enclosing types, as some messages have it. */
char *type_bare_name(const Type *type);  /* And without its arguments. */
char *method_name(const Method *method); /* Namespace.Type::Method[Arguments] */
char *method_name_with_parameters(const Method *method); /* Namespace.Type.Method(Int32) */

/* "Void Owner.Name(Int32, System.String)", as CoreCLR's messages have it, from a signature in `assembly`. */
void signature_append_member(Text *text, const Assembly *assembly, Blob signature, const Type *owner, const char *name);
