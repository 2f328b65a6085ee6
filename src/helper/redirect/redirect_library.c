/* Preloaded into every program of a build. One that turns out to be a compiler, a launcher or a
 * linker, found by some other way than the shim's folder on PATH, is replaced by the shim before
 * it has done anything. The shim decides what becomes of it.
 *
 * SCons and others run their commands in a new environment, so the library puts itself back. */
#include "helper/preload/real.h"
#include "helper/preload/variables.h"
#include "helper/protocol.h"

#include <alloca.h>
#include <fnmatch.h>
#include <gnu/libc-version.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Its address is NULL in a program that uses another libc. */
#pragma weak gnu_get_libc_version

static bool is_set(const char *name)
{
    char unused[1];
    return variable_read(name, unused, sizeof unused);
}

static bool matches(const char *path, const char *const *patterns)
{
    const char *slash = strrchr(path, '/');
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, slash ? slash + 1 : path, 0) == 0)
            return true;
    return false;
}

/* The name under which the shim replaces this program, or NULL if it does not. Archivers count as
 * compilers, since they must understand the compiler's LTO objects. The program's real path
 * decides, so a script or ccache that is called "gcc" is not taken for a compiler. The compiler
 * that it runs will be. */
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
    bool inside = is_set(INSIDE_VARIABLE);
    if (matches(program, linkers) && !strstr(program, ".so"))
        return !inside || is_set(LINK_FOLDER_VARIABLE) ? REDIRECTED_LINKER : NULL;
    if (inside)
        return NULL;
    if (matches(program, compilers))
        return REDIRECTED_COMPILER;
    return matches(called_as, launchers) && !strstr(program, "buildoff-helper") && argc > 1 &&
                   LAUNCHES(argv[1])
               ? REDIRECTED_LAUNCHER
               : NULL;
}

/* The entries that bring this library into a new environment. */
typedef struct {
    bool is_wanted;
    char preload[PATH_MAX + 64], folder[PATH_MAX + 64];
} Additions;

/* The constructor reads them, before the program can change its own environment. */
static Additions kept_additions;
static atomic_bool has_kept_additions;

/* Returns the new end of the text. */
static char *append(char *end, const char *text)
{
    while ((*end = *text++))
        end++;
    return end;
}

/* None are wanted during the study's `check`, since a project's tests may count on an environment
 * being empty. */
static const Additions *read_additions(Additions *additions)
{
    char *folder = append(additions->folder, SHIM_VARIABLE "=");
    additions->is_wanted = variable_read(SHIM_VARIABLE, folder, PATH_MAX) &&
                           !is_set(INSIDE_VARIABLE) && !is_set(CHECK_VARIABLE);
    append(append(append(additions->preload, "LD_PRELOAD="), folder), "/" REDIRECT_LIBRARY);
    return additions;
}

static size_t count_of(char *const *variables)
{
    size_t count = 0;
    while (variables && variables[count])
        count++;
    return count;
}

enum { MOST_ADDITIONS = 3 };

/* Returns `variables`, or a copy of them in `room` with the additions. */
static char *const *restore(char *const *variables, const Additions *additions, const char **room)
{
    if (!additions->is_wanted || variables_find(variables, SHIM_VARIABLE) ||
        variables_find(variables, "LD_PRELOAD"))
        return variables;
    size_t count = count_of(variables);
    for (size_t i = 0; i < count; i++)
        room[i] = variables[i];
    room[count++] = additions->preload;
    room[count++] = additions->folder;
    if (!variables_find(variables, ASAN_VARIABLE))
        room[count++] = ASAN_VARIABLE "=" ASAN_ANY_ORDER;
    room[count] = NULL;
    return (char *const *)(void *)room;
}

/* The copy is on the caller's stack, since a signal handler or a child of vfork may not allocate.
 * Another library's constructor may start a program before ours has kept the additions. */
#define RESTORED(variables)                                                                   \
    restore(variables,                                                                        \
            has_kept_additions ? &kept_additions : read_additions(alloca(sizeof(Additions))), \
            alloca((count_of(variables) + MOST_ADDITIONS + 1) * sizeof(char *)))

static int run_path(const char *path, char *const arguments[], char *const variables[])
{
    char *const *restored = RESTORED(variables);
    return REAL(execve)(path, arguments, restored);
}

static int run_name(const char *name, char *const arguments[], char *const variables[])
{
    char *const *restored = RESTORED(variables);
    return REAL(execvpe)(name, arguments, restored);
}

int execve(const char *path, char *const arguments[], char *const variables[])
{
    return run_path(path, arguments, variables);
}

int execv(const char *path, char *const arguments[])
{
    return run_path(path, arguments, variables_of_process());
}

int execvpe(const char *name, char *const arguments[], char *const variables[])
{
    return run_name(name, arguments, variables);
}

int execvp(const char *name, char *const arguments[])
{
    return run_name(name, arguments, variables_of_process());
}

int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[],
                char *const variables[])
{
    char *const *restored = RESTORED(variables);
    return REAL(posix_spawn)(child, path, actions, attributes, arguments, restored);
}

int posix_spawnp(pid_t *child, const char *name, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const arguments[],
                 char *const variables[])
{
    char *const *restored = RESTORED(variables);
    return REAL(posix_spawnp)(child, name, actions, attributes, arguments, restored);
}

/* Returns only if the program is to run as it is, or the shim cannot be started. */
static void hand_to_shim(int argc, char **argv)
{
    char *called_as = (char *)getauxval(AT_EXECFN), path[PATH_MAX];
    const char *folder = variables_find(variables_of_process(), SHIM_VARIABLE),
               *role = folder && called_as ? role_of(called_as, argc, argv) : NULL;
    if (!role)
        return;
    snprintf(path, sizeof path, "%s/%s", folder, role);
    char **arguments = alloca(((size_t)argc + 2) * sizeof *arguments);
    arguments[0] = called_as;
    memcpy(arguments + 1, argv, ((size_t)argc + 1) * sizeof *argv);
    run_path(path, arguments, variables_of_process());
}

/* glibc hands the program's arguments to constructors. musl does not, so its programs run as they
 * are. Unlike the stand-ins above, a constructor runs after libc has started, and may call it
 * directly. */
__attribute__((constructor)) static void start(int argc, char **argv)
{
    int saved = errno;
    read_additions(&kept_additions);
    has_kept_additions = true;
    if (gnu_get_libc_version)
        hand_to_shim(argc, argv);
    errno = saved;
}
