"""The audit on three real repositories, beside actionlint."""

import json
import re
import subprocess

import pytest
import yaml

from harness import Repository

MISSING = {
    "jax-ml/jax": {"linux-arm64-t2a-48", "amd-do-linux.jax.cpu", *(f"amd-do-linux.jax.gpu.gfx950.{n}" for n in (1, 4, 8))},
    "neondatabase/neon": {"large-metal", "eastus2"},
    "vllm-project/vllm-ascend": {"linux-aarch64-cpu-4", "linux-amd64-cpu-4"},
}


def adopt(corpus, name, folder):
    repo = Repository(folder / name)
    repo.copy_tree(corpus / "workflows" / name.replace("/", "-"))
    repo.run("init")
    return repo


@pytest.mark.parametrize("name", MISSING)
def test_finds_the_labels_that_actionlint_misses(corpus, tool, tmp_path, name):
    repo = adopt(corpus, name, tmp_path)
    faults = [d for d in repo.findings("check", "--skip-outputs") if d["severity"] != "note"]
    assert {(d["code"], d["subject"]) for d in faults} == {("label-unknown", label) for label in MISSING[name]}
    for fault in faults:
        assert repo.read(fault["file"]).splitlines()[fault["line"] - 1][fault["column"] - 1 :].startswith(fault["subject"])
    linted = subprocess.run([tool("actionlint"), "-shellcheck=", "-pyflakes="], cwd=repo.path, capture_output=True)
    assert (linted.returncode, linted.stdout) == (0, b"")


def is_literal(value):
    return isinstance(value, str) and "${{" not in value


def actionlint_knows(job):
    """It resolves a literal label, and `${{ matrix.KEY }}` where each value of that key is one."""
    labels = job["runs-on"]
    labels = labels.get("labels", []) if isinstance(labels, dict) else labels
    matrix = job.get("strategy", {}).get("matrix", {})

    def knows(label):
        key = re.fullmatch(r"\$\{\{\s*matrix\.([\w-]+)\s*\}\}", label)
        if not key or not isinstance(matrix, dict):
            return is_literal(label)
        row, include = matrix.get(key[1], []), matrix.get("include", [])
        if not isinstance(row, list) or not isinstance(include, list):
            return False
        return all(map(is_literal, row + [entry[key[1]] for entry in include if key[1] in entry]))

    return all(map(knows, labels if isinstance(labels, list) else [labels]))


@pytest.mark.parametrize("name", MISSING)
def test_it_checks_more_jobs_than_actionlint(corpus, tmp_path, name):
    repo = adopt(corpus, name, tmp_path)
    files = [yaml.load(file.read_bytes(), yaml.BaseLoader) for file in repo.path.glob(".github/workflows/*")]
    jobs = [job for file in files for job in file["jobs"].values() if not job.get("uses", "").startswith(("./", "$/"))]
    notes = [d for d in repo.findings("check", "--skip-outputs") if d["code"] == "not-checked"]
    counts = json.loads(repo.run("check", "--format", "json", expect=None).stdout)["coverage"]
    assert (counts["unchecked"], counts["jobs"]) == (len(notes), len(jobs))
    # The fleet that `init` writes has only externals, and so cannot say which of them share a runner.
    unknown = [note for note in notes if "outside the fleet" not in note["message"]]
    assert len(jobs) - len(unknown) > sum("runs-on" in job and actionlint_knows(job) for job in jobs)
