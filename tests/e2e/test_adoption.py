"""`init` and `import`: the fleet that they write must give the files back."""

import json
import random
import re

import pytest
import yaml

from harness import Repository

MAP = "configs/runners.yaml"
CONFIG = ".github/actionlint.yaml"
TIDY = """\
labels:
  gpu: [a_0, a_1, b_08, b_09, b_10]
  fast: [b_09, b_10]
  cluster:a: [a_0, a_1]
  also-a: [a_0, a_1]
hardware:
  cluster:a: {available-cpu-dram-mib: 2_063_837, gpus-per-node: 8}
"""


def hardware(memory, gpus=8):
    return {"available-cpu-dram-mib": memory, "gpus-per-node": gpus}


def meaning(text, order=sorted):
    data = yaml.safe_load(text)
    nested = isinstance(data.get("labels"), dict)
    labels = {label: order(nodes) for label, nodes in (data["labels"] if nested else data).items()}
    return nested, labels, data.get("hardware", {}) if nested else {}


def adopt(repo, *arguments):
    """Runs `init`, and checks that its fleet is tidy and finds no fault with the files that it came from."""
    repo.run("init", *arguments)
    repo.run("fmt", "--check")
    complaints = [d for d in repo.findings("check") if d["severity"] != "note"]
    assert not [d for d in complaints if d["code"].startswith(("output-", "hardware-"))]
    return repo.read("main.fleet")


def rebuilt(repo, text, *arguments, path=MAP):
    """The map that `init` and `build` make of `text`, which must not depend on the old one being there."""
    file = repo.write(path, text)
    adopt(repo, *arguments)
    repo.run("build")
    built = repo.read(path)
    file.unlink()
    repo.run("build")
    assert repo.read(path) == built
    return built


def registered(name, *labels, **more):
    return {"id": 1, "name": name, "os": "linux", "status": "online", "labels": [{"name": x} for x in labels], **more}


def page(*runners, total=None):
    return json.dumps({"total_count": total or len(runners), "runners": runners})


def test_corpus_maps_come_back(corpus, tmp_path):
    files = sorted((corpus / "inferencemax" / "maps").iterdir())
    assert len(files) == 10
    for file in files:
        repo = Repository(tmp_path / file.stem)
        text = file.read_text()
        built = rebuilt(repo, text, path=".github/" + MAP)
        assert meaning(built) == meaning(text), file.name
        assert list(meaning(built)[1]) == list(meaning(text)[1]), file.name
        assert all(comment in repo.read("main.fleet") for comment in re.findall("#.*", text))


def labels_of(text):
    config = yaml.load(text, yaml.BaseLoader) or {}
    return set((config.get("self-hosted-runner") or {}).get("labels") or [])


def outside_labels(text):
    """The text without the lines of the list and without a list in brackets."""
    return re.sub(r"(?m)^( +labels:)( *\[.*\])?((\n *(#.*)?)*\n *(- .*|\[\]))*", r"\1", text)


def test_corpus_actionlint_configs_come_back(corpus, tmp_path):
    files = sorted(set((corpus / "actionlint").iterdir()) - {corpus / "actionlint" / "ROCm-pytorch.yaml"})
    assert len(files) == 30
    for file in files:
        repo = Repository(tmp_path / file.stem)
        text = repo.write(CONFIG, file.read_bytes()).read_text()
        fleet = adopt(repo)
        repo.run("build", "--strict")
        built = repo.read(CONFIG)
        assert labels_of(built) == labels_of(text), file.name
        assert outside_labels(built) == outside_labels(text), file.name
        assert all(words in fleet + built for words in re.findall("# (.*)", text)), file.name


def test_conflict_markers_are_named(corpus, repo):
    repo.write(CONFIG, (corpus / "actionlint" / "ROCm-pytorch.yaml").read_bytes())
    [error] = repo.findings("init")
    assert (error["file"], error["line"]) == (CONFIG, 15) and "conflict markers" in error["message"]


