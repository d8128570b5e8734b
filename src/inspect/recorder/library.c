/* Which recorded objects the class library keeps alive: those reached from its frames, statics and handles, or through
 * objects that are not recorded. A timer, for one, may be all that holds a suspended async method. */
#include "inspect/recorder/recorder.h"

typedef struct {
    RootVisitor visitor;
    uint32_t number;
    size_t frame_count;
    bool is_in_users_frame;
    VECTOR(const Object *) work;
    Ids holds;
} Search;

static void reach(Search *search, const Object *object)
{
    if (known_id(object)) {
        VECTOR_PUSH(&search->holds, known_id(object));
    } else if (object && tag_number(object) != search->number) {
        tag_set_number(object, search->number, 0);
        VECTOR_PUSH(&search->work, object);
    }
}

/* The user's own statics are recorded, so they do not count. */
static void visit_root(RootVisitor *visitor, void **slot, RootKind kind)
{
    Search *search = (Search *)visitor;
    if (kind == ROOT_REFERENCE && (!known_id(*slot) || !thing_recorded_at((const uint8_t *)slot)))
        reach(search, *slot);
}

static void visit_frame_root(RootVisitor *visitor, void **slot, RootKind kind)
{
    Search *search = (Search *)visitor;
    const Object *object = kind == ROOT_REFERENCE ? *slot : gc_object_around(*slot);
    if (!search->is_in_users_frame || (!known_id(object) && kind != ROOT_CONSERVATIVE))
        reach(search, object);
}

static void visit_thread(Thread *thread, void *context)
{
    Search *search = context;
    reach(search, thread->exception);
    for (Transition *transition = thread->transition; transition; transition = transition->previous) {
        StackFrame frame;
        FRAMES_EACH (frame, &transition->link) {
            search->is_in_users_frame = frame_method(&frame) != NULL;
            frame_scan_roots(&search->visitor, &frame);
            search->frame_count++;
        }
    }
    search->is_in_users_frame = false;
}

/* Gives how many references it has. */
static size_t scan(Search *search, const Object *object)
{
    const Type *type = object->type;
    bool is_array = type_is_array(type);
    const uint8_t *data = is_array ? array_data((const Array *)object) : object_data(object);
    size_t count = !type->references.count ? 0 : is_array ? ((const Array *)object)->length : 1;
    for (size_t element = 0; element < count; element++, data += type_component_size(type))
        for (uint32_t index = 0; index < type->references.count; index++)
            reach(search, *(const Object *const *)(data + type->references.offsets[index]));
    return count * type->references.count;
}

static int compare_ids(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static void sort_uniquely(Ids *ids)
{
    size_t kept = 0;
    VECTOR_SORT(ids, compare_ids);
    VECTOR_EACH (id, ids)
        if (!kept || *id != ids->items[kept - 1])
            ids->items[kept++] = *id;
    ids->count = kept;
}

size_t library_find_holds(void)
{
    enum { WORK_PER_FRAME = 32, WORK_PER_OBJECT = 4 };
    static Search search;
    search.number++;
    search.work.count = search.holds.count = search.frame_count = 0;
    search.visitor.visit = visit_frame_root;
    threads_each(visit_thread, &search);
    search.visitor.visit = visit_root;
    gc_each_global_root(&search.visitor);
    size_t work = search.frame_count * WORK_PER_FRAME;
    for (size_t index = 0; index < search.work.count; index++)
        work += WORK_PER_OBJECT + scan(&search, search.work.items[index]);
    sort_uniquely(&search.holds);
    thing_set_holds(0, &search.holds);
    return work + search.holds.count;
}
