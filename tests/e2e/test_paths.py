"""What `explain` says of call paths, the kernel and waiting. Effects are far above the noise."""
import os
import re
import shutil
import subprocess

import pytest

from harness import AB, PERF_WORKS, PROGRAMS, as_nobody

pytestmark = pytest.mark.skipif(not PERF_WORKS, reason="perf cannot record here")
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
SEES_KERNEL = subprocess.run("perf record -q -e context-switches:k -o - true", shell=True,
                             capture_output=True).returncode == 0
SERVER = {"server": {"start": "./prog $PORT"}, "run": AB.replace("-n 30 -c 2", "-n 2"),
          "metric": "ab"}


def planted(project, flags, workload=None, **keys):
    shutil.copy(PROGRAMS / "paths.c", project.path)
    return project.study({"a": keys, "b": {"like": "a", "flags": flags}},
                         workload or {"run": "./prog"},
                         build="cc -O2 -fomit-frame-pointer -pthread paths.c -o prog")


def explain(project, *arguments, rounds=1):
    return project.buildoff("explain", *arguments, "--rounds", rounds, "--format", "json").json


def change(path):
    return path["cost"] - path["baseline_cost"]


def first_but_the_queue(found):
    """How long a thread queues for a CPU depends on the other tests."""
    return next(path for path in found["paths"] if path["cause"] != "run queue")


def assert_all_adds_up(found):
    for side, cost in (("baseline", "baseline_cost"), ("variant", "cost")):
        time = found["time"][side]
        assert time["user"] + time["kernel"] == pytest.approx(found["total"][cost])
        assert sum(time.values()) == pytest.approx(sum(path[cost] for path in found["paths"]))


@pytest.mark.parametrize("keys", [{}, {"cc": "clang", "lto": True, "ldflags": "-s"}])
def test_the_caller_that_copies_more_comes_first(project, keys):
    found = explain(planted(project, "-DCOPIES=100", **keys), "b", rounds=2)
    first = first_but_the_queue(found)
    assert first["stack"] == ["work", "growing_caller", "copy", "memcpy"], found["paths"]
    assert first["kind"] == "running" and first["low"] < change(first) < first["high"]
    assert found["cut_short"] < 0.2 and not [n for n in found["notes"] if "layout" in n["kind"]]
    assert_all_adds_up(found)


@pytest.mark.parametrize("flags,function,cause,workload", [
    ("-DNAP=100", "nap", "sleep", None), ("-DHOLD=100", "take_lock", "lock", None),
    ("-DHOLD=100", "take_lock", "lock", SERVER)])
def test_a_longer_wait_comes_first_and_idle_threads_do_not(project, flags, function, cause,
                                                           workload):
    found = explain(planted(project, flags, workload), "b")
    first = first_but_the_queue(found)
    assert (first["kind"], first["cause"]) == ("waiting", cause) and function in first["stack"]
    assert 0.07 < change(first) < 0.4
    assert sum(change(path) for path in found["paths"] if path["cause"] in ("lock", "sleep") and
               {"tick", "await_end", "accept"} & set(path["stack"])) < 0.03
    assert_all_adds_up(found)


def test_a_wait_for_a_backend_is_not_taken_for_one_for_a_request(project):
    planted(project, "-DBACKEND=100", SERVER)
    found = explain(project, "b")
    first = first_but_the_queue(found)
    assert first["cause"] == "network" and "ask_backend" in first["stack"], found["paths"]


@needs_root
def test_without_root_waits_are_polled_and_the_rest_is_said_to_be_missing(project):
    found = explain(as_nobody(planted(project, "-DNAP=100", SERVER)), "b")
    first = first_but_the_queue(found)
    assert first["cause"] == "sleep" and "nap" in first["stack"]
    paranoid = int(open("/proc/sys/kernel/perf_event_paranoid").read()) > 1
    assert any("perf_event_paranoid" in note["message"] for note in found["notes"]) == paranoid


