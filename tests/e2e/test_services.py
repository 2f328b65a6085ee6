"""Workloads with several services: real UDP relays, and shells that log what happens to them."""
import json
import random
import shutil
import time

import pytest

from harness import COST, PERF_WORKS, PROGRAMS, wait_until

ASK = "$RELAY ask $PORT 20"
INTERLEAVED = {"rounds": 2, "design": "interleaved"}


def installed(project, relay, workload, variants=None, measure=None):
    """A study with no build."""
    study = {"variants": {name: {"vars": {"RELAY": str(relay), "V": name, **own}}
                          for name, own in (variants or {"a": {}, "b": {}}).items()},
             "workloads": {"w": workload}, "measure": measure or INTERLEAVED}
    return project.write({"buildoff.yaml": json.dumps(study)})


def chain(back="", middle=None, **keys):
    return {"services": {"middle": {"start": "$RELAY serve $MIDDLE_PORT $BACK_END_PORT",
                                    "after": "back-end", **(middle or {})},
                         "back-end": {"start": f"env {back} $RELAY serve $BACK_END_PORT"}},
            "server": {"start": "$RELAY serve $PORT $MIDDLE_PORT"}, "run": ASK, **keys}


def logging(name, **keys):
    log = '>>"$STUDY/../events"'
    return {"start": f"trap 'echo -{name} {log}; exit' TERM; echo +{name} {log}; echo up; "
                     "sleep 60 & wait", "ready": {"log": "^up"}, **keys}


def events(project):
    return (project.path.parent / "events").read_text().split()


def test_services_start_in_order_and_stop_in_reverse(project, relay):
    installed(project, relay, {
        "services": {"replica": logging("replica", after="server"),
                     "cache": logging("cache", after=["store"]), "store": logging("store")},
        "server": logging("server"), "run": "echo cost 1", "metric": COST}, {"a": {}}).run()
    once = "+store +cache +server +replica -replica -server -cache -store".split()
    assert events(project) == once * 3  # for the watched run, and for each round


def test_a_server_for_each_run_has_a_backend_that_stays(project, relay):
    installed(project, relay, {
        "services": {"back": logging("back")}, "server": logging("server", lifetime="run"),
        "run": "echo cost 1", "metric": COST}, {"a": {}}).run()
    for_a_round = ["+back", *["+server", "-server"] * 2, "-back"]
    assert events(project)[4:] == for_a_round * 2


@pytest.mark.parametrize("measured", [False, True])
def test_each_service_has_its_own_account(project, relay, measured):
    workload = chain(middle={"start": "env STEPS=$steps $RELAY serve $MIDDLE_PORT $BACK_END_PORT",
                             "measured": measured})
    result = installed(project, relay, workload,
                       {"a": {"steps": 100000}, "b": {"steps": 3000000}}).run()
    cpu = {c["service"]: c for c in result.json["secondary"]
           if c["metric"] == "server_cpu_per_operation"}
    assert set(cpu) == {None, "back-end"} | (set() if measured else {"middle"})
    busy = cpu.pop(None if measured else "middle")
    assert busy["ratio"] > 3 and all(c["value"] < busy["value"] / 5 for c in cpu.values())
    assert [s["name"] for s in result.json["workloads"][0]["services"]] == ["middle", "back-end"]
    assert "service back-end: env" in project.buildoff("report", "--format", "markdown").out


def test_all_services_are_stopped_with_their_client(project, relay, pair):
    """The backend counts how often it was continued within a run. The probes are sliced even where
    a busy machine then makes slicing look wrong."""
    start = f'exec {pair} serve $BACK_PORT 1 stops >>"$DATA/../stops$V"'
    installed(project, relay, {
        "services": {"back": {"start": start}, "other": {"start": "$RELAY serve $OTHER_PORT"}},
        "run": f"{pair} ask $BACK_PORT 100", "metric": {"match": r"([\d.]+)", "unit": "ms"}},
        measure={"rounds": 2, "design": "lockstep"})
    project.run()
    assert any(r["design"] == "lockstep" for r in project.records("round"))
    for stops in project.path.glob(".buildoff/**/stops?"):
        assert max(int(word) for word in stops.read_text().split() if word.isdigit()) > 0
    assert len(list(project.path.glob(".buildoff/**/stops?"))) == 2


def test_a_service_that_dies_is_named_with_its_signal(project, relay):
    workload = chain(run='kill -SEGV "$(cat "$MIDDLE_DATA/pid")"; '
                         'while test -e /proc/"$(cat "$MIDDLE_DATA/pid")"; do sleep 0.01; done',
                     middle={"start": '$RELAY serve $MIDDLE_PORT & echo $! >"$MIDDLE_DATA/pid"'})
    error = installed(project, relay, workload, {"a": {}}).run(status=3).variant("a")["error"]
    assert "the service 'middle'" in error and "SIGSEGV" in error


def test_a_service_that_never_listens_is_told_its_variable(project, relay):
    workload = chain(middle={"start": "sleep 60", "timeout": "0.2s"})
    error = installed(project, relay, workload, {"a": {}}).run(status=3).variant("a")["error"]
    assert "the service 'middle' was not ready" in error and "$MIDDLE_PORT" in error


