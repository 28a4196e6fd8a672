"""The audit says truly what it checked, whatever the files are called."""

import pytest
import yaml

from harness import Repository
from workflow_harness import Audit, coverage, workflow

ON_CALL = "workflow_call: {inputs: {runner: {type: string}}}"
LIB = workflow("runs-on: ${{ inputs.runner }}", ON_CALL)
COSTLY = "".join(f"${{{{ vars.V{i} && '' }}}}" for i in range(60))


def call(runner, name="lib"):
    return f"uses: ./.github/workflows/{name}.yml\nwith:\n  runner: {runner}"


def test_a_call_that_is_not_followed_counts_and_might_ask_for_anything(repo):
    fleet = "pool cpu {}\npool h100 {}"
    assert Audit(repo, workflow("runs-on: cpu"), fleet).subjects("label-unused") == ["h100"]
    assert coverage(repo) == (1, 1)
    audit = Audit(repo, workflow("runs-on: cpu", gpu="uses: acme/infra/.github/workflows/job.yml@main"), fleet)
    assert (audit.subjects("not-checked"), audit.of("label-unused"), coverage(repo)) == (["ci.yml/gpu"], [], (1, 2))


def test_a_file_that_cannot_be_read_is_counted_and_might_ask_for_anything(repo):
    assert Audit(repo, "jobs: [", "pool cpu {}").of("label-unused") == []
    assert "1 workflow file not checked" in repo.run("check", expect=1).stderr


@pytest.mark.parametrize("name", ["aa", "zz"])
def test_a_costly_caller_hides_no_cheap_one(repo, name):
    audit = Audit(repo, workflow(call(COSTLY)), lib=LIB, **{name: workflow(call("nope"))})
    assert (audit.unknown, audit.faults, coverage(repo)) == (["nope"], ["warning not-checked"], (0, 1))


def test_the_conditions_of_earlier_jobs_do_not_multiply_a_label(repo):
    condition = " && ".join(f"(vars.A{i} || vars.B{i})" for i in range(40))
    job = "needs: gate\nif: always()\nruns-on: ${{ needs.gate.result == 'skipped' && 'a' || 'b' }}"
    audit = Audit(repo, workflow(job, gate=f"if: {condition}\nruns-on: ubuntu-latest"))
    assert (audit.unknown, audit.faults) == (["a", "b"], [])


def test_calls_that_multiply_are_a_warning_and_hide_nothing_else(repo):
    def level(n):
        return workflow(on=ON_CALL, **{f"j{i}": call("ubuntu-latest", f"level{n + 1}") for i in range(20)})

    files = {f"level{n}": level(n) for n in range(8)}
    audit = Audit(repo, workflow(call("a", "level0"), own="runs-on: gone"), level8=LIB, **files)
    assert (audit.unknown, set(audit.faults)) == (["gone"], {"warning not-checked"})


def test_what_a_cycle_leaves_checked_does_not_depend_on_names(tmp_path):
    for first, second in ["ab", "ba"]:
        files = {
            first: workflow(call("one", second), ON_CALL, own="runs-on: ${{ inputs.runner }}"),
            second: workflow(call("two", first), ON_CALL, own="runs-on: ${{ inputs.runner }}"),
        }
        repo = Repository(tmp_path / first)
        assert (Audit(repo, **files).unknown, coverage(repo)) == ([], (0, 4))


def test_a_job_is_waived_by_its_file_and_id_or_by_its_id(repo):
    job = workflow("runs-on: [a, b]")
    for subject, left in [("ci.yml/test", ["other.yml/test"]), ("test", [])]:
        fleet = f"pool a {{}}\npool b {{}}\nallow job-unroutable {{ subjects = {subject}, reason = known }}"
        assert Audit(repo, job, fleet, other=job).subjects("job-unroutable") == left


@pytest.mark.parametrize("name", ["aa", "zz"])
def test_a_new_caller_of_a_much_used_template_is_checked(corpus, repo, name):
    repo.copy_tree(corpus / "organisation" / "SemiAnalysisAI" / "InferenceX")
    inputs = yaml.safe_load((repo.path / ".github/workflows/benchmark-tmpl.yml").read_text())[True]["workflow_call"]["inputs"]
    required = {key: "true" if spec["type"] == "boolean" else "1" for key, spec in inputs.items() if spec.get("required") and key != "runner"}
    caller = workflow(call("nope", "benchmark-tmpl") + "".join(f"\n  {key}: {value}" for key, value in required.items()))
    audit = Audit(repo, fleet="external ci-*", **{name: caller})
    assert (audit.unknown, audit.faults) == (["nope"], [])
