#include "report/formats/html_text.h"

#include "base/text.h"

void html_append_text(const char *text, GString *out)
{
    g_autofree char *printable = text_printable(text, -1),
                    *escaped = g_markup_escape_text(printable, -1);
    g_string_append(out, escaped);
}
