"""What makes a run valid, and what is recorded of it."""
import collections
import sys

import pytest

from harness import COST, LIMIT

ECHO = {"run": "echo cost $COST", "metric": COST}
COUNT = 'echo >>"$DATA/runs"; n=$(wc -l <"$DATA/runs"); '


def test_the_order_is_balanced_and_follows_the_seed(project):
    project.script_study(ECHO, costs=(1, 2, 3))
    orders = []
    for seed in (1, 1, 2):
        project.run("--rounds", 12, "--seed", seed, "--fresh")
        orders.append([s["variant"] for s in project.records("sample")[-36:]])
    assert orders[0] == orders[1] != orders[2]
    for position in range(3):
        assert collections.Counter(orders[0][position::3]) == {"a": 4, "b": 4, "c": 4}


def test_every_combination_of_parameters_is_reported_apart(project):
    result = project.script_study({
        "run": "echo cost $((COST * x + y))", "metric": COST,
        "params": {"x": [1, 2], "y": [0, 20]}}).run()
    assert len(result.json["comparisons"]) == 4
    assert result.comparison(params={"x": "2", "y": "20"})["value"] == 180


def test_a_direct_command_gets_values_whole_and_has_no_shell(project):
    project.write({"count": '#!/bin/sh\necho "cost $#"; cat "/proc/$PPID/comm"'})
    result = project.script_study({"run": "./count $text", "metric": COST, "expect": "buildoff",
                                   "params": {"text": ["a b; $(false) *"]}}).run()
    assert result.value("a") == 1


def test_setup_runs_once_and_prepare_before_each_run(project):
    result = project.write({"input": "7"}).script_study({
        "setup": 'echo >>"$STUDY/../setups"; echo "$COST" >"$DATA/cost"',
        "prepare": 'cp "$DATA/cost" "$DATA/ticket"', "input": "input", "metric": COST,
        "run": 'echo "cost $(cat "$DATA/ticket" - | tr -d "\\n")" && rm "$DATA/ticket"'}).run()
    assert (result.value("a"), result.value("b")) == (1007, 807)
    assert (project.path.parent / "setups").read_text() == "\n\n"


def test_a_setup_script_that_reads_a_parameter_runs_for_each_value(project):
    project.write({"setup": '#!/bin/sh\necho "cost $size" >"$DATA/out"'})
    result = project.script_study({"setup": "$STUDY/setup", "run": "cat $DATA/out",
                                   "metric": COST, "params": {"size": [1, 2]}}).run()
    assert [c["value"] for c in result.json["comparisons"]] == [1, 2]


@pytest.mark.parametrize("keys, action, cause", [
    ({}, "echo last words >&2; exit 7", "status 7\n| cost 80\n| last words"),
    ({}, "kill -SEGV $$", "SIGSEGV"),
    ({}, "sleep 100 &", "background"),
    ({"timeout": LIMIT}, "sleep 100", "timed out"),
    ({"reject": "ERR"}, "echo ERROR >&2", "rejected"),
    ({"expect": "cost 100"}, ":", "lacks the expected"),
    ({"same_output": True}, ":", "differs from the baseline"),
    ({}, "echo cost 0", "positive"),
    ({}, "echo cost nan", "not a number"),
    ({}, "echo cost 1,234", "ambiguous"),
    ({"metric": {"match": "cost (100)", "unit": "ms"}}, ":", "no match"),
    ({"prepare": "test $V = a"}, ":", "'prepare' exited"),
    ({"setup": "test $V = a"}, ":", "setup exited"),
])
def test_a_bad_run_never_becomes_a_number(project, keys, action, cause):
    result = project.script_study({
        **ECHO, "run": f"echo cost $COST; if [ $V = b ]; then {action}\nfi", **keys}).run(status=3)
    assert cause in result.variant("b")["error"]
    assert [m["variant"] for m in result.json["measurements"]] == ["a"]


