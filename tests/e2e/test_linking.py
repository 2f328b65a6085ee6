"""Projects that have their own ideas about linking."""
import pytest

from harness import WORK_C

OBJECTS = "cc -O2 -c main.c work.c && "


@pytest.mark.parametrize("option, path", [
    ("-Wl,-Map=own.map", "own.map"), ("-Wl,--Map,own.map", "own.map"),
    ("-Xlinker -Map -Xlinker own.map", "own.map"), ("-Wl,-Map=.", "prog.map"),
    ("-Wl,-Map=%.txt", "prog.txt"), ("-Wl,-M >own.map", "own.map"), ("-Wl,@words", "own.map")])
def test_a_project_gets_the_map_that_it_asks_for(project, option, path):
    project.with_c_program().write({"words": "-Map own.map"})
    project.study({"a": {"lto": True}},
                  build=f"{OBJECTS}cc -o prog main.o work.o {option} && grep -w main {path}")
    assert project.run().variant("a")["lto"]


@pytest.mark.parametrize("cc, function, options", [
    ("gcc", "exit", "-Wl,--wrap=exit"), ("clang", "exit", "-fuse-ld=lld -Wl,--wrap,exit"),
    ("gcc", "signal", "-Xlinker -wrap=signal")])
def test_a_projects_own_wrapper_runs_in_training(project, cc, function, options):
    project.write({"work.c": WORK_C, "main.c": """
        #include <signal.h>
        #include <stdlib.h>
        int main(void) { signal(SIGINT, SIG_IGN); exit(0); }""", "wrap.c": f"""
        int printf(const char *, ...), work(int);
        void *__real_{function}(int, void *);
        void *__wrap_{function}(int n, void *p) {{
            printf("cost %d\\n", work(1));
            return __real_{function}(n, p);
        }}"""})
    project.study({"a": {"pgo": True}}, cc=cc, build=(
        f"cc -O2 -c *.c && ar rcs libw.a wrap.o && cc -o prog main.o work.o libw.a {options}"))
    assert project.run().variant("a")["pgo"]["executed"] == 3


def test_response_files_without_end_are_refused(project):
    project.with_c_program().write({"words": "@words @words"}).study(build="cc @words main.c")
    assert "limit of 2000 response files" in project.run(status=3).variant("a")["error"]


@pytest.mark.parametrize("cc", ["gcc", "clang"])
def test_a_library_that_names_libc_itself_is_trained(project, cc):
    """As libtool links C++."""
    first, last = (" ".join(f"$(cc -print-file-name={name}.o)" for name in names)
                   for names in (("crti", "crtbeginS"), ("crtendS", "crtn")))
    project.with_c_program().study({"a": {"pgo": True}}, cc=cc, build=(
        f"cc -O2 -fPIC -c work.c && cc -shared -nostdlib {first} work.o -lc -lgcc {last} "
        "-o libw.so -Wl,-z,defs && "
        'cc main.c -nodefaultlibs -L. -lw -lc -lgcc -Wl,-rpath,"$BUILD" -o prog'))
    assert project.run().variant("a")["pgo"]["executed"] == 2


@pytest.mark.parametrize("inputs", ["-L. -lall", "-Wl,@words", "-Wl,-\\(,work.o,main.o,-\\)"])
def test_a_link_may_name_its_inputs_only_in_options(project, inputs):
    project.with_c_program().write({"words": "main.o work.o"}).study(
        {"a": {"pgo": True}}, build=f"{OBJECTS}ar rcs liball.a *.o && cc {inputs} -o prog")
    assert project.run().variant("a")["pgo"]["executed"] == 2
