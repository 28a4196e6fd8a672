"""`read scale-config` and `read osdc`."""

import pytest

from read_pools import imported, reported

LARGE = "{instance_type: c5.large, os: linux%s}"
READ_TYPES = "read scale-config { paths = types.yml }\n"
DEFINITION = "runner:\n  name: l-2\n  instance_type: p5.48xlarge\n  vcpu: 44\n  memory: 450Gi\n  gpu: 2\n"
READ_DEFINITIONS = "read osdc { paths = defs/*.yaml, prefix = mt- }\n"


def write_types(repo, *types):
    repo.write("types.yml", "runner_types:\n" + "".join(f"  {line}\n" for line in types))


@pytest.mark.parametrize(
    ("base", "variant"), [("a.b", "v.a.b"), ("lf.a", "lf.v.a"), ("c.a", "c.v.a"), ("lf.c.a", "lf.c.v.a"), ("lfa", "v.lfa")]
)
def test_a_variant_is_named_after_the_prefix_and_replaces_whole_keys(repo, base, variant):
    write_types(repo, f"{base}: " + LARGE % ", labels: [one], max_available: 60, variants: {v: {labels: [two], instance_type: m6a.large}}")
    shared = {"max": "60", "os": "linux"}
    assert imported(repo, "types.yml") == {
        base: {"labels": f"[{base}, one]", "start-label": base, "machine": "aws.c5.large", **shared},
        variant: {"labels": f"[{variant}, two]", "start-label": variant, "machine": "aws.m6a.large", **shared},
    }


@pytest.mark.parametrize("order", [1, -1])
def test_a_variant_replaces_a_type_of_its_name(repo, order):
    write_types(repo, *["a: " + LARGE % ", variants: {v: {max_available: 70}}", "v.a: " + LARGE % ", max_available: 90"][::order])
    assert imported(repo, "types.yml")["v.a"]["max"] == "70"
    assert reported(repo, READ_TYPES) == [("warning", "setting-ignored", "v.a")]


@pytest.mark.parametrize(
    ("keys", "most", "ignored"),
    [
        ("max_available: 60", "60", False),
        ("max_available: 060", "60", False),
        ("max_available: 60, is_ephemeral: false", "60", False),
        ("max_available: 60, is_ephemeral: true", None, True),
        ("max_available: 0", None, False),
        ("max_available: -1, is_ephemeral: true", None, False),
        ("min_available: 5", None, False),
    ],
)
def test_the_limit_is_the_one_that_the_autoscaler_keeps(repo, keys, most, ignored):
    write_types(repo, "a: " + LARGE % f", {keys}")
    assert imported(repo, "types.yml")["a"].get("max") == most
    assert reported(repo, READ_TYPES) == [("warning", "setting-ignored", "max_available")] * ignored


@pytest.mark.parametrize(
    ("dropped", "place"),
    [
        ("linux_gpu: " + LARGE % "", "linux_gpu"),
        ("b: " + LARGE % ", labels: ['cluster:h100']", "'cluster:h100'"),
        ("b: " + LARGE % ", max_available: '60'", "'60'"),
        ("b: " + LARGE % ", min_available: some", "some"),
        ("b: {instance_type: c5_large, os: linux}", "c5_large"),
        ("b: {instance_type: c5.large, os: macos}", "macos"),
        ("b: {os: linux}", "b"),
    ],
)
def test_a_type_that_the_autoscaler_drops_gives_no_pool(repo, dropped, place):
    write_types(repo, "a: " + LARGE % ", labels: [' gpu ', linux, self-hosted]", dropped)
    assert [pool["labels"] for pool in imported(repo, "types.yml").values()] == ["[a, gpu]"]
    assert reported(repo, READ_TYPES) == [("warning", "setting-ignored", place)]


def test_an_unknown_instance_type_has_unknown_hardware(repo):
    job = "job j { runs-on = a, cpus = 64 }\n"
    write_types(repo, "a: {instance_type: c5.larg, os: linux}")
    assert reported(repo, READ_TYPES + job) == [("warning", "machine-unknown", "c5.larg")]
    assert "did you mean `c5.large`" in repo.run("check").stderr
    write_types(repo, "a: " + LARGE % "")
    assert [code for _, code, _ in reported(repo, READ_TYPES + job)] == ["job-too-large"]


