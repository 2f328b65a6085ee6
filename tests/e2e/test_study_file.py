"""Reading a study. The table of mistakes is in tests/unit/test_study_file.c."""
import pytest

GOOD = """\
build: "true"
variants:
  a:
  b: {env: {X: "1"}}
workloads:
  w:
    run: echo cost 1$X
    metric: {match: 'cost (\\d+)', unit: ms}
measure: {rounds: 2}
"""
RUNNABLE = GOOD.replace("  a:\n", '  a: {env: {X: "0"}}\n')


def test_a_mistake_is_named_with_its_place(project):
    (project.path / "buildoff.yaml").write_text(GOOD.replace("variants:", "varaints:"))
    error = project.run(status=2).err
    assert "buildoff.yaml:2:1" in error and "did you mean 'variants'" in error
    assert not (project.path / ".buildoff").exists()


@pytest.mark.parametrize("encode", [
    lambda text: text.encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: ("# caf\xe9\n" + text).encode("cp1252"),
    lambda text: ("---\n" + text.replace("\n", "  \n").rstrip()).encode(),
])
def test_a_study_reads_the_same_however_it_was_saved(project, encode):
    (project.path / "buildoff.yaml").write_bytes(encode(RUNNABLE))
    assert project.run().comparison("b")["ratio"] == pytest.approx(1.1)


def test_without_variants_the_five_usual_ones_are_compared(project):
    project.with_c_program().write(
        {"buildoff.yaml": "build: make\nworkloads: {w: {run: ./prog}}\n"})
    variants = project.run("--rounds", 2).json["variants"]
    assert [(v["name"], v["lto"], v["pgo"] is not None) for v in variants] == [
        ("default", False, False), ("O3", False, False), ("lto", True, False),
        ("pgo", False, True), ("lto+pgo", True, True)]
