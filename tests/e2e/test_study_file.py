"""Mistakes in a study are named with their place, before anything is built."""
import pytest

GOOD = """\
build: "true"
variants:
  a:
  b: {env: {X: "1"}}
workloads:
  w:
    run: echo cost 1$X
    metric: {match: 'cost (\\d+)'}
measure: {rounds: 2}
"""
RUNNABLE = GOOD.replace("  a:\n", '  a: {env: {X: "0"}}\n')


@pytest.mark.parametrize("old, new, place, cause", [
    ("variants:", "varaints:", "2:1", "did you mean 'variants'"),
    ("{env:", "{flag: -O3, env:", "4:7", "did you mean 'flags'"),
    ("    run:", "    rnu:", "7:5", "did you mean 'run'"),
    ("rounds: 2", "round: 2", "9:11", "did you mean 'rounds'"),
    ("rounds: 2", "rounds: -1", "9:19", "expected auto or a number"),
    ("rounds: 2", "margin: 0.05", "9:19", "percentage"),
    ("rounds: 2", "budget: soon", "9:19", "duration"),
    ("  a:\n", "  b:\n", "4:3", "duplicate"),
    ("  a:\n", "  a: {like: a}\n", "3:13", "cycle"),
    ("  a:\n", "  a: {like: c}\n", "3:13", "'c'"),
    ("  a:\n", "  a: {pgo: [x]}\n", "3:13", "'x'"),
    ("  a:\n", "  a: {lto: maybe}\n", "3:12", "true, thin or false"),
    ("  a:\n", "  a: {patches: [no.patch]}\n", "3:17", "no.patch"),
    ("  a:\n", "  a: &x {env: *x}\n", "3:", "alias"),
    ("(\\d+)", "\\d+", "8:21", "one capture group"),
    ("(\\d+)", "(\\d+", "8:21", "missing"),
    ("echo cost 1$X", "echo $BIULD", "7:10", "did you mean $BUILD"),
    ("echo cost 1$X", "echo cost: 1", "7:", "quotes"),
    ("    run:", "\trun:", "7:", "tab"),
    ("    run:", "  \xa0\xa0run:", "7:3", "no-break space"),
    ("run: ", "run:\xa0", "7:9", "no-break space"),
    ("build:", "```yaml\nbuild:", "1:1", "Markdown fence"),
    ('build: "true"\n', "", "1:1", "needs 'build'"),
])
def test_a_mistake_is_named_with_its_place(project, old, new, place, cause):
    (project.path / "buildoff.yaml").write_text(GOOD.replace(old, new))
    error = project.run(status=2).err
    assert f"buildoff.yaml:{place}" in error and cause in error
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


@pytest.mark.parametrize("arguments, cause", [
    (["run", "--round", "3"], "did you mean --rounds"),
    (["run", "--rounds"], "needs N"),
    (["run", "--variant", "bb"], "did you mean 'b'"),
    (["run", "--format", "jsno"], "did you mean 'json'"),
    (["run", "-o", "buildoff.yaml"], "an input"),
    (["run", "-o", "missing/report.txt"], "cannot write"),
    (["run", "--work", "."], "holds the source"),
    (["run", "b"], "--variant"),
    (["rnu"], "did you mean 'run'"),
    (["report"], "results.jsonl"),
])
def test_bad_usage_is_explained(project, arguments, cause):
    (project.path / "buildoff.yaml").write_text(RUNNABLE)
    assert cause in project.buildoff(*arguments, status=2).err
