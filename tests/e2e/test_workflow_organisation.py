"""PyTorch's fleet with two of its users: test-infra, which holds the shared workflows, and ExecuTorch."""

import json
import subprocess

import pytest

from harness import Repository
from pytorch_fleet import EXTERNALS, READS

KNOWN_FAULTS = {"mt-l-arm64g2-6-32", "mt-rel-l-x86iavx512-8-64", "mt-rel-l-arm64g4-16-62", "macos-12"}
ASSUMPTIONS = """\
assume matrix.validation_runner { values = [linux.2xlarge] }
assume matrix.runner { values = [linux.2xlarge], workflows = [periodic.yml, build-pypi-cache.yml] }
"""


@pytest.fixture
def pytorch(corpus, tmp_path):
    source = corpus / "organisation" / "pytorch"
    repo = Repository(tmp_path / "test-infra")
    repo.copy_tree(source / "test-infra")
    repo.copy_tree(source / "ci-infra")
    repo.write("main.fleet", READS + EXTERNALS + "repository pytorch/executorch\n")
    repo.flags = ["--repository", "pytorch/test-infra", "--checkout", f"pytorch/executorch={source / 'executorch'}"]
    repo.flags += ["--today", "2026-08-21"]
    return repo


def test_it_finds_the_known_faults_and_no_other_error(pytorch):
    errors = pytorch.findings("check", *pytorch.flags, severity="error")
    assert {(d["code"], d["subject"], d.get("repository")) for d in errors} == {("label-unknown", f, None) for f in KNOWN_FAULTS}


def test_every_call_is_followed(pytorch):
    def unfollowed(*flags):
        return [d for d in pytorch.findings("check", *flags) if "another repository" in d["message"]]

    assert unfollowed(*pytorch.flags) == []
    assert len([d for d in unfollowed(*pytorch.flags[2:]) if d.get("repository") == "pytorch/executorch"]) > 100


def test_a_few_assumptions_leave_few_jobs_unchecked(pytorch):
    pytorch.write("main.fleet", pytorch.read("main.fleet") + ASSUMPTIONS)
    printed = pytorch.run("check", *pytorch.flags, "--format", "json", expect=1).stdout
    counts = json.loads(printed)["coverage"]
    assert counts["jobs"] > 300 and counts["unchecked"] <= 0.05 * counts["jobs"] and "assume-unused" not in printed


def test_deleting_a_definition_fails_at_executorchs_own_line(pytorch, corpus):
    (pytorch.path / ".git").rmdir()
    for command in ["init -q", "add .", "-c user.name=test -c user.email= commit -qm Base"]:
        subprocess.run(["git", *command.split()], cwd=pytorch.path, check=True)
    [definition] = pytorch.path.glob("osdc/modules/*/defs/l-x86aavx2-29-113-a10g.yaml")
    definition.unlink()

    errors = [d for d in pytorch.findings("check", *pytorch.flags) if d["subject"] == "mt-l-x86aavx2-29-113-a10g"]
    theirs = [d for d in errors if d["file"].startswith("pytorch/executorch:")]
    assert theirs
    for error in theirs:
        lines = (corpus / "organisation" / error["file"].replace(":", "/")).read_text(encoding="utf-8").splitlines()
        assert lines[error["line"] - 1][error["column"] - 1 :].startswith(error["subject"])
    changes = json.dumps(json.loads(pytorch.run("diff", *pytorch.flags, "--format", "json", expect=1).stdout))
    assert theirs[0]["file"] in changes
