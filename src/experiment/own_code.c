#include "experiment/own_code.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/overhead.h"
#include "experiment/data_files.h"

static bool is_shared_in(const ActiveCell *cell, const Build *owner, const char *path)
{
    EACH (const CellVariant, entry, cell->variants)
        if (entry->variant->build != owner &&
            (g_hash_table_contains(entry->first->watch.client->code, path) ||
             g_hash_table_contains(entry->first->watch.server->code, path) ||
             g_hash_table_contains(entry->first->watch.apart->code, path)))
            return true;
    return false;
}

static bool is_shared(const ActiveCellList *cells, const Build *owner, const char *path)
{
    EACH (const ActiveCell, cell, cells)
        if (is_shared_in(cell, owner, path))
            return true;
    return false;
}

OwnFileList *own_code_unshared(const ActiveCellList *cells, const Build *build)
{
    OwnFileList *files = list_new();
    EACH (OwnFile, file, build->proof->files)
        if (!is_shared(cells, build, file->path))
            list_add(files, file);
    return files;
}

static bool has_counterpart(const ActiveCellList *cells, const Build *owner, const char *relative)
{
    EACH (const ActiveCell, cell, cells) {
        EACH (const CellVariant, entry, cell->variants) {
            const Build *other = entry->variant->build;
            g_autofree char *path = other != owner ? recipe_path(other->recipe, relative) : NULL;
            if (path && FIND(entry->own, path, path))
                return true;
        }
    }
    return false;
}

const Proof *own_code_studied(Arena *arena, const ActiveCellList *cells, const Build *build)
{
    Proof *studied = arena_make(arena, Proof);
    *studied = *build->proof;
    studied->files = arena_list(arena);
    EACH (OwnFile, file, build->proof->files)
        if (!is_shared(cells, build, file->path) ||
            has_counterpart(cells, build, path_inside(file->path, build->recipe->folder)))
            list_add(studied->files, file);
    return studied;
}

/* With one build, nothing shows whether its client is the fixed one of $BASELINE_BUILD. It then
 * counts only where it has code in common with the server. */
bool own_code_includes_client(const ActiveCell *cell, const CellVariant *entry)
{
    if (!workload_has_server(cell->cell.workload))
        return true;
    const Watch *watch = &entry->first->watch;
    bool has_rival = false, own_client = false, own_server = false, in_common = false;
    EACH (const CellVariant, other, cell->variants)
        has_rival |= other->variant->build != entry->variant->build;
    EACH (const OwnFile, file, entry->own) {
        bool in_client = g_hash_table_contains(watch->client->code, file->path),
             in_server = g_hash_table_contains(watch->server->code, file->path);
        own_client |= in_client && !is_shared_in(cell, entry->variant->build, file->path);
        own_server |= in_server;
        in_common |= in_client && in_server;
    }
    return own_client && (has_rival || in_common || !own_server);
}

static void describe_code(const ActiveCellList *cells, const ActiveVariant *variant)
{
    VariantResult *result = variant->result;
    g_autoptr(Arena) arena = arena_new();
    LinkList *counted = arena_list(arena);
    const Proof *studied = own_code_studied(arena, cells, variant->build);
    EACH (const OwnFile, file, studied->files) {
        const char *relative = path_inside(file->path, studied->recipe->folder);
        /* What lies in $DATA is a copy, under a name that says nothing. */
        table_set(result->binaries,
                  path_inside(relative, BUILD_DATA) ? path_name(relative) : relative,
                  file->link->code->hash);
        if (list_has(counted, file->link))
            continue;
        result->text_bytes =
            (counted->len ? result->text_bytes : 0) + (double)file->link->code->text_bytes;
        list_add(counted, file->link);
    }
}

/* The name that the program at `path` was started by. Debian's redis-server, for one, is a link to
 * redis-check-rdb. */
