"""Fixtures for tests that run the program as a user does."""

import os
import shutil
from pathlib import Path

import pytest

from harness import Repository

FROM_CONDA = {"actionlint", "black", "helm", "ruff", "torchx", "yamlfmt"}


@pytest.fixture
def repo(tmp_path):
    """An empty folder that counts as a git work tree."""
    return Repository(tmp_path / "repo")


@pytest.fixture(scope="session")
def corpus():
    """Other projects' real configs, read where they lie."""
    if not os.environ.get("FLEETC_CORPUS"):
        pytest.skip("FLEETC_CORPUS is not set")
    return Path(os.environ["FLEETC_CORPUS"])


@pytest.fixture(scope="session")
def tool():
    """Finds a real consumer on PATH. `./dev test` installs them, and `.ci/run` makes a missing one a failure."""

    def find(name):
        path = shutil.which(name)
        if path is None:
            advice = "install micromamba, and `./dev test` gets it from conda-forge" if name in FROM_CONDA else "install it"
            (pytest.fail if os.environ.get("FLEETC_REQUIRE_TOOLS") else pytest.skip)(f"{name} is missing: {advice}")
        return path

    return find
