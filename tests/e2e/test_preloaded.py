"""The clock and redirect libraries work in any program, at any moment of its life."""
import ctypes
import itertools
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILDOFF, COST, ENVIRONMENT, MAY_SLICE, PROGRAMS, ROOT

PRELOAD = ROOT / "src/helper/preload"
CHECKS = [PROGRAMS / "preloaded_checks.c", PRELOAD / "kernel.c", PRELOAD / "variables.c"]
MOMENTS = ["resolver", "preinit", "constructor", "threads", "handler", "fork", "vfork", "main"]
ALLOCATORS = ["libjemalloc.so.2", "libtcmalloc_minimal.so.4", "libmimalloc.so.2"]
HIDDEN_SECONDS = 3


def library(name):
    """From the build folder, or from the installation."""
    folder, file = Path(BUILDOFF).resolve().parent, f"libbuildoff-{name}.so"
    return next(path for path in (folder / file, *folder.parent.glob(f"lib*/buildoff/{file}"))
                if path.exists())


def installed(name):
    path = subprocess.check_output(["gcc", f"-print-file-name={name}"], text=True).strip()
    if not Path(path).is_absolute():
        pytest.skip(f"needs {name}")
    return path


@pytest.fixture(scope="module")
def variables():
    """What each library needs. The clock gets a page that says how long the run was stopped."""
    libc = ctypes.CDLL(None)
    libc.shmat.restype = ctypes.POINTER(ctypes.c_int64)
    ipc_private = ipc_rmid = 0
    number = libc.shmget(ipc_private, ctypes.c_size_t(1 << 16), 0o600)
    assert number >= 0
    page = libc.shmat(number, None, 0)
    libc.shmctl(number, ipc_rmid, None)
    page[0] = HIDDEN_SECONDS * 10**9
    yield {"clock": {"BUILDOFF_CLOCK": f"{number:010}", "HIDDEN_SECONDS": str(HIDDEN_SECONDS)},
           "redirect": {"BUILDOFF_SHIM": str(library("redirect").parent)}}
    libc.shmdt(page)


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    path = tmp_path_factory.mktemp("checks") / "libchecks.so"
    subprocess.run(["gcc", "-D_GNU_SOURCE", "-shared", "-fPIC", "-Wl,-z,now", f"-I{ROOT}/src",
                    *CHECKS, "-o", path], check=True)
    return path


@pytest.fixture
def link(checks, tmp_path):
    def program(*flags, compiler="gcc"):
        subprocess.run([compiler, PROGRAMS / "preloaded.c", "-Wl,--no-as-needed", checks, *flags,
                        "-o", tmp_path / "program"], check=True)
        return tmp_path / "program"
    return program


def failure(command, moment, **variables):
    """Empty if the program passes its checks."""
    result = subprocess.run(command, env={**ENVIRONMENT, "MOMENT": moment, **variables},
                            capture_output=True, text=True, timeout=120)
    passed = (result.returncode, result.stdout, result.stderr) == (0, "cost 1\n", "")
    return "" if passed else f"status {result.returncode}: {result.stderr[:500]}"


def assert_safe(command, variables, moments=MOMENTS, preload="{}"):
    failures = {(name, moment): failure(command, moment, LD_PRELOAD=preload.format(library(name)),
                                        **variables[name])
                for name in variables for moment in moments}
    assert not {case: text for case, text in failures.items() if text}


def test_the_checks_fail_without_the_libraries(link, variables):
    program = link()
    assert "by_function" in failure([program], "main", **variables["clock"])
    assert "status == 0" in failure([program], "main", **variables["redirect"])


def test_the_first_use_may_come_at_any_moment(link, variables):
    assert_safe([link()], variables)


def test_a_process_that_cannot_attach_the_page_keeps_the_real_clock(link):
    assert_safe([link()], {"clock": {"BUILDOFF_CLOCK": "none"}})


def test_libc_may_be_loaded_first(link):
    """The program then calls libc directly, but the constructors still run."""
    assert_safe([link()], {"clock": {}, "redirect": {}}, ["main"], "libc.so.6:{}")


