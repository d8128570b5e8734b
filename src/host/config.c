#include "host/config.h"

#include "base/check.h"
#include "base/file.h"
#include "types/core.h"
#include "vm/invoke.h"

#include <string.h>
#include <unistd.h>

static const char base_framework[] = "Microsoft.NETCore.App";

/* What the runtime does not have. With these off, the class library takes its other paths. */
static const char *const absent_features[] = {
    "System.Diagnostics.Tracing.EventSource.IsSupported",
    "System.Runtime.CompilerServices.RuntimeFeature.IsDynamicCodeSupported",
};

typedef struct {
    const char *path;
    json_t *options;
    const Framework *installed;
} Config;

static const char *member_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

/* The environment overrides the reference's own policy, and that the file's. */
static bool may_roll_to_new_major(const Config *config, const json_t *reference)
{
    const char *policies[] = {getenv("DOTNET_ROLL_FORWARD"), member_text(reference, "rollForward"),
                              member_text(config->options, "rollForward")};
    for (size_t i = 0; i < COUNT_OF(policies); i++)
        if (policies[i] && *policies[i])
            return strcasecmp(policies[i], "Major") == 0 || strcasecmp(policies[i], "LatestMajor") == 0;
    return false;
}

static bool check_framework(const Config *config, const json_t *reference, Error *error)
{
    const char *name = member_text(reference, "name"), *text = member_text(reference, "version");
    Version wanted, installed = config->installed->version;
    if (!name || !text || !version_parse(text, &wanted))
        return error_set(error, ERROR_BAD_IMAGE, "'%s' names a framework without a name and a version such as 10.0.0",
                         config->path);
    if (strcmp(name, base_framework) != 0)
        return error_set(error, ERROR_NOT_SUPPORTED, "'%s' asks for the framework %s, and vitro supports only %s",
                         config->path, name, base_framework);
    bool is_older = wanted.major < DOTNET_MAJOR;
    if (is_older ? !may_roll_to_new_major(config, reference) : wanted.major > DOTNET_MAJOR || wanted.minor > 0)
        return error_set(error, ERROR_NOT_SUPPORTED,
                         "'%s' asks for the framework .NET %s, and vitro supports only .NET %d.0; build the program "
                         "for net%d.0%s",
                         config->path, text, DOTNET_MAJOR, DOTNET_MAJOR,
                         is_older ? ", or set DOTNET_ROLL_FORWARD=Major" : "");
    if (wanted.major == installed.major && wanted.patch > installed.patch)
        return error_set(error, ERROR_FILE_NOT_FOUND,
                         "'%s' asks for the framework .NET %s, and the newest one found is '%s'; install a newer one",
                         config->path, text, config->installed->directory);
    return true;
}

/* A self-contained program lists `includedFrameworks`. It runs on the installed framework like any other. */
static bool check_frameworks(const Config *config, Error *error)
{
    static const char *const lists[] = {"frameworks", "includedFrameworks"};
    const json_t *single = json_object_get(config->options, "framework");
    if (single && !check_framework(config, single, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const json_t *list = json_object_get(config->options, lists[i]);
        for (size_t j = 0; j < json_array_size(list); j++)
            if (!check_framework(config, json_array_get(list, j), error))
                return false;
    }
    return true;
}

static json_t *parse(const char *path, Error *error)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (access(path, F_OK) != 0)
        return json_object();
    Text text = {0};
    if (!file_read(path, &text, error))
        return NULL;
    size_t skipped = strncmp(text.bytes, byte_order_mark, strlen(byte_order_mark)) == 0 ? strlen(byte_order_mark) : 0;
    json_error_t fault;
    json_t *document = json_loadb(text.bytes + skipped, text.length - skipped, 0, &fault);
    if (!document)
        error_set(error, ERROR_BAD_IMAGE, "'%s' is not valid JSON: line %d: %s", path, fault.line, fault.text);
    free(text.bytes);
    return document;
}

static json_t *gather_properties(const json_t *options, const char *assembly)
{
    json_t *properties = json_object();
    json_object_update(properties, json_object_get(options, "configProperties"));
    for (size_t i = 0; i < COUNT_OF(absent_features); i++)
        json_object_set_new(properties, absent_features[i], json_false());
    size_t through_slash = (size_t)(basename(assembly) - assembly);
    json_object_set_new(properties, "APP_CONTEXT_BASE_DIRECTORY", json_stringn_nocheck(assembly, through_slash));
    json_object_set_new(properties, "RUNTIME_IDENTIFIER", json_string("linux-x64"));
    return properties;
}

json_t *config_read(const char *assembly, const Framework *framework, Error *error)
{
    char *path = text_printf("%.*s.runtimeconfig.json", (int)(path_extension(assembly) - assembly), assembly);
    json_t *document = parse(path, error), *properties = NULL;
    Config config = {path, json_object_get(document, "runtimeOptions"), framework};
    if (document && check_frameworks(&config, error))
        properties = gather_properties(config.options, assembly);
    json_decref(document);
    free(path);
    return properties;
}

/* Every property is a string to CoreLib: any other value is written as it is in JSON. */
static uint16_t *value_to_utf16(const json_t *value)
{
    if (json_is_string(value))
        return text_to_utf16(json_string_value(value), json_string_length(value), NULL);
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
    uint16_t *units = text_to_utf16(text, strlen(text), NULL);
    free(text);
    return units;
}

bool config_apply(json_t *properties, Error *error)
{
    size_t size = json_object_size(properties);
    uint16_t **names = memory_allocate(2 * size * sizeof(uint16_t *)), **values = names + size;
    int32_t count = 0;
    for (void *item = json_object_iter(properties); item; item = json_object_iter_next(properties, item), count++) {
        names[count] = text_to_utf16(json_object_iter_key(item), json_object_iter_key_len(item), NULL);
        values[count] = value_to_utf16(json_object_iter_value(item));
    }
    bool succeeded =
        invoke(core_method("System.AppContext", "Setup", 3), (void *[]){&names, &values, &count}, NULL, error);
    for (size_t i = 0; i < 2 * size; i++)
        free(names[i]);
    free(names);
    return succeeded;
}
