"""`buildoff stats` as a program. Its tables of inputs are in tests/unit, in test_stats.c,
test_typed.c and test_tool_output.c."""
import numpy as np
import pytest
from scipy import stats as scipy_stats

from harness import DATA

OLD, NEW = [1250.5, 1248.25, 1261.75, 1255.0], [1190.5, 1201.25, 1195.75]


def stats(project, *arguments, **options):
    return project.buildoff("stats", "--format", "json", *arguments, **options)


def assert_is_old_against_new(result):
    got = result.comparison("new", baseline="old")
    assert got["ratio"] == pytest.approx(np.mean(NEW) / np.mean(OLD))
    assert got["p"] == pytest.approx(scipy_stats.ttest_ind(OLD, NEW, equal_var=False).pvalue)
    assert result.value("old") == pytest.approx(np.mean(OLD))
    assert [m["n"] for m in result.json["measurements"]] == [4, 3]
    assert result.notes("unpaired") and result.notes("one-layout")


def test_a_before_and_an_after_file(project):
    project.write({"old.txt": "\n".join(map(str, OLD)), "new.log": "\n".join(map(str, NEW))})
    assert_is_old_against_new(stats(project, "old.txt", "new.log"))
    stats(project, "new.log", "old.txt", "--fail-if-slower", "2%", status=1)


def test_standard_input(project):
    assert_is_old_against_new(stats(project, "-", input=(DATA / "shapes/commas.txt").read_text()))


def test_a_bad_value_is_an_error_with_its_line(project):
    result = stats(project.write({"data.txt": "1.5\n2.5\n3.O\n4.5\n"}), "data.txt", status=2)
    assert "data.txt:3:" in result.err and not result.out
