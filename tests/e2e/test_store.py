"""Nothing stored is lost, whatever happens to buildoff."""
import json
import re
import resource
import shutil
import signal

import pytest

from harness import COST, DATA, SLOW, TWO, holding, wait_until
from test_limits import SANITIZED


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_the_same_command_resumes(project, how):
    project.with_c_program().study(TWO, SLOW, measure={"rounds": 12})
    process = project.start("run")
    wait_until(lambda: len(project.records("round")) >= 2)
    process.send_signal(how)
    assert process.wait() == -how
    wait_until(lambda: not project.processes())
    before = project.store.read_bytes()
    result = project.run()
    assert result.built == [] and project.store.read_bytes().startswith(before)
    assert (result.comparison()["n"], result.comparison()["layouts"]) == (12, 12)
    assert len(project.records("series")) == 1


def test_a_build_that_was_killed_is_not_taken_for_finished(project):
    marker = project.path.parent / "marker"
    project.with_c_program().study(
        TWO, build=f"make; if [ ! -e {marker} ]; then touch {marker}; sleep 60; fi")
    process = project.start("run")
    wait_until(marker.exists)
    process.kill()
    process.wait()
    wait_until(lambda: not project.processes())
    assert project.run().built == ["a", "b"]


def test_a_second_buildoff_is_refused(project):
    project.script_study({"run": "sleep 60"})
    first = project.start("run")
    wait_until(lambda: project.records("session"))
    assert "another buildoff" in project.run(status=2).err
    assert "another buildoff" in project.buildoff("clean", status=2).err
    first.terminate()
    first.wait()


def test_a_round_that_was_suspended_is_run_again(project):
    project.script_study({"run": holding(5)}, measure={"rounds": 6, "design": "interleaved"})
    process = project.start("run")
    project.wait_until_held()
    process.send_signal(signal.SIGSTOP)
    process.send_signal(signal.SIGCONT)
    project.release()
    assert process.wait() == 0 and len(project.records("round")) == 6
    assert len(project.records("sample")) == 2 * 7


def test_a_damaged_line_costs_only_itself(project):
    project.script_study({"run": "echo cost $COST", "metric": COST}).run("--rounds", 5)
    lines = project.store.read_text().splitlines()
    damaged = next(i for i, line in enumerate(lines) if '"record":"sample"' in line)
    lines[damaged] = lines[damaged][:30]
    project.store.write_text("\n".join(lines) + '\n{"record":"sam')
    result = project.buildoff("report", "--format", "json")
    assert f"results.jsonl:{damaged + 1}: skipped" in result.err and result.comparison()["n"] == 4
    assert project.run("--rounds", 6).comparison()["n"] == 5


def test_whichever_line_is_damaged_the_report_is_never_wrong(project):
    for cost in 50, 80:
        project.script_study({"run": "echo cost $COST", "metric": COST}, (100, cost)).run()
    lines = project.store.read_text().splitlines()
    last = max(i for i, line in enumerate(lines) if '"record":"session"' in line)
    for i in range(last, len(lines)):
        project.store.write_text("\n".join([*lines[:i], lines[i][:9], *lines[i + 1:]]) + "\n")
        result = project.buildoff("report", "--format", "json")
        assert "skipped a damaged line" in result.err
        assert result.comparison()["ratio"] == pytest.approx(0.8), lines[i]


def test_the_store_says_how_the_samples_were_made(project):
    project.with_c_program().study(TWO).run("--seed", 5)
    session = project.records("session")[0]
    assert session["study"] == (project.path / "buildoff.yaml").read_text()
    assert session["measure"]["seed"] == 5 and session["machine"]["cpus"] > 0
    assert project.records("variant")[0]["compiler"].startswith(("gcc", "clang"))
    assert {"wall_time", "cpu_time", "peak_memory", "context_switches"} <= set(
        project.records("sample")[0])


