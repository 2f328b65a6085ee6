#include "building/bolting.h"

#include "base/files.h"
#include "binary/image.h"
#include "binary/image_reader.h"
#include "binary/object.h"
#include "building/own_files.h"
#include "building/relink.h"
#include "helper/protocol.h"
#include "toolchain/bolt.h"

#include <sys/stat.h>

#define RECORD "bolt.json"

/* One link, and all copies of its result. */
typedef struct {
    const Link *link;
    BoltJob job;
    const char *linked, *incoming, *kept, *result;
    Strings *paths, *skipped;
} Target;
DEFINE_LIST(TargetList, Target)

struct Bolting {
    Arena *arena;
    const Recipe *recipe;
    TargetList *targets;
    bool with_watcher;
    int run;
};

/* Copies that training does not run, such as an installed one, must not stay behind. */
static void add_copies(const Bolting *bolting, const Target *target)
{
    static const char *const parts[] = {BUILD_TREE, BUILD_PREFIX};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *folder = recipe_path(bolting->recipe, parts[i]);
        g_autoptr(Strings) files = tree_list(folder);
        EACH (const char, file, files) {
            g_autofree char *path = path_join(folder, file);
            bool likely = g_str_equal(path_name(file), path_name(target->link->name)) &&
                          !g_file_test(path, G_FILE_TEST_IS_SYMLINK);
            g_autoptr(Code) code = likely ? code_read(path, bolting->recipe->folder_name) : NULL;
            if (code && g_str_equal(code->hash, target->link->code->hash))
                strings_include(target->paths, path);
        }
    }
}

/* BOLT breaks a computed goto in position-independent code. */
static void choose_skipped(Arena *arena, Target *target)
{
    g_autoptr(Arena) scratch = arena_new();
    const Image *image = image_read(functions_new(scratch, "/", NULL), target->job.input, false);
    g_autoptr(SymbolList) symbols = image ? image_symbols_with_labels_in_data(image) : list_new();
    EACH (const Symbol, symbol, symbols)
        strings_include(target->skipped, symbol->name);
    target->job.skip = arena_take_text(arena, bolt_skip_option(target->skipped));
}

static Target *target_of(Bolting *bolting, const char *program, const Link *link, GError **error)
{
    Arena *arena = bolting->arena;
    EACH (Target, target, bolting->targets)
        if (target->link == link)
            return target;
    const char *folder =
        arena_printf(arena, "%s/bolt/%u", bolting->recipe->plain_folder, bolting->targets->len);
    Target *target = arena_make(arena, Target);
    *target = (Target){.link = link,
                       .job = {program, arena_printf(arena, "%s/input", folder),
                               arena_printf(arena, "%s/log", folder), NULL},
                       .linked = arena_printf(arena, "%s/" LINK_OUTPUT, link->folder),
                       .incoming = arena_printf(arena, "%s/incoming", folder),
                       .kept = arena_printf(arena, "%s/counts", folder),
                       .result = arena_printf(arena, "%s/result", folder),
                       .paths = arena_take_list(arena, strings_new()),
                       .skipped = arena_take_list(arena, strings_new())};
    list_add(bolting->targets, target);
    if (!folder_make(target->incoming, error) ||
        (chmod(target->incoming, 0777) != 0 &&
         !fail_errno(error, "cannot open up %s", target->incoming)) ||
        !folder_make(target->kept, error) ||
        !relink_unstripped(bolting->recipe, link, BOLT_LINK_OPTION, target->job.input, error))
        return NULL;
    add_copies(bolting, target);
    choose_skipped(arena, target);
    return target;
}

Bolting *bolting_new(const Recipe *recipe, const OwnFileList *files, GError **error)
{
    Arena *arena = arena_new();
    g_autoptr(Bolting) bolting = arena_make(arena, Bolting);
    *bolting = (Bolting){.arena = arena, .recipe = recipe, .targets = arena_list(arena)};
    const char *program = arena_take_text(arena, bolt_find(error));
    if (!program ||
        (!files->len &&
         !fail(error, "BOLT has nothing to work on: training runs no code that the build linked")))
        return NULL;
    EACH (const OwnFile, file, files) {
        const Target *target = target_of(bolting, program, file->link, error);
        if (!target)
            return NULL;
        strings_include(target->paths, file->path);
    }
    return g_steal_pointer(&bolting);
}

