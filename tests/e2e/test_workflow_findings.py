"""Where the audit's findings point, and what it does with broken or hostile files."""

import json

import pytest

from workflow_harness import Audit, coverage, workflow

HEALTHY = workflow("runs-on: gone")
STEPS = "runs-on: ubuntu-latest\nsteps:\n  - name: é\n    run: |\n      make\n\n      make test\n  - uses: a/b@v1 # c\n"


def calls(name, fields=""):
    return workflow(f"uses: ./.github/workflows/{name}.yml\n{fields}", "workflow_call: {inputs: {r: {type: string}}}")


def matrix(value):
    return workflow(f"runs-on: ubuntu-latest\nstrategy:\n  matrix: {json.dumps(value)}")


@pytest.mark.parametrize(
    "fields",
    [
        "runs-on: 'gone'",
        "runs-on:\n  - self-hosted\n  - gone",
        "runs-on: >- # why\n  ${{ vars.X && 'ubuntu-latest'\n      || 'gone' }}",
        """runs-on: ${{ fromJSON('["self-hosted", "gone"]') }}""",
        """runs-on: "${{ fromJSON('[\\"self-hosted\\", \\"gone\\"]') }}\"""",
        """runs-on: '${{ fromJSON(format(''["{0}", "linux"]'', ''gone'')) }}'""",
        """runs-on: ${{ fromJSON(format('["{0}", "gone"]', 'linux')) }}""",
        "runs-on: x-${{ matrix.x }}-large\nstrategy: {matrix: {x: [gone]}}",
        "runs-on: ${{ matrix.x.r }}\nstrategy: {matrix: {include: [{x: {é: 1, r: gone}}]}}",
        "env: {R: &r gone}\nruns-on: *r",
    ],
)
@pytest.mark.parametrize("saved", ["{}", "\ufeff{}"], ids=["lf", "bom-crlf"])
def test_a_finding_points_at_the_text_that_supplied_the_label(repo, fields, saved):
    text = saved.format("# Builds\n\n# and tests.\n" + workflow(fields, first=STEPS, second=STEPS))
    audit = Audit(repo, text if saved == "{}" else text.replace("\n", "\r\n"))
    [finding] = audit.of("label-unknown")
    assert audit.text_at(finding).startswith("gone")


def test_a_cause_is_reported_once(repo):
    job = "runs-on: [self-hosted, a, '${{ inputs.r }}']\nstrategy: {matrix: {n: [1, 2, 3]}}"
    lib = workflow(job.replace(" a,", ""), "workflow_call: {inputs: {r: {type: string}}}", other=job)
    ci = calls("lib", "with: {r: '${{ matrix.r }}'}\nstrategy: {matrix: {r: [gone], py: [1, 2]}}")
    assert len(Audit(repo, ci, "pool a {}", lib=lib).of("label-unknown")) == 1
    shared = workflow("runs-on: *r", first="runs-on: &r [a, b]")
    assert Audit(repo, shared, "pool a {}\npool b {}", lib=matrix({"n": [1]})).faults == ["error job-unroutable"]


def test_each_place_that_writes_a_label_is_a_cause(repo):
    assert len(Audit(repo, HEALTHY, other=HEALTHY).of("label-unknown")) == 2


def test_findings_can_be_waived(repo):
    fleet = """
        allow label-unknown { subjects = [gone], reason = "on order" }
        allow workflow-invalid { subjects = [draft.yml], reason = "unfinished" }
    """
    audit = Audit(repo, HEALTHY, fleet, draft="jobs: [")
    assert (audit.unknown, audit.faults) == ([], [])


