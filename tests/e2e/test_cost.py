"""What a fleet costs: in an hour at its ceiling, and over the jobs of a history."""

import re

import pytest

from job_records import record, replayed, set_up

BIG = "machine big { cpus = 64, gpus = 8, accelerator = h100, price = 80 }\nmachine small { cpus = 8, price = 0.1 }\n"


def cost_table(repo, fleet):
    repo.write("main.fleet", fleet)
    return repo.run("show").stdout.partition("Cost of an hour")[2]


@pytest.mark.parametrize(
    "fleet, total",
    [
        ("pool a { machine = small, max = 3 }", "0.30"),
        ("pool a { machine = small, max = 3, price = 0.0104 }", "0.0312"),
        ("pool a { machine = aws.p5.48xlarge, max = 2 }\namend aws.p5.48xlarge { price = 55.04 }", "110.08"),
        ("pool a { max = 3, price = 0.1234567 }\npool b { max = 10000, price = 132000.5 }", "1,320,005,000.3703701"),
        ("pool a { machine = big, slice = 3/8, max = 5 }", "240.00"),
        ("for p in [a, b] { pool ${p} { machine = big, slice = 1/8, max = 4 } }", "80.00"),
        ("pool a { machine = big, slice = 1/8, max = 4 }\npool spot { like = a, max = 4, price = 30 }", "110.00"),
        ("pool a { machine = big, nodes = a_[1-3] }\ndrain a_1 { reason = r }", "240.00"),
        ("pool a { machine = big, max = 1 }\npool b {}\ndrain b { pool = true, reason = r }", "80.00"),
        ("pool a { machine = big, slots = true, nodes = a_[1-9], hosts = 2 }", "160.00"),
        ("pool a { machine = big, slice = 1/8, hosts = 2 }", "160.00"),
        ("pool a { machine = big }\nquota q { gpus = 20 }", "160.00"),
        ("pool a { machine = big }\npool b { machine = small }\nquota q { cpus = 150, overcommit = true }", "160.20"),
        ("pool a { machine = big, max = 3 }\npool b { machine = small, max = 4 }\nquota q { hosts = 4, overcommit = true }", "240.10"),
    ],
)
def test_the_total_at_the_ceiling(fleet, total, repo):
    assert re.search(r"Total +(\S+)", cost_table(repo, BIG + fleet))[1] == total


def test_part_of_a_total_is_not_called_the_total(repo):
    table = cost_table(repo, BIG + "pool a { machine = big, max = 1 }\npool b { max = 1 }\npool c { machine = big }")
    assert re.search(r"Total +unknown +pool b has no price, and pool c has no known limit", table)
    assert cost_table(repo, "pool a { max = 1 }") == ""


def test_a_replay_charges_nodes_for_the_period_and_autoscaled_pools_for_their_use(repo):
    fleet = BIG + (
        "pool named { machine = small, nodes = n_[1-3] }\ndrain n_3 { reason = r }\n"
        "pool scaled { machine = big, slice = 1/8 }\n"
        "pool half { machine = big, slice = 1/2, nodes = h_1 }\npool quarter { like = half, slice = 1/4, nodes = q_[1-2] }\n"
    )
    records = [record(1, "named", run=3600), record(2, "scaled", run=1800), record(3, "scaled", created=9 * 3600, run=3600)]
    set_up(repo, fleet, records)
    result = replayed(repo)
    assert {name: pool["cost"] for name, pool in result["pools"].items()} == {"named": 3, "scaled": 15, "half": 400, "quarter": 400}
    assert result["cost"] == 818
    set_up(repo, fleet + "pool slurm { machine = big, slots = true, nodes = s_1 }\npool other { max = 1 }", records)
    assert replayed(repo)["cost"] is None
    assert "total cost is unknown, since pool `other` has no `price`, and pool `slurm`" in repo.run("replay", "--history", "jobs.json").stdout
