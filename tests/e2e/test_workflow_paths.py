"""Which callers, inputs, combinations and conditions let a job ask for a label."""

import itertools
import json
import random

import pytest

from workflow_harness import Audit, coverage, workflow

LIB = "uses: ./.github/workflows/lib.yml\n"
SIZE = "push:\nworkflow_dispatch: {inputs: {size: {type: choice, options: [s]}}}"


def reusable(job, inputs="runner: {type: string, default: fallback}", **jobs):
    return workflow(job, f"workflow_call: {{inputs: {{{inputs}}}}}", **jobs)


def asked(repo, *arguments, **files):
    audit = Audit(repo, *arguments, **files)
    assert audit.faults == []
    return audit.unknown


@pytest.mark.parametrize("condition", ["false", "${{ false }}", "0", "vars.A && false", "${{ 'a' == 'b' }}"])
def test_a_job_that_never_runs_asks_for_nothing(repo, condition):
    assert asked(repo, workflow(f"if: {condition}\nruns-on: gone")) == []


def test_text_around_an_expression_makes_a_condition_true(repo):
    audit = Audit(repo, workflow("if: ${{ false }} && ${{ false }}\nruns-on: a"))
    assert (audit.unknown, audit.faults) == (["a"], ["warning workflow-invalid"])


def test_the_outputs_of_called_workflows_are_followed(repo):
    on = "workflow_call: {inputs: {size: {type: string}}, outputs: {label: {value: '${{ jobs.test.outputs.r }}'}}}"
    lib = workflow("runs-on: ubuntu-latest\noutputs: {r: 'gpu-${{ inputs.size }}'}", on)
    middle = workflow(LIB + "with: {size: '${{ inputs.size }}'}", on.replace("outputs.r", "outputs.label"))
    ci = workflow(
        "needs: [small, large]\nruns-on: ['${{ needs.small.outputs.label }}', '${{ needs.large.outputs.label }}']",
        small=LIB + "with: {size: 1}",
        large="uses: ./.github/workflows/middle.yml\nwith: {size: 8}",
    )
    assert asked(repo, ci, lib=lib, middle=middle) == ["gpu-1", "gpu-8"]
    assert coverage(repo) == (2, 2)


def test_if_exclude_and_runs_on_share_an_unknown(repo):
    job = """
        if: github.ref != 'refs/heads/old'
        strategy:
          matrix:
            x: [cpu, gpu]
            exclude:
              - x: ${{ github.event.pull_request.draft && 'gpu' }}
        runs-on: >-
          ${{ github.ref == 'refs/heads/old' && 'old' || matrix.x }}-${{ github.event.pull_request.draft && 'draft' || 'ready' }}
    """
    assert asked(repo, workflow(job)) == ["cpu-draft", "cpu-ready", "gpu-ready"]


@pytest.mark.parametrize(
    ("condition", "labels"),
    [
        ("true", ["a"]),
        ("success()", ["a"]),
        ("always()", ["a", "b"]),
        ("${{ !cancelled() }}", ["a", "b"]),
        ("always() && needs.gate.result == 'success'", ["a"]),
    ],
)
def test_a_skipped_need_skips_the_job(repo, condition, labels):
    ci = workflow(
        f"needs: [gate]\nif: {condition}\nruns-on: ${{{{ vars.ON == 'yes' && 'a' || 'b' }}}}",
        gate="needs: first\nruns-on: ubuntu-latest",
        first="if: vars.ON == 'yes'\nruns-on: ubuntu-latest",
    )
    assert asked(repo, ci) == labels


def test_a_default_that_every_caller_overrides_is_not_asked_for(repo):
    lib = reusable("runs-on: ${{ inputs.runner }}")
    assert asked(repo, workflow(LIB + "with: {runner: a}"), lib=lib) == ["a"]
    assert asked(repo, workflow(LIB + "with: {runner: a}", second=LIB), lib=lib) == ["a", "fallback"]


def test_a_callers_if_counts(repo):
    lib = reusable("runs-on: ${{ github.ref == 'main' && inputs.runner || 'other' }}", literal="runs-on: fixed")
    assert asked(repo, workflow(LIB + "if: false"), lib=lib) == []
    assert asked(repo, workflow(LIB + "if: github.ref == 'main'"), lib=lib) == ["fallback", "fixed"]


def test_the_inputs_of_one_call_stay_together(repo):
    inputs = "os: {type: string}, n: {type: number}, run: {type: boolean}"
    lib = reusable("if: inputs.run\nruns-on: ${{ inputs.os }}-${{ inputs.n }}", inputs)
    ci = workflow(a=LIB + "with: {os: a, n: 1, run: true}", b=LIB + "with: {os: b, run: true}", c=LIB + "with: {os: c}")
    assert asked(repo, ci, lib=lib) == ["a-1", "b-0"]


