#include "toolchain/discovery.h"

#include "base/digest.h"
#include "base/files.h"
#include "process/interrupt.h"
#include "process/tool.h"

#include <sys/stat.h>

static const Family *const families[] = {&clang_family, &gcc_family};

/* Links are not followed, since clang++ is clang under another name. */
static char *find_compiler(const char *name, const char *folder, GError **error)
{
    const char *space = strchr(name, ' ');
    g_autofree char *first = space ? g_strndup(name, (size_t)(space - name)) : NULL;
    if (first && is_launcher(first))
        name = space + strspn(space, " ");
    if (g_str_has_prefix(name, "$STUDY/"))
        name += strlen("$STUDY");
    g_autofree char *path = !strchr(name, '/')              ? g_strdup(name)
                            : is_file(name) && *name == '/' ? g_strdup(name)
                                                            : path_join(folder, name);
    char *found = find_real_program(path);
    if (!found)
        fail(error, "the compiler '%s' was not found%s", name,
             strchr(name, ' ') ? "; its options belong in flags" : "");
    return found;
}

static char *find_matching_cxx(const Toolchain *toolchain)
{
    g_autofree char *folder = g_path_get_dirname(toolchain->cc);
    g_autoptr(GString) name = g_string_new(path_name(toolchain->cc));
    if (g_str_equal(name->str, "cc"))
        g_string_assign(name, "c++");
    else if (!g_string_replace(name, toolchain->family->cc, toolchain->family->cxx, 1))
        g_string_truncate(name, 0);
    g_autofree char *beside = path_join(folder, name->str);
    g_autofree char *versioned = g_strdup_printf("%s-%d", toolchain->family->cxx, toolchain->major);
    return is_file(beside) ? g_steal_pointer(&beside) : find_real_program(versioned);
}

static char *preprocess(const char *compiler, const char *option, GError **error)
{
    g_autoptr(Command) command = command_new(compiler, "-E", option, "-x", "c", "/dev/null", NULL);
    GString *output = tool_output(command, error);
    return output ? g_string_free(output, false) : NULL;
}

static int macro_value(const char *macros, const char *name)
{
    g_autofree char *definition = g_strdup_printf("#define %s ", name);
    const char *found = strstr(macros, definition);
    return found ? (int)g_ascii_strtoll(found + strlen(definition), NULL, 10) : -1;
}

static bool identify_family(Toolchain *toolchain, const char *macros, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(families); i++) {
        if (macro_value(macros, families[i]->macro) < 0)
            continue;
        g_auto(GStrv) parts = g_strsplit(families[i]->version_macros, " ", -1);
        toolchain->family = families[i];
        toolchain->major = macro_value(macros, parts[0]);
        toolchain->name =
            g_strdup_printf("%s %d.%d.%d", families[i]->cc, toolchain->major,
                            macro_value(macros, parts[1]), macro_value(macros, parts[2]));
        return true;
    }
    fail(error, "%s is neither gcc nor clang", toolchain->cc);
    return false;
}

static void digest_program(GChecksum *digest, const char *path)
{
    struct stat status = {0};
    digest_text(digest, path);
    if (path && stat(path, &status) == 0) {
        digest_number(digest, (double)status.st_size);
        digest_file_time(digest, &status);
    }
}

Toolchain *toolchain_find(const char *cc, const char *cxx, const char *folder, GError **error)
{
    g_autoptr(Toolchain) toolchain = g_new0(Toolchain, 1);
    toolchain->cc = find_compiler(cc, folder, error);
    g_autofree char *macros = toolchain->cc ? preprocess(toolchain->cc, "-dM", error) : NULL;
    if (!macros || !identify_family(toolchain, macros, error))
        return NULL;
    toolchain->cxx = cxx ? find_compiler(cxx, folder, error) : find_matching_cxx(toolchain);
    if (cxx && !toolchain->cxx)
        return NULL;
    toolchain->target = tool_line(command_new(toolchain->cc, "-dumpmachine", NULL));

    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, macros);
    digest_program(digest, toolchain->cc);
    digest_program(digest, toolchain->cxx);
    static const char *const parts[] = {"cc1", "cc1plus", "as", "ld"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autofree char *part = toolchain_program(toolchain, parts[i]);
        digest_program(digest, part);
    }
    toolchain->identity = digest_key(digest);
    return interrupt_check(error) ? g_steal_pointer(&toolchain) : NULL;
}
