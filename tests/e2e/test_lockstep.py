"""Which programs are sliced, and that the others keep their true ratio."""
import signal
import sys

import pytest

from harness import COST, MAY_SLICE, is_stopped, wait_until

# It stays one process. On a busy machine two may be seen to want a CPU at once, and are then sliced
# without being pinned.
COUNTS_CPUS = f"""exec {sys.executable} -IS -c 'import os, time
while time.process_time() < {{ms}}e-3: sum(range(1000))
os.execvp("nproc", ["nproc"])'"""


def assert_timed_in_full(result, *least):
    """No run got time free, and the ratio is that of the runs. A busy machine only adds to them."""
    a, b = result.json["measurements"]
    assert result.comparison()["design"] == "interleaved"
    assert a["min"] >= least[0] and b["min"] >= least[1]
    assert b["min"] / a["max"] <= result.comparison()["ratio"] <= b["max"] / a["min"]


@pytest.mark.parametrize("template", ["{busy} cpu {ms}",
                                      "{busy} cpu {half}; {busy} cpu {half}; true"])
def test_computing_programs_and_their_children_are_sliced(project, busy, template):
    commands = [template.format(busy=busy, ms=ms, half=ms // 2) for ms in (60, 90, 120)]
    result = project.time(*commands, "--rounds", 5)
    for comparison, truth in zip(result.json["comparisons"], (1.5, 2)):
        assert comparison["design"] == "lockstep", comparison["design_reason"]
        assert comparison["n"] == 5 and comparison["ratio"] == pytest.approx(truth, rel=0.15)


@pytest.mark.parametrize("template", ["{busy} threads {ms}", "{busy} fork {ms}",
                                      "setsid -w {busy} cpu {ms}"])
def test_threads_and_other_processes_are_sliced_on_their_own_cpus(project, busy, template):
    """They print a fixed number, since a busy machine can make slicing look wrong."""
    run = template.format(busy=busy, ms="$COST") + "; date >/dev/null; echo cost $COST"
    project.script_study({"run": run, "metric": COST}, (70, 100), measure=MAY_SLICE)
    comparison = project.run().comparison()
    assert comparison["design"] == "lockstep", comparison["design_reason"]
    assert "its CPUs" in comparison["design_reason"]
    assert all(s["wall_time"] > 0.95e-3 * s["value"] for s in project.records("sample"))


def test_short_commands_take_turns_on_one_cpu(project, busy):
    comparison = project.time(f"{busy} cpu 15", f"{busy} cpu 30", "--rounds", 8).comparison()
    assert comparison["design"] == "lockstep", comparison["design_reason"]
    assert comparison["ratio"] == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize("template, reason", [
    ("sleep {ms}e-3", "sleeps"),
    ("{busy} poll {ms}", "waiting"),
    ("{busy} pool {ms}", "many more threads"),
    ("{busy} cpu {ms}; echo {ms} >shared", "share the file shared"),
    ("{busy} port {ms} || {busy} cpu {ms}", "sockets"),
    pytest.param(COUNTS_CPUS, "printed something else", id="nproc"),
])
def test_other_programs_are_interleaved(project, busy, template, reason):
    if "nproc" in template and project.shell("nproc") == "1\n":
        pytest.skip("with one CPU, pinning changes nothing")
    commands = [template.format(busy=busy, ms=ms) for ms in (70, 100)]
    result = project.time(*commands, "--rounds", 3)
    assert reason in result.comparison()["design_reason"] and result.comparison()["n"] == 3
    assert_timed_in_full(result, 0.07, 0.1)


def test_a_program_that_runs_for_a_fixed_time_gets_its_true_ratio(project, busy):
    result = project.time(f"{busy} clock 100", f"{busy} clock 150", "--rounds", 3)
    assert_timed_in_full(result, 0.1, 0.15)


def test_lockstep_is_not_forced_on_a_program_that_sleeps(project):
    result = project.time("sleep 0.1", "sleep 0.2", "--rounds", 2, "--design", "lockstep")
    assert result.comparison()["design"] == "interleaved" and "sleeps" in result.notes("design")


def test_absolute_times_come_from_the_plain_rounds(project, busy):
    result = project.script_study({"run": f"{busy} cpu $COST"}, costs=(65, 80)).run("--rounds", 8)
    plain = {r["round"] for r in project.records("round") if r["role"] == "check"}
    times = [s["wall_time"] for s in project.records("sample")
             if s["round"] in plain and s["variant"] == "a"]
    assert result.comparison()["n"] == 8 and len(times) >= 3
    assert result.value("a") == pytest.approx(sum(times) / len(times))


def test_children_are_stopped_between_their_slices(project, busy):
    """The child of each shell counts how often it is continued."""
    commands = [f"{busy} stops 150 >>{name}; true" for name in "ab"]
    assert project.time(*commands, "--rounds", 3).comparison()["design"] == "lockstep"
    for name in "ab":
        stops = [int(line) for line in (project.path / name).read_text().split()]
        assert sum(count >= 3 for count in stops) >= 3, stops


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_process_is_left_stopped(project, busy, how):
    command = f"{busy} cpu 200; true"
    process = project.start("time", command, command, "--rounds", 200)
    wait_until(lambda: any(is_stopped(pid) for pid in project.processes()))
    process.send_signal(how)
    assert process.wait() == -how
    wait_until(lambda: not project.processes())


def test_a_program_that_starts_to_sleep_later_is_caught(project, busy):
    project.script_study({"run": f'{busy} cpu 100; [ ! -e "$DATA/seen" ] || sleep 0.$COST; '
                                 'touch "$DATA/seen"'}, costs=(0, 3))
    assert_timed_in_full(project.run("--rounds", 3), 0.1, 0.4)


@pytest.mark.parametrize("mode", ["alarm", "thread-alarm", "wrapper"])
def test_a_slice_does_not_wait_for_what_only_buildoff_can_send(project, busy, mode):
    project.script_study({"run": f"{busy} {mode} 100; echo cost $COST", "metric": COST,
                          "timeout": "1m"}, measure=MAY_SLICE)
    assert project.run("--rounds", 1).comparison()["n"] == 1
    assert any(r["design"] == "lockstep" for r in project.records("round"))
    assert not [s for s in project.records("sample") if s["status"] == "timeout"]
