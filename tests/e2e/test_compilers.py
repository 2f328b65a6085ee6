"""Builds that find their compiler by some other way than its name on PATH."""
import shutil

import pytest

from harness import COMPILERS_PATH, COST, GCC
from test_building import BUILD_SYSTEMS, LTO_AND_PGO, RELINKING, assert_proved_and_relinked

FLAGGED = {"a": {"flags": "-DCOST=80"}}


@pytest.mark.parametrize("cc, build", [
    (None, f"make CC={GCC}"), (None, f"PATH={COMPILERS_PATH} make"), (None, "make CC=./wrapper"),
    ("clang", f"make CC={GCC}"), (None, f"env -i PATH={COMPILERS_PATH} make"),
    (None, f"""python3 -c 'import subprocess
subprocess.run("make", env={{"PATH": "{COMPILERS_PATH}"}})'"""),
], ids=["path", "own-PATH", "wrapper", "replaced", "env", "as-scons-does"])
def test_a_compiler_that_is_called_by_its_path_gets_the_flags(project, cc, build):
    project.with_c_program(archive=True).write({"wrapper": f'#!/bin/sh\nexec {GCC} "$@"\n'})
    project.study(LTO_AND_PGO, build=build, measure=RELINKING, **({"cc": cc} if cc else {}))
    assert_proved_and_relinked(project.run())


def test_cmake_may_be_given_the_path_and_a_launcher(project):
    files, commands, run = BUILD_SYSTEMS["cmake"]
    options = f"-DCMAKE_C_COMPILER={GCC} -DCMAKE_C_COMPILER_LAUNCHER={shutil.which('ccache')} -B"
    project.with_c_program().write(files).study(
        LTO_AND_PGO, {"run": run, "metric": COST}, measure=RELINKING,
        build=commands["build"].replace("-B", options))
    assert_proved_and_relinked(project.run())


@pytest.mark.parametrize("launcher", ["ccache", "sccache"])
@pytest.mark.parametrize("way", ["name", "path", "variable"])
def test_a_launcher_is_taken_out_of_the_way(project, launcher, way):
    if not shutil.which(launcher):
        pytest.skip(f"{launcher} is not installed")
    words = f"{shutil.which(launcher) if way == 'path' else launcher} gcc"
    cache = project.path.parent / "cache"
    variables = {"CCACHE_DIR": str(cache), "SCCACHE_DIR": str(cache)}
    project.with_c_program().study({"a": {}, "b": {"flags": "-DCOST=80"}},
                                   build="make -e" if way == "variable" else f"make CC='{words}'")
    result = project.run(env={**variables, **({"CC": words} if way == "variable" else {})})
    assert result.value("b") == 80 and not cache.exists()


def test_another_compiler_is_not_replaced_unless_the_study_chose_one(project):
    project.with_c_program().study(FLAGGED, build=(
        f"{shutil.which('clang')} -c work.c && cc main.c work.o -o prog"))
    error = project.run(status=3).variant("a")["error"]
    assert "links work.o" in error and "name that as 'cc'" in error


def test_a_project_may_build_and_run_its_own_compiler(project):
    project.with_c_program().write({"own.c": 'int puts(const char *); int main() { puts("own"); }'})
    project.study(FLAGGED, cc="gcc",
                  build='cc own.c -o gcc && test "$(./gcc -c x.c)" = own && make')
    assert project.run().value("a") == 80


def test_a_sanitized_tool_runs_in_the_build(project):
    project.with_c_program().study(FLAGGED, build=(
        "gcc -fsanitize=address *.c -o tool && ASAN_OPTIONS=detect_leaks=0 ./tool && make"))
    assert project.run().value("a") == 80


@pytest.mark.parametrize("cc, link", [
    ("gcc", "ld -r main.o work.o -o all.o && cc all.o"),
    ("gcc", 'mkdir d && ln -s "$(command -v ld.bfd)" d/ld && cc -Bd main.o work.o'),
    ("clang", 'cc --ld-path="$(command -v ld.lld)" main.o work.o')])
def test_a_linker_that_is_called_by_its_path_is_followed(project, cc, link):
    project.with_c_program().study(FLAGGED, cc=cc, measure=RELINKING,
                                   build=f"cc -O2 -c main.c work.c && {link} -o prog")
    result = project.run()
    assert result.value("a") == 80 and not result.notes("one-layout")


def test_a_build_that_keeps_only_its_path_does_not_loop(project):
    project.with_c_program(archive=True)
    project.study(LTO_AND_PGO, measure=RELINKING, build='env -i LD_PRELOAD= PATH="$PATH" make')
    assert_proved_and_relinked(project.run())


def test_the_check_may_have_an_empty_environment(project):
    project.with_c_program().study(FLAGGED, check='test -z "$(env -i /usr/bin/env)"')
    assert project.run().value("a") == 80
