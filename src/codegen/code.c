/* The map from address to code. Near memory is cut into pieces, and each piece lists the code that overlaps it. Lists
 * only grow, at the head, so neither readers nor writers take a lock and the order of registering does not matter. */
#include "codegen/code.h"

#include "base/check.h"
#include "base/settings.h"
#include "codegen/listing.h"
#include "ir/print.h"

#include <pthread.h>

enum { PIECE_SHIFT = 10, PIECE_COUNT = NEAR_CODE_SIZE >> PIECE_SHIFT };

typedef struct Overlap {
    const struct Overlap *next;
    const CompiledCode *code;
} Overlap;

/* Only the pages that describe real code are ever touched. */
static const Overlap *_Atomic *_Atomic pieces;

static void make_pieces(void)
{
    pieces = near_allocate(PIECE_COUNT * sizeof(Overlap *));
}

static void add_overlap(size_t piece, const CompiledCode *code)
{
    Overlap *overlap = near_allocate(sizeof(Overlap));
    overlap->code = code;
    /* Reading first would fault a fresh page in twice. */
    while (!atomic_compare_exchange_weak(&pieces[piece], &overlap->next, overlap))
        continue;
}

void code_register(const CompiledCode *code)
{
    static pthread_once_t made = PTHREAD_ONCE_INIT;
    pthread_once(&made, make_pieces);
    CHECK(near_is_code(code->start) && code->size, "registered code is not in near memory");
    size_t last = ((uintptr_t)code->start + code->size - 1) >> PIECE_SHIFT;
    for (size_t piece = (uintptr_t)code->start >> PIECE_SHIFT; piece <= last; piece++)
        add_overlap(piece % PIECE_COUNT, code);
    if (settings.perf_map)
        listing_add_to_perf_map(code);
    if (ir_method_matches(settings.dump_code, code->method))
        listing_dump(code);
}

const CompiledCode *code_find(const void *address)
{
    if (!pieces)
        return NULL;
    size_t piece = ((uintptr_t)address >> PIECE_SHIFT) % PIECE_COUNT;
    for (const Overlap *overlap = atomic_load(&pieces[piece]); overlap; overlap = overlap->next)
        if ((uintptr_t)address - (uintptr_t)overlap->code->start < overlap->code->size)
            return overlap->code;
    return NULL;
}

/* Not bsearch(), which a signal handler may not call. */
const CodeSite *code_site_at(const CompiledCode *code, Code return_address)
{
    uintptr_t offset = (uintptr_t)return_address - (uintptr_t)code->start;
    for (uint32_t low = 0, high = code->site_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (code->sites[middle].return_offset == offset)
            return &code->sites[middle];
        if (code->sites[middle].return_offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

Code code_null_handler(const CompiledCode *code, Code access)
{
    for (uint32_t index = 0; index < code->null_test_count; index++)
        if (code->start + code->null_tests[index].access_offset == access)
            return code->start + code->null_tests[index].handler_offset;
    return NULL;
}
