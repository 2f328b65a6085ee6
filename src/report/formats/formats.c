#include "report/formats/formats.h"

#include "base/text.h"

static const Format formats[] = {
    {"text", ".txt", render_text, NEEDS_NOTHING},
    {"markdown", ".md", render_markdown, NEEDS_NOTHING},
    {"html", ".html", render_html, NEEDS_NOTHING},
    {"json", ".json", render_json, NEEDS_NOTHING},
    {"csv", ".csv", render_csv, NEEDS_SAMPLES},
    {"gobench", NULL, render_gobench, NEEDS_SAMPLES},
    {"bmf", NULL, render_bmf, NEEDS_SAMPLES},
    {"folded", NULL, render_folded, NEEDS_STACKS},
};

const Format *format_find(const char *name, GError **error)
{
    g_autoptr(Strings) names = strings_new();
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++) {
        if (g_str_equal(formats[i].name, name))
            return &formats[i];
        strings_add(names, formats[i].name);
    }
    g_autofree char *suggestion = text_suggest(name, names);
    fail(error, "there is no format '%s'%s", name, suggestion);
    return NULL;
}

const Format *format_for_file(const char *path)
{
    for (size_t i = 0; path && i < G_N_ELEMENTS(formats); i++)
        if (formats[i].extension && g_str_has_suffix(path, formats[i].extension))
            return &formats[i];
    return &formats[0];
}
