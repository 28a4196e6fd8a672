"""`fleetc diff`: what it says, how it reads git, and its laws on random fleets."""

import html
import json
import os
import random
import re
import shutil
import subprocess

import pytest

from history import History, history_fixture  # noqa: F401

NODE = "machine node { accelerator = mi355x, gpus = 8, cpus = 128, usable-memory = 3_095_781MiB }\n"
FOUR = NODE + "pool mi355x { machine = node, nodes = amd_[0-3] }\n"
SWAPPED = FOUR.replace("0-3", "0-5") + 'drain amd_[0-3] { reason = "being validated" }\n'


def diff(repo, old, new, *arguments, expect=0):
    repo.write("old.fleet", old)
    repo.write("new.fleet", new)
    return repo.run("diff", "old.fleet", "new.fleet", *arguments, expect=expect).stdout


def changes(repo, old, new):
    return json.loads(diff(repo, old, new, "--format", "json", expect=None))


def figures(found):
    side = lambda supply: supply and (supply["runners"], supply["gpus"])
    return {label["name"]: (side(label["before"]), side(label["after"])) for label in found["labels"]}


def against(repo, *arguments, **options):
    return json.loads(repo.run("diff", *arguments, "--format", "json", **options).stdout)


def test_a_swap_reads_at_a_glance(repo):
    text = diff(repo, FOUR, SWAPPED)
    assert "  - mi355x: 4 -> 2 runners, 32 -> 16 GPUs\n" in text
    assert "drained amd_[0-3]: being validated\n" in text and "added amd_[4-5] to mi355x\n" in text
    assert "until it is stopped or unlabelled on GitHub" in text
    back = diff(repo, SWAPPED, FOUR)
    assert "returned amd_[0-3]" in back and "removed amd_[4-5]" in back and "GitHub" not in back


def test_what_is_unknown_is_not_counted(repo):
    old = NODE + "pool a { machine = node, max = 2, labels = [a, all] }\npool s { machine = node, nodes = s_0, slots = true }\n"
    new = old.replace("s_0", "s_[0-1]") + "pool b { max = 3, labels = [all] }\npool c { machine = node, labels = [a] }\n"
    assert figures(changes(repo, old, new)) == {
        "a": ((2, 16), (None, None)),
        "all": ((2, 16), (5, None)),
        "s": ((1, None), (2, None)),
    }
    assert "all: 2 -> 5 runners, 16 -> ? GPUs" in diff(repo, old, new)


def test_what_a_quota_shares_is_not_added_up(repo):
    pools = NODE + "quota q { gpus = 48, overcommit = true }\npool a { machine = node, labels = any, max = 3 }\n"
    fleet = pools + "pool b { machine = node, labels = any, max = %d }"
    assert figures(changes(repo, fleet % 3, fleet % 4)) == {"any": ((6, 48), (None, None))}
    assert "any: ? runners (its pools share a quota; by pool: 4 and 3 -> 5 and 3)" in diff(repo, fleet % 4, fleet % 5)


def test_quota_headroom(repo):
    fleet = NODE + "quota q { gpus = 64 }\npool a { machine = node, max = %d }"
    assert "q: 32 -> 8 GPUs left (limit 64)" in diff(repo, fleet % 4, fleet % 7)
    assert "q: 32 -> -8 GPUs left (limit 64)" in diff(repo, fleet % 4, fleet % 9, expect=None)