void bolting_free(Bolting *bolting)
{
    if (bolting)
        arena_free(bolting->arena);
}

bool bolting_needs_watcher(const Bolting *bolting)
{
    static const char *const abrupt[] = {"fork", "daemon", "_exit", "_Exit", "quick_exit", NULL};
    EACH (const Target, target, bolting->targets)
        if (object_imports_any(target->job.input, abrupt))
            return true;
    return false;
}

static bool install(const Target *target, const char *replacement, GError **error)
{
    EACH (const char, path, target->paths)
        if (!own_file_replace(path, target->linked, path, replacement, error))
            return false;
    return true;
}

bool bolting_instrument(Bolting *bolting, bool with_watcher, GError **error)
{
    bolting->with_watcher = with_watcher;
    EACH (const Target, target, bolting->targets) {
        g_autofree char *counts = path_join(target->incoming, "counts");
        if (!bolt_instrument(&target->job, counts, with_watcher, target->result, error) ||
            !install(target, target->result, error))
            return false;
    }
    return true;
}

void bolting_begin_run(Bolting *bolting)
{
    bolting->run++;
    EACH (const Target, target, bolting->targets) {
        g_autoptr(Strings) names = folder_list(target->incoming);
        EACH (const char, name, names)
            tree_remove(arena_printf(bolting->arena, "%s/%s", target->incoming, name), NULL);
    }
}

/* A watcher writes its file anew each time, and may be killed in the middle of that. */
void bolting_save_counts(Bolting *bolting)
{
    EACH (const Target, target, bolting->targets) {
        g_autoptr(Strings) names = folder_list(target->incoming);
        EACH (const char, name, names) {
            g_autofree char *from = path_join(target->incoming, name),
                            *to =
                                g_strdup_printf("%s/%d-%s.fdata", target->kept, bolting->run, name);
            g_autofree char *text = file_text(from), *earlier = file_text(to);
            const char *end = text ? strrchr(text, '\n') : NULL;
            if (end && (!earlier || (size_t)(end - text) + 1 >= strlen(earlier)))
                file_write(to, text, end - text + 1, NULL);
        }
    }
}

static bool has_counts(const Target *target)
{
    g_autoptr(Strings) names = folder_list(target->kept);
    return names->len;
}

bool bolting_has_counts(const Bolting *bolting)
{
    EACH (const Target, target, bolting->targets)
        if (has_counts(target))
            return true;
    return false;
}

static bool finish_target(const Bolting *bolting, const Target *target, ProfileCounts *counts,
                          json_t *files, GError **error)
{
    if (!has_counts(target))
        return install(target, target->linked, error);
    const Link *link = target->link;
    g_autofree char *merged = path_join(link->folder, LINK_BOLT_COUNTS),
                    *unbolted = path_join(link->folder, LINK_UNBOLTED);
    BoltOutcome outcome;
    if (!bolt_merge(&target->job, target->kept, merged, error) ||
        !bolt_optimise(&target->job, merged, NULL, target->result, &outcome, error))
        return false;
    counts->functions += outcome.counts.functions;
    counts->executed += outcome.counts.executed;
    EACH (const char, path, target->paths)
        json_append(files, json_pack("{so so so sf}", "path",
                                     json_text(path_inside(path, bolting->recipe->folder)), "link",
                                     json_text(path_name(link->folder)), "skipped",
                                     json_strings(target->skipped), "applied", outcome.applied));
    return install(target, target->result, error) && file_copy(target->linked, unbolted, error) &&
           tree_remove(target->linked, error) && file_copy(target->result, target->linked, error);
}

bool bolting_finish(Bolting *bolting, ProfileCounts *counts, GError **error)
{
    json_t *files = json_array();
    g_autoptr(json_t) record =
        json_pack("{sb so}", "watcher", bolting->with_watcher, "files", files);
    EACH (const Target, target, bolting->targets)
        if (!finish_target(bolting, target, counts, files, error))
            return false;
    g_autofree char *path = recipe_path(bolting->recipe, RECORD);
    return (counts->executed > 0 || fail(error, "training left BOLT no counts: the workload ran "
                                                "none of this variant's code, or was killed")) &&
           json_save(path, record, error);
}

json_t *bolting_record(const Recipe *recipe)
{
    g_autofree char *path = recipe_path(recipe, RECORD);
    return json_load_file(path, 0, NULL);
}
