"""The user's repository is only read, and what git says of it is heeded."""
import os
import shlex

import pytest

from harness import BUILDOFF, COST, Project

# Each would wreck the checkout that it found.
WRECK = "git reset -q --hard; git clean -qfd; git checkout -q --detach"
STATE = "find . -type f ! -path './.buildoff/*' -printf '%p %T@ ' -exec md5sum {} ';' | sort"


@pytest.mark.parametrize("name", ["project", "with:colon"])
@pytest.mark.parametrize("in_git", [True, False])
def test_no_command_finds_the_users_repository(project, name, in_git):
    """A source that git ignores has no repository in its copy, so git searches on upward."""
    project = Project(project.path / name, ["env", f"TMPDIR={project.path}"])
    Project(project.path / "src").with_c_program()
    project.write({".gitignore": "" if in_git else "src\n"})
    everywhere = "; ".join(f"(cd {place}; {WRECK}; env -i sh -c '{WRECK}')" for place in
                           ['"$BUILD"', '"$BUILD/.."', '"$PREFIX"', '"${DATA-.}"']) + "; true"
    project.study({"a": {"pgo": True}}, {"setup": everywhere, "prepare": everywhere,
                                         "run": f"{everywhere}; ./prog", "metric": COST},
                  source="src", configure=everywhere, check=everywhere,
                  build="make && touch .keep && echo '*' >.gitignore").commit()
    project.write({"buildoff.yaml": (project.path / "buildoff.yaml").read_text() + "\n",
                   "untracked": "mine"})
    before = project.shell(STATE)
    assert project.run().value("a") == 100
    assert project.shell(STATE) == before


@pytest.mark.parametrize("loss", ["true", "rm -r .buildoff/sources",
                                  "rm .buildoff/sources/git-packs/*.idx"])
def test_copies_share_their_stored_files_and_each_restores_its_own(project, loss):
    project.with_c_program().study(
        build="git fsck && rm main.c work.c && git reset -q --hard && make").commit()
    assert project.run().value("a") == 100
    project.shell(f"{loss}; sed -i 's/COST 100/COST 80/' work.c")
    assert project.run().value("a") == 80
    packs = [path.stat().st_ino for path in project.path.glob(".buildoff/builds/*/git/**/*.pack")]
    assert len(packs) == 2 and (packs[0] == packs[1]) == ("-r" not in loss)


def test_a_hooks_variables_reach_no_command(project):
    main = Project(project.path / "main").with_c_program()
    main.study(build="git init -q dep && git -C dep add -A && git -C dep checkout -qb x && make",
               workload={"run": "! env | grep -E '^GIT_(DIR|INDEX|WORK)' && ./prog",
                         "metric": COST}).commit()
    main.git("worktree add -qb topic ../topic")
    main.write({".git/hooks/pre-commit": f"#!/bin/sh\n{shlex.quote(BUILDOFF)} compare HEAD >../log"
                f" && {shlex.quote(BUILDOFF)} time --rounds 1 'test -z \"${{GIT_DIR-}}\"'"})
    topic = Project(project.path / "topic")
    topic.shell("sed -i 's/COST 100/COST 80/' work.c")
    topic.git("commit -qam faster")
    assert topic.git("status --short --branch") == "## topic"
    assert "-20.0%" in (project.path / "log").read_text()


@pytest.mark.parametrize("damage, said", [
    ("chown -R nobody .", "safe.directory"), ("echo nonsense >.git/index", "index"),
    ("rm -r .git; echo 'gitdir: /gone' >.git", "/gone"),
    ("git init -q src/inner; chown -R nobody src/inner", "safe.directory")])
def test_a_checkout_that_git_refuses_is_neither_copied_nor_packed(project, damage, said):
    if "chown" in damage and os.geteuid():
        pytest.skip("needs root, to give the checkout away")
    Project(project.path / "src").with_c_program()
    project.write({".gitignore": ".env\n", ".env": "made up"}).study(
        source="." if "/gone" in damage else "src").commit()
    project.shell(damage)
    result = project.run(status=3, env={"GIT_CONFIG_GLOBAL": "/dev/null"})
    assert said in result.variant("a")["error"] and result.built == []
    assert said in project.buildoff("pack", status=2, env={"GIT_CONFIG_GLOBAL": "/dev/null"}).err
    assert not list(project.path.glob("*.tar.gz"))
