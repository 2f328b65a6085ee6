"""Builds and samples are reused only for the inputs that they were seen to have."""
import os
import shutil

import pytest

from harness import COST, TWO, Project, confined, wait_until

# Like a real benchmark it never prints quite the same twice, so its output gives no change away.
VARYING = {"run": './prog && echo "$$"', "metric": COST}
TERMINAL = {"TERM": "screen", "SHLVL": "7", "OLDPWD": "/", "WINDOWID": "9", "TMUX_PANE": "%3",
            "COLUMNS": "132", "SSH_TTY": "/dev/pts/9", "SSH_AUTH_SOCK": "/nonexistent/agent",
            "DISPLAY": ":9", "XDG_SESSION_ID": "12", "MAKEFLAGS": "-j3"}


def reasons(result):
    return [line.split(": ", 1)[1] for line in result.err.splitlines() if " again, since " in line]


def outside(project, files):
    """Beside the source, so that no change of the source hides a missed input."""
    return Project(project.path.parent).write(files).path


def test_a_variable_that_only_the_makefile_reads_builds_again(project):
    project.with_c_program()
    project.write({"Makefile": "SIZE ?= 100\nprog: ; cc -DCOST=$(SIZE) *.c -o prog"})
    assert project.study(workload=VARYING).run().value("a") == 100
    result = project.run(env={"SIZE": "7"})
    assert result.value("a") == 7
    assert reasons(result)[0] == "a: building again, since the variable SIZE changed"
    back = project.run()
    assert (back.value("a"), back.built, reasons(back)) == (100, [], [])


def test_the_same_value_under_another_name_measures_again(project):
    project.script_study({"run": 'echo "cost ${OMP_NUM_THREADS:+4}1 $$"', "metric": COST})
    assert project.run(env={"OMP_NUM_THREADS": "1"}).value("a") == 41
    result = project.run(env={"MALLOC_ARENA_MAX": "1"})
    assert result.value("a") == 1 and "the variable MALLOC_ARENA_MAX" in reasons(result)[-1]


def test_another_terminal_changes_nothing_and_is_not_seen(project):
    project.with_c_program().study(
        {"a": {}, "b": {"pgo": True}},
        {"run": './prog; echo "cost 1$COLUMNS$WINDOWID $$"; test "$TERM" = xterm', "metric": COST})
    assert project.run(env=TERMINAL).value("a") == 1
    result = project.run()
    assert (result.built, reasons(result), len(project.records("series"))) == ([], [], 1)


def test_a_study_can_ask_for_a_terminals_variable_and_always_gets_the_agent(project):
    project.study({"a": {"env": {"COLUMNS": "$COLUMNS"}}},
                  {"run": 'test "$SSH_AUTH_SOCK" && echo "cost $COLUMNS $$"', "metric": COST},
                  build="true")
    for width in 80, 90:
        assert project.run(env={**TERMINAL, "COLUMNS": str(width)}).value("a") == width


@pytest.mark.parametrize("script, before, after", [
    ('cc -include "$top/cost.h" *.c -o prog', {"cost.h": "#define COST 100"},
     {"cost.h": "#define COST 70"}),
    ('"$top/inner"', {"inner": "#!/bin/sh\ncc *.c -o prog"},
     {"inner": "#!/bin/sh\ncc -DCOST=70 *.c -o prog"}),
    ('[ ! -f "$top/flag" ] || set -- -DCOST=70; cc "$@" *.c -o prog', {}, {"flag": "set"}),
    ('cc $(cat "$top"/flags/*) *.c -o prog', {"flags/a": "-O2 "}, {"flags/b": "-DCOST=70"}),
    ('ln "$top/cost.h" . && cc -include cost.h *.c -o prog', {"cost.h": "#define COST 100"},
     {"cost.h": "#define COST 70"}),
    ('mkdir -p "$top/flags/a"; cc $(ls "$top/flags" | grep D) *.c -o prog', {"flags/a/x": ""},
     {"flags/-DCOST=70": ""}),
], ids=["header", "second-script", "new-file", "glob", "hard-link", "listing-after-mkdir"])
def test_a_file_that_no_command_names_builds_again(project, script, before, after):
    top = outside(project, {"outer": f'#!/bin/sh\ntop=$(dirname "$0")\n{script}', **before})
    project.with_c_program().study(workload=VARYING, build=f"{top}/outer")
    assert project.run().value("a") == 100 and project.run().built == []
    outside(project, after)
    result = project.run()
    assert result.value("a") == 70 and next(iter(after)).split("/")[0] in reasons(result)[0]


def test_a_file_that_make_only_looks_at_builds_again(project):
    top = outside(project, {"lib/cost": "#define COST 100", "lib/cost.h": "#define COST 100",
                            "lib/Makefile": "cost.h: cost ; cp cost cost.h"})
    project.with_c_program().study(
        build=f"make -C {top}/lib && cc -include {top}/lib/cost.h *.c -o prog").run()
    outside(project, {"lib/cost": "#define COST 200"})
    assert project.run().value("a") == 200


def test_an_input_that_is_edited_after_the_setup_read_it_is_not_trusted(project):
    top = outside(project, {"input": "cost 1"})
    project.script_study({"setup": f'cp {top}/input "$DATA"', "metric": COST,
                          "run": 'cat "$DATA/input"; echo " $$"; touch "$DATA/ran"; sleep 0.3'},
                         costs=(1,))
    process = project.start("run")
    wait_until(lambda: list(project.path.glob(".buildoff/builds/*/data/*/ran")))
    outside(project, {"input": "cost 2"})
    assert process.wait() == 0 and project.run().value("a") == 2