def test_a_store_of_format_1_opens_whole(project):
    shutil.copy(DATA / "stores/version-1.jsonl", project.path / "results.jsonl")
    result = project.buildoff("report", "results.jsonl", "--format", "json")
    comparison = result.comparison("lto+pgo")
    assert result.err == "" and result.variant("lto+pgo")["pgo"]["executed"] > 0
    assert (comparison["n"], comparison["layouts"], comparison["design"]) == (6, 6, "lockstep")
    assert comparison["ratio"] == pytest.approx(0.488032677923804)


def test_a_store_from_a_newer_buildoff_is_refused_and_left_alone(project):
    text = '{"record":"header","format":"buildoff-results","version":99}\n'
    project.script_study({"run": "true"}).write({".buildoff/results.jsonl": text})
    assert "newer buildoff" in project.run(status=2).err and project.store.read_text() == text


def test_samples_are_not_reused_when_a_script_answers_otherwise(project):
    project.write({"script": "#!/bin/sh\necho cost $N"})
    project.script_study({"run": "./script", "metric": COST})
    assert [project.run(env={"N": n}).value("a") for n in "12"] == [1, 2]


def test_a_number_of_rounds_is_exact_whatever_is_stored(project):
    project.script_study({"run": "true"})
    assert [project.run("--rounds", n).comparison()["n"] for n in (4, 6, 3)] == [4, 6, 3]


def test_a_store_cut_in_its_first_line_is_used(project):
    project.script_study({"run": "true"}).write({".buildoff/results.jsonl": '{"record":"hea'})
    assert "results.jsonl:1: skipped" in project.run().err
    assert len(project.records("header")) == 1
    assert project.buildoff("report", "--format", "json").comparison()["n"] == 2


@pytest.mark.parametrize("change, said", [
    ("cp {0} copy && mv copy {0}", ""), ("rm {0}", "written again"), (": >{0}", "written again"),
    ("sed -i 1s/buildoff-/other-/ {0}", "is now results.jsonl.replaced-1")])
def test_a_store_that_is_replaced_in_mid_run_loses_nothing(project, change, said):
    change = change.format(project.store)
    project.script_study({"metric": COST, "run": (
        f'echo >>"$DATA/n"; if [ "$V$(wc -l <"$DATA/n")" = a4 ]; then {change}; fi; echo cost 1')})
    assert said in project.run("--rounds", 6).err
    result = project.buildoff("report", "--format", "json")
    assert result.err == "" and result.comparison()["n"] == 6
    assert len(list(project.store.parent.glob("results.jsonl.*"))) == ("sed" in change)


@pytest.mark.parametrize("name", ["lockstep", "sweep", "hosts", "sliced-server"])
def test_a_damaged_line_of_a_released_store_costs_no_comparison(project, name):
    store = DATA / f"stores/version-1-{name}.jsonl"
    lines = store.read_text().splitlines()
    whole = json.loads(store.with_suffix(".json").read_text())
    kinds = {json.loads(line)["record"] for line in lines}
    # Releases that wrote no copy of a session wrote none of a series either; see the next test.
    for kind in kinds if "session-copy" in kinds else kinds - {"series"}:
        at = max(i for i, line in enumerate(lines) if json.loads(line)["record"] == kind)
        project.write({"r.jsonl": "\n".join([*lines[:at], lines[at][:9], *lines[at + 1:]])})
        result = project.buildoff("report", "r.jsonl", "--format", "json")
        assert f"r.jsonl:{at + 1}: skipped a damaged line" in result.err
        assert len(result.json["comparisons"]) == len(whole["comparisons"]), kind
        if kind == "series":
            now, then = ([(c["workload"], c["params"], c["ratio"], c["verdict"], c["layouts"])
                          for c in report["comparisons"]] for report in (result.json, whole))
            assert now == then
        for form in "text", "html", "csv", "gobench":
            shown = project.buildoff("report", "r.jsonl", "--format", form).out
            assert not re.search(r"\b(nan|inf)\b", shown, re.I), (kind, form)