def test_a_removed_label_is_flagged_unless_others_serve_it(repo):
    assert figures(changes(repo, FOUR, "")) == {"mi355x": ((4, 32), None)}
    assert "Open branches may still ask" in diff(repo, FOUR, "")
    moved = diff(repo, FOUR, "external mi*")
    assert "now external" in moved and "Open branches" not in moved
    assert changes(repo, "pool gpu { max = 2 }", "pool GPU { max = 2 }")["labels"] == []
    assert "mi*: removed, external" in diff(repo, "external mi*", "")


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        (FOUR, FOUR.replace("781MiB", "780MiB"), "now: 128 CPUs, 3_095_780MiB, 8 x mi355x"),
        (FOUR, FOUR + "pool b { nodes = b_0, labels = mi355x }", "now also: unknown machine"),
        (FOUR, FOUR.replace("nodes", "group = ci, nodes"), "group ci"),
        ("pool a { nodes = n_0, labels = [] }", "pool a { nodes = n_0, labels = [], os = linux }", "nodes n_0"),
        (FOUR + "label x { nodes = amd_[0-1] }", FOUR + "label x { nodes = amd_[1-2] }", "relabelled amd_2: now with x"),
        ("pool a { nodes = n_[0-1] }", "pool a { nodes = n_[00-01] }", "removed n_[0-1] from a"),
        (SWAPPED, SWAPPED.replace("being validated", "sold"), "still drained amd_[0-3]: sold (was: being validated)"),
        ("pool a { max = 1 }", "pool a { max = 1 }\ndrain a { pool = true, reason = cost }", "drained pool a: cost"),
        ("emit torchx { path = r.py }", "emit torchx { path = r.py, machines = aws.p5.48xlarge }", "added aws_p5.48xlarge: 192 CPUs"),
        (FOUR + "job j { runs-on = mi355x, parallel = 4 }", FOUR + "job j { runs-on = mi355x }", "now: 1 at once on [mi355x]"),
        ("repository a/b", "repository a/b { refs = main }", "now: at [main]"),
        ("assume vars.X { values = [a, b] }", "assume vars.X { values = a }", "was: [a, b]"),
        ("external a", "external a { kind = group }", "a runner group"),
        (FOUR + "emit inferencemax { path = m.yaml }", FOUR + "emit inferencemax { path = m.yaml, except = mi* }", "leaving out"),
    ],
)
def test_changes_that_the_counts_hide(repo, old, new, says):
    assert says in diff(repo, old, new)


def test_findings_introduced_and_fixed(repo):
    a, b = "job a { runs-on = x }\n", "job b { runs-on = y }\n"
    found = changes(repo, a + b, "\n\n" + b + "job c { runs-on = y }\n")
    assert [(d["subject"], d["line"]) for d in found["findings_introduced"]] == [("y", 4)]
    assert [d["subject"] for d in found["findings_fixed"]] == ["x"]
    diff(repo, a, a + b, expect=1)
    assert diff(repo, a, "# moved\n" + a) == "no change\n"
    assert "added allow label-unknown x: soon" in diff(repo, a, a + "allow label-unknown { subjects = x, reason = soon }")
    warned = FOUR + "drain amd_[0-3] { reason = repair }"
    diff(repo, FOUR, warned)
    diff(repo, FOUR, warned, "--strict", expect=1)


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_imports_and_links_are_read_at_the_revision(tmp_path, tool, object_format):
    tool("git")
    repo = History(tmp_path / "a b", f"--object-format={object_format}")
    repo.write("infra/real é/a.fleet", FOUR)
    (repo.path / "infra/pools").symlink_to("real é")
    repo.commit({"infra/main.fleet": "import pools/*.fleet", "infra/real é/gone.fleet": "pool gone { max = 1 }"})
    repo.git("tag", "--annotate", "--message", "v1", "v1")
    (repo.path / "infra/real é/gone.fleet").unlink()
    repo.commit({"infra/real é/a.fleet": SWAPPED})
    before = repo.snapshot()
    expected = {"gone": ((1, None), None), "mi355x": ((4, 32), (2, 16))}
    assert figures(against(repo, "infra", "--base", "v1")) == expected
    assert figures(against(repo, "--base", "HEAD~", cwd=repo.path / "infra/pools")) == expected
    assert repo.run("diff", "infra").stdout == "no change\n"
    assert repo.snapshot() == before


def test_linked_work_trees_and_submodules(history):
    shared = History(history.path / "shared")
    shared.commit({"a.fleet": FOUR})
    history.commit({"main.fleet": "import shared/a.fleet", "solo/main.fleet": FOUR})
    shared.commit({"a.fleet": SWAPPED})
    assert figures(against(history)) == {"mi355x": ((4, 32), (2, 16))}
    history.git("worktree", "add", "../linked")
    (history.path.parent / "linked/solo/main.fleet").write_text(SWAPPED)
    assert figures(against(history, "../linked/solo")) == {"mi355x": ((4, 32), (2, 16))}


def test_a_submodule_that_is_not_checked_out_is_empty(history):
    History(history.path / "vendor").commit({"a.fleet": "pool theirs { max = 1 }"})
    history.commit({"main.fleet": "import */a.fleet", "ours/a.fleet": FOUR})
    history.git("clone", ".", "../clone")
    assert history.run("diff", "../clone").stdout == "no change\n"


def test_audited_files_are_read_at_the_revision(history):
    fleet = FOUR + "audit inferencemax { configs = m.yaml }"
    history.commit({"main.fleet": fleet, "m.yaml": "a: { runner: typo, scenarios: {} }"})
    history.write("m.yaml", "a: { runner: mi355x, scenarios: {} }")
    assert ("label-unknown", "typo") in [(d["code"], d["subject"]) for d in against(history)["findings_fixed"]]
    assert history.run("diff", "--skip-audits").stdout == "no change\n"


