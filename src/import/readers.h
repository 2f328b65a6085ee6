/* The two kinds of input: the output of tools, and what people type. */
#pragma once

#include "import/sets.h"

/* `*found` says whether the text holds any tool's results. `rest` may be NULL, or else is a copy of
 * the text, in which their paragraphs and labels are blanked. */
bool read_logs(Input *input, bool *found, char *rest, GError **error);
/* Gives their final keys to the sets that read_logs made, once all inputs have been read. */
void name_results(Arena *arena, const InputList *inputs);

/* Tables, and lists under labels. */
bool read_tables(Input *input, GError **error);

/* For either kind, where every variant's name holds a setting, and variants share them. */
void split_settings(Arena *arena, const Input *input);
