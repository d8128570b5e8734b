/* report/profile/pprof.c: a profile for pprof: gzip over the messages of pprof.proto. A stack ends at the user's line;
 * the type, the kind and the library method are its labels. */
#include "base/check.h"
#include "report/profile/reports.h"

#include <pprof.pb-c.h>
#include <string.h>
#include <zlib.h>

enum { MAPPING = 1, LABELS = 3 };

/* The names are those of Go's heap profiles, so pprof's own options such as -alloc_objects work. */
static const struct {
    const char *name, *unit, *key;
} measures[] = {
    {"alloc_objects", "count", "count"},       {"alloc_space", "bytes", "bytes"},
    {"survived_objects", "count", "survived"}, {"survived_space", "bytes", "survived_bytes"},
    {"inuse_objects", "count", "alive"},       {"inuse_space", "bytes", "alive_bytes"},
};

typedef struct {
    Arena arena;
    const json_t *document;
    Pprof__Profile profile;
    VECTOR(char *) strings;
    json_t *string_indices, *function_ids;
} Builder;

#define NEW_MESSAGE(builder, T, initial) memcpy(ARENA_NEW(&(builder)->arena, T), &(T)initial, sizeof(T))
#define NEW_LIST(builder, T, count) ARENA_ARRAY(&(builder)->arena, T *, count)

static int64_t intern(Builder *builder, const char *text)
{
    if (!json_object_get(builder->string_indices, text)) {
        json_object_set_new(builder->string_indices, text, json_integer((json_int_t)builder->strings.count));
        VECTOR_PUSH_IN(&builder->arena, &builder->strings, (char *)text);
    }
    return number_in(builder->string_indices, text);
}

static uint64_t function_id(Builder *builder, const char *name, const char *file)
{
    Pprof__Profile *profile = &builder->profile;
    char *key = text_printf("%s\n%s", name, file);
    if (!json_object_get(builder->function_ids, key)) {
        Pprof__Function *function = NEW_MESSAGE(builder, Pprof__Function, PPROF__FUNCTION__INIT);
        profile->functions[profile->n_functions++] = function;
        function->id = profile->n_functions;
        function->name = intern(builder, name);
        function->file = intern(builder, file);
        json_object_set_new(builder->function_ids, key, json_integer((json_int_t)function->id));
    }
    uint64_t id = (uint64_t)number_in(builder->function_ids, key);
    free(key);
    return id;
}

static void add_location(Builder *builder, const char *method, const char *file, int64_t line)
{
    Pprof__Profile *profile = &builder->profile;
    Pprof__Location *location = NEW_MESSAGE(builder, Pprof__Location, PPROF__LOCATION__INIT);
    profile->locations[profile->n_locations++] = location;
    location->id = profile->n_locations;
    location->mapping = MAPPING;
    location->n_lines = 1;
    location->lines = NEW_LIST(builder, Pprof__Line, 1);
    location->lines[0] = NEW_MESSAGE(builder, Pprof__Line, PPROF__LINE__INIT);
    location->lines[0]->function = function_id(builder, method, file);
    location->lines[0]->line = line;
}

/* A frame's id is one more than its index. The last is for what no line made. */
static void add_locations(Builder *builder)
{
    size_t count = json_array_size(json_object_get(builder->document, "frames")) + 1;
    builder->profile.locations = NEW_LIST(builder, Pprof__Location, count);
    builder->profile.functions = NEW_LIST(builder, Pprof__Function, count);
    EACH_IN (frame, builder->document, "frames")
        add_location(builder, text_in(frame, "method"), text_in(frame, "file"), number_in(frame, "line"));
    add_location(builder, "[outside your code]", "", 0);
}

static const json_t *item_named_by(const Builder *builder, const char *list, const json_t *object, const char *key)
{
    const json_t *index = json_object_get(object, key);
    return json_is_integer(index)
               ? json_array_get(json_object_get(builder->document, list), (size_t)json_integer_value(index))
               : NULL;
}

static void set_stack(Builder *builder, Pprof__Sample *sample, const json_t *path)
{
    VECTOR(uint64_t) stack = {0};
    for (const json_t *call = item_named_by(builder, "calls", path, "call"); call;
         call = item_named_by(builder, "calls", call, "caller"))
        VECTOR_PUSH_IN(&builder->arena, &stack, (uint64_t)number_in(call, "frame") + 1);
    if (!stack.count)
        VECTOR_PUSH_IN(&builder->arena, &stack, builder->profile.n_locations);
    sample->locations = stack.items;
    sample->n_locations = stack.count;
}

