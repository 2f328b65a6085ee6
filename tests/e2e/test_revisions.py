"""A revision is what `git checkout` would give."""
import shutil

import pytest

from harness import COST, Project
from test_rebuilding import compiled

SIZE = {"run": "echo cost $(cat data | wc -c)", "metric": COST}


def values(project, *revisions, **options):
    result = project.buildoff("compare", *revisions, "--format", "json", **options)
    return [measurement["value"] for measurement in result.json["measurements"]]


def error_of_baseline(project, *revisions):
    result = project.buildoff("compare", *revisions, "--format", "json", status=3)
    return result.json["variants"][0]["error"]


@pytest.mark.parametrize("source", [".", "deep/src"])
@pytest.mark.parametrize("attributes, size", [("data text eol=crlf", 6), ("data filter=twice", 8)])
def test_each_revision_has_its_own_attributes_and_filters(project, source, attributes, size):
    project.study(workload=SIZE, build="true", source=source).write({
        f"{source}/data": "a\nb\n", "tools/twice": "#!/bin/sh\nsed p\n"}).commit()
    project.git("config filter.twice.smudge tools/twice")
    project.write({".gitattributes": attributes}).commit()
    assert values(project, "HEAD~1", "HEAD") == [4, size]
    project.git("checkout -q HEAD~1")
    assert values(project, "main", "HEAD") == [size, 4]


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_a_revision_has_the_content_of_its_large_files(project):
    project.study(workload=SIZE, build="true").commit()
    project.git("lfs install --local")
    project.git("lfs track data")
    for size in (1000, 2000):
        project.write({"data": "x" * size}).commit()
    assert "oid sha256" in project.git("show HEAD:data")
    assert values(project, "HEAD~1", "HEAD") == [1000, 2000]


def test_links_lead_to_the_revisions_own_files(project):
    project.study(workload={"run": "echo cost $(cat one lib/two three four | wc -c)",
                            "metric": COST}, build="true", source="src")
    project.write({"one": "1", "common/two": "22", "src/own": "333", "../outside": "4444"})
    project.shell("ln -s ../one src/one; ln -s ../common src/lib; ln -s $PWD/src/own src/three; "
                  "ln -s ../../outside src/four")
    project.commit()
    project.write({"one": "1" * 101, "common/two": "2" * 1002, "src/own": "3" * 10003})
    assert values(project, "HEAD") == [10, 11110]


def test_a_submodule_is_found_after_it_has_moved(project):
    Project(project.path.parent / "inner").write({"data": "12345"}).commit()
    project.study(workload={**SIZE, "run": "echo cost $(cat */data | wc -c)"}, build="true")
    project.commit()
    project.git("submodule -q add --name other/name ../inner old")
    project.commit()
    project.git("mv old new")
    project.commit()
    assert values(project, "HEAD~1", "HEAD") == [5, 5]


@pytest.mark.parametrize("pattern", ["gen/deep/data", "./gen", "g*/*/d*"])
def test_kept_files_reach_every_revision(project, pattern):
    project.write({".gitignore": "gen\n", "gen/deep/data": "123", "own": "4"})
    project.study(workload={**SIZE, "run": "echo cost $(cat gen/deep/data own | wc -c)"},
                  build="true", keep=[pattern, "own"]).commit()
    project.write({"own": "45"}).commit()
    assert values(project, "HEAD~1") == [4, 5]
    project.write({"gen/deep/data": "123456"})
    assert values(project, "HEAD~1", "--host", "local") == [7, 8]


@pytest.mark.parametrize("needs", ["cc -include local.h -c work.c", "make local.h", "cd made"])
def test_an_ignored_file_that_a_build_looked_for_is_named(project, needs):
    project.with_c_program().write({".gitignore": "local.h\nmade\nother.h\n*.o\n", "local.h": "",
                                    "made/file": "", "other.h": ""})
    project.study(build=f"{needs} && make").commit()
    name = "made" if "made" in needs else "local.h"
    for error in project.run(status=3).variant("a")["error"], error_of_baseline(project, "HEAD"):
        assert f"looked for {name}, which git ignores" in error and "other.h" not in error


