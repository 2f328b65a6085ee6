#include "import/import.h"

#include "base/files.h"
#include "base/text.h"
#include "import/headings.h"
#include "import/mail.h"
#include "import/readers.h"

enum { MAX_INPUT_BYTES = 128 << 20, RECOGNITION_BYTES = 256 << 10, GUESSING_BYTES = 2 << 20 };

/* Takes away the "> " that mail and pull requests put before quoted lines. */
static void unquote(char *text)
{
    char *out = text;
    for (const char *in = text; *in;) {
        for (const char *mark; *(mark = in + strspn(in, " ")) == '>';)
            in = mark + 1 + (mark[1] == ' ');
        size_t length = strcspn(in, "\n");
        length += in[length] == '\n';
        memmove(out, in, length);
        out += length;
        in += length;
    }
    *out = '\0';
}

/* A copy of `model` with no sets yet. */
static Input *add_input(Dataset *dataset, InputList *inputs, Input model)
{
    Arena *arena = dataset->arena;
    Input *input = arena_keep(arena, g_memdup2(&model, sizeof model), g_free);
    input->dataset = dataset;
    input->sets = arena_list(arena);
    input->index = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal));
    input->fixed_rates =
        inputs->len ? AT(inputs, 0)->fixed_rates : arena_array(arena, sizeof(double));
    list_add(inputs, input);
    return input;
}

/* Beside a tool's output there may be that of any program. So only what plainly compares variants
 * counts, and it is tried first, to see whether the rest is no more than that. */
static bool holds_clear_tables(Input model)
{
    g_autoptr(Dataset) dataset = dataset_new();
    g_autofree char *text = model.text = g_strdup(model.text);
    Input *tried = add_input(dataset, arena_list(dataset->arena), model);
    if (!read_tables(tried, NULL))
        return false;
    guint usual = 0;
    EACH (const Set, set, tried->sets)
        usual += is_usual_variant_name(set->key.variant ? set->key.variant : set->key.subject);
    return tried->sets->len > 1 && 2 * usual >= tried->sets->len;
}

static bool read_input(Dataset *dataset, InputList *inputs, Input model, GError **error)
{
    text_strip_colours(model.text);
    if (could_be_mail(model.text))
        mail_restore_spaces(model.text);
    if (strchr(model.text, '>'))
        unquote(model.text);
    Input *input = add_input(dataset, inputs, model);
    if (g_strstr_len(input->text, RECOGNITION_BYTES, "\"buildoff-results\""))
        return input_fail(input, 1, error,
                          "these are buildoff's own results; use 'buildoff report'");
    bool found = false, is_mail = model.file_count == 1 && could_be_mail(model.text);
    g_autofree char *rest = is_mail ? g_strdup(model.text) : NULL;
    if (!read_logs(input, &found, rest, error))
        return false;
    if (!found)
        return read_tables(input, error);
    model.text = rest;
    return !rest || !holds_clear_tables(model) ||
           read_tables(add_input(dataset, inputs, model), error);
}

static char *stem_of(const char *path)
{
    const char *name = g_str_equal(path, "-") ? "stdin" : path_name(path),
               *dot = strrchr(name, '.');
    bool is_extension = dot && dot > name && g_ascii_isalpha(dot[1]);
    return g_utf8_make_valid(name, is_extension ? dot - name : -1);
}

/* Files of the same name in different folders go by their paths. */
static const char *name_file(Arena *arena, const Strings *paths, guint index)
{
    const char *path = AT(paths, index), *stem = arena_take_text(arena, stem_of(path));
    int copy = 1;
    bool clashes = false;
    EACH (const char, other, paths) {
        g_autofree char *other_stem = stem_of(other);
        copy += other_index < index && g_str_equal(other, path);
        clashes |= !g_str_equal(other, path) && g_str_equal(other_stem, stem);
    }
    return copy > 1  ? arena_printf(arena, "%s (%d)", clashes ? path : stem, copy)
           : clashes ? path
                     : stem;
}

static bool finish(Dataset *dataset, const InputList *inputs, GError **error)
{
    name_results(dataset->arena, inputs);
    EACH (const Input, input, inputs)
        split_settings(dataset->arena, input);
    return sets_arrange(dataset, inputs, error);
}

/* Most files that are past a limit show it at their start, which is quick to read. */
static bool try_start(Input model, GError **error)
{
    if (strnlen(model.text, 4 * GUESSING_BYTES) < 4 * GUESSING_BYTES)
        return true;
    g_autofree char *start = g_strndup(model.text, GUESSING_BYTES);
    g_autoptr(Dataset) dataset = dataset_new();
    InputList *inputs = arena_list(dataset->arena);
    model.text = start;
    g_autoptr(GError) problem = NULL;
    if (strrchr(start, '\n'))
        *strrchr(start, '\n') = '\0';
    if (read_input(dataset, inputs, model, &problem) && model.file_count == 1)
        finish(dataset, inputs, &problem);
    return !g_error_matches(problem, BUILDOFF_ERROR, ERROR_PAST_LIMIT) || pass_on(error, &problem);
}

Dataset *import_files(const Strings *paths, const ImportOptions *options, GError **error)
{
    g_autoptr(Dataset) dataset = dataset_new();
    InputList *inputs = arena_list(dataset->arena);
    EACH (const char, path, paths) {
        g_autofree char *text = text_read(path, MAX_INPUT_BYTES, error);
        Input model = {.path = path,
                       .name = options->names->len ? AT(options->names, path_index)
                                                   : name_file(dataset->arena, paths, path_index),
                       .text = text,
                       .options = options,
                       .file_count = paths->len};
        if (!text || !try_start(model, error) || !read_input(dataset, inputs, model, error))
            return NULL;
    }
    return finish(dataset, inputs, error) ? g_steal_pointer(&dataset) : NULL;
}
