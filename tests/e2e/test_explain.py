"""Planted slowdowns, under real perf and real callgrind."""
import re
import subprocess

import pytest

from harness import AB, PERF_WORKS, holding

needs_perf = pytest.mark.skipif(not PERF_WORKS, reason="perf cannot record here")

MAIN = """
    #include <stdio.h>
    #ifndef SCALE
    #define SCALE 1000
    #endif
    unsigned planted(int), steady(int), checked(int);
    int main(int argc, char **argv) {
        unsigned sum = 0;
        for (int i = 0; i < SCALE; i++) sum += planted(i + argc) + steady(i + argc) + checked(i);
        printf("cost 1%u\\n", sum % 2);
        return 0;
    }
"""
SPIN = "{ volatile unsigned v = n; for (int i = 0; i < %s; i++) v = v * 3 + 1; return v; }"
WORK = f"""
    #include <stdio.h>
    #include <stdlib.h>
    #ifndef SLOW
    #define SLOW 1
    #endif
    #ifndef MARK
    #define MARK
    #endif
    static unsigned helper(int n) {SPIN % "1000 * SLOW"}
    unsigned planted(int n) {{ return helper(n); }}
    MARK __attribute__((noinline)) void complain(int n) {{ fprintf(stderr, "bad %d\\n", n); }}
    __attribute__((noinline)) unsigned checked(int n) {{
        volatile int seen = n;
        if (seen == 123456789) {{
            complain(n);
            seen = seen * 7 + rand();
        }}
        return seen;
    }}
"""
OTHER = f"""
    static __attribute__((noinline)) unsigned helper(int n) {SPIN % "3000"}
    unsigned steady(int n) {{ return helper(n) + 1; }}
"""
RUN = {"run": "./prog"}
FEW_REQUESTS = AB.replace("-n 30", "-n 8")


def plant(project, variants, language="c", library=False, scale=1000, extra="", workload=RUN):
    project.write({f"main.{language}": MAIN, f"work.{language}": WORK, f"other.{language}": OTHER})
    compiler = f"{'cc' if language == 'c' else 'c++'} -O2 -DSCALE={scale} {extra}"
    build = f"{compiler} *.{language} -o prog"
    if library:
        build = (f"{compiler} -shared -fPIC work.c other.c -o libwork.so && "
                 f"{compiler} main.c -L. -lwork -Wl,-rpath,\"$BUILD\" -o prog")
    return project.study(variants, workload, build=build)


def explain(project, *arguments, **options):
    return project.buildoff("explain", *arguments, "--format", "json", **options).json


def counted(project, *arguments):
    return explain(project, "--rounds", 1, *arguments, "--profiler", "callgrind")


def assert_planted_comes_first(found):
    first = found["functions"][0]
    assert re.match(r"helper\b", first["name"]) and first["file"].startswith("work."), found
    assert first["cost"] > 5 * first["baseline_cost"] and first["line"] == 9
    total = found["total"]
    assert sum(f["cost"] - f["baseline_cost"] for f in found["functions"]) == pytest.approx(
        total["cost"] - total["baseline_cost"])


@needs_perf
@pytest.mark.parametrize("cc,language,lto,library", [
    ("gcc", "c", False, False), ("gcc", "cpp", True, False), ("gcc", "c", True, True),
    ("clang", "cpp", False, False), ("clang", "c", True, False), ("clang", "c", False, True)])
def test_a_planted_slowdown_is_ranked_first(project, cc, language, lto, library):
    plant(project, {"a": {"cc": cc, "lto": lto}, "b": {"like": "a", "flags": "-DSLOW=40"}},
          language, library, scale=3000)
    found = explain(project, "b", "--rounds", 2, "--profiler", "perf")
    assert_planted_comes_first(found)
    assert found["unit"] == "s" and found["functions"][0]["low"] is not None


def test_callgrind_counts_exactly_and_tells_static_functions_apart(project):
    found = counted(plant(project, {"a": {}, "b": {"flags": "-DSLOW=10"}}, extra="-s"), "b")
    assert_planted_comes_first(found)
    other = next(f for f in found["functions"] if f["file"] == "other.c" and f["name"] == "helper")
    assert other["cost"] == other["baseline_cost"] and other["same_instructions"]
    assert other["calls"] == other["baseline_calls"] == 1000
    assert [f["name"] for f in found["functions"] if f["clear"]] == ["helper"]


