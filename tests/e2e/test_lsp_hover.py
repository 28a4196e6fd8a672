"""Hover at the `|`: help from the schema, and hardware and capacity from the compiled fleet."""

import pytest

from editing import ask_at_bar, covered, server  # noqa: F401

OTHER = """let sizes = [
  1  # one
  { a = "b" }
]
machine big { arch = x64, cpus = 64, usable-memory = 512GiB, accelerator = h100, gpus = 8, description = "<b>ours</b>" }
site east { cloud = aws }
pool named { machine = big, site = east, os = linux, nodes = n_[0-5], labels = [gpu, own] }
drain n_[0-3] { reason = "being *validated*", until = 2999-01-01 }
pool one { machine = big, slice = 1/8, max = 16, labels = [gpu, slices] }
pool four { machine = big, slice = 1/2, max = 4, labels = [slices] }
quota hosts { pools = [one, four], hosts = 2, overcommit = true }
pool unknown
external vendor-* { description = rented }
job nightly { runs-on = own, parallel = 2 }
"""


@pytest.fixture
def hover(server, repo):
    """The text that the answer is about, then its lines."""
    repo.write("other.fleet", OTHER)

    def ask(marked):
        text, answer = ask_at_bar(server, repo.path / "main.fleet", "hover", marked + "\nimport other.fleet")
        return answer and [covered(text, answer["range"]), *filter(None, answer["contents"]["value"].splitlines())]

    return ask


def test_a_label_shows_its_capacity_hardware_and_drains(hover):
    assert hover('job j { description = "é🚀", runs-on = [g|pu] }') == [
        "gpu",
        "**label** `gpu`",
        "- In service: up to 18 runners, 32 GPUs",
        "- Pool `named`: linux x64: 64 CPUs, 512 GiB, 8 x h100",
        "- Pool `one`: x64: 8 CPUs, 64 GiB, 1 x h100",
        r"- Drained `n_[0-3]`: being \*validated\*, until 2999-01-01",
    ]


@pytest.mark.parametrize(
    "marked, about, line",
    [
        ("po|ol p", "pool", "A set of identical runners"),
        ("emit j|son { path = a.json }", "json", "Writes the resolved fleet for other tools"),
        ("|emit", "emit", "- `emit json`: Writes the resolved fleet for other tools"),
        ("f|or x in [] {}", "for", "Repeats declarations"),
        ("pool p { sl|ice = 1 }", "slice", "**slice**: fraction"),
        ("pool p { os = l|inux }", "linux", "`linux`, `windows` or `macos`"),
        ("allow runner-|offline {}", "runner-offline", "offline"),
        ("pool p { machine = b|ig }", "big", r"\<b\>ours\</b\>"),
        ("pool p { machine = aws.p5.|48xlarge, max = 3 }", "aws.p5.48xlarge", "- In service: up to 3 runners, 24 GPUs"),
        ("machine m { like = aws.p5.|48xlarge }", "aws.p5.48xlarge", "192 CPUs"),
        ("machine m { accelerator = h1|00, gpus = 1 }", "h100", "nvidia, 80GB, sm_90"),
        ("pool p { site = ea|st, max = 0 }", "east", "- In service: 2 runners, 16 GPUs"),
        ("pool p { like = nam|ed }", "named", "- Labels: `gpu`, `own`, `self-hosted`, `linux` and `x64`"),
        ("pool p { like = unk|nown }", "unknown", "- Each runner: hardware unknown"),
        ("job j { runs-on = unk|nown }", "unknown", "unknown number of runners"),
        ("job j { runs-on = sli|ces }", "slices", "quota `hosts`"),
        ("job j { runs-on = O|WN }", "OWN", "- In service: 2 runners, 16 GPUs"),
        ("job j { runs-on = li|nux }", "linux", "- Possible matches (some values are unknown): pools `one`, `four` and `unknown`"),
        ("job j { runs-on = vendor|-xl }", "vendor-xl", "- Served outside this fleet: external `vendor-*`"),
        ("job j { runs-on = ubuntu|-latest }", "ubuntu-latest", "GitHub-hosted"),
        ("job |j { runs-on = [gpu, own] }", "j", "- In service: 2 runners, 16 GPUs"),
        ("job |j { runs-on = unknown, gpus = 1 }", "j", "*not-checked*"),
        ("peak |k { jobs = night* }", "k", "- Job `nightly`: runs on own, 2 at once"),
        ("quota |q { pools = named, gpus = 50 }", "q", "- Charged: 48 of 50 GPUs"),
        ("node n_|[3-4]", "n_[3-4]", "- Drained `n_3`: being"),
        ("for n in [1, 2] { pool |p${n} { max = ${n} } }", "p${n}", "**pool** `p2`"),
        ("for n in [1, 2, 3, 4, 5] { site |s${n} }", "s${n}", "**5 sites**: `s1`, `s2`, `s3`, `s4` and `s5`"),
        ("for n in [1, 2] { site s${|n} }", "${n}", "`for n in [1, 2]`"),
        ("let x = ${si|zes}", "${sizes}", '`let sizes = [1, { a = "b" }]`'),
        ("import o|*.fleet", "o*.fleet", "**1 file**: `other.fleet`"),
        ("pool p { like = nam|ed, nodes = x, max = }", "named", "may be wrong until the errors are fixed"),
    ],
)
def test_hover_says(hover, marked, about, line):
    covered_text, *lines = hover(marked)
    assert covered_text == about
    assert any(line in shown for shown in lines), lines


@pytest.mark.parametrize("marked", ["site a |{}", "# po|ol", "non|sense x", "job j { runs-on = nob|ody }", "drain no|ne"])
def test_nothing_to_say(hover, marked):
    assert hover(marked) is None


def test_long_answers_are_cut_short(hover):
    lines = hover("".join(f"pool p{i} {{ labels = many, max = 1 }}\n" for i in range(30)) + "label ma|ny")
    assert (lines[2], lines[11]) == ("- In service: up to 30 runners", "- and 22 more pools")


def test_fallback_machines_market_tags_and_requirements(hover):
    lines = hover("pool c|pu { machine = [aws.m7i.large, aws.c7i.large], market = spot, tags = { team = ml } }")
    assert {"- Market: spot", "- Tags: team = ml"} <= set(lines)
    assert "aws.m7i.large or aws.c7i.large: 2 CPUs, 3.8 GiB" in lines[2]
    assert "- Needs: vendor nvidia and 9GiB disk" in hover("job |j { runs-on = own, vendor = nvidia, disk = 9GiB }")
