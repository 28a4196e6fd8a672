"""What GitHub refuses in the parts that decide where a job runs, each beside a twin that it accepts."""

import pytest

from workflow_harness import Audit, coverage, workflow

FLEET = "pool gpu { os = linux, group = big }"
LIB = workflow("runs-on: ${{ inputs.runner }}", "workflow_call: {inputs: {runner: {type: string, required: true}}}")


def matrix(rows):
    return f"runs-on: gpu\nstrategy:\n  matrix: {rows}"


def call(arguments):
    return f"uses: ./.github/workflows/lib.yml\nwith: {arguments}"


# The job with `@` in it, the text that GitHub refuses there, and one that it accepts.
TWINS = {
    "matrix in if": ("if: @.x\n" + matrix("{x: [1]}"), "matrix", "vars"),
    "env in if": ("if: @.X\nruns-on: gpu", "env", "vars"),
    "secrets in runs-on": ("runs-on: ${{ @.X && 'gpu' || 'gpu' }}", "secrets", "vars"),
    "steps in a matrix": (matrix("{x: ['${{ @.x }}']}"), "steps", "vars"),
    "matrix in a matrix": (matrix("{x: ['${{ @.x }}']}"), "matrix", "github"),
    "env in with": (call("{runner: \"${{ @.X && 'gpu' || 'gpu' }}\"}"), "env", "vars"),
    "misspelt context": ("runs-on: ${{ @.x }}\nstrategy: {matrix: {x: [gpu]}}", "matix", "matrix"),
    "text without quotes": ("runs-on: ${{ @ }}", "gpu", "'gpu'"),
    "unknown function": ("runs-on: ${{ @('gpu') }}", "lower", "format"),
    "hashFiles": ("if: @('a')\nruns-on: gpu", "hashFiles", "toJSON"),
    "case without a default": ("runs-on: ${{ case(true, 'gpu'@) }}", ", false, 'gpu'", ", 'gpu'"),
    "case on text": ("runs-on: ${{ case(@, 'gpu', 'gpu') }}", "'a'", "true"),
    "fromJSON of a bare word": ("runs-on: ${{ fromJSON('@') }}", "gpu", '"gpu"'),
    "empty row": (matrix("{x: [@]}"), "", "1"),
    "row is no list": (matrix("{x: @}"), "1", "[1]"),
    "matrix without rows": (matrix("{@}"), "", "x: [1]"),
    "matrix is a list": (matrix("@"), "[a]", "{x: [a]}"),
    "matrix is JSON text": (matrix("${{ @('{\"x\":[1]}') }}"), "toJSON", "fromJSON"),
    "matrix is a variable": (matrix("${{ @(vars.M) }}"), "", "fromJSON"),
    "exclude of no row": (matrix("{x: [1, 2], exclude: [{@: 1}]}"), "y", "x"),
    "empty include entry": (matrix("{x: [1], include: [{@}]}"), "", "y: 1"),
    "include is a mapping": (matrix("{x: [1], include: @}"), "{y: 1}", "[{y: 1}]"),
    "key of strategy": ("runs-on: gpu\nstrategy: {@: {x: [1]}}", "matrx", "matrix"),
    "max-parallel": (matrix("{x: [1]}") + "\n  max-parallel: @", "many", "2"),
    "key of runs-on": ("runs-on: {group: big, @: gpu}", "label", "labels"),
    "group prefix": ("runs-on: {group: @/big}", "team", "org"),
    "group prefix in upper case": ("runs-on: {group: @/big}", "Org", "org"),
    "group is a list": ("runs-on: {group: @}", "[big]", "big"),
    "empty label": ("runs-on: [gpu, '@']", "", "linux"),
    "label of a missing key": ("runs-on: ${{ matrix.@ }}\nstrategy: {matrix: {x: [gpu]}}", "y", "x"),
    "unknown need": ("runs-on: gpu\nneeds: @", "frist", "first"),
    "needs itself": ("runs-on: gpu\nneeds: @", "test", "first"),
    "undeclared output": ("runs-on: ${{ needs.first.outputs.@ }}\nneeds: first", "runer", "runner"),
    "output of a job that is not needed": ("runs-on: ${{ needs.first.outputs.runner }}\nneeds: [@]", "", "first"),
    "runs-on beside uses": (call("{runner: gpu}") + "\n@: gpu", "runs-on", "name"),
    "undeclared input": (call("{runner: gpu@}"), ", runer: gpu", ""),
    "list as an input": (call("{runner: @}"), "[gpu]", "gpu"),
    "list from a matrix as an input": (call("{runner: '${{ matrix.x }}'}") + "\nstrategy: {matrix: {x: [@]}}", "[gpu]", "gpu"),
    "required input": (call("{@}"), "", "runner: gpu"),
    "call without a ref": ("uses: acme/infra/.github/workflows/x.yml@", "", "\x40main"),
    "call of an action": ("uses: acme/infra@", "\x40main", "/.github/workflows/x.yml\x40main"),
    "literal in upper case": ("if: github.event.draft == @\nruns-on: gpu", "True", "true"),
    "null in upper case": ("if: vars.X != @\nruns-on: gpu", "NULL", "null"),
    "YAML boolean in mixed case": ("if: @\nruns-on: gpu", "fALSE", "False"),
    "key of a literal": ("if: |\n  @.x\nruns-on: gpu", "'a'", "('a')"),
    "insert as a value": (matrix("{x: ['${{ @ }}']}"), "insert", "vars.insert"),
    "misspelt job key": ("runs-on: gpu\n@: first", "need", "needs"),
    "misindented job key": ("runs-on: gpu\n@: {x: [1]}", "matrix", "future-feature"),
    "key of the other kind of job": (call("{runner: gpu}") + "\n@: alpine", "container", "name"),
    "output in two cases": ("runs-on: gpu\noutputs: {x: a, @: b}", "X", "y"),
    "include key in two cases": (matrix("{include: [{x: 1, @: 2}]}"), "X", "y"),
    "needs is a mapping": ("runs-on: gpu\nneeds: @", "{first: 1}", "[first]"),
    "empty strategy": ("runs-on: gpu\nstrategy: @", "", "{}"),
    "computed matrix in a list": (matrix("@"), "['${{ fromJSON(vars.M) }}']", "${{ fromJSON(vars.M) }}"),
    "quoted fail-fast": ("runs-on: gpu\nstrategy: {fail-fast: @}", "'false'", "false"),
    "quoted max-parallel": (matrix("{x: [1]}") + "\n  max-parallel: @", "'2'", "2"),
    "output is a list": ("runs-on: gpu\noutputs: {x: @}", "[a]", "a"),
    "container is a list": ("runs-on: gpu\ncontainer: @", "[alpine]", "alpine"),
    "container without an image": ("runs-on: gpu\ncontainer: {options: --rm@}", "", ", image: alpine"),
    "key of a service": ("runs-on: gpu\nservices: {db: {@: postgres}}", "imge", "image"),
    "expression in uses": ("uses: ./.github/workflows/@.yml\nwith: {runner: gpu}", "${{ vars.X }}", "lib"),
}


