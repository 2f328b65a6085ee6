"""A study with no `build` measures installed programs."""
import json

from harness import COST

SETTINGS = {"a": {"vars": {"n": 100}}, "b": {"vars": {"n": 80}}}


def study(project, workload, variants=SETTINGS):
    return project.write({"buildoff.yaml": json.dumps({
        "variants": variants, "workloads": {"w": workload},
        "measure": {"rounds": 2, "design": "interleaved"}})})


def install(project, source):
    """The program lies outside the study's folder."""
    project.write({"../tool.c": source}).shell("cc -O1 -o ../tool ../tool.c")
    return project.path.parent / "tool"


def test_settings_are_compared_with_no_compiler_and_no_word_of_layouts(project):
    project.write({"factor": "2"})
    study(project, {"run": 'test -z "$BUILD$PREFIX" && touch $DATA/x && '
                           "echo cost $((n * $(cat factor)))", "metric": COST})
    result = project.run(env={"CC": "no-such-compiler", "PREFIX": "/usr"})
    assert (result.value("a"), result.value("b")) == (200, 160) and not result.built
    assert result.variant("b")["compiler"] is None and not result.notes("one-layout")
    assert not (project.path / ".buildoff/sources").exists()
    for form in "text", "markdown":
        report = project.buildoff("report", "--format", form).out
        assert "b: n=80" in report and "Nothing is built" in report and "layout" not in report
    for form in "html", "csv", "gobench", "bmf":
        project.buildoff("report", "--format", form)
    assert "would build nothing" in project.buildoff("run", "--dry-run").out


def test_an_upgrade_of_the_program_is_measured_anew(project):
    source = '#include <stdio.h>\nint main(void) { puts("cost %d"); }'
    (project.path / "alias").symlink_to(install(project, source % 5))
    study(project, {"run": "./alias", "metric": COST})
    assert project.run().value("a") == 5
    assert "going on from" in project.run().err
    assert "Program: alias." in project.buildoff("report").out
    install(project, source % 7)
    result = project.run()
    assert result.value("a") == 7 and "measuring again" in result.err


def test_a_study_may_be_one_workload_alone(project):
    study(project, {"run": "echo cost 3", "metric": COST}, None)
    assert [v["name"] for v in project.run().json["variants"]] == ["default"]


def test_a_server_gets_its_setting_on_another_host_too(project):
    study(project, {"server": {"start": "echo cost $n >$DATA/n; echo up; exec sleep 60",
                               "ready": {"log": "up"}}, "run": "cat $DATA/n", "metric": COST})
    assert project.run().value("b") == 80
    assert "b: n=80" in project.buildoff("run", "--host", "local").out


def test_a_program_that_is_missing_is_named(project):
    study(project, {"run": "./prog"})
    assert "add a 'build' that makes it" in project.run(status=3).err


def test_explain_names_the_function_that_a_setting_costs(project):
    tool = install(project, """#include <stdlib.h>
        __attribute__((noinline)) void spin(long n) { for (volatile long i = 0; i < n; i++); }
        int main(int argc, char **argv) { spin(atol(argv[1]) * 200000); }""")
    study(project, {"run": f"{tool} $n"}, {"a": {"vars": {"n": 20}}, "b": {"vars": {"n": 100}}})
    result = project.buildoff("explain", "b", "--rounds", "3", "--format", "json")
    assert result.json["functions"][0]["name"] == "spin" and result.notes("installed")
    assert result.json["profiler"] != "perf" or result.json["paths"][0]["stack"] == ["main", "spin"]