static char *name_as_started(const Trace *trace, const char *path)
{
    g_autoptr(Strings) opened = table_sorted_keys(trace->opened);
    EACH (const char, spelled, opened) {
        g_autofree char *real = trace_resolve(spelled);
        if (g_strcmp0(real, path) == 0 && !g_str_equal(spelled, path) &&
            !path_inside(spelled, "/proc"))
            return g_strdup(path_name(spelled));
    }
    return g_strdup(path_name(path));
}

/* With no build, a variant's programs are those that its server ran, or else its `run`. The shell
 * that may have started them is left out. */
static void describe_installed(const ActiveCellList *cells, const ActiveVariant *variant)
{
    g_autofree char *shell = trace_resolve("/bin/sh");
    EACH (const ActiveCell, cell, cells) {
        const Trace *trace = first_run_subject(cell_variant(cell, variant)->first);
        g_autoptr(Strings) paths = table_sorted_keys(trace->code);
        EACH (const char, path, paths) {
            bool is_program = !strstr(path_name(path), ".so") && g_strcmp0(path, shell) != 0 &&
                              !path_inside(path, variant->build->recipe->folder);
            g_autoptr(Code) code =
                is_program ? code_read(path, variant->build->recipe->folder_name) : NULL;
            g_autofree char *name = code ? name_as_started(trace, path) : NULL;
            if (code)
                table_set(variant->result->binaries, name, code->hash);
        }
    }
}

/* Libraries from elsewhere, by their paths; and the build's scripts and data, by their content. */
static void add_other_files(const Recipe *recipe, const FirstRun *first, GHashTable *files)
{
    g_autoptr(Trace) ran = first_run_code(first), all = first_run_whole_trace(first);
    g_autoptr(Strings) code = table_sorted_keys(ran->code), read = table_sorted_keys(all->read);
    if (trace_gap(ran)) /* what it was not seen to read may set it apart */
        table_set(files, recipe->key, NULL);
    EACH (const char, path, code)
        if (!path_inside(path, recipe->project->work))
            table_set(files, path, NULL);
    EACH (const char, path, read) {
        bool own = path_inside(path, recipe->folder);
        const char *folder = own ? recipe->folder : recipe->project->baseline_folder,
                   *relative = path_inside(path, folder);
        if (relative && is_file(path) && !path_inside(relative, BUILD_DATA) &&
            !g_hash_table_contains(all->code, path) && !g_hash_table_contains(all->written, path) &&
            !g_hash_table_contains(files, relative))
            g_hash_table_insert(files, g_strdup(relative),
                                fingerprint_without(path, path_name(folder)));
    }
}

static char *digest_run(const ActiveCellList *cells, const ActiveVariant *variant)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    g_autoptr(GHashTable) files = table_new();
    EACH (const ActiveCell, cell, cells)
        if (cell_variant(cell, variant))
            add_other_files(variant->build->recipe, cell_variant(cell, variant)->first, files);
    g_autofree char *spec = run_spec_digest(variant->context.spec);
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, spec);
    digest_table(digest, files);
    return digest_key(digest);
}

/* The hashes of its own files among the code of `trace`. */
static char *own_code_in(const CellVariant *entry, const Trace *trace)
{
    g_autoptr(Strings) loaded = table_sorted_keys(trace->code), parts = strings_new();
    EACH (const char, path, loaded) {
        const OwnFile *file = FIND(entry->own, path, path);
        if (file)
            strings_add(parts, file->link->code->hash);
    }
    return strings_join(parts, " ");
}

static bool server_is_studied(const CellVariant *entry)
{
    EACH (const OwnFile, file, entry->own)
        if (g_hash_table_contains(entry->first->watch.server->code, file->path))
            return true;
    return false;
}

/* Whether the variants run different code of their own in the services that are reported apart, or
 * else in the client. */
