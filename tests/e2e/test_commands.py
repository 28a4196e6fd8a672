"""Usage, exit codes and the terminal."""

import os
import pty
import re
import subprocess

import pytest

from harness import FLEETC

COMMANDS = ["build", "check", "diff", "init", "import", "show", "machines", "fmt", "explain", "lsp", "completion"]


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(repo, command):
    assert re.search(rf"^\s+{command}\s", repo.run("--help").stdout, flags=re.MULTILINE)
    assert f"fleetc {command}" in repo.run(command, "--help").stdout.partition("Examples:")[2]


def test_version(repo):
    assert re.fullmatch(r"fleetc \d+\.\d+\.\d+\n", repo.run("--version").stdout)


@pytest.mark.parametrize(
    "arguments, said",
    [
        ([], "build"), (["biuld"], "`build`"), (["check", "--nope"], "--nope"), (["check", "--format", "xml"], "xml"),
        (["check", "absent.fleet"], "No such file"), (["check", "--today", "2025-13-01"], "2025-13-01"),
        (["check", "--runners", "absent.json"], "absent.json"), (["explain", "job-shrot"], "`job-short`"),
        (["machines", "--accelerator", "h10"], "`h100`"), (["show", "--runs-on", ","], "--runs-on"),
    ],
)  # fmt: skip
def test_wrong_usage_exits_with_2(repo, arguments, said):
    repo.write("main.fleet", "")
    assert said in repo.run(*arguments, expect=2).stderr


def test_the_entry_is_found_from_below_or_by_its_folder(repo):
    assert "fleetc init" in repo.run("check", expect=2).stderr
    repo.write("infra/main.fleet", "pool {")
    below = repo.write("infra/a/b/file", "").parent
    assert "--> ../../main.fleet:1:6" in repo.run("check", cwd=below, expect=1).stderr
    assert "--> infra/main.fleet:1:6" in repo.run("check", "infra", expect=1).stderr


def on_terminal(repo, **variables):
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    subprocess.run([FLEETC, "check"], cwd=repo.path, stderr=theirs, env=environment)
    printed = os.read(ours, 4096).decode()
    for end in (ours, theirs):
        os.close(end)
    return printed.replace("\r\n", "\n")


def test_colour_is_for_terminals_only(repo):
    repo.write("main.fleet", "pool {")
    plain = repo.run("check", expect=1).stderr
    coloured = on_terminal(repo)
    assert coloured != plain and re.sub("\x1b\\[[0-9;]*m", "", coloured) == plain
    assert on_terminal(repo, NO_COLOR="1") == plain


def test_carets_line_up_after_tabs_and_wide_characters(repo):
    repo.write("main.fleet", '\ufeff\tpool a { description = "日本é", mx = 1 }\r\n')
    source, carets = repo.run("check", expect=1).stderr.splitlines()[3:5]
    assert carets.index("^^") == source.index("mx") + 2
    assert repo.findings("check")[0]["column"] == 32


def test_machines_filters(repo):
    def names(*arguments):
        return [line.split()[0] for line in repo.run("machines", *arguments).stdout.splitlines()[1:]]

    assert names("aws.p4*", "--accelerator", "A100", "--gpus", "8") == ["aws.p4d.24xlarge", "aws.p4de.24xlarge"]
    assert names("nd96isr_h100") == ["azure.Standard_ND96isr_H100_v5"]
    assert names("g6f", "--gpus", "1/2") == ["aws.g6f.4xlarge"]
    assert names("aws.p*", "--arch", "arm64") == ["aws.p6e-gb200.36xlarge"]
    assert len(names()) == 3531


def test_show_prints_the_tables_of_a_faulty_fleet_and_fails(repo):
    repo.write("main.fleet", "pool p { max = 3 }\nquota q { hosts = 2 }")
    result = repo.run("show", "--format", "markdown", expect=1)
    assert "| `q` | 3 | 2 hosts |" in result.stdout and "quota-exceeded" in result.stderr
