#include "building/listing.h"

#include "base/files.h"
#include "base/mark.h"
#include "base/seal.h"
#include "binary/object.h"
#include "git/repository.h"

#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PEEK_BYTES = 512 };

typedef struct {
    const Study *study;
    const char *root;
    const Strings *excluded;
    GHashTable *ignored;
    Listing *listing;
    GError *problem;
} Walk;

bool study_keeps(const Study *study, const char *relative)
{
    EACH (const char, pattern, study->keep) {
        g_autofree char *bare = g_canonicalize_filename(pattern, "/");
        if (fnmatch(bare + 1, relative, FNM_LEADING_DIR) == 0)
            return true;
    }
    return false;
}

/* Whether the folders that some pattern starts with fit `folder`. A pattern such as *.a has none,
 * and so does not reach into an ignored build folder. */
static bool may_hold_kept(const Study *study, const char *folder)
{
    EACH (const char, pattern, study->keep) {
        g_autofree char *bare = g_canonicalize_filename(pattern, "/");
        for (char *slash; (slash = strrchr(bare + 1, '/'));) {
            *slash = '\0';
            if (fnmatch(bare + 1, folder, FNM_PATHNAME) == 0)
                return true;
        }
    }
    return false;
}

/* A source folder that is itself ignored, as a download often is, is no part of the repository. */
static void note_ignored(Walk *walk, const char *relative)
{
    g_autofree char *folder = path_join(walk->root, relative);
    bool in_checkout = false;
    if (walk->problem || !git_accepts(folder, &in_checkout, &walk->problem) || !in_checkout ||
        git_ignores(folder))
        return;
    g_autoptr(Strings) names =
        git_records(git_command(folder, "ls-files", "-z", "--others", "--ignored",
                                "--exclude-standard", "--directory", NULL),
                    &walk->problem);
    for (guint i = 0; names && i < names->len; i++) {
        char *path = path_join(relative, AT(names, i));
        if (g_str_has_suffix(path, "/"))
            path[strlen(path) - 1] = '\0';
        g_hash_table_insert(walk->ignored, path, NULL);
    }
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    return path_exists(path);
}

/* CMake's and Meson's folders hold the absolute path of the user's source, and its compiler. */
static bool is_build_folder(const char *path)
{
    return (holds(path, "CMakeCache.txt") && !holds(path, "CMakeLists.txt")) ||
           holds(path, "meson-private") || g_str_equal(path_name(path), "CMakeFiles");
}

bool holds_store(const char *folder)
{
    g_autofree char *results = path_join(folder, "results.jsonl");
    char start[PEEK_BYTES];
    return memmem(start, file_peek(results, 0, start, sizeof start), "\"buildoff-results\"", 18);
}

static bool is_work_folder(const char *path)
{
    return g_str_equal(path_name(path), ".buildoff") || folder_is_marked(path) ||
           holds_store(path) ||
           (holds(path, "recipe.sh") && holds(path, "source.sha256")) /* an export */;
}

static bool is_own_stream(const struct stat *status)
{
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        struct stat stream;
        if (fstat(fd, &stream) == 0 && stream.st_ino == status->st_ino &&
            stream.st_dev == status->st_dev)
            return true;
    }
    return false;
}

/* `start` holds the file's first `size` bytes. */
static bool has_own_marks(const char *path, const char *start, size_t size)
{
    g_autofree char *head = g_strndup(start, size);
    static GRegex *opening;
    if (!opening)
        opening = g_regex_new("\\A(\\{\\s*\"format\": \"buildoff-\\w+\"|host,workload,|buildoff: |"
                              "\\{\\s*\"[^\"]*/.*\": \\{\\s*\"\\w+\": \\{\\s*\"value\")",
                              G_REGEX_RAW, 0, NULL);
    return strstr(head, "{\"record\":\"header\",\"format\":\"buildoff-results\"") == head ||
           g_str_equal(path_name(path), PACK_DEFAULT_NAME) ||
           g_regex_match(opening, head, 0, NULL) || file_ends_with_seal(path);
}

bool is_own_output(const char *path)
{
    char start[PEEK_BYTES];
    return has_own_marks(path, start, file_peek(path, 0, start, sizeof start));
}

static void visit_file(Walk *walk, const char *relative, const char *path,
                       const struct stat *status)
{
    char start[PEEK_BYTES];
    size_t size = file_peek(path, 0, start, sizeof start);
    bool kept = study_keeps(walk->study, relative);
    if (!kept &&
        (object_is_build_product(start, size) || g_str_equal(path_name(path), "CMakeCache.txt")))
        strings_add(walk->listing->products, relative);
    else if (kept || !(is_own_stream(status) || has_own_marks(path, start, size)))
        strings_add(walk->listing->entries, relative);
}

static void visit_folder(Walk *walk, const char *folder, bool use_git, bool only_kept)
{
    g_autofree char *absolute = path_join(walk->root, folder);
    if (use_git && (!*folder || git_is_checkout(absolute)))
        note_ignored(walk, folder);
    g_autoptr(Strings) names = folder_list(absolute);
    EACH (const char, name, names) {
        g_autofree char *relative = path_join(folder, name), *path = path_join(absolute, name);
        bool ignored = (only_kept || g_hash_table_contains(walk->ignored, relative)) &&
                       !study_keeps(walk->study, relative);
        struct stat status;
        if (g_str_equal(name, ".git") || strings_have(walk->excluded, path) ||
            lstat(path, &status) != 0 || (ignored && !may_hold_kept(walk->study, relative)))
            continue;
        if (S_ISDIR(status.st_mode) && !is_work_folder(path) && !is_build_folder(path)) {
            strings_addf(walk->listing->entries, "%s/", relative);
            visit_folder(walk, relative, use_git, ignored);
        } else if (S_ISREG(status.st_mode) || S_ISLNK(status.st_mode)) {
            visit_file(walk, relative, path, &status);
        }
    }
}

bool listing_make(Listing *listing, const Study *study, const char *root, const Strings *excluded,
                  bool use_git, GError **error)
{
    g_autoptr(GHashTable) ignored = table_new();
    *listing = (Listing){strings_new(), strings_new()};
    Walk walk = {study, root, excluded, ignored, listing, NULL};
    visit_folder(&walk, "", use_git, false);
    return !walk.problem || pass_on(error, &walk.problem);
}

void listing_clear(Listing *listing)
{
    g_clear_pointer(&listing->entries, list_free);
    g_clear_pointer(&listing->products, list_free);
}
