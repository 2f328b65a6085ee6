#include "experiment/shown_files.h"

#include "base/files.h"
#include "base/passwords.h"
#include "base/text.h"
#include "git/repository.h"

#include <sys/stat.h>

/* With these, a report still fits in a comment on a pull request. */
enum { MOST_FILES = 20, MOST_FILE_BYTES = 8 << 10, MOST_BYTES = 16 << 10 };

/* Watching cannot tell settings from data, which may be anybody's. So a file is shown only if its
 * name or its first line says that it is a script or settings. */
#define SHOWN_NAME                                                                                \
    "(?i)(makefile|(conf|config|settings|options|flags)(\\.\\w+)?|\\.((ba|z)?sh|py|pl|rb|lua|js|" \
    "tcl|awk|sql|mk|cmake|h|cfg|cnf|ini|toml|ya?ml|xml|properties|fio|vcl))\\z"
#define PRIVATE_NAME \
    "(?i)(\\A|/)\\.|[[:cntrl:]]|secret|passw|credential|token|userlist|\\.(env|key|pem|acl)\\z"
/* A key, or a file that holds nothing but one word, as a password's does. */
#define PRIVATE_TEXT "-----BEGIN|\\A\\s*\\S*\\s*\\z"
/* Settings have more forms than commands do. So all that follows such a word on its line goes, or
 * else the next line, unless it is a variable. So does anything as long and as dense as a key. */
#define PRIVATE_PART                                                                            \
    "(?i:passw(?:or)?d|passphrase|secret|token|credential|\\b(?:auth|pass|pwd?)\\b|[_-]key\\b)" \
    "[\\w-]*+[\"']?(?:[ \\t]*[=:][ \\t]*[|>]?[-+]?\\s*\\n\\s*+|[ \\t=:>]++)\\K"                 \
    "(?![\"']?\\$\\{?\\w+\\}?[\"']?[ \\t]*\\n)[^\\n]+"                                          \
    "|(?=[\\w+]*\\d)[A-Za-z0-9+]{32,}=*"

typedef struct {
    GHashTable *read, *excluded; /* sets of resolved paths */
} Seen;

static void see_cell(const ActiveCell *cell, Seen *seen)
{
    EACH (const CellVariant, entry, cell->variants) {
        g_autoptr(Trace) trace = first_run_whole_trace(entry->first);
        table_set_all(seen->read, trace->read);
        table_set_all(seen->excluded, trace->written);
        if (entry->first->input)
            table_set(seen->excluded, entry->first->input, NULL);
    }
}

static void see_build(const Build *build, Seen *seen)
{
    g_autoptr(Strings) used =
        build->proof && build->recipe->source ? cache_used_paths(build->recipe) : NULL;
    for (guint i = 0; used && i < used->len; i++)
        table_set(seen->read, AT(used, i), NULL);
}

/* Whether others may read it, once they have reached $STUDY. */
static bool is_open_to_all(const char *path, const char *name)
{
    struct stat status;
    bool open = lstat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_mode & S_IROTH;
    for (const char *slash = name; open && (slash = strchr(slash + 1, '/'));) {
        g_autofree char *folder = g_strndup(path, (size_t)(slash - path));
        open = stat(folder, &status) == 0 && status.st_mode & S_IXOTH;
    }
    return open;
}

/* NULL if it is not to be shown. `name` is the end of `path` that lies within $STUDY. */
static char *text_to_show(const char *path, const char *name, size_t room)
{
    if (!is_open_to_all(path, name) || regex_matches(PRIVATE_NAME, name))
        return NULL;
    g_autoptr(GString) content = file_read(path, MIN(room, MOST_FILE_BYTES), NULL);
    if (!content || !g_utf8_validate(content->str, (gssize)content->len, NULL) ||
        !(regex_matches(SHOWN_NAME, name) || g_str_has_prefix(content->str, "#!")) ||
        regex_matches(PRIVATE_TEXT, content->str) || git_ignores(path))
        return NULL;
    passwords_learn(content->str);
    g_autoptr(GRegex) private_part = regex_compile(PRIVATE_PART, NULL);
    g_autofree char *masked = passwords_mask(content->str);
    return g_regex_replace_literal(private_part, masked, -1, 0, PASSWORD_MASK, 0, NULL);
}

void shown_files_store(Store *store, const Study *study, const char *work, const BuildList *builds,
                       const ActiveCellList *cells)
{
    g_autoptr(GHashTable) read = table_new(), excluded = table_new();
    Seen seen = {read, excluded};
    EACH (const Build, build, builds)
        see_build(build, &seen);
    EACH (const ActiveCell, cell, cells)
        see_cell(cell, &seen);
    table_set(excluded, study->path, NULL);
    g_autoptr(Strings) paths = table_sorted_keys(read);
    size_t room = MOST_BYTES;
    EACH (const char, path, paths) {
        const char *name = path_inside(path, study->folder);
        if (!name || path_inside(path, work) || g_hash_table_contains(excluded, path) ||
            g_hash_table_size(store->session->files) == MOST_FILES)
            continue;
        g_autofree char *text = text_to_show(path, name, room);
        if (text)
            store_add_file(store, name, text);
        room -= MIN(room, text ? strlen(text) : 0);
    }
}