@pytest.mark.parametrize("name", ["LINES", "WINDOW", "SLURM_ARRAY_TASK_ID"])
def test_a_setting_that_is_named_like_a_sessions_variable_is_an_input(project, name):
    project.script_study({"run": f'echo "cost ${name} $$"', "metric": COST})
    assert [project.run(env={name: n}).value("a") for n in ("1000", "2000")] == [1000, 2000]


def test_an_edit_of_the_source_is_named(project):
    project.with_c_program().study().run()
    assert reasons(project.write({"work.c": "int work(int n) { return 5; }"}).run()) == [
        "a: building again, since the source changed (see work.c)",
        "w: measuring again, since the build of a changed"]


def test_a_build_depends_on_the_baseline_only_by_what_it_reads_there(project):
    top = outside(project, {"build": "#!/bin/sh\n" + 'echo "$N" >n\n[ -z "$COPIES" ] || '
                            'N=$(cat "$BASELINE_BUILD/n")\ncc -DCOST="$N" *.c -o prog'})

    def run(n):
        variants = {"a": {"env": {"N": n}}, "copies": {"env": {"COPIES": "1"}},
                    "apart": {"env": {"N": "9"}}}
        return project.with_c_program().study(variants, VARYING, build=f"{top}/build").run()

    assert run("1").value("copies") == 1
    result = run("2")
    assert (result.value("copies"), result.built) == (2, ["a", "copies"])
    assert "copies: building again, since the baseline's tree/n changed" in reasons(result)


def test_an_input_behind_a_link_is_followed(project):
    top = outside(project, {"one": "cost 1", "two": "cost 2"})
    project.script_study({"run": f'cat {top}/input; echo " $$"', "metric": COST})
    for name, cost in ("one", 1), ("two", 2):
        project.shell(f"ln -sf {name} {top}/input")
        assert project.run().value("a") == cost


def test_inputs_are_seen_where_memory_cannot_be_read_directly(project):
    project = confined(project, "process_vm_readv")
    top = outside(project, {"input": "cost 1"})
    project.script_study({"run": f'cat {top}/input; echo " $$"', "metric": COST}).run()
    assert reasons(project.run()) == []
    outside(project, {"input": "cost 2"})
    assert project.run().value("a") == 2


def test_what_cannot_be_watched_is_done_again_and_said(project):
    project = confined(project, "ptrace")
    project.script_study({"run": "echo cost 1", "metric": COST}).run()
    result = project.run()
    assert result.built == ["a", "b"] and len(project.records("series")) == 2
    assert all("forbids ptrace" in reason for reason in reasons(result))
    assert len(reasons(result)) == 3 and "never reused" in result.notes("unwatched")


def test_a_build_that_runs_a_leak_checker_works_unwatched(project):
    project.with_c_program().study(build="make && cc -fsanitize=leak *.c -o tool && ./tool")
    assert "starting over unwatched" in project.run().err
    assert "leak checkers" in reasons(project.run())[0]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a program away")
def test_a_setup_that_needs_a_setuid_program_gets_its_rights(project):
    program = project.path.parent / "raise"
    shutil.copy(shutil.which("id"), program)
    program.chmod(0o4755)
    if os.statvfs(program).f_flag & os.ST_NOSUID:
        pytest.skip("this file system ignores setuid")
    result = project.script_study({"user": "nobody", "setup": f'{program} -u >"$DATA/id"',
                                   "run": 'echo "cost 1$(cat "$DATA/id")"', "metric": COST}).run()
    assert result.value("a") == 10 and "sudo" in result.notes("unwatched")


def test_a_parameter_reaches_the_setup_through_any_script(project):
    project.write({"setup": '#!/bin/sh\n"$STUDY/generate" >"$DATA/input"',
                   "generate": '#!/bin/sh\necho "cost ${size:-10}"'})
    result = project.script_study({"setup": "$STUDY/setup", "run": "cat $DATA/input",
                                   "metric": COST, "params": {"size": [10, 1000]}}).run()
    assert [c["value"] for c in result.json["comparisons"]] == [10, 1000]


def test_a_parameter_that_the_run_uses_reaches_the_server_too(project):
    project.serve({"start": 'printenv n >"$DATA/n"; exec ./server $PORT'}, params={"n": [1, 4]},
                  run='echo "cost $n$(cat "$DATA/n")"', metric=COST)
    assert [c["value"] for c in project.run().json["comparisons"]] == [11, 44]


def test_setup_params_keeps_the_others_from_the_setup(project):
    workload = {"setup": 'echo "$size$n" >>"$STUDY/../setups"', "run": "echo cost $size$n",
                "metric": COST, "params": {"size": [1, 2], "n": [3, 4]}, "setup_params": ["size"]}
    result = project.script_study(workload).run()
    assert [c["value"] for c in result.json["comparisons"]] == [13, 14, 23, 24]
    assert (project.path.parent / "setups").read_text().split() == ["1", "2", "1", "2"]
    project.script_study({**workload, "setup_params": ["sise"]})
    assert "did you mean 'size'" in project.run(status=2).err


def test_samples_that_cannot_go_on_say_why(project):
    project.with_c_program().study(TWO).run("--rounds", 3)
    assert "fewer rounds" in reasons(project.run())[0]
    assert "'design' changed" in reasons(project.run("--design", "auto"))[0]
