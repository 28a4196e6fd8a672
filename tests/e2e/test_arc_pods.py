"""`read arc` reports pods that cannot be created, and jobs that a pod cannot run. Each fault has a healthy twin."""

import json

import pytest

from read_pools import imported, reported, write_all

HEAD = "githubConfigUrl: https://github.com/acme\ngithubConfigSecret: arc\nrunnerScaleSetName: ci\n"
READ = "read arc { paths = *.yaml }\n"
IMAGE = "image: example.com/runner:1"
DEFAULT_IMAGE = "image: ghcr.io/actions/actions-runner:latest"
DEFAULT_RUNNER = f"{DEFAULT_IMAGE}, command: [/home/runner/run.sh]"
DIND = "containerMode: {type: dind}\n"
KUBERNETES = "containerMode: {type: kubernetes}\n"
NO_VOLUME = "containerMode: {type: kubernetes-novolume}\n"
TLS = "githubServerTLS: {runnerMountPath: /certs, certificateFrom: {configMapKeyRef: {name: ca, key: ca.crt}}}\n"


def make_pod(runner=IMAGE, spec="", sidecar=""):
    others = f", {{{sidecar}}}" if sidecar else ""
    return f"template: {{spec: {{containers: [{{name: runner, {runner}}}{others}], {spec}}}}}\n"


def make_env_pod(value, name="FLAG", runner=IMAGE):
    return make_pod(f"{runner}, env: [{{name: {name}, value: {value}}}]")


def make_mount_pod(name, spec=""):
    return make_pod(f"{IMAGE}, volumeMounts: [{{name: {name}, mountPath: /data}}]", spec)


def make_sidecar_pod(resources):
    return make_pod(sidecar=f"name: cache, {IMAGE}, resources: {{{resources}}}")


def make_release(values, spec="chart: {spec: {chart: gha-runner-scale-set}}"):
    lines = "".join(f"    {line}\n" for line in values.splitlines())
    return f"kind: HelmRelease\nmetadata: {{name: ci}}\nspec:\n  {spec}\n  values:\n{lines}"


def check_values(repo, text, fleet=READ):
    repo.write("values.yaml", text)
    return reported(repo, fleet)


OWN_DIND = make_pod(spec=f"initContainers: [{{name: dind, {IMAGE}, restartPolicy: Always}}]")
OWN_SOCKET = make_pod(spec="volumes: [{name: dind-sock, emptyDir: {}}]")
REQUIRE = "ACTIONS_RUNNER_REQUIRE_JOB_CONTAINER"
INVALID_PODS = [
    (make_env_pod("true"), make_env_pod("'true'"), "pod-invalid", "true"),
    (make_env_pod("off"), make_env_pod("offline"), "pod-invalid", "off"),
    (make_env_pod("1.20"), make_env_pod("1.20.1"), "pod-invalid", "1.20"),
    (make_pod(f"{IMAGE}, args: [sleep, 5]"), make_pod(f"{IMAGE}, args: [sleep, 5s]"), "pod-invalid", "5"),
    (make_pod(spec="nodeSelector: {gpu: true}"), make_pod(spec="nodeSelector: {gpu: 'true'}"), "pod-invalid", "true"),
    (make_pod(spec="tolerations: [{value: 1}]"), make_pod(spec="tolerations: [{value: '1'}]"), "pod-invalid", "1"),
    (make_sidecar_pod("limits: {cpu: 0.5}"), make_sidecar_pod("limits: {cpu: 2.0}"), "pod-invalid", "0.5"),
    (
        make_mount_pod("cache"),
        make_mount_pod("cache", "volumes: [{name: cache, emptyDir: {}}]"),
        "pod-invalid",
        "cache",
    ),
    (make_mount_pod("work") + NO_VOLUME, make_mount_pod("work") + DIND, "pod-invalid", "work"),
    (
        make_mount_pod("github-server-tls-cert"),
        make_mount_pod("github-server-tls-cert") + TLS,
        "pod-invalid",
        "github-server-tls-cert",
    ),
    (OWN_DIND + DIND, OWN_DIND, "pod-invalid", "dind"),
    (OWN_SOCKET + DIND, OWN_SOCKET, "pod-invalid", "dind-sock"),
    (make_pod(sidecar=f"name: runner, {IMAGE}"), make_pod(sidecar="name: dind") + DIND, "pod-invalid", "runner"),
    (
        make_sidecar_pod("requests: {cpu: 3}, limits: {cpu: 2}"),
        make_sidecar_pod("requests: {cpu: 2}, limits: {cpu: 2}"),
        "bad-value",
        "3",
    ),
    (
        make_sidecar_pod("requests: {example.com/fuse: 1}"),
        make_sidecar_pod("limits: {example.com/fuse: 1}"),
        "bad-value",
        "1",
    ),
    (make_sidecar_pod("limits: {memory: 1GB}"), make_sidecar_pod("limits: {memory: 1G}"), "bad-value", "1GB"),
]


