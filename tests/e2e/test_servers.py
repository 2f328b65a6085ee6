"""A real forking server under real ab."""
import os
import pwd
import shutil
import signal

import pytest

from harness import AB, COST, PROGRAMS, wait_until

ONE_REQUEST = "ab http://127.0.0.1:$PORT/"


def logged_starts(project):
    return (project.path.parent / "starts").read_text().split()


LOGGING_START = 'echo "$BUILD" >>"$STUDY/../starts"; exec ./server $PORT'


@pytest.mark.parametrize("server", [
    {"ready": {"port": "$PORT"}},
    {"ready": {"log": "^listening"}, "stop": "SIGINT"},
    {"ready": {"command": ONE_REQUEST}, "lifetime": "run"},
    {"start": "./server $PORT daemon"},
    {"start": "sleep 0.2; ./server $PORT | cat"},
    {"start": 'echo $$ >"$DATA/pid"; exec ./server $PORT', "stop": 'kill "$(cat "$DATA/pid")"'},
], ids=["port", "log", "command", "daemon", "pipeline", "stop-command"])
def test_ways_to_start_and_stop(project, server):
    result = project.serve(server).run()
    assert result.comparison()["n"] == 2 and result.comparison()["unit"] == "req/s"
    assert not result.notes("failed-runs") and not result.notes("server-killed")
    assert result.comparison(section="secondary", metric="latency")["value"] > 0


@pytest.mark.parametrize("mode", ["plain", "forgetful"])
def test_the_cpu_time_of_the_servers_children_counts(project, mode):
    project.serve({"start": f"./server $PORT {mode}"},
                  {"a": {"flags": "-DWORK=500000"}, "b": {"flags": "-DWORK=10000000"}})
    found = [c for c in project.run().json["secondary"]
             if c["metric"] == "server_cpu_per_operation"]
    if mode == "forgetful" and not found:
        pytest.skip("this system does not permit perf events")
    assert found[0]["ratio"] > 3 and found[0]["value"] > 0.002


def test_kept_servers_restart_only_for_a_new_layout(project):
    project.serve({"start": LOGGING_START}).run("--rounds", 6)
    assert len(logged_starts(project)) == 2 * 2  # the watched warm-up, then the rounds
    comparison = project.run("--rounds", 6, "--layouts", "auto").comparison()
    assert (comparison["n"], comparison["layouts"]) == (6, 3)


def test_a_server_that_ends_by_itself_is_timed_to_its_end(project):
    project.serve({"start": "./server $PORT once; sleep 0.3", "stop": "itself"},
                  run=ONE_REQUEST, metric="time")
    assert project.run().json["measurements"][0]["min"] > 0.3


def test_a_stubborn_server_is_killed_and_cannot_be_trained(project):
    project.serve({"start": "./server $PORT stubborn", "timeout": "1s"},
                  {"a": {}, "b": {"pgo": True}})
    result = project.run(status=3)
    assert "was killed" in result.notes("server-killed")
    assert "SIGKILL" in result.variant("b")["error"]


@pytest.mark.parametrize("server, run, cause", [
    ({"start": "echo bad config; exit 4"}, AB, "status 4 while starting\n| bad config"),
    ({"start": "./server $PORT crash"}, AB + "; sleep 0.3", "SIGABRT under load"),
    ({"ready": {"log": "never"}, "timeout": "0.3s"}, AB, "was not ready"),
    ({"stop": "itself", "timeout": "1s"}, AB, "did not end by itself"),
    ({}, AB + "missing", "Non-2xx"),
])
def test_trouble_with_the_server_is_named(project, server, run, cause):
    assert cause in project.serve(server, {"a": {}}, run=run).run(status=3).variant("a")["error"]


def test_two_kept_servers_cannot_be_confused_on_one_port(project):
    port = 9000 + os.getpid() % 900
    project.serve({"start": f"./server {port}", "ready": {"port": port}},
                  run="echo cost 1", metric=COST)
    assert "in use" in project.run(status=3).variant("b")["error"]


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_pgo_trains_through_forks_as_another_user(project, cc):
    uid = pwd.getpwnam("nobody").pw_uid if os.geteuid() == 0 else os.geteuid()
    project.serve({"ready": {"log": f"as user {uid},"}}, {"a": {}, "b": {"pgo": True}},
                  {"cc": cc}, user="nobody", setup='touch "$DATA/writable"')
    assert project.run(umask=0o077).variant("b")["pgo"]["executed"] >= 2


def test_pinning_applies_and_is_reported(project):
    cpu = min(os.sched_getaffinity(0))
    project.serve({"start": 'test "$(nproc)" = 1 && exec ./server $PORT'},
                  run=f'test "$(nproc)" = 1 && {AB}', pin={"run": cpu, "server": cpu})
    assert f"server pinned to CPU {cpu}" in " ".join(project.buildoff("run").out.split())


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_no_daemon_outlives_buildoff(project, how):
    process = project.serve({"start": "./server $PORT daemon"}).start("run", "--rounds", 2000)
    wait_until(lambda: project.records("round"))
    process.send_signal(how)
    assert process.wait() == -how
    wait_until(lambda: not project.processes(), seconds=10)


def test_a_busy_load_generator_is_a_warning(project, busy):
    result = project.serve(run=f"{busy} cpu 300 && {ONE_REQUEST}").run()
    assert "bottleneck" in result.notes("client-bound")


@pytest.mark.parametrize("client, differs", [("./prog", True), ("$BASELINE_BUILD/prog", False)])
def test_a_client_that_differs_between_variants_is_a_warning(project, client, differs):
    shutil.copy(PROGRAMS / "server.c", project.with_c_program().path)
    project.study({"a": {}, "b": {"flags": "-DCOST=80"}},
                  {"server": {"start": "./server $PORT"}, "run": client, "metric": COST},
                  build="make && cc server.c -o server", measure={"rounds": 2})
    result = project.run()
    assert bool(result.notes("client-differs")) == differs
    assert result.variant("b")["same_code_as"] == (None if differs else "a")


def test_a_parameter_that_the_run_does_not_use_reaches_the_server(project):
    project.serve({"start": 'env >"$DATA/env"; exec ./server $PORT'}, params={"WORKERS": [1, 4]},
                  run="cat $DATA/env", metric={"match": r"^WORK...=(\d)"})
    assert [c["value"] for c in project.run().json["comparisons"]] == [1, 4]
