"""Clients and servers take turns together, on clocks of their own, wherever that is valid."""
import os
import random
import signal
import socket
import time

import pytest

from harness import COST, LIMIT, LIMIT_SECONDS, MAY_SLICE, is_stopped, wait_until
from test_lockstep import assert_timed_in_full


def study(project, pair, costs, mode="", run=None, **workload):
    return project.script_study(
        {"server": {"start": f"exec {pair} serve $PORT $COST {mode}"},
         "run": run or f"{pair} ask $PORT 120", "metric": COST, **workload}, costs=costs)


def test_a_server_is_sliced_with_the_sessions_that_it_starts(project, pair):
    """It prints a fixed number, since a busy machine can make slicing look wrong. Each run
    outlasts two of the longest slices."""
    study(project, pair, (2, 6), "stops >>$STUDY/../$V",
          f"{pair} ask $PORT 250 >/dev/null; echo cost $COST")
    comparison = project.run().comparison()
    assert comparison["design"] == "lockstep", comparison["design_reason"]
    for name in "ab":
        stops = [int(line) for line in (project.path.parent / name).read_text().split()]
        assert sum(count >= 2 for count in stops) >= 3, stops


def test_no_wait_ends_early_by_a_runs_own_clock(project, waits):
    project.script_study({"run": f"{waits} | tee -a $STUDY/../$V", "metric": COST},
                         measure=MAY_SLICE)
    comparison = project.run("--rounds", 1).comparison()
    assert comparison["design"] == "lockstep", comparison["design_reason"]
    last = (project.path.parent / "a").read_text().split()[-2:]
    assert last[0] == "hidden" and float(last[1]) > 500


def test_the_clock_is_preloaded_only_where_a_run_prints_its_numbers(project, busy):
    project.script_study({"run": f'{busy} threads 70; echo "$LD_PRELOAD" >>$STUDY/../$V'})
    project.run("--rounds", 1)
    assert any(r["design"] == "lockstep" for r in project.records("round"))
    assert "clock" not in (project.path.parent / "a").read_text()


def test_a_server_that_sleeps_is_interleaved(project, pair):
    result = study(project, pair, (10, 30), "sleep").run()
    comparison = result.comparison()
    assert comparison["design"] == "interleaved" and "waiting" in comparison["design_reason"]
    assert_timed_in_full(result, 10, 30)


def test_a_server_that_waits_for_the_disk_is_interleaved(project, pair):
    waits = []
    with open(project.path.parent / "probe", "wb", buffering=0) as file:
        for _ in range(20):
            began = time.monotonic() - time.thread_time()
            os.pwrite(file.fileno(), bytes(1 << 20), 0)
            os.fsync(file.fileno())
            waits.append(time.monotonic() - time.thread_time() - began)
    if min(waits) < 0.3e-3:
        pytest.skip("a flush on this disk is over before a variant has been stopped")
    study(project, pair, (1, 2), "fsync")
    assert project.run("--rounds", 4).comparison()["design"] == "interleaved"


@pytest.mark.parametrize("client, reason", [("{static} ask $PORT 120", "statically linked"),
                                            ("{pair} ask $PORT 120 ticks", "clock")])
def test_a_client_whose_clock_cannot_be_stopped_is_interleaved(project, pair, static_pair, client,
                                                               reason):
    result = study(project, pair, (2, 4), run=client.format(pair=pair, static=static_pair)).run()
    comparison = result.comparison()
    assert comparison["design"] == "interleaved" and reason in comparison["design_reason"]
    assert comparison["n"] == 2 and result.value("a") > 1.7 and not result.notes("failed-runs")


def test_a_client_of_another_server_is_interleaved(project, pair):
    with socket.create_server(("127.0.0.1", 0), backlog=100) as other:
        port = other.getsockname()[1]
        study(project, pair, (2, 2),
              run=f"bash -c ': </dev/tcp/127.0.0.1/{port}' && {pair} ask $PORT 120")
        assert f"connects to port {port}" in project.run().comparison()["design_reason"]


@pytest.mark.parametrize("seconds, design", [(0.05, "lockstep"), (60, "interleaved")])
def test_only_what_a_setup_still_has_running_prevents_slicing(project, pair, seconds, design):
    study(project, pair, (2, 2), run=f"{pair} ask $PORT 120 >/dev/null; echo cost $COST",
          setup=f"sleep {seconds} &")
    comparison = project.run("--rounds", 1).comparison()
    assert comparison["design"] == design, comparison["design_reason"]


def wait_for_a_stop(project):
    wait_until(lambda: any(is_stopped(pid) for pid in project.processes()))


def test_kills_leave_no_process_and_lose_no_round(project, pair):
    study(project, pair, (2, 2), run=f"{pair} ask $PORT 120 >/dev/null; echo cost $COST")
    dice, stored = random.Random(1), b""
    for how in [signal.SIGKILL, signal.SIGINT] * 2:
        process = project.start("run", "--rounds", 500)
        wait_for_a_stop(project)
        time.sleep(dice.uniform(0, 0.5))
        process.send_signal(how)
        assert process.wait() == -how
        wait_until(lambda: not project.processes())
        assert project.store.read_bytes().startswith(stored)
        stored = project.store.read_bytes()


def test_a_suspension_in_mid_slice_spoils_nothing(project, pair):
    study(project, pair, (2, 2), timeout=LIMIT)
    process = project.start("run", preexec_fn=os.setpgrp)
    wait_for_a_stop(project)
    os.killpg(process.pid, signal.SIGTSTP)
    assert os.WIFSTOPPED(os.waitpid(process.pid, os.WUNTRACED)[1])
    time.sleep(LIMIT_SECONDS + 0.5)
    os.killpg(process.pid, signal.SIGCONT)
    assert process.wait() == 0
    samples = project.records("sample")
    assert len(samples) >= 4
    assert all(s["status"] == "ok" and s["wall_time"] < LIMIT_SECONDS for s in samples)
