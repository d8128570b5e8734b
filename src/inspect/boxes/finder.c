/* Each method is read as it is defined, with any type parameters standing for references. Then generic code is read
 * again for each instantiation over a value type that was met, and what is new there is reported for it. */
#include "inspect/boxes/finder.h"

#include "inspect/boxes/callees.h"
#include "inspect/boxes/mistakes.h"
#include "metadata/pdb.h"
#include "types/assembly.h"

#include <string.h>

/* What has been said of an instruction, so that no instantiation says it again. */
typedef struct {
    Token method;
    uint32_t offset;
    enum { SAID_OF_BOX, SAID_OF_CALLEE, SAID_OF_REMOVED, SAID_OF_MISTAKE } topic;
    const Type *type; /* NULL stands for all. */
} Said;

typedef struct {
    const Method *method;
    SequencePointReader reader;
    bool has_next;
    Token document;
    SourcePosition position;
} Statements;

typedef struct {
    BoxReport *report;
    Statements statements;
    MethodList methods;
    OriginIndex origins;
    CalleeFinder callees;
    Arena arena;
    Table said;
} Finder;

static uint32_t hash_said(const Said *said)
{
    return hash_mix(hash_mix(said->method + said->topic, said->offset), (uintptr_t)said->type);
}

static bool is_same_said(const void *item, const void *key)
{
    const Said *one = item, *other = key;
    return one->method == other->method && one->offset == other->offset && one->topic == other->topic &&
           one->type == other->type;
}

/* What holds of an open type holds of all that are made from it. */
static bool is_news(Finder *finder, const Survey *survey, const Step *step, int topic, const Type *type)
{
    Said of_all = {survey->flow->method->token, step->instruction.offset, topic, NULL}, said = of_all;
    said.type = topic == SAID_OF_REMOVED || type->is_open ? NULL : type;
    if (table_find(&finder->said, hash_said(&of_all), is_same_said, &of_all) ||
        table_find(&finder->said, hash_said(&said), is_same_said, &said))
        return false;
    table_insert(&finder->said, hash_said(&said), memcpy(ARENA_NEW(&finder->arena, Said), &said, sizeof said));
    return true;
}

static bool is_instantiation(const Method *method)
{
    return method != method->definition || method->owner != method->owner->definition;
}

/* A method's steps are asked about in order, so its points are read once. Code before the first statement, such as the
 * making of a closure, counts as that statement's. */
static SourcePosition position_of(Statements *statements, const Method *method, uint32_t offset)
{
    const Image *pdb = assembly_pdb(method->owner->assembly);
    if (pdb && statements->method != method) {
        *statements = (Statements){.method = method, .reader = pdb_read_points(pdb, method->token)};
        statements->has_next = pdb_next_point(&statements->reader);
    }
    const SequencePoint *next = &statements->reader.point;
    SourcePosition *position = &statements->position;
    for (; statements->has_next && (next->offset <= offset || !position->file);
         statements->has_next = pdb_next_point(&statements->reader)) {
        if (next->line && next->document == statements->document)
            *position = (SourcePosition){position->file, next->line, next->column};
        else if (next->line && method_source_position(method, next->offset, position))
            statements->document = next->document;
    }
    return *position;
}

static void add_site(Finder *finder, Survey *survey, const Step *step, BoxSite site)
{
    Method *method = survey->flow->method;
    const StepFacts *paths = survey_paths(survey, step);
    site.place = (CodePlace){method, step->instruction.offset};
    site.position = position_of(&finder->statements, method, step->instruction.offset);
    site.boxes = 1;
    site.is_in_loop = paths->is_in_loop;
    site.is_on_throw_path = paths->is_on_throw_path;
    site.runs_once = !strcmp(method->name, ".cctor");
    if (site.certainty == CERTAINTY_ALWAYS && is_instantiation(method))
        site.certainty = CERTAINTY_SOMETIMES;
    VECTOR_PUSH(&finder->report->sites, site);
}

