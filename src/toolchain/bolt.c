#include "toolchain/bolt.h"

#include "base/files.h"
#include "base/records.h"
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
                 "--split-all-cold --split-eh --dyno-stats");
}

/* BOLT calls a static function NAME/1. */
static void add_function(GString *option, const char *start, const char *name)
{
    g_autofree char *escaped = g_regex_escape_string(name, -1);
    g_string_append_printf(option, "%s%s(/.*)?", option->len ? "," : start, escaped);
}

char *bolt_skip_option(const Strings *names)
{
    GString *option = g_string_new(NULL);
    EACH (const char, name, names)
        add_function(option, "--skip-funcs=", name);
    return g_string_free(option, !names->len);
}

void bolt_add_gap(GString *option, const char *name, int bytes)
{
    add_function(option, "--pad-funcs=", name);
    g_string_append_printf(option, ":%d", bytes);
}

/* A line starts with a 1 and the function, for a branch that comes from one. */
Strings *bolt_counted_functions(const char *counts)
{
    g_autoptr(GHashTable) seen = table_new();
    Strings *names = strings_new();
    g_auto(Records) lines = records_open(counts, '\n');
    for (const char *line; (line = records_next(&lines));) {
        g_autofree char *name =
            g_str_has_prefix(line, "1 ") ? g_strndup(line + 2, strcspn(line + 2, " /")) : NULL;
        if (name && !strpbrk(name, ",:") && table_count(seen, name) == 1)
            strings_add(names, name);
    }
    strings_sort(names);
    return names;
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

bool bolt_merge(const BoltJob *job, const char *folder, const char *merged, GError **error)
{
    g_autofree char *programs = g_path_get_dirname(job->program),
                    *merger = path_join(programs, "merge-fdata");
    g_autoptr(Command) merge = command_new(merger, "-o", merged, folder, NULL);
    return tool_read(merge, NULL, NULL, error);
}

static double number_in_log(const char *pattern, const char *log)
{
    g_autofree char *digits = regex_first(pattern, log ? log : "");
    return digits ? g_ascii_strtod(digits, NULL) : 0;
}

bool bolt_optimise(const BoltJob *job, const char *counts, const char *option, const char *output,
                   BoltOutcome *outcome, GError **error)
{
    g_autoptr(Strings) options = bolt_optimise_options();
    strings_addf(options, "--data=%s", counts);
    if (option)
        strings_add(options, option);
    if (!run_bolt(job, options, output, error))
        return false;
    g_autofree char *log = file_text(job->log);
    outcome->counts.executed =
        (int)number_in_log("(\\d+) out of \\d+ functions in the binary", log);
    outcome->counts.functions =
        (int)number_in_log("\\d+ out of (\\d+) functions in the binary", log);
    outcome->applied = number_in_log("(\\d+)" BOLT_APPLIED_TEXT, log);
    return true;
}
