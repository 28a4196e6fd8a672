"""`job { workflow = ... }` and `--gpus` make a workflow job's needs count."""

import pytest

from workflow_harness import Audit, workflow

MACHINES = "machine one { gpus = 1 }\nmachine eight { gpus = 8 }\n"
SWEEP = workflow(sweep="runs-on: gpu\nstrategy: {matrix: {a: [1, 2, 3], b: [1, 2]}}")
LINKED = "job sweep { workflow = ci.yml/sweep }\n"


def test_a_wide_matrix_alone_is_no_finding(repo):
    assert Audit(repo, SWEEP, "pool gpu { max = 1 }").faults == []


@pytest.mark.parametrize(("runners", "faults"), [(6, []), (5, ["error job-short"])])
def test_a_job_takes_its_labels_and_copies_from_the_workflow(repo, runners, faults):
    assert Audit(repo, SWEEP, f"pool gpu {{ max = {runners} }}\n" + LINKED).faults == faults


@pytest.mark.parametrize(
    ("more", "fault"),
    [
        ("job sweep { workflow = ci.yml/sweep, gpus = 8 }", "error job-too-large"),
        ("job sweep { workflow = ci.yml/sweep, survive = pool }", "error single-point"),
        (LINKED + "job other { runs-on = gpu }\npeak night { jobs = * }", "error peak-short"),
        ("job sweep { workflow = ci.yml/swep }", "error unknown-name"),
        ("job sweep { workflow = gone.yml/sweep }", "error unknown-name"),
    ],
)
def test_it_adds_what_the_workflow_cannot_say(repo, more, fault):
    assert Audit(repo, SWEEP, MACHINES + "pool gpu { max = 6, machine = one }\n" + more).faults == [fault]


@pytest.mark.parametrize(("runners", "faults"), [(4, []), (3, ["error peak-short"])])
def test_the_rows_of_a_matrix_compete_for_runners(repo, runners, faults):
    ci = workflow(sweep="runs-on: ${{ matrix.r }}\nstrategy: {matrix: {r: [a, b], n: [1, 2]}}")
    assert Audit(repo, ci, f"pool p {{ max = {runners}, labels = [a, b] }}\n" + LINKED).faults == faults


def test_the_branches_of_a_condition_do_not(repo):
    ci = workflow(sweep="runs-on: ${{ vars.X && 'a' || 'b' }}\nstrategy: {matrix: {n: [1, 2]}}")
    fleet = "pool p { max = 2, labels = [a, b] }\n" + LINKED
    assert Audit(repo, ci, fleet).faults == []
    assert Audit(repo, ci, fleet + "peak night { jobs = sweep }").faults == []


def test_a_call_stands_for_the_jobs_that_it_starts(repo):
    ci = workflow(sweep="uses: ./.github/workflows/lib.yml\nstrategy: {matrix: {n: [1, 2]}}")
    lib = workflow("runs-on: gpu", "workflow_call", other="runs-on: gpu")
    assert Audit(repo, ci, "pool gpu { max = 4 }\n" + LINKED, lib=lib).faults == []
    assert Audit(repo, ci, "pool gpu { max = 3 }\n" + LINKED, lib=lib).faults == ["error job-short"]


def test_an_unknown_width_is_not_checked_until_it_is_stated(repo):
    ci = workflow(sweep="runs-on: gpu\nstrategy: {matrix: {n: '${{ fromJSON(vars.N) }}'}}")
    assert Audit(repo, ci, "pool gpu { max = 2 }\n" + LINKED).subjects("not-checked") == ["sweep"]
    audit = Audit(repo, ci, "pool gpu { max = 2 }\njob sweep { workflow = ci.yml/sweep, parallel = 3 }")
    assert (audit.faults, audit.of("not-checked")) == (["error job-short"], [])


