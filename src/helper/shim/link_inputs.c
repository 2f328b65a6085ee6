#include "helper/shim/link_inputs.h"

#include "helper/shim/compile_record.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum { INPUT_OTHER, INPUT_OBJECT, INPUT_ARCHIVE, INPUT_THIN_ARCHIVE } InputKind;

bool keep_file(const char *from, const char *to)
{
    return linkat(AT_FDCWD, from, AT_FDCWD, to, AT_SYMLINK_FOLLOW) == 0 || copy_file(from, to);
}

static InputKind kind_of(const char *path)
{
    unsigned char start[EI_NIDENT + 2] = "";
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return INPUT_OTHER;
    bool whole = pread(fd, start, sizeof start, 0) == sizeof start;
    close(fd);
    bool relocatable = !memcmp(start, ELFMAG, SELFMAG) &&
                       start[EI_NIDENT + (start[EI_DATA] == ELFDATA2MSB)] == ET_REL;
    return !whole                                            ? INPUT_OTHER
           : relocatable || !memcmp(start, BITCODE_MAGIC, 4) ? INPUT_OBJECT
           : !memcmp(start, "!<arch>\n", 8)                  ? INPUT_ARCHIVE
           : !memcmp(start, "!<thin>\n", 8)                  ? INPUT_THIN_ARCHIVE
                                                             : INPUT_OTHER;
}

static List library_folders(const List *words)
{
    List folders = {0};
    for (size_t i = 1; i < words->count; i++)
        if (has_prefix(words->items[i], "-L") && (words->items[i][2] || i + 1 < words->count))
            list_add(&folders, words->items[i][2] ? words->items[i] + 2 : words->items[i + 1]);
    return folders;
}

/* What -lNAME brings in, looked up as the linker would; NULL for a shared library. */
static const char *find_archive(const List *folders, const char *name, bool only_archives)
{
    for (size_t i = 0; i < folders->count; i++) {
        char *shared = format_text("%s/lib%s.so", folders->items[i], name),
             *archive = *name == ':' ? format_text("%s/%s", folders->items[i], name + 1)
                                     : format_text("%s/lib%s.a", folders->items[i], name);
        bool is_shared = !only_archives && access(shared, F_OK) == 0;
        free(shared);
        if (!is_shared && access(archive, F_OK) == 0)
            return archive;
        free(archive);
        if (is_shared)
            break;
    }
    return NULL;
}

/* False unless the driver compiled something for this link. */
static bool load_given_words(const char *folder)
{
    size_t size = 0, count = 0;
    char *given = read_file(format_text("%s/" LINK_GIVEN, folder), &size);
    for (size_t at = 0; at < size; at++)
        count += !given[at];
    if (!given || !hcreate(2 * count + 1))
        return false;
    for (char *word = given; word < given + size; word += strlen(word) + 1)
        hsearch((ENTRY){word, NULL}, ENTER);
    return true;
}

/* Thin archives name their members by relative path, and so cannot be kept elsewhere. */
static const char *keep_input(const Rules *rules, const char *folder, const char *path,
                              bool searched)
{
    const char *real = realpath(path, NULL);
    bool lasts = !is_inside(real, rules_get(rules, RULE_OWN)) &&
                 (searched || is_inside(real, "/usr") || has_prefix(path, "/lib"));
    if (!real || lasts || kind_of(path) == INPUT_THIN_ARCHIVE)
        return path;
    /* The name stays, since options such as --exclude-libs refer to it. */
    const char *own = format_text("%s/%" PRIx64, folder, hash_text(0, real)),
               *kept = format_text("%s/%s", own, base_name(path));
    mkdir(own, 0777);
    return access(kept, F_OK) == 0 || keep_file(path, kept) ? kept : path;
}

static FILE *open_list(const char *folder, const char *name)
{
    FILE *stream = fopen(format_text("%s/%s", folder, name), "we");
    if (!stream)
        die("cannot write in %s: %s", folder, strerror(errno));
    return stream;
}

void link_inputs_save(const Rules *rules, const char *folder, const List *words)
{
    static const char *const for_archives[] = {"-Bstatic", "-static", "--static", "-dn", NULL},
                             *const for_any[] = {"-Bdynamic", "-dy", "--pop-state", NULL};
    FILE *command = open_list(folder, LINK_COMMAND), *inputs = open_list(folder, LINK_INPUTS);
    List folders = library_folders(words);
    bool only_archives = false, compiled = load_given_words(folder);
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        only_archives =
            is_one_of(word, for_archives) || (only_archives && !is_one_of(word, for_any));
        bool searched = has_prefix(word, "-l");
        const char *path = searched ? find_archive(&folders, word + 2, only_archives)
                           : i && *word != '-' && strcmp(words->items[i - 1], "-o") != 0 ? word
                                                                                         : NULL;
        InputKind kind = path ? kind_of(path) : INPUT_OTHER;
        if (kind != INPUT_OTHER) {
            word = keep_input(rules, folder, path, searched);
            fprintf(inputs, "%s%c%s%c", path, '\0', word, '\0');
        }
        /* An object that the driver was not given is one that it made. */
        if (kind == INPUT_OBJECT && compiled && !searched &&
            !hsearch((ENTRY){format_text("%s", path), NULL}, FIND))
            compile_record_object(rules, path);
        fprintf(command, "%s%c", word, '\0');
    }
    if (fclose(command) != 0 || fclose(inputs) != 0)
        die("cannot write in %s: %s", folder, strerror(errno));
}
