#include "codegen/llvm/link.h"

#include "codegen/llvm/api.h"

#include <ctype.h>
#include <elf.h>
#include <string.h>

enum { CODE_ALIGNMENT = 64, STUB_SIZE = 16, CALL_OPCODE = 0xE8, TRAP_OPCODE = 0xCC };

typedef struct {
    const IrFunction *function;
    const Linkage *linkage;
    const uint8_t *object;
    const Elf64_Shdr *sections, *text, *exception_table, *fault_map;
    uint32_t section_count;
    const Elf64_Sym *symbols;
    uint32_t symbol_count;
    const char *names;

    size_t *section_offsets, *stub_offsets; /* From `start`, by section and by symbol. */
    size_t size;
    Code start;
    VECTOR(CodeSite) sites;
} Linker;

static const char *section_name(const Linker *linker, const Elf64_Shdr *section)
{
    const Elf64_Shdr *names = &linker->sections[((const Elf64_Ehdr *)linker->object)->e_shstrndx];
    return (const char *)linker->object + names->sh_offset + section->sh_name;
}

static bool is_placed(const Linker *linker, const Elf64_Shdr *section)
{
    return section == linker->text || strncmp(section_name(linker, section), ".rodata", strlen(".rodata")) == 0;
}

static void read_sections(Linker *linker)
{
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)linker->object;
    linker->sections = (const Elf64_Shdr *)(linker->object + header->e_shoff);
    linker->section_count = header->e_shnum;
    for (uint32_t index = 0; index < linker->section_count; index++) {
        const Elf64_Shdr *section = &linker->sections[index];
        if (section->sh_type == SHT_SYMTAB) {
            linker->symbols = (const Elf64_Sym *)(linker->object + section->sh_offset);
            linker->symbol_count = (uint32_t)(section->sh_size / sizeof(Elf64_Sym));
            linker->names = (const char *)linker->object + linker->sections[section->sh_link].sh_offset;
        } else if (strcmp(section_name(linker, section), ".text") == 0) {
            linker->text = section;
        } else if (strcmp(section_name(linker, section), ".gcc_except_table") == 0) {
            linker->exception_table = section;
        } else if (strcmp(section_name(linker, section), ".llvm_faultmaps") == 0) {
            linker->fault_map = section;
        }
    }
}

static bool is_numbered(const char *name, char letter)
{
    return name[0] == letter && isdigit((unsigned char)name[1]);
}

static size_t number_in(const char *name)
{
    return strtoul(name + 1, NULL, 10);
}

/* The address behind a call that LLVM added of its own accord, such as memset or fmod. */
static const void *library_function(const Linker *linker, const Elf64_Sym *symbol)
{
    const char *name = linker->names + symbol->st_name;
    if (symbol->st_shndx != SHN_UNDEF || !*name || is_numbered(name, LINK_ADDRESS) || is_numbered(name, LINK_SITE))
        return NULL;
    return llvm_library_function(name);
}

static size_t reserve(Linker *linker, size_t size, size_t alignment)
{
    size_t offset = align_up(linker->size, alignment ? alignment : 1);
    linker->size = offset + size;
    return offset;
}

/* The code comes first, and ends with a trap so that even a last call returns to an address inside it. */
static void lay_out(Linker *linker)
{
    linker->section_offsets = ARENA_ARRAY(linker->function->arena, size_t, linker->section_count);
    linker->stub_offsets = ARENA_ARRAY(linker->function->arena, size_t, linker->symbol_count);
    linker->size = linker->text->sh_size + 1;
    for (uint32_t index = 0; index < linker->section_count; index++) {
        const Elf64_Shdr *section = &linker->sections[index];
        if (section != linker->text && is_placed(linker, section))
            linker->section_offsets[index] = reserve(linker, section->sh_size, section->sh_addralign);
    }
    for (uint32_t index = 0; index < linker->symbol_count; index++)
        if (library_function(linker, &linker->symbols[index]))
            linker->stub_offsets[index] = reserve(linker, STUB_SIZE, STUB_SIZE);
}

static void write_stub(uint8_t *stub, const void *target)
{
    static const uint8_t jump_through_next_word[] = {0xFF, 0x25, 0, 0, 0, 0};
    memcpy(stub, jump_through_next_word, sizeof jump_through_next_word);
    memcpy(stub + sizeof jump_through_next_word, (const void *)&target, sizeof target);
}

