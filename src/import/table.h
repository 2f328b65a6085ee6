/* Rows under a line of headings: a column for each variant, a row for each value, or summaries. */
#pragma once

#include "import/sections.h"

bool table_read(const Section *section, GError **error);

/* A column for each variant, with rows for its mean, SD and n. */
bool summary_rows_fit(const Section *section);
bool summary_rows_read(const Section *section, GError **error);
