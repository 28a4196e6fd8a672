"""Pools with several machines, `market`, `disk` and `tags`, and the job requirements that depend on them."""

import json

import pytest

from consumers import helm_values
from read_pools import imported

CPU_POOL = "pool cpu { os = linux, machine = [aws.m7i.4xlarge, aws.c7i.4xlarge], max = 10 }\n"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
EFA = "vpc.amazonaws.com/efa"


def check_fleet(repo, fleet):
    repo.write("main.fleet", fleet)
    return [(finding["code"], finding["message"]) for finding in repo.findings("check")]


def make_rule(key, *values, operator="In"):
    return {"key": key, "operator": operator, "values": list(values)}


def make_affinity(*terms):
    return {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [{"matchExpressions": rules} for rules in terms]}}}


def test_a_job_must_fit_each_machine(repo):
    assert check_fleet(repo, CPU_POOL + "job link { runs-on = cpu, memory = 24GiB }") == []
    [(code, message)] = check_fleet(repo, CPU_POOL + "job link { runs-on = cpu, memory = 48GiB }")
    assert code == "job-too-large"
    assert "aws.c7i.4xlarge" in message
    assert "m7i" not in message


def test_mixed_architectures_are_one_error(repo):
    [(code, message)] = check_fleet(repo, "pool a { machine = [aws.m7i.large, aws.m7g.large, aws.c7g.large] }")
    assert code == "bad-value"
    assert "`aws.m7g.large` is arm64" in message


def test_a_label_must_be_true_of_each_machine(repo):
    [(code, message)] = check_fleet(repo, "pool l4 { machine = [aws.g6.xlarge, aws.g5.xlarge] }")
    assert code == "label-misleading"
    assert "aws.g5.xlarge" in message


@pytest.mark.parametrize(
    ("pool", "job", "expected"),
    [
        ("machine = [aws.g6.xlarge, aws.g5.xlarge]", "vendor = NVIDIA, accelerator = [l4, a10g]", None),
        ("machine = [aws.g6.xlarge, aws.g5.xlarge]", "accelerator = l4", "job-too-large"),
        ("machine = [aws.g6.xlarge, aws.g4ad.xlarge]", "vendor = nvidia", "job-too-large"),
        ("machine = aws.m7i.large", "vendor = nvidia", "job-too-large"),
        ("gpus = 1", "vendor = nvidia", "not-checked"),
        ("os = linux", "os = linux", None),
        ("os = windows", "os = linux", "job-too-large"),
        ("cpus = 1", "os = linux", "not-checked"),
        ("disk = 100GiB", "disk = 100GiB", None),
        ("disk = 100GiB", "disk = 101GiB", "job-too-large"),
        ("machine = aws.m7i.large", "disk = 1GiB", "not-checked"),
        ("machine = aws.p5.48xlarge", f"devices = {{ {EFA} = 32, nvidia.com/gpu = 8 }}", None),
        ("machine = aws.p5.48xlarge, slice = 1/8", f"devices = {{ {EFA} = 16 }}", "job-too-large"),
        ("machine = aws.m7i.large", f"devices = {{ {EFA} = 1 }}", "job-too-large"),
        ("cpus = 1", f"devices = {{ {EFA} = 1 }}", "not-checked"),
    ],
)
def test_requirements(repo, pool, job, expected):
    findings = check_fleet(repo, f"pool a {{ max = 1, {pool} }}\njob j {{ runs-on = a, {job} }}")
    assert [code for code, _ in findings] == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("large", "small"), [("disk = 9GiB", "disk = 1GiB"), ("devices = { a.b/c = 9 }", "devices = { a.b/c = 1 }")]
)
def test_similar_pools_and_jobs_are_checked_separately(repo, large, small):
    fleet = f"pool a {{ labels = x, {large}, max = 1 }}\npool b {{ labels = x, {small}, max = 1 }}\n"
    [(code, message)] = check_fleet(repo, fleet + f"job j {{ runs-on = x, {small} }}\njob k {{ runs-on = x, {large} }}")
    assert code == "job-too-large"
    assert "`k`" in message


def test_json_show_and_torchx(repo):
    fields = "market = spot, disk = 1GiB, tags = { team = ml }, max"
    repo.write(
        "main.fleet", CPU_POOL.replace("max", fields) + "emit json { path = f.json }\nemit torchx { path = r.py }"
    )
    repo.run("build")
    [pool] = json.loads(repo.read("f.json"))["pools"]
    expected = {
        "machine": "aws.m7i.4xlarge",
        "machines": ["aws.m7i.4xlarge", "aws.c7i.4xlarge"],
        "usable_memory_mib": 32 * 983,
        "market": "spot",
        "disk_mib": 1024,
        "tags": {"team": "ml"},
    }
    assert {key: pool[key] for key in expected} == expected
    assert f"memMB={32 * 983}" in repo.read("r.py").replace("_", "")
    assert "4xlarge" not in repo.read("r.py")
    shown = repo.run("show").stdout
    for text in ("aws.m7i.4xlarge or aws.c7i.4xlarge", "1 GiB disk", "spot", "team = ml"):
        assert text in shown


def test_diff_shows_a_changed_fallback_but_not_their_order(repo):
    repo.write("old.fleet", CPU_POOL)
    repo.write("same.fleet", CPU_POOL.replace("aws.m7i.4xlarge, aws.c7i.4xlarge", "aws.c7i.4xlarge, aws.m7i.4xlarge"))
    repo.write("new.fleet", CPU_POOL.replace("m7i", "r7i"))
    assert "4xlarge" not in repo.run("diff", "old.fleet", "same.fleet").stdout
    assert "r7i.4xlarge" in repo.run("diff", "old.fleet", "new.fleet").stdout


