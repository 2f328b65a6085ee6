"""`bisect` and `history` on real repositories, whose programs print their cost."""
import signal

import pytest

from harness import COST, Project, wait_until

MAIN = r"""
    #include <stdio.h>
    int a(void), b(void);
    int main(int argc, char **argv) { printf("cost %d\n", 10 * (argc > 1 ? b() : a() + b())); }
"""
BUILD = "cc -c main.c a.c && cc -c b.c && cc *.o -o prog"


def part(name, cost, more=""):
    return {f"{name}.c": f"int {name}(void) {{ return {cost}; }}\n{more}"}


def started(project, **keys):
    project.write({"main.c": MAIN, **part("a", 50), **part("b", 50)})
    project.study(**{"build": BUILD, "measure": {"rounds": 4, "layouts": 1}, **keys})
    project.commit("Start")
    project.git("tag -a start -m start")
    return project


def line_of(project, *costs):
    """A commit for each cost of a. None changes only a note, and a text does not compile."""
    commits = []
    for cost in costs:
        count = project.git("rev-list --count HEAD")
        project.write({"NOTES": count} if cost is None else part("a", cost, f"int v{count} = 1;"))
        commits.append(project.commit(f"Commit {count}"))
    return commits


def search(project, *arguments, **options):
    return project.buildoff(*arguments, "--format", "json", **options)


def steps(result):
    return [(step["candidates"], round(step["ratio"], 2), step["verdict"])
            for step in result.json["steps"]]


def test_bisect_finds_each_step_and_leaves_the_repository_alone(project):
    commits = line_of(started(project), 50, 70, None, "oops", 70, 70, 40, 40)
    project.git("bisect start HEAD start")
    project.write({"b.c": "an edit"}).git("add b.c")
    state = "find . -type f ! -path './.buildoff/*' | sort | xargs md5sum"
    before = project.shell(state)
    result = search(project, "bisect", "start", "main")
    assert steps(result) == [([commits[1]], 1.2, "worse"), ([commits[6]], 0.75, "better")]
    assert {key: result.json["steps"][0][key] for key in
            ("commit", "subject", "workload", "params", "case", "metric")} == {
        "commit": commits[1], "subject": "Commit 2", "workload": "w", "params": {}, "case": None,
        "metric": result.json["history"][0]["metric"]}
    assert [c["commit"] for c in result.json["commits"] if c["error"]] == [commits[3]]
    assert project.shell(state) == before
    text = project.buildoff("report").out
    assert text.startswith("start..main has 2 steps") and f"{commits[3][:10]} (Commit 4)" in text


def test_a_step_among_commits_that_fail_lists_its_candidates(project):
    commits = line_of(started(project), 50, "oops", "*(int *)0", 70, "oops")
    result = search(project, "bisect", "start", "HEAD", "--rounds", 1)
    assert steps(result) == [(commits[1:4], 1.2, "worse")]
    assert "3 commits could not be measured" in result.json["answer"]


def test_no_step_is_said_and_the_same_code_is_not_measured(project):
    line_of(started(project), None, None, None)
    result = search(project, "history", "start..")
    assert result.json["answer"] == "No step was found in start..HEAD." and steps(result) == []
    assert [point["ratio"] for point in result.json["history"]] == [1] * 4
    assert ": round " not in result.err
    line_of(project, 50)
    assert search(project, "bisect", "start", "HEAD").json["answer"].startswith("No step")


def test_a_script_that_the_workload_reads_can_be_the_step(project):
    started(project.write({"run.sh": "./prog"}), workload={"run": "sh run.sh", "metric": COST})
    commit = project.write({"run.sh": "./prog half"}).commit()
    assert steps(search(project, "bisect", "start", "HEAD")) == [([commit], 0.5, "better")]


def test_a_step_whose_input_changes_too_is_said_to(project):
    project.write({"corpus.txt": "cost 100.0\n"})
    started(project, workload={"run": "./prog >/dev/null; cat corpus.txt", "metric": COST})
    line_of(project, 60)
    changed = project.write({"corpus.txt": "cost 150.0\n"}).commit("A larger corpus")
    line_of(project, 70)
    assert steps(search(project, "bisect", "start", "main")) == [([changed], 1.5, "worse")]
    assert "corpus.txt" in project.buildoff("report").out.split("\n\n")[0]


