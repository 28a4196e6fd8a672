"""Reservation dates, quota scopes and regions in `build`, `check`, `show`, `diff` and `replay`."""

import json

import pytest

from job_records import record, replayed, set_up

RESERVED_FLEET = """
pool block { os = linux, nodes = b_[0-1], machine = aws.p5.48xlarge, labels = gpu, price = 50
  starts = 2027-02-01, expires = 2027-02-28 }
pool base { os = linux, nodes = c_0, machine = aws.p5.48xlarge, labels = gpu, price = 50 }
"""


def list_messages(repo, fleet, *arguments):
    repo.write("main.fleet", fleet)
    return [f"{d['code']}: {d['message']}" for d in repo.findings("check", *arguments)]


def test_outputs_are_equal_on_every_date(repo):
    repo.write(
        "main.fleet",
        RESERVED_FLEET
        + """
        pool pods { os = linux, max = 2, machine = aws.m5.large, starts = 2027-02-01, expires = 2027-02-28 }
        quota account { cloud = aws, gpus = 24 }
        emit json { path = fleet.json }
        emit inferencemax { path = runners.yaml }
        emit actionlint { path = actionlint.yaml }
        emit torchx { path = resources.py }
        emit arc { path = arc, pools = pods }
        """,
    )
    repo.run("build", "--today", "2027-02-01")
    expected = repo.snapshot()
    for date in ("2027-01-31", "2027-02-20", "2027-03-01"):
        repo.run("build", "--today", date)
        assert repo.snapshot() == expected


@pytest.mark.parametrize(
    "date, runner_count", [("2027-01-31", 1), ("2027-02-01", 3), ("2027-02-28", 3), ("2027-03-01", 1)]
)
def test_replay_uses_the_pools_that_are_reserved_today(repo, date, runner_count):
    set_up(repo, RESERVED_FLEET, [record(index, "gpu", run=3600) for index in range(1, 4)])
    result = replayed(repo, "--today", date)
    assert result["requests"]["gpu"]["wait_seconds"]["max"] == (0 if runner_count == 3 else 7200)
    assert result["pools"]["block"]["cost"] == (100 if runner_count == 3 else 0)


def test_show_says_why_a_pool_takes_no_job(repo):
    repo.write("main.fleet", RESERVED_FLEET)
    reason = "reserved only from 2027-02-01 until 2027-02-28"
    assert reason in repo.run("show", "--runs-on", "gpu", "--today", "2027-03-01").stdout
    assert reason not in repo.run("show", "--runs-on", "gpu", "--today", "2027-02-28").stdout


def test_consecutive_reservations_share_a_quota_and_strand_no_job(repo):
    fleet = """
        pool first { nodes = a_[0-1], labels = gpu, expires = 2027-02-28 }
        pool second { nodes = b_[0-1], labels = gpu, starts = %s }
        quota machines { hosts = 2 }
        job train { runs-on = gpu }
        job test { runs-on = gpu }
        peak release { jobs = * }
    """
    warning = "reservation-expiring: the reservation of pool `first` expires on 2027-02-28"
    assert list_messages(repo, fleet % "2027-03-01", "--today", "2027-02-28") == [warning]
    assert list_messages(repo, fleet % "2027-03-02", "--today", "2027-02-28") == [
        warning + ", which leaves too few runners for job `test`, job `train` and peak `release`"
    ]


@pytest.mark.parametrize(
    "scope, pool, is_unchecked",
    [
        ("market = spot", "machine = aws.g6.xlarge", True),
        ("market = spot", "machine = aws.m5.large", False),
        ("market = spot, cloud = aws", "machine = gcp.g2-standard-4", False),
        ("accelerator = l4", "machine = custom", True),
        ("accelerator = l4", "machine = custom, accelerator = l4", False),
        ("cloud = aws", "machine = custom", True),
        ("cloud = aws", "machine = custom, site = lab", False),
    ],
)
def test_a_quota_is_unchecked_only_if_an_unknown_fact_can_change_its_charge(repo, scope, pool, is_unchecked):
    fleet = f"""
        machine custom {{ cpus = 4, gpus = 1 }}
        site lab {{ cloud = on-premises }}
        pool known {{ machine = aws.g6.xlarge, market = spot, max = 1 }}
        pool other {{ {pool}, max = 1 }}
        quota q {{ {scope}, gpus = 2 }}
    """
    expected = f"not-checked: `gpus` of quota `q` is not checked: the `{scope.split()[0]}` of pool `other` is unknown"
    assert list_messages(repo, fleet) == ([expected] if is_unchecked else [])


def test_a_possible_quota_does_not_give_a_pool_a_known_size(repo):
    fleet = (
        "pool p { machine = aws.m5.large }\nquota q { market = spot, hosts = 2 }\njob j { runs-on = p, parallel = %d }"
    )
    for parallel in (1, 3):
        assert [message.split(":")[0] for message in list_messages(repo, fleet % parallel)] == ["not-checked"] * 2


def test_pods_on_fallback_machines_are_charged_for_the_worst_one(repo):
    fleet = """
        pool pods { kubernetes = true, cpus = 3.9, machine = [aws.m7i.4xlarge, aws.m7i.8xlarge], max = 16 }
        quota cpus { cpus = %d }
        quota hosts { hosts = %d }
    """
    assert list_messages(repo, fleet % (64, 4)) == []
    assert [message.split(":")[0] for message in list_messages(repo, fleet % (63, 3))] == ["quota-exceeded"] * 2


def test_json_lists_the_scopes_and_possible_pools_of_a_quota(repo):
    repo.write(
        "main.fleet",
        """
        pool a { machine = aws.g6.xlarge, market = spot, max = 1 }
        pool b { machine = aws.g6.xlarge, max = 1 }
        quota q { cloud = aws, accelerator = l*, market = spot, gpus = 2 }
        emit json { path = fleet.json }
        """,
    )
    repo.run("build")
    quota = json.loads(repo.read("fleet.json"))["quotas"][0]
    expected = {"pools": ["a"], "possible_pools": ["b"], "clouds": ["aws"], "accelerators": ["l*"], "markets": ["spot"]}
    assert {key: quota[key] for key in expected} == expected


@pytest.mark.parametrize(
    "machine, region, data_date",
    [
        ("aws.p5.48xlarge", "us-east-1", None),
        ("aws.p5.48xlarge", "eu-west-1", "2027-01-01"),
        ("aws.p5.48xlarge", "me-south-1", "2025-10-12"),
        ("aws.p5.48xlarge", "us-gov-west-1", None),
        ("aws.g4ad.xlarge", "us-east-1", None),
        ("gcp.a3-highgpu-8g", "eu-west-1", None),
    ],
)
def test_only_listed_instance_types_and_regions_are_checked(repo, machine, region, data_date):
    messages = list_messages(repo, f"site s {{ region = {region} }}\npool p {{ site = s, machine = {machine} }}")
    expected = (
        f"machine-unavailable: pool `p` runs `{machine}` in `{region}`, where AWS did not offer it as of {data_date}"
    )
    assert messages == ([expected] if data_date else [])
