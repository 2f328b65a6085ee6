"""usage: servers.py [sharpness|false|planted|starts|agreement|unsliced|kills|resets]...

How verdicts on servers and threaded programs stand up to noise. With no argument, everything.
It needs Debian's postgresql, nginx-light, wrk and xz-utils.
"""
import json
import math
import os
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable

from common import BUILDOFF, ROOT, buildoff, output_of, scratch, show, write_study

BLOCKS = 5
CPUS = sorted(os.sched_getaffinity(0))[:2]
APART = {"run": CPUS[0], "server": CPUS[-1]}
POSTGRESQL = max(Path("/usr/lib/postgresql").glob("*/bin"))
NGINX_START = """
    cat >"$DATA/nginx.conf" <<END
    daemon off; pid $DATA/pid; events {}
    http { access_log off; keepalive_requests 1000000; $OPTIONS
           server { listen 127.0.0.1:$PORT; location / { return 200 hello; }
                    location /GPL-2 { root /usr/share/common-licenses; gzip on; gzip_types *; } } }
END
    exec /usr/sbin/nginx -e stderr -c "$DATA/nginx.conf"
"""
WORKLOADS: dict[str, dict[str, Any]] = {
    "PostgreSQL": {
        "user": "nobody", "setup": str(ROOT / "examples/postgresql/make-database.sh"),
        "server": {"start": "$PREFIX/bin/postgres -D $DATA -p $PORT $OPTIONS",
                   "ready": {"log": "ready to accept connections"}, "stop": "SIGINT"},
        "run": "$PREFIX/bin/pgbench -h 127.0.0.1 -p $PORT -U bench -n -S -c 4 -T 1 postgres",
        "metric": "pgbench"},
    "nginx": {"server": {"start": NGINX_START}, "run": "wrk -t1 -c8 -d1s http://127.0.0.1:$PORT/",
              "metric": "wrk"},
    "nginx, pipelined": {
        "server": {"start": NGINX_START}, "metric": "wrk",
        "run": f"wrk -t1 -c4 -d1s -s {ROOT}/bench/pipeline.lua http://127.0.0.1:$PORT/"},
    "nginx with gzip": {
        "server": {"start": NGINX_START}, "metric": "wrk",
        "run": "wrk -t1 -c8 -d1s -H 'Accept-Encoding: gzip' http://127.0.0.1:$PORT/GPL-2"},
    "xz": {"run": "xz -T2 -1 --block-size=256KiB $OPTIONS -c $STUDY/../data >/dev/null"},
}
SERVERS = ["PostgreSQL", "nginx"]
ALIKE = ({"env": {"OPTIONS": "", "SIDE": "a"}}, {"env": {"OPTIONS": "", "SIDE": "b"}})
Variants = tuple[dict[str, Any], dict[str, Any]]


def new_study(folder: Path, workload: dict[str, Any], variants: Variants = ALIKE) -> Path:
    own = Path(tempfile.mkdtemp(dir=folder))
    own.chmod(0o755)
    return write_study(own, build=f'mkdir -p "$PREFIX" && ln -s {POSTGRESQL} "$PREFIX/bin"',
                       variants=dict(zip("ab", variants)), workloads={"w": workload},
                       measure={"margin": "0%", "precision": "0%"})


def measure(study: Path, *options: object) -> Any:
    report = buildoff("run", study, *options)
    return {**report["comparisons"][0], "spent": report["method"]["seconds"]}


def change(comparison: Any) -> float:
    return 100 * math.log(comparison["ratio"])


def reach(comparison: Any) -> float:
    """Infinite where there is no interval."""
    low, high = comparison["low"], comparison["high"]
    return math.inf if low is None else 50 * math.log(high / low)


def describe(comparison: Any) -> str:
    slices = f" at {comparison['slice_seconds']} s" if comparison["slice_seconds"] else ""
    return (f"{comparison['design']}{slices} {change(comparison):+.1f} +-{reach(comparison):.2f} "
            f"({comparison['n']} rounds)")


def both_designs(folder: Path, workload: dict[str, Any], variants: Variants,
                 block_seconds: int) -> list[Any]:
    """The default design and interleaving, in turns. Each block adds to the series of its design.
    `wall` is all the time that those commands took."""
    studies = {design: new_study(folder, workload, variants) for design in ("auto", "interleaved")}
    found, wall = {}, dict.fromkeys(studies, 0.0)
    for block in range(1, BLOCKS + 1):
        for design, study in studies.items():
            began = time.monotonic()
            found[design] = measure(study, "--design", design, "--budget",
                                    f"{block * block_seconds}s")
            wall[design] += time.monotonic() - began
    return [{**found[design], "wall": wall[design]} for design in studies]


