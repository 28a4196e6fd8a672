"""Runs tests/cases/CODE.WHAT.case: a faulty project and its healthy twin in one file.

    $ check --skip-outputs          the arguments; these are the default
    --- main.fleet                  starts a file
    pool a { max = 2 }              a line of both projects
    <job j { parallel = 3 }         a line of the faulty one
    >job j { parallel = 2 }         a line of the healthy one
    -> target                       as a file's only line, makes it a symbolic link
    --- output                      what the faulty one prints, refreshed by FLEETC_UPDATE=1

The faulty project must raise CODE. The healthy one must not, nor any error or warning.
"""

import re
import shlex

import pytest

from harness import ROOT, UPDATE, Repository

CASES = sorted((ROOT / "tests" / "cases").glob("*.case"))
OUTPUT = "--- output\n"


def lay_out(text, side, folder):
    repo = Repository(folder)
    head, *parts = re.split(r"^--- (.+)\n", text, flags=re.MULTILINE)
    for name, body in zip(parts[::2], parts[1::2]):
        lines = body.splitlines(keepends=True)
        kept = [line[1:] if line[0] == side else line for line in lines if line[0] == side or line[0] not in "<>"]
        if kept and kept[0].startswith("-> "):
            (folder / name).symlink_to(kept[0][3:].strip())
        elif kept or not lines:
            repo.write(name, "".join(kept))
    command = re.search(r"^\$ (.*)", head, flags=re.MULTILINE)
    arguments = shlex.split(command[1] if command else "check --skip-outputs")
    return repo, arguments if "--today" in arguments else [*arguments, "--today", "2026-01-15"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_case(case, tmp_path):
    code = case.name.split(".")[0]
    text, _, recorded = case.read_text(encoding="utf-8").partition(OUTPUT)

    healthy, arguments = lay_out(text, ">", tmp_path / "healthy")
    assert [d for d in healthy.findings(*arguments) if d["severity"] != "note" or d["code"] == code] == []

    faulty, arguments = lay_out(text, "<", tmp_path / "faulty")
    findings = faulty.findings(*arguments)
    raised = [d for d in findings if d["code"] == code]
    assert raised, findings
    assert all(d["file"] and d["line"] >= 1 for d in raised)
    if raised[0]["severity"] == "note":
        arguments.append("--verbose")
    failed = any(d["severity"] == "error" for d in findings)
    printed = faulty.run(*arguments, expect=int(failed)).stderr.replace(f"{faulty.path}/", "")
    if UPDATE:
        case.write_text(text + OUTPUT + printed, encoding="utf-8")
    else:
        assert printed == recorded


def test_every_code_has_a_case(repo):
    codes = {line.split()[0] for line in repo.run("explain").stdout.splitlines()}
    assert codes == {case.name.split(".")[0] for case in CASES}
