"""`audit inferencemax`, on made-up repositories and on snapshots of the real one."""

import re

import pytest
import yaml

FLEET = """
machine four { gpus = 4, usable-memory = 860_160MiB }
machine eight { gpus = 8, usable-memory = 2_000_000MiB }
pool small { machine = four, nodes = small_[0-1], labels = [mixed, cluster:small], slots = true, hosts = 4 }
pool large { machine = eight, nodes = large_[0-1], labels = [mixed, big, cluster:large], slots = true }
emit inferencemax { path = runners.yaml }
audit inferencemax { configs = *.yaml, launchers = runners }
"""


def config(runner, *rows, scenario="fixed-seq-len", **fields):
    group = {"dram-utilization": 0.8, "search-space": list(rows)}
    rows = {scenario: [group]} if scenario == "seq-len-configs" else {"scenarios": {scenario: [group]}}
    return {"runner": runner, **fields, **rows}


def workers(count, tp, *settings):
    return {"num-worker": count, "tp": tp, "ep": 64, "additional-settings": list(settings)}


def findings(repo, master, fleet=FLEET):
    repo.write("main.fleet", fleet)
    repo.write("amd-master.yaml", master if isinstance(master, str) else yaml.safe_dump(master))
    for base in ("small", "large"):
        repo.write(f"runners/launch_{base}.sh", "")
    return repo.findings("check", "--skip-outputs")


def faults(repo, master, fleet=FLEET):
    return sorted(f"{d['code']} {d['subject']}" for d in findings(repo, master, fleet) if d["severity"] != "note")


@pytest.mark.parametrize("scenario", ["seq-len-configs", "fixed-seq-len", "agentic-coding", "one-to-come"])
def test_single_node_rows_of_each_generation(repo, scenario):
    master = {
        "fits": config("cluster:large", {"tp": 8, "ep": 16, "dcp-size": 8}, {"tp": 2, "pp": 2, "pcp-size": 2}, scenario=scenario),
        "pp": config("cluster:large", {"tp": 1}, {"tp": 8, "pp": 2}, scenario=scenario),
        "pcp": config("cluster:large", {"tp": 8, "pcp-size": 2}, {"tp": 1}, scenario=scenario),
    }
    assert faults(repo, master) == ["job-too-large pcp", "job-too-large pp"]


def test_a_row_must_fit_each_machine_that_can_take_it(repo):
    master = {name: config(name, {"tp": 8}) for name in ("mixed", "big", "large_1", "small_1")}
    assert faults(repo, master) == ["job-too-large mixed", "job-too-large small_1"]
    assert faults(repo, master, FLEET + "drain small_[0-1] { reason = repair }") == [
        "job-unroutable small_1",
        "label-drained cluster:small",
    ]


@pytest.mark.parametrize(
    ("row", "fits"),
    [
        ({"prefill": workers(2, 4), "decode": workers(1, 8)}, True),
        ({"prefill": workers(2, 4), "decode": workers(3, 3)}, False),
        ({"prefill": workers(1, 16), "decode": workers(0, 16, "DECODE_NODES=9")}, True),
        ({"prefill": {**workers(1, 16), "pp": 2}, "decode": workers(0, 1)}, False),
        ({"prefill": workers(1, 1, "PREFILL_NODES=2"), "decode": workers(1, 1, "DECODE_NODES=3")}, False),
        ({"worker": {"tp": 16}}, True),
        ({"worker": {"tp": 4}, "num-nodes": 5}, False),
        ({"tp": 16}, True),
    ],
)
def test_multi_node_rows_are_judged_only_against_stated_hosts(repo, row, fits):
    master = {"a": config("cluster:small", row, multinode=True)}
    assert faults(repo, master) == ([] if fits else ["job-too-large a"])
    assert faults(repo, master, FLEET.replace(", hosts = 4", "")) == []
    assert faults(repo, master, FLEET.replace(", slots = true, hosts = 4", "")) == []


def test_unknown_sizes_give_one_note_for_each_label(repo):
    master = {f"c{i}": config("big", {"tp": 8}, {"tp": 4}) for i in range(9)}
    fleet = FLEET.replace("machine = eight, ", "")
    [note] = [d for d in findings(repo, master, fleet) if d["code"] == "not-checked"]
    assert (note["subject"], "9 configs" in note["message"]) == ("big", True)


