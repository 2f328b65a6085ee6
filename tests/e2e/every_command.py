"""One small project on which every command that writes or removes has something to do."""
import json
import shutil

from harness import BUILDOFF, COST, DATA, ENVIRONMENT, PERF_WORKS, PROGRAMS, Project

FORBIDDEN = ["gcc", "clang", "O3", "Os", "lto", "pgo", "bolt", "more-inlining", "no-jump-merging",
             "aligned", "no-plt", "unrolled", "no-vectors", "preload"]
REPORT = ["--format", "json", "-o", "out.json"]


def prepare(project):
    """The cost is 100 at the tag `start`, and 120 on main."""
    shutil.copy(PROGRAMS / "calls.c", project.path)
    project.with_c_program().write({"numbers.csv": "old,new\n10,20\n11,22\n12,24\n",
                                    "new/Makefile": "prog:\n"})
    project.study({"a": {}, "b": {"flags": "-DCOST=60", "pgo": True}},
                  configure="echo made >configured", measure={"rounds": 4},
                  tune={"add": ["-DCOST=50"], "forbid": FORBIDDEN})
    project.write({"advice.yaml": json.dumps({
        "build": "cc -O2 calls.c -o calls", "variants": {"a": {}},
        "workloads": {"w": {"run": "./calls >/dev/null; echo cost 1", "metric": COST}},
        "measure": {"rounds": 2, "layouts": 1, "design": "interleaved"}})}).commit()
    project.git("tag start")
    project.shell("sed -i 's/COST 100/COST 120/' work.c")
    project.commit()
    return project


def with_local_ssh(folder, name):
    """A project in `folder`, whose temporary files and host `ssh:here` are in that folder too."""
    Project(folder).write({"bin/ssh": f"#!/bin/sh\nexec {BUILDOFF} worker", "tmp/.keep": ""})
    return prepare(Project(folder / name, [
        "env", f"TMPDIR={folder}/tmp", f"PATH={folder}/bin:{ENVIRONMENT['PATH']}"]))


def arguments_of(name, project):
    return [str(word).replace("WORK", f"{project.path.parent}/host") for word in COMMANDS[name][0]]


def report(project):
    return json.loads((project.path / "out.json").read_text())


def ratios(project, member="comparisons"):
    return [round(entry["ratio"], 3) for entry in report(project)[member]]


def measured(project):
    found = report(project)
    return ratios(project), [c["layouts"] for c in found["comparisons"]], sorted(
        note["kind"] for note in found["notes"] if note["kind"] in ("one-layout", "failed-runs"))


def searched(project):
    return ratios(project, "steps"), [commit["status"] for commit in report(project)["commits"]]


# For each: its arguments, what to read afterwards, and what that must be.
COMMANDS = {
    "run": (["run", *REPORT], measured, ([0.5], [4], [])),
    "compare": (["compare", "start", *REPORT], measured, ([1.2], [4], [])),
    "bisect": (["bisect", "start", "main", *REPORT], searched, ([1.2], ["ok", "ok"])),
    "history": (["history", "start..", *REPORT], searched, ([1.2], ["ok", "ok"])),
    "tune": (["tune", *REPORT], lambda p: report(p)["winner"], "DCOST=50"),
    "explain": (["explain", "b", "--profiler", "callgrind", "--rounds", 1, *REPORT],
                lambda p: "work" in [f["name"] for f in report(p)["functions"]], True),
    "explain with perf": (
        ["explain", "--study", "advice.yaml", "--rounds", 2, *REPORT],
        lambda p: (report(p)["profiler"], len(report(p)["functions"]) > 0),
        ("perf" if PERF_WORKS else "callgrind", True)),
    "advise": (["advise", "--study", "advice.yaml", "--patch", "out.patch", *REPORT],
               lambda p: (len(report(p)["inline"]) > 0,
                          "+++ " in (p.path / "out.patch").read_text()), (True, True)),
    "export": (["export", "b", "--to", "ship"], lambda p: p.shell(
        "git clone -q . ../fresh && cd ../fresh && $OLDPWD/ship/build.sh && ./prog; "
        "rm -rf ../fresh").splitlines()[-1], "cost 60"),
    "pack": (["pack", "-o", "out.tar.gz"],
             lambda p: p.shell("tar -xOf out.tar.gz buildoff-study/files/work.c").count("120"), 1),
    "run a pack": (["run", "../sent.tar.gz", *REPORT], measured, ([0.5], [4], [])),
    "run on a host": (["run", "--host", "ssh:here", "--host-work", "WORK", *REPORT], measured,
                      ([0.5], [4], [])),
    "report": (["report", DATA / "stores/version-1-gate.jsonl", *REPORT], ratios, [1.2]),
    "stats": (["stats", "numbers.csv", *REPORT], ratios, [2]),
    "time": (["time", "true", "true", "--rounds", 2, *REPORT], lambda p: len(ratios(p)), 1),
    "doctor": (["doctor", "--budget", "0.2s", *REPORT],
               lambda p: [t["error"] for t in report(p)["tools"] if "space" in (t["error"] or "")],
               []),
    "init": (["init", "--run", "./prog", "new"],
             lambda p: "./prog" in (p.path / "new/buildoff.yaml").read_text(), True),
    "clean": (["clean"], lambda p: list(p.path.glob(".buildoff/builds/*/tree")), []),
}