static void examine_own_box(Finder *finder, Survey *survey, const Step *step)
{
    const BodyFlow *flow = survey->flow;
    Type *made = survey_facts(survey, step)->boxed, *named = step_box_type(flow, step);
    bool may_be_null = named && step_named_type(flow, step) != named;
    if (made && is_news(finder, survey, step, SAID_OF_BOX, made))
        add_site(finder, survey, step,
                 (BoxSite){.type = made,
                           .diagnosis = diagnose_own_box(flow, step, made),
                           .certainty = may_be_null ? CERTAINTY_SOMETIMES : CERTAINTY_ALWAYS});
    if (!made && named && is_news(finder, survey, step, SAID_OF_REMOVED, named))
        add_site(finder, survey, step,
                 (BoxSite){.type = named,
                           .diagnosis = diagnose_removed_box(flow, step, named),
                           .certainty = CERTAINTY_UNOPTIMIZED});
}

static BoxSite callee_site(Method *callee, const CalleeBox *box)
{
    return (BoxSite){.type = box->type,
                     .diagnosis = diagnose_callee_box(callee, box->maker, box->type),
                     .certainty = box->is_certain ? CERTAINTY_ALWAYS : CERTAINTY_SOMETIMES,
                     .is_in_callee = true};
}

static void examine_step(Finder *finder, Survey *survey, const Step *step)
{
    examine_own_box(finder, survey, step);

    CalleeBoxes boxes = {0};
    callee_boxes_of_step(&finder->callees, survey->flow, step, &boxes);
    VECTOR_EACH (box, &boxes)
        if (is_news(finder, survey, step, SAID_OF_CALLEE, box->type))
            add_site(finder, survey, step, callee_site(step_reached_method(survey->flow, step), box));
    VECTOR_FREE(&boxes);

    Mistake mistake;
    if (!find_mistake(&finder->origins, survey, step, &mistake))
        return;
    if (is_news(finder, survey, step, SAID_OF_MISTAKE, mistake.type))
        add_site(finder, survey, step, (BoxSite){.type = mistake.type, .diagnosis = mistake.diagnosis});
    else
        explanation_free(&mistake.diagnosis.explanation);
}

static void examine_method(Finder *finder, Method *method)
{
    Arena arena = {0};
    Error error = {0};
    Survey *survey = survey_method(method, &arena, &error);
    if (error_is_set(&error) && !is_instantiation(method)) {
        finder->report->gaps.methods++;
        gaps_note(&finder->report->gaps, &error);
    }
    error_clear(&error);
    for (const Step *step = survey ? survey->flow->steps : NULL; survey && step < survey->flow->end; step++)
        if (survey_facts(survey, step)->is_reached)
            examine_step(finder, survey, step);
    arena_free(&arena);
}

/* A record that only other assemblies compare has no better line than its own. */
static void examine_record(Finder *finder, Method *equals)
{
    CalleeBoxes boxes = callee_boxes_if_uncalled(&finder->callees, equals);
    VECTOR_EACH (box, &boxes) {
        BoxSite site = callee_site(equals, box);
        site.place = (CodePlace){equals, 0};
        site.certainty = CERTAINTY_SOMETIMES;
        site.boxes = 1;
        for (uint32_t index = 0; index < type_method_count(equals->owner) && !site.position.file; index++)
            method_source_position(type_method_at(equals->owner, index), 0, &site.position);
        VECTOR_PUSH(&finder->report->sites, site);
    }
}

static bool is_typed_equals_of_public_record(Method *method)
{
    const Signature *signature = strcmp(method->name, "Equals") ? NULL : known_signature(method);
    return signature && signature->parameters.count == 1 && signature->parameters.items[0] == method->owner &&
           type_is_exposed(method->owner) && method_is_synthesized(method);
}

static void list_methods(Finder *finder)
{
    Assembly *assembly = finder->report->assembly;
    TokenRange rows = image_rows(assembly->image, TABLE_TYPE_DEF);
    for (Token row = rows.first; row < rows.end; row++) {
        Error error = {0};
        Type *type = type_definition(assembly, row, &error);
        if (!type || !type_load(type, &error)) {
            finder->report->gaps.types++;
            gaps_note(&finder->report->gaps, &error);
            continue;
        }
        for (uint32_t index = 0; index < type_method_count(type); index++) {
            Method *method = type_method_at(type, index);
            if (method->rva && !(method->implementation & METHOD_IMPLEMENTATION_RUNTIME))
                VECTOR_PUSH(&finder->methods, method);
        }
    }
}