@pytest.mark.parametrize(
    ("runner", "row", "expected"),
    [
        ("cluster:large", {"tp": 8}, []),
        ("big", {"tp": 8}, ["hardware-missing big"]),
        ("large_0", {"tp": 8}, ["hardware-missing large_0"]),
        ("cluster:gone", {"tp": 8}, ["label-unknown cluster:gone"]),
        ("cluster:large", {"prefill": workers(1, 16), "decode": workers(1, 3)}, []),
        ("cluster:large", {"prefill": workers(1, 12), "decode": workers(1, 8)}, ["config-invalid a"]),
    ],
)
def test_dram_rows(repo, runner, row, expected):
    assert faults(repo, {"a": config(runner, {**row, "kv-offloading": "dram"}, scenario="agentic-coding")}) == expected


def test_agentic_configs_need_a_cluster_only_with_the_labels_layout(repo):
    master = {"a": config("big", {"tp": 8, "kv-offloading": "none"}, scenario="agentic-coding")}
    assert faults(repo, master) == ["config-invalid a"]
    repo.run("check", "--skip-outputs", expect=1)
    assert faults(repo, master, FLEET.replace("runners.yaml", "runners.yaml, layout = flat")) == []


def launcher_findings(repo, runner, extra):
    found = findings(repo, {"a": config(runner, {"tp": 1})}, FLEET + extra)
    return sorted(f"{d['severity']} {d['code']} {d['subject']}" for d in found if d["code"].startswith("launcher"))


def test_a_missing_launcher_is_an_error_only_where_a_config_can_land(repo):
    pool = "pool new { nodes = [x_0, y_0, z[1-2]], labels = [new, cluster:new] }\ndrain y_0 { reason = repair }"
    for runner, errors in {"big": [], "x_0": ["x"], "new": ["x", "z1", "z2"]}.items():
        expected = [f"{'error' if b in errors else 'warning'} launcher-missing {b}" for b in ("x", "y", "z1", "z2")]
        assert launcher_findings(repo, runner, pool) == sorted(expected)


def test_a_link_is_a_launcher_unless_it_leads_nowhere(repo):
    pool = "pool new { nodes = [x_0, y_0, z_0], labels = [new, cluster:new] }"
    repo.write("runners/launch_shared.sh", "")
    for name, target in {"x": "shared", "y": "gone", "z": "z"}.items():
        (repo.path / f"runners/launch_{name}.sh").symlink_to(f"launch_{target}.sh")
    assert launcher_findings(repo, "new", pool) == ["error launcher-missing y", "error launcher-missing z"]


def test_pools_outside_the_map_follow_no_convention(repo):
    fleet = FLEET.replace("runners.yaml", "runners.yaml, pools = [small, large]") + "pool cpu { nodes = cpu_0 }"
    assert faults(repo, {"a": config("big", {"tp": 1})}, fleet) == []
    assert faults(repo, {"a": config("cpu", {"tp": 1})}, fleet) == ["cluster-missing cpu", "launcher-missing cpu"]


def test_the_map_is_no_master_config_and_paths_must_exist(repo):
    repo.write("runners.yaml", "labels: {}\n")
    assert faults(repo, {}) == []
    assert faults(repo, {}, FLEET.replace("*.yaml", "*.yml").replace("= runners }", "= scripts }")) == [
        "unreadable *.yml",
        "unreadable scripts",
    ]


ROWS = "a:\n  runner: big\n  scenarios:\n    fixed-seq-len:\n    - search-space:\n      - "