static void copy_contents(Linker *linker)
{
    linker->start = near_allocate_code(linker->size, CODE_ALIGNMENT);
    uint8_t *bytes = near_writable(linker->start);
    bytes[linker->text->sh_size] = TRAP_OPCODE;
    for (uint32_t index = 0; index < linker->section_count; index++) {
        const Elf64_Shdr *section = &linker->sections[index];
        if (is_placed(linker, section))
            memcpy(bytes + linker->section_offsets[index], linker->object + section->sh_offset, section->sh_size);
    }
    for (uint32_t index = 0; index < linker->symbol_count; index++)
        if (linker->stub_offsets[index])
            write_stub(bytes + linker->stub_offsets[index], library_function(linker, &linker->symbols[index]));
}

static uint64_t read_leb128(const uint8_t **cursor)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*cursor)++;
        value |= (uint64_t)(byte & 0x7F) << shift;
        if (byte < 0x80)
            return value;
    }
}

/* Gives the sites, which are in order, their pads from the call-site table of the Itanium C++ ABI:
 *     table = omitted-base omitted-types encoding length (start size pad action)*  */
static bool find_pads(Linker *linker)
{
    static const uint8_t header[] = {0xFF, 0xFF, 0x01};
    const uint8_t *cursor = linker->object + linker->exception_table->sh_offset;
    if (memcmp(cursor, header, sizeof header) != 0)
        return false;
    cursor += sizeof header;
    uint64_t length = read_leb128(&cursor);
    size_t next = 0;
    for (const uint8_t *end = cursor + length; cursor < end;) {
        uint64_t start = read_leb128(&cursor);
        uint64_t size = read_leb128(&cursor);
        uint64_t pad = read_leb128(&cursor);
        read_leb128(&cursor);
        for (; next < linker->sites.count && linker->sites.items[next].return_offset <= start + size; next++)
            if (linker->sites.items[next].return_offset > start)
                linker->sites.items[next].pad_offset = (uint32_t)pad;
    }
    return true;
}

static int compare_sites(const void *a, const void *b)
{
    return (int)((const CodeSite *)a)->return_offset - (int)((const CodeSite *)b)->return_offset;
}

static bool finish_sites(Linker *linker)
{
    if (linker->sites.count)
        qsort(linker->sites.items, linker->sites.count, sizeof(CodeSite), compare_sites);
    if (linker->exception_table && !find_pads(linker))
        return false;
    VECTOR_EACH (site, &linker->sites)
        if (site->region != IR_NO_REGION && !site->pad_offset)
            return false;
    return true;
}

static bool patch(Code place, uint32_t type, const void *target, int64_t addend)
{
    int64_t value = (intptr_t)target + addend;
    switch (type) {
    case R_X86_64_64: memcpy(near_writable(place), &value, sizeof value); return true;
    case R_X86_64_PC32:
    case R_X86_64_PLT32: value -= (intptr_t)place; break;
    case R_X86_64_32:
    case R_X86_64_32S: break;
    default: return false;
    }
    int32_t narrow = (int32_t)value;
    memcpy(near_writable(place), &narrow, sizeof narrow);
    return narrow == value && (type != R_X86_64_32 || value >= 0);
}

static bool link_site(Linker *linker, const LinkSite *site, Code place, const Elf64_Rela *relocation)
{
    /* `call *%r10`, padded with idle segment prefixes to the length of the direct call that it replaces. */
    static const uint8_t indirect_call[] = {0x2E, 0x2E, 0x41, 0xFF, 0xD2};
    if (ELF64_R_TYPE(relocation->r_info) != R_X86_64_PLT32 || place[-1] != CALL_OPCODE)
        return false;
    uint32_t return_offset = (uint32_t)(place + sizeof(int32_t) - linker->start);
    VECTOR_PUSH_IN(linker->function->arena, &linker->sites,
                   (CodeSite){.return_offset = return_offset, .region = site->region, .origin = site->origin});
    if (site->kind != SITE_INDIRECT)
        return patch(place, R_X86_64_PLT32, site->kind == SITE_DIRECT ? site->target : linker->start,
                     relocation->r_addend);
    memcpy(near_writable(place - 1), indirect_call, sizeof indirect_call);
    return true;
}

