"""Each tool's recorded output, read by `stats` and replayed as a run."""
import json
import re

import pytest

from harness import DATA

RECORDS = DATA / "tools"
LONG_NAME = "a name that is much too long for the first column of the table"
# The main value of each test, in seconds or a second; and other metrics of the first.
TOOLS = {
    "h2load": ({None: 13741.45}, {}),
    "hey": ({None: 13026.3543}, {}),
    "oha": ({None: 2410.5532}, {"latency": 0.0083, "p50": 0.0073, "p99.9": 0.0274}),
    "memtier": ({None: 142310.55}, {"latency": 702.69e-6, "p99": 1476e-6, "p99.9": 3092e-6}),
    "memcaslap": ({None: 36174}, {}),
    "memcaslap_periods": ({None: 40125}, {"latency": 99e-6}),
    "iperf3_streams": ({None: 14.9e9}, {}),
    "iperf3_json": ({None: 2.66362e10}, {}),
    "pgbench_vacuum": ({None: 1083.387654}, {"latency": 923e-6}),
    "sysbench_fileio": ({None: 11231 / 1.0158}, {"latency": 90e-6, "p95": 10e-6}),
    "sysbench_memory": ({None: 4898222.9}, {}),
    "sysbench_mutex": ({None: 2 / 0.3911}, {}),
    "sysbench_rate": ({None: 450e-6}, {}),
    "wrk_latency": ({None: 10035.33}, {"p50": 193e-6, "p99": 373e-6}),
    "wrk_fixed": ({None: 1.42e-3}, {"p99": 4.12e-3, "p99.9": 6.82e-3}),
    "fio": ({"randread/read": 2000}, {"latency": 110.63e-6, "p99": 441e-6, "p99.9": 2933e-6}),
    "fio_jobs": ({"mixed/read": 24500, "mixed/write": 26700}, {}),
    "fio_json": ({"scan/read": 85333.33}, {}),
    "db_bench": ({"fillseq": 138074, "readrandom": 331158}, {"p50": 5.46e-6, "p99": 20.79e-6}),
    "google-benchmark": ({"spin/8": 7.92e-9, "spin/4096": 3201e-9, "pair<int, long>": 1e-9}, {}),
    "google-benchmark_csv": ({"spin/8": 8.49515e-9, "pair<int, long>": 0.804592e-9},
                             {"cpu_time": 8.178e-9}),
    "google-benchmark_json": ({"spin/8": 7.75656e-9, "pair<int, long>": 0.78493e-9}, {}),
    "google-benchmark_aggregates": ({"spin/4096": 3345e-9}, {}),
    "catch2": ({"small/spin": 28.571e-9, LONG_NAME: 221.719e-9, "large/warm/spin": 18.4213e-6}, {}),
    "catch2_v2": ({"small/spin": 31.3109e-9, LONG_NAME: 207.001e-9,
                   "large/warm/spin": 15.3569e-6}, {}),
    "catch2_plain": ({"spin": 27.3167e-9, LONG_NAME: 211.239e-9}, {}),
    "nanobench": ({"encode": 84.21e-9, "decode": 1520.44e-9}, {}),
    "gobench": ({"Sum-2": 0.777e-9, "Sizes/small-2": 0.8097e-9}, {}),
}
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3}


def record(name):
    return (RECORDS / f"{name}.stdout").read_text()


def stats(project, *arguments, status=0, **files):
    for name, text in files.items():
        (project.path / name).write_text(text)
    return project.buildoff("stats", "--format", "json", *files, *arguments, status=status)


def scale(entry):
    return SECONDS.get(entry["unit"].split("/")[0], 1)


def check(result, name, variant):
    values, others = TOOLS[name]
    assert {m["case"]: m["value"] * scale(m) for m in result.json["measurements"]
            if m["variant"] == variant} == pytest.approx(values, rel=1e-5, abs=0)
    for metric, value in others.items():
        got = result.comparison(section="secondary", metric=metric, case=next(iter(values)))
        assert got["value"] == pytest.approx(value, abs=0)


