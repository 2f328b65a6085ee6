"""usage: tuning.py [lua|awk|tinyxml2|snappy|proton]...

Tunes each example, and gives random search over the same choices the same time. Then one fresh run
measures both picks, plain LTO+PGO and the default. One search is made three times, and a command's
winner is exported and built elsewhere from its frozen profile."""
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
from typing import Any, NamedTuple

from common import BUILDOFF, ROOT, buildoff, compare, output_of, scratch, show


class Example(NamedTuple):
    study: str
    seconds: int
    command: str | None = None  # from the root of its build
    searches: int = 1


EXAMPLES = {
    "lua": Example("buildoff.yaml", 300, f"src/lua {ROOT}/examples/lua/sort.lua"),
    "awk": Example("buildoff.yaml", 120,
                   "a.out 'BEGIN { for (i = 0; i < 3e6; i++) n += i % 7; print n }'", searches=3),
    "tinyxml2": Example("buildoff.yaml", 100,
                        f"reprint {ROOT}/examples/tinyxml2/source/resources/dream.xml 150"),
    "snappy": Example("tune.yaml", 150),
    "proton": Example("tune.yaml", 180),
}
JUDGING_SECONDS = 45


class Cost(NamedTuple):
    ratio: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.ratio - 1:+.1%} ({self.low - 1:+.1%} to {self.high - 1:+.1%})"

    def inverse(self) -> "Cost":
        return Cost(1 / self.ratio, 1 / self.high, 1 / self.low)


def mean(costs: list[Cost]) -> Cost:
    """Takes the errors to move together, so the interval is on the wide side."""
    return Cost(*map(statistics.geometric_mean, zip(*costs)))


def cost(rows: Any, variant: str, other: str) -> Cost:
    """Its ends are NaN where buildoff gave no interval."""
    costs = []
    for row in rows:
        if {row["variant"], row["baseline"]} == {variant, other}:
            own = Cost(row["ratio"], row["low"] or math.nan, row["high"] or math.nan)
            turned = (row["better"] == "higher") != (row["variant"] == other)
            costs.append(own.inverse() if turned else own)
    return mean(costs)


def draw(dice: random.Random, tuned: Any) -> dict[str, Any]:
    """At most one compiler, level and allocator, and each other choice with even odds."""
    one = {kind: dice.choice([None, *(c for c in tuned["choices"] if c["kind"] == kind)])
           for kind in ("cc", "level", "preload")}
    family = one["cc"]["family"] if one["cc"] else "gcc"
    keys: dict[str, Any] = {}
    for choice in tuned["choices"]:
        kind, value = choice["kind"], choice["value"]
        if kind in one:
            taken = choice is one[kind]
        else:
            taken = choice["family"] in (None, family) and dice.random() < 0.5
        if not taken:
            continue
        if kind in ("level", "flags", "ldflags"):
            key = "flags" if kind == "level" else kind
            keys[key] = f"{keys.get(key, '')} {value}".strip()
        else:
            values = {"cc": value, "preload": [value], "lto": True}
            keys[kind] = values.get(kind, tuned["trained_on"])
    return keys


def measure(study: Path, tuned: Any, variants: Any, *options: object) -> Any:
    searched = [word for name in tuned["searched"] for word in ("--workload", name)]
    study.write_text(re.sub(r"(?s)\nvariants:.*?\n\n",
                            f"\nvariants: {json.dumps({'default': {}, **variants})}\n\n",
                            study.read_text()))
    return buildoff("run", study, *searched, *options)["comparisons"]


def search_at_random(study: Path, tuned: Any, seconds: float) -> Any:
    dice, deadline, tried = random.Random(1), time.monotonic() + seconds, []
    while time.monotonic() < deadline:
        keys = draw(dice, tuned)
        try:
            rows = measure(study, tuned, {"drawn": keys}, "--rounds", 3)
            tried.append((cost(rows, "drawn", "default").ratio, keys))
        except subprocess.CalledProcessError:
            show(f"  failed: {keys}")
    best = min(tried, key=lambda pair: pair[0])[1]
    show(f"  random search tried {len(tried)} builds, and picked {best}")
    return best


def keys_of(report: Any) -> Any:
    return next(c["keys"] for c in report["tune"]["candidates"] if c["name"] == report["winner"])


