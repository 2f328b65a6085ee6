#include "toolchain/toolchain.h"

#include "base/files.h"

#include "process/tool.h"

bool is_launcher(const char *path)
{
    static const char *const names[] = {LAUNCHERS, NULL};
    return g_strv_contains(names, path_name(path));
}

char *find_real_program(const char *name)
{
    if (strchr(name, '/'))
        return is_file(name) ? g_strdup(name) : NULL;
    g_auto(GStrv) folders = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "/usr/bin", ":", -1);
    for (char **folder = folders; *folder; folder++) {
        g_autofree char *relative = path_join(*folder, name);
        g_autofree char *real = is_file(relative) ? path_resolve(relative, NULL) : NULL;
        if (real && g_file_test(real, G_FILE_TEST_IS_EXECUTABLE) && !is_launcher(real))
            return g_canonicalize_filename(relative, NULL);
    }
    return NULL;
}

char *toolchain_program(const Toolchain *toolchain, const char *name)
{
    g_autofree char *option = g_strconcat("-print-prog-name=", name, NULL);
    g_autofree char *answer = tool_line(command_new(toolchain->cc, option, NULL));
    return answer && *answer ? find_real_program(answer) : NULL;
}

char *toolchain_library(const Toolchain *toolchain, const char *name)
{
    g_autofree char *option = g_strconcat("-print-file-name=", name, NULL);
    g_autofree char *answer = tool_line(command_new(toolchain->cc, option, NULL));
    return answer && *answer == '/' && is_file(answer) ? path_resolve(answer, NULL) : NULL;
}

StageFlags *stage_flags_new(Arena *arena)
{
    StageFlags *flags = arena_make(arena, StageFlags);
    flags->compile = arena_take_list(arena, strings_new());
    flags->link = arena_take_list(arena, strings_new());
    flags->for_sources = arena_take_list(arena, strings_new());
    flags->remark_texts = arena_take_list(arena, strings_new());
    return flags;
}

void toolchain_free(Toolchain *toolchain)
{
    if (!toolchain)
        return;
    g_free(toolchain->cc);
    g_free(toolchain->cxx);
    g_free(toolchain->name);
    g_free(toolchain->target);
    g_free(toolchain->identity);
    g_free(toolchain);
}

void profile_divert(GHashTable *environment, const char *folder)
{
    table_set(environment, DISCARD_COUNTS_VARIABLE, "1");
    table_set(environment, "GCOV_PREFIX", folder);
    g_hash_table_replace(environment, g_strdup("LLVM_PROFILE_FILE"),
                         path_join(folder, "%m.profraw"));
}

void profile_undivert(GHashTable *environment)
{
    g_hash_table_remove(environment, DISCARD_COUNTS_VARIABLE);
    g_hash_table_remove(environment, "GCOV_PREFIX");
    g_hash_table_remove(environment, "GCOV_PREFIX_STRIP");
    g_hash_table_remove(environment, "LLVM_PROFILE_FILE");
}
