"""The time for a report over 100 hosts, each with 5 variants, 6 workloads and 45 rounds."""
import json
import random
import time

from common import BUILDOFF, buildoff, output_of, scratch, show, write_study

HOSTS = 100


def for_host(line: str, number: int, dice: random.Random) -> str:
    """New noise everywhere, and on every tenth host a loss for the last variant."""
    record = json.loads(line)
    record.get("machine", {}).update(host=f"host-{number:03}", cpu=f"CPU model {number % 7}")
    if record["record"] == "sample":
        record["value"] *= dice.gauss(1 + number / 100, 0.02)
        record["value"] *= 1.5 if number % 10 == 0 and record["variant"] == "v4" else 1
    return json.dumps(record) + "\n"


with scratch() as folder:
    buildoff("run", "--rounds", 45, write_study(
        folder, build="true", variants={f"v{i}": {"env": {"COST": 100 - 5 * i}} for i in range(5)},
        workloads={f"w{i}": {"run": "echo $COST", "metric": {"match": r"(\d+)", "unit": "ms"}}
                   for i in range(6)}))
    lines = (folder / ".buildoff/results.jsonl").read_text().splitlines()
    files = [folder / f"{number}.jsonl" for number in range(HOSTS)]
    for number, path in enumerate(files):
        dice = random.Random(number)
        path.write_text("".join(for_host(line, number, dice) for line in lines))
    show(f"{sum(path.stat().st_size for path in files) / 1e6:.0f} MB of results")
    for form in "html", "json", "text":
        started = time.monotonic()
        text = output_of(BUILDOFF, "report", *files, "--format", form)
        show(f"{form}: {time.monotonic() - started:.2f} s, {len(text) / 1000:.0f} kB")
    show(f"{len(text.splitlines())} lines, at most {max(map(len, text.splitlines()))} wide:")
    show("\n".join(text.splitlines()[:16]))
