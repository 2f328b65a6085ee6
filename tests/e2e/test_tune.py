"""The workload prints a cost that its flags decide, so the right winner is known."""
import signal
import subprocess

import pytest

from harness import COST, wait_until

PRICED = r"""
    #define _GNU_SOURCE
    #include <dlfcn.h>
    #include <stdio.h>
    int main(int argc, char **argv) {
        int cost = 100;
    #ifdef GOOD
        cost -= argc > 1 ? 0 : 20;
    #endif
    #ifdef BETTER
        cost -= 10;
    #endif
    #ifdef NARROW
        cost += argc > 1 ? 25 : -40;
    #endif
    #ifdef BAD
        cost += 30;
    #endif
    #if defined CHEAT || defined __FAST_MATH__
        cost -= 60;
    #endif
    #ifdef BROKEN
    #error no
    #endif
        cost -= dlsym(RTLD_DEFAULT, "mallctl") ? 15 : 0;
        if (argc > 9) puts(IDLE_TEXT);
        printf("cost %d\n", cost);
    }
"""
ALL = ["gcc", "clang", "O3", "Os", "lto", "pgo", "bolt", "more-inlining", "no-jump-merging",
       "aligned", "no-plt", "unrolled", "no-vectors", "preload"]
NEEDS_JEMALLOC = pytest.mark.skipif(
    "/" not in subprocess.getoutput("gcc -print-file-name=libjemalloc.so.2"),
    reason="needs jemalloc")


def priced(project, add, allow=(), **keys):
    project.write({"main.c": '#ifndef IDLE_TEXT\n#define IDLE_TEXT "a"\n#endif\n' + PRICED})
    tune = {"add": add, "forbid": [name for name in ALL if name not in allow],
            **keys.pop("tune", {})}
    return project.study({"default": {}}, build="cc -O2 main.c -o prog", tune=tune,
                         measure={"layouts": 1, "rounds": 3}, **keys)


def tune(project, *arguments):
    return project.buildoff("tune", "--format", "json", *arguments)


def errors(result):
    return {c["name"]: c["error"] for c in result.json["tune"]["candidates"] if c["error"]}


def test_gains_are_combined_and_the_rest_is_dropped(project):
    priced(project, ["-DBAD", "-DGOOD", "-DIDLE_TEXT='\"b\"'", "-DBROKEN", "-DCHEAT", "-DBETTER"],
           allow=["lto", "pgo"], check="! ./prog | grep 'cost [1-4].$'")
    result = tune(project)
    assert result.json["winner"] == "DGOOD+DBETTER"
    assert result.comparison("DGOOD+DBETTER")["verdict"] == "better"
    shares = {c["choice"]: round(c["ratio"], 3) for c in result.json["tune"]["contributions"]}
    assert shares == {"DGOOD": 0.778, "DBETTER": 0.875}
    failed = " ".join(errors(result).values())
    assert "the check exited" in failed and "#error no" in failed
    project.buildoff("export", "DGOOD+DBETTER", "--to", "../out")
    assert "CFLAGS += -DGOOD -DBETTER" in (project.path.parent / "out/flags.mk").read_text()


def test_where_nothing_helps_no_win_is_claimed(project):
    result = tune(priced(project, [], allow=["O3", "lto", "pgo", "aligned", "unrolled", "no-plt"]))
    assert result.json["winner"] == "default" and result.json["answer"].startswith("Nothing beats")
    assert any(c["same_code_as"] for c in result.json["tune"]["candidates"])


def test_a_held_out_workload_is_neither_trained_on_nor_searched(project):
    workloads = {name: {"run": run, "metric": COST}
                 for name, run in [("x", "./prog"), ("y", "./prog"), ("z", "./prog 1")]}
    result = tune(priced(project, ["-DGOOD"], allow=["pgo"], workloads=workloads,
                         tune={"fix": "pgo"}))
    assert result.json["winner"] == "pgo+DGOOD" and result.json["tune"]["held_out"] == ["z"]
    assert result.variant("pgo+DGOOD")["trained_on"] == ["x", "y"]
    assert result.comparison("pgo+DGOOD", workload="z")["verdict"] == "same"
    assert "building with the profile of pgo" in result.err


TRAINED_AND_NOT = {"x": {"run": "./prog", "metric": COST}, "z": {"run": "./prog 1", "metric": COST}}