def test_an_empty_submodule_is_named_only_where_the_build_looked_into_it(project):
    Project(project.path.parent / "inner").write({"cost.h": ""}).commit()
    project.with_c_program().study(build="cc -include lib/cost.h main.c work.c -o prog").commit()
    project.git("submodule -q add ../inner lib")
    project.git("submodule -q add ../inner unused")
    project.commit()
    project.git("clone -q . ../clone")
    clone = Project(project.path.parent / "clone")
    for error in clone.run(status=3).variant("a")["error"], error_of_baseline(clone, "HEAD"):
        assert "submodule lib is empty" in error and "unused" not in error


ASKING = """
    test -d .git && git submodule update --init && git diff --quiet HEAD
    asked="$(git describe --dirty) $(git describe --tags --long --match 'v[0-9]*')"
    asked="$asked $(git rev-parse HEAD) $(git log -1 --format=%ct) $(git rev-list --count HEAD)"
    echo "#define VERSION \\"$asked\\"" | tee version.h >>"$VERSIONS"
    for file in $(git ls-files '*.c'); do cc -include version.h -c $file; done; cc *.o -o prog
"""


def test_a_build_that_asks_git_gets_one_version_and_its_own_files(project):
    project.with_c_program().write({"ask.sh": ASKING, "data": "1"}).study(
        build=f"VERSIONS={project.path.parent}/versions sh -e ask.sh",
        workload={"prepare": "echo >>data && git reset -q --hard",
                  "run": "[ $(wc -c <data) = 1 ] && ./prog", "metric": COST})
    project.commit()
    project.git("tag -am old v1.9")
    project.git("tag -am new v1.10")
    project.git("tag nightly")
    project.git("mv work.c moved.c")
    project.write({"data": "2"}).commit()
    project.git("tag -am later v2")
    project.write({"untracked.c": ""})
    project.buildoff("compare", "v1.10")
    versions = (project.path.parent / "versions").read_text().splitlines()
    assert len(versions) == 2 == versions.count(versions[0]) and '"v1.10 v1.10-0-g' in versions[0]
    old, new = (variant["binaries"] for variant in project.records("variant"))
    assert old == new != {}
    assert compiled(project) == (4, 1)
    assert project.buildoff("compare", "v2").built == ["v2", "working-tree"]
    assert project.buildoff("compare", "v2", "--host", "local").status == 0


def test_the_copy_picks_the_tags_that_the_checkout_does(project):
    questions = ["describe --abbrev=0", "describe --abbrev=0 --tags", "branch --list main",
                 "describe --abbrev=0 --tags --match 'v2.*'",
                 "describe --abbrev=0 --tags --exclude '*-rc*'"]
    ask = "; ".join(f"git {question}" for question in questions)
    project.with_c_program().study(build=f"{{ {ask}; }} >$STUDY/../answers && make")
    for tag in ("-am one v1", "v2.0", "v3.0", "v3.1-rc1"):
        project.write({"data": tag}).commit()
        project.git(f"tag {tag}")
    project.run()
    assert (project.path.parent / "answers").read_text().split() == project.shell(ask).split()


def test_a_new_tag_or_commit_leaves_a_build_alone_that_does_not_ask_git(project):
    project.with_c_program().study().commit()
    project.run()
    project.commit()
    project.git("tag v1")
    assert project.run().built == []


def test_what_configure_learns_from_git_is_never_stale(project):
    project.study(configure="git ls-files '*.txt' >list", build="true",
                  workload={**SIZE, "run": "echo cost $(wc -l <list)"})
    project.write({"a.txt": ""}).commit()
    assert project.run().value("a") == 1
    assert project.write({"b.txt": ""}).run().value("a") == 2
