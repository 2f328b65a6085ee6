#include "tune/menu.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "build/events.h"
#include "toolchain/bolt.h"

enum { MOST_CHOICES = 64, WORKLOADS_TO_HOLD_OUT = 3, OLDEST_COMPILER = 9, NEWEST_COMPILER = 40 };

static const TuneChoice levers[] = {
    {"O3", LEVER_LEVEL, "-O3", .keeps_profile = false},
    {"O2", LEVER_LEVEL, "-O2", .keeps_profile = false},
    {"lto", LEVER_LTO, NULL, .keeps_profile = true},
    {"pgo", LEVER_PGO, NULL, .keeps_profile = false},
    {"bolt", LEVER_BOLT, NULL, .keeps_profile = true},
};

/* None of these changes what a program means, where it runs, or how it is hardened. */
static const TuneChoice usual_flags[] = {
    /* Calls within a library go straight to their target, and can be inlined. */
    {"no-interposition", LEVER_FLAGS, "-fno-semantic-interposition", .needs_library = true},
    /* The usual limits guard code size, which a profile or a small hot core makes cheap. */
    {"more-inlining", LEVER_FLAGS,
     "--param=max-inline-insns-auto=120 --param=inline-unit-growth=200", &gcc_family,
     .keeps_profile = true},
    {"more-inlining", LEVER_FLAGS, "-mllvm -inline-threshold=1000", &clang_family,
     .keeps_profile = true},
    /* Each case of an interpreter keeps a jump of its own, which predicts better. */
    {"no-jump-merging", LEVER_FLAGS, "-fno-crossjumping -fno-gcse", &gcc_family,
     .keeps_profile = true},
    /* Code that training did not reach is not optimised for size. */
    {"partial-training", LEVER_FLAGS, "-fprofile-partial-training", &gcc_family,
     .keeps_profile = true, .needs_pgo = true},
    /* Hot loops cross fewer cache lines. */
    {"aligned", LEVER_FLAGS, "-falign-functions=64 -falign-loops=32", .keeps_profile = true},
    /* One jump less for each call into a library. */
    {"no-plt", LEVER_FLAGS, "-fno-plt", .keeps_profile = true},
    /* Fewer branches in short loops. */
    {"unrolled", LEVER_FLAGS, "-funroll-loops", .keeps_profile = true},
    /* Vector code costs more than it saves in loops that run few times. */
    {"no-vectors", LEVER_FLAGS, "-fno-tree-vectorize", .keeps_profile = true},
    /* For programs that wait mostly for their own code to be fetched. */
    {"Os", LEVER_LEVEL, "-Os", .keeps_profile = false},
};

static Strings *workloads_trained_on(const Study *study)
{
    Strings *names = strings_new();
    EACH (const Variant, variant, study->variants)
        EACH (const char, name, variant->build.pgo)
            strings_include(names, name);
    return names;
}

/* Those that the study itself never trains on; or else the last of several. */
static void hold_out(Menu *menu, const Strings *measured)
{
    g_autoptr(Strings) trained = workloads_trained_on(menu->study);
    EACH (const char, name, measured)
        if (menu->study->tune.hold_out->len
                ? strings_have(menu->study->tune.hold_out, name)
                : measured->len >= WORKLOADS_TO_HOLD_OUT && !strings_have(trained, name))
            strings_add(menu->held_out, name);
    if (menu->study->tune.hold_out->len || measured->len < WORKLOADS_TO_HOLD_OUT ||
        (menu->held_out->len && 2 * menu->held_out->len <= measured->len))
        return;
    list_truncate(menu->held_out, 0);
    strings_add(menu->held_out, AT(measured, measured->len - 1));
}

Menu *menu_new(const Study *study, const Variant *base, const Strings *only_workloads,
               GError **error)
{
    Arena *arena = study->arena;
    Menu *menu = arena_make(arena, Menu);
    *menu = (Menu){.study = study,
                   .base = base,
                   .choices = arena_list(arena),
                   .training = arena_take_list(arena, strings_new()),
                   .searched = arena_take_list(arena, strings_new()),
                   .held_out = arena_take_list(arena, strings_new())};
    g_autoptr(Strings) measured = strings_new();
    EACH (const Workload, workload, study->workloads)
        if (workload->measure != NO &&
            (!only_workloads->len || strings_have(only_workloads, workload->name)))
            strings_add(measured, workload->name);
    hold_out(menu, measured);
    EACH (const Workload, workload, study->workloads) {
        bool searched =
            strings_have(measured, workload->name) && !strings_have(menu->held_out, workload->name);
        if (searched)
            strings_add(menu->searched, workload->name);
        if (searched || workload->measure == NO)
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
    if (is_listed(spec->forbid, &choice) || menu->choices->len == MOST_CHOICES)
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
            offer(menu, (TuneChoice){name, LEVER_COMPILER, name, family, .keeps_profile = false});
        if (real)
            strings_add(seen, real);
    }
}

static bool is_known(const char *word)
{
    for (size_t i = 0; i < G_N_ELEMENTS(levers) + G_N_ELEMENTS(usual_flags); i++)
        if (is_meant(i < G_N_ELEMENTS(levers) ? &levers[i] : &usual_flags[i - G_N_ELEMENTS(levers)],
                     word))
            return true;
    return g_regex_match_simple("^(gcc|clang)(-\\d+)?$", word, G_REGEX_RAW, 0);
}

static void offer_own_flags(Menu *menu, const Strings *words)
{
    EACH (const char, word, words) {
        bool no_pie = g_str_equal(word, "no-pie");
        char *name = arena_keep(menu->study->arena, g_strdup(word + strspn(word, "-")), g_free);
        if ((no_pie || (*word == '-' && !is_known(word))) &&
            !FIND(menu->choices, name, g_strdelimit(name, " ", ',')))
            offer(menu, (TuneChoice){name, LEVER_FLAGS, no_pie ? "-fno-pie -no-pie" : word,
                                     .keeps_profile = true});
    }
}

static bool check_words(const Menu *menu, GError **error)
{
    const TuneSpec *spec = &menu->study->tune;
    const Strings *lists[] = {spec->add, spec->fix, spec->forbid};
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        EACH (const char, word, lists[i]) {
            if (*word == '-' || g_str_equal(word, "no-pie") || is_known(word))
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
    return check_words(menu, error);
}
