/* Errors and the few idioms that every folder uses. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define BUILDOFF_ERROR (buildoff_error_quark())

typedef enum {
    ERROR_GENERAL,
    ERROR_INTERRUPTED, /* a signal arrived: unwind, and record nothing as a failure */
} ErrorCode;

GQuark buildoff_error_quark(void);

/* Sets `error`, and returns false for the caller to pass on. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same, with ": " and the meaning of errno after the message. */
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Moves `cause` into `error`, and returns false. */
bool pass_on(GError **error, GError **cause);
bool is_interruption(const GError *error);

/* Loops over a GPtrArray, which may grow meanwhile. `break` and `continue` work as usual. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type and a declared name take none */
#define EACH(Type, item, array)                                                            \
    for (guint item##_index = 0, item##_once = 1; item##_once; item##_once = 0)            \
        for (Type * item;                                                                  \
             item##_index < (array)->len && ((item = (array)->pdata[item##_index]), true); \
             item##_index++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define AT(array, index) g_ptr_array_index((array), (index))

/* A list that owns its strings. */
GPtrArray *strings_new(void);
void strings_add(GPtrArray *strings, const char *text);
void strings_addf(GPtrArray *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
void strings_add_all(GPtrArray *strings, const GPtrArray *more);
/* Adds `text` unless it is there. */
void strings_include(GPtrArray *strings, const char *text);
bool strings_have(const GPtrArray *strings, const char *text);
void strings_sort(GPtrArray *strings);
char *strings_join(const GPtrArray *strings, const char *separator);

/* A table that owns its string keys, and values that g_free releases. It serves as a set too. */
GHashTable *table_new(void);
void table_set(GHashTable *table, const char *key, const char *value);
GPtrArray *table_sorted_keys(GHashTable *table);
/* Whether `table` has every key of `part`, with an equal text. */
bool table_holds_all(GHashTable *table, GHashTable *part);

/* Frees the old text, and takes `text`. */
void replace_text(char **place, char *text);
double seconds_now(void);
/* The position of `name` in a NULL-ended list, or -1. `name` may be NULL. */
int index_of(const char *const *names, const char *name);
/* The item of `list` whose first member is a string equal to `name`, or NULL. */
void *find_named(const GPtrArray *list, const char *name);
/* Those first members. */
GPtrArray *names_of(const GPtrArray *list);
