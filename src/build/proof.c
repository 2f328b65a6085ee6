#include "build/proof.h"

#include "base/files.h"
#include "base/overhead.h"
#include "binary/image.h"
#include "binary/link_map.h"
#include "binary/object.h"
#include "build/build.h"
#include "build/shim_rules.h"
#include "toolchain/bolt.h"

#define BYPASS_ADVICE "the build must call its compiler by a name on PATH, or as $CC or $CXX"

static const char *link_text(Arena *arena, const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    return arena_take_text(arena, file_text(path));
}

Proof *proof_new(const Recipe *recipe)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    Arena *arena = arena_new();
    Proof *proof = arena_make(arena, Proof);
    *proof = (Proof){arena, recipe, arena_list(arena), arena_take_table(arena, table_new()),
                     arena_list(arena)};
    g_autofree char *links = recipe_path(recipe, BUILD_LINKS);
    g_autoptr(Strings) folders = folder_list(links);
    EACH (const char, folder, folders) {
        Link *link = arena_make(arena, Link);
        link->folder = arena_take_text(arena, path_join(links, folder));
        if ((link->name = link_text(arena, link->folder, LINK_NAME)))
            list_add(proof->links, link);
    }
    g_autoptr(Strings) sources = build_events(recipe, LOG_SOURCE);
    EACH (const char, source, sources)
        table_set(proof->compiled, path_name(source), NULL);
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
                link->code = arena_keep(proof->arena, code_read(output, proof->recipe->key),
                                        (GDestroyNotify)code_free);
            if (link->code && g_str_equal(link->code->hash, code->hash))
                return link;
        }
    }
    return NULL;
}

/* Where `path` lies in the private copy or in the user's source folder, or NULL. */
static const char *project_path(const Proof *proof, const char *path)
{
    const Project *project = proof->recipe->project;
    const char *own = path_inside(path, proof->recipe->folder);
    if (own)
        return path_inside(own, BUILD_TREE) ? path_inside(own, BUILD_TREE) : own;
    return path_inside(path, project->work) ? NULL : path_inside(path, project->study->source);
}

static bool check_object(const Proof *proof, const Link *link, const char *folder,
                         const MapInput *section, GError **error)
{
    g_autofree char *path = path_resolve(section->file, folder);
    const char *relative = project_path(proof, path);
    if (!relative || path_inside(path, link->folder) ||
        study_keeps(proof->recipe->project->study, relative))
        return true;
    bool stale = !path_inside(path, proof->recipe->folder) && is_file(path);
    g_autoptr(Strings) sources = object_source_names(path, section->member);
    EACH (const char, source, sources)
        stale |= g_regex_match_simple("\\.(c|cc|cpp|cxx|C)$", source, G_REGEX_RAW, 0) &&
                 !g_hash_table_contains(proof->compiled, source) &&
                 !g_hash_table_contains(proof->compiled, "-");
    return !stale || fail(error,
                          "%s links %s%s%s, which was not compiled with this variant's flags: it "
                          "is stale, or " BYPASS_ADVICE,
                          path_name(link->name), section->member ? section->member : "",
                          section->member ? " of " : "",
                          path_inside(path, proof->recipe->folder) ? relative : path);
}

static bool check_link(const Proof *proof, Link *link, GError **error)
{
    g_autofree char *map_path = path_join(link->folder, LINK_MAP);
    g_autoptr(LinkMap) map = link_map_read(map_path);
    link->lto = link_map_shows_lto(map);
    const char *folder = link_text(map->arena, link->folder, LINK_FOLDER);
    if (map->cut_short)
        return fail(error, "the link map of %s is past the limit of %d sections of code",
                    path_name(link->name), MOST_MAP_ENTRIES);
    EACH (const MapInput, input, map->inputs)
        if (!check_object(proof, link, folder, input, error))
            return false;
    return true;
}

static bool add_own_file(Proof *proof, const char *path, Link *link, OwnFileList *own,
                         GError **error)
{
    OwnFile *file = FIND(proof->files, path, path);
    if (!file) {
        if (!check_link(proof, link, error))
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
               *relative = project_path(proof, path);
    const OwnFile *known = FIND(proof->files, path, path);
    if (known)
        return add_own_file(proof, path, known->link, own, error);
    if (in_build) {
        g_autoptr(Code) code = code_read(path, proof->recipe->key);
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
            if (stranger && !has_own)
                return fail(error,
                            "%s loads %s in place of this variant's own %s; set LD_LIBRARY_PATH in "
                            "the variant's env, or link with an RPATH",
                            path_name(file->path), stranger, needed);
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
    if (trace->refused)
        fail(error, "cannot see which code it runs, because this system forbids ptrace or seccomp "
                    "(or a debugger is attached)");
    else
        fail(error,
             "it runs none of this variant's code, only %s; name the program by a path in $BUILD "
             "or $PREFIX",
             list);
}

OwnFileList *proof_add_workload(Proof *proof, const Trace *trace, GError **error)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    OwnFileList *own = arena_list(proof->arena);
    g_autoptr(Strings) loaded = table_sorted_keys(trace->code);
    EACH (const char, path, loaded)
        if (!check_file(proof, trace, path, own, error))
            return NULL;
    if (!own->len && (proof->links->len || g_hash_table_size(proof->compiled))) {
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
           fail(error, "the workloads run none of the files that BOLT was trained on");
}
