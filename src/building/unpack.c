#include "building/unpack.h"

#include "base/files.h"
#include "process/tool.h"

char *unpack_tarball(const char *tarball, const char *target, GError **error)
{
    g_autoptr(Command) command = command_new("tar", "--extract", "--no-same-owner", "--force-local",
                                             "--file", tarball, NULL);
    replace_text(&command->folder, g_strdup(target));
    if (!tool_read(command, NULL, NULL, error))
        return NULL;
    g_autoptr(Strings) names = folder_list(target);
    g_autofree char *only = names->len == 1 ? path_join(target, AT(names, 0)) : NULL;
    bool wrapped = only && is_folder(only) && !is_link(only);
    return g_strdup(wrapped ? only : target);
}
