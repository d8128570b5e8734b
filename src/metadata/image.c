/* metadata/image.c: opening a file, and finding the metadata and resources in it (ECMA-335 II.24.2, II.25.2). */
#include "metadata/image.h"

#include "base/memory.h"
#include "base/reserve.h"
#include "base/text.h"
#include "metadata/cursor.h"
#include "metadata/tables.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    DOS_MAGIC = 0x5A4D,
    DOS_PE_OFFSET_AT = 0x3C,
    PE_MAGIC = 0x4550,
    PE32_PLUS_MAGIC = 0x20B,
    PE32_DIRECTORIES_AT = 96,
    PE32_PLUS_DIRECTORIES_AT = 112,
    DIRECTORY_SIZE = 8,
    DEBUG_DIRECTORY = 6,
    CLI_DIRECTORY = 14,
    SECTION_SIZE = 40,
    SECTION_ADDRESS_AT = 12,
    CLI_METADATA_AT = 8,
    CLI_NATIVE_HEADER_AT = 64,
    CLI_NATIVE_ENTRY_POINT = 0x10,
    METADATA_MAGIC = 0x424A5342,
    METADATA_VERSION_AT = 12,
};

static bool fail(Error *error, ErrorKind kind, const char *path, const char *what)
{
    char *message = text_printf("Could not load file or assembly '%s'. %s", path, what);
    error_copy(error, &(Error){.kind = kind, .message = message, .subject = (char *)path});
    free(message);
    return false;
}

bool image_malformed(const Image *image, const char *what, Error *error)
{
    char *reason = text_printf("It is not a valid .NET assembly: %s.", what);
    fail(error, ERROR_BAD_IMAGE, image->path, reason);
    free(reason);
    return false;
}

Blob image_at(const Image *image, uint32_t rva)
{
    if (image->builder)
        return builder_piece(image, rva);
    for (size_t start = 0; start < image->sections.size; start += SECTION_SIZE) {
        Cursor section = cursor_at(image->sections, start + SECTION_ADDRESS_AT);
        uint32_t offset = rva - cursor_u32(&section), size = cursor_u32(&section);
        if (offset < size) {
            Cursor data = cursor_at(image->file, (size_t)cursor_u32(&section) + offset);
            return cursor_bytes(&data, size - offset);
        }
    }
    return (Blob){0};
}

/* Directory ::= RVA Size. Empty if it is absent or out of bounds. */
static Blob read_directory(const Image *image, Cursor *cursor)
{
    Cursor data = cursor_of(image_at(image, cursor_u32(cursor)));
    return cursor_bytes(&data, cursor_u32(cursor));
}

static Blob read_directory_at(const Image *image, Blob header, size_t offset)
{
    Cursor cursor = cursor_at(header, offset);
    return read_directory(image, &cursor);
}

static const char *read_cli_header(Image *image, Blob header)
{
    if (!header.size)
        return "it has no .NET header";
    Cursor cursor = cursor_at(header, CLI_METADATA_AT);
    image->metadata = read_directory(image, &cursor);
    image->runtime_flags = cursor_u32(&cursor);
    image->entry_point = cursor_u32(&cursor);
    if (image->runtime_flags & CLI_NATIVE_ENTRY_POINT)
        image->entry_point = 0;
    image->resources = read_directory(image, &cursor);
    image->is_ready_to_run = read_directory_at(image, header, CLI_NATIVE_HEADER_AT).size != 0;
    return NULL;
}

static const char *read_pe_headers(Image *image)
{
    Cursor dos = cursor_of(image->file), pointer = cursor_at(image->file, DOS_PE_OFFSET_AT);
    Cursor cursor = cursor_at(image->file, cursor_u32(&pointer));
    if (cursor_u16(&dos) != DOS_MAGIC || cursor_u32(&cursor) != PE_MAGIC)
        return "it is not a PE file";
    image->machine = cursor_u16(&cursor);
    size_t section_count = cursor_u16(&cursor);
    cursor_bytes(&cursor, 3 * sizeof(uint32_t)); /* The time stamp and symbol table. */
    size_t optional_size = cursor_u16(&cursor);
    cursor_u16(&cursor); /* Characteristics. */
    Blob optional = cursor_bytes(&cursor, optional_size);
    image->sections = cursor_bytes(&cursor, section_count * SECTION_SIZE);
    if (cursor.failed)
        return "its headers are cut short";

    Cursor magic = cursor_of(optional);
    image->is_64_bit = cursor_u16(&magic) == PE32_PLUS_MAGIC;
    size_t directories = image->is_64_bit ? PE32_PLUS_DIRECTORIES_AT : PE32_DIRECTORIES_AT;
    image->debug_directory = read_directory_at(image, optional, directories + (size_t)DEBUG_DIRECTORY * DIRECTORY_SIZE);
    return read_cli_header(image,
                           read_directory_at(image, optional, directories + (size_t)CLI_DIRECTORY * DIRECTORY_SIZE));
}