def sharpness(folder: Path) -> None:
    placements: dict[str, dict[str, Any]] = {"pinned": {"pin": APART}, "unpinned": {}}
    cases = {f"{name}, {how}": {**WORKLOADS[name], **pin}
             for name in SERVERS for how, pin in placements.items()}
    for name, workload in {**cases, "xz -T2": WORKLOADS["xz"]}.items():
        sliced, plain = both_designs(folder, workload, ALIKE, 8 if "xz" in name else 18)
        gain = reach(plain) / reach(sliced) * math.sqrt(plain["wall"] / sliced["wall"])
        shares = ", ".join(f"{part} {seconds / sliced['spent']['total']:.0%}"
                           for part, seconds in sliced["spent"].items() if part != "total")
        show(f"{name}: {gain:.1f} times narrower in equal time: {describe(sliced)} in "
             f"{sliced['wall']:.0f} s, {describe(plain)} in {plain['wall']:.0f} s; "
             f"start SD {sliced['start_sd']}; {shares}")


def on_each_cpu(name: str, tries: int, one_try: Callable[[dict[str, Any]], Any]) -> list[Any]:
    """Client and server share one CPU, which is the sharpest placement. The CPUs work at once."""
    def work(cpu: int) -> list[Any]:
        workload = {**WORKLOADS[name], "pin": {"run": cpu, "server": cpu}}
        return [one_try(workload) for _ in range(tries // len(CPUS))]

    with ThreadPoolExecutor() as pool:
        return [result for results in pool.map(work, CPUS) for result in results]


def summarise(results: list[Any]) -> str:
    return (f"{sum(r['design'] == 'lockstep' for r in results)} sliced; mean change "
            f"{statistics.fmean(map(change, results)):+.2f}, median interval "
            f"+-{statistics.median(map(reach, results)):.2f}")


def false(folder: Path) -> None:
    for name in SERVERS:
        results = on_each_cpu(
            name, 20, lambda workload: measure(new_study(folder, workload), "--budget", "45s"))
        wrong = sum(result["verdict"] in ("better", "worse") for result in results)
        show(f"{name}: {wrong} false verdicts in {len(results)}; {summarise(results)}")


def planted(folder: Path) -> None:
    library = folder / "slowdown.so"
    output_of("cc", "-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", ROOT / "bench/slowdown.c",
              "-o", library)
    fast, slow = ({"preload": [str(library)], "env": {"OPTIONS": "", "SLOWDOWN": share}}
                  for share in ("0.00", "0.02"))

    def one_try(workload: dict[str, Any]) -> Any:
        study, began = new_study(folder, workload, (fast, slow)), time.monotonic()
        for budget in ("45s", "105s"):
            if (result := measure(study, "--budget", budget))["verdict"] != "unclear":
                break
        return {**result, "wall": time.monotonic() - began}

    # The rate shows what a server loses only if it is the bottleneck. nginx is not, beside wrk.
    for name in ("PostgreSQL", "nginx, pipelined"):
        results = (on_each_cpu(name, 10, one_try) if name in SERVERS else
                   [one_try({**WORKLOADS[name], "pin": APART}) for _ in range(10)])
        found = sum(result["verdict"] == "worse" and result["wall"] <= 120 for result in results)
        show(f"{name}: 2% more CPU time found {found} times in {len(results)}, in a median of "
             f"{statistics.median(r['wall'] for r in results):.0f} s; {summarise(results)}")


def starts(folder: Path) -> None:
    """How much of a start's luck is in the addresses that the kernel picks."""
    def one_way(name: str, cpu: int, wrapper: str) -> None:
        server = WORKLOADS[name]["server"]
        start = re.sub(r"(?=\S+bin/(postgres|nginx) )", f"{wrapper} ", server["start"], count=1)
        workload = {**WORKLOADS[name], "server": {**server, "start": start},
                    "pin": {"run": cpu, "server": cpu}}
        result = measure(new_study(folder, workload), "--rounds", 60)
        show(f"{name} under {wrapper}: start SD {result['start_sd']}, {describe(result)}")

    for name in ("PostgreSQL", "nginx with gzip"):
        with ThreadPoolExecutor(len(CPUS)) as pool:
            list(pool.map(one_way, [name] * 2, (CPUS[0], CPUS[-1]), ("env", "setarch -R")))


def agreement(folder: Path) -> None:
    changes = {"PostgreSQL": "--shared_preload_libraries=pg_stat_statements",
               "nginx": "gzip on; gzip_types *; expires 1h; ssi on; ssi_types *;",
               "xz": "-T1"}
    for name, options in changes.items():
        sliced, plain = both_designs(folder, WORKLOADS[name],
                                     (ALIKE[0], {"env": {"OPTIONS": options}}), 10)
        agree = abs(change(sliced) - change(plain)) <= reach(sliced) + reach(plain) + 1
        show(f"{name} with {options}: {describe(sliced)}, {describe(plain)}: "
             f"they {'agree' if agree else 'DISAGREE'}")


def pair_study(folder: Path, mode: str, client: str, costs: tuple[int, int]) -> Path:
    for name, linking in (("pair", "-pie"), ("static", "-static")):
        output_of("cc", "-O1", linking, ROOT / "tests/programs/pair.c", "-o", folder / name)
    return new_study(folder, {"server": {"start": f"{folder}/pair serve $PORT $COST {mode}"},
                              "run": f"{folder}/{client} ask $PORT 200",
                              "metric": {"match": r"cost (\S+)", "unit": "ms"}},
                     ({"env": {"COST": str(costs[0])}}, {"env": {"COST": str(costs[1])}}))


def unsliced(folder: Path) -> None:
    for name, mode, client in [("a server that sleeps", "sleep", "pair"),
                               ("a server that calls fsync", "fsync", "pair"),
                               ("a static client", "", "static")]:
        study = pair_study(folder, mode, client, (4, 8))
        for design in ("auto", "interleaved"):
            result = measure(study, "--rounds", 12, "--design", design)
            show(f"{name}, {design}: {result['baseline_value']:.2f} and {result['value']:.2f} ms, "
                 f"ratio {result['ratio']:.2f} ({result['low']:.2f} to {result['high']:.2f}) for "
                 f"a true 2; {result['design']}, since {result['design_reason']}")


def states_in(folder: Path) -> list[str]:
    """Of the processes that work there."""
    found = []
    for entry in Path("/proc").glob("[0-9]*"):
        try:
            if (entry / "cwd").readlink().is_relative_to(folder):
                found.append((entry / "stat").read_text().rpartition(") ")[2][0])
        except OSError:
            pass
    return found


def holds_within(seconds: float, condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.005)
    return time.monotonic() < deadline


def kills(folder: Path) -> None:
    """The study has three services, and its client asks each in turn."""
    pair, dice = folder / "pair", random.Random(1)
    output_of("cc", "-O1", ROOT / "tests/programs/pair.c", "-o", pair)
    study = new_study(folder, {
        "services": {"back": {"start": f"{pair} serve $BACK_PORT 2"},
                     "replica": {"start": f"{pair} serve $REPLICA_PORT 2", "after": "server"}},
        "server": {"start": f"{pair} serve $PORT 2"},
        "run": f"for port in $BACK_PORT $REPLICA_PORT $PORT; do {pair} ask $port 70; done",
        "metric": {"match": r"cost (\S+)", "unit": "ms"}})
    store = study.parent / ".buildoff/results.jsonl"
    measure(study, "--rounds", 2)
    left = lost = in_slices = 0
    for _ in range(100):
        stored = store.read_bytes()
        with subprocess.Popen([BUILDOFF, "run", study, "--rounds", "9999", "--budget", "1h"],
                              stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            time.sleep(dice.uniform(0, 2.5))
            in_slices += "T" in states_in(study.parent)
            process.send_signal(dice.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
        left += not holds_within(5, lambda: not states_in(study.parent))
        lost += not store.read_bytes().startswith(stored)
    counted = sum(record["record"] == "round" and record["role"] == "measure"
                  for record in map(json.loads, store.read_text().splitlines()))
    result = measure(study, "--rounds", counted, "--budget", "1h")
    show(f"100 kills, {in_slices} while a process was stopped: {left} left a process, {lost} lost "
         f"results; {counted} rounds stored, {result['n']} reported, {result['design']}")


def resets(folder: Path) -> None:
    """nginx beside 2 GB of data, in which each start changes nothing, or a block of each file."""
    setup = 'for name in one two; do head -c 1G /dev/urandom >"$DATA/$name"; done; sync'
    write = ('for name in one two; do dd if=/dev/urandom of="$DATA/$name" bs=8k count=1 seek=99 '
             'conv=notrunc; done\n')
    for name, first in (("unchanged", ""), ("changed", write)):
        study = new_study(folder, {**WORKLOADS["nginx"], "setup": setup,
                                   "server": {"start": first + NGINX_START}})
        result = measure(study, "--budget", "60s")
        spent = result["spent"]
        show(f"2 GB, {name}: resets took {spent['resets']:.2f} s of {spent['total']:.0f}, for "
             f"{result['starts']} starts of each variant; {describe(result)}")


def main() -> None:
    parts = {part.__name__: part
             for part in (sharpness, false, planted, starts, agreement, unsliced, kills, resets)}
    with scratch() as folder:
        folder.chmod(0o755)
        (folder / "data").write_bytes((POSTGRESQL / "postgres").read_bytes()[:6 << 20])
        for name in sys.argv[1:] or parts:
            parts[name](folder)


if __name__ == "__main__":
    main()
