"""A work tree with real git history, and short workflows to put in it."""

import os
import subprocess

import pytest

from harness import Repository


def workflow(**jobs):
    """Each job is given as its keys in flow style. The first one stands on line 3."""
    steps = lambda keys: "" if keys.startswith("uses:") else ", steps: [{ run: make }]"
    return "on: push\njobs:\n" + "".join(f"  {name}: {{ {keys}{steps(keys)} }}\n" for name, keys in jobs.items())


class History(Repository):
    def __init__(self, path, *init_options):
        super().__init__(path)
        self.git("init", *init_options)

    def git(self, *arguments):
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *arguments]
        return subprocess.run(command, cwd=self.path, env=environment, check=True, capture_output=True, text=True).stdout.strip()

    def commit(self, files):
        for name, content in files.items():
            self.write(name, content)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "change")


@pytest.fixture(name="history")
def history_fixture(tmp_path, tool):
    tool("git")
    return History(tmp_path / "history")
