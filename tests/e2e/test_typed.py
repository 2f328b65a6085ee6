"""`buildoff stats` on tables and lists as people type them, alone and in mails."""
import pytest

HIGHER, LOWER = "higher", "lower"


def stats(project, files, *arguments, **options):
    files = files if isinstance(files, dict) else {"data.txt": files}
    for name, text in files.items():
        (project.path / name).write_text(text)
    return project.buildoff("stats", "--format", "json", *files, *arguments, **options)


def assert_compares(result, expected, baseline="master", variant="patched"):
    """`expected` maps each workload to its ratio, direction and number of values."""
    found = result.json["comparisons"]
    assert {(c["baseline"], c["variant"]) for c in found} == {(baseline, variant)}
    assert [(" ".join([c["workload"], *c["params"].values()]), c["ratio"], c["better"], c["n"])
            for c in found] == [(name, pytest.approx(ratio), better, n)
                                for name, (ratio, better, n) in expected.items()]


def lines(form, *values):
    return "".join(form.format(value) + "\n" for value in values)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("heading, names", [
    (('"master\n(gcc 12)"', '"patched\n(gcc 12)"'), ("master (gcc 12)", "patched (gcc 12)")),
    (("master", '"the\n""new""\none"'), ("master", 'the "new" one')),
    (('"master\n(ms)"', '"patched\n(ms)"'), ("master", "patched")),
])
def test_a_quoted_field_may_hold_line_breaks(project, separator, heading, names):
    text = lines("{}", *map(separator.join, [heading, ("9.5", "7.5"), ("10.5", "8.5")]))
    result = stats(project, text)
    assert_compares(result, {"data": (0.8, LOWER, 2)}, *names)
    assert not result.notes("lines") and not result.notes("skipped")
    line = text.count("\n") + 1
    assert f"data.txt:{line}:" in stats(project, f"{text}1.5{separator}2.5y\n", status=2).err


@pytest.mark.parametrize("separator", [",", ";", "\t", "  ", " | "])
@pytest.mark.parametrize("error", [
    "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#N/A", "#WERT!", "Err:502"])
def test_a_spreadsheets_error_is_a_missing_value(project, separator, error):
    rows = [("master", "patched"), (error, "7.0"), ("9.5", error), (error, "9.0"), ("10.5", "8.0")]
    result = stats(project, lines("{}", *map(separator.join, rows)))
    assert [(m["value"], m["n"]) for m in result.json["measurements"]] == [(10, 2), (8, 3)]
    assert error in result.notes("skipped")


@pytest.mark.parametrize("text", [
    "master: 41.2 ± 0.35\npatched: 33.1 ± 2.8\n",
    "master  41.2±0.35\npatched 33.1±2.8\n",
    "master: 41.2 +/- 0.35 s\npatched: 33.1 +/- 2.8 s\n",
    "master: 41.2 s +- 350 ms\npatched: 33.1 s +- 2.8 s\n",
    "master: 41.2 (0.35)\npatched: 33.1 (2.8)\n",
    "master: 41.2 ± 1%\npatched: 33.1 ± 8%\n",
    "master,patched\n41.2 ± 0.35,33.1 ± 2.8\n",
    "| build | time |\n|--|--|\n| master | 41.2 (0.35) |\n| patched | 33.1 (2.8) |\n",
    "         min   avg   max\nmaster   40.9  41.2  41.9\npatched  31.0  33.1  36.2\n",
    "master,master sd,patched,patched sd\n41.2,0.35,33.1,2.8\n",
])
def test_a_mean_without_its_sd_and_n_is_one_value(project, text):
    result = stats(project, text)
    assert_compares(result, {"data": (33.1 / 41.2, LOWER, 1)})
    assert result.notes("skipped")


