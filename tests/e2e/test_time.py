"""`buildoff time`, as someone who knows hyperfine would use it."""
import pytest


def test_commands_are_compared_and_no_file_is_left(project):
    result = project.time("sleep 0.01", "sleep 0.2", "-r", 6, env={"TMPDIR": str(project.path)})
    assert result.comparison("sleep 0.2", baseline="sleep 0.01")["verdict"] == "worse"
    assert not list(project.path.iterdir())


def test_a_single_command_is_summarised(project):
    result = project.time("true", "--rounds", 4)
    assert result.json["comparisons"] == [] and result.json["measurements"][0]["n"] == 4
    assert "mean" in project.buildoff("time", "true", "--rounds", 4).out


def test_warmup_setup_prepare_and_input(project):
    project.write({"input": "r"}).time("cat >>log", "-w", 3, "--runs=2", "--input", "input",
                                       "-s", "printf s >log", "-p", "printf p >>log")
    assert (project.path / "log").read_text() == "s" + "pr" * 5


def test_the_values_of_a_single_command_are_compared(project):
    result = project.time("echo {n}{x}", "-P", "n", 1, 3, "-D", 2, "-L", "x", r"a,b\,c", "-r", 1)
    assert [v["name"] for v in result.json["variants"]] == [
        "echo 1a", "echo 3a", "echo 1b,c", "echo 3b,c"]


def test_several_commands_are_compared_for_each_value(project):
    result = project.time("test {n} -gt 0", "test $n -lt 3", "-L", "n", "1,2", "-r", 2,
                          "-n", "old", "-n", "new")
    assert [(c["variant"], c["params"]) for c in result.json["comparisons"]] == [
        ("new", {"n": "1"}), ("new", {"n": "2"})]


def test_setups_that_overwrite_each_other_are_refused(project):
    result = project.time("cat built", "-L", "v", "1,2", "-s", "echo {v} >built", status=2)
    assert "overwrite each other" in result.err


def test_a_failing_command_is_reported_beside_the_others(project):
    result = project.time("true", "no-such-program", "true", "-r", 2, status=3)
    assert "could not start" in result.variant("no-such-program")["error"]
    assert result.comparison()["variant"] == "true (2)"


def test_if_one_command_needs_a_shell_all_get_one(project):
    result = project.time("true 2>&1", "no-such-program", "-r", 1, status=3)
    assert "status 127" in result.variant("no-such-program")["error"]


def test_long_commands_still_fit_the_page(project):
    text = project.buildoff("time", "echo " + "a" * 200, "echo " + "b " * 100, "-r", 3).out
    assert max(map(len, text.splitlines())) <= 80 and "[2] is echo b b" in text


@pytest.mark.parametrize("arguments", [[], [""], ["true", "false", "-n", "one"]])
def test_bad_usage(project, arguments):
    assert project.time(*arguments, status=2).out == ""
