"""Diagnostics as you type, across files and unsaved buffers, and their quick fixes."""

import pytest

from editing import covered, edited, server  # noqa: F401
from harness import FLEETC
from lsp_client import LanguageServer

POOL = "pool a { site = east }\n"
SITE = "site east\n"


def codes(diagnostics):
    return [diagnostic["code"] for diagnostic in diagnostics]


def shown(server):
    """The codes that the editor shows, by file name."""
    server.settle()
    return {uri.rpartition("/")[2]: codes(found) for uri, found in server.diagnostics.items() if found}


def test_a_mistake_shows_while_it_is_typed_and_then_goes(server, repo):
    file = repo.write("main.fleet", "")
    text = "site east\npool a { site = eats }\n"
    [found] = server.open(file, text)
    assert (found["code"], found["severity"], found["source"]) == ("unknown-name", 1, "fleetc")
    assert found["message"] == "there is no site `eats`\nhelp: did you mean `east`?"
    assert covered(text, found["range"]) == "eats"
    assert server.edit(file, SITE + POOL) == []
    assert repo.read("main.fleet") == ""


def test_checks_run_too(server, repo):
    text = "pool a { max = 2, until = 2001-01-01 }\njob j { runs-on = a, parallel = 3 }\n"
    found = server.open(repo.path / "main.fleet", text)
    assert [(d["code"], d["severity"]) for d in found] == [("job-short", 1), ("overdue", 2)]


@pytest.mark.parametrize("start", ["", "\ufeff", "# é\r\n", "\ufeff#\n\t"])
def test_columns_count_utf16(server, repo, start):
    text = start + 'pool a { description = "é日本🚀🚀", site = "nö🚀" }\r\n'
    [found] = server.open(repo.path / "main.fleet", text)
    assert covered(text, found["range"]) == '"nö🚀"'


def test_a_mark_in_a_file_that_is_not_open_takes_no_column(server, repo):
    other = repo.write("a.fleet", "\ufeff" + POOL)
    server.open(repo.path / "main.fleet", "import a.fleet")
    server.settle()
    assert covered(POOL, server.diagnostics[other.as_uri()][0]["range"]) == "east"


def test_an_unsaved_buffer_counts_until_it_is_closed(server, repo):
    main = repo.write("main.fleet", "import sites.fleet\n" + POOL)
    sites = repo.write("sites.fleet", SITE)
    assert server.open(main, main.read_text()) == []
    server.open(sites, "site west\n")
    assert shown(server) == {"main.fleet": ["unknown-name"]}
    server.close(sites)
    assert shown(server) == {}


def test_a_buffer_that_was_never_saved_matches_an_import_pattern(server, repo):
    server.open(repo.path / "main.fleet", "import sites/*.fleet\n" + POOL)
    assert shown(server) == {"main.fleet": ["unknown-name"]}
    server.open(repo.path / "sites" / "new.fleet", SITE)
    assert shown(server) == {}


def test_findings_go_with_the_import_and_with_the_last_open_file(server, repo):
    repo.write("a.fleet", POOL)
    main = repo.path / "main.fleet"
    server.open(main, "import a.fleet")
    assert shown(server) == {"a.fleet": ["unknown-name"]}
    server.edit(main, "oops")
    assert shown(server) == {"main.fleet": ["syntax"]}
    server.close(main)
    assert shown(server) == {}


def test_a_related_place_may_lie_in_another_file(server, repo):
    other = repo.write("a.fleet", "\n" + SITE)
    [found] = server.open(repo.path / "main.fleet", "import a.fleet\n" + SITE)
    [related] = found["relatedInformation"]
    assert (related["message"], related["location"]["uri"]) == ("first declared here", other.as_uri())
    assert covered(other.read_text(), related["location"]["range"]) == "east"


@pytest.mark.parametrize(
    "files",
    [
        {"main.fleet": "import pools/*.fleet\n" + SITE},
        {"ci.fleet": "import pools/a.fleet\n" + SITE, "main.fleet": ""},
        {"prod/main.fleet": "import ../pools/a.fleet\n" + SITE},
        {"pools/all.fleet": "import a.fleet", "top.fleet": "import pools/all.fleet\n" + SITE},
        {"pools/main.fleet": "import a.fleet", "main.fleet": "import pools/main.fleet\n" + SITE},
    ],
    ids=["above", "other-name", "beside", "chain", "nested-mains"],
)
def test_a_file_opened_alone_finds_its_entry(server, repo, files):
    for name, text in files.items():
        repo.write(name, text)
    assert server.open(repo.write("pools/a.fleet", POOL), POOL) == []


def test_the_entry_is_found_without_git(server, tmp_path):
    (tmp_path / "ci.fleet").write_text("import pools/*.fleet\n" + SITE)
    assert server.open(tmp_path / "pools" / "a.fleet", POOL) == []


