"""`buildoff stats`: published results, and files as people really save them."""
import json
import random

import numpy as np
import pytest
from scipy import stats as scipy_stats

from harness import DATA

OLD, NEW = [1250.5, 1248.25, 1261.75, 1255.0], [1190.5, 1201.25, 1195.75]


def stats(project, *arguments, **options):
    return project.buildoff("stats", "--format", "json", *arguments, **options)


def read(project, text, *arguments, **options):
    (project.path / "data.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return stats(project, "data.txt", *arguments, **options)


@pytest.mark.parametrize("name, baseline, variant, ratio, low, high, p, verdict", [
    ("proton-seconds", "unchanged", "lto", 0.97106, 0.96175, 0.98044, 2.71e-8, "better"),
    ("proton-seconds", "unchanged", "inlined", 0.94533, 0.93639, 0.95434, 2.81e-20, "better"),
    ("proton-seconds", "unchanged", "lto+inlined", 0.95017, 0.94129, 0.95910, 2.47e-18, "better"),
    ("proton-seconds", "inlined", "lto+inlined", 1.00511, 0.99447, 1.01587, 0.344, "unclear"),
    ("palloc-tps", "before", "after", 1.00124, 0.99845, 1.00405, 0.342, "same"),
    ("cold-tpch-ms", "master", "patched", 0.98597, 0.98175, 0.99023, 0.00138, "better"),
    ("cold-pgbench-tps", "master", "patched", 1.09945, 1.05205, 1.14877, 0.00424, "better"),
])
def test_published_results(project, name, baseline, variant, ratio, low, high, p, verdict):
    got = stats(project, DATA / f"published/{name}.csv", "--baseline", baseline).comparison(variant)
    assert [got["ratio"], got["low"], got["high"]] == pytest.approx([ratio, low, high], abs=1e-5)
    assert got["p"] == pytest.approx(p, rel=0.005, abs=0)
    assert (got["verdict"], got["design"], got["layouts"]) == (verdict, "unpaired", 1)


def test_one_value_a_cell_gives_percentages_and_no_verdict(project):
    arguments = [DATA / "published/postgres-flags.csv", "--by", "clients", "--better", "higher"]
    result = stats(project, *arguments)
    for clients, ratio in (("1", 0.87640), ("16", 1.16115)):
        got = result.comparison("lto+pgo", params={"clients": clients})
        assert got["ratio"] == pytest.approx(ratio, abs=1e-5)
        assert (got["low"], got["p"], got["verdict"]) == (None, None, "unclear")
    assert "allows no verdict" in result.notes("one-sample") and not result.notes("crossover")
    text = project.buildoff("stats", *arguments).out
    assert "-12.4%" in text and "+16.1%" in text


def wide(separator, form=str, heading=("old", "new")):
    rows = [heading, *((form(a), form(b) if b else "") for a, b in zip(OLD, [*NEW, None]))]
    return "".join(separator.join(row) + "\n" for row in rows)


def german(value):
    return f"{value:,}".replace(",", "_").replace(".", ",").replace("_", ".")


def lines(values, form="{}"):
    return "".join(form.format(value) + "\n" for value in values)


LONG = lines(OLD, "old,{}") + lines(NEW, "new,{}")
SHAPES = {
    "commas": wide(","),
    "tabs": wide("\t"),
    "spaces": wide(" "),
    "aligned": wide("", lambda v: f"{v:>12}", (f"{'old':>12}", f"{'new':>12}")),
    "semicolons, decimal commas": wide(";", lambda v: str(v).replace(".", ",")),
    "spaces, decimal commas": wide(" ", lambda v: str(v).replace(".", ",")),
    "german thousands": wide(";", german),
    "quoted thousands": wide(",", lambda v: f'"{v:,}"'),
    "french thousands": wide(";", lambda v: german(v).replace(".", "\u202f")),
    "scientific": wide(", ", lambda v: f"{v:.6e}"),
    "mixed units": wide(",", lambda v: f"{v / 1000} s" if v % 1 == 0.25 else f"{v}ms"),
    "units after spaces": wide("  ", lambda v: f"{v} ms"),
    "units in headings": wide(",", heading=("old (ms)", "new [ms]")),
    "utf-16": wide("\t").replace("\n", "\r\n").encode("utf-16"),
    "bom": wide(",").encode("utf-8-sig"),
    "titles and blanks": "Results of 3 May,,\nCPUs,8\n\n" + wide(",").replace("\n", ",\n,,\n"),
    "run numbers and a mean": "run,old,new\n" + "".join(
        f"{i},{row}\n" for i, row in enumerate(wide(",").splitlines()[1:])) + "mean,1253.9,1195.8",
    "markdown": "Hi,\n\n| old | new |\n|---|--:|\n" + lines(
        wide(" | ", lambda v: f"**{v}**").splitlines()[1:], "| {} |") + "\nThanks for 2 reviews",
    "long": "variant,value\n" + LONG,
    "long, no heading": LONG,
    "long, spaces": "build time\n" + LONG.replace(",", " "),
    "long, units": "build;time;unit\n" + LONG.replace(",", ";").replace("\n", ";ms\n"),
    "rows": f"old: {', '.join(map(str, OLD))}\nnew: {', '.join(map(str, NEW))}\n",
    "runs across": "build,run 1,run 2,run 3,run 4\n" + "".join(
        f"{name},{','.join(map(str, values))}\n" for name, values in (("old", OLD), ("new", NEW))),
    "mail": "On 5 May 2020, someone wrote:\n> I ran it 4 times, see below.\n>\n> old:\n"
            + lines(OLD, "> > {}") + ">\n> new:\n" + lines(NEW, "> {}") + "\nLooks good to me.\n",
    "pull request": "Faster!\n### old\n```\n" + lines(OLD) + "```\n### new\n" + lines(NEW)
                    + "\n+1\n-- \nTel: 555 123\n",
    "wrapped": "Setup:\nCPUs: 8\n\nI get:\nold: {} {} {}\n{}\n".format(*OLD)
               + "and with it:\nnew: {} / {} / {} (avg 1195.8)\n".format(*NEW),
    "remarks": "old\n" + lines(OLD, "{} # warm") + "new\n" + lines(NEW, "{} (second try)"),
    "a missing first value": "variant, tps\nold, n/a\n" + LONG.replace(",", ", "),
    "a row of units": wide(",").replace("\n", "\nms,ms\n", 1),
    "go under labels": "old:\n" + lines(OLD, "BenchmarkX 1 {} ns/op")
                       + "new:\n" + lines(NEW, "BenchmarkX 1 {} ns/op"),
    "summary in rows": f",old,new\nmean,{np.mean(OLD)},{np.mean(NEW)}\n"
                       f"sd,{np.std(OLD, ddof=1)},{np.std(NEW, ddof=1)}\nn,4,3\n",
    "commented numbers": f"old:\n#{' '.join(map(str, OLD))}\nnew:\n# {' '.join(map(str, NEW))}\n",
    "pgbench in mail": "old:\n" + lines(OLD, "tps = {} (without initial connection time)")
                       + "\nnew:\n" + lines(NEW, "tps = {} (without initial connection time)"),
    "hyperfine": json.dumps({"results": [{"command": "old", "times": OLD, "stddev": None},
                                         {"command": "new", "times": NEW}]}),
    "go": "note: old\n" + lines(OLD, "BenchmarkX-8 10 {} ns/op 5 B/op")
          + "note: new\n" + lines(NEW, "BenchmarkX-8\t10\t{} ns/op\t5 B/op"),
    "google": json.dumps({"benchmarks": [
        *({"name": "old", "real_time": v, "time_unit": "us", "x": float("nan")} for v in OLD),
        {"name": "old_mean", "run_type": "aggregate", "real_time": 1},
        {"name": "new", "error_occurred": True, "real_time": 0},
        *({"name": "new", "real_time": v / 1000, "time_unit": "ms"} for v in NEW)]}),
    "summary": "name,mean,stddev,n\n" + "".join(
        f"{name},{np.mean(v)},{np.std(v, ddof=1)},{len(v)}\n"
        for name, v in (("old", OLD), ("new", NEW))),
}


def assert_is_old_against_new(result):
    got = result.comparison("new", baseline="old")
    assert got["ratio"] == pytest.approx(np.mean(NEW) / np.mean(OLD))
    assert got["p"] == pytest.approx(scipy_stats.ttest_ind(OLD, NEW, equal_var=False).pvalue)
    assert result.value("old") == pytest.approx(np.mean(OLD))
    assert [m["n"] for m in result.json["measurements"]] == [4, 3]
    assert result.notes("unpaired") and result.notes("one-layout")


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_result(project, shape):
    assert_is_old_against_new(read(project, SHAPES[shape]))


@pytest.mark.parametrize("write", [
    lambda values: "# a comment\n# 12\n" + lines(values, "{}\t"),
    lambda values: "time\n" + lines(values).replace(".", ","),
    lambda values: lines(values).replace(".", ","),
    lambda values: lines(values, "{:,}"),
    lambda values: lines(values, "BenchmarkX 1 {} ns/op"),
    lambda values: json.dumps({"results": [{"command": str(len(values)), "times": values}]}),
    lambda values: "SELECT 1;\n" + lines(values, "Time: {:.3f} ms (00:01,250)").replace(".", ","),
    lambda values: "".join((DATA / "tools/wrk.stdout").read_text().replace("9151.56", str(v))
                           for v in values),
    lambda values: "".join((DATA / "tools/ab.stdout").read_text().replace("2572.52", str(v))
                           for v in values),
    lambda values: "".join((DATA / "tools/sysbench_oltp.stdout").read_text().replace(
        "3086.67", str(v)) for v in values),
])
def test_a_before_and_an_after_file(project, write):
    project.write({"old.txt": write(OLD), "new.log": write(NEW)})
    assert_is_old_against_new(stats(project, "old.txt", "new.log"))


def test_standard_input(project):
    assert_is_old_against_new(stats(project, "-", input=wide(",")))


@pytest.mark.parametrize("text, place, cause, option, mean", [
    ("a;b\n1,234;1,300\n", 2, "--decimal", ["--decimal", "comma"], 1.234),
    ("a;b\n1,234;1,300\n", 2, "--decimal", ["--decimal", "point"], 1234),
    ("12,5\n13,5\n", 1, "--separator", ["--separator", "none"], 13),
    ("12,5\n13,5\n", 1, "--separator", ["--separator", "comma"], 12.5),
    ("variant,size,tps\na,1,5\nb,1,6\n", 1, "--by", ["--by", "size"], 5),
    ("rows,a,b\n10,1,2\n100,3,4\n1000,5,6\n", 1, "--by", ["--by", "rows"], 1),
    ("variant,user,real\na,1,5\nb,1,6\n", 1, "--value", ["--value", "real"], 5),
])
def test_what_is_ambiguous_names_the_option_that_settles_it(
        project, text, place, cause, option, mean):
    error = read(project, text, status=2).err
    assert f"data.txt:{place}:" in error and cause in error
    assert read(project, text, *option).json["measurements"][0]["value"] == pytest.approx(mean)


@pytest.mark.parametrize("text, line", [
    ("a,b\n1.5,2.5\n1.5,2.5x\n1.5,2.5\n", 3), ("1.5\n2.5\n3.O\n4.5\n", 3),
    ("1.5\n2.5\noops\n4.5\n", 3), ("a,b\n1.5,2.5\nbad,bad\n1.5,2.5\n", 3),
    ("a,b\n1.5,2.5\n1.5,2.5,3.5\n", 3), ("a,b\n1 ms,2 ms\n1,2\n", 3), ("a,b\n1.5,-2\n", 2),
    ("a,a\n1.5,2.5\n", 1), ("name,mean,sd\na,1.5,0.1\n", 1), ("", 1), ('{"results": [\n}', 2),
    ("a:\n1.5\ntimeout\n1.6\nb:\n1.7\n", 3), (b"\0\0\1\2\xff", 1),
    ((DATA / "tools/wrk_fail_404.stdout").read_text(), 7),
])
def test_a_bad_value_is_an_error_with_its_line(project, text, line):
    assert f"data.txt:{line}:" in read(project, text, status=2).err


def test_runs_at_different_client_counts_are_never_pooled(project):
    log = (DATA / "tools/pgbench_S.stdout").read_text()
    both = log + log.replace("clients: 2", "clients: 8")
    result = stats(project.write({"a": both * 2, "b": both * 2}), "a", "b")
    assert [(c["params"], c["n"], c["better"]) for c in result.json["comparisons"]] == [
        ({"clients": "2"}, 2, "higher"), ({"clients": "8"}, 2, "higher")]


def test_each_test_of_redis_benchmark_is_a_workload(project):
    result = stats(project, DATA / "tools/redis_q.stdout", DATA / "tools/redis_csv.stdout",
                   DATA / "tools/redis_default.stdout")
    assert [(m["workload"], m["value"]) for m in result.json["measurements"]] == [
        ("SET", 64239.83), ("SET", 65502.18), ("SET", 49916.8),
        ("GET", 61855.67), ("GET", 63965.88), ("GET", 62240.66)]


def test_hyperfines_parameters_and_failed_runs(project):
    result = read(project, json.dumps({"results": [
        {"command": f"{program} -j {n}", "parameters": {"n": n}, "times": [1, 2, 0.001],
         "exit_codes": [0, 0, 1]} for n in "14" for program in ("make1", "ninja")]}))
    assert result.comparison("ninja -j {n}", params={"n": "4"})["baseline"] == "make1 -j {n}"
    assert result.value("ninja -j {n}") == 1.5 and result.notes("failed-runs")


def test_pairing_cancels_the_drift_that_is_otherwise_a_warning(project):
    text = "a,b\n" + "".join(f"{100 + 5 * i},{(100 + 5 * i) * 0.97 + i % 2 / 10}\n"
                             for i in range(12))
    unpaired, paired = read(project, text), read(project, text, "--paired")
    assert unpaired.comparison()["verdict"] == "unclear" and unpaired.notes("drift")
    assert paired.comparison()["verdict"] == "better" and not paired.notes("unpaired")
    assert "in every row" in read(project, LONG, "--paired", status=2).err


def test_damaged_files_never_crash_it(project):
    dice = random.Random(1)
    for text in [shape for shape in SHAPES.values() if isinstance(shape, str)] * 3:
        for _ in range(4):
            at = dice.randrange(len(text))
            text = text[:at] + dice.choice(['"', ",", "\n", "|", " ", "#", ":", "x", "9e99", ""]) \
                + text[at + dice.randrange(4):]
        (project.path / "data.txt").write_text(text)
        assert project.start("stats", "data.txt", "--format", "html").wait() in (0, 2), text
