"""RunsOn, the scale-config autoscaler and OSDC reject what their sources reject. Each fault has a healthy twin."""

import pytest

from read_pools import imported, reported

READ_TYPES = "read scale-config { paths = types.yml }\n"
BASE_TYPE = "a: &base {instance_type: c5.large, os: linux}"
DEFINITION_PATH = "osdc/modules/arc-runners/defs/gpu.yaml"
DEFINITION = "runner: {name: gpu, instance_type: g5.4xlarge, vcpu: 8, memory: 32Gi, max_runners: {default: 2, west: 4}}"
CLUSTERS = """
clusters:
  east: {region: us-east-1, arc-runners: {runner_name_prefix: mt-}, modules: [arc-runners], pause_runners: false}
  west: {region: us-west-2, arc-runners: {runner_name_prefix: mt-}, modules: [arc-runners]}
  other-prefix: {region: us-west-2, arc-runners: {runner_name_prefix: lf-}, modules: [arc-runners]}
  other-module: {region: us-west-2, arc-runners: {runner_name_prefix: mt-}, modules: [arc-runners-h100]}
"""


def write_runner_type(repo, line):
    repo.write("types.yml", f"runner_types:\n  {BASE_TYPE}\n  {line}\n")


def make_runner_type(keys="", name="b", instance_type="c5.large"):
    return f"{name}: {{instance_type: {instance_type}, os: linux, {keys}}}"


@pytest.mark.parametrize(
    ("line", "healthy", "faulty"),
    [
        (make_runner_type("max_available: VALUE"), "1e3", "1_000"),
        (make_runner_type("disk_size: VALUE"), "0o100", "0b1"),
        (make_runner_type("min_available: VALUE"), "null", "true"),
        (make_runner_type("min_available: VALUE"), "false", "'2'"),
        (make_runner_type("ami_experiment: {ami: next, percentage: VALUE}"), "5", "5%"),
        (make_runner_type("variants: {v: VALUE}"), "{}", "null"),
        (make_runner_type("variants: {v: {min_available: VALUE}}"), "0", "null"),
        (make_runner_type("variants: {v: {labels: [VALUE]}}"), "'4090'", "4090"),
        (make_runner_type("variants: {v: {labels: [VALUE]}}"), "gpu", "' gpu'"),
        (make_runner_type(name="VALUE", instance_type="m7g.large"), "b.arm64", "b.graviton"),
        (make_runner_type(name="VALUE"), "b.x64", "b.arm64"),
        (make_runner_type("VALUE", instance_type="m7g.large"), "ami: custom", "disk_size: 80"),
        ("b: VALUE", "*base", "{<<: *base}"),
    ],
)
def test_a_type_that_cannot_start_gives_no_pool(repo, line, healthy, faulty):
    write_runner_type(repo, line.replace("VALUE", healthy))
    assert reported(repo, READ_TYPES) == []
    pool_count = len(imported(repo, "types.yml"))
    write_runner_type(repo, line.replace("VALUE", faulty))
    assert {finding[:2] for finding in reported(repo, READ_TYPES)} == {("warning", "setting-ignored")}
    assert len(imported(repo, "types.yml")) == pool_count - 1


@pytest.mark.parametrize(
    ("line", "healthy", "faulty"),
    [
        (make_runner_type("labels: [VALUE]"), "'4090'", "4090"),
        (make_runner_type("labels: [VALUE]"), "yes", "true"),
        (make_runner_type("ami: VALUE"), "'1'", "1"),
        ("b: VALUE", "*base", "null"),
    ],
)
def test_a_value_that_stops_the_autoscaler_is_an_error(repo, line, healthy, faulty):
    write_runner_type(repo, line.replace("VALUE", healthy))
    assert reported(repo, READ_TYPES) == []
    write_runner_type(repo, line.replace("VALUE", faulty))
    assert reported(repo, READ_TYPES) == [("error", "bad-value", faulty)]


def test_numbers_follow_yaml_1_2(repo):
    write_runner_type(repo, make_runner_type("disk_size: 0100, max_available: 0o100"))
    pool = imported(repo, "types.yml")["b"]
    assert (pool["disk"], pool["max"]) == ("100GiB", "64")


