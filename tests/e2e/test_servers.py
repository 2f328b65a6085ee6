"""A real forking server under real ab."""
import json
import os
import pwd
import shutil
import signal
import socket
import sys
import time

import pytest

from harness import AB, COST, LIMIT, LIMIT_SECONDS, PROGRAMS, wait_until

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
                  {"a": {"flags": "-DWORK=500000"}, "b": {"flags": "-DWORK=10000000"}},
                  run=AB.replace("-n 30", "-n 10"))
    found = [c for c in project.run().json["secondary"]
             if c["metric"] == "server_cpu_per_operation"]
    if mode == "forgetful" and not found:
        pytest.skip("this system does not permit perf events")
    assert found[0]["ratio"] > 3 and found[0]["value"] > 0.002


def test_kept_servers_restart_whatever_the_layouts(project):
    project.serve({"start": LOGGING_START},
                  keys={"measure": {"layouts": 1, "design": "interleaved"}})
    comparison = project.run("--rounds", 6).comparison()
    assert (comparison["n"], comparison["layouts"], comparison["starts"]) == (6, 1, 3)
    assert len(logged_starts(project)) == 2 * (1 + 3 + 1)  # with the watched and the long one
    comparison = project.run("--rounds", 6, "--layouts", "auto").comparison()
    assert (comparison["n"], comparison["layouts"], comparison["starts"]) == (6, 3, 3)


def test_the_luck_of_a_start_is_no_difference(project):
    """Each start of a is 10% better or worse than the last, and b is the other way round."""
    start = ('n=$(cat "$DATA/n" || echo $COST); echo $((200 - n)) >"$DATA/n"; '
             'echo up; exec sleep 60')
    project.script_study({"server": {"start": start, "ready": {"log": "^up"}},
                          "run": 'echo cost $(cat "$DATA/n").001', "metric": COST,
                          "reset": "never"}, costs=(95, 105))
    result = project.run("--rounds", 12, "--design", "interleaved")
    comparison = result.comparison()
    assert comparison["verdict"] == "unclear" and comparison["starts"] == 6
    assert comparison["start_sd"] == pytest.approx(0.1, rel=0.2)
    spent = result.json["method"]["seconds"]
    assert spent["starts"] > 0 and spent["warmups"] > 0
    assert sum(spent.values()) == pytest.approx(2 * spent["total"])
    assert "Start luck" in project.buildoff("report").out


def test_a_suspension_while_a_server_starts_trips_no_timeout(project):
    start = 'touch "$STUDY/../mark"; sleep 0.5; echo up; exec sleep 60'
    project.script_study({"server": {"start": start, "ready": {"log": "^up"}, "timeout": LIMIT},
                          "run": "true"}, costs=[1])
    process = project.start("run", "--rounds", 1)
    wait_until((project.path.parent / "mark").exists)
    process.send_signal(signal.SIGSTOP)
    time.sleep(LIMIT_SECONDS + 0.2)
    process.send_signal(signal.SIGCONT)
    assert process.wait() == 0


def test_a_server_that_ends_by_itself_is_timed_to_its_end(project):
    project.serve({"start": "./server $PORT once; sleep 0.3", "stop": "itself"},
                  run=ONE_REQUEST, metric="time")
    assert project.run().json["measurements"][0]["min"] > 0.3


def test_more_uptime_is_not_offered_for_a_server_that_ends_by_itself(project):
    project.serve({"start": "./server $PORT once", "stop": "itself"}, {"a": {}, "b": {}},
                  run=ONE_REQUEST, metric="time").run()
    text = " ".join(project.buildoff("report").out.split())
    assert "was not seen." in text and "--uptime" not in text


def test_a_stubborn_server_is_killed_and_cannot_be_trained(project):
    project.serve({"start": "./server $PORT stubborn", "timeout": LIMIT},
                  {"a": {}, "b": {"pgo": True}})
    result = project.run(status=3)
    assert "was killed" in result.notes("server-killed")
    assert "SIGKILL" in result.variant("b")["error"]


@pytest.mark.parametrize("server, run, cause", [
    ({"start": "echo bad config; exit 4"}, AB, "status 4 while starting\n| bad config"),
    ({"start": 'echo $PPID >"$DATA/launcher"; exec ./server $PORT crash'},
     AB + '; until [ -z "$(cat /proc/"$(cat "$DATA/launcher")"/task/*/children)" ]; '
     'do sleep 0.01; done', "SIGABRT "),
    ({"ready": {"log": "never"}, "timeout": "0.3s"}, AB, "was not ready"),
    ({"stop": "itself", "timeout": LIMIT}, AB, "did not end by itself"),
    ({}, AB + "missing", "Non-2xx"),
])
def test_trouble_with_the_server_is_named(project, server, run, cause):
    assert cause in project.serve(server, {"a": {}}, run=run).run(status=3).variant("a")["error"]


def test_a_port_that_something_else_has_is_refused(project):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        project.serve({"start": f"./server {port}", "ready": {"port": port}}, {"a": {}},
                      run="echo cost 1", metric=COST)
        assert "in use" in project.run(status=3).variant("a")["error"]


def test_two_kept_servers_cannot_be_confused_on_one_socket(project):
    """The later to start would take the socket over, and answer both clients."""
    project.write({"serve.py": """
        import os, signal, socket, sys
        signal.alarm(60)
        if os.path.exists(sys.argv[1]):
            os.unlink(sys.argv[1])
        listener = socket.socket(socket.AF_UNIX)
        listener.bind(sys.argv[1])
        listener.listen()
        print("up", flush=True)
        while True:
            listener.accept()[0].send(b"cost " + os.environb[b"COST"])
    """, "ask.py": """
        import socket, sys
        client = socket.socket(socket.AF_UNIX)
        client.connect(sys.argv[1])
        print(client.recv(99).decode())
    """})
    python = f"{sys.executable} -IS"
    project.script_study({
        "server": {"start": f"{python} serve.py $STUDY/../socket", "ready": {"log": "^up"}},
        "run": f"{python} ask.py $STUDY/../socket", "metric": COST})
    assert project.run().comparison()["ratio"] == pytest.approx(0.8)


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
    """Whether it gets a whole CPU is up to the machine, so its runs are stored as if it had."""
    project.serve(run=f"{busy} cpu 100 && {ONE_REQUEST}").run("--design", "interleaved")
    records = [json.loads(line) for line in project.store.read_text().splitlines()]
    for sample in (record for record in records if record["record"] == "sample"):
        sample["wall_time"] = sample["cpu_time"] + sample["server_cpu_time"]
    project.store.write_text("".join(json.dumps(record) + "\n" for record in records))
    assert "bottleneck" in project.buildoff("report", "--format", "json").notes("client-bound")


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
                  run="cat $DATA/env", metric={"match": r"^WORK...=(\d)", "unit": "ms"})
    assert [c["value"] for c in project.run().json["comparisons"]] == [1, 4]
