"""`assume` states what only a run knows."""

import re

import pytest

from workflow_harness import Audit, coverage, workflow

PICK = "runs-on: ubuntu-latest\noutputs:\n  r: ${{ steps.s.outputs.r }}\n  half: gpu-${{ steps.s.outputs.size }}"
SCRIPTED = "needs: pick\nstrategy:\n  matrix: ${{ fromJSON(needs.pick.outputs.r) }}\nruns-on: ${{ matrix.runner }}"
TYPED = "workflow_dispatch: {inputs: {r: {type: string}}}"
UNKNOWNS = {
    "variable": (workflow("runs-on: ${{ vars.GPU }}"), ["a", "b"]),
    "part of a label": (workflow("runs-on: gpu-${{ vars['GPU'] }}"), ["gpu-a", "gpu-b"]),
    "job output": (workflow("needs: pick\nruns-on: ${{ needs.pick.outputs.r }}", pick=PICK), ["a", "b"]),
    "step output": (workflow("needs: pick\nruns-on: ${{ needs.pick.outputs.half }}", pick=PICK), ["gpu-a", "gpu-b"]),
    "typed input": (workflow("runs-on: ${{ inputs.r }}", TYPED), ["a", "b"]),
    "typed input in the event": (workflow("runs-on: ${{ github.event.inputs.r }}", TYPED), ["a", "b"]),
    "input of an unknown caller": (workflow("runs-on: ${{ inputs.r }}", TYPED.replace("dispatch", "call")), ["a", "b"]),
    "payload": (workflow("runs-on: ${{ github.event.client_payload.r }}"), ["a", "b"]),
    "key of a script's matrix": (workflow(SCRIPTED, pick=PICK), ["a", "b"]),
}


@pytest.mark.parametrize("form", UNKNOWNS)
def test_the_line_that_a_note_offers_closes_it(repo, form):
    ci, labels = UNKNOWNS[form]
    [note] = Audit(repo, ci, "pool gpu-x {}").of("not-checked")
    line = re.findall("`(assume .*?)`", note["help"])[-1]
    audit = Audit(repo, ci, line.replace("...", "a, b"))
    assert (audit.unknown, audit.faults, audit.of("not-checked")) == (labels, [], [])


def test_a_finding_stands_at_the_assumed_value(repo):
    audit = Audit(repo, UNKNOWNS["variable"][0], "pool h100 {}\nassume vars.gpu { values = [h100, a100] }")
    [finding] = audit.of("label-unknown")
    assert (finding["file"], audit.text_at(finding), coverage(repo)) == ("main.fleet", "a100] }", (1, 1))


def test_a_value_may_be_json_or_empty(repo):
    fleet = r'assume needs.pick.outputs.r { values = ["{\"runner\": [\"a\", \"b\"]}"] }'
    assert Audit(repo, workflow(SCRIPTED, pick=PICK), fleet).unknown == ["a", "b"]
    fallback = workflow("runs-on: ${{ vars.GPU || 'fallback' }}")
    assert Audit(repo, fallback, 'assume vars.GPU { values = [a, ""] }').unknown == ["a", "fallback"]
    assert Audit(repo, fallback, "assume vars.GPU { values = [a] }").unknown == ["a"]


def test_a_value_stays_the_same_within_a_run(repo):
    ci = workflow("if: vars.GPU != 'c'\nruns-on: ${{ vars.GPU }}-${{ vars.GPU }}")
    assert Audit(repo, ci, "assume vars.GPU { values = [a, b, c] }").unknown == ["a-a", "b-b"]


def test_one_for_some_workflows_comes_before_one_for_all(repo):
    files = {name: workflow(f"runs-on: {name}-${{{{ vars.GPU }}}}") for name in ["ci", "nightly"]}
    fleet = "assume vars.GPU { values = [all] }\nassume vars.GPU { values = [some], workflows = night*.yml }"
    assert Audit(repo, fleet=fleet, **files).unknown == ["ci-all", "nightly-some"]


def test_it_does_not_override_what_is_known(repo):
    ci = workflow("runs-on: ${{ inputs.r }}", "workflow_dispatch: {inputs: {r: {type: choice, options: [a]}}}")
    audit = Audit(repo, ci, "assume inputs.r { values = [b] }")
    assert (audit.unknown, audit.faults) == (["a"], ["warning assume-unused"])


def test_one_that_an_unread_workflow_might_use_is_only_a_note(repo):
    audit = Audit(repo, workflow("uses: acme/infra/.github/workflows/x.yml@main"), "assume vars.GPU { values = [a] }")
    assert (audit.subjects("assume-unused"), audit.faults) == (["vars.GPU"], [])


@pytest.mark.parametrize(
    ("fleet", "code"),
    [
        ("assume GPU { values = [a] }", "bad-value"),
        ("assume vars.GPU { values = [] }", "bad-value"),
        ("assume vars.GPU", "missing-field"),
        ("assume vars.GPU { values = [a] }\nassume vars.gpu { values = [b] }", "duplicate"),
        ("repository acme", "bad-value"),
        ("job a { workflow = sweep }", "bad-value"),
        ("job a { workflow = ci.yml/test, runs-on = a }", "bad-value"),
        ("job a { workflow = acme/app/ci.yml/test }", "bad-value"),
    ],
)
def test_a_faulty_declaration_is_refused(repo, fleet, code):
    assert Audit(repo, UNKNOWNS["variable"][0], fleet).faults == [f"error {code}"]


@pytest.mark.parametrize(
    ("name", "ci"),
    [
        ("matrix.runner", workflow(SCRIPTED, pick=PICK)),
        ("matrix.runner", workflow(SCRIPTED.replace("matrix.runner", "fromJSON(matrix.runner)"), pick=PICK)),
        ("vars.GPU", workflow("runs-on: ${{ fromJSON(vars.GPU) }}")),
    ],
)
def test_an_inner_list_is_a_label_set(repo, name, ci):
    fleet = "pool a { labels = [a, east] }\npool b { labels = [b, west] }\nassume %s { values = [[a, east], [b, %s]] }"
    audit = Audit(repo, ci, fleet % (name, "west"))
    assert (audit.unknown, audit.faults, audit.of("not-checked")) == ([], [], [])
    assert Audit(repo, ci, fleet % (name, "east")).faults == ["error job-unroutable"]


def test_a_substituted_list_joins_the_values(repo):
    fleet = "let gpus = [a, b]\nassume vars.GPU { values = [${gpus}, c] }"
    assert Audit(repo, UNKNOWNS["variable"][0], fleet).unknown == ["a", "b", "c"]
