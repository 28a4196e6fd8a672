"""The values that `emit arc` writes, as Helm and `read arc` see them."""

import json

import pytest

from consumers import helm_values

EMIT = "\nemit arc { path = arc }\n"
POOLS = """
pool gpu { os = linux, machine = aws.p5.48xlarge, slice = 1/8, labels = [gpu, "4090", "on", "a: b", "é \\"x\\""], group = "GPU runners", min = 1, max = 1000000 }
pool arm { machine = aws.m7g.4xlarge, default-labels = false, cpus = 12, memory = 40GiB, hosts = 3 }
pool amd { os = linux, machine = azure.Standard_ND96isr_MI300X_v5, max = 2, description = "eight: GPUs" }
pool tiny { os = linux, machine = aws.m5.large, slice = 1/2, max = 0 }
pool bare { default-labels = false }
"""


def test_helm_takes_the_values_beside_the_users_own(repo, tool):
    repo.write("main.fleet", POOLS + "emit arc { path = arc, image = example.com/runner:2 }")
    repo.run("build")
    repo.write("mine.yaml", "githubConfigUrl: https://example.com/org\nmaxRunners: 3\ntemplate: {spec: {nodeSelector: {team: ml}}}\n")
    devices = {"nvidia.com/gpu": "1"}
    assert helm_values(tool("helm"), repo, "mine.yaml", "arc/gpu.yaml") == {
        "githubConfigUrl": "https://example.com/org",
        "runnerScaleSetName": "gpu",
        "scaleSetLabels": ["self-hosted", "linux", "x64", "4090", "on", "a: b", 'é "x"'],
        "runnerGroup": "GPU runners",
        "minRunners": 1,
        "maxRunners": 1000000,
        "template": {"spec": {
            "nodeSelector": {"team": "ml", "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64", "node.kubernetes.io/instance-type": "p5.48xlarge"},
            "containers": [{
                "name": "runner", "image": "example.com/runner:2", "command": ["/home/runner/run.sh"],
                "resources": {"requests": {"cpu": "20", "memory": "213900Mi", **devices}, "limits": devices},
            }],
        }},
    }  # fmt: skip
    tiny = helm_values(tool("helm"), repo, "arc/tiny.yaml")
    assert (tiny["maxRunners"], tiny["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"]) == (0, "850m")


def pools_of(repo, fleet):
    repo.write("main.fleet", fleet + "emit json { path = fleet.json }")
    repo.run("build")
    keys = ("group", "os", "arch", "machine", "cpus", "usable_memory_mib", "gpus", "accelerator", "devices", "min")
    return {
        pool["name"]: ({*pool["labels"], *pool["default_labels"]}, pool["max"] or pool["hosts"], *(pool[key] or None for key in keys))
        for pool in json.loads(repo.read("fleet.json"))["pools"]
    }


def test_the_values_read_back_as_the_same_pools(repo):
    written = pools_of(repo, POOLS + EMIT)
    assert len(written) == 5
    assert pools_of(repo, "read arc { paths = arc/*.yaml }\n") == written


@pytest.mark.parametrize("need, fits", [("cpus = 27", True), ("cpus = 28", False), ("memory = 104GiB", True), ("memory = 105GiB", False)])
def test_checks_use_what_the_pod_requests(repo, need, fits):
    fleet = f"pool g {{ os = linux, machine = aws.g5.8xlarge, max = 1 }}\njob j {{ runs-on = g, gpus = 1, {need} }}"
    for emit, codes in (("", []), (EMIT, [] if fits else ["job-too-large"])):
        repo.write("main.fleet", fleet + emit)
        assert [d["code"] for d in repo.findings("check", "--skip-outputs")] == codes


def test_only_declared_autoscaled_pools_get_values(repo):
    repo.write("theirs.yaml", "runnerScaleSetName: theirs\ngithubConfigUrl: https://example.com/org\n")
    pools = "read arc { paths = theirs.yaml }\npool lab { nodes = n_0 }\npool model { template = true, default-labels = false }\n"
    repo.write("main.fleet", pools + 'pool new { like = model, min = 1, max = 2 }\ndrain new { pool = true, reason = "moving" }' + EMIT)
    repo.run("build")
    assert [path.name for path in (repo.path / "arc").iterdir()] == ["new.yaml"]
    assert "minRunners: 0" in repo.read("arc/new.yaml") and "maxRunners: 0" in repo.read("arc/new.yaml")
    repo.write("main.fleet", pools + "emit arc { path = other, pools = [lab, theirs] }")
    assert [(d["code"], d["subject"]) for d in repo.findings("build")] == [("pool-unwritable", "lab"), ("pool-unwritable", "theirs")]


