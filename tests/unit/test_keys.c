/* What keys are made of, and what makes two variants the same. */
#include "base/files.h"
#include "base/mark.h"
#include "base/seal.h"
#include "building/inputs.h"
#include "model/results.h"
#include "model/study.h"
#include "process/environment.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Arena *arena;
    Places places;
    Trace *trace;
} Folder;

static void folder_set_up(Folder *folder, const void *data)
{
    Arena *arena = arena_new();
    const char *top = arena_take_text(
        arena, path_resolve(arena_take_text(arena, g_dir_make_tmp(NULL, NULL)), NULL));
    *folder = (Folder){arena, {arena_printf(arena, "%s/work", top), top, NULL}, trace_in(arena)};
}

static void folder_tear_down(Folder *folder, const void *data)
{
    tree_remove(folder->places.study_folder, NULL);
    arena_free(folder->arena);
}

static const char *path_of(const Folder *folder, const char *name)
{
    return arena_printf(folder->arena, "%s/%s", folder->places.study_folder, name);
}

/* As if long before the trace began. */
static const char *put(const Folder *folder, const char *name, const char *text)
{
    const char *path = path_of(folder, name);
    g_assert_true(folder_make(arena_take_text(folder->arena, g_path_get_dirname(path)), NULL));
    g_assert_true(file_write(path, text, -1, NULL));
    utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0);
    return path;
}

/* Through JSON, as the cache keeps them. */
static Inputs *seen(const Folder *folder)
{
    g_autoptr(Inputs) inputs = inputs_new();
    inputs_add_files(inputs, folder->trace, folder->places);

    g_autoptr(json_t) record = inputs_to_json(inputs);
    return arena_keep(folder->arena, inputs_from_json(record), (GDestroyNotify)inputs_free);
}

static void assert_change(const Folder *folder, const Inputs *inputs, const char *ending)
{
    g_autofree char *change = inputs_check_files(inputs, folder->places);
    if (!ending || !change || !g_str_has_suffix(change, ending))
        g_assert_cmpstr(change, ==, ending);
}

static void test_a_file_counts_by_its_content(Folder *folder, const void *data)
{
    table_set(folder->trace->opened, put(folder, "in\xff", "one"), NULL);
    const Inputs *inputs = seen(folder);
    file_write(path_of(folder, "in\xff"), "one", -1, NULL);
    assert_change(folder, inputs, NULL);
    put(folder, "in\xff", "two");
    assert_change(folder, inputs, "/in\xff changed");
}

static void test_a_file_that_was_missing_counts_once_it_exists(Folder *folder, const void *data)
{
    const char *without = arena_take_text(folder->arena, inputs_key(seen(folder)));
    table_set(folder->trace->looked_at, path_of(folder, "flag"), NULL);
    const Inputs *inputs = seen(folder);
    g_assert_cmpstr(arena_take_text(folder->arena, inputs_key(inputs)), ==, without);
    put(folder, "flag", "");
    assert_change(folder, inputs, "/flag changed");
}

static void test_a_link_is_followed_anew(Folder *folder, const void *data)
{
    const char *link = path_of(folder, "link");
    g_assert_cmpint(symlink(put(folder, "a", "one"), link), ==, 0);
    table_set(folder->trace->opened, link, NULL);
    const Inputs *inputs = seen(folder);
    unlink(link);
    g_assert_cmpint(symlink(put(folder, "b", "two"), link), ==, 0);
    assert_change(folder, inputs, "/link changed");
}

static void test_a_listing_ignores_what_buildoff_puts_there(Folder *folder, const void *data)
{
    table_set(folder->trace->listed, folder->places.study_folder, NULL);
    const Inputs *inputs = seen(folder);
    put(folder, "work/results.jsonl", "");
    g_autoptr(GString) report = g_string_new("A report ");
    seal_append(report, "\n");
    put(folder, "report.txt", report->str);
    assert_change(folder, inputs, NULL);
    put(folder, "more.txt", "input");
    assert_change(folder, inputs, " changed");
}

static void test_outputs_are_no_inputs_but_an_untouched_database_is(Folder *folder,
                                                                    const void *data)
{
    table_set(folder->trace->written, put(folder, "database", "one"), NULL);
    table_set(folder->trace->written, path_of(folder, "log"), NULL);
    g_assert_true(marked_folder_use(path_of(folder, "work/builds/1"), NULL));
    table_set(folder->trace->opened, put(folder, "work/builds/1/own", "one"), NULL);
    file_write(path_of(folder, "log"), "one", -1, NULL);
    const Inputs *inputs = seen(folder);
    put(folder, "log", "two");
    put(folder, "work/builds/1/own", "two");
    assert_change(folder, inputs, NULL);
    put(folder, "database", "two");
    assert_change(folder, inputs, "/database changed");
}

