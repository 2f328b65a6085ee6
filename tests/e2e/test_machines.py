"""Machines that allow less than a developer's own: fewer CPUs, no ptrace, no root."""
import os

from harness import Project


def test_cpus_are_counted_by_affinity(project):
    project = Project(project.path, ["taskset", "-c", str(min(os.sched_getaffinity(0)))])
    project.with_c_program().study({"a": {"lto": True}}, build='make CFLAGS="-DCOST=$JOBS"')
    result = project.run()
    assert result.value("a") == 1 and project.records("session")[0]["machine"]["cpus"] == 1
    log = next(project.path.glob(".buildoff/builds/*/commands.log"))
    assert "-flto=1" in log.read_text().split()
