/* Preloaded into every program of a build. One that turns out to be a compiler, a launcher or a
 * linker, found by some other way than the shim's folder on PATH, is replaced by the shim before
 * it has done anything. The shim decides what becomes of it.
 *
 * SCons and others run their commands in a new environment, so the library puts itself back. */
#include "helper/protocol.h"

#include <alloca.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* NOLINTBEGIN(*-reserved-identifier): AddressSanitizer fixes the name */
const char *__asan_default_options(void);

/* Else a sanitized tool of the build would refuse to start with any library before its own. */
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
/* NOLINTEND(*-reserved-identifier) */

static bool matches(const char *path, const char *const *patterns)
{
    const char *slash = strrchr(path, '/');
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, slash ? slash + 1 : path, 0) == 0)
            return true;
    return false;
}

/* Archivers count among the compilers, whose LTO objects they must understand.
 * A script or ccache may bear a compiler's name. The compiler that they run is met in its turn. */
static const char *role_of(const char *called_as, int argc, char **argv)
{
    static const char *const compilers[] = {"*gcc*", "*[cg]++*", "clang*",  "cc", "*-cc",
                                            "ar",    "*-ar",     "*ranlib", NULL},
                             *const linkers[] = {"ld",  "ld.*", "*-ld", "*-ld.*",
                                                 "lld", "mold", NULL},
                             *const launchers[] = {LAUNCHERS, NULL};
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0)
        return NULL;
    bool inside = getenv(INSIDE_VARIABLE);
    if (matches(program, linkers) && !strstr(program, ".so"))
        return !inside || getenv(LINK_FOLDER_VARIABLE) ? REDIRECTED_LINKER : NULL;
    if (inside)
        return NULL;
    if (matches(program, compilers))
        return REDIRECTED_COMPILER;
    return matches(called_as, launchers) && !strstr(program, "buildoff-helper") && argc > 1 &&
                   LAUNCHES(argv[1])
               ? REDIRECTED_LAUNCHER
               : NULL;
}

/* Settings for a new environment; empty where it is to be left alone. */
static char own_preload[PATH_MAX + 32], own_folder[PATH_MAX + 32];

static bool has_variable(char *const *variables, const char *start)
{
    for (; variables && *variables; variables++)
        if (strncmp(*variables, start, strlen(start)) == 0)
            return true;
    return false;
}

static size_t count_of(char *const *variables)
{
    size_t count = 0;
    while (variables && variables[count])
        count++;
    return count;
}

static char *const *restore(char *const *variables, char **room)
{
    if (!*own_folder || has_variable(variables, SHIM_VARIABLE "=") ||
        has_variable(variables, "LD_PRELOAD="))
        return variables;
    size_t count = count_of(variables);
    for (size_t i = 0; i < count; i++)
        room[i] = variables[i];
    room[count] = own_preload;
    room[count + 1] = own_folder;
    room[count + 2] = NULL;
    return room;
}

/* On the stack, since the caller may be a child of vfork. */
#define RESTORED(variables) restore(variables, alloca((count_of(variables) + 3) * sizeof(char *)))
#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

/* Looked up early, since dlsym is not safe there either. */
static __typeof__(&execve) next_execve;
static __typeof__(&execvpe) next_execvpe;

int execve(const char *path, char *const arguments[], char *const variables[])
{
    char *const *restored = RESTORED(variables);
    return (next_execve ? next_execve : NEXT(execve))(path, arguments, restored);
}

int execv(const char *path, char *const arguments[])
{
    return execve(path, arguments, environ);
}

int execvpe(const char *name, char *const arguments[], char *const variables[])
{
    char *const *restored = RESTORED(variables);
    return (next_execvpe ? next_execvpe : NEXT(execvpe))(name, arguments, restored);
}

int execvp(const char *name, char *const arguments[])
{
    return execvpe(name, arguments, environ);
}

int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[],
                char *const variables[])
{
    char *const *restored = RESTORED(variables);
    return NEXT(posix_spawn)(child, path, actions, attributes, arguments, restored);
}

int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[],
                 char *const variables[])
{
    char *const *restored = RESTORED(variables);
    return NEXT(posix_spawnp)(child, name, actions, attributes, arguments, restored);
}

/* A project's tests may count on an environment being empty. */
static void remember(const char *folder)
{
    next_execve = NEXT(execve);
    next_execvpe = NEXT(execvpe);
    if (!folder || getenv(INSIDE_VARIABLE) || getenv(CHECK_VARIABLE))
        return;
    snprintf(own_preload, sizeof own_preload, "LD_PRELOAD=%s/" REDIRECT_LIBRARY, folder);
    snprintf(own_folder, sizeof own_folder, SHIM_VARIABLE "=%s", folder);
}

/* glibc hands the program's arguments to constructors. */
__attribute__((constructor)) static void redirect(int argc, char **argv)
{
    char *called_as = (char *)getauxval(AT_EXECFN), path[PATH_MAX];
    const char *folder = getenv(SHIM_VARIABLE),
               *role = folder && called_as ? role_of(called_as, argc, argv) : NULL;
    remember(folder);
    char **arguments = role ? calloc((size_t)argc + 2, sizeof *arguments) : NULL;
    if (!arguments)
        return;
    snprintf(path, sizeof path, "%s/%s", folder, role);
    arguments[0] = called_as;
    memcpy(arguments + 1, argv, (size_t)argc * sizeof *argv);
    execv(path, arguments);
    free(arguments);
}
