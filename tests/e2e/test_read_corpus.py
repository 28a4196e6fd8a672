"""Other projects' real files give the pools that the corpus expects of them."""

import csv
import json
from collections import defaultdict

import pytest

from read_pools import imported, reported


def expected_pools(corpus, system):
    files = defaultdict(list)
    with (corpus / "provisioners" / "expected.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if row["file"].startswith(f"{system}/"):
                files[row["file"]].append(row)
    return files


def mib(size):
    number, unit = size[:-3].replace("_", ""), size[-3:]
    return int(number) * {"MiB": 1, "GiB": 2**10, "TiB": 2**20}[unit]


@pytest.mark.parametrize("system", ["arc", "osdc", "scale-config"])
def test_real_files_give_the_expected_pools(system, corpus, repo):
    repo.copy_tree(corpus / "provisioners" / system, system)
    files = expected_pools(corpus, system)
    assert len(files) >= 3
    for file, rows in files.items():
        if rows[0]["pool"] == "-":
            assert reported(repo, f'read {system} {{ paths = "{file}" }}') == [("error", "bad-value", system)]
            continue
        if rows[0]["pool"] == "?":
            assert "`name`" in repo.run("import", file, expect=1).stderr
        pools = imported(repo, file, *(["--name", "given"] if rows[0]["pool"] == "?" else []))
        assert list(pools) == [row["pool"].replace("?", "given") for row in rows], file
        for row, pool in zip(rows, pools.values()):
            labels = set(pool.get("labels", "").strip("[]").split(", ")) - {""}
            if pool.get("default-labels") != "false":
                labels |= {"self-hosted", *filter(None, [pool.get("os")])}
            is_scale_set = "self-hosted" not in row["labels"]
            assert labels == set(row["labels"].replace("?", "given" if is_scale_set else "").split(",")) - {""}, row
            assert pool.get("group", "") == row["group"].strip("?"), row
            assert pool.get("min", "0") == (row["min"].strip("?") or "0"), row
            assert pool.get("max", "unlimited") == row["max"], row
            assert float(pool.get("cpus", 0)) == float(row["cpu"] or 0), row
            assert (str(mib(pool["memory"])) if "memory" in pool else "") == row["memory_mib"], row
            assert pool.get("gpus", "") == row["gpus"].rpartition("=")[2], row
            if not row["machine"].startswith("g3."):  # AWS has withdrawn these, and the library lacks them.
                assert pool.get("machine", "") == (row["machine"] and f"aws.{row['machine']}"), row


def test_an_organisations_definitions_raise_no_false_alarm(corpus, repo):
    repo.copy_tree(corpus / "organisation" / "pytorch" / "ci-infra")
    for config in (corpus / "organisation" / "pytorch" / "test-infra" / ".github").glob("*scale-config.yml"):
        repo.write(config.name, config.read_bytes())
    fleet = """
        read scale-config { paths = *scale-config.yml }
        read osdc { paths = osdc/modules/arc-runners*/defs/*.yaml, prefix = mt- }
        emit json { path = fleet.json }
    """
    repo.write("main.fleet", fleet)
    repo.run("build")
    assert {(code, text[:3]) for _, code, text in reported(repo, fleet)} <= {("machine-unknown", "g3.")}
    pools = {pool["name"]: pool for pool in json.loads(repo.read("fleet.json"))["pools"]}
    assert sum(name.startswith("mt-") for name in pools) == 56
    share = pools["mt-l-x86iamx-44-450-h100-2"]
    assert (share["slice"], share["gpus"], share["accelerator"], share["max"]) == ("1/4", 2, "h100", 4)
