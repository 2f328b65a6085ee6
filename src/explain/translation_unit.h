/* A source file as its build compiled it. It asks that compiler what a header can see. */
#pragma once

#include "build/recipe.h"
#include "process/command.h"

typedef struct {
    Command *compiler; /* with its options, and no input or output */
    const char *text;  /* preprocessed, with the definitions of macros */
    Strings *headers;  /* of the project, relative to its source */
    GHashTable *ends;  /* for each of those, its end in `text` */
} TranslationUnit;

/* `file` is relative to the source. `arena` owns the result. */
TranslationUnit *translation_unit_read(Arena *arena, const Recipe *recipe, const char *file,
                                       GError **error);
/* Fails, with the compiler's first complaint, unless it compiles with `code` at the end of
 * `header`. It writes in the folder `scratch`. */
bool translation_unit_try(const TranslationUnit *unit, const char *header, const char *code,
                          const char *scratch, GError **error);
