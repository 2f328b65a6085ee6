"""All that a command's processes use is charged to its variant, and every run counts."""
import pytest

from harness import COST, MAY_SLICE

COUNT = "echo >>$DATA/n; n=$(wc -l <$DATA/n)"
CRASH = "sh -c 'kill -SEGV $$'"

WORKERS_C = r"""
    #include <stdlib.h>
    #include <string.h>
    #include <sys/wait.h>
    #include <unistd.h>
    static void fill(size_t megabytes) {
        char *block = memset(malloc(megabytes << 20), 1, megabytes << 20);
        __asm__ volatile("" :: "r"(block) : "memory");
    }
    /* All hold their memory until each has said that it does, and a moment longer. */
    int main(void) {
        int ready[2], done[2];
        char byte = 0;
        fill(SHARED);
        if (pipe(ready) || pipe(done)) return 1;
        for (int i = 0; i < 3; i++)
            if (!fork()) {
                close(done[1]);
                fill(OWN);
                return write(ready[1], &byte, 1) != 1 || read(done[0], &byte, 1);
            }
        for (int i = 0; i < 3; i++) if (read(ready[0], &byte, 1) != 1) return 1;
        usleep(150000);
        close(done[1]);
        while (wait(0) > 0) {}
    }"""


def workers(project, **workload):
    return project.write({"p.c": WORKERS_C}).study(
        {"shared": {"flags": "-DSHARED=30 -DOWN=0"}, "own": {"flags": "-DSHARED=0 -DOWN=20"}},
        {"run": "./p", **workload}, build="cc -O1 p.c -o p")


def test_memory_is_that_of_all_processes_with_shared_pages_once(project):
    result = workers(project, judge="peak_memory").run()
    assert result.value("shared") == pytest.approx(32 << 20, rel=0.1)
    assert result.value("own") == pytest.approx(62 << 20, rel=0.1)


def test_the_largest_process_is_not_given_as_the_memory_of_several(project):
    assert "peak_memory" not in {c["metric"] for c in workers(project).run().json["secondary"]}


def test_a_crash_in_a_pipe_fails_the_variant(project):
    project.script_study({"run": f"[ $V = a ] || {CRASH} | cat; true"})
    assert "SIGSEGV" in project.run(status=3).variant("b")["error"]


@pytest.mark.parametrize("crash", [f"{CRASH} | cat", "./script"])
def test_a_rare_crash_in_a_pipe_allows_no_verdict_and_fails_the_gate(project, crash):
    project.write({"script": f"#!/bin/sh\n{CRASH} | cat\n"})
    project.script_study({"run": f"{COUNT}; [ $V$n != b4 ] || {crash}; echo cost $COST.000",
                          "metric": COST})
    result = project.run("--rounds", 5, "--fail-if-slower", "2%", status=1)
    assert result.comparison()["verdict"] == "unclear" and result.comparison()["low"] is None
    assert "b failed in 1 of 5 runs, and a in 0" in result.json["answer"]


@pytest.mark.parametrize("failure", ["exit 1", "kill -KILL $$"])
def test_a_command_that_fails_early_in_a_pipe_is_not_faster(project, failure):
    project.script_study({"run": f"sh -c '[ $V = a ] || {failure}' | cat; echo cost $COST.000",
                          "metric": COST})
    result = project.run()
    assert result.comparison()["doubt"] == "variant-fails" and "pipe" in result.json["answer"]


def test_a_status_that_the_script_uses_is_no_failure(project):
    project.script_study({"run": 'echo $V | grep -q a || n=$(grep -c none /dev/null); '
                                 'yes | head -1; echo cost $COST.000', "metric": COST})
    assert project.run().comparison()["verdict"] == "better"


def test_children_that_crash_in_every_variant_are_part_of_the_workload(project):
    project.write({"tests": f"#!/bin/sh\n{CRASH}; echo cost $COST.000\n"})
    project.script_study({"run": "./tests; true", "metric": COST})
    assert project.run().comparison()["verdict"] == "better"


