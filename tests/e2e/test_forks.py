"""A branch is not charged for what its base has done since."""
import pytest

from harness import COST, Project

GATE = ["--fail-if-slower", "5%"]


@pytest.fixture
def forked(project):
    """The cost is 100 at the fork point, 50 on main and 102 on topic, which is checked out."""
    project.write({"a": "60", "b": "40", "sum": "echo cost $(($(cat a) + $(cat b)))"}).study(
        workload={"run": "sh sum", "metric": COST}, build="true",
        measure={"rounds": 6, "layouts": 1})
    project.fork = project.commit()
    project.write({"a": "10"}).commit()
    project.git("checkout -qb topic HEAD~1")
    project.write({"b": "42"}).commit()
    return project


def compare(project, *arguments, **options):
    return project.buildoff("compare", *arguments, "--format", "json", **options)


@pytest.mark.parametrize("arguments", [
    ["main"], ["main..."], ["main...topic"], ["main", "topic", *GATE],
    ["main", "--host", "local", "--host", "ssh:none", "--host-program", "/none"]])
def test_a_base_that_has_moved_on_stands_for_the_fork_point(forked, arguments):
    forked.write({"../bin/ssh": "#!/bin/sh\nexit 1"})
    result = compare(forked, *arguments, status=3 * ("--host" in arguments),
                     env={"PATH": f"{forked.path.parent}/bin:/usr/bin:/bin"})
    assert result.comparison()["ratio"] == pytest.approx(1.02)
    assert result.variant("main")["commit"] == forked.fork
    assert f"main stands for the fork point {forked.fork[:10]}" in result.json["answer"]


def test_revisions_that_are_named_outright_are_compared_as_typed(forked):
    result = compare(forked, "main", "topic")
    assert result.comparison()["ratio"] == pytest.approx(2.04)
    assert "diverged" in result.json["answer"] and "diverged" in forked.buildoff("report").out[:200]
    for pair in ["main", "main~1"], ["topic~1", "topic"], ["topic~1"]:
        answer = compare(forked, *pair).json["answer"]
        assert "diverged" not in answer and "fork" not in answer


def test_a_merge_under_way_already_has_the_base(forked):
    forked.git("merge -q --no-commit main")
    assert compare(forked, "main").comparison()["ratio"] == pytest.approx(52 / 50)


def test_a_shallow_clone_that_hides_the_fork_point_passes_no_gate(forked):
    forked.git(f"clone -q --depth 1 --no-single-branch file://{forked.path} ../clone")
    clone = Project(forked.path.parent / "clone")
    assert "--unshallow" in compare(clone, "main", *GATE, status=2).err
    assert "may have diverged" in compare(clone, "main").json["answer"]
    clone.git(f"fetch -q --depth 1 origin {forked.fork}")
    assert compare(clone, forked.fork, *GATE).comparison()["ratio"] == pytest.approx(1.02)


def test_a_branch_that_only_one_remote_has_is_found(forked):
    forked.git("clone -q . ../clone")
    clone = Project(forked.path.parent / "clone")
    assert compare(clone, "main~1", "main").comparison()["ratio"] == pytest.approx(0.5)
    clone.git("remote add -f other ../project")
    assert "origin/main or other/main" in compare(clone, "main", status=2).err
