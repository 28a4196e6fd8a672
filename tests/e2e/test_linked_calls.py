"""A `job` that stands for a call needs runners for the jobs that run together, and not for those that take turns."""

import pytest

from history import workflow

THREE = "strategy: {matrix: {n: [1, 2, 3]}}"


def errors(repo, pools, **jobs):
    repo.write("main.fleet", pools + "\njob call { workflow = ci.yml/call }")
    repo.write(".github/workflows/ci.yml", workflow(call="uses: ./.github/workflows/lib.yml"))
    lib = workflow(**{name: f"{keys}, {THREE}" for name, keys in jobs.items()})
    repo.write(".github/workflows/lib.yml", lib.replace("push", "workflow_call"))
    return [d["code"] for d in repo.findings("check") if d["severity"] == "error"]


@pytest.mark.parametrize(("needs", "expected"), [(", needs: build", []), ("", ["peak-short"])])
def test_jobs_that_take_turns_do_not_compete(repo, needs, expected):
    pools = "pool p { max = 3, labels = [a, b] }\npool c { max = 3 }"
    assert errors(repo, pools, build="runs-on: a", test="runs-on: b" + needs, lint="runs-on: c") == expected


@pytest.mark.parametrize(("runners", "expected"), [(6, []), (5, ["peak-short"])])
def test_jobs_that_run_together_compete_wherever_they_stand(repo, runners, expected):
    pools = f"pool p {{ max = {runners}, labels = [a, c] }}\npool b {{ max = 3 }}"
    assert errors(repo, pools, build="runs-on: a", test="runs-on: b, needs: build", lint="runs-on: c") == expected
