"""The recipes in examples/ci."""
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from harness import BUILDOFF, ENVIRONMENT, ROOT, Project
from test_compare import compare, edited


def recipe_script(service):
    recipe = yaml.safe_load((ROOT / f"examples/ci/{service}.yml").read_text())
    if service == "gitlab":
        return recipe["speed"]["script"][0]
    return next(step["run"] for step in recipe["jobs"]["speed"]["steps"]
                if step.get("name") == "Compare")


@pytest.mark.parametrize("service", ["github", "gitlab"])
@pytest.mark.parametrize("cost, status, opening",
                         [(100, 0, "Gate passed"), (120, 1, "Gate failed")])
def test_a_recipe_gates_a_merge_in_a_shallow_clone(project, service, cost, status, opening):
    base = edited(project, cost).git("rev-parse HEAD")
    project.git("checkout -qb change")
    project.commit()
    project.git("checkout -q main")
    project.git("merge -q --no-ff change")
    clone = Project(project.path / "clone")
    project.git(f"clone -q --depth 2 file://{project.path} clone")
    temporary = project.path.parent
    done = subprocess.run(
        ["sh", "-ec", recipe_script(service)], cwd=clone.path, capture_output=True,
        env={**ENVIRONMENT, "PATH": f"{Path(BUILDOFF).parent}:{os.environ['PATH']}",
             "BUILDOFF_LIMIT": "2%", "BUILDOFF_BUDGET": "1m", "RUNNER_TEMP": str(temporary),
             "GITHUB_STEP_SUMMARY": str(temporary / "summary"),
             "CI_MERGE_REQUEST_DIFF_BASE_SHA": base})
    assert done.returncode == status, done.stderr
    report = temporary / "summary" if service == "github" else clone.path / "buildoff-report.html"
    assert opening in report.read_text()
    assert "shallow clone" in compare(clone, "HEAD~5", status=2).err
