#include "toolchain/toolchain.h"

#include "base/cpus.h"
#include "base/files.h"
#include "process/tool.h"

enum { FILES_PER_DUMP = 200 };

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

static void add_instrumentation(const Toolchain *toolchain, const char *profile, StageFlags *flags)
{
    strings_addf(flags->compile, "-fprofile-generate=%s", profile);
    strings_add(flags->compile, "-fprofile-update=prefer-atomic");
}

typedef struct {
    ProfileCounts *counts;
    bool in_arcs, ran;
} Dump;

/* Lines end in "FUNCTION ident=...", "COUNTERS arcs 2 counts", or "0: 666 334". */
static void read_dump_line(Dump *dump, const char *line)
{
    if (strstr(line, ":FUNCTION ident")) {
        dump->counts->functions++;
        dump->in_arcs = dump->ran = false;
    } else if (strstr(line, ":COUNTERS ")) {
        dump->in_arcs = strstr(line, ":COUNTERS arcs") != NULL;
    } else if (dump->in_arcs && !dump->ran && strstr(line, ".gcda:    ")) {
        const char *values = strrchr(line, ':') + 1;
        dump->ran = !values[strspn(values, " 0123456789")] && strpbrk(values, "123456789");
        dump->counts->executed += dump->ran;
    }
}

static void read_dump(const char *text, size_t size, size_t repeated, void *dump)
{
    g_autofree char *fresh = g_strndup(text + repeated, size - repeated);
    for (char *rest = fresh; rest;)
        read_dump_line(dump, strsep(&rest, "\n"));
}

static bool read_profile(const Toolchain *toolchain, const char *profile, ProfileCounts *counts,
                         GError **error)
{
    g_autofree char *gcov_dump = find_companion(toolchain, "gcov-dump");
    if (!gcov_dump)
        return fail(error, "gcov-dump, which comes with %s, was not found", toolchain->name);
    g_autoptr(Strings) files = tree_list(profile);
    for (guint first = 0; first < files->len; first += FILES_PER_DUMP) {
        g_autoptr(Command) command = command_new(gcov_dump, "-l", NULL);
        replace_text(&command->folder, g_strdup(profile));
        for (guint i = first; i < MIN(files->len, first + FILES_PER_DUMP); i++)
            strings_addf(command->arguments, "./%s", AT(files, i));
        Dump dump = {.counts = counts};
        if (!tool_read(command, read_dump, &dump, error))
            return false;
    }
    return true;
}

static void add_profile_use(const char *profile, StageFlags *flags)
{
    strings_addf(flags->compile, "-fprofile-use=%s", profile);
    strings_add(flags->compile, "-fprofile-correction");
    /* Even a mere warning would change the answer of a probe in the middle of the build. */
    strings_add(flags->compile, "-Wno-missing-profile");
    strings_add(flags->evidence, "-fdump-ipa-profile=" SHIM_EVIDENCE_PATH);
    flags->evidence_text = "Profile feedback for function is available";
}

const Family gcc_family = {
    .cc = "gcc",
    .cxx = "g++",
    .macro = "__GNUC__",
    .version_macros = "__GNUC__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__",
    .line_flags = (const char *const[]){"-g1", NULL},
    .bolt_flag = "-fno-reorder-blocks-and-partition",
    .writes_at_exec = true,
    .find_tool = find_tool,
    .add_lto = add_lto,
    .add_instrumentation = add_instrumentation,
    .read_profile = read_profile,
    .add_profile_use = add_profile_use,
};
