"""`emit actionlint`, proved with actionlint itself."""

import json
import subprocess

import pytest
import yaml

CONFIG = ".github/actionlint.yaml"
EMIT = f"emit actionlint {{ path = {CONFIG} }}\n"
# Each with a near miss that the label would match if it were retyped or read as a glob.
AWKWARD = {
    "on": "true", "4090_0": "40900", "010": "8", "null": "nul", "~": "~~", "a=b": "a", "b[1]": "b1", "gpu*": "gpu-1",
    "*": "other", "c?": "cd", "back\\slash": "backslash", "x: y": "x", "x #y": "x", "it's": "its", 'q"': "q",
    "{d}": "d", "größe": "grosse", "GPU": "gpu",
}  # fmt: skip
CONFIGS = {
    "absent": None,
    "empty": "",
    "other settings": "---\n# top\nconfig-variables: [A]  # beside\npaths:\n  '**':\n    ignore: [SC2086]",
    "null section": "self-hosted-runner:\nconfig-variables: null\n",
    "flush list": "self-hosted-runner:\n  labels:\n  - 'on'\n",
    "windows": "\ufeffself-hosted-runner:\r\n    labels: ['on'] # c\r\n",
    "json": '{\n  "self-hosted-runner": {"labels": ["on"]},\n  "config-variables": ["A"]\n}',
    "inner braces": "self-hosted-runner: {labels: []}\n",
    "alias": "base: &base\n  labels: ['on']\nself-hosted-runner: *base\n",
    "alias in braces": "{base: &base {labels: ['on']}, self-hosted-runner: *base}",
}


def refused_labels(repo, actionlint, labels):
    jobs = {f"j{i}": {"runs-on": label, "steps": [{"run": "x"}]} for i, label in enumerate(labels)}
    lines = [f"  {name}: {json.dumps(job, ensure_ascii=False)}" for name, job in jobs.items()]
    repo.write(".github/workflows/ci.yml", "\n".join(["on: push", "jobs:", *lines]))
    command = [actionlint, "-shellcheck=", "-pyflakes=", "-format", "{{json .}}"]
    result = subprocess.run(command, cwd=repo.path, capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stderr
    return [labels[finding["line"] - 3] for finding in json.loads(result.stdout)]


def settings(text):
    return {key: value for key, value in (yaml.safe_load(text) or {}).items() if key != "self-hosted-runner"}


@pytest.mark.parametrize("before", CONFIGS.values(), ids=CONFIGS)
def test_actionlint_accepts_each_label_and_rejects_a_near_miss(repo, tool, before):
    if before is not None:
        repo.write(CONFIG, before)
    labels = json.dumps(list(AWKWARD), ensure_ascii=False)
    repo.write("main.fleet", f"pool p {{ os = linux, labels = {labels} }}\n{EMIT}")
    repo.run("build")
    assert settings(repo.read(CONFIG)) == settings(before or "")
    assert refused_labels(repo, tool("actionlint"), [*AWKWARD, *AWKWARD.values()]) == list(AWKWARD.values())

    for line_end in ("\n", "\r\n"):
        repo.write(CONFIG, repo.read(CONFIG).replace("\r\n", "\n").replace("\n", line_end))
        built = repo.snapshot()
        repo.run("build")
        repo.run("check", "--strict")
        assert repo.snapshot() == built


def test_an_external_stays_a_glob(repo, tool):
    repo.write("main.fleet", f'external "cpu[0-9]*"\n{EMIT}')
    repo.run("build")
    assert refused_labels(repo, tool("actionlint"), ["cpu16", "cpu4-arm", "cpux"]) == ["cpux"]


@pytest.mark.parametrize(
    ("config", "line"),
    [
        ("self-hosted-runner:\n  labels: gpu\n", 2),
        ("self-hosted-runner:\n  labels: &all [b]\nconfig-variables: *all\n", 2),
        ("self-hosted-runner:\n  labels:\n<<<<<<< HEAD\n  - a\n=======\n>>>>>>> other\n", 3),
    ],
)
def test_a_config_that_cannot_be_spliced_is_left_alone(repo, config, line):
    repo.write(CONFIG, config)
    repo.write("main.fleet", "pool a\n" + EMIT)
    before = repo.snapshot()
    errors = repo.findings("build", "--force", severity="error")
    assert [(error["file"], error["line"]) for error in errors] == [(CONFIG, line)]
    assert repo.snapshot() == before