/* Order */

#define COMPARE(left, right)                  \
    do {                                      \
        if ((left) != (right))                \
            return (left) < (right) ? -1 : 1; \
    } while (0)

static int compare_statements(const BoxSite *one, const BoxSite *other)
{
    COMPARE(one->position.file == NULL, other->position.file == NULL);
    if (one->position.file != other->position.file)
        COMPARE(strcmp(one->position.file, other->position.file), 0);
    COMPARE(one->position.line, other->position.line);
    COMPARE(one->position.column, other->position.column);
    COMPARE(one->place.method->token, other->place.method->token);
    return 0;
}

static int compare_findings(const BoxSite *one, const BoxSite *other)
{
    COMPARE(compare_statements(one, other), 0);
    COMPARE(one->diagnosis.rule, other->diagnosis.rule);
    COMPARE(strcmp(one->diagnosis.explanation.cause, other->diagnosis.explanation.cause), 0);
    COMPARE(one->certainty, other->certainty);
    COMPARE(one->is_on_throw_path, other->is_on_throw_path);
    COMPARE(one->is_in_loop, other->is_in_loop);
    return 0;
}

static int compare_for_merging(const void *left, const void *right)
{
    const BoxSite *one = left, *other = right;
    COMPARE(compare_findings(one, other), 0);
    COMPARE(one->place.offset, other->place.offset);
    return 0;
}

static void merge_repeats(BoxReport *report)
{
    BoxSite *sites = report->sites.items;
    size_t kept = 0;
    VECTOR_SORT(&report->sites, compare_for_merging);
    VECTOR_EACH (site, &report->sites) {
        if (kept && !compare_findings(&sites[kept - 1], site)) {
            sites[kept - 1].boxes++;
            explanation_free(&site->diagnosis.explanation);
        } else {
            sites[kept++] = *site;
        }
    }
    report->sites.count = kept;
}

/* A box that a signature demands matters less than the calls that ask for it, which are reported too. */
static int tier_of(const BoxSite *site)
{
    const char *name = site->place.method->name;
    bool is_explicit_implementation = *name != '.' && strchr(name, '.');
    bool is_guess = type_is_interface(site->type);
    if (site_is_hidden(site))
        return 5;
    if (site->is_in_loop)
        return is_guess || site->runs_once;
    if (site->runs_once || (is_explicit_implementation && !site->is_in_callee))
        return 4;
    return 2 + is_guess;
}

static int compare_ranks(const void *left, const void *right)
{
    const BoxSite *one = left, *other = right;
    COMPARE(site_is_mistake(other), site_is_mistake(one));
    COMPARE(other->measured, one->measured);
    COMPARE(tier_of(one), tier_of(other));
    COMPARE(compare_statements(one, other), 0);
    COMPARE(one->place.offset, other->place.offset);
    return compare_findings(one, other);
}

void boxes_rank(BoxReport *report)
{
    VECTOR_SORT(&report->sites, compare_ranks);
}

BoxReport boxes_find(Assembly *assembly)
{
    BoxReport report = {.assembly = assembly};
    Finder finder = {.report = &report,
                     .origins = {.assembly = assembly, .methods = &finder.methods},
                     .callees.origins = &finder.origins};
    list_methods(&finder);
    report.method_count = (uint32_t)finder.methods.count;
    VECTOR_EACH (method, &finder.methods)
        if (!method_is_synthesized(*method))
            examine_method(&finder, *method);
    for (size_t index = 0; index < finder.callees.instantiations.count; index++)
        examine_method(&finder, finder.callees.instantiations.items[index]);
    VECTOR_EACH (method, &finder.methods)
        if (is_typed_equals_of_public_record(*method))
            examine_record(&finder, *method);
    merge_repeats(&report);
    callee_finder_free(&finder.callees);
    origin_index_free(&finder.origins);
    VECTOR_FREE(&finder.methods);
    table_free(&finder.said);
    arena_free(&finder.arena);
    return report;
}

void boxes_free(BoxReport *report)
{
    VECTOR_EACH (site, &report->sites)
        explanation_free(&site->diagnosis.explanation);
    VECTOR_FREE(&report->sites);
    gaps_free(&report->gaps);
}