static const void *resolve(const Linker *linker, size_t symbol_index)
{
    const Elf64_Sym *symbol = &linker->symbols[symbol_index];
    const char *name = linker->names + symbol->st_name;
    if (is_numbered(name, LINK_ADDRESS))
        return linker->linkage->addresses.items[number_in(name)];
    if (linker->stub_offsets[symbol_index])
        return linker->start + linker->stub_offsets[symbol_index];
    if (symbol->st_shndx < linker->section_count && is_placed(linker, &linker->sections[symbol->st_shndx]))
        return linker->start + linker->section_offsets[symbol->st_shndx] + symbol->st_value;
    return NULL;
}

static bool relocate(Linker *linker, Code section_start, const Elf64_Rela *relocation)
{
    Code place = section_start + relocation->r_offset;
    const char *name = linker->names + linker->symbols[ELF64_R_SYM(relocation->r_info)].st_name;
    if (is_numbered(name, LINK_SITE))
        return link_site(linker, &linker->linkage->sites.items[number_in(name)], place, relocation);
    const void *target = resolve(linker, ELF64_R_SYM(relocation->r_info));
    return target && patch(place, ELF64_R_TYPE(relocation->r_info), target, relocation->r_addend);
}

static bool relocate_all(Linker *linker)
{
    for (uint32_t index = 0; index < linker->section_count; index++) {
        const Elf64_Shdr *section = &linker->sections[index];
        if (section->sh_type != SHT_RELA || !is_placed(linker, &linker->sections[section->sh_info]))
            continue;
        const Elf64_Rela *relocations = (const Elf64_Rela *)(linker->object + section->sh_offset);
        for (size_t entry = 0; entry < section->sh_size / sizeof(Elf64_Rela); entry++)
            if (!relocate(linker, linker->start + linker->section_offsets[section->sh_info], &relocations[entry]))
                return false;
    }
    return true;
}

/* LLVM's "FaultMaps and implicit checks", for one function. */
typedef struct __attribute__((packed)) {
    uint32_t version, function_count;
    uint64_t function;
    uint32_t count, reserved;
    struct __attribute__((packed)) {
        uint32_t kind, access_offset, handler_offset;
    } faults[];
} FaultMap;

static void read_fault_map(const Linker *linker, CompiledCode *code)
{
    const FaultMap *map = (const FaultMap *)(linker->object + linker->fault_map->sh_offset);
    NullTest *tests = near_allocate(map->count * sizeof(NullTest));
    for (uint32_t index = 0; index < map->count; index++)
        tests[index] = (NullTest){map->faults[index].access_offset, map->faults[index].handler_offset};
    code->null_tests = tests;
    code->null_test_count = map->count;
}

static CompiledCode *describe(const Linker *linker)
{
    const IrFunction *function = linker->function;
    CodeRegion *regions = function->region_count ? memory_allocate(function->region_count * sizeof(CodeRegion)) : NULL;
    for (uint32_t index = 0; index < function->region_count; index++) {
        const IrRegion *region = &function->regions[index];
        regions[index] = (CodeRegion){.kind = region->kind, .parent = region->parent, .catch_type = region->catch_type};
    }
    size_t site_count = linker->sites.count;
    CompiledCode code = {
        .method = function->method,
        .tier = TIER_OPTIMIZED,
        .is_loop_entry = function->is_loop_entry,
        .start = linker->start,
        .size = (uint32_t)linker->text->sh_size + 1,
        .sites = site_count ? memory_duplicate(linker->sites.items, site_count * sizeof(CodeSite)) : NULL,
        .site_count = (uint32_t)site_count,
        .regions = regions,
        .region_count = function->region_count,
    };
    if (linker->fault_map)
        read_fault_map(linker, &code);
    return memory_duplicate(&code, sizeof code);
}

CompiledCode *llvm_link(const IrFunction *function, const Linkage *linkage, const void *object, const char **reason)
{
    Linker linker = {.function = function, .linkage = linkage, .object = object};
    read_sections(&linker);
    if (!linker.text || !linker.symbols) {
        *reason = "LLVM's object holds no code";
        return NULL;
    }
    lay_out(&linker);
    copy_contents(&linker);
    if (!relocate_all(&linker))
        *reason = "LLVM's object holds an unknown symbol or relocation";
    else if (!finish_sites(&linker))
        *reason = "LLVM's object lacks a landing pad";
    else
        return describe(&linker);
    return NULL;
}
