#include "inspect/causes/causes.h"

#include "base/check.h"
#include "base/text.h"
#include "inspect/causes/box_causes.h"
#include "inspect/names/generated_names.h"
#include "inspect/names/spelling.h"
#include "types/assembly.h"
#include "types/async.h"
#include "types/cast.h"
#include "types/core.h"

#include <stdlib.h>
#include <string.h>

AllocationKind allocation_kind_of(Type *type)
{
    if (type->is_value_type)
        return type_is_state_machine(type) ? ALLOCATION_STATE_MACHINE : ALLOCATION_BOX;
    if (type_is_array(type))
        return ALLOCATION_ARRAY;
    if (type == core.string)
        return ALLOCATION_STRING;
    if (type_is_closure(type))
        return ALLOCATION_CLOSURE;
    if (type_is_state_machine(type) || type_suspended_state_machine(type))
        return ALLOCATION_STATE_MACHINE;
    return type_is_delegate(type) ? ALLOCATION_DELEGATE : ALLOCATION_OBJECT;
}

const char *allocation_kind_name(AllocationKind kind)
{
#define ALLOCATION_AS_TEXT(name, text) text,
    static const char *const names[] = {ALLOCATION_KINDS(ALLOCATION_AS_TEXT)};
#undef ALLOCATION_AS_TEXT
    return names[kind];
}

/* An allocation, with the user's instruction. */
typedef struct {
    Type *type;
    const BodyFlow *flow;
    const Step *step; /* NULL, like `flow`, if there is no CIL to read. */
    Method *callee;   /* That the instruction calls, or NULL. */
    CodePlace maker;
    bool is_own;
} Site;

/* Methods of the class library whose results are new. A NULL owner is any. */
static const struct {
    AllocationKind kind;
    const char *owner, *name, *fix;
} library_fixes[] = {
    {ALLOCATION_STRING, "String", "Concat",
     "Build the text in one step: one interpolated string, or a StringBuilder that is reused if this is in a loop."},
    {ALLOCATION_STRING, "String", "Substring", "Take AsSpan(start, length), which copies nothing."},
    {ALLOCATION_STRING, "String", "Trim", "Trim a span instead: AsSpan().Trim()."},
    {ALLOCATION_STRING, "String", "ToLower",
     "To compare or look up, pass StringComparison.OrdinalIgnoreCase or its StringComparer."},
    {ALLOCATION_STRING, "String", "ToUpper",
     "To compare or look up, pass StringComparison.OrdinalIgnoreCase or its StringComparer."},
    {ALLOCATION_STRING, "String", "Split",
     "Split a span, with AsSpan().Split(...), which gives ranges of the same text."},
    {ALLOCATION_ARRAY, "String", "Split",
     "Split a span, with AsSpan().Split(...), which gives ranges of the same text."},
    {ALLOCATION_STRING, "String", "Format", "Append to a reused StringBuilder, or format into a span with TryWrite."},
    {ALLOCATION_STRING, "StringBuilder", "ToString",
     "If the text is only written out or compared, use CopyTo or GetChunks."},
    {ALLOCATION_STRING, "DefaultInterpolatedStringHandler", "ToStringAndClear",
     "Pass the interpolated string straight to StringBuilder.Append or Span<char>.TryWrite, or make it only if it is "
     "needed."},
    {ALLOCATION_STRING, NULL, "ToString",
     "Put the value in an interpolated string or StringBuilder.Append, or call TryFormat."},
    {ALLOCATION_STRING, NULL, "GetString", "Decode into a reused buffer with GetChars, or work on the bytes."},
    {ALLOCATION_ARRAY, NULL, "GetBytes",
     "Write into a reused buffer or a stackalloc, with the overload that takes a span."},
    {ALLOCATION_ARRAY, NULL, "ToCharArray", "Index the string, or take AsSpan()."},
    {ALLOCATION_ARRAY, NULL, "ToArray", "Use the source as it is, or copy it into a reused buffer."},
    {ALLOCATION_ARRAY, NULL, "ToList", "Use the source as it is, or clear and refill one list."},
};

static const char *library_fix(const Method *callee, AllocationKind kind)
{
    for (size_t index = 0; callee->owner->assembly->is_framework && index < COUNT_OF(library_fixes); index++)
        if (library_fixes[index].kind == kind &&
            (!library_fixes[index].owner || !strcmp(library_fixes[index].owner, callee->owner->name)) &&
            !strncmp(library_fixes[index].name, callee->name, strlen(library_fixes[index].name)))
            return library_fixes[index].fix;
    return NULL;
}

