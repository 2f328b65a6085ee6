"""A report as a stranger reads it: its headline, its words, and where it comes from."""
import csv
import html
import io
import re
import shlex
import subprocess

import pytest

import release
from harness import AB, COST, TWO

# A new value for each run, the same on every machine: $COST, and up to 8 more.
WOBBLY = {"metric": COST, "run": "echo >>$STUDY/../n$V; n=$(wc -l <$STUDY/../n$V); "
          "echo cost $((COST + $(echo $V$n | cksum | cut -d' ' -f1) % 9))"}


def flat(text):
    return " ".join(html.unescape(text).split())


def table(project, cells, *options, wobble=1):
    """`cells` has the mean of each variant on each workload."""
    rows = [f"{workload},{variant},{mean + wobble * (run % 5 - 2) / 10}"
            for workload, means in cells.items() for variant, mean in means.items()
            for run in range(10)]
    return project.buildoff("stats", "-", *options,
                            input="\n".join(["workload,variant,time (ms)", *rows]))


def pasted(report, after):
    """The command that follows those words, as a shell would read it."""
    command = re.search(rf"{after}.*?\n    (buildoff(?:\\\n|.)*?)(?<!\\)\n", report, re.S)[1]
    words = subprocess.check_output(["sh", "-c", f"printf '%s\\0' {command}"], text=True)
    return words.split("\0")[1:-1]


def test_every_format_says_what_was_measured_and_how_to_repeat_it(project):
    project.serve(variants={"a": {}, "b": {"flags": "-DWORK=10"}})
    commit = project.commit()
    found = project.run("--rounds", 3, "--fresh", "--seed=7").json
    assert found["command_line"] == "buildoff run --rounds 3 --seed 7"
    assert [(w["name"], w["run"], w["server"]) for w in found["workloads"]] == [
        ("w", AB, "./server $PORT")]
    for form in ("text", "markdown", "html", "csv", "gobench"):
        text = flat(project.buildoff("report", "--format", form).out)
        facts = (commit, "gcc 1", "-DWORK=10", AB, "./server $PORT", found["command_line"],
                 flat(found["method"]["cpu"]))
        assert [fact for fact in facts if fact not in text.replace("\\", "")] == [], form


def test_a_variant_with_edits_says_so(project):
    commit = project.with_c_program().study().commit()
    project.write({"work.c": "int work(int n) { return 70; }"})
    text = flat(project.buildoff("compare", "main").out)
    assert f"main: commit {commit}, unedited" in text and "buildoff compare main" in text
    assert f"working-tree: commit {commit}, with uncommitted edits" in text
    rows = csv.DictReader(io.StringIO(project.buildoff("report", "--format", "csv").out))
    assert [r["variant.dirty"] for r in rows if r["record"] == "measurement"] == ["false", "true"]


def test_a_history_says_what_was_measured(project):
    first = project.with_c_program().study().commit()
    project.commit()
    text = flat(project.buildoff("history", "main").out)
    assert first in text and "run: ./prog" in text and "buildoff history main" in text
    found = project.buildoff("report", "--format", "json").json
    assert (found["command"], found["workloads"][0]["run"]) == ("history", "./prog")


def test_a_released_store_has_its_commands_too(project):
    found = project.buildoff("report", release.STORES / "version-1-lockstep.jsonl",
                             "--format", "json").json
    assert found["workloads"][0]["run"] and found["command_line"] is None


def test_a_long_command_is_folded_so_that_it_can_still_be_pasted(project):
    commands = ["true it's a \"long\" one".replace("'", "\\'") + " word" * 30, "true " + "x" * 200]
    out = project.buildoff("time", "-r", 2, *commands).out
    assert max(map(len, out.splitlines())) <= 80
    assert pasted(out, "To repeat") == ["time", *commands, "--rounds", "2"]


def test_the_headline_leads_with_the_worst_loss(project):
    cells = {"x": {"base": 100, "fast": 40, "slow": 103},
             "y": {"base": 100, "fast": 110, "slow": 105}}
    answer = table(project, cells, "--format", "json").json["answer"]
    assert answer.startswith("fast is slower than base in 1 of 2 cases: time +10.0% on y")
    assert "-60.0% on x" in answer and "slow loses too, at worst +5.0%" in answer
    answer = table(project, {"x": cells["x"]}, "--format", "json").json["answer"]
    assert re.match(r"slow is slower than base: time \+3.0%.* fast gains most", answer)


def test_a_gain_does_not_hide_a_loss_that_is_not_ruled_out(project):
    cells = {"x": {"base": 100, "new": 40}, "y": {"base": 100, "new": 103}}
    answer = table(project, cells, "--format", "json", wobble=60).json["answer"]
    assert re.search(r"^new is faster.* A loss of up to 1\d\.\d% on y is not ruled out", answer)


def test_a_close_second_is_not_beaten(project):
    cells = {"x": {"base": 100, "p": 90, "q": 90.1}}
    answer = table(project, cells, "--format", "json").json["answer"]
    assert answer.startswith("p is faster than base") and answer.endswith("q may gain as much.")


def test_the_headline_stays_short(project):
    cells = {f"{'long' * 40}{i}": {f"{'name' * 30}{v}": 100 + (v and (i * v) % 41 - 20)
                                   for v in range(6)} for i in range(100)}
    assert len(table(project, cells, "--format", "json").json["answer"]) < 650