@pytest.mark.parametrize(("faulty", "healthy", "code", "text"), INVALID_PODS)
def test_a_pod_that_kubernetes_refuses_is_an_error(repo, faulty, healthy, code, text):
    assert check_values(repo, HEAD + faulty) == [("error", code, text)]
    assert check_values(repo, HEAD + healthy) == []


@pytest.mark.parametrize(
    ("faulty", "healthy", "text"),
    [
        (make_pod("command: [/home/runner/run.sh]"), make_pod(), "runner"),
        (make_pod(DEFAULT_IMAGE), make_pod(DEFAULT_RUNNER), "runner"),
        (KUBERNETES, KUBERNETES + make_pod(spec="volumes: [{name: work, emptyDir: {}}]"), "kubernetes"),
        (
            KUBERNETES,
            "containerMode: {type: kubernetes, kubernetesModeWorkVolumeClaim: {accessModes: [ReadWriteOnce]}}\n",
            "kubernetes",
        ),
    ],
)
def test_an_omitted_value_is_an_error_only_if_nothing_can_supply_it(repo, faulty, healthy, text):
    assert check_values(repo, make_release(HEAD + faulty)) == [("error", "pod-invalid", text)]
    assert check_values(repo, make_release(HEAD + healthy)) == []
    assert check_values(repo, HEAD + faulty) == [("warning", "pod-invalid", text)]
    assert check_values(repo, "runnerScaleSetName: ci\n" + faulty) == []
    assert check_values(repo, make_release(HEAD + faulty) + "  postRenderers: [{kustomize: {}}]\n") == []


def test_unavailable_values_may_define_a_volume(repo):
    release = make_release(HEAD + make_mount_pod("cache"))
    assert check_values(repo, release + "  valuesFrom: [{kind: Secret, name: more}]\n") == []


@pytest.mark.parametrize("output_format", ["text", "json"])
def test_a_refused_env_value_is_not_shown(repo, output_format):
    assert len(check_values(repo, HEAD + make_env_pod("73519046", name="PIN"))) == 1
    result = repo.run("check", "--format", output_format, expect=1)
    assert "73519046" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    ("values", "failing_jobs"),
    [
        ("", ["container", "services"]),
        (make_pod(DEFAULT_RUNNER), ["container", "services"]),
        (DIND, []),
        (make_pod(), []),
        (make_pod(DEFAULT_RUNNER, sidecar=f"name: docker, {IMAGE}"), []),
        (make_pod(DEFAULT_RUNNER, "volumes: [{name: socket, hostPath: {path: /var/run/docker.sock}}]"), []),
        (make_env_pod("'tcp://docker:2375'", "DOCKER_HOST", DEFAULT_RUNNER), []),
        ("containerMode: {type: '${MODE}'}\n", []),
        (NO_VOLUME, ["empty", "plain", "services"]),
        (NO_VOLUME + make_env_pod("'1'", REQUIRE), ["empty", "plain", "services"]),
        (NO_VOLUME + make_env_pod("'0'", REQUIRE), []),
    ],
)
def test_a_job_must_suit_the_container_mode(repo, values, failing_jobs):
    jobs = {
        "plain": "",
        "empty": "container: ''",
        "container": "container: {image: debian}",
        "unknown": "container: '${{ vars.IMAGE }}'",
        "services": "services: {db: {image: postgres}}",
    }
    lines = "".join(f"  {name}: {{runs-on: ci, steps: [{{run: make}}], {keys}}}\n" for name, keys in jobs.items())
    write_all(
        repo,
        {
            "values.yaml": HEAD + values,
            "main.fleet": READ + "audit workflows\n",
            ".github/workflows/ci.yml": "on: push\njobs:\n" + lines,
        },
    )
    errors = repo.findings("check", severity="error")
    assert sorted((error["code"], error["subject"]) for error in errors) == [
        ("job-container", f"ci.yml/{job}") for job in failing_jobs
    ]


