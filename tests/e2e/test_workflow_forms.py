"""Each form of `runs-on` that real repositories use: the custom labels it yields, and whether they are all known."""

import pytest

from workflow_harness import Audit, coverage, workflow

CHOICE = "workflow_dispatch: {inputs: {runner: {type: choice, options: [a, b], default: a}}}"
CALLED = "workflow_call: {inputs: {runner: {type: string, default: fallback}}}"


def job(runs_on, matrix=None, on="push", more=""):
    strategy = f"\nstrategy:\n  matrix: {matrix}" if matrix else ""
    return {"ci": workflow(f"runs-on: {runs_on}{strategy}\n{more}", on)}


def call(uses, fields="", on=CALLED):
    return {"ci": workflow(f"uses: {uses}\n{fields}"), "lib": workflow("runs-on: ${{ inputs.runner }}", on)}


FORMS = {
    "hosted": (job("ubuntu-latest"), "", True),
    "hosted, newer than actionlint": (job("ubuntu-26.04-arm"), "", True),
    "hosted no longer": (job("ubuntu-20.04"), "ubuntu-20.04", True),
    "custom": (job("a"), "a", True),
    "whole expression": (job("${{ 'a' }}"), "a", True),
    "mixed text": (job("npu-${{ matrix.n }}", "{n: [2, 4]}"), "npu-2 npu-4", True),
    "mixed text, hosted": (job("${{ matrix.os }}-latest", "{os: [ubuntu, macos, bsd]}"), "bsd-latest", True),
    "number in text": (job("ubuntu-${{ matrix.v }}", "{v: [22.04, 24.10, '25.10']}"), "ubuntu-24.1 ubuntu-25.10", True),
    "list": (job("[self-hosted, a, 010, 4090]"), "10 4090 a", True),
    "list with an expression": (job("[self-hosted, '${{ matrix.x }}']", "{x: [a, b]}"), "a b", True),
    "list spliced into a list": (job("[a, '${{ matrix.x }}']", "{x: [[b, c]]}"), "a b c", True),
    "group only": (job("{group: org/large}"), "", False),
    "labels only": (job("{labels: [a, b]}"), "a b", True),
    "group and label": (job("{group: large, labels: a}"), "a", True),
    "matrix.x": (job("${{ MATRIX.X }}", "{x: [a, b]}"), "a b", True),
    "matrix.x.y": (job("${{ matrix.x.y }}", "{x: [{y: a, z: no}, {y: b}]}"), "a b", True),
    "matrix[index]": (job("${{ matrix['x'][1] }}", "{x: [[no, a], [no, b]]}"), "a b", True),
    "include": (job("${{ matrix.r }}", "{x: [1, 2], include: [{r: a}, {x: 2, r: b}, {x: 3, r: c}]}"), "a b c", True),
    "include overwritten": (job("${{ matrix.r }}", "{x: [1], include: [{r: no}, {x: 1, r: a}]}"), "a", True),
    "only include": (job("${{ matrix.r }}", "{include: [{r: a}, {r: b}]}"), "a b", True),
    "exclude": (job("${{ matrix.x }}${{ matrix.y }}", "{x: [a, b], y: [1, 2], exclude: [{x: b, y: 1}]}"), "a1 a2 b2", True),
    "nested exclude": (job("${{ matrix.x.r }}", "{x: [{r: a, n: 1}, {r: no, n: 2}], exclude: [{x: {n: 2}}]}"), "a", True),
    "include after exclude": (job("${{ matrix.x }}", "{x: [a, b], exclude: [{x: b}], include: [{x: b}]}"), "a b", True),
    "matrix is an expression": (job("${{ matrix.x }}", """${{ fromJSON('{"x":["a"],"include":[{"x":"b"}]}') }}"""), "a b", True),
    "matrix is unknown": (job("${{ matrix.x }}", "${{ fromJSON(vars.M) }}"), "", False),
    "row is an expression": (job("${{ matrix.x }}", """\n    x: ${{ fromJSON(vars.A && '["a"]' || '["b"]') }}"""), "a b", True),
    "row is unknown": (job("${{ matrix.x }}", "{x: '${{ fromJSON(vars.M) }}'}"), "", False),
    "another row is unknown": (job("${{ matrix.x }}", "{x: [a], y: '${{ fromJSON(vars.M) }}'}"), "a", True),
    "unknown row picks an include": (job("r-${{ matrix.r }}", "{x: '${{ fromJSON(vars.M) }}', include: [{x: 1, r: a}]}"), "r-a", False),
    "include is unknown": (job("${{ matrix.x }}", "{x: [a], include: '${{ fromJSON(vars.M) }}'}"), "a", False),
    "strategy is an expression": (job("${{ matrix.x }}", more="""strategy: ${{ fromJSON('{"matrix":{"x":["a"]}}') }}"""), "a", True),
    "choice": (job("${{ inputs.runner }}", on=CHOICE), "a b", True),
    "choice in the event": (job("${{ github.event.inputs.runner }}", on=CHOICE), "a b", True),
    "free text": (job("${{ inputs.r }}", on="workflow_dispatch: {inputs: {r: {default: a}}}"), "a", False),
    "default without a caller": (job("${{ inputs.runner }}", on=CALLED), "fallback", False),
    "condition": (job("${{ github.ref == 'x' && 'a' || 'b' }}"), "a b", True),
    "chain": (job("${{ vars.X == 1 && 'a' || vars.X == 2 && 'b' || vars.X == 1 && 'no' || 'c' }}"), "a b c", True),
    "case": (job("${{ case(vars.X == 1, 'a', vars.X == 1, 'no', 'b') }}"), "a b", True),
    "fallback": (job("${{ vars.RUNNER || 'a' }}"), "a", False),
    "format": (job("${{ format('gpu-{0}', matrix.n) }}", "{n: [1, 8]}"), "gpu-1 gpu-8", True),
    "fromJSON of format": (job("""${{ fromJSON(format('["self-hosted", "{0}"]', vars.X && 'a' || 'b')) }}"""), "a b", True),
    "fromJSON with a hole": (job("""${{ fromJSON(format('["a", "{0}", "x-{0}"]', vars.X)) }}"""), "a x-*", True),
    "table": (job("""${{ fromJSON('{"x":"a","y":"b"}')[github.ref_name] || 'c' }}"""), "a b c", True),
    "step output": ({"ci": workflow("needs: pick\nruns-on: ${{ needs.pick.outputs.r }}", pick="runs-on: a\noutputs: {r: '${{ steps.s.outputs.r }}'}")}, "a", False),
    "written output": ({"ci": workflow("needs: pick\nruns-on: ${{ needs.pick.outputs.r }}", pick="runs-on: a\noutputs:\n  r: ${{ vars.X && 'b' || 'c' }}")}, "a b c", True),
    "variable": (job("${{ vars.RUNNER }}"), "", False),
    "yields a list": (job("${{ matrix.x }}", "{x: [[self-hosted, a], b]}"), "a b", True),
    "yields a map": (job("${{ matrix.x }}", "{x: [{group: g, labels: [a]}]}"), "a", True),
    "folded": (job(">\n  ${{ vars.X\n    && fromJSON('[\"a\",\n  \"b\"]') || 'c' }}"), "a b c", True),
    "literal block": (job("|\n  ${{\n    vars.X && 'a' || 'b'\n  }}"), "a b", True),
    "alias": ({"ci": workflow("runs-on: *r", first="if: false\nruns-on: &r [a]")}, "a", True),
    "alias as the matrix": ({"ci": workflow("runs-on: ${{ matrix.x }}\nstrategy: {matrix: *m}", first="runs-on: b\nstrategy: {matrix: &m {x: [a]}}")}, "a b", True),
    "provider": ({**job("${{ matrix.x }}", "{x: [depot-ubuntu-24.04-8, warp-x]}"), "fleet": "external depot-*"}, "warp-x", True),
    "label for each run": (job("runs-on=${{ github.run_id }}/runner=cpu-big"), "", False),
    "local call": (call("./.github/workflows/lib.yml", "with: {Runner: a}"), "a", True),
    "local call by $/": (call("$/.github/workflows/lib.yml", "with: {runner: a}"), "a", True),
    "local call with the default": (call("./.github/workflows/lib.yml"), "fallback", True),
    "remote call": ({"ci": workflow("uses: o/r/.github/workflows/x.yml@v1\nwith: {runner: no}")}, "", False),
}  # fmt: skip


