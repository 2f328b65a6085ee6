#include "base/password_files.h"

#include "base/files.h"

#include <fcntl.h>
#include <sys/stat.h>

enum { LONGEST_TEXT = 64 << 20 };

typedef struct {
    Strings *asked, *variables;
    char *blank;
} Asking;

static const char *ask_for(void *data, const char *password)
{
    Asking *asking = data;
    g_autofree char *name = password_variable(asking->asked, password);
    strings_include(asking->variables, name);
    replace_text(&asking->blank, g_strdup_printf(PASSWORD_BLANK, name));
    return asking->blank;
}

char *passwords_blank(const char *text, Strings *asked, Strings *variables)
{
    Asking asking = {asked, variables, NULL};
    char *blanked = passwords_replace(text, ask_for, &asking);
    g_free(asking.blank);
    return blanked;
}

char *passwords_fill_in(const char *text, const Strings *variables)
{
    GString *filled = g_string_new(text);
    EACH (const char, name, variables) {
        g_autofree char *blank = g_strdup_printf(PASSWORD_BLANK, name);
        g_string_replace(filled, blank, g_getenv(name), 0);
    }
    return g_string_free(filled, false);
}

/* NULL for a link, and for what is no text. */
static char *text_of(const char *path)
{
    g_autoptr(GString) content = is_link(path) ? NULL : file_read(path, LONGEST_TEXT, NULL);
    return content && strlen(content->str) == content->len
               ? g_string_free(g_steal_pointer(&content), false)
               : NULL;
}

/* The file keeps its time, since make may go by that. */
static bool rewrite(const char *path, const char *text, GError **error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return fail_errno(error, "cannot read %s", path);
    return file_write(path, text, -1, error) &&
           ((chmod(path, status.st_mode) == 0 &&
             utimensat(AT_FDCWD, path, (struct timespec[]){status.st_atim, status.st_mtim}, 0) ==
                 0) ||
            fail_errno(error, "cannot write %s", path));
}

Strings *password_files_blank(const char *folder, Strings *asked, Strings *variables,
                              GError **error)
{
    g_autoptr(Strings) names = tree_list(folder), changed = strings_new();
    EACH (const char, name, names) {
        g_autofree char *path = path_join(folder, name), *text = text_of(path),
                        *blanked = passwords_blank(text, asked, variables);
        if (g_strcmp0(text, blanked) == 0)
            continue;
        if (!rewrite(path, blanked, error))
            return NULL;
        strings_add(changed, name);
    }
    return g_steal_pointer(&changed);
}

bool password_file_fill_in(const char *path, const Strings *variables, GError **error)
{
    g_autofree char *text = text_of(path),
                    *filled = text ? passwords_fill_in(text, variables) : NULL;
    return g_strcmp0(text, filled) == 0 || rewrite(path, filled, error);
}
