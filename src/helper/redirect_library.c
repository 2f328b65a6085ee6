/* Preloaded into every program of a build. One that turns out to be a compiler, a launcher or a
 * linker, found by some other way than the shim's folder on PATH, is replaced by the shim before
 * it has done anything. The shim decides what becomes of it. */
#include "helper/protocol.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): AddressSanitizer fixes the name */
const char *__asan_default_options(void);

/* Else a sanitized tool of the build would refuse to start with any library before its own. */
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}
/* NOLINTEND(bugprone-reserved-identifier) */

static bool matches(const char *path, const char *const *patterns)
{
    const char *slash = strrchr(path, '/');
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, slash ? slash + 1 : path, 0) == 0)
            return true;
    return false;
}

/* A script or ccache may bear a compiler's name. The compiler that they run is met in its turn. */
static const char *role_of(const char *called_as, int argc, char **argv)
{
    static const char *const compilers[] = {"*gcc*", "*[cg]++*", "clang*", "cc", "*-cc", NULL},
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

/* glibc hands the program's arguments to constructors. */
__attribute__((constructor)) static void redirect(int argc, char **argv)
{
    char *called_as = (char *)getauxval(AT_EXECFN), path[PATH_MAX];
    const char *folder = getenv(SHIM_VARIABLE),
               *role = folder && called_as ? role_of(called_as, argc, argv) : NULL;
    char **arguments = role ? calloc((size_t)argc + 2, sizeof *arguments) : NULL;
    if (!arguments)
        return;
    snprintf(path, sizeof path, "%s/%s", folder, role);
    arguments[0] = called_as;
    memcpy(arguments + 1, argv, (size_t)argc * sizeof *argv);
    execv(path, arguments);
    free(arguments);
}