def search(study: Path, seconds: float) -> Any:
    started = time.monotonic()
    report = buildoff("tune", study, "--budget", f"{seconds}s")
    tuned, winner = report["tune"], report["winner"]
    show(f"  tune tried {len(tuned['candidates'])} candidates in "
         f"{time.monotonic() - started:.0f} s. {report['answer']}")
    for name in tuned["held_out"] + tuned["steered"] if winner != "default" else []:
        rows = [row for row in report["comparisons"] if row["workload"] == name]
        show(f"  on {name}, untrained: {cost(rows, winner, 'default')}")
    return report


def check_export(study: Path, command: str, report: Any) -> None:
    top, keys = study.parents[1], dict(keys_of(report))
    output_of(BUILDOFF, "export", report["winner"], "--study", study, "--to", top / "shipped")
    fresh = shutil.copytree(study.parent / "source", top / "elsewhere")
    output_of("env", "-i", "PATH=/usr/bin:/bin", "FROZEN_PROFILE=1", top / "shipped/build.sh",
              folder=fresh)
    preload = " ".join(keys.pop("preload", []))
    built = next(c["name"] for c in report["tune"]["candidates"] if c["keys"] == keys)
    program, arguments = command.split(" ", 1)
    original = next(done.parent / "tree" / program
                    for done in study.parent.glob(".buildoff/builds/*/done.json")
                    if json.loads(done.read_text())["variant"] == built)
    # Names of one length, since a program's own path shifts its stack and heap.
    a, b = Path(shutil.copy(original, top / "a")), Path(shutil.copy(fresh / program, top / "b"))
    found = compare(*(f"env LD_PRELOAD={preload} {copy} {arguments}" for copy in (a, b)),
                    "--budget", "15s")
    show(f"  frozen export against its original: "
         f"{Cost(found['ratio'], found['low'], found['high'])}, {found['verdict']}")


def copy_example(name: str, folder: Path) -> Path:
    shutil.copytree(ROOT / "examples" / name, folder, ignore=shutil.ignore_patterns(".buildoff"))
    return folder / EXAMPLES[name].study


def try_example(name: str, top: Path) -> dict[str, Cost]:
    """The cost of the first search's winner over that of each rival."""
    example = EXAMPLES[name]
    studies = [copy_example(name, top / f"tune{i}") for i in range(example.searches)]
    reports = [search(study, example.seconds) for study in studies]
    tuned = reports[0]["tune"]
    if example.command:
        check_export(studies[0], example.command, reports[0])
    study = copy_example(name, top / "other")
    winners = {f"winner{i}": keys_of(report) for i, report in enumerate(reports)}
    rivals = {"lto+pgo": {"lto": True, "pgo": tuned["trained_on"]},
              "random": search_at_random(study, tuned, example.seconds)}
    rows = measure(study, tuned, {**rivals, **winners}, "--all-pairs", "--fresh",
                   "--budget", f"{JUDGING_SECONDS}s")
    for row in rows:
        if row["low"] is None:
            show(f"  no interval for {row['variant']} against {row['baseline']} on "
                 f"{row['workload']}: {row['doubt']}")
    costs = {rival: cost(rows, "winner0", rival) for rival in ("default", *rivals)}
    for rival, found in costs.items():
        show(f"  against {rival}: {found}")
    if len(winners) > 1:
        each = [cost(rows, winner, "default") for winner in winners]
        ratios = [math.log(found.ratio) for found in each]
        show(f"  {len(each)} searches against default: {'; '.join(map(str, each))}; the slowest "
             f"takes {math.exp(max(ratios) - min(ratios)) - 1:.1%} longer than the fastest")
    return costs


def main(names: list[str]) -> None:
    results = []
    for name in names:
        output_of("make", "-C", ROOT / "examples", name)
        show(f"{name}, {EXAMPLES[name].seconds} s:")
        with scratch() as top:
            results.append(try_example(name, top))
    for rival in results[0]:
        costs = [result[rival] for result in results]
        show(f"against {rival}: geometric mean {mean(costs)}; at worst {max(costs)}")


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(EXAMPLES):
        sys.exit(__doc__)
    main(sys.argv[1:] or list(EXAMPLES))
