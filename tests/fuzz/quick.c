/* The quick search, which needs no clang and follows no coverage: each input is a seed with a few changes.
 *
 *     fuzz_quick TARGET SEED COUNT */
#include "target.h"

#include <stdio.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity)
{
    (void)capacity;
    static const uint8_t edges[] = {0, 1, 0x7F, 0x80, 0xFF};
    if (!size)
        return 0;
    uint8_t *byte = bytes + random_below(size);
    switch (random_below(8)) {
    case 0: return (size_t)(byte - bytes);
    case 1: *byte = edges[random_below(sizeof edges)]; break;
    case 2: *byte = bytes[random_below(size)]; break;
    case 3: *byte = (uint8_t)random(); break;
    default: *byte ^= 1 << random_below(8);
    }
    return size;
}

static void try_changed(const Target *target, Blob seed, uint32_t changes)
{
    enum { ROOM = 256 };
    Input input = {memcpy(memory_allocate(seed.size + ROOM), seed.bytes, seed.size), seed.size, seed.size + ROOM};
    while (changes--)
        target->mutate(&input);
    target->run((Blob){input.bytes, input.size});
    free(input.bytes);
}

int main(int count, char **arguments)
{
    enum { MOST_CHANGES = 4 };
    if (count != 4)
        return EXIT_FAILURE;
    Seeds seeds = {0};
    const Target *target = stage_start(arguments[1], &seeds);
    srandom((unsigned)strtoul(arguments[2], NULL, 10));
    size_t inputs = strtoul(arguments[3], NULL, 10);
    for (size_t index = 0; index < inputs; index++)
        try_changed(target, seeds.items[index % seeds.count], index < seeds.count ? 0 : 1 + random_below(MOST_CHANGES));
    printf("%zu inputs\n", inputs);
    return EXIT_SUCCESS;
}
