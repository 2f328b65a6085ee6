#include "toolchain/toolchain.h"

#include "base/cpus.h"
#include "base/files.h"
#include "base/text.h"
#include "process/tool.h"

#define MERGED_PROFILE "merged.profdata"
/* In a remark, and in a warning, these come before the name of a function. */
#define APPLIED "Function: "
#define MISMATCHED "(hash mismatch) "

enum { FIRST_WITH_ATOMIC_OPTION = 17 };

static char *find_tool(const Toolchain *toolchain, const char *name)
{
    /* The unversioned name may lead to another release, which cannot read this one's files. */
    g_autofree char *real = path_resolve(toolchain->cc, NULL);
    g_autofree char *beside =
        g_strdup_printf("%.*sllvm-%s", (int)(path_name(real) - real), real, name);
    g_autofree char *versioned = g_strdup_printf("llvm-%s-%d", name, toolchain->major);
    char *found = find_real_program(versioned);
    if (!found && is_file(beside))
        return g_steal_pointer(&beside);
    return found ? found : toolchain_program(toolchain, path_name(beside));
}

static bool has_gnu_linker_plugin(const Toolchain *toolchain)
{
    g_autofree char *resources = tool_line(command_new(toolchain->cc, "-print-resource-dir", NULL));
    g_autofree char *plugin = resources ? path_join(resources, "..", "..", "LLVMgold.so") : NULL;
    return plugin && is_file(plugin);
}

static bool add_lto(const Toolchain *toolchain, Lto lto, StageFlags *flags, GError **error)
{
    strings_add(flags->compile, lto == LTO_THIN ? "-flto=thin" : "-flto=full");
    if (lto == LTO_THIN)
        strings_addf(flags->link, "-flto-jobs=%d", cpus_available());
    /* The linker stays the same where it can, so that LTO is the only difference. */
    if (!has_gnu_linker_plugin(toolchain))
        strings_add(flags->link, "-fuse-ld=lld");
    return true;
}

static void add_pairs(Strings *flags, const char *option, const char *words)
{
    g_auto(GStrv) values = g_strsplit(words, " ", -1);
    for (char **value = values; *value; value++) {
        strings_add(flags, option);
        strings_add(flags, *value);
    }
}

static void add_instrumentation(const Toolchain *toolchain, const char *profile, StageFlags *flags)
{
    strings_addf(flags->compile, "-fprofile-generate=%s", profile);
    strings_add(flags->compile, "-fprofile-update=prefer-atomic");
    if (toolchain->major < FIRST_WITH_ATOMIC_OPTION)
        add_pairs(flags->compile, "-mllvm", "-instrprof-atomic-counter-update-all");
}

static int count_after(const char *label, const char *summary)
{
    g_autofree char *pattern = g_strdup_printf("^%s[^:]*: (\\d+)", label);
    g_autofree char *digits = regex_first(pattern, summary);
    return digits ? (int)g_ascii_strtoll(digits, NULL, 10) : 0;
}

static bool check_profiling(const Toolchain *toolchain, GError **error)
{
    g_autofree char *profdata = find_tool(toolchain, "profdata");
    return profdata || fail(error, "llvm-profdata for %s was not found; install llvm-%d",
                            toolchain->name, toolchain->major);
}

static bool read_profile(const Toolchain *toolchain, const char *profile, ProfileCounts *counts,
                         GError **error)
{
    g_autofree char *profdata = find_tool(toolchain, "profdata");
    if (!check_profiling(toolchain, error))
        return false;
    g_autoptr(Strings) files = tree_list(profile);
    if (!files->len)
        return true;
    g_autofree char *merged = path_join(profile, MERGED_PROFILE);
    g_autoptr(Command) merge = command_new(profdata, "merge", "-o", MERGED_PROFILE, ".", NULL);
    replace_text(&merge->folder, g_strdup(profile));
    g_autoptr(Command) show = command_new(profdata, "show", "--value-cutoff=1", merged, NULL);
    g_autoptr(GString) summary =
        tool_read(merge, NULL, NULL, error) ? tool_output(show, error) : NULL;
    if (!summary)
        return false;
    counts->functions = count_after("Total functions", summary->str);
    counts->executed = count_after("Number of functions with maximum count \\(>=", summary->str);
    return true;
}

