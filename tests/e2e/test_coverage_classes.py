"""The summary and the JSON of `check` count each workflow job by the evidence that its runner exists."""

import json

import pytest

from workflow_harness import AUDIT, workflow

FLEET = """
pool gpu { max = 1 }
pool drained { max = 0 }
external drained
external gpu { confirmed = false }
external rented
external guessed { confirmed = false }
external rented-big
external rented-* { confirmed = false }
external ubuntu-26.04 { confirmed = false }
external ubuntu-latest-8-cores { confirmed = false }
external codebuild-* { parameters = [image:*], confirmed = false }
external known { kind = group }
external assumed { kind = group, confirmed = false }
"""
CLASSES = {
    "gpu": "fully_checked",
    "ubuntu-latest": "fully_checked",
    "ubuntu-26.04": "fully_checked",
    "missing": "fully_checked",
    "drained": "external",
    "rented": "external",
    "rented-big": "external",
    "{group: known}": "external",
    "{group: known, labels: ubuntu-latest}": "external",
    "${{ vars.A && 'gpu' || 'rented' }}": "external",
    "guessed": "unconfirmed",
    "rented-small": "unconfirmed",
    "ubuntu-latest-8-cores": "unconfirmed",
    '["codebuild-${{ github.run_id }}", "image:arm"]': "unconfirmed",
    "{group: known, labels: guessed}": "unconfirmed",
    "{group: assumed, labels: rented}": "unconfirmed",
    "${{ vars.A && 'guessed' || 'rented' }}": "unconfirmed",
    "${{ vars.A || 'guessed' }}": "unchecked",
    "[rented, guessed]": "unchecked",
}


def get_json_report(repo):
    return json.loads(repo.run("check", "--format", "json", expect=None).stdout)


@pytest.mark.parametrize(("runs_on", "expected"), CLASSES.items())
def test_a_job_has_the_weakest_class_of_its_label_sets(repo, runs_on, expected):
    repo.write("main.fleet", AUDIT + FLEET)
    repo.write(".github/workflows/ci.yml", workflow(f"runs-on: {runs_on}"))
    assert {key: count for key, count in get_json_report(repo)["coverage"].items() if count} == {"jobs": 1, expected: 1}


def test_the_summary_and_the_json_have_the_same_counts(repo):
    labels = ["gpu", *["rented"] * 2, *["guessed"] * 3, *["${{ vars.A }}"] * 4]
    repo.write("main.fleet", AUDIT + FLEET + "repository acme/app\n")
    repo.write(".github/workflows/ci.yml", workflow(**{f"j{i}": f"runs-on: {each}" for i, each in enumerate(labels)}))
    assert repo.run("check").stderr.endswith(
        "; 1 of 10 workflow jobs fully checked, 2 on a declared external, 3 on an unconfirmed external, 4 unchecked"
        "; 1 repository or ref not checked\n"
    )
    assert get_json_report(repo)["coverage"] == {
        "jobs": 10,
        "fully_checked": 1,
        "external": 2,
        "unconfirmed": 3,
        "unchecked": 4,
        "unread_checkouts": 1,
        "unread_files": 0,
    }


def test_a_fleet_without_an_audit_reports_no_coverage(repo):
    repo.write("main.fleet", "pool gpu { max = 1 }")
    assert "coverage" not in get_json_report(repo)


@pytest.mark.parametrize(("confirmed", "expected"), [("true", False), ("false", True)])
def test_only_a_confirmed_external_serves_the_label_of_an_empty_pool(repo, confirmed, expected):
    repo.write("main.fleet", AUDIT + f"pool gpu {{ max = 0 }}\nexternal gpu {{ confirmed = {confirmed} }}")
    repo.write(".github/workflows/ci.yml", workflow("runs-on: gpu"))
    assert any(each["code"] == "job-unroutable" for each in repo.findings("check")) == expected