@pytest.mark.parametrize("twin", TWINS)
def test_refusal(repo, twin):
    job, refused, accepted = TWINS[twin]
    for text, faults in [(refused, ["error workflow-invalid"]), (accepted, [])]:
        ci = workflow(job.replace("@", text), first="runs-on: gpu\noutputs: {runner: gpu}")
        audit = Audit(repo, ci, FLEET, lib=LIB)
        assert (audit.faults, audit.unknown) == (faults, [])
        checked, jobs = coverage(repo)
        assert jobs - checked == len(audit.of("not-checked"))


def test_a_file_may_reach_fifty_workflows(repo):
    libs = {f"lib{n}": workflow("runs-on: gpu", "workflow_call") for n in range(51)}
    for count, faults in [(50, []), (51, ["error workflow-invalid"])]:
        ci = workflow(**{name: f"uses: ./.github/workflows/{name}.yml" for name in list(libs)[:count]})
        assert Audit(repo, ci, FLEET, **libs).faults == faults


@pytest.mark.parametrize(("ref", "codes"), [("main", ["workflow-invalid"]), ("v1", [])])
def test_a_plain_folder_says_nothing_of_the_inputs_at_an_old_ref(repo, ref, codes):
    repo.write("infra/.github/workflows/lib.yml", LIB)
    Audit(repo, workflow(f"uses: acme/infra/.github/workflows/lib.yml@{ref}\nwith: {{runner: gpu, old: 1}}"), FLEET)
    assert [d["code"] for d in repo.findings("check", "--checkout", "acme/infra=infra")] == codes


