"""The version checks of ./dev."""

import subprocess

import pytest

from harness import ROOT


def run_version_check(version_output, minimum):
    script = 'source scripts/toolchain.sh && check_version Tool "$1" echo "$2"'
    command = ["bash", "-euo", "pipefail", "-c", script, "bash", minimum, version_output]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.mark.parametrize(
    "version_output, minimum",
    [("16.2.0", "16"), ("cmake version 4.10.1", "4.4"), ("cmake version 4.4.0", "4.4"), ("v100.0.0", "26")],
)
def test_accepts_a_current_version(version_output, minimum):
    result = run_version_check(version_output, minimum)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    "version_output, minimum, expected",
    [("9.4.0", "16", "is version 9.4.0"), ("cmake version 3.25.1", "4.4", "3.25.1"), ("", "26", "was not found")],
)
def test_names_the_required_and_the_actual_version(version_output, minimum, expected):
    result = run_version_check(version_output, minimum)
    assert result.returncode == 1
    assert f"Tool {minimum} or later is required" in result.stderr and expected in result.stderr
