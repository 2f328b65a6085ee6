import contextlib
import fcntl
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILDOFF, ENVIRONMENT, PROGRAMS, Project, wait_until

MOST_SECONDS = 300


def pytest_configure():
    """Gives every test the same start, whatever the user's shell has handed down."""
    # A background job has SIGINT and SIGQUIT ignored, and no shell below it can undo that. SIGHUP
    # stays as it is, so that nohup still protects the run; subprocess restores Python's own two.
    for number in signal.valid_signals() - {signal.SIGHUP, signal.SIGPIPE, signal.SIGXFSZ}:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler if number == signal.SIGINT
                          else signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    os.umask(0o022)
    own = {name: value for name, value in os.environ.items()
           if name.startswith(("PYTEST", "PYTHON"))}
    os.environ.clear()
    os.environ.update(ENVIRONMENT, BUILDOFF=BUILDOFF, **own)


def pytest_collection_modifyitems(items):
    """Files whose tests wait a lot go first. At the end they would keep one worker going alone."""
    first = {"test_long_starts", "test_servers", "test_services", "test_sliced_servers",
             "test_store"}
    items.sort(key=lambda item: Path(item.fspath).stem not in first)


def describe_descendants(pid, depth=0):
    """A line for each, with its state and where the kernel has it waiting."""
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):
            for child in children.read_text().split():
                stat, place, command = (Path("/proc", child, name).read_text(errors="replace")
                                        for name in ("stat", "wchan", "cmdline"))
                state, words = stat.rpartition(") ")[2][0], command.replace("\0", " ")
                yield f"{'  ' * depth}{child} {state} {place} {words[:200]}"
                yield from describe_descendants(child, depth + 1)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol():
    """A test that hangs fails, and shows what it was waiting for. The alarm repeats, because
    cleaning up may wait for the same process again."""
    def fail(*_):
        pytest.fail("\n".join([f"It took over {MOST_SECONDS} s. Its processes:",
                               *describe_descendants(os.getpid())]))

    signal.signal(signal.SIGALRM, fail)
    signal.setitimer(signal.ITIMER_REAL, MOST_SECONDS, 60)
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """One folder for all of xdist's workers."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def exports_share_their_helper(shared_folder):
    ENVIRONMENT.update(CC_FOR_BUILD=str(Path(__file__).resolve().with_name("cached_cc.sh")),
                       TEST_HELPER_CACHE=str(shared_folder))


@pytest.fixture
def project():
    """In a folder that other users can enter. No test may leave a process behind."""
    folder = Path(tempfile.mkdtemp(prefix="buildoff-test-")).resolve()
    folder.chmod(0o755)
    made = Project(folder / "project")
    yield made
    try:
        wait_until(lambda: not made.processes(), seconds=30)
    finally:
        # What a failed test leaves running would load the machine for the tests after it.
        for pid in made.processes():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    shutil.rmtree(folder)


def compiled(folder, name, *flags):
    """The first worker to ask compiles it."""
    program = folder / "".join([name, *flags])
    with open(f"{program}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            subprocess.run(["gcc", "-O1", "-pthread", *flags, PROGRAMS / f"{name}.c", "-o",
                            program], check=True)
    return program


@pytest.fixture(scope="session")
def busy(shared_folder):
    return compiled(shared_folder, "busy")


@pytest.fixture(scope="session")
def pair(shared_folder):
    return compiled(shared_folder, "pair")


@pytest.fixture(scope="session")
def lasting(shared_folder):
    return compiled(shared_folder, "lasting")


@pytest.fixture(scope="session")
def static_pair(shared_folder):
    return compiled(shared_folder, "pair", "-static")


@pytest.fixture(scope="session")
def waits(shared_folder):
    return compiled(shared_folder, "waits")


@pytest.fixture(scope="session")
def relay(shared_folder):
    return compiled(shared_folder, "relay")
