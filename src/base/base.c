#include "base/base.h"

#include "base/disk.h"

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
    int cause = errno;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *whole = g_strdup_printf("%s: %s", message, g_strerror(cause));
    bool is_full = cause == ENOSPC || cause == EDQUOT;
    if (is_full)
        disk_note_failed_write(whole);
    g_set_error_literal(error, BUILDOFF_ERROR, is_full ? ERROR_INTERRUPTED : ERROR_GENERAL, whole);
    return false;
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

Strings *strings_new(void)
{
    return list_new_owning(g_free);
}

Strings *strings_copy(const Strings *strings)
{
    Strings *copy = strings_new();
    strings_add_all(copy, strings);
    return copy;
}

void strings_add(Strings *strings, const char *text)
{
    list_add(strings, g_strdup(text));
}

void strings_addf(Strings *strings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    list_add(strings, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void strings_add_all(Strings *strings, const Strings *more)
{
    EACH (const char, text, more)
        strings_add(strings, text);
}

void strings_include(Strings *strings, const char *text)
{
    if (!strings_have(strings, text))
        strings_add(strings, text);
}

int strings_index(const Strings *strings, const char *text)
{
    EACH (const char, item, strings)
        if (g_str_equal(item, text))
            return (int)item_index;
    return -1;
}

bool strings_have(const Strings *strings, const char *text)
{
    return strings_index(strings, text) >= 0;
}

static int compare_strings(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void strings_sort(Strings *strings)
{
    list_sort(strings, compare_strings);
}

char *strings_join(const Strings *strings, const char *separator)
{
    GString *joined = g_string_new(NULL);
    EACH (const char, text, strings)
        g_string_append_printf(joined, "%s%s", text_index ? separator : "", text);
    return g_string_free(joined, false);
}

char *strings_join_some(const Strings *strings, guint most)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < MIN(most, strings->len); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "", AT(strings, i));
    if (strings->len > most)
        g_string_append_printf(text, " and %u more", strings->len - most);
    return g_string_free(text, false);
}

GHashTable *table_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

void table_set(GHashTable *table, const char *key, const char *value)
{
    g_hash_table_replace(table, g_strdup(key), g_strdup(value));
}

void table_set_all(GHashTable *table, GHashTable *more)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, more);
    for (void *key, *value; g_hash_table_iter_next(&iterator, &key, &value);)
        table_set(table, key, value);
}

int table_count(GHashTable *table, const char *key)
{
    int *count = g_hash_table_lookup(table, key);
    if (!count)
        g_hash_table_insert(table, g_strdup(key), count = g_new0(int, 1));
    return ++*count;
}

bool table_put(GHashTable *table, const void *key, void *value)
{
    return g_hash_table_insert(table, (void *)(uintptr_t)key, value);
}

Strings *table_sorted_keys(GHashTable *table)
{
    Strings *keys = strings_new();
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

bool table_holds_all(GHashTable *table, GHashTable *part)
{
    g_autoptr(Strings) keys = table_sorted_keys(part);
    EACH (const char, key, keys)
        if (g_strcmp0(g_hash_table_lookup(table, key), g_hash_table_lookup(part, key)) != 0)
            return false;
    return true;
}
