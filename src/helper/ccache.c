#include "helper/ccache.h"

#include "helper/tree_paths.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

/* ccache does not follow what the assembler includes. */
static bool may_include_assembly(const char *source)
{
    static const char *const suffixes[] = {".s", ".S", ".sx", NULL};
    const char *dot = strrchr(source, '.'), *text = dot ? read_file(source, NULL) : NULL;
    return !text || is_one_of(dot, suffixes) || strstr(text, ".include ") ||
           strstr(text, ".include\\") || strstr(text, ".incbin");
}

static bool is_cacheable(const Invocation *call)
{
    if (call->sources.count != 1 || !list_has(&call->words, "-c") ||
        has_prefix(call->sources.items[0], "/dev/"))
        return false;
    for (size_t i = 0; i < call->words.count; i++)
        if (has_any_prefix(call->words.items[i], uncached_options))
            return false;
    return !may_include_assembly(call->sources.items[0]);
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

bool ccache_compile(const Rules *rules, const Invocation *call, const List *command, int *status)
{
    if (!rules_get(rules, RULE_CACHE) || !is_cacheable(call))
        return false;
    List cached = cached_command(rules, call, command);
    set_variables(rules, call);
    *status = wait_for(start_child(&cached));
    undo_alias(rules, dependency_file(call));
    return true;
}