@pytest.mark.parametrize("form, better", [
    ("Ops/sec: {}", HIGHER), ("TPS : {}", HIGHER), ("Requests/sec:  {}", HIGHER),
    ("QPS={}", HIGHER), ("MB/s {}", HIGHER), ("Throughput: {}", HIGHER), ("tps = {}", HIGHER),
    ("requests per second: {}", HIGHER), ("ops_per_sec = {}", HIGHER), ("read IOPS: {}", HIGHER),
    ("Transfer/sec: {}MB", HIGHER), ("speed: {} MB/s", HIGHER), ("Run 1: {} tps", HIGHER),
    ("Latency: {}", LOWER), ("latency average = {} ms", LOWER), ("Time per request: {}", LOWER),
    ("ns/op: {}", LOWER), ("Elapsed (s): {}", LOWER),
])
def test_a_label_that_names_a_measure_gives_the_direction(project, form, better):
    old, new = lines(form, 990.5, 1009.5), lines(form, 1240, 1260)
    for files in ({"master.txt": old, "patched.txt": new}, f"master:\n{old}\npatched:\n{new}"):
        result = stats(project, files)
        got = result.comparison("patched", baseline="master")
        assert (got["ratio"], got["better"], got["n"]) == (1.25, better, 2)
        assert not result.notes("direction")


@pytest.mark.parametrize("run", [
    "tps = {0}00\nLatency: {0} ms\n", "tps = {0}00\nLatency: {0} ms\nLatency stddev: 0.{0} ms",
    "tps: {0}00\nerrors: 0\nLatency: {0} ms"])
def test_each_measure_of_a_run_is_compared_by_itself(project, run):
    old, new = lines(run, 39, 41), lines(run, 49, 51)
    for files in ({"master": old, "patched": new}, f"master:\n{old}patched:\n{new}"):
        result = stats(project, files)
        assert_compares(result, {"tps": (1.25, HIGHER, 2), "Latency": (1.25, LOWER, 2)})
        assert result.comparison(workload="tps")["unit"] == "tx/s"


def test_rows_or_columns_of_different_measures(project):
    for text in ("           master  patched\ntps        100     125\nlatency    10.0    8.0\n",
                 "           tps  latency\nmaster     100  10.0\npatched    125  8.0\n"):
        assert_compares(stats(project, text),
                        {"tps": (1.25, HIGHER, 1), "latency": (0.8, LOWER, 1)})


VALUES = {("insert", "master"): (9.5, 10.5), ("insert", "patched"): (7.5, 8.5),
          ("scan", "master"): (99.5, 100.5), ("scan", "patched"): (109.5, 110.5)}
TWO_TESTS = {"insert": (0.8, LOWER, 2), "scan": (1.1, LOWER, 2)}
NESTINGS = [
    ("{}:\n", "{}:\n{}\n{}\n"), ("\n{}\n", "  {}\n    {}\n    {}\n"), ("{}:\n", "{}: {} {}\n"),
    ("## {}\n", "### {}\n```\n{}\n{}\n```\n"), ("# {}\n", "{}: {}, {}\n"),
    ("=== {} ===\n", "{}:\nrun 1: {} s\nrun 2: {} s\n"), ("**{}**\n", "- {}: {} / {}\n"),
    ("{}:\n", "{0} = {1} ms\n{0} = {2} ms\n"), ("{}:\n", "{}:\ntime: {}\ntime: {}\n"),
    ("\n{}\nname,time\n", "{0},{1}\n{0},{2}\n"),
]


@pytest.mark.parametrize("outer, inner", NESTINGS)
@pytest.mark.parametrize("step", [1, -1], ids=["tests outside", "variants outside"])
def test_nested_labels_keep_tests_apart(project, outer, inner, step):
    firsts, seconds = [("insert", "scan"), ("master", "patched")][::step]
    assert_compares(stats(project, "".join(
        outer.format(a) + "".join(inner.format(b, *VALUES[(a, b)[::step]]) for b in seconds)
        for a in firsts)), TWO_TESTS)


@pytest.mark.parametrize("form", [form for _, form in NESTINGS[:-1]])
def test_a_before_and_an_after_file_may_hold_several_tests(project, form):
    assert_compares(stats(project, {
        variant: "".join(form.format(test, *VALUES[test, variant]) for test in TWO_TESTS)
        for variant in ("master", "patched")}), TWO_TESTS)


@pytest.mark.parametrize("setting", [
    "clients: {}", "threads = {}", "{} clients", "-j{}"])
