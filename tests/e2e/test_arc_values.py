"""`read arc` of plain Helm values: the pool, the reports and the credentials."""

import json

import pytest

from read_pools import imported, reported

URL = "githubConfigUrl: https://github.com/acme\n"
HEAD = URL + "githubConfigSecret: arc\nrunnerScaleSetName: gpu\n"
READ = "read arc { paths = *.yaml }\n"
SIZED = "resources: {requests: {cpu: 8, memory: 16Gi}}"
HARDWARE = ("cpus", "memory", "gpus", "devices", "machine", "accelerator", "os", "arch")


def pod(runner="", more="", others=""):
    return f"template: {{spec: {{containers: [{others}{{image: i, name: runner, {runner}}}], {more}}}}}\n"


def affinity(*terms):
    rules = ", ".join(f"{{matchExpressions: [{{key: kubernetes.io/arch, operator: In, values: [{t}]}}]}}" for t in terms)
    return f"affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{rules}]}}}}}}"


def test_a_scale_set_has_exactly_the_labels_that_it_states(repo):
    repo.write("a.yaml", HEAD + "scaleSetLabels: [gpu, '4090', linux]\nrunnerGroup: ml\nminRunners: 1\nmaxRunners: 010\n")
    assert imported(repo, "a.yaml") == {
        "gpu": {
            "labels": "[gpu, 4090, linux]", "group": "ml", "repositories": "acme/*", "min": "1", "max": "8",
            "default-labels": "false", "kubernetes": "true", "containers": "unsupported",
        }
    }  # fmt: skip
    assert reported(repo, READ + "job j { runs-on = [gpu, linux] }") == []
    assert [found[:2] for found in reported(repo, READ + "job j { runs-on = [self-hosted, gpu] }")] == [("error", "job-unroutable")]


@pytest.mark.parametrize(
    ("values", "hardware"),
    [
        (pod(), {}),
        (pod("resources: {requests: {cpu: 7500m, memory: 16G}, limits: {cpu: 9}}"), {"cpus": "7.5", "memory": "15_258MiB"}),
        (pod("resources: {limits: {cpu: '2', memory: 1.5Gi, amd.com/gpu: '4'}}"), {"cpus": "2", "memory": "1536MiB", "gpus": "4"}),
        (pod("resources: {limits: {nvidia.com/mig-1g.5gb: 1}}"), {"devices": "{ nvidia.com/mig-1g.5gb = 1 }"}),
        (pod(others=f"{{image: i, name: sidecar, {SIZED}}}, "), {}),
        (pod(others="{image: i, name: dind, resources: {limits: {cpu: 4, nvidia.com/gpu: 1}}}, "), {"gpus": "1"}),
        (pod(SIZED) + "containerMode: {type: dind}\n", {"cpus": "8", "memory": "16GiB"}),
        (pod(SIZED) + "containerMode: {type: kubernetes-novolume}\n", {}),
        (pod(SIZED) + "containerMode: {type: '${MODE}'}\n", {}),
        (pod(SIZED + ", env: [{name: ACTIONS_RUNNER_CONTAINER_HOOKS, value: /home/runner/k8s/index.js}]"), {}),
        (pod(SIZED + ", args: [--shape=VM.GPU.A10.1]", "nodeSelector: {kubernetes.io/arch: arm64}"), {}),
        (pod("command: [run.cmd]"), {"os": "windows"}),
        (pod(more="nodeSelector: {kubernetes.io/os: linux, kubernetes.io/arch: amd64}"), {"os": "linux", "arch": "x64"}),
        (pod(more="tolerations: [{key: kubernetes.io/arch, value: arm64}]"), {}),
        (pod(more=affinity("arm64", "arm64")), {"arch": "arm64"}),
        (pod(more=affinity("arm64", "amd64")), {}),
        (pod(more=affinity("arm64, amd64")), {}),
        (pod(more="nodeSelector: {node.kubernetes.io/instance-type: g5.8xlarge}"), {"machine": "aws.g5.8xlarge"}),
        (pod("resources: {limits: {cpu: '${CPU}'}}", "nodeSelector: {node.kubernetes.io/instance-type: g5.8xlarge}"), {}),
        (pod("resources: {limits: {nvidia.com/gpu: 1}}", "nodeSelector: {nvidia.com/gpu.product: NVIDIA-A100-SXM4-80GB}"), {"gpus": "1", "accelerator": "a100-80gb"}),
        (pod("resources: {limits: {nvidia.com/gpu: 1}}", "nodeSelector: {cloud.google.com/gke-accelerator: nvidia-l4}"), {"gpus": "1", "accelerator": "l4"}),
        (pod("resources: {limits: {nvidia.com/gpu: 1}}", "nodeSelector: {nvidia.com/gpu.product: A100-SXM4-40GB-MIG-1g.5gb}"), {"gpus": "1"}),
    ],
)  # fmt: skip
def test_hardware_is_stated_only_where_it_is_the_jobs(repo, values, hardware):
    repo.write("a.yaml", HEAD + values)
    assert {field: text for field, text in imported(repo, "a.yaml")["gpu"].items() if field in HARDWARE} == hardware
    assert reported(repo, READ) == []


