"""Results along a parameter, and PGO on workloads that it was not trained on."""
import pytest

from harness import COST

RATE = {"match": r"cost (\S+)", "unit": "tx/s"}
COUNT = 'echo >>"$DATA/$clients"; n=$(wc -l <"$DATA/$clients"); '


def sweep(project, rates):
    """`rates` gives shell arithmetic for b at each count; a peaks at 4 clients."""
    cases = "".join(f"b{clients}) r=$(({rate}));; " for clients, rate in rates.items())
    return project.script_study({
        "params": {"clients": list(rates)}, "metric": RATE,
        "run": COUNT + f"case $V$clients in {cases} a4) r=150;; *) r=100;; esac; echo cost $r"},
        measure={"rounds": 8})


def test_a_crossover_is_placed_between_significant_values(project):
    result = sweep(project, {16: 80, 1: 120, 4: 170, 8: "90 + n % 2 * 20"}).run()
    assert "between clients=4 and clients=16" in result.notes("crossover")
    assert [(p["params"], p["value"]) for p in result.json["peaks"]] == [
        ({"clients": "4"}, 150), ({"clients": "4"}, 170)]
    assert result.json["overall"] == []
    text = " ".join(project.buildoff("report").out.split())
    assert "clients a b 1 100.0 120.0 +20.0% 4 150.0" in text and "peak 150.0 at 4" in text


def test_an_unclear_side_makes_no_crossover(project):
    assert not sweep(project, {1: 120, 2: "80 + n % 2 * 30"}).run().notes("crossover")


def test_results_that_move_in_steps_are_a_warning(project):
    assert "b on w" in sweep(project, {1: "40000 + n % 2 * 20000 + n"}).run().notes("steps")


def test_training_is_tabled_against_test_workloads(project):
    project.with_c_program().study(
        {"a": {}, "on-x": {"pgo": ["x"], "flags": "-DCOST=120"}, "on-z": {"pgo": ["z"]}},
        workloads={"x": {"run": "./prog", "metric": COST}, "y": {"like": "x"},
                   "z": {"like": "x", "measure": False}})
    result = project.run()
    assert [c["trained"] for c in result.json["comparisons"]] == [True, False, False, False]
    assert ": on-x on y (+20.0%)." in result.notes("untrained-regression")
    assert "on-x on-z profiled on x z" in " ".join(project.buildoff("report").out.split())


@pytest.mark.parametrize("zeros", ["", "0000"])
def test_a_coarse_timer_widens_the_interval_by_what_a_tick_can_hide(project, zeros):
    project.script_study({"run": "echo cost 0.0${COST}" + zeros, "metric": COST}, (2, 2, 3))
    result = project.run("--rounds", 10)
    tied, apart = result.comparison("b"), result.comparison("c")
    assert tied["verdict"] == "unclear" and tied["low"] < 0.8 and tied["high"] > 1.25
    assert apart["low"] < 1.15 and apart["high"] > 2
    assert "rounded so coarsely" in result.notes("coarse")
