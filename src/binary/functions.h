/* Functions as the source has them, whatever copies and parts the compiler made. */
#pragma once

#include "base/arena.h"

typedef struct {
    const char *name;   /* demangled */
    const char *family; /* equal in two builds of it; overloads of a static function share one */
    const char *file;   /* relative inside the source; NULL without debug information */
    int line;
} Function;
DEFINE_LIST(FunctionList, const Function)

typedef struct {
    Arena *arena;
    const char *root, *alias; /* of the source; compilers may have known it by either */
    GHashTable *by_key, *paths;
} Functions;

/* `arena` owns the result. */
Functions *functions_new(Arena *arena, const char *root, const char *alias);
/* `mangled` and `file` may be NULL. */
Function *functions_declare(Functions *functions, const char *name, const char *mangled,
                            const char *file, int line);
/* For code of which only the symbol is known. */
Function *functions_from_symbol(Functions *functions, const char *symbol);
/* A compiler's name for a file, in the form of Function.file. `folder` may be NULL. */
const char *functions_path(Functions *functions, const char *folder, const char *file);

/* Demangled, without suffixes such as .part.0, .cold or @plt. */
char *symbol_source_name(const char *symbol);
/* Whether a user could mean `function` by `name`: "f", "ns::f", "ns::f(int)" or "file.c:f". */
bool function_is_called(const Function *function, const char *name);
/* "ns::f" for "int ns::f<T>(int) const". */
char *function_plain_name(const Function *function);
