"""Other repositories on the command line: clones of every shape, plain folders, and what is never run."""

import json
import os
import pty
import re
import shutil
import subprocess

import pytest

from harness import FLEETC
from history import History, history_fixture, workflow  # noqa: F401

CI = ".github/workflows/ci.yml"
FLEET = "pool h100 { max = 4 }\npool a100 { max = 4 }\n"


@pytest.fixture
def app(tmp_path, tool):
    """A repository whose release branch asks for another label than its main branch."""
    tool("git")
    origin = History(tmp_path / "origin", "--initial-branch=release/1")
    origin.git("config", "uploadpack.allowFilter", "true")
    origin.commit({CI: workflow(test="runs-on: a100")})
    origin.git("switch", "--create", "main")
    origin.commit({CI: workflow(test="runs-on: h100")})
    return origin


def users(repo, label, *arguments):
    jobs = json.loads(repo.run("uses", label, *arguments, "--format", "json").stdout)["jobs"]
    return [(job["repository"], job["ref"], job["job"]) for job in jobs]


def clone(app, into, *options):
    app.git("clone", *options, app.path.as_uri(), into)
    return into


@pytest.mark.parametrize("options", ["", "--bare", "--sparse", "--no-checkout", "--depth=1 --no-single-branch"])
def test_a_clone_of_any_shape_is_read_at_its_refs(repo, app, tmp_path, options):
    clone(app, tmp_path / "all/Acme" / ("App.git" if options == "--bare" else "App"), *options.split())
    repo.write("main.fleet", FLEET + "repository acme/app { refs = [main, release/*] }")
    assert users(repo, "h100", "--checkouts", "../all") == [("Acme/App", "main", "test")]
    assert users(repo, "a100", "--checkouts", "../all") == [("Acme/App", "release/1", "test")]


@pytest.mark.parametrize("is_sparse", [False, True])
def test_without_a_ref_the_work_tree_is_read(repo, app, is_sparse):
    app.commit({".github/workflows/other.yml": workflow(other="runs-on: a100")})
    if is_sparse:
        app.git("sparse-checkout", "set", "--no-cone", CI)
        assert not (app.path / ".github/workflows/other.yml").exists()
    app.write(CI, workflow(edited="runs-on: a100"))
    flag = f"--checkout=acme/app={app.path}"
    for refs, jobs in (("", ["edited", "other"]), ("{ refs = main }", ["other"])):
        repo.write("main.fleet", f"{FLEET}repository acme/app {refs}")
        assert [job for _, _, job in users(repo, "a100", flag)] == jobs


def test_a_folder_inside_a_work_tree_is_a_plain_folder(history):
    history.commit({"main.fleet": FLEET + "repository acme/*"})
    history.write(f"vendor/app/{CI}", workflow(test="runs-on: h100"))
    assert users(history, "h100", "--checkout", "acme/app=vendor/app") == [("acme/app", None, "test")]


@pytest.mark.parametrize("options", ["--depth=1", "--filter=blob:none", "--depth=1 --filter=blob:none --bare"])
def test_fleetc_fetches_nothing_but_its_advice_is_enough(repo, app, tmp_path, options):
    folder = clone(app, tmp_path / "a clone", *options.split())
    repo.write("main.fleet", FLEET + "repository acme/app { refs = release/1 }")
    flag = f"--checkout=acme/app={folder}"
    objects = sorted(folder.rglob("*"))
    [note] = [d for d in repo.findings("check", flag) if d["code"] == "not-checked"]
    assert "1 repository or ref not checked" in repo.run("check", flag).stderr
    assert sorted(folder.rglob("*")) == objects
    repo.shell(re.search("`(git .*?)`", note["help"])[1])
    assert users(repo, "a100", flag) == [("acme/app", "release/1", "test")]


def test_nothing_that_a_clone_configures_is_run(repo, app):
    marker = app.path / "ran"
    program = app.write(".git/hooks/reference-transaction", f"#!/bin/sh\ntouch '{marker}'\ncat\n")
    program.chmod(0o755)
    app.write(".git/info/attributes", "* filter=x diff=x\n")
    for key in ("core.fsmonitor", "core.pager", "filter.x.smudge", "filter.x.clean", "diff.x.textconv"):
        app.git("config", key, str(program))
    repo.write("main.fleet", FLEET + "repository acme/app { refs = main }")
    assert len(users(repo, "h100", f"--checkout=acme/app={app.path}")) == 1
    assert not marker.exists()


@pytest.mark.parametrize("is_clone", [True, False])
def test_no_link_leads_out_of_a_checkout(repo, app, tmp_path, is_clone):
    (tmp_path / "private.yml").write_text(workflow(test="runs-on: private-text"))
    (app.path / ".github/workflows/out.yml").symlink_to("../../../private.yml")
    (app.path / ".github/workflows/in.yml").symlink_to("../../kept.yml")
    app.commit({"kept.yml": workflow(linked="runs-on: h100")})
    if not is_clone:
        shutil.rmtree(app.path / ".git")
    repo.write("main.fleet", FLEET + "repository acme/app { refs = main }")
    flag = f"--checkout=acme/app={app.path}"
    printed = repo.run("check", flag, expect=1).stderr
    assert "path-outside" in printed and "private-text" not in printed
    assert [job for _, _, job in users(repo, "h100", flag)] == ["test", "linked"]


