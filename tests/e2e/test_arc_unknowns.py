"""`read arc` leaves open what a file does not settle, and shows no credential that a mistake has moved."""

import pytest

from read_pools import imported, reported

HEAD = "githubConfigUrl: https://github.com/acme\ngithubConfigSecret: arc\nrunnerScaleSetName: ci\nmaxRunners: 3\n"
READ = "read arc { paths = *.yaml }\n"
TRAIN = "job train { runs-on = ci, gpus = 1 }\n"
RELEASE = """\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: ci}
spec:
  chart: {spec: {chart: gha-runner-scale-set}}
  values:
    githubConfigUrl: https://github.com/acme
    maxRunners: 3
    template: {spec: {containers: [{image: i, name: runner, resources: {limits: {cpu: 2}}}]}}
"""


def write_runner(repo, runner):
    repo.write("a.yaml", HEAD + f"template: {{spec: {{containers: [{{image: i, name: runner, {runner}}}]}}}}\n")


def patches(path):
    return f'patches: [{{patch: "- {{op: replace, path: {path}, value: 9}}"}}]'


@pytest.mark.parametrize(
    "runner",
    [
        "resources: {limits: {cpu: 2, nvidia.com/mig-1g.10gb: 1}}",
        "resources: {limits: {cpu: 2, nvidia.com/gpu.shared: 1}}",
        "resources: {limits: {cpu: 2, huawei.com/ascend-1980: 1}}",
        "resources: {limits: {cpu: 2, gpu.intel.com/i915: 1}}",
        "resources: {limits: {cpu: 2}, claims: [{name: one}]}",
        "resources: {requests: {cpu: 2, memory: 1Gi}, limits: '${LIMITS}'}",
        "resources: {limits: {cpu: 2}}, env: [{name: NVIDIA_VISIBLE_DEVICES, value: all}]",
    ],
)
def test_gpus_that_are_not_counted_whole_are_unknown_until_amended(repo, runner):
    write_runner(repo, runner)
    assert imported(repo, "a.yaml")["ci"]["unknown"] == "[gpus]"
    assert reported(repo, READ + TRAIN) == []
    assert reported(repo, READ + TRAIN + "amend ci { gpus = 1 }", notes=True) == []


@pytest.mark.parametrize(
    "runner",
    [
        "resources: {limits: {cpu: 2, rdma/hca: 1}}",
        "resources: {limits: {cpu: 2, nvidia.com/mig-1g.10gb: 0}}",
        "resources: {limits: {cpu: 2}}, env: [{name: NVIDIA_VISIBLE_DEVICES, value: void}]",
    ],
)
def test_any_other_pod_has_no_gpu(repo, runner):
    write_runner(repo, runner)
    assert [found[:2] for found in reported(repo, READ + TRAIN)] == [("error", "job-too-large")]


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/metadata/annotations/team", ("3", "2", None)),
        ("/spec/maxRunners", (None, "2", "[max]")),
        ("/spec/runnerGroup", ("3", "2", "[group]")),
        ("/spec/runnerScaleSetLabels", ("3", "2", "[labels]")),
        ("/spec/template/spec/containers/0/resources/limits/cpu", ("3", None, "[cpus, memory, gpus]")),
    ],
)
def test_what_a_post_renderer_changes_is_unknown(repo, path, expected):
    repo.write("a.yaml", RELEASE + f"  postRenderers: [{{kustomize: {{{patches(path)}}}}}]\n")
    pool = imported(repo, "a.yaml")["ci"]
    assert (pool.get("max"), pool.get("cpus"), pool.get("unknown")) == expected


@pytest.mark.parametrize(("path", "warnings"), [("/spec/values/maxRunners", ["not-checked"]), ("/spec/interval", [])])
def test_init_takes_in_a_kustomization_that_patches_a_scale_set(repo, path, warnings):
    repo.write("base/release.yaml", RELEASE)
    repo.write("prod/kustomization.yaml", patches(path) + "\n")
    repo.run("init")
    repo.run("build")
    assert [found["code"] for found in repo.findings("check", severity="warning")] == warnings


@pytest.mark.parametrize(
    "mistake",
    [
        "githubConfigSecert: {pat: hunter2}",
        "githubConfigUrl: https://github.com/acme?token=hunter2",
        "maxRunner: 3  # --set githubConfigSecret.github_token=hunter2",
    ],
)
def test_a_credential_on_a_faulty_line_is_not_shown(repo, mistake):
    repo.write("a.yaml", f"runnerScaleSetName: ci\n{mistake}\n")
    repo.write("main.fleet", READ)
    shown = repo.run("check", expect=1).stderr
    assert "a.yaml:2:" in shown
    assert "hunter2" not in shown
