"""`replay` against queueing theory, a SimPy model and a real queue, and the sizes that it suggests."""

import json
import math
import random
import re
from collections import Counter
from datetime import datetime
from fractions import Fraction

import pytest

from job_records import page, record, replayed, set_up
from simpy_model import Runner, simulate


def erlang_c(runners, load):
    """The chance that a job has to wait."""
    all_busy = load**runners / math.factorial(runners) * runners / (runners - load)
    return all_busy / (all_busy + sum(load**k / math.factorial(k) for k in range(runners)))


@pytest.mark.parametrize("runners, load", [(1, 0.6), (4, 3.0)])
def test_one_pool_follows_erlangs_c_formula(runners, load, repo):
    dice, mean_run, now, records = random.Random(runners), 1000, 0, []
    for id in range(1, 30_001):
        now += dice.expovariate(load / mean_run)
        records.append(record(id, "p", round(now), round(dice.expovariate(1 / mean_run)), steps=[]))
    set_up(repo, f"pool p {{ max = {runners} }}", records)
    result = replayed(repo)
    for name, share in (("p50", 0.5), ("p95", 0.05)):
        expected = math.log(erlang_c(runners, load) / share) * mean_run / (runners - load)
        assert result["requests"]["p"]["wait_seconds"][name] == pytest.approx(expected, rel=0.12, abs=0.06 * mean_run)
    assert result["pools"]["p"]["use"] == pytest.approx(load / runners, rel=0.03)


TAGS = [f"t{bit}" for bit in range(8)]


def random_fleet(dice):
    """Its text, its runners in service in their order, and the size of its quota."""
    lines, runners, in_quota = [], [], []
    for pool in (f"p{n}" for n in dice.sample(range(9), dice.randint(2, 5))):
        labels, size = [*TAGS, *dice.sample("abc", dice.randint(1, 3))], dice.randint(1, 4)
        if dice.random() < 0.5:
            part = dice.choice([Fraction(1), Fraction(1, 2), Fraction(1, 4)])
            lines.append(f"pool {pool} {{ labels = [{', '.join(labels)}], max = {size}, machine = m, slice = {part} }}")
            in_quota.append(pool)
            if dice.random() < 0.15:
                lines.append(f"drain {pool} {{ pool = true, reason = r }}")
            else:
                runners += [Runner(pool, set(labels), part) for _ in range(size)]
            continue
        lines.append(f"pool {pool} {{ labels = [{', '.join(labels)}], nodes = {pool}_[1-{size}], name-labels = true }}")
        for node in (f"{pool}_{n + 1}" for n in range(size)):
            runner = Runner(pool, {*labels, node})
            if dice.random() < 0.3:
                runner.labels.add(f"only-{node}")
                lines.append(f"label only-{node} {{ nodes = {node} }}")
            if dice.random() < 0.2:
                lines.append(f"drain {node} {{ reason = r }}")
            else:
                runners.append(runner)
    hosts = dice.randint(1, 4)
    quota = [f"quota q {{ pools = [{', '.join(in_quota)}], hosts = {hosts}, overcommit = true }}"] * bool(in_quota)
    return "\n".join(["machine m { cpus = 8 }", *lines, *quota]), runners, hosts


@pytest.mark.parametrize("seed", range(25))
def test_every_job_waits_as_in_a_simpy_model(seed, repo):
    dice = random.Random(seed)
    fleet, runners, hosts = random_fleet(dice)
    wishes = [{"a"}, {"b"}, {"c"}, {"a", "b"}] * 4 + [{max(runner.labels - set(TAGS))} for runner in runners]
    wishes += [{label} for runner in runners for label in sorted(runner.labels) if label.startswith("only")]
    # Every runner has all the tags, and each job asks for other ones. That makes each job a label set with its own row.
    jobs = [
        (id, dice.choice(wishes) | {tag for bit, tag in enumerate(TAGS) if id >> bit & 1}, dice.randrange(150), dice.randint(1, 7))
        for id in dice.sample(range(1, 256), 200)
    ]
    set_up(repo, fleet, [record(id, " ".join(sorted(labels)), created, run) for id, labels, created, run in jobs])
    result = replayed(repo)
    expected = simulate(runners, jobs, hosts)
    waits = {id: result["requests"][" ".join(sorted(labels))]["wait_seconds"] for id, labels, _, _ in jobs}
    assert {id: wait["max"] for id, wait in waits.items() if wait} == {id: wait for id, (wait, _) in expected.items()}
    assert Counter({name: pool["jobs"] for name, pool in result["pools"].items()}) == Counter(pool for _, pool in expected.values())