static void add_label(Builder *builder, Pprof__Sample *sample, const json_t *site, const char *key)
{
    if (!*text_in(site, key))
        return;
    Pprof__Label *label = sample->labels[sample->n_labels++] = NEW_MESSAGE(builder, Pprof__Label, PPROF__LABEL__INIT);
    label->key = intern(builder, key);
    label->text = intern(builder, text_in(site, key));
}

static Pprof__Sample *sample_of(Builder *builder, const json_t *path)
{
    Pprof__Sample *sample = NEW_MESSAGE(builder, Pprof__Sample, PPROF__SAMPLE__INIT);
    set_stack(builder, sample, path);
    sample->values = ARENA_ARRAY(&builder->arena, int64_t, COUNT_OF(measures));
    for (; sample->n_values < COUNT_OF(measures); sample->n_values++)
        sample->values[sample->n_values] = number_in(path, measures[sample->n_values].key);
    const json_t *site = item_named_by(builder, "sites", path, "site");
    sample->labels = NEW_LIST(builder, Pprof__Label, LABELS);
    add_label(builder, sample, site, "type");
    add_label(builder, sample, site, "kind");
    add_label(builder, sample, site, "library");
    return sample;
}

/* The mapping tells pprof that it need look for no executable. */
static void add_header(Builder *builder)
{
    Pprof__Profile *profile = &builder->profile;
    intern(builder, "");
    profile->measures = NEW_LIST(builder, Pprof__Measure, COUNT_OF(measures));
    for (; profile->n_measures < COUNT_OF(measures); profile->n_measures++) {
        Pprof__Measure *measure = NEW_MESSAGE(builder, Pprof__Measure, PPROF__MEASURE__INIT);
        measure->name = intern(builder, measures[profile->n_measures].name);
        measure->unit = intern(builder, measures[profile->n_measures].unit);
        profile->measures[profile->n_measures] = measure;
    }
    profile->default_measure = intern(builder, "alloc_space");
    profile->duration_nanoseconds =
        (int64_t)((uint64_t)number_in(json_object_get(builder->document, "total"), "microseconds") * 1000);
    Pprof__Mapping *mapping = NEW_MESSAGE(builder, Pprof__Mapping, PPROF__MAPPING__INIT);
    mapping->id = MAPPING;
    mapping->file = intern(builder, text_in(builder->document, "program"));
    mapping->has_functions = mapping->has_files = mapping->has_lines = true;
    profile->mappings = NEW_LIST(builder, Pprof__Mapping, 1);
    profile->mappings[profile->n_mappings++] = mapping;
    profile->comments =
        ARENA_ARRAY(&builder->arena, int64_t, json_array_size(json_object_get(builder->document, "notes")));
    EACH_IN (note, builder->document, "notes")
        if (json_is_string(note))
            profile->comments[profile->n_comments++] = intern(builder, json_string_value(note));
}

static Text gzip(uint8_t *bytes, size_t size)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16 };
    z_stream stream = {.next_in = bytes, .avail_in = (uInt)size};
    CHECK(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) ==
              Z_OK,
          "out of memory for compressing");
    Text packed = {.capacity = deflateBound(&stream, size)};
    stream.next_out = (uint8_t *)(packed.bytes = memory_allocate(packed.capacity));
    stream.avail_out = (uInt)packed.capacity;
    CHECK(deflate(&stream, Z_FINISH) == Z_STREAM_END, "compressing failed");
    packed.length = stream.total_out;
    deflateEnd(&stream);
    return packed;
}

Text profile_pprof(const json_t *document)
{
    Builder builder = {.document = document,
                       .profile = PPROF__PROFILE__INIT,
                       .string_indices = json_object(),
                       .function_ids = json_object()};
    Pprof__Profile *profile = &builder.profile;
    add_header(&builder);
    add_locations(&builder);
    profile->samples = NEW_LIST(&builder, Pprof__Sample, json_array_size(json_object_get(document, "paths")));
    EACH_IN (path, document, "paths")
        profile->samples[profile->n_samples++] = sample_of(&builder, path);
    profile->strings = builder.strings.items;
    profile->n_strings = builder.strings.count;

    uint8_t *bytes = arena_allocate(&builder.arena, pprof__profile__get_packed_size(profile));
    Text packed = gzip(bytes, pprof__profile__pack(profile, bytes));
    json_decref(builder.string_indices);
    json_decref(builder.function_ids);
    arena_free(&builder.arena);
    return packed;
}