def test_inlining_is_no_gain_in_one_place_and_loss_in_another(project):
    found = counted(plant(project, {"a": {"flags": "-fno-inline"}, "b": {"lto": True}}, "cpp"), "b")
    assert {"caller": "planted(int)", "callee": "helper(int)", "inlined": True} in found["inlining"]
    assert not [f for f in found["functions"] if abs(f["cost"] - f["baseline_cost"]) > 50000]


@needs_perf
def test_identical_builds_yield_no_cause(project):
    found = explain(plant(project, {"a": {}, "b": {}}, scale=3000), "b", "--rounds", 2)
    assert found["identical_code"] and not any(f["clear"] for f in found["functions"])
    assert "no difference to explain" in " ".join(found["summary"])


def test_without_perf_callgrind_is_used(project):
    plant(project, {"a": {}, "b": {"flags": "-DSLOW=10"}}, scale=100)
    project.write({"../fake/perf": "#!/bin/sh\necho not permitted >&2; exit 1\n"})
    env = {"PATH": f"{project.path.parent}/fake:/usr/bin:/bin"}
    found = explain(project, "b", "--rounds", 1, env=env)
    assert found["profiler"] == "callgrind" and "not permitted" in found["notes"][0]["message"]
    assert "linux-perf" in project.buildoff("explain", "b", "--profiler", "perf", env=env,
                                            status=2).err


def test_unchanged_instructions_are_said_to_be_so(project):
    plant(project, {"a": {}, "b": {"flags": "-USCALE -DSCALE=300"}}, scale=100)
    found = counted(project, "b")
    first = found["functions"][0]
    assert first["same_instructions"] and first["alignment"] in range(64)
    assert "The instructions of helper are the same" in " ".join(found["summary"])


def test_the_diff_shows_only_what_changed(project):
    plant(project, {"a": {}, "b": {"flags": "-DSLOW=2 -falign-functions=256"}}, scale=100)
    diff = counted(project, "b", "--function", "planted")["diff"]
    changed = [line for line in diff if line["mark"] != " "]
    assert [line["mark"] for line in changed] == ["-", "+"] and "0x7d0" in changed[1]["text"]
    assert sum(line["share"] for line in diff) > 0.3
    assert "did you mean 'planted'" in project.buildoff(
        "explain", "b", "--function", "plnted", status=2).err


@pytest.mark.parametrize("cc,expected", [("gcc", ["hot", "cold"]), ("clang", ["unknown"] * 2)])
def test_call_sites_are_placed(project, cc, expected):
    plant(project, {"a": {"cc": cc}, "b": {"cc": cc, "flags": "'-DMARK=__attribute__((cold))'"}},
          scale=100)
    sites = counted(project, "b", "--calls-to", "complain")["call_sites"]
    assert [(s["variant"], s["caller"], s["file"], s["line"], s["placement"]) for s in sites] == [
        (variant, "checked", "work.c", 15, place) for variant, place in zip("ab", expected)]


@pytest.mark.parametrize("cc,flags,after,missing", [
    ("gcc", "-gsplit-dwarf", "", None), ("gcc", "-gsplit-dwarf -gdwarf-4", "", None),
    ("clang", "-gsplit-dwarf", "", None),
    ("gcc", "-DSPLIT", "objcopy --only-keep-debug prog prog.debug && strip prog", None),
    ("gcc", "-gsplit-dwarf", "rm -f work.dwo", "work.dwo"), ("gcc", "-DSPLIT", "strip", "planted")])
