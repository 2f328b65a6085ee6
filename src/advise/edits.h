/* Suggestions as changes to the text of the source. */
#pragma once

#include "advise/suggestions.h"

bool is_header(const char *file);
/* `file` is relative to the source. */
char *edit_file(const char *file, const char *text, const SuggestionList *suggestions);
/* For all files in the folder `source`. It writes in the folder `scratch`. */
char *edits_as_patch(const char *source, const char *scratch, const SuggestionList *suggestions,
                     GError **error);
