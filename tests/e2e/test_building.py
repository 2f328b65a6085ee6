"""Real build systems and compilers, and the proof that a build is what it claims."""
from pathlib import Path

import pytest

from harness import ARCHIVE_MAKEFILE, BUILDOFF, COST, MAIN_C, MAKEFILE, WORK_C, Project

LTO_AND_PGO = {"a": {}, "b": {"lto": True, "pgo": True, "flags": "-DCOST=80"}}
RELINKING = {"rounds": 3}
PATCH = """
    --- a/work.c
    +++ b/work.c
    @@ -1,3 +1,3 @@
     #ifndef COST
    -#define COST 100
    +#define COST 70
     #endif
"""
# Libtool would probe for each of these, in the same way as it still does for stdio.h and dlfcn.h.
KNOWN_HEADERS = " ".join(f"ac_cv_header_{name}_h=yes" for name in (
    "stdlib", "string", "inttypes", "stdint", "strings", "sys_stat", "sys_types", "unistd"))
BUILD_SYSTEMS = {
    "make": ({"Makefile": ARCHIVE_MAKEFILE}, {"build": "make"}, "./prog"),
    "cmake": ({"CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.16)
        project(p C)
        set(CMAKE_INSTALL_RPATH $ORIGIN/../lib)
        add_library(work SHARED work.c)
        add_executable(prog main.c)
        target_link_libraries(prog work)
        install(TARGETS prog work LIBRARY DESTINATION lib)
    """}, {"build": 'cmake -B out -DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$PREFIX"\n'
                    "cmake --build out --target install/strip"}, "$PREFIX/bin/prog"),
    "meson": ({"meson.build": """
        project('p', 'c', default_options: ['buildtype=release', 'werror=true'])
        executable('prog', 'main.c', link_with: static_library('work', 'work.c'))
    """}, {"configure": "meson setup out", "build": "ninja -C out"}, "out/prog"),
    "autotools": ({"configure.ac": """
        AC_INIT([p], [1])
        AM_INIT_AUTOMAKE([foreign])
        AC_PROG_CC
        LT_INIT([disable-static])
        AC_CONFIG_FILES([Makefile])
        AC_OUTPUT""", "Makefile.am": """
        lib_LTLIBRARIES = libwork.la
        libwork_la_SOURCES = work.c
        bin_PROGRAMS = prog
        prog_SOURCES = main.c
        prog_LDADD = libwork.la
        """}, {"configure": f'./configure --prefix="$PREFIX" {KNOWN_HEADERS}',
               "build": "make install"}, "$PREFIX/bin/prog"),
}


def assert_proved_and_relinked(result):
    proved = result.variant("b")
    assert proved["lto"] and 0 < proved["pgo"]["executed"] <= proved["pgo"]["functions"]
    assert not result.variant("a")["lto"] and result.variant("a")["pgo"] is None
    comparison = result.comparison("b")
    assert comparison["ratio"] == pytest.approx(0.8) and comparison["trained"]
    assert comparison["layouts"] == 3, result.notes("one-layout")


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("system", BUILD_SYSTEMS)
def test_lto_and_pgo_are_proved(project, system, cc):
    files, commands, run = BUILD_SYSTEMS[system]
    project.write({"main.c": MAIN_C, "work.c": WORK_C, **files})
    if system == "autotools":
        project.shell("autoreconf -i")
    project.study(LTO_AND_PGO, {"run": run, "metric": COST}, cc=cc, measure=RELINKING, **commands)
    before = sorted(project.path.iterdir())
    assert_proved_and_relinked(project.run())
    assert sorted(project.path.iterdir()) == sorted([*before, project.path / ".buildoff"])


@pytest.mark.parametrize("cc, lto, ldflags", [
    ("gcc", True, ""), ("clang", "thin", ""), ("clang", "thin", "-fuse-ld=lld"),
    ("clang", True, "-fuse-ld=lld")])
def test_cxx_in_a_path_with_spaces(project, cc, lto, ldflags):
    spaced = Project(project.path / "my project").write({"main.cpp": """
        #include <cstdio>
        int work(int);
        static struct Early { int n; Early() : n(1) {} } early;
        int main() { try { throw work(early.n); } catch (int n) { std::printf("cost %d\\n", n); } }
    """, "work.cpp": WORK_C})
    variants = {name: {**keys, "ldflags": ldflags} for name, keys in LTO_AND_PGO.items()}
    variants["b"]["lto"] = lto
    spaced.study(variants, build="g++ -O2 -g -c *.cpp && g++ -o prog *.o", cc=cc, measure=RELINKING)
    assert_proved_and_relinked(spaced.run())


def test_a_versioned_compiler_finds_its_own_tools(project):
    version = project.shell("clang -dumpversion").split(".")[0]
    project.with_c_program(archive=True)
    project.study(LTO_AND_PGO, cc=f"clang-{version}", measure=RELINKING)
    assert_proved_and_relinked(project.run())


def test_the_variants_flags_win_and_the_real_commands_are_logged(project):
    project.with_c_program().write({"work.c": """
        int work(int n) {
        #ifdef __OPTIMIZE__
            return 50;
        #endif
            return 100;
        }""", "Makefile": MAKEFILE.replace("CFLAGS = -O2", "override CFLAGS = -O0")})
    result = project.study({"a": {}, "b": {"flags": "-O3"}}).run()
    assert result.comparison("b")["ratio"] == pytest.approx(0.5)
    logs = "".join(p.read_text() for p in project.path.glob(".buildoff/builds/*/commands.log"))
    assert any("-O0" in line.partition("-O3")[0] for line in logs.splitlines() if "-O3" in line)


def test_probes_see_the_variants_flags_but_never_pgo(project):
    project.with_c_program().study({"a": {"pgo": True, "flags": "-DSEEN"}}, build="""
        printf '#ifndef SEEN\\n#error\\n#endif\\nint main(void) { return 0; }' >conftest.c
        gcc -Werror conftest.c -o conftest
        test -z "$(nm conftest | grep gcov)"
        gcc -v
        echo '-c work.c -o work.o' >arguments && gcc @arguments
        gcc -x c main.c -o prog -Wl,work.o""")
    assert project.run().variant("a")["pgo"]["executed"] == 2


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("ending", [
    "_exit(0)", "signal(SIGTERM, SIG_DFL), raise(SIGTERM)", "quick_exit(0)"])
def test_a_profile_survives_an_abrupt_end_in_libraries_too(project, cc, ending):
    headers = "".join(f"#include <{name}.h>\n" for name in ("signal", "stdlib", "unistd"))
    project.write({"work.c": WORK_C, "main.c": headers + MAIN_C.replace(
        "return 0;", f"fflush(stdout); {ending};")})
    project.study({"a": {"pgo": True}}, {"run": "./prog || true", "metric": COST}, cc=cc, build=(
        "cc -O2 -shared -fPIC work.c -o libwork.so && ! nm -u libwork.so | grep -w '_*exit' && "
        'cc -O2 main.c -o prog -L. -lwork -Wl,-rpath,"$BUILD"'))
    assert project.run().variant("a")["pgo"] == {"functions": 3, "executed": 2}


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_threads_train_with_atomic_counters(project, cc):
    project.write({"work.c": WORK_C, "main.c": r"""
        #include <pthread.h>
        #include <stdio.h>
        int work(int);
        static void *loop(void *p) { for (int i = 0; i < 300; i++) work(1); return p; }
        int main(void) {
            pthread_t t;
            pthread_create(&t, 0, loop, 0), loop(0), pthread_join(t, 0);
            return printf("cost %d\n", work(1)) < 0;
        }"""})
    project.study({"a": {"pgo": True}}, cc=cc, build=(
        'cc -O2 -Werror -pthread *.c -o prog && objdump -d prog | grep -A60 "<work>:" '
        '| grep -cE "lock|ldadd|ldxr|__aarch64" >>"$STUDY/../atomics" || true'))
    assert project.run().variant("a")["pgo"]["executed"] == 3
    assert int((project.path.parent / "atomics").read_text().split()[0]) > 0


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_counts_from_the_build_and_the_setup_are_no_profile(project, cc):
    project.with_c_program().write({"killed.c": "#include <signal.h>\nint main() { raise(9); }"})
    project.study({"a": {}, "b": {"pgo": True}}, {"setup": "./prog", "run": "./killed || true"},
                  cc=cc, build="make && ./prog && cc killed.c -o killed")
    assert "killed was killed by SIGKILL" in project.run(status=3).variant("b")["error"]


def test_a_profile_that_the_compiler_does_not_read_fails_the_variant(project):
    project.with_c_program().study({"a": {"pgo": True}}, build=(
        "cd $(mktemp -d -p .) && gcc -O2 -c ../*.c && gcc *.o -o ../prog"))
    assert "applied none" in project.run(status=3).variant("a")["error"]


def test_lto_that_silently_does_not_run_fails_the_variant(project):
    project.with_c_program(archive=True).study({
        "a": {}, "fat": {"flags": "-flto -ffat-lto-objects", "ldflags": "-fuse-ld=lld"},
        "link-only": {"ldflags": "-flto"}})
    result = project.run(status=3)
    for name in ("fat", "link-only"):
        assert "LTO did not run" in result.variant(name)["error"]


def test_a_projects_own_lto_is_seen_and_can_be_turned_off(project):
    project.with_c_program().study({"a": {}, "off": {"lto": False}, "on": {"lto": True}},
                                   build="gcc -O2 -flto -c *.c && gcc -O2 -flto *.o -o prog")
    result = project.run()
    assert [v["lto"] for v in result.json["variants"]] == [True, False, True]
    assert result.variant("on")["same_code_as"] == "a"


def test_identical_code_is_reported_and_other_data_is_not_identical(project):
    project.with_c_program().write({"text.c": "const char text[] = TEXT __FILE__ __TIME__;"})
    project.study({name: {"flags": f"-DTEXT='\"{text}\"' {more}"} for name, text, more in [
        ("a", "x", ""), ("debug", "x", "-g"), ("data", "y", "")]},
        build='python3 -c "print(f\'long seed = {hash(str(1))};\')" >generated.c\n'
              'gcc -O2 "$BUILD"/*.c -o prog')
    result = project.run()
    assert [v["same_code_as"] for v in result.json["variants"]] == [None, "a", None]
    assert "debug" in result.notes("identical-code") and result.variant("a")["text_bytes"] > 100


@pytest.mark.parametrize("run, cause", [
    ("$STUDY/prog", "source folder"), ("echo cost 1", "none of this variant's code"),
    ("$BASELINE_BUILD/prog", "none of this variant's code")])
def test_a_workload_must_run_the_variants_own_code(project, run, cause):
    project.with_c_program().shell("make")
    project.study({"a": {}, "b": {"flags": "-O3"}}, {"run": run, "metric": COST})
    assert cause in project.run(status=3).variant("b")["error"]


def test_another_copy_of_the_library_is_caught(project):
    project.with_c_program().shell("mkdir ../lib && gcc -shared work.c -o ../lib/libwork.so")
    project.study(build="gcc -shared -fPIC work.c -o libwork.so && gcc main.c -o prog -L. -lwork "
                        '-Wl,--enable-new-dtags,-rpath,"$BUILD"')
    result = project.run(status=3, env={"LD_LIBRARY_PATH": str(project.path.parent / "lib")})
    assert "in place of this variant's own libwork.so" in result.variant("a")["error"]


def test_a_folder_that_was_built_in_gives_the_clean_result(project):
    project.with_c_program(archive=True).shell("make CFLAGS=-DCOST=1")
    result = project.study({"a": {}, "b": {"flags": "-DCOST=80"}}).run()
    assert (result.value("a"), result.value("b")) == (100, 80)


def test_patches_revisions_and_uncommitted_edits(project):
    project.with_c_program().commit()
    project.write({"work.c": WORK_C.replace("COST 100", "COST 90"), "cheaper.patch": PATCH})
    result = project.study({"head": {"ref": "HEAD"}, "edited": {},
                            "patched": {"ref": "HEAD", "patches": ["cheaper.patch"]},
                            "clash": {"patches": ["cheaper.patch"]}}).run(status=3)
    assert [result.value(name) for name in ("head", "edited", "patched")] == [100, 90, 70]
    assert "cheaper.patch does not apply" in result.variant("clash")["error"]


def test_a_tarball_is_a_source(project):
    Project(project.path / "p-1.0").with_c_program()
    project.shell("tar czf p.tar.gz p-1.0 && rm -r p-1.0")
    assert project.study(source="p.tar.gz").run().value("a") == 100


def test_one_broken_variant_does_not_stop_the_others(project):
    project.with_c_program().study(
        {"a": {}, "bad": {"flags": "-fno-such-option"}, "none": {"cc": "gcc-0"},
         "b": {"flags": "-DCOST=80"}})
    result = project.run(status=3)
    assert "no-such-option" in result.variant("bad")["error"]
    assert "build.log" in result.variant("bad")["error"]
    assert "'gcc-0' was not found" in result.variant("none")["error"]
    assert result.comparison()["variant"] == "b"


def test_only_what_changed_is_built_and_measured_again(project):
    project.with_c_program().study({"a": {}, "b": {"flags": "-DCOST=80"}})
    assert project.run("-o", "report.json").built == ["a", "b"]
    assert project.run().built == [] and len(project.records("sample")) == 4
    result = project.study({"a": {}, "b": {"flags": "-DCOST=60"}}).run()
    assert result.built == ["b"] and result.value("b") == 60
    result = project.write({"work.c": WORK_C.replace("COST 100", "COST 90")}).run()
    assert result.built == ["a", "b"] and result.value("a") == 90
    assert result.comparison()["n"] == 2


def test_a_changed_training_input_trains_again(project):
    (project.path.parent / "input").write_text("one")
    project.with_c_program().study({"a": {}, "b": {"pgo": True}},
                                   {"run": 'cat "$STUDY/../input" && ./prog', "metric": COST})
    project.run()
    (project.path.parent / "input").write_text("two")
    assert project.run().built == ["b"] and len(project.records("series")) == 2


def test_clean_frees_the_builds_and_keeps_the_results(project):
    before = project.with_c_program().study(LTO_AND_PGO).run().json
    assert "freed" in project.buildoff("clean").err
    assert not (project.path / ".buildoff/builds").exists()
    assert project.buildoff("report", "--format", "json").json == before


def test_a_profile_is_tied_to_its_source(project):
    project.with_c_program().study({"a": {"pgo": True}})
    before = project.run().variant("a")["pgo"]["functions"]
    project.write({"work.c": WORK_C + "int added(int n) { return n ? 1 : work(n); }"})
    assert project.run().variant("a")["pgo"]["functions"] == before + 1


def test_an_installation_can_be_moved(project):
    built = Path(BUILDOFF).parent
    if not (built / "build.ninja").exists():
        pytest.skip("this buildoff is not in a build folder")
    project.shell(f"meson install -C '{built}' --no-rebuild --destdir '{project.path}/../stage'")
    prefix = next(project.path.parent.glob("stage/**/bin")).parent.rename(project.path / "../moved")
    project.with_c_program().study({"a": {"pgo": True}})
    assert "functions ran" in project.shell(f"'{prefix}/bin/buildoff' run")
