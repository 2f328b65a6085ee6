"""Machines that allow less than a developer's own: fewer CPUs, no ptrace, no root."""
import os

import pytest

from harness import COST, TWO, Project, as_nobody, confined, gcc_takes
from test_building import LTO_AND_PGO, RELINKING, assert_proved_and_relinked

SHARED = ('cc -O2 -shared -fPIC work.c -o libwork.so && '
          'cc -O2 main.c -o prog -L. -lwork -Wl,--enable-new-dtags,-rpath,"$BUILD"')
ROOT_ONLY = pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")


@pytest.mark.parametrize("keys, flag", [
    ({"lto": True}, "-flto=1"), ({"lto": "thin", "cc": "clang"}, "-flto-jobs=1")])
def test_cpus_are_counted_by_affinity(project, keys, flag):
    project = Project(project.path, ["taskset", "-c", str(min(os.sched_getaffinity(0)))])
    project.with_c_program(archive=True).study({"a": keys}, build='make CFLAGS="-DCOST=$JOBS"')
    result = project.run()
    assert result.value("a") == 1 and project.records("session")[0]["machine"]["cpus"] == 1
    log = next(project.path.glob(".buildoff/builds/*/commands.log"))
    assert flag in log.read_text().split()


@pytest.mark.parametrize("build, fatal", [
    (SHARED, False), ("cc -O2 -static main.c work.c -o prog", True)])
def test_without_ptrace_builds_are_proved_as_far_as_they_can_be(project, build, fatal):
    project = confined(project.with_c_program(archive=True), "ptrace", fatal)
    result = project.study(LTO_AND_PGO, {"run": "./prog | cat", "metric": COST}, build=build,
                           measure=RELINKING).run()
    assert_proved_and_relinked(result)
    assert "forbids ptrace" in result.notes("partly-proved")


def test_without_ptrace_a_server_is_told_from_its_client(project):
    result = confined(project, "ptrace").serve(variants={"a": {}, "b": {"pgo": True}},
                                               keys={"measure": RELINKING}).run()
    assert result.variant("b")["pgo"] and result.comparison()["layouts"] == 3
    assert not result.notes("client-differs")


@pytest.mark.parametrize("keys, run, cause", [
    ({}, "$BASELINE_BUILD/prog", "none of this variant's code"),
    ({"env": {"LD_LIBRARY_PATH": "$STUDY/../lib"}}, "./prog", "in place of this variant's own"),
    ({"preload": ["libno-such.so"]}, "./prog", "did not get loaded")])
def test_without_ptrace_other_code_is_still_caught(project, keys, run, cause):
    project.with_c_program().shell("mkdir ../lib && gcc -shared work.c -o ../lib/libwork.so")
    project = confined(project, "ptrace").study(
        {"a": {"preload": ["libm.so.6"]}, "b": {"flags": "-O3", **keys}},
        {"run": run, "metric": COST}, build=SHARED)
    result = project.run(status=3)
    assert result.variant("a")["status"] == "ok" and cause in result.variant("b")["error"]


def test_a_sandbox_that_kills_for_reading_memory_still_lets_runs_be_watched(project):
    project = confined(project.with_c_program(), "process_vm_readv", fatal=True).study(TWO)
    assert not project.run().notes("partly-proved") and project.run().built == []


@pytest.mark.skipif(not gcc_takes("-m32"), reason="gcc cannot build 32-bit programs here")
def test_a_32_bit_program_and_its_library_are_proved(project):
    project.with_c_program().write({"main.c": """
        int printf(const char *, ...), work(int);
        int main(int argc, char **argv) { return printf("cost %d\\n", work(argc)) < 0; }"""})
    project.study(LTO_AND_PGO, build=SHARED.replace("cc ", "cc -m32 "), measure=RELINKING)
    # Debian's link to the kernel's headers cannot be installed beside a cross compiler.
    result = project.run(env={"CPATH": "/usr/include/x86_64-linux-gnu"})
    assert_proved_and_relinked(result)
    assert result.variant("b")["pgo"]["executed"] == 2 and "32-bit" in result.notes("partly-proved")


@ROOT_ONLY
def test_a_setuid_program_gets_its_rights(project):
    if os.statvfs(project.path).f_flag & os.ST_NOSUID:
        pytest.skip("this file system ignores setuid")
    project.with_c_program().write({"main.c": """
        int printf(const char *, ...), work(int), geteuid(void);
        int main(void) { return geteuid() != 1 || printf("cost %d\\n", work(1)) < 0; }"""})
    project.study(TWO, {"run": "./prog", "metric": COST, "user": "nobody"},
                  build="make && chown 1 prog && chmod u+s prog", measure=RELINKING)
    result = project.run()
    assert result.value("b") == 80 and "setuid" in result.notes("partly-proved")


@ROOT_ONLY
def test_another_user_builds_proves_and_exports(project):
    as_nobody(project.with_c_program(archive=True).study(LTO_AND_PGO, measure=RELINKING))
    result = project.run()
    assert_proved_and_relinked(result)
    assert not result.notes("partly-proved") and project.run().built == []
    assert "build.sh" in project.buildoff("export", "b", "--to", "out").err