@pytest.mark.parametrize(
    "name, text, subject",
    [
        ("main.fleet", "pool other { nodes = amd_[0-3] }\nimport audits.fleet", "mi355x"),
        ("audits.fleet", "audit workflows { path = later }", "later"),
        (".github/workflows/a.yml", "jobs: {a: {runs-on: mi355y}}", "mi355y"),
        (".github/workflows/b.yml", "jobs: {a: {runs-on: added}}", "added"),
        ("a-master.yaml", "a: {runner: edited}", "edited"),
        ("b-master.yaml", "b: {runner: added}", "added"),
        ("scripts/amd.sh", None, "amd"),
    ],
)
def test_a_change_to_anything_that_an_audit_reads_is_seen(history, name, text, subject):
    history.write("runners/README", "").with_name("launch_amd.sh").symlink_to("../scripts/amd.sh")
    history.commit({
        "main.fleet": FOUR + "import audits.fleet",
        "audits.fleet": "audit workflows\naudit inferencemax { configs = *-master.yaml, launchers = runners }",
        ".github/workflows/a.yml": "jobs: {a: {runs-on: mi355x}}",
        ".github/workflows/broken.yml": "jobs: [",
        "a-master.yaml": "a: {runner: mi355x}",
        "scripts/amd.sh": "",
    })  # fmt: skip
    assert history.run("diff", "--verbose").stdout == "no change\n"
    (history.path / name).unlink() if text is None else history.write(name, text)
    found = json.loads(history.run("diff", "--format", "json", expect=1).stdout)
    assert {d["subject"] for d in found["findings_introduced"] if d["severity"] == "error"} == {subject}


def test_a_file_that_both_sides_share_gives_each_its_findings(history):
    audits = "audit workflows\naudit inferencemax { configs = m.yaml }\n"
    files = {".github/workflows/a.yml": "jobs: {a: {runs-on: x}, b: {}}", "m.yaml": "a: {runner: y}\nb: {}"}
    history.commit({"main.fleet": audits + "pool x { max = 1 }", **files})
    history.write("main.fleet", audits + "pool y { max = 1 }")
    found = json.loads(history.run("diff", "--format", "json", expect=1).stdout)
    places = [[(d["subject"], d["file"]) for d in found[key]] for key in ("findings_introduced", "findings_fixed")]
    assert places == [[("x", ".github/workflows/a.yml")], [("y", "m.yaml")]]


def declared(repo, old, new):
    return {d["name"]: (d["before"], d["after"]) for d in changes(repo, old, new)["declarations"]}


def test_autoscaled_runners_are_compared_by_the_labels_that_they_hold_together(repo):
    pools = "pool a {{ max = 2, labels = [x, {}] }}\npool b {{ max = {}, labels = [z, {}] }}".format
    two = "up to 2 runners"
    assert declared(repo, pools("y", 2, "w"), pools("w", 2, "y")) == {
        "autoscaled runners with [w, x]": (None, two),
        "autoscaled runners with [w, z]": (two, None),
        "autoscaled runners with [x, y]": (two, None),
        "autoscaled runners with [y, z]": (None, two),
    }
    assert declared(repo, pools("y", 2, "w"), pools("w", 3, "y"))["autoscaled runners with [x, y]"] == (two, None)
    assert declared(repo, pools("y", 2, "w"), pools("y", 3, "w, new")) == {}
    assert diff(repo, pools("y", 2, "w"), pools("y", 1, "w") + "\npool c { like = b, max = 1 }") == "no change\n"
    bare = "pool a {{ max = {}, labels = [], os = linux }}".format
    assert list(declared(repo, bare(2), bare(9)).values()) == [(two, "up to 9 runners")]


def test_overcommit_and_hosts_are_compared(repo):
    old = FOUR + "quota q { gpus = 64 }\nnode amd_0 { host = x }"
    assert declared(repo, old, old.replace("64", "64, overcommit = true").replace("= x", "= y")) == {
        "host x": ("amd_0", None),
        "host y": (None, "amd_0"),
        "quota q": (None, "may be overcommitted"),
    }


def test_a_broken_base_hides_no_error(repo):
    assert "error[label-unknown]" in diff(repo, "pool a {", "pool a { max = 1 }\njob j { runs-on = zz }", expect=1)