def test_each_workload_has_its_own_steps(project):
    started(project, workloads={"both": {"run": "./prog", "metric": COST},
                                "b": {"run": "./prog $n", "params": {"n": [1]}, "metric": COST}})
    first = line_of(project, 70)[0]
    second = project.write(part("b", 80)).commit()
    result = search(project, "bisect", "start", "HEAD")
    assert [(s["commit"], s["workload"], s["params"]) for s in result.json["steps"]] == [
        (first, "both", {}), (second, "both", {}), (second, "b", {"n": "1"})]


def test_instructions_can_be_judged(project):
    started(project, workload={"run": "./prog"})
    line_of(project, 50)
    commit = line_of(project, "({ volatile int n = 100000; while (n) n--; 50; })")[0]
    result = search(project, "bisect", "start", "HEAD", "--judge", "instructions")
    assert [(s["commit"], s["metric"]) for s in result.json["steps"]] == [(commit, "instructions")]


def test_a_step_is_followed_into_the_branch_that_was_merged(project):
    started(project).git("checkout -qb topic")
    project.write(part("b", 50, "int w = 1;")).commit()
    project.git("checkout -q main")
    on_main = line_of(project, 60)[0]
    project.git("checkout -q topic")
    project.git("merge -q main")
    slow = project.write(part("b", 72)).commit()
    project.write(part("b", 72, "int x = 1;")).commit()
    project.git("checkout -q main")
    project.git("merge -q --no-ff topic")
    assert steps(search(project, "bisect", "start", "main")) == [
        ([on_main], 1.1, "worse"), ([slow], 1.2, "worse")]
    result = search(project, "history", "start..main")
    assert [step["merged_by"] for step in result.json["steps"]] == [
        None, result.json["history"][-1]["commit"]]


def test_a_merge_is_the_step_where_its_sides_are_slow_only_together(project):
    started(project).git("checkout -qb topic")
    project.write({"a.c": '#include "h.h"\nint a(void) { return 50 + EXTRA; }',
                   "NOTES": ""}).write({"h.h": "#ifndef EXTRA\n#define EXTRA 0\n#endif\n"}).commit()
    project.git("checkout -q main")
    project.study(build=BUILD.replace("-c main.c", "$(cat flags) -c main.c"),
                  measure={"rounds": 4, "layouts": 1}).write({"flags": "-DEXTRA=30"}).commit()
    project.git("merge -q --no-ff topic")
    assert steps(search(project, "bisect", "start", "main")) == [
        ([project.git("rev-parse main")], 1.3, "worse")]


def with_submodule(project):
    """Returns the commit that moves it to slower code. By the end it has been removed."""
    inner = Project(project.path.parent / "inner").write(part("b", 50))
    inner.commit()
    project.git("init -qb main")
    project.git(f"submodule -q add {inner.path} lib")
    started(project, build="cc main.c a.c $(ls lib/b.c || ls b.c) -o prog")
    inner.write(part("b", 90)).commit()
    project.git("-C lib pull -q")
    commit = project.commit()
    project.git("rm -q lib")
    project.write(part("b", 90)).commit()
    return commit


def test_submodules_are_at_each_commits_own_state(project):
    commit = with_submodule(project)
    assert steps(search(project, "bisect", "start", "HEAD")) == [([commit], 1.4, "worse")]


def test_history_builds_and_measures_only_a_new_commit(project):
    commits = line_of(started(project), 50, None, "oops", 50, 70, *[70] * 7)
    first = search(project, "history", "start..main")
    assert steps(first) == [([commits[4]], 1.2, "worse")]
    assert [round(point["ratio"], 2) for point in first.json["history"]] == [1] * 4 + [1.2] * 8
    again = search(project, "history", "start..main")
    assert again.json == first.json and not again.built and ": round " not in again.err
    new = line_of(project, 100)[0]
    later = search(project, "history", "start..main")
    assert later.built == [new[:10]] and "failed" not in later.err
    assert later.json["history"][:-1] == first.json["history"]
    assert steps(later)[1:] == [([new], 1.25, "worse")]
    assert ": round " in search(project, "history", "start..main", "--fresh").err