def test_debug_information_elsewhere_is_no_change_in_the_code(project, cc, flags, after, missing):
    strip_one = '[ "$V" = a ] || strip -g work.o' if after == "strip" else "true"
    plant(project, {}).study(
        {"a": {"cc": cc, "env": {"V": "a"}}, "b": {"cc": cc, "flags": flags, "env": {"V": "b"}}},
        RUN, build=f"cc -O2 -g -DSCALE=10 -c *.c && {{ {strip_one}; }} && cc *.o -o prog && "
                   f"{after if ' ' in after else 'true'}")
    found = counted(project, "b")
    assert not found["inlining"]
    assert all(f["bytes"] == f["baseline_bytes"] for f in found["functions"])
    notes = " ".join(n["message"] for n in found["notes"] if n["kind"] == "no-debug-info")
    assert missing in notes if missing else not notes
    assert ("work.c" in {f["file"] for f in found["functions"]}) == (not missing)


def test_every_format_keeps_names_as_text(project):
    plant(project, {"a": {}, "<b>|x": {"flags": "-DSLOW=3"}}, "cpp", scale=100).run()
    shown = {form: project.buildoff("explain", "<b>|x", "--profiler", "callgrind", "--format", form,
                                    "--function", "planted", "--calls-to", "rand",
                                    "--rounds", 1).out
             for form in ("text", "markdown", "html")}
    assert shown["text"].startswith("On w, <b>|x was measured as")
    assert "<b>" not in shown["html"] + shown["markdown"] and "&lt;b&gt;" in shown["html"]
    assert "text, markdown" in project.buildoff("explain", "<b>|x", "--format", "csv", status=2).err


@pytest.mark.parametrize("profiler", [pytest.param("perf", marks=needs_perf), "callgrind"])
def test_a_server_is_explained_for_each_request(project, profiler):
    work = 50000 if profiler == "callgrind" else 1000000
    project.serve(variants={"a": {"flags": f"-DWORK={work}"}, "b": {"flags": f"-DWORK={work}0"}},
                  user="nobody", run=FEW_REQUESTS)
    found = explain(project, "b", "--profiler", profiler, "--rounds", 2)
    first = found["functions"][0]
    assert found["per"] == "operation" and first["file"] == "server.c"
    assert first["cost"] > 3 * first["baseline_cost"]


@pytest.mark.parametrize("profiler", [pytest.param("perf", marks=needs_perf), "callgrind"])
def test_a_crossover_is_looked_into_on_both_sides(project, profiler):
    project.write({"main.c": """
        #include <stdio.h>
        #include <stdlib.h>
        int main(int argc, char **argv) {
            int cost = atoi(argv[1]) == SLOW_AT ? 20 : 1;
            for (volatile int i = 0; i < cost * 1000000; i++) continue;
            printf("cost %d\\n", cost);
        }"""})
    project.study({"a": {"flags": "-DSLOW_AT=1"}, "b": {"flags": "-DSLOW_AT=2"}},
                  {"run": "./prog $n", "params": {"n": [1, 2]},
                   "metric": {"match": r"cost (\d+)", "better": "lower"}},
                  build="cc -O2 main.c -o prog").run()
    found = explain(project, "b", "--param", "n=2", "--rounds", 2, "--profiler", profiler)
    assert found["params"] == {"n": "2"}
    user = {row["params"]["n"]: row for row in found["crossover"] if row["metric"] == "user_cpu"}
    assert (user["1"]["verdict"], user["2"]["verdict"]) == ("better", "worse")
    assert user["1"]["value"] < user["1"]["baseline_value"]
    assert user["2"]["value"] > user["2"]["baseline_value"]
    assert [(side["verdict"], side["time"]["variant"]["user"] > side["time"]["baseline"]["user"])
            for side in found["crossover_profiles"]] == (
        [("better", False), ("worse", True)] if profiler == "perf" else [])


@pytest.mark.skipif(subprocess.run("command -v aarch64-linux-gnu-gcc && command -v qemu-aarch64",
                                   shell=True, capture_output=True).returncode != 0,
                    reason="needs gcc-aarch64-linux-gnu and qemu-user")