def test_a_series_whose_only_definition_is_lost_is_left_out(project):
    text = (DATA / "stores/version-1-tune.jsonl").read_text()
    project.write({"r.jsonl": text.replace('{"record":"series"', '{"record":')})
    assert "whose series is defined on no" in project.buildoff("report", "r.jsonl", status=2).err


def test_a_store_in_utf_16_is_refused_with_a_remedy(project):
    text = (DATA / "stores/version-1.jsonl").read_text()
    (project.path / "r.jsonl").write_bytes(text.encode("utf-16"))
    assert "iconv -f UTF-16" in project.buildoff("report", "r.jsonl", status=2).err


def test_the_cases_of_a_sample_are_compared_apart(project):
    records = [json.loads(line) for line in (DATA / "stores/version-1.jsonl").open()]
    for record in (r for r in records if r["record"] == "sample"):
        record["cases"] = [{"case": "parse", "metric": "value",
                            "value": 2 if record["variant"] == "default" else 3}]
    project.write({"r.jsonl": "\n".join(map(json.dumps, records))})
    result = project.buildoff("report", "r.jsonl", "--format", "json")
    assert result.comparison(case="parse")["ratio"] == pytest.approx(1.5)
    # The run's own value depends on which cases were run, and so gets no verdict.
    assert [c["case"] for c in result.json["comparisons"]] == ["parse"]
    assert re.search(r"^  parse .* \+50.0%", project.buildoff("report", "r.jsonl").out, re.M)


def test_a_study_gets_its_own_results(project):
    project.script_study({"run": "echo cost $COST", "metric": COST}, (100, 50))
    project.shell("mv buildoff.yaml other.yaml; mkdir sub; sed s/50/60/ other.yaml >sub/other.yaml")
    project.script_study({"run": "echo cost $COST", "metric": COST}, (100, 200))
    studies = {"other.yaml": 50, "sub/other.yaml": 60, "buildoff.yaml": 200}
    for study in studies:
        project.run(study, "--work", ".buildoff")
    for number, (study, cost) in enumerate(studies.items(), 1):
        asked = ["report", "--study", study, "--work", ".buildoff", "--format", "json"]
        assert project.buildoff(*asked).value("b") == cost
        assert [run["run"] for run in project.buildoff(*asked, "--list").json["runs"]] == [number]
    assert "no measurements of no.yaml" in project.buildoff("report", "--study", "no.yaml",
                                                            status=2).err
    # As an earlier release wrote it.
    project.shell("""sed -Ei 's/"study_place":"[^"]*"/"x":0/' .buildoff/results.jsonl""")
    for study, cost in studies.items():
        assert project.buildoff("report", "--study", study, "--work", ".buildoff", "--format",
                                "json").value("b") == cost


def test_a_store_of_any_size_is_read_in_bounded_memory(project):
    """Earlier runs of a large suite make it larger than all the memory that buildoff gets."""
    def cap():
        if not SANITIZED:
            resource.setrlimit(resource.RLIMIT_DATA, (40 << 20, 40 << 20))

    project.script_study({"run": "seq 2000 | sed \"s/.*/case& $COST/\"",
                          "metric": {"match": r"^(?<case>\w+) (?<value>\d+)$", "unit": "ms"}})
    project.run("--rounds", 4)
    header, _, run = project.store.read_text().partition("\n")
    series, key = (project.records("series")[0][member] for member in ("series", "key"))
    with project.store.open("a") as store:
        for copy in range(100):
            store.write(run.replace(series, f"{copy:012x}").replace(key, f"{copy:012x}"))
    assert project.store.stat().st_size > 80 << 20
    project.script_study({"run": "echo cost $COST", "metric": COST})
    for rounds in 2, 3:
        assert project.run("--rounds", rounds, preexec_fn=cap).comparison()["n"] == rounds
    assert project.buildoff("report", "--format", "json", preexec_fn=cap).comparison()["n"] == 3
    project.buildoff("clean", preexec_fn=cap)
