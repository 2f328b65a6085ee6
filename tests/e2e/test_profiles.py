"""Every count of training reaches the compiler, or is reported with its size."""
import os
import re

import pytest

from harness import COST, WORK_C

BOTH = pytest.mark.parametrize("cc", ["gcc", "clang"])
# usage: prog PARENT_LOOPS CHILD_LOOPS, with the child's end given as -DEND.
FORKING = r"""
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/resource.h>
    #include <sys/syscall.h>
    #include <sys/wait.h>
    #include <unistd.h>
    int work(int);
    int main(int argc, char **argv) {
        int child = !fork();
        for (int i = atoi(argv[1 + child]); i > 0; i--) work(1);
        if (child) { END; exit(0); }
        wait(0);
        return printf("cost %d\n", work(1)) < 0;
    }"""
NO_ROOM = "signal(SIGXFSZ, SIG_IGN); setrlimit(RLIMIT_FSIZE, &(struct rlimit){0})"


def forking(project, cc, end, loops):
    project.write({"work.c": WORK_C, "main.c": FORKING.replace("END", end)})
    return project.study({"a": {"pgo": True}}, {"run": f"./prog {loops}", "metric": COST}, cc=cc,
                         build="cc -O2 main.c work.c -o prog")


@BOTH
@pytest.mark.parametrize("end, cause", [
    ("raise(SIGKILL)", "prog was killed by SIGKILL"), ("abort()", "prog was killed by SIGABRT"),
    ("syscall(SYS_exit_group, 0)", "prog ended without writing"),
    (NO_ROOM, "prog could not write them (File too large)"),
    (f"close(2); {NO_ROOM}", "prog could not write them")])
def test_a_small_loss_is_noted_with_its_size_and_never_cached(project, cc, end, cause):
    result = forking(project, cc, end, "8000 400").run("--rounds", 1)
    note = result.notes("partial-profile")
    assert "1 of 2 training processes" in note and cause in note
    assert 0 < float(re.search(r"([\d.]+)% of the CPU", note)[1]) < 50
    again = project.run("--rounds", 1)
    assert again.built == ["a"] and "part of its profile was lost" in again.err


@BOTH
def test_a_large_loss_fails_the_variant(project, cc):
    error = forking(project, cc, "raise(SIGKILL)", "0 20000").run(status=3).variant("a")["error"]
    assert "most of the profile is missing" in error and "SIGKILL" in error


@BOTH
@pytest.mark.parametrize("end", ['execl("/bin/true", "true", NULL)', "_exit(0)", "raise(SIGTERM)"])
def test_a_child_that_loses_nothing_gets_no_note(project, cc, end):
    assert not forking(project, cc, end, "100 0").run().notes("partial-profile")
    assert project.run().built == []


def test_counts_are_lost_to_an_exec_that_passes_libc_by(project):
    forking(project, "gcc", 'syscall(SYS_execve, "/bin/true", argv, NULL)', "0 20000")
    assert "ran another program" in project.run(status=3).variant("a")["error"]


def calls_of_work(project, cc):
    profile = next(project.path.glob(".buildoff/builds/*/profile"))
    if cc == "clang":
        tool = project.shell("clang -print-prog-name=llvm-profdata").strip()
        shown = project.shell(f"{tool} show --counts --function=work {profile}/merged.profdata")
        return int(re.search(r"Block counts: \[(\d+)\]", shown)[1])
    shown = project.shell(f"gcov-dump -l {profile}/*work.c/*.gcda")
    return int(re.search(r"COUNTERS arcs.*\n.* 0: (\d+)", shown)[1])


@BOTH
@pytest.mark.parametrize("middle", [
    'if (!vfork()) execl("/bin/true", "true", NULL); wait(0)',
    "for (int i = 0; i < 5; i++) if (!fork()) _exit(0); while (wait(0) > 0) continue",
    'execlp("no-such-program", "x", NULL); execle("/no/such", "x", NULL, environ)',
    'if (argc == 1) execvpe(*argv, (char *[]){*argv, "again", 0}, environ)',
], ids=["vfork", "fork", "failed-exec", "exec"])
def test_each_call_in_a_library_is_counted_once(project, cc, middle):
    project.write({"work.c": "int work(int n) { return n + 1; }",
                   "hide": "{global: work; local: *;};", "main.c": r"""
        #define _GNU_SOURCE
        #include <stdio.h>
        #include <sys/wait.h>
        #include <unistd.h>
        int work(int);
        int main(int argc, char **argv) {
            for (int i = 0; argc == 1 && i < 3; i++) work(i);
            MIDDLE;
            return printf("cost %d\n", work(1)) < 0;
        }""".replace("MIDDLE", middle)})
    project.study({"a": {"pgo": True, "flags": "-O2"}}, cc=cc, build=(
        "cc -std=c11 -shared -fPIC work.c -o libw.so -Wl,--version-script=hide && "
        'cc main.c -o prog -L. -lw -Wl,-rpath,"$BUILD"'))
    assert not project.run().notes("partial-profile") and calls_of_work(project, cc) == 4


