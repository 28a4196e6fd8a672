"""An excerpt of a provisioner's file shows only the values that fleetc reads."""

import pytest

ARC_HEADER = "githubConfigUrl: https://github.com/acme\nrunnerScaleSetName: ci\n"
COMMANDS = [["check", "--verbose", "--format", name] for name in ("text", "json", "sarif", "github")] + [["show"]]


def make_runner(settings, comment=""):
    container = f"{{name: runner, {settings}, resources: {{limits: {{memory: 8GB}}}}}}"
    return f"{ARC_HEADER}template: {{spec: {{containers: [{container}]}}}} {comment}\n"


def make_selector(prefix):
    return f"{ARC_HEADER}{prefix}\ntemplate: {{spec: {{nodeSelector: {{node.kubernetes.io/instance-type: *a}}}}}}\n"


@pytest.mark.parametrize(
    ("format_name", "text", "visible_text"),
    [
        ("arc", make_runner("env: [{name: X, value: hunter2}]"), "memory: 8GB"),
        ("arc", make_runner("env: [{name: X, value: hunter2, value: y}]"), "memory: 8GB"),
        ("arc", make_runner("anything: {<<: {x: hunter2}, x: y}"), "memory: 8GB"),
        ("arc", make_runner("args: [hunter2]", "# hunter2"), "memory: 8GB"),
        ("arc", make_runner("x: {pin:hunter2}"), "memory: 8GB"),
        ("arc", make_runner("x: 'hunter2"), "template:"),
        ("arc", make_selector("githubConfigSecret: {x: &a hunter2}"), "instance-type: *a"),
        ("arc", make_selector("env: [{name: X, value: &a hunter2, value: y}]"), "instance-type: *a"),
        ("arc", make_selector("anything: &a hunter2"), "instance-type: *a"),
        ("scale-config", "runner_types: {a: {instance_type: c5.lrage, os: linux, x: hunter2}}", "c5.lrage"),
        ("osdc", "runner: {name: a, instance_type: c5.large, vcpu: 1, memory: 8GB, x: hunter2}", "memory: 8GB"),
        ("runs-on", "runners: {a: {famly: c7, preinstall: login hunter2}}", "famly"),
    ],
)
def test_no_output_shows_a_value_that_is_not_read(repo, format_name, text, visible_text):
    repo.write("input.yaml", text)
    repo.write("main.fleet", f"read {format_name} {{ paths = input.yaml }}")
    results = [repo.run(*command, expect=None) for command in [*COMMANDS, ["import", "input.yaml"]]]
    output = "".join(result.stdout + result.stderr for result in results)
    assert visible_text in output
    assert "hunter2" not in output


def test_masking_keeps_columns(repo):
    text = make_runner("x: é€😀")
    repo.write("input.yaml", text)
    repo.write("main.fleet", "read arc { paths = input.yaml }")
    column = text.splitlines()[2].index("8GB") + 1
    assert f"input.yaml:3:{column}\n" in repo.run("check", expect=1).stderr


@pytest.mark.parametrize("record", ["{gpus-per-node: x, env: {A: hunter2}}", "{env: {A: hunter2: b}}"])
def test_import_masks_the_launcher_settings_of_a_runner_map(repo, record):
    repo.write("runners.yaml", f"labels: {{'cluster:a': [a_0]}}\nclusters:\n  a: {record}\n")
    stderr = repo.run("import", "runners.yaml", expect=1).stderr
    assert "runners.yaml:3:" in stderr
    assert "hunter2" not in stderr
