"""Small real projects, and the real buildoff run on them."""
import json
import os
import shlex
import shutil
import subprocess
import textwrap
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests/data"
PROGRAMS = ROOT / "tests/programs"
BUILDOFF = os.environ.get("BUILDOFF", str(ROOT / "build/buildoff"))
# Only what says where things are comes from the user's shell. Compilers, make, git and buildoff
# heed too many other variables to list, and `make test` adds its own.
INHERITED = ("HOME", "TMPDIR", "USER", "LOGNAME", "LD_LIBRARY_PATH", "LIBRARY_PATH",
             "CPATH", "PKG_CONFIG_PATH")
# A watched build is stopped at every failed look-up on PATH, so folders with its tools go first.
TOOLS = ("sh", "gcc", "clang", "ld", "make", "cmake", "meson", "ninja", "git", "ccache")
FOLDERS = sorted(filter(os.path.isdir, dict.fromkeys(os.get_exec_path())),
                 key=lambda folder: not any(shutil.which(tool, path=folder) for tool in TOOLS))
ENVIRONMENT = {
    "PATH": os.pathsep.join(FOLDERS),
    **{name: os.environ[name] for name in INHERITED if name in os.environ},
    "LANG": "C.UTF-8",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    # Git reads these two from the home folder even without a configuration.
    "GIT_CONFIG_COUNT": "2",
    "GIT_CONFIG_KEY_0": "core.excludesFile", "GIT_CONFIG_VALUE_0": os.devnull,
    "GIT_CONFIG_KEY_1": "core.attributesFile", "GIT_CONFIG_VALUE_1": os.devnull,
    "G_DEBUG": "fatal-criticals",
    "G_SLICE": "always-malloc",
    "ASAN_OPTIONS": "exitcode=99",
    "UBSAN_OPTIONS": "halt_on_error=1:exitcode=99",
}

# Prints "cost N", where N is set when it is compiled, so that no test depends on timing.
MAIN_C = r"""
    #include <stdio.h>
    int work(int);
    int main(int argc, char **argv) { printf("cost %d\n", work(argc)); return 0; }
"""
WORK_C = """
    #ifndef COST
    #define COST 100
    #endif
    int never(int n) { return n > 5 ? n * n : n - 1; }
    int work(int n) {
        volatile int sum = 0;
        for (int i = 0; i < 1000 * n; i++) if (i % 3) sum += i;
        return sum < 0 ? never(sum) : COST;
    }
"""
MAKEFILE = """
    CC = gcc
    CFLAGS = -O2
    prog: main.o work.o ; $(CC) -o $@ main.o work.o
"""
# For tests of LTO, whose archives need the compiler's own ar and ranlib. Other tests do without:
# ranlib loads every LLVM on the machine as a plugin, which makes a build a third slower.
ARCHIVE_MAKEFILE = """
    CC = gcc
    CFLAGS = -O2
    prog: main.o libwork.a ; $(CC) -o $@ main.o libwork.a
    libwork.a: work.o ; ar rcS $@ $^ && ranlib $@
"""
TWO = {"a": {}, "b": {"flags": "-DCOST=80"}}
COST = {"match": r"cost (\S+)", "unit": "ms"}
MAY_SLICE = {"rounds": 2, "layouts": 1, "design": "auto"}
SLOW = {"run": "./prog && sleep 0.05", "metric": COST}
# A time limit that a test must sit out, and that its other runs, which take milliseconds, must keep
# however busy the machine is. Waiting costs no CPU time.
LIMIT_SECONDS = 6
LIMIT = f"{LIMIT_SECONDS}s"
AB = "ab -n 30 -c 2 http://127.0.0.1:$PORT/"
GCC = shutil.which("gcc")
COMPILERS_PATH = f"{Path(GCC).parent}:/usr/bin:/bin"
PERF_WORKS = subprocess.run("perf record -q -e cpu-clock -o - true", shell=True,
                            capture_output=True).returncode == 0
BOLT_WORKS = bool(list(Path("/usr/lib").glob("llvm-*/lib/libbolt_rt_instr.a")))
NEEDS_BOLT = pytest.mark.skipif(not BOLT_WORKS, reason="BOLT's runtime is not installed")


class Result:
    def __init__(self, process):
        self.status, self.out, self.err = process.returncode, process.stdout, process.stderr

    @property
    def json(self):
        return json.loads(self.out)

    def variant(self, name):
        return next(v for v in self.json["variants"] if v["name"] == name)

    def comparison(self, variant=None, section="comparisons", **wanted):
        found = [c for c in self.json[section]
                 if variant in (None, c["variant"]) and all(c[k] == v for k, v in wanted.items())]
        assert len(found) == 1, self.out
        return found[0]

    def value(self, variant):
        return next(m["value"] for m in self.json["measurements"] if m["variant"] == variant)

    def notes(self, kind):
        return " ".join(n["message"] for n in self.json["notes"] if n["kind"] == kind)

    @property
    def built(self):
        return [line.split(": ")[1] for line in self.err.splitlines() if ": built in" in line]


