"""Completion, definitions, hover and symbols for expressions, records and modules. `|` marks the cursor."""

# ruff: noqa: F811
import pytest

from editing import ask_at_bar, covered, edited, position_of, server  # noqa: F401
from harness import ROOT

SHARED = """let clouds = {
  aws = { regions = [east, west], machines = { h100 = aws.p5.48xlarge } }
  gcp = { regions = [central], machines = { l4 = gcp.g2-standard-96 }, project = ci }
}
module slices(machine, budget = 16) {
  pool sliced { machine = ${machine}, max = ${budget} }
}
pool cpu { os = linux, max = 4, tags = { team = ml } }
"""


@pytest.fixture
def send_request(server, repo):
    """Returns a function that gives the text of edited.fleet and the response to a request at its `|`."""
    repo.write("shared.fleet", SHARED)
    repo.write("main.fleet", "import shared.fleet\nimport edited.fleet")
    return lambda feature, marked: ask_at_bar(server, repo.path / "edited.fleet", feature, marked)


@pytest.mark.parametrize(
    "marked, expected",
    [
        ("site ${clouds.|", "aws gcp"),
        ("site ${clouds.gcp.ma|}", "machines project regions"),
        ('site s { description = "in ${clouds.aws.|', "machines regions"),
        ("site ${1 + length(clouds['aws'].machines.|", "h100"),
        ("site ${(true ? clouds.aws : clouds.gcp).|", "machines regions"),
        ("for name, offer in ${clouds} {\n  site ${offer.machines.|\n}", "h100 l4"),
        ("for name, offer in ${clouds} {\n  for region in ${offer.|", "machines project regions"),
        ("for name, offer in ${clouds} {\n  if false { let a = ${offer.|} }\n}", "machines project regions"),
        ("module m(shape) {\n  pool p { max = ${shape.| }\n}\nuse m { shape = { gpus = 1 } }", "gpus"),
        ("module unused() { site ${clouds.|} }", "aws gcp"),
        ("let r = { a = 1, b.c = 2 }\nlet s = ${r.|", "a"),
        ("site ${clouds.aws.regions.|", ""),
        ("site ${missing.|", ""),
        ("site ${0.|", ""),
        ("site ${.|", ""),
        ("site ${clouds['a|", ""),
        ("# ${clouds.|", ""),
        ('site s { description = "\\${clouds.|', ""),
        ("module m(a, b = 1) {\n  let c = 2\n  site ${|\n  let d = 3\n}", "a b c d clouds"),
        ("if true { let a = 1 } else { let b = 1\n site ${|} }", "b clouds"),
        ("for a in [1] { let b = 1 }\nfor c in ${|} {}", "clouds"),
        ("use |", "slices"),
        ("for a in [1] { use sl| {} }", "slices"),
        ("use slices { |", "machine budget"),
        ("use slices {\n  machine = m\n  |\n}", "budget"),
        ("use missing { | }", ""),
        ("override |", "cpu"),
        ("if true { pool p { os = | } }", "linux windows macos"),
        ("assert a { require = ${|", "pool clouds"),
        ("assert a { require = ${pool.tags.|", "team"),
    ],
)
def test_completion_labels(send_request, marked, expected):
    assert [item["label"] for item in send_request("completion", marked)[1]["items"]] == expected.split()


@pytest.mark.parametrize(
    "marked, included, excluded",
    [
        ("for n in [1] { site ${1..|", {"n", "clouds", "floor", "null"}, {"pool", "aws"}),
        ("assert a { require = ${pool.| }", {"name", "cpus", "gpus", "memory", "tags", "market", "os"}, {"clouds"}),
        ("|", {"module", "use", "if", "override", "assert"}, set()),
        ("module m() {\n  |\n}", {"let", "use", "if", "pool"}, {"module", "import"}),
    ],
)
def test_completion_includes_and_excludes(send_request, marked, included, excluded):
    labels = {item["label"] for item in send_request("completion", marked)[1]["items"]}
    assert labels & (included | excluded) == included


