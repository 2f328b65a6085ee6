"""init, doctor and --dry-run."""
import os
import shutil

import pytest
import yaml

from harness import PROGRAMS

INSTALLED = "$PREFIX/bin/prog"
PROJECTS = {
    "Make": ("./prog", {"Makefile": "prog: main.o work.o ; $(CC) -o $@ $^\n"}),
    "Make in folders": (INSTALLED, {
        "Makefile": "all install: ; $(MAKE) -C cli $@\n",
        "cli/Makefile": "PREFIX ?= /usr/local\nVPATH = ..\nall: prog\n"
                        "prog: main.o work.o ; $(CC) -o $@ $^\n"
                        "install: ; install -D prog $(PREFIX)/bin/prog\n"}),
    "autotools": (INSTALLED, {
        "configure.ac": "AC_INIT([p], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\n"
                        "AC_CONFIG_FILES([Makefile])\nAC_OUTPUT\n",
        "Makefile.am": "bin_PROGRAMS = prog\nprog_SOURCES = main.c work.c\n"}),
    "CMake in a subfolder": (INSTALLED, {"docs/Makefile": "html:\n", "p/CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.14)
        project(p C)
        add_executable(prog ../main.c ../work.c)
        install(TARGETS prog)
        """}),
    "Make in a subfolder": ("src/prog", {
        "src/Makefile": "VPATH = ..\nprog: main.o work.o ; $(CC) -o $@ $^\n"}),
    "CMake": (INSTALLED, {"CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.14)
        project(p C)
        add_library(work SHARED work.c)
        add_executable(prog main.c)
        target_link_libraries(prog work)
        install(TARGETS prog work)
        """}),
    "Meson": (INSTALLED, {"meson.build": """
        project('p', 'c')
        executable('prog', 'main.c', install: true,
                   link_with: shared_library('work', 'work.c', install: true))
        """}),
}


@pytest.mark.parametrize("system", PROJECTS)
def test_a_first_study_works_as_it_stands(project, system):
    run, files = PROJECTS[system]
    project.with_c_program().shell("rm Makefile")
    project.write(files).commit()
    assert system.split()[0] in project.buildoff("init", "--run", f"{run} 'a: #b'").err
    result = project.run("--variant", "lto+pgo", "--rounds", 2)
    assert result.variant("lto+pgo")["pgo"]["executed"] == 2 and result.comparison()["layouts"] == 2
    assert project.shell("grep -Lr -- ' -O[23] ' .buildoff/builds/*/commands.log || true") == ""
    assert project.shell("git status --porcelain") == "?? buildoff.yaml\n"


def test_init_overwrites_nothing_and_says_what_it_lacks(project):
    assert "no meson.build" in project.buildoff("init", status=2).err
    project.with_c_program().write({"buildoff.yaml": "mine\n"})
    assert "exists already" in project.buildoff("init", "--run", "x", status=2).err
    assert (project.path / "buildoff.yaml").read_text() == "mine\n"


def test_init_does_not_choose_between_subfolders(project):
    project.write({"client/Makefile": "all:\n", "server/Makefile": "all:\n"})
    assert "no meson.build" in project.buildoff("init", status=2).err


@pytest.mark.parametrize("packed, system", [("a.cmake", "autotools"), ("b.cmake", "CMake")])
def test_init_passes_over_cmake_files_that_a_release_packed_in_part(project, packed, system):
    project.write({"CMakeLists.txt": "include(CTest)\ninclude(b.cmake)\n", packed: "",
                   "configure.ac": "", "configure": ""})
    assert f"this {system} project" in project.buildoff("init").err


def test_a_handwritten_configure_is_not_called_autotools(project):
    project.write({"configure": "#!/bin/sh\n"})
    assert "this configure-and-make project" in project.buildoff("init").err


@pytest.mark.parametrize("line", ["BIN = /usr/local/bin", "MANDIR = /usr/share/man/man1",
                                  "x:\n\tcp prog /etc/prog"])
def test_init_never_installs_into_the_system(project, line):
    project.write({"Makefile": "PREFIX = /usr/local\ninstall:\n", "cli/Makefile": f"{line}\n"})
    assert "no safe way to install" in project.buildoff("init", "--run", INSTALLED, status=2).err
    project.buildoff("init", "--run", "./prog")
    assert "install" not in (project.path / "buildoff.yaml").read_text()


def test_one_mistake_in_every_variant_is_told_once(project):
    project.with_c_program().buildoff("init", "--run", "missing")
    out = project.buildoff("run", "--variant", "O3", status=3).out
    assert out.count("could not start") == 1 and "1 more variant was not built" in out


