"""Pools from a `read` take part in every command, and the credentials beside them reach none."""

import json
import re
import subprocess

import pytest

from editing import ask_at_bar, covered, server  # noqa: F401

VALUES = """\
githubConfigUrl: https://github.com/acme
githubConfigSecret: arc
runnerScaleSetName: gpu
maxRunners: 4
template: {spec: {containers: [{image: i, name: runner, resources: {limits: {cpu: 8, memory: 32Gi, nvidia.com/gpu: 1}}}]}}
"""
READ = "read arc { paths = deploy/*.yaml }\n"
FLEET = READ + "amend gpu { machine = aws.g5.12xlarge }\njob train { runs-on = gpu, gpus = 1, parallel = 4 }\n"


@pytest.fixture
def team(repo):
    repo.write("deploy/gpu.yaml", VALUES)
    repo.write("main.fleet", FLEET)
    return repo


def test_a_quota_counts_read_pools(team):
    team.write("main.fleet", FLEET + "quota q { gpus = 4 }\n")
    team.run("check", "--strict")
    team.write("deploy/gpu.yaml", VALUES.replace("maxRunners: 4", "maxRunners: 5"))
    assert [d["code"] for d in team.findings("check", severity="error")] == ["quota-exceeded"]


@pytest.mark.parametrize(("request_", "pods"), [("5500m", 2), ("5", 3), ("3.5", 4), ("500m", 31)])
def test_a_part_of_a_cpu_counts_on_the_machine(repo, request_, pods):
    repo.write("main.fleet", "read arc { paths = v.yaml }\namend * { machine = aws.m7i.4xlarge }\nquota one { hosts = 1 }\n")
    spec = f"template: {{spec: {{containers: [{{image: i, name: runner, resources: {{requests: {{cpu: '{request_}'}}}}}}]}}}}\n"
    for most, errors in [(pods, []), (pods + 1, ["quota-exceeded"])]:
        repo.write("v.yaml", f"githubConfigUrl: https://github.com/acme\nrunnerScaleSetName: a\nmaxRunners: {most}\n{spec}")
        assert [d["code"] for d in repo.findings("check", severity="error")] == errors


def test_a_finding_points_into_the_yaml(team):
    team.write("deploy/gpu.yaml", VALUES.replace("gpu: 1", "gpu: 5"))
    [error] = team.findings("check", severity="error")
    assert (error["code"], error["file"], error["line"]) == ("slice-invalid", "deploy/gpu.yaml", 5)


def test_import_prints_a_fleet_with_the_same_outputs(team):
    emits = "emit json { path = out/fleet.json }\nemit actionlint { path = out/lint.yaml }\nemit torchx { path = out/r.py }\n"

    def outputs(fleet):
        team.write("main.fleet", fleet + emits)
        team.run("build")
        return {path: content for path, content in team.snapshot().items() if path.startswith("out/")}

    read = outputs(FLEET)
    assert b"gpu" in read["out/lint.yaml"] and b"gpu" in read["out/r.py"]
    assert outputs(FLEET.replace(READ, team.run("import", "deploy/gpu.yaml").stdout)) == read