def test_tables_are_ranked_and_the_same_is_folded_away(project):
    cells = {f"w{i}": {"base": 100, "p": 100, "q": 100} for i in range(8)}
    cells["w5"] = {"base": 100, "p": 130, "q": 90}
    cells["w2"] = {"base": 100, "p": 104, "q": 100}
    out = table(project, cells).out
    assert re.findall(r"^(w\d):", out, re.M) == ["w5", "w2"] and "w0, w1, w3, w4, w6, w7." in out
    assert re.findall(r"^  (base|p|q) ", out, re.M)[:3] == ["base", "q", "p"]


def test_values_that_point_against_the_change_get_a_word(project):
    rows = [f"{100 + i % 3},{95 + i % 2 if i else 400}" for i in range(20)]
    out = project.buildoff("stats", "-", "--paired", input="\n".join(["old,new", *rows])).out
    assert "For new, the values and the change point opposite ways" in flat(out)
    assert "opposite" not in table(project, {"x": {"old": 100, "new": 95}}).out


def test_an_interval_that_excludes_zero_beside_unclear_gets_its_reason(project):
    cells = {"x": {"base": 100, "new": 103.2}, "y": {"base": 100, "new": 100}}
    out = flat(table(project, cells, wobble=20).out)
    assert "unclear* * Its interval excludes zero, but among 2 comparisons, chance" in out
    assert re.search(r"About \d+ runs of each", out)


@pytest.mark.parametrize("measure, options", [
    ({"rounds": 6}, []), ({"budget": "1ms"}, []), ({"fail_if_slower": "30%"}, []),
    ({"precision": "20%"}, ["--margin", "2%"])])
def test_unclear_gives_a_command_that_goes_on(project, measure, options):
    project.script_study(WOBBLY, (100, 101), measure={"design": "interleaved", **measure})
    out = project.buildoff("run", *options).out
    assert re.search(r"b: (it loses at most \S+ and gains at most|nothing is ruled out)", flat(out))
    before = project.run(*options)
    command = pasted(out, "What is unclear")
    assert shlex.join(["buildoff", *command]) == before.json["command_to_settle"]
    after = project.buildoff(*command, "--format", "json")
    assert after.comparison()["n"] >= 1.5 * before.comparison()["n"]
    assert len(project.records("series")) == 1


def test_earlier_runs_are_listed_and_reported_as_they_were(project):
    project.script_study(WOBBLY)
    first = project.run("--rounds", 3).json
    project.run("--rounds", 6)
    project.with_c_program().study(TWO, {"run": "./nothing"}).run(status=3)
    runs = project.buildoff("report", "--list", "--format", "json").json["runs"]
    assert [(run["run"], run["command_line"]) for run in runs] == [
        (1, "buildoff run --rounds 3"), (2, "buildoff run --rounds 6"), (3, "buildoff run")]
    assert runs[0]["answer"] == first["answer"]
    assert "Run 3" in project.buildoff("report", "--list").out
    assert project.buildoff("report", "--run", 1, "--format", "json").json == first
    assert project.buildoff("report", "--run", 2, "--format", "json").comparison()["n"] == 6
    assert "no run 4, but only 3" in project.buildoff("report", "--run", 4, status=2).err
    assert "takes a number" in project.buildoff("report", "--run", "last", status=2).err


def test_a_stored_run_keeps_its_baseline_and_its_command_follows_the_report(project):
    then = project.script_study(WOBBLY).run("--baseline", "b", "--fail-if-slower", "90%").json
    assert project.buildoff("report", "--list", "--format", "json").json["runs"][0]["answer"] == (
        then["answer"])
    again = project.buildoff("report", "--run", 1, "--format", "json").json
    assert (again["baseline"], again["command_line"]) == ("b", "buildoff run --baseline b")
    other = project.buildoff("report", "--margin", "0.2%", "--format", "json").json
    assert (other["baseline"], other["command_line"]) == ("a", "buildoff run --margin 0.2%")


def test_markdown_makes_no_mention_reference_or_link(project):
    names = ["@name", "fix#12", "www.example.org", "(https://x.org/a|b)", "`@a`", "GH-7", ":tada:"]
    project.study({name: {"env": {"V": name}} for name in names},
                  {"run": "echo cost 5 # ``` @team #3 www.example.org", "metric": COST},
                  build="true")
    page = subprocess.check_output(
        ["cmark-gfm", "-e", "table", "-e", "autolink"], text=True,
        input=project.buildoff("run", "--format", "markdown").out)
    assert "<a " not in page
    assert not re.search(r"@\w|#\d|www\.|GH-|:tada", re.sub(r"(?s)<code>.*?</code>", "", page))
    assert all(f"<td><code>{name}</code></td>" in page for name in names)


@pytest.mark.parametrize("workloads, variants", [(1, 900), (900, 2)])
def test_markdown_fits_in_a_comment(project, workloads, variants):
    cells = {f"workload{i}": {f"{'v' * 12}{v}": 100 + 10 * v for v in range(variants)}
             for i in range(workloads)}
    out = table(project, cells, "--format", "markdown").out
    assert len(out.encode()) < 65536 and "was shortened" in out
    assert out.startswith("**v") and "buildoff stats -" in out


def test_a_log_gets_the_step_the_time_left_and_the_interval(project):
    """The study cannot settle, so it goes on until the line has come."""
    workload = {**WOBBLY, "run": "sleep 0.02; " + WOBBLY["run"]}
    project.script_study(workload, (100, 101), measure={"budget": "55s", "precision": "0%"})
    wanted, err = r"measuring w: round \d+, at most \S+ s left; \S+% to \S+% for b\n", ""
    with project.start("run", stderr=subprocess.PIPE) as process:
        while not re.search(wanted, err) and (line := process.stderr.readline()):
            err += line.decode()
        process.terminate()
    assert "b: building (variant 2 of 2" in err and "\r" not in err
    assert re.search(wanted, err) and err.count("measuring") < 5
