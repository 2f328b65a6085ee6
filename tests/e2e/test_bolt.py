"""Real BOLT on programs, libraries and servers."""
import pytest

from harness import BOLT_WORKS, COST, WORK_C

pytestmark = pytest.mark.skipif(not BOLT_WORKS, reason="needs bolt-19 and libbolt-19-dev")

GOTO = """
    int work(int n) {
        static void *const steps[] = {&&add, &&twice, &&add, &&done};
        volatile int sum = 0, at = n - 1;
        goto *steps[at++];
    add: sum += 25; goto *steps[at++];
    twice: sum *= 3; goto *steps[at++];
    done: return sum;
    }
"""


def has_note(project, pattern):
    return project.shell(f"readelf -S .buildoff/builds/*/{pattern} | grep -c bolt_info || true")


@pytest.mark.parametrize("keys", [{}, {"cc": "clang", "lto": True, "pgo": True, "ldflags": "-s"}])
def test_bolt_is_applied_and_proved(project, keys):
    project.with_c_program(archive=True)
    result = project.study({"a": {}, "b": {"bolt": True, **keys}}).run(
        "--layouts", "auto")
    assert result.variant("b")["bolt"]["executed"] >= 1 and result.variant("a")["bolt"] is None
    assert result.comparison()["trained"] and result.comparison()["layouts"] == 2
    assert has_note(project, "tree/prog") == "1\n" and not project.run().built


def test_each_layout_is_bolted_and_moves_both_kinds_of_code(project):
    project.with_c_program().study({"b": {"bolt": True}}, {"metric": COST, "run": (
        './prog && { nm prog | grep " T \\(work\\|main\\|never\\)$" | cut -c-16;'
        'grep -c bolt_info prog; } | xargs >>"$STUDY/../seen" || true')})
    project.run("--layouts", "auto", "--rounds", 5, "--seed", 1)
    seen = [line.split() for line in (project.path.parent / "seen").read_text().splitlines()][-5:]
    assert all(int(row[3]) for row in seen)
    assert len({row[1] for row in seen}) > 1, "what BOLT leaves alone"
    assert len({(row[0], row[2]) for row in seen}) > 1, "what it orders"


def test_a_computed_goto_is_left_alone_and_pie_stays(project):
    result = project.with_c_program().write({"work.c": GOTO}).study({"b": {"bolt": True}}).run()
    assert result.value("b") == 100 and "left work alone" in result.notes("bolt-skipped")
    assert "DYN" in project.shell("readelf -h .buildoff/builds/*/tree/prog")


def test_an_installed_library_is_bolted(project):
    project.with_c_program().study(
        {"b": {"bolt": True}}, {"run": "./prog", "metric": COST},
        build='cc -O2 -shared -fPIC work.c -o libw.so && install -s libw.so "$PREFIX" && '
              'cc -O2 main.c -L. -lw -Wl,-rpath,"$PREFIX" -o prog')
    assert project.run().value("b") == 100 and has_note(project, "prefix/libw.so") == "1\n"


def test_counts_survive_an_abrupt_end(project):
    project.write({"work.c": WORK_C, "main.c": """
        #include <stdio.h>
        #include <unistd.h>
        int work(int);
        int main(int n) { printf("cost %d\\n", work(n)); fflush(stdout); _exit(0); }"""})
    result = project.study({"b": {"bolt": True}}, build="cc -O2 -w *.c -o prog").run()
    assert result.variant("b")["bolt"]["executed"] >= 2


def test_a_forking_server_is_bolted(project):
    result = project.serve(variants={"b": {"bolt": True}}, user="nobody").run()
    assert result.variant("b")["bolt"]["executed"] >= 1 and result.value("b") > 0


def test_a_missing_bolt_names_its_package(project):
    project.with_c_program().study({"a": {}, "b": {"bolt": True}})
    project.shell("mkdir ../bin && ln -s /usr/bin/* ../bin && rm -f ../bin/llvm-bolt*")
    result = project.run(status=3, env={"PATH": f"{project.path.parent}/bin"})
    assert "bolt-19" in result.variant("b")["error"] and result.variant("a")["status"] == "ok"


def test_start_up_code_is_not_counted_as_growth(project):
    project.with_c_program().study({"a": {}, "b": {"bolt": True}})
    text = project.buildoff("explain", "b", "--profiler", "callgrind").out
    assert "What changed in the code" in text and "tm_clones" not in text