def test_a_build_that_harms_a_held_out_workload_is_reported_and_does_not_win(project):
    priced(project, ["-DNARROW", "-DBETTER"], workloads=TRAINED_AND_NOT, tune={"hold_out": "z"})
    result = tune(project)
    found = result.json["tune"]
    assert (result.json["winner"], found["fastest"]) == ("DBETTER", "DNARROW+DBETTER")
    assert (found["held_out"], found["steered"], found["max_loss"]) == ([], ["z"], 0.02)
    assert [c["safety"] for c in found["contenders"]] == ["passed", "failed"]
    assert "at most 2% on z" in result.json["answer"] and "+15.0% on z" in result.json["answer"]
    assert "no longer held out" in project.buildoff("tune").out
    assert tune(project, "--max-loss", "20%").json["winner"] == "DNARROW+DBETTER"


def test_a_loss_that_cannot_be_ruled_out_leaves_no_winner(project):
    # It prints 4, which may stand for anything from 3.5 to 4.5.
    coarse = {"run": "./prog >/dev/null; echo cost 4", "metric": COST}
    priced(project, ["-DGOOD"], workloads={**TRAINED_AND_NOT, "z": coarse}, tune={"hold_out": "z"})
    result = tune(project)
    assert result.json["winner"] == "default" and "DGOOD, at -20" in result.json["answer"]
    assert "not shown to lose at most 2%" in result.json["answer"]


def test_a_build_that_fails_now_and_then_does_not_win(project):
    flaky = f"""c=$(./prog); [ "$c" = "cost 100" ] || {{ echo >>{project.path.parent}/runs
        [ $(($(wc -l <{project.path.parent}/runs) % 5)) != 0 ] || exit 1; }}; echo $c"""
    priced(project, [], workloads={"x": {"run": flaky, "metric": COST}}, tune={"fix": "-DGOOD"})
    result = tune(project, "--rounds", 6)
    assert result.json["winner"] == "default"
    assert "not reliable" in result.json["answer"] and "Some runs failed" in result.json["answer"]


def test_what_the_baseline_is_trained_on_is_not_held_out(project):
    workloads = {name: {"run": "./prog", "metric": COST} for name in "xyz"}
    keys = {"build": "cc -O2 main.c -o prog", "measure": {"layouts": 1, "rounds": 3}}
    priced(project, [])
    project.study({"p": {"pgo": True}}, workloads=workloads, tune={"forbid": ALL}, **keys)
    assert tune(project).json["tune"]["held_out"] == []
    project.study({"p": {"pgo": True}}, workloads=workloads, tune={"hold_out": "z"}, **keys)
    assert "the baseline p is trained on it" in project.buildoff("tune", status=2).err


def test_partial_training_undoes_the_harm_of_pgo(project):
    """The program reads from its own notes how it was compiled."""
    run = ("./prog >/dev/null; c=100; grep -qa fprofile-use prog && ! grep -qa partial-tr prog && "
           "c={}; grep -qa partial-tr prog && c={}; echo cost $c")
    priced(project, []).write({"idle.h": "int never_runs(int n) { return n > 3 ? n : 0; }"}).study(
        {"default": {}, "trained": {"pgo": ["x"]}}, tune={"forbid": sorted({*ALL} - {"pgo"})},
        build="cc -O2 -frecord-gcc-switches -include idle.h main.c -o prog",
        workloads={"x": {"run": run.format(70, 72), "metric": COST},
                   "z": {"run": run.format(130, 100), "metric": COST}})
    result = tune(project)
    assert result.json["winner"] == "pgo+partial-training"
    assert result.json["tune"]["fastest"] == "pgo"
    assert [c["choice"] for c in result.json["tune"]["contributions"] if c["protects"]] == [
        "partial-training"]
    assert "building with the profile of pgo" in result.err and not result.notes("partial-profile")


@NEEDS_JEMALLOC
def test_training_with_the_baselines_relinked_client_is_not_done_twice(project):
    run = "$BASELINE_BUILD/prog >/dev/null; ./prog"
    priced(project, []).study(
        {"default": {}}, {"run": run, "metric": COST}, build="cc -O2 main.c -o prog",
        tune={"forbid": sorted({*ALL} - {"pgo", "preload"})},
        measure={"rounds": 2})
    said = tune(project).err
    assert "relinking" in said[:said.index("with counters")] and "building again" not in said


