#include "tune/menu.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "building/events.h"
#include "toolchain/bolt.h"

#define OWN_PROMISE 4 /* of what the study adds, and of another compiler */

enum { MOST_CHOICES = 64, WORKLOADS_TO_HOLD_OUT = 3, OLDEST_COMPILER = 9, NEWEST_COMPILER = 40 };

static const TuneChoice levers[] = {
    {"O3", LEVER_LEVEL, "-O3", .promise = 4},
    {"O2", LEVER_LEVEL, "-O2", .promise = 1},
    {"lto", LEVER_LTO, NULL, .promise = 6, .keeps_profile = true},
    {"pgo", LEVER_PGO, NULL, .promise = 15},
    {"bolt", LEVER_BOLT, NULL, .promise = 5, .keeps_profile = true},
};

/* The first of each name that is installed counts. */
static const TuneChoice allocators[] = {
    {"jemalloc", LEVER_PRELOAD, "libjemalloc.so.2", .promise = 5, .keeps_profile = true},
    {"tcmalloc", LEVER_PRELOAD, "libtcmalloc_minimal.so.4", .promise = 5, .keeps_profile = true},
    {"mimalloc", LEVER_PRELOAD, "libmimalloc.so.3", .promise = 5, .keeps_profile = true},
    {"mimalloc", LEVER_PRELOAD, "libmimalloc.so.2", .promise = 5, .keeps_profile = true},
};

/* These are tried only if the study names them. */
static const TuneChoice risky_flags[] = {
    /* The program's code is at the same address in each run. */
    {"no-pie", LEVER_FLAGS, "-fno-pie -no-pie", .promise = OWN_PROMISE, .keeps_profile = true},
    /* A library calls its own functions directly, whatever else defines them. */
    {"symbolic", LEVER_LINK, "-Wl,-Bsymbolic-functions", .promise = OWN_PROMISE,
     .keeps_profile = true},
};

/* None of these changes what a program means, where it runs, or how it is hardened. */
static const TuneChoice usual_flags[] = {
    /* Calls within a library go straight to their target, and can be inlined. */
    {"no-interposition", LEVER_FLAGS, "-fno-semantic-interposition", .promise = 2,
     .needs_library = true},
    /* The usual limits guard code size, which a profile or a small hot core makes cheap. */
    {"more-inlining", LEVER_FLAGS,
     "--param=max-inline-insns-auto=120 --param=inline-unit-growth=200", &gcc_family, .promise = 2,
     .keeps_profile = true},
    {"more-inlining", LEVER_FLAGS, "-mllvm -inline-threshold=1000", &clang_family, .promise = 2,
     .keeps_profile = true},
    /* Each case of an interpreter keeps a jump of its own, which predicts better. */
    {"no-jump-merging", LEVER_FLAGS, "-fno-crossjumping -fno-gcse", &gcc_family, .promise = 2,
     .keeps_profile = true},
    /* Code that training did not reach is not optimised for size. */
    {"partial-training", LEVER_FLAGS, "-fprofile-partial-training", &gcc_family, .promise = 1.5,
     .keeps_profile = true, .needs_pgo = true, .is_remedy = true},
    /* Hot loops cross fewer cache lines. */
    {"aligned", LEVER_FLAGS, "-falign-functions=64 -falign-loops=32", .promise = 1.5,
     .keeps_profile = true},
    /* One jump less for each call into a library. */
    {"no-plt", LEVER_FLAGS, "-fno-plt", .promise = 1, .keeps_profile = true},
    /* Fewer branches in short loops. */
    {"unrolled", LEVER_FLAGS, "-funroll-loops", .promise = 1, .keeps_profile = true},
    /* Vector code costs more than it saves in loops that run few times. */
    {"no-vectors", LEVER_FLAGS, "-fno-tree-vectorize", .promise = 1, .keeps_profile = true},
    /* For programs that wait mostly for their own code to be fetched. */
    {"Os", LEVER_LEVEL, "-Os", .promise = 1},
};

static bool trains_on(const Variant *variant, const char *workload)
{
    return strings_have(variant->build.pgo, workload) ||
           strings_have(variant->build.bolt, workload);
}

/* Those that are asked for; or that the study itself never trains on, unless they are most; or else
 * the last of several. Every candidate inherits the training of the base. */
