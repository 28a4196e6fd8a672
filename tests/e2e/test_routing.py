"""What only a whole run shows of routing: counts, real actionlint, and findings in other repositories."""

import re
import subprocess

import pytest

from workflow_harness import Audit, workflow

EMIT = "emit actionlint { path = .github/actionlint.yaml }\n"
STEPS = "\nsteps: [{run: make}]"


@pytest.mark.parametrize("style, finding", [("text", r"^error\["), ("github", r"^::error ")])
def test_the_summary_counts_what_is_printed(repo, style, finding):
    Audit(repo, workflow(a="runs-on: gone", b="runs-on: gone", c="runs-on: lost"))
    result = repo.run("check", "--format", style, expect=1)
    printed = len(re.findall(finding, result.stdout + result.stderr, flags=re.MULTILINE))
    assert printed == (2 if style == "text" else 3)
    assert f"failed: {printed} errors" in result.stderr


def test_check_warns_of_exactly_the_labels_that_actionlint_refuses(repo, tool):
    labels = [f"{image}{size}" for image in ("macos-latest", "macos-26", "macos-15", "macos-14") for size in ("", "-large", "-xlarge")]
    labels += """ubuntu-latest ubuntu-slim ubuntu-26.04 ubuntu-26.04-arm ubuntu-24.04 ubuntu-24.04-arm ubuntu-22.04 ubuntu-22.04-arm
        ubuntu-20.04 windows-latest windows-2025 windows-2025-vs2026 windows-2022 windows-2019 windows-11-arm windows-11-vs2026-arm
        macos-26-intel macos-15-intel macos-13 xcode-27 xcode-27-xlarge self-hosted x86 left-out""".split()
    jobs = {f"j{n}": f"runs-on: {label}{STEPS}" for n, label in enumerate(labels)}
    jobs["provider"] = "runs-on: [codebuild-app-1, 'image:arm']" + STEPS
    fleet = "pool kept\npool left-out\nexternal codebuild-* { parameters = image:* }\n" + EMIT.replace(" }", ", pools = kept }")
    Audit(repo, workflow(**jobs), fleet)

    def refused():
        repo.run("build")
        lint = subprocess.run([tool("actionlint"), "-oneline"], cwd=repo.path, capture_output=True, text=True)
        return sorted(re.findall(r'label "(.*?)" is unknown', lint.stdout))

    def warned():
        return sorted(d["subject"] for d in repo.findings("check", "--today", "2025-01-01") if d["code"] == "label-unlisted")

    lacking = warned()
    assert lacking == refused() and "ubuntu-26.04" in lacking
    repo.write("main.fleet", repo.read("main.fleet") + "".join(f"external {label}\n" for label in lacking))
    assert warned() == refused() == []


def test_init_declares_the_hosted_labels_that_need_it(repo):
    repo.write(".github/workflows/ci.yml", workflow(a="runs-on: ubuntu-26.04", b="runs-on: ubuntu-latest-8-cores", c="runs-on: macos-15"))
    repo.run("init")
    assert re.findall(r"^external (\S+)", repo.read("main.fleet"), flags=re.MULTILINE) == ["ubuntu-26.04", "ubuntu-latest-8-cores"]
    repo.run("build")
    repo.run("check", "--strict")


def test_show_agrees_that_a_quota_leaves_no_runner(repo):
    repo.write("main.fleet", "pool gpu { machine = aws.g4dn.xlarge }\nquota g { cpus = 3 }")
    assert "No runner in service would take it" in repo.run("show", "--runs-on", "gpu").stdout
    repo.write("main.fleet", "pool gpu { machine = aws.g4dn.xlarge }\nquota g { cpus = 4 }")
    assert "No runner in service" not in repo.run("show", "--runs-on", "gpu").stdout


class TestOrganisation:
    CHECKOUTS = ("--checkouts", "clones")

    @pytest.fixture(autouse=True)
    def two_users(self, repo):
        for name in ("app", "lib"):
            repo.write(f"clones/acme/{name}/.github/workflows/ci.yml", workflow("runs-on: gpu"))

    def found(self, repo, fleet, *arguments):
        repo.write("main.fleet", "repository acme/app\nrepository acme/lib\n" + fleet)
        return [(d["code"], d.get("repository")) for d in repo.findings("check", *arguments) if d["severity"] != "note"]

    def test_a_pool_serves_only_its_repositories(self, repo):
        assert self.found(repo, "pool gpu { repositories = ACME/app }", *self.CHECKOUTS) == [("job-unroutable", "acme/lib")]
        assert self.found(repo, "pool gpu { repositories = acme/* }", *self.CHECKOUTS) == []

    def test_a_waiver_holds_in_its_repositories(self, repo):
        waiver = "allow label-unknown { subjects = gpu, repositories = acme/app, reason = r }\n"
        assert self.found(repo, waiver, *self.CHECKOUTS) == [("label-unknown", "acme/lib")]
        assert self.found(repo, waiver + "pool gpu", *self.CHECKOUTS) == [("allow-unused", None)]
        assert ("allow-unused", None) not in self.found(repo, waiver + "pool gpu")

    def test_each_format_names_the_repository(self, repo):
        self.found(repo, "")
        text = repo.run("check", *self.CHECKOUTS, expect=1).stderr
        assert "note: in acme/app\n" in text and ", in acme/lib\n" in text
        annotations = repo.run("check", *self.CHECKOUTS, "--format", "github", expect=1).stdout
        assert re.findall(r"file=(\S+?),line=(\d+).*note: in ([\w/]+)", annotations) == [
            ("main.fleet", "1", "acme/app"),
            ("main.fleet", "2", "acme/lib"),
        ]
