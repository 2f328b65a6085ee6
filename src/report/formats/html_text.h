/* Text that stays text in HTML and SVG. */
#pragma once

#include "base/base.h"

void html_append_text(const char *text, GString *out);
