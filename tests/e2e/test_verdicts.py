"""The statistics against SciPy, and the rules that turn them into verdicts."""
import os
import pty
import subprocess

import numpy as np
import pytest
from scipy import stats

from harness import BUILDOFF, COST, DATA, ENVIRONMENT


def replay(project, columns, workloads=None, **measure):
    """A study whose variants print the given values in turn, after one for the warm-up."""
    workloads = workloads or {"w": columns}
    project.write({f"{workload}-{name}": "".join(f"cost {v!r}\n" for v in [1, *map(float, values)])
                   for workload, table in workloads.items() for name, values in table.items()})
    first = next(iter(workloads.values()))
    return project.study(
        {name: {"env": {"V": name}} for name in first}, build="true",
        workloads={w: {"run": f'echo >>"$DATA/n"; sed -n "$(wc -l <"$DATA/n")p" {w}-$V',
                       "metric": COST} for w in workloads},
        measure={"rounds": len(first["a"]), **measure})


def noisy(level, n, noise, seed):
    return level * np.exp(np.random.default_rng(seed).normal(0, noise, n))


@pytest.mark.parametrize("n", [2, 4, 5, 13, 30])
def test_the_estimate_matches_scipy(project, n):
    columns = {name: noisy(level, n, 0.02, seed)
               for seed, (name, level) in enumerate({"a": 100, "b": 97, "c": 101}.items())}
    result = replay(project, columns).run()
    p = []
    for name in "bc":
        d = np.log(columns[name] / columns["a"])
        kept = n - 2 * (n // 5)
        winsorised = np.asarray(stats.mstats.winsorize(d, limits=0.2))
        error = np.sqrt(winsorised.var() * n / (kept * (kept - 1)))
        centre = stats.trim_mean(d, 0.2)
        p.append(2 * stats.t.sf(abs(centre) / error, kept - 1))
        got = result.comparison(name)
        assert [got["ratio"], got["low"], got["high"]] == pytest.approx(
            np.exp([centre, *stats.t.interval(0.95, kept - 1, centre, error)]))
        assert (got["p"], got["n"]) == (pytest.approx(p[-1]), n)
    holm = [min(1, 2 * min(p)), min(1, max(2 * min(p), max(p)))]
    assert sorted(c["p_adjusted"] for c in result.json["comparisons"]) == pytest.approx(holm)
    a, summary = columns["a"], result.json["measurements"][0]
    assert [summary[k] for k in ("value", "sd", "min", "max")] == pytest.approx(
        [a.mean(), a.std(ddof=1), a.min(), a.max()])


def four_verdicts(project):
    return replay(project, {"a": [100] * 10, "b": noisy(90, 10, 0.01, 1),
                            "c": noisy(110, 10, 0.01, 2), "d": noisy(100.5, 10, 0.001, 3),
                            "e": [90, 110] * 5})


def test_the_four_verdicts_and_the_gate(project):
    result = four_verdicts(project).run()
    assert [c["verdict"] for c in result.json["comparisons"]] == [
        "better", "worse", "same", "unclear"]
    assert "e on w" in result.notes("unclear") and "e on w" in result.notes("noisy")
    project.buildoff("report", "--fail-if-slower", "5%", status=1)
    project.buildoff("report", "--fail-if-slower", "10%")
    assert project.run("--margin", "0%").comparison("d")["verdict"] == "worse"


def test_a_larger_gain_without_a_verdict_is_not_hidden(project):
    noisy = 70 * np.exp(0.19 * np.array([-1, -1, 1, 1]) - 0.05)
    replay(project, {"a": [100] * 4, "b": [90, 90.1, 89.9, 90], "c": noisy, "d": noisy * 1.01})
    result = project.run()
    assert result.json["answer"].startswith("b is faster than a")
    assert "c may gain more" in result.json["answer"]
    assert result.comparison("c")["high"] < 1 and "c on w" in result.notes("many-comparisons")


def test_the_text_is_plain_and_narrow(project):
    text = four_verdicts(project).buildoff("run").out
    assert text.startswith("c is slower than a") and "b is faster" in text[:100]
    assert text.isascii() and "\033" not in text and "\t" not in text
    assert all(len(line) <= 80 and line == line.rstrip() for line in text.splitlines())
    assert all(word in text for word in ("95% interval", "slower", "same", "unclear", "Seed"))


@pytest.mark.parametrize("no_color", ["", "1"])
def test_a_terminal_gets_colour_and_live_progress(project, no_color):
    four_verdicts(project)
    reader, writer = pty.openpty()
    process = subprocess.Popen([BUILDOFF, "run"], cwd=project.path, stdout=writer, stderr=writer,
                               env={**ENVIRONMENT, "TERM": "xterm", "NO_COLOR": no_color})
    os.close(writer)
    shown = b""
    with open(reader, "rb", buffering=0) as terminal, pytest.raises(OSError):
        while True:
            shown += terminal.read(4096)
    assert process.wait() == 0 and b" left\r " in shown
    assert (b"\033[" in shown) == (not no_color)


def test_who_is_compared_with_whom(project):
    def pairs(*arguments):
        return [c["variant"] + c["baseline"] for c in project.run(*arguments).json["comparisons"]]

    project.study({"a": {}, "b": {}, "c": {"against": "b"}, "d": {"like": "c"}},
                  {"run": "echo cost 1", "metric": COST}, build="true")
    assert pairs() == ["ba", "cb", "da"]
    assert pairs("--baseline", "d") == ["ad", "bd", "cd"]
    assert pairs("--variant", "d") == ["da"]
    assert len(pairs("--all-pairs")) == 6


def test_one_round_allows_no_verdict(project):
    comparison = replay(project, {"a": [100], "b": [50]}).run().comparison()
    assert [comparison[k] for k in ("low", "high", "p", "verdict")] == [None, None, None, "unclear"]


def test_rare_slow_runs_that_trimming_hides_are_mentioned(project):
    slow = noisy(100, 20, 0.001, 1) * np.tile([1] * 9 + [3], 2)
    assert "b on w" in replay(project, {"a": [100] * 20, "b": slow}).run().notes("outliers")


def test_bencher_gets_the_change_of_the_verdict_and_no_negative_time(project):
    store = DATA / "stores/version-1-lockstep.jsonl"
    report = project.buildoff("report", store, "--format", "json").json
    values = [each["latency"] for each in
              project.buildoff("report", store, "--format", "bmf").json.values()]
    assert all(0 < each["lower_value"] < each["value"] < each["upper_value"] for each in values)
    for each, comparison in zip(values[1:], report["comparisons"], strict=True):
        assert each["value"] / values[0]["value"] == pytest.approx(comparison["ratio"])
        assert comparison["value"] / comparison["baseline_value"] == pytest.approx(
            comparison["ratio"])


def test_auto_spends_its_rounds_where_the_verdict_is_open(project):
    replay(project, None, rounds="auto", workloads={
        "quiet": {"a": [100] * 400, "b": noisy(80, 400, 0.001, 1)},
        "loud": {"a": [100] * 400, "b": noisy(100, 400, 0.015, 2)}})
    result = project.run()
    quiet, loud = result.json["comparisons"]
    assert quiet["n"] <= 45 and 30 <= loud["n"] < 400
    assert (loud["high"] - loud["low"]) / 2 < 0.0051
    assert project.run().json["comparisons"] == [quiet, loud]
    overall = result.json["overall"][0]
    assert overall["ratio"] == pytest.approx(stats.gmean([quiet["ratio"], loud["ratio"]]))
    assert overall["worst"]["workload"] == "loud"


def test_the_budget_ends_a_run_and_rerunning_adds_nothing(project):
    project.script_study({"run": "sleep 0.05"}, measure={"budget": "1s", "precision": "0%"})
    first = project.run().comparison()
    assert first["n"] <= 10 and project.run().comparison() == first


def test_asking_again_costs_significance(project):
    replay(project, {"a": [100] * 8, "b": noisy(98, 8, 0.01, 1)})
    first = project.run().comparison()
    again = project.run("--fresh")
    assert again.comparison()["p_adjusted"] == pytest.approx(2 * first["p_adjusted"])
    assert "2 times" in again.notes("repeated") and len(project.records("sample")) == 32


def test_a_variant_is_not_compared_with_another_when_its_own_baseline_fails(project):
    project.study({"a": {}, "b": {"cc": "gcc-0"}, "c": {"against": "b"}}, {"run": "true"},
                  build="true")
    result = project.run(status=3)
    assert result.json["comparisons"] == [] and "c was to be" in result.notes("baseline-failed")
