"""`emit inferencemax { layout = clusters }`: import, validation of cluster records, and the audit."""

import difflib

import pytest
import yaml

MAP_PATH = "configs/runners.yaml"
RUNNER_MAP = """\
labels:
  h200: [h200-acme_0, h200-acme_1]
  cluster:h200-acme: [h200-acme_0, h200-acme_1]
  cluster:gb300-acme: [gb300-acme_0, gb300-acme_1]
  partition:east: [gb300-acme_0]
  partition:west: [gb300-acme_1]
clusters:
  h200-acme: &defaults
    gpus-per-node: 8
    available-cpu-dram-mib: 1_998_848
    arch: x86_64
    scheduler: slurm
    slurm: { partition: batch, exclusive: true }  # agreed with the site
  gb300-acme:
    <<: *defaults
    gpus-per-node: 4
    arch: aarch64
    slurm: { partition: east, partitions: [east, west], exclusive: true }
"""
FLEET = """\
machine hopper { arch = x64, gpus = 8, usable-memory = 1_998_848MiB }
machine grace { arch = arm64, gpus = 4, usable-memory = 1_998_848MiB }
pool h200-acme { machine = hopper, nodes = h200-acme_[0-1], labels = [h200, cluster:h200-acme], slots = true }
pool gb300-acme { machine = grace, nodes = gb300-acme_[0-1], labels = [cluster:gb300-acme], slots = true, hosts = 2 }
label partition:east { nodes = gb300-acme_0 }
label partition:west { nodes = gb300-acme_1 }
emit inferencemax { path = configs/runners.yaml, layout = clusters }
"""


def write_project(repo, fleet=FLEET, runner_map=RUNNER_MAP):
    repo.write("main.fleet", fleet)
    repo.write(MAP_PATH, runner_map)


def get_problems(repo):
    diagnostics = repo.findings("check", "--skip-outputs")
    return [(each["code"], each["subject"]) for each in diagnostics if each["severity"] != "note"]


def audit_row(repo, runner, scenario, row, fleet=FLEET, runner_map=RUNNER_MAP):
    write_project(repo, fleet + "audit inferencemax { configs = configs/*-master.yaml }\n", runner_map)
    master = {"model": {"runner": runner, "scenarios": {scenario: [{"search-space": [row]}]}}}
    repo.write("configs/acme-master.yaml", yaml.safe_dump(master))
    return [code for code, _ in get_problems(repo)]


def count_changed_lines(before, after):
    lines = list(difflib.unified_diff(before.splitlines(), after.splitlines(), n=0))[2:]
    return sum(line.startswith(("+", "-")) for line in lines)


@pytest.mark.parametrize("directory", ["configs", ".github/configs", "inferencex-e2e/configs", "a/b/settings"])
def test_init_finds_the_map_at_any_depth(repo, directory):
    repo.write(f"{directory}/runners.yaml", RUNNER_MAP)
    repo.write(f"{directory}/acme-master.yaml", "{}\n")
    repo.write("runners/launch_obsolete.sh", "")
    repo.run("init")
    fleet = repo.read("main.fleet")
    assert f"path = {directory}/runners.yaml" in fleet
    assert "layout = clusters" in fleet
    assert f"audit inferencemax {{ configs = {directory}/*-master.yaml }}" in fleet
    assert "machine gb300-acme { arch = arm64, gpus = 4, usable-memory = 1_998_848MiB }" in fleet
    assert "agreed with the site" not in fleet
    assert get_problems(repo) == []


def test_init_ignores_samples_and_unrelated_files(repo):
    repo.write("tests/configs/runners.yaml", RUNNER_MAP)
    repo.write("deploy/runners.yaml", "labels:\n  team: [infra]\n")
    repo.run("init")
    assert "inferencemax" not in repo.read("main.fleet")


def test_import_accepts_a_record_without_memory(repo):
    repo.write(MAP_PATH, RUNNER_MAP.replace("    available-cpu-dram-mib: 1_998_848\n", ""))
    assert "machine h200-acme { arch = x64, gpus = 8 }" in repo.run("import", MAP_PATH).stdout


