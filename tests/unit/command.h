/* Runs buildoff's commands in the test's own process, on files in a temporary folder, and looks
 * into their JSON reports. After a failed assertion, it shows the last command and its files.
 *
 * Every text and report returned here lives until the test program ends. */
#pragma once

#include "cli/commands.h"

#include <jansson.h>

#define ADD_TEST(function) g_test_add_func("/" #function, function)
/* Takes the place of g_test_run. */
int run_tests_in_temporary_folder(void);

/* Loops over a table, with `row` pointing at each of its elements. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name takes none */
#define EACH_ROW(row, table) \
    for (__typeof__(&(table)[0]) row = (table); row < (table) + G_N_ELEMENTS(table); row++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Making texts */

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Each "{}" in `form` gets the next text, and "{0}" to "{9}" get the text of that number. */
#define fill(form, ...) fill_with(form, WORDS(__VA_ARGS__))
const char *fill_with(const char *form, const char *const *texts);
#define concat(...) join_with("", WORDS(__VA_ARGS__))
const char *join_with(const char *separator, const char *const *texts);
/* A line of `form` for each word of `values`: lines("{} ms", "1 2") is "1 ms\n2 ms\n". */
const char *lines(const char *form, const char *values);
/* A copy of `form` for each number from 0 to `count` - 1, with `separator` between them. */
const char *numbered(const char *form, int count, const char *separator);
const char *repeated(const char *text, int count);
/* Replaces every `old`, of which there must be one at least. */
const char *replaced(const char *text, const char *old, const char *replacement);
const char *number_text(double value);
const char *keep_text(char *text);

/* The path and the content of a file below tests/data. */
const char *data_path(const char *name);
const char *data_text(const char *name);

/* Running commands */

/* These write a file, and return its name. */
const char *file(const char *name, const char *text);
const char *file_of_bytes(const char *name, const char *bytes, size_t size);

typedef struct {
    Status status;
    const char *out, *err;
} Printed;

/* `line` has no program name, and is split into words as a shell would. */
Printed buildoff(const char *line);
/* The command must refuse its input. Returns what it says. */
const char *refusal(const char *line);
/* The command must end with that status. Returns its report. */
json_t *report_with_status(Status status, const char *line);

/* `buildoff stats`, with these files and options. */
#define STATS_LINE(...) join_with(" ", WORDS("stats --format json", __VA_ARGS__))
#define stats(...) report_with_status(STATUS_DONE, STATS_LINE(__VA_ARGS__))
#define stats_refusal(...) refusal(STATS_LINE(__VA_ARGS__))

/* Reading reports. A key may be a path, such as "params.clients". */

json_t *member(json_t *object, const char *key);
/* NULL where the report has null. */
const char *text_at(json_t *object, const char *key);
double number_at(json_t *object, const char *key);
/* A list of the report, such as "comparisons", which must have `count` entries. */
json_t *section(json_t *report, const char *name, size_t count);
/* The only entry of a list with these pairs of key and text, as in
 * entry(report, "secondary", "metric", "p99"). */
#define entry(report, name, ...) entry_with(report, name, WORDS(__VA_ARGS__))
json_t *entry_with(json_t *report, const char *name, const char *const *pairs);
json_t *only_comparison(json_t *report);
/* The messages of all notes of that kind, or NULL. */
const char *notes(json_t *report, const char *kind);

#define assert_text(object, key, text) g_assert_cmpstr(text_at(object, key), ==, text)
#define assert_number(object, key, value) g_assert_cmpfloat(number_at(object, key), ==, value)
/* To one part in a million. */
#define assert_about(object, key, value) assert_within(number_at(object, key), value, 1e-6)
void assert_within(double actual, double expected, double share);
void assert_contains(const char *text, const char *part);