def random_map(rng):
    """One that some order of pools can give back, unless `shuffled`."""
    bases = ["h100-cw", "b200", "B200", "4090", "on", "a b", "x[1]", "é", "$" + "{x}", "a,b", "#", "q\"'\\", "*"]
    pools = []
    for base in rng.sample(bases, rng.randint(1, 5)):
        width = rng.choice([1, 2, 3])
        numbers = rng.sample(range(14), rng.randint(1, 9))
        pools.append([f"{base}_{n:0{width}}" for n in (sorted(numbers) if rng.random() < 0.7 else numbers)])
    pools += [[name] for name in rng.sample(["solo", "null", "1.5", " pad "], rng.randint(0, 2))]
    labels = {}
    for label in rng.sample(["gpu", "self-hosted", "g*", "no", "010", "a=b", "l[0]", "x y", "hardware", "labels", "~", "paths", "x64", "GPU"], 5):
        share = rng.choice([1, 1, 0.5])
        nodes = [node for pool in pools if rng.random() < 0.6 for node in pool if rng.random() < share]
        labels[label] = nodes or pools[0][:1]
    shuffled = rng.random() < 0.3
    if shuffled:
        for nodes in labels.values():
            rng.shuffle(nodes)
    if rng.random() < 0.4:
        return labels, shuffled
    entries = {}
    for i, pool in enumerate(pools):
        label = rng.choice([f"cluster:c{i}", f"cluster:c{i}", f"sku{i}"])
        labels[label] = pool[: rng.choice([len(pool), rng.randint(1, len(pool))])]
        if rng.random() < 0.7:
            entries[label] = hardware(rng.choice([1000, 2063837]), rng.choice([4, 8]))
    return {"labels": labels, "hardware": entries}, shuffled


@pytest.mark.parametrize("seed", range(100))
def test_random_maps_come_back(repo, seed):
    rng = random.Random(seed)
    data, shuffled = random_map(rng)
    style = {"default_flow_style": rng.choice([False, None, True]), "allow_unicode": rng.random() < 0.5}
    text = yaml.safe_dump(data, sort_keys=False, indent=rng.choice([2, 4]), **style)
    order = sorted if shuffled else list
    built = rebuilt(repo, text)
    assert meaning(built, order) == meaning(text, order)
    assert list(meaning(built)[1]) == list(meaning(text)[1])


def test_the_fleet_reads_as_a_person_would_write_it(repo):
    repo.write(MAP, TIDY)
    assert adopt(repo) == (
        "machine a { gpus = 8, usable-memory = 2_063_837MiB }\n\n"
        "pool a { nodes = a_[0-1], labels = [gpu, cluster:a, also-a], machine = a, slots = true }\n"
        "pool b { nodes = b_[08-10], labels = [gpu], slots = true }\n\n"
        "label fast { nodes = b_[09-10] }\n\n"
        "emit inferencemax { path = configs/runners.yaml, order = [gpu, fast] }\n"
    )


UNTIDY = {
    "windows": "\ufeff" + TIDY.replace("\n", "  \r\n\r\n"),
    "block": yaml.safe_dump(yaml.safe_load(TIDY), sort_keys=False, explicit_start=True, explicit_end=True),
    "quoted": yaml.safe_dump(yaml.safe_load(TIDY), sort_keys=False, default_style='"', indent=7),
    "json": json.dumps(yaml.safe_load(TIDY), indent="\t"),
    "anchors": TIDY.replace("a: [a_0, a_1]\n  also-a: [a_0, a_1]", "a: &a [a_0, a_1]\n  also-a: *a"),
    "merge": TIDY.replace("gpus-per-node: 8", "<<: {gpus-per-node: 8}"),
    "repeats": TIDY.replace("[b_09, b_10]", "[b_09, b_10, b_09]"),
}


@pytest.mark.parametrize("text", UNTIDY.values(), ids=UNTIDY)
def test_untidy_copies_give_the_same_fleet(repo, text):
    repo.write("tidy.yaml", TIDY)
    assert repo.run("import", "-", input=text).stdout == repo.run("import", "tidy.yaml").stdout


@pytest.mark.parametrize(
    ("path", "text", "code", "line"),
    [
        (MAP, "", "bad-value", 1),
        (MAP, "a: [a_0]\nb:\n", "bad-value", 2),
        (MAP, "a: a_0\n", "bad-value", 1),
        (MAP, "a:\n- a_0\n- {b: c}\n", "bad-value", 3),
        (MAP, 'a: ["x\\ny"]\n', "bad-value", 1),
        (MAP, "a: [a_0]\na: [a_1]\n", "duplicate", 2),
        (MAP, "a:\n- 'a_0\n", "syntax", 2),
        (MAP, TIDY.encode("utf-16"), "syntax", 1),
        (MAP, TIDY + "hardwear: {}\n", "unknown-name", 8),
        (MAP, TIDY.replace("node: 8", "node: 0"), "bad-value", 7),
        (MAP, TIDY.replace(", gpus-per-node: 8", ""), "missing-field", 7),
        (MAP, TIDY + f"  gpu: {hardware(1)}\n", "hardware-conflict", 8),
        (CONFIG, "self-hosted-runner:\n  labels: ['a[']\n", "bad-value", 2),
        (CONFIG, "self-hosted-runner:\n  labels:\n  - a: b\n", "bad-value", 3),
    ],
)
def test_broken_input_is_located_and_nothing_is_written(repo, path, text, code, line):
    repo.write(path, text)
    before = repo.snapshot()
    assert [(d["code"], d["file"], d["line"]) for d in repo.findings("init")] == [(code, path, line)]
    assert repo.run("import", path, expect=1).stdout == ""
    assert repo.snapshot() == before


