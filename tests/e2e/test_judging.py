"""`judge:` and --judge."""
import shutil

import pytest

from harness import COST, DATA, PROGRAMS

WRK = DATA / "tools/wrk_latency.stdout"
REPLAY = {"run": f"sed s/373.00us/${{COST}}us/ '{WRK}'", "metric": "wrk"}
LOOP = """
    #include <stdlib.h>
    #include <string.h>
    int main(void) {
        volatile char *memory = malloc(SIZE << 22);
        for (volatile int i = 0; i < SIZE * 3000000; i++) memory[i] = 1;
        return 0;
    }
"""


def judged(result):
    return [c["metric"] for c in result.json["comparisons"]]


def with_loop(project, **workload):
    return project.write({"main.c": LOOP}).study(
        {"a": {"flags": "-DSIZE=1"}, "b": {"flags": "-DSIZE=4"}}, {"run": "./prog", **workload},
        build="cc -O2 main.c -o prog", measure={"layouts": 1, "rounds": 6})


def test_a_tail_under_real_wrk_trips_the_gate(project):
    shutil.copy(PROGRAMS / "tail.c", project.path)
    project.study({"a": {"flags": "-DWAIT_MS=50"}, "b": {"flags": "-DWAIT_MS=200"}},
                  {"server": {"start": "./tail $PORT", "lifetime": "run"}, "metric": "wrk",
                   "run": "wrk --latency -t1 -c2 -d1s http://127.0.0.1:$PORT/", "judge": ["p99"]},
                  build="cc -O2 tail.c -o tail", measure={"rounds": 4, "layouts": 1})
    got = project.run("--fail-if-slower", "20%", status=1).comparison(metric="p99")
    assert 2 < got["ratio"] < 6 and got["design"] == "interleaved"


def test_what_is_judged_steers_stopping_and_the_gate(project):
    noisy = REPLAY["run"] + " | sed s/10035.33/1$(od -An -N1 -tu1 /dev/urandom | tr -d ' ')/"
    project.script_study({**REPLAY, "run": noisy, "judge": "p99"}, (101, 203), measure={})
    result = project.run("--fail-if-slower", "50%", status=1)
    assert result.comparison(metric="p99")["n"] <= 45 and "in p99" in result.err
    assert result.comparison(section="secondary", metric="requests")["better"] == "higher"
    assert judged(project.buildoff("report", "--format", "json")) == ["p99"]


def test_the_option_overrides_the_study_and_the_stored_run(project):
    project.script_study({**REPLAY, "judge": ["p99"]})
    assert judged(project.run("--judge", "p50", "--judge", "requests")) == ["requests", "p50"]
    assert judged(project.buildoff("report", "--format", "json", "--judge", "p99")) == ["p99"]
    assert len(project.buildoff("report", "--format", "bmf").json) == 4
    assert "cannot be judged by p95" in project.buildoff("report", "--judge", "p95", status=2).err


def test_a_tail_that_is_not_judged_comes_from_plain_rounds(project):
    busy = "i=0; while [ $i -lt 60000 ]; do i=$((i+1)); done; date >/dev/null; "
    tail = ('sed "s/373.00us/$([ "${LD_PRELOAD%clock.so}" != "$LD_PRELOAD" ] && echo 999 '
            '|| echo $COST)us/; '
            '/requests in/d"')
    project.script_study({"run": f"{busy}{tail} '{WRK}'", "metric": "wrk"},
                         measure={"rounds": 8, "design": "lockstep"})
    got = project.run().comparison(section="secondary", metric="p99")
    assert (got["ratio"], got["design"]) == (pytest.approx(0.8), "interleaved")
    assert any(sample.get("p99", 0) > 9e-4 for sample in project.records("sample"))


@pytest.mark.parametrize("run, metric", [
    (f"sed s/1.42ms/${{COST}}ms/ '{DATA}/tools/wrk_fixed.stdout'", "wrk"),
    (f"sed 's/= 0.342 ms/= '$COST' ms\\nrate limit schedule lag: avg 1 ms/' "
     f"'{DATA}/tools/pgbench_S.stdout'", "pgbench"),
    (f"oha() {{ sed s/0.0083/$COST/ '{DATA}/tools/oha.stdout'; }}; oha -q 100", "oha"),
])
def test_under_a_fixed_rate_latency_is_judged(project, run, metric):
    result = project.script_study({"run": run, "metric": metric}).run("--rounds", 4)
    got = result.comparison(metric="latency")
    assert (got["ratio"], got["verdict"]) == (pytest.approx(0.8), "better")
    assert result.notes("fixed-rate") and all(c["better"] == "lower"
                                              for c in result.json["secondary"])
    own = "tps" if metric == "pgbench" else "requests"
    assert "a setting" in project.run("--judge", own, status=2).err


def test_cpu_time_and_memory(project):
    result = with_loop(project, judge=["peak_memory", "cpu_time"]).run()
    assert judged(result) == ["cpu_time", "peak_memory"]
    assert result.comparison(metric="peak_memory")["verdict"] == "worse"
    assert result.comparison(section="secondary", metric="time")


def test_instructions_need_no_hardware(project):
    result = with_loop(project, judge=["instructions", "time"]).run("--rounds", 3)
    got = result.comparison(metric="instructions")
    assert got["ratio"] == pytest.approx(4, rel=0.05) and got["verdict"] == "worse"
    assert sorted(judged(result)) == ["instructions", "time"]
    counted_by_hardware = "instructions" in project.records("warmup")[0]
    assert counted_by_hardware or "cache misses" in result.notes("instructions")
    assert project.buildoff("report", "--format", "json").json["comparisons"] == result.json[
        "comparisons"]


def test_ready_made_commands_can_be_judged_too(project):
    loop = "i=0; while [ $i -lt %d ]; do i=$((i+1)); done"
    result = project.time(loop % 1000, loop % 3000, "--judge", "instructions")
    assert result.comparison(metric="instructions")["ratio"] == pytest.approx(3, rel=0.1)


def test_a_servers_own_costs(project):
    project.serve(variants={"a": {"flags": "-DWORK=100000"}, "b": {"flags": "-DWORK=400000"}},
                  run="ab -n 4 http://127.0.0.1:$PORT/",
                  judge=["instructions", "server_cpu_per_operation", "peak_memory"])
    result = project.run()
    assert result.comparison(metric="instructions")["ratio"] == pytest.approx(4, rel=0.1)
    assert result.comparison(metric="peak_memory")["value"] < 4e6
    assert result.comparison(metric="server_cpu_per_operation")


@pytest.mark.parametrize("workload, advice, built", [
    ({"run": "true", "judge": ["p98"]}, "buildoff.yaml:", False),
    ({"run": "echo cost 1", "metric": COST, "judge": ["p99"]}, "load generator", False),
    ({"run": "true", "judge": ["server_cpu_per_operation"]}, "no 'server'", False),
    ({**REPLAY, "server": {"start": "true"}, "judge": ["cpu_time"]}, "server_cpu_per_op", False),
    ({"run": "true", "metric": "catch2", "judge": ["instructions"]}, "how often", False),
    ({"run": f"cat '{DATA}/tools/wrk.stdout'", "metric": "wrk", "judge": ["p99"]}, "--latency",
     True),
])
def test_a_metric_that_the_run_cannot_give_says_how_to_get_it(project, workload, advice, built):
    result = project.script_study(workload).run(status=2)
    assert advice in result.err and bool(result.built) == built