def test_variants_that_fail_alike_are_told_once(project):
    project.with_c_program().study({"a": {}, "b": {}}, {"run": "./prog", "pin": {"run": "1000"}})
    assert "b failed in the same way as a" in project.buildoff("run", status=3).out


def workload_of(project):
    return yaml.safe_load((project.path / "buildoff.yaml").read_text())["workloads"]["main"]


@pytest.mark.parametrize("server, run, start, client, metric", [
    ("srv --port=8080 -w 8080x", "wrk http://localhost:8080/",
     "./srv --port=$PORT -w 8080x", "wrk -d 1s http://localhost:$PORT/", "wrk"),
    ("./srv -p 9000", "hey -n 50 'http://127.0.0.1/a&b'",
     "./srv -p $PORT", "hey -n 50 'http://127.0.0.1:'$PORT'/a&b'", "hey"),
    ("./srv $PORT", "ab -n 9 http://127.0.0.1:/",
     "./srv $PORT", "ab -n 9 http://127.0.0.1:$PORT/", "ab"),
    ("./redis-server", "$BUILD/redis-benchmark -n 500", "./redis-server --port $PORT",
     "$BASELINE_BUILD/redis-benchmark -p $PORT -n 500", "redis-benchmark"),
    ("./memcached -m 1024", "memcaslap -s 127.0.0.1 -x 1024",
     "./memcached -m 1024 -p $PORT", "memcaslap -F $DATA/load -s 127.0.0.1:$PORT -x 1024",
     "memcaslap"),
    ("./memcached", "memcaslap -F f -x 9 -s '127.0.0.1'",
     "./memcached -p $PORT", "memcaslap -F f -x 9 -s '127.0.0.1:'$PORT''", "memcaslap"),
    ("./memcached -p 11211", "memtier_benchmark --ratio 1:10", "./memcached -p $PORT",
     "memtier_benchmark --test-time 1 -p $PORT --ratio 1:10", "memtier"),
    ("./srv 7000", "ab -n 5 http://localhost:7000 | grep Requests",
     "./srv $PORT", "ab -n 5 http://localhost:$PORT/", "ab"),
    ("./srv 7000", "./client 7000 100", "./srv $PORT", "./client $PORT 100", None),
])
def test_init_recognises_the_client_and_puts_in_the_port(project, server, run, start, client,
                                                         metric):
    project.write({"Makefile": "srv: ; true\n"}).buildoff("init", "--server", server, "--run", run)
    written = workload_of(project)
    assert (written["server"], written["run"], written.get("metric")) == (
        {"start": start}, client, metric)


def test_a_warning_that_only_its_flags_find_does_not_fail_a_first_study(project):
    project.write({"Makefile": "CFLAGS = -O2 -Wall -Werror\nprog: prog.c\n", "prog.c": """
        int main(void) { return 0; }
        #ifdef WARN
        #warning as -O3 might
        #endif
        """})
    project.buildoff("init", "--run", "./prog")
    study = project.path / "buildoff.yaml"
    study.write_text(study.read_text().replace("-O3", "-DWARN"))
    assert project.run("--variant", "O3", "--rounds", 2).comparison("O3")
    study.write_text(study.read_text().replace("-Wno-error", ""))
    assert "add -Wno-error" in project.run("--variant", "O3", status=3).variant("O3")["error"]


def test_a_port_that_only_one_side_names_stays_fixed(project):
    project.write({"Makefile": "srv: ; true\n"})
    said = project.buildoff("init", "--server", "./srv -c conf",
                            "--run", "wrk http://[::1]:81/").err
    assert workload_of(project)["server"] == {"start": "./srv -c conf", "ready": {"port": 81},
                                              "lifetime": "run"} and "take turns" in said


@pytest.mark.parametrize("options, told", [
    (["--server", "./srv"], "needs its client"), (["--suite", "a", "--run", "b"], "the place of"),
    (["--server", "./srv 8081", "--run", "ab http://localhost:8082/"], "port 8081, and the"),
    (["--suite", " "], "--suite: the command is empty"),
    (["--server", "./srv -p 81", "--run", "wrk http://localhost:82/"],
     "port 81, and the client 82")])
def test_init_refuses_what_cannot_work(project, options, told):
    assert told in project.with_c_program().buildoff("init", *options, status=2).err
    assert not (project.path / "buildoff.yaml").exists()


def test_a_first_study_of_a_server_works_as_it_stands(project):
    shutil.copy(PROGRAMS / "server.c", project.path)
    project.write({"Makefile": "server: server.c\n"})
    project.buildoff("init", "--server", "server 8080", "--run", "ab -n 30 http://127.0.0.1:8080/")
    assert project.run("--variant", "O3", "--rounds", 2).comparison()["better"] == "higher"


