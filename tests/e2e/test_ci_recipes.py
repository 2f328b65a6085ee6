"""The recipes in examples/ci: their scripts, and the pipelines that GitLab would make."""
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from harness import BUILDOFF, COST, ENVIRONMENT, ROOT, Project
from test_compare import ERRATIC, compare, edited

GITHUB, GITLAB = (yaml.safe_load((ROOT / f"examples/ci/{service}.yml").read_text())
                  for service in ("github", "gitlab"))
OUTCOMES = [(100, 0, "Gate passed"), (120, 1, "Gate failed")]


def recipe_script(service):
    if service == "gitlab":
        return GITLAB["speed"]["script"][0]
    return next(step["run"] for step in GITHUB["jobs"]["speed"]["steps"]
                if step.get("name") == "Compare")


def run_script(clone, script, variables, status):
    """The variables of a CI service that runs these tests stay out."""
    inherited = {k: v for k, v in ENVIRONMENT.items() if not k.startswith("CI_")}
    done = subprocess.run(
        ["sh", "-ec", script], cwd=clone.path, capture_output=True, text=True,
        env={**inherited, "PATH": f"{Path(BUILDOFF).parent}:{os.environ['PATH']}", **variables})
    assert done.returncode == status, done.stderr
    return done


@pytest.mark.parametrize("service", ["github", "gitlab"])
@pytest.mark.parametrize("cost, status, opening", OUTCOMES)
def test_a_recipe_gates_a_merge_in_a_shallow_clone(project, service, cost, status, opening):
    base = edited(project, cost).git("rev-parse HEAD")
    project.git("checkout -qb change")
    project.commit()
    project.git("checkout -q main")
    project.git("merge -q --no-ff change")
    clone = Project(project.path / "clone")
    project.git(f"clone -q --depth 2 file://{project.path} clone")
    temporary = project.path.parent
    run_script(clone, recipe_script(service), {
        "BUILDOFF_LIMIT": "2%", "BUILDOFF_BUDGET": "1m", "RUNNER_TEMP": str(temporary),
        "GITHUB_STEP_SUMMARY": str(temporary / "summary"),
        "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}, status)
    report = temporary / "summary" if service == "github" else clone.path / "buildoff-report.html"
    assert opening in report.read_text()
    assert "shallow clone" in compare(clone, "HEAD~5", status=2).err


def branched(project, cost, workload=None):
    """The branch `change` leaves main at a cost of 100, and main then gets twice as fast.
    Returns the commit at which they part."""
    fork_point = edited(project, cost, workload).git("rev-parse HEAD")
    project.git("checkout -qb change")
    project.commit()
    project.git("checkout -q main")
    project.write({"main.c": (project.path / "main.c").read_text().replace(
        "work(argc)", "work(argc) / 2")}).commit()
    return fork_point


def checked_out(origin, branch, options=""):
    """As a runner leaves it: one branch fetched, and HEAD detached."""
    clone = Project(origin.path.parent / "clone")
    clone.git(f"clone -q --single-branch -b {branch} {options} file://{origin.path} .")
    clone.git("checkout -q --detach")
    return clone


def run_job(clone, name, status=0, **variables):
    job = GITLAB[name]
    return run_script(clone, "\n".join(job["script"]),
                      {**job.get("variables", {}), "CI_DEFAULT_BRANCH": "main", **variables},
                      status)


def compared_with(clone):
    return clone.buildoff("report", "--format", "json").json["variants"][0]["commit"]


@pytest.mark.parametrize("kind", ["branch", "merge request", "merged result"])
@pytest.mark.parametrize("cost, status, opening", OUTCOMES)
def test_gitlab_judges_only_the_change_in_each_kind_of_pipeline(project, kind, cost, status,
                                                                opening):
    base = branched(project, cost)
    variables = {} if kind == "branch" else {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base,
                                             "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ""}
    if kind == "merged result":
        base = variables["CI_MERGE_REQUEST_TARGET_BRANCH_SHA"] = project.git("rev-parse main")
        project.git("checkout -qb merged")
        project.git("merge -q --no-ff change")
    clone = checked_out(project, "merged" if kind == "merged result" else "change")
    run_job(clone, "speed", status, **variables)
    assert opening in (clone.path / GITLAB["speed"]["artifacts"]["paths"][0]).read_text()
    assert compared_with(clone) == base


def test_gitlab_allows_the_status_of_a_gate_that_could_not_tell(project):
    branched(project, 101, {"run": ERRATIC, "metric": COST})
    clone = checked_out(project, "change")
    run_job(clone, "speed", GITLAB["speed"]["allow_failure"]["exit_codes"])
    assert "Gate could not tell" in (clone.path / "buildoff-report.html").read_text()


def test_a_fork_that_is_behind_is_compared_with_the_upstream_project(project):
    branched(project, 100)
    fork = Project(project.path.parent / "fork")
    fork.git(f"clone -q file://{project.path} .")
    fork.git("checkout -qb feature")
    fork.commit()
    fork.git("branch -f main main~1")
    clone = checked_out(fork, "feature")
    run_job(clone, "speed", BUILDOFF_UPSTREAM=f"file://{project.path}")
    assert compared_with(clone) == project.git("rev-parse main")


def test_a_branch_whose_base_cannot_be_found_does_not_pass(project):
    branched(project, 100)
    clone = checked_out(project, "change", "--depth 1")
    assert "No commit in common with main" in run_job(clone, "speed", 2).stderr
    run_job(clone, "speed", 128, CI_DEFAULT_BRANCH="gone")
    assert not clone.store.exists()


def test_the_default_branch_builds_for_the_cache(project):
    branched(project, 100)
    assert ": built in" in run_job(checked_out(project, "main"), "speed-cache").stderr


# A model of how GitLab's manual says that pipelines are made. It knows only what is used here.

def holds(condition, variables):
    def value(word):
        assert re.fullmatch(r'\$\w+|"\w*"', word), word
        return variables.get(word[1:]) if word[0] == "$" else word[1:-1]

    def term(left, operator=None, right=None):
        if not operator:
            return bool(value(left))
        return (value(left) == value(right)) == {"==": True, "!=": False}[operator]

    return all(term(*text.split()) for text in condition.split("&&"))


def rules_admit(rules, variables):
    """The first rule that matches decides."""
    for rule in rules:
        assert set(rule) <= {"if", "when"}, rule
        if "if" not in rule or holds(rule["if"], variables):
            return rule.get("when") != "never"
    return False


def jobs_of(config, variables):
    """The jobs of the pipeline with these variables. There are none if it is not made."""
    workflow = config.get("workflow", {}).get("rules")
    if workflow and not rules_admit(workflow, variables):
        return set()
    ref = ("branches" if "CI_COMMIT_BRANCH" in variables else
           "tags" if "CI_COMMIT_TAG" in variables else "merge_requests")
    stages = {}
    for name, job in config.items():
        if name.startswith(".") or name in ("workflow", "stages"):
            continue
        job = {"stage": "test", **config.get(job.get("extends"), {}), **job}
        assert job["stage"] in [".pre", *config.get("stages", ["build", "test", "deploy"]), ".post"]
        # A job that says nothing joins a merge request pipeline only under workflow:rules.
        only = job.get("only", [ref] if workflow else ["branches", "tags"])
        if rules_admit(job["rules"], variables) if "rules" in job else ref in only:
            stages[name] = job["stage"]
    return set(stages) if set(stages.values()) - {".pre", ".post"} else set()


def pipelines(config, event):
    made = {kind: jobs_of(config, {"CI_DEFAULT_BRANCH": "main", "CI_PIPELINE_SOURCE": "push",
                                   "CI_COMMIT_REF_PROTECTED": "false", **variables})
            for kind, variables in EVENTS[event].items()}
    return {kind: jobs for kind, jobs in made.items() if jobs}


def checked(made):
    """What "Pipelines must succeed" looks at."""
    return made.get("merge request") or made.get("branch", set())


OPEN = {"CI_OPEN_MERGE_REQUESTS": "group/project!1"}
REQUEST = {"CI_PIPELINE_SOURCE": "merge_request_event", **OPEN}
CHANGE, MAIN = {"CI_COMMIT_BRANCH": "change"}, {"CI_COMMIT_BRANCH": "main"}
PROTECTED = {"CI_COMMIT_REF_PROTECTED": "true"}
# For each event, the pipelines that GitLab tries to make.
CHANGES = {
    "push, then open a request": {"branch": CHANGE, "merge request": REQUEST},
    "push to an open request": {"branch": {**CHANGE, **OPEN}, "merge request": REQUEST},
    "push with no request": {"branch": CHANGE},
    "run by hand": {"branch": {**CHANGE, **OPEN, "CI_PIPELINE_SOURCE": "web"}},
}
OTHER_EVENTS = {
    "push to main": {"branch": {**MAIN, **PROTECTED}},
    "push to an unprotected main": {"branch": MAIN},
    "push to a protected branch": {"branch": {"CI_COMMIT_BRANCH": "stable", **PROTECTED}},
    "schedule": {"branch": {**MAIN, **PROTECTED, "CI_PIPELINE_SOURCE": "schedule"}},
    "tag": {"tag": {"CI_COMMIT_TAG": "v1"}},
}
EVENTS = {**CHANGES, **OTHER_EVENTS}

IF_REQUEST = {"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'}
IF_BRANCH = {"if": "$CI_COMMIT_BRANCH"}
IF_MAIN = {"if": "$CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH"}
PROJECTS = {
    "no rules": {"test": {}},
    "only branches": {"test": {"only": ["branches"]}},
    "rules for branches": {"test": {"rules": [IF_BRANCH]}},
    "own stages": {"stages": ["check"], "test": {"stage": "check"}, "notify": {"stage": ".post"}},
    "only merge requests": {"test": {"only": ["merge_requests"]}},
    "rules for merge requests": {"test": {"rules": [IF_REQUEST, IF_MAIN]}},
    "both kinds at once": {"test": {}, "lint": {"rules": [IF_REQUEST]}},
    "only releases": {"release": {"only": ["tags"]}},
    "workflow for branches": {"workflow": {"rules": [IF_BRANCH]}, "test": {}},
    "workflow for merge requests": {"workflow": {"rules": [IF_REQUEST, IF_MAIN]}, "test": {}},
    "workflow that switches": {"test": {}, "workflow": {"rules": [
        IF_REQUEST, {"if": "$CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS", "when": "never"},
        IF_BRANCH]}},
    "workflow that allows all": {"workflow": {"rules": [{"when": "always"}]},
                                 "test": {"rules": [IF_BRANCH]}},
}


@pytest.mark.parametrize("name", PROJECTS)
def test_the_gitlab_recipe_changes_no_pipeline_but_by_its_own_jobs(name):
    own = PROJECTS[name]
    for event in EVENTS:
        before, after = pipelines(own, event), pipelines({**own, **GITLAB}, event)
        assert {kind: jobs - set(GITLAB) for kind, jobs in after.items()} == before, event
        assert checked(after) - set(GITLAB) == checked(before), event


@pytest.mark.parametrize("name", PROJECTS)
def test_the_gate_is_in_whichever_pipeline_gitlab_checks(name):
    config = {**PROJECTS[name], **GITLAB}
    for event in CHANGES:
        jobs = checked(pipelines(config, event))
        assert not jobs or jobs & set(GITLAB) == {"speed"}, event
    for event in OTHER_EVENTS:
        assert not any("speed" in jobs for jobs in pipelines(config, event).values()), event
    jobs = checked(pipelines(config, "push to main"))
    assert not jobs or "speed-cache" in jobs


def test_the_gitlab_recipe_sets_nothing_for_the_whole_file():
    """A key such as workflow, stages or default would clash with the project's own."""
    assert set(GITLAB) == {".buildoff", "speed", "speed-cache"}


@pytest.mark.parametrize("name", ["no rules", "only branches", "rules for branches",
                                  "workflow that allows all"])
def test_in_an_ordinary_stage_the_gate_would_displace_the_tests(name):
    config = {**PROJECTS[name], **GITLAB}
    assert checked(pipelines(config, "push to an open request")) == {"test", "speed"}
    config["speed"] = {**config["speed"], "stage": "test"}
    assert checked(pipelines(config, "push to an open request")) == {"speed"}
