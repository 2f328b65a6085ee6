"""How `buildoff stats` scales: time, memory and the size of the HTML."""
import random

from common import BUILDOFF, buildoff, scratch, show

SHAPES = {
    "a column each": ("a,b\n", "{0:.6f},{1:.6f}\n"),
    "a row each": ("variant,time\n", "a,{0:.6f} ms\nb,{1:.6f} ms\n"),
    "Go benchmarks": ("", "BenchmarkA-8 1 {0:.3f} ns/op\nBenchmarkB-8 1 {1:.3f} ns/op\n"),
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