@BOTH
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_a_worker_that_drops_its_rights_still_writes(project, cc):
    end = 'if (!fork()) _exit(0); wait(0); if (setuid(65534)) abort()'
    assert not forking(project, cc, end, "0 100").run().notes("partial-profile")


STATIC_WORK = """
    static __attribute__((noinline)) int inner(int n) {
        volatile int sum = 0;
        for (int i = 0; i < LOOPS * n; i++) if (i % 3) sum += i;
        return sum < 0;
    }
    int work(int n) { return 100 + inner(n); }"""
BUSY_MAIN = r"""
    int printf(const char *, ...), work(int);
    int main(int argc, char **argv) {
        for (volatile int i = 0; i < 10000; i++) continue;
        return printf("cost %d\n", work(argc)) < 0;
    }"""


@pytest.mark.parametrize("cc, step, named", [
    ("gcc", "t=$(mktemp -p . XXXXXX.o) && cc -O2 -c work.c -o $t && mv $t work.o", "work.c"),
    ("clang", "t=$(mktemp -p . XXXXXX.c) && cp work.c $t && cc -O2 -c $t -o work.o", "inner"),
    ("clang", "if test -e $BUILD/../profile/*.profdata; then sed -i 's/if (i % 3)//' work.c; fi; "
              "cc -O2 -c work.c", "inner")], ids=["object-name", "source-name", "source-text"])
def test_counts_that_no_compile_used_are_reported(project, cc, step, named):
    project.write({"work.c": STATIC_WORK, "main.c": BUSY_MAIN})
    project.study({"small": {"pgo": True, "flags": "-DLOOPS=1000"},
                   "large": {"pgo": True, "flags": "-DLOOPS=100000"}},
                  cc=cc, build=f"{step} && cc -O2 main.c work.o -o prog")
    result = project.run(status=3)
    assert named in result.variant("large")["error"] and named in result.notes("partial-profile")
    assert 5 < float(re.search(r"([\d.]+)% of the counts", result.notes("partial-profile"))[1]) < 25


DEEP = "/".join(["a-folder-with-a-long-name"] * 12)


@BOTH
@pytest.mark.parametrize("step", [
    f"mkdir -p {DEEP} && (cd {DEEP} && cc -O2 -c $BUILD/work.c) && mv {DEEP}/work.o .",
    f"mkdir -p {DEEP} && cc -O2 -c work.c -o {DEEP}/work.o && mv {DEEP}/work.o .",
    "cc -O2 -xc -c -o work.o - <work.c", 'cc -O2 -c work.c -o "$BUILD/work.o"',
    "cc -O2 -c main.c -o work.o && cc -O2 -c work.c",
    "cc -O2 -c work.c -Dwork=other && mv work.o other.o && cc -O2 -c work.c",
], ids=["deep-folder", "deep-output", "stdin", "whole-path", "name-reused", "compiled-twice"])
def test_each_object_gets_its_own_profile(project, cc, step):
    project.write({"work.c": STATIC_WORK, "main.c": BUSY_MAIN})
    project.study({"a": {"pgo": True, "flags": "-DLOOPS=1000 -Werror"}}, cc=cc,
                  build=f"{step} && cc -O2 main.c *.o -o prog")
    result = project.run()
    assert result.variant("a")["pgo"]["executed"] == 3 and not result.notes("partial-profile")


def test_a_program_that_training_never_ran_is_named(project):
    project.with_c_program().study(
        {"a": {"pgo": ["first"]}}, build="make && cc -O2 -DCOST=1 main.c work.c -o second",
        workloads={name: {"run": f"./{program}", "metric": COST}
                   for name, program in (("first", "prog"), ("other", "second"))})
    for built in ["a"], []:
        result = project.run()
        assert result.built == built and "run second of a," in result.notes("untrained-code")