/* StreamHeader ::= Offset Size Name, the name zero-terminated and padded to four bytes. */
static void read_stream_header(Image *image, Cursor *cursor, Blob *tables)
{
    const struct {
        const char *name;
        Blob *stream;
    } known[] = {{"#~", tables},           {"#-", tables},           {"#Strings", &image->strings},
                 {"#Blob", &image->blobs}, {"#GUID", &image->guids}, {"#US", &image->user_strings},
                 {"#Pdb", &image->pdb}};
    Cursor data = cursor_at(image->metadata, cursor_u32(cursor));
    Blob stream = cursor_bytes(&data, cursor_u32(cursor));
    const char *name = (const char *)cursor->next;
    cursor_bytes(cursor, align_up(strnlen(name, cursor_remaining(cursor)) + 1, 4));
    if (data.failed)
        cursor_fail(cursor);
    for (size_t index = 0; index < sizeof known / sizeof *known && !cursor->failed; index++)
        if (!strcmp(name, known[index].name))
            *known[index].stream = stream;
}

static bool is_metadata(Blob bytes)
{
    Cursor cursor = cursor_of(bytes);
    return cursor_u32(&cursor) == METADATA_MAGIC;
}

static const char *read_metadata(Image *image)
{
    if (!is_metadata(image->metadata))
        return "its metadata is missing";
    Cursor cursor = cursor_at(image->metadata, METADATA_VERSION_AT);
    image->version = cursor_bytes(&cursor, cursor_u32(&cursor));
    cursor_u16(&cursor); /* Flags. */
    Blob tables = {0};
    for (uint32_t count = cursor_u16(&cursor); count && !cursor.failed; count--)
        read_stream_header(image, &cursor, &tables);
    if (cursor.failed)
        return "its metadata streams are cut short";
    if (image->strings.size && image->strings.bytes[image->strings.size - 1])
        return "its last name is not terminated";
    return tables_locate(image, tables);
}

static Image *parse(Blob file, bool is_mapped, const char *path, Error *error)
{
    Image *image = memory_allocate(sizeof(Image));
    image->path = text_printf("%s", path);
    image->file = image->metadata = file;
    image->is_mapped = is_mapped;
    const char *problem = is_metadata(file) ? NULL : read_pe_headers(image);
    if (!problem)
        problem = read_metadata(image);
    if (!problem)
        return image;
    image_malformed(image, problem, error);
    image_close(image);
    return NULL;
}

Image *image_from_bytes(Blob bytes, const char *path, Error *error)
{
    if (!reserve_admit(bytes.size, error))
        return NULL;
    Blob copy = {bytes.size ? memory_duplicate(bytes.bytes, bytes.size) : NULL, bytes.size};
    return parse(copy, false, path, error);
}

/* Returns 0 or an errno. An empty file, which cannot be mapped, gives an empty blob. */
static int map_file(int file, Blob *bytes)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return errno;
    if (S_ISDIR(status.st_mode))
        return EISDIR;
    if (!status.st_size)
        return 0;
    /* Writable, though never written back, because a program may store to a field that lies in its image. */
    void *address = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
    *bytes = (Blob){address, (size_t)status.st_size};
    return address == MAP_FAILED ? errno : 0;
}

Image *image_open(const char *path, Error *error)
{
    Blob bytes = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    int problem = file < 0 ? errno : map_file(file, &bytes);
    if (file >= 0 && problem == ENOMEM && reserve_lend(bytes.size))
        problem = map_file(file, &bytes);
    if (file >= 0)
        close(file);
    if (!problem)
        return parse(bytes, bytes.size != 0, path, error);
    if (problem == ENOENT || problem == ENOTDIR)
        fail(error, ERROR_FILE_NOT_FOUND, path, "The system cannot find the file specified.\n");
    else
        fail(error, problem == ENOMEM ? ERROR_OUT_OF_MEMORY : ERROR_FILE_LOAD, path, strerror(problem));
    return NULL;
}

void image_close(Image *image)
{
    if (image->is_mapped)
        munmap((void *)image->file.bytes, image->file.size);
    else
        free((void *)image->file.bytes);
    free(image->path);
    free(image);
}

Token image_find_resource(const Image *image, const char *name)
{
    TokenRange rows = image_rows(image, TABLE_RESOURCE);
    for (Token row = rows.first; row < rows.end; row++)
        if (!strcmp(image_string(image, row, RESOURCE_NAME), name))
            return row;
    return 0;
}

bool image_resource_data(const Image *image, Token resource, Blob *data, Error *error)
{
    Cursor cursor = cursor_at(image->resources, image_number(image, resource, RESOURCE_OFFSET));
    *data = cursor_bytes(&cursor, cursor_u32(&cursor));
    if (cursor.failed || image_token(image, resource, RESOURCE_IMPLEMENTATION))
        return image_malformed(image, "a resource lies outside the file", error);
    return true;
}
