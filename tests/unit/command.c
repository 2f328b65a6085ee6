#include "command.h"

#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "cli/dispatch.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

static Arena *arena;
static const char *data_folder;
/* What was written for the next command; and the last command with its files and its output. */
static GString *next_files, *last_command;
static GString *messages;

static void show_last_command(int number)
{
    G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, last_command->str, last_command->len);
    signal(number, SIG_DFL);
    raise(number);
}

static void keep_message(ProgressKind kind, const char *message)
{
    g_autofree char *text = text_printable(message, -1);
    g_string_append_printf(messages, "%s\n", text);
}

int run_tests_in_temporary_folder(void)
{
    g_autoptr(Arena) owner = arena_new();
    g_autoptr(GString) files = g_string_new(NULL), command = g_string_new(NULL),
                       said = g_string_new(NULL);
    arena = owner;
    next_files = files;
    last_command = command;
    messages = said;
    data_folder = keep_text(path_resolve(g_getenv("G_TEST_SRCDIR") ?: "tests", NULL));
    progress_set_sink(keep_message);
    signal(SIGABRT, show_last_command);
    signal(SIGTRAP, show_last_command);

    const char *folder = keep_text(g_dir_make_tmp("buildoff-test-XXXXXX", NULL));
    g_assert_true(folder && chdir(folder) == 0);
    int status = g_test_run();
    tree_remove(folder, NULL);
    return status;
}

const char *keep_text(char *text)
{
    return arena_take_text(arena, text);
}

static const char *keep_string(GString *string)
{
    return keep_text(g_string_free(string, false));
}

static void append_filled(GString *out, const char *form, const char *const *texts)
{
    const char *const *next = texts;
    for (const char *at = form; *at; at++) {
        if (at[0] == '{' && at[1] == '}') {
            g_assert(*next);
            g_string_append(out, *next++);
            at += 1;
        } else if (at[0] == '{' && g_ascii_isdigit(at[1]) && at[2] == '}') {
            g_string_append(out, texts[at[1] - '0']);
            at += 2;
        } else {
            g_string_append_c(out, *at);
        }
    }
}

const char *fill_with(const char *form, const char *const *texts)
{
    GString *out = g_string_new(NULL);
    append_filled(out, form, texts);
    return keep_string(out);
}

const char *join_with(const char *separator, const char *const *texts)
{
    GString *out = g_string_new(NULL);
    for (const char *const *text = texts; *text; text++)
        g_string_append(g_string_append(out, text == texts ? "" : separator), *text);
    return keep_string(out);
}

const char *lines(const char *form, const char *values)
{
    g_auto(GStrv) words = g_strsplit(values, " ", -1);
    GString *out = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        append_filled(out, form, WORDS(*word));
        g_string_append_c(out, '\n');
    }
    return keep_string(out);
}

const char *numbered(const char *form, int count, const char *separator)
{
    GString *out = g_string_new(NULL);
    for (int i = 0; i < count; i++) {
        char number[16];
        snprintf(number, sizeof number, "%d", i);
        append_filled(g_string_append(out, i ? separator : ""), form, WORDS(number));
    }
    return keep_string(out);
}

const char *repeated(const char *text, int count)
{
    size_t length = strlen(text);
    char *out = g_malloc0(length * count + 1);
    for (size_t i = 0; i < length * count; i++)
        out[i] = text[i % length];
    return keep_text(out);
}

const char *replaced(const char *text, const char *old, const char *replacement)
{
    GString *out = g_string_new(text);
    g_assert_cmpuint(g_string_replace(out, old, replacement, 0), >, 0);
    return keep_string(out);
}

const char *number_text(double value)
{
    return arena_printf(arena, "%.15g", value);
}

const char *data_path(const char *name)
{
    return keep_text(path_join(data_folder, "data", name));
}

const char *data_text(const char *name)
{
    const char *text = keep_text(file_text(data_path(name)));
    if (!text)
        g_error("cannot read %s", data_path(name));
    return text;
}

