"""What was released keeps working: its stores, options, study keys, statuses and JSON members."""
import json

import pytest

import release
from harness import DATA, ROOT

PINNED = json.loads(release.PINNED.read_text())
# Sentences may be reworded, and the report names the buildoff that wrote it.
PROSE = {"answer", "message", "buildoff"}


def corrected(now, then):
    """The members of a comparison that the changelog says are given otherwise."""
    if "baseline_value" not in then:
        return set()
    members = {"baseline_value", "value"} if now["design"] == "lockstep" else set()
    if now["doubt"] == "slow-runs":
        assert now["low"] <= then["low"] + 1e-9 and now["high"] >= then["high"] - 1e-9
        members |= {"low", "high", "verdict"}
    return members


def assert_holds(now, then, place=""):
    if isinstance(then, dict):
        for key in then.keys() - PROSE - corrected(now, then):
            assert_holds(now[key], then[key], f"{place}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, (new, old) in enumerate(zip(now, then)):
            assert_holds(new, old, f"{place}[{index}]")
    else:
        assert now == (pytest.approx(then, rel=1e-9) if isinstance(then, float) else then), place


@pytest.mark.parametrize("name", ["lockstep", "sweep", "tune", "hosts", "sliced-server", "suite",
                                  "gate", "history", "guarded-tune"])
def test_a_released_store_gives_the_released_figures(project, name):
    store = release.STORES / f"version-1-{name}.jsonl"
    result = release.stored_report(project, name)
    assert result.err.count("\n") == (name == "gate")
    assert_holds(result.json, json.loads(store.with_suffix(".json").read_text()))


def test_a_run_adds_to_a_released_store_and_leaves_its_lines_alone(project):
    before = (release.STORES / "version-1-hosts.jsonl").read_text()
    project.with_c_program().study().write({".buildoff/results.jsonl": before}).run()
    assert project.store.read_text().startswith(before)
    assert project.buildoff("report", "--format", "json").value("a") == 100


def test_every_released_option_is_there(project):
    options = release.options(project)
    for command, released in PINNED["options"].items():
        assert set(released) <= set(options[command]), command


def test_every_released_study_key_is_there(project):
    schema = json.loads((ROOT / "data/study.schema.json").read_text())
    assert set(PINNED["study keys"]) <= set(release.study_keys(schema))
    project.write({"buildoff.yaml": (DATA / "fuzz/study/every-key.yaml").read_text()}).commit()
    project.buildoff("run", "--dry-run", "--variant", "fast")


def test_exit_statuses_mean_what_they_did(project):
    assert release.statuses(project) == PINNED["statuses"]


def test_every_released_json_member_is_there_with_its_type(project):
    for command, report in release.reports(project).items():
        now = release.members(report)
        typed = {member.partition(":")[0] for member in now if ":" in member}
        # What is unknown is null, and so has no type.
        missing = [member for member in PINNED["members"][command]
                   if member not in now
                   and (":" not in member or member.partition(":")[0] in typed)]
        assert not missing, command