@pytest.mark.parametrize(
    ("other", "maxima"),
    [
        (HEAD, ["4"]),
        (HEAD + "runnerGroup: Default\nmaxRunners: 2\n", ["2"]),
        ("runnerScaleSetName: ci\nmaxRunners: 5\n", ["4"]),
        (HEAD + "runnerGroup: west\nmaxRunners: 2\n", ["2", "4"]),
        (HEAD.replace("acme", "other") + "maxRunners: 2\n", ["2", "4"]),
    ],
)
def test_a_scale_set_counts_once(repo, other, maxima):
    files = write_all(repo, {"a.yaml": other, "b.yaml": HEAD + "maxRunners: 4\n"})
    assert [pool["max"] for pool in imported(repo, *files).values()] == maxima
    codes = [found[1] for found in reported(repo, READ + "job j { runs-on = ci, parallel = 5, repository = acme/app }")]
    assert ("duplicate" in codes) == (len(maxima) == 1)
    assert ("job-short" in codes) == ("west" not in other)


@pytest.mark.parametrize(
    ("reference", "drops_labels"),
    [
        *[
            (f"semver: '{each}'", True)
            for each in (
                "0.13.x",
                "~0.13.0",
                "^0.13.0",
                "<0.14.0",
                ">= 0.9, < 0.14",
                "0.9 - 0.13.1",
                "0.12.x || 0.13.x",
            )
        ],
        *[
            (f"semver: '{each}'", False)
            for each in (">=0.13.0", "0.x", "*", "<=0.14.0", "<0.14.1", "0.9 - 0.14.2", "0.13.x || 0.14.x", "!=0.13.0")
        ],
        ("tag: 0.13.1", True),
        ("tag: 0.14.0", False),
        ("tag: 0.13.1, semver: 0.14.x", False),
        ("tag: 0.13.1, digest: 'sha256:00'", False),
    ],
)
def test_an_oci_repository_selects_the_chart_version(repo, reference, drops_labels):
    repo.write(
        "source.yaml",
        f"kind: OCIRepository\nmetadata: {{name: chart, namespace: flux}}\nspec: {{ref: {{{reference}}}}}\n",
    )
    release = make_release(
        HEAD + "scaleSetLabels: [cuda]\n", "chartRef: {kind: OCIRepository, name: chart, namespace: flux}"
    )
    found = check_values(repo, release.replace("{name: ci}", "{name: ci, namespace: arc}"))
    assert found == [("error", "setting-ignored", "scaleSetLabels")] * drops_labels


@pytest.mark.parametrize(
    ("entries", "maximum"),
    [
        (["*.yaml"], "9"),
        (["1?-[a-c].yaml"], "10"),
        (["**/*.yaml"], "1"),
        (["**"], "1"),
        (["9-a.yaml", "*.yaml"], "10"),
        (["*.yaml", "10*"], "9"),
        (["*.yaml", "*.json"], None),
    ],
)
def test_argo_expands_globs_in_value_files(repo, entries, maximum):
    write_all(
        repo,
        {"v/10-b.yaml": HEAD + "maxRunners: 10\n", "v/9-a.yaml": "maxRunners: 9\n", "v/0/a.yaml": "maxRunners: 1\n"},
    )
    sources = [
        {"ref": "infra"},
        {"chart": "gha-runner-scale-set", "helm": {"valueFiles": [f"$infra/v/{entry}" for entry in entries]}},
    ]
    repo.write(
        "app.yaml", json.dumps({"kind": "Application", "metadata": {"name": "ci"}, "spec": {"sources": sources}})
    )
    if maximum:
        assert imported(repo, "app.yaml")["ci"]["max"] == maximum
    else:
        assert ("warning", "not-checked", '"$infra/v/*.json"') in reported(repo, READ)


@pytest.mark.parametrize("name", ["gpu-large", "ci", "ci-bcd25"])
@pytest.mark.parametrize(
    ("suffix", "exit_code"), [("-x7k2p-runner-9qf4d", 0), ("-runner-9qf4d", 0), ("-small-runner-9qf4d", 1)]
)
def test_both_runner_name_formats_identify_the_scale_set(repo, name, suffix, exit_code):
    runners = {"total_count": 1, "runners": [{"name": name + suffix, "status": "online", "labels": []}]}
    write_all(
        repo,
        {"values.yaml": HEAD.replace(": ci", f": {name}"), "main.fleet": READ, "runners.json": json.dumps(runners)},
    )
    result = repo.run("check", "--strict", "--runners", "runners.json", expect=exit_code)
    assert ("runner-undeclared" in result.stderr) == bool(exit_code)
