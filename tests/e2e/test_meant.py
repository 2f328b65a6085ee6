"""What is measured must be what the study meant: its programs, its allocator and its input."""
from harness import COST

PRINTS = '#include <stdio.h>\nint main(void) { return puts("cost 5") < 0; }'
DRIVER = '#include <stdlib.h>\nint main(void) { return system("worker") != 0; }'
ALLOCATES = """
    #include <stdio.h>
    #include <stdlib.h>
    int main(void) { void *volatile block = malloc(9); return puts("cost 5") < 0 || !block; }
"""
POOL = """
    static _Alignas(16) char pool[1 << 20];
    static unsigned long top;
    void *NAME(unsigned long size) { top += (size + 15) & ~15UL; return pool + sizeof pool - top; }
"""
FORWARDS = """
    #define _GNU_SOURCE
    #include <dlfcn.h>
    void *malloc(size_t size) { return ((void *(*)(size_t))dlsym(RTLD_NEXT, "malloc"))(size); }
"""


def errors(result):
    return {v["name"]: v["error"] or "" for v in result.json["variants"]}


def commands(**runs):
    """Variants that share a build, and each run their own command."""
    return {name: {"vars": {"COMMAND": run}} for name, run in runs.items()}


def test_an_installed_copy_of_a_program_fails_the_variant(project):
    project.write({"worker.c": PRINTS, "driver.c": DRIVER})
    project.shell("mkdir ../bin && cc worker.c -o ../bin/worker")
    project.study(
        commands(own="PATH=$BUILD:$PATH ./driver", helper="./driver", script="./sort; worker",
                 tool="./worker | sort"),
        {"setup": "$STUDY/../bin/worker", "metric": COST,
         "run": 'PATH=$STUDY/../bin:$PATH; eval "$COMMAND"'},
        build="cc driver.c -o driver && cc worker.c -o worker && cc worker.c -o sort")
    result = project.run(status=3)
    found = errors(result)
    assert not found["own"] and not found["tool"]
    assert "makes $BUILD/sort" in result.notes("installed-copy")
    assert "bin/worker in place of this variant's own $BUILD/worker" in found["script"]
    assert "driver starts" in found["helper"] and "put $BUILD first on PATH" in found["helper"]


def test_an_allocator_that_is_never_called_fails_the_variant(project):
    project.write({"main.c": ALLOCATES, "pool.c": POOL, "forwards.c": FORWARDS})
    project.shell("cc -shared -fPIC -DNAME=malloc pool.c -o ../pool.so && cp ../pool.so ../next.so")
    pool, second = (str(project.path.parent / name) for name in ("pool.so", "next.so"))
    links = {"plain": "", "exported": "-DNAME=malloc pool.c", "forwards": "forwards.c",
             "hidden": "-DNAME=malloc -fvisibility=hidden -s pool.c",
             "wrapped": "-DNAME=__wrap_malloc -Wl,--wrap=malloc pool.c"}
    variants = {name: {"vars": {"PROGRAM": name}, "preload": [pool]} for name in links}
    variants["behind"] = {"vars": {"PROGRAM": "plain"}, "preload": [pool, second]}
    project.study(variants, {"run": "./$PROGRAM", "metric": COST}, build=" && ".join(
        ["cc -c main.c", *(f"cc main.o {more} -o {name}" for name, more in links.items())]))
    result = project.run(status=3)
    found = errors(result)
    assert not found["plain"] and not found["forwards"]
    assert "forwards has its own malloc" in result.notes("allocator-bypassed")
    assert "never called, since exported has its own malloc" in found["exported"]
    assert "wrapped has its own __wrap_malloc" in found["wrapped"]
    assert "takes neither malloc nor operator new" in found["hidden"]
    assert "pool.so comes before it" in found["behind"]


def test_the_data_that_a_workload_reads_is_recorded(project):
    project.write({"wrapper": '#!/bin/sh\ncat - made in/* "$DATA"/copies/*; echo cost 5',
                   "in/listed": "1", "piped": "2", "copied": "3", "unread": "4"})
    project.study(None, {
        "setup": 'mkdir "$DATA/copies"; cp copied made-too "$DATA/copies"; cat for-setup',
        "run": "./wrapper", "input": "$BUILD/piped", "metric": COST},
        build="echo 5 >made; echo 6 >made-too; echo 7 >for-setup").run()
    record = project.records("variant")[-1]
    assert list(record["data_files"]) == ["copied", "in/listed", "made", "made-too", "piped"]
    assert list(record["data_folders"]) == ["in"]


def test_a_matched_name_with_unlike_results_is_refused(project):
    project.script_study({"run": "echo map 100; echo map $COST", "metric": {
        "match": r"^(?<case>\w+) (?<value>\d+)", "unit": "ns"}}, costs=(90, 5))
    found = errors(project.run(status=3))
    assert not found["a"] and "'map'" in found["b"] and "make the names distinct" in found["b"]


def test_the_rate_of_a_threaded_redis_benchmark_is_coarse(project):
    project.script_study({"metric": "redis-benchmark", "run": (
        ''': --threads 2; echo '"test","rps"'; echo "\\"GET\\",\\"1196.$$\\""''')},
        measure={"rounds": 10, "layouts": 1, "design": "interleaved"})
    result = project.run()
    assert result.comparison()["verdict"] == "unclear" and result.notes("coarse")