@pytest.mark.parametrize(
    ("fleet", "expected_subject", "expected_help"),
    [
        (FLEET + "pool b { nodes = b_0, labels = [cluster:b] }", "cluster:b", "add `b: { gpus-per-node"),
        (FLEET.replace("h200, cluster:h200-acme", ""), "cluster:h200-acme", "add `cluster:h200-acme` to"),
        (FLEET + "pool b { nodes = b_0, labels = [h200] }", "b", "add `cluster:NAME`"),
        (
            FLEET.replace("machine = grace, ", "") + "label cluster:h200-acme { nodes = gb300-acme_0 }",
            "gb300-acme",
            "remove all but one",
        ),
        (FLEET.replace("partition:west", "spare"), "gb300-acme", "`partition:east` and `partition:west`"),
        (FLEET.replace("partition:west", "partition:north"), "gb300-acme", "exactly one of"),
        (FLEET.replace("nodes = gb300-acme_1", "nodes = gb300-acme_[0-1]"), "gb300-acme", "exactly one of"),
        (FLEET + "drain h200-acme_[0-1] { reason = fans }", "cluster:h200-acme", "keep one runner in service"),
        (FLEET.replace("arch = x64", "arch = x86"), "cluster:h200-acme", "`machine`"),
        (FLEET.replace(", layout = clusters", ""), "layout", "set `layout = clusters`"),
        (FLEET.replace("layout = clusters", "layout = flat"), "layout", "set `layout = clusters`"),
        (FLEET.replace("configs/runners", "configs/missing"), "clusters", "write a top-level `clusters:`"),
    ],
    ids=lambda value: "fleet" if "\n" in value else value,
)
def test_an_invalid_map_is_never_written(repo, fleet, expected_subject, expected_help):
    write_project(repo, fleet)
    before = repo.snapshot()
    errors = repo.findings("check", "--skip-outputs", severity="error")
    assert [(each["code"], each["subject"]) for each in errors] == [("cluster-invalid", expected_subject)]
    assert expected_help in errors[0]["help"]
    repo.run("build", "--force", expect=1)
    assert repo.snapshot() == before


def test_a_drained_runner_needs_no_cluster(repo):
    write_project(repo, FLEET + "pool b { nodes = b_0, labels = [h200] }\ndrain b_0 { reason = fans }\n")
    assert get_problems(repo) == []


def test_pools_of_one_cluster_must_have_the_same_hardware(repo):
    machine = "machine other { arch = arm64, gpus = 8, usable-memory = 1_998_848MiB }\n"
    write_project(repo, FLEET + machine + "pool b { machine = other, nodes = b_0, labels = [cluster:h200-acme] }")
    assert get_problems(repo) == [("hardware-conflict", "cluster:h200-acme")]


@pytest.mark.parametrize(
    ("runner", "scenario", "row", "expected_codes"),
    [
        ("cluster:gb300-acme", "video-generation", {"gpus": 4}, []),
        ("cluster:gb300-acme", "video-generation", {"gpus": 8}, ["job-too-large"]),
        ("cluster:gb300-acme", "video-generation", {"gpus": 8, "node-count": 2}, []),
        ("cluster:h200-acme", "video-generation", {"gpus": 32, "node-count": 2}, ["job-too-large"]),
        ("cluster:h200-acme", "video-generation", {"gpus": 7, "node-count": 2}, ["config-invalid"]),
        ("cluster:h200-acme", "video-generation", {"tp": 8}, ["config-invalid"]),
        ("h200", "video-generation", {"gpus": 8}, ["config-invalid"]),
        ("cluster:gb300-acme", "fixed-seq-len", {"tp": 1, "gpus-per-worker": 8}, ["job-too-large"]),
        ("cluster:h200-acme", "agentic-coding", {"tp": 8, "kv-offloading": "dram"}, []),
    ],
)
def test_audit_of_rows(repo, runner, scenario, row, expected_codes):
    assert audit_row(repo, runner, scenario, row) == expected_codes


@pytest.mark.parametrize("tiers", ["dram", ["dram", "nvme"]])
def test_offloading_needs_memory_in_the_fleet_or_the_record(repo, tiers):
    fleet = FLEET.replace(", usable-memory = 1_998_848MiB", "")
    arguments = ("cluster:h200-acme", "agentic-coding", {"tp": 8, "kv-offloading": tiers}, fleet)
    assert audit_row(repo, *arguments) == []
    without_memory = RUNNER_MAP.replace("    available-cpu-dram-mib: 1_998_848\n", "")
    assert audit_row(repo, *arguments, without_memory) == ["hardware-missing"]


def test_launch_scripts_are_not_required(repo):
    write_project(repo, FLEET + "audit inferencemax { launchers = runners }\n")
    assert get_problems(repo) == []


@pytest.mark.parametrize(("runner", "expected_codes"), [("h200", []), ("h100", ["label-unknown"])])
def test_scheduler_labels_do_not_narrow_the_pool(repo, runner, expected_codes):
    write_project(repo, FLEET + "audit workflows\naudit inferencemax { configs = *-master.yaml }\n")
    repo.write("acme-master.yaml", "{}\n")
    labels = ["self-hosted", runner, "nodes:1", "ci-job-${{ vars.TOKEN }}", "ci-attempt-${{ github.run_attempt }}"]
    workflow = {"on": "push", "jobs": {"bench": {"runs-on": labels, "steps": [{"run": "true"}]}}}
    repo.write(".github/workflows/bench.yml", yaml.safe_dump(workflow))
    assert [code for code, _ in get_problems(repo)] == expected_codes


def test_snapshot_is_adopted_with_a_small_diff(corpus, repo):
    map_path = "inferencex-e2e/configs/runners.yaml"
    repo.copy_tree(corpus / "inferencemax" / "2027-01-02-9a496f2", "inferencex-e2e/configs")
    before = repo.read(map_path)
    repo.run("init")
    repo.run("build")
    after = repo.read(map_path)
    assert count_changed_lines(before, after) <= 10
    assert yaml.safe_load(after) == yaml.safe_load(before)
    assert [each for each in repo.findings("check") if each["severity"] != "note"] == []