@pytest.mark.parametrize(
    "marked, label, expected_text, expected_detail",
    [
        ("site ${clouds.gcp.pr|}", "project", "site ${clouds.gcp.project}", "ci"),
        ("pool p { max = ${2 * fl| }", "floor", "pool p { max = ${2 * floor }", "floor(number)"),
        ("let n = 1\npool p { max = ${| }", "n", "let n = 1\npool p { max = ${n} }", "let n = 1"),
        ("use slices { b| }", "budget", "use slices { budget =  }", "budget = 16"),
        ("use slices { m| = a }", "machine", "use slices { machine = a }", "required"),
        ("use s|", "slices", "use slices", "module slices(machine, budget = 16)"),
        ("amend cpu { lab| += [a] }", "labels", "amend cpu { labels += [a] }", "list of labels"),
    ],
)
def test_completion_edit_and_detail(send_request, marked, label, expected_text, expected_detail):
    text, response = send_request("completion", marked)
    [item] = [item for item in response["items"] if item["label"] == label]
    assert (edited(text, item["textEdit"]), item["detail"]) == (expected_text, expected_detail)


@pytest.mark.parametrize(
    "marked, expected",
    [
        ("site ${clo|uds.gcp.project}", ["shared:1 clouds"]),
        ("site ${clouds.gcp.pro|ject}", ["shared:3 project"]),
        ("for k, offer in ${clouds} { site ${offer.reg|ions[0]} }", ["shared:2 regions", "shared:3 regions"]),
        ("if true {\n  let a = 1\n  site s${1 + |a}\n}", ["edited:2 a"]),
        ("use sli|ces { machine = aws.p5.48xlarge }", ["shared:5 slices"]),
        ("use slices { machine = aws.p5.48xlarge, bud|get = 1 }", ["shared:5 budget"]),
        ("module unused(a) {\n  site ${a|}\n}", ["edited:1 a"]),
        ("if false { use slices { mach|ine = m } }", ["shared:5 machine"]),
        ("use sli|ces { machine = ", ["shared:5 slices"]),
        ("site ${clo|uds. + }", ["shared:1 clouds"]),
        ("for a in [1] { use m }\nmodule m() { site ${|a} }", []),
    ],
)
def test_definition(send_request, marked, expected):
    text, locations = send_request("definition", marked)
    actual = []
    for location in locations:
        name, source = ("shared", SHARED) if location["uri"].endswith("shared.fleet") else ("edited", text)
        actual.append(f"{name}:{location['range']['start']['line'] + 1} {covered(source, location['range'])}")
    assert actual == expected


@pytest.mark.parametrize(
    "marked, expected",
    [
        ("for n in [1, 2, 2, 8] { let a = ${16 |/ n} }", ["Values of `${16 / n}`: `16`, `8`, `2`"]),
        ("for n in [2] { let a = ${16 / |n} }", ["Value of `${16 / n}`: `8`", "`for n in [2]`"]),
        (
            "let a = ${clouds.aws.reg|ions}",
            ["Value of `${clouds.aws.regions}`: `[east, west]`", "`regions = [east, west]`"],
        ),
        ("module unused(a = 1) { site ${|a} }", ["`module unused(a = 1)`"]),
        ("use sli|ces { machine = aws.p5.48xlarge }", ["`module slices(machine, budget = 16)`"]),
        (
            "for n in ${1..99} { let a = ${n |* 1} }",
            ["Values of `${n * 1}`: " + ", ".join(f"`{n}`" for n in range(1, 17)) + " and more"],
        ),
    ],
)
def test_hover(send_request, marked, expected):
    assert send_request("hover", marked)[1]["contents"]["value"].split("\n\n") == expected


def test_symbols_include_modules_and_every_branch(server):
    def format_symbols(symbols):
        return [(f"{s['detail']} {s['name']}", *format_symbols(s.get("children", []))) for s in symbols]

    server.open(
        "untitled:1", "module m(a) {\n  if ${a} { site s } else if true { let b = 1 } else { use n }\n}\nuse m {"
    )
    assert format_symbols(server.ask("documentSymbol", "untitled:1")) == [
        ("module m", ("if ${a}", ("site s",), ("let b",), ("use n",))),
        ("use m",),
    ]


def test_every_prefix_of_a_fleet_gets_responses(server):
    """The client raises an exception on an error response, and if the server exits."""
    source = (ROOT / "tests/fuzz/seeds/lsp/member-completion").read_text() + "b == 1} { use m } else {} }"
    for length in range(1, len(source) + 1):
        text = source[:length]
        server.open("untitled:1", text)
        assert "items" in server.ask("completion", "untitled:1", position=position_of(text, length))
        assert all(symbol["name"].strip() for symbol in server.ask("documentSymbol", "untitled:1"))
        for feature in ("hover", "definition", "references"):
            server.ask(feature, "untitled:1", position=position_of(text, length - 1))
