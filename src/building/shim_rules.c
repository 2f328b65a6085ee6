#include "building/shim_rules.h"

#include "base/files.h"

#include <sys/utsname.h>

typedef struct {
    Arena *arena;
    const Recipe *recipe;
    ShimRuleList *rules;
} Shim;

/* Does nothing for a NULL `value`. */
static void add_program(Shim *shim, RuleKind kind, const char *name, const char *value)
{
    if (!value)
        return;
    ShimRule *rule = arena_make(shim->arena, ShimRule);
    *rule = (ShimRule){kind, arena_text(shim->arena, name), arena_text(shim->arena, value)};
    list_add(shim->rules, rule);
}

static void add_rule(Shim *shim, RuleKind kind, const char *value)
{
    add_program(shim, kind, NULL, value);
}

static void add_rules(Shim *shim, RuleKind kind, const Strings *values)
{
    EACH (const char, value, values)
        add_rule(shim, kind, value);
}

/* Every name under which a build might find a native compiler. */
static Strings *compiler_names(const Toolchain *toolchain)
{
    static const char *const usual[] = {"cc", "c++", "gcc", "g++"};
    Strings *names = strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(usual); i++)
        strings_add(names, usual[i]);
    strings_include(names, toolchain->family->cc);
    strings_include(names, toolchain->family->cxx);
    const char *target = toolchain->target ? toolchain->target : "";
    g_autofree char *pattern =
        g_strdup_printf("^(\\Q%.*s\\E-.*linux-\\w+-)?(gcc|g\\+\\+|clang|clang\\+\\+)(-[\\d.]+)?$",
                        (int)strcspn(target, "-"), target);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autoptr(GDir) programs = g_dir_open(*folder, 0, NULL);
        for (const char *name; programs && (name = g_dir_read_name(programs));)
            if (g_regex_match(regex, name, 0, NULL))
                strings_include(names, name);
    }
    return names;
}

static bool is_other_compiler(const char *name, const char *compiler)
{
    static const char *const generic[] = {"cc", "c++", "gcc", "g++", NULL};
    g_autofree char *found = g_strv_contains(generic, name) ? NULL : find_real_program(name);
    g_autofree char *real = found ? path_resolve(found, NULL) : NULL,
                    *own = path_resolve(compiler, NULL);
    return real && !g_str_equal(real, own);
}

static void add_compilers(Shim *shim, bool configuring)
{
    const Toolchain *toolchain = shim->recipe->toolchain;
    g_autoptr(Strings) names = compiler_names(toolchain);
    EACH (const char, name, names) {
        bool is_cxx = strstr(name, "++");
        const char *compiler = is_cxx ? toolchain->cxx : toolchain->cc;
        g_autofree char *refusal = NULL;
        if (!compiler)
            refusal = g_strdup_printf(
                "the build needs a C++ compiler to go with %s; name one with 'cxx'", toolchain->cc);
        else if (!shim->recipe->compiler_chosen && is_other_compiler(name, compiler))
            refusal = g_strdup_printf(
                "the build runs %s, but the variant's compiler is %s; add '%s: %s' to the study",
                name, toolchain->name, is_cxx ? "cxx" : "cc", name);
        if (!refusal)
            add_program(shim, RULE_COMPILER, name, compiler);
        else
            add_program(shim, configuring ? RULE_TOOL : RULE_REFUSE, name,
                        configuring ? name : refusal);
    }
}

static void add_launchers(Shim *shim)
{
    static const char *const names[] = {LAUNCHERS};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *launcher = g_find_program_in_path(names[i]);
        add_program(shim, RULE_LAUNCHER, names[i], launcher);
    }
}

/* Beside a cross compiler, one that is called by its path builds tools for this machine. */
static bool is_native(const Toolchain *toolchain)
{
    struct utsname machine;
    return uname(&machine) == 0 && toolchain->target &&
           g_str_has_prefix(toolchain->target, machine.machine);
}