static bool hold_out(Menu *menu, const Strings *measured, GError **error)
{
    const Strings *asked = menu->study->tune.hold_out;
    EACH (const char, name, asked)
        if (trains_on(menu->base, name))
            return fail(error, "%s: 'hold_out' names '%s', but the baseline %s is trained on it",
                        path_name(menu->study->path), name, menu->base->name);
    EACH (const char, name, measured) {
        bool trained = false;
        EACH (const Variant, variant, menu->study->variants)
            trained |= trains_on(variant, name);
        if (asked->len ? strings_have(asked, name) : !trained)
            strings_add(menu->held_out, name);
    }
    if (asked->len || (menu->held_out->len && 2 * menu->held_out->len <= measured->len))
        return true;
    list_truncate(menu->held_out, 0);
    if (measured->len >= WORKLOADS_TO_HOLD_OUT &&
        !trains_on(menu->base, AT(measured, measured->len - 1)))
        strings_add(menu->held_out, AT(measured, measured->len - 1));
    return true;
}

Menu *menu_new(const Study *study, const Variant *base, const Strings *only_workloads,
               GError **error)
{
    Arena *arena = study->arena;
    Menu *menu = arena_make(arena, Menu);
    *menu = (Menu){.study = study,
                   .base = base,
                   .own_variants = arena_list(arena),
                   .choices = arena_list(arena),
                   .training = arena_take_list(arena, strings_new()),
                   .searched = arena_take_list(arena, strings_new()),
                   .held_out = arena_take_list(arena, strings_new())};
    list_extend(menu->own_variants, study->variants);
    g_autoptr(Strings) measured = strings_new();
    EACH (const Workload, workload, study->workloads)
        if (workload->measure != NO &&
            (!only_workloads->len || strings_have(only_workloads, workload->name)))
            strings_add(measured, workload->name);
    if (!hold_out(menu, measured, error))
        return NULL;
    EACH (const Workload, workload, study->workloads) {
        bool searched =
            strings_have(measured, workload->name) && !strings_have(menu->held_out, workload->name);
        if (searched)
            strings_add(menu->searched, workload->name);
        if (searched ||
            (workload->measure == NO && !strings_have(study->tune.hold_out, workload->name)))
            strings_add(menu->training, workload->name);
    }
    return menu->searched->len ||
                   fail(error, "every workload is held out, so there is nothing to tune for")
               ? menu
               : NULL;
}

/* By its name, or by any one of its flags. */
static bool is_meant(const TuneChoice *choice, const char *word)
{
    g_auto(GStrv) flags = g_strsplit(choice->value ? choice->value : "", " ", -1);
    return g_ascii_strcasecmp(choice->name, word) == 0 || g_strcmp0(choice->value, word) == 0 ||
           g_strv_contains((const char *const *)flags, word) ||
           (choice->lever == LEVER_COMPILER && g_str_equal(choice->family->cc, word));
}

static bool is_listed(const Strings *words, const TuneChoice *choice)
{
    EACH (const char, word, words)
        if (is_meant(choice, word))
            return true;
    return false;
}

static void offer(Menu *menu, TuneChoice choice)
{
    const TuneSpec *spec = &menu->study->tune;
    if (is_listed(spec->forbid, &choice) ||
        (choice.lever == LEVER_PRELOAD && strings_have(spec->forbid, "preload")) ||
        menu->choices->len == MOST_CHOICES)
        return;
    if (is_listed(spec->fix, &choice))
        menu->fixed |= PICK(menu->choices->len);
    list_add(menu->choices,
             arena_keep(menu->study->arena, g_memdup2(&choice, sizeof choice), g_free));
}

static void offer_compilers(Menu *menu, const Toolchain *own, const Family *family)
{
    g_autoptr(Strings) seen = strings_new();
    list_add(seen, path_resolve(own->cc, NULL));
    for (int version = NEWEST_COMPILER + 1; version >= OLDEST_COMPILER; version--) {
        const char *name = version > NEWEST_COMPILER
                               ? family->cc
                               : arena_printf(menu->study->arena, "%s-%d", family->cc, version);
        g_autofree char *path = find_real_program(name),
                        *real = path ? path_resolve(path, NULL) : NULL;
        if (real && !strings_have(seen, real))
            offer(menu, (TuneChoice){name, LEVER_COMPILER, name, family, .promise = OWN_PROMISE});
        if (real)
            strings_add(seen, real);
    }
}