def test_a_wait_that_the_first_run_did_not_have_is_charged(project):
    project.write({"p.c": r"""
        #include <stdio.h>
        #include <time.h>
        #include <unistd.h>
        int main(int argc, char **argv) {
            FILE *runs = fopen(argv[1], "a");
            fputc(0, runs);
            if (ftell(runs) == WAITS_IN) usleep(200000);
            while (clock() < CLOCKS_PER_SEC / 50) {}
        }"""})
    project.study({"a": {"flags": "-DWAITS_IN=0"}, "b": {"flags": "-DWAITS_IN=9"}},
                  {"run": "./p $DATA/runs"}, build="cc p.c -o p",
                  measure={**MAY_SLICE, "rounds": 10})
    comparison = project.run().comparison()
    assert comparison["verdict"] in ("unclear", "worse") and comparison["high"] > 1.2


def test_runs_whose_data_grow_get_no_verdict(project):
    project.script_study({"run": f"{COUNT}; sleep 0.02; echo cost $((COST * (n * n + 3))).0",
                          "metric": COST})
    result = project.run("--rounds", 12)
    assert (result.comparison()["verdict"], result.comparison()["doubt"]) == ("unclear", "drifts")
    assert "reset: run" in result.notes("drifts")
    assert "up to round" in project.buildoff("report").out


def test_input_that_differs_is_in_the_headline_and_keeps_the_gate_from_passing(project):
    project.write({"corpus.txt": "cost 100.00\n"})
    project.study(workload={"run": "cat corpus.txt", "metric": COST}, build="true").commit()
    project.write({"corpus.txt": "cost 50.00\n"})
    result = project.buildoff("compare", "main", "--fail-if-slower", "5%", "--format", "json")
    assert "corpus.txt" in result.json["answer"] and result.json["gate"]["status"] == "unclear"


def suite(project, script, rounds):
    """It stands in for Google Benchmark, and obeys the same variables."""
    project.write({"bench": f"""#!/bin/sh
        show() {{ echo "$1   $2.$(($$ % 7 + 100)) ns   $2.100 ns   1000"; }}
        echo "Benchmark   Time   CPU   Iterations"
        {script}\n"""})
    return project.script_study({"run": "./bench", "metric": "google-benchmark"},
                                measure={"rounds": rounds, "layouts": 1, "design": "interleaved"})


def test_a_benchmark_that_differs_when_it_is_short_is_measured_as_written(project):
    suite(project, """show steady 50
        [ $V$BENCHMARK_MIN_TIME = b ] && show merge 200 || show merge 100""",
          "auto")
    result = project.run()
    merge, steady = result.comparison(case="merge"), result.comparison(case="steady")
    assert (merge["verdict"], merge["basis"]) == ("worse", "as-written")
    assert merge["ratio"] == pytest.approx(2, rel=0.01) == merge["value"] / merge["baseline_value"]
    assert (steady["verdict"], steady["basis"]) == ("same", "trimmed-mean")


def test_a_benchmark_that_differs_alone_is_measured_in_the_whole_suite(project):
    suite(project, """[ -z "$BENCHMARK_FILTER" ] && show fill 50 && cost=120 || cost=60
        [ $V = b ] || cost=100; show lookup $((cost + $$ % 9))""", "auto")
    lookup = project.run("--budget", "2s", "--precision", "0.01%", "--fail-if-slower", "19.2%",
                         status=None).comparison(case="lookup")
    assert lookup["verdict"] == "worse" and lookup["ratio"] == pytest.approx(1.19, abs=0.05)


def test_a_suite_that_fails_when_it_is_filtered_runs_whole(project):
    suite(project, """[ -z "$BENCHMARK_FILTER" ] || exit 1
        show fill 50; show lookup $((100 + $$ % 9))""",
          "auto")
    result = project.run("--budget", "1s")
    assert len(result.json["comparisons"]) == 2 and not result.notes("failed-runs")
