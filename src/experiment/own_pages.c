#include "experiment/own_pages.h"

#include "base/files.h"
#include "binary/object.h"
#include "measure/pages.h"

Strings *own_pages_choose(const CellVariantList *variants, bool relinks, Strings *unmoved)
{
    g_autoptr(GHashTable) users = table_new();
    EACH (const CellVariant, entry, variants) {
        g_autoptr(Trace) trace = first_run_code(entry->first);
        g_autoptr(Strings) paths = table_sorted_keys(trace->code);
        EACH (const char, path, paths)
            table_count(users, path);
    }
    /* The system's libraries that buildoff itself holds in place are not what is compared. */
    g_autofree char *held = file_text("/proc/self/maps");
    Strings *moving = strings_new();
    EACH (const CellVariant, entry, variants) {
        const Build *build = entry->variant->build;
        g_autoptr(Trace) trace = first_run_code(entry->first);
        g_autoptr(Strings) paths = table_sorted_keys(trace->code), own = strings_new();
        EACH (const char, path, paths) {
            g_autofree char *line_end = g_strdup_printf(" %s\n", path);
            if (*(int *)g_hash_table_lookup(users, path) < (int)variants->len &&
                object_loaded_bytes(path) && !(held && strstr(held, line_end)) &&
                !(relinks && build->layouts && path_inside(path, build->recipe->folder)))
                strings_add(own, path);
        }
        if (!pages_can_move(own, entry->expected)) {
            strings_add(unmoved, entry->variant->name);
            continue;
        }
        EACH (const char, path, own)
            strings_include(moving, path);
    }
    return moving;
}
