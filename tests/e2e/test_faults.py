"""Real faults. The fixture checks that none of them leaves a process behind."""
import os
import random
import shutil
import signal
import subprocess
import time

import pytest

from harness import COST, ENVIRONMENT, LIMIT_SECONDS, SLOW, TWO, holding, wait_until


def test_kills_at_random_moments_lose_nothing(project):
    project.with_c_program(archive=True)
    project.study({"a": {}, "b": {"flags": "-DCOST=80", "pgo": True, "lto": True}},
                  SLOW, measure={"rounds": 10})
    dice, stored = random.Random(1), b""
    for stage in ["a: building", "with counters", "training on", "with the profile", "warming up",
                  "warming up", "warming up"]:
        with project.start("run", stderr=subprocess.PIPE, text=True) as process:
            any(stage in line for line in process.stderr)
            time.sleep(dice.uniform(0, 0.6 if stage == "warming up" else 0.08))
            process.kill()
        wait_until(lambda: not project.processes())
        assert project.store.read_bytes().startswith(stored)
        stored = project.store.read_bytes()
    result = project.run()
    assert result.variant("b")["pgo"]["executed"] == 2 and result.variant("b")["lto"]
    assert result.comparison()["n"] == 10 and result.comparison()["ratio"] == pytest.approx(0.8)


@pytest.fixture
def small_disk(project):
    disk = project.path / ".buildoff"
    disk.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "small", disk],
                      capture_output=True).returncode:
        pytest.skip("a small disk needs the right to mount")
    yield disk
    subprocess.run(["umount", "--lazy", disk], check=True)


def fill(disk):
    subprocess.run(["dd", "if=/dev/zero", f"of={disk}/filler", "bs=4k", "count=2000"],
                   capture_output=True)


@pytest.mark.parametrize("layouts", ["1", "auto"])
def test_a_disk_that_fills_while_measuring_is_named_and_costs_nothing(project, small_disk, layouts):
    project.with_c_program().study(TWO, {"run": f"./prog; {holding(12)}", "metric": COST},
                                   measure={"rounds": 25, "layouts": layouts})
    with project.start("run", stderr=subprocess.PIPE, text=True) as process:
        project.wait_until_held()
        assert len(project.records("round")) >= 2
        fill(small_disk)
        project.release()
        assert "No space left" in process.stderr.read() and process.wait() == 2
    stored = project.store.read_bytes()
    (small_disk / "filler").unlink()
    comparison = project.run().comparison()
    assert project.store.read_bytes().startswith(stored) and comparison["n"] == 25
    assert comparison["layouts"] == (25 if layouts == "auto" else 1)


def test_a_disk_that_fills_while_building_leaves_no_false_build(project, small_disk):
    project.with_c_program().study(
        TWO, build=f"[ -e {small_disk}/spare ] || cat /dev/zero >>{small_disk}/filler; make")
    with project.start("run", stderr=subprocess.PIPE, text=True) as process:
        said = process.stderr.read()
        assert process.wait() in (2, 3) and ("No space left" in said or "disk is full" in said)
    (small_disk / "filler").unlink()
    (small_disk / "spare").touch()
    assert project.run().value("b") == 80


@pytest.mark.parametrize("lost", ["builds", "sources", "builds/*/tree", "builds/*/tree/prog",
                                  "builds/*/links"])
def test_a_deleted_build_is_made_again_and_the_samples_stay(project, lost):
    project.with_c_program(archive=True).study(TWO, measure={"rounds": 2}).run()
    project.shell(f"rm -r .buildoff/{lost}")
    result = project.run("--rounds", 3)
    assert result.comparison()["layouts"] == 3 and len(project.records("series")) == 1


