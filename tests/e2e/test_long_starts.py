"""A verdict on a server holds for one that has been up for a while, and runs alone."""
import json
import signal
import socket
import subprocess
import sys
import time

import pytest

from harness import COST


def study(project, lasting, mode, measure=None, port="$PORT", run="", **workload):
    """Variant b's server is in that mode."""
    idled = project.path.parent / "idled"
    idled.touch()
    return project.study(
        {name: {"env": {"MODE": each, "IDLED": str(idled)}}
         for name, each in {"a": "plain", "b": mode}.items()},
        {"server": {"start": f"exec {lasting} serve {port} $MODE", "ready": {"port": port}},
         "run": f"{run}{lasting} ask {port}", "metric": COST, **workload},
        build="true", measure={"rounds": 6, "layouts": 1, **(measure or {})})


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


# Each run takes about as long on a busy machine, so that an uptime stands for a number of runs.
PACED = "sleep 0.02; "
LONG = {"uptime": "1.2s"}


def test_a_server_that_warms_up_is_judged_warm(project, lasting):
    result = study(project, lasting, "warms", LONG, run=PACED).run()
    comparison = result.comparison()
    assert comparison["verdict"] != "worse" and comparison["uptime_seconds"] >= 1.2
    assert comparison["low"] <= 0.252 and "long-start" in (comparison["basis"], comparison["doubt"])
    text = project.buildoff("report").out
    assert "w over time" in text and "--uptime asks for more" in " ".join(text.split())
    rounds = len(project.records("round"))
    project.run()
    assert len(project.records("round")) == rounds


@pytest.mark.parametrize("after_a_quick_look", [False, True])
def test_a_run_that_ended_before_its_long_start_has_no_verdict_until_it_goes_on(
        project, lasting, after_a_quick_look):
    study(project, lasting, "plain")
    if after_a_quick_look:
        assert project.run("--rounds", 3).comparison()["doubt"] is None
    project.run()
    assert len(project.records("series")) == 1
    results = next(project.path.rglob("results.jsonl"))
    lines = results.read_text().splitlines(keepends=True)
    first_long = next(i for i, line in enumerate(lines) if json.loads(line).get("role") == "long")
    results.write_text("".join(lines[:first_long]))
    cut = project.buildoff("report", "--format", "json").comparison()
    assert (cut["verdict"], cut["doubt"], cut["low"]) == ("unclear", "no-long-run", None)
    assert project.run().comparison()["verdict"] == "same"


def test_the_fifteenth_start_stays_under_load_and_its_late_rounds_do_not_count(project, lasting):
    """No answer is within reach, so the run goes on until it is interrupted after that start."""
    study(project, lasting, "plain", {"rounds": "auto", "layouts": "auto", "precision": "0.0001%",
                                      "margin": "0.0001%", "design": "interleaved", "warmup": 0},
          run="sleep 0.05; ")
    process = project.start("run")
    while process.poll() is None and all(each["start"] <= 15 for each in project.records("round")):
        time.sleep(0.5)
    process.send_signal(signal.SIGINT)
    assert process.wait() == -signal.SIGINT
    rounds = project.records("round")
    extended = [each for each in rounds if each["role"] == "extended"]
    assert {each["start"] for each in extended} == {15}
    assert sum(each["seconds"] for each in extended) > 20
    comparison = project.buildoff("report", "--format", "json").comparison()
    assert comparison["n"] == sum(each["role"] == "measure" for each in rounds)


def test_bisect_finds_a_step_that_only_a_long_start_shows(project, lasting):
    """The build's program says in which mode to serve."""
    project.study({"a": {}}, {"server": {"start": f"exec {lasting} serve $PORT $(./mode)"},
                              "run": f"{PACED}{lasting} ask $PORT", "metric": COST},
                  build="cc mode.c -o mode", measure={"layouts": 1, "rounds": 6, **LONG})
    commits = []
    for number, mode in enumerate(["plain", "plain", "slows"]):
        project.write({"mode.c": f'int puts(const char *); int v{number} = {number + 1};\n'
                                 f'int main(void) {{ puts("{mode}"); }}'})
        commits.append(project.commit(f"Commit {number}"))
    found = project.buildoff("bisect", commits[0], "HEAD", "--format", "json").json["steps"]
    assert [(step["candidates"], step["verdict"]) for step in found] == [([commits[2]], "worse")]


def test_servers_on_one_port_get_their_long_starts_in_turn(project, lasting):
    result = study(project, lasting, "warms", LONG, port=free_port(), run=PACED).run()
    comparison = result.comparison()
    assert comparison["verdict"] != "worse" and comparison["low"] < 0.252
    assert any(each.get("in_turn") for each in project.records("round"))


@pytest.mark.parametrize("warmup", [8, "1s"])
def test_the_warmup_holds_for_every_start(project, lasting, warmup):
    result = study(project, lasting, "warms", {"warmup": warmup, "rounds": 2}).run()
    assert result.comparison()["ratio"] == pytest.approx(0.25, rel=0.01)