const char *file_of_bytes(const char *name, const char *bytes, size_t size)
{
    enum { MOST_SHOWN = 1500 };
    /* In this mode, which spares an fsync, some versions of GLib do not truncate an old file. */
    unlink(name);
    g_assert_true(
        g_file_set_contents_full(name, bytes, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
    g_string_append_printf(next_files, "--- %s\n%.*s\n", name, (int)MIN(size, MOST_SHOWN), bytes);
    return name;
}

const char *file(const char *name, const char *text)
{
    return file_of_bytes(name, text, strlen(text));
}

/* Sends the standard output to `output` meanwhile. */
static Status dispatch_into(int output, char **words)
{
    fflush(stdout);
    g_auto(Descriptor) original = dup(STDOUT_FILENO);
    dup2(output, STDOUT_FILENO);
    g_autoptr(GError) error = NULL;
    Status status = dispatch(words, &error);
    fflush(stdout);
    dup2(original, STDOUT_FILENO);
    if (error)
        keep_message(PROGRESS_WARNING, error->message);
    return status;
}

Printed buildoff(const char *line)
{
    g_auto(GStrv) words = NULL;
    g_assert_true(g_shell_parse_argv(line, NULL, &words, NULL));
    g_string_printf(last_command, "%s--- buildoff %s\n", next_files->str, line);
    g_string_truncate(next_files, 0);
    g_string_truncate(messages, 0);

    g_auto(Descriptor) output = memfd_create("output", 0);
    Status status = dispatch_into(output, words);
    size_t size = (size_t)lseek(output, 0, SEEK_END);
    char *out = g_malloc0(size + 1);
    g_assert_cmpint(pread(output, out, size, 0), ==, size);
    g_string_append(last_command, messages->str);
    return (Printed){status, keep_text(out), arena_text(arena, messages->str)};
}

const char *refusal(const char *line)
{
    Printed printed = buildoff(line);
    g_assert_cmpint(printed.status, ==, STATUS_USAGE);
    return printed.err;
}

static void release_json(void *json)
{
    json_decref(json);
}

json_t *report_with_status(Status status, const char *line)
{
    Printed printed = buildoff(line);
    g_assert_cmpint(printed.status, ==, status);
    json_t *report = json_loads(printed.out, 0, NULL);
    g_assert_nonnull(report);
    return arena_keep(arena, report, release_json);
}

static json_t *member_or_null(json_t *object, const char *key)
{
    g_auto(GStrv) steps = g_strsplit(key, ".", -1);
    for (char **step = steps; *step; step++)
        object = json_object_get(object, *step);
    return object;
}

json_t *member(json_t *object, const char *key)
{
    json_t *value = member_or_null(object, key);
    if (!value)
        g_error("there is no \"%s\" in %s", key, json_dumps(object, 0));
    return value;
}

const char *text_at(json_t *object, const char *key)
{
    json_t *value = member(object, key);
    g_assert_true(json_is_string(value) || json_is_null(value));
    return json_string_value(value);
}

double number_at(json_t *object, const char *key)
{
    json_t *value = member(object, key);
    g_assert_true(json_is_number(value));
    return json_number_value(value);
}

json_t *section(json_t *report, const char *name, size_t count)
{
    json_t *list = member(report, name);
    if (json_array_size(list) != count)
        g_error("expected %zu %s in %s", count, name, json_dumps(list, 0));
    return list;
}

/* A text of NULL ends the pairs only in the place of a key. As a value, it matches null. */
static bool has_pairs(json_t *object, const char *const *pairs)
{
    for (; *pairs; pairs += 2)
        if (g_strcmp0(json_string_value(member_or_null(object, pairs[0])), pairs[1]) != 0)
            return false;
    return true;
}

json_t *entry_with(json_t *report, const char *name, const char *const *pairs)
{
    json_t *list = member(report, name), *candidate, *found = NULL;
    size_t index, count = 0;
    json_array_foreach (list, index, candidate) {
        if (has_pairs(candidate, pairs)) {
            found = candidate;
            count++;
        }
    }
    if (count != 1)
        g_error("%zu entries have %s in %s", count, join_with(" ", pairs), json_dumps(list, 0));
    return found;
}

json_t *only_comparison(json_t *report)
{
    return json_array_get(section(report, "comparisons", 1), 0);
}

const char *notes(json_t *report, const char *kind)
{
    const char *all = NULL;
    json_t *list = member(report, "notes"), *note;
    size_t index;
    json_array_foreach (list, index, note)
        if (has_pairs(note, WORDS("kind", kind)))
            all = arena_join(arena, all, " ", text_at(note, "message"));
    return all;
}

void assert_within(double actual, double expected, double share)
{
    if (!(fabs(actual - expected) <= share * fabs(expected)))
        g_error("expected %.12g, but got %.12g", expected, actual);
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part))
        g_error("expected \"%s\" in: %s", part, text ?: "(nothing)");
}
