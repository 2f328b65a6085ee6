#include "experiment/own_code.h"

#include "base/files.h"

static bool is_shared(const Experiment *experiment, const Entrant *owner, const char *path)
{
    EACH (const Contest, contest, experiment->contests)
        EACH (const Seat, seat, contest->seats)
            if (seat->entrant != owner && (g_hash_table_contains(seat->watch.run->code, path) ||
                                           g_hash_table_contains(seat->watch.server->code, path)))
                return true;
    return false;
}

OwnFileList *own_code_unshared(const Experiment *experiment, const Entrant *entrant)
{
    OwnFileList *files = list_new();
    EACH (OwnFile, file, entrant->proof->files)
        if (!is_shared(experiment, entrant, file->path))
            list_add(files, file);
    return files;
}

static bool has_counterpart(const Experiment *experiment, const Entrant *owner,
                            const char *relative)
{
    EACH (const Entrant, other, experiment->entrants) {
        g_autofree char *path =
            other != owner && other->proof ? recipe_path(other->recipe, relative) : NULL;
        if (path && FIND(other->proof->files, path, path))
            return true;
    }
    return false;
}

const Proof *own_code_studied(const Experiment *experiment, const Entrant *entrant)
{
    Proof *studied = arena_make(experiment->arena, Proof);
    *studied = *entrant->proof;
    studied->files = arena_list(experiment->arena);
    EACH (OwnFile, file, entrant->proof->files)
        if (!is_shared(experiment, entrant, file->path) ||
            has_counterpart(experiment, entrant, path_inside(file->path, entrant->recipe->folder)))
            list_add(studied->files, file);
    return studied;
}

static void describe_code(const Experiment *experiment, const Entrant *entrant)
{
    VariantResult *result = entrant->result;
    g_autoptr(LinkList) counted = list_new();
    const Proof *studied = own_code_studied(experiment, entrant);
    EACH (const OwnFile, file, studied->files) {
        const char *relative = path_inside(file->path, entrant->recipe->folder);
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

static char *client_code(const Seat *seat)
{
    g_autoptr(Strings) loaded = table_sorted_keys(seat->watch.run->code), parts = strings_new();
    EACH (const char, path, loaded) {
        const OwnFile *file = FIND(seat->own, path, path);
        if (file)
            strings_add(parts, file->link->code->hash);
    }
    return strings_join(parts, " ");
}

static bool server_is_studied(const Seat *seat)
{
    EACH (const OwnFile, file, seat->own)
        if (g_hash_table_contains(seat->watch.server->code, file->path))
            return true;
    return false;
}

static void note_differing_clients(const Experiment *experiment, const Contest *contest)
{
    g_autofree char *first = NULL;
    EACH (const Seat, seat, contest->seats) {
        g_autofree char *code = server_is_studied(seat) ? client_code(seat) : g_strdup("");
        if (!first)
            first = g_steal_pointer(&code);
        else if (*code && !g_str_equal(code, first))
            store_add_note(experiment->store, "client-differs",
                           "On %s the client differs between the variants, as the server does, so "
                           "a change may come from either. "
                           "To compare only the servers, run the client from $BASELINE_PREFIX or "
                           "$BASELINE_BUILD.",
                           contest->workload->name);
    }
}

bool own_code_conclude_for(Experiment *experiment, Entrant *entrant, GError **error)
{
    g_autoptr(GError) problem = NULL;
    if (entrant->result->error)
        return true;
    if (!proof_check_lto(entrant->proof, &entrant->result->lto, &problem) ||
        !proof_check_bolt(entrant->proof, &problem)) {
        entrant->result->lto = false;
        return entrant_fail(experiment, entrant, NULL, &problem, error);
    }
    describe_code(experiment, entrant);
    if (!entrant->proof->files->len &&
        (entrant->recipe->flags->len || entrant->recipe->ldflags->len))
        store_add_note(experiment->store, "nothing-compiled",
                       "The build compiled nothing, so the flags of %s had no effect.",
                       entrant->name);
    return true;
}

bool own_code_conclude(Experiment *experiment, GError **error)
{
    EACH (Entrant, entrant, experiment->entrants)
        if (!own_code_conclude_for(experiment, entrant, error))
            return false;
    EACH (const Contest, contest, experiment->contests)
        note_differing_clients(experiment, contest);
    return true;
}