def test_diff_names_the_stranded_jobs_of_every_repository(history, app):
    fleet = FLEET + "audit workflows\nrepository acme/app { refs = [main, release/*] }"
    history.commit({"main.fleet": fleet, CI: workflow(own="runs-on: a100")})
    flag = f"--checkout=acme/app={app.path}"
    assert history.run("diff", flag).stdout == "no change\n"
    history.write("main.fleet", fleet.replace("pool a100 { max = 4 }", ""))
    text = history.run("diff", flag, expect=1).stdout
    assert "a100: 2 jobs left without a runner\n      ci.yml/own\n      acme/app@release/1: ci.yml/test\n" in text
    assert f"also at acme/app@release/1:{CI}:3" in text


def test_a_change_to_a_shared_workflow_is_tried_on_its_callers(history, app):
    shared = "on: workflow_call\njobs:\n  build: {{ runs-on: {}, steps: [{{ run: make }}] }}\n".format
    app.commit({CI: workflow(test="uses: acme/infra/.github/workflows/build.yml@main")})
    history.commit({"main.fleet": FLEET + "repository acme/app", ".github/workflows/build.yml": shared("h100")})
    history.write(".github/workflows/build.yml", shared("h200"))
    flags = [f"--checkout=acme/app={app.path}", "--repository", "ACME/infra"]
    assert "acme/app@main: ci.yml/test" in history.run("diff", *flags, expect=1).stdout


def test_annotations_and_sarif_stand_on_the_fleets_own_line(repo, app):
    repo.write("main.fleet", "pool a100 { max = 1 }\n\nrepository acme/app\n")
    flag = f"--checkout=acme/app={app.path}"
    [error] = repo.findings("check", flag, severity="error")
    assert (error["file"], error["line"], error["repository"]) == (f"acme/app@main:{CI}", 3, "acme/app")
    annotation = repo.run("check", flag, "--format", "github", expect=1).stdout
    assert annotation.startswith("::error file=main.fleet,line=3,") and f"acme/app@main:{CI}:3" in annotation
    results = json.loads(repo.run("check", flag, "--format", "sarif", expect=1).stdout)["runs"][0]["results"]
    [place] = [result["locations"][0]["physicalLocation"] for result in results if result["level"] == "error"]
    assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("main.fleet", 3)


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--checkout", "app=."], "OWNER/NAME=PATH"),
        (["--checkout", "acme/app"], "OWNER/NAME=PATH"),
        (["--checkout", "acme/app=nowhere"], "no such directory"),
        (["--checkouts", "nowhere"], "no such directory"),
        (["--checkout", "acme/app=.", "--checkout", "ACME/app=.."], "two checkouts"),
        (["--repository", "infra"], "OWNER/NAME"),
    ],
)
def test_wrong_usage(repo, arguments, says):
    repo.write("main.fleet", FLEET)
    for command in ("check", "uses"):
        assert says in repo.run(command, *arguments, expect=2).stderr


def test_a_slow_run_shows_progress_on_a_terminal_only(repo, app, tmp_path):
    for name in ("a", "b"):
        clone(app, tmp_path / "all/acme" / name)
    repo.write("main.fleet", FLEET + "repository acme/*")
    repo.write("bin/git", f'#!/bin/sh\nsleep 0.15\nexec {shutil.which("git")} "$@"\n').chmod(0o755)
    environment = {"PATH": f"{repo.path / 'bin'}{os.pathsep}{os.environ['PATH']}", "TERM": "xterm"}
    assert "Reading" not in repo.run("check", "--checkouts", "../all", env=environment).stderr
    screen, terminal = pty.openpty()
    subprocess.run([FLEETC, "check", "--checkouts", "../all"], cwd=repo.path, env=environment, stderr=terminal, check=True)
    os.close(terminal)
    with open(screen, "rb", buffering=0) as shown:
        assert re.search(r"Reading repository \d of 2: acme/[ab]\r\x1b\[K", shown.read(4096).decode())


def test_init_declares_the_labels_that_called_workflows_of_a_checkout_ask_for(repo, tmp_path):
    lib = tmp_path / "infra/.github/workflows/lib.yml"
    lib.parent.mkdir(parents=True)
    lib.write_text("{on: workflow_call, jobs: {test: {runs-on: linux-amd64-cpu4}}}")
    repo.write(".github/workflows/ci.yml", "{on: push, jobs: {call: {uses: acme/infra/.github/workflows/lib.yml@main}}}")
    checkout = f"--checkout=acme/infra={tmp_path / 'infra'}"
    repo.run("init")
    assert [d["subject"] for d in repo.findings("check", checkout, severity="error")] == ["linux-amd64-cpu4"]
    (repo.path / "main.fleet").unlink()
    repo.run("init", checkout)
    assert repo.findings("check", checkout, severity="error") == []