def test_a_text_input_is_text(repo):
    lib = reusable("runs-on: ${{ inputs.gpu == 'true' && 'gpu' || 'cpu' }}", "gpu: {type: string}")
    assert asked(repo, workflow(LIB + "with: {gpu: true}"), lib=lib) == ["gpu"]


def test_values_pass_through_matrices_json_and_nested_calls(repo):
    ci = workflow("""
        uses: ./.github/workflows/middle.yml
        strategy: {matrix: {target: [{runner: gone, sha: '${{ github.sha }}'}]}}
        with: {config: '${{ toJSON(matrix) }}'}
    """)
    middle = reusable(LIB + "with:\n  runner: ${{ fromJSON(inputs.config).target.runner }}", "config: {type: string}")
    audit = Audit(repo, ci, middle=middle, lib=reusable("runs-on: ${{ inputs.runner }}"))
    [finding] = audit.findings
    way = [(place["file"].split("/")[-1], audit.text_at(place)[:12]) for place in [finding, *finding["notes"]] if place["file"]]
    assert way == [
        ("ci.yml", "gone, sha: '"),
        ("ci.yml", "matrix) }}'}"),
        ("middle.yml", "inputs.confi"),
        ("lib.yml", "${{ inputs.r"),
    ]


def test_an_unknown_keeps_its_value_through_a_call(repo):
    lib = reusable("runs-on: ${{ inputs.kind == 'gpu' && 'a' || 'b' }}", "kind: {type: string}")
    caller = LIB + "needs: p\nif: needs.p.outputs.k == 'gpu'\nwith: {kind: '${{ needs.p.outputs.k }}'}"
    assert asked(repo, workflow(caller, p="runs-on: ubuntu-latest"), lib=lib) == ["a"]


def test_outputs_of_two_workflows_are_different_unknowns(repo):
    pick = "runs-on: ubuntu-latest"
    lib = reusable("needs: p\nruns-on: ${{ needs.p.outputs.k == 'gpu' && 'a' || 'b' }}", p=pick)
    assert asked(repo, workflow(LIB + "needs: p\nif: needs.p.outputs.k == 'gpu'", p=pick), lib=lib) == ["a", "b"]


def test_another_repository_may_pass_anything(repo):
    inputs = "big: {type: boolean, default: false}, r: {type: string, required: true, default: unused}, o: {type: string}"
    lib = reusable("runs-on: ${{ inputs.big && 'a' || inputs.r }}", inputs, optional="runs-on: x-${{ inputs.o }}")
    assert asked(repo, fleet="pool x-large {}", lib=lib) == ["a"]


def test_a_flag_is_text_in_the_event(repo):
    on = "workflow_dispatch: {inputs: {big: {type: boolean}}}"
    assert asked(repo, workflow("runs-on: ${{ inputs.big && 'a' || 'b' }}", on)) == ["a", "b"]
    assert asked(repo, workflow("runs-on: ${{ github.event.inputs.big && 'a' || 'b' }}", on)) == ["a"]


def test_inputs_are_empty_under_other_triggers(repo):
    audit = Audit(repo, workflow("runs-on: x-${{ inputs.size }}", SIZE))
    assert audit.unknown == ["x-", "x-s"]
    [note] = [note for d in audit.findings if d["subject"] == "x-" for note in d["notes"] if note["file"]]
    assert (note["message"], audit.text_at(note)) == ("`inputs.size` is empty in this case", "push:")
    assert asked(repo, workflow("runs-on: x-${{ inputs.size || 'm' }}", SIZE)) == ["x-m", "x-s"]


@pytest.mark.parametrize(
    "condition",
    ["github.event_name == 'workflow_dispatch'", "github.event_name != 'push'", "inputs.size", "vars.MANUAL == 'yes'"],
)
@pytest.mark.parametrize("prefix", ["", "x-"])
def test_a_condition_may_rule_out_an_empty_input(repo, condition, prefix):
    assert asked(repo, workflow(f"if: {condition}\nruns-on: {prefix}${{{{ inputs.size }}}}", SIZE)) == [f"{prefix}s"]


def test_an_empty_label_is_an_error_and_the_rest_is_checked(repo):
    audit = Audit(repo, workflow("runs-on: [a, '${{ matrix.typo }}']\nstrategy: {matrix: {x: [1]}}"))
    assert (audit.unknown, audit.faults) == (["a"], ["error workflow-invalid"])


