#include "helper/shim/runtime_link.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A library's counters are saved at exit anyway. The wrapper only hides that import, which the
 * compiler's own runtime adds and some builds forbid. */
#define FOR_LIBRARIES "exit"

static const char *const wrapped[] = {FOR_LIBRARIES, "_exit",  "_Exit",         "quick_exit",
                                      "sigaction",   "signal", "__sysv_signal", "daemon",
                                      "execl",       "execle", "execlp",        "execv",
                                      "execve",      "execvp", "execvpe",       "fexecve"};

static bool project_wraps(const Invocation *call, const char *function)
{
    const char *name = NULL;
    for (size_t at = 0; (name = invocation_linker_option(call, "wrap", &at));)
        if (strcmp(name, function) == 0)
            return true;
    return false;
}

void runtime_link(const Rules *rules, const Invocation *call, List *command)
{
    static const char *const options[] = {"-c", "-O1", "-fPIC", "-w", "-Wno-psabi", "-xc"};
    const char *source = rules_get(rules, RULE_RUNTIME);
    List compile = {0};
    list_add(&compile, command->items[0]);
    for (size_t i = 0; i < COUNT_OF(options); i++)
        list_add(&compile, options[i]);
    list_add(&compile, source);
    list_add(&compile, format_text("-DSAVES_PATH=\"%s\"", rules_path(rules, BUILD_SAVES)));
    add_machine_options(command, &compile);
    /* Where the project has a wrapper of its own, that one must run. */
    for (size_t i = 0; i < COUNT_OF(wrapped); i++) {
        if (project_wraps(call, wrapped[i]) ||
            (!call->shared && strcmp(wrapped[i], FOR_LIBRARIES) == 0))
            continue;
        list_add(&compile, format_text("-DWRAP_%s", wrapped[i]));
        list_add(command, format_text("-Wl,--wrap=%s", wrapped[i]));
    }

    const char *object = rules_path(rules, format_text("runtime-%s.o", list_digest(&compile))),
               *unfinished = format_text("%s.%d", object, getpid());
    list_add(&compile, "-o");
    list_add(&compile, unfinished);
    if (access(object, F_OK) != 0 &&
        (wait_for(start_child(&compile)) != 0 || rename(unfinished, object) != 0))
        die("cannot compile %s", source);
    /* libtool names the C library itself, and nothing that follows can take from that. clang's own
     * runtime does follow, and needs these of libc and libgcc. */
    List whole = {0};
    for (size_t i = 0; i < command->count; i++) {
        if (i == 1) {
            list_add(&whole, format_text("-Wl,%s", object));
            if (list_has(&call->words, "-lc"))
                list_add(&whole, "-Wl,--undefined=atexit,--undefined=__popcountdi2");
        }
        list_add(&whole, command->items[i]);
    }
    *command = whole;
    /* A library must outlive dlclose, since other modules hold its dump function. */
    if (call->shared)
        list_add(command, "-Wl,-z,nodelete");
}
