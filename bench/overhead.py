"""What buildoff itself costs: for a compile, for a build, for much output, and for each run."""
import statistics
import time
from pathlib import Path

from common import (BUILDOFF, LUA_SOURCE, ROOT, build_lua, buildoff, conditions, hyperfine,
                    output_of, scratch, show, write_study)


def shim(folder: Path) -> None:
    """The compiler here does nothing for -c, so that the difference is the shim's alone."""
    study = write_study(folder / "study", build="true", cc=str(folder / "gcc"),
                        variants={"a": {"flags": "-O3"}}, workloads={"w": {"run": "true"}})
    (folder / "gcc").write_text(
        '#!/bin/sh\ncase " $* " in *" -c "*) ;; *) exec gcc "$@";; esac\n')
    (folder / "gcc").chmod(0o755)
    buildoff("run", study, "--rounds", 1)
    wrapper = next(folder.glob("study/.buildoff/builds/*/shim/gcc"))
    direct, shimmed = buildoff("time", f"{folder}/gcc -c a.c", f"{wrapper} -c a.c",
                               "--rounds", 500)["measurements"]
    show(f"the shim adds {1000 * (shimmed['value'] - direct['value']):.2f} ms to a compile")


def watching(folder: Path) -> None:
    """A build of Lua by hand, and through the shim and the tracer, in turns."""
    output_of("make", "-C", ROOT / "examples", "lua")
    study = write_study(folder / "study", source=str(LUA_SOURCE), build='make -j"$JOBS" linux',
                        variants={"a": {}}, workloads={"w": {"run": "src/lua -v"}})
    ratios = []
    for trial in range(3):
        began = time.monotonic()
        build_lua(folder / f"plain{trial}")
        between = time.monotonic()
        buildoff("run", study, "--work", folder / f"work{trial}", "--rounds", 1, "--layouts", 1)
        ratios.append((time.monotonic() - between) / (between - began))
    show(f"building and proving Lua takes {statistics.median(ratios):.2f} times as long as make")


def memory(folder: Path) -> None:
    study = write_study(folder, build="true", variants={"a": {}}, workloads={"w": {
        "run": "yes 'a line of output' | head -c 1000000000; echo cost 1",
        "reject": "error", "metric": {"match": r"cost (\d+)", "better": "lower"}}})
    report = buildoff("time", f"{BUILDOFF} run {study} --rounds 1 --fresh", "true", "--rounds", 1)
    peak = next(c for c in report["secondary"] if c["metric"] == "peak_memory")["baseline_value"]
    show(f"buildoff peaks at {peak / 1e6:.1f} MB while a workload prints 1 GB")


def short_runs(condition: str) -> None:
    runs, trials = 1000, 7
    ours: list[tuple[float, float]] = []
    theirs: list[tuple[float, float]] = []
    for _ in range(trials):
        began = time.monotonic()
        reported = buildoff("time", "ls /", "--rounds", runs)["measurements"][0]["value"]
        ours.append((reported, (time.monotonic() - began) / runs))
        began = time.monotonic()
        reported = hyperfine("--runs", runs, "ls /")[0]["mean"]
        theirs.append((reported, (time.monotonic() - began) / runs))
    show(f"{condition}: 'ls /', median of {trials} times {runs} runs: " + "; ".join(
        f"{name} reports {1000 * statistics.median(r[0] for r in results):.3f} ms and takes "
        f"{1000 * statistics.median(r[1] for r in results):.3f} ms a run"
        for name, results in (("buildoff", ours), ("hyperfine -N", theirs))))


if __name__ == "__main__":
    for part in (shim, watching, memory):
        with scratch() as work:
            part(work)
    for name in conditions():
        short_runs(name)
