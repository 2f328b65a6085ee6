/* A source file as its build compiled it. It asks that compiler what a header can see. */
#pragma once

#include "building/recipe.h"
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
#define MEANING_MARK "buildoff_meaning"
#define MEANING_STARTS "#line 1 \"body\"\n" MEANING_MARK "\n"
/* A text that is equal for two units if `code`, from its MEANING_STARTS on, means the same at that
 * place in both: with the same macros, and the same options for arithmetic and types. */
char *translation_unit_meaning(const TranslationUnit *unit, const char *header, const char *code,
                               const char *scratch, GError **error);
