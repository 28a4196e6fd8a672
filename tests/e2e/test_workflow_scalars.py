"""How GitHub reads numbers, block scalars and `${{ insert }}`, and which labels a job then asks for."""

import pytest

from workflow_harness import Audit, workflow

INSERT = "'${{ insert }}'"


@pytest.mark.parametrize(
    ("scalar", "label"),
    [("12.10", "12.1"), ("'12.10'", "12.10"), ("010", "10"), ("4090", "4090"), ("0x10", "16"), ("12.1.0", "12.1.0")],
)
def test_an_unquoted_number_is_formatted_again(repo, scalar, label):
    assert Audit(repo, workflow(f"runs-on: [{scalar}]")).unknown == [label]
    on = f"workflow_dispatch: {{inputs: {{x: {{type: choice, options: [{scalar}]}}}}}}"
    assert Audit(repo, workflow("runs-on: ${{ inputs.x }}", on)).unknown == [label]


@pytest.mark.parametrize("header", [">", "|", ">-"])
def test_the_trailing_newline_of_a_block_scalar_is_trimmed(repo, header):
    audit = Audit(repo, workflow(f"if: {header}\n  ${{{{ vars.X }}}}\nruns-on: ${{{{ vars.X && 'yes' || 'no' }}}}"))
    assert (audit.faults, audit.unknown) == ([], ["yes"])
    assert Audit(repo, workflow(f"runs-on: {header}\n  gpu")).unknown == ["gpu"]


def test_other_text_beside_a_condition_makes_it_always_true(repo):
    audit = Audit(repo, workflow("if: >\n  ${{ vars.X }} && true\nruns-on: ${{ vars.X && 'yes' || 'no' }}"))
    assert audit.faults == ["warning workflow-invalid"]


@pytest.mark.parametrize(
    ("strategy", "labels"),
    [
        (f"{{matrix: {{y: [1], {INSERT}: {{x: [a, b]}}}}}}", ["a", "b"]),
        (
            f"""{{matrix: {{x: [a], {INSERT}: "${{{{ fromJSON('{{\\"include\\": [{{\\"x\\": \\"b\\"}}]}}') }}}}"}}}}""",
            ["a", "b"],
        ),
        (f"{{matrix: {{include: [{{y: 1, {INSERT}: {{x: a}}}}]}}}}", ["a"]),
        (f"{{{INSERT}: {{matrix: {{x: [a]}}}}}}", ["a"]),
        (f"{{matrix: {{y: [1], {INSERT}: '${{{{ fromJSON(vars.M) }}}}'}}}}", []),
    ],
)
def test_insert_merges_a_mapping(repo, strategy, labels):
    audit = Audit(repo, workflow("runs-on: ${{ matrix.x }}\nstrategy: " + strategy))
    assert (audit.faults, audit.unknown, len(audit.of("not-checked"))) == ([], labels, 0 if labels else 1)
