"""Real formatters leave the TorchX module unchanged, and do not make it or the JSON stale."""

import json
import subprocess

import pytest

LONG_NAME = "long-name-" * 10
FLEET = f"""
machine m {{ cpus = 8, memory = 8GiB, instance-type = {LONG_NAME}x, devices = {{ a.io/{LONG_NAME}x = 1, b.io/b = 2 }} }}
pool {LONG_NAME}1 {{ machine = m, description = "{"many words " * 12}" }}
pool {LONG_NAME}2 {{ machine = m, slice = 1/2, nodes = n_[0-40] }}
pool "double\\"quote" {{ cpus = 1, memory = 1GiB }}
pool "single'quote" {{ cpus = 1, memory = 1GiB }}
pool "all\\"of\\"them'" {{ cpus = 1, memory = 1GiB }}
emit torchx {{ path = resources.py, machines = [aws.p5.48xlarge] }}
emit json {{ path = fleet.json }}
"""


def run_formatter(repo, tool, command, name):
    """Returns whether `command` changed the file `name`."""
    original = repo.read(name)
    program, *arguments = command.split()
    subprocess.run([tool(program), *arguments, name], cwd=repo.path, check=True)
    return repo.read(name) != original


def assert_up_to_date(repo):
    repo.run("check", "--strict")
    assert "0 files written" in repo.run("build").stderr


@pytest.mark.parametrize("fleet", [FLEET, "pool p\nemit torchx { path = resources.py }"], ids=["long names", "empty"])
@pytest.mark.parametrize("command", ["black", "black -l 79", "black -l 120", "ruff format --isolated --no-cache"])
def test_formatters_leave_the_module_unchanged(repo, tool, fleet, command):
    repo.write("main.fleet", fleet)
    repo.run("build")
    assert not run_formatter(repo, tool, command, "resources.py")


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("black -l 50", "resources.py"),
        ("black -l 200 --skip-magic-trailing-comma", "resources.py"),
        ("ruff format --no-cache --line-length 30", "resources.py"),
        ("ruff format --no-cache --config format.quote-style='single' --config indent-width=2", "resources.py"),
        ("prettier --write", "fleet.json"),
        ("prettier --write --use-tabs", "fleet.json"),
    ],
)
def test_a_reformatted_file_is_up_to_date_until_the_fleet_changes(repo, tool, command, name):
    repo.write("main.fleet", FLEET)
    repo.run("build")
    assert run_formatter(repo, tool, command, name)
    assert_up_to_date(repo)
    repo.write("main.fleet", FLEET.replace("cpus = 8", "cpus = 16"))
    assert name in [finding["subject"] for finding in repo.findings("check", severity="error")]
    assert "8 (now 16)" in repo.run("build").stderr


def test_the_order_of_json_keys_is_layout(repo):
    repo.write("main.fleet", FLEET)
    repo.run("build")
    document = json.loads(repo.read("fleet.json"))
    assert document["version"] == 2
    repo.write("fleet.json", json.dumps(document, sort_keys=True))
    assert_up_to_date(repo)


@pytest.mark.parametrize(
    ("old", "new"),
    [("    return resource", "return resource"), ("cpu=8,", "cpu=(8,),"), ("many words", "other words")],
)
def test_an_edit_of_the_module_is_not_layout(repo, old, new):
    repo.write("main.fleet", FLEET)
    repo.run("build")
    repo.write("resources.py", repo.read("resources.py").replace(old, new, 1))
    repo.run("check", expect=1)
    repo.run("build", expect=1)
