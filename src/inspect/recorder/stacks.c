/* The user's frames. Each keeps its thing's id in a variable of its own, so a walk ends at the first frame that it
 * knows: those beneath are as they were, unless a card says otherwise. */
#include "inspect/names/spelling.h"
#include "inspect/recorder/recorder.h"
#include "ir/async.h"
#include "types/assembly.h"

#include <string.h>

enum { MOST_STACK_ELEMENTS = 4096 };

typedef struct {
    StackFrame machine;
    UserMethod *method;
    uint32_t id;
    Callers callers;
    Ids blocks; /* The stack memory that its byrefs lead to. */
} Frame;

typedef VECTOR(Frame) Frames;

typedef struct {
    uint32_t thread;
    const uint8_t *low, *high;
    Frames frames;      /* Outermost first. */
    size_t first_stale; /* The frames from here on must be read. */
    bool is_at_step;    /* Its innermost frame is between two statements. */
    bool is_met;
} Stack;

static VECTOR(Stack) stacks;
static Frames met; /* During a walk, innermost first. */

UserMethod *frame_method(const StackFrame *frame)
{
    const Method *method = frame->code->method;
    if (method->owner->assembly->is_framework || frame->code->tier != TIER_BASELINE ||
        (frame->site && frame->site->in_filter))
        return NULL;
    UserMethod *user = user_method_find(method);
    return user && user->has_steps ? user : NULL;
}

static uint8_t *source_variable(const StackFrame *frame, uint32_t index)
{
    return (uint8_t *)frame->base + frame->code->variable_offsets[index];
}

static uint32_t *serial_of(const Frame *frame)
{
    return (uint32_t *)source_variable(&frame->machine, frame->method->serial);
}

static const uint8_t *address_of(const Frame *frame, const Variable *variable)
{
    const uint8_t *slot = source_variable(&frame->machine, variable->slot);
    return variable->is_indirect ? *(const uint8_t *const *)slot : slot;
}

/* The variables are laid end to end, which gives a pointer into any of them an offset. */
static const Shape *frame_shape(UserMethod *method)
{
    if (method->shape)
        return method->shape;
    Shape *shape = shape_new(SHAPE_FRAME, NULL, spell_method(method->method));
    VECTOR_EACH (variable, &method->variables) {
        const Shape *part = shape_of_value(variable->type);
        shape_add(shape, variable->name, part, shape->size, false);
        shape->size += part->size;
    }
    return method->shape = shape;
}

/* Walking */

static void add_caller(Callers *callers, Method *method)
{
    if (method->kind == METHOD_STUB)
        return;
    memmove(callers->methods + 1, callers->methods, (MOST_CALLERS_NAMED - 1) * sizeof(Method *));
    callers->methods[0] = method;
    callers->count++;
}

/* Fills `met`, up to and including the first frame that is known. */
static void meet_frames(const Thread *thread)
{
    met.count = 0;
    for (Transition *transition = thread->transition; transition; transition = transition->previous) {
        StackFrame machine;
        FRAMES_EACH (machine, &transition->link) {
            UserMethod *method = frame_method(&machine);
            if (method) {
                VECTOR_PUSH(&met, (Frame){.machine = machine, .method = method});
                if (*serial_of(&met.items[met.count - 1]))
                    return;
            } else if (met.count) {
                add_caller(&met.items[met.count - 1].callers, async_shown(machine.code->method));
            }
        }
    }
}

static void pop_to(Stack *stack, uint32_t id_or_none)
{
    while (stack->frames.count && stack->frames.items[stack->frames.count - 1].id != id_or_none) {
        Frame *frame = &stack->frames.items[--stack->frames.count];
        VECTOR_EACH (block, &frame->blocks)
            thing_end(*block);
        VECTOR_FREE(&frame->blocks);
        thing_end(frame->id);
    }
}

static void push(Stack *stack, Frame frame)
{
    const Shape *shape = frame_shape(frame.method);
    frame.id = *serial_of(&frame) = thing_new((Thing){
        .shape = shape,
        .value_count = (uint32_t)(shape->leaves.count + shape->members.count),
        .thread = stack->thread,
        .method = frame.method,
        .callers = frame.callers.count ? memory_duplicate(&frame.callers, sizeof(Callers)) : NULL,
    });
    VECTOR_PUSH(&stack->frames, frame);
}

static Stack *find_stack(uint32_t thread)
{
    VECTOR_EACH (stack, &stacks)
        if (stack->thread == thread)
            return stack;
    return NULL;
}

bool stacks_has_thread(uint32_t thread)
{
    return find_stack(thread) != NULL;
}

