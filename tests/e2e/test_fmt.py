import os
import re
import socket

import pytest

from harness import ROOT

UNTIDY = "pool a{max=1,\nos=linux}"
TIDY = "pool a {\n  max = 1\n  os = linux\n}\n"


def test_formats_every_fleet_file_below_the_folder(repo):
    for name in ("main.fleet", "pools/a.fleet", ".github/ci.fleet", "notes.txt", ".git/x.fleet", ".#main.fleet"):
        repo.write(name, UNTIDY)
    printed = repo.run("fmt").stdout
    assert printed == "formatted main.fleet\nformatted .github/ci.fleet\nformatted pools/a.fleet\n"
    assert [repo.read(name) for name in ("main.fleet", "pools/a.fleet", ".github/ci.fleet")] == [TIDY] * 3
    assert [repo.read(name) for name in ("notes.txt", ".git/x.fleet", ".#main.fleet")] == [UNTIDY] * 3


def test_formats_only_what_is_named_and_each_once(repo):
    for name in ("a.fleet", "b.fleet", "sub/c.fleet"):
        repo.write(name, UNTIDY)
    printed = repo.run("fmt", "--check", "a.fleet", "sub", "./sub/c.fleet", expect=1).stdout
    assert printed == "would format a.fleet\nwould format sub/c.fleet\n"


def test_check_writes_nothing(repo):
    repo.write("main.fleet", UNTIDY)
    before = repo.snapshot()
    repo.run("fmt", "--check", expect=1)
    assert repo.snapshot() == before


@pytest.mark.parametrize("text", [TIDY, "\ufeff" + TIDY.replace("\n", "\r\n"), ""])
def test_a_formatted_file_is_not_touched(repo, text):
    file = repo.write("main.fleet", text)
    before = file.stat()
    assert repo.run("fmt").stdout + repo.run("fmt", "--check").stdout == ""
    assert (file.stat().st_ino, file.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_keeps_permissions(repo):
    file = repo.write("main.fleet", UNTIDY)
    file.chmod(0o640)
    repo.run("fmt")
    assert (file.read_text(), file.stat().st_mode & 0o777) == (TIDY, 0o640)


@pytest.mark.parametrize("broken, error", [(b"pool a {  max = }", "expected a value"), (b"site  \xe9", "not UTF-8")])
def test_a_file_with_a_syntax_error_is_left_alone(repo, broken, error):
    file = repo.write("a.fleet", broken)
    repo.write("b.fleet", UNTIDY)
    result = repo.run("fmt", expect=1)
    assert error in result.stderr and "a.fleet:1:" in result.stderr
    assert (file.read_bytes(), repo.read("b.fleet")) == (broken, TIDY)


def test_errors_of_meaning_do_not_stop_it(repo):
    assert repo.run("fmt", "-", input="pol a{x=${y}}").stdout == "pol a { x = ${y} }\n"


def test_filter(repo):
    assert repo.run("fmt", "-", input=UNTIDY).stdout == TIDY
    assert repo.run("fmt", "--check", "-", input=TIDY).stdout == ""
    assert repo.run("fmt", "--check", "-", input=UNTIDY, expect=1).stdout == "would format <stdin>\n"
    result = repo.run("fmt", "-", input="pool a {", expect=1)
    assert result.stdout == "" and "<stdin>:1:8" in result.stderr
    assert "must be the only `PATH`" in repo.run("fmt", "-", ".", input="", expect=2).stderr


def test_filter_reads_the_socket_that_node_gives_a_child(repo):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(UNTIDY.encode())
        ours.shutdown(socket.SHUT_WR)
        assert repo.run("fmt", "-", stdin=theirs).stdout == TIDY


def test_follows_only_the_links_that_are_named(repo, tmp_path):
    outside = tmp_path / "outside" / "x.fleet"
    outside.parent.mkdir()
    outside.write_text(UNTIDY)
    (repo.path / "file.fleet").symlink_to(outside)
    (repo.path / "folder").symlink_to(outside.parent)
    os.mkfifo(repo.path / "pipe.fleet")
    assert (repo.run("fmt").stdout, outside.read_text()) == ("", UNTIDY)
    repo.run("fmt", "file.fleet")
    assert outside.read_text() == TIDY and (repo.path / "file.fleet").is_symlink()
    assert "not a regular file" in repo.run("fmt", "pipe.fleet", expect=2).stderr


def test_a_missing_file_is_trouble_but_spares_the_others(repo):
    repo.write("b.fleet", UNTIDY)
    assert "a.fleet: No such file" in repo.run("fmt", "a.fleet", "b.fleet", expect=2).stderr
    assert repo.read("b.fleet") == TIDY


def test_a_file_past_the_size_limit_is_refused(repo):
    os.truncate(repo.write("big.fleet", ""), (64 << 20) + 1)
    assert "big.fleet is larger than 64 MiB" in repo.run("fmt", expect=1).stderr


def test_the_projects_own_fleet_files_are_formatted(repo):
    folders = [folder for folder in ROOT.iterdir() if not folder.name.startswith(("build", "."))]
    files = [file for folder in folders for file in folder.rglob("*.fleet")]
    assert files
    assert repo.run("fmt", "--check", *files).stdout == ""


def test_the_manuals_fleets_are_formatted(repo):
    fleets = []
    for page in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]:
        # A section's fleet may be broken only if the section shows the syntax error that it gives.
        for section in re.split(r"^#+ (?=\S.*\n\n)", page.read_text(encoding="utf-8"), flags=re.MULTILINE):
            if not re.search(r"error\[(syntax|limit)\]", section):
                fleets += re.findall(r"^```fleet\b(?!.*untidy).*\n((?:.*\n)*?)```$", section, re.MULTILINE)
    assert len(fleets) > 50
    assert [repo.run("fmt", "-", input=fleet).stdout for fleet in fleets] == fleets
