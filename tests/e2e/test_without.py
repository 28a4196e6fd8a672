"""`--without`, and the drains of patterns and sites that it shares its work with."""

import json

import pytest

from history import history_fixture  # noqa: F401

FLEET = """\
site east
site west
machine m { cpus = 4 }
pool gpu-east { machine = m, site = east, nodes = e_[0-3], labels = gpu }
pool gpu-west { machine = m, site = west, max = 2, labels = gpu }
pool cpu { machine = m, site = east, max = 16, labels = [cpu] }
quota reserved { pools = gpu-west, hosts = 2 }
"""


def supply(repo, *arguments):
    labels = json.loads(repo.run("diff", *arguments, "--format", "json").stdout)["labels"]
    return {label["name"]: label["after"]["runners"] for label in labels}


@pytest.mark.parametrize(
    ("without", "drains", "left"),
    [
        (["site:east"], "drain east { site = true, reason = r }", {"cpu": 0, "gpu": 2}),
        (["pool:gpu-*"], "drain gpu-* { pool = true, reason = r }", {"gpu": 0}),
        (["node:e_[0-2]"], "drain e_[0-2] { reason = r }", {"gpu": 3}),
        (["quota:reserved"], "drain gpu-west { pool = true, reason = r }", {"gpu": 4}),
        (["node:e_0", "site:west"], "drain e_0 { reason = r }\ndrain west { site = true, reason = r }", {"gpu": 3}),
    ],
)
def test_a_what_if_takes_away_what_a_drain_would(repo, without, drains, left):
    repo.write("main.fleet", FLEET)
    repo.write("drained.fleet", FLEET + drains)
    assert supply(repo, *(f"--without={each}" for each in without)) == left
    assert supply(repo, "main.fleet", "drained.fleet") == left


def test_check_asks_what_would_break_and_leaves_outputs_alone(repo):
    repo.write("main.fleet", FLEET + "job j { runs-on = gpu, parallel = 3 }\nemit json { path = fleet.json }")
    repo.run("build")
    repo.run("check", "--without", "site:west")
    assert [d["code"] for d in repo.findings("check", "--without", "site:east", severity="error")] == ["job-short"]
    assert "not both" in repo.run("check", "--without", "site:west", "--runners", "x.json", expect=2).stderr


def test_show_and_uses_take_it_too(repo):
    repo.write("main.fleet", FLEET)
    assert "--without site:east" in repo.run("show", "--without", "site:east").stdout
    pools = json.loads(repo.run("uses", "--without", "site:east", "--format", "json").stdout)["pools"]
    assert [pool["runners"] for pool in pools] == [0, 2, 0]


def test_with_a_base_it_applies_to_the_new_side(history):
    history.commit({"main.fleet": FLEET})
    history.write("main.fleet", FLEET.replace("max = 16", "max = 20"))
    assert supply(history, "--without", "site:west") == {"gpu": 4}
    assert supply(history, "--without", "site:west", "--base", "HEAD") == {"cpu": 20, "gpu": 4}


@pytest.mark.parametrize(
    ("without", "says"),
    [
        ("site:eats", "did you mean `east`?"),
        ("pool:tpu-*", "the fleet has no pool `tpu-*`"),
        ("node:e_[3-4]", "no pool has `e_4`"),
        ("node:e_[3", "--without node:e_[3: "),
        ("quota:none", "the fleet has no quota `none`"),
        ("east", "write site:NAME"),
        ("site:", "write site:NAME"),
    ],
)
def test_a_name_that_matches_nothing_does_not_pass_for_a_harmless_loss(repo, without, says):
    repo.write("main.fleet", FLEET)
    for command in ("check", "diff"):
        assert says in repo.run(command, "--without", without, expect=2).stderr


@pytest.mark.parametrize(
    ("drain", "says"),
    [
        ("east { reason = r }", "add `site = true`"),
        ("gpu-* { reason = r }", "add `pool = true`"),
        ("tpu-* { pool = true, reason = r }", "tpu-*"),
        ("north { site = true, reason = r }", "north"),
        ("east { site = true, pool = true, reason = r }", "not both"),
    ],
)
def test_a_drain_that_names_nothing_is_an_error(repo, drain, says):
    repo.write("main.fleet", f"{FLEET}drain {drain}")
    [error] = repo.findings("check", severity="error")
    assert says in error["message"] + (error["help"] or "")
