"""How `build` uses `.fleetc`, git and the header to decide whether it may replace a file."""

import os
import shutil
import subprocess

import pytest

from git_commands import commit_all, run_git
from harness import FLEETC

EMITS = {
    "runners.yaml": "emit inferencemax { path = runners.yaml }",
    "fleet.json": "emit json { path = fleet.json }",
}


def write_fleet(repo, nodes, output="runners.yaml"):
    repo.write("main.fleet", f"pool gpu {{ nodes = gpu_[{nodes}] }}\n{EMITS[output]}\n")


def build_fleet(repo, nodes, output="runners.yaml", expected_exit_code=0):
    write_fleet(repo, nodes, output)
    return repo.run("build", expect=expected_exit_code).stderr


def replace_text(repo, name, old, new):
    text = repo.read(name)
    assert old in text
    repo.write(name, text.replace(old, new))


@pytest.mark.parametrize("output", EMITS)
def test_the_cached_copy_suffices_without_git(repo, output):
    shutil.rmtree(repo.path / ".git")
    build_fleet(repo, "0-5", output)
    assert "dropped gpu_[4-5] from" in build_fleet(repo, "0-3", output)
    assert "added" not in build_fleet(repo, "0-4", output)


@pytest.mark.parametrize("output", EMITS)
def test_the_commit_suffices_without_a_cached_copy(repo, output):
    build_fleet(repo, "0-5", output)
    commit_all(repo)
    assert run_git(repo, "ls-files").split() == sorted(["main.fleet", output])
    shutil.rmtree(repo.path / ".fleetc")
    assert "dropped gpu_5 from" in build_fleet(repo, "0-4", output)


def test_without_a_cached_copy_or_a_commit_a_removal_is_refused(repo):
    build_fleet(repo, "0-5")
    shutil.rmtree(repo.path / ".fleetc")
    assert "neither `.fleetc` nor git" in build_fleet(repo, "0-4", expected_exit_code=1)
    assert "added gpu_6 to label `gpu`" in build_fleet(repo, "0-6")


def test_a_build_that_changes_no_output_restores_the_cached_copy(repo):
    build_fleet(repo, "0-5")
    shutil.rmtree(repo.path / ".fleetc")
    repo.run("check", "--strict")
    assert not (repo.path / ".fleetc").exists()
    assert "0 files written" in build_fleet(repo, "0-5")
    build_fleet(repo, "0-4")


@pytest.mark.parametrize("base", ["cache", "commit", "commit and outdated cache"])
def test_a_refusal_names_the_edits_and_not_the_changes_of_the_fleet(repo, base):
    build_fleet(repo, "0-1")
    outdated_copy = repo.read(".fleetc/runners.yaml.copy")
    build_fleet(repo, "0-7")
    if base != "cache":
        commit_all(repo)
        shutil.rmtree(repo.path / ".fleetc")
    if base == "commit and outdated cache":
        repo.write(".fleetc/runners.yaml.copy", outdated_copy)
    replace_text(repo, "runners.yaml", "- gpu_3\n", "- spare_0 # on loan\n")
    message = build_fleet(repo, "0-6", expected_exit_code=1)
    assert "| spare_0 from label `gpu`\n" in message
    assert "| the deletion of gpu_3 from label `gpu`\n" in message
    assert ": on loan\n" in message
    assert "gpu_7" not in message


def test_an_outdated_cached_copy_does_not_hide_a_deletion(repo):
    build_fleet(repo, "0-1")
    outdated_copy = repo.read(".fleetc/runners.yaml.copy")
    build_fleet(repo, "0-7")
    commit_all(repo)
    repo.write(".fleetc/runners.yaml.copy", outdated_copy)
    replace_text(repo, "runners.yaml", "    - gpu_5\n", "")
    assert "the deletion of gpu_5" in repo.run("build", expect=1).stderr
    repo.write("runners.yaml", outdated_copy)
    assert "added gpu_[2-7]" in repo.run("build").stderr


def test_a_committed_edit_is_undone_and_named(repo):
    build_fleet(repo, "0-3")
    replace_text(repo, "runners.yaml", "- gpu_1\n", "- spare_0 # on loan\n")
    run_git(repo, "init", "--initial-branch", "main")
    run_git(repo, "add", "--all")
    repo.run("build", expect=1)
    commit_all(repo)
    log = repo.run("build").stderr
    assert "dropped spare_0 from label `gpu`" in log
    assert "added gpu_1 to label `gpu`" in log
    assert ": on loan" in log


