"""usage: tuning.py EXAMPLE SECONDS
Tunes an example, and gives random search over the same choices the same time. Then it measures both
picks afresh, and the exported winner against the build that it came from."""
import json
import math
import random
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from common import BUILDOFF, ROOT, buildoff, compare, output_of, scratch, show

# The program that each example builds, and arguments for it.
COMMANDS = {"lua": ("src/lua", f"{ROOT}/examples/lua/sort.lua"),
            "awk": ("a.out", "'BEGIN { for (i = 0; i < 3e6; i++) n += i % 7; print n }'"),
            "tinyxml2": ("reprint", f"{ROOT}/examples/tinyxml2/source/resources/dream.xml 150")}


def draw(dice: random.Random, tuned: Any) -> dict[str, Any]:
    """One compiler and one level, and each other choice with even odds."""
    def one_of(kind: str) -> Any:
        return dice.choice([None, *(c for c in tuned["choices"] if c["kind"] == kind)])

    compiler, level = one_of("cc"), one_of("level")
    keys: dict[str, Any] = {"cc": compiler["value"]} if compiler else {}
    flags = [level["value"]] if level else []
    for choice in tuned["choices"]:
        suits = choice["family"] in (None, compiler["family"] if compiler else "gcc")
        if not suits or choice["kind"] in ("cc", "level") or dice.random() < 0.5:
            continue
        if choice["kind"] == "flags":
            flags.append(choice["value"])
        else:
            keys[choice["kind"]] = choice["kind"] == "lto" or tuned["trained_on"]
    return {**keys, "flags": " ".join(flags)}


def measure(folder: Path, tuned: Any, variants: Any, *options: object) -> Any:
    searched = [word for name in tuned["trained_on"] for word in ("--workload", name)]
    path = folder / "buildoff.yaml"
    path.write_text(re.sub(r"(?s)\nvariants:.*?\n\n",
                           f"\nvariants: {json.dumps({'default': {}, **variants})}\n\n",
                           path.read_text()))
    return buildoff("run", path, *searched, *options)["comparisons"]


def cost(comparisons: Any, member: str = "ratio") -> float:
    return math.exp(statistics.mean(math.log(c[member]) for c in comparisons))


def change(found: Any) -> str:
    return f"{found['ratio'] - 1:+.1%} ({found['low'] - 1:+.1%} to {found['high'] - 1:+.1%})"


def search_at_random(folder: Path, tuned: Any, seconds: float) -> Any:
    dice, deadline, tried = random.Random(1), time.monotonic() + seconds, []
    while time.monotonic() < deadline:
        keys = draw(dice, tuned)
        try:
            tried.append((cost(measure(folder, tuned, {"drawn": keys}, "--rounds", 3)), keys))
        except subprocess.CalledProcessError:
            show(f"failed: {keys}")
    best = min(tried, key=lambda pair: pair[0])[1]
    show(f"random search tried {len(tried)} builds, and picked {best}")
    return best


def check_export(folder: Path, example: str, winner: str) -> None:
    shipped, fresh = folder.parent / "shipped", folder.parent / "elsewhere"
    output_of(BUILDOFF, "export", winner, "--study", folder, "--to", shipped)
    shutil.copytree(folder / "source", fresh)
    subprocess.run([shipped / "build.sh"], cwd=fresh, env={"PATH": "/usr/bin:/bin"}, check=True,
                   stdout=subprocess.DEVNULL)
    program, arguments = COMMANDS[example]
    original = next(done.parent / "tree" / program
                    for done in folder.glob(".buildoff/builds/*/done.json")
                    if json.loads(done.read_text())["variant"] == winner)
    # Names of one length, since a program's own path shifts its stack and heap.
    a, b = folder.parent / "a", folder.parent / "b"
    shutil.copy(original, a)
    shutil.copy(fresh / program, b)
    found = compare(f"{a} {arguments}", f"{b} {arguments}", "--budget", "15s")
    for copy in a, b:
        output_of("objcopy", "-O", "binary", "-j", ".text", copy)
    show(f"exported against original: {change(found)}, {found['verdict']}; the machine code is "
         f"{'identical' if a.read_bytes() == b.read_bytes() else 'different'}")


def main(example: str, seconds: float) -> None:
    output_of("make", "-C", ROOT / "examples", example)
    with scratch() as top:
        ours, theirs = (Path(shutil.copytree(ROOT / "examples" / example, top / name,
                                             ignore=shutil.ignore_patterns(".buildoff")))
                        for name in ("tune", "random"))
        started = time.monotonic()
        report = buildoff("tune", ours, "--budget", f"{seconds}s")
        tuned, winner = report["tune"], report["winner"]
        show(f"tune tried {len(tuned['candidates'])} builds in {time.monotonic() - started:.0f} s. "
             f"{report['answer']}")
        if tuned["against_lto_pgo"]:
            show(f"against plain LTO+PGO: {change(tuned['against_lto_pgo'])}")
        for row in report["comparisons"]:
            if row["variant"] == winner and row["workload"] in tuned["held_out"]:
                show(f"on {row['workload']}, held out: {change(row)}")
        check_export(ours, example, winner)
        picks = {"random": search_at_random(theirs, tuned, seconds),
                 "tuned": next(c["keys"] for c in tuned["candidates"] if c["name"] == winner)}
        picks["tuned"] = {**picks["tuned"], "against": "random"}
        found = measure(theirs, tuned, picks, "--budget", "40s", "--fresh")
        for name, other in ("random", "default"), ("tuned", "random"):
            own = [c for c in found if c["variant"] == name]
            show(f"{name} against {other}: {cost(own) - 1:+.1%} ({cost(own, 'low') - 1:+.1%} to "
                 f"{cost(own, 'high') - 1:+.1%})")


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in COMMANDS:
        sys.exit(__doc__)
    main(sys.argv[1], float(sys.argv[2]))
