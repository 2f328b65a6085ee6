#include "report/formats.h"

#include "base/text.h"

static const Format formats[] = {
    {"text", ".txt", render_text, false},  {"markdown", ".md", render_markdown, false},
    {"html", ".html", render_html, false}, {"json", ".json", render_json, false},
    {"csv", ".csv", render_csv, true},     {"gobench", NULL, render_gobench, true},
    {"bmf", NULL, render_bmf, true},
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
