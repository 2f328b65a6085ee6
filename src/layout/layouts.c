#include "layout/layouts.h"

#include "base/cpus.h"
#include "base/files.h"
#include "base/overhead.h"
#include "building/own_files.h"
#include "building/relink.h"
#include "helper/protocol.h"
#include "layout/bolt.h"
#include "layout/moves.h"
#include "layout/padding.h"
#include "layout/script.h"
#include "stats/order.h"
#include "toolchain/bolt.h"

#include <unistd.h>

#define LAYOUT_FILE "layout"
#define LAYOUT_MAP LAYOUT_FILE ".map"
#define LEAST_MOVED_SHARE 0.5

enum {
    MOVE_ATTEMPTS = 4,
    MOST_LINKS_AT_ONCE = 4, /* one can take gigabytes */
};

struct Layouts {
    Arena *arena;
    const Recipe *recipe;
    OwnFileList *files;
    RelinkList *relinks;
    double seconds;
    GHashTable *moves; /* of the present layout, for a path; made when they are asked for */
};

static bool has_deliberate_order(const Layouts *layouts, const Relink *relink)
{
    bool deliberate = layouts->recipe->spec->pgo->len > 0 || relink->link->lto;
    EACH (const char, argument, relink->arguments)
        deliberate |= strstr(argument, "ordering-file") || strstr(argument, "sort-section");
    EACH (const char, flag, layouts->recipe->flags)
        deliberate |= g_regex_match_simple("^-f(auto-profile|profile-.*use)", flag, G_REGEX_RAW, 0);
    return deliberate;
}

static Strings *with_script(const Layouts *layouts, const Relink *relink, GRand *random,
                            const char *output, GError **error)
{
    g_autofree char *text =
        layout_script(relink->map, random, has_deliberate_order(layouts, relink));
    g_autofree char *script = g_strconcat(output, ".ld", NULL);
    if (!tree_remove(script, error) || !file_write(script, text, -1, error))
        return NULL;
    Strings *arguments = strings_new();
    strings_add_all(arguments, relink->arguments);
    strings_addf(arguments, "--script=%s", script);
    return arguments;
}

static char *output_of(const Relink *relink, const char *name)
{
    return path_join(relink->link->folder, name);
}

static bool make_layout(const Layouts *layouts, const Relink *relink, uint32_t seed, int number,
                        const char *output, const char *map, GError **error)
{
    g_autofree char *purpose =
        g_strconcat(layouts->recipe->name, "/", path_name(relink->link->name), NULL);
    g_autoptr(GRand) random = random_stream(seed, purpose, number);
    g_autoptr(Strings) arguments = relink->pads
                                       ? layout_padding(relink, random, error)
                                       : with_script(layouts, relink, random, output, error);
    return arguments && relink_run(relink, arguments, output, map, error) &&
           (!relink->bolt || rebolt_apply(relink->bolt, output, random, error));
}

typedef struct {
    const Layouts *layouts;
    const Relink *relink;
    int number;
    LinkMap *map; /* NULL if it failed */
    GError *error;
} Attempt;

/* The first leaves its result as LAYOUT_FILE. */
static void *attempt_layout(void *data)
{
    Attempt *attempt = data;
    g_autofree char *output = output_of(attempt->relink, attempt->number ? "other" : LAYOUT_FILE),
                    *map = g_strconcat(output, ".map", NULL);
    if (make_layout(attempt->layouts, attempt->relink, 0, attempt->number, output, map,
                    &attempt->error))
        attempt->map = link_map_read(map);
    if (attempt->number)
        unlink(output);
    return NULL;
}

/* Two layouts are compared, since any script at all shifts what it fails to match. */
static bool check_that_code_moves(const Layouts *layouts, const Relink *relink, GError **error)
{
    Attempt first = {.layouts = layouts, .relink = relink}, other = first;
    g_autoptr(GThread) beside = g_thread_new("relink", attempt_layout, &first);
    bool moves = false;
    for (other.number = 1; other.number < MOVE_ATTEMPTS && !moves && !other.error; other.number++) {
        /* Links with padding share the files of their gaps. */
        if (beside && relink->pads)
            g_thread_join(g_steal_pointer(&beside));
        attempt_layout(&other);
        if (beside)
            g_thread_join(g_steal_pointer(&beside));
        moves = first.map && other.map &&
                layout_moved_share(relink->map, first.map, other.map) >= LEAST_MOVED_SHARE;
        g_clear_pointer(&other.map, link_map_free);
    }
    g_clear_pointer(&first.map, link_map_free);
    g_autoptr(GError) problem = first.error, other_problem = other.error;
    return moves ||
           (problem || other_problem ? pass_on(error, problem ? &problem : &other_problem)
                                     : fail(error, "relinking does not move the hot code of %s",
                                            path_name(relink->link->name)));
}

static bool is_result_of(const OwnFile *file, const Relink *relink)
{
    return g_str_equal(file->link->folder, relink->link->folder);
}