@pytest.mark.parametrize(
    ("line", "finding"),
    [
        ("a: " + LARGE % ", max_available: '${MOST}'", ("note", "not-checked", "'${MOST}'")),
        ("a: {instance_type: '${TYPE}', os: linux}", ("note", "not-checked", "'${TYPE}'")),
        ("${PREFIX}a: " + LARGE % "", ("error", "bad-value", "${PREFIX}a")),
        ("a: " + LARGE % ", is_ephemeral: 'false'", ("error", "bad-value", "'false'")),
        ("a: " + LARGE % ", labels: gpu", ("error", "bad-value", "gpu")),
        ("a: " + LARGE % ", variant: {}", ("error", "setting-ignored", "variant")),
        ("a: [c5.large]", ("error", "bad-value", "[c5.large]")),
    ],
)
def test_a_malformed_or_templated_type_is_reported_at_its_place(repo, line, finding):
    write_types(repo, line)
    assert reported(repo, READ_TYPES, notes=True) == [finding]


def test_a_definition_is_a_share_of_a_node(repo):
    repo.write("defs/a.yaml", DEFINITION + "  runner_group: gpus\n  max_runners: {default: 4, west: 24}\n")
    repo.write("defs/other.yaml", "runner:\n  image: not-a-definition\n")
    assert imported(repo, "--prefix", "mt-", "defs/a.yaml") == {
        "mt-l-2": {
            "labels": "[mt-l-2]", "group": "gpus", "max": "4", "machine": "aws.p5.48xlarge", "cpus": "44",
            "memory": "450GiB", "disk": "100GiB", "gpus": "2", "default-labels": "false", "kubernetes": "true",
        }
    }  # fmt: skip
    assert imported(repo, "--cluster", "west", "defs/a.yaml")["l-2"]["max"] == "24"
    assert imported(repo, "--cluster", "east", "defs/a.yaml")["l-2"]["max"] == "4"
    assert reported(repo, READ_DEFINITIONS + "job j { runs-on = mt-l-2, accelerator = h100, gpus = 2 }") == []
    assert [code for _, code, _ in reported(repo, READ_DEFINITIONS + "job j { runs-on = mt-l-2, gpus = 4 }")] == ["job-too-large"]


def test_the_cluster_decides_the_group_of_release_runners(repo):
    repo.write("defs/a.yaml", DEFINITION + "  runner_group: gpus\n  runner_class: release\n")
    assert "group" not in imported(repo, "defs/a.yaml")["l-2"]


@pytest.mark.parametrize(
    ("old", "new", "finding"),
    [
        ("gpu: 2", "gpu: 9", ("error", "slice-invalid", "9")),
        ("gpu: 2", "gpus: 2", ("error", "setting-ignored", "gpus")),
        ("450Gi", "450GB", ("error", "bad-value", "450GB")),
        ("450Gi", "4500Gi", ("error", "slice-invalid", "4500Gi")),
        ("  vcpu: 44\n", "", ("error", "missing-field", "runner")),
        ("l-2", "${NAME}", ("error", "bad-value", "${NAME}")),
        ("gpu: 2", "max_runners: 0", ("error", "bad-value", "0")),
        ("gpu: 2", "max_runners: {west: 2}", ("error", "missing-field", "max_runners")),
    ],
)
def test_a_faulty_definition_is_reported_at_its_place(repo, old, new, finding):
    repo.write("defs/a.yaml", DEFINITION.replace(old, new))
    assert reported(repo, READ_DEFINITIONS) == [finding]


def test_init_takes_the_prefix_from_the_workflows(repo):
    repo.write("defs/a.yaml", DEFINITION)
    write_types(repo, "linux.large: " + LARGE % "")
    jobs = "".join(f"  j{n}: {{runs-on: {label}, steps: [run: make]}}\n" for n, label in enumerate(["mt-l-2", "linux.large"]))
    repo.write(".github/workflows/ci.yml", f"on: push\njobs:\n{jobs}")
    repo.run("init")
    assert "prefix = mt-" in repo.read("main.fleet") and "read scale-config" in repo.read("main.fleet")
    repo.run("build")
    repo.run("check", "--strict")
