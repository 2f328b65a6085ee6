"""A failure of the machine is never remembered as one of a commit or a candidate."""
import shlex

import pytest

from harness import BUILDOFF, COST
from test_history import BUILD, line_of, search, started, steps
from test_tune import priced

FAILURES = {"kill": "sh -c 'kill -9 $$' || exit 1", "no memory": "(ulimit -v 9000; cc -E main.c)"}


@pytest.mark.parametrize("failure", FAILURES)
def test_a_commit_that_failed_is_tried_again(project, failure):
    """Nothing that buildoff can watch changes, as when the machine is short of memory."""
    started(project, build="if grep -q 70 a.c && rm $STUDY/../short; then "
                           f"{FAILURES[failure]}; fi\n{BUILD}")
    commits = line_of(project, 70, 80)
    project.write({"../short": ""})
    assert steps(search(project, "bisect", "start", "main")) == [(commits, 1.3, "worse")]
    assert [found[0] for found in steps(search(project, "bisect", "start", "main"))] == [
        commits[:1], commits[1:]]


@pytest.mark.parametrize("when", ["build", "race"])
def test_a_candidate_that_was_killed_is_no_loser(project, when):
    kill = '[ "$(./prog)" = "cost 100" ] || ! rmdir $STUDY/../short/* || kill -9 $$'
    later = f'echo >>$DATA/runs; [ $(wc -l <$DATA/runs) -lt 2 ] || {{ {kill}; }}; ./prog'
    priced(project, ["-DGOOD"], check=kill if when == "build" else "true",
           workloads={"w": {"run": later if when == "race" else "./prog", "metric": COST}})
    project.shell("mkdir -p ../short/1")
    first = project.buildoff("tune", "--format", "json", status=3).json
    assert "was killed" in first["answer"] and not first["answer"].startswith("Nothing beats")
    assert project.buildoff("tune", "--format", "json").json["winner"] == "DGOOD"


def test_rounds_in_which_a_run_was_killed_are_not_gone_on_from(project):
    project.script_study({"metric": COST, "run": (
        'echo >>$DATA/runs; [ $(wc -l <$DATA/runs) != 3 ] || ! rmdir $STUDY/../short || kill -9 $$;'
        "echo cost $COST")}).shell("mkdir ../short")
    assert "SIGKILL" in project.run("--rounds", 4).notes("failed-runs")
    again = project.run("--rounds", 4)
    assert not again.notes("failed-runs") and again.comparison()["n"] == 4


@pytest.mark.parametrize("cc, step",
                         [("gcc", "configure"), ("gcc", "build"), ("clang", "configure")])
def test_a_probe_that_was_killed_is_no_answer(project, cc, step):
    """The assembler is the process that a compiler can be made to find elsewhere."""
    outside = project.path.parent
    project.write({
        "../tools/as": f'#!/bin/sh\nrmdir {outside}/short/* && kill -9 $$\nexec as "$@"'})
    project.shell("chmod +x ../tools/as; mkdir -p ../short/1")
    extra = "-fno-integrated-as" if cc == "clang" else ""
    probe = (f"{{ cc {extra} -B{outside}/tools/ -c main.c -o probe && c=80 || c=100; }}; "
             "echo -DCOST=$c >options; ")
    build = "cc $(cat options) main.c work.c -o prog"
    project.with_c_program().study({"a": {}}, cc=cc, **(
        {"configure": probe, "build": build} if step == "configure" else {"build": probe + build}))
    assert "a compiler was killed" in project.run(status=3).variant("a")["error"]
    assert project.run().value("a") == 80


def test_a_build_may_kill_its_own_helper(project):
    project.with_c_program().study(build="sleep 60 & make; kill -9 $!; wait")
    assert project.run().value("a") == 100


def test_a_search_speaks_only_for_the_commits_that_it_measured(project):
    started(project, build=f"if grep -q 80 a.c; then kill -9 $$; fi\n{BUILD}")
    line_of(project, None, 80)
    answer = search(project, "bisect", "start", "main").json["answer"]
    assert answer.startswith("Nothing is known of the end of start..main. No step was found in ")


def test_what_was_built_with_little_memory_is_built_again_with_more(project):
    project.with_c_program().study(
        configure='[ "$(ulimit -d)" = unlimited ] && c=80 || c=100; echo -DCOST=$c >options',
        build="cc $(cat options) main.c work.c -o prog")
    assert "100" in project.shell(f"ulimit -d 8000000; {shlex.quote(BUILDOFF)} run")
    assert project.run().value("a") == 80
