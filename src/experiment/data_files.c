#include "experiment/data_files.h"

#include "base/digest.h"
#include "base/files.h"

enum { MOST_READ_WHOLE = 64 << 20, SAMPLES = 1024, SAMPLE_BYTES = 4096 };

/* Two checkouts give a file different times, so a huge one is judged by its size and by samples. */
static char *fingerprint(const Recipe *recipe, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || status.st_size < MOST_READ_WHOLE)
        return fingerprint_without(path, recipe->folder_name);
    g_autoptr(GChecksum) digest = digest_new();
    digest_number(digest, (double)status.st_size);
    for (off_t i = 0; i <= SAMPLES; i++) {
        char bytes[SAMPLE_BYTES];
        size_t size =
            file_peek(path, (status.st_size - SAMPLE_BYTES) * i / SAMPLES, bytes, sizeof bytes);
        g_checksum_update(digest, (const guchar *)bytes, (gssize)size);
    }
    return digest_key(digest);
}

/* As in VariantResult; NULL for what lies in neither the copy nor $PREFIX. */
static char *name_of(const Recipe *recipe, const char *path)
{
    const char *relative = path_inside(path, recipe->folder);
    const char *in_tree = relative ? path_inside(relative, BUILD_TREE) : NULL,
               *installed = relative ? path_inside(relative, BUILD_PREFIX) : NULL;
    return in_tree     ? g_strdup(*in_tree ? in_tree : ".")
           : installed ? path_join("$PREFIX", installed)
                       : NULL;
}

static bool is_object_code(const char *path)
{
    char magic[4] = "";
    return file_peek(path, 0, magic, sizeof magic) && memcmp(magic, "\177ELF", sizeof magic) == 0;
}

typedef struct {
    const Recipe *recipe;
    const FirstRun *first;
    GHashTable *sources; /* the set of the source's relative paths */
    GHashTable *copies;  /* the set of fingerprints of what the client read in $DATA; or NULL */
} Search;

static GHashTable *copies_read(Search *search)
{
    if (!search->copies) {
        search->copies = table_new();
        g_autofree char *data = recipe_path(search->recipe, BUILD_DATA);
        g_autoptr(Strings) read = table_sorted_keys(search->first->watch.client->read);
        if (search->first->input)
            strings_add(read, search->first->input);
        EACH (const char, path, read)
            if (path_inside(path, data) && is_file(path))
                g_hash_table_insert(search->copies, fingerprint(search->recipe, path), NULL);
    }
    return search->copies;
}

/* The file's fingerprint if it counts; else NULL. */
static char *judge(Search *search, const char *path, const char *name)
{
    if (g_hash_table_contains(search->sources, name))
        return fingerprint(search->recipe, path);
    if (is_object_code(path))
        return NULL;
    if (g_hash_table_contains(search->first->watch.client->read, path) ||
        g_strcmp0(search->first->input, path) == 0)
        return fingerprint(search->recipe, path);
    g_autofree char *print =
        g_hash_table_size(copies_read(search)) ? fingerprint(search->recipe, path) : NULL;
    return print && g_hash_table_contains(search->copies, print) ? g_steal_pointer(&print) : NULL;
}

void data_files_add(const Recipe *recipe, const FirstRun *first, VariantResult *result)
{
    if (!recipe->source)
        return;
    g_autoptr(Trace) all = first_run_whole_trace(first);
    g_autoptr(Strings) read = table_sorted_keys(all->read), listed = table_sorted_keys(all->listed),
                       executed = table_sorted_keys(all->executed);
    g_autoptr(GHashTable) programs = table_new(),
                          sources = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const char, spelled, executed)
        g_hash_table_insert(programs, trace_resolve(spelled), NULL);
    EACH (const char, entry, recipe->source->listing.entries)
        table_put(sources, entry, NULL);
    Search search = {recipe, first, sources, NULL};
    EACH (const char, path, read) {
        g_autofree char *name = name_of(recipe, path);
        bool is_data = name && !g_hash_table_contains(result->data_files, name) && is_file(path) &&
                       !g_hash_table_contains(programs, path) &&
                       !g_hash_table_contains(all->code, path) &&
                       !g_hash_table_contains(all->written, path);
        char *print = is_data ? judge(&search, path, name) : NULL;
        if (print)
            g_hash_table_insert(result->data_files, g_steal_pointer(&name), print);
    }
    EACH (const char, path, listed) {
        g_autofree char *name = name_of(recipe, path);
        if (name)
            table_set(result->data_folders, name, "");
    }
    g_clear_pointer(&search.copies, g_hash_table_unref);
}
