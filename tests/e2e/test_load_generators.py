"""Recorded output of the real programs, replayed with exit status 0."""
import pytest

from harness import DATA

RECORDS = DATA / "tools"
# Only `stats` reads what a timer such as GNU time prints, so no `metric:` names one.
FAILED = sorted(path.stem for path in RECORDS.glob("*_fail*.cmd")
                if not path.stem.startswith("timer_"))
OLD_PGBENCH = """\
number of transactions actually processed: 100/100
latency average: 0,500 ms
tps = 1800,25 (including connections establishing)
tps = 2000,125 (excluding connections establishing)
"""


def replay(project, name, status=0):
    generator = name.split("_")[0].replace("redis", "redis-benchmark")
    streams = [f"cat '{path}' >&{fd}" for fd, suffix in ((1, "stdout"), (2, "stderr"))
               if (path := RECORDS / f"{name}.{suffix}").exists()]
    project.script_study({"run": "; ".join(streams), "metric": generator}, costs=[1])
    return project.run("--rounds", 1, status=status)


@pytest.mark.parametrize("name, rate, latency_ms", [
    ("ab", 2572.52, 0.777),
    ("pgbench_C", 330.519511, 3.026),
    ("pgbench_S", 5849.092999, 0.342),
    ("pgbench_S_P", 19743.444056, 0.101),
    ("pgbench_f", 12.023373, 83.171),
    ("pgbench_multi", 5579.111805, 0.179),
    ("pgbench_tpcb_r", 2033.615667, 0.983),
    ("redis_csv", 2 / (1 / 65502.18 + 1 / 63965.88), 0.038),
    ("redis_default", 2 / (1 / 49916.80 + 1 / 62240.66), 0.0455),
    ("redis_q", 2 / (1 / 64239.83 + 1 / 61855.67), 0.043),
    ("sysbench_cpu", 3563.22, 0.28),
    ("sysbench_oltp", 3086.67, 0.65),
    ("wrk", 9151.56, 0.22113),
    ("wrk_latency", 10035.33, 0.19935),
])
def test_the_result_is_read(project, name, rate, latency_ms):
    result = replay(project, name)
    assert result.value("a") == pytest.approx(rate)
    assert project.records("sample")[0]["latency"] == pytest.approx(latency_ms / 1000)
    assert bool(result.notes("several-results")) == name.startswith("redis")


def test_percentiles_are_of_the_requests_of_all_copies_and_tests(project):
    """Most requests of the two tests took 0.047 ms. The mean of their medians is 0.051 ms."""
    project.script_study({"run": f"cat '{RECORDS}/redis_default.stdout'", "copies": 2,
                          "metric": "redis-benchmark", "judge": ["p99.9"]}, costs=[1])
    project.run("--rounds", 1)
    sample = project.records("sample")[0]
    assert sum(count for count in sample["latency_histogram"] if count > 0) == 2 * 60000
    assert sample["p50"] == pytest.approx(0.047e-3, rel=0.01)
    assert 0.263e-3 < sample["p99.9"] < 0.303e-3


@pytest.mark.parametrize("name", FAILED)
def test_a_failure_is_invalid_whatever_the_exit_status(project, name):
    assert "reported failures" in replay(project, name, status=3).variant("a")["error"]


def test_old_pgbench_with_decimal_commas(project):
    project.write({"log": OLD_PGBENCH}).script_study({"run": "cat log", "metric": "pgbench"})
    assert project.run().value("a") == 2000.125


@pytest.mark.parametrize("run, cause", [("echo tps", "no result"), ("cat log log", "2 results")])
def test_anything_but_one_result_is_an_error(project, run, cause):
    project.write({"log": OLD_PGBENCH}).script_study({"run": run, "metric": "pgbench"})
    assert cause in project.run(status=3).variant("a")["error"]