def test_comments_stay_with_what_they_describe(repo):
    repo.write(CONFIG, "# stays\nself-hosted-runner:\n  labels:\n  # rented\n  - x  # say \"hi\"\n  - gpu  # big\n  - few\n")
    text = "# top\ngpu:\n- a_0\n# Slurm\n- b_0  # loan\n- b_1  # loan\n# - b_2\n# few\nfew: [b_1]  # tag\n"
    rebuilt(repo, text)
    assert repo.read("main.fleet").startswith(
        "# top\n\n"
        "pool a { nodes = a_0, labels = [gpu], slots = true }\n\n"
        "# Slurm\n# - b_2\npool b { nodes = b_[0-1], labels = [gpu], slots = true }\n\n"
        'label gpu { description = "big" }\n\n'
        '# few\nlabel few { nodes = b_1, description = "tag" }\n\n'
        'node b_[0-1] { description = "loan" }\n\n'
        '# rented\nexternal x { description = "say \\"hi\\"" }\n\n'
    )


def test_hardware_for_no_label_is_kept_as_a_machine(repo):
    repo.write(MAP, TIDY + f"  cluster:gone: {hardware(512, 4)}\n")
    assert [d["code"] for d in repo.findings("init", severity="warning")] == ["hardware-unknown"]
    assert "machine gone { gpus = 4, usable-memory = 512MiB }" in repo.read("main.fleet")
    assert "the hardware of `cluster:gone`" in repo.run("build", expect=1).stderr


RUNNERS = [
    registered("a_1", "self-hosted", "Linux", "X64", "GPU", "cluster:a", "also-a", "slurm", "a_1"),
    registered("a_0", "self-hosted", "Linux", "X64", "GPU", "cluster:a", "also-a", "slurm", "a_0"),
    registered("mac-10", "self-hosted", "macOS", "ARM64", "xcode", "GPU", "cluster:mac"),
    registered("mac-9", "self-hosted", "macOS", "ARM64", "xcode"),
    registered("set-x7k-runner-b", "set", ephemeral=True),
    registered("set-x7k-runner-q", "set", ephemeral=True),
]


def test_a_runner_list_becomes_pools_without_drift(repo):
    pages = [page(*RUNNERS[:3], total=6), page(*RUNNERS[3:], total=6)]
    [fleet] = {repo.run("import", "-", input=x).stdout for x in (page(*RUNNERS), "".join(pages), f"[{','.join(pages)}]")}
    assert re.findall(r"pool (\S+)", fleet) == ["a", "mac", "set"]
    assert "mac-[9-10]" in fleet
    repo.write("main.fleet", fleet)
    repo.run("check", "--strict", "--runners", "-", input=page(*RUNNERS))
    assert "--paginate" in repo.run("import", "-", input=pages[0]).stderr


def test_a_runner_list_adds_nothing_to_the_map(repo):
    repo.write("list.json", page(*RUNNERS, registered("b_08", "self-hosted", "gpu", "fast")))
    assert meaning(rebuilt(repo, TIDY, "--runners", "list.json")) == meaning(TIDY)
    drift = [d["subject"] for d in repo.findings("check", "--runners", "list.json") if d["code"].startswith("runner-")]
    assert sorted(drift) == ["b_08", "b_09", "b_10"]


def test_two_maps_each_come_back(repo):
    other = "gpu: [a_1, c_0]\nold: [a_1]\n"
    repo.write(".github/" + MAP, other)
    assert meaning(rebuilt(repo, TIDY)) == meaning(TIDY)
    assert meaning(repo.read(".github/" + MAP)) == meaning(other)


