"""usage: suites.py [planted|tail]...

Verdicts on a benchmark suite and on tail latency. With no argument, everything.
It needs Debian's libbenchmark-dev and wrk.
"""
import shutil
import sys
import time
from collections import Counter
from typing import Any

from common import ROOT, buildoff, scratch, show, write_study

TRIES = 3


def measure(program: str, flags: str, workload: dict[str, Any], build: str,
            *options: str) -> tuple[Any, float]:
    with scratch() as folder:
        study = write_study(folder, build=build, variants={"old": {}, "new": {"flags": flags}},
                            workloads={"w": workload})
        shutil.copy(ROOT / "tests/programs" / program, folder)
        started = time.monotonic()
        return buildoff("run", study, *options), time.monotonic() - started


def planted() -> None:
    """Of 20 benchmarks, one is 10% slower."""
    for _ in range(TRIES):
        report, seconds = measure(
            "suite.cpp", "-DSLOWER=1.1", {"run": "./bench", "metric": "google-benchmark"},
            "$CXX -O2 suite.cpp -o bench -lbenchmark -lpthread", "--budget", "100s")
        verdicts = Counter(c["verdict"] for c in report["comparisons"])
        show(f"{seconds:.0f} s, {dict(verdicts)}: {report['answer']}")


def tail() -> None:
    """One request in 25 waits for 4 ms, or for 8."""
    for _ in range(TRIES):
        report, seconds = measure(
            "tail.c", "-DWAIT_MS=8",
            {"server": {"start": "./tail $PORT"}, "metric": "wrk", "judge": ["p99"],
             "run": "wrk --latency -t1 -c4 -d1s http://127.0.0.1:$PORT/"},
            "$CC -O2 tail.c -o tail")
        show(f"{seconds:.0f} s: {report['answer']}")


if __name__ == "__main__":
    PARTS = {"planted": planted, "tail": tail}
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