def test_a_program_may_be_linked_with_musl(tmp_path, variables):
    """It is named like a compiler, though musl gives a constructor no arguments to pass on."""
    if not shutil.which("musl-gcc"):
        pytest.skip("needs musl-gcc")
    subprocess.run(["musl-gcc", "-D_GNU_SOURCE", "-DNO_RESOLVER", f"-I{ROOT}/src", *CHECKS,
                    PROGRAMS / "preloaded.c", "-o", tmp_path / "cc"], check=True)
    assert_safe([tmp_path / "cc"], variables, ["constructor", "threads", "fork", "vfork", "main"])


def test_a_library_with_only_the_old_hash_table_is_searched(project):
    project.write({"next.c": "int execve() { return 42; }",
                   "main.c": "int execve(); int main() { return execve(0, 0, 0) != 42; }"})
    project.shell("gcc -w -shared -fPIC -Wl,--hash-style=sysv next.c -o next.so && "
                  "gcc -w -fno-builtin main.c ./next.so -o main")
    assert project.shell(f"LD_PRELOAD={library('redirect')} ./main; echo $?") == "0\n"


def test_the_clock_library_calls_nothing_through_the_loader():
    """Such a call would crash before the library has been relocated. It must use REAL."""
    needed = subprocess.check_output(["nm", "-Du", library("clock")], text=True).split()[1::2]
    assert set(needed) <= {"_dl_debug_addr", "_r_debug", "environ", "stdout"}


@pytest.mark.parametrize("name", ALLOCATORS)
def test_another_allocator_may_be_linked_or_preloaded(link, variables, name):
    allocator = installed(name)
    assert_safe([link(allocator)], variables)
    program = link()
    for order in (allocator + ":{}", "{}:" + allocator):
        assert_safe([program], variables, preload=order)


@pytest.mark.parametrize("compiler, sanitizer", [
    *itertools.product(["gcc", "clang"], ["address", "thread", "undefined", "leak"]),
    ("clang", "memory")])
def test_a_program_may_have_a_sanitizer(link, variables, compiler, sanitizer):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    try:
        program = link(f"-fsanitize={sanitizer}", compiler=compiler)
    except subprocess.CalledProcessError:
        pytest.skip(f"needs {compiler}'s runtime for -fsanitize={sanitizer}")
    if problem := failure([program], "main"):
        pytest.skip(f"the sanitizer does not work here by itself: {problem}")
    # With or without our libraries, most sanitizers crash if a resolver reads the clock.
    assert_safe([program], variables, [moment for moment in MOMENTS if moment != "resolver"])


def test_a_program_with_its_own_asan_options_runs_in_a_build_and_in_slices(project, link, busy):
    installed("libasan.so")
    program = link("-fsanitize=address", "-DOWN_ASAN_OPTIONS")
    run = f"{busy} cpu 70; {program} --only-start; date >/dev/null"
    project.study({"a": {}, "b": {}}, {"run": run, "metric": COST}, measure=MAY_SLICE,
                  build=f"{program} --only-start && env -i {program} --only-start")
    project.run("--rounds", 1)
    assert any(r["design"] == "lockstep" for r in project.records("round"))
    assert {s["status"] for s in project.records("sample")} == {"ok"}


def test_redis_benchmark_is_sliced_with_redis(project):
    """Debian links both with jemalloc, which reads the clock while it starts. A busy machine can
    make slicing look wrong, so it is enough that the sliced probe gives its results."""
    # This is the server under another name. Unlike redis-server, its package starts no daemon.
    server = shutil.which("redis-check-rdb")
    if not (server and shutil.which("redis-benchmark")):
        pytest.skip("needs redis-check-rdb and redis-benchmark")
    project.script_study(
        {"setup": f"ln -s {server} $DATA/redis",
         "server": {"start": "$DATA/redis --bind 127.0.0.1 --port $PORT --save '' --dir $DATA"},
         "run": "redis-benchmark -h 127.0.0.1 -p $PORT -n 240000 -P 16 -c 5 -t get",
         "metric": "redis-benchmark"}, measure=MAY_SLICE)
    project.run("--rounds", 1)
    assert any(r["design"] == "lockstep" for r in project.records("round"))
    for sample in project.records("sample"):
        assert sample["status"] == "ok", sample["problem"]
        assert sum(count for count in sample["latency_histogram"] if count > 0) == 240000
