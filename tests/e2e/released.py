"""The examples of each release, read from git history."""

import io
import subprocess
import tarfile

import pytest

from harness import ROOT

RELEASES = ["060c8c2", "33a400a"]


def released_examples(commit, folder):
    archive = subprocess.run(["git", "archive", commit, "examples"], cwd=ROOT, capture_output=True)
    if archive.returncode != 0:
        pytest.skip(f"this copy of the source has no commit {commit}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    return folder / "examples"
