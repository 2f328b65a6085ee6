"""What is past a limit is refused with its place, in little memory and CPU time."""
import json
import re
import resource
from pathlib import Path

import pytest

from harness import BUILDOFF

START = "build: make\nworkloads:\n  w:\n    run: ./prog\n"
HEIRS = "".join(f"  w{i}: {{like: w}}\n" for i in range(900))
SANITIZED = b"__asan_init" in Path(BUILDOFF).read_bytes()
STUDIES = {
    "size": START + "# padding\n" * 200000,
    "depth": START + "    setup: " + "[" * 100000,
    "aliases": "k0: &k0 [x]\n" + "".join(
        f"k{i}: &k{i} [{', '.join([f'*k{i - 1}'] * 9)}]\n" for i in range(1, 30)),
    "long aliases": START + f"keep: [&a {'x' * 500000}, {'*a, ' * 100000}]\n",
    "combinations": START + "    params:\n" + "".join(f"      p{i}: [1, 2]\n" for i in range(70)),
    "all combinations": START + "    params:\n" + "".join(
        f"      p{i}: [1, 2]\n" for i in range(13)) + HEIRS,
    "heirs": START + f"    setup: {'x' * 900000}\n" + HEIRS,
    "variants": START + "variants:\n" + "".join(f"  v{i}:\n" for i in range(50000)),
}


def cap():
    """A limit on CPU time is no test of speed: it only ends what would not end."""
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))


@pytest.mark.parametrize("kind", STUDIES)
def test_a_study_past_a_limit(project, kind):
    (project.path / "buildoff.yaml").write_text(STUDIES[kind])
    said = project.run(status=2, preexec_fn=cap).err
    assert re.search(r"buildoff.yaml:\d+:.*(limit of|at most)", said), said


@pytest.mark.parametrize("command", ["stats", "report", "run"])
@pytest.mark.parametrize("name", ["huge", "/dev/zero"])
def test_an_input_past_its_limit(project, command, name):
    with open(project.path / "huge", "wb") as huge:
        huge.truncate(10 << 30)
    said = project.buildoff(command, name, status=2, preexec_fn=cap).err
    assert re.search(rf"{name}:\d+:.*limit", said), said


def test_deep_json_is_refused(project):
    project.write({"deep.json": '{"results":' + "[" * 1000000})
    for command in ("stats", "report"):
        assert "deep.json:1" in project.buildoff(command, "deep.json", status=2, preexec_fn=cap).err


def test_a_study_at_its_limits_is_taken(project):
    variants = {f"v{i}": {"like": f"v{i - 1}"} if i else {"env": {"A": "1"}} for i in range(1000)}
    project.study(variants, {"run": "true $p", "params": {"p": list(range(10000))}}, build="true")
    shown = project.buildoff("run", "--dry-run", "--variant", "v999", "--format", "json",
                             preexec_fn=cap).out
    assert "v999" in json.dumps(json.loads(shown))