def test_aarch64_code_is_relinked_and_read(project):
    plant(project, {"a": {}, "b": {"flags": "-DSLOW=2 -falign-functions=128"}}, scale=10)
    project.study({"a": {}, "b": {"flags": "-DSLOW=2 -falign-functions=128"}, "c": {"lto": True}},
                  {"run": "qemu-aarch64 -L /usr/aarch64-linux-gnu ./prog"},
                  build="cc -O2 -DSCALE=10 *.c -o prog", cc="aarch64-linux-gnu-gcc")
    result = project.run("--layouts", "auto")
    assert result.comparison("b")["layouts"] == result.comparison("c")["layouts"] == 2
    if not PERF_WORKS:
        pytest.skip("the code was relinked, but perf cannot record here to have it read")
    found = explain(project, "b", "--rounds", 2, "--calls-to", "complain", "--calls-to", "rand",
                    "--function", "planted")
    assert [(s["line"], s["placement"]) for s in found["call_sites"] if s["variant"] == "a"] == [
        (15, "unknown"), (16, "unknown")]
    assert [line["mark"] for line in found["diff"] if line["mark"] != " "] == ["-", "+"]


def test_a_client_from_the_baseline_is_no_change_in_the_code(project):
    project.write(
        {"client.c": "#include <stdlib.h>\nint main(int n, char **v) { return system(v[1]); }\n"})
    project.serve(variants={"a": {}, "b": {"flags": "-DWORK=30000"}},
                  run=f'$BASELINE_BUILD/client "{FEW_REQUESTS}"')
    study = project.path / "buildoff.yaml"
    study.write_text(study.read_text().replace("-o server", "-o server && cc client.c -o client"))
    assert "client.c" not in {f["file"] for f in counted(project, "b")["functions"]}


def test_call_sites_that_start_alike_are_counted_together(project):
    calls = "".join(f"if (n == {i}00) {{\nsay({kind}, {i});\n}}\n"
                    for i, kind in enumerate(["BAD", "FINE"] * 6, 1))
    project.write({"main.c": "#include <stdio.h>\n"
                   "__attribute__((cold, noipa)) void rare(void) {}\n"
                   "__attribute__((noipa)) void tell(int n) { printf(\"%d\", n); }\n"
                   "enum { FINE, BAD };\n"
                   "#define say(bad, n) if (bad && MARK) rare(); tell(n); asm(\"nop # \" #n)\n"
                   f"void work(volatile int n) {{\n{calls}}}\nint main(int n) {{ work(n); }}\n"})
    project.study({"a": {"flags": "-DMARK=0"}, "b": {"flags": "-DMARK=1"}}, RUN,
                  build="cc -O2 -w -fno-inline main.c -o prog")
    text = project.buildoff("explain", "b", "--profiler", "callgrind", "--calls-to", "tell",
                            "--rounds", 1).out
    assert re.search(r"say\(BAD +6 / 0 / 0 +0 / 6 / 0\n +say\(FINE +6 / 0 / 0 +6 / 0 / 0", text)


@needs_perf
def test_an_interrupted_profile_goes_on(project):
    """The sleep keeps explain from repeating a run, so that the ninth comes after a round."""
    plant(project, {"a": {}, "b": {"flags": "-DSLOW=40"}},
          workload={"run": f"./prog; sleep 0.3; {holding(9)}"})
    process = project.start("explain", "b", "--rounds", 3)
    rounds = project.path / ".buildoff/scratch/explain/results.jsonl"
    project.wait_until_held()
    assert '"record":"round"' in rounds.read_text()
    process.terminate()
    process.wait()
    result = project.buildoff("explain", "b", "--rounds", 3, "--format", "json")
    assert "going on from" in result.err and result.json["rounds"] == 3 and not rounds.exists()
    assert result.json["functions"][0]["file"] == "work.c"


@needs_perf
def test_a_server_that_dies_while_it_is_profiled_is_started_anew(project):
    kill = ('echo >>"$DATA/n"; if [ "$(wc -l <"$DATA/n")" = 4 ]; then '
            'kill -KILL "$(cat "$DATA/pid")"; fi; ')
    project.serve({"start": 'echo $$ >"$DATA/pid"; exec ./server $PORT'},
                  {"a": {"flags": "-DWORK=1000000"}, "b": {"flags": "-DWORK=2000000"}},
                  run=kill + FEW_REQUESTS)
    assert explain(project, "b", "--rounds", 3)["rounds"] == 3
