/* The names that a linked program or library defines, and those that it asks the loader for. */
#pragma once

#include "base/arena.h"

typedef struct {
    GHashTable *exported; /* the set of functions that it offers to other files */
    GHashTable *defined;  /* the set of all its functions, as far as it kept their names */
    /* The set of names that the loader binds for it. A library's calls of its own exported
     * functions are among them, unless the linker has bound those already. */
    GHashTable *bound;
    Strings *needed; /* the libraries that it asks for */
    bool stripped;
} Linkage;

/* Holds only the names that `wanted` accepts. All is empty if `path` is no ELF file. `arena` owns
 * the result. */
const Linkage *linkage_read(Arena *arena, const char *path, bool (*wanted)(const char *name));
/* Whether `text` is a whole string among the file's constants, as an argument of dlsym would be. */
bool linkage_has_text(const char *path, const char *text);
