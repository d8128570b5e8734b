#include "gc/control.h"
#include "inspect/recording/moment.h"
#include "report/show/leaf_text.h"
#include "report/show/moment.h"

#include <inttypes.h>

static json_t *json_from_built(Text *text)
{
    json_t *string = json_stringn(text->bytes, text->length);
    string = string ? string : json_from_text(text->bytes);
    free(text_take(text));
    return string;
}

static json_t *leaf_json(const Shape *shape, uint64_t bits)
{
    Text text = {0};
    leaf_text_append(&text, shape, bits);
    return json_from_built(&text);
}

static json_t *describe_fields(const Shape *shape, const Thing *thing, uint32_t first);

static void set_pointer(json_t *value, const Shape *shape, uint64_t bits)
{
    Target target = target_unpack(bits);
    Text name = {0};
    if (!target.id) {
        json_object_set_new(value, bits ? "value" : "ref", bits ? leaf_json(shape, bits) : json_null());
        return;
    }
    target_append_name(&name, target, shape);
    json_t *place = json_from_built(&name);
    if (thing_at(target.id)->object)
        json_object_set_new(value, "ref", json_integer(thing_at(target.id)->number));
    else
        json_object_set(value, "value", place);
    json_object_set_new(value, "target", place);
}

static void set_contents(json_t *value, const Shape *shape, const Thing *thing, uint32_t first)
{
    const uint64_t *values = thing->values + first;
    if (!shape_is_leaf(shape))
        json_object_set_new(value, "fields", describe_fields(shape, thing, first));
    else if (shape->kind == SHAPE_REFERENCE)
        json_object_set_new(value, "ref", *values ? json_integer(thing_at((uint32_t)*values)->number) : json_null());
    else if (shape->kind == SHAPE_POINTER)
        set_pointer(value, shape, *values);
    else
        json_object_set_new(value, "value", leaf_json(shape, *values));
}

/* The thing is NULL for a variable that has not been assigned. */
static json_t *describe_value(json_t *name, const Shape *shape, const Thing *thing_or_null, uint32_t first)
{
    json_t *value = json_pack("{s:o,s:o}", "name", name, "type", json_from_text(shape->name));
    if (thing_or_null && !hoisted_is_unassigned(thing_or_null, first, shape))
        set_contents(value, shape, thing_or_null, first);
    else
        json_object_update_new(value, json_pack("{s:s,s:b}", "value", "unassigned", "assigned", false));
    return value;
}

static json_t *describe_fields(const Shape *shape, const Thing *thing, uint32_t first)
{
    json_t *fields = json_array();
    VECTOR_EACH (member, &shape->members)
        if (!member->is_hidden)
            json_array_append_new(
                fields, describe_value(json_from_text(member->name), member->shape, thing, first + member->first_leaf));
    return fields;
}

static json_t *describe_frame(const Thing *frame)
{
    json_t *variables = json_array();
    VECTOR_EACH (member, &frame->shape->members) {
        VariableState state = variable_state(frame, (size_t)(member - frame->shape->members.items));
        if (state != VARIABLE_ABSENT)
            json_array_append_new(variables,
                                  describe_value(json_from_text(member->name), member->shape,
                                                 state == VARIABLE_ASSIGNED ? frame : NULL, member->first_leaf));
    }
    SourcePosition position = {0};
    frame_position(frame, &position);
    return json_pack("{s:o,s:o,s:i,s:i,s:o}", "method", json_from_text(frame->shape->name), "file",
                     json_from_text(position.file), "line", position.line, "library_callers",
                     frame->callers ? frame->callers->count : 0, "variables", variables);
}

static json_t *describe_threads(const Moment *moment)
{
    json_t *threads = json_array(), *frames = NULL;
    VECTOR_EACH (id, &moment->frames) {
        const Thing *frame = thing_at(*id);
        if (!frames || frame->thread != thing_at(id[-1])->thread)
            json_array_append_new(threads,
                                  json_pack("{s:i,s:o}", "id", frame->thread, "frames", frames = json_array()));
        json_array_append_new(frames, describe_frame(frame));
    }
    return threads;
}

static json_t *describe_statics(const Moment *moment)
{
    json_t *statics = json_array();
    VECTOR_EACH (id, &moment->statics) {
        const Thing *block = thing_at(*id);
        VECTOR_EACH (member, &block->shape->members) {
            Text name = {0};
            if (member->is_hidden)
                continue;
            text_format(&name, "%s.%s", block->shape->name, member->name);
            json_array_append_new(statics,
                                  describe_value(json_from_built(&name), member->shape, block, member->first_leaf));
        }
    }
    return statics;
}

static json_t *describe_elements(const Thing *array)
{
    json_t *elements = json_array();
    for (uint32_t index = 0; index < array_recorded_length(array); index++) {
        Text name = {0};
        array_append_index(&name, array, index);
        json_array_append_new(elements, describe_value(json_from_built(&name), array->shape->members.items[0].shape,
                                                       array, index * (uint32_t)array->shape->leaves.count));
    }
    return elements;
}

static json_t *describe_object(uint32_t id, bool is_reachable)
{
    const Thing *thing = thing_at(id);
    const Shape *shape = thing->shape;
    Text address = {0};
    text_format(&address, "%#" PRIxPTR, (uintptr_t)thing->object);
    json_t *object =
        json_pack("{s:i,s:o,s:I,s:o,s:i,s:b,s:b}", "id", thing->number, "type", json_from_text(shape->name), "size",
                  (json_int_t)thing->size, "address", json_from_built(&address), "generation",
                  thing->generation < 0 ? GC_OLDEST_GENERATION : thing->generation, "boxed", shape->kind == SHAPE_BOX,
                  "reachable", is_reachable);
    if (thing->generation < 0)
        json_object_set_new(object, "immortal", json_true());
    if (shape->kind == SHAPE_ARRAY || shape->kind == SHAPE_STRING)
        json_object_set_new(object, "length", json_integer(thing->length));
    if (shape->kind == SHAPE_ARRAY)
        json_object_set_new(object, "fields", describe_elements(thing));
    else
        set_contents(object, shape->kind == SHAPE_OBJECT ? shape : shape->members.items[0].shape, thing, 0);
    return object;
}

/* An object takes a line, so that no tree of the whole heap is ever held. */
void moment_write_json(Text *text)
{
    Moment moment = moment_take();
    text_append(text, "{\"format\": 1,\n\"threads\": ");
    json_append(text, describe_threads(&moment), JSON_INDENT(1));
    text_append(text, ",\n\"statics\": ");
    json_append(text, describe_statics(&moment), JSON_INDENT(1));
    text_append(text, ",\n\"heap\": [");
    VECTOR_EACH (id, &moment.objects) {
        text_append(text, id == moment.objects.items ? "\n " : ",\n ");
        json_append(text, describe_object(*id, moment.is_reachable[*id]), 0);
    }
    text_append(text, "\n]}\n");
    moment_free(&moment);
}
