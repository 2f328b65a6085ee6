"""Two copies of one program differ by the physical memory that holds them."""
import shutil
import statistics
import tempfile

import pytest

from harness import PROGRAMS


def places(project, name):
    """In how many physical pages the last 12 runs found a page of the table, on average."""
    runs = [line.split() for line in (project.path / name).read_text().splitlines()[-12:]]
    return statistics.fmean(len(set(frames)) for frames in zip(*runs))


@pytest.fixture(params=[32, 1024], ids=["within-readahead", "beyond-readahead"])
def copies(project, request):
    project.shell(f"cc -O2 -DPAGES={request.param} {PROGRAMS}/frames.c -o a && cp a b")
    if project.shell("./a probe; cat probe; stat -f -c %T .").split()[0] == "0":
        pytest.skip("physical addresses are hidden")
    if project.shell("stat -f -c %T .") == "tmpfs\n":
        pytest.skip("needs a disk")
    return project


def test_each_round_finds_the_copies_in_other_memory(copies):
    result = copies.time("./a a.log", "./b b.log", "--rounds", 12)
    assert places(copies, "a.log") >= 10 and places(copies, "b.log") >= 10
    assert not result.notes("page-luck")


def test_a_file_that_all_variants_load_is_left_alone(copies):
    copies.time("./a a.log", "./a b.log", "--rounds", 12)
    assert places(copies, "a.log") <= 2


def test_copies_that_cannot_move_widen_the_interval(project):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        if "noexec" in project.shell(f"findmnt -no OPTIONS -T {folder}"):
            pytest.skip("needs a tmpfs that programs can run from")
        a, b = (shutil.copy(shutil.which("sleep"), f"{folder}/{name}") for name in "ab")
        project.study({"a": {"env": {"P": a}}, "b": {"env": {"P": b}}}, {"run": "$P 0.03"},
                      build="true")
        result = project.run("--rounds", 8)
    for found in result.comparison(), project.buildoff("report", "--format", "json").comparison():
        assert found["high"] / found["low"] > 1.021 and found["verdict"] != "same"
    assert "physical memory" in result.notes("page-luck")
