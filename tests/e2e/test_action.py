"""The GitHub action, the workflows that use it, and the pre-commit hooks."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
import yaml

from action_harness import ACTION, PROGRAM, Job, Server
from harness import FLEETC, ROOT
from history import History, history_fixture  # noqa: F401

EXAMPLES = ROOT / "examples" / "ci"
FLEET = "pool gpu { nodes = gpu_[0-3] }\nlabel one { nodes = gpu_0 }\njob j { runs-on = one }\n"


def drained(node):
    return f"{FLEET}drain {node} {{ reason = repair }}\n"


def workflow(label):
    return f"on: push\njobs:\n  test:\n    runs-on: {label}\n    steps: [{{run: make}}]\n"


@pytest.fixture
def job(history, tmp_path, tool):
    tool("curl")
    server = Server(tmp_path / "server")
    history.commit({"main.fleet": FLEET})
    yield Job(tmp_path / "job", server, history)
    server.http.shutdown()


@pytest.mark.parametrize("depth", [None, 1, 2], ids=["no checkout", "base not fetched", "base fetched"])
def test_a_pull_request_is_annotated_and_summarised_with_no_input(job, history, depth):
    job.server.release("v1")
    history.commit({"main.fleet": drained("gpu_0")})
    if depth:
        job.check_out(depth)
    assert job.run() == 1
    assert re.search(r"^::error file=main.fleet,line=3,.*title=job-unroutable::", job.log, re.MULTILINE)
    assert "| `gpu` | 4 → 3 |" in job.summary
    assert (job.builds(), job.installed) == (0, ["fleetc"])


def test_a_healthy_change_passes(job, history):
    job.server.release("v1")
    history.commit({"main.fleet": drained("gpu_1")})
    assert job.run() == 0
    assert "::" not in job.log and "gpu_1" in job.summary


def test_a_push_is_compared_with_the_commit_before_it(job, history):
    job.server.release("v1")
    before = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=history.path, text=True).strip()
    history.commit({"main.fleet": drained("gpu_1")})
    history.commit({"main.fleet": drained("gpu_[1-2]")})
    assert job.run(event="push", base=before) == 0
    assert "| `gpu` | 4 → 2 |" in job.summary
    for event, base in [("push", "0" * 40), ("schedule", "")]:
        assert (job.run(event=event, base=base), job.summary) == (0, "")


def test_a_base_that_cannot_be_fetched_costs_only_the_summary(job, history):
    job.server.release("v1")
    history.commit({"main.fleet": drained("gpu_1")})
    job.check_out(1)
    subprocess.run(["git", "remote", "remove", "origin"], cwd=job.workspace, check=True)
    assert (job.run(), job.summary) == (0, "")
    assert "::warning title=fleetc::There is no summary" in job.log


@pytest.mark.parametrize("damage", ["other program", "no entry", "no sums"])
def test_a_program_that_cannot_be_verified_is_never_run(job, damage):
    release = job.server.release("v1")
    if damage == "other program":
        (release / PROGRAM).write_text("#!/bin/sh\necho it ran\n")
    elif damage == "no entry":
        (release / "SHA256SUMS").write_text("")
    else:
        (release / "SHA256SUMS").unlink()
    assert job.run() == 1
    assert "::error title=fleetc::The release" in job.log and "it ran" not in job.log
    assert (job.builds(), job.installed) == (0, [])


def test_a_ref_without_a_release_is_built_once_for_each_source(job, history):
    job.server.release("v1")
    history.commit({"main.fleet": drained("gpu_0")})
    assert [(job.run(ref="main"), job.builds()) for _ in range(2)] == [(1, 1), (1, 1)]
    assert "job-unroutable" in job.log
    (job.source / "new.cpp").write_text("")
    assert (job.run(ref="main"), job.builds()) == (1, 2)


def test_inputs_are_data(job, history):
    job.server.release("v1")
    folder = "-x $(touch ran) `touch ran`; 'a\""
    history.commit({f"{folder}/main.fleet": FLEET + "drain gpu_1 { reason = r, until = 2020-01-01 }\n"})
    assert job.run(entry=folder) == 0
    assert job.run(entry=folder, strict="True") == 1 and "title=overdue" in job.log
    assert job.run(strict="yes; touch ran") == 1 and "strict must be true or false" in job.log
    assert job.run(history="$(touch ran)") == 2
    assert not list(job.folder.rglob("ran"))
    assert not any("${{" in step.get("run", "") for step in ACTION["runs"]["steps"])


def test_the_runner_list_and_the_history_reach_the_check(job, history):
    job.server.release("v1")
    record = {"id": 1, "run_id": 1, "name": "test", "status": "completed", "conclusion": "success", "labels": ["gone"],
              "created_at": "2026-01-01T00:00:00Z", "started_at": "2026-01-01T00:00:01Z",
              "completed_at": "2026-01-01T00:01:00Z", "runner_id": 7, "runner_name": "old_0"}  # fmt: skip
    history.commit({"runners.json": '{"total_count": 0, "runners": []}', "week 1.json": json.dumps(record)})
    assert job.run(runners="runners.json") == 1 and "title=runner-unregistered" in job.log
    assert job.run(history="\r\nweek 1.json\r\n") == 0 and "`gone`" in job.log


def test_the_organisations_clones_show_a_release_branch(job, history, tmp_path):
    job.server.release("v1")
    history.commit({"main.fleet": FLEET + "repository acme/engine { refs = [main, release/*] }\nrepository acme/docs\n"})
    for name in ("engine", "docs"):
        other = History(tmp_path / "host" / "acme" / name, "--initial-branch=main")
        other.git("config", "uploadpack.allowFilter", "true")
        other.commit({".github/workflows/ci.yml": workflow("old-gpu"), "src/big.bin": "x"})
        other.git("branch", "release/1.0")
        other.commit({".github/workflows/ci.yml": workflow("gpu")})
    clone, use = yaml.safe_load((EXAMPLES / "organisation.yml").read_text())["jobs"]["fleet"]["steps"]
    environment = {"PATH": os.environ["PATH"], "RUNNER_TEMP": tmp_path, "GITHUB_SERVER_URL": (tmp_path / "host").as_uri()}
    subprocess.run(["bash", "-e", "-c", clone["run"]], env=environment | clone["env"], check=True)
    assert not (tmp_path / "checkouts/acme/engine/src").exists()

    assert job.run(checkouts=use["with"]["checkouts"].replace("${{ runner.temp }}", str(tmp_path))) == 1
    [error] = re.findall(r"^::error .*", job.log, re.MULTILINE)
    assert all(part in error for part in ("file=main.fleet", "old-gpu", "acme/engine", "release/1.0"))
    assert job.run(checkouts=f"acme/docs={tmp_path}/checkouts/acme/docs") == 0


def test_actionlint_passes_the_workflows_and_the_steps_of_the_action(repo, tool):
    repo.write("action.yml", (ROOT / "action.yml").read_text())
    for file in [*EXAMPLES.glob("*.yml"), *(ROOT / ".github/workflows").iterdir()]:
        # As a local action, its inputs and its own metadata are checked too.
        repo.write(f".github/workflows/{file.name}", re.sub(r"OWNER/fleetc@\S+", "./", file.read_text()))
    # actionlint does not read a composite action's steps, so it gets them as a job.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    as_job = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"a": {"runs-on": "ubuntu-latest", "steps": ACTION["runs"]["steps"]}}}
    repo.write(".github/workflows/steps.yml", yaml.safe_dump(as_job))
    result = subprocess.run([tool("actionlint")], cwd=repo.path, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_the_page_shows_the_examples():
    shown = re.findall(r"^```yaml\n(.*?)^```", (ROOT / "docs/ci.md").read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    assert shown == [(EXAMPLES / name).read_text() for name in ("fleet.yml", "pre-commit-config.yaml")]


def test_pre_commit_runs_the_hooks_from_a_git_url(history, tool, tmp_path):
    hooks = History(tmp_path / "hooks")
    hooks.commit({".pre-commit-hooks.yaml": (ROOT / ".pre-commit-hooks.yaml").read_text()})
    config = yaml.safe_load((EXAMPLES / "pre-commit-config.yaml").read_text())
    hooks.git("tag", config["repos"][0]["rev"])
    config["repos"][0]["repo"] = hooks.path.as_uri()
    path = f"{Path(FLEETC).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "PRE_COMMIT_HOME": str(tmp_path / "cache")}

    def run(fleet):
        history.commit({".pre-commit-config.yaml": yaml.safe_dump(config), "main.fleet": fleet})
        command = [tool("pre-commit"), "run", "--all-files"]
        output = subprocess.run(command, cwd=history.path, env=environment, capture_output=True, text=True).stdout
        return re.findall(r"Passed|Failed", output)

    assert run("pool a { max = 1 }\n") == ["Passed", "Passed"]
    assert run("pool a {max=1}\n") == ["Failed", "Passed"]
    assert run("job j { runs-on = [a] }\n") == ["Passed", "Failed"]
