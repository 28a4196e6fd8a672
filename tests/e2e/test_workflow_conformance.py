"""GitHub's own tests of its expression language, each run as the `runs-on` of a job."""

import json
import re

from workflow_harness import Audit

# A name that is not in quotes, follows no dot and is not called.
CONTEXT = re.compile(r"'(?:[^']|'')*'|(?<![\w.-])([A-Za-z_][\w-]*)(?![\w-]|\s*\()")
REFUSED, UNKNOWN = "refused", "unknown"


def as_job(case):
    """The case's contexts become keys of a matrix with one combination."""
    contexts = {name.lower(): value for name, value in case.get("contexts", {}).items()}
    expression = CONTEXT.sub(lambda m: f"matrix.{m[1]}" if (m[1] or "").lower() in contexts else m[0], case["expr"])
    job = {"runs-on": "<${{ toJSON(" + expression + ") }}>" if "result" in case else "<${{ " + expression + " }}>"}
    if contexts:
        text = json.dumps({"include": [contexts]}).replace("'", "''")
        job["strategy"] = {"matrix": "${{ fromJSON('" + text + "') }}"}
    return job


def outcomes(repo, cases):
    """For each case: its value, or that it is refused or unknown."""
    jobs = "".join(f"  j{index}: {json.dumps(as_job(case), ensure_ascii=False)}\n" for index, case in enumerate(cases))
    found = [UNKNOWN] * len(cases)
    for finding in Audit(repo, "on: push\njobs:\n" + jobs).findings:
        if finding["code"] == "workflow-invalid":
            found[finding["line"] - 3] = REFUSED
        elif finding["code"] == "label-unknown" and found[finding["line"] - 3] == UNKNOWN and finding["subject"] != "<*>":
            found[finding["line"] - 3] = [json.loads(finding["subject"][1:-1], strict=False)]
    return found


def expected(case):
    if "err" in case:
        return REFUSED
    kind, value = case["result"]["kind"], case["result"]["value"]
    return [float(value) + 0.0 if kind == "Number" else value]  # Adding zero turns -0 into 0.


def same(a, b):
    """Python takes `True` for 1, and NaN for unlike itself."""
    return json.dumps(json.loads(json.dumps(a), parse_int=float)) == json.dumps(json.loads(json.dumps(b), parse_int=float))


def groups(corpus):
    files = sorted((corpus / "expressions").glob("*.json"))
    return [group for file in files for group in json.loads(file.read_text(encoding="utf-8")).items()]


def test_githubs_limit_on_depth(corpus, repo):
    """These stand at the very limit, so nothing may be put around them."""
    cases = dict(groups(corpus))["depth-errors"]
    bare = [{"expr": case["expr"].replace("foo", "vars")} for case in cases]
    jobs = "".join(f"  j{index}: {json.dumps(as_job(case))}\n" for index, case in enumerate(bare))
    refused = {d["line"] - 3 for d in Audit(repo, "on: push\njobs:\n" + jobs).of("workflow-invalid")}
    assert refused == {index for index, case in enumerate(cases) if "err" in case}


def test_githubs_expression_tests(corpus, repo):
    # An empty expression cannot stand in `${{ }}`, and how much memory one may take is the server's affair.
    apart = ("empty_expression", "memory-errors", "depth-errors")
    cases = [case for name, group in groups(corpus) if name not in apart for case in group if case["expr"]]
    wrong, unknown = [], []
    for case, outcome in zip(cases, outcomes(repo, cases)):
        if not same(outcome, expected(case)):
            (unknown if outcome == UNKNOWN else wrong).append((case["expr"], outcome, expected(case)))
    assert len(cases) > 900
    assert wrong == []
    assert [miss for miss in unknown if miss[0].isascii()] == []