def test_a_file_stands_alone_while_nothing_imports_it(server, repo):
    main = repo.write("main.fleet", SITE)
    server.open(main, SITE)
    assert codes(server.open(repo.write("a.fleet", POOL), POOL)) == ["unknown-name"]
    server.edit(main, SITE + "import a.fleet")
    assert shown(server) == {}
    server.edit(main, SITE)
    assert shown(server) == {"a.fleet": ["unknown-name"]}


def test_two_fleets_show_a_shared_fault_once(server, repo):
    repo.write("shared.fleet", POOL)
    for name in ("prod", "test"):
        server.open(repo.path / name / "main.fleet", "import ../shared.fleet")
    assert shown(server) == {"shared.fleet": ["unknown-name"]}


def test_files_that_change_on_disk_are_read_again(repo):
    with LanguageServer(FLEETC, {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}) as server:
        request = server.wait_for(lambda message: message.get("method") == "client/registerCapability")
        assert request["params"]["registrations"][0]["registerOptions"] == {"watchers": [{"globPattern": "**/*.fleet"}]}
        assert codes(server.open(repo.write("a.fleet", POOL), POOL)) == ["unknown-name"]
        main = repo.write("main.fleet", SITE + "import a.fleet")
        server.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": main.as_uri(), "type": 1}]})
        assert shown(server) == {}


def test_a_file_keeps_the_address_that_the_editor_gave_it(server, repo, tmp_path):
    repo.write("é #1/main.fleet", "import a.fleet\n" + SITE)
    (tmp_path / "link").symlink_to(repo.path)
    uri = (tmp_path / "link").as_uri() + "/%c3%a9%20%231/a.fleet"
    assert server.open(uri, POOL) == []
    server.edit(uri, SITE)
    server.settle()
    assert {address for address, found in server.diagnostics.items() if found} == {(repo.path / "é #1/main.fleet").as_uri()}
    assert server.diagnostics[next(iter(set(server.diagnostics) - {uri}))][0]["relatedInformation"][0]["location"]["uri"] == uri


def test_an_entry_that_is_a_link_is_read_from_its_buffer(server, repo):
    repo.write("real.fleet", "")
    (repo.path / "main.fleet").symlink_to("real.fleet")
    assert codes(server.open(repo.path / "main.fleet", POOL)) == ["unknown-name"]


def test_a_buffer_without_a_file_is_checked(server):
    assert codes(server.open("untitled:Untitled-1", POOL)) == ["unknown-name"]
    assert server.edit("untitled:Untitled-1", SITE + POOL + "emit json { path = f.json }") == []


@pytest.mark.parametrize("uri", ["", "file:///", "file://host/a.fleet", "file:///a%00%zz%", "{repo}/", "{repo}/.git/a.fleet"])
def test_an_odd_address_does_not_harm_other_files(server, repo, uri):
    assert len(server.open(uri.format(repo=repo.path.as_uri()), POOL)) == 1
    assert codes(server.open("untitled:1", POOL)) == ["unknown-name"]


def test_a_flood_of_findings_is_cut_short(server, repo):
    assert len(server.open(repo.path / "main.fleet", "pool\n" * 1500)) == 1000


@pytest.mark.parametrize(
    "wrong, right",
    [
        ('pool a { description = "🚀", machin = aws.p5.48xlarge }', 'pool a { description = "🚀", machine = aws.p5.48xlarge }'),
        ('pool a { machine = "aws.p5.48xlarg" }', 'pool a { machine = "aws.p5.48xlarge" }'),
        ("let cpus = 1\nmachine m { cpus = ${cpu} }", "let cpus = 1\nmachine m { cpus = ${cpus} }"),
        ("machine m { memory = 512 GiB }", "machine m { memory = 512GiB }"),
        ("pool linux-big\njob j { runs-on = linux-bgi }", "pool linux-big\njob j { runs-on = linux-big }"),
        ("for n in [1, 2] { pool p${n} { os = linx } }", "for n in [1, 2] { pool p${n} { os = linux } }"),
    ],
)  # fmt: skip
def test_a_quick_fix_mends_the_mistake(server, repo, wrong, right):
    file = repo.path / "main.fleet"
    found = server.open(file, wrong)[0]
    [action] = server.ask("codeAction", file, range=found["range"], context={"diagnostics": [found]})
    [edit] = action["edit"]["changes"][file.as_uri()]
    assert (action["kind"], action["diagnostics"], edited(wrong, edit)) == ("quickfix", [found], right)
    start = {"line": 0, "character": 0}
    assert server.ask("codeAction", file, range={"start": start, "end": start}, context={"diagnostics": []}) == []
    assert server.ask("codeAction", file, range=found["range"], context={"diagnostics": [], "only": ["source"]}) == []
    assert server.edit(file, right) == []
