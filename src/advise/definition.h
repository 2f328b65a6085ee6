/* The definition of a C function, taken apart as it is written, with no preprocessor. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *text;                     /* all of it */
    const char *before_name, *after_name; /* up to the body, and with no brackets around the name */
    const char *type;                     /* that it returns */
    const char *body;
    const char *code; /* the body without its comments and the text of its literals */
    Strings *parameters;
} Definition;

/* `line` has the name. Fails, with the reason, unless a copy of the body in another file would mean
 * the same wherever it compiles. `arena` owns the result. */
Definition *definition_read(Arena *arena, const char *source, const char *name, int line,
                            GError **error);
/* Spaces take the place of comments and of the text of literals, so that positions stay. */
char *source_blank(const char *source);