def test_a_first_study_of_a_suite_does_without_its_submodules(project):
    project.write({"bench/CMakeLists.txt": """
        add_executable(micro ../suite.cpp)
        target_compile_definitions(micro PRIVATE COUNT=2 SLOW=1)
        target_link_libraries(micro benchmark::benchmark)
        """, "CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.14)
        project(p CXX)
        option(P_TESTS "" ON)
        option(P_BENCHMARKS "" OFF)
        if(P_TESTS)
          add_subdirectory(third_party/googletest)
        endif()
        if(P_BENCHMARKS)
          add_subdirectory("third_party/benchmark")
          add_subdirectory(bench)
        endif()
        """}).shell("mkdir -p third_party/googletest third_party/benchmark")
    shutil.copy(PROGRAMS / "suite.cpp", project.path)
    project.buildoff("init", "--suite", "./micro")
    result = project.run("--variant", "default", "--rounds", 1, "--layouts", 1)
    assert [m["case"] for m in result.json["measurements"]] == ["chain<0>", "chain<1>"]
    assert project.shell("find third_party -type f") == ""


@pytest.mark.parametrize("source, metric", [
    ("#include <catch2/catch.hpp>\nBENCHMARK(", "catch2"), ("#include <nanobench.h>", "nanobench")])
def test_init_recognises_the_suite_by_its_own_source(project, source, metric):
    project.write({"Makefile": "all:\n", "b.cpp": source, "a.cpp": "benchmark/benchmark.h"})
    project.buildoff("init", "--suite", "./b")
    assert workload_of(project)["metric"] == metric


def test_a_first_study_of_a_homemade_suite_takes_all_its_units(project):
    project.write({"Makefile": "b: b.c\n", "b.c": r"""
        #include <stdio.h>
        int main(void) { printf("read all: %d MB/s\nwrite %d ms\n", 5, 7); }
        """}).buildoff("init", "--suite", "./b")
    found = project.run("--variant", "O3", "--rounds", 2).json["comparisons"]
    assert [(c["case"], c["value"], c["better"]) for c in found] == [
        ("read all", 5, "higher"), ("write", 7, "lower")]


@pytest.mark.parametrize("files, suite, run, build", [
    ({"configure.ac": "", "t/Makefile.am": "check_PROGRAMS = a \\\n bench\n"}, "bench",
     "./t/bench", "-C t/ bench"),
    ({"meson.build": ""}, "cd build && ./bench", "cd out && ./bench", "install"),
    ({"CMakeLists.txt": "project(p C)\nadd_executable(${PROJECT_NAME}_bench b.c)\n"}, "p_bench",
     "out/p_bench", "--target p_bench"),
    ({"Makefile": "all:\n"}, "{folder}/bench 1", "./bench 1", '"$JOBS"'),
])
def test_init_finds_where_the_build_leaves_the_suite(project, files, suite, run, build):
    project.write(files).buildoff("init", "--suite", suite.format(folder=project.path))
    study = yaml.safe_load((project.path / "buildoff.yaml").read_text())
    assert study["workloads"]["main"]["run"] == run and study["build"].endswith(build)


def test_a_dry_run_shows_what_is_cached_and_writes_nothing(project):
    project.with_c_program().buildoff("init", "--run", "./prog")
    before = project.buildoff("run", "--dry-run").out
    assert all(name in before for name in ("default", "O3", "lto+pgo", "./prog"))
    assert not (project.path / ".buildoff").exists()
    project.run("--variant", "O3", "--rounds", 2)
    stored = project.store.read_bytes()
    assert [v["name"] for v in project.run("--dry-run").json["variants"] if v["cached"]] == [
        "default", "O3"]
    assert project.store.read_bytes() == stored


def test_a_dry_run_sees_what_the_compiler_cannot_do(project):
    project.with_c_program().study({"a": {"lto": "thin"}})
    assert "needs clang" in " ".join(project.buildoff("run", "--dry-run", status=3).out.split())


def test_the_doctor_tries_each_tool(project):
    project.write({"../bin/valgrind": "#!/bin/sh\necho broken >&2; exit 1\n"})
    found = project.buildoff("doctor", "--budget", "2s", "--format", "json",
                             env={"PATH": f"{project.path.parent}/bin:{os.environ['PATH']}"}).json
    tools = {tool["name"]: tool for tool in found["tools"]}
    assert (tools["valgrind"]["works"], tools["valgrind"]["package"]) == (False, "valgrind")
    assert tools["PGO with gcc"]["works"] and tools["PGO with clang"]["works"]
    assert tools["lld"]["works"] == bool(shutil.which("ld.lld"))
    assert found["noise"]["run_sd"] > 0