def test_a_subject_stays_text_in_each_format(project):
    started(project).write(part("a", 70)).commit("<script> *and* \033[31m | @you")
    text = project.buildoff("history", "main").out
    assert "+20.0%" in text and "|   " in text and "\033" not in text
    page = project.buildoff("report", "--format", "html").out
    assert "<svg" in page and "&lt;script&gt;" in page and "<script" not in page
    assert "\\*and\\*" in project.buildoff("report", "--format", "markdown").out
    assert "no gate" in project.buildoff("report", "--fail-if-slower", "1%", status=2).err


def test_a_search_that_was_interrupted_goes_on(project):
    started(project, workload={"run": "./prog && sleep 0.03", "metric": COST})
    commits = line_of(project, 50, 70, 70)
    rounds = project.path / ".buildoff/scratch/history/results.jsonl"
    with project.start("bisect", "start", "HEAD") as process:
        wait_until(lambda: rounds.exists() and '"record":"round"' in rounds.read_text())
        process.send_signal(signal.SIGINT)
    result = search(project, "bisect", "start", "HEAD")
    assert steps(result) == [([commits[1]], 1.2, "worse")] and not result.built


def test_a_range_of_which_nothing_builds_fails(project):
    line_of(started(project, build="false"), 50, 50)
    result = search(project, "bisect", "start", "HEAD", status=3)
    assert result.json["answer"].startswith("No two commits") and steps(result) == []


@pytest.mark.parametrize("arguments, message", [
    (["bisect", "start"], "two revisions"), (["bisect", "start", "v9"], "no revision 'v9'"),
    (["bisect", "main", "start"], "older one first"), (["bisect", "main", "HEAD"], "same commit"),
    (["bisect", "side", "main"], "they part at"), (["history", "start...main"], "two dots"),
    (["history", "start"], "no two commits"), (["history", "main", "-o", "x.csv"], "format csv")])
def test_a_bad_range_is_refused(project, arguments, message):
    started(project).git("checkout -qb side")
    project.commit("Aside")
    project.git("checkout -q main")
    line_of(project, 50)
    assert message in project.buildoff(*arguments, status=2).err


@pytest.mark.parametrize("arguments", [["history", "HEAD"], ["bisect", "HEAD~3", "HEAD"]])
def test_a_shallow_clone_is_told_what_it_lacks(project, arguments):
    line_of(started(project), 50, 50, 50)
    project.git(f"clone -q --depth 2 file://{project.path} clone")
    assert "--unshallow" in Project(project.path / "clone").buildoff(*arguments, status=2).err


def test_a_benchmark_that_the_start_lacks_has_steps_but_no_levels(project):
    suite = {"run": "sh suite", "metric": {"match": r"^(?<case>\w+) (?<value>\d+)$", "unit": "ms"}}
    started(project.write({"suite": "./prog"}), workload=suite)
    for cost in (1001, 2001):
        commit = project.write({"suite": f"./prog; echo late {cost}"}).commit()
    result = search(project, "history", "start..")
    assert [(step["commit"], step["case"]) for step in result.json["steps"]] == [(commit, "late")]
    assert {point["case"] for point in result.json["history"]} == {"cost"}


def test_a_step_is_explained_against_the_commit_that_it_was_measured_from(project):
    good, _, slow, _ = line_of(started(project), 50, "broken", 90, None)
    assert f"buildoff explain {slow[:10]}" in project.buildoff("bisect", "start", "main").out
    found = search(project, "explain", slow[:7], "--profiler", "callgrind", "--rounds", 1).json
    assert (found["baseline"], found["variant"]) == (good[:10], slow[:7])
    assert "was measured as worse" in found["summary"][0] and "+40.0%" in found["summary"][0]
    found = search(project, "explain", "main", "--profiler", "callgrind", "--rounds", 1).json
    assert found["baseline"] == "main^" and found["identical_code"]