def test_runs_under_different_settings_are_never_pooled(project, setting):
    result = stats(project, {name: "".join(
        lines(setting, count) + lines("QPS: {}", 99 * count * gain, 101 * count * gain)
        for count, gain in zip((1, 8), gains))
        for name, gains in (("master", (1, 1)), ("patched", (2, 3)))})
    assert_compares(result, {setting.format(1): (2, HIGHER, 2), setting.format(8): (3, HIGHER, 2)})


@pytest.mark.parametrize("form", [
    "{:10}{:>12}{:>12}{:>12}", "{},{},{},{}", "| {} | {} | {} | {} |", "{}\t{}\t{}\t{}"])
@pytest.mark.parametrize("settings", [
    ("-c 1", "-c 8", "-c 32"), ("1 client", "8 clients", "32 clients"), ("-j1", "-j4", "-j16"),
    ("t=1", "t=8", "t=32"), ("4k", "64k", "1M"), ("1", "8", "32"), ("insert", "scan", "join")])
def test_a_row_for_each_variant_under_settings(project, form, settings):
    rows = [("", *settings), ("master", 1000, 1100, 1200), ("patched", 1250, 1210, 1080)]
    result = stats(project, "tps:\n" + "".join(form.format(*row) + "\n" for row in rows))
    assert_compares(result, {name: (ratio, HIGHER, 1)
                             for name, ratio in zip(settings, (1.25, 1.1, 0.9))})


@pytest.mark.parametrize("text", [
    "test \xa0 master \xa0patched\ninsert\xa09.5 \xa0 \x1b[32m7.5\x1b[0m\ninsert 10.5 \xa0 8.5\n"
    "scan \xa0 99.5 \xa0 109.5\nscan \xa0 100.5 \xa0110.5\n",
    "┌────────┬────────┬─────────┐\n│ test   │ master │ patched │\n├────────┼────────┼─────────┤\n"
    "│ insert │ 9.5 │ 7.5 │\n│ insert │ 10.5 │ 8.5 │\n"
    "│ scan │ 99.5 │ 109.5 │\n│ scan │ 100.5 │ 110.5 │\n",
])
def test_other_ways_to_write_two_tests(project, text):
    assert_compares(stats(project, text), TWO_TESTS)


@pytest.mark.parametrize("heading, names", [
    ("threads  1  2", ("1", "2")), ("size  1024  4096", ("1024", "4096")),
    ("build  -c 1  -c 8", ("-c 1", "-c 8"))])
def test_a_heading_may_be_all_numbers(project, heading, names):
    assert_compares(stats(project, f"{heading}\nmaster   10.0  12.5\npatched  8.0   15.0\n"),
                    dict(zip(names, [(0.8, LOWER, 1), (1.2, LOWER, 1)])))


TABLE = "master  patched\n99      124\n101     126\n"


@pytest.mark.parametrize("first, second, directions", [
    ("Throughput (tps)\n\n{}", "Latency (ms)\n\n{}", (HIGHER, LOWER)),
    ("Latency:\n{}", "Requests/sec:\n{}", (LOWER, HIGHER)),
    ("Score (higher is better)\n{}", "Startup\n{}", (HIGHER, LOWER)),
    ("Startup\n{}", "Score\n(higher is better)\n{}", (LOWER, HIGHER)),
    ("Score\n{}(higher is better)\n", "Startup\n{}", (HIGHER, LOWER)),
    ("Startup\n{}", "Score\n{}(higher is better)\n", (LOWER, HIGHER)),
    ("Higher is better in all of these.\n\nRed\n{}", "Blue\n{}", (HIGHER, HIGHER)),
    ("Here is the throughput that I get:\n\n{}", "And this is the latency:\n\n{}", (HIGHER, LOWER)),
])
def test_each_table_has_its_own_direction(project, first, second, directions):
    result = stats(project, f"Hi,\n\n{first.format(TABLE)}\n{second.format(TABLE)}")
    assert [(c["ratio"], c["better"], c["n"]) for c in result.json["comparisons"]] == [
        (1.25, better, 2) for better in directions]


