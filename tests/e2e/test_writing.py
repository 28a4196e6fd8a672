"""Whatever goes wrong, each output is whole, old or new, and nothing else is left."""

import fcntl
import os
import resource
import shutil
import signal
import subprocess

import pytest

from harness import FLEETC, ROOT, Repository

EMITS = """
emit actionlint { path = .github/actionlint.yaml }
emit torchx { path = out/deep/resources.py }
emit inferencemax { path = out/runners.yaml }
emit json { path = fleet.json }
"""


def fleet(nodes, label="gpu"):
    return f"pool {label} {{ machine = aws.p5.48xlarge, nodes = n_[1-{nodes}] }}\n{EMITS}"


def built(repo, text):
    repo.write("main.fleet", text)
    repo.run("build")
    return repo.snapshot()


def start_build(repo, entry="main.fleet"):
    return subprocess.Popen([FLEETC, "build", "--force", entry], cwd=repo.path, stderr=subprocess.DEVNULL)


@pytest.mark.parametrize("fault", ["pool {", "pool b { machine = nope }", "job j { runs-on = new, parallel = 9 }", "emit json { path = ../x }"])
def test_an_error_writes_nothing(repo, fault):
    built(repo, fleet(2))
    repo.write("main.fleet", fleet(3, "new") + fault)
    before = repo.snapshot()
    assert "--> main.fleet:7:" in repo.run("build", expect=1).stderr
    assert repo.snapshot() == before


def test_strict_makes_a_warning_write_nothing(repo):
    repo.write("main.fleet", fleet(2, "ubuntu-latest"))
    before = repo.snapshot()
    repo.run("build", "--strict", expect=1)
    repo.run("check")
    assert repo.snapshot() == before


def test_an_unchanged_file_is_not_touched_whatever_its_line_ends(repo):
    built(repo, fleet(2))
    outputs = [repo.write(name, repo.read(name).replace("\n", "\r\n")) for name in ("fleet.json", "out/runners.yaml", ".github/actionlint.yaml")]
    identities = [(path.stat().st_ino, path.stat().st_mtime_ns) for path in outputs]
    assert "0 files written" in repo.run("build").stderr
    repo.run("check", "--strict")
    assert [(path.stat().st_ino, path.stat().st_mtime_ns) for path in outputs] == identities


def test_permissions_and_links_are_kept(repo):
    built(repo, fleet(2))
    (repo.path / "fleet.json").rename(repo.path / "real.json")
    (repo.path / "fleet.json").symlink_to("real.json")
    (repo.path / "real.json").chmod(0o640)
    built(repo, fleet(3))
    assert (repo.path / "fleet.json").is_symlink() and "n_3" in repo.read("real.json")
    assert (repo.path / "real.json").stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("first_build", [True, False])
def test_running_out_of_space_leaves_everything_as_it_was(repo, first_build):
    if not first_build:
        built(repo, fleet(2))
    repo.write("main.fleet", fleet(5000, "new"))
    before = repo.snapshot()
    # A cap on file size fails a write halfway, as a full disk does, and needs no privilege.
    result = repo.run("build", expect=2, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)))
    assert "cannot write" in result.stderr and "runners.yaml" in result.stderr
    assert repo.snapshot() == before


