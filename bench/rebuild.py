"""usage: rebuild.py [lua|postgresql]...

After an edit of one file: how soon buildoff is ready to measure, beside a plain full build and
`make` alone. Lua has each of its files edited in turn, and PostgreSQL three.
"""
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from common import BUILDOFF, ROOT, output_of, scratch, show, write_study

STUDIES: dict[str, dict[str, Any]] = {
    "lua": {"build": 'make -j"$JOBS" linux', "workloads": {"start": {"run": "src/lua -v"}}},
    "postgresql": {
        "configure": './configure --prefix="$PREFIX" --without-readline --without-zlib '
                     '--without-icu',
        "build": str(ROOT / "examples/postgresql/build.sh"),
        "workloads": {"start": {"run": "$PREFIX/bin/postgres --version"}}}}
EDITED = {"lua": ["src/l*.c"],
          "postgresql": ["src/backend/executor/nodeSort.c", "src/backend/utils/mmgr/aset.c",
                         "src/backend/access/heap/heapam.c"]}


def seconds_for(script: str, tree: Path) -> float:
    started = time.monotonic()
    subprocess.run(script, shell=True, cwd=tree, check=True, capture_output=True, env={
        **os.environ, "JOBS": str(os.cpu_count()), "PREFIX": str(tree.parent / "prefix")})
    return time.monotonic() - started


def until_ready(study: Path, **variables: str) -> tuple[float, Any]:
    """The seconds until the first round begins, and the hashes of the code."""
    started, ready, said = time.monotonic(), 0.0, ""
    with subprocess.Popen([BUILDOFF, "run", str(study), "--rounds", "1", "--fresh"], text=True,
                          env={**os.environ, **variables}, stdout=subprocess.DEVNULL,
                          stderr=subprocess.PIPE) as process:
        for line in process.stderr or []:
            said += line
            ready = ready or (time.monotonic() - started if "round 1" in line else 0)
    assert process.returncode == 0 and ready, said
    records = map(json.loads, (study.parent / ".buildoff/results.jsonl").read_text().splitlines())
    return ready, [record for record in records if record["record"] == "variant"][-1]["binaries"]


def measure(name: str, folder: Path) -> None:
    output_of("make", "-C", ROOT / "examples", name)
    keys, source, plain = STUDIES[name], folder / "source", folder / "plain"
    shutil.copytree(ROOT / "examples" / name / "source", source)
    full_builds = []
    for _ in range(3 if name == "lua" else 1):
        shutil.rmtree(plain, ignore_errors=True)
        shutil.copytree(source, plain)
        script = f"{keys.get('configure', 'true')} && {keys['build']}"
        full_builds.append(seconds_for(script, plain))
    full = statistics.median(full_builds)
    study = write_study(folder, source="source", variants={"default": {}}, **keys)
    show(f"{name}: a plain full build {full:.2f} s; buildoff, cold {until_ready(study)[0]:.2f} s")

    warm, alone = {}, []
    for path in sorted(path for pattern in EDITED[name] for path in source.glob(pattern)):
        for tree in (source, plain):
            with (tree / path.relative_to(source)).open("a") as file:
                file.write(f"int edit_of_{path.stem}(void);\n"
                           f"int edit_of_{path.stem}(void) {{ return 1; }}\n")
        alone.append(seconds_for(keys["build"], plain))
        warm[path.name], code = until_ready(study)
    middle, slowest = statistics.median(warm.values()), max(warm, key=lambda file: warm[file])
    show(f"{name}: after an edit, median of {len(warm)} files {middle:.2f} s "
         f"({full / middle:.1f}x), make alone {statistics.median(alone):.2f} s; {slowest} "
         f"{warm[slowest]:.2f} s ({full / warm[slowest]:.1f}x); "
         f"{sum(full / seconds >= 4 for seconds in warm.values())} reach 4x")

    output_of(BUILDOFF, "clean", study)
    seconds, cold_code = until_ready(study, CCACHE_DISABLE="1")
    show(f"{name}: cold with no ccache {seconds:.2f} s, and its code is "
         f"{'the same' if cold_code == code else 'DIFFERENT'}")


if __name__ == "__main__":
    for example in sys.argv[1:] or STUDIES:
        with scratch() as scratch_folder:
            measure(example, scratch_folder)