static bool differs_beside_server(const ActiveCell *cell, bool in_services)
{
    g_autofree char *first = NULL;
    EACH (const CellVariant, entry, cell->variants) {
        const Watch *watch = &entry->first->watch;
        g_autofree char *code = in_services                ? own_code_in(entry, watch->apart)
                                : server_is_studied(entry) ? own_code_in(entry, watch->client)
                                                           : g_strdup("");
        if (!first)
            first = g_steal_pointer(&code);
        else if (*code && !g_str_equal(code, first))
            return true;
    }
    return false;
}

void own_code_note_clients(Store *store, const ActiveCell *cell)
{
    const char *workload = cell->cell.workload->name;
    if (differs_beside_server(cell, false))
        store_add_note(store, "client-differs",
                       "On %s the client differs between the variants, as the server does, so a "
                       "change may come from either. To compare only the servers, run the client "
                       "from $BASELINE_PREFIX or $BASELINE_BUILD.",
                       workload);
    if (differs_beside_server(cell, true))
        store_add_note(store, "service-differs",
                       "On %s a service that is not measured differs between the variants, so a "
                       "change may come from it. Run it from $BASELINE_PREFIX or $BASELINE_BUILD, "
                       "or give it 'measured: true'.",
                       workload);
}

/* What lies in $DATA has another path each time. */
static void note_untrained(Store *store, const ActiveVariant *variant)
{
    enum { MOST_NAMED = 20 };
    const Build *build = variant->build;
    g_autoptr(Strings) names = strings_new();
    EACH (const OwnFile, file, build->proof->files) {
        const char *relative = path_inside(file->path, build->recipe->folder);
        if (build->finished.trained && !strings_have(build->finished.trained, relative) &&
            !path_inside(relative, BUILD_DATA))
            strings_include(names, path_name(relative));
    }
    g_autofree char *list = strings_join_some(names, MOST_NAMED);
    if (names->len)
        store_add_note(
            store, "untrained-code",
            "The workloads run %s of %s, which its profiling run did not. Only code that is "
            "shared with a profiled program has a profile.",
            list, variant->name);
}

bool own_code_conclude(Store *store, const ActiveCellList *cells, ActiveVariant *variant,
                       GError **error)
{
    g_autoptr(GError) problem = NULL;
    VariantResult *result = variant->result;
    if (result->error)
        return true;
    const Proof *proof = variant->build->proof;
    if (!proof_check_lto(proof, &result->lto, &problem) || !proof_check_bolt(proof, &problem)) {
        result->lto = false;
        return variant_fail(store, variant, NULL, problem->message, error);
    }
    if (proof->recipe->source)
        describe_code(cells, variant);
    else
        describe_installed(cells, variant);
    note_untrained(store, variant);
    EACH (const ActiveCell, cell, cells)
        if (cell_variant(cell, variant))
            data_files_add(proof->recipe, cell_variant(cell, variant)->first, result);
    result->run_digest = arena_take_text(store->results->arena, digest_run(cells, variant));
    g_autoptr(Strings) sentences = objects_without_flags(proof->objects);
    EACH (const char, sentence, sentences)
        store_add_note(store, "objects-without-flags", "%s", sentence);
    if (!proof->files->len && (proof->recipe->flags->len || proof->recipe->ldflags->len))
        store_add_note(store, "nothing-compiled",
                       "The build compiled nothing, so the flags of %s had no effect.",
                       variant->name);
    return true;
}

Preloading own_code_preloading(Arena *arena, const ActiveCellList *cells,
                               const ActiveVariant *variant)
{
    Preloading preloading = {variant->context.preload, arena_list(arena)};
    EACH (const ActiveCell, cell, cells) {
        const CellVariant *entry = cell_variant(cell, variant);
        const Trace *given = first_run_subject(entry->first);
        EACH (OwnFile, file, entry->own)
            if (g_hash_table_contains(given->code, file->path) &&
                !strstr(path_name(file->path), ".so") && !list_has(preloading.programs, file))
                list_add(preloading.programs, file);
    }
    return preloading;
}