def test_it_needs_no_audit_and_leaves_outputs_as_build_wrote_them(repo):
    repo.write(".github/workflows/ci.yml", SWEEP + "  other: {runs-on: gone}\n")
    repo.write("main.fleet", "pool gpu { max = 5 }\nemit json { path = fleet.json }\n" + LINKED)
    repo.run("build")
    assert [d["code"] for d in repo.findings("check") if d["severity"] != "note"] == ["job-short"]


@pytest.mark.parametrize(
    "options", ["--gpus @", "--shm-size 2g --gpus=@ --ipc host", "--gpus count=@", "--gpus ${{ matrix.n }}"]
)
def test_gpus_in_the_container_options_are_a_need(repo, options):
    for gpus, faults in [(1, []), (2, ["error job-too-large"])]:
        job = f"runs-on: gpu\nstrategy: {{matrix: {{n: [@]}}}}\ncontainer:\n  image: cuda\n  options: {options}"
        ci = workflow(job.replace("@", str(gpus)))
        assert Audit(repo, ci, MACHINES + "pool gpu { os = linux, machine = one }").faults == faults


def test_gpus_go_with_their_own_row(repo):
    fleet = MACHINES + "pool small { os = linux, machine = one }\npool large { os = linux, machine = eight }"
    job = """
        strategy: {matrix: {include: [{r: small, n: all}, {r: large, n: 8}]}}
        runs-on: ${{ matrix.r }}
        container: {image: cuda, options: '--gpus ${{ matrix.n }}'}
    """
    assert Audit(repo, workflow(job), fleet).faults == []
    assert Audit(repo, workflow(job.replace("n: all", "n: 8")), fleet).faults == ["error job-too-large"]


@pytest.mark.parametrize(("copies", "faults"), [("[1]", []), ("[1, 2]", ["error job-short"])])
def test_a_job_that_names_a_node_has_one_runner(repo, copies, faults):
    ci = workflow(sweep=f"runs-on: a_0\nstrategy: {{matrix: {{n: {copies}}}}}")
    assert Audit(repo, ci, "pool a { nodes = a_[0-3], name-labels = true }\n" + LINKED).faults == faults


@pytest.mark.parametrize(
    ("pools", "faults"),
    [
        ("pool p { max = 3, labels = [a, b, c] }", []),
        ("pool p { max = 2, labels = [a, b, c] }", ["error peak-short"]),
        ("pool p { max = 3, labels = [a, c] }\npool b { max = 2 }", []),
        ("pool p { max = 2, labels = [a, c] }\npool b { max = 2 }", ["error peak-short"]),
    ],
)
def test_max_parallel_admits_any_mix_of_rows(repo, pools, faults):
    ci = workflow(sweep="runs-on: ${{ matrix.r }}\nstrategy: {max-parallel: 3, matrix: {r: [a, b, c], n: [1, 2]}}")
    assert Audit(repo, ci, pools + "\n" + LINKED).faults == faults


def test_too_many_mixes_of_rows_are_not_checked(repo):
    labels = ", ".join(f"label-{index}" for index in range(20))
    ci = workflow(sweep=f"runs-on: ${{{{ matrix.r }}}}\nstrategy: {{max-parallel: 10, matrix: {{r: [{labels}]}}}}")
    audit = Audit(repo, ci, f"pool p {{ max = 10, labels = [{labels}] }}\n" + LINKED)
    assert (audit.faults, audit.subjects("not-checked")) == ([], ["sweep"])


@pytest.mark.parametrize(("runners", "faults"), [(3, []), (2, ["error job-short"])])
def test_the_width_of_long_needs_chains_is_their_number(repo, runners, faults):
    jobs = {f"job{index}": "runs-on: gpu" + f"\nneeds: job{index - 3}" * (index >= 3) for index in range(120)}
    ci = workflow(sweep="uses: ./.github/workflows/lib.yml")
    audit = Audit(repo, ci, f"pool gpu {{ max = {runners} }}\n" + LINKED, lib=workflow(on="workflow_call", **jobs))
    assert audit.faults == faults