def test_init_adds_the_audits_that_have_files(repo):
    for name in (".github/workflows/ci.yaml", "configs/amd-master.yaml", ".github/configs/deprecated/x-master.yaml"):
        repo.write(name, "{}")
    repo.write("runners/launch_a.sh", "")
    repo.write(".github/actionlint.yml", "")
    repo.run("init")
    assert repo.read("main.fleet") == (
        "emit actionlint { path = .github/actionlint.yml }\n\n"
        "audit workflows\n"
        "audit inferencemax { configs = configs/*-master.yaml, launchers = runners }\n"
    )


def test_init_in_a_subfolder_finds_the_repositorys_files(repo):
    repo.write(MAP, TIDY)
    repo.run("init", "ci")
    repo.run("build", "ci")
    assert "Generated by fleetc from ../ci/main.fleet" in repo.read(MAP)


def test_init_follows_the_config_that_actionlint_reads(repo):
    repo.write(CONFIG, "self-hosted-runner: {labels: [read]}")
    repo.write(".github/actionlint.yml", "self-hosted-runner: {labels: [hidden]}")
    assert [d["file"] for d in repo.findings("init", severity="warning")] == [".github/actionlint.yml"]
    assert re.findall("external (.*)", repo.read("main.fleet")) == ["read"]


def test_the_starter_builds_and_is_never_replaced(repo):
    repo.run("init")
    repo.run("fmt", "--check")
    repo.run("build", "--strict")
    repo.run("check", "--strict")
    before = repo.snapshot()
    assert "already exists" in repo.run("init", expect=2).stderr
    assert repo.snapshot() == before


def test_a_cluster_that_is_added_later_gets_its_hardware_entry(repo):
    rebuilt(repo, TIDY.replace("  also-a:", "  cluster:old: [b_08]\n  also-a:"))
    more = "machine new { gpus = 4, usable-memory = 9MiB }\npool new { nodes = n_0, labels = cluster:new, machine = new }\n"
    repo.write("main.fleet", repo.read("main.fleet") + more)
    repo.run("build", "--strict")
    assert meaning(repo.read(MAP))[2] == {"cluster:a": hardware(2063837), "cluster:new": hardware(9, 4)}


def workflow(**jobs):
    return json.dumps({"on": "push", "jobs": {name: {"runs-on": x, "steps": [{"run": "make"}]} for name, x in jobs.items()}})


@pytest.mark.parametrize("entry", ["Linux", "self-hosted", "X64", "h100*", "h10?", "H100", "*"])
def test_an_entry_for_the_fleets_own_labels_switches_no_check_off(repo, entry):
    repo.write(CONFIG, yaml.safe_dump({"self-hosted-runner": {"labels": [entry, "rented-*"]}}))
    repo.write(MAP, "h100: [h_0]\nmi300: [m_0]\n")
    repo.write(".github/workflows/ci.yml", workflow(both=["self-hosted", "Linux", "X64", "h100", "mi300"], theirs="rented-1"))
    repo.run("init")
    assert re.findall(r"(?m)^external (\S+)", repo.read("main.fleet")) == ["rented-1", "rented-*"][entry != "*" :]
    repo.run("build")
    assert {entry, "rented-*"} <= labels_of(repo.read(CONFIG))
    assert [d["code"] for d in repo.findings("check", severity="error")] == ["job-unroutable"]


def test_a_glob_over_own_labels_still_vouches_for_the_others_that_jobs_ask_for(repo):
    repo.write(CONFIG, "self-hosted-runner: {labels: ['h100*']}")
    repo.write(MAP, "h100: [h_0]\n")
    repo.write(".github/workflows/ci.yml", workflow(ours="h100", theirs="h100-rented"))
    repo.run("init")
    assert re.findall(r"(?m)^external (\S+)", repo.read("main.fleet")) == ["h100-rented"]
    repo.run("build")
    repo.run("check", "--strict")
    repo.write("main.fleet", repo.read("main.fleet") + "drain h_0 { reason = cables }\n")
    repo.run("check", "--strict", "--skip-outputs", expect=1)


@pytest.mark.parametrize(
    "text",
    ["tolerations: [gpu]\n", "ports: [80, 443]\nargs: [--v2]\n", "paths: {/pets: {get: {}}}\n", "labels: {app: web}\n",
     "[1, 2]", '{"name": "x"}', "", "just words\n", "on: push\njobs: {a: {runs-on: x}}\n"],
)  # fmt: skip
def test_a_file_in_no_known_format_is_refused(repo, text):
    repo.write("values.yaml", text)
    result = repo.run("import", "values.yaml", expect=1)
    assert result.stdout == "" and "an actionlint config" in result.stderr and "runner map" in result.stderr


