"""Annotations and SARIF."""

import json
import os
import re
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest

FAULTY = """pool gpu-large { nodes = gpu_[0-1] }
job "é" { runs-on = [gpu-larg] }
job wide { runs-on = [gpu-large], gpus = 1 }
pool idle { max = 1 }
drain gpu_[0-1] { reason = "100% [gone](x)", until = 2020-01-01 }
"""
FOLDER = "in,fra: 5%"


@pytest.fixture
def faulty(repo):
    repo.write(f"{FOLDER}/main.fleet", FAULTY)
    return lambda *arguments: repo.run("check", *arguments, cwd=repo.path / FOLDER, expect=1).stdout


@pytest.fixture(scope="session")
def validate_sarif():
    if not os.environ.get("FLEETC_SARIF_SCHEMA"):
        (pytest.fail if os.environ.get("FLEETC_REQUIRE_TOOLS") else pytest.skip)("FLEETC_SARIF_SCHEMA is not set")
    schema = json.loads(Path(os.environ["FLEETC_SARIF_SCHEMA"]).read_text(encoding="utf-8"))
    return jsonschema.Draft7Validator(schema, format_checker=jsonschema.FormatChecker()).validate


def annotations(text):
    """Reads workflow commands as the runner does."""
    commands = [re.fullmatch(r"::(error|warning|notice) ([^:]*)::(.*)", line) for line in text.splitlines()]
    assert all(commands), text
    properties = lambda command: {k: unquote(v) for k, v in (pair.split("=", 1) for pair in command[2].split(","))}
    return [{"level": command[1], "message": unquote(command[3]), **properties(command)} for command in commands]


def test_annotations_say_what_json_says(faulty):
    expected = json.loads(faulty("--format", "json"))["diagnostics"]
    found = annotations(faulty("--format", "github", "--verbose"))
    assert [(a["title"], int(a["line"]), int(a["col"]), a["message"].split("\n")[0]) for a in found] == [
        (d["code"], d["line"], d["column"], d["message"]) for d in expected
    ]
    assert {a["file"] for a in found} == {f"{FOLDER}/main.fleet"}
    assert {a["level"] for a in found} == {"error", "warning", "notice"}
    assert {a["level"] for a in annotations(faulty("--format", "github"))} == {"error", "warning"}
    [unknown] = [a for a in found if a["title"] == "label-unknown"]
    assert FAULTY.splitlines()[1][int(unknown["col"]) - 1 : int(unknown["endColumn"])] == "gpu-larg"
    assert any("100% [gone](x)" in a["message"] for a in found)


def test_a_name_with_line_ends_stays_in_its_annotation(repo):
    repo.write("main.fleet", "")
    listing = json.dumps({"runners": [{"name": "a\r\n::notice::b%0Ac", "labels": []}]})
    [warning] = annotations(repo.run("check", "--runners", "-", "--format", "github", input=listing).stdout)
    assert "::notice::b%0Ac" in warning["message"].split("\n")[0]
    assert "file" not in warning


def test_sarif_is_valid_and_its_fix_works(repo, faulty, validate_sarif):
    log = json.loads(faulty("--format", "sarif"))
    validate_sarif(log)
    [run] = log["runs"]
    expected = json.loads(faulty("--format", "json"))["diagnostics"]
    assert [(r["ruleId"], r["level"]) for r in run["results"]] == [(d["code"], d["severity"]) for d in expected]
    for result in run["results"]:
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert rule["id"] == result["ruleId"] and rule["shortDescription"]["text"].endswith(".")
        assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "in%2Cfra%3A%205%25/main.fleet"
    assert "[gone](x)" not in json.dumps(run["results"])

    [fix] = [r["fixes"][0]["artifactChanges"][0]["replacements"][0] for r in run["results"] if "fixes" in r]
    region = fix["deletedRegion"]
    line = FAULTY.splitlines()[region["startLine"] - 1]
    mended = line[: region["startColumn"] - 1] + fix["insertedContent"]["text"] + line[region["endColumn"] - 1 :]
    assert mended == 'job "é" { runs-on = [gpu-large] }'

    run["results"][0]["level"] = "fatal"
    with pytest.raises(jsonschema.ValidationError):
        validate_sarif(log)


@pytest.mark.parametrize("fleet", [b"", b"pool a {", b"pool \xff", b"pool a { like = a }\npool a"])
def test_sarif_is_valid_for_any_input(repo, validate_sarif, fleet):
    repo.write("main.fleet", fleet)
    log = json.loads(repo.run("check", "--format", "sarif", expect=int(bool(fleet))).stdout)
    validate_sarif(log)
    assert log["runs"][0]["results"][0]["level"] == ("error" if fleet else "warning")
