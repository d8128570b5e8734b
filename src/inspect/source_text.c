#include "inspect/source_text.h"

#include "base/file.h"
#include "base/table.h"
#include "base/vector.h"
#include "metadata/pdb.h"
#include "types/source.h"

#include <nettle/nettle-meta.h>
#include <nettle/sha2.h>
#include <pthread.h>
#include <string.h>
#include <uniconv.h>

typedef struct {
    const Assembly *assembly;
    const char *file;
    SourceText text; /* Without lines if the file cannot be had. */
} Entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Table entries;

static bool starts_with(Blob bytes, const char *prefix)
{
    return bytes.size >= strlen(prefix) && memcmp(bytes.bytes, prefix, strlen(prefix)) == 0;
}

char *source_text_decode(Blob bytes)
{
    static const char utf8_mark[] = "\xEF\xBB\xBF";
    size_t length = 0, skipped = starts_with(bytes, utf8_mark) ? strlen(utf8_mark) : 0;
    const char *start = (const char *)bytes.bytes + skipped;
    uint16_t *units =
        starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF")
            ? u16_conv_from_encoding("UTF-16", iconveh_question_mark, start, bytes.size, NULL, NULL, &length)
            : text_to_utf16(start, bytes.size - skipped, &length);
    char *text = text_from_utf16(units, units ? length : 0);
    free(units);
    return text;
}

/* C# also ends a line at U+0085, U+2028 and U+2029. */
static size_t line_end_length(const char *text)
{
    static const char *const ends[] = {"\r\n", "\n", "\r", "\xC2\x85", "\xE2\x80\xA8", "\xE2\x80\xA9", NULL};
    for (const char *const *end = ends; *end; end++)
        if (*text == **end && strncmp(text, *end, strlen(*end)) == 0)
            return strlen(*end);
    return 0;
}

static SourceText split_lines(char *text)
{
    VECTOR(char *) lines = {0};
    do {
        VECTOR_PUSH(&lines, text);
        while (*text && !line_end_length(text))
            text++;
        size_t length = line_end_length(text);
        *text = '\0';
        text += length;
    } while (*text);
    return (SourceText){.lines = lines.items, .line_count = (uint32_t)lines.count};
}

static Token find_document(const Image *pdb, const char *file)
{
    TokenRange documents = image_rows(pdb, TABLE_DOCUMENT);
    for (Token document = documents.first; document < documents.end; document++) {
        char *name = pdb_document_name(pdb, document);
        bool is_same = strcmp(name, file) == 0;
        free(name);
        if (is_same)
            return document;
    }
    return 0;
}

/* The compilers use SHA-256 or SHA-1, which their sizes tell apart. Any other hash is taken to match. */
static bool matches_hash(Blob bytes, Blob expected)
{
    const struct nettle_hash *hash = expected.size == nettle_sha1.digest_size ? &nettle_sha1 : &nettle_sha256;
    if (expected.size != hash->digest_size)
        return true;
    uint8_t digest[SHA256_DIGEST_SIZE];
    void *context = memory_allocate(hash->context_size);
    hash->init(context);
    hash->update(context, bytes.size, bytes.bytes);
    hash->digest(context, hash->digest_size, digest);
    free(context);
    return memcmp(digest, expected.bytes, expected.size) == 0;
}

static bool read_file(const char *file, Text *contents)
{
    Error error = {0};
    char *path = file_resolve(file, &error);
    bool succeeded = path && file_read(path, contents, &error);
    free(path);
    error_clear(&error);
    return succeeded;
}

static SourceText read_source(Assembly *assembly, const char *file)
{
    const Image *pdb = assembly_pdb(assembly);
    Token document = pdb ? find_document(pdb, file) : 0;
    SourceText text = {0};
    Text contents = {0};
    if (document && (pdb_embedded_source(pdb, document, &contents) || read_file(file, &contents))) {
        Blob bytes = {(const uint8_t *)contents.bytes, contents.length};
        text = split_lines(source_text_decode(bytes));
        text.has_changed = !matches_hash(bytes, image_blob(pdb, document, DOCUMENT_HASH));
    }
    free(contents.bytes);
    return text;
}

static bool is_entry(const void *item, const void *key)
{
    const Entry *entry = item, *wanted = key;
    return entry->assembly == wanted->assembly && strcmp(entry->file, wanted->file) == 0;
}

const SourceText *source_text_of(Assembly *assembly, const char *file)
{
    pthread_mutex_lock(&lock);
    Entry *entry = table_find(&entries, hash_text(file), is_entry, &(Entry){.assembly = assembly, .file = file});
    if (!entry) {
        entry =
            memory_duplicate(&(Entry){assembly, text_printf("%s", file), read_source(assembly, file)}, sizeof *entry);
        table_insert(&entries, hash_text(file), entry);
    }
    pthread_mutex_unlock(&lock);
    return entry->text.lines ? &entry->text : NULL;
}

const char *source_text_line(const SourceText *text, uint32_t number)
{
    return text && number - 1 < text->line_count ? text->lines[number - 1] : NULL;
}