def test_the_real_twelve_hour_queue_ends_when_it_did(corpus, repo):
    [file] = (corpus / "provisioners" / "jobs").rglob("14468030535/workflow_jobs.json")
    repo.write("main.fleet", "pool llmbox { nodes = f09cs06 }")
    result = replayed(repo, "--wait", "6h", history=file)
    really = max(job["completed_at"] for job in json.loads(file.read_text())["jobs"])
    assert abs((datetime.fromisoformat(really[:-1]) - datetime.fromisoformat(result["end"][:-1])).total_seconds()) < 30
    assert result["requests"]["llmbox"]["observed_wait_seconds"] == {"p50": 36_091, "p95": 42_868, "max": 42_868}
    assert result["requests"]["llmbox"]["wait_seconds"]["max"] > 8 * 3600
    assert result["pools"]["llmbox"]["suggested_max"] == 2


def test_hosted_external_and_unserved_jobs_are_counted_but_not_replayed(repo):
    records = [
        record(1, "ubuntu-latest", wait=5),
        record(2, "ubuntu-18.04", runner_group_name="GitHub Actions"),
        record(3, "vendor-large"),
        record(4, "gone"),
        record(5, "", runner_group_name="GPUs"),
    ]
    set_up(repo, "pool p { max = 1, group = gpus }\nexternal vendor-*", records)
    result = replayed(repo)
    takers = {labels: (request["served_by"], request["wait_seconds"] is None) for labels, request in result["requests"].items()}
    assert takers == {
        "ubuntu-latest": ("hosted", True),
        "ubuntu-18.04": ("hosted", True),
        "vendor-large": ("external", True),
        "gone": ("nobody", True),
        "": ("fleet", False),
    }
    assert result["pools"]["p"] == {
        "name": "p", "size": 1, "jobs": 1, "runner_hours": 1 / 60, "peak": 1, "use": 60 / 65, "cost": None, "suggested_max": None,
    }  # fmt: skip


def test_a_pool_takes_only_the_jobs_of_its_repositories(repo):
    fleet = "pool mine { max = 9, labels = x, repositories = acme/app }\npool all { max = 1, labels = x }"
    set_up(repo, fleet, [record(n, "x", repository="acme/app" if n < 4 else "acme/docs") for n in range(1, 6)])
    assert {name: pool["jobs"] for name, pool in replayed(repo)["pools"].items()} == {"mine": 3, "all": 2}


def test_without_replays_a_smaller_fleet_even_if_that_fails_its_checks(repo):
    fleet = "pool a { nodes = a_[1-2], labels = x }\npool b { max = 2, labels = x }\njob j { runs-on = x, parallel = 4 }"
    set_up(repo, fleet, [record(n, "x") for n in range(1, 5)])
    assert replayed(repo)["requests"]["x"]["wait_seconds"]["max"] == 0
    result = replayed(repo, "--without", "pool:b", "--without", "node:a_1", "--wait", "1m")
    assert result["requests"]["x"]["wait_seconds"]["max"] == 180
    assert {name: pool["suggested_max"] for name, pool in result["pools"].items()} == {"a": 2, "b": None}


def test_labels_stay_text(repo):
    set_up(repo, "pool p { max = 1 }", [{**record(1, ""), "labels": ["::error::\x1b[2J\n", "<b>|`x`"]}])
    text, markdown = (repo.run("replay", "--history", "jobs.json", "--format", each).stdout for each in ("text", "markdown"))
    assert "\x1b" not in text + markdown and "\\ ::error::" in text and "<b>\\|`x` ``" in markdown


