"""Runs the TextMate grammar in VS Code's engine. NODE_PATH must hold vscode-textmate and vscode-oniguruma."""

import json
import os
import subprocess

import pytest

from harness import ROOT

ROLES = {
    "comment.line.number-sign": "comment",
    "constant.character.escape": "escape",
    "constant.language": "constant",
    "constant.language.boolean": "flag",
    "constant.numeric": "number",
    "constant.numeric.range": "range",
    "entity.name.function": "module",
    "entity.name.type": "name",
    "invalid.illegal.escape": "invalid",
    "keyword.control.conditional": "keyword",
    "keyword.control.import": "keyword",
    "keyword.control.loop": "keyword",
    "keyword.operator": "operator",
    "keyword.operator.assignment": "operator",
    "keyword.other.let": "keyword",
    "keyword.other.module": "keyword",
    "keyword.other.use": "keyword",
    "punctuation.section.embedded": "delimiter",
    "storage.type": "kind",
    "string.quoted.double": "string",
    "string.quoted.single": "string",
    "string.unquoted": "word",
    "support.function": "function",
    "variable.other": "variable",
    "variable.other.property": "field",
    "variable.parameter": "parameter",
}


@pytest.fixture(scope="module")
def highlight(tool):
    """Gives `role(text)` for each token but `=`."""
    node = tool("node")
    if subprocess.run([node, "-e", "require('vscode-textmate')"], capture_output=True).returncode != 0:
        (pytest.fail if os.environ.get("FLEETC_REQUIRE_TOOLS") else pytest.skip)("vscode-textmate is not installed")

    def run(text):
        command = [node, ROOT / "tests/e2e/textmate_tokens.js", ROOT / "grammar/fleet.tmLanguage.json"]
        tokens = json.loads(subprocess.check_output(command, input=text, encoding="utf-8", timeout=60))
        tokens = [(text, scope) for text, scope in tokens if not scope.startswith("meta.")]
        return " ".join(f"{ROLES[scope.removesuffix('.fleet')]}({text})" for text, scope in tokens if text != "=")

    return run


@pytest.mark.parametrize(
    "text, roles",
    [
        ("import pools/*.fleet # all", "keyword(import) word(pools/*.fleet) comment(# all)"),
        ("let for = [1/8, 1.5TiB, 2_048, 2025-11-24]", "keyword(let) variable(for) number(1/8) number(1.5TiB) number(2_048) number(2025-11-24)"),
        ("read runs-on\namend gpu-* { price = 0.5 }", "kind(read) name(runs-on) kind(amend) name(gpu-*) field(price) number(0.5)"),
        ("repository acme/*\nassume vars.GPU {}", "kind(repository) name(acme/*) kind(assume) name(vars.GPU)"),
        ("external a external é", "kind(external) name(a) kind(external) name(é)"),
        ("drain n_[0-3,${x}] { pool = true }", "kind(drain) name(n_) range([) range(0-3,) variable(${x}) range(]) field(pool) flag(true)"),
        ("pool p {\n  labels = [4090_0, for # c\n  true-ish]\n}", "kind(pool) name(p) field(labels) word(4090_0) word(for) comment(# c) word(true-ish)"),
        ("machine m { devices = { a.com/efa = 16 } }", "kind(machine) name(m) field(devices) field(a.com/efa) number(16)"),
        (r'let s = "#\"${x}\n"', r'keyword(let) variable(s) string(") string(#) escape(\") variable(${x}) invalid(\n) string(")'),
        (
            "for a, b in ${xs}\n{\n  for c in [1] { site s${c} {} }\nsite t }\nsite u",
            "keyword(for) variable(a) variable(b) keyword(in) variable(${xs}) keyword(for) variable(c) keyword(in) number(1)"
            " kind(site) name(s) variable(${c}) kind(site) name(t) kind(site) name(u)",
        ),
        ("override p { labels += [a], tags+={ k = v } }", "kind(override) name(p) field(labels) operator(+=) word(a) field(tags) operator(+=) field(k) word(v)"),
        (
            "let x = a${floor(r.max-gpus / 2) - xs[0]}b",
            "keyword(let) variable(x) word(a) delimiter(${) function(floor) variable(r) field(max-gpus) operator(/) number(2)"
            " operator(-) variable(xs) number(0) delimiter(}) word(b)",
        ),
        (
            "let x = [${1..8}, ${0.5 * 64GiB}, ${null}]",
            "keyword(let) variable(x) delimiter(${) number(1) operator(..) number(8) delimiter(})"
            " delimiter(${) number(0.5) operator(*) number(64GiB) delimiter(}) delimiter(${) constant(null) delimiter(})",
        ),
        (
            """let x = "${!a ? '}"#' : 'it''s'}" # c""",
            """keyword(let) variable(x) string(") delimiter(${) operator(!) variable(a) operator(?) string('}"#') operator(:)"""
            """ string('it''s') delimiter(}) string(") comment(# c)""",
        ),
        (
            "if ${a <= 1} { site s } else if true {\n  let b = 2\n} else { site t }\nsite if",
            "keyword(if) delimiter(${) variable(a) operator(<=) number(1) delimiter(}) kind(site) name(s) keyword(else if) flag(true)"
            " keyword(let) variable(b) number(2) keyword(else) kind(site) name(t) kind(site) name(if)",
        ),
        (
            "module m(a, r = { k = v }, # c\n  b = 16) { site s }\nmodule n(c = d) {}\nuse m { a = 1 }",
            "keyword(module) module(m) parameter(a) parameter(r) field(k) word(v) comment(# c) parameter(b) number(16) kind(site) name(s)"
            " keyword(module) module(n) parameter(c) word(d) keyword(use) module(m) field(a) number(1)",
        ),
    ],
)  # fmt: skip
def test_tokens_get_their_roles(highlight, text, roles):
    assert highlight(text) == roles


@pytest.mark.parametrize("unfinished", ['let s = "open', "pool p { labels = [a }", "pool n[1-", "for x in", "pool a${", "let x ="])
def test_a_half_typed_line_spares_the_next(highlight, unfinished):
    assert highlight(f"{unfinished}\nsite s").endswith("kind(site) name(s)")


@pytest.mark.parametrize("unfinished", ["if", "if ${a &&", "if true {} else", "module m", "module m(a,", "use", "let x = ${f('a"])
def test_an_incomplete_construct_does_not_affect_the_next_line(highlight, unfinished):
    assert highlight(f"{unfinished}\nsite s").endswith("kind(site) name(s)")


def test_every_fleet_file_ends_at_the_top_level(highlight):
    files = [path for folder in ("examples", "stdlib") for path in (ROOT / folder).rglob("*.fleet")]
    roles = highlight("".join(path.read_text(encoding="utf-8") + "import next\n" for path in files))
    assert roles.count("keyword(import) word(next)") == len(files) > 0
    assert "invalid(" not in roles