def test_work_that_is_put_off_is_charged(project, lasting):
    study(project, lasting, "defers", {"uptime": "0.3s"},
          judge=["value", "server_cpu_per_operation"])
    result = project.run("--fail-if-slower", "50%", status=1)
    cpu = result.comparison(metric="server_cpu_per_operation")
    own = result.comparison(metric="value")
    assert cpu["verdict"] == "worse" and cpu["ratio"] == pytest.approx(3, rel=0.2)
    assert (own["verdict"], own["doubt"]) == ("unclear", "put-off-work")


def test_no_server_runs_during_a_rivals_turn(project, lasting):
    look = "wc -l <$IDLED"
    study(project, lasting, "spins", {"rounds": 2, "design": "interleaved"},
          run=f'n=$({look}); sleep 0.05; [ $MODE = spins ] || [ $n = $({look}) ] || exit 1; ')
    result = project.run()
    assert not result.notes("failed-runs") and (project.path.parent / "idled").read_text()


def test_nor_does_what_its_setup_left_running(project):
    project.script_study({
        "setup": "(for i in $(seq 2000); do echo >>$STUDY/../$V; sleep 0.01; done) >/dev/null &",
        "run": 'echo $V >>$STUDY/../runs; [ $(wc -l <$STUDY/../runs) -gt 2 ] && [ $V = a ] && '
               '{ n=$(wc -l <$STUDY/../b); sleep 0.1; echo $(($(wc -l <$STUDY/../b) - n)) '
               '>>$STUDY/../seen; }; echo cost 1.00',
        "metric": COST}).run()
    assert (project.path.parent / "seen").read_text().split() == ["0", "0"]


def test_a_paused_server_sees_no_time_pass(project, lasting):
    """Its rival's runs outlast its time limit. Stopping a start takes too little time to."""
    study(project, lasting, "polls", {"rounds": 4, "design": "interleaved", "warmup": 2},
          run="[ $MODE = polls ] || sleep 0.25; ").run()
    assert len((project.path.parent / "idled").read_text().split()) <= 2


def test_a_server_whose_timers_cannot_be_stopped_is_never_paused(project, lasting):
    comparison = study(project, lasting, "ticks", {"rounds": 2}).run().comparison()
    assert comparison["design"] == "interleaved" and "timers" in comparison["design_reason"]
    assert "a new server for each run" in project.records("series")[0]["conditions"]


def test_a_worker_that_is_ending_does_not_count_as_one_without_the_clock(project, lasting):
    """PostgreSQL's backends end with their client, which is just when buildoff looks."""
    study(project, lasting, "forks", {"rounds": 5, "design": "interleaved"}).run()
    assert all(each.get("start") for each in project.records("round"))


def test_a_timer_that_shows_only_after_a_pause_ends_the_pauses(project, lasting):
    study(project, lasting, "rearms", {"rounds": 5, "design": "interleaved"},
          run="[ $MODE = rearms ] || sleep 0.15; ").run()
    starts = [each.get("start") for each in project.records("round")]
    assert starts[0] == 1 and starts[-1] is None


def test_a_long_time_limit_by_setitimer_is_held_back_with_its_server(project, lasting):
    comparison = study(project, lasting, "limits", {"rounds": 3, "design": "interleaved"},
                       run="[ $MODE = limits ] || sleep 0.45; ").run().comparison()
    assert comparison["n"] == comparison["starts"] == 3


def test_a_server_whose_worker_crashes_is_not_the_same(project, lasting):
    result = study(project, lasting, "crashes", {"uptime": "0.2s"}).run(
        "--fail-if-slower", "5%", status=1)
    assert result.comparison()["doubt"] == "variant-fails"
    assert "SIGSEGV" in result.notes("failed-runs")


def test_a_third_variant_that_fails_does_not_end_the_long_start_of_the_others(project, lasting):
    study(project, lasting, "warms", LONG, run=PACED)
    keys = json.loads((project.path / "buildoff.yaml").read_text())
    keys["variants"]["c"] = {"env": {"MODE": "crashes"}}
    result = project.write({"buildoff.yaml": json.dumps(keys)}).run("--design", "interleaved")
    assert result.comparison("b")["low"] <= 0.252
    assert result.comparison("c")["doubt"] == "variant-fails"


def test_requests_to_another_servers_socket_give_no_verdict(project, lasting):
    connect = ("import os, socket, sys; os.chdir(sys.argv[1]); "
               "socket.socket(socket.AF_UNIX).connect('other'); print('cost 1')")
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(project.path.parent / "other"))
        other.listen()
        project.script_study({"server": {"start": f"exec {lasting} serve $PORT"}, "metric": COST,
                              "run": f'{sys.executable} -IS -c "{connect}" {project.path.parent}'})
        assert "the socket" in project.run(status=3).variant("a")["error"]


def test_requests_that_reach_another_server_give_no_verdict(project, lasting):
    port = free_port()
    with subprocess.Popen([lasting, "serve", str(port)]) as other:
        try:
            project.script_study({"server": {"start": f"exec {lasting} serve $PORT"},
                                  "run": f"sleep 0.1; {lasting} ask {port}", "metric": COST})
            result = project.run(status=3)
        finally:
            other.terminate()
    assert f"port {port}" in result.variant("b")["error"] and not result.json["comparisons"]