def test_a_format_can_be_named(repo):
    repo.write("hosts.yaml", "gpu: [alpha, beta]\n")
    repo.run("import", "hosts.yaml", expect=1)
    assert "nodes = alpha" in repo.run("import", "--as", "inferencemax", "hosts.yaml").stdout


@pytest.mark.parametrize(
    ("runners", "pool"),
    [
        ([registered(f"build-set-x7k2p-runner-{x}") for x in ("b9d4q", "zt5wm")], "build-set { labels = [build-set]"),
        ([registered(f"a-b-{x}-runner-b9d4q", "a_b", "big") for x in ("x7k2p", "qqqqq")], "a_b { labels = [a_b, big]"),
        ([registered(f"i-0a1b2c3d4e5f6a7b{x}", "self-hosted", "ec2", ephemeral=True) for x in "89"], "ec2 { labels = [ec2]"),
        ([registered(f"gpu-{x}", "self-hosted", "gpu", ephemeral=True) for x in "01"], "gpu { nodes = gpu-[0-1]"),
        ([registered(f"ci-linux-runner-{x}", "self-hosted", "ci") for x in "01"], "ci-linux-runner { nodes"),
    ],
)
def test_short_lived_runners_become_one_autoscaled_pool(repo, runners, pool):
    fleet = repo.run("import", "-", input=page(*runners)).stdout
    assert fleet.count("pool ") == 1 and f"pool {pool}" in fleet
    repo.write("main.fleet", fleet)
    repo.run("check", "--strict", "--runners", "-", input=page(*runners))


def test_workflows_tell_how_a_scale_set_is_spelled(repo):
    repo.write(".github/workflows/ci.yml", workflow(test="gpu_large"))
    repo.run("init", "--runners", "-", input=page(registered("gpu-large-x7k2p-runner-b9d4q")))
    repo.run("check", "--strict")


def test_a_label_with_a_wildcard_picks_only_itself_or_says_so(repo):
    text = yaml.safe_dump({"labels": {"g*": ["a_0"], "gpu": ["a_0"], "xyz": ["a_0"]}, "hardware": {"g*": hardware(9)}})
    repo.write("list.json", page(registered("a_0", "self-hosted", "x*")))
    assert meaning(rebuilt(repo, text, "--runners", "list.json")) == meaning(text)
    (repo.path / "main.fleet").unlink()
    repo.write(MAP, text.replace("gpu:", "g2:"))
    assert [(d["code"], d["subject"]) for d in repo.findings("init", severity="warning")] == [("bad-value", "g*")]


@pytest.mark.parametrize(
    "text, cause",
    [("```yaml\na: [b]\n```\n", "code fence"), ("labels:\n  a:\u00a0[b]\n  c: [d]\n", "no-break space"),
     ("a: [b]\nc:\u00a0[d]\ne: [f]\n", "no-break space"), ('a: ["\\e[32mb"]', "control character")],
)  # fmt: skip
def test_pasted_debris_is_named(repo, text, cause):
    repo.write(MAP, text)
    result = repo.run("import", MAP, expect=1)
    assert cause in result.stderr and result.stdout == ""


@pytest.mark.parametrize(
    "text",
    ["self-hosted-runner:\n  # one\n  &a # two", "self-hosted-runner:\n  # one\n  ~ # two\nx: y\n",
     "x: &a [gpu]\nself-hosted-runner:\n  labels:\n    # one\n    *a # two\n"],
)  # fmt: skip
def test_comments_around_a_value_that_is_no_list_outlive_it(repo, text):
    repo.write(CONFIG, text)
    repo.write("main.fleet", f"external gpu\nemit actionlint {{ path = {CONFIG} }}")
    repo.run("build")
    repo.run("check", "--strict")
    assert re.findall("# (one|two)", repo.read(CONFIG)) == ["one", "two"]
    assert yaml.safe_load(repo.read(CONFIG))["self-hosted-runner"] == {"labels": ["gpu"]}


def test_a_config_may_end_in_a_block_scalar_without_a_line_end(repo):
    text = "# top\npaths:\n  a:\n    ignore:\n      - |\n        x"
    repo.write(CONFIG, text)
    repo.write("main.fleet", f"external gpu\nemit actionlint {{ path = {CONFIG} }}")
    repo.run("build")
    repo.run("check", "--strict")
    assert yaml.safe_load(repo.read(CONFIG)) == {**yaml.safe_load(text), "self-hosted-runner": {"labels": ["gpu"]}}