def test_helm_sees_the_affinity_merged_with_that_of_the_base(repo, tool):
    zones = [make_rule("topology.kubernetes.io/zone", zone) for zone in ("a", "b")]
    affinity = make_affinity(*([zone] for zone in zones))
    affinity["nodeAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"] = [{"weight": 1, "preference": {}}]
    repo.write("base.yaml", json.dumps({"template": {"spec": {"affinity": affinity}}}))
    pool = CPU_POOL.replace("max", "market = on-demand, disk = 50GiB, max")
    repo.write("main.fleet", pool + "emit arc { path = arc, base = base.yaml }")
    repo.run("build")
    repo.run("check")
    spec = helm_values(tool("helm"), repo, "base.yaml", "arc/cpu.yaml")["template"]["spec"]
    rules = [
        make_rule(INSTANCE_TYPE, "m7i.4xlarge", "c7i.4xlarge"),
        make_rule("karpenter.sh/capacity-type", "spot", operator="NotIn"),
        make_rule("eks.amazonaws.com/capacityType", "SPOT", operator="NotIn"),
    ]
    affinity["nodeAffinity"] |= make_affinity(*([zone, *rules] for zone in zones))["nodeAffinity"]
    assert spec["affinity"] == affinity
    assert INSTANCE_TYPE not in spec["nodeSelector"]
    # The memory request is limited by the allocatable memory of the smaller machine.
    expected_requests = {"cpu": "13", "memory": "26011Mi", "ephemeral-storage": "50Gi"}
    assert spec["containers"][0]["resources"]["requests"] == expected_requests
    reimported = imported(repo, "arc/cpu.yaml")["cpu"]
    assert (reimported["machine"], reimported["disk"]) == ("[aws.m7i.4xlarge, aws.c7i.4xlarge]", "50GiB")


@pytest.mark.parametrize("selector", [{INSTANCE_TYPE: "m7i.4xlarge"}, {"karpenter.sh/capacity-type": "spot"}])
def test_a_base_that_contradicts_the_pool_is_an_error(repo, selector):
    repo.write("base.yaml", json.dumps({"template": {"spec": {"nodeSelector": selector}}}))
    fleet = CPU_POOL.replace("max", "market = on-demand, max") + "emit arc { path = arc, base = base.yaml }"
    assert "pool-unwritable" in dict(check_fleet(repo, fleet))


@pytest.mark.parametrize(
    ("emit", "code"), [("arc { path = arc }", "pool-unwritable"), ("torchx { path = r.py }", "torchx-unsupported")]
)
def test_fallbacks_must_share_a_gpu_resource(repo, emit, code):
    fleet = f"pool a {{ os = linux, machine = [aws.g6.xlarge, aws.g5.xlarge] }}\nemit {emit}"
    assert code not in dict(check_fleet(repo, fleet))
    assert "different" in dict(check_fleet(repo, fleet.replace("g5.", "g4ad.")))[code]


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([["m7i.2xlarge"], ["c7i.2xlarge", "m7i.2xlarge"]], "[aws.m7i.2xlarge, aws.c7i.2xlarge]"),
        ([["m7i.large", "m7i.2xlarge"]], "aws.m7i.2xlarge"),
        ([["m7i.2xlarge", "m7g.2xlarge"]], None),
        ([["m7i.2xlarge", "private"]], None),
    ],
)
def test_arc_reader_takes_the_schedulable_instance_types(repo, terms, expected):
    spec = {
        "affinity": make_affinity(*([make_rule(INSTANCE_TYPE, *types)] for types in terms)),
        "nodeSelector": {"eks.amazonaws.com/capacityType": "SPOT"},
        "containers": [
            {"name": "runner", "image": "i", "resources": {"limits": {"cpu": 4, "ephemeral-storage": "2Ti"}}}
        ],
    }
    values = {"githubConfigUrl": "https://github.com/acme", "runnerScaleSetName": "a", "template": {"spec": spec}}
    repo.write("a.yaml", json.dumps(values))
    pool = imported(repo, "a.yaml")["a"]
    assert (pool.get("machine"), pool["market"]) == (expected, "spot")
    assert pool["disk"] in ("2TiB", "2048GiB")


def test_autoscaler_readers_take_the_disk_size(repo):
    repo.write(
        "scale-config.yml",
        "runner_types:\n  a: {instance_type: m7i.large, os: linux, disk_size: 150, is_ephemeral: true}\n",
    )
    repo.write("b.yaml", "runner: {name: b, instance_type: m7i.large, vcpu: 1, memory: 1Gi}\n")
    assert imported(repo, "scale-config.yml")["a"]["disk"] == "150GiB"
    assert imported(repo, "b.yaml")["b"]["disk"] == "100GiB"


@pytest.mark.parametrize(
    ("query", "expected"),
    [("runner=big", []), ("runner=big/volume=40gb", ["job-too-large"]), ("cpu=2", ["not-checked"])],
)
def test_runs_on_volume_is_the_disk(repo, query, expected):
    repo.write(".github/runs-on.yml", "runners:\n  big: {cpu: 2, family: m7i, volume: 'gp3:80gb'}\n")
    findings = check_fleet(repo, f'read runs-on {{}}\njob j {{ runs-on = "runs-on=1/{query}", disk = 50GiB }}')
    assert [code for code, _ in findings] == expected
