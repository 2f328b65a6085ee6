"""A variant's `vars` reach its workloads, and cost no build."""
import pytest

from harness import COST

SETTINGS = {"a": {"vars": {"n": 100}}, "b": {"vars": {"n": 80}}}
PRINT = {"run": "./prog >/dev/null; echo cost $n", "metric": COST}


def test_variants_that_differ_in_vars_share_a_build_and_are_not_the_same(project):
    project.with_c_program().study(SETTINGS, PRINT, build='test -z "$n" && make')
    result = project.run()
    assert result.built == ["a"] and result.comparison("b")["ratio"] == pytest.approx(0.8)
    assert result.variant("b")["vars"] == {"n": "80"} and not result.variant("b")["same_code_as"]
    assert not result.notes("identical-code") and not result.notes("other-way")
    assert "b: n=80" in project.buildoff("report").out
    assert project.buildoff("report", "--format", "json").variant("b")["vars"] == {"n": "80"}

    assert "going on from" in project.run().err
    project.study({**SETTINGS, "b": {"vars": {"n": 50}}}, PRINT, build='test -z "$n" && make')
    changed = project.run()
    assert not changed.built and changed.value("b") == 50
    assert "the way that b is run changed" in changed.err


def test_every_command_of_a_workload_gets_the_value_as_it_is_written(project):
    check = """test "$text" = '$HOME *' && test $n -gt 0"""
    variants = {name: {"vars": {"n": n, "text": "$HOME *"}} for name, n in [("a", 1), ("b", 2)]}
    project.study(variants, {
        "setup": check, "prepare": check, "params": {"size": [3]}, "setup_params": [],
        "server": {"start": f"{check} && echo up && exec sleep 60", "ready": {"log": "up"}},
        "run": "echo cost $((n * size)) op/s", "copies": "$n",
        "metric": {"match": r"cost (\S+)", "unit": "op/s"}}, build="true")
    result = project.run()
    assert (result.value("a"), result.value("b")) == (3, 12)


def test_like_merges_vars_by_name(project):
    project.study({"a": {"vars": {"x": 1, "y": 2}}, "b": {"like": "a", "vars": {"y": 3}},
                   "c": {"like": "b"}, "d": {"like": "c", "vars": None},
                   "e": {"like": "d", "vars": {"y": ""}}},
                  {"run": "echo cost ${x:-7}", "metric": COST}, build="true")
    result = project.run()
    assert [v["vars"] for v in result.json["variants"]] == [
        {"x": "1", "y": "2"}, {"x": "1", "y": "3"}, {"x": "1", "y": "3"}, {}, {"y": ""}]
    assert result.value("d") == 7 and "its vars leave out x, y" in project.buildoff("report").out


def test_a_trained_variant_trains_with_its_own_vars_and_so_does_its_export(project):
    log = project.path.parent / "seen.log"
    variants = {"a": {"pgo": True, "vars": {"n": "one"}}, "b": {"like": "a", "vars": {"n": "two"}}}
    workloads = {"w": {"run": "./prog", "metric": COST},
                 "t": {"run": f"./prog && echo $n >>{log}", "measure": False}}
    project.with_c_program().study(variants, workloads=workloads)
    assert project.run().built == ["a", "b"] and log.read_text().split() == ["one", "two"]
    variants["b"]["vars"]["n"] = "it's"
    assert project.study(variants, workloads=workloads).run().built == ["b"]

    project.buildoff("export", "b", "--to", "../export")
    log.unlink()
    project.shell("mkdir ../fresh && cp *.c Makefile ../fresh")
    project.shell("cd ../fresh && echo >>main.c && ../export/build.sh")
    assert log.read_text() == "it's\n"


def test_a_password_among_the_vars_is_masked(project):
    project.study({"a": {"vars": {"db_password": "hunter2hunter2"}}}, {"run": "true"}, build="true")
    assert "hunter2" not in project.run().out + project.buildoff("report").out


@pytest.mark.parametrize("vars_of_b, workload, told", [
    ("{PORT: 1}", "run: echo", ":4:14: 'PORT' cannot be set here"),
    ("{n: [1, 2]}", "run: echo", ":4:17: a variant gives n one value"),
    ("{n: }", "run: echo", ":4:14: n has no value"),
    ("{n: 1}", "run: echo, params: {n: [1]}", ":4:14: 'n' is also a parameter of the workload 'w'"),
    ("{n: 1}", "run: echo $n", ":6:12: $n is set by the variant 'b', but not by 'a'"),
    ("{n: 1}", "run: echo, setup: 'echo ${n} | cat'", ":6:25: $n is set by the variant 'b'"),
    ("{n: 1}", "run: echo $((2 * n))", ":6:12: $n is set by the variant 'b'"),
    ("{LANG: C}", "run: echo", ":4:14: the variant 'a' does not set LANG, and would take it"),
    ("{k: many}", "run: echo, copies: $k", ":6:26: "),
])
def test_a_mistake_is_refused_with_its_place(project, vars_of_b, workload, told):
    project.write({"buildoff.yaml": f"""
        build: make
        variants:
          a: {{vars: {{k: 1}}}}
          b: {{vars: {vars_of_b}, like: a}}
        workloads:
          w: {{{workload}}}
    """})
    assert told in project.run(status=2).err