static Explanation explain_closure(const Site *site)
{
    Text names = {0};
    FieldList fields = type_fields(site->type);
    for (uint32_t index = 0; index < fields.count; index++) {
        char *name = spell_field(&fields.items[index]);
        if (name)
            text_format(&names, "%s'%s'", names.length ? ", " : "", name);
        free(name);
    }
    Explanation explanation = EXPLAIN(("A lambda or local function captures %s, so a closure is made on entering that "
                                       "scope, whether or not the lambda is reached.",
                                       names.length ? names.bytes : "variables"),
                                      ("Use a static lambda and pass what it needs as an argument, or move the lambda "
                                       "and its variables into a method of their own."));
    free(names.bytes);
    return explanation;
}

static Explanation explain_delegate(const Site *site)
{
    const Step *copy = site->step + 1;
    Method *target = step_method(site->flow, step_operand(site->step, 1));
    if (copy + 1 < site->flow->end && step_is(copy, CIL_DUPLICATE) && step_is(copy + 1, CIL_STORE_STATIC))
        return EXPLAIN(("A new %T is made on first use, and kept.", site->type), ("None is needed."));
    if (target && generated_name_parse(target->name).letter == GENERATED_LAMBDA)
        return EXPLAIN(
            ("The lambda captures variables or 'this', so a new %T is made each time.", site->type),
            ("Use a static lambda and pass what it needs as an argument, or make the delegate once and keep it."));
    return EXPLAIN(
        (target ? "A new %T is made each time that %M is converted to one." : "A new %T is made.", site->type, target),
        ("Make the delegate once, and keep it in a field."));
}

static Explanation explain_state_machine(const Site *site)
{
    if (type_is_iterator(site->type))
        return EXPLAIN(("The %T is an object, made for each call and each further loop over it.", site->type),
                       ("In hot code, loop directly, fill a buffer, or return a struct enumerator."));
    if (!site->type->is_value_type && type_is_state_machine(site->type))
        return EXPLAIN(("A debug build makes the %T a class, and one for each call.", site->type),
                       ("Build for Release."));
    return EXPLAIN(("An await had to wait, so the %T moved to the heap.", site->type),
                   ("Return ValueTask with [AsyncMethodBuilder(typeof(PoolingAsyncValueTaskMethodBuilder))], or return "
                    "the inner task without await."));
}

static Explanation explain_suspension(const Site *site)
{
    if (type_continued_method(site->type))
        return EXPLAIN(("An await had to wait, so the %T took its variables to the heap.", site->type),
                       ("Keep fewer variables in use across the await, or wait in a loop, which reuses it."));
    return EXPLAIN(("An async method had to wait, so a new %T stands for it.", site->type),
                   ("Await the call directly from another async method, which needs no task."));
}

static Explanation explain_own_array(const Site *site)
{
    const Step *consumer = site->step ? site->step->consumer : NULL;
    Method *taker = consumer ? step_method(site->flow, consumer) : NULL;
    if (taker)
        return EXPLAIN(("A new %T is made to pass to %M.", site->type, taker),
                       ("Pass a ReadOnlySpan<%T>, which 'params' and collection expressions keep on the stack, or "
                        "reuse one array.",
                        site->type->element));
    return EXPLAIN(("A new %T is made.", site->type),
                   ("Reuse one, rent it from ArrayPool<%T>.Shared%s.", site->type->element,
                    site->type->references.count ? "" : ", or use stackalloc if it is small"));
}

static Explanation explain_own_object(const Site *site)
{
    Type *type = site->type;
    if (type_can_cast(type, core.exception))
        return EXPLAIN(("A new %T is made, and throwing it records a stack trace.", type),
                       ("If this is common, report it by a result, as TryParse does."));
    if (*type->name == '<')
        return EXPLAIN(("The compiler makes an object for the %T.", type),
                       (generated_name_parse(type->name).letter == GENERATED_CLOSURE
                            ? "None is needed: it is made once."
                            : "Use a tuple, a struct or a span."));
    return EXPLAIN(("A new %T is made.", type),
                   (type->assembly->is_framework
                        ? "Reuse one, or make it outside the loop."
                        : "Reuse one, or make %T a struct if it is small and needs no identity.",
                    type));
}

