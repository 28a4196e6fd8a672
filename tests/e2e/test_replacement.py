"""What `build` and `check` do about a file that differs from the fleet's output."""

import re
import subprocess

import pytest

POOL = """\
machine m { gpus = 8, usable-memory = 1000MiB }
pool a { nodes = a_[0-11], machine = m, labels = [gpu, cluster:a] }  # racked in 2025
"""
EMITS = {
    "map.yaml": "emit inferencemax { path = map.yaml }\n",
    "lint.yaml": "emit actionlint { path = lint.yaml }\n",
    "table.py": "emit torchx { path = table.py, machines = [aws.p5.48xlarge] }\n",
    "fleet.json": "emit json { path = fleet.json }\n",
}
ALL = ", ".join(f"a_{i}" for i in reversed(range(12)))
HARDWARE = "hardware:\n  cluster:a: {available-cpu-dram-mib: 1_000, gpus-per-node: 8}\n"
LABELS = "self-hosted-runner:\n  labels:\n"


def prepare(repo, name, old, more=""):
    repo.write("main.fleet", POOL + more + EMITS[name])
    repo.write(name, old)


@pytest.mark.parametrize(
    ("name", "old", "lost"),
    [
        ("map.yaml", "cpu: [a_0]\n", "label `cpu`"),
        ("map.yaml", "gpu: [a_0, b_0, b_1, a_12]\n", "b_[0-1] and a_12 from label `gpu`"),
        ("map.yaml", "labels: {}\n" + HARDWARE.replace("8", "4"), "the hardware of `cluster:a`"),
        ("map.yaml", "gpu:\n# keep cool\n- a_0\n", "the comment on line 2: keep cool"),
        ("map.yaml", "gpu: [a_0\n", "cannot be read"),
        ("lint.yaml", LABELS + "  - cpu\n", "| cpu from"),
        ("lint.yaml", LABELS + "  - gpu  # keep cool\n", "the comment on line 3: keep cool"),
        ("table.py", "x = 1\n", "`x = 1`"),
        ("fleet.json", '{"x": 1}', "x: 1"),
    ],
)
def test_a_persons_work_is_lost_only_by_force(repo, name, old, lost):
    prepare(repo, name, old)
    before = repo.snapshot()
    message = repo.run("build", expect=1).stderr
    assert "output-handwritten" in message and lost in message
    assert repo.snapshot() == before
    repo.run("build", "--force")
    assert repo.read(name) != old


@pytest.mark.parametrize(
    ("name", "old"),
    [
        *((name, " \r\n") for name in EMITS),
        ("map.yaml", "# -----\ngpu:\n- a_3  # racked in 2025\n- a_1\n"),
        ("lint.yaml", "# not in the fleet\n" + LABELS + "  - gpu\n  # nor this\n"),
    ],
)
def test_text_that_the_fleet_holds_is_replaced(repo, name, old):
    prepare(repo, name, old)
    assert [finding["code"] for finding in repo.findings("check", severity="error")] == ["output-stale"]
    repo.run("build")
    repo.run("check")


@pytest.mark.parametrize(
    ("name", "old"),
    [
        ("map.yaml", f"labels:\n  cluster:a: &all [{ALL}]\n  gpu: *all\n{HARDWARE}"),
        ("lint.yaml", LABELS + "  - cluster:a\n  - gpu\n  - gpu\n"),
    ],
)
def test_the_same_meaning_is_not_stale(repo, name, old):
    prepare(repo, name, old)
    repo.run("check", "--strict")


def test_a_drained_node_is_dropped_but_not_lost(repo):
    prepare(repo, "map.yaml", "gpu: [a_0, a_1, a_2]\n", 'drain a_[1-2] { reason = "fans" }\n')
    assert "a_[1-2] from label `gpu`" in repo.run("build").stderr


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text,
        lambda text: "\ufeff\n" + text.replace("\n", "\r\n"),
        lambda text: text.replace("- a_3", "- 'a_3'"),
    ],
    ids=["untouched", "windows", "requoted"],
)
def test_build_says_what_leaves_marked_text(repo, edit):
    emits = EMITS["map.yaml"] + EMITS["lint.yaml"]
    repo.write("main.fleet", POOL + "label spare { nodes = a_0 }\nlabel fast { nodes = a_[0-3] }\n" + emits)
    repo.run("build")
    for name in ("map.yaml", "lint.yaml"):
        repo.write(name, edit(repo.read(name)))
    repo.write("main.fleet", POOL + 'label fast { nodes = a_[1-3] }\ndrain a_[9-10] { reason = "fans" }\n' + emits)
    said = repo.run("build").stderr
    assert said.count("label `spare`") == 2
    assert said.count(" from label ") == 4
    for dropped in ("a_0 from label `fast`", "a_[9-10] from label `gpu`", "a_[9-10] from label `cluster:a`"):
        assert dropped in said


