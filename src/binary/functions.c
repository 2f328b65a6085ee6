#include "binary/functions.h"

#include "base/files.h"

#include <stdlib.h>

/* NOLINTNEXTLINE(*-reserved-identifier): the C++ ABI fixes the name */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *size, int *status);

char *symbol_source_name(const char *symbol)
{
    char *bare = g_strndup(symbol, *symbol ? 1 + strcspn(symbol + 1, ".@/") : 0);
    char *stub = strstr(bare, "$plt"); /* as mold names them */
    if (stub)
        *stub = '\0';
    char *demangled = g_str_has_prefix(bare, "_Z") ? __cxa_demangle(bare, NULL, NULL, NULL) : NULL;
    if (demangled)
        replace_text(&bare, g_strdup(demangled));
    free(demangled);
    return bare;
}

Functions *functions_new(Arena *arena, const char *root, const char *alias)
{
    Functions *functions = arena_make(arena, Functions);
    *functions =
        (Functions){arena, arena_text(arena, root), arena_text(arena, alias),
                    arena_take_table(arena, table_new()), arena_take_table(arena, table_new())};
    return functions;
}

/* Takes `key`. */
static Function *intern(Functions *functions, char *key, Function wanted)
{
    Function *known = g_hash_table_lookup(functions->by_key, key);
    if (known) {
        g_free(key);
        return known;
    }
    wanted.name = arena_text(functions->arena, wanted.name);
    wanted.family = arena_text(functions->arena, wanted.family);
    known = g_memdup2(&wanted, sizeof wanted);
    g_hash_table_insert(functions->by_key, key, known);
    return known;
}

/* gcc records no mangled name for a function that other files cannot see, so none is relied on. */
static bool is_public_cxx(const char *mangled)
{
    return mangled && g_str_has_prefix(mangled, "_Z") && !g_str_has_prefix(mangled, "_ZL") &&
           !strstr(mangled, "_GLOBAL__N_");
}

Function *functions_declare(Functions *functions, const char *name, const char *mangled,
                            const char *file, int line)
{
    g_autofree char *full = mangled && g_str_has_prefix(mangled, "_Z") ? symbol_source_name(mangled)
                                                                       : symbol_source_name(name);
    if (is_public_cxx(mangled))
        return intern(functions, g_strdup(full), (Function){full, full, file, line});
    g_autofree char *family = g_strconcat(name, "\n", file, NULL);
    return intern(functions, g_strdup_printf("%s\n%d", family, line),
                  (Function){full, family, file, line});
}

Function *functions_from_symbol(Functions *functions, const char *symbol)
{
    char *name = *symbol == '[' ? g_strdup(symbol) : symbol_source_name(symbol);
    return intern(functions, name, (Function){name, name, NULL, 0});
}

const char *functions_path(Functions *functions, const char *folder, const char *file)
{
    if (!file)
        return NULL;
    g_autofree char *joined = folder && *file != '/' ? path_join(folder, file) : g_strdup(file);
    char *known = g_hash_table_lookup(functions->paths, joined);
    if (!known) {
        g_autofree char *absolute = path_resolve(joined, functions->root);
        const char *inside = path_inside(absolute, functions->root);
        inside = inside ? inside : path_inside(absolute, functions->alias);
        known = g_strdup(inside ? inside : absolute);
        g_hash_table_insert(functions->paths, g_steal_pointer(&joined), known);
    }
    return known;
}

char *function_plain_name(const Function *function)
{
    g_autoptr(GString) name = g_string_new(function->name);
    g_string_replace(name, "(anonymous namespace)::", "", 0);
    GString *plain = g_string_new(NULL);
    int depth = 0;
    for (const char *c = name->str; *c && (depth || *c != '('); c++) {
        depth += *c == '<';
        if (!depth && *c == ' ')
            g_string_truncate(plain, 0);
        else if (!depth)
            g_string_append_c(plain, *c);
        depth -= depth && *c == '>';
    }
    return g_string_free(plain, false);
}

static bool ends_with_part(const char *text, const char *end, const char *separator)
{
    g_autofree char *whole = g_strconcat(separator, text, NULL),
                    *part = g_strconcat(separator, end, NULL);
    return g_str_has_suffix(whole, part);
}

bool function_is_called(const Function *function, const char *name)
{
    const char *colon = strchr(name, ':');
    if (colon && colon[1] != ':') {
        g_autofree char *file = g_strndup(name, (size_t)(colon - name));
        return function->file && ends_with_part(function->file, file, "/") &&
               function_is_called(function, colon + 1);
    }
    g_autofree char *wanted =
        g_str_has_prefix(name, "_Z") ? symbol_source_name(name) : g_strdup(name);
    if (!strstr(function->name, wanted))
        return false;
    g_autofree char *plain = function_plain_name(function);
    return ends_with_part(function->name, wanted, "::") || ends_with_part(plain, wanted, "::");
}