def test_json_escapes_log_commands(repo):
    set_up(repo, "pool p { max = 1 }", [{**record(1, ""), "labels": ["##[error]\u202e"]}])
    output = repo.run("replay", "--history", "jobs.json", "--format", "json").stdout
    assert '"##\\u005berror]\\u202e"' in output and "##[" not in output


def test_an_empty_history_and_a_bad_target(repo):
    set_up(repo, "pool p { max = 1 }", [])
    assert "holds no job that ran" in repo.run("replay", "--history", "jobs.json").stdout
    assert replayed(repo, "--wait", "1h30m")["pools"]["p"]["suggested_max"] is None
    for target in ("10", "m", "1m1h", "-1m", "1.5h"):
        assert "--wait takes a time" in repo.run("replay", "--history", "jobs.json", f"--wait={target}", expect=2).stderr


@pytest.mark.parametrize("seed", range(6))
def test_suggested_sizes_hold_together_and_none_can_shrink(seed, repo):
    dice = random.Random(seed)
    labels = {"p": "a, b", "q": "b, c", "r": "c", "s": "d", "idle": "e"}
    quota = "quota shared { pools = [p, s], hosts = 14, overcommit = true }" * (seed % 2)

    def with_sizes(sizes, *arguments):
        repo.write("main.fleet", "".join(f"pool {p} {{ labels = [{labels[p]}], max = {sizes[p]} }}\n" for p in labels) + quota)
        return replayed(repo, *arguments)

    def longest_p95(sizes):
        return max((request["wait_seconds"] or {"p95": math.inf})["p95"] for request in with_sizes(sizes)["requests"].values())

    repo.write("jobs.json", page([record(n, dice.choice("abcd"), dice.randrange(9000), dice.randint(1, 600)) for n in range(1, 400)]))
    result = with_sizes({pool: dice.choice([0, 1, 3, 12]) for pool in labels}, "--wait", "5m")
    sizes = {name: pool["suggested_max"] for name, pool in result["pools"].items()}
    assert result["suggestion"]["forbidden_by_quotas"] == [] and sizes["idle"] == 0
    assert longest_p95(sizes) == result["suggestion"]["longest_p95_seconds"] <= 300
    assert all(longest_p95({**sizes, pool: size - 1}) > 300 for pool, size in sizes.items() if size)


@pytest.mark.parametrize(
    "pools, quota",
    [
        ("pool a { max = 1 }\npool b { max = 1 }", "hosts = {}"),
        ("pool a { nodes = a_1 }\npool b {}", "hosts = {}"),
        ("pool a { max = 2 }\npool b { max = 2 }", "hosts = {}, overcommit = true"),
    ],
)
def test_a_quota_that_forbids_the_sizes_is_named(pools, quota, repo):
    for hosts, forbidding in ((5, ["q"]), (6, [])):
        set_up(repo, f"{pools}\nquota q {{ {quota.format(hosts)} }}", [record(n, "ab"[n % 2]) for n in range(1, 7)])
        result = replayed(repo, "--wait", "30s")
        assert [pool["suggested_max"] for pool in result["pools"].values()] == [3, 3]
        assert result["suggestion"]["forbidden_by_quotas"] == forbidding
        assert ("quota `q` forbids" in repo.run("replay", "--history", "jobs.json", "--wait", "30s").stdout) == bool(forbidding)


def test_no_size_helps_jobs_that_ask_for_one_node(repo):
    records = [record(1, "n_5"), record(2, "n_5"), record(3, "p", created=500), record(4, "p", created=500)]
    set_up(repo, "pool p { nodes = n_[1-5], name-labels = true }", records)
    result = replayed(repo, "--wait", "0")
    assert (result["pools"]["p"]["suggested_max"], result["suggestion"]["beyond_reach"]) == (2, [["n_5"]])


def test_what_the_fleet_leaves_open_is_said(repo):
    for fields, doubts in (("", ["os", "size"]), ("os = linux, max = 1", [])):
        set_up(repo, f"pool p {{ {fields} }}", [record(1, "p linux")])
        assert re.findall(r"too short, since pool `p` has no known (\w+)", repo.run("replay", "--history", "jobs.json").stdout) == doubts
