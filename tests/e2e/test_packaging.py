"""The manuals, completions and schema against the program's own tables, and the Debian package."""
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import jsonschema
import pytest
import yaml

from harness import BUILDOFF, DATA, ROOT, TWO

BUILD = Path(BUILDOFF).parent
MADE = BUILD / "data"
SCHEMA = json.loads((ROOT / "data/study.schema.json").read_text())


def needs(tool):
    return pytest.mark.skipif(not shutil.which(tool), reason=f"needs {tool}")


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def manual(name):
    done = subprocess.run(["groff", "-man", "-Tascii", "-ww", "-P-cbou", "-rHY=0", MADE / name],
                          capture_output=True, text=True)
    assert not done.stderr
    return done.stdout


def options_by_command():
    names = re.findall(r"^  (\w+) ", output(BUILDOFF, "--help"), re.M)
    return {name: set(re.findall(r"^  (?:-\w, )?(--[\w-]+)",
                                 output(BUILDOFF, name, "--help"), re.M))
            for name in names}


def key_tables():
    """The sets of keys that the parser knows."""
    text = "".join(path.read_text() for path in [*ROOT.glob("src/study/*.c"),
                                                 ROOT / "src/model/settings.c"])
    tables = re.findall(r"const (?:StudyKey|SettingKey) \w+\[\] = \{(.*?)\n\};", text, re.S)
    return sorted(sorted(re.findall(r'^    \{"(\w+)"', table, re.M)) for table in tables)


def schema_tables(node):
    if isinstance(node, dict) and node.get("additionalProperties") is False:
        yield sorted(node["properties"])
    if isinstance(node, (dict, list)):
        for child in node.values() if isinstance(node, dict) else node:
            yield from schema_tables(child)


def test_every_command_has_help_with_an_example_that_parses():
    commands = options_by_command()
    assert {"init", "run", "tune", "doctor"} < set(commands)
    for name in commands:
        example = output(BUILDOFF, name, "--help").split("Example:\n  buildoff ")[1].strip()
        assert output("sh", "-c", f'"$0" {example} --help', BUILDOFF).startswith(
            f"Usage: buildoff {name}")


@needs("groff")
def test_the_manuals_name_every_option_and_key():
    page = manual("buildoff.1")
    for name, options in options_by_command().items():
        assert f"buildoff {name}" in page and all(option in page for option in options)
    words = set(re.findall(r"\w+", manual("buildoff-study.5")))
    assert not {key for table in key_tables() for key in table} - words


def test_bash_completes_every_option():
    for name, options in options_by_command().items():
        assert options == set(output(
            "bash", "-c", '. "$0"; COMP_WORDS=(buildoff $1 --); COMP_CWORD=2; '
            '_buildoff buildoff --; echo "${COMPREPLY[@]}"', MADE / "buildoff", name).split())


@needs("fish")
def test_fish_completes_every_option():
    for name, options in options_by_command().items():
        offered = output("fish", "--no-config", "-c",
                         f"source '{MADE}/buildoff.fish'; complete -C 'buildoff {name} --'")
        assert options == set(re.findall(r"^--[\w-]+", offered, re.M))


@needs("zsh")
def test_zsh_is_given_every_option():
    for name, options in options_by_command().items():
        given = output("zsh", "-fc", '_arguments() { print -rl -- "$@" }; words=(buildoff $1 --); '
                       'CURRENT=3; source $0', MADE / "_buildoff", name)
        assert options == set(re.findall(r"^\*(--[\w-]+)\[", given, re.M))


def test_the_schema_has_the_parsers_keys_and_takes_real_studies():
    assert sorted(schema_tables(SCHEMA)) == key_tables()
    for path in [*ROOT.glob("examples/*/*.yaml"), *DATA.glob("fuzz/study/*")]:
        jsonschema.validate(yaml.safe_load(path.read_text()), SCHEMA)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"build": "make", "workloads": {"w": {"runs": "x"}}}, SCHEMA)


@needs("lintian")
@pytest.mark.skipif(BUILD.name == "build-sanitize", reason="such a build is not for shipping")
def test_the_package_is_clean_and_works_for_an_ordinary_user(project):
    top = project.path.parent
    output(ROOT / "scripts/make-deb", BUILD, top)
    package, = top.glob("*.deb")
    checked = subprocess.run(["lintian", "--fail-on", "error", package],
                             capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout
    output("dpkg-deb", "--extract", package, top / "root")
    project.with_c_program().study({**TWO, "c": {"pgo": True}}).path.chmod(0o777)
    project.program = [top / "root/usr/bin/buildoff"]
    result = project.run("--layouts", "auto", env={"HOME": "/nonexistent"},
                         **({} if os.geteuid() else {"user": "nobody", "extra_groups": []}))
    assert result.variant("c")["pgo"]["executed"] == 2 and result.comparison("b")["layouts"] == 2