def test_a_jobs_own_pod_is_sized_by_the_hook_template(repo):
    runner = "env: [{name: ACTIONS_RUNNER_CONTAINER_HOOK_TEMPLATE, value: /hooks/job.yaml}], volumeMounts: [{name: h, mountPath: /hooks}]"
    repo.write("a.yaml", HEAD + "containerMode: {type: kubernetes-novolume}\n" + pod(f"{SIZED}, {runner}", "volumes: [{name: h, configMap: {name: big}}]"))
    job = "spec: {containers: [{name: $job, resources: {limits: {cpu: 40, nvidia.com/gpu: 2}}}]}"
    repo.write("map.yaml", f"kind: ConfigMap\nmetadata: {{name: big}}\ndata:\n  job.yaml: |\n    {job}\n")
    assert "cpus" not in imported(repo, "a.yaml")["gpu"]
    assert set(reported(repo, "read arc { paths = a.yaml }", notes=True)) == {("note", "not-checked", "/hooks/job.yaml")}
    pool = imported(repo, "a.yaml", "map.yaml")["gpu"]
    assert (pool["cpus"], pool["gpus"], pool.get("memory")) == ("40", "2", None)


@pytest.mark.parametrize(
    ("faulty", "healthy", "severity", "code", "place"),
    [
        ('maxRunners: "5"', "maxRunners: 5", "error", "setting-ignored", "maxRunners"),
        ("minRunners: two", "minRunners: 2", "error", "setting-ignored", "minRunners"),
        ("maxRunners: 2.7", "maxRunners: 2.0", "warning", "setting-ignored", "maxRunners"),
        ("maxRunners: -1", "maxRunners:", "error", "bad-value", "-1"),
        ("minRunners: 3\nmaxRunners: 2", "minRunners: 2\nmaxRunners: 2", "error", "bad-value", "3"),
        ("maxRunners: 3\nmaxRunners: 2", "maxRunners: 2", "warning", "duplicate", "maxRunners"),
        ("scaleSetLabels: big", "scaleSetLabels: [big]", "error", "setting-ignored", "scaleSetLabels"),
        ("scaleSetLabels: [4090]", "scaleSetLabels: ['4090']", "error", "bad-value", "4090"),
        ("scaleSetLabels: ['']", "scaleSetLabels: []", "error", "bad-value", "''"),
        ("maxRunner: 5", "ourOwnKey: 5", "error", "setting-ignored", "maxRunner"),
        ("runnergroup: a", "runnerGroups: &groups a", "error", "setting-ignored", "runnergroup"),
        ("runnerLabels: [big]", "runnerLabels: []", "error", "setting-ignored", "runnerLabels"),
        ("labels: [big]", "labels: {team: ml}", "error", "setting-ignored", "labels"),
        ("nodeSelector: {a: b}", "nodeSelector: {}", "warning", "setting-ignored", "nodeSelector"),
        ("runnerGroup: '4090'", "runnerGroup: GPU 4090", "error", "bad-value", "'4090'"),
        ("containerMode: dind", "containerMode: {type: dind}", "error", "bad-value", "dind"),
        ("containerMode: {type: Kubernetes}", "containerMode: {type: ''}", "error", "setting-ignored", "Kubernetes"),
        ("template: {spec: {containers: [{image: i, name: ci}]}}", pod(), "warning", "setting-ignored", "containers"),
        (pod("resource: {}"), pod("resources: {}"), "error", "setting-ignored", "resource"),
        (pod("resources: {limits: {memory: 16GB}}"), pod("resources: {limits: {memory: 16G}}"), "error", "bad-value", "16GB"),
        (pod("resources: {limits: {memory: 512m}}"), pod("resources: {limits: {memory: 512M}}"), "warning", "bad-value", "512m"),
        (pod("resources: {limits: {amd.com/gpu: 500m}}"), pod("resources: {limits: {amd.com/gpu: 1}}"), "error", "bad-value", "500m"),
        (pod("resources: {requests: {cpu: 3}, limits: {cpu: 2}}"), pod("resources: {requests: {cpu: 2}, limits: {cpu: 3}}"), "error", "bad-value", "3"),
        (pod(others=f"{{image: i, name: dind, {SIZED}}}, ") + "containerMode: {type: dind}", pod(others=f"{{image: i, name: dind, {SIZED}}}, "), "warning", "setting-ignored", "resources"),
        ("maxRunners: {{ .Values.most }}", "maxRunners: '{{ .Values.most }}'", "error", "syntax", "{ .Values.most }"),
        ("maxRunners: #@ data.values.most", "maxRunners: # none", "error", "syntax", "#@"),
    ],
)  # fmt: skip
def test_what_the_chart_drops_or_refuses_is_reported(repo, faulty, healthy, severity, code, place):
    repo.write("a.yaml", HEAD + faulty + "\n")
    assert reported(repo, READ) == [(severity, code, place)]
    repo.write("a.yaml", HEAD + healthy + "\n")
    assert reported(repo, READ) == []


