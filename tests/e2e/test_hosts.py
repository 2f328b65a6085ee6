"""Studies through a real sshd and a real Slurm cluster, neither of which can see the study."""
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILDOFF, COST, ROOT, SLOW, TWO, Project, wait_until
from test_history import with_submodule

PRIVATE = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]


class Cluster:
    def __init__(self, folder, pid):
        self.folder = folder
        self.prefix = ["nsenter", f"--net=/proc/{pid}/ns/net", "env", f"HOME={folder}/home",
                       f"PATH={folder}/bin:{Path(BUILDOFF).parent}:{os.environ['PATH']}",
                       f"SLURM_CONF={folder}/slurm.conf"]

    def ask(self, *command):
        return subprocess.check_output([*self.prefix, *command], text=True, timeout=60)

    def processes(self, word=b""):
        """Ours that mention the cluster's folder, or work in a host's."""
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                command = (entry / "cmdline").read_bytes()
                ours = f"HOME={self.folder}/home".encode() in (entry / "environ").read_bytes()
            except OSError:
                continue
            if ours and word in command:
                found.append(int(entry.name))
        return found

    def is_idle(self):
        return not self.processes() and not self.ask("squeue", "--noheader")


@pytest.fixture(scope="module")
def cluster():
    missing = [tool for tool in ("sshd", "slurmctld", "munged", "ip") if not shutil.which(tool)]
    if missing:
        pytest.skip(f"{missing[0]} is missing; 'scripts/install-packages extra' installs it")
    if os.geteuid() or subprocess.run([*PRIVATE, "true"], capture_output=True).returncode:
        pytest.skip("a private network namespace needs root")
    folder = Path(tempfile.mkdtemp(prefix="buildoff-cluster-")).resolve()
    folder.chmod(0o755)
    Project(folder).write(
        {"bin/ssh": f'#!/bin/sh\nexec {shutil.which("ssh")} -F {folder}/ssh.conf "$@"\n'})
    with subprocess.Popen([*PRIVATE, ROOT / "tests/e2e/cluster.sh", folder], text=True,
                          env={"PATH": f"{Path(BUILDOFF).parent}:{os.environ['PATH']}"},
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as daemons:
        assert daemons.stdout.readline() == "ready\n", [
            log.read_text()[-500:] for log in folder.glob("*.log")]
        yield Cluster(folder, daemons.pid)
    shutil.rmtree(folder)


@pytest.fixture
def near(cluster):
    folder = Path(tempfile.mkdtemp(dir=cluster.folder / "near"))
    yield Project(folder / "project", cluster.prefix).with_c_program()
    wait_until(cluster.is_idle, seconds=40)


def counts(result):
    return {(c["host"], c["workload"]): c["n"] for c in result.json["comparisons"]}


def test_all_that_a_study_needs_is_sent_as_plain_text(near, cluster):
    value = "-it's \"a\" $b; c"
    near.commit()
    near.write({"../far away/p.patch": "--- a/work.c\n+++ b/work.c\n@@ -2 +2 @@\n"
                                       "-#define COST 100\n+#define COST 80\n",
                "run.sh": f"#!/bin/sh\n[ ${{#1}} = {len(value)} ] && ./prog\n"})
    near.study({"a": {"ref": "HEAD"}, "b": {"patches": ["../far away/p.patch"], "pgo": True}},
               {"run": "$STUDY/run.sh $word", "params": {"word": [value]}, "metric": COST})
    work = cluster.folder / "-it's a \"work\" $folder"
    result = near.run("--host", "ssh:box", "--host", "slurm:one", "--host", "local", "--rounds", 3,
                      "--host-work", work, "--partition", "main", "--time-limit", 5)
    assert {c["host"]: round(c["ratio"], 6) for c in result.json["comparisons"]} == {
        "ssh:box": 0.8, "slurm:one": 0.8, os.uname().nodename: 0.8}
    assert result.json["across_hosts"][0]["agreement"] == "agree"
    assert result.json["across_hosts"][0]["params"] == {"word": value}
    assert len(list(work.glob("*/work/results.jsonl"))) == 2
    assert "ssh:box: b: built in" in result.err and "gcc" in near.buildoff("report").out


def test_workloads_are_spread_over_like_nodes(near):
    near.study(TWO, workloads={name: {"run": "./prog", "metric": COST} for name in "xyz"})
    result = near.run("--host", "slurm:like", "--nodes", 2)
    assert counts(result) == {("slurm:like", name): 2 for name in "xyz"}
    assert len({sample["origin"] for sample in near.records("sample")}) == 2


NARROWING = ["SLURM_EXACT=1", "SLURM_EXCLUSIVE=", "SRUN_CPUS_PER_TASK=1", "SLURM_CPUS_PER_TASK=1",
             "SLURM_CPU_BIND=map_cpu:0", "SLURM_HINT=nomultithread"]
ALLOCATION = ["salloc", "--quiet", "--nodes=2", "--exclusive"]


@pytest.mark.parametrize("around", [[], ALLOCATION], ids=["alone", "allocated"])
@pytest.mark.parametrize("variables", [[], NARROWING], ids=["plain", "narrowed"])
def test_a_workload_has_all_cpus_of_its_node(near, around, variables):
    near.program[-1:-1] = [*around, "env", "-uOMP_NUM_THREADS", "-uOMP_THREAD_LIMIT", *variables]
    near.script_study({"run": "echo cost $(nproc)", "metric": COST}, costs=[1])
    # More, if the tests themselves are bound to some of the machine's.
    assert near.run("--host", "slurm:two").value("a") >= len(os.sched_getaffinity(0))


def test_workers_in_an_allocation_do_not_share_a_node(near, cluster):
    seen = Path(tempfile.mkdtemp(dir=cluster.folder))
    meet = (f"touch {seen}/$(printenv SLURM_STEP_ID)-$(printenv SLURMD_NODENAME); "
            f"until [ $(ls {seen} | wc -l) = 2 ]; do sleep 0.1; done; ./prog")
    near.program[-1:-1] = ALLOCATION
    near.study(workloads={name: {"run": meet, "metric": COST} for name in "xy"})
    near.run("--host", "slurm:like", "--nodes", 2)
    assert {path.name.split("-")[1] for path in seen.iterdir()} == {"n1", "n2"}


@pytest.mark.parametrize("host,victim", [
    ("ssh:box", b"/ssh\0-F"), ("ssh:box", b"buildoff\0worker\0"), ("ssh:box", b"\0run\0"),
    ("slurm:two", b"srun\0"), ("slurm:two", b"\0run\0")])
def test_a_kill_loses_nothing_and_the_same_command_resumes(near, cluster, host, victim):
    near.study(TWO, SLOW, measure={"rounds": 20, "layouts": 1})
    process = near.start("run", "--host", host)
    wait_until(lambda: len(near.records("round")) >= 2)
    # srun has a child of the same name, which ends the job if its parent dies.
    os.kill(min(cluster.processes(victim)), signal.SIGKILL)
    assert process.wait(timeout=60) in (3, -signal.SIGKILL)
    wait_until(cluster.is_idle, seconds=40)
    before = near.store.read_bytes()
    result = near.run("--host", host)
    assert near.store.read_bytes().startswith(before) and counts(result) == {(host, "w"): 20}
    samples = [(s["series"], s["round"], s["variant"]) for s in near.records("sample")]
    assert len(set(samples)) == len(samples) and "built in" not in result.err


def test_a_host_that_fails_costs_only_its_own_work(near):
    result = near.study(TWO).run("--host", "ssh:down", "--host", "slurm:none", "--host", "ssh:box",
                                 status=3)
    assert counts(result) == {("ssh:box", "w"): 2}
    assert "Connection refused" in result.notes("host-failed")
    assert "Invalid feature" in result.notes("host-failed")


@pytest.mark.parametrize("script,said", [
    (None, "not installed"),
    ("echo \"there is no command 'worker'\" >&2; exit 2", "too old"),
    ('echo; echo \'{"record":"hello","protocol":99,"buildoff":"9.9"}\'; cat', "9.9 is too new")])
def test_a_missing_or_other_buildoff_is_named(near, cluster, script, said):
    program = Path(tempfile.mkdtemp(dir=cluster.folder)) / "it's $here"
    if script:
        Project(program.parent).write({program.name: f"#!/bin/sh\n{script}\n"})
    assert said in near.study().run("--host", "ssh:box", "--host-program", program, status=3).err


@pytest.mark.parametrize("host", ["ssh:-oProxyCommand=x", "ssh:a b", "ssh:a'b", "ssh:", "box"])
def test_an_odd_host_is_refused_before_anything_starts(project, host):
    project.with_c_program().study().write({"../bin/ssh": "#!/bin/sh\nexit 1\n"})
    project.run("--host", host, status=2,
                env={"PATH": f"{project.path.parent}/bin:{os.environ['PATH']}"})
    assert not project.store.exists()


def test_revisions_are_compared_and_searched_where_there_is_no_repository(near):
    for name in ("work.c", "Makefile"):
        (near.path / name).unlink()
    commit = with_submodule(near)
    for arguments in (["bisect", "start", "HEAD"], ["history", "start..HEAD"]):
        result = near.buildoff(*arguments, "--host", "ssh:box", "--host", "local",
                               "--format", "json")
        assert [(s["host"], s["candidates"]) for s in result.json["steps"]] == [
            ("ssh:box", [commit]), (os.uname().nodename, [commit])]
    assert ": built in" not in result.err
    near.write({"a.c": "int a(void) { return 110; }"})
    result = near.buildoff("compare", "start", "--host", "ssh:box", "--fail-if-slower", "5%",
                           "--format", "json", status=1)
    assert result.comparison()["ratio"] == pytest.approx(2)
    assert [(v["commit"], v["dirty"]) for v in result.json["variants"]] == [
        (near.git("rev-parse start^0"), False), (near.git("rev-parse HEAD"), True)]