@pytest.mark.parametrize("text, line, remedy", [
    ("master: 41.2 0.35\npatched: 33.1 2.8\n", 1, "name mean sd n"),
    ("Mean and SD:\nmaster:\n41.2\n0.35\npatched:\n33.1\n2.8\n", 3, "name mean sd n"),
    ("min and max:\nmaster: 41.2 42.0\npatched: 33.1 34.0\n", 2, "name mean sd n"),
    ("master: 1210 8450 15200\npatched: 1512 9295 13680\n", 1, "-c 1"),
    ("With 8, 16 and 32 clients:\nmaster: 910 950 990\npatched: 920 960 999\n", 2, "-c 1"),
    ("master: 1210 (1 client)\nmaster: 8450 (8 clients)\n", 2, "a title"),
    ("master: 12.4 12.6 12.5\npatched: 9.9 1O.1 10.0\n", 2, "1O.1"),
    ("tps = 5210\ntps = failed\ntps = 5243\n", 2, "not a number"),
    ("test,clients,old,new\nscan,1,1.5,1.6\n,8,2.5,2.6\n", 3, "fill in"),
    ("master: 4.1 2.5\npatched: 3.3 2.8\n\n(the second number is the stddev)\n", 1, "mean sd n"),
    ("master 8 1.52 1.53\npatched 8 1.42 1.43\n", 1, "a line each"),
    ("master: 12 13\npatched: 9 10\n\nmaster: 120 130\npatched: 90 99\n", 4, "a title"),
    ("old  new\n5210  6490\n\nold  new\n3.8  3.1\n", 5, "a title"),
    ("tps:\nold: 51 52\nnew: 64 65\n\ntest  old  new\nload  3.8  3.1\n", 6, "--better"),
    ("rows = 1\nQPS: 99\nrows = 8\nQPS: 792\n", 1, "a setting"),
    ("Compression rate: see below\nQPS: 99, Latency: 39 ms\n", 2, "Latency"),
    ("This should help throughput.\n\n" + TABLE, 4, "--better"),
    (f"Red\n{TABLE}\nBlue\n{TABLE}\nHigher is better.\n", 3, "--better"),
])
def test_what_would_be_a_guess_is_refused(project, text, line, remedy):
    error = stats(project, text, status=2).err
    assert f"data.txt:{line}:" in error and remedy in error


THREAD = """\
From: A. Hacker <a@example.org>
Date: Tue, 5 May 2020 10:15:02 +0200
Subject: Re: [PATCH v3 2/4] Batch 64 inserts
Message-ID: <20200505.1234@example.org>

On Mon, May 4, 2020 at 9:12 PM B. Reviewer wrote:
> Could you try it with 8 clients? I saw about 3.5% on version 12.2
> and 2 sockets.

Sure. The machine has 16 cores, and runs Linux 5.4

shared_buffers = 8GB
max_connections = 200

Throughput (tps):

| clients | master | patched | change |
|--------:|-------:|--------:|-------:|
|       1 |  1,000.0 | 1,250.0 | +25% |
|       8 |  8,000.0 | 8,800.0 | +10% |

Load time (s):

          master   patched
  small      9.5       7.6
  large    100.0     110.0

Recovery:
master: 9.5 s, 10.5 s
patched: 4.5 s, 5.5 s

---
 src/heap.c | 12 ++++++++----
 src/heap.h |  2 +-
 2 files changed, 9 insertions(+), 5 deletions(-)

diff --git a/src/heap.c b/src/heap.c
index 1234567..89abcde 100644
--- a/src/heap.c
+++ b/src/heap.c
@@ -10,4 +10,4 @@ static int sizes[] = {
 master: 1 2 3
-16
+64
 128
 256
""" + "-- \nA. Hacker\n+1 555 123 4567\n\n2.26.2\n"


def test_a_whole_mail(project):
    result = stats(project, THREAD)
    assert_compares(result, {
        "Throughput (tps) 1": (1.25, HIGHER, 1), "Throughput (tps) 8": (1.1, HIGHER, 1),
        "Load time (s) small": (0.8, LOWER, 1), "Load time (s) large": (1.1, LOWER, 1),
        "Recovery": (0.5, LOWER, 2)})
    assert result.notes("lines") == "data.txt: its values come from lines 19-20, 25-26, 29-30."
    assert "lines 2-13, 33-35, 38, 41-46, 49-51 are not" in result.notes("skipped")


