/* Every parser gets seeded mutations of real input. It must give a result or an error, and what it
 * gives must render. FUZZ_ROUNDS and FUZZ_SEED make a longer or another run. */
#include "analysis/collect.h"
#include "base/files.h"
#include "base/text.h"
#include "binary/link_map.h"
#include "import/import.h"
#include "profiler/callgrind.h"
#include "reader/reader.h"
#include "report/compose.h"
#include "report/formats/formats.h"
#include "store/read.h"
#include "study/load.h"

#include <fcntl.h>
#include <math.h>
#include <unistd.h>

typedef struct {
    const char *name;
    const char *seeds[4]; /* folders or files, from the tests' folder */
    bool (*parse)(const char *path, char *text);
} Target;

static void mutate(GRand *random, GString *text)
{
    static const char *const words[] = {
        "\n",   " ",    "\t",   ",",          ";",
        "|",    ":",    "\"",   "'",          "{",
        "}",    "[",    "]",    "(",          ")",
        "-",    "0",    "-1",   "1e999",      "1e-320",
        "nan",  "null", "true", "2147483648", "18446744073709551616",
        "0x",   "*a",   "&a ",  "$",          "$((",
        "%s%n", "\\",   "\xff", "\xc3",       "\r",
        "ms",   "{}",   "[]",   "like: ",     "\"\""};
    int size = (int)text->len, at = g_rand_int_range(random, 0, size + 1);
    int from = g_rand_int_range(random, 0, size + 1);
    int length = g_rand_int_range(random, 0, g_rand_boolean(random) ? 8 : 400);
    const char *word = words[g_rand_int_range(random, 0, G_N_ELEMENTS(words))];
    int kind = g_rand_int_range(random, 0, 12);
    if (kind == 0) {
        g_string_truncate(text, at);
    } else if (kind < 3) {
        g_string_erase(text, at, MIN(length, size - at));
    } else if (kind < 5) {
        g_string_insert_len(text, at, text->str + from, MIN(length, size - from));
    } else if (kind < 7) {
        g_string_insert(text, at, word);
    } else { /* replacing a number keeps the syntax, and so reaches further in */
        at += (int)strcspn(text->str + at, G_CSET_DIGITS);
        g_string_erase(text, at, (gssize)strspn(text->str + at, G_CSET_DIGITS "."));
        g_string_insert(text, at, kind < 10 ? words[g_rand_int_range(random, 16, 25)] : word);
    }
}

static bool either(bool parsed, const GError *error)
{
    g_assert_true(parsed == !error);
    return parsed;
}

static void render_all(Dataset *dataset)
{
    static const char *const names[] = {"text",    "markdown", "html", "csv",
                                        "gobench", "bmf",      "json"};
    g_autoptr(Strings) none = list_new();
    const Report *report =
        report_compose(analyse(dataset, &(Question){NULL, false, none, none, none}));
    g_autoptr(GString) out = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        format_find(names[i], NULL)->render(report, g_string_truncate(out, 0));
        g_assert_true(g_utf8_validate_len(out->str, out->len, NULL));
    }
    g_autoptr(json_t) last = json_loads(out->str, 0, NULL);
    g_assert_nonnull(last);
}

static bool parse_study(const char *path, char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(MetricList) tools = reader_metrics();
    g_autoptr(Study) study = study_load(path, tools, &error);
    g_assert_true(study || g_str_has_prefix(error->message, path));
    return either(study, error);
}

static bool render_run(void *data, int number, const HostRunList *runs)
{
    EACH (const HostRun, run, runs) {
        g_autoptr(Dataset) dataset = run->session ? dataset_from_session(run->session) : NULL;
        if (dataset)
            render_all(dataset);
    }
    return false;
}

static bool parse_store(const char *path, char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ResultsFile) file = results_file_open(path, &error);
    if (file)
        results_file_search(file, false, render_run, NULL);
    return either(file, error);
}

static bool parse_import(const char *path, char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Strings) paths = strings_new(), none = strings_new();
    strings_add(paths, path);
    g_autoptr(Dataset) dataset =
        import_files(paths, &(ImportOptions){.by = none, .names = none, .judged = none}, &error);
    if (dataset)
        render_all(dataset);
    return either(dataset, error);
}

