/* The long search. FUZZ_TARGET names the target, and its seeds are written to the folder FUZZ_CORPUS. */
#include "base/check.h"
#include "target.h"

#include <stdio.h>

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);

static const Target *target;

int LLVMFuzzerInitialize(int *count, char ***arguments)
{
    (void)count, (void)arguments;
    Seeds seeds = {0};
    target = stage_start(getenv("FUZZ_TARGET"), &seeds);
    for (size_t index = 0; getenv("FUZZ_CORPUS") && index < seeds.count; index++) {
        char *path = text_printf("%s/seed-%zu", getenv("FUZZ_CORPUS"), index);
        FILE *file = fopen(path, "we");
        CHECK(file && fwrite(seeds.items[index].bytes, seeds.items[index].size, 1, file) && !fclose(file),
              "cannot write a seed");
        free(path);
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    target->run((Blob){bytes, size});
    return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    Input input = {bytes, size, capacity};
    srandom(seed);
    target->mutate(&input);
    return input.size;
}
