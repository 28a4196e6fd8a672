"""What the language server's tests share: an editor's view of text, in UTF-16 columns."""

import os

import pytest

from harness import FLEETC
from lsp_client import LanguageServer

CAPABILITIES = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}


@pytest.fixture
def server(tmp_path):
    with LanguageServer(FLEETC, CAPABILITIES, env={**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}) as running:
        yield running


def position_of(text, index):
    before = text[:index]
    return {"line": before.count("\n"), "character": len(before.rpartition("\n")[2].encode("utf-16-le")) // 2}


def index_of(text, position):
    lines = text.split("\n")
    start = sum(len(line) + 1 for line in lines[: position["line"]])
    line = lines[position["line"]].encode("utf-16-le")
    assert 2 * position["character"] <= len(line)
    return start + len(line[: 2 * position["character"]].decode("utf-16-le"))


def covered(text, span):
    return text[index_of(text, span["start"]) : index_of(text, span["end"])]


def edited(text, edit):
    span = edit["range"]
    return text[: index_of(text, span["start"])] + edit["newText"] + text[index_of(text, span["end"]) :]


def ask_at_bar(server, file, feature, marked, **params):
    """Opens the text without its `|`, and asks about the place where that stood. Returns the text and the answer."""
    text = marked.replace("|", "", 1)
    server.open(file, text)
    return text, server.ask(feature, file, position=position_of(text, marked.index("|")), **params)
