"""usage: layouts.py [padding|spread|relink]...

Layout luck on Lua: dead padding, the spread of our layouts, and the time of a relink.
"""
import json
import math
import random
import statistics
import sys
from pathlib import Path

from common import (LUA_SOURCE, SIEVE, build_lua, buildoff, conditions, output_of, scratch, show,
                    write_study)

LUA = {"source": str(LUA_SOURCE), "build": 'make -j"$JOBS" linux'}
SCRIPT = f"{SIEVE} 0.5"
LINKS = 40


def padding(folder: Path) -> None:
    study = write_study(
        folder, **LUA, workloads={"sieve": {"run": f"src/lua {SCRIPT}"}},
        variants={f"pad-{size}": {"flags": f"-include $STUDY/pad.h -DPAD='\"{size}\"'"}
                  for size in (0, 16, 32, 48, 80, 112)})
    (folder / "pad.h").write_text('__asm__(".text; .skip " PAD);\n')
    buildoff("run", study, "--rounds", 1, "--layouts", 2)
    for condition in conditions():
        for layouts in ("1", "auto"):
            (folder / ".buildoff/results.jsonl").unlink()
            results = buildoff("run", study, "--all-pairs", "--margin", "0%", "--rounds", 25,
                               "--layouts", layouts)["comparisons"]
            show(f"{condition}: dead padding, --layouts {layouts}: of {len(results)} pairs, "
                 f"{sum(r['verdict'] in ('better', 'worse') for r in results)} got a verdict and "
                 f"{sum(r['p'] < 0.05 for r in results)} had p under 0.05")


def spread(folder: Path) -> None:
    objects = sorted(path for path in build_lua(folder / "lua").parent.glob("*.o")
                     if path.name != "luac.o")
    for i in range(LINKS):
        random.Random(i).shuffle(objects)
        output_of("gcc", "-Wl,-E", *objects, "-lm", "-ldl", "-o", folder / f"shuffled-{i:02}")
    (folder / "copies").mkdir()
    keep = f"src/lua -v && cp src/lua {folder}/copies/$(md5sum <src/lua | cut -c1-4)"
    buildoff("run", write_study(folder / "study", **LUA, variants={"default": {}},
                                workloads={"keep": {"run": keep}}),
             "--rounds", LINKS + 10)
    groups = {"our layouts": sorted((folder / "copies").iterdir())[:LINKS],
              "shuffled objects": sorted(folder.glob("shuffled-*"))}
    assert all(len(group) == LINKS for group in groups.values())
    for condition in conditions():
        commands = [f"{program} {SCRIPT}" for group in groups.values() for program in group]
        results = buildoff("time", *commands, "--rounds", 6)["comparisons"]
        logs = [0.0, *(math.log(result["ratio"]) for result in results)]
        show(f"{condition}: SD between {LINKS} links, {results[0]['design']}: " + ", ".join(
            f"{name} {100 * statistics.stdev(logs[i * LINKS:(i + 1) * LINKS]):.2f}%"
            for i, name in enumerate(groups)))


def relink(folder: Path) -> None:
    for name, keys in {"plain": {}, "lto": {"lto": True}}.items():
        study = write_study(folder / name, **LUA, variants={name: keys},
                            workloads={"version": {"run": "src/lua -v"}})
        buildoff("run", study, "--rounds", 1)
        for condition in conditions():
            store = folder / name / ".buildoff/results.jsonl"
            store.unlink()
            buildoff("run", study, "--rounds", 30)
            seconds = [record["seconds"] for record in map(json.loads, store.open())
                       if record["record"] == "round"]
            show(f"{condition}: a {name} relink and one run of 1 ms: median "
                 f"{statistics.median(seconds):.3f} s, longest {max(seconds):.3f} s")


if __name__ == "__main__":
    output_of("make", "-C", LUA_SOURCE.parents[1], "lua")
    for part in (padding, spread, relink):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with scratch() as work:
                part(work)