NOTED = POOL + """\
pool b { machine = aws.p5.48xlarge, slice = 1/2, nodes = b_[0-3], labels = [gpu, cluster:b], description = "the new rack" }
label fast { nodes = a_[0-3], description = "on the fast switch" }
node a_1 { description = "replaced in May", host = rack7 }
drain a_2 { reason = "bad fan" }
external depot-*
""" + "".join(EMITS.values())
ENTRY_POINTS = "table-0.dist-info/entry_points.txt"


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("map.yaml", "^", "# MINE: a licence\n"),
        ("map.yaml", "build`.", "build`. MINE"),
        ("map.yaml", "- a_3", "- a_3 # MINE"),
        ("map.yaml", "- a_3", "- a_3\n    - MINE_0"),
        ("map.yaml", "bad fan", "bad fan, MINE"),
        ("map.yaml", "(in May.*)", r"\1 MINE"),
        ("map.yaml", "labels:", "labels:\n  MINE: [a_0]"),
        ("map.yaml", "hardware:", "hardware:\n  MINE: {available-cpu-dram-mib: 1, gpus-per-node: 1}"),
        ("lint.yaml", "    - gpu", "    - MINE\n    - gpu"),
        ("lint.yaml", "    - gpu(.*)", r"    - gpu\1\n    - MINE\1"),
        ("lint.yaml", "    - gpu", "    # MINE\n    - gpu"),
        ("lint.yaml", "fast switch", "fast switch (MINE)"),
        ("table.py", "^", "# MINE\n"),
        ("table.py", r"\Z", "def r_MINE() -> Resource:\n    # x\n    return Resource(\n        cpu=1,\n    )\n"),
        ("table.py", "gpu=4,", "gpu=4,  # MINE"),
        ("table.py", "    return resource", "    resource.tags['MINE'] = 1\n    return resource"),
        ("table.py", '    "b": r_b,', '    "b": r_b,\n    "MINE": r_b,'),
        (ENTRY_POINTS, r"\Z", "MINE = table:r_b\n"),
        ("table-0.dist-info/METADATA", r"\Z", "Author: MINE\n"),
        ("fleet.json", '"version"', '"MINE": 1, "version"'),
        ("fleet.json", '"name":"b",', '"name":"b","owner":"MINE",'),
        ("fleet.json", "the new rack", "MINE"),
        ("fleet.json", r'"sites": \[', '"sites": [{"name": "MINE"}'),
        ("fleet.json", '"b_3"', '"b_3","MINE"'),
    ],
)
def test_what_a_person_added_to_generated_text_goes_only_by_force(repo, name, old, new):
    repo.write("main.fleet", NOTED)
    repo.run("build")
    built = repo.read(name)
    repo.write(name, re.sub(old, new, built, count=1))
    before = repo.snapshot()
    assert "MINE" in repo.run("build", expect=1).stderr
    assert repo.snapshot() == before
    assert "MINE" in repo.run("build", "--force").stderr
    assert repo.read(name) == built


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"(?m)^(node|drain|label|external) .*", ""),
        (r"(?m)^pool b .*", ""),
        (r"description = .[\w ]*.|reason = .bad fan.", lambda found: found[0].split("=")[0] + '= "other words"'),
        ("1/2", "1/4"),
        ("1000MiB", "900MiB"),
        ("0-11", "0-3,7"),
        ("cluster:b", "cluster:c"),
        (r"(?ms)^pool.*?^emit", "emit"),
    ],
)
def test_no_change_of_the_fleet_needs_force(repo, old, new):
    changed = re.sub(old, new, NOTED)
    for text in (NOTED, changed, NOTED):
        repo.write("main.fleet", text)
        assert "0 files written" not in repo.run("build").stderr
        repo.run("check")


def test_an_edit_that_is_then_made_in_the_fleet_needs_no_force(repo):
    repo.write("main.fleet", NOTED)
    repo.run("build")
    repo.write("map.yaml", repo.read("map.yaml").replace("- b_3", "- b_3\n    - b_4 # on loan"))
    repo.write("main.fleet", NOTED.replace("b_[0-3]", "b_[0-4]") + 'node b_4 { description = "on loan" }')
    repo.run("build")


