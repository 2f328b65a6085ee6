"""Variants are the same only if they load the same code and are run in the same way."""
import pytest

from harness import COST, Project

PRINTS = '#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n' \
         'int main(void) {{ volatile double x = 8; printf("cost %g\\n", (double)({})); }}\n'


def compared(project, cost, variants, build="cc -O2 main.c -o prog -lm", **workload):
    project.write({"main.c": PRINTS.format(cost)})
    return project.study(variants, {"run": "./prog", "metric": COST, **workload}, build=build)


def assert_no_control(result):
    assert result.comparison()["ratio"] != 1
    assert result.variant("b")["same_code_as"] is None and "control" not in result.out


def library(project, folder, value):
    Project(project.path.parent / folder).write(
        {"c.c": f"double cbrt(double x) {{ return {value}; }}"}).shell(
        "cc -shared -fPIC c.c -o libroot.so")
    return project.path.parent / folder


def test_another_import_is_other_code(project):
    assert_no_control(compared(project, "F(x)", {"a": {"flags": "-DF=cbrt"},
                                                 "b": {"flags": "-DF=sinh"}}).run())


def test_another_copy_of_a_library_is_other_code(project):
    variants = {name: {"ldflags": f"-L{path} -Wl,-rpath,{path}"}
                for name, path in [(n, library(project, n, v)) for n, v in (("a", 2), ("b", 3))]}
    assert_no_control(compared(project, "cbrt(x)", variants, "cc main.c -o prog -lroot").run())


def test_another_environment_is_no_control(project):
    result = compared(project, 'getenv("CACHE") ? 50 : 100',
                      {"a": {}, "b": {"env": {"CACHE": "1"}}}).run()
    assert_no_control(result)
    assert "b has the programs of a" in result.notes("other-way")
    assert not project.buildoff("explain", "b", "--profiler", "callgrind", "--format",
                                "json").json["identical_code"]


def test_a_patch_of_data_that_the_program_reads_is_no_control(project):
    project.write({"data": "1\n", "p.patch": "--- a/data\n+++ b/data\n@@ -1 +1 @@\n-1\n+2\n"})
    assert_no_control(compared(project, "getchar()", {"a": {}, "b": {"patches": ["p.patch"]}},
                               run="./prog <data").run())


def test_a_variant_that_only_preloads_shares_its_build_and_its_layouts(project):
    path = library(project, "lib", 1) / "libroot.so"
    result = compared(project, "cbrt(x)", {"a": {}, "b": {"like": "a", "preload": [str(path)]}},
                      setup='[ -z "$LD_PRELOAD" ] && mkdir "$DATA/own"').run("--layouts", "auto")
    assert_no_control(result)
    assert result.built == ["a"] and len(list(project.path.glob(".buildoff/builds/*"))) == 1
    assert (result.comparison()["ratio"], result.comparison()["layouts"]) == (0.5, 2)


@pytest.mark.parametrize("name, flags, cause", [
    ("libnone.so", "", "missing or did not get loaded"), ("libm.so.6", "-static", "statically")])
def test_a_preload_that_does_not_reach_the_program_fails_the_variant(project, name, flags, cause):
    compared(project, "1", {"a": {"flags": flags}, "b": {"like": "a", "preload": [name]}},
             run="./prog; true")
    assert cause in project.run(status=3).variant("b")["error"]


def test_a_preload_goes_to_the_server_and_not_to_its_client(project):
    count = 'echo "$LD_PRELOAD" | grep -c libm'
    project.serve({"start": f'{count} >"$DATA/n" || true; exec ./server $PORT'},
                  {"a": {}, "b": {"preload": ["libm.so.6"]}},
                  run=f'echo "cost 1$(cat "$DATA/n")$({count})"', metric=COST)
    result = project.run()
    assert (result.value("a"), result.value("b")) == (100, 110)
