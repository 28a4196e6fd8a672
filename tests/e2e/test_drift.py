"""`check --runners`, and the reader of GitHub's runner list."""

import json

import pytest

FLEET = "pool gpu { os = linux, arch = x64, nodes = gpu_[00-02] }\n"
DEFAULTS = ["self-hosted", "Linux", "X64"]


def runner(name, labels=("gpu",), status="online", defaults=DEFAULTS):
    labels = [{"name": n, "type": "read-only"} for n in defaults] + [{"name": n, "type": "custom"} for n in labels]
    return {"id": sum(name.encode()), "name": name, "os": "linux", "status": status, "busy": False, "labels": labels}


def page(runners, total=None):
    return json.dumps({"total_count": len(runners) if total is None else total, "runners": runners})


ALL = [runner(f"gpu_0{i}") for i in range(3)]


def findings(repo, listing, fleet=FLEET):
    repo.write("main.fleet", fleet)
    repo.write("runners.json", page(listing) if isinstance(listing, list) else listing)
    return [d for d in repo.findings("check", "--runners", "runners.json") if d["code"] != "label-unused"]


def drift(repo, listing, fleet=FLEET):
    return sorted(f"{d['severity']} {d['code']} {d['subject']}" for d in findings(repo, listing, fleet))


@pytest.mark.parametrize(
    "listing",
    [
        page(ALL[:2]),
        page(ALL[:1], 2) + page(ALL[1:2], 2),
        f"[{page(ALL[:1], 2)},{page(ALL[1:2], 2)}]",
        page(ALL[:1], 2) + page(ALL[:2], 2),
        page(ALL[:1]) + "\n" + page(ALL[1:2]),
        "\ufeff" + json.dumps(json.loads(page(ALL[:2])), indent="\t", sort_keys=True).replace("\n", "\r\n") + "\r\n\r\n",
        page([{**r, "os": None, "later": [{"name": 1.5}]} for r in ALL[:2]]),
    ],
    ids=["page", "back to back", "slurped", "shifted pages", "two lists", "untidy", "other fields"],
)
def test_every_form_gives_the_same_result(repo, listing):
    assert drift(repo, listing) == ["error runner-unregistered gpu_02"]


def test_standard_input(repo):
    repo.write("main.fleet", FLEET)
    repo.run("check", "--strict", "--runners", "-", input=page(ALL))
    assert "gpu_02" in repo.run("check", "--runners", "-", input=page(ALL[:2]), expect=1).stderr


@pytest.mark.parametrize("listing", [page(ALL[:1], 2), page(ALL[:1], 2) * 2, page(ALL[:1]) + page(ALL[1:2], 2)])
def test_a_short_list_proves_no_absence(repo, listing):
    [warning] = findings(repo, listing)
    assert (warning["severity"], warning["code"], warning["file"]) == ("warning", "not-checked", "runners.json")
    assert "leaves out 1 runner" in warning["message"]


def test_a_short_list_may_hide_strays_although_it_has_every_node(repo):
    assert drift(repo, page(ALL, 40)) == ["warning not-checked total_count"]
    assert drift(repo, page(ALL, 3)) == []


def test_a_name_may_be_escaped_and_the_list_laid_out_in_any_way(repo):
    assert drift(repo, page(ALL).replace(": ", "\r\n\t:\t")) == []
    assert drift(repo, [*ALL, runner("a\U0001f680 b/é")]) == ["warning runner-undeclared a\U0001f680 b/é"]


@pytest.mark.parametrize(
    ("name", "labels", "belongs"),
    [
        ("gpu-large-x7k2p-runner-9qf4d", [], True),
        ("gpu-large-x7k2p-runner9qf4d", [], True),
        ("gpu-large-x7k2p-runner-9qf4d", ["gpu_large"], True),
        ("gpu-large-x7k2p-runner-9qf4d", ["gpu"], False),
        ("gpu-small-x7k2p-runner-9qf4d", [], False),
        ("team-a-x7k2p-runner-9qf4d", [], True),
    ],
)
def test_a_scale_sets_runners_are_known_by_their_names(repo, name, labels, belongs):
    fleet = FLEET + "pool set { labels = [GPU_large, big], default-labels = false }\nexternal team-*"
    assert drift(repo, [*ALL, runner(name, labels, defaults=[])], fleet) == [f"warning runner-undeclared {name}"] * (not belongs)


