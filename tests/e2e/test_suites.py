"""Workloads that give one comparison for each benchmark."""
import shutil
import sys

from harness import PROGRAMS

CASES = {"match": r"^(?<case>\w+): (?<value>\S+) ns", "unit": "ns"}
# Stands in for Google Benchmark: noisy calms down only after 12 runs, and each run logs its filter.
FILTERED = r"""
    #!/bin/bash
    echo "${BENCHMARK_FILTER-all}" >>"$STUDY/../filters"
    echo >>"$DATA/n"; n=$(wc -l <"$DATA/n")
    for name in 'steady<1>' noisy "only_$V"; do
        [[ $name$V = noisyb && $n -le 12 ]] && time=$((50 + n % 2 * 100)) || time=$COST
        if [[ $name =~ ${BENCHMARK_FILTER-.} ]]; then echo "$name $time ns $time ns 1000"; fi
    done
"""
# Logs when each of its benchmarks ends. In b, the first does ten times the work.
DRIFTING = r"""
    #include <fcntl.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <time.h>
    int main(void) {
        int late = *getenv("V") == 'b';
        for (int i = 0; i < 6; i++) {
            struct timespec start, now;
            clock_gettime(CLOCK_MONOTONIC, &start);
            clock_t until = clock() + CLOCKS_PER_SEC / 30 * (i == (late ? 0 : 5) ? 6 : 1);
            while (clock() < until) for (volatile int j = 0; j < 10000; j++);
            clock_gettime(CLOCK_MONOTONIC, &now);
            printf("case%d: 100 ns\n", i);
            if (getenv("BUILDOFF_CLOCK"))
                dprintf(open(getenv("LOG"), O_WRONLY | O_APPEND | O_CREAT, 0600), "%d\n", i);
        }
    }
"""


def by_case(result):
    return {c["case"]: c for c in result.json["comparisons"]}


def test_google_benchmark_is_sliced_and_relinked(project):
    shutil.copy(PROGRAMS / "suite.cpp", project.path)
    project.study({"a": {}, "b": {"flags": "-DSLOWER=4"}},
                  {"run": "./bench --benchmark_min_time=0.02", "metric": "google-benchmark"},
                  build="c++ -O2 -DCOUNT=3 -DSLOW=1 suite.cpp -o bench -lbenchmark -lpthread",
                  measure={"rounds": 8, "design": "lockstep"})
    found = by_case(project.run())
    assert list(found) == ["chain<0>", "chain<1>", "chain<2>"]
    assert (found["chain<1>"]["verdict"], found["chain<1>"]["layouts"]) == ("worse", 8)
    assert any(r["design"] == "lockstep" for r in project.records("round"))
    assert "w/chain<1>" in project.buildoff("report").out[:150]


def test_sliced_suites_stay_on_the_same_benchmark(project):
    log = project.path.parent / "log"
    project.write({"main.c": DRIFTING}).study(
        {name: {"env": {"V": name, "LOG": str(log)}} for name in "ab"},
        {"run": "./prog", "metric": CASES}, build="cc main.c -o prog",
        measure={"rounds": 1, "layouts": 1, "design": "lockstep"})
    project.run()
    assert log.read_text().split()[:12] == [str(i // 2) for i in range(12)]


def test_a_benchmark_that_one_side_lacks_costs_only_itself(project):
    project.script_study({"metric": CASES, "run": (
        'echo "kept: $COST ns"; [ $V = b ] || echo "gone: 5 ns"; '
        '[ $V = a ] && echo "broken: 5 ns" || echo "broken: nan ns"')}, measure={})
    result = project.run()
    assert {name: c["verdict"] for name, c in by_case(result).items()} == {"kept": "better"}
    assert "b has no result for these benchmarks: w/gone; w/broken" in result.notes("missing-cases")
    assert "broken ('nan' is not a number)" in result.notes("failed-cases")
    assert "settled after" in result.err and "no result" in result.json["answer"]


def test_a_suite_that_crashes_fails_its_variant(project):
    project.script_study({"run": "echo 'BenchmarkX 1 5 ns/op'; [ $V = a ]", "metric": "gobench"})
    assert "status 1" in project.run(status=3).variant("b")["error"]


def test_later_rounds_run_only_what_is_unsettled(project):
    project.write({"suite": FILTERED}).script_study(
        {"run": "./suite", "metric": "google-benchmark"}, measure={"design": "interleaved"})
    found = by_case(project.run())
    assert found["steady<1>"]["n"] == 10 and found["noisy"]["n"] > 10
    filters = (project.path.parent / "filters").read_text().split()
    assert "^(noisy)$" in filters and filters[-1] == "all"  # it ends with the suite as written
    assert by_case(project.buildoff("report", "--format", "json")) == found


def test_five_hundred_benchmarks_are_corrected_for_and_summed_up(project):
    project.write({"suite.py": """
        import os, random
        with open(os.environ["DATA"] + "/runs", "a") as runs:
            random.seed(f"{os.environ['V']} {runs.tell()}")
            runs.write(".")
        moved = {3: 1.2, 400: 0.5} if os.environ["V"] == "b" else {}
        for i in range(500):
            noise = random.gauss(1, 0.1 if 100 <= i < 300 else 0.001)
            print(f"case{i}: {100 * moved.get(i, 1) * noise:.4f} ns")
    """}).script_study({"run": f"{sys.executable} suite.py", "metric": CASES},
                       measure={"rounds": 12, "design": "interleaved"})
    found = by_case(project.run())
    flukes = [c for name, c in found.items()
              if c["verdict"] in ("better", "worse") and name not in ("case3", "case400")]
    assert len(found) == 500 and len(flukes) <= 2
    text = project.buildoff("report").out
    table = text[text.index("benchmark"):]
    assert table.index("case400") < table.index("case3 ") < table.index("Of 500 comparisons")
    assert len(text.splitlines()) < 70
    assert len(project.buildoff("report", "--format", "html").out) < 200000
    project.buildoff("report", "--fail-if-slower", "15%", status=1)


def test_a_pattern_with_cases_needs_its_value(project):
    project.script_study({"run": "true", "metric": {"match": r"(?<case>\w+) (\d+)"}})
    assert "(?<value>" in project.run(status=2).err