def test_a_fix_is_offered_only_where_it_is_valid_in_place(repo):
    ci = workflow("runs-on: ${{ vars.A && 'gpu-lrage' || 'runner=bigg' }}")
    plain, quoted = Audit(repo, ci, 'pool gpu-large {}\nexternal "runner=big"').of("label-unknown")
    assert (plain["replacement"], quoted["replacement"]) == ("gpu-large", None)
    assert "`runner=big`" in quoted["help"]


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40))
BROKEN = {
    "bad YAML": ("jobs:\n  a: [\n", "workflow-invalid", 3),
    "not UTF-8": (b"on: push\njobs: \xff\n", "workflow-invalid", 2),
    "jobs is a list": ("on: push\njobs: [a]\n", "workflow-invalid", 2),
    "job is text": ("on: push\njobs:\n  a: b\n", "workflow-invalid", 3),
    "repeated key": (workflow("runs-on: ubuntu-latest\nruns-on: ubuntu-slim"), "workflow-invalid", 6),
    "merge key": (workflow("<<: *a", first="&a\nruns-on: ubuntu-latest"), "workflow-invalid", 8),
    "no runs-on": (workflow("runs_on: a"), "workflow-invalid", 4),
    "null runs-on": (workflow("runs-on:"), "workflow-invalid", 5),
    "empty list": (workflow("runs-on: []"), "workflow-invalid", 5),
    "nested list": (workflow("runs-on: [[a]]"), "workflow-invalid", 5),
    "misspelt labels": (workflow("runs-on: {label: a}"), "workflow-invalid", 5),
    "bad if": (workflow("runs-on: ubuntu-latest\nif: a = b"), "workflow-invalid", 6),
    "colon in a step": (workflow(STEPS + "  - run: echo a: b"), "workflow-invalid", 13),
    "step out of line": (workflow(STEPS + "   name: a"), "workflow-invalid", 13),
    "open quote in a step": (workflow(STEPS + "  - run: 'a"), "workflow-invalid", 13),
    "fault after steps": (workflow(STEPS + "env: a: b"), "workflow-invalid", 13),
    "missing callee": (calls("nothing"), "workflow-invalid", 5),
    "callee is not reusable": (calls("healthy"), "workflow-invalid", 5),
    "callee outside": (calls("../../../outside"), "workflow-invalid", 5),
    "calls itself": (calls("broken"), "cycle", 5),
    "257 jobs": (matrix({"a": [*range(16)], "b": [*range(16)], "include": [{"a": 99}]}), "limit", 7),
    "exploding matrix": (matrix({f"k{i}": [*range(10)] for i in range(100)}), "limit", 7),
    "exploding aliases": (LAUGHS + workflow("runs-on: *a40"), "limit", None),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_file_spares_the_others(repo, fault):
    text, code, line = BROKEN[fault]
    audit = Audit(repo, broken=text, healthy=HEALTHY)
    assert (audit.faults, audit.unknown) == ([f"error {code}"], ["gone"])
    [finding] = audit.of(code)
    assert finding["file"] == ".github/workflows/broken.yml" and line in (None, finding["line"])


def test_a_matrix_is_counted_after_exclude(repo):
    rows = {"a": [*range(17)], "b": [*range(16)], "exclude": [{"a": 0}], "include": [{"a": 1, "c": 1}]}
    assert Audit(repo, matrix(rows)).faults == []


def test_an_oversized_matrix_hides_no_label(repo):
    rows = json.dumps({"r": ["gone"], **{f"k{i}": [1, 2] for i in range(30)}})
    ci = calls("lib", f"with: {{r: '${{{{ matrix.r }}}}'}}\nstrategy: {{matrix: {rows}}}")
    audit = Audit(repo, ci, lib=workflow("runs-on: ${{ inputs.r }}", "workflow_call: {inputs: {r: {type: string}}}"))
    assert (audit.faults, audit.unknown) == (["error limit"], ["gone"])


def test_a_cycle_is_reported_once_and_its_jobs_are_checked(repo):
    audit = Audit(repo, a=calls("b"), b=calls("c"), c=calls("a") + "  own:\n    runs-on: gone\n")
    [finding] = audit.of("cycle")
    assert (len(finding["notes"]), audit.unknown) == (2, ["gone"])


@pytest.mark.parametrize(
    "job",
    [
        "runs-on: " + "".join(f"${{{{ vars.V{i} && '' }}}}" for i in range(60)),
        "runs-on: gone\nif: " + "".join(f"(vars.A{i} || vars.B{i}) && " for i in range(60)) + "false",
        "runs-on: ${{ " + "format('{0}{0}{0}{0}', " * 40 + "'a'" + ")" * 40 + " }}",
        "runs-on: ${{ " + "toJSON(" * 45 + "'\"'" + ")" * 45 + " }}",
    ],
    ids=["branches", "conditions", "format", "toJSON"],
)
def test_a_job_with_too_many_paths_is_not_checked(repo, job):
    audit = Audit(repo, workflow(job))
    assert (audit.faults, audit.unknown, coverage(repo)) == (["warning not-checked"], [], (0, 1))


def test_long_chains_and_circles_of_needs(repo):
    jobs = {f"j{i}": f"needs: j{(i + 1) % 2000}\nruns-on: ubuntu-latest" for i in range(2000)}
    assert Audit(repo, workflow("needs: j0\nruns-on: gone", **jobs)).unknown == ["gone"]
    assert coverage(repo) == (2001, 2001)


def test_steps_inside_text_are_not_taken_for_a_jobs(repo):
    text = workflow('name: "a\n  steps:\n    - b: c"\nruns-on: gone\nsteps:\n  - run: d')
    assert Audit(repo, text).unknown == ["gone"]
    text = workflow("runs-on: ${{ matrix.steps.r }}\nstrategy:\n  matrix:\n    steps:\n      - r: gone")
    assert Audit(repo, text).unknown == ["gone"]


def test_names_that_mean_nothing_to_routing_elsewhere_count_as_inputs(repo):
    on = "workflow_call:\n  inputs:\n    env:\n      type: string\n      default: a\n    description:\n      type: string\n      default: b"
    lib = workflow("runs-on: ${{ inputs.env }}-${{ inputs.description }}", on)
    assert Audit(repo, calls("lib", "with:\n  description: c"), lib=lib).unknown == ["a-c"]


def test_a_file_without_jobs_is_a_warning(repo):
    assert Audit(repo, HEALTHY, empty="# on: push\n").faults == ["warning workflow-invalid"]


def test_only_yaml_files_directly_in_the_folder_are_read(repo):
    for name in ["a.yaml", "notes.md", "old.yml.disabled", "sub.yml/b.yml"]:
        repo.write(f".github/workflows/{name}", workflow(f"runs-on: {name}"))
    assert Audit(repo).unknown == ["a.yaml"]


def test_a_link_out_of_the_project_is_not_followed(repo, tmp_path):
    (tmp_path / "private.yml").write_text(workflow("runs-on: private"))
    repo.write(".github/workflows/ci.yml", HEALTHY).with_name("link.yml").symlink_to(tmp_path / "private.yml")
    audit = Audit(repo)
    assert (audit.faults, audit.unknown) == (["error path-outside"], ["gone"])


def test_a_missing_folder_is_an_error(repo):
    assert Audit(repo).faults == ["error unreadable"]


def test_the_folder_is_relative_to_the_fleet_file(repo):
    repo.write("infra/main.fleet", "audit workflows { path = ../.github/workflows }")
    repo.write(".github/workflows/ci.yml", calls("lib", "with: {r: gone}"))
    repo.write(".github/workflows/lib.yml", workflow("runs-on: ${{ inputs.r }}", "workflow_call: {inputs: {r: {type: string}}}"))
    assert [d["subject"] for d in repo.findings("check", "infra")] == ["gone"]


@pytest.mark.parametrize(
    "written, label",
    [("[a?b]", "a?b"), ("[a-?]", "a-?"), ("[a-? ]", "a-?"), ("[a ? b]", "a ? b"), ("a?", "a?"),
     ("{labels: http://a/b?c=d}", "http://a/b?c=d"), ("{? labels : a?}", "a?"), ("\n  ? labels\n  : a?", "a?"),
     ('["\\xC0?"]', "À?"), (">-\n  a\n  ? b?", "a ? b?")],
)  # fmt: skip
def test_a_question_mark_is_text_unless_it_starts_a_key(repo, written, label):
    audit = Audit(repo, workflow(f"runs-on: {written}", "push: {branches: [release-?]}"))
    assert (audit.faults, audit.unknown) == ([], [label])


def test_nothing_under_an_anchor_is_skipped(repo):
    text = (
        "on: &events\n  a:\n    b:\n      c:\n        env: gone\n"
        "jobs:\n  test:\n    strategy: {matrix: {m: [*events]}}\n    runs-on: ${{ matrix.m.a.b.c.env }}\n"
    )
    audit = Audit(repo, text)
    assert (audit.faults, audit.unknown) == ([], ["gone"])


def test_a_local_call_with_a_revision_is_told_so(repo):
    audit = Audit(repo, workflow("uses: ./.github/workflows/lib.yml@main"), lib=workflow("runs-on: a", "workflow_call"))
    assert "names a revision" in audit.of("workflow-invalid")[0]["message"]


def test_inferencemax_runners_carry_their_names_and_perhaps_slurm(repo):
    repo.write("m.yaml", "{}")
    pools = "pool a { nodes = a_[00-01] }\npool b { nodes = b_0 }\n"
    ci = workflow(
        named="strategy: {matrix: {r: [a_00, a_0]}}\nruns-on: ${{ matrix.r }}",
        apart="runs-on: [a_01, b]",
        scheduled="runs-on: [slurm, a, gone]",
    )
    audit = Audit(repo, ci, pools + "audit inferencemax { configs = m.yaml }")
    assert (audit.unknown, audit.subjects("job-unroutable")) == (["a_0", "gone"], ["ci.yml/apart"])
    assert "ci.yml/scheduled" in audit.subjects("not-checked")
    assert Audit(repo, ci, pools).unknown == ["a_0", "a_00", "a_01", "gone", "slurm"]
