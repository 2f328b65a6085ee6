"""Packed studies, and the results files that come back."""
import io
import json
import shutil
import tarfile

import pytest

from harness import COST, TWO, Project


def results_of(project, name, cost, **keys):
    """The same study on a machine where b costs `cost`."""
    project.write({"../cost": f"{cost}\n"}).script_study(
        {"run": f'[ $V = a ] && echo cost 100 || echo cost $(cat "{project.path.parent}/cost")',
         "metric": COST}, **keys).run("--rounds", 5, "--work", f"../{name}")
    path = project.path.parent / name / "results.jsonl"
    records = [json.loads(line) for line in path.read_text().splitlines()]
    for record in records:
        record.get("machine", {}).update(host=name, cpu=f"<{name}> CPU")
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def report(project, *arguments, **options):
    return project.buildoff("report", "--format", "json", *arguments, **options)


def test_a_stranger_runs_a_pack_and_the_results_combine(project):
    project.with_c_program().commit()
    project.write({".gitignore": "secret\n", "secret": "x", "../input.txt": "1\n"})
    project.study({"a": {"ref": "HEAD"}, "b": TWO["b"]},
                  {"run": "./prog", "input": "../input.txt", "metric": COST}).run()
    project.buildoff("pack", "-o", "../sent.tar.gz")
    top = project.path.parent
    assert not [name for name in tarfile.open(top / "sent.tar.gz").getnames()
                if "secret" in name or ".git/" in name or ".buildoff/" in name]
    shutil.copy(project.store, top / "mine.jsonl")
    shutil.rmtree(project.path)
    (top / "input.txt").unlink()
    stranger = Project(project.path)
    assert stranger.run("../sent.tar.gz").value("b") == 80
    both = report(stranger, "../mine.jsonl", "sent/.buildoff/results.jsonl").json
    assert len(both["hosts"]) == len({c["host"] for c in both["comparisons"]}) == 2


def test_hosts_that_really_differ_are_named_and_never_pooled(project):
    files = [results_of(project, name, cost) for name, cost in [("x86", 80), ("power", 120)]]
    result = report(project, *files)
    assert {c["host"]: c["verdict"] for c in result.json["comparisons"]} == {
        "x86": "better", "power": "worse"}
    assert "a gain on one host is a loss on another" in result.json["answer"]
    assert "-20.0% on x86" in result.notes("hosts-differ")
    assert "&lt;power&gt; CPU" in project.buildoff("report", *files, "--format", "html").out
    for form in ("text", "markdown", "csv", "gobench", "bmf"):
        assert "power" in project.buildoff("report", *files, "--format", form).out
    project.buildoff("report", *files, "--fail-if-slower", "5%", status=1)
    project.buildoff("report", *files, "--fail-if-slower", "5%", "--host", "x86")


def test_a_file_given_twice_counts_once(project):
    first, second = results_of(project, "one", 80), results_of(project, "two", 80)
    copy = shutil.copy(first, project.path / "copy.jsonl")
    result = report(project, first, second, copy, first)
    assert [c["n"] for c in result.json["comparisons"]] == [5, 5] and "count once" in result.err
    assert result.json["across_hosts"][0]["agreement"] == "agree"


def test_different_studies_are_not_combined_silently(project):
    files = results_of(project, "one", 80), results_of(project, "two", 80, configure="true")
    assert "different studies" in report(project, *files, status=2).err
    assert report(project, *files, "--force").notes("different-studies")


def test_reading_results_runs_nothing(project):
    marker = project.path.parent / "ran"
    path = results_of(project, "one", 80, configure=f"touch {marker}")
    marker.unlink()
    assert report(project, path).comparison()["n"] == 5 and not marker.exists()


@pytest.mark.parametrize("as_pack", [False, True])
@pytest.mark.parametrize("way", ["dots", "absolute", "symlink", "relative symlink", "hard link"])
def test_an_archive_cannot_write_outside_its_folder(project, way, as_pack):
    outside = project.path.parent / "outside"
    Project(outside).write({"kept": "kept"})
    up = "../" * 20 + str(outside)
    members = {"dots": [(f"top/{up}/kept", None, "")], "absolute": [(f"{outside}/kept", None, "")],
               "symlink": [("top/link", tarfile.SYMTYPE, str(outside)), ("top/link/new", None, "")],
               "relative symlink": [("top/link", tarfile.SYMTYPE, up), ("top/link/new", None, "")],
               "hard link": [("top/link", tarfile.LNKTYPE, f"{up}/kept"), ("top/link", None, "")]}
    with tarfile.open(project.path / "odd.tar.gz", "w:gz") as archive:
        for name, kind, target in members[way]:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind or tarfile.REGTYPE, target
            archive.addfile(member, io.BytesIO())
    project.script_study({"run": "true"}, source="odd.tar.gz")
    assert project.start("run", *(["odd.tar.gz"] if as_pack else [])).wait() in (0, 2, 3)
    assert [(path.name, path.read_text()) for path in outside.iterdir()] == [("kept", "kept")]
