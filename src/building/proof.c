#include "building/proof.h"

#include "base/files.h"
#include "base/overhead.h"
#include "binary/image.h"
#include "building/events.h"
#include "building/shim_rules.h"
#include "toolchain/bolt.h"

Proof *proof_new(const Recipe *recipe)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    Arena *arena = arena_new();
    const LinkList *links = links_read(arena, recipe);
    g_autoptr(Strings) sources = build_events(recipe, LOG_SOURCE);
    Proof *proof = arena_make(arena, Proof);
    *proof = (Proof){.arena = arena,
                     .recipe = recipe,
                     .links = arena_list(arena),
                     .objects = objects_load(arena, recipe, links),
                     .compiled = sources->len,
                     .files = arena_list(arena)};
    EACH (Link, link, links)
        if (!link->partial)
            list_add(proof->links, link);
    return proof;
}

void proof_free(Proof *proof)
{
    if (proof)
        arena_free(proof->arena);
}

/* "libz.so.1.3" and "libz.so.1" are the same library. */
static bool same_name(const char *path, const char *other)
{
    const char *a = path_name(path), *b = path_name(other), *suffix = strstr(a, ".so");
    return suffix ? strncmp(a, b, (size_t)(suffix - a) + 3) == 0 : g_str_equal(a, b);
}

static bool has_link_named(const Proof *proof, const char *path)
{
    EACH (const Link, link, proof->links)
        if (same_name(path, link->name))
            return true;
    return false;
}

/* Links of the same name are tried first, which nearly always spares reading the others. */
static Link *find_link(Proof *proof, const char *path, const Code *code)
{
    for (int renamed = 0; renamed <= 1; renamed++) {
        EACH (Link, link, proof->links) {
            if (same_name(path, link->name) == (bool)renamed)
                continue;
            g_autofree char *output = path_join(link->folder, LINK_OUTPUT);
            if (!link->code)
                link->code = arena_keep(proof->arena, code_read(output, proof->recipe->folder_name),
                                        (GDestroyNotify)code_free);
            if (link->code && g_str_equal(link->code->hash, code->hash))
                return link;
        }
    }
    return NULL;
}

const Link *proof_link_of(Proof *proof, const char *path)
{
    g_autoptr(Code) code = code_read(path, proof->recipe->folder_name);
    return code ? find_link(proof, path, code) : NULL;
}

static bool add_own_file(Proof *proof, const char *path, Link *link, OwnFileList *own,
                         GError **error)
{
    OwnFile *file = FIND(proof->files, path, path);
    if (!file) {
        if (!objects_check(proof->objects, link, error))
            return false;
        file = arena_make(proof->arena, OwnFile);
        *file = (OwnFile){arena_text(proof->arena, path), link};
        list_add(proof->files, file);
    }
    list_add(own, file);
    return true;
}

/* Adds `path` to `own` if it is this variant's. Other code is the workload's business, unless it
 * poses as the project's. */
static bool check_file(Proof *proof, const Trace *trace, const char *path, OwnFileList *own,
                       GError **error)
{
    const Project *project = proof->recipe->project;
    const char *in_build = path_inside(path, proof->recipe->folder),
               *relative = recipe_project_path(proof->recipe, path);
    const OwnFile *known = FIND(proof->files, path, path);
    if (known)
        return add_own_file(proof, path, known->link, own, error);
    if (in_build) {
        g_autoptr(Code) code = code_read(path, proof->recipe->folder_name);
        Link *link = code ? find_link(proof, path, code) : NULL;
        if (link)
            return add_own_file(proof, path, link, own, error);
        if (!code || path_inside(in_build, BUILD_DATA) ||
            g_hash_table_contains(trace->written, path))
            return true;
    } else if (!relative || (proof->links->len && !has_link_named(proof, path))) {
        return true;
    }
    return study_keeps(project->study, relative) ||
           (in_build ? fail(error,
                            "it runs %s, which was not built with this variant's flags: it is "
                            "stale, or " BYPASS_ADVICE,
                            relative)
                     : fail(error,
                            "it runs %s from your source folder, which may be stale, and not this "
                            "variant's own in $BUILD",
                            path));
}

