"""Faults that an unknown, a wide pattern or a second spelling could hide, each beside a healthy twin."""

import pytest

from workflow_harness import Audit, workflow

POOLS = """
    pool gpu { os = linux, max = 2 }
    pool mac { os = macos, max = 2 }
    pool off { os = linux, max = 0 }
    allow label-drained { subjects = [off], reason = "switched off" }
"""
UNKNOWN = "'${{ vars.X }}'"
EMIT = "emit actionlint { path = .github/actionlint.yaml }\n"


@pytest.mark.parametrize(
    ("job", "outside", "faults"),
    [
        (f"runs-on: [gpu, mac, {UNKNOWN}]", "", ["error job-unroutable"]),
        (f"runs-on: [gpu, windows, {UNKNOWN}]", "", ["error job-unroutable"]),
        (f"runs-on: ['off', {UNKNOWN}]", "", ["error job-unroutable"]),
        (f"runs-on: {{group: {UNKNOWN}, labels: [gpu, mac]}}", "", ["error job-unroutable"]),
        (f"runs-on: [mac, {UNKNOWN}]\ncontainer: debian", "", ["error job-not-linux"]),
        ("runs-on: {group: lab, labels: mac}\ncontainer: debian", "", ["error job-not-linux"]),
        (f"runs-on: [gpu, {UNKNOWN}]\ncontainer: debian", "", []),
        (f"runs-on: [self-hosted, {UNKNOWN}]\ncontainer: debian", "", []),
        (f"runs-on: [gpu, mac, {UNKNOWN}]", "external rented", []),
        (f"runs-on: {{group: {UNKNOWN}, labels: [gpu, mac]}}", "external rented { kind = group }", []),
        ("runs-on: [gpu, mac, 'one-${{ github.run_id }}']", "", []),
    ],
)
def test_an_unknown_does_not_excuse_the_known_labels(repo, job, outside, faults):
    assert Audit(repo, workflow(job), POOLS + outside).faults == faults


@pytest.mark.parametrize(("label", "faults"), [("linux", ["error job-unroutable"]), ("linux-big", [])])
def test_a_pattern_does_not_take_over_a_default_label(repo, label, faults):
    assert Audit(repo, workflow(f"runs-on: [{label}, gpu, mac]"), POOLS + "external linux*").faults == faults


@pytest.mark.parametrize(
    ("listed", "asked", "fleet"),
    [("x86", "X86", "pool old { arch = x86 }\n"), ("xcode-27", "Xcode-27", "external xcode-27\n")],
)
def test_actionlint_needs_the_listed_case_of_a_label_that_it_lacks(repo, listed, asked, fleet):
    repo.write("main.fleet", fleet + EMIT)
    repo.run("build")
    assert Audit(repo, workflow(f"runs-on: {listed}"), fleet + EMIT).faults == []
    audit = Audit(repo, workflow(f"runs-on: {asked}"), fleet + EMIT)
    assert audit.faults == ["warning label-unlisted"]
    assert f"`{listed}`" in audit.of("label-unlisted")[0]["help"]


@pytest.mark.parametrize(("runs_on", "unused"), [("self-hosted", []), ("h100", []), ("ubuntu-latest", ["h100", "sxm"])])
def test_a_pool_that_other_labels_reach_is_not_called_unused(repo, runs_on, unused):
    audit = Audit(repo, workflow(f"runs-on: {runs_on}"), "pool lab { labels = [h100, sxm] }")
    assert audit.subjects("label-unused") == unused


@pytest.mark.parametrize(
    ("notes", "lost"),
    [
        ("node a_[0-1] { host = box }", True),
        ("node a_0 { host = box }\nnode b_0 { host = box }", True),
        ("node a_0 { host = box }\nnode a_1 { host = other }", False),
        ("node a_0 { host = box }\nnode c_0 { host = box }", False),
        ("node a_[0-1] { description = new }", False),
    ],
)
def test_nodes_on_one_host_are_lost_together(repo, notes, lost):
    pools = "pool a { nodes = a_[0-1], labels = [x] }\npool b { nodes = b_0, labels = [x] }\npool c { nodes = c_0 }\n"
    repo.write("main.fleet", pools + "job j { runs-on = x, parallel = 2, survive = node }\n" + notes)
    errors = [finding["message"] for finding in repo.findings("check", severity="error")]
    message = "job `j` does not survive the loss of host `box`: it needs 2 runners at once, but 1 is left"
    assert errors == ([message] if lost else [])


@pytest.mark.parametrize(
    ("label", "is_larger"),
    [("ubuntu-latest-32-cores", True), ("windows-2022-16core", True), ("8-core-ubuntu", True), ("ubuntu-core", False), ("lab-8-cores", False)],
)
def test_init_declares_the_usual_names_of_larger_runners(repo, label, is_larger):
    repo.write("configs/runners.yaml", "h100: [h_0]\n")
    repo.write(".github/workflows/ci.yml", workflow(f"runs-on: {label}"))
    repo.run("init")
    assert (f"external {label} {{ confirmed = false }}\n" in repo.read("main.fleet")) == is_larger


@pytest.mark.parametrize(
    ("text", "cause"), [("h100: [h_0]\nh200: []\n", "`h200` has no runners"), ("tolerations: [gpu]\nvolumes: []\n", "none of the formats")]
)
def test_import_tells_a_faulty_flat_map_from_another_file(repo, text, cause):
    repo.write("old.yaml", text)
    assert cause in repo.run("import", "old.yaml", expect=1).stderr


@pytest.mark.parametrize(("runner", "faults"), [("mac", ["error job-not-linux"]), ("gpu", [])])
def test_services_from_an_expression_need_linux_row_by_row(repo, runner, faults):
    rows = f"[{{runner: {runner}, services: {{db: {{image: postgres}}}}}}, {{runner: mac, services: {{}}}}]"
    job = "runs-on: ${{ matrix.runner }}\nservices: ${{ matrix.services }}\n" + f"strategy: {{matrix: {{include: {rows}}}}}"
    assert Audit(repo, workflow(job), POOLS).faults == faults


@pytest.mark.parametrize(
    ("text", "faults"),
    [
        ("job: {a: {runs-on: gpu}}", ["error workflow-invalid"]),
        ("jobs:\na: {runs-on: gpu}", ["error workflow-invalid"]),
        ("env: {a: b}", ["warning workflow-invalid"]),
        ("jobs: {a: {runs-on: gpu}, A: {runs-on: gpu}}", ["error workflow-invalid"]),
        ("jobs: {a: {runs-on: gpu}, B: {runs-on: gpu}}", []),
        ("jobs: {a: {runs-on: gpu, strategy: {matrix: {os: [1], OS: [2]}}}}", ["error workflow-invalid"]),
        ("jobs: {a: {runs-on: gpu, strategy: {matrix: {os: [1], CC: [2]}}}}", []),
    ],
)
def test_jobs_and_rows_are_not_lost_under_a_wrong_or_repeated_key(repo, text, faults):
    assert Audit(repo, f"on: push\n{text}\n", POOLS).faults == faults
