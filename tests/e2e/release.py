"""Looks at the interface of the buildoff under test, to pin it or to hold it to what was pinned."""
import re
import shutil

from harness import COST, DATA, PROGRAMS, TWO
from test_history import line_of, started

PINNED = DATA / "interface.json"
STORES = DATA / "stores"
# The keys of these objects are the user's names.
OPEN_OBJECTS = {"params", "keys"}
ALIASES = {"time": ["--command-name", "--runs", "-r", "--no-shell", "-N"]}
GATE = ["--fail-if-slower", "5%"]


def stored_report(project, name):
    gated = name == "gate"
    return project.buildoff("report", STORES / f"version-1-{name}.jsonl", "--format", "json",
                            *GATE * gated, status=int(gated))


def options(project):
    commands = re.findall(r"^  (\w+) ", project.buildoff("--help").out, re.M)
    found = {}
    for name in commands:
        pairs = re.findall(r"^  (?:(-\w), )?(--[\w-]+)", project.buildoff(name, "--help").out, re.M)
        found[name] = sorted(word for pair in pairs for word in pair if word)
    project.time("--command-name", "x", "--runs", 1, "-r", 1, "--no-shell", "-N", "true")
    found["time"] += ALIASES["time"]
    return found


def study_keys(schema, path="", root=None):
    """As places in the schema, which another test holds equal to the parser's own tables."""
    if isinstance(schema, list):
        return [key for item in schema for key in study_keys(item, path, root)]
    if not isinstance(schema, dict):
        return []
    found, root = [], root or schema
    for name, child in schema.items():
        if name == "properties":
            for key, value in child.items():
                found += [f"{path}{key}", *study_keys(value, f"{path}{key}.", root)]
        elif name == "$ref":
            found += study_keys(root["$defs"][child.split("/")[-1]], path, root)
        elif name != "$defs":
            found += study_keys(child, path, root)
    return found


def members(value, path=""):
    """Each member's place, with the type of its value unless that is null."""
    if isinstance(value, list):
        return {member for item in value for member in members(item, path + "[]")}
    if isinstance(value, dict) and path.rpartition(".")[2] not in OPEN_OBJECTS:
        return {member for key, item in value.items()
                for member in {f"{path}.{key}", *members(item, f"{path}.{key}")}}
    kind = {bool: "boolean", int: "number", float: "number", str: "text", dict: "object"}
    return set() if value is None else {f"{path}: {kind[type(value)]}"}


def statuses(project):
    slower = {"a": {}, "b": {"flags": "-DCOST=120"}}
    gate = [*GATE, "--rounds", 6]
    cases = {"done": (slower, []), "gate": (slower, gate), "usage": (slower, ["--rounds", "x"]),
             "variant failed": ({**slower, "c": {"flags": "-fno-such"}}, []),
             "variant failed and gate": ({**slower, "c": {"flags": "-fno-such"}}, gate),
             "gate unclear": (slower, [*GATE, "--rounds", 1, "--fail-if-unclear"])}
    return {name: project.with_c_program().study(variants).start("run", *arguments).wait()
            for name, (variants, arguments) in cases.items()}


def reports(project):
    """Every command that writes JSON, on inputs that fill its lists whatever the timing."""
    def ask(*arguments, **options):
        return project.buildoff(*arguments, "--format", "json", **options).json

    project.with_c_program().study(
        {**TWO, "c": {"pgo": True}}, tune={"add": ["-DCOST=50"], "forbid": [
            "gcc", "clang", "O3", "Os", "bolt", "more-inlining", "no-jump-merging", "aligned",
            "no-plt", "unrolled", "no-vectors", "partial-training"]},
        workloads={"x": {"run": "./prog", "metric": COST}, "y": {"like": "x"},
                   "z": {"like": "x", "params": {"n": [1, 2]}}},
        measure={"rounds": 3, "layouts": 1})
    found = {"dry run": ask("run", "--dry-run"), "run": ask("run"), "report": ask("report"),
             "explain": ask("explain", "b", "--profiler", "callgrind", "--function", "work",
                            "--calls-to", "work"),
             "tune": ask("tune", "--workload", "x"),
             "time": ask("time", "true", "sleep 0.01", "--rounds", 3),
             "stats": ask("stats", DATA / "published/palloc-tps.csv"),
             "hosts": ask("report", STORES / "version-1-hosts.jsonl"),
             "doctor": ask("doctor", "--budget", "0.5s"), "runs": ask("report", "--list"),
             **{name: stored_report(project, name).json for name in ("suite", "sliced-server")}}
    shutil.copy(PROGRAMS / "calls.c", project.path)
    project.study(workload={"run": "./calls"}, build="cc -O2 calls.c -o calls")
    found["advise"] = ask("advise")
    line_of(started(project), 70, "oops", 70)
    return {**found, "compare": ask("compare", "start", *GATE, status=1),
            "bisect": ask("bisect", "start", "main"), "history": ask("history", "start..main")}