@pytest.mark.parametrize(
    "name, fields, cause",
    [
        ("GPU", "", "no Kubernetes name"),
        ('"a/b"', "", "no Kubernetes name"),
        ("4090", "", "as text"),
        ("x" * 46, "", "46 bytes"),
        ("p", "labels = [gpu]", "one more label"),
        ("p", "default-labels = true, os = linux", "without its `arch`"),
        ("p", f"labels = [p, {'x' * 256}]", "256 bytes"),
        ("p", 'group = "4090"', "does not quote"),
        ("p", 'group = "a: b"', "does not quote"),
        ("p", "max = 3_000_000_000", "so many"),
        ("p", "machine = aws.m5.large, hosts = 1, min = 2", "`min` is above"),
        ("p", "os = macos", "macOS"),
        ("p", "os = windows", "for Linux"),
        ("p", "gpus = 1", "model of its GPUs"),
        ("p", "machine = aws.g6f.large", "1/8 of a GPU"),
        ("p", "machine = aws.f1.2xlarge", "no `device`"),
        ("p", "devices = { efa = 1 }", "no Kubernetes resource name"),
        ("a_b", "}\npool a-b { like = plain", "both be the Kubernetes object"),
    ],
)
def test_what_the_chart_or_kubernetes_would_refuse_is_an_error(repo, name, fields, cause):
    repo.write("main.fleet", f"pool plain {{ default-labels = false }}\npool {name} {{ like = plain, {fields} }}" + EMIT)
    assert any(d["code"] == "pool-unwritable" and cause in d["message"] for d in repo.findings("build", severity="error"))
    assert not (repo.path / "arc").exists()


@pytest.mark.parametrize(
    "addition, named",
    [
        ("githubConfigSecret:\n  github_token: hunter2\n", "line 1"),
        ("# github_token: hunter2\n", "line 1"),
        ("minRunners: 7\n", "minRunners: 7"),
        ("githubConfigSecret: {github_token: hunter2\n", "cannot be read"),
    ],
)
def test_what_a_person_added_is_kept_and_no_credential_is_shown(repo, addition, named):
    repo.write("main.fleet", "pool p { default-labels = false }" + EMIT)
    repo.run("build")
    repo.write("arc/p.yaml", repo.read("arc/p.yaml") + addition)
    for command, code in (("check", 1), ("build", 1), ("build --force", 0)):
        said = repo.run(*command.split(), expect=code).stderr
        assert named in said and "hunter2" not in said


def test_a_change_of_the_fleet_names_what_goes_and_needs_no_force(repo):
    repo.write("main.fleet", POOLS + EMIT)
    repo.run("build")
    repo.write("main.fleet", "pool gpu { default-labels = false }\npool amd { like = gpu }" + EMIT)
    said = repo.run("build").stderr
    assert "requests.memory: 213900Mi" in said and "limits.amd.com/gpu: 8" in said
    leftovers = [(d["code"], d["subject"]) for d in repo.findings("check")]
    assert leftovers == [("output-leftover", f"arc/{name}.yaml") for name in ("arm", "bare", "tiny")]


def test_the_pools_of_a_read_reach_the_other_outputs(repo):
    repo.write("main.fleet", POOLS + EMIT)
    repo.run("build")
    emits = "emit actionlint { path = lint.yaml }\nemit torchx { path = r.py, scheduler = kubernetes }\n"
    repo.write("main.fleet", "read arc { paths = arc/*.yaml }\n" + emits)
    repo.run("build")
    assert '- "4090"' in repo.read("lint.yaml") and "- bare" in repo.read("lint.yaml")
    assert "cpu=20,\n        gpu=1,\n        memMB=213900," in repo.read("r.py")