@pytest.mark.parametrize("action, status", [("exit 1", "failed"), ("sleep 100", "timeout")])
def test_one_bad_run_among_good_ones_is_a_note(project, action, status):
    result = project.script_study({
        **ECHO, "run": COUNT + f'if [ "$V$n" = b3 ]; then {action}; fi; echo cost $COST',
        "timeout": LIMIT}).run("--rounds", 5)
    assert result.comparison()["n"] == 4 and "1 of 5 runs of b" in result.notes("failed-runs")
    bad = [s for s in project.records("sample") if s["status"] != "ok"]
    assert [s["status"] for s in bad] == [status] and "value" not in bad[0]


def test_output_that_goes_wrong_late_fails_the_variant(project):
    result = project.script_study({
        "run": COUNT + 'if [ "$V$n" = b4 ]; then echo wrong; fi', "same_output": True})
    # Else that run may be a sliced probe, whose wrong output is put down to the slicing.
    failed = result.run("--rounds", 6, "--design", "interleaved", status=3).variant("b")
    assert "differs" in failed["error"]


def test_other_output_than_a_steady_baselines_is_a_note(project):
    assert "b from a" in project.script_study({"run": "echo $V"}).run().notes("output-differs")
    assert not project.script_study({"run": "date +%N"}).run().notes("output-differs")


@pytest.mark.parametrize("printed, value", [
    ("13092,144", 13092.144), ("1,234,567.5", 1234567.5), ("1.5e3", 1500)])
def test_numbers_are_read_as_programs_print_them(project, printed, value):
    result = project.script_study({**ECHO, "run": f"echo cost {printed}"}).run()
    assert result.value("a") == pytest.approx(value)


def test_both_streams_are_drained_and_searched_to_the_end(project):
    result = project.script_study({
        **ECHO, "expect": "^needle$",
        "run": "yes | head -c 9000000 >&2; echo needle; yes | head -c 9000000; echo cost $COST"})
    assert result.run().comparison()["ratio"] == pytest.approx(0.8)


def test_peak_memory_is_that_of_each_run_alone(project):
    project.script_study({"run": f"{sys.executable} -c \"b'x' * ($COST << 20)\""}, costs=(200, 1))
    memory = project.run().comparison(section="secondary", metric="peak_memory")
    assert memory["baseline_value"] > 200e6 and memory["value"] < 40e6


def test_a_tiny_command_has_a_positive_time_and_little_memory(project):
    result = project.time("true", "true", "--rounds", 5)
    assert all(m["min"] > 0 for m in result.json["measurements"])
    assert result.comparison(section="secondary", metric="peak_memory")["value"] < 5e6


def test_copies_run_at_once_and_their_rates_are_summed(project):
    result = project.script_study({
        "params": {"n": [3]}, "copies": "$n", "prepare": 'rm -f "$DATA"/*', "timeout": "2m",
        "run": 'touch "$DATA/$$"; until [ "$(ls "$DATA" | wc -l)" = 3 ]; do sleep 0.01; done; '
               "echo cost $COST", "metric": {"match": r"cost (\d+)", "unit": "op/s"}}).run()
    assert result.value("a") == 300 and result.comparison()["verdict"] == "worse"


def test_operations_are_divided_by_the_wall_time(project):
    project.script_study({"run": "true", "copies": 2, "metric": {"operations": "$((2 * 50))"}})
    assert project.run().comparison()["better"] == "higher"
    for sample in project.records("sample"):
        assert sample["value"] == pytest.approx(100 / sample["wall_time"])


def test_setups_that_overwrite_each_others_input_are_refused(project):
    project.script_study({"setup": "echo cost $size >input", "run": "cat input", "metric": COST,
                          "params": {"size": [1, 2]}})
    assert "overwrite each other" in project.run(status=2).err


def test_a_variant_that_breaks_for_good_has_failed(project):
    project.script_study({**ECHO, "run": COUNT + '[ $V = a ] || [ $n -lt 5 ] && echo cost $COST'})
    assert "status 1" in project.run("--rounds", 20, status=3).variant("b")["error"]


def test_same_output_goes_by_the_chosen_baseline(project):
    project.script_study({"run": "echo $V", "same_output": True})
    assert project.run("--baseline", "b", status=3).variant("b")["status"] == "ok"


def test_input_from_a_pipe_is_refused(project):
    result = project.time("cat", "--input", "/dev/stdin", input="once", status=3)
    assert "read again for each run" in result.variant("cat")["error"]