def test_an_edit_or_another_compiler_never_meets_old_samples(project):
    project.with_c_program().write({"../bin/gcc": f'#!/bin/sh\nexec {shutil.which("gcc")} "$@"\n'})
    project.study(cc=str(project.path.parent / "bin/gcc"))
    assert project.run().value("a") == 100
    project.shell("touch -r work.c ../then && sed -i 's/COST 100/COST 200/' work.c && "
                  "touch -r ../then work.c")
    assert project.run().value("a") == 200
    project.shell("sed -i 's/gcc \"/gcc -DCOST=300 \"/' ../bin/gcc")
    assert project.run().value("a") == 300


@pytest.mark.parametrize("run,timeout,said", [
    ("for i in $(seq 200); do setsid sleep 60 & done", "5m", "running"),
    ("for i in $(seq 200); do setsid sleep 60 & done; wait", "1s", "time"),
    ("trap '' TERM INT; sleep 60", "1s", "time"),
    ("yes", "1s", "time")])
def test_a_workload_that_gets_out_of_hand_is_ended(project, run, timeout, said):
    result = project.script_study({"run": run, "timeout": timeout}, costs=[1]).run(status=3)
    assert said in result.variant("a")["error"] and project.store.stat().st_size < 100000


def start_and_hold(project, **options):
    """Returns buildoff in its second round of four, where it stays until it is released."""
    project.script_study({"run": holding(5)},
                         measure={"rounds": 4, "warmup": 1, "design": "interleaved"})
    process = project.start("run", **options)
    project.wait_until_held()
    return process


def test_a_suspension_reaches_no_sample(project):
    process = start_and_hold(project, preexec_fn=os.setpgrp)
    os.killpg(process.pid, signal.SIGTSTP)
    started = time.monotonic()
    assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
    time.sleep(LIMIT_SECONDS)
    pause = time.monotonic() - started
    project.release()
    os.killpg(process.pid, signal.SIGCONT)
    assert process.wait() == 0
    for measurement in project.buildoff("report", "--format", "json").json["measurements"]:
        assert measurement["n"] == 4 and measurement["max"] < pause


@pytest.mark.parametrize("how, inherited, status", [
    (signal.SIGHUP, signal.SIG_IGN, 0), (signal.SIGHUP, signal.SIG_DFL, -signal.SIGHUP),
    (signal.SIGINT, signal.SIG_IGN, -signal.SIGINT)], ids=["nohup", "hangup", "background"])
def test_only_a_hangup_stays_ignored(project, how, inherited, status):
    def inherit():
        os.setpgrp()
        signal.signal(how, inherited)

    process = start_and_hold(project, preexec_fn=inherit)
    os.killpg(process.pid, how)
    project.release()
    assert process.wait() == status
    if not status:
        assert [sample["status"] for sample in project.records("sample")] == ["ok"] * 8


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_pipe_loses_nothing(project, stream):
    project.serve()
    process = project.start("run", **{stream: subprocess.PIPE})
    getattr(process, stream).close()
    assert process.wait() in (0, -signal.SIGPIPE)
    wait_until(lambda: not project.processes())
    assert stream == "stderr" or sum(
        r["role"] == "measure" for r in project.records("round")) >= 2
    assert project.run().comparison()["n"] == 2


def test_a_locale_with_decimal_commas_changes_nothing(project):
    locale = project.path.parent / "de_DE.UTF-8"
    if subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", locale],
                      capture_output=True).returncode:
        pytest.skip("needs the package locales")
    german = {"LOCPATH": str(project.path.parent), "LC_ALL": "de_DE.UTF-8", "LANGUAGE": "de"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"],
                                   env={**ENVIRONMENT, **german}) == b"1,0"
    project.with_c_program().study({"ä": {}, "b": {"flags": "-DCOST=80", "lto": True, "pgo": True}},
                                   {"run": "echo $(./prog).5", "metric": COST})
    result = project.run("--margin", "0.5%", "--layouts", "auto", env=german)
    assert result.value("ä") == 100.5 and result.comparison()["layouts"] == 2
    for form in ("text", "csv", "html"):
        shown = [project.buildoff("report", "--format", form, env=env).out for env in ({}, german)]
        assert shown[0] == shown[1]