@pytest.mark.parametrize("name", TOOLS)
def test_a_saved_log(project, name):
    result = stats(project, before=record(name) * 2, after=record(name) * 2)
    check(result, name, "after")
    assert {c["n"] for c in result.json["comparisons"]} == {2}
    assert "read as the output of" in result.notes("lines")
    assert all((c["better"] == "lower") == (c["metric"] in ("time", "latency"))
               for c in result.json["comparisons"])


def coloured(text):
    return re.sub(r"\S+", "\x1b[0;32m\\g<0>\x1b[m", text)


@pytest.mark.parametrize("name", TOOLS)
def test_a_log_with_colours_or_no_break_spaces(project, name):
    spaced = re.sub("^ +|  +", lambda gap: "\u00a0" * len(gap[0]), record(name), flags=re.M)
    result = stats(project, before=coloured(record(name)) * 2, after=spaced * 2)
    check(result, name, "before")
    check(result, name, "after")


def test_a_run_that_prints_in_colour(project):
    output = project.path.parent / "output"
    output.write_text(coloured(record("google-benchmark")))
    project.script_study({"run": f"cat '{output}'", "metric": "google-benchmark"})
    check(project.run("--design", "interleaved"), "google-benchmark", "b")


@pytest.mark.parametrize("name", TOOLS)
def test_a_run(project, name):
    status = RECORDS / f"{name}.rc"
    tool = "db_bench" if name == "db_bench" else name.split("_")[0]
    project.script_study({
        "run": f"cat '{RECORDS / name}.stdout'; "
               f"exit {status.read_text() if status.exists() else 0}",
        "metric": tool})
    check(project.run("--design", "interleaved"), name, "b")


@pytest.mark.parametrize("name", TOOLS)
def test_a_log_quoted_in_a_mail_under_labels(project, name):
    quoted = "".join(f">   {line}\n" for line in record(name).splitlines()) * 2
    result = stats(project, mail=f"Hi,\n\nI ran it 2 times.\n\nmaster:\n{quoted}\n"
                                 f"With the patch:\n{quoted}\nIt is 5% or so.\n")
    assert [(c["baseline"], c["variant"], c["n"]) for c in result.json["comparisons"]] == [
        ("master", "With the patch", 2)] * len(TOOLS[name][0])


@pytest.mark.parametrize("text, seconds", [
    (record("timer_perf"), 0.022667812),
    (record("timer_perf").replace("0.022667812", "0,022667812"), 0.022667812),
    (record("timer_perf_repeated"), 0.022384),
    (record("timer_gnu"), 0.02),
    (record("timer_gnu").replace("0:00.02", "1:02.41"), 62.41),
    (record("timer_gnu_verbose").replace("0:00.02", "1:00:02"), 3602),
    (record("timer_zsh"), 0.022),
    (record("timer_zsh").replace("0.022 total", "2:03.40 total"), 123.4),
    (record("timer_posix"), 0.02),
    ("\nreal\t1m2.500s\nuser\t0m3.000s\nsys\t0m0.100s\n", 62.5),
])
def test_a_timer_gives_the_elapsed_time(project, text, seconds):
    got = stats(project, before=("done\n" + text) * 3, after=("done\n" + text) * 3).comparison()
    assert (got["value"], got["n"], got["better"]) == (pytest.approx(seconds), 3, "lower")


def test_a_mean_stands_for_its_runs_and_an_argument_is_no_value(project):
    got = stats(project, screen=record("timer_hyperfine")).comparison("sleep 0.04")
    assert (got["ratio"], got["n"]) == (pytest.approx(43 / 22.1), 4)
    first, second = record("timer_hyperfine").split("Benchmark 2")
    got = stats(project, comment=f"Before:\n```\n{first}```\nAfter:\n```\nBenchmark 1{second}```\n")
    assert got.comparison("After", baseline="Before")["ratio"] == pytest.approx(43 / 22.1)
    assert stats(project, a=record("timer_perf_repeated"),
                 b=record("timer_perf_repeated")).comparison()["n"] == 4


@pytest.mark.parametrize("name, line", [
    ("timer_gnu_failed", 1), ("hey_fail_404", None), ("hey_fail_noserver", None),
    ("h2load_fail_404", 16), ("fio_fail_full", 4), ("iperf3_udp", 8)])
