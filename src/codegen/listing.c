#include "codegen/listing.h"

#include "types/names.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void append_title(Text *text, const CompiledCode *code)
{
    char *name = method_name(code->method);
    text_append_printable(text, name);
    free(name);
    text_format(text, " [%s%s]", code->tier == TIER_BASELINE ? "baseline" : "optimized",
                code->is_loop_entry ? ", loop entry" : "");
}

static int perf_map;

/* Anyone may write to /tmp, so only a file that this call creates is written: never one left there, nor a link. */
static void create_perf_map(void)
{
    char *path = text_printf("/tmp/perf-%d.map", getpid());
    unlink(path);
    perf_map = open(path, O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (perf_map < 0)
        fprintf(stderr, "vitro: cannot create %s: %s\n", path, strerror(errno));
    free(path);
}

void listing_add_to_perf_map(const CompiledCode *code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_perf_map);
    if (perf_map < 0)
        return;
    Text title = {0};
    append_title(&title, code);
    dprintf(perf_map, "%x %x %s\n", near_address(code->start), code->size, title.bytes);
    free(title.bytes);
}

static __typeof__(ZydisDisassembleIntel) *disassemble;

/* Linking it would cost every start. */
static void load_zydis(void)
{
    char *name =
        text_printf("libZydis.so.%d.%d", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION), ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
    void *library = dlopen(name, RTLD_LAZY);
    disassemble = library ? dlsym(library, "ZydisDisassembleIntel") : NULL;
    if (!disassemble)
        fprintf(stderr, "vitro: cannot disassemble: %s\n", dlerror());
    free(name);
}

static void append_roots(Text *text, FrameRoots roots)
{
    static const char *const kinds[] = {[ROOT_REFERENCE] = "reference",
                                        [ROOT_BYREF] = "byref",
                                        [ROOT_PINNED] = "pinned",
                                        [ROOT_CONSERVATIVE] = "conservative"};
    for (uint32_t index = 0; index < roots.count; index++) {
        FrameRoot root = roots.items[index];
        text_format(text, ", %s [rbp%c0x%02X]", kinds[root.kind], root.offset < 0 ? '-' : '+', abs(root.offset));
    }
}

static void append_site(Text *text, const CompiledCode *code, const CodeSite *site)
{
    text_format(text, "    ; site IL_%04x", site->origin.offset);
    if (site->region != IR_NO_REGION)
        text_format(text, ", region %d, pad %08X", site->region, near_address(code->start + site->pad_offset));
    if (site->argument_words)
        text_format(text, ", %u argument words", site->argument_words);
    append_roots(text, site->roots);
}

/* By offset, what begins there, or NULL. The caller frees the array. */
static const char **find_landmarks(const CompiledCode *code)
{
    const char **landmarks = memory_allocate(code->size * sizeof(char *));
    for (uint32_t index = 0; index < code->site_count; index++)
        if (code->sites[index].region != IR_NO_REGION)
            landmarks[code->sites[index].pad_offset] = "pad";
    for (uint32_t index = 0; index < code->region_count; index++)
        if (code->regions[index].filter_offset)
            landmarks[code->regions[index].filter_offset] = "filter";
    return landmarks;
}

/* Gives the instruction's length. */
static uint32_t append_instruction(Text *text, const CompiledCode *code, uint32_t offset)
{
    Code address = code->start + offset;
    ZydisDisassembledInstruction decoded;
    text_format(text, "    %08X  ", near_address(address));
    if (!ZYAN_SUCCESS(
            disassemble(ZYDIS_MACHINE_MODE_LONG_64, (uintptr_t)address, address, code->size - offset, &decoded))) {
        text_format(text, "db 0x%02X\n", *address);
        return 1;
    }
    text_append(text, decoded.text);
    const CodeSite *site = code_site_at(code, address + decoded.info.length);
    if (site)
        append_site(text, code, site);
    text_append(text, "\n");
    return decoded.info.length;
}

void listing_dump(const CompiledCode *code)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_zydis);
    if (!disassemble)
        return;
    Text text = {0};
    append_title(&text, code);
    text_format(&text, "    ; %u bytes", code->size);
    append_roots(&text, code->roots);
    text_append(&text, "\n");
    const char **landmarks = find_landmarks(code);
    for (uint32_t offset = 0; offset < code->size; offset += append_instruction(&text, code, offset))
        if (landmarks[offset])
            text_format(&text, "  %s:\n", landmarks[offset]);
    fputs(text.bytes, stderr);
    free(landmarks);
    free(text.bytes);
}