def test_conditions_that_runs_on_does_not_read_do_not_multiply(repo):
    flags = range(40)
    matrix = {
        "x": [f"r{i}" for i in flags],
        "exclude": [{"x": f"${{{{ vars.SKIP{i} && 'r{i}' }}}}"} for i in flags],
        "include": [{"x": f"r{i}", "flags": f"${{{{ vars.F{i} || 'none' }}}}"} for i in flags],
    }
    condition = " && ".join(f"(vars.A{i} || vars.B{i})" for i in flags)
    job = f"if: {condition}\nstrategy: {{matrix: {json.dumps(matrix)}}}\nruns-on: ${{{{ matrix.x }}}}"
    audit = Audit(repo, workflow(job))
    assert (audit.unknown, audit.of("not-checked")) == (sorted(matrix["x"]), [])


def expand(rows, excludes, includes):
    """A matrix's jobs, worked out in the order that GitHub documents."""
    product = [dict(zip(rows, values)) for values in itertools.product(*rows.values())] if rows else []
    jobs = [job for job in product if not any(entry.items() <= job.items() for entry in excludes)]
    added = []
    for entry in includes:
        fitting = [job for job in jobs if all(job[key] == entry[key] for key in entry if key in rows)]
        for job in fitting:
            job.update(entry)
        added += [] if fitting else [entry]
    return jobs + added


def test_random_matrices_agree_with_full_expansion(repo):
    rng = random.Random(5)
    jobs, expected = {}, set()

    def entries(keys):
        sizes = [rng.randint(1, len(keys)) for _ in range(rng.randint(0, 3))] if keys else []
        return [{key: rng.choice("pqr") for key in rng.sample(keys, size)} for size in sizes]

    for index in range(400):
        rows = {key: rng.sample("pqr", rng.randint(1, 3)) for key in rng.sample("abc", rng.randint(0, 3))}
        excludes, includes = entries(list(rows)), entries(list("abcde")) or [{"d": "p"}]
        read = rng.sample("abcde", rng.randint(1, 4))
        label = "".join(f".${{{{ matrix.{key} }}}}" for key in read)
        matrix = json.dumps({**rows, "exclude": excludes, "include": includes})
        matrix = f">-\n    ${{{{ fromJSON('{matrix}') }}}}" if index % 2 else matrix
        jobs[f"j{index}"] = f"runs-on: j{index}{label}\nstrategy:\n  matrix: {matrix}"
        for job in expand(rows, excludes, includes):
            expected.add(".".join([f"j{index}", *(job.get(key, "") for key in read)]))
    assert asked(repo, workflow(**jobs)) == sorted(expected)


def test_random_conditions_agree_with_trying_every_value(repo):
    rng = random.Random(5)

    def condition(depth):
        """The same condition for GitHub and for Python."""
        name, text = rng.choice("ab"), rng.choice(["x", "y", "xy"])
        if depth == 0:
            return rng.choice([
                (f"vars.{name}", name),
                (f"vars.{name} == '{text}'", f"{name} == '{text}'"),
                (f"startsWith(vars.{name}, '{text}')", f"{name}.startswith('{text}')"),
            ])  # fmt: skip
        (left, py_left), (right, py_right) = condition(depth - 1), condition(depth - 1)
        sign, py_sign = rng.choice([("&&", "and"), ("||", "or"), ("&& !", "and not")])
        return f"({left}) {sign}({right})", f"({py_left}) {py_sign} ({py_right})"

    jobs, expected = {}, set()
    for index in range(300):
        (guard, py_guard), (branch, py_branch) = condition(2), condition(1)
        jobs[f"j{index}"] = f"if: {guard}\nruns-on: j{index}-${{{{ ({branch}) && 'yes' || 'no' }}}}"
        for a, b in itertools.product(["", "x", "y", "xy", "xz", "yz", "xyz", "z"], repeat=2):
            if eval(py_guard, {"a": a, "b": b}):
                expected.add(f"j{index}-{'yes' if eval(py_branch, {'a': a, 'b': b}) else 'no'}")
    assert asked(repo, workflow(**jobs)) == sorted(expected)


@pytest.mark.parametrize("prefix", ["", "linux-"])
def test_a_chain_without_a_fallback_is_false_only_if_that_is_certain(repo, prefix):
    chain = f"runs-on: {prefix}${{{{ X == 'a' && 'small' || X == 'b' && 'large' }}}}"
    labels = [prefix + "large", prefix + "small"]
    audit = Audit(repo, workflow(chain.replace("X", "vars.SIZE")))
    assert (audit.unknown, audit.subjects("not-checked")) == (labels, ["ci.yml/test"])
    audit = Audit(repo, workflow("strategy: {matrix: {x: [a, b, c]}}\n" + chain.replace("X", "matrix.x")))
    assert audit.unknown == [prefix + "false", *labels]
