#include "layout/padding.h"

#include "base/files.h"
#include "binary/padding.h"
#include "layout/script.h"

static bool add_gap(const Link *link, const char *section, int size, Strings *arguments,
                    GError **error)
{
    g_autofree char *model = path_join(link->folder, LINK_OUTPUT),
                    *symbol = g_strdup_printf("buildoff_gap_%u", arguments->len),
                    *path = g_strdup_printf("%s/%s.o", link->folder, symbol);
    if (!size)
        return true;
    strings_addf(arguments, "--undefined=%s", symbol);
    strings_add(arguments, path);
    return padding_write((Padding){section, symbol, (size_t)size}, model, path, error);
}

Strings *layout_padding(const Relink *relink, GRand *random, GError **error)
{
    g_autoptr(GHashTable) with_code = g_hash_table_new(g_str_hash, g_str_equal);
    EACH (const InputSection, section, relink->map->sections)
        if (!section->input->of_system)
            table_put(with_code, section->input->file, NULL);
    g_autoptr(Strings) arguments = strings_new();
    bool first = true;
    EACH (const char, word, relink->arguments) {
        if (g_hash_table_remove(with_code, word)) {
            /* gold puts unlikely code before all other, and hot code apart. */
            bool added =
                first
                    ? add_gap(relink->link, ".text.unlikely", layout_first_gap(random), arguments,
                              error)
                    : add_gap(relink->link, ".text", layout_gap(random), arguments, error) &&
                          add_gap(relink->link, ".text.hot", layout_gap(random), arguments, error);
            if (!added)
                return NULL;
            first = false;
        }
        strings_add(arguments, word);
    }
    return g_steal_pointer(&arguments);
}
