"""A file that the user names is replaced only if it is just as buildoff wrote it."""
import os
import shutil
import subprocess

import pytest

from harness import COST, DATA

STORE = DATA / "stores/version-1.jsonl"
FORMATS = ["text", "markdown", "html", "json", "csv", "gobench", "bmf"]


def report(project, form, name="saved", **options):
    return project.buildoff("report", STORE, "--format", form, "-o", name, **options)


@pytest.mark.parametrize("command", ["run", "report", "pack"])
def test_a_slip_after_o_costs_no_file(project, command):
    project.script_study({"run": "echo cost 1", "metric": COST}).run()
    for name, text in [("Makefile", "all:\n"), ("parse.y", "%%\n"), ("log", "buildoff: hello\n"),
                       ("r.json", '{"format": "buildoff-report", "mine": 1}\n'),
                       ("notes.md", "# Mine\nReported by buildoff 0.1.0 (seal 0123456789ab)\n")]:
        project.write({name: text})
        assert "would be lost" in project.buildoff(command, "-o", name, status=2).err
        assert (project.path / name).read_text() == text


@pytest.mark.parametrize("form", FORMATS)
def test_a_report_is_replaced_until_the_user_adds_to_it(project, form):
    saved = project.path / "saved"
    report(project, "json")
    saved.chmod(0o640)
    report(project, form)
    written = saved.read_text()
    assert written == project.buildoff("report", STORE, "--format", form).out
    assert saved.stat().st_mode & 0o777 == 0o640
    report(project, form)
    for edited in (written + "mine\n", "mine\n" + written, written.replace("default", "mine", 1)):
        saved.write_text(edited)
        report(project, form, status=2)
        assert saved.read_text() == edited
    assert os.listdir(project.path) == ["saved"]


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_page_is_known_in_a_copy(project, form):
    report(project, form)
    shutil.copyfile(project.path / "saved", project.path / "copy")
    report(project, "csv", "copy")
    assert (project.path / "copy").read_text().startswith("host,")


def test_redirections_links_and_empty_files_can_be_written(project):
    project.shell(f"{project.program[0]} report {STORE} --format csv >redirected; : >empty; "
                  "ln -s redirected link")
    for name in "link", "empty":
        report(project, "json", name)
    assert (project.path / "link").is_symlink()
    assert report(project, "json", "/dev/stdout").out == (project.path / "empty").read_text() == (
        project.path / "redirected").read_text()


def test_a_pack_replaces_an_earlier_one(project):
    project.script_study({"run": "true"})
    project.buildoff("pack")
    project.write({"more": "text"}).buildoff("pack")
    assert "files/more" in project.shell("tar -tf buildoff-study.tar.gz")


def patched(project):
    project.with_c_program().write({"p.patch": "--- a/new\n+++ b/new\n@@ -0,0 +1 @@\n+x\n",
                                    "read": "x"})
    return project.study({"a": {}, "b": {"patches": ["p.patch"]}}, build="cat $STUDY/read && make")


def make_unrecorded(ship):
    """As an earlier release left it a day ago."""
    (ship / "exported.txt").unlink()
    rest = (ship / "recipe.sh").read_text().partition("\n")[2]
    (ship / "recipe.sh").write_text(f"# What build.sh builds, and how it trains.\n{rest}")
    subprocess.run(["touch", "-d", "yesterday", *ship.rglob("*")], check=True)


@pytest.mark.parametrize("recorded", [True, False])
def test_a_second_export_replaces_only_the_first(project, recorded):
    ship = project.path.parent / "ship"
    patched(project).buildoff("export", "b", "--to", ship)
    if not recorded:
        make_unrecorded(ship)
    mine = {f"../ship/{name}": "mine" for name in [
        "patches/2-mine.patch", "files/mine", "helper/mine.c", "profile/mine.gcda", "bolt/9.fdata",
        "NOTES"]}
    project.write(mine).study().buildoff("export", "a", "--to", ship)
    assert all((project.path / name).read_text() == "mine" for name in mine)
    assert not (ship / "patches/1-p.patch").exists() and not (ship / "files/read").exists()
    assert "variant='a'" in (ship / "recipe.sh").read_text()


@pytest.mark.parametrize("recorded", [True, False])
def test_an_edited_export_is_not_replaced(project, recorded):
    patched(project).buildoff("export", "b", "--to", "../ship")
    if not recorded:
        make_unrecorded(project.path.parent / "ship")
    project.shell("echo '# mine' >>../ship/build.sh")
    state = "cd ../ship && find . -type f -exec md5sum {} + | sort"
    before = project.shell(state)
    assert "build.sh is not as" in project.buildoff("export", "a", "--to", "../ship", status=2).err
    assert project.shell(state) == before