static bool is_growth(const Site *site)
{
    const Type *owner = site->callee->owner;
    bool is_collection = !strncmp(owner->namespace, "System.Collections", strlen("System.Collections")) ||
                         type_is_named(owner, "System.Text", "StringBuilder") ||
                         type_is_named(owner, "System.IO", "MemoryStream");
    return is_collection && !method_is_static(site->callee) && strcmp(site->callee->name, ".ctor") != 0 &&
           (type_is_array(site->type) || site->type == owner);
}

static Explanation explain_in_callee(const Site *site)
{
    Type *type = site->type;
    Method *callee = site->callee;
    if (!callee)
        return EXPLAIN(("The runtime makes a new %T here, as when it throws or initialises a class.", type),
                       ("If it is made often, avoid the exception."));
    const char *fix = library_fix(callee, allocation_kind_of(type));
    if (fix && !strcmp(callee->name, "ToStringAndClear"))
        return EXPLAIN(("The interpolated string is a new string."), ("%s", fix));
    if (fix)
        return EXPLAIN(("%M makes a new %T.", callee, type), ("%s", fix));
    if (is_growth(site))
        return EXPLAIN(("%M finds the %T full, and makes a new %T.", callee, callee->owner, type),
                       ("Give it a capacity at the start, or clear and reuse it."));
    if (!strcmp(callee->owner->namespace, "System.Linq"))
        return EXPLAIN(("%M makes a new %T for each query.", callee, type), ("In hot code, write the loop out."));
    if (type_is_named(type, "System.Threading.Tasks", "Task`1"))
        return EXPLAIN(("A new %T is made to carry the result.", type),
                       ("Return ValueTask<%T> if the result is often ready at once.", type->arguments.items[0]));
    if (type_is_enumerator(type) && !strcmp(callee->name, "GetEnumerator"))
        return EXPLAIN(("The loop makes a new %T.", type),
                       ("Loop over an array, a span or a List as its own type, or by index."));
    return EXPLAIN(("%M makes a new %T.", callee, type), ("Call it less often, or keep and reuse what it makes."));
}

static Explanation explain_site(const Site *site)
{
    AllocationKind kind = allocation_kind_of(site->type);
    if (kind == ALLOCATION_BOX)
        return (site->is_own ? diagnose_own_box(site->flow, site->step, site->type)
                             : diagnose_callee_box(site->callee, site->maker, site->type))
            .explanation;
    if (kind == ALLOCATION_STATE_MACHINE &&
        (site->is_own || !site->type->assembly->is_framework || type_suspended_state_machine(site->type)))
        return explain_state_machine(site);
    if (type_continued_method(site->type) || type_is_named(site->type, "", "RuntimeAsyncTask`1"))
        return explain_suspension(site);
    if (!site->is_own)
        return explain_in_callee(site);
    switch (kind) {
    case ALLOCATION_CLOSURE: return explain_closure(site);
    case ALLOCATION_DELEGATE: return explain_delegate(site);
    case ALLOCATION_ARRAY: return explain_own_array(site);
    default: return explain_own_object(site);
    }
}

/* Whether the instruction makes such an object itself. An intrinsic or internal call has no frame to be the maker. */
static bool makes(const Site *site)
{
    if (site->type->is_value_type)
        return step_is(site->step, CIL_BOX) || step_constraint(site->flow, site->step) == site->type;
    return (step_is(site->step, CIL_NEW_OBJECT) || step_is(site->step, CIL_NEW_VECTOR)) &&
           step_type(site->flow, site->step) == site->type;
}

Explanation explain_allocation(const AllocationPlace *place)
{
    Arena arena = {0};
    Site site = {.type = place->type, .maker = place->maker};
    site.flow = place->user.method ? body_flow_read(place->user.method, &arena) : NULL;
    site.step = site.flow ? step_at(site.flow, place->user.offset) : NULL;
    if (site.step) {
        site.callee = step_reached_method(site.flow, site.step);
        site.is_own = makes(&site) && (place->maker.method == place->user.method || type_is_array(site.type));
    }
    Explanation explanation = explain_site(&site);
    arena_free(&arena);
    return explanation;
}

void explanation_free(Explanation *explanation)
{
    free(explanation->cause);
    free(explanation->fix);
    *explanation = (Explanation){0};
}
