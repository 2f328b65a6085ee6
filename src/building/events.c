#include "building/events.h"

#include "base/files.h"
#include "base/records.h"
#include "base/text.h"

Strings *build_events(const Recipe *recipe, LogEvent event)
{
    g_autofree char *path = recipe_path(recipe, BUILD_EVENTS);
    g_auto(Records) records = records_open(path, '\0');
    Strings *texts = strings_new();
    g_autoptr(GHashTable) seen = table_new();
    for (const char *record; (record = records_next(&records));)
        if (record[0] == (char)event && table_count(seen, record) == 1)
            strings_add(texts, record + 1);
    return texts;
}

char *build_level(const Recipe *recipe)
{
    g_autofree char *path = recipe_path(recipe, BUILD_COMMANDS), *commands = file_text(path);
    return regex_first("^.* (-O\\w*)(?= |$)", commands ? commands : "");
}
