/* The line at which recording begins. */
#include "base/text.h"
#include "inspect/recorder/recorder.h"
#include "types/assembly.h"
#include "types/source.h"

#include <pthread.h>
#include <string.h>

/* The statements of one document at which it begins: those that start on `line`. */
typedef struct {
    const Assembly *assembly;
    Token document;
    uint32_t line; /* 0 if there are none. */
    uint32_t nearest;
    bool is_named;
} Start;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(Start) starts;

/* The PDB may have been written on Windows. */
static bool ends_with_parts(const char *path, const char *parts)
{
    size_t length = strlen(path), count = strlen(parts);
    if (count > length || (count < length && !strchr("/\\", path[length - count - 1])))
        return false;
    for (path += length - count; *parts; path++, parts++)
        if (*path != *parts && !(*path == '\\' && *parts == '/'))
            return false;
    return true;
}

static bool is_named(const Image *pdb, Token document)
{
    char *name = pdb_document_name(pdb, document);
    bool matches = ends_with_parts(name, recording_options.file) ||
                   (recording_options.real_file && strcmp(name, recording_options.real_file) == 0);
    free(name);
    return matches;
}

static uint32_t distance(uint32_t line)
{
    return line > recording_options.line ? 2 * (line - recording_options.line) - 1
                                         : 2 * (recording_options.line - line);
}

/* A line on which no statement starts stands for the innermost one that spans it. */
static void consider(Start *start, const SequencePoint *point)
{
    if (point->line <= recording_options.line && recording_options.line <= point->end_line && point->line > start->line)
        start->line = point->line;
    if (!start->nearest || distance(point->line) < distance(start->nearest))
        start->nearest = point->line;
}

static Start find_start(Assembly *assembly, Token document)
{
    const Image *pdb = assembly_pdb(assembly);
    Start start = {assembly, document, .is_named = is_named(pdb, document)};
    TokenRange methods = image_rows(assembly->image, TABLE_METHOD_DEF);
    for (Token method = methods.first; start.is_named && method < methods.end; method++)
        for (SequencePointReader reader = pdb_read_points(pdb, method); pdb_next_point(&reader);)
            if (reader.point.document == document && reader.point.line)
                consider(&start, &reader.point);
    return start;
}

bool point_is_start(Assembly *assembly, const SequencePoint *point)
{
    if (!recording_options.file || !point->line)
        return false;
    pthread_mutex_lock(&lock);
    size_t index = 0;
    while (index < starts.count &&
           (starts.items[index].assembly != assembly || starts.items[index].document != point->document))
        index++;
    if (index == starts.count)
        VECTOR_PUSH(&starts, find_start(assembly, point->document));
    bool is_start = starts.items[index].line == point->line;
    pthread_mutex_unlock(&lock);
    return is_start;
}

/* A file that the program's PDB lacks may belong to a library that it loads later. */
void start_line_check(Assembly *program)
{
    const char *file = recording_options.file;
    const Image *pdb = assembly_pdb(program);
    if (!pdb)
        recording_options.refuse("'%s' has no portable PDB, so its lines are unknown; build it with one",
                                 program->path);
    uint32_t nearest = 0;
    TokenRange documents = image_rows(pdb, TABLE_DOCUMENT);
    for (Token document = documents.first; document < documents.end; document++) {
        Start start = find_start(program, document);
        if (start.line)
            return;
        nearest = nearest ? nearest : start.nearest;
    }
    if (nearest)
        recording_options.refuse("line %u of '%s' has no code; the nearest line that has is %u", recording_options.line,
                                 file, nearest);
    if (recording_options.is_one_assembly)
        recording_options.refuse("'%s' is not a source file of the program", file);
}