def test_diff_sees_a_change_of_the_yaml_alone(team, tool):
    for command in (["init", "-q"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=", "commit", "-qm", "Base"]):
        subprocess.run([tool("git"), *command], cwd=team.path, check=True)
    assert "no change" in team.shell("fleetc diff --base HEAD").lower()
    team.write("deploy/gpu.yaml", VALUES.replace("maxRunners: 4", "maxRunners: 0"))
    assert "train" in team.run("diff", "--base", "HEAD", expect=1).stdout


def test_no_output_may_replace_a_file_that_is_read(team):
    team.write("main.fleet", FLEET + "emit json { path = deploy/gpu.yaml }\n")
    team.run("build", "--force", expect=1)
    assert team.read("deploy/gpu.yaml") == VALUES


@pytest.mark.parametrize(
    "text",
    [
        '{githubConfigUrl: "https://github.com/a", githubConfigSecret: {github_token: hunter2}, runnerScaleSetName: gpu, maxRunners: "5"}',
        "githubConfigUrl: https://github.com/a\ngithubConfigSecret:\n  github_token: 'hunter2\nrunnerScaleSetName: gpu\n",
        "githubConfigUrl: https://github.com/a\ngithubConfigSecret:\n  github_token: hunter2: x\n",
        "githubConfigUrl: https://github.com/a\ngithubConfigSecret:\n  github_token: *hunter2\n",
        "githubConfigUrl: https://github.com/a\ngithubConfigSecret: {github_token: hunter2, github_token: hunter2}\n",
        "{githubConfigUrl: https://github.com/a, githubConfigSecrets: {github_token: hunter2}, runnerScaleSetName: gpu}",
    ],
)
def test_no_command_shows_a_credential(team, text):
    team.write("deploy/gpu.yaml", text)
    commands = ["check -v", "check --format json", "check --format sarif", "check --format github", "show", "import deploy/gpu.yaml"]
    shown = "".join(team.shell(f"fleetc {command}") for command in commands) + team.shell("rm main.fleet; fleetc init; cat main.fleet")
    assert "gpu.yaml" in shown and "hunter2" not in shown


def test_the_editor_follows_a_pool_into_its_file(team, server):
    main, values = team.path / "main.fleet", team.path / "deploy" / "gpu.yaml"
    marked = FLEET.replace("amend gpu", "amend g|pu")
    _, [place] = ask_at_bar(server, main, "definition", marked)
    assert (place["uri"], covered(VALUES, place["range"])) == (values.as_uri(), "gpu")
    card = ask_at_bar(server, main, "hover", marked)[1]["contents"]["value"]
    assert "up to 4 runners" in card and "deploy/gpu.yaml" in card
    offered = ask_at_bar(server, main, "completion", READ + "amend |")[1]["items"]
    assert [item["label"] for item in offered] == ["gpu"]


def test_the_editor_checks_an_unsaved_yaml_file_and_never_takes_it_for_a_fleet(team, server):
    values = team.path / "deploy" / "gpu.yaml"
    assert server.open(values, VALUES) == []
    quoted = VALUES.replace("maxRunners: 4", 'maxRunners: "4"')
    assert "maxRunners" in covered(quoted, server.edit(values, quoted)[0]["range"])
    assert server.ask("formatting", values, options={}) is None
    assert server.open(team.write("other.yaml", "a: b\n"), "a: b\n") == []


def test_the_editor_knows_templates(repo, server):
    model = "pool base { template = true, os = linux }\n"
    offered = ask_at_bar(server, repo.path / "main.fleet", "completion", model + "pool a { like = | }")[1]["items"]
    assert [(item["label"], item["detail"]) for item in offered] == [("base", "template")]
    assert "template" in json.dumps(ask_at_bar(server, repo.path / "main.fleet", "hover", model + "pool a { like = ba|se }")[1])


NEWER = """\
read arc { paths = deploy/*.yaml, name = gpu }
read runs-on
amend gpu-* { price = 0.5 }
repository acme/* { refs = [main, release/*] }
assume vars.GPU { values = [gpu] }
job sweep { workflow = ci.yml/sweep }
external big { kind = group, parameters = [size:*] }
"""


def test_the_formatter_and_the_editor_know_each_declaration(team, server):
    team.write("main.fleet", NEWER.replace(" = ", "="))
    team.run("fmt")
    assert team.read("main.fleet") == NEWER
    for line in NEWER.splitlines():
        keyword = line.split()[0]
        offered = ask_at_bar(server, team.path / "main.fleet", "completion", keyword[:2] + "|")[1]["items"]
        assert keyword in [item["label"] for item in offered]
        for word in [keyword, *re.findall(r"(\S+) =", line)]:
            assert ask_at_bar(server, team.path / "main.fleet", "hover", line.replace(word, f"|{word}", 1))[1], word