class Project:
    def __init__(self, path, prefix=()):
        self.path, self.program = path, [*prefix, BUILDOFF]
        path.mkdir(exist_ok=True)

    def write(self, files):
        for name, text in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(textwrap.dedent(text).lstrip("\n"))
            if path.read_text().startswith("#!"):
                path.chmod(0o755)
        return self

    def with_c_program(self, archive=False):
        return self.write({"main.c": MAIN_C, "work.c": WORK_C,
                           "Makefile": ARCHIVE_MAKEFILE if archive else MAKEFILE})

    def study(self, variants=None, workload=None, **keys):
        """JSON is YAML too. Commands that print made-up numbers are interleaved unless a design is
        named: a busy machine makes their runs long enough to probe, and tests count those runs."""
        study = {"build": "make", "variants": variants or {"a": {}},
                 "workloads": {"w": workload or {"run": "./prog", "metric": COST}},
                 "measure": {"rounds": 2, "layouts": 1}, **keys}
        if any(isinstance(w.get("metric"), dict) and "match" in w["metric"] and "server" not in w
               for w in study["workloads"].values()):
            study["measure"] = {"design": "interleaved", **study["measure"]}
        (self.path / "buildoff.yaml").write_text(json.dumps(study, indent=1))
        return self

    def script_study(self, workload, costs=(100, 80), **keys):
        """Nothing is compiled: variants a, b and so on differ by $V and $COST."""
        variants = {name: {"env": {"V": name, "COST": str(cost)}}
                    for name, cost in zip("abcdefgh", costs)}
        return self.study(variants, workload, build="true", **keys)

    def serve(self, server=None, variants=None, keys=None, **workload):
        """A real forking server under real ab."""
        shutil.copy(PROGRAMS / "server.c", self.path)
        return self.study(
            variants or {"a": {}, "b": {}},
            {"server": {"start": "./server $PORT", **(server or {})}, "run": AB, "metric": "ab",
             **workload}, build="cc -O2 server.c -o server", **(keys or {}))

    def wait_until_held(self):
        """Returns once the run that `holding` chose has stopped to wait for `release`."""
        wait_until((self.path.parent / "held").exists)

    def release(self):
        (self.path.parent / "held").unlink()

    def buildoff(self, *arguments, status=0, env=None, **options):
        result = Result(subprocess.run(
            [*self.program, *map(str, arguments)], cwd=self.path,
            env={**ENVIRONMENT, **(env or {})},
            capture_output=True, text=True, **options))
        assert status in (None, result.status), result.err + result.out[:1000]
        return result

    def run(self, *arguments, **options):
        return self.buildoff("run", "--format", "json", *arguments, **options)

    def time(self, *arguments, **options):
        return self.buildoff("time", "--format", "json", *arguments, **options)

    def start(self, *arguments, **options):
        return subprocess.Popen([*self.program, *map(str, arguments)], cwd=self.path, **{
            "env": ENVIRONMENT, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL,
            **options})

    def shell(self, command):
        return subprocess.run(command, shell=True, check=True, cwd=self.path, env=ENVIRONMENT,
                              capture_output=True, text=True).stdout

    def git(self, arguments):
        return self.shell("git -c user.name=test -c user.email=test@example.invalid "
                          f"-c protocol.file.allow=always {arguments}").strip()

    def commit(self, subject="test"):
        """Returns its hash."""
        self.shell("git init -qb main && git add -A")
        self.git(f"commit -q --allow-empty -m {shlex.quote(subject)}")
        return self.git("rev-parse HEAD")

    @property
    def store(self):
        return self.path / ".buildoff/results.jsonl"

    def records(self, kind):
        lines = self.store.read_text().split("\n")[:-1] if self.store.exists() else []
        records = [json.loads(line) for line in lines if line.endswith("}")]
        return [r for r in records if r["record"] == kind]

    def processes(self):
        """The living processes that work in this project's folder."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if os.readlink(entry / "cwd").startswith(str(self.path)):
                    found.append(int(entry.name))
            except OSError:
                pass
        return found


def holding(number):
    """Shell text that keeps that run of a study waiting, so that a test need not race with it.
    Runs are counted from 1 over all variants, and warm-up runs count too."""
    return (f'echo >>"$STUDY/../runs"; [ "$(wc -l <"$STUDY/../runs")" != {number} ] || '
            '{ touch "$STUDY/../held"; while [ -e "$STUDY/../held" ]; do sleep 0.05; done; }')


def confined(project, call, fatal=False):
    """The project, with a buildoff that may not make that system call."""
    folder = project.path.parent
    project.shell(f"cc {PROGRAMS}/confine.c -o {folder}/confine")
    number = project.shell(f"echo SYS_{call} | cc -E -P -include sys/syscall.h -").split()[-1]
    return Project(project.path, ["env", "ASAN_OPTIONS=detect_leaks=0",  # that needs ptrace too
                                  folder / "confine", f"-{number}" if fatal else number])


def as_nobody(project):
    """Hands the project to that user, with a copy of buildoff that it can reach. It needs root."""
    built = Path(BUILDOFF).parent
    if not (built / "build.ninja").exists():
        pytest.skip("this buildoff is not in a build folder")
    project.shell(f"meson install -C '{built}' --no-rebuild --destdir '{project.path}/../stage'")
    shutil.chown(project.path, "nobody")
    installed = next(project.path.parent.glob("stage/**/bin/buildoff"))
    project.program = ["setpriv", "--reuid=nobody", "--regid=65534", "--clear-groups", "env",
                       "PATH=/usr/bin:/bin", installed]
    return project


def gcc_takes(option):
    return subprocess.run(["gcc", option, "-xc", "-", "-o", "/dev/null"], input=b"int main() {}",
                          capture_output=True).returncode == 0


def is_stopped(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("T")
    except OSError:
        return False


def wait_until(condition, seconds=120):
    deadline, pause = time.monotonic() + seconds, 0.005
    while not condition():
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(pause)
        pause = min(1.1 * pause, 0.05)
