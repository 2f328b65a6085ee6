"""usage: commit_ranges.py [steps|flat|history]... [--tries N]

64 commits of Lua with a 3% step, a 10% step and a stretch that does not build. `steps` gives
buildoff and then `git bisect run` with hyperfine the same time for them. `flat` has no step.
`history` goes over the range, and then over one commit more.
"""
import argparse
import json
import random
import re
import shutil
import subprocess
import time
from pathlib import Path
from typing import Any

from common import BUILDOFF, LUA_SOURCE, ROOT, output_of, scratch, show, write_study

COMMITS, BROKEN, HALVINGS = 64, 4, 6
BUDGET = "4m"
WORKLOAD = "src/lua work.lua"
SIEVE = """local marks = {}
for _ = 1, PASSES do
  for i = 1, 1200 do marks[i] = true end
  for i = 2, 1200 do
    if marks[i] then
      for multiple = i + i, 1200, i do marks[multiple] = false end
    end
  end
end
"""
# Exits as `git bisect run` wants: 125 to skip, and 1 if it is slower than $2 by more than $3.
JUDGE = """make -sj2 linux >/dev/null 2>&1 || exit 125
hyperfine -N --style none --warmup 1 --runs "$1" --export-csv "$2.csv" \\
    "$2/src/lua $2/work.lua" "src/lua work.lua" 2>/dev/null || exit 255
awk -F, -v limit="$3" 'NR == 2 {a = $2} NR == 3 {exit $2 / a > limit}' "$2.csv"
"""


class Repository:
    """Lua, with a sieve to run. Seven commits of eight add code that never runs to one of its
    files, and a step gives the sieve more to do."""

    def __init__(self, folder: Path, seed: int, sizes: tuple[float, ...]) -> None:
        self.folder, self.dice, self.passes = folder, random.Random(seed), 1000.0
        first_broken = self.dice.randrange(4, COMMITS - 2 * BROKEN)
        broken = range(first_broken, first_broken + BROKEN)
        places = self.dice.sample([n for n in range(1, COMMITS + 1)
                                   if n not in broken and n != broken.stop], len(sizes))
        output_of("make", "-C", ROOT / "examples", "lua")
        shutil.copytree(LUA_SOURCE, folder)
        write_study(folder, build='make -j"$JOBS" linux', workloads={"sieve": {"run": WORKLOAD}})
        self.git("init", "-q")
        self.start = self.commit(0)
        self.steps: dict[str, float] = {}
        for number in range(1, COMMITS + 1):
            size = sizes[places.index(number)] if number in places else 0
            self.passes *= 1 + size
            self.end = self.commit(number, number in broken)
            if size:
                self.steps[self.end] = size

    def git(self, *arguments: object) -> str:
        return output_of("git", "-c", "user.name=bench", "-c", "user.email=bench@example.invalid",
                         *arguments, folder=self.folder).strip()

    def commit(self, number: int, broken: bool = False) -> str:
        if number % 8 != 7:
            calls = 'lua_pushnil(L);' * self.dice.randint(1, 12)
            with self.dice.choice(sorted(self.folder.glob("src/l*.c"))).open("a") as file:
                file.write(f"int unused{number}(lua_State *L) {{ {calls} return 0; }}\n")
        api = self.folder / "src/lapi.c"
        api.write_text(api.read_text().replace("#error oops\n", "") + "#error oops\n" * broken)
        (self.folder / "work.lua").write_text(SIEVE.replace("PASSES", str(round(self.passes))))
        (self.folder / "README").write_text(f"Commit {number}\n")
        self.git("add", "-A")
        self.git("commit", "-qm", f"Commit {number}")
        return self.git("rev-parse", "HEAD")

    def buildoff(self, *arguments: str) -> tuple[Any, float, int]:
        """The report, the seconds, and the number of builds."""
        started = time.monotonic()
        done = subprocess.run([BUILDOFF, *arguments, "--budget", BUDGET, "--format", "json"],
                              cwd=self.folder, capture_output=True, text=True, check=True)
        return (json.loads(done.stdout), time.monotonic() - started,
                len(re.findall(r"\w(: built in| failed:)", done.stderr)))

    def describe(self, report: Any) -> str:
        named = {step["commit"]: step for step in report["steps"] if len(step["candidates"]) == 1}
        parts = [f"{size:.0%} step " + (f"named ({named[commit]['ratio'] - 1:+.1%})"
                                        if commit in named else "MISSED")
                 for commit, size in self.steps.items()]
        others = sum(step["commit"] not in self.steps for step in report["steps"])
        return ", ".join([*parts, f"{others} other steps"])

    def git_bisect(self, seconds: float) -> str:
        """One bisection for each step, with a threshold halfway up it, which a user would lack."""
        good, judge = self.folder.parent / "good", self.folder.parent / "judge"
        judge.write_text(JUDGE)
        self.git("checkout", "-q", self.start)
        output_of("make", "-j2", "linux", folder=self.folder)
        shutil.copytree(self.folder, good, ignore=shutil.ignore_patterns(".*"))
        started = time.monotonic()
        for _ in range(5):
            output_of(*WORKLOAD.split(), folder=good)
        run = (time.monotonic() - started) / 5
        runs = max(2, int(seconds / len(self.steps) / HALVINGS / 2 / run))
        parts, level = [], 1.0
        for commit, size in self.steps.items():
            self.git("bisect", "start", self.end, self.start)
            said = subprocess.run(["git", "bisect", "run", "sh", str(judge), str(runs), str(good),
                                   str(level * (1 + size / 2))],
                                  cwd=self.folder, capture_output=True, text=True).stdout
            self.git("bisect", "reset")
            blamed = re.search(r"(\w{40}) is the first bad commit", said)
            outcome = "gave up" if not blamed else "named" if blamed[1] == commit else "WRONG"
            parts.append(f"{size:.0%} step {outcome}")
            level *= 1 + size
        return f"{', '.join(parts)}, in {time.monotonic() - started:.0f} s"


def steps(folder: Path, seed: int) -> None:
    repository = Repository(folder, seed, (0.03, 0.10))
    report, seconds, builds = repository.buildoff("bisect", repository.start, repository.end)
    show(f"try {seed}: bisect: {repository.describe(report)}, {builds} builds, in {seconds:.0f} s")
    show(f"try {seed}: git bisect with hyperfine: {repository.git_bisect(seconds)}")


def flat(folder: Path, seed: int) -> None:
    repository = Repository(folder, seed, ())
    report, seconds, _ = repository.buildoff("bisect", repository.start, repository.end)
    show(f"try {seed}: no step: {len(report['steps'])} named, in {seconds:.0f} s: "
         f"{report['answer']}")


def history(folder: Path, seed: int) -> None:
    repository = Repository(folder, seed, (0.03, 0.10))
    for label in ("history", "after one more commit"):
        report, seconds, builds = repository.buildoff("history", f"{repository.start}..HEAD")
        show(f"try {seed}: {label}: {repository.describe(report)}, {len(report['history'])} "
             f"points, {builds} builds, in {seconds:.0f} s")
        repository.commit(COMMITS + 1)


def main() -> None:
    parts = {"steps": steps, "flat": flat, "history": history}
    parser = argparse.ArgumentParser(usage=__doc__.replace("%", "%%").removeprefix("usage: "))
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--tries", type=int)
    options = parser.parse_args()
    output_of("hyperfine", "--version")
    for name in options.parts or parts:
        for seed in range(1, 1 + (options.tries or (5 if name == "steps" else 1))):
            with scratch() as folder:
                parts[name](folder / "repository", seed)


if __name__ == "__main__":
    main()
