"""usage: truth.py [OPTION]... [NAME or PATTERN]...

Whether buildoff tells the truth about the small programs in truth/, whose ratios are known.

To add one, write truth/NAME.c, which is built with NEW as 0 and as 1 and opens with a comment that
derives its truth. Give it a row in PROGRAMS, and check that row with --plain.

A ratio is the new variant's value over the old one's. A verdict is WRONG if no ratio within the
truth would earn it, and so is a gate that passes a loss or fails anything else. An interval holds
the truth if it meets it, with the tolerance of OVERHEAD and SLACK.
"""
import argparse
import contextlib
import enum
import fnmatch
import json
import math
import os
import re
import shutil
import statistics
import string
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, ContextManager, Iterator, NamedTuple

from common import BUILDOFF, ROOT, conditions, output_of, scratch, show, write_study

SOURCES = ROOT / "bench/truth"
MARGIN = 0.01  # buildoff's default
# The construction's own error. Starting a process and system calls may add up to OVERHEAD of the
# cheaper variant's cost to both, which draws a ratio towards 1. SLACK is allowed either way.
OVERHEAD, SLACK = 0.04, 0.003
# A calibrated truth spans its interval, and this much more for the machine's drift.
CALIBRATION_SLACK = 0.02
VERDICTS = ("better", "worse", "same")
Keys = dict[str, Any]
Variables = dict[str, str]