def test_listing_a_drained_node_is_an_edit(repo):
    write_fleet(repo, "0-2")
    repo.write("main.fleet", repo.read("main.fleet") + "drain gpu_1 { reason = fans }\n")
    repo.run("build")
    replace_text(repo, "runners.yaml", "    - gpu_2\n", "    - gpu_1\n    - gpu_2\n")
    assert "gpu_1 from label `gpu`" in repo.run("build", expect=1).stderr


def test_reordering_a_list_is_an_edit(repo):
    build_fleet(repo, "0-1", "fleet.json")
    replace_text(repo, "fleet.json", '"gpu_0","gpu_1"', '"gpu_1","gpu_0"')
    repo.run("check", expect=1)
    assert "the order of the entries in `nodes`" in repo.run("build", expect=1).stderr


@pytest.mark.parametrize(
    ("new_text", "expected_message"),
    [('"version": 1, "version"', "repeats a key"), ('x "version"', "at line 3: invalid JSON")],
)
def test_unreadable_json_is_replaced_only_when_committed(repo, new_text, expected_message):
    build_fleet(repo, "0-1", "fleet.json")
    replace_text(repo, "fleet.json", '"version"', new_text)
    assert expected_message in repo.run("build", expect=1).stderr
    commit_all(repo)
    assert expected_message in repo.run("build").stderr


def test_a_committed_file_without_a_header_is_still_guarded(repo):
    repo.write("runners.yaml", "labels:\n  gpu: [gpu_0, spare_0]\n")
    commit_all(repo)
    assert "spare_0" in build_fleet(repo, "0-1", expected_exit_code=1)


def test_an_edit_outside_the_owned_part_does_not_count(repo):
    fleet = "pool {}\nemit actionlint {{ path = lint.yaml }}\n"
    repo.write("main.fleet", fleet.format("first"))
    repo.run("build")
    commit_all(repo)
    shutil.rmtree(repo.path / ".fleetc")
    repo.write("lint.yaml", repo.read("lint.yaml") + "config-variables: [REGION] # manual\n")
    repo.write("main.fleet", fleet.format("second"))
    repo.run("build")
    assert "config-variables: [REGION] # manual\n" in repo.read("lint.yaml")


@pytest.mark.parametrize("output", EMITS)
def test_the_output_of_another_fleet_is_refused_while_that_fleet_exists(repo, output):
    build_fleet(repo, "0-1", output)
    repo.write("other.fleet", repo.read("main.fleet"))
    commit_all(repo)
    assert "another fleet, `main.fleet`" in repo.run("build", "other.fleet", expect=1).stderr
    (repo.path / "main.fleet").unlink()
    repo.run("build", "other.fleet")
    assert "from other.fleet" in repo.read(output)


def test_an_imported_former_entry_file_is_no_other_fleet(repo):
    build_fleet(repo, "0-1")
    repo.write("top.fleet", "import main.fleet\n")
    repo.run("build", "top.fleet")


@pytest.mark.parametrize("link_name", [".fleetc", ".fleetc/runners.yaml.copy"])
def test_the_cache_follows_no_symbolic_link(repo, tmp_path, link_name):
    outside = tmp_path / "outside"
    outside.mkdir()
    link = repo.path / link_name
    link.parent.mkdir(exist_ok=True)
    link.symlink_to(outside if link_name == ".fleetc" else outside / "file")
    build_fleet(repo, "0-1")
    assert list(outside.iterdir()) == []


def test_a_read_only_cache_fails_no_build_and_loses_no_edit(repo, tool):
    build_fleet(repo, "0-1")
    (repo.path / ".fleetc").chmod(0o555)
    drop_privileges = [tool("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*drop_privileges, FLEETC, "build"]
    write_fleet(repo, "0-2")
    subprocess.run(command, cwd=repo.path, check=True)
    assert "gpu_2" not in repo.read(".fleetc/runners.yaml.copy")
    replace_text(repo, "runners.yaml", "- gpu_2", "- spare_0")
    assert subprocess.run(command, cwd=repo.path, check=False).returncode == 1
    (repo.path / ".fleetc").chmod(0o755)


def test_no_emit_writes_into_the_cache(repo):
    repo.write("main.fleet", "emit json { path = .fleetc/runners.yaml.copy }")
    assert [finding["code"] for finding in repo.findings("build")] == ["path-outside"]
