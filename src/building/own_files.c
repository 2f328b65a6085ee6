#include "building/own_files.h"

#include "base/files.h"
#include "binary/image.h"
#include "helper/protocol.h"
#include "process/tool.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Mirrors the build's folder, with a hard link to each file that is swapped. */
#define ORIGINALS "originals"

static char *original_of(const Recipe *recipe, const char *path)
{
    return path_join(recipe->folder, ORIGINALS, path_inside(path, recipe->folder));
}

void own_files_restore(const Recipe *recipe)
{
    g_autofree char *originals = recipe_path(recipe, ORIGINALS);
    g_autoptr(Strings) files = tree_list(originals);
    EACH (const char, file, files) {
        g_autofree char *from = path_join(originals, file), *to = recipe_path(recipe, file);
        rename(from, to);
    }
    tree_remove(originals, NULL);
}

bool own_file_replace(const char *path, const char *linked, const char *installed,
                      const char *replacement, GError **error)
{
    g_autofree char *incoming = g_strconcat(replacement, ".new", NULL);
    struct stat status;
    return (stat(installed, &status) == 0 || fail_errno(error, "cannot read %s", installed)) &&
           file_copy(replacement, incoming, error) &&
           code_copy_search_path(linked, installed, incoming, error) &&
           ((chmod(incoming, status.st_mode) == 0 && rename(incoming, path) == 0) ||
            fail_errno(error, "cannot replace %s", path));
}

bool own_file_swap(const Recipe *recipe, const OwnFile *file, const char *replacement,
                   GError **error)
{
    g_autofree char *original = original_of(recipe, file->path),
                    *folder = g_path_get_dirname(original);
    g_autofree char *linked = path_join(file->link->folder, LINK_OUTPUT);
    return folder_make(folder, error) &&
           (path_exists(original) || link(file->path, original) == 0 ||
            fail_errno(error, "cannot set %s aside", file->path)) &&
           own_file_replace(file->path, linked, original, replacement, error);
}

/* Version 3.19 cannot read the tables of addresses that split DWARF and clang's DWARF 5 have. GNU's
 * tools break what BOLT wrote. */
bool own_files_suit_valgrind(const Proof *proof, GError **error)
{
    const Recipe *recipe = proof->recipe;
    EACH (const OwnFile, file, proof->files) {
        if (recipe->spec->bolt->len || !image_has_section(file->path, ".debug_addr"))
            continue;
        g_autofree char *objcopy = toolchain_program(recipe->toolchain, "objcopy"),
                        *linked = path_join(file->link->folder, LINK_OUTPUT),
                        *bare = path_join(file->link->folder, "bare");
        g_autoptr(Command) command =
            command_new(objcopy ? objcopy : "objcopy", "--strip-debug", linked, bare, NULL);
        if (!tool_read(command, NULL, NULL, error) || !own_file_swap(recipe, file, bare, error))
            return false;
    }
    return true;
}
