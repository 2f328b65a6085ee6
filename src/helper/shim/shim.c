#include "helper/shim/shim.h"

#include "helper/shim/compile.h"
#include "helper/shim/link_record.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* For the real program, so that one which is itself a wrapper does not come back here. */
static void step_aside(const Rules *rules)
{
    const char *path = getenv("PATH"), *folder = rules_path(rules, BUILD_SHIM);
    const char *found = path ? strstr(path, format_text("%s:", folder)) : NULL;
    if (found)
        setenv("PATH", format_text("%.*s%s", (int)(found - path), path, found + strlen(folder) + 1),
               1);
    setenv(INSIDE_VARIABLE, "1", 1);
}

/* gcc finds its own parts through argv[0], which must therefore be the real path. */
static List command_of(const char *program, char **arguments)
{
    List command = {0};
    list_add(&command, program);
    for (; *arguments; arguments++)
        list_add(&command, *arguments);
    return command;
}

static bool is_same_file(const char *path, const char *other)
{
    const char *real = realpath(path, NULL), *other_real = other ? realpath(other, NULL) : NULL;
    return real && other_real && strcmp(real, other_real) == 0;
}

/* The variant's compiler, if it may take the place of the one at `path`; else NULL. A project that
 * builds a compiler keeps its own. */
static const char *compiler_for(const Rules *rules, const char *path)
{
    const char *name = base_name(path), *dash = strrchr(name, '-');
    const char *own = rules_lookup(rules, RULE_COMPILER, strstr(name, "++") ? "c++" : "cc");
    if (dash && !dash[1 + strspn(dash + 1, "0123456789.")])
        name = format_text("%.*s", (int)(dash - name), name);
    bool replaced = rules_get(rules, RULE_REPLACE) && rules_lookup(rules, RULE_COMPILER, name) &&
                    !is_inside(realpath(path, NULL), rules_get(rules, RULE_OWN));
    /* clang is also its own preprocessor and other drivers, under other names. */
    return replaced || (is_same_file(path, own) && !strstr(name, "clang-")) ? own : NULL;
}

/* The compiler's own, where the variant needs that for LTO; else NULL. */
static const char *archiver_for(const Rules *rules, const char *path)
{
    static const char *const names[] = {"ar", "ranlib", NULL};
    return is_one_of(base_name(path), names) &&
                   !is_inside(realpath(path, NULL), rules_get(rules, RULE_OWN))
               ? rules_lookup(rules, RULE_TOOL, base_name(path))
               : NULL;
}

/* Of the links that a build makes with no compiler, only partial ones are followed. */
static int link_directly(const Rules *rules, List *command)
{
    Invocation call = invocation_parse(command->items + 1);
    if (!call.partial && !list_has(&call.words, "--relocatable"))
        execute(command);
    call = (Invocation){.output = call.output, .linker_words = call.words, .partial = true};
    const char *folder = link_record_begin(rules, &call);
    list_add(command, format_text("-Map=%s/" LINK_MAP, folder));
    link_record_linker(rules, command);
    int status = wait_for(start_child(command));
    if (status == 0)
        link_record_finish(folder, &call);
    return status;
}

/* `argv` has the path of the program that was started, and then all of its own. */
static int take_over(const Rules *rules, const char *shim_name, char **argv)
{
    const char *path = argv[0];
    List command = command_of(path, argv + 2);
    if (strcmp(shim_name, REDIRECTED_LINKER) == 0) {
        if (!getenv(LINK_FOLDER_VARIABLE))
            return link_directly(rules, &command);
        link_record_linker(rules, &command);
        execute(&command);
    }
    if ((command.items[0] = archiver_for(rules, path)))
        execute(&command);
    if ((command.items[0] = compiler_for(rules, path)))
        return compile(rules, &command, NULL);
    execv(path, argv + 1);
    die("cannot run %s: %s", path, strerror(errno));
}

const char *shim_called_as(void)
{
    return (const char *)getauxval(AT_EXECFN);
}

int shim_main(int argc, char **argv)
{
    Rules rules = rules_load(shim_called_as());
    const char *name = base_name(shim_called_as());
    const char *launcher = rules_lookup(&rules, RULE_LAUNCHER, name);
    /* A launcher may answer from a cache or another machine, so the compiler runs without it. */
    if (launcher || strcmp(name, REDIRECTED_LAUNCHER) == 0) {
        char **arguments = argv + (launcher ? 1 : 2);
        List command = *arguments && LAUNCHES(*arguments) ? command_of(*arguments, arguments + 1)
                                                          : command_of(launcher, arguments);
        execute(&command);
    }
    step_aside(&rules);
    if (strcmp(name, REDIRECTED_COMPILER) == 0 || strcmp(name, REDIRECTED_LINKER) == 0)
        return take_over(&rules, name, argv);

    const char *compiler = rules_lookup(&rules, RULE_COMPILER, name);
    const char *linker = rules_lookup(&rules, RULE_LINKER, name);
    const char *tool = rules_lookup(&rules, RULE_TOOL, name);
    const char *refusal = rules_lookup(&rules, RULE_REFUSE, name);
    if (!compiler && !linker && !tool && !refusal)
        die("no rule for %s", shim_called_as());
    List command = command_of(compiler ? compiler : linker ? linker : tool ? tool : name, argv + 1);
    if (compiler || refusal)
        return compile(&rules, &command, refusal);
    if (linker)
        link_record_linker(&rules, &command);
    execute(&command);
}
