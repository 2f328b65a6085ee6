"""Data that is put back as the setup left it."""
import json

import pytest

from harness import COST

IDLE = {"start": "echo up; exec sleep 60", "ready": {"log": "^up"}}


def study(project, rounds=4, **keys):
    workload = {"setup": 'echo 0 >"$DATA/n"', "metric": COST,
                "run": 'wc -l <"$DATA/n" >>"$STUDY/../seen"; echo >>"$DATA/n"; echo cost 1', **keys}
    return project.write({"buildoff.yaml": json.dumps({
        "variants": {"a": {}}, "workloads": {"w": workload},
        "measure": {"rounds": rounds, "design": "interleaved"}})})


@pytest.mark.parametrize("keys, seen", [
    ({"server": IDLE}, "1 12 12 12 12"),
    ({"server": IDLE, "reset": "run"}, "1 11 11"),
    ({"server": IDLE, "reset": "never"}, "1 23 45 67 89"),
    ({"server": {**IDLE, "lifetime": "run"}}, "1 11 11"),
    ({}, "1 23 45"),
    ({"reset": "run"}, "1 11 11"),
])
def test_what_each_run_finds(project, keys, seen):
    study(project, rounds=4, **keys).run("--rounds", 4)
    found = "".join((project.path.parent / "seen").read_text().split())
    assert found == seen.replace(" ", "")


def test_each_service_finds_its_own_data_as_it_was(project):
    start = 'test -e "$CACHE_DATA/seed" && mv "$CACHE_DATA/seed" "$CACHE_DATA/used" || exit; '
    result = study(project, setup='touch "$CACHE_DATA/seed" "$DATA/n"',
                   services={"cache": {**IDLE, "start": start + IDLE["start"]}}).run()
    assert not result.notes("failed-runs") and result.json["method"]["seconds"]["resets"] > 0


def test_what_prepare_writes_is_there_for_every_start(project):
    result = study(project, prepare='touch "$DATA/conf"',
                   server={**IDLE, "start": 'test -e "$DATA/conf" || exit; ' + IDLE["start"]}).run()
    assert not result.notes("failed-runs")
    assert result.json["measurements"][0]["n"] == 4


def test_prepare_knows_the_port_that_the_server_gets(project):
    """This server cannot bind a port that it has just used."""
    project.serve({"start": 'test "$(cat "$DATA/port")" = $PORT && exec ./server $PORT'},
                  prepare='echo $PORT | tee "$DATA/port"', setup="true")
    result = project.run("--rounds", 3, "--design", "interleaved")
    assert result.comparison()["n"] == 3 and not result.notes("failed-runs")


def test_data_under_what_the_setup_left_running_stays(project):
    result = study(project, setup='echo 0 >"$DATA/n"; sleep 60 &', server=IDLE).run()
    assert (project.path.parent / "seen").read_text().split()[:3] == ["1", "2", "3"]
    assert "reset" in result.notes("not-reset")


@pytest.mark.parametrize("writes", [True, False])
def test_data_that_goes_with_a_log_elsewhere_stays(project, writes):
    start = ('echo >>"$DATA/log/x"; ' if writes else 'ls "$DATA/log/"; ') + IDLE["start"]
    (project.path.parent / "disk").mkdir()
    result = study(project, setup='echo 0 >"$DATA/n"; ln -s "$STUDY/../disk" "$DATA/log"',
                   server={**IDLE, "start": start}).run()
    assert (project.path.parent / "seen").read_text().split()[1] == ("2" if writes else "1")
    assert ("through a link" in result.notes("not-reset")) == writes


def test_a_kept_service_does_not_lose_its_files_to_the_servers_reset(project):
    result = study(project, server={**IDLE, "lifetime": "run"},
                   services={"back": {**IDLE, "start": 'touch "$DATA/its"; ' + IDLE["start"]}},
                   run='test -e "$DATA/its" && echo cost 1').run()
    assert "outlasts" in result.notes("not-reset") and not result.notes("failed-runs")


def test_a_program_in_the_data_keeps_its_new_layout(project):
    project.with_c_program().study(
        {"a": {}, "b": {"flags": "-DCOST=80"}},
        {"setup": 'cp prog "$DATA"', "reset": "run", "metric": COST,
         "run": 'cksum <"$DATA/prog" >>"$STUDY/../seen"; "$DATA/prog"'},
        measure={"rounds": 4, "layouts": 4}).run()
    assert len(set((project.path.parent / "seen").read_text().splitlines())) >= 8
