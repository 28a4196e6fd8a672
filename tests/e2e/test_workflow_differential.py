"""Compares fleetc with `@actions/workflow-parser`, which NODE_PATH must hold, on mutants of real workflows."""

import json
import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from random import Random

import pytest

from harness import ROOT, Repository
from workflow_mutants import get_entries, mutate_workflow, parse_yaml, reduce_project

SEED = int(os.environ.get("FLEETC_SEED", "1"))
COMPARED_COUNT = 5000
BATCH_SIZE = 275
BATCHES_PER_PROJECT = 4
MIN_AGREEMENT = 0.995

# The parser evaluates no expression and expands no matrix, so it has no verdict on what GitHub refuses in those phases.
EVALUATION_ERROR = re.compile(
    r"asks? for an empty label|^row .* is empty|has no row|is no row|has no keys|which is not JSON"
    r"|in the matrix is not a list|matrix is text"
)


@pytest.fixture(scope="module")
def run_parser(tool):
    """Starts the parser on repositories. Its output maps each mutant's file name to a list of errors."""
    package = Path(os.environ.get("NODE_PATH", "")) / "@actions/workflow-parser"
    if not package.is_dir():
        (pytest.fail if os.environ.get("FLEETC_REQUIRE_TOOLS") else pytest.skip)(f"{package} is not installed")
    command = [tool("node"), ROOT / "tests/e2e/github_parser.js", package]
    return lambda repos: subprocess.Popen([*command, *(repo.path for repo in repos)], stdout=subprocess.PIPE)


def write_mutants(corpus, output_directory):
    """Returns one repository per batch, and the description of each mutant by file name."""
    random = Random(SEED)
    projects = ["workflows/*", "organisation/pytorch/*"]
    repos, descriptions = [], {}
    for directory in sorted(path for pattern in projects for path in corpus.glob(f"{pattern}/.github/workflows")):
        project = reduce_project(directory)
        for _ in range(BATCHES_PER_PROJECT):
            repo = Repository(output_directory / str(len(repos)))
            repos.append(repo)
            repo.write("main.fleet", 'external "*"\naudit workflows\n')
            for name, text in project.callees.items():
                repo.write(f".github/workflows/{name}", text)
            for _ in range(BATCH_SIZE):
                name = f"mutant-{len(descriptions)}.yml"
                text, descriptions[name] = mutate_workflow(random.choice(project.jobs), random)
                repo.write(f".github/workflows/{name}", text)
    return repos, descriptions


def is_needs_case_error(error, output_directory, name):
    """The parser in actions/runner matches `needs` in any letter case, as fleetc does. The npm package does not."""
    match = re.search(r"depends on unknown job '(.*)'", error)
    if not match:
        return False
    (file,) = output_directory.glob(f"*/.github/workflows/{name}")
    return match[1].lower() in map(str.lower, get_entries(get_entries(parse_yaml(file.read_text()))["jobs"]))


def test_fleetc_and_the_parser_refuse_the_same_mutants(corpus, run_parser, tmp_path):
    repos, descriptions = write_mutants(corpus, tmp_path)
    fleetc_errors = defaultdict(list)
    with run_parser(repos) as parser:
        for repo in repos:
            for error in repo.findings("check", severity="error"):
                if error["code"] == "workflow-invalid":
                    fleetc_errors[Path(error["file"]).name].append(error["message"])
        parser_errors = json.load(parser.stdout)

    def is_comparable(name):
        errors = fleetc_errors[name]
        if not errors and parser_errors[name]:
            return not all(is_needs_case_error(error, tmp_path, name) for error in parser_errors[name])
        return parser_errors[name] or not errors or not all(map(EVALUATION_ERROR.search, errors))

    names = list(descriptions)
    Random(SEED).shuffle(names)
    comparable = list(filter(is_comparable, names))
    compared = comparable[:COMPARED_COUNT]
    disagreements = sorted(
        f"{descriptions[name]} ({name}): fleetc {fleetc_errors[name][:1]}, parser {parser_errors[name][:1]}"
        for name in compared
        if bool(fleetc_errors[name]) != bool(parser_errors[name])
    )
    refused_count = sum(bool(parser_errors[name]) for name in compared)
    print(*disagreements, sep="\n")
    print(f"{len(disagreements)} of {len(compared)} verdicts differ; the parser refuses {refused_count}")
    print(
        f"{len(names) - len(comparable)} of {len(names)} mutants are not compared (evaluation errors, case of `needs`)"
    )
    assert len(compared) == COMPARED_COUNT
    assert COMPARED_COUNT / 4 < refused_count < COMPARED_COUNT * 3 / 4
    assert len(disagreements) <= round(COMPARED_COUNT * (1 - MIN_AGREEMENT))
