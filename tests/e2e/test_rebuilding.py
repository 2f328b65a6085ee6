"""A build after an edit does less than a cold one, and gives the same."""
import os
import shutil

import pytest

from harness import COST, GCC, MAIN_C, Project, wait_until

WORK = "int work(int n) { return COST; }\n"
NO_CACHE = {"CCACHE_DISABLE": "1"}


def compiled(project):
    """How many compiles have missed the cache, and how many have not, since the last call."""
    ccache = "CCACHE_DIR=.buildoff/compile-cache/objects ccache"
    counts = dict(line.split() for line in project.shell(f"{ccache} --print-stats").splitlines())
    project.shell(f"{ccache} --zero-stats")
    return (int(counts["cache_miss"]),
            int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"]))


def edit(project, name, old, new):
    path = project.path / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def code(project):
    return project.records("variant")[-1]["binaries"]


def two_files(project, work, **keys):
    return project.write({"main.c": MAIN_C, "work.c": work}).study(**{
        "build": "cc -O2 -Ifirst -Isecond -c main.c && cc -O2 -Ifirst -Isecond -c work.c && "
                 "cc main.o work.o -o prog", **keys})


@pytest.mark.parametrize("variant", [{}, {"lto": True}, {"cc": "clang", "lto": True}])
def test_an_edit_compiles_one_file_and_gives_the_code_of_a_cold_build(project, variant):
    project.with_c_program(archive=True).study({"a": variant}).run()
    assert compiled(project) == (2, 0)
    edit(project, "work.c", "COST 100", "COST 90")
    warm = project.run()
    assert warm.value("a") == 90 and compiled(project) == (1, 1)
    warm_code = code(project)
    project.buildoff("clean")
    assert not (project.path / ".buildoff/compile-cache").exists()
    assert project.run(env=NO_CACHE).variant("a") == warm.variant("a")
    assert code(project) == warm_code and not (project.path / ".buildoff/compile-cache").exists()


def test_undoing_an_edit_builds_nothing_and_old_builds_do_not_pile_up(project):
    project.with_c_program().study().run()
    for cost in (90, 80, 70, 60):
        edit(project, "work.c", f"COST {cost + 10}", f"COST {cost}")
        assert project.run().built == ["a"]
    edit(project, "work.c", "COST 60", "COST 70")
    result = project.run()
    assert result.built == [] and result.value("a") == 70
    assert len(list(project.path.glob(".buildoff/builds/*"))) == 3


def test_revisions_share_objects_where_cmake_gives_whole_paths(project):
    project.with_c_program().write({
        "name.c": "const char *name(void) { return __FILE__; }",
        "CMakeLists.txt": "project(p C)\nadd_executable(prog main.c work.c name.c)\n"
                          "include_directories(${CMAKE_SOURCE_DIR})"})
    project.study(workload={"run": "out/prog", "metric": COST},
                  configure="cmake -B out -G Ninja", build="ninja -C out",
                  check="ninja -C out | grep 'no work to do'").commit()
    edit(project, "work.c", "COST 100", "COST 90")
    project.buildoff("compare", "HEAD")
    assert compiled(project) == (4, 2)
    warm_code = code(project)
    project.buildoff("compare", "HEAD", env=NO_CACHE)
    assert code(project) == warm_code


def test_a_ci_job_needs_only_the_cache_of_the_one_before(project):
    project.with_c_program().study().run(env={"CI_JOB_ID": "1"})
    compiled(project)
    for part in project.path.glob(".buildoff/*"):
        if part.name != "compile-cache":
            shutil.rmtree(part) if part.is_dir() else part.unlink()
    assert project.run(env={"CI_JOB_ID": "2"}).built == ["a"]
    assert compiled(project) == (0, 2)


def test_profiles_and_the_users_own_cache_are_left_alone(project):
    own = project.path.parent / "own"
    project.with_c_program().study({"a": {}, "b": {"pgo": True},
                                    "c": {"flags": "-fprofile-generate"}})
    project.run(env={"CCACHE_DIR": str(own), "CCACHE_READONLY": "1"})
    assert compiled(project) == (2, 0) and not own.exists()


def test_all_works_without_ccache(project):
    tools = project.path.parent / "bin"
    tools.mkdir()
    for name in os.listdir("/usr/bin"):
        if name != "ccache":
            (tools / name).symlink_to(f"/usr/bin/{name}")
    project.with_c_program().study()
    assert project.run(env={"PATH": str(tools)}).value("a") == 100
    assert not (project.path / ".buildoff/compile-cache").exists()


@pytest.mark.parametrize("cc", ["gcc", "clang"])
@pytest.mark.parametrize("way", ["hides", "hides, in a new folder", "is asked for", "is made"])
def test_a_header_that_appears_and_goes_is_seen(project, cc, way):
    work = ('#if __has_include("fast.h")\n#define COST 50\n#else\n#define COST 100\n#endif\n'
            if way == "is asked for" else "#include <cost.h>\n")
    project.write({"second/cost.h": "#define COST 100\n", "generate": "true"})
    if way != "hides, in a new folder":
        project.write({"first/other.h": ""})
    two_files(project, work + WORK, cc=cc)
    edit(project, "buildoff.yaml", '"build": "', '"build": "sh generate && ')
    assert project.run().value("a") == 100
    name, text = {"is asked for": ("fast.h", ""),
                  "is made": ("generate", "echo '#define COST 50' >first/cost.h")}.get(
                      way, ("first/cost.h", "#define COST 50\n"))
    assert project.write({name: text}).run().value("a") == 50
    (project.path / name).unlink()
    assert project.write({"generate": "true # anew"}).run().value("a") == 100


def test_a_header_that_was_only_asked_for_may_go(project):
    two_files(project, '#if __has_include("fast.h")\n#define COST 50\n#else\n#define COST 100\n'
                       "#endif\n" + WORK).write({"fast.h": ""})
    assert project.run().value("a") == 50
    (project.path / "fast.h").unlink()
    assert project.run().value("a") == 100


def test_a_warm_build_still_depends_on_what_its_compiles_sought(project):
    outside = Project(project.path.parent / "outside")
    project.write({"second/cost.h": "#define COST 100\n"})
    two_files(project, "#include <cost.h>\n" + WORK,
              variants={"a": {"env": {"OUT": str(outside.path)}}},
              build="cc -c main.c && cc -I$OUT -Isecond -c work.c && cc main.o work.o -o prog")
    project.run()
    assert project.write({"README": "An edit"}).run().built == ["a"]
    assert compiled(project) == (2, 2)
    outside.write({"cost.h": "#define COST 50\n"})
    assert project.run().value("a") == 50


ASSEMBLED = '__asm__(".data; cost: " {} "; .text"); extern const char cost[];'.format
EMBEDDING = shutil.which("clang-19")


@pytest.mark.parametrize("cc, header, name", [
    ("gcc", ASSEMBLED(r'".inc" "bin \"cost\""'), "cost"),
    ("gcc", ASSEMBLED(r'".include \"cost.s\""'), "cost.s"),
    ("clang", ASSEMBLED(r'".inc" "lude \"cost.s\""'), "cost.s"),
    ("gcc", ASSEMBLED(r'".inc" "bin \"OUTSIDE/cost\""'), "../cost"),
    pytest.param("clang-19", 'const char cost[] = {\n#embed "cost"\n};', "cost",
                 marks=pytest.mark.skipif(not EMBEDDING, reason="needs a compiler with #embed"))])
def test_whatever_a_compile_opens_is_seen(project, cc, header, name):
    two_files(project, '#include "cost.h"\nint work(int n) { return *cost; }', cc=cc)
    project.write({"cost.h": header.replace("OUTSIDE", str(project.path.parent))})
    for cost in (65, 66):
        project.write({name: f".byte {cost}\n" if name.endswith(".s") else chr(cost)})
        assert project.run().value("a") == cost
    assert compiled(project)[1] == (name != "../cost")


@pytest.mark.parametrize("variant", [{}, {"cc": "clang"}, {"flags": "-pipe"}])
def test_a_header_that_the_assembler_reads_too_counts_whole(project, variant):
    two_files(project, '#include "cost.h"\nint work(int n) { return *cost; }',
              variants={"a": variant})
    project.write({"cost.h": '#include "both.h"\n' + ASSEMBLED(r'".inc" "bin \"both.h\", 3, 1"')})
    for cost in (65, 66):
        assert project.write({"both.h": f"/* {chr(cost)} */\n"}).run().value("a") == cost


@pytest.mark.parametrize("cc, header, name", [
    ("gcc", ASSEMBLED(r'".include \"cost.s\""'), "first/cost.s"),
    ("clang", ASSEMBLED(r'".include \"cost.s\""'), "first/cost.s"),
    pytest.param("clang-19", 'const char cost[] = {\n#if __has_embed("cost")\n#embed "cost"\n'
                 '#else\n65\n#endif\n};', "cost",
                 marks=pytest.mark.skipif(not EMBEDDING, reason="needs a compiler with #embed"))])
def test_a_file_that_a_compile_sought_in_vain_counts_once_it_is_there(project, cc, header, name):
    two_files(project, '#include "cost.h"\nint work(int n) { return *cost; }', cc=cc,
              variants={"a": {"flags": f"-Wa,-Ifirst,-I{project.path.parent}"}})
    project.write({"cost.h": header, "first/other": "", "../cost.s": ".byte 65\n"})
    assert project.run().value("a") == 65
    assert project.write({name: "B" if name == "cost" else ".byte 66\n"}).run().value("a") == 66


@pytest.mark.parametrize("cc", ["gcc", "clang", "gcc -pipe"])
def test_warnings_and_a_twin_compile_keep_nothing_from_the_cache(project, cc):
    """For a warning, gcc reads the source once more."""
    flags = " ".join(["-Wall", *cc.split()[1:]])
    two_files(project, "int work(int n) { int unused; if (n) n++;\n return n; }", cc=cc.split()[0],
              build=f"cc {flags} -fPIC -c work.c -o twin & cc {flags} -c work.c; wait; "
                    "cc -c main.c && cc main.o work.o -o prog").run()
    assert compiled(project)[0] == 3
    project.write({"README": "An edit"}).run()
    assert compiled(project) == (0, 3)


def test_a_compile_never_gets_what_its_twin_embedded(project):
    project.write({f"{cost}/cost.s": f".byte {cost}\n" for cost in range(1, 13)})
    two_files(project, ASSEMBLED(r'".inc" "lude \"cost.s\""') + WORK.replace("COST", "*cost"),
              build="for n in $(seq 12); do cc -I$n -c work.c -o $n.o & sleep 0.01; done; wait; "
                    "cksum ?.o ??.o | cut -d' ' -f1 | sort -u | wc -l >count; "
                    "cc -c main.c && cc main.o $(cat count).o -o prog")
    assert project.run().value("a") == 12


def test_what_a_compile_opened_is_not_forgotten_in_a_kill(project):
    outside = project.path.parent
    two_files(project, WORK.replace("COST", "1"),
              build=f"cc -c main.c && cc -c work.c && sh {outside}/then && cc *.o -o prog")
    project.write({"../then": "", "../cost": "A"}).run()
    project.write({"work.c": ASSEMBLED(rf'".inc" "bin \"{outside}/cost\""')
                   + WORK.replace("COST", "*cost"), "../then": f"touch {outside}/there; sleep 60"})
    process = project.start("run")
    wait_until((outside / "there").exists)
    process.kill()
    process.wait()
    wait_until(lambda: not project.processes())
    assert project.write({"../then": "", "../cost": "B"}).run().value("a") == 66


def test_a_file_is_cached_again_once_its_error_is_mended(project):
    two_files(project, '#include "cost.h"\n#include "typo.h"\n').write({"cost.h": ""}).run(status=3)
    project.write({"work.c": '#include "cost.h"\n' + WORK.replace("COST", "1")}).run()
    compiled(project)
    project.write({"README": "An edit"}).run()
    assert compiled(project) == (0, 2)


def test_what_a_compilers_script_reads_is_seen(project):
    outside = Project(project.path.parent / "outside")
    outside.write({"cc": f'#!/bin/sh\nexec {GCC} -DCOST="$(cat {outside.path}/cost)$MORE" "$@"',
                   "cost": "7"})
    two_files(project, WORK, cc=str(outside.path / "cc")).run()
    assert project.write({"README": "An edit"}).run().value("a") == 7
    assert compiled(project) == (2, 2)
    outside.write({"cost": "8"})
    assert project.run().value("a") == 8
    assert project.run(env={"MORE": "1"}).value("a") == 81


CONFIGURE = """
    #!/bin/sh
    date +%N >when
    echo "#define COST $(cat cost "$STUDY"/../more 2>/dev/null | tail -1)" >cost.h
    [ ! -e cheap ] || echo "#define COST 1" >cost.h
    for part in parts/*; do cat $part; done >>cost.h
    ln -s cost.h link.h && rm doomed
"""


def configured(project):
    project.write({
        "configure": CONFIGURE, "cost": "100\n", "doomed": "", "parts/a": "",
        "main.c": MAIN_C, "work.c": '#include "link.h"\n' + WORK,
        "Makefile": "prog: main.o work.o cost.h ; [ ! -e doomed ] && $(CC) -o $@ *.o\n"
                    "cost.h: configure ; false\n"})
    return project.study(configure="./configure")


def configured_when(project):
    return next(project.path.glob(".buildoff/builds/" + "?" * 12 + "/tree/when")).read_text()


def test_configure_is_not_run_again_after_an_edit_that_it_does_not_see(project):
    configured(project).run()
    when = configured_when(project)
    edit(project, "work.c", "COST;", "COST + 1;")
    (project.path / "configure").touch()
    assert project.run().value("a") == 101 and configured_when(project) == when
    project.write({"../more": "5\n"})
    assert project.run().value("a") == 6


@pytest.mark.parametrize("name, text, cost", [
    ("cost", "90\n", 90), ("cheap", "", 1), ("parts/b", "#undef COST\n#define COST 3\n", 3),
    ("../more", "5\n", 5)])
def test_configure_runs_again_when_what_it_used_changes(project, name, text, cost):
    configured(project).run()
    assert project.write({name: text}).run().value("a") == cost


def test_a_configure_that_writes_elsewhere_always_runs(project):
    project.with_c_program().study(configure="echo ran >>$STUDY/../log").run()
    project.write({"README": "An edit"}).run()
    assert (project.path.parent / "log").read_text() == "ran\nran\n"


def test_configure_runs_again_when_a_link_leads_elsewhere(project):
    project.with_c_program().study(configure="echo -DCOST=$(readlink cost) >flags",
                                   build="make CFLAGS=$(cat flags)")
    for cost in (70, 60):
        project.shell(f"ln -sfn {cost} cost")
        assert project.run().value("a") == cost


@pytest.mark.parametrize("reader", ["readlink", "realpath"])
def test_configure_runs_again_when_a_link_outside_leads_elsewhere(project, reader):
    project.with_c_program().study(
        configure=f"echo -DCOST=$(basename $({reader} $STUDY/../sdk)) >flags",
        build="make CFLAGS=$(cat flags)")
    for cost in (70, 60):
        project.shell(f"mkdir ../{cost} && ln -sfn {cost} ../sdk && echo {cost} >README")
        assert project.run().value("a") == cost