@pytest.mark.parametrize("before, after, skipped", [
    ("Compilers: 12.2 13.1\nSizes: 100 200 300\n\n", "", "lines 1-2"),
    ("I ran it on the usual machine, with the server on port\n5432\n\n", "", "line 2"),
    ("", "\nCPUs: 8\nCache: 32 MB\n", "lines 4-5"),
    ("", "improvement: 20%\nspeedup: 1.25x\n", "lines 3-4"),
    ("", "\nThe profile:\n  12.34%  postgres  hash_search\n", "line 5"),
])
def test_numbers_that_are_no_results_are_noted(project, before, after, skipped):
    result = stats(project, f"{before}master: 9.5 10.5\npatched: 7.5 8.5\n{after}")
    assert_compares(result, {"data": (0.8, LOWER, 2)})
    assert f"on {skipped} are not" in result.notes("skipped") and result.notes("lines")


def test_a_comment_on_a_pull_request(project):
    result = stats(project, """\
Rebased on #1234. Numbers from my M1, 3 runs each:

<details><summary>parse</summary>

```
run;master;patched
1;9,5;7,5
2;10,5;8,5
```
</details>
<details><summary>render</summary>

| Benchmark | `master` | `patched` | Speed-up |
| :-- | --: | --: | --: |
| `page` | 1.5 ms | **750 us** | 2.00x |
</details>

- [x] tests pass on 3.11
""")
    assert_compares(result, {"parse": (0.8, LOWER, 2), "render page": (0.5, LOWER, 1)})
    assert "lines 7-8, 15." in result.notes("lines") and "line 18 " in result.notes("skipped")


@pytest.mark.parametrize("text", [
    "master,patched\n9.5,7.5\n10.5,8.5\n", "master:\n9.5\n10.5\n\npatched:\n7.5\n8.5\n",
    "master: 9,5 10,5\npatched: 7,5 8,5\n",
    "| master | patched |\n|--|--|\n| 9.5 | 7.5 |\n| 10.5 | 8.5 |\n"])
def test_plain_data_needs_no_note_on_its_lines(project, text):
    result = stats(project, text)
    assert_compares(result, {"data": (0.8, LOWER, 2)})
    assert not result.notes("lines") and not result.notes("skipped")


@pytest.mark.parametrize("limit, text", [
    ("fields", lambda: "1,2,3,4\n" * 2200000),
    ("columns", lambda: lines("{}", *(",".join(f"{c}{i}" for i in range(2001)) for c in "c1"))),
    ("variants", lambda: "variant,time\n" + lines("v{},1.5", *range(1001))),
    ("series", lambda: "test,a,b\n" + lines("t{},1.5,2.5", *range(25001))),
    ("series", lambda: lines("t{}: 1.5", *range(200000))),
])
def test_typed_input_past_a_limit(project, limit, text):
    error = stats(project, text(), "--separator", "comma", status=2).err
    assert "data.txt:" in error and "limit of" in error and limit in error


def test_a_heading_may_be_longer_than_the_text_that_shows_the_separator(project):
    names = [f"a-build-with-a-rather-long-name-{i}" for i in range(2001)]
    text = ",".join(names) + "\n" + ("100.25," * 2000 + "99.125\n") * 3
    assert "limit of 2000 columns" in stats(project, text, status=2).err


@pytest.mark.parametrize("heading, row, last", [
    ("Test,Run", "insert,{}", "insert,StDev,1.4,1.4"),
    ("Date,Run", "2025-03-01,{}", ",Average,100,80"),
    ("Test,Run", "insert,run {}", "insert,max,101,81"),
    ("Run", "{}", ",100,80"),
])
def test_a_row_that_sums_up_is_no_run_wherever_its_label_is(project, heading, row, last):
    rows = [f"{row.format(i + 1)},{99 + i},{79 + i}" for i in range(3)]
    result = stats(project, lines("{}", f"{heading},master,patched", *rows, last))
    [found] = result.json["comparisons"]
    assert (found["ratio"], found["n"]) == (pytest.approx(0.8), 3)
    assert "line 5 " in result.notes("skipped")


@pytest.mark.parametrize("title", ["Rows loaded in 60 seconds:", "Cache hit ratio (%)",
                                   "Frame rate", "Requests served within 10 s"])
