#include "building/plain_path.h"

#include "base/digest.h"
#include "base/files.h"
#include "helper/protocol.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#define ADVICE "choose another with --work"

char *plain_path_to(const char *builds)
{
    if (!strpbrk(builds, ODD_CHARACTERS))
        return g_strdup(builds);
    g_autoptr(GChecksum) digest = digest_new();
    digest_text(digest, builds);
    g_autofree char *key = digest_key(digest), *temporary = path_resolve(g_get_tmp_dir(), NULL);
    return g_strdup_printf("%s/buildoff-%u/%s",
                           strpbrk(temporary, ODD_CHARACTERS) ? "/tmp" : temporary, geteuid(), key);
}

/* Its name can be foreseen, so it must be nobody else's to change. */
static bool make_own_folder(const char *folder, GError **error)
{
    struct stat status;
    if ((mkdir(folder, 0711) != 0 && errno != EEXIST) || lstat(folder, &status) != 0)
        return fail_errno(error, "cannot make %s", folder);
    return (S_ISDIR(status.st_mode) && status.st_uid == geteuid() && chmod(folder, 0711) == 0) ||
           fail(error, "%s is not your own", folder);
}

bool plain_path_make(const char *builds, const char *plain, GError **error)
{
    if (strchr(builds, '\n'))
        return fail(error, "the work folder's path holds a line break, which compilers and linkers "
                           "cannot take; " ADVICE);
    g_autofree char *folder = g_path_get_dirname(plain);
    if (g_str_equal(builds, plain) ||
        (make_own_folder(folder, error) && (symlink(builds, plain) == 0 || errno == EEXIST ||
                                            fail_errno(error, "cannot write %s", plain))))
        return true;
    g_prefix_error(error, "the work folder's path needs a plain link to it, or else " ADVICE ": ");
    return false;
}

char *plain_path_hint(const char *builds)
{
    const char *odd = strpbrk(builds, ODD_CHARACTERS);
    return odd ? g_strdup_printf("\nThe work folder's path holds '%c'. If the project's build "
                                 "cannot take that, " ADVICE ".",
                                 *odd)
               : g_strdup("");
}
