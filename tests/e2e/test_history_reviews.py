"""What a history and prices add to `check`, `diff` and `uses`."""

import json
import re

import pytest

from job_records import record, set_up

DAY = 86_400
FLEET = "pool h100 { nodes = h100_[1-2] }\npool cpu { max = 4 }\n"
JOBS = [record(n, "self-hosted h100", created=DAY, run=600, runner_name=f"H100_{n}") for n in (1, 2)] + [record(3, "cpu")]


def unserved(repo, *arguments):
    return [d for d in repo.findings("check", "--history", "jobs.json", *arguments) if d["code"] == "history-unserved"]


@pytest.mark.parametrize(
    "fleet",
    [
        "pool cpu { max = 4 }",
        FLEET + "drain h100_[1-2] { reason = r }",
        "pool h100 { machine = aws.p5.48xlarge }\npool cpu { max = 4 }\nquota q { pools = h100, gpus = 4 }",
        "pool h100 { max = 2, repositories = acme/other }\npool cpu { max = 4 }",
        "pool h100 { max = 2, default-labels = false }\npool cpu { max = 4 }",
    ],
)
def test_check_warns_of_labels_that_jobs_ran_on_and_the_fleet_no_longer_serves(fleet, repo):
    set_up(repo, fleet, JOBS)
    [finding] = unserved(repo)
    assert finding["severity"] == "warning" and finding["message"].startswith("2 jobs ran on `self-hosted, h100`, last on 2025-04-15")
    for form in ("text", "github", "sarif"):
        result = repo.run("check", "--history", "jobs.json", "--strict", "--format", form, expect=1)
        assert "history-unserved" in result.stdout + result.stderr
    repo.write("main.fleet", fleet + "\nallow history-unserved { subjects = h100, reason = moved }")
    assert unserved(repo) == []


def test_check_is_quiet_about_jobs_that_are_served_or_never_ran(repo):
    others = [
        record(4, "ubuntu-16.04", runner_group_name="GitHub Actions"),
        record(5, "vendor-large"),
        record(6, "typo", runner_id=None, runner_name=None, conclusion="cancelled"),
        record(7, "", runner_group_name="some group"),
    ]
    set_up(repo, FLEET + "external vendor-*\njob j { runs-on = cpu }", JOBS + others)
    assert repo.findings("check", "--history", "jobs.json", "--verbose") == []
    assert "6 jobs of history (left out: 1 never started)" in repo.run("check", "--history", "jobs.json", "main.fleet").stderr
    assert len(unserved(repo, "--without", "pool:h100")) == 1


def test_a_waiver_for_history_is_unused_only_with_a_history(repo):
    set_up(repo, FLEET + "allow history-unserved { subjects = old, reason = moved }", JOBS)
    assert repo.findings("check") == []
    assert [d["code"] for d in repo.findings("check", "--history", "jobs.json")] == ["allow-unused"]


def diff(repo, before, after, *arguments):
    repo.write("old.fleet", before)
    set_up(repo, after, JOBS)
    return repo.run("diff", "old.fleet", "main.fleet", *arguments).stdout


def test_diff_gives_the_waits_of_the_label_sets_that_a_change_affects(repo):
    drained = FLEET + "drain h100_2 { reason = r }"
    [change] = json.loads(diff(repo, FLEET, drained, "--history", "jobs.json", "--format", "json"))["waits"]
    assert change["labels"] == ["self-hosted", "h100"]
    assert (change["before"]["wait_seconds"]["p95"], change["after"]["wait_seconds"]["p95"]) == (0, 600)
    assert "95th-percentile wait 0s -> 10m" in diff(repo, FLEET, drained, "--history", "jobs.json")
    gone = diff(repo, FLEET, "pool cpu { max = 4 }", "--history", "jobs.json")
    assert "wait 0s -> no runner (2 jobs)" in gone and "history-unserved" in gone


@pytest.mark.parametrize(
    "before, after, said",
    [
        ("pool a { max = 2, price = 1.1 }", "pool a { max = 3, price = 1.1 }", "at the maximum size: 2.20 -> 3.30 (+1.10)"),
        ("pool a { max = 2, price = 1.1 }", "pool a { max = 2, price = 0.9 }", "at the maximum size: 2.20 -> 1.80 (-0.40)"),
        ("pool a { max = 2, price = 1 }", "pool a { max = 2, price = 1 }\npool b { max = 1 }", "no total, since pool `b` has no `price`"),
    ],
)
def test_diff_gives_the_change_in_cost(before, after, said, repo):
    assert said in diff(repo, before, after)
    assert "cost" not in diff(repo, after, after)


def test_uses_says_how_often_and_how_lately_each_pool_ran_a_job(repo):
    fleet = FLEET + "pool spare { nodes = spare_1, labels = h100 }\npool spot { max = 4, labels = [cpu, spot] }"
    set_up(repo, fleet, JOBS + [record(4, "spot", created=3 * DAY)])
    pools = json.loads(repo.run("uses", "--history", "jobs.json", "--format", "json").stdout)["pools"]
    assert {pool["name"]: tuple(pool["history"].values()) for pool in pools} == {
        "h100": (2, 0, "2025-04-15"),
        "spare": (0, 0, None),
        "cpu": (0, 1, "2025-04-14"),
        "spot": (1, 1, "2025-04-17"),
    }
    assert re.search(r"spot .* 1 to 2 +2025-04-17", repo.run("uses", "--history", "jobs.json").stdout)


def test_show_says_why_a_pool_takes_no_job(repo):
    repo.write("main.fleet", "pool a { labels = x }\nquota q { pools = a, hosts = 0 }\npool b { max = 1, labels = x, repositories = acme/app }")
    shown = repo.run("show", "--runs-on", "x", "--repository", "acme/docs").stdout
    assert "No runner in service" in shown and "quota q leaves it no runner" in shown and "lacks repository acme/docs" in shown
