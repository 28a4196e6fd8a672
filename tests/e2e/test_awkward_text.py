"""Users' text stays text, in every name and description and through every output."""

import ast
import io
import json
import re
import tokenize

import pytest
import yaml
from ruamel.yaml import YAML

from consumers import unknown_to_actionlint

RETYPED_BY_YAML = "on No y ~ null 4090_0 010 0o7 0x1f 1e3 3.10 12:30 .inf 2026-01-01 = << - a: ?".split()
SYNTAX = ['"', "'", "\\", '"""', "a: b", "a #b", "- a", "[a]", "{a}", "*a", "&a", "!a", "|", ">", "%a", "@a", "`", "${a}", " a ", "a|b"]
COMMANDS = ["::error::x", "##[error]x", "%0A::x", "<b>x</b>", "coding: utf-7"]
UNPRINTABLE = ["a\tb", "a\x1b[31mb", "a\x7fb", "a\x0cb", "a\x85b", "a\u2028b", "a\u202eb", "a\ufeffb", "a\uffffb"]
TEXTS = RETYPED_BY_YAML + SYNTAX + COMMANDS + UNPRINTABLE + ["é", "日本語", "🙂"]


def quoted(text):
    return '"' + re.sub(r'(["\\$])', r"\\\1", text) + '"'


def fleet_of(text):
    name, node = quoted(text), quoted(re.sub(r"([][,\\ \t])", r"\\\1", text) + "_0")
    spare = node[:-2] + '1"'
    return f"""
accelerator {name} {{ vendor = {name}, device = {name}, target = {name}, description = {name} }}
machine {name} {{ cpus = 2, memory = 1GiB, gpus = 1, accelerator = {name}, instance-type = {name}, cloud = {name} }}
site {name} {{ description = {name} }}
pool {name} {{ machine = {name}, site = {name}, group = {name}, nodes = [{node}, {spare}], description = {name} }}
label {name} {{ description = {name} }}
node {node} {{ host = {name}, description = {name} }}
drain {spare} {{ reason = {name}, until = 2020-01-01 }}
quota {name} {{ hosts = 2 }}
job {name} {{ runs-on = {name}, gpus = 1 }}
emit actionlint {{ path = .github/actionlint.yaml }}
emit inferencemax {{ path = map.yaml, hardware = * }}
emit inferencemax {{ path = flat.yaml, layout = flat }}
emit torchx {{ path = resources.py, entry-points = false }}
emit json {{ path = fleet.json }}
"""


def assert_harmless(printed):
    assert not re.search("[\0-\t\x0b-\x1f\x7f-\x9f\u2028-\u202e]", printed)
    assert not re.search(r"^\s*::|##\[", printed, flags=re.MULTILINE)


@pytest.mark.parametrize("text", TEXTS, ids=ascii)
def test_text_survives(text, repo, tool):
    repo.write("main.fleet", fleet_of(text))
    assert_harmless(repo.run("build").stderr)
    for arguments in (["show"], ["show", "--format", "markdown"], ["show", f"--runs-on={text}"], ["check", "--format", "json"]):
        assert_harmless(repo.run(*arguments).stdout)

    members = {text: [f"{text}_0"]}
    for load in (yaml.safe_load, YAML(typ="safe", pure=True).load):
        assert load(repo.read("flat.yaml")) == members
        assert load(repo.read("map.yaml")) == {"labels": members, "hardware": {text: {"available-cpu-dram-mib": 983, "gpus-per-node": 1}}}
    assert unknown_to_actionlint(tool("actionlint"), repo, [text, f"{text}xx"]) == [f"{text}xx"]

    module = (repo.path / "resources.py").read_bytes()
    assert tokenize.detect_encoding(io.BytesIO(module).readline)[0] == "utf-8"
    strings = [node.value for node in ast.walk(ast.parse(module)) if isinstance(node, ast.Constant)]
    assert strings.count(text) == 4  # The key, its tag, the instance type and the device.

    fleet = json.loads(repo.read("fleet.json"))
    assert [fleet["pools"][0][key] for key in ("name", "description", "site", "machine", "group")] == [text] * 5
    assert (fleet["labels"][0]["nodes"], fleet["drains"][0]["reason"]) == ([f"{text}_0"], text)


def test_a_line_end_in_the_entry_files_name_stays_inside_the_mark(repo):
    entry = repo.write("a\nimport os: 1.fleet", "pool p { nodes = n, until = 2020-01-01 }\nemit inferencemax { path = m.yaml }\nemit torchx { path = r.py }")
    assert_harmless(repo.run("build", entry).stderr)
    assert yaml.safe_load(repo.read("m.yaml")) == {"labels": {"p": ["n"]}}
    assert not any(isinstance(node, ast.Import) for node in ast.walk(ast.parse(repo.read("r.py"))))


def test_the_longest_label_is_a_key_that_pyyaml_reads(repo):
    label = "\x01" * 256
    repo.write("main.fleet", f'pool "{label}" {{ nodes = n }}\nemit inferencemax {{ path = m.yaml }}')
    repo.run("build")
    assert yaml.safe_load(repo.read("m.yaml")) == {"labels": {label: ["n"]}}