REFUSED = ["error workflow-invalid"]


@pytest.mark.parametrize(
    ("refused", "accepted"),
    [("cuda-12.8", "cuda-12-8"), ("1st", "_1st"), ("__test", "_test"), ("a" * 100, "a" * 99), ("tést", "Test")],
)
def test_job_id(repo, refused, accepted):
    assert Audit(repo, workflow(**{refused: "runs-on: gpu"}), FLEET).faults == REFUSED
    assert Audit(repo, workflow(**{accepted: "runs-on: gpu"}), FLEET).faults == []


@pytest.mark.parametrize(("level_count", "faults"), [(10, []), (11, REFUSED), (25, REFUSED)])
def test_calls_may_nest_ten_levels(repo, level_count, faults):
    jobs = [f"uses: ./.github/workflows/level{level}.yml" for level in range(1, level_count)] + ["runs-on: gpu"]
    libs = {f"level{level}": workflow(job, "workflow_call") for level, job in enumerate(jobs[1:], 1)}
    assert Audit(repo, workflow(jobs[0]), FLEET, **libs).faults == faults


@pytest.mark.parametrize(("arguments", "faults"), [("{}", REFUSED), ("{SUITE: unit}", [])])
def test_a_required_input_is_required_even_if_it_is_unread_and_has_a_default(repo, arguments, faults):
    lib = workflow("runs-on: gpu", "workflow_call: {inputs: {suite: {type: string, required: true, default: all}}}")
    assert Audit(repo, workflow(call(arguments)), FLEET, lib=lib).faults == faults


@pytest.mark.parametrize(
    ("event", "refused", "accepted"),
    [
        ("workflow_call", "{default: a}", "{type: string, default: a}"),
        ("workflow_call", "{type: choice}", "{type: number}"),
        ("workflow_call", "{type: boolean, default: 'true'}", "{type: boolean, default: true}"),
        ("workflow_call", "{type: string, required: yes}", "{type: string, required: True}"),
        ("workflow_dispatch", "{defalt: a}", "{default: a}"),
        ("workflow_dispatch", "{default: [a]}", "{default: 1, required: 'true'}"),
        ("workflow_dispatch", "{default: '${{ vars.X }}'}", "{type: boolean, default: 'false'}"),
        ("workflow_dispatch", "{type: choice}", "{type: choice, options: [a]}"),
    ],
)
def test_input_definition(repo, event, refused, accepted):
    job = "runs-on: ${{ inputs.x && 'gpu' || 'gpu' }}"
    for fields, faults in [(refused, REFUSED), (accepted, [])]:
        assert Audit(repo, workflow(job, f"{event}: {{inputs: {{x: {fields}}}}}"), FLEET).faults == faults


def test_a_dispatch_input_that_no_job_reads_is_not_validated(repo):
    assert Audit(repo, workflow("runs-on: gpu", "workflow_dispatch: {inputs: {x: {type: bool}}}"), FLEET).faults == []


def test_an_input_mismatch_points_to_the_checkout(repo):
    repo.write("infra/.github/workflows/lib.yml", LIB)
    Audit(repo, workflow("uses: acme/infra/.github/workflows/lib.yml@main\nwith: {runner: gpu, new: 1}"), FLEET)
    output = repo.run("check", "--checkout", "acme/infra=infra", expect=1).stderr
    assert "the checkout of `acme/infra` declares the inputs here" in output