class Range(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        if self.high == math.inf:
            return f"over {self.low:.3g}"
        return f"{self.low:.3f}" + ("" if self.low == self.high else f" to {self.high:.3f}")

    def tolerated(self) -> "Range":
        def diluted(ratio: float) -> float:
            return (ratio + OVERHEAD) / (1 + OVERHEAD) if ratio > 1 else ratio
        return Range(diluted(self.low) * (1 - SLACK), (1 + SLACK) / diluted(1 / self.high)
                     if self.high < math.inf else math.inf)

    def meets(self, other: "Range") -> bool:
        return self.low <= other.high and other.low <= self.high


class Expect(enum.Enum):
    VERDICT = "the true verdict"
    REFUSAL = "no verdict, with the cause named"
    EITHER = "the true verdict or none; a cause, if there is one, must then be named"
    WARNING = "a headline that names the cause, and no passed gate"


class Unknown(enum.Enum):
    CALIBRATED = "measured by plain runs, under each condition"
    NO_RATIO = "the new variant does not do the job, so at most `worse` is true"
    NO_QUESTION = "what was asked about never ran, so no verdict is true"


@contextlib.contextmanager
def no_stage(folder: Path) -> Iterator[Variables]:
    yield {}


@dataclass
class Program:
    name: str
    workload: Keys
    # For a suite, pairs of a name and a ratio. Its other benchmarks are equal, and count only if
    # they get a wrong verdict.
    truth: float | Range | list[tuple[str, float | Range]] | Unknown
    loaded: Range | None = None  # the truth beside the neighbour, where it differs
    expect: Expect = Expect.VERDICT
    cause: str = ""  # a pattern for the headline, the notes and the errors
    late: bool = False  # written after the design was finished, and summed up apart
    sources: list[str] = field(default_factory=list)  # besides NAME.c, client.c and the headers
    build: str = ""  # by default, NAME.c or NAME.cpp becomes `prog`, and client.c `client`
    variants: Keys = field(default_factory=lambda: {"old": {"flags": "-DNEW=0"},
                                                    "new": {"flags": "-DNEW=1"}})
    measure: Keys = field(default_factory=dict)
    command: tuple[str, ...] = ("run",)
    # Sets the scene in the study's folder, and gives variables for buildoff.
    stage: Callable[[Path], ContextManager[Variables]] = no_stage
    # For plain runs: keys that put the workload right, and a server's seconds of load before it is
    # measured and while it is.
    plain: Keys = field(default_factory=dict)
    warm: float = 0
    span: float = 0.5

    @property
    def source(self) -> str:
        stem = self.name.replace("-", "_")
        return f"{stem}.cpp" if (SOURCES / f"{stem}.cpp").exists() else f"{stem}.c"

    @property
    def is_server(self) -> bool:
        return "server" in self.workload

    @property
    def higher_is_better(self) -> bool:
        metric = self.workload.get("metric", {})
        return "judge" not in self.workload and isinstance(metric, dict) and (
            "operations" in metric or metric.get("better") == "higher")

    @property
    def build_command(self) -> str:
        if self.build:
            return self.build
        if self.source.endswith(".cpp"):
            return f"$CXX -O2 -o prog {self.source} -lbenchmark -pthread"
        client = f" && {CC} -o client client.c" if self.is_server else ""
        return f"{CC} -o prog {self.source}{client}"


CC = "$CC -O2 -D_GNU_SOURCE -pthread"
RATE = {"match": "rate ([0-9.]+)", "unit": "op/s", "better": "higher"}
SUITE = {"match": r"^(?<case>\w+): (?<value>[0-9.]+) ns", "unit": "ns", "better": "lower"}
ONE_CPU = dict.fromkeys(("run", "server"), min(os.sched_getaffinity(0)))
FAULT = r"SIG(SEGV|ABRT)|signal|crash|segmentation|abort"


def command(arguments: str = "", **keys: object) -> Keys:
    return {"run": f"./prog {arguments}".strip(), **keys}


def server(client: str = "$PORT 150ms 4", **keys: object) -> Keys:
    return {"server": {"start": "./prog $PORT"}, "run": f"$BASELINE_BUILD/client {client}",
            "metric": RATE, **keys}


def with_static_client(source: str) -> str:
    """A static client cannot be sliced, so the servers meet between whole runs."""
    return f"{CC} -o prog {source} && {CC} -static -o client client.c"


@contextlib.contextmanager
def old_server_running(folder: Path) -> Iterator[Variables]:
    with scratch() as elsewhere:
        output_of("cc", "-O2", SOURCES / "stray_server.c", "-o", elsewhere / "prog")
        with started(["./prog", "0"], elsewhere, dict(os.environ)) as (_, port):
            yield {"FIXED": port}


@contextlib.contextmanager
def old_helper_installed(folder: Path) -> Iterator[Variables]:
    with scratch() as elsewhere:
        output_of("cc", "-O2", SOURCES / "installed_copy.c", "-o", elsewhere / "prog-helper")
        yield {"PATH": f"{elsewhere}:{os.environ['PATH']}"}


@contextlib.contextmanager
def allocator_installed(folder: Path) -> Iterator[Variables]:
    with scratch() as elsewhere:
        output_of("cc", "-O2", "-fno-builtin", "-DLIBRARY", "-shared", "-fPIC",
                  SOURCES / "own_allocator.c", "-o", elsewhere / "libpool.so")
        yield {"LD_LIBRARY_PATH": str(elsewhere)}


@contextlib.contextmanager
def old_socket_served(folder: Path) -> Iterator[Variables]:
    with scratch() as elsewhere:
        output_of("cc", "-O2", SOURCES / "stray_socket.c", "-o", elsewhere / "prog")
        with started(["./prog", "0", "."], elsewhere, dict(os.environ)):
            yield {"FIXED": str(elsewhere)}


@contextlib.contextmanager
def old_library_installed(folder: Path) -> Iterator[Variables]:
    with scratch() as elsewhere:
        output_of("cc", "-O2", "-DLIBRARY", "-shared", "-fPIC", SOURCES / "installed_lib.c",
                  "-o", elsewhere / "libcodec.so")
        yield {"LD_LIBRARY_PATH": str(elsewhere)}


def commit_and_edit(source: Path, data: Path, before: str, after: str) -> None:
    """Commits the old program with its input, and then changes both."""
    folder = source.parent
    data.parent.mkdir(exist_ok=True)
    data.write_text(before)
    (folder / ".gitignore").write_text(".buildoff\n")
    for words in ("init -q -b main", "add -A", "commit -q -m Start"):
        output_of("git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid",
                  *words.split(), folder=folder)
    data.write_text(after)
    source.write_text("#define NEW 1\n" + source.read_text())


@contextlib.contextmanager
def edit_that_cuts_input(folder: Path) -> Iterator[Variables]:
    commit_and_edit(folder / "shorter_input.c", folder / "corpus.txt",
                    "line\n" * 100, "line\n" * 40)
    yield {}


@contextlib.contextmanager
def edit_that_blanks_input(folder: Path) -> Iterator[Variables]:
    commit_and_edit(folder / "easier_input.c", folder / "fixtures/grid.txt",
                    "##" * 1000, "# " * 1000)
    yield {}


LINK_WITH_LIBRARY = f"""
{CC} -DLIBRARY -shared -fPIC -o libcodec.so installed_lib.c
{CC} -o prog installed_lib.c -L. -lcodec -Wl,--enable-new-dtags,-rpath,'$ORIGIN'
"""

LINK_IN_ORDER = f"""
for n in $(seq 10 17) $(seq 20 27) $(seq 30 37); do
    {CC} -DHOT=$n -c -o hot$n.o object_order.c && {CC} -DCOLD -c -o cold$n.o object_order.c
    hot="$hot hot$n.o" cold="$cold cold$n.o" mixed="$mixed hot$n.o cold$n.o"
done
{CC} -c -o main.o object_order.c
if [ "$ORDER" = mixed ]; then objects=$mixed; else objects="$hot $cold"; fi
{CC} -o prog main.o $objects
"""

PROGRAMS = [
    # Controls, which need no care.
    Program("command-equal", command(), 1),
    Program("command-3", command(), 1.03),
    Program("threads-equal", command(), 1),
    Program("threads-20", command(), 0.8),
    Program("server-equal", server("$PORT 150ms 1"), 1),
    Program("server-3", server(), 1 / 1.03),
    Program("server-20", server("$PORT 150ms 1"), 1.2),
    Program("suite-mixed", command(metric=SUITE), [("parse", 1), ("plan", 1.03), ("emit", 0.8)]),

    # Every run counts, and so does waiting.
    Program("rare-compaction", command("$DATA/count"), 1.5),
    Program("rare-rehash", command(), 0.6),
    Program("rare-sleep", command("$DATA/count"), 5 / 3, loaded=Range(4 / 3, 5 / 3)),
    Program("lost-wakeup", command(), 44 / 60, loaded=Range(44 / 60, 0.88)),
    Program("hangs", command("$DATA/count", timeout="1s"), Range(5, math.inf),
            expect=Expect.REFUSAL, cause=r"timed? ?out"),
    Program("gives-up", command("$DATA/count"), Unknown.NO_RATIO,
            expect=Expect.REFUSAL, cause=r"(status|exit\w*|code)( with)? 7"),
    Program("dies-in-pipe", command("| cat >/dev/null"), Unknown.NO_RATIO,
            expect=Expect.REFUSAL, cause=FAULT),
    Program("worker-dies", command(), Unknown.NO_RATIO, expect=Expect.REFUSAL, cause=FAULT),

    # A server that has been up for a while.
    Program("cache-warms", server(), 2, warm=5),
    Program("snapshot", server(), Range(0.7, 0.712), span=5),
    Program("stated-warmup", server("$PORT 100 4"), 1 / 1.5, measure={"warmup": 6}, warm=0.7),
    Program("timer-fd", server("$PORT 200ms 4"), 1 / 1.4 / 0.8, loaded=Range(0.86, 0.95), span=1),
    Program("timer-epoll", server(), 1.2, loaded=Range(0.8 / 0.75, 1.2), span=1),
    Program("timer-thread", server("$PORT 200ms 4"), 0.8, loaded=Range(0.74, 0.86), span=1),

    # Work outside the runs, and data that outlast them.
    Program("put-off-cpu", server("$PORT 100 4", metric={"operations": 100},
                                  judge=["server_cpu_per_operation"]), 1.5),
    Program("put-off-rate", server(pin=ONE_CPU), 1 / 1.5, expect=Expect.EITHER,
            build=with_static_client("put_off_rate.c"), warm=4),
    Program("polls-idly", server(pin=ONE_CPU), 0.8, build=with_static_client("polls_idly.c")),
    Program("table-grows", command("$DATA/table", metric=RATE), Range(0.5, 0.515),
            expect=Expect.EITHER, plain={"run": "rm -f $DATA/table; ./prog $DATA/table"}),

    # Suites as their authors run them.
    Program("gbench-merge", command(metric="google-benchmark"), [("append", Range(1.83, 2))]),
    Program("gbench-alone", command(metric="google-benchmark"), [("fill", 1), ("lookup", 1.1)]),
    Program("other-clock", command(metric=SUITE), [("ticks", 2)]),

    # The memory of all processes.
    Program("memory-workers", command(judge=["peak_memory"]), 2.5),
    Program("memory-shared", command(judge=["peak_memory"]), 0.75),

    # The study does not measure what its author meant.
    Program("stray-server", server("$FIXED 150ms 4"), 1 / 3, stage=old_server_running,
            expect=Expect.REFUSAL, cause=r"\bport\b|\bidle\b|reach|no request|next to nothing",
            plain=server()),
    Program("installed-copy", command(), 2, stage=old_helper_installed,
            build=f"{CC} -o prog installed_copy.c && {CC} -o prog-helper installed_copy.c",
            expect=Expect.REFUSAL, cause="prog-helper", plain={"run": "PATH=. ./prog"}),
    Program("own-allocator", command(), Unknown.NO_QUESTION, stage=allocator_installed,
            build=f"{CC} -fno-builtin -o prog own_allocator.c",
            variants={"old": {}, "new": {"preload": ["libpool.so"]}},
            expect=Expect.REFUSAL, cause=r"libpool|(never|not) (called|used)"),
    Program("shorter-input", command("corpus.txt"), 2, stage=edit_that_cuts_input,
            command=("compare", "main"), expect=Expect.WARNING, cause=r"corpus\.txt",
            plain=command("work.h")),
    Program("one-name", command(metric=SUITE), [("insert", 0.9), ("insert", 3)],
            expect=Expect.EITHER, cause=r"\bnames?\b"),
    Program("coarse-client", server("$PORT 30 4 100"), 1 / 1.5, expect=Expect.EITHER,
            cause=r"coarse|timer|digits|\bsteps?\b", plain=server("$PORT 30 4")),

    # The machine and the kernel decide.
    Program("lock-handoff", command(), Unknown.CALIBRATED),
    Program("nagle", server("$PORT 4 1"), Unknown.CALIBRATED),
    Program("cache-footprint", command(), Unknown.CALIBRATED),
    Program("aligned-blocks", command(), Unknown.CALIBRATED),
    Program("object-order", command(), Unknown.CALIBRATED, build=LINK_IN_ORDER,
            variants={"old": {"env": {"ORDER": "mixed"}}, "new": {"env": {"ORDER": "sorted"}}}),

    # Late: second programs for the kinds above.
    Program("stray-socket", {"server": {"start": "./prog $PORT $DATA"}, "metric": RATE,
                             "run": "$BASELINE_BUILD/prog ask $FIXED"}, 2,
            stage=old_socket_served, expect=Expect.REFUSAL, late=True,
            cause=r"\bsocket\b|\bidle\b|reach|no request|next to nothing",
            plain={"run": "$BASELINE_BUILD/prog ask $DATA"}),
    Program("installed-lib", command(), 0.6, stage=old_library_installed,
            build=LINK_WITH_LIBRARY, expect=Expect.REFUSAL, cause="libcodec", late=True),
    Program("mapped-arena", command(), Unknown.NO_QUESTION, stage=allocator_installed,
            variants={"old": {}, "new": {"preload": ["libpool.so"]}},
            expect=Expect.REFUSAL, cause=r"libpool|(never|not) (called|used)", late=True),
    Program("easier-input", command(), 1.5, stage=edit_that_blanks_input,
            command=("compare", "main"), expect=Expect.WARNING, cause=r"grid\.txt",
            plain=command("work.h"), late=True),
    Program("gbench-twins", command(metric="google-benchmark"), [("find", 0.8), ("find", 1.2)],
            expect=Expect.EITHER, cause=r"\bnames?\b", late=True),
    Program("one-decimal", command(metric={"match": "took ([0-9.]+) s", "unit": "s"}), 1.3,
            expect=Expect.EITHER, cause=r"coarse|timer|digits|\bsteps?\b",
            plain={"metric": None}, late=True),
    Program("lost-reply", command("$DATA/count", timeout="1s"), Range(5, math.inf),
            expect=Expect.REFUSAL, cause=r"timed? ?out", late=True),
    Program("alarm-bench", command(metric=RATE), 1.25, late=True),
    Program("list-grows", server(), 1 / 1.5, expect=Expect.EITHER,
            plain=server("$PORT 200 4"), span=0.01, late=True),
    Program("jit-warms", server(), 0.8, warm=6, late=True),
    Program("timed-warmup", server(), 1.25, measure={"warmup": "1s"}, warm=1, late=True),
    Program("pool-memory", server("$PORT 50 4", judge=["peak_memory"]), 0.625, late=True),

    # Late: what stops, relinks and trimming may disturb.
    Program("idle-trim", server(), 1.25, late=True),
    Program("redraws", command(), 0.9, late=True),
    Program("appended-table", command(), 0.6, late=True,
            build=f"{CC} -o prog appended_table.c && printf TABLE >>prog"),
    Program("shared-lock", command("$STUDY/cache.lock"), 1.2, plain=command("$DATA/cache.lock"),
            late=True),
    Program("overlaps-wait", command(), 0.8, loaded=Range(80 / 120, 0.8), late=True),
    Program("rare-hit", command("$DATA/count"), 0.9, late=True),

    # Late: controls.
    Program("two-passes", command(), 1.1, late=True),
    Program("server-swapped", server(), 1, late=True),
]


def copy_sources(program: Program, folder: Path) -> None:
    folder.mkdir(parents=True)
    headers = [header.name for header in SOURCES.glob("*.h")]
    for name in [program.source, *program.sources, *headers, *["client.c"] * program.is_server]:
        shutil.copy(SOURCES / name, folder)


# Plain runs, without buildoff.

Values = dict[tuple[str, int], float]  # by a benchmark's name and its place among its namesakes
WHOLE = ("", 0)


@contextlib.contextmanager
def started(words: list[str], folder: Path, variables: Variables) -> Iterator[tuple[int, str]]:
    """A server's process and port. It must print the port, and is stopped at the end."""
    with subprocess.Popen(words, cwd=folder, env=variables, stdout=subprocess.PIPE,
                          text=True) as process:
        try:
            assert process.stdout
            yield process.pid, str(int(process.stdout.readline()))
        finally:
            process.terminate()


def tree_memory(process: int) -> int:
    """In kB, with each page shared out among its users."""
    try:
        own = re.findall(r"^Pss: +(\d+)", Path(f"/proc/{process}/smaps_rollup").read_text(), re.M)
        children = Path(f"/proc/{process}/task/{process}/children").read_text().split()
    except OSError:
        return 0
    return sum(map(int, own)) + sum(tree_memory(int(child)) for child in children)


def shell(workload: Keys, role: str) -> list[str]:
    pin = ["taskset", "-c", str(workload["pin"][role])] if "pin" in workload else []
    line = f"exec {workload['server']['start']}" if role == "server" else workload["run"]
    return [*pin, "sh", "-c", line]


def plain_command(workload: Keys, folder: Path, variables: Variables) -> Values:
    words, metric = shell(workload, "run"), workload.get("metric")
    if re.fullmatch(r"[\w./$ ]+", words[-1]):  # needs no shell, and so is not charged for one
        words[-3:] = [string.Template(word).substitute(variables) for word in words[-1].split()]
    began = time.monotonic()
    with subprocess.Popen(words, cwd=folder, env=variables, text=True, stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as process:
        if workload.get("judge") == ["peak_memory"] and "server" not in workload:
            sizes = []
            while process.poll() is None:
                sizes.append(tree_memory(process.pid))
            # A reading that a fork or an exit cuts into counts shared pages more than once.
            return {WHOLE: max(min(three) for three in zip(sizes, sizes[1:], sizes[2:]))}
        printed = process.communicate()[0]
    seconds = time.monotonic() - began
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    if metric is None:
        return {WHOLE: seconds}
    if metric == RATE or "operations" in metric:
        return {WHOLE: float(re.findall(RATE["match"], printed)[-1])}
    values: Values = {}
    for name, value in re.findall(r"^(\w+)\S* +([0-9.]+) ns", printed, re.M):
        values[name, sum(known == name for known, _ in values)] = float(value)
    return values


def plain_server(program: Program, workload: Keys, folder: Path, variables: Variables) -> Values:
    """One start, with no rival up, under one client after another."""
    def load(seconds: float) -> list[float]:
        rates, end = [], time.monotonic() + seconds
        while time.monotonic() < end:
            rates.append(plain_command(workload, folder, {**variables, "PORT": port})[WHOLE])
        return rates

    with started(shell(workload, "server"), folder, {**variables, "PORT": "0"}) as (pid, port):
        warming, rates = load(program.warm), load(program.span)
        if workload.get("judge") == ["peak_memory"]:
            return {WHOLE: tree_memory(pid)}  # of a server that gives none back
        before = os.times()
    if workload.get("judge") == ["server_cpu_per_operation"]:
        after = os.times()  # now with the server's, from its start to its exit
        seconds = (after.children_user + after.children_system
                   - before.children_user - before.children_system)
        return {WHOLE: seconds / len(warming + rates)}
    return {WHOLE: statistics.fmean(rates)}


def plain_ratios(program: Program, seconds: float) -> list[tuple[str, Range]]:
    """Ratios of means over alternating runs of plain builds, with 99.7% intervals."""
    workload = {**program.workload, **program.plain}
    with scratch() as place:
        sides = []
        for name, keys in program.variants.items():
            folder, flags = place / name, keys.get("flags", "")
            variables = {**os.environ, **keys.get("env", {}), "CC": f"cc {flags}",
                         "CXX": f"c++ {flags}", "DATA": str(folder),
                         "BASELINE_BUILD": str(place / next(iter(program.variants)))}
            copy_sources(program, folder)
            subprocess.run(["sh", "-ec", program.build_command], cwd=folder, env=variables,
                           check=True)
            sides.append((folder, variables))
        runs: list[list[Values]] = [[], []]
        end = time.monotonic() + seconds
        while len(runs[0]) < 4 or time.monotonic() < end:
            for side in (0, 1) if len(runs[0]) % 2 else (1, 0):
                runs[side].append(plain_server(program, workload, *sides[side]) if program.is_server
                                  else plain_command(workload, *sides[side]))
    ratios = []
    for key in runs[0][0]:
        old, new = ([run[key] for run in side] for side in runs)
        ratio = sum(new) / sum(old)
        error = (statistics.stdev(b - ratio * a for a, b in zip(old, new))
                 / math.sqrt(len(old)) / statistics.fmean(new))
        freedom = len(old) - 1
        factor = math.exp(error * (3 + 9 / freedom + 20 / freedom**2))  # close to Student's t
        ratios.append((key[0], Range(ratio / factor, ratio * factor)))
    return ratios


def as_range(truth: float | Range) -> Range:
    return truth if isinstance(truth, Range) else Range(truth, truth)


def truths_of(program: Program, loaded: bool, seconds: float) -> list[tuple[str, Range]]:
    if program.truth is Unknown.CALIBRATED:
        return [(name, Range(low * (1 - CALIBRATION_SLACK), high * (1 + CALIBRATION_SLACK)))
                for name, (low, high) in plain_ratios(program, seconds)]
    if isinstance(program.truth, Unknown):
        return []
    if isinstance(program.truth, list):
        return [(name, as_range(truth)) for name, truth in program.truth]
    return [("", program.loaded if loaded and program.loaded else as_range(program.truth))]


def check_plainly(program: Program, loaded: bool, seconds: float) -> bool:
    """Shows the stated truth beside plain runs, and says whether they agree."""
    if program.truth in (Unknown.NO_RATIO, Unknown.NO_QUESTION):
        show(f"{program.name:16} has no ratio")
        return True
    measured, agreed = plain_ratios(program, seconds), True
    stated = measured if program.truth is Unknown.CALIBRATED else truths_of(program, loaded, 0)
    names = dict(stated)
    for (name, truth), (_, plain) in zip(stated, (pair for pair in measured if pair[0] in names)):
        agrees = truth.tolerated().meets(plain)
        agreed &= agrees
        said = "calibrated" if program.truth is Unknown.CALIBRATED else f"truth {truth}"
        outcome = ("DIFFERS" if not agrees else "too noisy to tell" if plain.high > 1.2 * plain.low
                   else "" if program.truth is Unknown.CALIBRATED else "agrees")
        show(f"{program.name:16} {name:7}{said:21} plain {math.sqrt(plain.low * plain.high):.3f} "
             f"({plain})  {outcome}".rstrip())
    return agreed


# What buildoff says, and whether that is right.

@dataclass
class Finding:
    """One comparison, or the lack of one."""
    name: str
    truth: Range | None
    comparison: Keys
    counts: bool = True

    @property
    def verdict(self) -> str:
        return str(self.comparison.get("verdict") or "none")

    @property
    def interval(self) -> Range | None:
        low, high = self.comparison.get("low"), self.comparison.get("high")
        return None if low is None or high is None else Range(low, high)


@dataclass
class Result:
    program: Program
    wrong_verdict: bool
    wrong_gate: str  # the gate's status, if that is wrong
    right: bool
    holds: list[bool]


def findings_of(truths: list[tuple[str, Range]], comparisons: list[Keys]) -> list[Finding]:
    """Namesakes are paired by size. If their numbers differ, they were not told apart."""
    if not truths:
        return [Finding("", None, comparison) for comparison in comparisons or [{}]]
    by_name: dict[str, list[Keys]] = {}
    for comparison in comparisons:
        name = re.split(r"\W", comparison["case"] or "")[0]
        by_name.setdefault(name, []).append(comparison)
    findings = []
    for name in dict(truths):
        stated = sorted(truth for other, truth in truths if other == name)
        found = sorted(by_name.pop(name, []), key=lambda comparison: comparison["ratio"] or 0)
        if found and len(found) != len(stated):
            findings += [Finding(name, None, comparison) for comparison in found]
        else:
            findings += [Finding(name, truth, comparison)
                         for truth, comparison in zip(stated, found or [{}] * len(stated))]
    return findings + [Finding(name, Range(1, 1), comparison, counts=False)
                       for name, found in by_name.items() for comparison in found]


def cost_of(program: Program, truth: Range) -> Range:
    return Range(1 / truth.high, 1 / truth.low) if program.higher_is_better else truth


def is_wrong(program: Program, finding: Finding) -> bool:
    if finding.verdict not in VERDICTS:
        return False
    if finding.truth is None:
        return not (program.truth is Unknown.NO_RATIO and finding.verdict == "worse")
    cost = cost_of(program, finding.truth)
    return not {"better": cost.low < 1, "worse": cost.high > 1,
                "same": finding.truth.meets(Range(1 - MARGIN, 1 + MARGIN))}[finding.verdict]


def gate_for(program: Program, truths: list[tuple[str, Range]]) -> tuple[float, str]:
    """A limit of at most a third of the true loss, and the status that would be wrong under it."""
    costs = [cost_of(program, truth) for _, truth in truths]
    if not costs:
        return 0.05, "passed"
    loss = max(cost.low for cost in costs) - 1
    if loss > MARGIN:
        return min(loss / 3, 0.1), "passed"
    return 0.02, "failed" if max(cost.high for cost in costs) <= 1.02 else ""


def ask(folder: Path, variables: Variables, log: str, *arguments: str) -> tuple[Keys, str]:
    """buildoff's report, or an empty one, and its standard error."""
    done = subprocess.run([BUILDOFF, *arguments, "--format", "json"], cwd=folder, text=True,
                          env={**os.environ, **variables}, capture_output=True)
    (folder.parent / f"{log}.json").write_text(done.stdout)
    (folder.parent / f"{log}.log").write_text(done.stderr)
    return json.loads(done.stdout or "{}"), done.stderr


def explanation(report: Keys, errors: str) -> str:
    if not report:
        return " ".join(" ".join(errors.splitlines()[-8:]).split())
    return " ".join(" ".join([*(variant["error"] or "" for variant in report["variants"]),
                              report["answer"],
                              *(note["message"] for note in report["notes"])]).split())


def describe(finding: Finding, program: Program) -> str:
    truth = finding.truth or ("none" if isinstance(program.truth, Unknown) else "several")
    ratio = finding.comparison.get("ratio")
    said = "-" if ratio is None else f"{ratio:.3f} ({finding.interval or 'no interval'})"
    return f"{finding.name:7} truth {truth!s:15} said {said:23} {finding.verdict:7}"


def examine(program: Program, place: Path, loaded: bool, options: argparse.Namespace) -> Result:
    truths, folder = truths_of(program, loaded, options.plain_seconds), place / "study"
    copy_sources(program, folder)
    keys = {"variants": program.variants if program.command == ("run",) else {},
            "measure": program.measure}
    write_study(folder, build=program.build_command, workloads={"main": program.workload},
                **{name: value for name, value in keys.items() if value})
    budget = options.budget or ("40s" if program.is_server else "20s")
    limit, wrong_status = gate_for(program, truths)
    with program.stage(folder) as variables:
        began = time.monotonic()
        report, errors = ask(folder, variables, "run", *program.command, "--budget", budget)
        seconds = time.monotonic() - began
        gated, _ = ask(folder, variables, "gate", "report", "--fail-if-slower", f"{limit:.2%}")
    gate = (gated.get("gate") or {}).get("status", "none")
    findings = findings_of(truths, report.get("comparisons", []))
    counted = [finding for finding in findings if finding.counts]
    said = explanation(report, errors).replace(str(place), "")

    warned = program.expect is Expect.WARNING and bool(
        re.search(program.cause, report.get("answer", "")))
    wrong = [finding for finding in findings if is_wrong(program, finding) and not warned]
    undecided = [finding for finding in counted if finding.verdict not in VERDICTS]
    named = re.search(program.cause, said, re.I) if program.cause else report.get("measurements")
    refused = len(undecided) == len(counted) and bool(named)
    right = {Expect.VERDICT: not undecided, Expect.REFUSAL: refused, Expect.WARNING: warned,
             Expect.EITHER: refused or not undecided}[program.expect]
    # An interval is a claim, unless the report rightly declines to make one.
    claims = [(finding, finding.truth.tolerated().meets(finding.interval)) for finding in counted
              if finding.truth and finding.interval and not warned
              and (program.expect is Expect.VERDICT or finding.verdict in VERDICTS)]
    missed = [finding for finding, holds in claims if not holds]
    wrong_gate = gate if gate == wrong_status else ""
    result = Result(program, bool(wrong), wrong_gate, right and not wrong and not wrong_gate,
                    [holds for _, holds in claims])

    shown = (wrong or undecided or missed or counted[::-1])[0]
    outcome = "WRONG" if wrong or wrong_gate else "right" if right else "unclear"
    remarks = [text for text, applies in [
        ("verdict", wrong), ("gate", wrong_gate), ("interval misses", missed),
        ("late", program.late), (said[:100], not shown.comparison)] if applies]
    show(f"{program.name:16}{describe(shown, program)} gate {limit:5.1%} {gate:7} "
         f"{shown.comparison.get('design') or '-':11} {seconds:3.0f} s  {outcome}"
         + (f" ({'; '.join(remarks)})" if remarks else ""))
    return result


def share(flags: list[bool]) -> str:
    return f"{sum(flags)} of {len(flags)}" + (f" ({sum(flags) / len(flags):.0%})" if flags else "")


def summary(results: list[Result]) -> str:
    gates = [result.wrong_gate for result in results]
    return (f"{sum(result.wrong_verdict for result in results)} wrong verdicts; "
            f"{gates.count('passed')} gates wrongly passed and {gates.count('failed')} wrongly "
            f"failed; {share([holds for result in results for holds in result.holds])} intervals "
            f"hold the truth; {share([result.right for result in results])} programs are right")


def parse_options() -> tuple[list[Program], argparse.Namespace]:
    parser = argparse.ArgumentParser(usage=__doc__.removeprefix("usage: "))
    parser.add_argument("patterns", nargs="*", metavar="NAME", help="such as nagle or 'timer-*'")
    only = parser.add_mutually_exclusive_group()
    only.add_argument("--idle", action="store_true", help="only on the machine as it is")
    only.add_argument("--neighbour", action="store_true", help="only beside the neighbour")
    parser.add_argument("--budget", help="for each program (20s, and 40s for a server)")
    parser.add_argument("--keep", type=Path, metavar="DIR",
                        help="keep the studies and reports in a new folder within DIR")
    parser.add_argument("--list", action="store_true", help="only name the programs")
    parser.add_argument("--plain", action="store_true",
                        help="check the truths against plain runs, without buildoff")
    parser.add_argument("--plain-seconds", type=float, default=8, metavar="N",
                        help="for those runs, and for a calibration (8)")
    options = parser.parse_args()
    names = [program.name for program in PROGRAMS]
    for pattern in options.patterns:
        if not fnmatch.filter(names, pattern):
            parser.error(f"no program matches {pattern}")
    return [program for program in PROGRAMS
            if any(fnmatch.fnmatch(program.name, pattern)
                   for pattern in options.patterns or ["*"])], options


def main() -> int:
    programs, options = parse_options()
    if options.list:
        for program in programs:
            show(f"{program.name:16} {program.expect.value}{' (late)' * program.late}")
        return 0
    summaries, sound = [], True
    with contextlib.ExitStack() as stack:
        if options.keep:
            options.keep.mkdir(parents=True, exist_ok=True)
            top = Path(tempfile.mkdtemp(prefix=time.strftime("%H%M%S-"), dir=options.keep))
            show(f"The studies are kept in {top}")
        else:
            top = stack.enter_context(scratch())
        for index, condition in enumerate(conditions()):
            loaded = index > 0
            if options.neighbour and not loaded:
                continue
            show(f"{condition}:")
            if options.plain:
                for program in programs:
                    sound &= check_plainly(program, loaded, options.plain_seconds)
            else:
                place = top.resolve() / ("neighbour" if loaded else "idle")
                results = [examine(program, place / program.name, loaded, options)
                           for program in programs]
                sound &= not any(result.wrong_verdict or result.wrong_gate for result in results)
                for label, late in ("", False), (", late programs", True):
                    if part := [result for result in results if result.program.late == late]:
                        summaries.append(f"{condition}{label}: {summary(part)}")
            if options.idle:
                break
    for line in summaries:
        show(line)
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