static void walk_thread(Thread *thread, void *is_at_step)
{
    meet_frames(thread);
    if (!met.count)
        return;
    Stack *stack = find_stack(thread->id);
    if (!stack) {
        VECTOR_PUSH(&stacks, (Stack){.thread = thread->id, .low = thread->stack_low, .high = thread->stack_high});
        stack = &stacks.items[stacks.count - 1];
    }
    stack->is_met = true;
    stack->is_at_step = thread == &current_thread && *(bool *)is_at_step;
    uint32_t known = *serial_of(&met.items[met.count - 1]);
    pop_to(stack, known);
    if (known)
        stack->frames.items[stack->frames.count - 1].machine = met.items[--met.count].machine;
    stack->first_stale = stack->frames.count - (known != 0);
    while (met.count)
        push(stack, met.items[--met.count]);
}

void stacks_walk(bool is_at_step)
{
    threads_each(walk_thread, &is_at_step);
    size_t kept = 0;
    VECTOR_EACH (stack, &stacks) {
        if (stack->is_met) {
            stack->is_met = false;
            stacks.items[kept++] = *stack;
        } else {
            pop_to(stack, 0);
            VECTOR_FREE(&stack->frames);
        }
    }
    stacks.count = kept;
}

bool stacks_reach_user(uintptr_t catcher)
{
    StackFrame frame;
    FRAMES_EACH (frame, &current_thread.transition->link) {
        if (frame_method(&frame))
            return true;
        if ((uintptr_t)frame.base == catcher)
            break;
    }
    return false;
}

/* Pointers */

/* The index of the innermost frame whose frame pointer lies above the address, or of the outermost. */
static size_t frame_above(const Stack *stack, const uint8_t *address)
{
    size_t low = 0, high = stack->frames.count;
    while (low + 1 < high) {
        size_t middle = (low + high) / 2;
        *((const uint8_t *)stack->frames.items[middle].machine.base > address ? &low : &high) = middle;
    }
    return low;
}

static uint32_t offset_of(const Frame *frame)
{
    return frame->machine.site ? outermost_offset(frame->machine.site->origin) : thing_at(frame->id)->offset;
}

static Target find_in_frame(const Frame *frame, const uint8_t *address, size_t size)
{
    VECTOR_EACH (member, &frame->method->shape->members) {
        const Variable *variable = &frame->method->variables.items[member - frame->method->shape->members.items];
        size_t offset = (size_t)(address - address_of(frame, variable));
        if (offset < member->shape->size && variable_is_in_scope(variable, offset_of(frame)))
            return (Target){frame->id, member->offset + (uint32_t)offset};
    }
    VECTOR_EACH (id, &frame->blocks) {
        const Thing *block = thing_at(*id);
        if (address >= block->data && address + size <= block->data + block->data_size)
            return (Target){*id, (uint32_t)(address - block->data)};
    }
    return (Target){0};
}

/* Memory from stackalloc, a temporary, or a library's variable. It outlasts the frame that points at it. */
static Target add_block(Frame *frame, const uint8_t *address, Type *element, uint32_t count)
{
    Type *vector = type_is_byref_like(element) ? NULL : known_loaded(type_vector_of(element));
    const Shape *shape = vector ? shape_of_object(vector) : shape_of_value(element);
    uint32_t recorded = count < MOST_STACK_ELEMENTS ? count : MOST_STACK_ELEMENTS;
    Thing block = {.shape = shape,
                   .value_count = recorded * (uint32_t)shape->leaves.count,
                   .length = count,
                   .data = address,
                   .data_size = recorded * shape->size,
                   .thread = thing_at(frame->id)->thread,
                   .owner = frame->id};
    VECTOR_PUSH(&frame->blocks, thing_of_memory(block));
    return (Target){frame->blocks.items[frame->blocks.count - 1], 0};
}

static Frame *frame_of(const Stack *stack, uint32_t holder)
{
    holder = thing_at(holder)->owner ? thing_at(holder)->owner : holder;
    for (size_t index = stack->frames.count; index-- > 0;)
        if (stack->frames.items[index].id == holder)
            return &stack->frames.items[index];
    return NULL;
}

bool stacks_find(uint32_t holder, const uint8_t *address, Type *element_or_null, uint32_t count, Target *target)
{
    Stack *stack = stacks.items;
    while (stack < stacks.items + stacks.count && (address < stack->low || address >= stack->high))
        stack++;
    if (stack == stacks.items + stacks.count)
        return false;
    size_t size = element_or_null ? (count < MOST_STACK_ELEMENTS ? count : MOST_STACK_ELEMENTS) *
                                        shape_of_value(element_or_null)->size
                                  : 0;
    /* A large struct argument lies in its caller's frame. */
    size_t first = frame_above(stack, address);
    *target = (Target){0};
    for (size_t index = first; !target->id && index < first + 2 && index < stack->frames.count; index++)
        *target = find_in_frame(&stack->frames.items[index], address, size);
    Frame *frame = target->id ? NULL : frame_of(stack, holder);
    if (frame)
        *target = find_in_frame(frame, address, size);
    if (frame && !target->id && size && address >= (const uint8_t *)frame->machine.top && address + size <= stack->high)
        *target = add_block(frame, address, element_or_null, count);
    return true;
}