def test_a_candidate_that_changes_the_output_is_out(project):
    result = tune(priced(project, ["-DCHEAT"], workloads={"w": {"run": "./prog"}}))
    assert "output differs" in errors(result)["DCHEAT"] and result.json["winner"] == "default"


def test_an_interrupted_search_resumes(project):
    priced(project, ["-DGOOD", "-DBAD", "-DBETTER"], allow=["aligned", "no-plt", "Os"])
    process, journal = project.start("tune"), project.path / ".buildoff/tune.jsonl"
    wait_until(lambda: journal.exists() and "race" in journal.read_text())
    process.send_signal(signal.SIGKILL)
    process.wait()
    result = tune(project)
    assert result.json["winner"] == "DGOOD+DBETTER" and "DBAD" not in result.built
    assert "best so far" in result.err and not tune(project).built


def test_a_mistyped_choice_is_refused(project):
    priced(project, [], allow=["bolt", "unrolled"], tune={"fix": ["unroled"]})
    assert "did you mean 'unrolled'" in project.buildoff("tune", status=2).err


SEALED = "cc -O2 main.c -o prog && cat prog >seal"


def test_races_change_the_layout_in_every_round(project):
    priced(project, ["-DGOOD"], workloads={"w": {"metric": COST, "run": (
        'cksum <prog >>"$STUDY/../$(./prog | tr -d " ")"; ./prog')}})
    tune(project, "--layouts", "auto", "--seed", 1)
    journal = project.path.parent / "cost80"
    confirming = [r for r in project.records("round") if r["role"] == "measure"]
    # As built, the trial of relinking, three rounds in each of two races, and those that confirm.
    assert len(set(journal.read_text().splitlines())) >= 2 + 3 + len(confirming)
    assert project.buildoff("report", "--format", "json").comparison()["layouts"] == 3


def test_a_program_that_breaks_when_relinked_is_tuned_on_one_layout(project):
    priced(project, ["-DGOOD"], workloads={"w": {"run": "cmp prog seal && ./prog", "metric": COST}})
    study = project.path / "buildoff.yaml"
    study.write_text(study.read_text().replace("cc -O2 main.c -o prog", SEALED))
    result = tune(project, "--layouts", "auto")
    assert result.json["winner"] == "DGOOD" and "relinked, it fails" in result.notes("one-layout")


def test_a_race_that_was_cut_short_goes_on(project):
    priced(project, ["-DGOOD"], workloads={"w": {"run": "sleep 0.2; ./prog", "metric": COST}})
    process, races = project.start("tune"), project.path / ".buildoff/scratch/tune/results.jsonl"
    wait_until(lambda: races.exists() and '"role":"measure"' in races.read_text())
    process.kill()
    process.wait()
    result = tune(project)
    assert "going on from" in result.err and result.json["winner"] == "DGOOD"
    assert not races.exists()


def test_a_search_starts_anew_when_an_input_has_changed(project):
    mode = project.path.parent / "mode"
    priced(project, ["-DGOOD"], workloads={"w": {"run": f"./prog $(cat {mode})", "metric": COST}})
    for text, winner in ("other", "default"), ("", "DGOOD"):
        mode.write_text(text)
        assert tune(project).json["winner"] == winner


@NEEDS_JEMALLOC
def test_an_allocator_is_tried_first_shares_its_build_and_is_exported(project):
    result = tune(priced(project, ["-DGOOD"], allow=["preload"]))
    assert result.json["winner"] == "DGOOD+jemalloc" and result.built == ["default", "DGOOD"]
    assert result.json["tune"]["candidates"][1]["keys"]["preload"] == ["libjemalloc.so.2"]
    assert not project.buildoff("export", "DGOOD+jemalloc", "--to", "../out").built
    assert project.shell("rm -r .buildoff && ../out/build.sh && ./prog") == "cost 65\n"


def test_symbolic_binding_is_a_flag_of_the_link(project):
    result = tune(priced(project, ["symbolic"]))
    keys = {c["name"]: c["keys"] for c in result.json["tune"]["candidates"]}
    assert keys["symbolic"]["ldflags"] == "-Wl,-Bsymbolic-functions"