static void add_linkers(Shim *shim)
{
    static const char *const names[] = {"ld", "ld.bfd", "ld.gold", "ld.lld", "ld.mold"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *linker = toolchain_program(shim->recipe->toolchain, names[i]);
        add_program(shim, RULE_LINKER, names[i], linker);
    }
}

/* The plain tools may not understand LTO objects, and would then index no symbols. */
static void add_archivers(Shim *shim)
{
    static const char *const tools[] = {"ar", "ranlib", "nm"}, *const prefixes[] = {"", "gcc-",
                                                                                    "llvm-"};
    const Toolchain *toolchain = shim->recipe->toolchain;
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *tool = toolchain->family->find_tool(toolchain, tools[i]);
        for (size_t j = 0; j < G_N_ELEMENTS(prefixes); j++) {
            g_autofree char *name = g_strconcat(prefixes[j], tools[i], NULL);
            add_program(shim, RULE_TOOL, name, tool);
        }
    }
}

static bool ends_with_lto_on(const Strings *flags, bool on)
{
    EACH (const char, flag, flags)
        if (g_str_equal(flag, "-flto") || g_str_has_prefix(flag, "-flto=") ||
            g_str_equal(flag, "-fno-lto"))
            on = !g_str_equal(flag, "-fno-lto");
    return on;
}

const BuildVariable build_variables[] = {
    /* For a launcher that the shim cannot take out of the way. */
    {"CCACHE_DISABLE", "1", true},
    {"SCCACHE_RECACHE", "1", true},
    /* Else dates, and the order of a code generator's hash tables, make equal builds differ. */
    {"SOURCE_DATE_EPOCH", "1577836800", false}, /* 2020-01-01 */
    {"PYTHONHASHSEED", "0", false},
    {"PERL_HASH_SEED", "0", false},
    {0},
};

bool recipe_wants_lto(const Recipe *recipe)
{
    if (recipe->spec->lto != LTO_UNSET)
        return recipe->spec->lto != LTO_OFF;
    return ends_with_lto_on(recipe->ldflags, ends_with_lto_on(recipe->flags, false));
}

static void add_flags(Shim *shim, const StageFlags *stage)
{
    const Recipe *recipe = shim->recipe;
    add_rules(shim, RULE_FLAG, recipe->flags);
    add_rules(shim, RULE_LINK_FLAG, recipe->ldflags);
    if (recipe->toolchain->family == &clang_family)
        add_rule(shim, RULE_FLAG, "-Qunused-arguments");
    if (!stage)
        return;
    for (const char *const *flag = recipe->toolchain->family->line_flags; *flag; flag++)
        add_rule(shim, RULE_DEFAULT_FLAG, *flag);
    add_rules(shim, RULE_REAL_COMPILE, stage->compile);
    add_rules(shim, RULE_REAL_LINK, stage->link);
    add_rule(shim, RULE_RUNTIME, stage->runtime);
    add_rules(shim, RULE_SOURCE_FLAG, stage->for_sources);
    add_rules(shim, RULE_REMARK_TEXT, stage->remark_texts);
    add_rule(shim, RULE_EVIDENCE_TEXT, stage->evidence_text);
    add_rule(shim, RULE_COUNT_TEXT, stage->count_text);
}

ShimRuleList *shim_rules(Arena *arena, const Recipe *recipe, const StageFlags *stage)
{
    Shim shim = {arena, recipe, arena_list(arena)};
    add_compilers(&shim, !stage);
    if (recipe->compiler_chosen && is_native(recipe->toolchain))
        add_rule(&shim, RULE_REPLACE, "");
    add_launchers(&shim);
    add_linkers(&shim);
    if (recipe_wants_lto(recipe))
        add_archivers(&shim);
    add_flags(&shim, stage);
    add_rule(&shim, RULE_RECORDS, recipe->plain_folder);
    add_rule(&shim, RULE_TREE, arena_take_text(arena, recipe_path(recipe, BUILD_TREE)));
    add_rule(&shim, RULE_OWN, recipe->folder);
    return shim.rules;
}