@pytest.mark.parametrize(("faulty", "healthy"), [("a" * 46, "a" * 45), ("My-Set", "my_set"), ("'4090'", "rtx4090"), ("a:b", "a.b")])
def test_a_name_that_cannot_be_installed_is_an_error(repo, faulty, healthy):
    repo.write("a.yaml", f"{URL}runnerScaleSetName: {faulty}\n")
    assert reported(repo, READ) == [("error", "bad-value", faulty)]
    repo.write("a.yaml", f"{URL}runnerScaleSetName: {healthy}\n")
    assert reported(repo, READ) == []


@pytest.mark.parametrize("key", ["maxRunners", "minRunners", "runnerGroup", "scaleSetLabels", "githubConfigUrl"])
@pytest.mark.parametrize("template", ["${ most }", "'{{ most }}'", "<MOST>"])
def test_a_templated_value_is_unknown(repo, key, template):
    values = {"githubConfigUrl": "https://github.com/acme", "runnerScaleSetName": "gpu", key: template}
    repo.write("a.yaml", "".join(f"{name}: {value}\n" for name, value in values.items()))
    assert reported(repo, READ, notes=True) == [("note", "not-checked", template)]


def test_a_name_is_asked_for_and_never_guessed(repo):
    repo.write("gpu-large.yaml", URL)
    assert reported(repo, READ) == [("error", "missing-field", "githubConfigUrl")]
    named = "read arc { paths = *.yaml, name = big }\njob j { runs-on = big }"
    assert reported(repo, named) == []
    repo.write("other.yaml", URL + "runnerScaleSetName: ${name}\n")
    assert reported(repo, named) == [("error", "missing-field", "${name}")]


def test_values_may_hold_only_the_pod(repo):
    repo.write("a.yaml", pod(SIZED))
    assert imported(repo, "--as", "arc", "--name", "big", "a.yaml")["big"]["cpus"] == "8"


def test_init_says_that_it_cannot_read_a_template(repo):
    repo.write("a.yaml", HEAD + "{{ if .big }}\nmaxRunners: 9\n{{ end }}\n")
    assert "`a.yaml` is not read" in repo.run("init").stderr


def test_base_values_lie_under_each_file(repo):
    repo.write("common.yaml", URL + "maxRunners: 2\n")
    repo.write("a.yaml", "runnerScaleSetName: a\n")
    repo.write("b.yaml", "runnerScaleSetName: b\nmaxRunners: 9\n")
    assert {name: pool["max"] for name, pool in imported(repo, "--base", "common.yaml", "a.yaml", "b.yaml").items()} == {"a": "2", "b": "9"}
    assert reported(repo, "read arc { paths = *.yaml, base = common.yaml }", notes=True) == []


