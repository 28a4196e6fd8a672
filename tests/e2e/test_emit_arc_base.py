"""`emit arc { base = PATH }` keeps the containers of the base, sizes the pod for them, and copies no credential."""

import json

import pytest

from consumers import helm_values

POOL = "pool gpu { os = linux, machine = aws.g6.12xlarge, slice = 1/4, max = 4 }\n"
EMIT = "emit arc { path = arc, base = base.yaml }\n"
BASE = """\
githubConfigUrl: https://github.com/acme
githubConfigSecret: {github_token: hunter2-hunter2}
x-image: &image example.com/logs:1
template:
  spec:
    containers:
      - name: logs
        image: *image
        ports: [{containerPort: 8080}]
        securityContext: {privileged: yes, runAsUser: 010, capabilities: {}, seLinuxOptions: ~}
      - name: runner
        image: example.com/runner:1
        command: [/bin/sh, -c]
        args:
          - |
            echo "a: b" # c

              exec /home/runner/run.sh
          - "no newline\\n at the end"
          - 1e3
          - -x
          - ''
        env: [{name: A, value: "true"}, {name: B, value: '4090'}, {name: C, value: !!str 1}]
        volumeMounts: [{name: shm, mountPath: /dev/shm}]
        resources: {limits: {cpu: 2, memory: 100Gi, ephemeral-storage: 10Gi, devic.es/fuse: 1}}
    volumes: [{name: shm, emptyDir: {medium: Memory}}]
"""


def write_fleet(repo, spec, fleet=POOL + EMIT):
    repo.write("base.yaml", json.dumps({"template": {"spec": spec}}))
    repo.write("main.fleet", fleet)


def make_container(name, **requests):
    return {"name": name, "image": "example.com/x:1", "resources": {"requests": requests}}


def render_spec(repo, tool, *files):
    return helm_values(tool("helm"), repo, *files)["template"]["spec"]


def test_helm_sees_the_containers_of_the_base_with_their_types(repo, tool):
    repo.write("base.yaml", BASE)
    repo.write("main.fleet", POOL + EMIT)
    repo.run("build")
    repo.run("check")
    expected = render_spec(repo, tool, "base.yaml")
    actual = render_spec(repo, tool, "base.yaml", "arc/gpu.yaml")
    resources = expected["containers"][1]["resources"]
    resources["requests"] = {"cpu": "10", "memory": "40106Mi", "nvidia.com/gpu": "1"}
    resources["limits"] |= {"cpu": "10", "nvidia.com/gpu": "1"}
    assert actual["containers"] == expected["containers"]
    assert actual["volumes"] == expected["volumes"]
    assert "hunter2" not in repo.read("arc/gpu.yaml")


@pytest.mark.parametrize(
    ("runner", "fields", "image", "command"),
    [
        ({}, "", "ghcr.io/actions/actions-runner:latest", ["/home/runner/run.sh"]),
        ({"image": "own:1"}, "", "own:1", None),
        ({"image": "own:1", "command": ["a"]}, ", image = new:2", "new:2", ["a"]),
        ({"image": "own:1", "command": ["a"]}, ", command = b", "own:1", ["b"]),
    ],
)
def test_image_and_command_of_the_emit_override_the_base(repo, tool, runner, fields, image, command):
    write_fleet(repo, {"containers": [{"name": "runner", **runner}]}, POOL + EMIT.replace(" }", fields + " }"))
    repo.run("build")
    [container] = render_spec(repo, tool, "arc/gpu.yaml")["containers"]
    assert (container["image"], container.get("command")) == (image, command)


def test_sidecars_reduce_the_default_requests_and_the_checks(repo, tool):
    native_sidecar = make_container("dind", cpu="1500m", memory="1Gi") | {"restartPolicy": "Always"}
    spec = {
        "initContainers": [make_container("setup", cpu=8), native_sidecar],
        "containers": [make_container("logs", cpu=1, memory="1Gi")],
    }
    write_fleet(repo, spec)
    repo.run("build")
    requests = render_spec(repo, tool, "arc/gpu.yaml")["containers"][0]["resources"]["requests"]
    assert (requests["cpu"], requests["memory"]) == ("7", f"{40106 - 2048}Mi")
    write_fleet(repo, spec, POOL + EMIT + "job j { runs-on = gpu, gpus = 1, cpus = 8 }")
    assert [finding["code"] for finding in repo.findings("check")] == ["job-too-large"]


def test_sidecars_reduce_the_pods_that_a_host_holds(repo):
    pool = "pool gpu { os = linux, machine = aws.m7i.8xlarge, kubernetes = true, cpus = 7, hosts = 1 }\n"
    write_fleet(repo, {"containers": [make_container("logs", cpu=3)]}, pool + EMIT)
    repo.run("build")
    assert "maxRunners: 3\n" in repo.read("arc/gpu.yaml")