@pytest.mark.parametrize("form", FORMS)
def test_form(repo, form):
    files, labels, fully_checked = FORMS[form]
    audit = Audit(repo, **files)
    assert (audit.unknown, [fault for fault in audit.faults if "unroutable" not in fault]) == (labels.split(), [])
    checked, jobs = coverage(repo)
    assert jobs - checked == len(audit.of("not-checked")) == (not fully_checked)


def test_labels_must_share_a_runner_combination_by_combination(repo):
    fleet = """
        pool a { os = linux, labels = [h100, east] }
        pool b { os = linux, labels = [mi300, west] }
    """
    runs_on = "['${{ matrix.gpu }}', '${{ matrix.site }}']"
    rows = "gpu: [h100, mi300], site: [east, west], exclude: [{gpu: h100, site: west}"
    assert Audit(repo, fleet=fleet, **job(runs_on, f"{{{rows}, {{gpu: mi300, site: east}}]}}")).faults == []
    [finding] = Audit(repo, fleet=fleet, **job(runs_on, f"{{{rows}]}}")).of("job-unroutable")
    assert "`mi300` and `east`" in finding["message"]


def test_group_is_routed(repo):
    fleet = "pool a { group = large }\npool b { group = small }"
    assert Audit(repo, fleet=fleet, **job("{group: org/large, labels: a}")).faults == []
    assert Audit(repo, fleet=fleet, **job("{group: large, labels: b}")).faults == ["error job-unroutable"]
    assert Audit(repo, fleet=fleet, **job("{group: '${{ vars.G }}', labels: b}")).faults == []


@pytest.mark.parametrize(
    ("group", "label", "faults"),
    [
        ("ent/gpu", "b", []),
        ("enterprise/GPU", "b", []),
        ("organization/gpu", "a", []),
        ("org/gpu", "b", ["error job-unroutable"]),
        ("gpu", "a", ["error group-unknown"]),
    ],
)
def test_groups_in_different_scopes_are_distinct(repo, group, label, faults):
    fleet = "pool a { group = org/gpu }\npool b { group = ent/gpu }"
    assert Audit(repo, fleet=fleet, **job(f"{{group: {group}, labels: {label}}}")).faults == faults


@pytest.mark.parametrize(("today", "exit_code"), [("2027-08-31", 0), ("2027-09-01", 1)])
def test_macos_15_intel_retires_after_august_2027(repo, today, exit_code):
    Audit(repo, **job("macos-15-intel"))
    assert "macos-26-intel" in repo.run("check", "--today", today, expect=exit_code).stderr