@pytest.mark.parametrize("fleet", [READ, "read arc { paths = a.yaml }\nread arc { paths = b.yaml }\n"])
def test_one_name_twice_for_one_url_and_group_is_a_warning(repo, fleet):
    repo.write("a.yaml", HEAD)
    repo.write("b.yaml", HEAD.replace("acme", "Acme/") + "runnerGroup: Default\n")
    assert reported(repo, fleet) == [("warning", "duplicate", "gpu")]
    for other in (HEAD + "runnerGroup: west\n", HEAD.replace("acme", "acme/web")):
        repo.write("b.yaml", other)
        assert reported(repo, fleet) == []
        assert list(imported(repo, "a.yaml", "b.yaml")) == ["gpu", "gpu-2"]


def test_other_files_are_passed_over_unless_nothing_defines_runners(repo):
    repo.write("chart.yaml", "name: {{ .Release.Name }}\n")
    repo.write("secret.yaml", "githubConfigSecret: arc\n")
    repo.write("controller.yaml", "replicaCount: 1\nreplicaCount: 2\n---\n---\n- a list\n")
    assert ("error", "syntax", "{ .Release.Name }") in reported(repo, READ)
    repo.write("a.yaml", HEAD)
    assert reported(repo, READ) == []
    for name in ("a.yaml", "chart.yaml", "controller.yaml"):
        (repo.path / name).unlink()
    assert reported(repo, READ) == [("error", "bad-value", "arc")]


@pytest.mark.parametrize(
    "text",
    [
        URL + "{runnerScaleSetName: a}: {github_token: HUNTER2}",
        "{githubConfigSecret: {github_token: HUNTER2}, runnerScaleSetName: a, maxRunners: '5'}",
        "{x: &t HUNTER2, maxRunners: '5', runnerScaleSetName: a,\n githubConfigSecret: {github_token: *t}}",
        "githubConfigSecret: {github_token: HUNTER2}\ngithubConfigSecret: {github_token: HUNTER2}\nmaxRunners: 1",
        HEAD + "githubConfigSecrets: {github_token: HUNTER2}",
        URL + "githubConfigSecret:\n  github_app_private_key: |\n    BEGIN\n HUNTER2 [\n",
        URL + "githubConfigSecret:\n  github_token: 'HUNTER2\nmaxRunners: 1\n",
        URL + "githubConfigSecret:\n  github_token: @HUNTER2\n",
        "githubConfigUrl: https://me:HUNTER2@github.com/a/b/c\nrunnerScaleSetName: a\n",
        "githubConfigUrl: https://me:HUNTER2@github.com/a\nrunnerScaleSetName: a\nmaxRunner: 1\n",
        "{kind: Application, metadata: {name: a}, spec: {source: {chart: gha-runner-scale-set, helm: {parameters: [{value: HUNTER2, name: githubConfigSecret.github_token}, {name: maxRunners, value: x}]}}}}",
        'kind: Application\nmetadata: {name: a}\nspec:\n  source:\n    chart: gha-runner-scale-set\n    helm:\n      values: "x: &t HUNTER2\\nmaxRunner: 1\\ngithubConfigSecret: {github_token: *t}"\n',
        "kind: Application\nmetadata: {name: a}\nspec:\n  source:\n    chart: gha-runner-scale-set\n    helm:\n      values: |\n        githubConfigSecret:\n          key: [HUNTER2\n",
    ],
)  # fmt: skip
def test_credentials_reach_no_output(repo, text):
    repo.write("a.yaml", text + "\n")
    repo.write("main.fleet", READ + "emit json { path = fleet.json }")
    assert any(finding["file"] == "a.yaml" for finding in repo.findings("check"))
    commands = [["check", "--verbose", "--format", form] for form in ("text", "json", "sarif", "github")]
    for command in [*commands, ["import", "a.yaml"], ["show"], ["build"]]:
        result = repo.run(*command, expect=None)
        assert "HUNTER2" not in result.stdout + result.stderr, command
    (repo.path / "main.fleet").unlink()
    result = repo.run("init", expect=None)
    written = json.dumps([str(content) for name, content in repo.snapshot().items() if name != "a.yaml"])
    assert "HUNTER2" not in result.stdout + result.stderr + written
