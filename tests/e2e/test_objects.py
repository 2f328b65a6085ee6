"""Every object in a link is accounted for, whatever it is called."""
import pytest

from harness import GCC

# That is out of buildoff's reach.
UNSEEN = f"LD_PRELOAD= {GCC} -O2"
MAIN = "cc -O2 -c main.c && "
FLAGGED = {"a": {"flags": "-DCOST=80"}}


@pytest.mark.parametrize("build, named", [
    (f"echo 'int v=1;' | cc -xc -c -o v.o - && {UNSEEN} -c work.c && cc main.c v.o work.o -o prog",
     "work.o"),
    (f"cc -O2 -c work.c -o spare.o && {UNSEEN} -c work.c && cc main.c work.o -o prog", "work.o"),
    (f"cc -O2 -c work.c && {UNSEEN} -c work.c -o x && cat x >work.o && cc main.c work.o -o prog",
     "work.o"),
    (f"{UNSEEN} -xc -c -o w.bin - <work.c && strip -x w.bin && cc main.c w.bin -o prog && rm w.bin",
     "w.bin"),
    (f"{MAIN}mkdir d && {UNSEEN} -c work.c -o d/main.o && ar qcs l.a main.o d/main.o && "
     "cc l.a -o prog",
     "main.o of l.a"),
    (f"{UNSEEN} -flto -c work.c && gcc-ar rcs libw.a work.o && cc -flto main.c -L. -lw -o prog",
     "work.o of libw.a"),
    (f"{UNSEEN} -flto -c work.c && gcc-ar rcsT l.a work.o && cc -flto main.c l.a -o prog",
     "work.o"),
    (f"{UNSEEN} -c work.c && ar rcsT l.a work.o && cc -fuse-ld=lld main.c l.a -o prog", "work.o"),
    (f"{MAIN}{UNSEEN} -c work.c && cc -r main.o work.o -o all.o && cc all.o -o prog", "work.o"),
    (f"echo 'int v = 1;' >v.c && {UNSEEN} -c v.c && cc main.c work.c v.o -o prog", "v.o"),
], ids=["beside-stdin", "same-source", "overwritten", "stripped-and-removed", "same-member-name",
        "lto-archive", "lto-thin-archive", "thin-archive", "partial-link", "only-data"])
def test_an_object_without_the_flags_fails_the_variant(project, build, named):
    error = project.with_c_program().study(FLAGGED, build=build).run(status=3).variant("a")["error"]
    assert f"links {named}" in error and "was not compiled with this variant's flags" in error


@pytest.mark.parametrize("build", [
    "cc -xc -c - <work.c && mv ./-.o w && cc main.c -xnone w -o prog",
    "cc -g -c work.c && strip -g work.o && objcopy -R .comment work.o w.o && cc main.c w.o -o prog",
    "cc -S work.c && as work.s -o work.o && cc main.c work.o -o prog",
    "cc -c main.c work.c && cc -r main.o work.o -o all.o && rm work.o && cc all.o -o prog",
    "mkdir -p d/e && cc -c work.c -o d/e/w.o && ar rcsT d/l.a d/e/w.o && cc main.c d/l.a -o prog",
    "cc -c work.c && ar rcs libw.a work.o && cc main.c -L. -lw -o prog -static && rm libw.a",
    "cc -save-temps main.c work.c -o prog",
], ids=["stdin", "edited", "assembled", "partial-link", "thin-archive", "searched", "save-temps"])
def test_an_object_with_the_flags_is_known_in_any_guise(project, build):
    result = project.with_c_program().study(FLAGGED, build=build).run()
    assert result.value("a") == 80 and not result.notes("objects-without-flags")


def test_objects_that_flags_cannot_reach_are_named(project):
    project.with_c_program().write({"early.c": "int early = 1;", "own.s": ".data\n.long 1\n"})
    project.shell("echo 'int theirs = 1;' | cc -xc -c -o ../t.o - && ar rcs ../libtheirs.a ../t.o")
    project.study({"a": {"pgo": True}}, configure="cc -c early.c",
                  build="as own.s -o own.o && ld -r -b binary own.s -o text.o && "
                        "cc -c work.c && objcopy -L never work.o && "
                        "cc main.c work.o own.o text.o early.o -o prog "
                        '-u theirs -L"$STUDY/.." -ltheirs')
    said = project.run().notes("objects-without-flags")
    for words in ("linked as they are: own.o, own.s.", "neither LTO nor PGO: early.o.",
                  "/libtheirs.a.", "other symbols: work.o."):
        assert words in said
