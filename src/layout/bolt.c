#include "layout/bolt.h"

#include "base/files.h"
#include "building/bolting.h"
#include "layout/script.h"
#include "toolchain/bolt.h"

#include <stdio.h>

#define LEAST_APPLIED_SHARE 0.99
/* BOLT tries the pattern of each gap on every function. */
enum { MOST_GAPS = 32 };

struct Rebolt {
    Link link;
    const char *program, *skip, *counts;
    const Strings *functions;
    double applied;
};

Rebolt *rebolt_find(Arena *arena, const Recipe *recipe, const Link *link)
{
    g_autoptr(json_t) record = bolting_record(recipe);
    const json_t *files = json_object_get(record, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        const json_t *file = json_array_get(files, i);
        if (g_strcmp0(json_get_text(file, "link"), path_name(link->folder)) != 0)
            continue;
        g_autoptr(Strings) skipped = json_get_strings(file, "skipped");
        g_autofree char *unbolted = path_join(link->folder, LINK_UNBOLTED);
        const char *counts = arena_take_text(arena, path_join(link->folder, LINK_BOLT_COUNTS));
        Rebolt *rebolt = arena_make(arena, Rebolt);
        *rebolt = (Rebolt){.link = *link,
                           .program = arena_take_text(arena, bolt_find(NULL)),
                           .skip = arena_take_text(arena, bolt_skip_option(skipped)),
                           .counts = counts,
                           .functions = arena_take_list(arena, bolt_counted_functions(counts)),
                           .applied = json_get_number(file, "applied")};
        rebolt->link.code =
            arena_keep(arena, code_read(unbolted, recipe->folder_name), (GDestroyNotify)code_free);
        return rebolt;
    }
    return NULL;
}

const Link *rebolt_link(const Rebolt *rebolt)
{
    return &rebolt->link;
}

static char *choose_gaps(const Strings *functions, GRand *random)
{
    GString *option = g_string_new(NULL);
    EACH (const char, name, functions)
        if (g_rand_int_range(random, 0, (gint32)functions->len) < MOST_GAPS)
            bolt_add_gap(option, name, layout_gap(random));
    return g_string_free(option, !option->len);
}

bool rebolt_apply(const Rebolt *rebolt, const char *path, GRand *random, GError **error)
{
    g_autofree char *input = g_strconcat(path, ".input", NULL),
                    *log = g_strconcat(path, ".log", NULL),
                    *gaps = choose_gaps(rebolt->functions, random);
    BoltJob job = {rebolt->program, input, log, rebolt->skip};
    BoltOutcome outcome;
    return (rename(path, input) == 0 || fail_errno(error, "cannot write %s", input)) &&
           bolt_optimise(&job, rebolt->counts, gaps, path, &outcome, error) &&
           (outcome.applied >= LEAST_APPLIED_SHARE * rebolt->applied ||
            fail(error, "BOLT's counts do not fit a relink of %s", path_name(rebolt->link.name)));
}
