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


@pytest.fixture(scope="session")
def busy(tmp_path_factory):
    program = tmp_path_factory.mktemp("busy") / "busy"
    subprocess.run(["gcc", "-O1", "-pthread", PROGRAMS / "busy.c", "-o", program], check=True)
    return program
