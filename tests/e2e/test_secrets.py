"""What is made to be sent holds no secret."""
import json
import re
import shutil
import subprocess
import tarfile

from harness import COST, DATA, Project
from test_export import build, export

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


def exported_text(project):
    return "".join(path.read_text(errors="replace")
                   for path in (project.path.parent / "shipped here").rglob("*") if path.is_file())


def test_an_export_asks_for_variables_and_passwords(project):
    outside = {"DBPASS": "value-of-dbpass", "EXTRA": "77001", "COPIES": "1"}
    project.with_c_program().study(
        {"b": {"pgo": True, "env": {"PGPASSWORD": "$DBPASS", "HALF": "$((EXTRA / 7))"},
               "flags": "-DCOST=$((HALF+1)) -DOTHER=$EXTRA"}},
        {"run": f'echo "$PGPASSWORD" pg://u:{PASSWORD}@h >>"$BUILD/../seen" && ./prog',
         "copies": "$COPIES", "metric": COST})
    assert project.run(env=outside).value("b") == 11001
    project.buildoff("export", "b", "--to", "../shipped here", env=outside)
    text = exported_text(project)
    assert not [secret for secret in (PASSWORD, "value-of", "77001", "11000") if secret in text]
    fresh = shutil.copytree(project.path, project.path.parent / "fresh",
                            ignore=shutil.ignore_patterns(".buildoff"))
    assert "set the variable DBPASS" in build(fresh, status=1, EXTRA="1")
    other = {"DBPASS": "it's other", "EXTRA": "70"}
    frozen = shutil.copytree(fresh, fresh.parent / "frozen")
    build(frozen, FROZEN_PROFILE="1", **other)
    assert subprocess.check_output([frozen / "prog"]) == b"cost 11\n"
    (fresh / "main.c").write_text((fresh / "main.c").read_text() + "\n")
    assert "set the variable BUILDOFF_PASSWORD" in build(fresh, status=1, COPIES="2", **other)
    build(fresh, BUILDOFF_PASSWORD="new", COPIES="2", **other)
    assert (fresh.parent / "seen").read_text() == "it's other pg://u:new@h\n" * 2


def test_an_export_carries_only_what_was_read(project):
    project.with_c_program().write({
        ".env": "x", "in-1.txt": "1", "in-2.txt": "2", "set/read": "", "set/unread": "",
        "by-check": "", "empty/unread": "", "../.netrc": "x", "../beside": ""})
    project.study({"b": {"pgo": True}}, {
        "params": {"n": [1]}, "metric": COST,
        "run": "cat $STUDY/in-$n.txt $STUDY/../beside && ./prog && cd $STUDY/set && cat read",
        "setup": f"cd $STUDY/empty && ls $STUDY; cat {project.path.parent}/.netrc; true"},
        check="cat $STUDY/by-check")
    fresh, _ = export(project)
    files = fresh.parent / "shipped here/files"
    assert sorted(str(path.relative_to(files)) for path in files.rglob("*") if path.is_file()) == [
        "beside", "project/in-1.txt", "project/set/read"]
    (fresh / "main.c").write_text((fresh / "main.c").read_text() + "\n")
    assert "training anew" in build(fresh)


def packed_text(project):
    with tarfile.open(project.path.parent / "sent.tar.gz") as pack:
        return b"".join(pack.extractfile(member).read() for member in pack if member.isfile())


def test_a_pack_has_nothing_ignored_and_follows_no_link_out(project):
    secrets = [".env", "in-secret", "data/key", "cache/named", "../home/key", "../home/deep/key"]
    project.write({name: f"secret {name}" for name in secrets})
    project.write({".gitignore": ".env\n*secret\nkey\ncache\nkept\n", "in-1": "first input",
                   "data/set": "data set", "kept": "kept file", "src/a": "the source"})
    project.shell("ln -s ../home/key file; ln -s ../home folder; ln -s $PWD/../home/deep src/deep; "
                  "ln -s .env env; ln -s $PWD/data src/data")
    project.script_study({"params": {"n": [1]}, "run": (
        "cat $STUDY/in-$n $STUDY/.env $STUDY/data/* $STUDY/cache/named $STUDY/folder/key "
        "$STUDY/file $STUDY/kept; ls $STUDY/data $STUDY/cache $STUDY/folder")},
        source="src", keep=["kept"]).commit()
    said = project.buildoff("pack", "-o", "../sent.tar.gz").err
    text = packed_text(project)
    assert b"secret ." not in text and not re.search(rb"secret \w", text)
    assert all(part in text for part in (b"first input", b"data set", b"kept file", b"the source"))
    assert "left out .env" in said and "left out the link folder" in said
    project.shell("cd .. && tar -xf sent.tar.gz && test -f buildoff-study/files/src/data/set")
    assert all((project.path / name).read_text() == f"secret {name}" for name in secrets)


def test_a_pack_asks_for_a_typed_password(project):
    project.script_study({"run": f"PGPASSWORD={PASSWORD} printenv PGPASSWORD >$STUDY/../seen"})
    study = json.loads((project.path / "buildoff.yaml").read_text())
    study["variants"]["a"]["ref"] = "HEAD"
    project.write({"buildoff.yaml": json.dumps(study)}).commit()
    project.buildoff("pack", "-o", "../sent.tar.gz")
    assert PASSWORD.encode() not in packed_text(project)
    stranger = Project(project.path.parent / "stranger")
    assert "BUILDOFF_PASSWORD" in stranger.run("../sent.tar.gz", status=2).err
    stranger.run("../sent.tar.gz", env={"BUILDOFF_PASSWORD": "their-own"})
    assert (stranger.path / "sent/seen").read_text() == "their-own\n"


def test_files_that_are_sent_lose_the_password_and_get_it_back(project):
    project.with_c_program().write({"server.conf": f"requirepass {PASSWORD}\n",
                                    "show": '#!/bin/sh\ncat "$1" >"$SEEN" # ' + PASSWORD})
    project.shell("chmod +x show")
    project.study({"b": {"pgo": True}}, {"metric": COST, "run": (
        f"$STUDY/show $STUDY/server.conf && ./prog --password {PASSWORD}")})
    seen = project.path.parent / "seen"
    outside = {"SEEN": str(seen)}
    project.buildoff("export", "b", "--to", "../shipped here", env=outside)
    project.buildoff("pack", "-o", "../sent.tar.gz")
    assert PASSWORD not in exported_text(project) and PASSWORD.encode() not in packed_text(project)
    fresh = shutil.copytree(project.path, project.path.parent / "fresh",
                            ignore=shutil.ignore_patterns(".buildoff"))
    (fresh / "main.c").write_text((fresh / "main.c").read_text() + "\n")
    build(fresh, BUILDOFF_PASSWORD="a\\b", **outside)
    assert seen.read_text() == "requirepass a\\b\n"
    Project(project.path.parent / "stranger").run(
        "../sent.tar.gz", env={"BUILDOFF_PASSWORD": "their-own", **outside})
    assert seen.read_text() == "requirepass their-own\n"
