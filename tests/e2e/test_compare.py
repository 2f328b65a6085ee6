"""`compare` and the gate."""
import pytest
import yaml

from harness import COST

GATE = ["--fail-if-slower", "5%", "--fail-if-unclear"]
# The two builds take turns at costing twice as much, so that nothing can be told from a few runs.
ERRATIC = ('[ "$BUILD" = "$BASELINE_BUILD" ]; odd=$?; echo >>runs; '
           'echo cost $(($(./prog | cut -c6-) * (1 + (odd + $(wc -l <runs)) % 2)))')


def edited(project, cost, workload=None, **keys):
    """The cost is 100 on main. The study has no variants."""
    project.with_c_program().study(workload=workload, **{"measure": {"rounds": 6, "layouts": 1},
                                                         **keys})
    study = yaml.safe_load((project.path / "buildoff.yaml").read_text())
    if "variants" not in keys:
        del study["variants"]
    project.write({"buildoff.yaml": yaml.dump(study)}).commit()
    work = project.path / "work.c"
    work.write_text(work.read_text().replace("COST 100", f"COST {cost}"))
    return project


def compare(project, *arguments, **options):
    return project.buildoff("compare", *arguments, "--format", "json", **options)


def test_a_revision_is_compared_with_the_working_tree_which_stays_as_it_is(project):
    edited(project, 80).write({"notes.txt": "untracked"})
    index = (project.path / ".git/index").read_bytes()
    result = compare(project, "main")
    commit = project.git("rev-parse main")
    assert [(v["name"], v["commit"], v["dirty"]) for v in result.json["variants"]] == [
        ("main", commit, False), ("working-tree", commit, True)]
    assert result.comparison()["ratio"] == pytest.approx(0.8) and result.json["gate"] is None
    assert (project.path / ".git/index").read_bytes() == index
    assert project.buildoff("report", "--format", "json").json == result.json
    project.git("checkout work.c")
    assert compare(project, "main").variant("working-tree")["dirty"] is False


def test_two_revisions_are_built_as_the_variant_that_is_named(project):
    edited(project, 80, variants={"plain": {}, "lto": {"lto": True, "ref": "nowhere"}})
    project.git("tag -a v1 -m v1")
    project.commit()
    result = compare(project, "v1", "HEAD~0", "--variant", "lto")
    assert [(v["name"], v["lto"]) for v in result.json["variants"]] == [("v1", True),
                                                                        ("HEAD~0", True)]
    assert result.comparison()["ratio"] == pytest.approx(0.8)
    assert compare(project, "v1", "v1").variant("v1 (again)")["same_code_as"] == "v1"


def test_a_source_outside_git_has_no_commit(project):
    variant = project.with_c_program().study().run().variant("a")
    assert variant["commit"] is None and variant["dirty"] is None
    assert "needs a git repository" in compare(project, "main", status=2).err


@pytest.mark.parametrize("arguments, message", [
    ([], "one revision or two"), (["mian"], "git knows no revision 'mian'"),
    (["main", "--variant", "O4"], "no variant 'O4'"), (["--", "--output=x"], "no revision"),
    (["main", "--fail-if-unclear"], "needs a limit")])
def test_bad_input_is_refused_before_any_build(project, arguments, message):
    assert message in edited(project, 80).buildoff("compare", *arguments, status=2).err
    assert not (project.path / ".buildoff/builds").exists()


@pytest.mark.parametrize("cost, run, status, outcome, opening", [
    (102, "./prog", 0, "passed", "Gate passed"), (120, "./prog", 1, "failed", "Gate failed"),
    pytest.param(101, ERRATIC, 4, "unclear", "Gate could not tell", id="erratic"),
    ("(", "./prog", 3, "unclear", "Gate could not tell")])
def test_the_gate_has_three_outcomes(project, cost, run, status, outcome, opening):
    edited(project, cost, {"run": run, "metric": COST})
    gate = compare(project, "main", *GATE, status=status).json["gate"]
    assert (gate["status"], gate["limit"]) == (outcome, 0.05)
    assert [o["variant"] for o in gate["offenders"]] == ["working-tree"] * (status in (1, 4))
    for form, start in [("text", ""), ("markdown", "**")]:
        assert project.buildoff("report", *GATE[:2], "--format", form,
                                status=status % 4).out.startswith(start + opening)


def test_the_worst_offender_comes_first_and_outranks_what_is_unclear(project):
    times = "./prog | awk '{{print $1, {}}}'".format
    edited(project, 120, workloads={
        "bad": {"run": "./prog", "metric": COST}, "noisy": {"run": ERRATIC, "metric": COST},
        "worse": {"run": times("1e6 / $2 / $2"), "metric": {**COST, "better": "higher"}},
        "fine": {"run": times("1e6 / $2"), "metric": COST}},
        measure={"rounds": 6, "layouts": 1, "fail_if_slower": "5%"})
    result = compare(project, "main", "--fail-if-unclear", status=1)
    assert [o["workload"] for o in result.json["gate"]["offenders"]] == ["worse", "bad"]
    assert result.json["answer"].startswith("working-tree")
    compare(project, "main", "--fail-if-slower", "50%", "--workload", "bad")


def test_a_benchmark_may_be_added_but_not_lost(project):
    suite = {"run": "./suite", "metric": {"match": r"^(?<case>\w+) (?<value>\d+)$", "unit": "ms"}}
    edited(project.write({"suite": "#!/bin/sh\n./prog; echo steady 1001"}), 101, suite).commit()
    project.write({"suite": "#!/bin/sh\n./prog; echo steady 1001; echo new 7"})
    compare(project, "main", *GATE)
    project.write({"suite": "#!/bin/sh\n./prog"})
    assert "since a benchmark" in project.buildoff("compare", "main", *GATE, status=4).out
