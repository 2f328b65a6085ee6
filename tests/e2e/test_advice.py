"""What `advise --patch` moves, what it leaves, and what it measures."""
import re

import pytest

from harness import COST

SOURCES = {
    "lib.h": """
        #ifndef LIB_H
        #define LIB_H
        #define LIB_API extern
        struct point { int x, y; };
        LIB_API int tiny(int);
        void fill(struct point *p, int (*f)(int), const char *names[]);
        int counted(int n), seen(void), secretive(int), scaled(int);
        #endif /* LIB_H */
        """,
    "lib.c": """
        #include <string.h>
        #include "lib.h"
        #define FACTOR 3
        static int count;
        int other(int);
        /* { */
        LIB_API int tiny(int n) { return n * 3 + 1; }
        void
        fill(struct point *p, int (*f)(int), const char *names[])
        {
            memset(p, 0, sizeof *p);  // }
            p->x = f(names[0][0] == '}');
        }
        int counted(int n) { return count += n; }
        int seen(void) { static int calls; return ++calls; }
        int secretive(int n) { return other(n) + 1; }
        int scaled(int n) { return n * FACTOR; }
        """,
    "other.c": "int other(int n) { return n ^ 3; }\n",
    "main.c": """
        #include <stdio.h>
        #include "lib.h"
        int main(int argc, const char **argv) {
            unsigned sum = 0;
            struct point p;
            for (int i = 0; i < 20000; i++) {
                fill(&p, tiny, argv);
                sum += tiny(i) + p.x + counted(1) + seen() + secretive(i) + scaled(i);
            }
            printf("%u\\ncost 100\\n", sum);
        }
        """}
RUN = {"run": "./prog", "metric": COST}


def advise(project):
    return project.buildoff("advise", "--patch", "advice.patch", "--format", "json").json


@pytest.mark.parametrize("cc,line_end", [("gcc", "\n"), ("clang", "\r\n")])
def test_bodies_move_into_a_header_that_can_see_what_they_need(project, cc, line_end):
    project.write(SOURCES).study({"a": {"cc": cc}}, RUN,
                                 build="cc -O2 -pedantic-errors -Werror -c *.c && cc *.o -o prog")
    for name in SOURCES:
        path = project.path / name
        path.write_bytes(path.read_text().replace("\n", line_end).encode())
    found = advise(project)
    by_name = {suggestion["name"]: suggestion for suggestion in found["inline"]}
    assert {name: s["header"] for name, s in by_name.items() if s["patched"]} == {
        "tiny": "lib.h", "fill": "lib.h"}
    for name, reason in [("counted", "'count'"), ("seen", "static variable calls"),
                         ("secretive", "'other'"), ("scaled", "macro FACTOR"),
                         ("other", "no header")]:
        assert reason in by_name[name]["reason"]
    assert [(c["baseline"], c["lto"], c["ratio"]) for c in found["comparisons"]] == [
        ("a", False, 1), ("a with LTO", True, 1)]
    assert found["text_bytes"] != found["baseline_text_bytes"]
    project.shell("patch -p1 --binary <advice.patch && cc -O2 -c main.c lib.c")
    assert "static inline" in (project.path / "lib.h").read_text()
    assert re.search(r"T fill\n.*T tiny\n", project.shell("nm lib.o"), re.S)
    assert "fill" not in project.shell("nm main.o")


def test_only_what_does_no_harm_is_kept(project):
    """The program can tell which of its functions has become a macro."""
    harm = '\n#ifdef fill\nputs("cost 200"); return 0;\n#endif\nprintf('
    project.write({**SOURCES, "main.c": SOURCES["main.c"].replace("printf(", harm)})
    project.study(None, {"run": "./prog | grep cost; echo $$", "metric": COST},
                  build="cc -O2 *.c -o prog", measure={"rounds": 4, "layouts": 1})
    by_name = {suggestion["name"]: suggestion for suggestion in advise(project)["inline"]}
    assert by_name["tiny"]["patched"] and not by_name["fill"]["patched"]
    assert "worse" in by_name["fill"]["reason"] and "+100.0%" in by_name["fill"]["reason"]
    assert "fill_inline" not in (project.path / "advice.patch").read_text()