/* Reading */

static bool is_zero(const uint8_t *bytes, size_t size)
{
    return bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static VariableState state_of(const Frame *frame, const Variable *variable, uint32_t size, bool is_at_step)
{
    uint32_t offset = offset_of(frame);
    if (!variable_is_in_scope(variable, offset))
        return VARIABLE_ABSENT;
    if (variable->is_argument)
        return VARIABLE_ASSIGNED;
    uint32_t *flag = (uint32_t *)source_variable(&frame->machine, variable->flag);
    if (*flag == FLAG_UNASSIGNED)
        return variable->is_result ? VARIABLE_ABSENT : VARIABLE_UNASSIGNED;
    if (is_at_step)
        *flag = FLAG_ASSIGNED;
    bool is_lent = *flag >= FLAG_LENT && *flag - FLAG_LENT == user_method_point(frame->method, offset)->offset;
    return is_lent && is_zero(address_of(frame, variable), size) ? VARIABLE_UNASSIGNED : VARIABLE_ASSIGNED;
}

typedef struct {
    RootVisitor visitor;
    uint32_t id;
    Ids holds;
} HoldFinder;

static bool shows_reference(const Thing *frame, uint32_t id)
{
    for (size_t index = 0; index < frame->shape->leaves.count; index++)
        if (frame->values[index] == id && frame->shape->leaves.items[index].shape->kind == SHAPE_REFERENCE)
            return true;
    return false;
}

static void visit_root(RootVisitor *visitor, void **slot, RootKind kind)
{
    HoldFinder *finder = (HoldFinder *)visitor;
    uint32_t id = kind == ROOT_CONSERVATIVE ? 0 : known_id(kind == ROOT_REFERENCE ? *slot : gc_object_around(*slot));
    if (id && !shows_reference(thing_at(finder->id), id))
        VECTOR_PUSH(&finder->holds, id);
}

static void read_holds(const Frame *frame)
{
    static HoldFinder finder = {.visitor = {visit_root}};
    finder.id = frame->id;
    finder.holds.count = 0;
    frame_scan_roots(&finder.visitor, &frame->machine);
    thing_set_holds(frame->id, &finder.holds);
}

/* Code that the compiler added, such as a jump back to a loop's test, leaves the frame shown where it was. */
static bool is_hidden(const UserMethod *method, uint32_t offset)
{
    const SequencePoint *point = user_method_last_point(method, offset);
    return point && !point->line;
}

static void read_frame(Frame *frame, bool is_at_step)
{
    const Shape *shape = frame->method->shape;
    uint32_t offset = offset_of(frame), shown = thing_at(frame->id)->offset;
    if (offset != shown && (!shown || !is_hidden(frame->method, offset)))
        record_change(frame->id, KEY_OFFSET, thing_at(frame->id)->offset = offset);
    for (uint32_t index = 0; index < shape->members.count; index++) {
        const Member *member = &shape->members.items[index];
        const Variable *variable = &frame->method->variables.items[index];
        VariableState state = state_of(frame, variable, member->shape->size, is_at_step);
        thing_set(frame->id, (uint32_t)shape->leaves.count + index, state);
        if (state == VARIABLE_ASSIGNED)
            thing_read(frame->id, member->first_leaf, member->shape, address_of(frame, variable));
        for (uint32_t leaf = 0; state != VARIABLE_ASSIGNED && leaf < member->shape->leaves.count; leaf++)
            thing_set(frame->id, member->first_leaf + leaf, 0);
    }
    for (size_t index = 0; index < frame->blocks.count; index++)
        thing_read_all(frame->blocks.items[index]);
    read_holds(frame);
    hoisted_follow_frame(frame->id);
}

/* Clears the marks on the frames that would not be read otherwise, and adds those frames. A card that is shared with
 * the heap has to keep its mark. */
static void add_marked_frames(Stack *stack)
{
    if (!stack->first_stale)
        return;
    uintptr_t low = (uintptr_t)stack->frames.items[stack->first_stale].machine.base >> CARD_SHIFT;
    for (uintptr_t card = (uintptr_t)stack->frames.items[0].machine.base >> CARD_SHIFT; card >= low; card--) {
        uint32_t index = card_index((const void *)(card << CARD_SHIFT));
        if (!(signals->cards[0][index] | signals->cards[1][index]))
            continue;
        size_t marked = frame_above(stack, (const uint8_t *)(((card + 1) << CARD_SHIFT) + CARD_REACH));
        stack->first_stale = marked < stack->first_stale ? marked : stack->first_stale;
        if (!card_has_things(index))
            signals->cards[0][index] = signals->cards[1][index] = 0;
    }
}

void stacks_read(void)
{
    VECTOR_EACH (stack, &stacks) {
        add_marked_frames(stack);
        for (size_t index = stack->first_stale; index < stack->frames.count; index++)
            read_frame(&stack->frames.items[index], stack->is_at_step && index == stack->frames.count - 1);
    }
}
