"""The built-in machines have the figures of the catalog that lies beside the corpus."""

import csv
import json
from fractions import Fraction

import pytest


def rows(corpus, name):
    path = corpus.resolve().parent / "catalog" / name
    if not path.exists():
        pytest.skip("there is no catalog beside FLEETC_CORPUS")
    return list(csv.DictReader(path.read_text().splitlines()))


def test_every_machine_and_accelerator(repo, corpus):
    machines, accelerators = rows(corpus, "machines.csv"), rows(corpus, "accelerators.csv")
    pools = "".join(f"pool p{i} {{ machine = {row['cloud']}.{row['name']} }}\n" for i, row in enumerate(machines))
    hosts = "".join(f"machine with-{row['name']} {{ accelerator = {row['name']}, gpus = 1 }}\n" for row in accelerators)
    repo.write("main.fleet", pools + hosts + "emit json { path = fleet.json }")
    repo.run("build")
    fleet = json.loads(repo.read("fleet.json"))

    keys = ("cloud", "instance_type", "arch", "cpus", "memory_mib", "accelerator", "gpus", "devices")
    found = {machine["name"]: [machine[key] for key in keys] for machine in fleet["machines"]}
    for row in machines:
        efa = 16 if row["name"] == "p6e-gb200.36xlarge" else int(row["efa"] or 0)
        assert found[f"{row['cloud']}.{row['name']}"] == [
            row["cloud"], row["name"], row["arch"], int(row["vcpus"]), int(row["memory_mib"]), row["accelerator"] or None,
            float(Fraction(row["accelerator_count"])), {"vpc.amazonaws.com/efa": efa} if efa else {},
        ]  # fmt: skip
    assert {a["name"]: (a["vendor"], a["memory_gb"], a["target"]) for a in fleet["accelerators"]} == {
        row["name"]: (row["vendor"], int(row["memory_gb"] or 0) or None, row["architecture"] or None) for row in accelerators
    }
