"""Runs git in a test repository."""

import subprocess


def run_git(repo, *arguments, expected_exit_code=0):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
    result = subprocess.run(command, cwd=repo.path, capture_output=True, text=True, check=False)
    assert result.returncode == expected_exit_code, result.stdout + result.stderr
    return result.stdout


def commit_all(repo):
    """Commits every file, and creates the repository first if necessary."""
    run_git(repo, "init", "--initial-branch", "main")
    run_git(repo, "add", "--all")
    run_git(repo, "commit", "--message", "Update")