@pytest.mark.parametrize("system", ["ubuntu", "windows", "macos"])
def test_a_label_that_the_webhook_discards_is_a_warning(repo, system):
    write_runner_type(repo, make_runner_type(name=f"b.x{system}.large"))
    assert reported(repo, READ_TYPES) == []
    write_runner_type(repo, make_runner_type(name=f"b.x{system}-large"))
    assert reported(repo, READ_TYPES) == [("warning", "setting-ignored", f"b.x{system}-large")]


def get_max_runners(repo, *arguments):
    return imported(repo, "--prefix", "mt-", *arguments, DEFINITION_PATH)["mt-gpu"]["max"]


def test_osdc_clusters_with_one_prefix_add_up_unless_paused(repo):
    repo.write(DEFINITION_PATH, DEFINITION)
    assert get_max_runners(repo) == "2"
    repo.write("osdc/clusters.yaml", CLUSTERS)
    assert (get_max_runners(repo), get_max_runners(repo, "--cluster", "east")) == ("6", "2")
    repo.write("osdc/clusters.yaml", CLUSTERS.replace("false", "true"))
    assert (get_max_runners(repo), get_max_runners(repo, "--cluster", "east")) == ("4", "0")


@pytest.mark.parametrize(
    "node_pool",
    [
        "fleet: {exclude_regions: [us-west-2], instances: [type: TYPE]}",
        "fleets: [{exclude_regions: [us-west-2], instances: [type: TYPE]}]",
        "nodepool: {exclude_regions: [us-west-2], instance_type: TYPE}",
    ],
)
def test_osdc_excluded_region_supplies_no_runners(repo, node_pool):
    repo.write(DEFINITION_PATH, DEFINITION)
    repo.write("osdc/clusters.yaml", CLUSTERS)
    for instance_type, expected in [("g6.4xlarge", "6"), ("g5.4xlarge", "2")]:
        repo.write("osdc/modules/nodepools/defs/g.yaml", node_pool.replace("TYPE", instance_type))
        assert get_max_runners(repo) == expected


def test_osdc_reads_add_up_only_for_different_clusters(repo):
    repo.write(DEFINITION_PATH, DEFINITION)

    def list_codes(clusters, parallel):
        reads = "".join(f"read osdc {{ paths = {DEFINITION_PATH}, cluster = {name} }}\n" for name in clusters)
        return [code for _, code, _ in reported(repo, reads + f"job j {{ runs-on = gpu, parallel = {parallel} }}")]

    assert list_codes(["east", "west"], 6) == []
    assert list_codes(["east", "west"], 7) == ["job-short"]
    assert list_codes(["west", "west"], 6) == ["duplicate", "job-short"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("family=c7g/image=ubuntu24-full-arm64", []),
        ("family=c7g/ami=ami-0123", []),
        ("runner=2cpu-linux-arm64/family=c7g", []),
        ("family=c7g", ["job-unroutable"]),
        ("runner=2cpu-linux-x64/ram=8", []),
        ("runner=2cpu-linux-x64/ram=16", ["not-checked"]),
        ("runner=2cpu-linux-x64/ram=16/family=r7a", []),
        ("runner=2cpu-linux-x64/ram=256", ["job-unroutable"]),
        ("runner=2cpu-linux-x64/image=ubuntu22-full-x64", []),
        ("runner=2cpu-linux-x64/image=ubuntu22-full-arm64", ["job-unroutable"]),
        ("image=ubuntu22-full-arm64", ["not-checked"]),
    ],
)
def test_runs_on_applies_its_default_image_and_families(repo, query, expected):
    repo.write("main.fleet", f'read runs-on\njob j {{ runs-on = "runs-on=1/{query}" }}')
    assert [finding["code"] for finding in repo.findings("check")] == expected


@pytest.mark.parametrize(("pool_cpus", "expected"), [(None, ["not-checked"]), (16, []), (8, ["job-too-large"])])
def test_runs_on_fleet_has_only_the_hardware_of_a_declared_pool(repo, pool_cpus, expected):
    label = '"runs-on/fleet=large/env=production"'
    pool = f"pool large {{ labels = [{label}], cpus = {pool_cpus}, max = 2 }}" if pool_cpus else ""
    repo.write("main.fleet", f"read runs-on\njob j {{ runs-on = {label}, cpus = 16 }}\n{pool}")
    assert [finding["code"] for finding in repo.findings("check")] == expected
