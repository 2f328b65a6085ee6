import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import PROGRAMS, Project, wait_until


@pytest.fixture
def project():
    """In a folder that other users can enter. No test may leave a process behind."""
    folder = Path(tempfile.mkdtemp(prefix="buildoff-test-")).resolve()
    folder.chmod(0o755)
    made = Project(folder / "project")
    yield made
    wait_until(lambda: not made.processes(), seconds=10)
    shutil.rmtree(folder)


def compiled(factory, name, *flags):
    program = factory.mktemp(name) / name
    subprocess.run(["gcc", "-O1", "-pthread", *flags, PROGRAMS / f"{name}.c", "-o", program],
                   check=True)
    return program


@pytest.fixture(scope="session")
def busy(tmp_path_factory):
    return compiled(tmp_path_factory, "busy")


@pytest.fixture(scope="session")
def pair(tmp_path_factory):
    return compiled(tmp_path_factory, "pair")


@pytest.fixture(scope="session")
def static_pair(tmp_path_factory):
    return compiled(tmp_path_factory, "pair", "-static")


@pytest.fixture(scope="session")
def waits(tmp_path_factory):
    return compiled(tmp_path_factory, "waits")
