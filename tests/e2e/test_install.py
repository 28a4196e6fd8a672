"""Installs the build that made the program, and uses the result away from the checkout."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from harness import FLEETC, ROOT, Repository
from manual import as_it_runs
from released import RELEASES, released_examples

BUILD = Path(FLEETC).parent
DOCS = "share/doc/fleetc"

pytestmark = [
    pytest.mark.skipif(not (BUILD / "CPackConfig.cmake").exists(), reason="the program is not in its build folder"),
    pytest.mark.skipif("FLEETC_SANITIZED" in os.environ, reason="sanitizer builds are not shipped"),
    pytest.mark.xdist_group("install"),  # each install writes its manifest into the build folder
]


def run(*command, **options):
    options = {"stdin": subprocess.DEVNULL, "timeout": 600, **options}
    result = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8", **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory, tool):
    """An install that has since been moved, so that nothing in it can rely on its first place."""
    folder = tmp_path_factory.mktemp("install")
    run(tool("cmake"), "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def pack(tool, generator, folder):
    run(tool("cpack"), "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", folder)


@pytest.fixture(scope="module")
def deb(tmp_path_factory, tool):
    dpkg_deb, folder = tool("dpkg-deb"), tmp_path_factory.mktemp("deb")
    pack(tool, "DEB", folder)
    (package,) = folder.glob("fleetc_*.deb")
    assert run(dpkg_deb, "--field", package, "Version") == run(FLEETC, "--version").split()[-1] + "\n"
    run(dpkg_deb, "--extract", package, folder / "root")
    return folder / "root/usr"


@pytest.fixture(scope="module")
def tarball(tmp_path_factory, tool):
    folder = tmp_path_factory.mktemp("tarball")
    pack(tool, "TGZ", folder)
    (archive,) = folder.glob("fleetc-*.tar.gz")
    shutil.unpack_archive(archive, folder / "root")
    (top,) = (folder / "root").iterdir()
    return top


@pytest.mark.parametrize("form", ["installed", "deb", "tarball"])
def test_compiles_its_own_example(form, request, repo, tmp_path):
    prefix = request.getfixturevalue(form)
    repo.copy_tree(prefix / DOCS / "examples/multicloud")
    for output in [".github/actionlint.yaml", "configs/runners.yaml", "torchx/fleet_resources.py"]:
        (repo.path / output).unlink()
    run(prefix / "bin/fleetc", "build", cwd=repo.path, env={})

    committed = Repository(tmp_path / "committed")
    committed.copy_tree(ROOT / "examples/multicloud")
    assert repo.snapshot() == committed.snapshot()
    for name in [f"{DOCS}/LICENSE", f"{DOCS}/docs/install.md", "share/fleetc/fleet.tmLanguage.json"]:
        assert (prefix / name).stat().st_size > 0


@pytest.mark.parametrize("form", ["deb", "tarball"])
def test_runs_its_own_guides(form, request, tmp_path):
    prefix = request.getfixturevalue(form)
    guides = sorted((prefix / DOCS / "docs/guides").glob("*.md"))
    assert len(guides) == 4
    for guide in guides:
        assert as_it_runs(guide, tmp_path / guide.stem, prefix / "bin") == guide.read_text(encoding="utf-8")


def test_static_tarball_needs_no_library_and_credits_what_it_bundles(tarball, tool):
    if "FLEETC_STATIC:BOOL=ON" not in (BUILD / "CMakeCache.txt").read_text(encoding="utf-8"):
        pytest.skip("the build is not static")
    assert "no dynamic section" in run(tool("readelf"), "--dynamic", tarball / "bin/fleetc", env={})
    tool("dpkg")
    notices = " ".join(file.name for file in (tarball / DOCS / "third-party").iterdir() if file.read_bytes())
    for library in ["boost", "libc6", "cli11", "fmt", "stdc++", "utfcpp", "yaml-cpp", "libyaml-dev", "nlohmann", "pegtl", "LGPL"]:
        assert library in notices


@pytest.mark.parametrize("release", [None, *RELEASES])
def test_another_project_embeds_the_library(release, installed, tmp_path, tool):
    examples = released_examples(release, tmp_path) if release else installed / DOCS / "examples"
    source = shutil.copytree(examples / "embed", tmp_path / "embed")
    run(tool("cmake"), "-S", source, "-B", tmp_path / "build", f"-DCMAKE_PREFIX_PATH={installed}")
    run(tool("cmake"), "--build", tmp_path / "build")
    printed = run(tmp_path / "build/embed", cwd=tmp_path)
    assert yaml.safe_load(printed.split("runners.yaml:")[1])["labels"] == {"h100": ["h100-aws_0", "h100-aws_2"]}


def test_nothing_installed_points_at_the_checkout_or_a_missing_header(installed):
    for file in installed.rglob("*.cmake"):
        assert str(ROOT) not in file.read_text(encoding="utf-8"), file
    headers = installed / "include/fleetc"
    for header in headers.rglob("*.h"):
        text = header.read_text(encoding="utf-8")
        assert not re.findall(r"#include <(?!fleetc/|sys/)\S+/\S+>", text), f"{header} needs another library"
        for name in re.findall(r'#include "(.+)"', text):
            assert (headers.parent / name).exists(), header


# Types a line and a tab into an interactive shell, then has the shell print the words that stand on the line.
TYPIST = r"""
zmodload zsh/zpty
zpty shell "$1"
zpty -w shell "$2; fleetc() { echo \"words=(\$*)\"; }; echo rea''dy"
zpty -r shell seen '*ready*'
zpty -w shell "$3"$'\t'
zpty -r shell seen '*words=\(*\)*'
print -r -- "$seen"
zpty -d shell
"""
SHELLS = {
    "bash": ("bash --norc -i", 'source "$SHARE/bash-completion/completions/fleetc"'),
    "zsh": ("zsh -f -i", 'fpath=("$SHARE/zsh/site-functions" $fpath); autoload compinit; compinit -uD'),
}


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize(
    "typed, completed",
    [
        ("che", "check"),
        ("check --form", "check --format"),
        ("check --format sa", "check --format sarif"),
        ("explain label-unk", "explain label-unknown"),
        ("build ma", "build main.fleet"),
    ],
)
def test_tab_completes(shell, typed, completed, installed, repo, tool):
    repo.write("main.fleet", "")
    environment = {"PATH": os.environ["PATH"], "HOME": repo.path, "TERM": "vt100", "SHARE": installed / "share"}
    command = [tool("zsh"), "-fc", TYPIST, "typist", *SHELLS[shell], f"fleetc {typed}"]
    assert f"words=({completed})" in run(*command, cwd=repo.path, env=environment, timeout=60)
