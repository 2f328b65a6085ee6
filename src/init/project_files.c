#include "init/project_files.h"

#include "base/files.h"
#include "base/text.h"

char *project_text(const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    return file_text(path);
}

bool project_has(const char *folder, const char *name)
{
    g_autofree char *path = path_join(folder, name);
    return is_file(path);
}

Strings *project_texts(const char *folder, const char *paths)
{
    Strings *texts = strings_new();
    g_autoptr(Strings) files = tree_list(folder);
    EACH (const char, file, files) {
        char *text = *file != '.' && regex_matches(paths, file) ? project_text(folder, file) : NULL;
        if (text)
            list_add(texts, text);
    }
    return texts;
}

bool project_mentions(const char *folder, const char *paths, const char *pattern)
{
    g_autoptr(Strings) texts = project_texts(folder, paths);
    EACH (const char, text, texts)
        if (regex_matches(pattern, text))
            return true;
    return false;
}