@pytest.mark.parametrize(
    ("master", "line", "words"),
    [
        ("# nothing\n", 1, "not a mapping"),
        ("a: 1\n", 1, "no `runner`"),
        ("a:\n  runner: [x]\n", 2, "one label"),
        ("a:\n  runner: big\n  scenarios: []\n", 3, "not a mapping"),
        ("a:\n  runner: big\n  seq-len-configs:\n  - isl: 1\n", 4, "no `search-space`"),
        (ROWS + "{ ep: 8 }", 6, "`tp` is missing"),
        (ROWS + "{ tp: 0 }", 6, "whole number"),
        (ROWS + "{ tp: 8, pp: 1.5 }", 6, "whole number"),
        (ROWS + "{ tp: 8, dcp-size: 3 }", 6, "does not divide"),
        (ROWS + "prefill: 4", 6, "`tp` is missing"),
        (ROWS.replace("big", "cluster:large") + "{ tp: 8, kv-offloading: dram }", 6, "dram-utilization"),
        (ROWS + "{ tp: 9000000000, pp: 9000000000 }", 6, ""),
        (ROWS + "{ tp: 8 }\n<<<<<<< HEAD\n", 7, "conflict"),
    ],
)
def test_a_broken_master_gives_one_located_error(repo, master, line, words):
    [error] = [d for d in findings(repo, master) if d["severity"] != "note"]
    assert (error["severity"], error["file"], error["line"]) == ("error", "amd-master.yaml", line)
    assert words in error["message"]


def test_untidy_masters_give_the_same_findings(repo):
    master = {"a": config("big", {"tp": 16}), "b": config("nowhere", {"tp": 16})}
    copies = [
        "\ufeff" + yaml.safe_dump(master, indent=6, explicit_start=True).replace("\n", "\r\n"),
        yaml.safe_dump(master, default_flow_style=True),
        yaml.safe_dump(master, default_style='"'),
        ROWS.replace("a:", "a: &a") + "{ tp: 1_6 }\nb:\n  <<: *a\n  runner: 'nowhere'\n",
    ]
    for copy in copies:
        assert faults(repo, copy) == ["job-too-large a", "label-unknown nowhere"], copy


@pytest.mark.parametrize(
    ("snapshot", "folder", "warnings"),
    [
        ("2026-04-26-100a5ec", ".github/configs", ""),
        (
            "2026-08-21-843c625",
            "configs",
            "launcher-missing:b300-cw launcher-missing:mi300x-tw node-padding:b300-cw "
            "cluster-missing:b200-cw cluster-missing:b200-nb cluster-missing:b200-dgxc-slurm cluster-missing:h200-nb "
            "cluster-missing:mi355x-amds",
        ),
    ],
)
def test_the_errors_in_a_real_snapshot_are_its_certain_faults(repo, corpus, snapshot, folder, warnings):
    source = corpus / "inferencemax" / snapshot
    for file in source.glob("*.yaml"):
        repo.write(f"{folder}/{file.name}", file.read_bytes())
    for launcher in (source / "launchers.txt").read_text().split():
        repo.write(launcher, "")
    repo.run("init")
    found = repo.findings("check")

    codes = {"unknown-runner": "label-unknown", "no-launcher": "launcher-missing"}
    certain = re.findall(r"^\| (\S+) \| `(.+?)` \| certain", (source / "expected.md").read_text(), flags=re.MULTILINE)
    errors = [d for d in found if d["severity"] == "error"]
    assert {(d["code"], d["subject"]) for d in errors} == {(codes[kind], subject) for kind, subject in certain}
    for error in errors:
        assert "runner:" in repo.read(error["file"]).splitlines()[error["line"] - 1]
    assert {f"{d['code']}:{d['subject']}" for d in found if d["severity"] == "warning"} == set(warnings.split())


def test_thousands_of_configs_on_thousands_of_pools_stay_within_the_work_limit(repo):
    count = 6000
    pools = "".join(f"pool p{i} {{ machine = m, slots = true, hosts = {2 + i}, max = 1, labels = [gpu] }}\n" for i in range(count))
    repo.write("main.fleet", "machine m { gpus = 8 }\n" + pools + "audit inferencemax { configs = master.yaml }")
    rows = "[{tp: 8}, {worker: {tp: 8, num-worker: WORKERS}}]"
    config = f"{{runner: gpu, seq-len-configs: [{{search-space: {rows}}}]}}"
    repo.write("master.yaml", "".join(f"c{i}: {config.replace('WORKERS', '3' if i == 7 else '2')}\n" for i in range(count)))
    assert [(d["code"], d["subject"]) for d in repo.findings("check")] == [("job-too-large", "c7")]
