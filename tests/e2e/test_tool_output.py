"""Each tool's recorded output, replayed as a run. tests/unit/test_tool_output.c gives the same
output to `buildoff stats`."""
import json
import re

import pytest

from harness import DATA

RECORDS = DATA / "tools"
TOOLS = json.loads((DATA / "tool-values.json").read_text())
SECONDS = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3}


def scale(entry):
    return SECONDS.get(entry["unit"].split("/")[0], 1)


def check(result, workload, expected):
    values = expected["values"]
    assert {m["case"] or "": m["value"] * scale(m) for m in result.json["measurements"]
            if (m["workload"], m["variant"]) == (workload, "b")} == pytest.approx(
                values, rel=1e-5, abs=0), workload
    for metric, value in expected.get("others", {}).items():
        got = result.comparison(section="secondary", workload=workload, metric=metric,
                                case=next(iter(values)) or None)
        assert got["value"] == pytest.approx(value, abs=0), workload


def replay(name):
    status = RECORDS / f"{name}.rc"
    return {"run": f"cat '{RECORDS / name}.stdout'; "
                   f"exit {status.read_text() if status.exists() else 0}",
            "metric": "db_bench" if name == "db_bench" else name.split("_")[0]}


def test_a_run_of_each_tool(project):
    project.script_study(None, workloads={name: replay(name) for name in TOOLS})
    result = project.run("--design", "interleaved")
    for name, expected in TOOLS.items():
        check(result, name, expected)


def test_a_run_that_prints_in_colour(project):
    output = project.path.parent / "output"
    output.write_text(re.sub(r"\S+", "\x1b[0;32m\\g<0>\x1b[m",
                             (RECORDS / "google-benchmark.stdout").read_text()))
    project.script_study({"run": f"cat '{output}'", "metric": "google-benchmark"})
    check(project.run("--design", "interleaved"), "w", TOOLS["google-benchmark"])
