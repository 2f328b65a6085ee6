#include "toolchain/bolt.h"

#include "base/files.h"
#include "base/text.h"
#include "process/tool.h"

enum { OLDEST_VERSION = 16, NEWEST_VERSION = 40 };

char *bolt_find(GError **error)
{
    g_autofree char *found = NULL;
    for (int version = NEWEST_VERSION; !found && version >= OLDEST_VERSION; version--) {
        g_autofree char *name = g_strdup_printf("llvm-bolt-%d", version);
        found = find_real_program(name);
    }
    if (!found && !(found = find_real_program("llvm-bolt"))) {
        fail(error, "BOLT was not found; install the packages bolt-19 and libbolt-19-dev (on "
                    "Fedora, llvm-bolt)");
        return NULL;
    }
    return path_resolve(found, NULL);
}

static Strings *split(const char *words)
{
    Strings *list = strings_new();
    g_auto(GStrv) parts = g_strsplit(words, " ", -1);
    for (char **part = parts; *part; part++)
        strings_add(list, *part);
    return list;
}

Strings *bolt_instrument_options(bool with_watcher)
{
    return split(with_watcher ? "--instrument --instrumentation-sleep-time=" G_STRINGIFY(
                                    BOLT_WATCHER_SECONDS) " --instrumentation-no-counters-clear "
                                                          "--instrumentation-wait-forks"
                              : "--instrument --instrumentation-file-append-pid");
}

Strings *bolt_optimise_options(void)
{
    /* --use-gnu-stack would give up the header that makes the stack non-executable. */
    return split("--reorder-blocks=ext-tsp --reorder-functions=cdsort --split-functions "
                 "--split-all-cold --split-eh");
}

char *bolt_skip_option(const Strings *names)
{
    if (!names->len)
        return NULL;
    GString *option = g_string_new("--skip-funcs");
    EACH (const char, name, names) {
        /* BOLT calls a static function NAME/1. */
        g_autofree char *escaped = g_regex_escape_string(name, -1);
        g_string_append_printf(option, "%c%s(/.*)?", name_index ? ',' : '=', escaped);
    }
    return g_string_free(option, false);
}

/* A failure can leave a broken file behind. */
static bool run_bolt(const BoltJob *job, const Strings *options, const char *output, GError **error)
{
    g_autoptr(Command) command =
        command_new(job->program, job->input, "-o", output, job->skip, NULL);
    strings_add_all(command->arguments, options);
    if (tree_remove(job->log, error) && tree_remove(output, error) &&
        tool_run_logged(command, "BOLT", job->log, NULL, error))
        return true;
    tree_remove(output, NULL);
    g_autofree char *log = file_text(job->log);
    if (log && strstr(log, "library not found"))
        g_prefix_error(error,
                       "BOLT's runtime is missing; install libbolt-N-dev for your version N: ");
    return false;
}

bool bolt_instrument(const BoltJob *job, const char *counts, bool with_watcher, const char *output,
                     GError **error)
{
    g_autoptr(Strings) options = bolt_instrument_options(with_watcher);
    strings_addf(options, "--instrumentation-file=%s", counts);
    return run_bolt(job, options, output, error);
}

static int count_in_log(const char *pattern, const char *log)
{
    g_autofree char *digits = regex_first(pattern, log ? log : "");
    return digits ? (int)g_ascii_strtoll(digits, NULL, 10) : 0;
}

bool bolt_optimise(const BoltJob *job, const char *profile, const char *output,
                   ProfileCounts *counts, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(job->program),
                    *merger = path_join(folder, "merge-fdata");
    g_autofree char *merged = g_strconcat(profile, ".fdata", NULL);
    g_autoptr(Command) merge = command_new(merger, "-o", merged, profile, NULL);
    g_autoptr(Strings) options = bolt_optimise_options();
    strings_addf(options, "--data=%s", merged);
    if (!tool_read(merge, NULL, NULL, error) || !run_bolt(job, options, output, error))
        return false;
    g_autofree char *log = file_text(job->log);
    counts->executed += count_in_log("(\\d+) out of \\d+ functions in the binary", log);
    counts->functions += count_in_log("\\d+ out of (\\d+) functions in the binary", log);
    return true;
}
