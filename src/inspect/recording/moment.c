#include "inspect/recording/moment.h"

#include "inspect/names/generated_names.h"

#include <string.h>

static void reach(Ids *found, bool *is_found, uint32_t id)
{
    if (!is_found[id]) {
        is_found[id] = true;
        VECTOR_PUSH(found, id);
    }
}

static void reach_leaves(Ids *found, bool *is_found, const Thing *thing, uint32_t first, uint32_t count)
{
    for (uint32_t index = first; index < first + count; index++) {
        const Leaf *leaf = thing_leaf(thing, index);
        if (leaf && leaf->shape->kind == SHAPE_REFERENCE)
            reach(found, is_found, (uint32_t)thing->values[index]);
        else if (leaf && leaf->shape->kind == SHAPE_POINTER)
            reach(found, is_found, target_unpack(thing->values[index]).id);
    }
}

/* Breadth first from the frames and statics. Unless `is_strict`, only by way of what is shown. */
static Ids search(const Moment *moment, bool *is_found, bool is_strict)
{
    Ids found = {0};
    reach(&found, is_found, 0);
    VECTOR_EACH (id, &moment->frames)
        reach(&found, is_found, *id);
    VECTOR_EACH (id, &moment->statics)
        reach(&found, is_found, *id);
    for (size_t index = 0; index < found.count; index++) {
        const Thing *thing = thing_at(found.items[index]);
        if (is_strict)
            VECTOR_EACH (held, &thing->holds)
                reach(&found, is_found, *held);
        if (!thing->shape)
            continue; /* The library. */
        if (is_strict || thing->shape->kind != SHAPE_STATICS) {
            reach_leaves(&found, is_found, thing, 0, thing->value_count);
            continue;
        }
        VECTOR_EACH (member, &thing->shape->members)
            if (!member->is_hidden)
                reach_leaves(&found, is_found, thing, member->first_leaf, (uint32_t)member->shape->leaves.count);
    }
    return found;
}

/* A callee's id is higher than its caller's. */
static int compare_frames(const void *a, const void *b)
{
    uint32_t first = *(const uint32_t *)a, second = *(const uint32_t *)b;
    int64_t threads[] = {thing_at(first)->thread, thing_at(second)->thread};
    if (threads[0] == threads[1])
        return first < second ? 1 : -1;
    return threads[0] == recording.thread || (threads[1] != recording.thread && threads[0] < threads[1]) ? -1 : 1;
}

Moment moment_take(void)
{
    size_t count = recording.things.count;
    Moment moment = {.is_reachable = memory_allocate(count)};
    for (uint32_t id = 1; id < count; id++)
        if (!thing_at(id)->is_gone && (thing_at(id)->method || thing_at(id)->shape->kind == SHAPE_STATICS))
            VECTOR_PUSH(thing_at(id)->method ? &moment.frames : &moment.statics, id);
    VECTOR_SORT(&moment.frames, compare_frames);
    free(search(&moment, moment.is_reachable, true).items);

    bool *is_shown = memory_allocate(count);
    Ids shown = search(&moment, is_shown, false);
    for (uint32_t id = 1; id < count; id++)
        if (!thing_at(id)->is_gone && thing_at(id)->is_made_by_user)
            reach(&shown, is_shown, id);
    VECTOR_EACH (id, &shown)
        if (thing_at(*id)->object)
            VECTOR_PUSH(&moment.objects, *id);
    VECTOR_FREE(&shown);
    free(is_shown);
    return moment;
}

void moment_free(Moment *moment)
{
    VECTOR_FREE(&moment->frames);
    VECTOR_FREE(&moment->statics);
    VECTOR_FREE(&moment->objects);
    free(moment->is_reachable);
}

bool frame_position(const Thing *frame, SourcePosition *position)
{
    const SequencePoint *point = user_method_point(frame->method, frame->offset);
    return point && method_source_position(frame->method->method, point->offset, position);
}

bool hoisted_is_unassigned(const Thing *thing, uint32_t first, const Shape *shape)
{
    size_t count = 0;
    VECTOR_EACH (leaf, &thing->unassigned)
        count += *leaf - first < shape->leaves.count && !thing->values[*leaf];
    return count && count == shape->leaves.count && !type_is_closure(shape->type);
}

uint32_t array_recorded_length(const Thing *array)
{
    return array->data_size / array->shape->size;
}

void array_append_index(Text *text, const Thing *array, uint32_t index)
{
    uint32_t rank = array->bounds ? array->shape->type->rank : 1;
    uint64_t stride = array->length;
    for (uint32_t dimension = 0; dimension < rank; dimension++) {
        stride /= array->bounds ? (uint32_t)array->bounds[dimension] : array->length;
        text_format(text, dimension ? ", %d" : "[%d",
                    (int)(index / stride) + (array->bounds ? array->bounds[rank + dimension] : 0));
        index %= stride;
    }
    text_append(text, "]");
}

/* A struct and its first field have one address, so the pointer's type decides between them. */
static void append_path(Text *text, const Shape *shape, uint32_t offset, const Shape *pointer, const char *dot)
{
    if (offset == 0 && shape->kind != SHAPE_STATICS && shape->type == pointer->type->element)
        return;
    VECTOR_EACH (member, &shape->members) {
        if (offset - member->offset >= member->shape->size)
            continue;
        if (shape->kind != SHAPE_BOX)
            text_format(text, "%s%s", *member->name == '[' ? "" : dot, member->name);
        append_path(text, member->shape, offset - member->offset, pointer, ".");
        return;
    }
}

void target_append_name(Text *text, Target target, const Shape *pointer)
{
    const Thing *thing = thing_at(target.id);
    const Shape *shape = thing->shape;
    if (thing->object)
        text_format(text, "#%u", thing->number);
    else if (!thing->method)
        text_append(text, thing->owner ? "stack memory" : shape->name);
    if (shape->kind == SHAPE_STRING) {
        text_format(text, "[%zu]", target.offset / sizeof(uint16_t));
    } else if (shape->kind == SHAPE_ARRAY && target.offset / shape->size < thing->length) {
        array_append_index(text, thing, target.offset / shape->size);
        append_path(text, shape->members.items[0].shape, target.offset % shape->size, pointer, ".");
    } else if (shape->kind != SHAPE_ARRAY) {
        append_path(text, shape, target.offset, pointer, thing->method ? "" : ".");
    }
    if (thing->method)
        text_format(text, " in %s", shape->name);
}
