"""Definitions, references, symbols and formatting."""

from pathlib import Path
from urllib.parse import unquote

import pytest

from editing import ask_at_bar, covered, edited, server  # noqa: F401
from harness import FLEETC
from lsp_client import LanguageServer

OTHER = """let size = 16
machine m16 { cpus = 16 }
pool a { nodes = a_[0-3], labels = shared }
pool ab { labels = [shared, declared] }
label declared
"""


@pytest.fixture
def places(server, repo):
    """Asks at the `|`, and gives each place in the answer as `file:line text`."""
    repo.write("other.fleet", OTHER)
    main = repo.path / "main.fleet"

    def ask(feature, marked, **params):
        text, locations = ask_at_bar(server, main, feature, marked + "\nimport other.fleet", **params)
        main.write_text(text, encoding="utf-8")
        files = [Path(unquote(location["uri"].removeprefix("file://"))) for location in locations]
        return [
            f"{file.stem}:{location['range']['start']['line'] + 1} {covered(file.read_text(encoding='utf-8'), location['range'])}"
            for file, location in zip(files, locations)
        ]

    return ask


@pytest.mark.parametrize(
    "marked, definitions",
    [
        ('pool p { description = "🚀", machine = |m16 }', ["other:2 m16"]),
        ("pool p { machine = m16| }", ["other:2 m16"]),
        ("pool p { machine = |m${size} }", ["other:2 m16"]),
        ("pool p { machine = m${si|ze} }", ["other:1 size"]),
        ("for n in [1, 2] { site s${|n} }", ["main:1 n"]),
        ("quota q { pools = a|*, hosts = 9 }", ["other:3 a", "other:4 ab"]),
        ("job j { runs-on = sh|ared }", ["other:3 shared"]),
        ("job j { runs-on = decl|ared }", ["other:5 declared"]),
        ("drain a|_2 { reason = x }", ["other:3 a_[0-3]"]),
        ("import oth|er.fleet", ["other:1 "]),
        ("pool p { machine = m1|6, max = ", ["other:2 m16"]),
        ("pool p { mach|ine = m16 }", []),
    ],
)
def test_definition(places, marked, definitions):
    assert places("definition", marked) == definitions


def test_a_library_machine_is_defined_in_a_read_only_copy(places, server, tmp_path):
    [place] = places("definition", "pool p { machine = aws.p5.|48xlarge }")
    assert place.endswith(" aws.p5.48xlarge")
    [copy] = (tmp_path / "cache").rglob("*.fleet")
    assert copy.stat().st_mode & 0o222 == 0
    assert server.open(copy, copy.read_text(encoding="utf-8")) == []
    copy.chmod(0o644)
    copy.write_text("changed")
    assert places("definition", "pool p { machine = aws.p5.|48xlarge }") == [place]


def test_without_a_cache_folder_the_library_has_no_places(repo):
    with LanguageServer(FLEETC, env={}) as server:
        assert ask_at_bar(server, repo.path / "main.fleet", "definition", "pool p { machine = aws.p5.|48xlarge }")[1] == []


def test_references(places):
    marked = "job j { runs-on = decl|ared }"
    uses = ["main:1 declared", "other:4 declared"]
    assert places("references", marked, context={"includeDeclaration": False}) == uses
    assert places("references", marked, context={"includeDeclaration": True}) == [*uses, "other:5 declared"]


OUTLINED = 'let x = "🚀" import a.fleet\nfor a, b in [] {\n  pool p${a} { max = \n}}\nsite\nemit json {'


def test_symbols_nest_and_survive_errors(server):
    server.open("untitled:1", OUTLINED)
    symbols = server.ask("documentSymbol", "untitled:1")
    assert [f"{s['detail']} {s['name']}" for s in symbols] == ["let x", "import a.fleet", "for a, b", "emit json"]
    assert all(covered(OUTLINED, symbol["selectionRange"]) == symbol["name"] for symbol in symbols)
    assert [covered(OUTLINED, child["range"]) for child in symbols[2]["children"]] == ["pool p${a} { max = \n}"]


def test_symbols_are_flat_for_a_client_that_cannot_nest_them():
    with LanguageServer(FLEETC) as server:
        server.open("untitled:1", OUTLINED)
        symbols = server.ask("documentSymbol", "untitled:1")
    assert [symbol["name"] for symbol in symbols] == ["x", "a.fleet", "a, b", "p${a}", "json"]
    assert covered(OUTLINED, symbols[1]["location"]["range"]) == "import a.fleet"


@pytest.mark.parametrize(
    "text, replaced",
    [
        ("site a\nsite   b  # é🚀\nsite c\n", "site   b  # é🚀\n"),
        ("\ufeffsite a{\r\ncloud=x}\r\nsite b\r\n", "site a{\r\ncloud=x}\r\n"),
        ("site a\r\nsite b\nsite c\r\n", "site b\n"),
        ("site a\n\n\n\n", "\n\n\n"),
        ("# 🚀", "# 🚀"),
    ],
)
def test_formatting_does_what_fmt_does(server, repo, text, replaced):
    file = repo.write("main.fleet", text)
    server.open(file, text)
    [edit] = server.ask("formatting", file, options={"tabSize": 8, "insertSpaces": False})
    repo.run("fmt")
    assert (edited(text, edit), covered(text, edit["range"])) == (repo.read("main.fleet"), replaced)


@pytest.mark.parametrize("text", ["site a\n", "site   a {"])
def test_formatting_leaves_tidy_and_broken_text_alone(server, text):
    server.open("untitled:1", text)
    assert server.ask("formatting", "untitled:1") == []
