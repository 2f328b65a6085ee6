"""usage: steady.py [postgresql|redis]... [--minutes N] [--budget TIME]

Whether the default verdict on a real server agrees with plain long runs that buildoff has no part
in. Those take turns for 20 minutes: a new server each time, and the same client again and again for
two minutes. It needs Debian's postgresql and redis-server, and takes up to half an hour for each.
"""
import argparse
import math
import os
import re
import shutil
import signal
import socket
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple

from common import buildoff, scratch, show, write_study

POSTGRESQL = max(Path("/usr/lib/postgresql").glob("*/bin"))
PAIRS = 5
T_FOR_PAIRS = 2.776  # Student's t at 95%, with four degrees of freedom
USER = "nobody" if os.getuid() == 0 else None


class Server(NamedTuple):
    workload: dict[str, Any]
    options: tuple[str, str]
    rate: str  # a pattern for the client's output


SERVERS = {
    # Checkpoints and autovacuum keep their default settings.
    "postgresql": Server({
        "setup": f"""
            {POSTGRESQL}/initdb --no-sync --no-locale --auth trust --username bench "$DATA"
            printf "%s\\n" "listen_addresses = '127.0.0.1'" "unix_socket_directories = ''" \\
                "fsync = off" >>"$DATA/postgresql.conf"
            {POSTGRESQL}/pg_ctl -D "$DATA" -o "-p $PORT" start
            {POSTGRESQL}/pgbench -h 127.0.0.1 -p $PORT -U bench -i -q -s 8 postgres
            {POSTGRESQL}/pg_ctl -D "$DATA" stop""",
        "server": {"start": f"exec {POSTGRESQL}/postgres -D $DATA -p $PORT $options",
                   "ready": {"log": "ready to accept connections"}, "stop": "SIGINT"},
        "run": f"{POSTGRESQL}/pgbench -h 127.0.0.1 -p $PORT -U bench -n -c 4 -T 1 postgres",
        "metric": "pgbench"},
        ("-c shared_buffers=256MB", "-c shared_buffers=16MB"), r"tps = ([\d.]+)"),
    "redis": Server({
        "setup": """
            redis-server --bind 127.0.0.1 --port $PORT --dir $DATA --save '' \\
                --enable-debug-command local &
            until redis-cli -p $PORT debug populate 1000000 old 64; do sleep 0.1; done
            redis-cli -p $PORT shutdown save
            wait""",
        "server": {"start": "exec redis-server --bind 127.0.0.1 --port $PORT --dir $DATA "
                            "--shutdown-on-sigint nosave $options",
                   "ready": {"log": "Ready to accept connections"}, "stop": "SIGINT"},
        "run": "redis-benchmark -h 127.0.0.1 -p $PORT -t set -r 100000 -P 16 -n 800000 -q",
        "metric": "redis-benchmark"},
        ("--save 20 1", "--save 3 1"), r"([\d.]+) requests per second"),
}


def free_port() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return str(probe.getsockname()[1])


def shell(command: str, variables: dict[str, str]) -> str:
    return subprocess.run(["sh", "-ec", command], env=variables, user=USER, cwd="/", text=True,
                          check=True, capture_output=True).stdout


def long_run(server: Server, folder: Path, options: str, seconds: float) -> float:
    """Operations over time, on a new server with the data as the setup left it."""
    data, log = folder / "data", folder / "log"
    shutil.rmtree(data, ignore_errors=True)
    subprocess.run(["cp", "-a", folder / "first", data], check=True)
    variables = {**os.environ, "DATA": str(data), "PORT": free_port(), "options": options}
    start = server.workload["server"]
    with open(log, "w") as output, subprocess.Popen(
            ["sh", "-c", start["start"]], env=variables, user=USER, cwd="/", stdout=output,
            stderr=output) as process:
        try:
            while start["ready"]["log"] not in log.read_text():
                assert process.poll() is None, log.read_text()
                time.sleep(0.05)
            operations = spent = 0.0
            while spent < seconds:
                began = time.monotonic()
                rate = re.findall(server.rate, shell(server.workload["run"], variables))[-1]
                took = time.monotonic() - began
                operations, spent = operations + float(rate) * took, spent + took
            return operations / spent
        finally:
            process.send_signal(signal.SIGINT)


def plainly(server: Server, folder: Path, minutes: float) -> tuple[float, float]:
    """The change and the reach of its 95% interval, in points of 100 ln(ratio)."""
    (folder / "first").mkdir(mode=0o700)
    if USER:
        shutil.chown(folder / "first", USER)
    shell(server.workload["setup"], {**os.environ, "DATA": f"{folder}/first", "PORT": free_port()})
    changes = []
    for pair in range(PAIRS):
        rates = {options: long_run(server, folder, options, 30 * minutes / PAIRS)
                 for options in server.options[::-1 if pair % 2 else 1]}
        changes.append(100 * math.log(rates[server.options[1]] / rates[server.options[0]]))
    return statistics.fmean(changes), T_FOR_PAIRS * statistics.stdev(changes) / math.sqrt(PAIRS)


def compare(name: str, minutes: float, budget: str | None) -> None:
    server = SERVERS[name]
    with scratch() as folder:
        folder.chmod(0o755)
        study = write_study(
            folder, workloads={"w": {**server.workload, **({"user": USER} if USER else {})}},
            variants={side: {"vars": {"options": options}}
                      for side, options in zip("ab", server.options)})
        report = buildoff("run", study, *(["--budget", budget] if budget else []))
        said = report["comparisons"][0]
        ratio, low, high = (100 * math.log(said[key] or math.nan)
                            for key in ("ratio", "low", "high"))
        show(f"{name}: buildoff {ratio:+.1f} ({low:+.1f} to {high:+.1f}), {said['verdict']}, "
             f"{said['design']}, in {report['method']['seconds']['total']:.0f} s; by "
             f"{said['basis']}, doubt {said['doubt']}, uptime {said['uptime_seconds']:.0f} s")
        if minutes:
            change, reach = plainly(server, folder, minutes)
            agrees = low - 1 <= change + reach and change - reach <= high + 1
            show(f"{name}: plain runs {change:+.1f} ({change - reach:+.1f} to "
                 f"{change + reach:+.1f}): {'they agree' if agrees else 'they DIFFER'}")


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("names", nargs="*", default=list(SERVERS))
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--budget")
    options = parser.parse_args()
    for name in options.names:
        compare(name, options.minutes, options.budget)


if __name__ == "__main__":
    main()