/* One that the study names is offered in any case, so that its absence shows. */
static void offer_allocators(Menu *menu, const Toolchain *toolchain)
{
    const TuneSpec *spec = &menu->study->tune;
    for (size_t i = 0; !menu->base->run.preload->len && i < G_N_ELEMENTS(allocators); i++) {
        const TuneChoice *choice = &allocators[i];
        g_autofree char *path = toolchain_library(toolchain, choice->value);
        bool is_last =
            i + 1 == G_N_ELEMENTS(allocators) || !g_str_equal(choice->name, choice[1].name);
        if (!FIND(menu->choices, name, choice->name) &&
            (path || (is_last && (is_listed(spec->add, choice) || is_listed(spec->fix, choice)))))
            offer(menu, *choice);
    }
}

static bool is_among(const TuneChoice *choices, size_t count, const char *word)
{
    for (size_t i = 0; i < count; i++)
        if (is_meant(&choices[i], word))
            return true;
    return false;
}

static bool is_known(const char *word)
{
    return is_among(levers, G_N_ELEMENTS(levers), word) ||
           is_among(usual_flags, G_N_ELEMENTS(usual_flags), word) ||
           is_among(allocators, G_N_ELEMENTS(allocators), word) ||
           g_regex_match_simple("^(gcc|clang)(-\\d+)?$", word, G_REGEX_RAW, 0);
}

static const TuneChoice *find_risky(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(risky_flags); i++)
        if (g_str_equal(risky_flags[i].name, name))
            return &risky_flags[i];
    return NULL;
}

static void offer_own_flags(Menu *menu, const Strings *words)
{
    EACH (const char, word, words) {
        const TuneChoice *risky = find_risky(word);
        char *name = arena_keep(menu->study->arena, g_strdup(word + strspn(word, "-")), g_free);
        if ((risky || (*word == '-' && !is_known(word))) &&
            !FIND(menu->choices, name, g_strdelimit(name, " ", ',')))
            offer(menu, risky ? *risky
                              : (TuneChoice){name, LEVER_FLAGS, word, .promise = OWN_PROMISE,
                                             .keeps_profile = true});
    }
}

static bool is_valid_word(const char *word, bool forbids)
{
    return *word == '-' || find_risky(word) || is_known(word) ||
           (forbids && g_str_equal(word, "preload"));
}

static bool check_words(const Menu *menu, GError **error)
{
    const TuneSpec *spec = &menu->study->tune;
    const Strings *lists[] = {spec->add, spec->fix, spec->forbid};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        EACH (const char, word, lists[i]) {
            if (is_valid_word(word, lists[i] == spec->forbid))
                continue;
            g_autoptr(Strings) names = TEXTS_OF(menu->choices, name);
            g_autofree char *suggestion = text_suggest(word, names);
            return fail(error, "%s: 'tune' names '%s', which is neither a flag nor a choice%s",
                        path_name(menu->study->path), word, suggestion);
        }
    }
    return true;
}

bool menu_fill(Menu *menu, const Proof *base, bool base_has_lto, GError **error)
{
    const Toolchain *toolchain = base->recipe->toolchain;
    menu->base_family = toolchain->family;
    offer_compilers(menu, toolchain, &gcc_family);
    offer_compilers(menu, toolchain, &clang_family);
    g_autofree char *level = build_level(base->recipe);
    g_autoptr(GError) no_bolt = NULL;
    g_autofree char *bolt = bolt_find(&no_bolt);
    for (size_t i = 0; i < G_N_ELEMENTS(levers); i++) {
        Lever lever = levers[i].lever;
        bool present = lever == LEVER_LEVEL ? g_strcmp0(level, levers[i].value) == 0
                       : lever == LEVER_LTO ? base_has_lto && menu->base->build.lto != LTO_UNSET
                       : lever == LEVER_PGO ? menu->base->build.pgo->len
                                            : menu->base->build.bolt->len;
        if (lever == LEVER_BOLT && !bolt && !is_listed(menu->study->tune.forbid, &levers[i]))
            progress(PROGRESS_STEP, "not trying it, since %s", no_bolt->message);
        else if (!present)
            offer(menu, levers[i]);
    }
    offer_own_flags(menu, menu->study->tune.fix);
    offer_own_flags(menu, menu->study->tune.add);
    bool has_library = false;
    EACH (const OwnFile, file, base->files)
        has_library |= strstr(path_name(file->path), ".so") != NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(usual_flags); i++)
        if (has_library || !usual_flags[i].needs_library)
            offer(menu, usual_flags[i]);
    offer_allocators(menu, toolchain);
    return check_words(menu, error);
}
