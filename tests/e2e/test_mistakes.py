"""Mistakes in a study show before any build, or else after one."""
import os

import pytest

from harness import COST

THREE = {"a": {}, "b": {"flags": "-O3"}, "c": {"pgo": True}}
COUNTED = "echo >>$BUILD/../../../builds.log && make"


def study(project, workload, variants=THREE, **keys):
    project.with_c_program().write({"input.txt": "", "bench.sh": "#!/bin/sh\n"})
    return project.study(variants, workload, build=COUNTED, **keys)


def builds(project):
    log = project.path / ".buildoff/builds.log"
    return len(log.read_text()) if log.exists() else 0


@pytest.mark.parametrize("workload, told", [
    ({"run": "./porg"}, "| ./porg\nLikely fix: the build made ./prog"),
    ({"run": "$PREFIX/bin/prog | cat; exit 127"}, "the build made ./prog"),
    ({"run": "./prog && cat inptu.txt"}, "there is no inptu.txt; did you mean 'input.txt'?"),
    ({"run": "./prog && cat buildoff.yaml"}, "write $STUDY/buildoff.yaml"),
    ({"run": "./prog && cat $STUDY/inptu.txt"}, "there is no $STUDY/inptu.txt; did you mean"),
    ({"run": "no-such-tool ./prog"}, "no-such-tool is not on the PATH"),
    ({"run": "./prog", "prepare": "no-such-tool && true"}, "no-such-tool is not on the PATH"),
    ({"run": "./prog", "setup": "source bench.sh"}, "run by sh, which calls that '.'"),
    ({"run": "$STUDY/bnech.sh ./prog"}, "did you mean 'bench.sh'?"),
    ({"run": "./prog", "input": "$STUDY/inptu.txt"}, "did you mean 'input.txt'?"),
    ({"run": "./prog", "metric": "wrk"}, "| cost 100\nThe command is:\n| ./prog\nLikely fix: make"),
    ({"run": "./prog", "setup": "echo no; false"}, "The command is:\n| echo no; false\nTry it"),
    ({"run": "./prog", "server": {"start": "sleep 9", "timeout": "0.1s"}}, "give the server $PORT"),
])
def test_a_workload_that_cannot_run_stops_the_study_after_one_build(project, workload, told):
    result = study(project, workload).run(status=3)
    assert builds(project) == 1 and told in result.err and told in result.variant("a")["error"]
    assert result.variant("c")["error"].startswith("not built, since a workload fails on a: w")
    assert "2 more variants were not built" in result.json["answer"]


@pytest.mark.parametrize("workload, told", [
    ({"run": "./prog", "pin": {"run": "1000"}}, "CPU 1000"),
    pytest.param({"run": "./prog", "user": "nobdy"}, "there is no user 'nobdy'",
                 marks=pytest.mark.skipif(os.geteuid() != 0, reason="only root changes user")),
])
def test_what_is_missing_shows_before_any_build(project, workload, told):
    result = study(project, workload).run(status=3)
    assert builds(project) == 0 and result.err.count(told) == 1
    assert told in project.run("--dry-run", status=3).json["variants"][0]["error"]


def test_a_compiler_that_cannot_do_it_shows_before_any_build(project):
    variants = {"a": {}, "thin": {"lto": "thin"}, "named": {"cc": "gcc", "flags": "-fltoo"},
                "unnamed": {"flags": "-march=nativ"}, "cxx": {"cc": "clang", "flags": "-std=c++17"}}
    early = study(project, None, variants).run(status=3).err.partition("a: building")[0]
    assert "thin failed" in early and "named failed: gcc" in early and "cxx" not in early
    assert "unnamed is likely to fail" in early


def test_a_program_or_file_that_an_earlier_step_makes_is_no_mistake(project):
    study(project, {"setup": "cp bench.sh $STUDY/../made && touch $STUDY/../data", "metric": COST,
                    "run": "$STUDY/../made && ./prog", "input": "$STUDY/../data"}, {"a": {}})
    result = project.run()
    assert result.value("a") == 100 and "does not exist" not in result.err


def test_a_metric_that_the_client_does_not_give_costs_one_build(project):
    project.serve(variants=THREE, judge=["p99.9"])
    result = project.run(status=2)
    assert result.built == ["a"] and "cannot be judged by p99.9" in result.err


def test_a_workload_for_training_is_tried_on_the_first_build(project):
    study(project, None, workloads={"w": {"run": "./prog", "metric": COST},
                                    "t": {"run": "./porg", "measure": False}})
    result = project.run(status=3)
    assert builds(project) == 2 and result.comparison("b") and result.built == ["a", "b"]
    assert "the build made ./prog" in result.err.partition("b: building")[0]


@pytest.mark.parametrize("first, run, options", [
    ({"flags": "-DCOST=*(int*)0 -O0".replace("(int*)", "'(int*)'")}, "./prog", []),
    ({"env": {"BAD": "1"}}, './prog && test -z "$BAD"', []),
    ({"flags": "-DCOST=0"}, "./prog", ["--baseline", "b"]),
])
def test_a_fault_that_may_be_the_first_variants_own_stops_nothing(project, first, run, options):
    study(project, {"run": run, "metric": COST}, {"a": first, "b": {}, "c": {"flags": "-DCOST=50"}})
    assert project.run(*options, status=3).comparison("c")["ratio"] == pytest.approx(0.5)


def test_a_second_crash_stops_the_study(project):
    study(project, {"run": "./prog; kill -SEGV $$"}).run(status=3)
    assert builds(project) == 2