@pytest.mark.parametrize("user", ["own", pytest.param("nobody", marks=needs_root)])
def test_one_variant_gets_its_kernel_time_and_the_ceiling(project, user):
    project.write({"main.c": """
        #include <fcntl.h>
        #include <unistd.h>
        char buffer[1 << 20];
        int main(void) {
            for (int fd = open("/dev/urandom", O_RDONLY), i = 0; i < 20; i++)
                read(fd, buffer, sizeof buffer);
        }"""}).study(None, {"run": "./prog"}, build="cc -O2 -w main.c -o prog")
    found = explain(as_nobody(project) if user == "nobody" else project)
    time = found["time"]["baseline"]
    assert time == found["time"]["variant"] and time["kernel"] > 3 * time["user"]
    assert found["ceiling"] < 0.3 and "so the ceiling is" in found["summary"][1]
    if user == "own":
        if not SEES_KERNEL:
            pytest.skip("the times are right, but perf may not see the kernel to place them")
        assert first_but_the_queue(found)["stack"] == ["main", "read", "[kernel]"]


def test_frames_that_one_build_jumps_over_make_no_new_path(project):
    project.write({"main.c": """
        #define APART __attribute__((noipa))
        APART void spin(void) { for (volatile int i = 0; i < 30000000; i++) continue; }
        APART void inner(void) { spin(); }
        APART void outer(void) { inner(); }
        void (*volatile entry)(void) = outer;
        int main(void) { entry(); }"""}).study(
        {"a": {}, "b": {"flags": "-fno-optimize-sibling-calls"}}, {"run": "./prog"},
        build="cc -O2 main.c -o prog")
    spinning = [path for path in explain(project, "b")["paths"]
                if path["stack"][-1] == "spin" and path["kind"] == "running"]
    assert [path["stack"] for path in spinning] == [["main", "spin"]]


def test_a_jump_into_a_library_makes_no_new_path(project):
    project.write({"main.c": """
        #include <unistd.h>
        __attribute__((noipa)) int pause_for(int how) { return how ? usleep(30000) : getpid(); }
        int main(int argc, char **argv) { return pause_for(argc) < 0; }"""}).study(
        {"a": {}, "b": {"flags": "-O0"}}, {"run": "./prog"}, build="cc -O2 main.c -o prog")
    assert [path["stack"] for path in explain(project, "b")["paths"]
            if path["cause"] == "sleep"] == [["main", "pause_for", "usleep"]]


def test_a_stack_that_is_too_deep_is_said_to_be_cut_short(project):
    project.write({"main.c": """
        __attribute__((noipa)) int dive(int depth) {
            volatile char room[4096];
            for (int i = 0; !depth && i < 30000000; i++) room[0]++;
            return depth ? dive(depth - 1) + room[1] : 0;
        }
        int main(void) { dive(50); }"""}).study(None, {"run": "./prog"},
                                                build="cc -O2 main.c -o prog")
    found = explain(project)
    assert found["cut_short"] > 0.8
    assert first_but_the_queue(found)["stack"] == ["[cut short]", "dive"]
    assert "stacks-cut-short" in [note["kind"] for note in found["notes"]]


def test_stacks_are_folded_and_drawn(project):
    planted(project, "-DNAP=100")
    lines = project.buildoff("explain", "b", "--rounds", 1, "--format", "folded").out.splitlines()
    costs = {m[1]: (int(m[2]), int(m[3]))
             for m in (re.fullmatch(r"(\S.*) (\d+) (\d+)", line) for line in lines)}
    assert costs["work;nap;usleep;[waiting: sleep]"][1] > 70e6
    page = project.buildoff("explain", "b", "--rounds", 1, "--format", "html").out
    assert re.search(r'<title>nap: [^<]* to [^<]*</title><rect [^>]*/><rect class="loss"', page)
    assert "<script" not in page
    assert "only explain" in project.buildoff("run", "--format", "folded", status=2).err


def test_one_benchmark_of_a_suite_is_explained_for_each_iteration(project):
    shutil.copy(PROGRAMS / "suite.cpp", project.path)
    project.study({"a": {}, "b": {"flags": "-DSLOWER=20"}},
                  {"run": "./bench", "metric": "google-benchmark"},
                  build="c++ -O2 -DCOUNT=3 -DSLOW=1 suite.cpp -o bench -lbenchmark -lpthread")
    found = explain(project, "b")
    assert (found["case"], found["per"]) == ("chain<1>", "iteration")
    assert found["total"]["ratio"] > 4 and "chain(" in str(first_but_the_queue(found)["stack"])
    assert "did you mean 'chain<0>'" in project.buildoff("explain", "b", "--case", "chain0",
                                                         status=2).err
