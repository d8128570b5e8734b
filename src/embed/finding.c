/* embed/finding.c: assemblies by path, and types and methods by their names in C#. */
#include "base/file.h"
#include "base/text.h"
#include "embed/entrance.h"
#include "inspect/names/spelling.h"
#include "inspect/names/type_search.h"
#include "types/names.h"
#include "vm/invoke.h"

#include <stdlib.h>
#include <string.h>

static Assembly *load(const char *path, Error *error)
{
    char *resolved = file_resolve(path, error);
    Assembly *assembly = resolved ? assembly_load_path(resolved, error) : NULL;
    free(resolved);
    return assembly;
}

VitroError *vitro_load(const char *path, VitroAssembly **assembly)
{
    VISIT(GIVEN(path) && GIVEN(assembly) && (*assembly = (VitroAssembly *)load(path, error)));
}

VitroError *vitro_find_type(VitroAssembly *assembly, const char *name, VitroType **type)
{
    VISIT(GIVEN(assembly) && GIVEN(name) && GIVEN(type) &&
          (*type = (VitroType *)type_search((Assembly *)assembly, name, error)));
}

/* "Add(string, ref int)". The caller frees it. NULL if a parameter's type is missing. */
static char *spell_overload(Method *method)
{
    Error ignored = {0};
    const Signature *signature = method_signature(method, &ignored);
    error_clear(&ignored);
    if (!signature)
        return NULL;
    Text text = {0};
    text_format(&text, "%s(", method->name);
    for (uint32_t index = 0; index < signature->parameters.count; index++) {
        char *parameter = spell_type(signature->parameters.items[index]);
        text_format(&text, "%s%s", index ? ", " : "", parameter);
        free(parameter);
    }
    text_append(&text, ")");
    return text_take(&text);
}

static bool is_same_but_for_spaces(const char *left, const char *right)
{
    for (;; left++, right++) {
        left += strspn(left, " ");
        right += strspn(right, " ");
        if (*left != *right || !*left)
            return *left == *right;
    }
}

typedef struct {
    const char *wanted;
    Method *found;
    uint32_t match_count;
    Text overloads; /* All that have the name, for a message. */
} Search;

static void search_in(Type *type, Search *search)
{
    size_t length = strcspn(search->wanted, "( ");
    for (uint32_t index = 0; index < type_method_count(type); index++) {
        Method *method = type_method_at(type, index);
        bool has_name = strncmp(method->name, search->wanted, length) == 0 && !method->name[length];
        char *overload = has_name && !method->arguments.count ? spell_overload(method) : NULL;
        if (!overload)
            continue;
        text_format(&search->overloads, "%s%s", search->overloads.length ? ", " : "", overload);
        if (!search->wanted[length] || is_same_but_for_spaces(overload, search->wanted)) {
            search->found = method;
            search->match_count++;
        }
        free(overload);
    }
}

static void explain(const Type *type, const Search *search, Error *error)
{
    char *owner = type_name(type);
    if (search->match_count)
        error_set(error, ERROR_AMBIGUOUS_MATCH, "'%s' has several methods '%s'; name one of: %s", owner, search->wanted,
                  search->overloads.bytes);
    else if (search->overloads.length)
        error_set(error, ERROR_MISSING_METHOD, "'%s' has no method '%s'; it has: %s", owner, search->wanted,
                  search->overloads.bytes);
    else
        error_set(error, ERROR_MISSING_METHOD, "'%s' has no method '%s' that is not generic.", owner, search->wanted);
    free(owner);
}

/* As in C#, a derived class's methods hide those of its bases, and constructors are not inherited. */
static Method *find_method(Type *type, const char *name, Error *error)
{
    Search search = {.wanted = name};
    for (Type *owner = type; owner && !search.match_count; owner = *name == '.' ? NULL : owner->parent)
        search_in(owner, &search);
    if (search.match_count != 1)
        explain(type, &search, error);
    free(search.overloads.bytes);
    return search.match_count == 1 && module_initialize(search.found->owner->assembly, error) ? search.found : NULL;
}

VitroError *vitro_find_method(VitroType *type, const char *name, VitroMethod **method)
{
    VISIT(GIVEN(type) && GIVEN(name) && GIVEN(method) &&
          (*method = (VitroMethod *)find_method((Type *)type, name, error)));
}
