"""init, doctor and --dry-run."""
import os
import shutil

import pytest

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
    project.with_c_program().buildoff("init", "--run", "./missing")
    out = project.buildoff("run", "--variant", "O3", status=3).out
    assert out.count("could not start") == 1 and "O3 failed in the same way as default" in out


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
