"""How `buildoff stats` scales: time, memory and the size of the HTML; and how soon it refuses."""
import random
import subprocess
import time
from typing import Callable

from common import BUILDOFF, buildoff, scratch, show

SHAPES = {
    "a column each": ("a,b\n", "{0:.6f},{1:.6f}\n"),
    "a row each": ("variant,time\n", "a,{0:.6f} ms\nb,{1:.6f} ms\n"),
    "a label each": ("", "master: {0:.3f} ms\npatched: {1:.3f} ms\n"),
    "Go benchmarks": ("", "BenchmarkA-8 1 {0:.3f} ns/op\nBenchmarkB-8 1 {1:.3f} ns/op\n"),
}
LARGEST_FILE = 128 << 20
# A heading, and the row with each number. The file is as large as the other limits allow.
PAST_LIMITS: dict[str, tuple[str, Callable[[int], str], int]] = {
    "fields": ("a,b\n", lambda i: "100.25,99.125\n", LARGEST_FILE // 14 - 1),
    "fields, with spaces": ("a b\n", lambda i: "100.25 99.125\n", LARGEST_FILE // 14 - 1),
    "columns": (",".join(f"c{i}" for i in range(4000)) + "\n",
                lambda i: "100.25," * 3999 + "99.125\n", 2000),
    "variants": ("variant,time\n", lambda i: f"v{i % 2000},100.25\n", 4_000_000),
    "series": ("test,a,b\n", lambda i: f"t{i},100.25,99.125\n", 2_700_000),
    "series, in a list": ("", lambda i: f"t{i}: 100.25\n", 4_000_000),
}

if __name__ == "__main__":
    dice = random.Random(1)
    with scratch() as folder:
        for name, (heading, row) in SHAPES.items():
            for count in (100_000, 1_000_000):
                (folder / "data").write_text(heading + "".join(
                    row.format(dice.gauss(100, 2), dice.gauss(99, 2))
                    for _ in range(count // 2)))
                command = f"{BUILDOFF} stats {folder}/data -o {folder}/r.html"
                report = buildoff("time", "true", command, "--rounds", 3, "--design", "interleaved")
                memory = next(c for c in report["secondary"] if c["metric"] == "peak_memory")
                show(f"{name}, {count} samples: {report['comparisons'][0]['value']:.2f} s, "
                     f"{memory['value'] / 1e6:.0f} MB, "
                     f"HTML of {(folder / 'r.html').stat().st_size / 1000:.0f} kB")
        for name, (heading, make_row, count) in PAST_LIMITS.items():
            size = (folder / "data").write_text(heading + "".join(map(make_row, range(count))))
            start = time.monotonic()
            refusal = subprocess.run([BUILDOFF, "stats", "data"], cwd=folder, text=True,
                                     capture_output=True).stderr.strip()
            show(f"too many {name}, {size / 1e6:.0f} MB: {time.monotonic() - start:.2f} s "
                 f"({refusal})")
