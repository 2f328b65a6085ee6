"""buildoff removes or replaces only what it made, and what it made stays within bounds."""
import json
import random
import shutil

import pytest

from every_command import COMMANDS, arguments_of, with_local_ssh
from harness import COST, TWO

PARTS = ["builds", "sources", "configured", "compile-cache", "scratch", "inputs"]
# Names that look like buildoff's, or were, and that it does not need.
ENTRIES = ["release/a.o", "libfoo-1.0.1/a.c", "0123456789ab/done.json", "incoming/x", "unpacked/x",
           "0123456789ab-0123456789ab/x", "abcdef012345/tree/prog", "abcdef012346/record.json",
           "notes", "pack.tar.gz", "baseline", "fedcba987654", "profiler.txt", "tmp/x"]
BESIDE = ["project/sent.incoming/x", "project/out.json.tmp", "project/out.json~", "host/builds/x",
          "project/.buildoff/results.jsonl.replaced-1", "project/.buildoff/results.jsonl.bak",
          "tmp/buildoff-x/y", "host/study/x"]
IN_EXPORT = ["patches/mine.patch", "files/mine", "helper/mine.txt", "bolt/0.fdata", "LICENSE"]
# Names that it needs. A command may refuse to go on then.
NEEDED = ["out.json", "out.patch", "out.tar.gz", "ship/build.sh", "ship/recipe.sh", "sent/x",
          "new/buildoff.yaml", "ship/exported.txt", "ship/.being-exported/x",
          *(f".buildoff/{name}" for name in [
              "tune.jsonl", "history.jsonl", "tuned.json", ".gitignore", "builds/tree",
              "builds/worker/x", "scratch/tune/x", "scratch/history/x", "scratch/explain/x",
              "scratch/pack/x", "scratch/hosts/x", "scratch/profiler/x", "inputs/latest/x",
              "sources/being-copied/x", "sources/git-packs/x",
              "sources/being-unpacked/x", "compile-cache/objects/x",
              "compile-cache/records/x"])]
TEXTS = ["mine\n", '{"mine": 1}\n', "buildoff: mine\n", "a\nb\n"]


def strew(folder, names, dice, mine):
    """Anywhere but within a folder that buildoff has marked as its own."""
    for path in (folder / name for name in names):
        if not path.exists() and not path.is_symlink() and not list(path.parent.glob(".made-by*")):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(mine.setdefault(path, dice.choice(TEXTS)))


@pytest.mark.parametrize("seed", range(4))
def test_no_command_touches_a_users_file(project, seed):
    """With seed 0 nothing is in the way, and every command must work. Files are strewn before each
    command, and so also among those that earlier ones made."""
    dice, mine, top = random.Random(seed), {}, project.path
    project = with_local_ssh(top, "project")
    project.write({".git/info/exclude": "sent*\nout*\nship\n.buildoff\n"})
    project.buildoff("pack", "-o", "../sent.tar.gz", "--work", "../packing")
    mine.update({path: path.read_text() for path in project.path.glob("*") if path.is_file()})
    names = [name for name in COMMANDS if name not in ("doctor", "explain with perf")]
    dice.shuffle(names)
    for name in [*names, "export", "clean"]:
        strew(top, dice.sample(BESIDE, 2), dice, mine)
        strew(project.path / ".buildoff", [f"{dice.choice(PARTS)}/{dice.choice(ENTRIES)}"
                                           for _ in range(12)], dice, mine)
        if (project.path / "ship/build.sh").exists():
            strew(project.path / "ship", IN_EXPORT, dice, mine)
        strew(project.path, dice.sample(NEEDED, seed), dice, mine)
        status = project.start(*arguments_of(name, project)).wait()
        assert {path: path.exists() and path.read_text() for path in mine} == mine, name
        _, read, right = COMMANDS[name]
        assert status in (0, 2, 3) if seed else status == 0, name
        assert status or name == "clean" or read(project) == right, name
    assert not list(project.path.glob(".buildoff/*/*/.made-by*"))


@pytest.mark.parametrize("text", ["mine\n", '{"mine": 1}', '{"record": "mine"}\n'])
def test_a_users_file_with_the_name_of_the_store_is_refused(project, text):
    project.script_study({"run": "true"}).write({".buildoff/results.jsonl": text})
    assert "not a buildoff results file" in project.run(status=2).err
    project.buildoff("clean")
    assert project.store.read_text() == text


def test_the_work_folder_of_a_release_without_marks_is_cleaned(project):
    """Such a release kept a snapshot's files directly in its folder."""
    project.with_c_program().write({"a/b": "", "a.c": ""}).study(TWO, configure="touch x").run()
    project.write({"README": "An edit"}).run()
    project.shell("cd .buildoff && find . -name '.made-by*' -delete && rm -r inputs && "
                  "for s in sources/*; do mv $s/tree t && rmdir $s && mv t $s; done")
    build = next(project.path.glob(".buildoff/builds/" + "?" * 12))
    shutil.copytree(build, build.parent / "my-copy", symlinks=True)
    project.buildoff("clean")
    assert project.shell("cd .buildoff && ls -d * */*").split() == [
        "builds", "builds/my-copy", "results.jsonl"]


def test_old_builds_go_but_the_latest_of_each_variant(project):
    project.script_study({"run": "echo cost $COST", "metric": COST}, configure="touch made").run()
    for job in range(16):
        project.run("--variant", "a", env={"JOB": str(job)})
    built = [json.loads(path.read_text())["variant"]
             for path in project.path.glob(".buildoff/builds/*/done.json")]
    assert sorted(built) == ["a"] * 13 + ["b"]
    assert len(list(project.path.glob(".buildoff/configured/*"))) == 14
