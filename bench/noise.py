"""usage: noise.py [accuracy|false|copies|planted|agreement|unsliced|record]...

How verdicts stand up to noise. With no argument, everything but `record`, which prints new
pairs in the form of tests/data/noise/.
"""
import csv
import math
import shutil
import statistics
import sys
import time
from pathlib import Path

from common import (BUILDOFF, ROOT, SIEVE, build_lua, compare, conditions, hyperfine, output_of,
                    scratch, show)


def rms_percent(ratios: list[float]) -> float:
    return 100 * math.sqrt(statistics.fmean(math.log(ratio) ** 2 for ratio in ratios))


def accuracy(folder: Path, condition: str) -> None:
    command, trials = f"{folder}/O2/src/lua {SIEVE} 0.667", 12
    ours, theirs, our_seconds, their_seconds = [], [], 0.0, 0.0
    for trial in range(1, trials + 1):
        began = time.monotonic()
        ours.append(compare(command, command, "--budget", "5s", "--precision", "0%",
                            "--margin", "0%")["ratio"])
        our_seconds += time.monotonic() - began
        # As many runs as keep its total time level with ours.
        one_run = hyperfine("--runs", 2, command)[0]["mean"]
        runs = max(2, round((our_seconds - their_seconds) / one_run / 2))
        began = time.monotonic()
        first, second = hyperfine("--runs", runs, command, command)
        their_seconds += time.monotonic() - began
        theirs.append(second["mean"] / first["mean"])
    show(f"{condition}: RMS error over {trials} comparisons: buildoff {rms_percent(ours):.2f}% in "
         f"{our_seconds:.0f} s, hyperfine {rms_percent(theirs):.2f}% in {their_seconds:.0f} s: "
         f"{rms_percent(theirs) / rms_percent(ours):.1f} times smaller")


def false(folder: Path, condition: str) -> None:
    command, trials = f"{folder}/O2/src/lua {SIEVE} 0.5", 100
    results = [compare(command, command, "--budget", "1.5s", "--margin", "0%")
               for _ in range(trials)]
    wrong = sum(result["verdict"] in ("better", "worse") for result in results)
    sliced = sum(result["design"] == "lockstep" for result in results)
    show(f"{condition}: {wrong} false verdicts in {trials} ({sliced} in lockstep, median "
         f"{statistics.median(result['n'] for result in results):.0f} rounds)")


def copies(folder: Path, condition: str) -> None:
    cache = int(output_of("getconf", "LEVEL2_CACHE_SIZE")) or 1 << 20
    output_of("cc", "-O2", f"-DBYTES={cache * 3 // 4}", ROOT / "bench/table.c", "-o",
              folder / "table")
    for program, arguments in (folder / "O2/src/lua", f"{SIEVE} 0.05"), (folder / "table", ""):
        results = []
        with scratch() as place:
            for trial in range(20):
                pair = [shutil.copy(program, place / f"{trial}{side}") for side in "ab"]
                results.append(compare(*(f"{copy} {arguments}" for copy in pair), "--budget", "3s"))
        wrong = sum(result["verdict"] in ("better", "worse") for result in results)
        show(f"{condition}: {program.name}: {wrong} verdicts in {len(results)}; RMS error "
             f"{rms_percent([result['ratio'] for result in results]):.2f}%")


def planted(folder: Path, condition: str) -> None:
    command, seconds, found = f"{folder}/O2/src/lua {SIEVE}", [], 0
    for _ in range(10):
        began = time.monotonic()
        verdict = compare(f"{command} {200 / 300}", f"{command} {202 / 300}",
                          "--budget", "58s", "--margin", "0%")["verdict"]
        seconds.append(time.monotonic() - began)
        found += verdict == "worse" and seconds[-1] <= 60
    show(f"{condition}: a 1% slowdown found {found} times in 10; median "
         f"{statistics.median(seconds):.0f} s, longest {max(seconds):.0f} s")


def agreement(folder: Path, condition: str) -> None:
    pairs = {"Lua, -Os against -O2": [f"{folder}/{o}/src/lua {SIEVE} 0.667" for o in ("O2", "Os")],
             "matcher, -Og against -O2": [f"{folder}/matcher{o}" for o in ("-O2", "-Og")]}
    for name, commands in pairs.items():
        sliced, plain = (compare(*commands, "--design", design, "--rounds", rounds)
                         for design, rounds in (("lockstep", 40), ("interleaved", 100)))
        show(f"{condition}: {name}: {sliced['design']} at {sliced['slice_seconds']} s "
             f"{100 * sliced['ratio'] - 100:+.1f}% "
             f"+-{50 * (sliced['high'] - sliced['low']):.1f}, interleaved "
             f"{100 * plain['ratio'] - 100:+.1f}% +-{50 * (plain['high'] - plain['low']):.1f}")


def unsliced(folder: Path, condition: str) -> None:
    busy = folder / "busy"
    for name, template in [("sleeps", "sleep 0.{}"), ("threads", f"{busy} threads {{}}"),
                           ("fixed time", f"{busy} clock {{}}"),
                           ("shared file", f"{busy} cpu {{}} >{folder}/shared"),
                           ("shared port", f"{busy} port {{}}")]:
        result = compare(template.format(100), template.format(200), "--rounds", 10)
        show(f"{condition}: {name}: {result['design']}, ratio {result['ratio']:.2f} "
             f"({result['low']:.2f} to {result['high']:.2f}) for a true 2")


def record(folder: Path, condition: str) -> None:
    command = f"{folder}/O2/src/lua {SIEVE} 0.4"
    for design in ("lockstep", "interleaved"):
        table = output_of(BUILDOFF, "time", command, command, "-n", "a", "-n", "b", "--rounds", 80,
                          "--design", design, "--format", "csv")
        samples = [row for row in csv.DictReader(table.splitlines())
                   if row["record"] == "sample" and row["metric"] == "time"]
        a, b = ([row["value"] for row in samples if row["variant"] == name] for name in "ab")
        for pair in zip(a, b):
            show(",".join(["lua", condition, design, *pair]))


def main() -> None:
    parts = {part.__name__: part
             for part in (accuracy, false, copies, planted, agreement, unsliced, record)}
    with scratch() as folder:
        for level in ("O2", "Os"):
            build_lua(folder / level, f"-{level}")
        for level in ("-O2", "-Og"):
            output_of("cc", level, ROOT / "bench/matcher.c", "-o", folder / f"matcher{level}")
        output_of("cc", "-O1", "-pthread", ROOT / "tests/programs/busy.c", "-o", folder / "busy")
        for name in sys.argv[1:] or list(parts)[:-1]:
            for condition in conditions():
                parts[name](folder, condition)


if __name__ == "__main__":
    main()
