#include "doctor/doctor.h"

#include "base/disk.h"
#include "base/files.h"
#include "base/progress.h"
#include "process/interrupt.h"
#include "process/tool.h"
#include "profiler/callgrind.h"
#include "profiler/perf.h"
#include "toolchain/bolt.h"
#include "toolchain/discovery.h"

typedef struct {
    Arena *arena;
    const char *folder;
    CheckupList *checkups;
} Clinic;

/* Takes `*problem`, and returns whether there was none. */
static bool record(const Clinic *clinic, const char *name, const char *package, GError **problem)
{
    Checkup *checkup = arena_make(clinic->arena, Checkup);
    *checkup = (Checkup){arena_text(clinic->arena, name),
                         arena_text(clinic->arena, *problem ? (*problem)->message : NULL), package};
    list_add(clinic->checkups, checkup);
    if (*problem)
        disk_suspect((*problem)->message, 0);
    g_clear_error(problem);
    return !checkup->problem;
}

static bool run_here(const Clinic *clinic, Command *taken, GError **error)
{
    g_autoptr(Command) command = taken;
    replace_text(&command->folder, g_strdup(clinic->folder));
    profile_undivert(command->environment);
    return tool_read(command, NULL, NULL, error);
}

static bool build_and_run(const Clinic *clinic, const char *compiler, const char *source,
                          const StageFlags *flags, GError **error)
{
    Command *command = command_new(compiler, "-O2", source, "-o", "program", NULL);
    strings_add_all(command->arguments, flags->compile);
    strings_add_all(command->arguments, flags->link);
    return run_here(clinic, command, error) &&
           run_here(clinic, command_new("./program", NULL), error);
}

static StageFlags flags_with(const Clinic *clinic, const char *flag)
{
    StageFlags flags = *stage_flags_new(clinic->arena);
    if (flag)
        strings_add(flags.link, flag);
    return flags;
}

static bool try_pgo(const Clinic *clinic, const Toolchain *toolchain, GError **error)
{
    g_autofree char *profile = path_join(clinic->folder, "profile");
    StageFlags flags = flags_with(clinic, NULL);
    ProfileCounts counts = {0};
    toolchain->family->add_instrumentation(toolchain, profile, &flags);
    return folder_reset(profile, error) &&
           build_and_run(clinic, toolchain->cc, "main.c", &flags, error) &&
           toolchain->family->read_profile(toolchain, profile, &counts, error) &&
           (counts.executed || fail(error, "the profile is empty"));
}

/* Returns the compiler, if it works. */
static const char *check_family(const Clinic *clinic, const Family *family)
{
    Arena *arena = clinic->arena;
    bool is_gcc = family == &gcc_family;
    g_autoptr(GError) problem = NULL;
    g_autoptr(Toolchain) toolchain = toolchain_find(family->cc, NULL, clinic->folder, &problem);
    StageFlags plain = flags_with(clinic, NULL), lto = flags_with(clinic, NULL);
    if (toolchain)
        build_and_run(clinic, toolchain->cc, "main.c", &plain, &problem);
    if (!record(clinic, toolchain ? toolchain->name : family->cc, family->cc, &problem) ||
        !toolchain)
        return NULL;
    build_and_run(clinic, toolchain->cxx ? toolchain->cxx : family->cxx, "main.cpp", &plain,
                  &problem);
    record(clinic, family->cxx, is_gcc ? "g++" : "clang g++", &problem);
    if (toolchain->family->add_lto(toolchain, LTO_FULL, &lto, &problem))
        build_and_run(clinic, toolchain->cc, "main.c", &lto, &problem);
    record(clinic, arena_printf(arena, "LTO with %s", family->cc), is_gcc ? "gcc" : "lld",
           &problem);
    try_pgo(clinic, toolchain, &problem);
    record(clinic, arena_printf(arena, "PGO with %s", family->cc),
           is_gcc ? "gcc"
                  : arena_printf(arena, "llvm-%d libclang-rt-%d-dev", toolchain->major,
                                 toolchain->major),
           &problem);
    return arena_text(arena, toolchain->cc);
}