def test_a_fleet_that_is_new_or_broken(history):
    history.commit({"README": ""})
    history.write("main.fleet", FOUR)
    assert (against(history)["before"], figures(against(history))) == ("absent", {"mi355x": (None, (4, 32))})
    assert history.run("diff").stdout.startswith("The fleet is new.")

    history.commit({"main.fleet": FOUR + "pool {"})
    history.write("main.fleet", FOUR)
    found = against(history)
    assert (found["before"], figures(found), found["nodes"]) == ("broken", {"mi355x": ((None, None), (4, 32))}, [])
    assert {d["code"] for d in found["findings_fixed"]} == {"syntax"}

    history.write("main.fleet", FOUR + "pool {")
    for base in ("HEAD", "HEAD~"):
        printed = history.run("diff", "--base", base, expect=1).stdout
        assert "does not compile" in printed and "error[syntax]" in printed and "mi355x" not in printed


def test_a_file_past_the_limit_at_the_base(history):
    history.commit({"main.fleet": "import big.fleet\nimport small.fleet", "big.fleet": b" " * (65 << 20), "small.fleet": FOUR})
    history.write("big.fleet", "")
    assert [d["code"] for d in against(history)["findings_fixed"]] == ["limit"]


@pytest.mark.parametrize("revision", ["nowhere", "--help", "--output=x", "HEAD; touch x", "HEAD\nHEAD", "HEAD:main.fleet"])
def test_a_revision_is_only_a_revision(history, revision):
    history.commit({"main.fleet": FOUR})
    before = history.snapshot()
    result = history.run("diff", f"--base={revision}", expect=2)
    assert "there is no revision" in result.stderr and result.stdout == ""
    assert history.snapshot() == before


def test_one_git_process_reads_everything(history):
    history.commit({"main.fleet": "import */*.fleet", **{f"d{i}/p.fleet": f"pool p{i} {{ max = 1 }}" for i in range(20)}})
    history.write("bin/git", f'#!/bin/sh\necho run >> "$0.log"\nexec {shutil.which("git")} "$@"\n').chmod(0o755)
    assert history.run("diff", env={"PATH": str(history.path / "bin")}).stdout == "no change\n"
    assert history.read("bin/git.log") == "run\n"


def test_wrong_usage(repo, history):
    history.commit({"main.fleet": FOUR})
    assert "not both" in history.run("diff", "main.fleet", "main.fleet", "--base", "HEAD", expect=2).stderr
    assert "there is no revision" in history.run("diff", "--base", "", expect=2).stderr
    assert "gone.fleet" in history.run("diff", "gone.fleet", "main.fleet", expect=2).stderr
    assert "cannot run git" in history.run("diff", env={"PATH": os.devnull}, expect=2).stderr
    repo.write("main.fleet", FOUR)
    assert "git stopped" in repo.run("diff", expect=2).stderr
    (repo.path / ".git").rmdir()
    assert "no git work tree" in repo.run("diff", expect=2).stderr


TEXTS = ["a|b", "`a``", "*a* _b_ ~~c~~", "<b>a</b> &amp;", "[a](b) ![c](d)", "a\\", "a\\|b", "@team, #12 :tada:", "https://a.b www.a.b"]