static void test_a_users_file_in_the_work_folder_is_an_input(Folder *folder, const void *data)
{
    table_set(folder->trace->opened, put(folder, "work/sources/mine/input", "one"), NULL);
    const Inputs *inputs = seen(folder);
    put(folder, "work/sources/mine/input", "two");
    assert_change(folder, inputs, "/input changed");
}

static void test_a_file_edited_during_the_step_is_never_trusted(Folder *folder, const void *data)
{
    table_set(folder->trace->opened, path_of(folder, "header"), NULL);
    file_write(path_of(folder, "header"), "new", -1, NULL);
    assert_change(folder, seen(folder), "/header changed");
}

static void test_the_baseline_counts_by_the_files_that_were_read(Folder *folder, const void *data)
{
    folder->places.baseline = path_of(folder, "work/builds/1");
    table_set(folder->trace->opened, put(folder, "work/builds/1/tool", "one"), NULL);
    const Inputs *inputs = seen(folder);
    folder->places.baseline = path_of(folder, "work/builds/2");
    put(folder, "work/builds/2/tool", "one");
    assert_change(folder, inputs, NULL);
    put(folder, "work/builds/2/tool", "two");
    assert_change(folder, inputs, "the baseline's tool changed");
}

static void test_what_was_not_seen_whole_matches_nothing(Folder *folder, const void *data)
{
    folder->trace->blind = true;
    g_autofree char *first = inputs_key(seen(folder)), *second = inputs_key(seen(folder));
    g_assert_cmpstr(first, !=, second);
    assert_change(folder, seen(folder), "could not read all of its calls");
}

static Inputs *given_now(void)
{
    g_autoptr(GHashTable) environment = environment_for_steps();
    Inputs *inputs = inputs_new();
    inputs_add_variables(inputs, environment);
    return inputs;
}

static void test_variables_count_by_name_and_value_but_not_a_terminals(void)
{
    g_setenv("FIRST", "1", true);
    g_autoptr(Inputs) before = given_now();
    static const char *const names[] = {"TERM", "SHLVL", "TMUX_PANE", "SSH_AUTH_SOCK",
                                        "SLURM_JOB_ID"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        g_setenv(names[i], "other", true);
    g_autoptr(Inputs) elsewhere = given_now();
    g_assert_null(inputs_compare(before, elsewhere));
    g_unsetenv("FIRST");
    g_setenv("SECOND", "1", true);
    g_autoptr(Inputs) after = given_now();
    g_autofree char *change = inputs_compare(before, after), *old_key = inputs_key(before),
                    *key = inputs_key(after);
    g_assert_cmpstr(change, ==, "the variable FIRST and the variable SECOND changed");
    g_assert_cmpstr(old_key, !=, key);
}

static void test_only_another_way_to_run_shares_a_build(void)
{
    g_autoptr(Study) study = study_new();
    const Variant *first = study_add_variant(study, "first"),
                  *again = study_add_variant(study, "again"),
                  *preloading = study_add_variant(study, "preloading"),
                  *other = study_add_variant(study, "other");
    list_add(preloading->run.preload, "libx.so");
    table_set(other->run.env, "A", "1");
    g_assert_true(study_build_owner(study, preloading) == first);
    g_assert_true(study_build_owner(study, again) == again);
    g_assert_true(study_build_owner(study, other) == other);
}

static void test_the_same_takes_the_same_code_and_the_same_way(void)
{
    g_autoptr(Arena) arena = arena_new();
    VariantResult *a = variant_result_new(arena, "a"), *b = variant_result_new(arena, "b");
    g_assert_false(variants_are_the_same(a, b));
    table_set(a->binaries, "prog", "1");
    table_set(b->binaries, "prog", "1");
    g_assert_true(variants_are_the_same(a, b));
    b->run_digest = "other";
    g_assert_false(variants_are_the_same(a, b));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
#define ADD(test) g_test_add("/keys/" #test, Folder, NULL, folder_set_up, test, folder_tear_down)
    ADD(test_a_file_counts_by_its_content);
    ADD(test_a_file_that_was_missing_counts_once_it_exists);
    ADD(test_a_link_is_followed_anew);
    ADD(test_a_listing_ignores_what_buildoff_puts_there);
    ADD(test_outputs_are_no_inputs_but_an_untouched_database_is);
    ADD(test_a_users_file_in_the_work_folder_is_an_input);
    ADD(test_a_file_edited_during_the_step_is_never_trusted);
    ADD(test_the_baseline_counts_by_the_files_that_were_read);
    ADD(test_what_was_not_seen_whole_matches_nothing);
    g_test_add_func("/keys/variables", test_variables_count_by_name_and_value_but_not_a_terminals);
    g_test_add_func("/keys/shared-builds", test_only_another_way_to_run_shares_a_build);
    g_test_add_func("/keys/the-same", test_the_same_takes_the_same_code_and_the_same_way);
    return g_test_run();
}
