"""Completion at the `|` of half-typed files."""

import pytest

from editing import ask_at_bar, edited, server  # noqa: F401

OTHER = """let region = us
machine own { cpus = 4, description = "*ours*" }
site east
pool gpu { nodes = [g_[0-3], spare], labels = [cluster:a, "big gpu"], os = linux, group = team }
external vendor
external vendor-*
job nightly { runs-on = cluster:a }
"""


@pytest.fixture
def complete(server, repo):
    """The text, and the items by their labels."""
    repo.write("other.fleet", OTHER)
    repo.write("main.fleet", "import other.fleet\nimport typed.fleet")

    def ask(marked, **params):
        text, answer = ask_at_bar(server, repo.path / "typed.fleet", "completion", marked, **params)
        items = {item["label"]: item for item in answer["items"]}
        assert len(items) == len(answer["items"])
        return text, items

    return ask


@pytest.mark.parametrize(
    "marked, offered",
    [
        ("emit |", "actionlint inferencemax torchx json arc"),
        ("pool p { os = | }", "linux windows macos"),
        ("pool p {\n  os = li|", "linux windows macos"),
        ("pool p {\n  slots =|\n  max = 1\n}", "true false"),
        ("pool broken { max = \npool p { site = |", "east"),
        ("pool p { like = |", "gpu"),
        ("pool p { labels = [cluster:a, ne|] }", "big gpu"),
        ("pool p { labels = [\n  # first\n  clu|\n]}", "cluster:a big gpu"),
        ("job j { runs-on = [|", "cluster:a big gpu vendor self-hosted linux"),
        ("job j { runs-on = [vendor, linu|] }", "cluster:a big gpu self-hosted linux"),
        ("job j { group = |", "team"),
        ("quota q { pools = [|] }", "gpu"),
        ("for x in [1] { peak k { jobs = |", "nightly"),
        ("drain |", "g_[0-3] spare gpu east"),
        ("amend |", "gpu"),
        ("pool p { unknown = [max, |", "labels group repositories cpus memory gpus"),
        ("label l { nodes = | }", "g_[0-3] spare"),
        ("site s { | }", "cloud region description"),
        ("site s {\n  |\n  description = x\n}", "cloud region"),
        ("emit json { path = a, |", "pools description"),
        ("for a, b in [[1, 2]] { site s${|", "a b region"),
        ("for a in [1] { site s }\nlet own = \"${|", "region own"),
        ("pool p { nodes = | }", ""),
        ("pool |", ""),
        ("nonsense n { | }", ""),
        ("pool p { # os = |", ""),
        ('pool p { description = "os = |', ""),
        ("machine m { devices = { | } }", ""),
    ],
)  # fmt: skip
def test_offers_exactly(complete, marked, offered):
    assert " ".join(complete(marked)[1]) == offered


@pytest.mark.parametrize(
    "marked, offered, withheld",
    [
        ("|", {"pool", "emit", "import", "let", "for"}, {"max"}),
        ("pool p {}\npo|\npool q", {"pool"}, {"max"}),
        ("for x in [1] {\n  |", {"pool", "for", "let"}, {"import"}),
        ("pool p {\n  max = 1\n|", {"machine", "os"}, {"max", "pool", "runs-on"}),
        ("pool p { machine = aws.|", {"own", "aws.p5.48xlarge"}, {"gpu", "h100"}),
        ("machine m { accelerator = |", {"h100", "mi355x"}, {"own"}),
        ("emit torchx { machines = [own, |] }", {"aws.p5.48xlarge"}, {"own"}),
        ("allow |", {"job-short"}, {"syntax"}),
    ],
)
def test_offers_among_others(complete, marked, offered, withheld):
    assert set(complete(marked)[1]) & (offered | withheld) == offered


@pytest.mark.parametrize(
    "marked, choice, result",
    [
        ('pool p { description = "é🚀", ma| }', "max", 'pool p { description = "é🚀", max =  }'),
        ("pool p { ma| = 1 }", "max", "pool p { max = 1 }"),
        ("\ufeffpool p { machine = aws.p5.|\r\n}", "aws.p5.48xlarge", "\ufeffpool p { machine = aws.p5.48xlarge\r\n}"),
        ("job j { runs-on = [bi|] }", "big gpu", 'job j { runs-on = ["big gpu"] }'),
        ('job j { runs-on = ["bi|"] }', "big gpu", 'job j { runs-on = ["big gpu"] }'),
        ('job j { runs-on = ["bi|\n]}', "big gpu", 'job j { runs-on = ["big gpu"\n]}'),
        ("site a-${re|", "region", "site a-${region}"),
        ("site a-${|}-b", "region", "site a-${region}-b"),
    ],
)
def test_accepting_an_item_writes_valid_source(complete, marked, choice, result):
    text, items = complete(marked)
    assert edited(text, items[choice]["textEdit"]) == result


def test_typing_a_brace_offers_only_variables(complete):
    context = {"triggerKind": 2, "triggerCharacter": "{"}
    assert list(complete("site s${|", context=context)[1]) == ["region"]
    assert list(complete("site s {|", context=context)[1]) == []


def test_items_say_what_they_are(complete):
    machines = complete("pool p { machine = | }")[1]
    assert "192 CPUs" in machines["aws.p5.48xlarge"]["detail"] and "8 x h100" in machines["aws.p5.48xlarge"]["detail"]
    assert machines["own"]["documentation"]["value"] == r"\*ours\*"
    assert complete("drain d { | }")[1]["reason"]["detail"] == "text, required"
    assert complete("site ${|")[1]["region"]["detail"] == "let region = us"
