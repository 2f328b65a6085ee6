/* Users' text in Markdown, where it must make no markup, mention or link. */
#pragma once

#include "base/base.h"

/* One line. A table's cell needs more care than a paragraph. */
void markdown_append_text(const char *text, bool in_table, GString *out);
/* A block of code, which nothing in `text` can close. */
void markdown_append_code(const char *text, GString *out);
