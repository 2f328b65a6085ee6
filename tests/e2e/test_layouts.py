"""A new layout in every round, with programs that report their own addresses."""
import pytest

from harness import COST, gcc_takes

MAIN = r"""
    #include <stdint.h>
    #include <stdio.h>
    int one(int), two(int), order;
    int main(int argc, char **argv) {
        volatile int sum = 0;
        for (int i = 0; i < 100000; i++) sum += one(i) + two(i);
        printf("cost %d.%d\n", 10000 + (int)((uintptr_t)one % 4096), order);
    }"""
PART = """
    extern int order;
    __attribute__((constructor)) static void early(void) { order = order * 10 + NUMBER; }
    __attribute__((noinline)) int NAME(int n) { return n % NUMBER ? n / 7 : n * 3; }"""
STATIC = "cc -O2 -c main.c one.c two.c && cc -O2 main.o one.o two.o -o prog"
SHARED = ("cc -O2 -fPIC -shared one.c two.c -o libparts.so && install -s libparts.so $PREFIX && "
          "cc -O2 -fPIC main.c -o prog -L. -lparts -Wl,-rpath,$PREFIX")


def write_parts(project):
    return project.write({"main.c": MAIN, **{
        f"{name}.c": PART.replace("NAME", name).replace("NUMBER", number)
        for name, number in (("one", "1"), ("two", "2"))}})


@pytest.mark.parametrize("build", [STATIC, SHARED], ids=["static", "installed-library"])
@pytest.mark.parametrize("cc, ldflags", [("gcc", ""), ("clang", "-fuse-ld=lld")])
def test_hot_code_moves_and_constructors_keep_their_order(project, build, cc, ldflags):
    variants = {"plain": {}, "pgo": {"pgo": True}, "both": {"lto": True, "pgo": True}}
    write_parts(project).study({k: {**v, "ldflags": ldflags} for k, v in variants.items()},
                               build=build, cc=cc, measure={"rounds": 6, "seed": 1})
    result = project.run()
    assert not result.notes("one-layout") and not result.notes("failed-runs")
    assert all(c["layouts"] == 6 for c in result.json["comparisons"])
    for name in variants:
        values = [s["value"] for s in project.records("warmup") + project.records("sample")
                  if s["variant"] == name]
        assert len(set(values)) >= 5 and len({round(value % 1, 2) for value in values}) == 1


def test_layout_luck_is_measured_and_is_not_taken_for_a_difference(project):
    write_parts(project).write({"pad.c": '__asm__(".text; .skip " PAD);'})
    project.study({"a": {"flags": "-DPAD='\"16\"'"}, "b": {"flags": "-DPAD='\"1040\"'"}},
                  build=STATIC.replace("main.o", "pad.c main.o"), measure={"rounds": 30, "seed": 1})
    assert project.run("--layouts", 1).comparison()["verdict"] in ("better", "worse")
    comparison = project.run().comparison()
    assert comparison["verdict"] == "unclear" and comparison["layout_sd"] > 0.05
    assert "linking the same code anew shifts a change by" in project.buildoff("report").out


def test_reused_layouts_are_the_units(project):
    write_parts(project).study({"a": {}, "b": {}}, build=STATIC, measure={"seed": 1, "layouts": 3})
    few = project.run("--rounds", 3).comparison()
    many = project.run("--rounds", 12).comparison()
    assert (many["n"], many["layouts"]) == (12, 3)
    assert (many["low"], many["high"]) == pytest.approx((few["low"], few["high"]))


def test_a_program_that_relinking_breaks_is_measured_as_it_was_built(project):
    project.with_c_program().study(
        {"a": {}, "b": {"flags": "-DCOST=80"}}, {"run": "md5sum -c sum && ./prog", "metric": COST},
        build="make && md5sum prog >sum", measure={"rounds": 3})
    result = project.run()
    assert result.comparison()["layouts"] == 1 and result.comparison()["n"] == 3
    assert "relinked, it fails" in result.notes("one-layout")


MIXED = ("cc -O2 -flto -ffat-lto-objects -c main.c one.c && cc -O2 -fno-lto -c two.c && "
         "ar rcs libparts.a one.o two.o && cc -O2 -flto main.o -o prog ")


@pytest.mark.parametrize("cc, build, keys", [
    ("gcc", STATIC + " -fuse-ld=gold -Wl,--gc-sections", {"pgo": True}),
    ("gcc", STATIC + " -fuse-ld=gold -g", {"lto": True}),
    ("gcc", STATIC + " -fuse-ld=mold -Wl,--gc-sections", {"pgo": True}),
    ("gcc", SHARED.replace("cc ", "cc -fuse-ld=mold "), {"lto": True}),
    ("clang", STATIC + " -fuse-ld=mold", {"lto": "thin"}),
    ("gcc", MIXED + "-Wl,--whole-archive libparts.a -Wl,--no-whole-archive", {}),
    ("gcc", MIXED + "-L. -lparts -lparts", {}),
    ("gcc", MIXED.replace("rcs", "rcsT") + "-Wl,--whole-archive,libparts.a,--no-whole-archive", {}),
    ("gcc", STATIC.replace("cc ", "cc -g -save-temps "), {"lto": True, "pgo": True}),
    ("clang", "cc -O2 -save-temps main.c one.c two.c -o prog", {"pgo": True}),
], ids=["gold", "gold-lto", "mold", "mold-lto", "mold-thin", "fat-whole", "fat-searched",
        "fat-thin", "save-temps", "save-temps-clang"])
def test_code_moves_with_any_linker_and_kind_of_object(project, cc, build, keys):
    if "gold" in build and not gcc_takes("-fuse-ld=gold"):
        pytest.skip("this gcc cannot link with gold")
    write_parts(project).study({"a": keys}, build=build, cc=cc, measure={"rounds": 6, "seed": 1})
    result = project.run()
    assert not result.notes("one-layout") and not result.notes("objects-without-flags")
    values = [s["value"] for s in project.records("warmup") + project.records("sample")]
    assert len(set(values)) >= 4 and len({round(value % 1, 2) for value in values}) == 1
    relinked = next(project.path.glob(".buildoff/builds/*/links/*/layout"))
    assert "RWE" not in project.shell(f"readelf -lW {relinked}")
