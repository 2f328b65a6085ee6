#include "experiment/preflight.h"

#include "base/files.h"
#include "base/text.h"
#include "building/stage.h"
#include "process/tool.h"

#include <unistd.h>

/* Other complaints may be of files that the build has yet to make. */
#define BAD_FLAG "error: ((?:unrecognized|unknown|unsupported|invalid|bad value|argument to .-O).*)"

static char *complaint_of(const Recipe *recipe, const char *compiler, const char *language)
{
    g_autoptr(Command) command =
        command_new(compiler, "-fsyntax-only", "-x", language, "/dev/null", NULL);
    strings_add_all(command->arguments, recipe->flags);
    g_autoptr(GError) problem = NULL;
    return tool_read(command, NULL, NULL, &problem) ? NULL
                                                    : regex_first(BAD_FLAG, problem->message);
}

/* Unless the study names the compiler, the build may call another, which knows the flags. */
static bool check_flags(const Recipe *recipe, Strings *doubts, GError **error)
{
    const Toolchain *toolchain = recipe->toolchain;
    g_autofree char *done = recipe_path(recipe, BUILD_DONE);
    g_autofree char *of_c = recipe->flags->len && !path_exists(done)
                                ? complaint_of(recipe, toolchain->cc, "c")
                                : NULL,
                    *of_cxx =
                        of_c && toolchain->cxx ? complaint_of(recipe, toolchain->cxx, "c++") : NULL;
    if (!of_c || (toolchain->cxx && !of_cxx))
        return true;
    if (recipe->compiler_chosen)
        return fail(error, "%s refuses its flags: %s", toolchain->name, of_c);
    g_autofree char *doubt = g_strdup_printf("%s is likely to fail, since %s refuses its flags: %s",
                                             recipe->name, toolchain->name, of_c);
    strings_include(doubts, doubt);
    return true;
}

static bool check_compiler(const Recipe *recipe, Strings *doubts, GError **error)
{
    const Family *family = recipe->toolchain->family;
    g_autoptr(Arena) arena = arena_new();
    return stage_flags(arena, recipe, STAGE_PLAIN, error) &&
           (!recipe->spec->pgo->len || !family->check_profiling ||
            family->check_profiling(recipe->toolchain, error)) &&
           check_flags(recipe, doubts, error);
}

static bool check_cpus(const char *list, GError **error)
{
    uint64_t cpus[CPU_MASK_WORDS] = {0};
    long count = MIN(sysconf(_SC_NPROCESSORS_CONF), CPU_MASK_WORDS * 64);
    bool exists = !list || !cpus_parse(list, cpus, NULL);
    for (long cpu = 0; cpu < count; cpu++)
        exists |= cpus[cpu / 64] >> (cpu % 64) & 1;
    return exists ||
           fail(error, "it could not be pinned to CPU %s, since this machine has only 0 to %ld",
                list, count - 1);
}

static bool check_workload(const Workload *workload, GError **error)
{
    g_autoptr(Command) as_user = command_new("true", NULL);
    EACH (const ProcessSpec, process, workload->processes)
        if (!check_cpus(process->cpus, error))
            return false;
    return command_set_user(as_user, workload->user, error);
}

bool preflight(const Plan *plan, const Recipe *recipe, const RunSpec *spec, Strings *doubts,
               GError **error)
{
    g_autoptr(GHashTable) environment = recipe_run_environment(recipe, spec, error);
    if (!environment || (recipe->toolchain && !check_compiler(recipe, doubts, error)))
        return false;
    EACH (const Workload, workload, plan->study->workloads) {
        if ((build_trains_on(recipe->spec, workload) || plan_measures(plan, workload)) &&
            !check_workload(workload, error)) {
            g_prefix_error(error, "%s: ", workload->name);
            return false;
        }
    }
    return true;
}