@pytest.mark.parametrize(
    "spec",
    [
        {"containers": [make_container("logs", cpu=11)]},
        {"containers": [make_container("logs", memory="1Ti")]},
        {"containers": [make_container("dind", **{"nvidia.com/gpu": 1})]},
        {"containers": [make_container("runner", **{"amd.com/gpu": 1})]},
        {"initContainers": [make_container("setup", cpu=13)]},
    ],
)
def test_a_pod_that_does_not_fit_is_an_error(repo, spec):
    write_fleet(repo, spec)
    assert [finding["code"] for finding in repo.findings("build")] == ["pool-unwritable"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("scaleSetLabels: [other]", "pool-unwritable"),
        ("kind: HelmRelease", "bad-value"),
        ("template: {spec: {containers: [{image: x}]}}", "bad-value"),
        ("githubConfigSecret: {github_token: hunter2", "syntax"),
    ],
)
def test_an_unusable_base_is_an_error(repo, text, code):
    repo.write("base.yaml", text)
    repo.write("main.fleet", POOL + EMIT)
    stderr = repo.run("build", expect=1).stderr
    assert f"error[{code}]" in stderr
    assert "base.yaml:" in stderr
    assert "hunter2" not in stderr


@pytest.mark.parametrize(
    "settings",
    [
        {"env": [{"name": "WANDB_API_KEY", "value": "hunter2"}]},
        {"env": [{"name": "X", "value": "ghp_hunter2"}]},
        {"env": [{"name": "X", "value": "hunter2AbCdEfGhIjKlMnOpQr"}]},
        {"env": [{"name": "HTTPS_PROXY", "value": "http://me:hunter2@example.com"}]},
        {"args": ["--password", "hunter2"]},
        {"args": ["--token=hunter2"]},
        {"args": ['export HF_TOKEN="hunter2"; run.sh']},
        {"args": ["curl -H 'Authorization: Bearer hunter2' example.com"]},
    ],
)
def test_a_credential_is_neither_copied_nor_shown(repo, settings):
    write_fleet(repo, {"containers": [{"name": "runner", **settings}]})
    stderr = repo.run("build", expect=1).stderr
    assert "secretKeyRef" in stderr
    assert "base.yaml:1:" in stderr
    assert "hunter2" not in stderr
    assert not (repo.path / "arc").exists()


def test_references_to_credentials_and_public_variables_are_copied(repo):
    variables = [
        {"name": "HF_TOKEN", "valueFrom": {"secretKeyRef": {"name": "hf", "key": "token"}}},
        {"name": "GOOGLE_APPLICATION_CREDENTIALS", "value": "/etc/google.json"},
        {"name": "TOKENIZERS_PARALLELISM", "value": "false"},
        {"name": "LOG_LEVEL", "value": "debug"},
        {"name": "CACHE_KEY", "value": "linux-v2"},
    ]
    runner = {"name": "runner", "env": variables, "args": ["--token", "$(HF_TOKEN)", "--password-stdin"]}
    write_fleet(repo, {"containers": [runner]}, POOL + EMIT.replace(" }", ", public-env = CACHE_KEY }"))
    repo.run("build")
    assert all(variable["name"] in repo.read("arc/gpu.yaml") for variable in variables)


def test_diff_and_check_see_a_change_of_the_base(repo):
    for directory, value in (("old", "first-value"), ("new", "second-value")):
        repo.write(f"{directory}/base.yaml", BASE.replace("'4090'", value))
        repo.write(f"{directory}/main.fleet", POOL + EMIT)
    stdout = repo.run("diff", "old/main.fleet", "new/main.fleet").stdout
    assert "env of container runner in base.yaml" in stdout
    assert "-value" not in stdout
    repo.run("build", "old/main.fleet")
    repo.write("old/base.yaml", repo.read("new/base.yaml"))
    stderr = repo.run("check", "old/main.fleet", expect=1).stderr
    assert "output-stale" in stderr
    assert "-value" not in stderr


@pytest.mark.parametrize("formatter", ["prettier --write", "yamlfmt"])
def test_a_reformatted_file_is_up_to_date(repo, tool, formatter):
    repo.write("base.yaml", BASE)
    repo.write("main.fleet", POOL.replace("max", 'description = "One L4", max') + EMIT)
    repo.run("build")
    original = repo.read("arc/gpu.yaml")
    repo.write("arc/gpu.yaml", original.replace('"gpu"', "'gpu'"))
    program, _, flags = formatter.partition(" ")
    assert "formatted" in repo.shell(f"{tool(program)} {flags} arc/gpu.yaml && echo formatted")
    repo.run("check")