def test_a_server_that_loads_with_its_port_open_is_waited_for(project, relay):
    result = installed(project, relay, {
        "server": {"start": "env LOADS=$DATA/loaded $RELAY serve $PORT", "lifetime": "run"},
        "run": "test -e $DATA/loaded"}).run()
    assert result.comparison()["n"] == 2 and not result.notes("failed-runs")


def test_a_server_that_refuses_at_first_gets_longer_or_ready_is_named(project, relay):
    workload = {"server": {"start": "$RELAY serve $PORT"}, "run": ASK}
    result = installed(project, relay, workload,
                       {"a": {"REFUSES": 200}, "b": {"REFUSES": 100000}}).run(status=3)
    assert not result.variant("a")["error"] and not result.notes("failed-runs")
    assert "say in 'ready'" in result.variant("b")["error"]


def test_judged_memory_does_not_grow_with_the_rounds(project, relay):
    installed(project, relay, {"server": {"start": "$RELAY serve $PORT"}, "run": ASK,
                               "judge": "peak_memory"},
              {"a": {"KEEPS": 500000}, "b": {"KEEPS": 1000000}}, {**INTERLEAVED, "rounds": 6})
    result = project.run()
    assert result.comparison()["ratio"] == pytest.approx(1.85, rel=0.1)
    for each in result.json["measurements"]:
        assert each["metric"] != "peak_memory" or each["max"] < 1.1 * each["min"]


def test_kills_leave_no_service_and_lose_no_round(project, relay):
    installed(project, relay, chain(), measure={"rounds": 10000, "design": "lockstep"})
    chance, before = random.Random(1), 0

    def counted():
        return sum(record["role"] == "measure" for record in project.records("round"))

    for _ in range(4):
        running = project.start("run")
        wait_until(lambda: counted() > before)
        time.sleep(chance.uniform(0, 0.1))
        running.kill()
        running.wait()
        wait_until(lambda: not project.processes())
        before = counted()
    assert project.buildoff("report", "--format", "json").comparison()["n"] == before


def built_chain(project, variants, **keys):
    shutil.copy(PROGRAMS / "relay.c", project.path)
    workload = {"services": {"back": {"start": "env STEPS=$back $BUILD/backend serve $BACK_PORT"}},
                "server": {"start": "./relay serve $PORT $BACK_PORT"},
                "run": "$BASELINE_BUILD/client ask $PORT 200", **keys}
    return project.study(
        variants, workload,
        build="cc -O2 -g relay.c -o relay && cc -O2 -g -Dwork=work_behind relay.c -o backend && "
              "cc -O2 relay.c -o client")


def test_a_backend_from_the_variants_own_build_is_noted(project):
    built_chain(project, {"a": {"env": {"back": "1"}}, "b": {"like": "a", "flags": "-O0"}})
    assert "not measured differs" in project.run().notes("service-differs")


@pytest.mark.skipif(not PERF_WORKS, reason="perf cannot record here")
@pytest.mark.parametrize("measured", [False, True])
def test_explain_follows_the_services_that_are_measured(project, measured):
    built_chain(project, {"a": {"vars": {"back": 200000, "STEPS": 200000}},
                          "b": {"vars": {"back": 600000, "STEPS": 600000}}})
    study = json.loads((project.path / "buildoff.yaml").read_text())
    study["workloads"]["w"]["services"]["back"]["measured"] = measured
    project.write({"buildoff.yaml": json.dumps(study)}).run()
    said = project.buildoff("explain", "b", "--rounds", 2, "--format", "folded").out
    assert ";work " in said and ("work_behind" in said) == measured


def test_a_report_shows_the_files_that_were_read_but_nothing_private(project, relay):
    project.write({
        "client": '#!/bin/sh\ncd "$STUDY"; cat *.conf .hidden.cfg *.csv shut/* >/dev/null\n',
        "ready.sh": "#!/bin/sh\nexit 0 # is it up\n",
        "<b>.conf": "threads 4\nrequirepass private1\nstats auth admin:private2\n"
                    "user me on >private3 ~* +@all\npassword:\n  private4\npwd: private5\n",
        "local.conf": "ignored private\n", ".hidden.cfg": "hidden private\n",
        "word.conf": "private\n", "mine.conf": "mode private\n", "shut/a.conf": "shut private\n",
        "people.csv": "name, private\n", "large.conf": "much private\n" * 1000,
        "unread.cfg": "unread private\n", ".gitignore": "local.conf\n"})
    project.shell("chmod 600 mine.conf; chmod 700 shut")
    project.commit()
    installed(project, relay, {"server": {"start": "sleep 60", "ready": {"command": "./ready.sh"}},
                               "run": "$STUDY/client --password $word"},
              {"a": {"word": "private"}})
    assert set(project.run().json["files"]) == {"client", "ready.sh", "<b>.conf"}
    posted = project.buildoff("report", "--format", "markdown").out
    assert "$STUDY/&lt;b&gt;.conf" in posted and "threads 4" in posted and "is it up" in posted
    assert "private" not in posted + project.store.read_text()
