#include "toolchain/toolchain.h"

#include "base/cpus.h"
#include "base/files.h"
#include "process/tool.h"

enum { FILES_PER_DUMP = 200, FIRST_WITH_PREFIX_PATH = 11 };

static char *find_companion(const Toolchain *toolchain, const char *tool)
{
    g_autofree char *real = path_resolve(toolchain->cc, NULL);
    const char *word = g_strrstr(path_name(real), "gcc");
    g_autofree char *beside =
        word ? g_strdup_printf("%.*s%s%s", (int)(word - real), real, tool, word + 3) : NULL;
    if (beside && is_file(beside))
        return g_steal_pointer(&beside);
    g_autofree char *versioned = g_strdup_printf("%s-%d", tool, toolchain->major);
    char *found = find_real_program(versioned);
    return found ? found : find_real_program(tool);
}

static char *find_tool(const Toolchain *toolchain, const char *name)
{
    g_autofree char *tool = g_strconcat("gcc-", name, NULL);
    return find_companion(toolchain, tool);
}

static bool add_lto(const Toolchain *toolchain, Lto lto, StageFlags *flags, GError **error)
{
    if (lto == LTO_THIN)
        return fail(
            error,
            "'lto: thin' needs clang, but the compiler is %s; use 'lto: true' or 'cc: clang'",
            toolchain->name);
    strings_add(flags->compile, "-flto");
    strings_addf(flags->link, "-flto=%d", cpus_available());
    return true;
}

/* gcc names a profile after its object, so objects of one name would share it. */
static void add_own_profile(const Toolchain *toolchain, const char *option, StageFlags *flags)
{
    strings_addf(flags->for_sources, "%s=" MARK_OWN_PROFILE, option);
    if (toolchain->major >= FIRST_WITH_PREFIX_PATH)
        strings_add(flags->for_sources, "-fprofile-prefix-path=" MARK_OUTPUT_FOLDER);
}

static void add_instrumentation(const Toolchain *toolchain, const char *profile, StageFlags *flags)
{
    strings_addf(flags->compile, "-fprofile-generate=%s", profile);
    strings_add(flags->compile, "-fprofile-update=prefer-atomic");
    add_own_profile(toolchain, "-fprofile-generate", flags);
}

/* Of one compile. */
typedef struct {
    ProfileCounts counts;
    int with_counters;
    double sum;
} Part;

typedef struct {
    GHashTable *parts; /* by subfolder */
    Part *part;
    bool in_arcs, ran;
} Dump;

static Part *part_of(Dump *dump, const char *line)
{
    const char *start = line + strspn(line, "./");
    g_autofree char *name = g_strndup(start, strcspn(start, "/:"));
    if (!g_hash_table_contains(dump->parts, name))
        g_hash_table_insert(dump->parts, g_strdup(name), g_new0(Part, 1));
    return g_hash_table_lookup(dump->parts, name);
}

/* Lines start with the file, and end in "FUNCTION ident=...", "COUNTERS arcs 2 counts", or
 * "0: 666 334". */
static void read_dump_line(char *line, void *data)
{
    Dump *dump = data;
    if (strstr(line, ":FUNCTION ident")) {
        dump->part = part_of(dump, line);
        dump->part->counts.functions++;
        dump->in_arcs = dump->ran = false;
    } else if (dump->part && strstr(line, ":COUNTERS ")) {
        dump->in_arcs = strstr(line, ":COUNTERS arcs") != NULL;
        dump->part->with_counters += dump->in_arcs;
    } else if (dump->part && dump->in_arcs && strstr(line, ".gcda:    ")) {
        char *values = strrchr(line, ':') + 1;
        for (bool numbers = !values[strspn(values, " 0123456789")];
             numbers && strpbrk(values, "123456789");) {
            dump->part->sum += g_ascii_strtod(values, &values);
            dump->part->counts.executed += !dump->ran;
            dump->ran = true;
        }
    }
}

