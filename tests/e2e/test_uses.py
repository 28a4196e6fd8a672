"""`fleetc uses`: who asks for a label, and who lands on a pool."""

import json

import pytest

from history import workflow

FLEET = """\
pool big { max = 4, os = linux, labels = [h100, gpu] }
pool small { max = 2, os = linux, labels = [l4, gpu] }
pool idle { max = 1, os = windows }
audit workflows
"""
JOBS = {
    "sweep": f"runs-on: H100, strategy: {{ matrix: {{ n: {list(range(64))} }} }}",
    "any-gpu": "runs-on: [self-hosted, gpu]",
    "lint": "runs-on: ubuntu-latest",
}


@pytest.fixture
def project(repo):
    repo.write("main.fleet", FLEET)
    repo.write(".github/workflows/ci.yml", workflow(**JOBS))
    return repo


def uses(repo, *arguments):
    return json.loads(repo.run("uses", *arguments, "--format", "json").stdout)


def ids(repo, label):
    found = uses(repo, label)
    return [job["job"] for job in found["jobs"]], [job["job"] for job in found["unchecked"]]


def test_a_label_is_asked_for_and_a_pool_is_landed_on(project):
    assert ids(project, "h100") == (["sweep"], [])
    assert ids(project, "big") == (["any-gpu", "sweep"], [])
    assert ids(project, "l4") == ids(project, "idle") == ([], [])
    [job] = uses(project, "h100")["jobs"]
    assert (job["file"], job["line"], job["at_once"], job["runners"], job["waves"]) == (".github/workflows/ci.yml", 3, 64, 4, 16)
    assert "64 at once, 4 runners, 16 waves" in project.run("uses", "h100").stdout
    assert "| `ci.yml` | `sweep` | `H100` | 64 at once, 4 runners, 16 waves |" in project.run("uses", "h100", "--format", "markdown").stdout


def test_unchecked_jobs_stand_apart_and_only_where_they_might_land(project):
    jobs = {
        "free": "runs-on: '${{ vars.RUNNER }}'",
        "hopper": "runs-on: 'h${{ vars.MODEL }}'",
        "remote": "uses: acme/shared/.github/workflows/build.yml@main",
    }
    project.write(".github/workflows/more.yml", workflow(**jobs))
    assert ids(project, "h100") == (["sweep"], ["free", "hopper", "remote"])
    assert ids(project, "small") == (["any-gpu"], ["free", "remote"])
    rows = {pool["name"]: (pool["jobs"], pool["unchecked"]) for pool in uses(project)["pools"]}
    assert rows == {"big": (2, 3), "small": (1, 2), "idle": (0, 2)}
    assert "nothing reaches" not in project.run("uses").stdout


def test_every_pool_has_a_row(project):
    rows = {pool["name"]: (pool["runners"], pool["jobs"], pool["widest"] and pool["widest"]["job"]) for pool in uses(project)["pools"]}
    assert rows == {"big": (4, 2, "sweep"), "small": (2, 1, "any-gpu"), "idle": (1, 0, None)}
    assert project.run("uses").stdout.endswith("Pools that nothing reaches\n  Pool  Runners\n  idle        1\n")


def test_what_was_not_read_is_never_taken_for_unused(project):
    project.write("main.fleet", FLEET + "repository acme/app")
    assert uses(project)["unread"] == [{"repository": "acme/app", "ref": None, "workflow": None}]
    assert "nothing reaches" not in project.run("uses").stdout and "acme/app" in project.run("uses", "idle").stdout
    project.write("main.fleet", FLEET.replace("audit workflows", ""))
    text = project.run("uses").stdout
    assert "No workflow was read" in text and "nothing reaches" not in text


def test_declared_jobs_and_master_configs_are_users_too(repo):
    repo.write("main.fleet", "pool gpu { nodes = gpu_[0-1] }\njob j { runs-on = gpu, parallel = 2 }\naudit inferencemax { configs = m.yaml }")
    repo.write("m.yaml", "dsr1: { runner: gpu_1 }")
    assert [(job["kind"], job["job"], job["runners"]) for job in uses(repo, "gpu")["jobs"]] == [("job", "j", 2), ("config", "dsr1", 1)]


def test_a_label_that_is_gone_or_drained_still_has_its_users(project):
    project.write("main.fleet", FLEET.replace("h100", "h200"))
    assert (ids(project, "h100"), uses(project, "h100")["offered"]) == ((["sweep"], []), False)
    project.write("main.fleet", FLEET + "drain big { pool = true, reason = r }")
    assert [(job["job"], job["runners"]) for job in uses(project, "big")["jobs"]] == [("any-gpu", 2), ("sweep", 0)]
    assert "The fleet has no label or pool `smal`. Did you mean `small`?" in project.run("uses", "smal").stdout


def test_the_fleet_may_be_named_and_must_compile(project):
    project.write("big/main.fleet", "pool other { max = 1 }")
    assert uses(project, "big")["pool"] == "big"
    assert [pool["name"] for pool in uses(project, "big/")["pools"]] == ["other"]
    assert uses(project, "other", "big")["pool"] == "other"
    project.write("main.fleet", "pool {")
    result = project.run("uses", expect=1)
    assert "error[syntax]" in result.stderr and result.stdout == ""