@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_text_in_rendered_markdown(repo, tool, text):
    quoted = json.dumps(text)
    new = f"pool p {{ nodes = n_0, labels = {quoted} }}\ndrain n_0 {{ reason = {quoted} }}\njob j {{ runs-on = {quoted} }}"
    markdown = diff(repo, "pool p { nodes = n_0, labels = [] }", new, "--format", "markdown", expect=1)
    command = [tool("cmark-gfm"), "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
    page = subprocess.run(command, input=markdown, capture_output=True, encoding="utf-8", check=True).stdout
    tags = set(re.findall(r"<(\w+)", page))
    assert tags == {"h3", "h4", "table", "thead", "tbody", "tr", "th", "td", "code", "ul", "li", "blockquote", "p"}
    assert html.unescape(re.search(r"<td><code>(.*?)</code>", page)[1]) == text
    assert f"drained n_0: {text}\n" in html.unescape(re.sub(r"<.*?>", "", page))
    assert not re.search(r"[@#]|:tada:", re.sub(r"<code>.*?</code>", "", page))


def test_markdown_of_a_large_change_fits_a_comment(repo):
    new = "".join(f"pool p{i} {{ nodes = n{i}_0 }}\njob j{i} {{ runs-on = x{i} }}\n" for i in range(3000))
    markdown = diff(repo, "pool zz { max = 1 }", new, "--format", "markdown", expect=1)
    assert len(markdown) < 65_536 and "more, which `fleetc diff` lists" in markdown and "| `zz` | 1 → 0 | **removed** |" in markdown


def random_nodes(rng):
    """For each node: its GPUs, its labels and the reason why it is drained."""
    nodes = {}
    for base in ("a_", "b_0", "c"):
        for i in range(12):
            if i == 0 or rng.random() < 0.3:
                state = (rng.choice([1, 8]), tuple(sorted(rng.sample("wxyz", rng.randint(0, 2)))), rng.choice([None, None, "r", "s"]))
            if rng.random() < 0.8:
                nodes[f"{base}{i}"] = state
    return nodes


def write_fleet(nodes, rng):
    """One of the many ways to say the same."""
    tag = rng.randrange(1000)
    lines = [f"machine m{tag}-{gpus} {{ gpus = {gpus}, cpus = 8, memory = 64GiB }}" for gpus in (1, 8)]
    pools, by_pool = {}, rng.random() < 0.5
    for name, (gpus, labels, reason) in rng.sample(sorted(nodes.items()), len(nodes)):
        pools.setdefault((gpus, labels if by_pool else (), rng.randrange(2)), []).append(name)
        lines += [f"drain {name} {{ reason = {reason} }} # {tag}"] if reason else []
    for i, ((gpus, labels, _), names) in enumerate(pools.items()):
        pool = f"pool p{tag}-{i} {{ machine = m{tag}-${{g}}, nodes = [{', '.join(names)}], labels = [{', '.join(labels)}] }}"
        lines.append(f"for g in [{gpus}] {{ {pool} }}" if rng.random() < 0.5 else pool.replace("${g}", str(gpus)))
    for label in "" if by_pool else "wxyz":
        if carriers := [name for name, state in nodes.items() if label in state[1]]:
            lines.append(f"label {label} {{ nodes = [{', '.join(carriers)}] }}")
    lines += ["quota q { gpus = 120 }", "job j { runs-on = x, parallel = 4, gpus = 2 }"]
    return "\n".join(rng.sample(lines, len(lines)))


def mirrored(found):
    names = {"before": "after", "labels_gained": "labels_lost", "drain_before": "drain_after", "added": "removed", "drained": "returned"}
    names |= {b: a for a, b in names.items()} | {"findings_fixed": "findings_introduced", "findings_introduced": "findings_fixed"}
    if isinstance(found, dict):
        return {names.get(k, k): names.get(v, v) if k == "change" else mirrored(v) for k, v in found.items()}
    return [mirrored(item) for item in found] if isinstance(found, list) else found


def expand(hostlists):
    for hostlist in hostlists:
        prefix, _, groups = hostlist.rstrip("]").partition("[")
        for first, _, last in (group.partition("-") for group in groups.split(",")):
            yield from (f"{prefix}{i:0{len(first)}}" for i in range(int(first), int(last or first) + 1)) if first else [prefix]


@pytest.mark.parametrize("seed", range(20))
def test_laws_on_random_fleets(repo, seed):
    rng = random.Random(seed)
    a, b = random_nodes(rng), random_nodes(rng)
    old, new = write_fleet(a, rng), write_fleet(b, rng)
    assert diff(repo, old, old, "--verbose") == "no change\n"
    assert diff(repo, old, write_fleet(a, rng)) == "no change\n"

    found, back = changes(repo, old, new), mirrored(changes(repo, new, old))
    assert (found["before"], found["after"]) == ("compiled", "compiled")
    for side in (found, back):
        for key in ("findings_introduced", "findings_fixed"):
            side[key] = [(d["code"], d["message"], d["line"]) for d in side[key]]
        side["stranded"].sort(key=lambda change: change["after"])
        side["nodes"].sort(key=lambda change: (change["change"], change["nodes"]))
    assert found == back

    def supply(nodes, label):
        carriers = [state for state in nodes.values() if label in state[1]]
        serving = [gpus for gpus, _, reason in carriers if not reason]
        return (len(serving), sum(serving)) if carriers else None

    assert figures(found) == {x: (supply(a, x), supply(b, x)) for x in "wxyz" if supply(a, x) != supply(b, x)}
    kept = a.keys() & b.keys()
    for kind, expected in {
        "added": b.keys() - a.keys(),
        "removed": a.keys() - b.keys(),
        "drained": {n for n in kept if b[n][2] and not a[n][2]},
        "returned": {n for n in kept if a[n][2] and not b[n][2]},
        "relabelled": {n for n in kept if a[n][1] != b[n][1]},
    }.items():
        assert sorted(n for c in found["nodes"] if c["change"] == kind for n in expand(c["nodes"])) == sorted(expected)