@pytest.mark.parametrize(
    ("listing", "column", "words"),
    [
        (" \n", 1, "is empty"),
        ("[]", 1, "no page"),
        ('{"runners": [{"name": "a", ', 28, "cut short"),
        ('{"runners": []} gh: oops', 17, "not JSON"),
        ('{"runners": [1]}', 14, "must be an object"),
        ('{"runners": [1,]}', 16, "not JSON"),
        ("{'runners': []}", 2, "not JSON"),
        ('{"message": "Not Found"}', 13, "Not Found"),
        ('{"name": "a", "labels": []}', 1, "no `runners`"),
        ('{"total_count": -1, "runners": []}', 17, "whole number"),
        ('{"runners": [{"name": 7}]}', 23, "must be a string"),
        ('{"runners": [{"name": null, "labels": []}]}', 14, "no `name`"),
        ('{"runners": [{"name": "é", "labels": ["x"]}]}', 39, "must be an object"),
        ('{"x": ' + "[" * 100_000, 70, "64 deep"),
        (page(ALL).encode("utf-16"), 1, "UTF-16"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_list_gives_one_located_error(repo, listing, column, words):
    [error] = findings(repo, listing)
    assert (error["severity"], error["file"], error["line"], error["column"]) == ("error", "runners.json", 1, column)
    assert words in error["message"]


@pytest.mark.parametrize(
    ("last", "expected"),
    [
        (runner("gpu_02", ["GPU", "gpu_02"]), []),
        (runner("gpu_02", []), ["error"]),
        (runner("gpu_02", ["gpu", "gpu_01"]), ["warning"]),
        (runner("gpu_02", defaults=[]), ["error"]),
        (runner("gpu_02", defaults=["self-hosted", "Linux", "ARM64"]), ["error", "warning"]),
    ],
)
def test_labels(repo, last, expected):
    assert drift(repo, [*ALL[:2], last]) == [f"{severity} runner-labels gpu_02" for severity in expected]


def test_unstated_defaults_and_own_names_never_count(repo):
    assert drift(repo, ALL, "pool gpu { nodes = gpu_[00-02], name-labels = true }") == []
    assert drift(repo, [runner("mini", [])], "pool mini { nodes = mini }") == []


@pytest.mark.parametrize(("name", "difference"), [("gpu_2", "zero padding"), ("GPU_02", "letter case")])
def test_near_names_are_pointed_out(repo, name, difference):
    repo.write("main.fleet", FLEET)
    printed = repo.run("check", "--runners", "-", input=page([*ALL[:2], runner(name)]), expect=1).stderr
    assert f"GitHub has `{name}`, which differs only in {difference}" in printed
    assert f"the fleet has `gpu_02`, which differs only in {difference}" in printed


def test_a_drained_node_may_be_absent_offline_or_unlabelled(repo):
    fleet = FLEET + "drain gpu_02 { reason = repair }"
    for last in ([], [runner("gpu_02", status="offline")], [runner("gpu_02", ["repair"])]):
        assert drift(repo, ALL[:2] + last, fleet) == []
    assert drift(repo, ALL, fleet) == ["warning runner-not-drained gpu_02"]


def test_autoscaled_and_external_runners_need_no_name(repo):
    fleet = FLEET + "pool cpu { max = 9, labels = [cpu, small] }\npool set { default-labels = false }\nexternal team-*\n"
    listing = [
        *ALL,
        runner("i-0abc", ["cpu", "Small", "run-17"], "offline"),
        runner("set-x7k2p-runner-9bq4d", [], defaults=[]),
        runner("theirs", ["team-a"]),
        runner("half", ["cpu"]),
        runner("both", ["cpu", "small", "gpu"]),
        runner("poacher", ["team-a", "gpu"]),
        runner("bare", []),
    ]
    assert drift(repo, listing, fleet) == [f"warning runner-undeclared {n}" for n in ("bare", "both", "half", "poacher")]
    drained = drift(repo, listing[:5], fleet + "drain cpu { pool = true, reason = cost }")
    assert not [line for line in drained if "runner-" in line]
    online = drift(repo, [*ALL, runner("i-1", ["cpu", "small"])], fleet + "drain cpu { pool = true, reason = cost }")
    assert "warning runner-not-drained i-1" in online


def test_a_waiver_names_the_runner(repo):
    assert drift(repo, ALL[:1], FLEET + "allow runner-unregistered { subjects = gpu_0?, reason = ordered }") == []
