"""What the benchmarks share: the programs under test, and a bursty neighbour."""
import contextlib
import json
import multiprocessing
import os
import random
import shutil
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, Iterator

ROOT = Path(__file__).resolve().parents[1]
BUILDOFF = os.environ.get("BUILDOFF", str(ROOT / "build/buildoff"))
LUA_SOURCE = ROOT / "examples/lua/source"
SIEVE = ROOT / "examples/lua/sieve.lua"
NEIGHBOUR_LIFETIME = 3600


def output_of(*command: object, folder: Path | None = None) -> str:
    return subprocess.run([str(word) for word in command], cwd=folder, check=True, text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


def buildoff(*arguments: object) -> Any:
    return json.loads(output_of(BUILDOFF, *arguments, "--format", "json"))


def compare(*arguments: object) -> Any:
    return buildoff("time", *arguments)["comparisons"][0]


def hyperfine(*arguments: object) -> Any:
    with tempfile.NamedTemporaryFile("r") as results:
        output_of("hyperfine", "-N", "--style", "none", "--export-json", results.name, *arguments)
        return json.load(results)["results"]


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="buildoff-bench-") as folder:
        yield Path(folder)


def write_study(folder: Path, **keys: object) -> Path:
    folder.mkdir(exist_ok=True)
    (folder / "buildoff.yaml").write_text(json.dumps(keys))
    return folder / "buildoff.yaml"


def build_lua(folder: Path, flags: str = "") -> Path:
    output_of("make", "-C", ROOT / "examples", "lua")
    shutil.copytree(LUA_SOURCE, folder)
    output_of("make", f"-j{os.cpu_count()}", "linux", f"MYCFLAGS={flags}", folder=folder)
    return folder / "src/lua"


def burst(seed: int, parent: int) -> None:
    """Copies 32 MB at a time for a second or so, rests as long, and so on."""
    dice, memory = random.Random(seed), bytearray(32 << 20)
    end = time.monotonic() + NEIGHBOUR_LIFETIME
    while time.monotonic() < end and os.getppid() == parent:
        until = time.monotonic() + dice.expovariate(1)
        while time.monotonic() < until:
            memory = memory[:]
        time.sleep(dice.expovariate(1))


def conditions() -> Iterator[str]:
    """The machine as it is; then beside one bursty process for each CPU."""
    yield "as it is"
    neighbours = [multiprocessing.Process(target=burst, args=(seed, os.getpid()), daemon=True)
                  for seed in range(os.cpu_count() or 1)]
    for neighbour in neighbours:
        neighbour.start()
    try:
        yield "beside the neighbour"
    finally:
        for neighbour in neighbours:
            neighbour.terminate()
            neighbour.join()


def show(line: str) -> None:
    print(line, flush=True)