def test_a_title_may_tell_of_a_rate_without_its_unit(project, title):
    result = stats(project, f"{title}\nmaster: 79 80 81\npatched: 87 88 89\n")
    assert_compares(result, {"data": (1.1, HIGHER, 3)})
    assert result.json["comparisons"][0]["unit"] != "s"


@pytest.mark.parametrize("text", [
    "master: 79 80 81 tps\npatched: 87 88 89 tps\n",
    "tps\n\nmaster\n1. 79\n2. 80\n3. 81\n\npatched\n1. 87\n2. 88\n3. 89\n",
    "tps:\n\nvariant,Run 1,Run 2,Run 3,Avg,Stdev\nmaster,79,80,81,80,1\npatched,87,88,89,88,1\n",
])
def test_runs_beside_a_unit_their_numbers_or_their_summary(project, text):
    assert_compares(stats(project, text), {"data": (1.1, HIGHER, 3)})


def test_an_unknown_setting_is_not_taken_for_the_baseline(project):
    text = "fillfactor,master,patched\n70,152,141\n80,158,147\n90,166,150\n"
    assert "--by" in stats(project, text, status=2).err
    assert len(stats(project, text, "--by", "fillfactor").json["comparisons"]) == 3


TPS = "tps = {:.6f} (without initial connection time)"


@pytest.mark.parametrize("run", ["{}", TPS])
@pytest.mark.parametrize("label", ["{}, {}:", "{} ({}):", "{1} / {0}:"])
def test_a_label_may_hold_a_variant_and_a_setting(project, label, run):
    means = {("master", "1 client"): 100, ("master", "8 clients"): 500,
             ("patched", "1 client"): 110, ("patched", "8 clients"): 600}
    text = "".join(label.format(*key) + "\n" + lines(run, mean - 1, mean + 1)
                   for key, mean in means.items())
    assert_compares(stats(project, text, "--better", "higher"),
                    {"1 client": (1.1, HIGHER, 2), "8 clients": (1.2, HIGHER, 2)})


def test_a_sentence_that_tells_of_a_change_parts_runs(project):
    said = "Then I also tried the second patch, which gave"
    text = (f"master:\n{lines(TPS, 99, 101)}\nv1:\n{lines(TPS, 109, 111)}\n{said}\n\n"
            + lines(TPS, 119, 121))
    assert {c["variant"]: c["ratio"] for c in stats(project, text).json["comparisons"]} == (
        pytest.approx({"v1": 1.1, said: 1.2}))


@pytest.mark.parametrize("command, workload", [
    ("db=# set jit = on;\nSET\nTime: 0.2 ms\n", "set jit = on"),
    ("SET\nTime: 0.2 ms\n", "SET"),
    ("$ psql -f other.sql\n", "psql -f other.sql"),
])
def test_a_command_lies_under_the_label_before_it(project, command, workload):
    text = "".join(f"{name}:\n" + command.join(lines("Time: {} ms", mean - 1, mean + 1)
                                               for mean in means)
                   for name, means in (("v1", (100, 50)), ("v2", (90, 40))))
    assert_compares(stats(project, text), {"data": (0.9, LOWER, 2), workload: (0.8, LOWER, 2)},
                    "v1", "v2")


@pytest.mark.parametrize("options, expected", [
    (("--value", "tps", "--by", "size"), {"data 7": (1.2, HIGHER, 2)}),
    (("--value", "delay"), {"data": (0.8, LOWER, 2)}),
    (("--value", "delay", "--by", "size"), {"data 7": (0.8, LOWER, 2)}),
])
def test_a_column_is_named_rightly_where_the_first_has_no_heading(project, options, expected):
    text = lines("{}", "         size  tps  delay", "master      7   99    4.9",
                 "master      7  101    5.1", "patched     7  119    3.9",
                 "patched     7  121    4.1")
    assert_compares(stats(project, text, *options), expected)


@pytest.mark.parametrize("corner, better", [("tps", HIGHER), ("ms", LOWER), ("time (s)", LOWER)])
def test_the_corner_of_a_table_may_hold_its_unit(project, corner, better):
    text = f"{corner},1 client,8 clients\nmaster,100,400\npatched,200,600\n"
    assert_compares(stats(project, text),
                    {"1 client": (2, better, 1), "8 clients": (1.5, better, 1)})
