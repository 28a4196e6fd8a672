"""The examples are current, healthy, and say what the real files that they follow say."""

import re
import shutil

import pytest
import yaml

from consumers import Torchx, unknown_to_actionlint
from git_commands import commit_all
from harness import ROOT, UPDATE, Repository
from released import RELEASES, released_examples

EXAMPLES = ROOT / "examples"
FLEETS = sorted(entry.parent.name for entry in EXAMPLES.glob("*/main.fleet"))


def load(path):
    return yaml.safe_load(path.read_bytes())


@pytest.mark.parametrize("name", FLEETS)
def test_outputs_are_current_and_nothing_is_wrong(name, repo):
    repo.copy_tree(EXAMPLES / name)
    before = repo.snapshot()
    repo.run("build", "--strict")
    if UPDATE:
        shutil.copytree(repo.path, EXAMPLES / name, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".git", ".fleetc"))
    assert UPDATE or repo.snapshot() == before
    assert [d["message"] for d in repo.findings("check") if d["code"] != "label-unused"] == []


@pytest.mark.parametrize("commit", RELEASES)
def test_released_examples_build_and_check_without_force(commit, tmp_path):
    entries = sorted(released_examples(commit, tmp_path).glob("*/main.fleet"))
    assert len(entries) >= 5
    for entry in entries:
        repo = Repository(entry.parent)
        # `emit arc` requests EFA only for a pool that states it.
        said = {file: yaml.safe_load(re.sub(rb".*vpc.amazonaws.com/efa.*\n", b"", file.read_bytes())) for file in repo.path.rglob("*.yaml")}
        commit_all(repo)
        repo.run("build", "--today", "2025-11-10")
        repo.run("check", "--today", "2025-11-10")
        assert {file: load(file) for file in said} == said
        outputs = [file for pattern in ("*.yaml", "*.py", "*.json") for file in repo.path.rglob(pattern)]
        assert [file for file in outputs if re.search(r"~[0-9a-f]{4}\b|# end of ", file.read_text())] == []


def test_xla_has_the_labels_of_the_real_config(corpus):
    real = load(corpus / "actionlint" / "openxla-xla-gfx950.yaml")
    assert load(EXAMPLES / "xla" / ".github" / "actionlint.yaml") == real
    assert len(real["self-hosted-runner"]["labels"]) == 14


@pytest.mark.parametrize("name", ["xla", "multicloud"])
def test_actionlint_takes_each_label_and_no_near_miss(name, repo, tool):
    repo.copy_tree(EXAMPLES / name)
    listed = load(repo.path / ".github" / "actionlint.yaml")["self-hosted-runner"]["labels"]
    labels = [label.replace("*", "24.04") for label in listed]
    misses = [f"x{label}" for label in labels]
    assert unknown_to_actionlint(tool("actionlint"), repo, labels + misses) == misses


def test_inferencemax_is_the_real_map(corpus):
    real = load(corpus / "inferencemax" / "2027-01-02-9a496f2" / "runners.yaml")
    example = load(EXAMPLES / "inferencemax" / "configs" / "runners.yaml")
    assert example["labels"] == real["labels"]
    for key in ("gpus-per-node", "available-cpu-dram-mib", "arch"):
        assert {name: record[key] for name, record in example["clusters"].items()} == {
            name: record[key] for name, record in real["clusters"].items()
        }


def test_maintenance_is_the_change_between_two_real_maps(corpus, repo):
    maps = corpus / "inferencemax" / "maps"
    after = (EXAMPLES / "maintenance" / "main.fleet").read_text()
    before = re.sub(r"^(drain|node) .*\n", "", after, flags=re.MULTILINE).replace("mi355x-amd_[0-5]", "mi355x-amd_[0-3]")
    for text, real in ((before, "2025-11-10-61508c2.yaml"), (after, "2025-11-10-917372f.yaml")):
        repo.write("main.fleet", text)
        log = repo.run("build").stderr
        assert list(load(repo.path / ".github" / "configs" / "runners.yaml").items()) == list(load(maps / real).items())
    assert "dropped mi355x-amd_[0-3]" in log


def test_torchx_shows_the_resources_in_a_slurm_dry_run(tool):
    torchx = Torchx(tool("torchx"), EXAMPLES / "torchx" / "torchx")
    assert "--cpus-per-task=192 --mem=2013184 --gpus-per-task=8" in torchx.slurm_dry_run("aws_p5en.48xlarge").stdout
    assert "--cpus-per-task=24 --mem=251648 --gpus-per-task=1" in torchx.slurm_dry_run("h200-1x").stdout
    assert torchx.slurm_dry_run("h200-2x").returncode == 1


def test_the_tutorial_ends_with_the_multicloud_example():
    listings = re.findall(r"^```fleet\n(.*?)^```", (ROOT / "docs/guides/tutorial.md").read_text(), re.MULTILINE | re.DOTALL)
    assert listings[-1] == (EXAMPLES / "multicloud" / "main.fleet").read_text()