def test_a_read_only_folder_leaves_everything_as_it_was(repo, tool):
    built(repo, fleet(2))
    repo.write("main.fleet", fleet(3, "new"))
    before = repo.snapshot()
    (repo.path / "out").chmod(0o555)
    # Root writes anywhere unless it gives that power up.
    as_user = [tool("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    result = subprocess.run([*as_user, FLEETC, "build"], cwd=repo.path, capture_output=True, text=True)
    (repo.path / "out").chmod(0o755)
    assert result.returncode == 2 and "Permission denied" in result.stderr
    assert repo.snapshot() == before


def test_a_folder_in_an_outputs_place_stops_the_whole_build(repo):
    repo.write("main.fleet", fleet(2))
    repo.write("fleet.json/kept", "")
    before = repo.snapshot()
    repo.run("build", expect=2)
    assert repo.snapshot() == before


@pytest.mark.parametrize("moment", [fcntl.DN_CREATE, fcntl.DN_MODIFY, fcntl.DN_RENAME], ids=["creating", "writing", "renaming"])
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_while_writing_leaves_whole_files(repo, how, moment):
    new, old = built(repo, fleet(3, "new")), built(repo, fleet(2))
    repo.write("main.fleet", fleet(3, "new"))
    folder = os.open(repo.path / "out", os.O_RDONLY)

    def signal_at_that_moment():
        """The kernel signals the build from within its own system call, so no timing is involved."""
        fcntl.fcntl(folder, fcntl.F_SETSIG, how)
        fcntl.fcntl(folder, fcntl.F_NOTIFY, moment)

    ended = subprocess.run([FLEETC, "build"], cwd=repo.path, capture_output=True, pass_fds=[folder], preexec_fn=signal_at_that_moment)
    os.close(folder)
    assert ended.returncode == -how
    for leftover in list(repo.path.rglob(".fleetc-*.tmp")) if how == signal.SIGKILL else []:
        leftover.unlink()
    after = repo.snapshot()
    assert after.keys() == old.keys() and all(after[name] in (old[name], new[name]) for name in after)
    assert how == signal.SIGKILL or after == new


def test_builds_at_once_leave_whole_files(repo):
    entries = [repo.write(f"{label}.fleet", fleet(5000, label)) for label in ("one", "two")]
    results = []
    for entry in entries:
        repo.run("build", "--force", entry)
        results.append(repo.snapshot())
    for _ in range(5):
        assert [build.wait() for build in [start_build(repo, entry) for entry in entries * 2]] == [0] * 4
        after = repo.snapshot()
        assert after.keys() == results[0].keys() and all(after[name] in (results[0][name], results[1][name]) for name in after)


def test_outputs_depend_on_the_sources_alone(tmp_path):
    snapshots = []
    for index, (locale, zone, folder) in enumerate([("C", "UTC", "."), ("tr_TR.UTF-8", "Pacific/Kiritimati", "configs"), ("C.UTF-8", "America/Adak", "/")]):
        repo = Repository(tmp_path / f"place {index}" / ("deeper/" * index))
        for source in (ROOT / "examples" / "multicloud").rglob("*.fleet"):
            repo.write(source.relative_to(ROOT / "examples" / "multicloud"), source.read_bytes().replace(b"audit workflows", b"emit json { path = f }"))
        (repo.path / "configs").mkdir()
        entry = [repo.path] if folder == "/" else []
        repo.run("build", *entry, cwd=repo.path / folder, env={**os.environ, "LC_ALL": locale, "TZ": zone})
        snapshots.append(repo.snapshot())
    assert snapshots[0] == snapshots[1] == snapshots[2] and "f" in snapshots[0]


def test_out_writes_the_same_bytes_elsewhere(repo, tmp_path):
    repo.write(".github/actionlint.yaml", "config-variables: [KEPT]\n")
    repo.write("infra/main.fleet", "pool p\nemit actionlint { path = ../.github/actionlint.yaml }\nemit json { path = f.json }")
    before = repo.snapshot()
    repo.run("build", "infra", "--out", tmp_path / "preview")
    assert repo.snapshot() == before
    repo.run("build", "infra")
    for name in (".github/actionlint.yaml", "infra/f.json"):
        assert (tmp_path / "preview" / name).read_text() == repo.read(name)
    assert "KEPT" in repo.read(".github/actionlint.yaml")


@pytest.mark.parametrize("theirs", ["config-variables: [REGION]\n", "# ask before changing REGION\n", "---\nREGION: 1\n"])
def test_out_keeps_the_other_settings_of_a_config_that_stands_there(repo, theirs):
    repo.write("main.fleet", "pool a\nemit actionlint { path = lint.yaml }")
    repo.run("build", "--out", "other")
    repo.write("main.fleet", "pool b\nemit actionlint { path = lint.yaml }")
    repo.run("build", "--out", "other")
    repo.write("other/lint.yaml", repo.read("other/lint.yaml") + theirs)
    assert "output-handwritten" in repo.run("build", "--out", "other", expect=1).stderr
    assert "REGION" in repo.read("other/lint.yaml")


@pytest.mark.parametrize(
    "fleet_text",
    [
        "emit json { path = ../outside/f }", "emit json { path = OUTSIDE/f }", "emit json { path = door/f }", "emit json { path = dangling }",
        "emit json { path = door/../repo2/f }", "emit json { path = a/../.GIT/config }", "emit json { path = source }",
        "emit torchx { path = linked.py }", "import door/secret.fleet", "import door/*.fleet", "import */secret.fleet", "import secret",
        "emit actionlint { path = secret }", "audit workflows { path = door }", "audit inferencemax { configs = door/* }",
    ],
)  # fmt: skip
def test_no_path_leaves_the_project(repo, tmp_path, fleet_text):
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "secret.fleet").write_text("hunter2 {")
    links = {"door": outside, "dangling": outside / "new", "secret": outside / "secret.fleet", "source": "main.fleet", "linked-0.dist-info": outside}
    for name, target in links.items():
        (repo.path / name).symlink_to(target)
    repo.write("main.fleet", fleet_text.replace("OUTSIDE", str(outside)))
    for command in ("build", "check"):
        printed = repo.run(command, expect=1).stderr
        assert "error[path-outside]" in printed and "hunter2" not in printed
    assert os.listdir(outside) == ["secret.fleet"]


def test_the_entry_and_out_follow_no_link_out_either(repo, tmp_path):
    (tmp_path / "secret").write_text("hunter2 {")
    (repo.path / "main.fleet").symlink_to(tmp_path / "secret")
    assert "hunter2" not in repo.run("check", expect=1).stderr
    (repo.path / "main.fleet").unlink()
    repo.write("main.fleet", "emit json { path = f }")
    (repo.path / "preview").mkdir()
    (repo.path / "preview" / "f").symlink_to(tmp_path / "secret")
    repo.run("build", "--force", "--out", "preview", expect=1)
    assert (tmp_path / "secret").read_text() == "hunter2 {"


def test_without_git_the_project_is_the_entry_files_folder(repo):
    shutil.rmtree(repo.path / ".git")
    repo.write("infra/main.fleet", "emit json { path = ../f.json }")
    assert [d["code"] for d in repo.findings("build", "infra")] == ["path-outside"]
