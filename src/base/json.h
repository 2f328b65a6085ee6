/* jansson, made safe for any text and any number, and forgiving of missing members. */
#pragma once

#include "base/base.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* null for NULL; invalid UTF-8 is repaired. */
json_t *json_text(const char *text);
/* null for NaN and infinity. */
json_t *json_number(double number);
json_t *json_strings(const Strings *strings);
json_t *json_table(GHashTable *table);

/* These take `value`. */
void json_set(json_t *object, const char *key, json_t *value);
void json_append(json_t *array, json_t *value);

/* NULL if it is missing or no string. */
const char *json_get_text(const json_t *object, const char *key);
/* A copy, or of `fallback`. */
char *json_dup_text(const json_t *object, const char *key, const char *fallback);
/* NaN if it is missing or no number. */
double json_get_number(const json_t *object, const char *key);
int json_get_int(const json_t *object, const char *key, int fallback);
bool json_get_bool(const json_t *object, const char *key);
Strings *json_get_strings(const json_t *object, const char *key);
GHashTable *json_get_table(const json_t *object, const char *key);

/* Adds a line feed. */
void json_append_to(GString *out, const json_t *value, size_t flags);
/* Replaces the file in one step. */
bool json_save(const char *path, const json_t *value, GError **error);
