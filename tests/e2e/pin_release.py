"""Not a test: writes what test_release.py holds later code to. Run it with a released buildoff,

    BUILDOFF=PREFIX/bin/buildoff python3 -m pytest tests/e2e/pin_release.py

A store that is already pinned stays as it is."""
import json
import shutil

import pytest

import release
from harness import COST, PROGRAMS, ROOT, TWO
from test_history import line_of, started
from test_hosts import cluster, near  # noqa: F401 (fixtures)
from test_tune import priced


def pin(project, name, beside=()):
    """`beside` names further files of the work folder to keep."""
    version = project.records("header")[0]["version"]
    store = release.STORES / f"version-{version}-{name}.jsonl"
    if store.exists():
        pytest.skip(f"{store.name} is pinned")
    shutil.copy(project.store, store)
    for file in beside:
        shutil.copy(project.store.parent / file, store.with_suffix(f".{file}"))
    report = release.stored_report(project, name)
    store.with_suffix(".json").write_text(json.dumps(report.json, separators=(",", ":")) + "\n")


def test_lockstep_with_layouts(project):
    shutil.copytree(ROOT / "examples/demo", project.path, dirs_exist_ok=True)
    result = project.run("--variant", "O3", "--variant", "lto+pgo", "--rounds", 12)
    assert result.comparison("O3")["design"] == "lockstep"
    pin(project, "lockstep")


def test_server_sweep(project):
    project.serve(variants={"a": {}, "b": {"flags": "-DWORK=2000000"}},
                  params={"clients": [1, 2, 4]},
                  run="ab -n 100 -c $clients http://127.0.0.1:$PORT/")
    assert project.run("--rounds", 8, "--layouts", "auto").json["peaks"]
    pin(project, "sweep")


def test_tune(project):
    priced(project, ["-DGOOD", "-DBAD", "-DBETTER"], allow=["lto", "pgo"])
    project.buildoff("tune", "--layouts", "auto", "--rounds", 6)
    pin(project, "tune")


def test_two_hosts(near):  # noqa: F811
    near.study(TWO, workloads={"cost": {"run": "./prog", "metric": COST},
                               "time": {"run": "./prog"}})
    assert near.run("--host", "ssh:box", "--host", "slurm:one", "--rounds", 6).json["across_hosts"]
    pin(near, "hosts")


def test_sliced_server(project):
    shutil.copy(PROGRAMS / "pair.c", project.path)
    project.study({"a": {"env": {"WORK": "2"}}, "b": {"env": {"WORK": "3"}}},
                  {"server": {"start": "./pair serve $PORT $WORK"}, "run": "./pair ask $PORT 120",
                   "metric": COST},
                  build="cc -O1 -pthread pair.c -o pair")
    assert project.run("--rounds", 12, "--layouts", "auto").comparison()["design"] == "lockstep"
    pin(project, "sliced-server")


def test_suite(project):
    shutil.copy(PROGRAMS / "suite.cpp", project.path)
    project.study({"a": {}, "b": {"flags": "-DSLOWER=4"}},
                  {"run": "./bench", "metric": "google-benchmark"},
                  build="c++ -O2 -DCOUNT=3 -DSLOW=1 suite.cpp -o bench -lbenchmark -pthread")
    assert len(project.run("--rounds", 8, "--layouts", "auto").json["comparisons"]) > 1
    pin(project, "suite")


def test_gate(project):
    line_of(started(project), 70)
    project.buildoff("compare", "start", *release.GATE, "--rounds", 6, status=1)
    pin(project, "gate")


def test_history(project):
    line_of(started(project), 50, 70, None, "oops", 70, 40)
    project.buildoff("history", "start..main")
    pin(project, "history", beside=["history.jsonl"])


def test_guarded_tune(project):
    priced(project, ["-DGOOD", "-DNARROW", "-DBETTER"], allow=["lto", "pgo"])
    study = json.loads((project.path / "buildoff.yaml").read_text())
    study["workloads"]["other"] = {"run": "./prog other", "metric": COST}
    study["tune"]["hold_out"] = ["other"]
    project.write({"buildoff.yaml": json.dumps(study, indent=1)})
    assert project.buildoff("tune", "--rounds", 6, "--format", "json").json["tune"]["steered"]
    pin(project, "guarded-tune", beside=["tune.jsonl", "tuned.json"])


def test_interface(project):
    schema = json.loads((ROOT / "data/study.schema.json").read_text())
    pinned = {"options": release.options(project),
              "study keys": sorted(set(release.study_keys(schema))),
              "statuses": release.statuses(project),
              "members": {name: sorted(release.members(report))
                          for name, report in release.reports(project).items()}}
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(part)}" for name, part in pinned.items())
    release.PINNED.write_text("{" + lines.replace("], ", "],\n  ") + "}\n")
