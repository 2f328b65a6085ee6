#include "helper/shim/ccache.h"

#include "helper/shim/cache_bars.h"
#include "helper/shim/tree_paths.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Profiles, precompiled headers, and files that are written beside the object. */
static const char *const uncached_options[] = {"-fprofile",
                                               "-fcs-profile",
                                               "-fauto-profile",
                                               "-fbranch-probabilities",
                                               "--coverage",
                                               "-coverage",
                                               "-ftest-coverage",
                                               "-Winvalid-pch",
                                               "-include-pch",
                                               "-fpch",
                                               "-fmodule",
                                               "-gsplit-dwarf",
                                               "-fopt-info",
                                               "-fdump",
                                               "-fsave-optimization",
                                               "-fcallgraph-info",
                                               "-ftime-",
                                               "-save-temps",
                                               "-fstack-usage",
                                               "-Wa,-a",
                                               NULL};

static bool is_cacheable(const Invocation *call)
{
    if (call->sources.count != 1 || !list_has(&call->words, "-c") ||
        has_prefix(call->sources.items[0], "/dev/"))
        return false;
    for (size_t i = 0; i < call->words.count; i++)
        if (has_any_prefix(call->words.items[i], uncached_options))
            return false;
    return true;
}

static List cached_command(const Rules *rules, const Invocation *call, const List *command)
{
    List cached = {0},
         aliased = tree_paths_respell(rules, call, command, rules_get(rules, RULE_ALIAS), false);
    list_add(&cached, rules_get(rules, RULE_CACHE));
    for (size_t i = 0; i < aliased.count; i++)
        list_add(&cached, aliased.items[i]);
    rules_append_all(rules, RULE_CACHE_FLAG, &cached);
    return cached;
}

static void set_variables(const Rules *rules, const Invocation *call)
{
    List variables = {0};
    for (char **variable = environ; *variable; variable++)
        if (has_prefix(*variable, "CCACHE_"))
            list_add(&variables, format_text("%.*s", (int)strcspn(*variable, "="), *variable));
    rules_append_all(rules, RULE_CACHE_VARIABLE, &variables);
    for (size_t i = 0; i < call->words.count; i++)
        if (has_suffix(call->words.items[i], "=native"))
            rules_append_all(rules, RULE_CACHE_NATIVE, &variables);
    const char *here = realpath(".", NULL);
    if (here)
        list_add(&variables, format_text("PWD=%s", tree_path_respell(
                                                       rules, here, rules_get(rules, RULE_ALIAS))));
    for (size_t i = 0; i < variables.count; i++)
        putenv(format_text("%s", variables.items[i])); /* which unsets a bare name */
}

/* Where the compile listed its inputs for make; or NULL. */
static const char *dependency_file(const Invocation *call)
{
    const char *named = NULL;
    for (size_t i = 0; i < call->words.count; i++) {
        const char *word = call->words.items[i];
        if (has_prefix(word, "-MF"))
            named = word[3] ? word + 3 : call->words.items[i + 1];
        else if (has_prefix(word, "-Wp,-MD,") || has_prefix(word, "-Wp,-MMD,"))
            named = format_text("%.*s", (int)strcspn(strchr(word, 'D') + 2, ","),
                                strchr(word, 'D') + 2);
    }
    if (named || !(list_has(&call->words, "-MD") || list_has(&call->words, "-MMD")))
        return named;
    const char *stem = call->output ? call->output : base_name(call->sources.items[0]),
               *dot = strrchr(base_name(stem), '.');
    return format_text("%.*s.d", (int)(dot ? dot - stem : INT_MAX), stem);
}

/* make may run again after the build, when the alias is gone. */
static void undo_alias(const Rules *rules, const char *path)
{
    const char *alias = rules_get(rules, RULE_ALIAS),
               *text = path && !has_prefix(path, "/dev/") ? read_file(path, NULL) : NULL;
    FILE *stream = text && strstr(text, alias) ? fopen(path, "w") : NULL;
    if (!stream)
        return;
    for (const char *found; (found = strstr(text, alias)); text = found + strlen(alias))
        fprintf(stream, "%.*s%s", (int)(found - text), text, rules_path(rules, BUILD_TREE));
    if (fputs(text, stream) < 0 || fclose(stream) != 0)
        die("cannot write %s", path);
}

/* No such file can exist, so looking for it does nothing else. */
static void tell_tracer(const char *path)
{
    if (access(path, F_OK) == 0)
        die("%s exists", path);
}

/* Returns the descriptor that the tracer answers on; or -1 if there is no tracer. */
static int begin_watching(void)
{
    int fd = memfd_create("compile", MFD_CLOEXEC);
    tell_tracer(format_text(COMPILE_BEGINS "%d", fd));
    return lseek(fd, 0, SEEK_END) == 1 ? fd : -1;
}

/* An empty entry in LD_LIBRARY_PATH has the assembler seek its own libraries in the copy. */
static bool may_be_input(const Rules *rules, const char *path)
{
    return (is_inside(path, rules_path(rules, BUILD_TREE)) ||
            is_inside(path, rules_get(rules, RULE_ALIAS))) &&
           !strstr(base_name(path), ".so");
}

/* Whether ccache's key stands for all that the compile read in any build's folder. What else it
 * read, such as the compiler's own parts, goes to buildoff, which changes all keys if that does. */
static bool ccache_saw_all(const Rules *rules, int fd)
{
    size_t size = 0;
    const char *answer = read_file(format_text("/proc/self/fd/%d", fd), &size),
               *own = rules_get(rules, RULE_OWN),
               *builds = format_text("%.*s", (int)(base_name(own) - own - 1), own);
    if (!answer || size < 2 || answer[size - 1] || answer[size - 2])
        return false;
    const char *tools = answer + 1;
    for (const char *path = tools; *path; path += strlen(path) + 1) {
        if (*path == COMPILE_TRIED ? may_be_input(rules, path + 1) : is_inside(path, builds))
            return false;
        tools = *path == COMPILE_TRIED ? path + strlen(path) + 1 : tools;
    }
    if (*tools)
        append_to_file(rules_get(rules, RULE_CACHE_TOOLS), tools,
                       size - 1 - (size_t)(tools - answer));
    return true;
}

bool ccache_compile(const Rules *rules, const Invocation *call, const List *command, int *status)
{
    int watch = rules_get(rules, RULE_CACHE) && is_cacheable(call) ? begin_watching() : -1;
    if (watch < 0)
        return false;
    CacheBar bar;
    if (!cache_bar_put(&bar, rules_get(rules, RULE_CACHE_BARRED),
                       tree_path_respell(rules, call->sources.items[0], ""))) {
        tell_tracer(COMPILE_ENDS);
        return false;
    }
    List cached = cached_command(rules, call, command);
    set_variables(rules, call);
    *status = wait_for(start_child(&cached));
    tell_tracer(COMPILE_ENDS);
    bool stored_nothing = *status != 0 && *status < 128;
    if ((stored_nothing || ccache_saw_all(rules, watch)) && !cache_bar_lift(&bar) && *status == 0)
        return false;
    undo_alias(rules, dependency_file(call));
    return true;
}