static bool take_result(const ToolResult *result, void *any, GError **error)
{
    g_assert_true(result->from <= result->at && result->unit && result->metric);
    *(bool *)any |= !result->failure;
    return true;
}

static bool parse_load(const char *path, char *text)
{
    bool any = false;
    g_autoptr(MetricList) tools = reader_metrics();
    EACH (const Metric, metric, tools) {
        g_autoptr(GError) error = NULL;
        const char *place = NULL;
        bool read = reader_read(reader_find(metric->tool), text, take_result, &any, &place, &error);
        either(read, error);
    }
    return any;
}

static bool parse_link_map(const char *path, char *text)
{
    g_autoptr(LinkMap) map = link_map_read(path);
    EACH (const InputSection, section, map->sections)
        g_assert_true(section->size && g_str_has_prefix(section->name, ".text") &&
                      list_has(map->inputs, section->input));
    return map->sections->len;
}

static void count_cost(void *count, Place place, double cost)
{
    g_assert_true(cost >= 0 && place.object);
    *(size_t *)count += 1 + strlen(place.object);
}

static void count_calls(void *count, Place site, Place callee, double calls)
{
    count_cost(count, site, calls);
    count_cost(count, callee, calls);
}

static bool parse_profile(const char *path, char *text)
{
    size_t count = 0;
    callgrind_parse(text, &(ProfileSink){count_cost, count_calls, &count});
    return count;
}

static Strings *read_seeds(const Target *target)
{
    Strings *seeds = strings_new();
    for (const char *const *name = target->seeds; *name; name++) {
        g_autofree char *top = g_test_build_filename(G_TEST_DIST, *name, NULL);
        g_autoptr(Strings) files = folder_list(top);
        EACH (const char, file, files) {
            g_autofree char *path = path_join(top, file);
            if (!g_str_has_suffix(file, ".rc") && !g_str_has_suffix(file, ".cmd"))
                list_add(seeds, file_text(path));
        }
    }
    return seeds;
}

static int number_from(const char *variable, int usual)
{
    return g_getenv(variable) ? (int)g_ascii_strtoll(g_getenv(variable), NULL, 10) : usual;
}

static void fuzz(const void *data)
{
    const Target *target = data;
    g_autoptr(Strings) seeds = read_seeds(target);
    g_autoptr(GRand) random = g_rand_new_with_seed(number_from("FUZZ_SEED", 1));
    g_autofree char *folder = g_dir_make_tmp("buildoff-fuzz-XXXXXX", NULL),
                    *path = path_join(folder, "input");
    g_test_message("after a failure, the input is %s", path);
    int parsed = 0;
    for (int round = number_from("FUZZ_ROUNDS", 600); round > 0; round--) {
        g_autoptr(GString) text = g_string_new(AT(seeds, round % seeds->len));
        for (int i = 1 << g_rand_int_range(random, 0, 4); i > 0; i--)
            mutate(random, text);
        unlink(path); /* replacing it would wait for the disk */
        g_auto(Descriptor) fd = open(path, O_WRONLY | O_CREAT, 0600);
        g_assert_true(fd_write(fd, text->str, text->len));
        g_autofree char *exact = g_strdup(text->str);
        parsed += target->parse(path, exact);
    }
    g_assert_cmpint(parsed, >, 0);
    tree_remove(folder, NULL);
}

int main(int argc, char **argv)
{
    static const Target targets[] = {
        {"/fuzz/study", {"data/fuzz/study"}, parse_study},
        {"/fuzz/store", {"data/stores"}, parse_store},
        {"/fuzz/import", {"data/fuzz/import", "data/published"}, parse_import},
        {"/fuzz/import-logs", {"data/tools"}, parse_import},
        {"/fuzz/load", {"data/tools"}, parse_load},
        {"/fuzz/link-map", {"data/fuzz/link-map"}, parse_link_map},
        {"/fuzz/profile", {"data/fuzz/profile"}, parse_profile},
    };
    g_test_init(&argc, &argv, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
        g_test_add_data_func(targets[i].name, &targets[i], fuzz);
    return g_test_run();
}