ADVISED = {
    "lib.h": "int tiny(int);\nvoid complain(int n);\n",
    "lib.c": """
        #include <stdio.h>
        #include "lib.h"
        int tiny(int n) { return n * 3 + 1; }
        void complain(int n) { fprintf(stderr, "bad %d\\n", n); }
        """,
    "main.c": """
        #include <stdio.h>
        #include "lib.h"
        static int near(int n) { return n ^ 5; }
        int main(int argc, char **argv) {
            int sum = 0;
            for (int i = 0; i < 50000; i++) {
                sum += tiny(i) + tiny(argc) + near(i);
                if (sum == -7) complain(i);
            }
            printf("%d\\n", sum);
        }
        """}


def test_advice_becomes_a_patch_that_builds_and_can_be_measured(project):
    project.write(ADVISED)
    (project.path / "buildoff.yaml").write_text(
        "build: cc -O2 -fno-inline-small-functions -fno-inline-functions-called-once "
        "-fno-inline-functions -fno-early-inlining -Werror main.c lib.c -o prog\n"
        "workloads: {w: {run: ./prog, same_output: true, metric: {match: '(\\d+)', unit: s}}}\n"
        "measure: {rounds: 2, layouts: 1}\nvariants:\n  a:\n")
    found = project.buildoff("advise", "--patch", "advice.patch", "--format", "json").json
    assert project.run("--dry-run").json["variants"][0]["cached"]
    project.shell("git apply --check advice.patch")
    assert [(s["name"], s["file"], s["line"], s["calls"], s["patched"])
            for s in found["inline"]] == [
        ("tiny", "lib.c", 3, 100000, True), ("near", "main.c", 3, 50000, True)]
    assert [(s["name"], s["line"]) for s in found["cold"]] == [("complain", 4)]
    assert found["cold"][0]["bytes"] > 0
    assert "+__attribute__((cold)) void complain(int n);" in (
        project.path / "advice.patch").read_text()
    with open(project.path / "buildoff.yaml", "a") as study:
        study.write(found["variant_lines"])
    assert project.run("--rounds", 2).variant("advised")["same_code_as"] is None


def test_advice_says_what_lto_already_does(project):
    project.write(ADVISED).study(None, {"run": "./prog"}, build="cc -O2 main.c lib.c -o prog")
    text = project.buildoff("advise").out
    assert re.search(r"tiny +lib.c:3 .* 100000 .* yes", text), text
    assert "would be lost" in project.buildoff("advise", "--patch", "main.c", status=2).err


def test_a_body_stays_if_its_callers_are_compiled_otherwise(project):
    project.write({
        "lib.h": "int scaled(int), narrow(int), plain(int);\n",
        "lib.c": '#include "lib.h"\nint scaled(int n) { return n * SCALE; }\n'
                 "int plain(int n) { return n + 1; }\n",
        "char.c": '#include "lib.h"\nint narrow(int n) { return (char)n; }\n',
        "main.c": '#include <stdio.h>\n#include "lib.h"\nint main(void) { int i; for (i = 0; '
                  'i < 20000; i++) scaled(i), narrow(i), plain(i); return !puts("cost 1"); }\n'})
    project.study(None, RUN, build="cc -O2 -ansi -DSCALE=2 -c lib.c && cc -O2 -ansi -DSCALE=5 -c "
                  "main.c && cc -O2 -ansi -funsigned-char -c char.c && cc *.o -o prog")
    assert {s["name"]: s["patched"] or "other macros or options" not in s["reason"]
            for s in advise(project)["inline"]} == {"plain": True, "scaled": False, "narrow": False}
    assert "plain_inline" in (project.path / "advice.patch").read_text()
