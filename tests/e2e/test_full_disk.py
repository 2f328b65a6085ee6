"""Every command meets a full disk: it says so, spoils nothing, and works once there is room.

PYTEST_DISK_LEVELS=12 tries every command at that many levels, from no room to nearly enough. By
default there are two levels, for the commands that keep most."""
import os
import shutil
import subprocess

import pytest

from every_command import COMMANDS, arguments_of, with_local_ssh
from harness import ENVIRONMENT

LEVELS = int(os.environ.get("PYTEST_DISK_LEVELS", 0))
SHARES = [level / LEVELS for level in range(LEVELS)] or [0.4, 0.8]
ROOM = 1 << 30


@pytest.fixture
def disk(project):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={ROOM}", "small", project.path],
                      capture_output=True).returncode:
        pytest.skip("a small disk needs the right to mount")
    yield project
    subprocess.run(["umount", "--lazy", project.path], check=True)


def fresh_project(disk, name):
    """With its work folder, its output and its temporary files on that disk."""
    disk.shell("rm -rf ./*")
    project = with_local_ssh(disk.path, "project")
    project.buildoff("stats", "numbers.csv", "--baseline", "new", "-o", "out.json")
    earlier = {"run a pack": ["pack", "-o", "../sent.tar.gz"], "clean": ["run"],
               "export": ["export", "a", "--to", "ship"], "pack": ["pack", "-o", "out.tar.gz"]}
    if name in earlier:
        project.buildoff(*earlier[name])
    return project


def outputs(project):
    return project.shell("find out.* ship -type f -exec md5sum {} + 2>/dev/null | sort")


def attempt(project, arguments):
    """Returns the process, its messages, and the most that the disk was seen to hold."""
    most = 0
    with subprocess.Popen([*project.program, *arguments], cwd=project.path, env=ENVIRONMENT,
                          stderr=subprocess.PIPE, text=True) as process:
        while True:
            most = max(most, shutil.disk_usage(project.path).used)
            try:
                return process, process.communicate(timeout=0.005)[1], most
            except subprocess.TimeoutExpired:
                pass


@pytest.mark.parametrize("name", COMMANDS if LEVELS else ["run", "tune", "bisect", "export"])
def test_a_command_meets_a_full_disk(disk, name):
    _, read, right = COMMANDS[name]
    project = fresh_project(disk, name)
    arguments = arguments_of(name, project)
    start = shutil.disk_usage(disk.path).used
    process, said, most = attempt(project, arguments)
    assert process.returncode == 0 and read(project) == right, said
    stopped = 0
    for share in SHARES:
        project = fresh_project(disk, name)
        before = outputs(project)
        size = shutil.disk_usage(disk.path).used + int(share * max(most - start, 0))
        disk.shell(f"mount -o remount,size={size} {disk.path}")
        process, said, _ = attempt(project, arguments)
        disk.shell(f"mount -o remount,size={ROOM} {disk.path}")
        if process.returncode:
            stopped += 1
            assert process.returncode in (2, 3 if "--host" in arguments else 2), said
            assert "Make room" in said, said
            assert process.returncode == 3 or outputs(project) == before, said
            said = project.buildoff(*arguments).err
            assert "damaged" not in said
        assert read(project) == right, (share, said)
    print(f"{name}: stopped at {stopped} of {len(SHARES)} levels")
    assert stopped or name == "clean"
