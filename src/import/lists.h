/* Numbers under a label, or after one on their line. */
#pragma once

#include "import/sections.h"

/* Takes out the rows that describe the results or the machine, such as "CPUs: 8", and the sections
 * that then have none. Fails on one that may tell runs apart. */
bool lists_drop_strays(SectionList *sections, GError **error);

/* What a list needs to know of the rest of its file. */
typedef struct {
    bool alone, several_measures;
    bool speaks_of_spread, speaks_of_range;
} ListContext;

ListContext list_context(const SectionList *sections);
bool list_read(const Section *section, ListContext context, GError **error);
