"""`read runs-on` on real repositories, with real actionlint, and in `diff`."""

import csv
import subprocess

import pytest

from workflow_harness import Audit, workflow

CONFIG = "runners:\n  big:\n    cpu: 16\n    family: [c7a]\n"
JOB = workflow("runs-on: runs-on=${{ github.run_id }}/runner=big")


@pytest.mark.parametrize("name", ["anchore+workflows", "dmlc+xgboost", "flexflow+flexflow-train", "openvm-org+openvm"])
def test_real_queries_are_healthy_and_actionlint_accepts_them(repo, corpus, tool, name):
    repo.copy_tree(corpus / "provisioners" / "runs-on" / name)
    repo.run("init", "--today", "2026-08-01")
    assert "read runs-on" in repo.read("main.fleet") and "external" not in repo.read("main.fleet")
    repo.run("build")
    # The corpus leaves out some of the workflows that these call.
    findings = repo.findings("check", "--today", "2026-08-01")
    assert [d["message"] for d in findings if "does not exist" not in d["message"] and "its call" not in d["message"]] == []
    lint = subprocess.run([tool("actionlint"), "-shellcheck=", "-pyflakes="], cwd=repo.path, capture_output=True, text=True)
    assert lint.returncode in (0, 1) and "[runner-label]" not in lint.stdout


def test_each_real_runner_has_the_stated_cpus(repo, corpus):
    with (corpus / "provisioners" / "expected.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["file"].startswith("runs-on/") and row["cpu"]]
    # The maker's own test data asks for sizes that no instance type has.
    rows = [row for row in rows if "testdata" not in row["file"]]
    assert len(rows) > 10
    for file in {row["file"] for row in rows}:
        repo.write(".github/runs-on.yml", (corpus / "provisioners" / file).read_bytes())
        least = {row["pool"]: int(row["cpu"].split("..")[0]) for row in rows if row["file"] == file}
        jobs = [
            f'job {name}-{more} {{ runs-on = "runs-on=1/runner={name}", cpus = {cpus + more} }}'
            for name, cpus in least.items()
            for more in (0, 1)
        ]
        repo.write("main.fleet", "\n".join(["read runs-on", *jobs]))
        assert [(d["code"], d["subject"]) for d in repo.findings("check")] == [("job-too-large", f"{name}-1") for name in least]


def test_a_config_saved_on_windows_reads_the_same(repo):
    repo.write(".github/runs-on.yml", "\ufeff" + CONFIG.replace("\n", "\r\n"))
    assert Audit(repo, JOB, "read runs-on").findings == []


def test_renaming_a_runner_fails_diff_at_the_job(repo):
    repo.write(".github/runs-on.yml", CONFIG)
    Audit(repo, JOB, "read runs-on")
    repo.shell("git init -q && git add . && git -c user.name=a -c user.email=a@example.com commit -qm a")
    repo.write(".github/runs-on.yml", CONFIG.replace("big", "large"))
    printed = repo.run("diff", "--base", "HEAD", expect=1).stdout
    assert "RunsOn runner large" in printed and "defines no runner `big`" in printed and "ci.yml:5" in printed


def test_another_repository_may_define_its_own_runners(repo):
    repo.write("main.fleet", "read runs-on\nrepository acme/app\n")
    repo.write("app/.github/workflows/ci.yml", JOB)
    assert [d["code"] for d in repo.findings("check", "--checkout", "acme/app=app")] == ["not-checked"]