static void add_profile_use(const Toolchain *toolchain, const char *profile, StageFlags *flags)
{
    strings_addf(flags->compile, "-fprofile-use=%s/" MERGED_PROFILE, profile);
    strings_add(flags->compile, "-Wno-error=backend-plugin");
    /* A remark for each branch that was given counts. -Xclang keeps all this from the linker. */
    add_pairs(flags->for_sources, "-Xclang",
              "-mllvm -pgo-emit-branch-prob -opt-record-passes pgo-instrumentation "
              "-opt-record-file " MARK_EVIDENCE " -diagnostic-log-file " MARK_EVIDENCE);
    flags->evidence_text = flags->count_text = "(total count :";
    strings_add(flags->remark_texts, APPLIED);
    strings_add(flags->remark_texts, MISMATCHED);
}

typedef struct {
    GHashTable *sources, *applied, *mismatched; /* sets */
    ProfileUse *use;
    char *previous, *function;
    int counters; /* of that function, above zero */
    bool in_counts, unused;
} Weighing;

static GHashTable *names_after(const char *text, const Strings *remarks)
{
    GHashTable *names = table_new();
    EACH (const char, remark, remarks) {
        const char *name = strstr(remark, text);
        name = name ? name + strlen(text) + strspn(name + strlen(text), " '") : NULL;
        if (name)
            g_hash_table_replace(names, g_strndup(name, strcspn(name, " '\n")), NULL);
    }
    return names;
}

/* A function with no branch gets no remark, and a mismatch may be a namesake's in another
 * program. So it takes both kinds of sign. A static function has its source before its name. */
static bool is_unused(const Weighing *weighing, const char *function)
{
    const char *name = function + strlen(function);
    while (name > function && !strchr(":;", name[-1]))
        name--;
    g_autofree char *source = name > function ? g_strndup(function, name - function - 1) : NULL;
    return !g_hash_table_contains(weighing->applied, name) &&
           (g_hash_table_contains(weighing->mismatched, name) ||
            (source && !g_hash_table_contains(weighing->sources, source)));
}

/* A function's name, "# Func Hash:", and after "# Counter Values:" a count on each line. */
static void weigh_line(char *line, void *data)
{
    Weighing *weighing = data;
    if (g_str_equal(line, "# Func Hash:") && weighing->previous) {
        replace_text(&weighing->function, g_steal_pointer(&weighing->previous));
        weighing->counters = 0;
        weighing->unused = is_unused(weighing, weighing->function);
    } else if (weighing->in_counts && g_ascii_isdigit(*line)) {
        double count = g_ascii_strtod(line, NULL);
        weighing->use->branches += count > 0 && weighing->counters++ > 0;
        weighing->use->total += count;
        weighing->use->unused += weighing->unused ? count : 0;
        if (weighing->unused && count > 0 && weighing->function)
            list_add(weighing->use->names, g_steal_pointer(&weighing->function));
    } else {
        weighing->in_counts = g_str_equal(line, "# Counter Values:");
        replace_text(&weighing->previous, g_strdup(line));
    }
}

static bool weigh_use(const Toolchain *toolchain, const char *profile, ShimLog logged,
                      ProfileUse *use, GError **error)
{
    g_autofree char *profdata = find_tool(toolchain, "profdata"),
                    *merged = path_join(profile, MERGED_PROFILE);
    g_autoptr(Command) command = command_new(profdata, "merge", "--text", "-o", "-", merged, NULL);
    g_autoptr(GHashTable) sources = table_new(), applied = names_after(APPLIED, logged.remarks),
                          mismatched = names_after(MISMATCHED, logged.remarks);
    EACH (const char, source, logged.sources)
        table_set(sources, source, NULL);
    Weighing weighing = {
        .sources = sources, .applied = applied, .mismatched = mismatched, .use = use};
    bool read = tool_read_lines(command, weigh_line, &weighing, error);
    g_free(weighing.previous);
    g_free(weighing.function);
    return read;
}

const Family clang_family = {
    .cc = "clang",
    .cxx = "clang++",
    .macro = "__clang__",
    .version_macros = "__clang_major__ __clang_minor__ __clang_patchlevel__",
    .line_flags = (const char *const[]){"-gline-tables-only", "-fdebug-info-for-profiling",
                                        "-fdebug-default-version=4", NULL},
    .find_tool = find_tool,
    .add_lto = add_lto,
    .check_profiling = check_profiling,
    .add_instrumentation = add_instrumentation,
    .read_profile = read_profile,
    .add_profile_use = add_profile_use,
    .weigh_use = weigh_use,
};
