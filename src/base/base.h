/* Errors and the few idioms that every folder uses. */
#pragma once

#include "base/list.h"

#include <stdint.h>

#define BUILDOFF_ERROR (buildoff_error_quark())

typedef enum {
    ERROR_GENERAL,
    ERROR_PAST_LIMIT,  /* more input of the same kind could not mend it */
    ERROR_INTERRUPTED, /* by a signal or a full disk: unwind, and record nothing as a failure */
} ErrorCode;

GQuark buildoff_error_quark(void);

/* Sets `error`, and returns false for the caller to pass on. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The same, with ": " and the meaning of errno after the message. */
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Moves `cause` into `error`, and returns false. */
bool pass_on(GError **error, GError **cause);
bool is_interruption(const GError *error);

/* A list that owns its strings. */
Strings *strings_new(void);
Strings *strings_copy(const Strings *strings);
void strings_add(Strings *strings, const char *text);
void strings_addf(Strings *strings, const char *format, ...) G_GNUC_PRINTF(2, 3);
void strings_add_all(Strings *strings, const Strings *more);
/* Adds `text` unless it is there. */
void strings_include(Strings *strings, const char *text);
/* The position of an equal text, or -1. */
int strings_index(const Strings *strings, const char *text);
bool strings_have(const Strings *strings, const char *text);
void strings_sort(Strings *strings);
char *strings_join(const Strings *strings, const char *separator);
/* With commas, and "and 3 more" for all after the first `most`. */
char *strings_join_some(const Strings *strings, guint most);

/* A table that owns its string keys, and values that g_free releases. It serves as a set too. */
GHashTable *table_new(void);
void table_set(GHashTable *table, const char *key, const char *value);
/* How often `key` has been counted in the table, this time included. */
int table_count(GHashTable *table, const char *key);
/* For a table that borrows its keys, and so never writes to them. False if `key` was there. */
bool table_put(GHashTable *table, const void *key, void *value);
/* Sets every entry of `more`, whose values are texts. */
void table_set_all(GHashTable *table, GHashTable *more);
Strings *table_sorted_keys(GHashTable *table);
/* Whether `table` has every key of `part`, with an equal text. */
bool table_holds_all(GHashTable *table, GHashTable *part);

/* Frees the old text, and takes `text`. */
void replace_text(char **place, char *text);
double seconds_now(void);
/* The position of `name` in a NULL-ended list, or -1. `name` may be NULL. */
int index_of(const char *const *names, const char *name);
