"""Runs that see only a part of an organisation, of a clone or of a fleet's cost must not speak for the whole."""

import json
import re

import pytest

from history import History, history_fixture, workflow  # noqa: F401
from job_records import record, set_up

CI = ".github/workflows/ci.yml"
CENTRAL = """\
pool cpu { max = 4 }
pool gpu { max = 4 }
repository acme/*
assume vars.GPU { values = [gpu] }
allow label-unknown { subjects = [old], reason = r }
"""


def codes(repo, *arguments):
    return sorted((d["severity"], d["code"]) for d in repo.findings("check", *arguments))


@pytest.mark.parametrize("flags", ["--checkout acme/app=all/acme/app", "--repository acme/infra"])
def test_one_user_is_not_blamed_for_what_serves_the_others(repo, flags):
    repo.write("main.fleet", CENTRAL)
    repo.write(f"all/acme/app/{CI}", workflow(test="runs-on: cpu"))
    assert codes(repo, *flags.split()) == [("note", "assume-unused")]
    assert codes(repo, "--checkouts", "all") == [("note", "label-unused"), ("warning", "allow-unused"), ("warning", "assume-unused")]


def test_a_waiver_for_the_supplied_repository_is_still_judged(repo):
    repo.write("main.fleet", "pool cpu {}\nrepository acme/*\nallow label-unknown { subjects = old, repositories = acme/app, reason = r }")
    repo.write(f"app/{CI}", workflow(test="runs-on: cpu"))
    assert codes(repo, "--checkout", "acme/app=app") == [("warning", "allow-unused")]


def test_an_offered_assumption_leaves_other_repositories_unchecked(repo):
    fleet = "pool cpu {}\nrepository acme/*\n"
    repo.write("main.fleet", fleet)
    for name in ("app", "lib"):
        repo.write(f"all/acme/{name}/{CI}", workflow(test="runs-on: '${{ inputs.r }}'").replace("push", "{workflow_dispatch: {inputs: {r: {}}}}"))

    def notes():
        return {d["repository"]: d for d in repo.findings("check", "--checkouts", "all") if d["code"] == "not-checked"}

    [line] = re.findall("`(assume .*?)`", notes()["acme/app"]["help"])
    repo.write("main.fleet", fleet + line.replace("...", "cpu"))
    assert list(notes()) == ["acme/lib"]


@pytest.fixture
def app(tmp_path, tool):
    tool("git")
    origin = History(tmp_path / "origin", "--initial-branch=main")
    origin.commit({CI: workflow(kept="runs-on: cpu"), ".github/workflows/old.yml": workflow(old="runs-on: cpu")})
    return origin


def cpu_jobs(repo, folder, refs=""):
    repo.write("main.fleet", f"pool cpu {{}}\nrepository acme/app {refs}")
    answer = json.loads(repo.run("uses", "cpu", f"--checkout=acme/app={folder}", "--format", "json").stdout)
    return [job["job"] for job in answer["jobs"]]


@pytest.mark.parametrize("shape", ["sparse", "linked"])
def test_a_workflow_that_was_deleted_from_the_work_tree_is_gone(repo, app, tmp_path, shape):
    folder = app.path if shape == "sparse" else tmp_path / "linked"
    app.git(*(["sparse-checkout", "set", ".github/workflows"] if shape == "sparse" else ["worktree", "add", folder]))
    assert cpu_jobs(repo, folder) == ["kept", "old"]
    (folder / ".github/workflows/old.yml").unlink()
    assert cpu_jobs(repo, folder) == ["kept"]


def test_a_local_branch_counts_unless_it_is_merely_behind_origin(repo, app, tmp_path):
    folder = tmp_path / "clone"
    app.git("clone", app.path, folder)
    app.commit({CI: workflow(fetched="runs-on: cpu")})
    app.git("-C", folder, "fetch")
    assert cpu_jobs(repo, folder, "{ refs = main }") == ["fetched", "old"]
    app.git("-C", folder, "rm", ".github/workflows/old.yml")
    app.git("-C", folder, "commit", "--message", "change")
    assert cpu_jobs(repo, folder, "{ refs = main }") == ["kept"]


def test_unserved_history_names_the_repository_that_a_pool_turns_away(repo):
    set_up(repo, "pool gpu { repositories = acme/lib }", [record(1, "gpu", repository="acme/app"), record(2, "gpu", repository="acme/lib")])
    [finding] = repo.findings("check", "--history", "jobs.json")
    assert [note["message"] for note in finding["notes"]] == ["the jobs came from `acme/app`"]


def test_a_pool_that_loses_its_limit_does_not_look_cheaper(history):
    history.commit({"main.fleet": "pool a { max = 2, price = 1.5 }\npool b { max = 1, price = 1 }"})
    history.write("main.fleet", "pool a { price = 1.5 }\npool b { max = 1, price = 1 }")
    assert "hourly cost at the maximum size: 4.00 -> unknown; there is no total, since pool `a`" in history.run("diff").stdout


def test_diff_tells_apart_the_callers_of_one_shared_line(history):
    shared = workflow(test="runs-on: cpu").replace("push", "workflow_call")
    calls = {f"all/acme/{name}/{CI}": workflow(call=f"uses: acme/infra/{CI}@main") for name in ("app", "lib")}
    history.commit({"main.fleet": "pool cpu {}\nrepository acme/app\nrepository acme/lib", CI: shared, **calls})
    history.write(CI, shared.replace("cpu", "gone"))
    printed = history.run("diff", "--checkouts", "all", "--repository", "acme/infra", expect=1).stdout
    assert f"({CI}:3, in acme/app)\n      also at {CI}:3, in acme/lib\n" in printed


def test_a_checkout_with_a_wrong_path_is_counted_as_not_checked(repo):
    repo.write("main.fleet", "pool cpu {}\nrepository acme/*")
    repo.write("all/acme/app/README.md", "")
    assert "1 repository or ref not checked" in repo.run("check", "--checkout", "acme/app=all").stderr
    assert "not checked" not in repo.run("check", "--checkouts", "all").stderr