def merge(repo, fleet, changes):
    """Builds each change on a branch of its own, and returns whether git merges the outputs of the two."""

    def git(*arguments):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", *arguments]
        return subprocess.run(command, cwd=repo.path, capture_output=True).returncode

    git("init", "-b", "base")
    repo.write(".gitignore", "main.fleet\n")
    for branch, (old, new) in [("base", ("", "")), *zip(("one", "two"), changes)]:
        git("checkout", "base")
        git("checkout", "-B", branch)
        repo.write("main.fleet", fleet.replace(old, new))
        repo.run("build")
        assert git("add", ".") == git("commit", "-m", branch) == 0
    repo.write("main.fleet", fleet.replace(*changes[1]).replace(*changes[0]))
    return git("merge", "one") == 0


@pytest.mark.parametrize(
    "changes",
    [
        [("a_[0-11]", "a_[0-12]"), ("b_[0-3]", "b_[0-4]")],
        [("drain a_2", "drain a_[2,5]"), ("external", 'drain a_9 { reason = "cables" }\nexternal')],
        [("1000MiB", "900MiB"), ("1/2", "1/4")],
    ],
)
def test_unrelated_changes_merge_to_what_the_fleet_gives(repo, changes):
    # These two files describe both pools on lines that touch.
    assert merge(repo, NOTED.replace(EMITS["fleet.json"], "").replace(EMITS["lint.yaml"], ""), changes)
    assert "0 files written" in repo.run("build").stderr


def test_new_labels_in_different_places_merge(repo):
    changes = [("[gpu, cluster:a]", "[one, gpu, cluster:a]"), ("external", "label two { nodes = b_0 }\nexternal")]
    assert merge(repo, NOTED, changes)
    assert "0 files written" in repo.run("build").stderr


def test_a_build_settles_a_conflict_between_generated_texts(repo):
    fleet = NOTED.replace(EMITS["lint.yaml"], "")
    assert not merge(repo, fleet, [("1/2", "1/4"), ("1/2", "1/8")])
    assert all("<<<<<<<" in repo.read(name) for name in ("map.yaml", "table.py", "fleet.json"))
    repo.run("build")
    repo.run("check", "--strict")


def test_an_unknown_section_is_named_by_its_line(repo):
    repo.write("main.fleet", NOTED)
    repo.run("build")
    repo.write("map.yaml", repo.read("map.yaml").replace("labels:", "MINE: 1\nlabels:"))
    assert "the entry on line 2" in repo.run("build", expect=1).stderr


def test_a_node_of_unknown_hardware_leaves_its_cluster_the_entry(repo):
    repo.write("main.fleet", POOL + "pool late { nodes = a_12, labels = [cluster:a] }\n" + EMITS["map.yaml"])
    assert [d["code"] for d in repo.findings("build")] == ["hardware-unknown"]
    assert "available-cpu-dram-mib: 1000" in repo.read("map.yaml")


def test_a_cluster_that_the_list_of_entries_misses_is_reported(repo):
    for fields, codes in (("hardware = gpu", ["hardware-unknown"]), ("hardware = [gpu, cluster:*]", []), ("hardware = gpu, no-hardware = cluster:a", [])):
        repo.write("main.fleet", POOL + f"emit inferencemax {{ path = map.yaml, {fields} }}")
        assert [d["code"] for d in repo.findings("check", "--skip-outputs")] == codes


@pytest.mark.parametrize(
    "comment, more, kept",
    [("- n1", "", False), ("- n1", "# - n10", False), ("nodes", "", False), ("- n1", "# was: - n1", False), ("- n1", "# - n1", True),
     ("bad fan", 'node n0 { description = "a bad fan, twice" }', False), ("bad fan", 'node n0 { description = "bad fan" }', True)],
)  # fmt: skip
def test_only_a_whole_comment_or_string_keeps_a_comment(repo, comment, more, kept):
    repo.write("r.yaml", f"labels:\n  a:\n    - n0\n    # {comment}\n")
    repo.write("main.fleet", f"pool a {{ nodes = n[0-1] }}\nemit inferencemax {{ path = r.yaml }}\n{more}\n")
    assert [d["code"] for d in repo.findings("build", severity="error")] == ([] if kept else ["output-handwritten"])
