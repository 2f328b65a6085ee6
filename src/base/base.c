#include "base/base.h"

#include <errno.h>

G_DEFINE_QUARK(buildoff_error, buildoff_error)

bool fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(BUILDOFF_ERROR, ERROR_GENERAL, format, arguments));
    va_end(arguments);
    return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
    const char *cause = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return fail(error, "%s: %s", message, cause);
}

bool pass_on(GError **error, GError **cause)
{
    g_propagate_error(error, g_steal_pointer(cause));
    return false;
}

bool is_interruption(const GError *error)
{
    return g_error_matches(error, BUILDOFF_ERROR, ERROR_INTERRUPTED);
}

GPtrArray *strings_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

void strings_add(GPtrArray *strings, const char *text)
{
    g_ptr_array_add(strings, g_strdup(text));
}

void strings_addf(GPtrArray *strings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(strings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void strings_add_all(GPtrArray *strings, const GPtrArray *more)
{
    EACH (const char, text, more)
        strings_add(strings, text);
}

void strings_include(GPtrArray *strings, const char *text)
{
    if (!strings_have(strings, text))
        strings_add(strings, text);
}

bool strings_have(const GPtrArray *strings, const char *text)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)strings, text, g_str_equal, NULL);
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(GPtrArray *strings)
{
    g_ptr_array_sort(strings, compare_strings);
}

char *strings_join(const GPtrArray *strings, const char *separator)
{
    GString *joined = g_string_new(NULL);
    EACH (const char, text, strings)
        g_string_append_printf(joined, "%s%s", text_index ? separator : "", text);
    return g_string_free(joined, false);
}

GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void table_set(GHashTable *table, const char *key, const char *value)
{
    g_hash_table_replace(table, g_strdup(key), g_strdup(value));
}

GPtrArray *table_sorted_keys(GHashTable *table)
{
    GPtrArray *keys = strings_new();
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, table);
    for (void *key; g_hash_table_iter_next(&iterator, &key, NULL);)
        strings_add(keys, key);
    strings_sort(keys);
    return keys;
}

void replace_text(char **place, char *text)
{
    g_free(*place);
    *place = text;
}

double seconds_now(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

int index_of(const char *const *names, const char *name)
{
    for (int i = 0; name && names[i]; i++)
        if (g_str_equal(names[i], name))
            return i;
    return -1;
}

void *find_named(const GPtrArray *list, const char *name)
{
    EACH (const char *, item, list)
        if (g_strcmp0(*item, name) == 0)
            return (void *)item;
    return NULL;
}

GPtrArray *names_of(const GPtrArray *list)
{
    GPtrArray *names = strings_new();
    EACH (const char *, item, list)
        strings_add(names, *item);
    return names;
}

bool table_holds_all(GHashTable *table, GHashTable *part)
{
    g_autoptr(GPtrArray) keys = table_sorted_keys(part);
    EACH (const char, key, keys)
        if (g_strcmp0(g_hash_table_lookup(table, key), g_hash_table_lookup(part, key)) != 0)
            return false;
    return true;
}