def test_a_run_that_cannot_be_trusted_is_an_error(project, name, line):
    said = stats(project, log=record(name), status=2).err
    assert f"log:{line or ''}" in said and ("had failures" in said or "held at" in said)


@pytest.mark.parametrize("errors, status", [
    ("  [3] aborted due to deadline\n", 0), ("  [3] connection refused\n", 2),
    ("  [3] aborted due to deadline\n  [2] timeout\n", 2)])
def test_ohas_deadline_is_no_failure(project, errors, status):
    stats(project, log=record("oha") + "Error distribution:\n" + errors, status=status)


def changed(name, *pairs):
    text = record(name)
    for old, new in pairs:
        assert old in text
        text = text.replace(old, new)
    return text


PGBENCH = "pgbench_S", "5849.092999"
DIFFERENT_TESTS = {
    "query modes": lambda v, i: changed(
        PGBENCH[0], (PGBENCH[1], v), ("mode: simple", "mode: " + ["simple", "prepared"][i])),
    "threads": lambda v, i: changed(PGBENCH[0], (PGBENCH[1], v), ("threads: 2", f"threads: {i}")),
    "labels": lambda v, i: f"== on {['battery', 'mains'][i]} ==\n" + changed(
        "sysbench_cpu", ("3563.22", v)),
    "prompts": lambda v, i: f"$ hey -m {['GET', 'PUT'][i]}\n" + changed("hey", ("13026.3543", v)),
    "sysbench's tests": lambda v, i: changed(
        *[("sysbench_cpu", ("3563.22", v)), ("sysbench_memory", ("4898222.90", v))][i]),
    "tools": lambda v, i: changed(*[("wrk", ("9151.56", v)), ("hey", ("13026.3543", v))][i]),
    "keys with colons": lambda v, i: (
        f" \rget user:{i}: rps=0.0 (overall: -nan) avg_msec=-nan (overall: -nan)\r   \r"
        f"get user:{i}: {v} requests per second, p50=0.308 msec\n"),
    "timed commands": lambda v, i: f"./sort -k{i}  0.10s user 0.01s system 9% cpu {v} total\n",
    "Go's packages": lambda v, i: f"pkg: p{i}\nBenchmarkX-8 1 {v} ns/op\nPASS\n",
}


@pytest.mark.parametrize("kind", DIFFERENT_TESTS)
def test_different_tests_are_never_pooled(project, kind):
    def log(first, second):
        return "".join(DIFFERENT_TESTS[kind](f"{value + run}.0", i)
                       for i, value in enumerate((first, second)) for run in (-1, 0, 1))
    result = stats(project, before=log(100, 1000), after=log(125, 900))
    assert [(c["variant"], c["ratio"], c["n"]) for c in result.json["comparisons"]] == [
        ("after", pytest.approx(1.25), 3), ("after", pytest.approx(0.9), 3)]


@pytest.mark.parametrize("variants_outside", [True, False])
def test_labels_within_labels(project, variants_outside):
    values = {("master", "insert"): 100, ("patched", "insert"): 125,
              ("master", "scan"): 1000, ("patched", "scan"): 900}
    text, last = "", None
    for key in sorted(values, key=lambda key: key if variants_outside else key[::-1]):
        outer, inner = key if variants_outside else key[::-1]
        text += f"## {outer}\n" * (outer != last) + f"{inner}:\n"
        text += changed(PGBENCH[0], (PGBENCH[1], str(values[key]))) * 2
        last = outer
    assert {c["workload"]: c["ratio"] for c in stats(project, notes=text).json["comparisons"]} == {
        "insert": 1.25, "scan": 0.9}


def test_what_differs_only_between_files_is_compared_with_a_note(project):
    result = stats(project, a=record("pgbench_S"), b=changed("pgbench_S", ("simple", "prepared")))
    assert result.comparison() and "mode prepared" in result.notes("settings")
    result = stats(project, a="BenchmarkX-8 1 10 ns/op\n", b="BenchmarkX-16 1 8 ns/op\n")
    assert result.comparison()["ratio"] == 0.8 and "16 CPUs" in result.notes("settings")


