/* Mistakes in a study are named with their place, before anything is built. */
#include "base/files.h"
#include "command.h"

static const char good[] = "build: \"true\"\n"
                           "variants:\n"
                           "  a:\n"
                           "  b: {env: {X: \"1\"}}\n"
                           "workloads:\n"
                           "  w:\n"
                           "    run: echo cost 1$X\n"
                           "    metric: {match: 'cost (\\d+)', unit: ms}\n"
                           "measure: {rounds: 2}\n";

static void test_a_mistake_is_named_with_its_place(void)
{
    static const struct {
        const char *old, *new, *place, *cause;
    } rows[] = {
        {"variants:", "varaints:", "2:1", "did you mean 'variants'"},
        {"{env:", "{flag: -O3, env:", "4:7", "did you mean 'flags'"},
        {"    run:", "    rnu:", "7:5", "did you mean 'run'"},
        {"rounds: 2", "round: 2", "9:11", "did you mean 'rounds'"},
        {"rounds: 2", "rounds: -1", "9:19", "expected auto or a number"},
        {"rounds: 2", "margin: 0.05", "9:19", "percentage"},
        {"rounds: 2", "budget: soon", "9:19", "duration"},
        {"  a:\n", "  b:\n", "4:3", "duplicate"},
        {"  a:\n", "  a: {like: a}\n", "3:13", "cycle"},
        {"  a:\n", "  a: {like: c}\n", "3:13", "'c'"},
        {"  a:\n", "  a: {pgo: [x]}\n", "3:13", "'x'"},
        {"  a:\n", "  a: {lto: maybe}\n", "3:12", "true, thin or false"},
        {"  a:\n", "  a: {patches: [no.patch]}\n", "3:17", "no.patch"},
        {"  a:\n", "  a: &x {env: *x}\n", "3:", "alias"},
        {"(\\d+)", "\\d+", "8:21", "one capture group"},
        {"(\\d+)", "(\\d+", "8:21", "missing"},
        {"unit: ms", "unit: points", "8:13", "more 'points' is better; add 'better: higher'"},
        {", unit: ms", "", "8:13", "needs a unit"},
        {"echo cost 1$X", "echo $BIULD", "7:10", "did you mean $BUILD"},
        {"echo cost 1$X", "echo cost: 1", "7:", "quotes"},
        {"    run:", "\trun:", "7:", "tab"},
        {"    run:", "  \u00a0\u00a0run:", "7:3", "no-break space"},
        {"run: ", "run:\u00a0", "7:9", "no-break space"},
        {"build:", "```yaml\nbuild:", "1:1", "Markdown fence"},
        {"build: \"true\"", "configure: x", "1:1", "'configure' needs 'build'"},
        {"    run:", "    reset: start\n    run:", "7:12", "no server to start"},
        {"    run:", "    reset: always\n    run:", "7:12", "start, run or never"},
        {"    run:", "    services: [x]\n    run:", "7:15", "services"},
        {"    run:", "    services: {x: {}}\n    run:", "7:19", "needs 'start'"},
        {"    run:", "    services: {run: {start: x}}\n    run:", "7:16", "cannot name a service"},
        {"    run:", "    services: {1st: {start: x}}\n    run:", "7:16", "begin with a letter"},
        {"    run:", "    services: {a-b: {start: x}, A_b: {start: x}}\n    run:", "7:33",
         "both have $A_B_PORT"},
        {"    run:", "    services: {db: {start: x}}\n    params: {DB_PORT: 1}\n    run:", "7:16",
         "gets $DB_PORT from buildoff"},
        {"    run:", "    services: {db: {start: x $DP_PORT}}\n    run:", "7:28",
         "did you mean $DB_PORT"},
        {"    run:", "    services: {db: {start: x, after: server}}\n    run:", "7:38", "'server'"},
        {"    run:", "    services: {p: {start: x, after: q}, q: {start: x, after: p}}\n    run:",
         "7:62", "which waits for it"},
        {"    run:", "    services: {cache: {start: x}}\n    pin: {cahce: 0}\n    run:", "8:11",
         "did you mean 'cache'"},
        {"    run:", "    server: {start: x, measured: false}\n    run:", "7:24", "'measured'"},
    };
    EACH_ROW (row, rows) {
        file("buildoff.yaml", replaced(good, row->old, row->new));
        const char *error = refusal("run --format json");
        assert_contains(error, concat("buildoff.yaml:", row->place));
        assert_contains(error, row->cause);
        g_assert_false(path_exists(".buildoff"));
    }
}

static void test_bad_usage_is_explained(void)
{
    static const struct {
        const char *line, *cause;
    } rows[] = {
        {"run --round 3", "did you mean --rounds"},
        {"run --rounds", "needs N"},
        {"run --variant bb", "did you mean 'b'"},
        {"run --format jsno", "did you mean 'json'"},
        {"run -o buildoff.yaml", "an input"},
        {"run -o missing/report.txt", "cannot write"},
        {"run --work .", "holds the source"},
        {"run b", "--variant"},
        {"rnu", "did you mean 'run'"},
        {"report", "results.jsonl"},
    };
    EACH_ROW (row, rows) {
        file("buildoff.yaml", replaced(good, "  a:\n", "  a: {env: {X: \"0\"}}\n"));
        assert_contains(refusal(row->line), row->cause);
    }
}

static void test_what_needs_a_build_is_refused_without_one(void)
{
    static const struct {
        const char *keys, *line, *cause;
    } rows[] = {
        {"source: .", "run", "'source' needs 'build'"},
        {"check: make test", "run", "'check' needs 'build'"},
        {"cc: gcc", "run", "'cc' needs 'build'"},
        {"tune: {add: -O3}", "run", "'tune' needs 'build'"},
        {"measure: {layouts: 4}", "run", "'layouts' needs 'build'"},
        {"variants: {a: {flags: -O3}}", "run", "'flags' needs 'build'"},
        {"variants: {a: {like: b}, b: {pgo: true}}", "run", "'pgo' needs 'build'"},
        {"variants: {a: {ref: HEAD}}", "run", "'ref' needs 'build'"},
        {"  x: {run: $PREFIX/bin/prog}", "run", "PREFIX"},
        {"", "run --layouts 4", "--layouts needs a study with 'build'"},
        {"", "compare HEAD", "compare needs a study with 'build'"},
        {"", "bisect HEAD~ HEAD", "bisect needs a study with 'build'"},
        {"", "history HEAD~..HEAD", "history needs a study with 'build'"},
        {"", "tune", "tune needs a study with 'build'"},
        {"", "advise", "advise needs a study with 'build'"},
        {"", "export default --to out", "export needs a study with 'build'"},
        {"", "explain --function main", "--function needs a study with 'build'"},
        {"", "explain --calls-to free", "--calls-to needs a study with 'build'"},
    };
    EACH_ROW (row, rows) {
        file("buildoff.yaml", concat("workloads:\n  w: {run: date}\n", row->keys));
        assert_contains(refusal(row->line), row->cause);
        g_assert_false(path_exists(".buildoff"));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(test_a_mistake_is_named_with_its_place);
    ADD_TEST(test_bad_usage_is_explained);
    ADD_TEST(test_what_needs_a_build_is_refused_without_one);
    return run_tests_in_temporary_folder();
}
