#include "base/json.h"

#include "base/files.h"

#include <math.h>

json_t *json_text(const char *text)
{
    if (!text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_number(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

json_t *json_strings(const Strings *strings)
{
    json_t *array = json_array();
    EACH (const char, text, strings)
        json_append(array, json_text(text));
    return array;
}

json_t *json_table(GHashTable *table)
{
    json_t *object = json_object();
    g_autoptr(Strings) keys = table_sorted_keys(table);
    EACH (const char, key, keys)
        json_set(object, key, json_text(g_hash_table_lookup(table, key)));
    return object;
}

void json_set(json_t *object, const char *key, json_t *value)
{
    g_autofree char *valid = g_utf8_make_valid(key, -1);
    json_object_set_new(object, valid, value);
}

void json_append(json_t *array, json_t *value)
{
    json_array_append_new(array, value);
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

char *json_dup_text(const json_t *object, const char *key, const char *fallback)
{
    const char *text = json_get_text(object, key);
    return g_strdup(text ? text : fallback);
}

double json_get_number(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : (double)NAN;
}

int json_get_int(const json_t *object, const char *key, int fallback)
{
    double number = json_get_number(object, key);
    return fabs(number) < INT_MAX / 2 ? (int)number : fallback;
}

bool json_get_bool(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

Strings *json_get_strings(const json_t *object, const char *key)
{
    Strings *strings = strings_new();
    size_t index = 0;
    const json_t *item = NULL, *array = json_object_get(object, key);
    json_array_foreach (array, index, item)
        if (json_is_string(item))
            strings_add(strings, json_string_value(item));
    return strings;
}

GHashTable *json_get_table(const json_t *object, const char *key)
{
    GHashTable *table = table_new();
    const char *name = NULL;
    json_t *item = NULL, *members = json_object_get(object, key);
    json_object_foreach (members, name, item)
        if (json_is_string(item))
            table_set(table, name, json_string_value(item));
    return table;
}

static int append_piece(const char *piece, size_t size, void *out)
{
    g_string_append_len(out, piece, (gssize)size);
    return 0;
}

void json_append_to(GString *out, const json_t *value, size_t flags)
{
    json_dump_callback(value, append_piece, out, flags | JSON_REAL_PRECISION(15));
    g_string_append_c(out, '\n');
}

bool json_save(const char *path, const json_t *value, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_append_to(text, value, JSON_INDENT(2));
    return file_write(path, text->str, -1, error);
}