/* LD_LIBRARY_PATH, or a missing RPATH, can bring in another copy of the project's library. */
static bool check_libraries(const Proof *proof, const Trace *trace, const OwnFileList *own,
                            GError **error)
{
    g_autoptr(Strings) loaded = table_sorted_keys(trace->code);
    EACH (const OwnFile, file, own) {
        EACH (const char, needed, file->link->code->needed) {
            const char *stranger = NULL;
            bool has_own = !has_link_named(proof, needed);
            EACH (const char, path, loaded) {
                has_own |= same_name(needed, path) && FIND(own, path, path);
                stranger = same_name(needed, path) ? path : stranger;
            }
            if ((stranger || trace->by_opening) && !has_own)
                return fail(error,
                            "%s loads %s in place of this variant's own %s; set LD_LIBRARY_PATH in "
                            "the variant's env, or link with an RPATH",
                            path_name(file->path), stranger ? stranger : "another copy", needed);
        }
    }
    return true;
}

static void fail_without_own_code(const Proof *proof, const Trace *trace, GError **error)
{
    g_autoptr(Strings) loaded = table_sorted_keys(trace->code), programs = strings_new();
    EACH (const char, path, loaded)
        if (!strstr(path_name(path), ".so") || has_link_named(proof, path))
            strings_add(programs, path);
    g_autofree char *list = strings_join(programs, ", ");
    fail(error,
         "it runs none of this variant's code%s%s; name the program by a path in $BUILD or $PREFIX",
         *list ? ", only " : "", list);
}

OwnFileList *proof_add_workload(Proof *proof, const Trace *trace, GError **error)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    OwnFileList *own = arena_list(proof->arena);
    g_autoptr(Strings) loaded = table_sorted_keys(trace->code);
    EACH (const char, path, loaded)
        if (!check_file(proof, trace, path, own, error))
            return NULL;
    if (!own->len && (proof->links->len || proof->compiled)) {
        fail_without_own_code(proof, trace, error);
        return NULL;
    }
    return check_libraries(proof, trace, own, error) ? own : NULL;
}

static bool was_loaded(const Trace *trace, const char *library)
{
    g_autoptr(Strings) opened = table_sorted_keys(trace->opened);
    EACH (const char, spelled, opened) {
        g_autofree char *path =
            g_str_equal(path_name(spelled), path_name(library)) ? trace_resolve(spelled) : NULL;
        if (path && g_hash_table_contains(trace->code, path))
            return true;
    }
    return false;
}

bool proof_check_preload(const OwnFileList *own, const Trace *trace, const Strings *libraries,
                         GError **error)
{
    EACH (const char, library, libraries) {
        if (!was_loaded(trace, library))
            return fail(error, "'preload' names %s, which is missing or did not get loaded",
                        library);
        /* A shell before it would load the library all the same. */
        EACH (const OwnFile, file, own)
            if (g_hash_table_contains(trace->code, file->path) && !file->link->code->needed->len &&
                !strstr(path_name(file->path), ".so"))
                return fail(error, "%s is linked statically, so %s cannot be preloaded",
                            path_name(file->path), library);
    }
    return true;
}

bool proof_check_lto(const Proof *proof, bool *ran, GError **error)
{
    *ran = false;
    EACH (const OwnFile, file, proof->files)
        *ran |= file->link->lto;
    if (!*ran && recipe_wants_lto(proof->recipe))
        return fail(error, "LTO did not run on the code that the workloads use: %s",
                    proof->files->len
                        ? "the link map shows no LTO object. Either the objects were compiled "
                          "without it, or the linker cannot read them, as lld cannot gcc's"
                        : "nothing was compiled");
    return !*ran || proof->recipe->spec->lto != LTO_OFF ||
           fail(error, "LTO ran in spite of 'lto: false'");
}

bool proof_check_bolt(const Proof *proof, GError **error)
{
    EACH (const OwnFile, file, proof->files)
        if (image_has_section(file->path, BOLT_NOTE_SECTION))
            return true;
    return !proof->recipe->spec->bolt->len ||
           fail(error, "the workloads run none of the files that BOLT profiled");
}
