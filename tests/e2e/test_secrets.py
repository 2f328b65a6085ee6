"""What is made to be sent holds no secret."""
import json

from harness import COST, DATA

PASSWORD = "made-up-pw"
FORMATS = ["text", "markdown", "html", "json", "csv", "gobench", "bmf"]


def test_a_typed_password_is_in_no_report_log_or_store(project):
    project.with_c_program().study(
        {"a": {"env": {"PGPASSWORD": PASSWORD}}, "b": {"flags": f"-DPASSWORD={PASSWORD}"},
         "c": {"env": {"FAIL": "1", "DB_TOKEN": "$FROM_CI"}}},
        {"params": {"url": [f"pg://me:{PASSWORD}@127.0.0.1/db"]}, "metric": COST,
         "run": f'echo {PASSWORD} "$DB_TOKEN"; [ -z "$FAIL" ] && ./prog --password=postgres'})
    options = {"status": 3, "env": {"FROM_CI": "t0ken-from-ci"}}
    results = [project.run(**options), project.buildoff("run", "--dry-run", env=options["env"]),
               project.buildoff("report", "--list"),
               *(project.buildoff("report", "--format", form, status=3) for form in FORMATS)]
    for text in project.store.read_text(), *(result.out + result.err for result in results):
        assert PASSWORD not in text and "=postgres" not in text and "t0ken" not in text
    assert results[0].json["workloads"][0]["run"].endswith("./prog --password=MASKED")
    rounds = len(project.records("round"))
    assert project.run(**options).comparison()["n"] == 2 and len(project.records("round")) == rounds


def test_a_password_in_a_released_store_or_a_timed_command_is_masked(project):
    records = [json.loads(line) for line in (DATA / "stores/version-1-gate.jsonl").open()]
    for record in (r for r in records if "study" in r):
        record["study"] = record["study"].replace("./prog", f"PGPASSWORD={PASSWORD} ./prog")
    project.write({"old.jsonl": "\n".join(map(json.dumps, records))})
    assert "PGPASSWORD=MASKED" in project.buildoff("report", "old.jsonl").out
    for form in FORMATS:
        old = project.buildoff("report", "old.jsonl", "--format", form)
        timed = project.buildoff("time", "--rounds", 2, "--format", form, "true",
                                 f"true redis://:{PASSWORD}@127.0.0.1")
        assert PASSWORD not in old.out + timed.out + timed.err
