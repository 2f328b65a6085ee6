"""Folders with names that mean something to a shell, to make or to a linker."""
import pytest

from harness import BOLT_WORKS, Project
from test_building import LTO_AND_PGO, RELINKING, assert_proved_and_relinked

SPLIT = "cc -O2 -c main.c work.c && ar rcs libw.a work.o && cc -O2 main.o -L\"$PWD\" -lw -o prog"


def folder(project, name):
    """The link that stands for an odd path goes beside the project, and so goes with it."""
    variables = ["env", f"TMPDIR={project.path}"]
    return Project(project.path / name, variables).with_c_program()


@pytest.mark.parametrize("cc, name, build", [
    ("gcc", "it's $HOME;#1", "cc -O2 main.c work.c -o prog"),
    ("gcc", "os=linux,12:30 %2F %p", SPLIT),
    ("gcc", 'a"b\\c*[d] (e)', SPLIT), ("clang", "os=linux:%m'(1)", SPLIT),
    ("gcc", "caf\udce9 \u4e2d", SPLIT)])
def test_lto_pgo_and_layouts_work_under_any_name(project, cc, name, build):
    odd = folder(project, name).study(LTO_AND_PGO, cc=cc, measure=RELINKING,
                                      build=build.replace("-O2", "-O2 --param=lto-min-partition=1"))
    assert_proved_and_relinked(odd.run(errors="replace"))
    for link in project.path.glob("buildoff-*/*"):
        link.unlink()
    again = odd.run("--fresh", errors="replace")
    assert again.built == [] and not again.notes("one-layout")


def test_a_line_break_is_refused_before_building(project):
    odd = folder(project, "a\nb").study(build='touch "$STUDY/../built"')
    assert "--work" in odd.run(status=3).variant("a")["error"]
    assert not (project.path / "built").exists()
    assert odd.study().run("--work", project.path / "plain").value("a") == 100


def test_a_build_that_cannot_take_the_name_gets_advice(project):
    odd = folder(project, "two words").study(build="cc -O2 $PWD/*.c -o prog")
    assert "holds ' '" in odd.run(status=3).variant("a")["error"]


@pytest.mark.skipif(not BOLT_WORKS, reason="BOLT is not installed")
def test_bolt_works_under_a_comma(project):
    assert folder(project, "a,b").study({"a": {"bolt": True}}).run().variant("a")["bolt"]


@pytest.mark.parametrize("build, cause", [
    ("cd lib && cc -c work.c && cc ../project/main.c work.o -o $BUILD/prog", "would write"),
    ("cc main.c lib/old.o -o prog", "old.o, which was not compiled")])
def test_a_folder_that_a_link_leads_to_is_the_users_own(project, build, cause):
    project.with_c_program().shell(
        "mkdir ../common && mv work.c ../common && ln -s ../common lib && "
        "cc -c lib/work.c -o lib/old.o")
    error = project.study(build=build).run(status=3).variant("a")["error"]
    assert cause in error and not (project.path / "lib/work.o").exists()