static bool install_all(const Layouts *layouts, const Relink *relink, GError **error)
{
    g_autofree char *relinked = output_of(relink, LAYOUT_FILE);
    EACH (const OwnFile, file, layouts->files)
        if (is_result_of(file, relink) && !own_file_swap(layouts->recipe, file, relinked, error))
            return false;
    return true;
}

static bool apply(Layouts *layouts, uint32_t seed, int number, bool with_maps, GError **error)
{
    double started = seconds_now();
    g_hash_table_remove_all(layouts->moves);
    if (number == 0) {
        own_files_restore(layouts->recipe);
        return true;
    }
    EACH (const Relink, relink, layouts->relinks) {
        g_autofree char *output = output_of(relink, LAYOUT_FILE),
                        *map = with_maps ? output_of(relink, LAYOUT_MAP) : NULL;
        if (!make_layout(layouts, relink, seed, number, output, map, error) ||
            !install_all(layouts, relink, error))
            return false;
    }
    layouts->seconds = seconds_now() - started;
    return true;
}

typedef struct {
    Layouts *layouts;
    uint32_t seed;
    int number;
    bool with_maps;
    GError *error;
} Change;

static void make_change(void *data, G_GNUC_UNUSED void *shared)
{
    Change *change = data;
    if (!apply(change->layouts, change->seed, change->number, change->with_maps, &change->error))
        g_prefix_error(&change->error, "cannot relink %s: ", change->layouts->recipe->name);
}

bool layouts_apply(const LayoutsList *all, uint32_t seed, int number, bool with_maps,
                   GError **error)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    g_autofree Change *changes = g_new0(Change, all->len + 1);
    GThreadPool *pool = g_thread_pool_new(make_change, NULL,
                                          MIN(cpus_available(), MOST_LINKS_AT_ONCE), false, NULL);
    for (guint i = 0; i < all->len; i++) {
        changes[i] = (Change){AT(all, i), seed, number, with_maps, NULL};
        g_thread_pool_push(pool, &changes[i], NULL);
    }
    g_thread_pool_free(pool, false, true);
    bool ok = true;
    for (guint i = 0; i < all->len; i++) {
        if (ok && changes[i].error)
            ok = pass_on(error, &changes[i].error);
        g_clear_error(&changes[i].error);
    }
    return ok;
}

static Relink *prepare(const Layouts *layouts, const Link *link, GError **error)
{
    const Rebolt *bolt = rebolt_find(layouts->arena, layouts->recipe, link);
    Relink *relink =
        relink_prepare(layouts->arena, layouts->recipe, bolt ? rebolt_link(bolt) : link, error);
    if (!relink)
        return NULL;
    if ((relink->bolt = bolt))
        relink_keep_symbols(relink, BOLT_LINK_OPTION);
    /* BOLT looks for code in .text, which a script leaves empty. */
    relink->pads = bolt || !check_that_code_moves(layouts, relink, NULL);
    return !relink->pads || check_that_code_moves(layouts, relink, error) ? relink : NULL;
}

Layouts *layouts_new(const Recipe *recipe, const OwnFileList *files, bool with_maps, GError **error)
{
    G_GNUC_UNUSED g_auto(Overhead) timer = overhead_begin();
    if (with_maps && recipe->spec->bolt->len) {
        fail(error, "no map leads from one of BOLT's layouts to another");
        return NULL;
    }
    Arena *arena = arena_new();
    g_autoptr(Layouts) layouts = arena_make(arena, Layouts);
    *layouts =
        (Layouts){arena,
                  recipe,
                  arena_list(arena),
                  arena_list(arena),
                  0,
                  arena_take_table(arena, g_hash_table_new_full(g_str_hash, g_str_equal, NULL,
                                                                (GDestroyNotify)g_array_unref))};
    g_autoptr(LinkList) links = list_new();
    EACH (OwnFile, file, files) {
        list_add(layouts->files, file);
        if (list_has(links, file->link))
            continue;
        list_add(links, file->link);
        Relink *relink = prepare(layouts, file->link, error);
        if (!relink)
            return NULL;
        list_add(layouts->relinks, relink);
    }
    EACH (const Relink, relink, layouts->relinks)
        if (!install_all(layouts, relink, error))
            return NULL;
    return g_steal_pointer(&layouts);
}

void layouts_free(Layouts *layouts)
{
    if (!layouts)
        return;
    own_files_restore(layouts->recipe);
    arena_free(layouts->arena);
}

double layouts_seconds(const Layouts *layouts)
{
    return layouts->seconds;
}

uint64_t layouts_original_address(Layouts *layouts, const char *path, uint64_t address)
{
    const OwnFile *file = FIND(layouts->files, path, path);
    if (!file)
        return address;
    EACH (const Relink, relink, layouts->relinks) {
        if (!is_result_of(file, relink) || g_hash_table_contains(layouts->moves, path))
            continue;
        g_autofree char *map = output_of(relink, LAYOUT_MAP);
        g_autoptr(LinkMap) relinked = link_map_read(map), original = link_map_of(file->link);
        table_put(layouts->moves, file->path, layout_moves_new(relinked, relink->map, original));
    }
    return layout_moves_undo(g_hash_table_lookup(layouts->moves, path), address);
}