def test_a_fixed_rate_is_a_setting(project):
    slow = changed("wrk_fixed", ("Latency    1.42ms", "Latency   14.20ms"))
    result = stats(project, "--better", "higher", before=record("wrk_fixed") * 3, after=slow * 3)
    got = result.comparison()
    assert (got["metric"], got["ratio"], got["verdict"]) == ("latency", pytest.approx(10), "worse")
    assert "requests" not in [c["metric"] for c in result.json["secondary"]]
    both = record("wrk_fixed") + changed("wrk_fixed", ("3996.40", "8000.10"))
    assert len(stats(project, before=both, after=both).json["comparisons"]) == 2


def test_judge_chooses_among_what_a_log_holds(project):
    files = {"before": record("wrk_latency") * 3,
             "after": changed("wrk_latency", ("373.00us", "746.00us")) * 3}
    result = stats(project, "--judge", "p99", "--fail-if-slower", "50%", status=1, **files)
    assert result.comparison(metric="p99")["ratio"] == pytest.approx(2)
    assert result.comparison(section="secondary", metric="requests")["ratio"] == 1
    assert "no p95" in stats(project, "--judge", "p95", status=2, **files).err


def test_gos_log_lines_and_units(project):
    def log(value):
        return "Unit score assume=nothing better=higher\n" + "".join(
            f"BenchmarkX-8 1 {value} score\n--- BENCH: BenchmarkX-8\n    x_test.go:3: filled {i}\n"
            f"        size: {i}\n" for i in range(3))
    got = stats(project, before=log(4), after=log(5)).comparison()
    assert (got["ratio"], got["n"], got["better"]) == (1.25, 3, "higher")


def test_json_as_google_benchmark_and_people_write_it(project):
    text = changed("google-benchmark_json", ('"threads": 1,', '"threads": 1, "threads": -inf,'))
    fenced = f"Timings:\n```json\n{text}```\nand again\n```\n{text}```\n"
    assert stats(project, a=fenced, b=text * 2).comparison(case="spin/8")["n"] == 2
    assert "not valid JSON" in stats(project, a=text + text[:300], status=2).err
    twice = '{"a": {"latency": {"value": 1}}, "a": {"latency": {"value": 2}}}'
    assert "duplicate" in stats(project, a=twice, status=2).err
    big = json.dumps({"results": [{"command": "a", "times": [1] * 4000000}]})
    assert "limit of" in stats(project, a=big, status=2).err


def test_a_benchmark_may_be_named_like_an_aggregate(project):
    text = "Benchmark  Time  CPU  Iterations\nvector_mean  5.0 ns  5.0 ns  1000\n"
    assert stats(project, a=text, b=text).comparison(case="vector_mean")


@pytest.mark.parametrize("slip", ["Caf\u00e9", "caf\u00e9.", "cafe\u0301", "\uff43af\u00e9"])
def test_names_that_differ_only_by_a_slip_are_refused(project, slip):
    said = stats(project, a=f"variant,time\ncaf\u00e9,1.5\n{slip},1.6\nnew,1.4\n", status=2).err
    assert "a:3:" in said and "capitals" in said
    assert stats(project, a="variant,time\ngcc -Os,1.5\ngcc -OS,1.6\n").comparison()


def test_a_comment_that_two_files_share_names_nothing(project):
    found = stats(project, a="# from the old box\n1.5\n1.6\n", b="# from the old box\n1.2\n1.3\n")
    assert found.comparison(variant="b")["workload"] == "data"


def test_a_mail_with_a_tools_output_and_a_table(project):
    runs = [changed(PGBENCH[0], (PGBENCH[1], value)) * 2 for value in ("100", "125")]
    result = stats(project, mail="Hi,\n\nmaster:\n\n{}\npatched:\n\n{}\n".format(*runs)
                   + "Load time (s):\nmaster: 9.5 10.5\npatched: 7.5 8.5\n\nThanks\n")
    assert [(c["variant"], c["ratio"], c["better"]) for c in result.json["comparisons"]] == [
        ("patched", 1.25, "higher"), ("patched", 0.8, "lower")]