static GHashTable *read_parts(const Toolchain *toolchain, const char *profile, GError **error)
{
    g_autofree char *gcov_dump = find_companion(toolchain, "gcov-dump");
    if (!gcov_dump &&
        !fail(error, "gcov-dump, which comes with %s, was not found", toolchain->name))
        return NULL;
    g_autoptr(GHashTable) parts = table_new();
    g_autoptr(Strings) files = tree_list(profile);
    for (guint first = 0; first < files->len; first += FILES_PER_DUMP) {
        g_autoptr(Command) command = command_new(gcov_dump, "-l", NULL);
        replace_text(&command->folder, g_strdup(profile));
        for (guint i = first; i < MIN(files->len, first + FILES_PER_DUMP); i++)
            strings_addf(command->arguments, "./%s", AT(files, i));
        if (!tool_read_lines(command, read_dump_line, &(Dump){.parts = parts}, error))
            return NULL;
    }
    return g_steal_pointer(&parts);
}

static bool read_profile(const Toolchain *toolchain, const char *profile, ProfileCounts *counts,
                         GError **error)
{
    g_autoptr(GHashTable) parts = read_parts(toolchain, profile, error);
    if (!parts)
        return false;
    g_autoptr(Strings) names = table_sorted_keys(parts);
    EACH (const char, name, names) {
        const Part *part = g_hash_table_lookup(parts, name);
        counts->functions += part->counts.functions;
        counts->executed += part->counts.executed;
    }
    return true;
}

static void add_profile_use(const Toolchain *toolchain, const char *profile, StageFlags *flags)
{
    strings_addf(flags->compile, "-fprofile-use=%s", profile);
    strings_add(flags->compile, "-fprofile-correction");
    /* Even a mere warning would change the answer of a probe in the middle of the build. */
    strings_add(flags->compile, "-Wno-missing-profile");
    add_own_profile(toolchain, "-fprofile-use", flags);
    strings_add(flags->for_sources, "-fdump-ipa-profile=" MARK_EVIDENCE);
    flags->evidence_text = "Profile feedback for function is available";
    flags->count_text = ", count:";
}

/* Of texts that give a number and then a part's name. */
static GHashTable *texts_by_part(const Strings *texts)
{
    GHashTable *table = table_new();
    EACH (const char, text, texts)
        if (strchr(text, ' '))
            table_set(table, strchr(text, ' ') + 1, text);
    return table;
}

static double number_of(GHashTable *texts, const char *part)
{
    const char *text = g_hash_table_lookup(texts, part);
    return text ? g_ascii_strtod(text, NULL) : 0;
}

/* The evidence has a line for each function that found its counters. Under partial training, one
 * that never ran has none, and only the sum of the counts shows that nothing is missing. */
static bool weigh_use(const Toolchain *toolchain, const char *profile, ShimLog logged,
                      ProfileUse *use, GError **error)
{
    g_autoptr(GHashTable) parts = read_parts(toolchain, profile, error),
                          functions = texts_by_part(logged.evidence),
                          sums = texts_by_part(logged.counts);
    if (!parts)
        return false;
    g_autoptr(Strings) names = table_sorted_keys(parts);
    EACH (const char, name, names) {
        const Part *part = g_hash_table_lookup(parts, name);
        double count = number_of(functions, name);
        use->total += part->sum;
        if (count >= part->with_counters || number_of(sums, name) >= part->sum)
            continue;
        *(count > 0 ? &use->partly_used : &use->unused) += part->sum;
        strings_add(use->names, strchr(name, '-') ? strchr(name, '-') + 1 : name);
    }
    return true;
}

const Family gcc_family = {
    .cc = "gcc",
    .cxx = "g++",
    .macro = "__GNUC__",
    .version_macros = "__GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__",
    .line_flags = (const char *const[]){"-g1", NULL},
    .bolt_flag = "-fno-reorder-blocks-and-partition",
    .stale_flag = "-Wno-coverage-mismatch",
    .find_tool = find_tool,
    .add_lto = add_lto,
    .add_instrumentation = add_instrumentation,
    .read_profile = read_profile,
    .add_profile_use = add_profile_use,
    .weigh_use = weigh_use,
};
