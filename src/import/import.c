#include "import/import.h"

#include "base/files.h"
#include "base/text.h"
#include "import/readers.h"

enum { MAX_INPUT_BYTES = 128 << 20, RECOGNITION_BYTES = 256 << 10 };

static const JsonReader *const json_readers[] = {&hyperfine_format, &google_benchmark_format,
                                                 &bmf_format};
static const TextReader *const text_readers[] = {&gobench_format, &log_reader};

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

static bool read_json(Input *input, GError **error)
{
    /* Google Benchmark writes these, though JSON has no such numbers. */
    g_autoptr(GRegex) special = g_regex_new("(?<=\": )-?(NaN|nan|Infinity|inf)\\b",
                                            G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
    g_autofree char *text = g_regex_replace_literal(special, input->text, -1, 0, "null", 0, NULL);
    json_error_t problem;
    g_autoptr(json_t) root =
        json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        return input_fail(input, problem.line, error, "this is not valid JSON: %s", problem.text);
    for (size_t i = 0; i < G_N_ELEMENTS(json_readers); i++)
        if (json_readers[i]->recognise(root))
            return json_readers[i]->read(input, root, error);
    return input_fail(input, 1, error,
                      "this JSON is not from hyperfine, Google Benchmark or Bencher");
}

static bool read_input(Input *input, GError **error)
{
    unquote(input->text);
    g_autofree char *start = g_strchug(g_strndup(input->text, RECOGNITION_BYTES));
    if (strstr(start, "\"buildoff-results\""))
        return input_fail(input, 1, error,
                          "these are buildoff's own results; use 'buildoff report'");
    if (*start == '{')
        return read_json(input, error);
    for (size_t i = 0; i < G_N_ELEMENTS(text_readers); i++)
        if (text_readers[i]->recognise(start))
            return text_readers[i]->read(input, error);
    return read_tables(input, error);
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

Dataset *import_files(const Strings *paths, const ImportOptions *options, GError **error)
{
    g_autoptr(Dataset) dataset = dataset_new();
    Arena *arena = dataset->arena;
    InputList *inputs = arena_list(arena);
    EACH (const char, path, paths) {
        g_autofree char *text = text_read(path, MAX_INPUT_BYTES, error);
        Input *input = arena_make(arena, Input);
        *input =
            (Input){.path = path,
                    .name = options->names->len ? AT(options->names, path_index)
                                                : name_file(arena, paths, path_index),
                    .text = text,
                    .options = options,
                    .file_count = paths->len,
                    .dataset = dataset,
                    .sets = arena_list(arena),
                    .index = arena_take_table(arena, g_hash_table_new(g_str_hash, g_str_equal))};
        list_add(inputs, input);
        if (!text || !read_input(input, error))
            return NULL;
        input->text = NULL;
    }
    return sets_arrange(dataset, inputs, error) ? g_steal_pointer(&dataset) : NULL;
}
