#include "host/main_method.h"

#include "base/text.h"
#include "types/core.h"
#include "types/resolve.h"
#include "vm/invoke.h"

#include <stdlib.h>
#include <string.h>

/* ECMA-335 II.15.4.1.2. The compiler wraps an async Main in one of these forms. */
static bool is_valid_main(const Method *main, const Signature *signature)
{
    TypeList parameters = signature->parameters;
    const Type *result = signature->result;
    return method_is_static(main) && main->arguments.count == 0 && main->owner->arguments.count == 0 &&
           (result == core.void_type || result == core.int32 || result == core.uint32) &&
           (parameters.count == 0 || (parameters.count == 1 && parameters.items[0] == type_vector_of(core.string)));
}

Method *main_method_find(Assembly *assembly, Error *error)
{
    Token token = assembly_entry_point(assembly);
    if (!token)
        error_set(error, ERROR_MISSING_METHOD, "'%s' is a library with no entry point; run a program that uses it",
                  assembly->path);
    Method *main = token ? resolve_method(&(Scope){.assembly = assembly}, token, error) : NULL;
    const Signature *signature = main ? method_signature(main, error) : NULL;
    if (signature && !is_valid_main(main, signature))
        error_set(error, ERROR_INVALID_PROGRAM, "the entry point of '%s' does not have the form of a Main",
                  assembly->path);
    return error_is_set(error) ? NULL : main;
}

bool main_method_make_arguments(const Assembly *assembly, char *const *arguments, int32_t count, Handle result,
                                Error *error)
{
    uint16_t **line = memory_allocate((1 + (size_t)count) * sizeof(uint16_t *)), **rest = line + 1;
    for (int32_t index = 0; index <= count; index++) {
        const char *word = index == 0 ? assembly->path : arguments[index - 1];
        line[index] = text_to_utf16(word, strlen(word), NULL);
    }
    bool succeeded = invoke(core_method("System.Environment", "InitializeCommandLineArgs", 3),
                            (void *[]){&line[0], &count, &rest}, result.slot, error);
    for (int32_t index = 0; index <= count; index++)
        free(line[index]);
    free(line);
    return succeeded;
}