static void check_linkers(const Clinic *clinic, const char *compiler)
{
    static const char *const linkers[][3] = {{"GNU ld", "-fuse-ld=bfd", "binutils"},
                                             {"lld", "-fuse-ld=lld", "lld"}};
    for (size_t i = 0; i < G_N_ELEMENTS(linkers); i++) {
        g_autoptr(GError) problem = NULL;
        StageFlags flags = flags_with(clinic, linkers[i][1]);
        build_and_run(clinic, compiler, "main.c", &flags, &problem);
        record(clinic, linkers[i][0], linkers[i][2], &problem);
    }
}

static bool try_bolt(const Clinic *clinic, const char *compiler, GError **error)
{
    g_autofree char *bolt = bolt_find(error), *input = path_join(clinic->folder, "program"),
                    *log = path_join(clinic->folder, "log");
    g_autofree char *counts = path_join(clinic->folder, "counts"),
                    *output = path_join(clinic->folder, "counting");
    StageFlags flags = flags_with(clinic, "-Wl," BOLT_LINK_OPTION);
    return bolt && build_and_run(clinic, compiler, "main.c", &flags, error) &&
           bolt_instrument(&(BoltJob){bolt, input, log, NULL}, counts, false, output, error) &&
           run_here(clinic, command_new(output, NULL), error);
}

static bool try_watching(GError **error)
{
    g_autoptr(Command) command = command_new("/bin/sh", "-c", ":", NULL);
    g_autoptr(Trace) trace = trace_new();
    g_autoptr(Launcher) launcher = launcher_new(error);
    Launch launch = {.command = command, .log = 2, .trace = trace};
    return launcher && launcher_run(launcher, &(Batch){.launches = &launch, .count = 1}, error) &&
           (!trace->refused ||
            fail(error,
                 "this system forbids ptrace or seccomp, so builds are only partly proved, and "
                 "nothing is reused"));
}

static void check_all(const Clinic *clinic)
{
    g_autoptr(GError) problem = NULL;
    const char *gcc = check_family(clinic, &gcc_family),
               *clang = check_family(clinic, &clang_family),
               *compiler = gcc     ? gcc
                           : clang ? clang
                                   : "cc";
    check_linkers(clinic, compiler);
    try_watching(&problem);
    record(clinic, "proving builds", NULL, &problem);
    try_bolt(clinic, compiler, &problem);
    record(clinic, "BOLT", "bolt-19 libbolt-19-dev", &problem);
    perf_check(clinic->folder, &(PerfRights){0}, &problem);
    record(clinic, "perf", "linux-perf", &problem);
    callgrind_check(&problem);
    record(clinic, "valgrind", "valgrind", &problem);
    run_here(clinic, command_new("objdump", "--disassemble", "/bin/true", NULL), &problem);
    record(clinic, "objdump", "binutils", &problem);
    run_here(clinic, command_new("ccache", "--version", NULL), &problem);
    record(clinic, "ccache", "ccache", &problem);
}

CheckupList *doctor_check_tools(Arena *arena, GError **error)
{
    progress(PROGRESS_STATUS, "trying the tools");
    g_autofree char *folder = g_dir_make_tmp("buildoff-XXXXXX", error);
    if (!folder)
        return NULL;
    disk_watch(g_get_tmp_dir());
    Clinic clinic = {arena, folder, arena_list(arena)};
    g_autofree char *c = path_join(folder, "main.c"), *cxx = path_join(folder, "main.cpp");
    bool ready =
        file_write(c, "int main(int count, char **words) { return count > 1 && *words[1]; }\n", -1,
                   error) &&
        file_write(cxx, "#include <cstddef>\nint main() { delete new int; }\n", -1, error);
    if (ready)
        check_all(&clinic);
    return tree_remove(folder, ready ? error : NULL) && ready && interrupt_check(error)
               ? clinic.checkups
               : NULL;
}
