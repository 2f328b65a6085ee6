/* Which of the labels over a section names its variant, and which its test. */
#pragma once

#include "import/sections.h"

/* Sets the `path`, `variant` and `title` of each. `arena` owns them. */
void titles_assign(Arena *arena, const SectionList *sections);
/* With a space between them. Either may be NULL. */
const char *titles_join(Arena *arena, const char *first, const char *second);
