"""GitHub's expression language, seen through the labels that it yields."""

import pytest

from workflow_harness import Audit, workflow

VALUES = {
    "null": "",
    "true": "true",
    "711": "711",
    "-9.20": "-9.2",
    "0xff": "255",
    "-2.99e-2": "-0.0299",
    "'it''s'": "it's",
    "'}}'": "}}",
    "!''": "true",
    "!'false'": "false",
    "!0 && !null && !NaN": "true",
    "'' || 0 || 'c'": "c",
    "'a' && 0 && 'c'": "0",
    "'a' || 'b' && 'c'": "a",
    "('a' || 'b') && 'c'": "c",
    "!1 == 0": "true",
    "1 < 2 == 2 >= 2": "true",
    "'GPU' == 'gpu'": "true",
    "'1' == 1 && '' == 0 && null == false && ' 0x10 ' == 16": "true",
    "'true' == true": "false",
    "'a' != 'b'": "true",
    "'a' < 'B'": "true",
    "'10' > 9": "true",
    "'x' <= 1 || 'x' > 1": "false",
    "fromJSON('[]') == fromJSON('[]')": "false",
    "contains('Hello', 'ELL')": "true",
    "contains(fromJSON('[\"gpu-4\"]'), 'gpu')": "false",
    "contains(fromJSON('[\"a\", 4]'), '4')": "true",
    "startsWith('Hello', 'he') && ENDSWITH('Hello', 'LO')": "true",
    "format('{1}-{0}-{{{1}}}', 'a', 2)": "2-a-{2}",
    "join(fromJSON('[\"a\", 1, true]'), '-')": "a-1-true",
    "join(fromJSON('[1, 2]'))": "1,2",
    "join('a', '-')": "a",
    "case(false, 'a', 1 == 1, 'b', 'c')": "b",
    "case(false, 'a', 'c')": "c",
    "fromJSON('{\"Os\": {\"v\": [1, 2]}}').os['V'][1]": "2",
    "fromJSON('[\"a\", \"b\"]')[1 == 1]": "b",
    "fromJSON('{}').a.b": "",
    "join(fromJSON('[{\"n\": \"a\"}, {}, {\"n\": \"b\"}]').*.n, '+')": "a+b",
    "join(fromJSON('{\"x\": [1, 2], \"y\": [3]}').*[*], '+')": "1+2+3",
    "fromJSON('[''a'', ''b'',]')[1]": "b",
    "fromJSON('\"\\u0061\\/\"')": "a/",
    "toJSON('a\"b')": '"a\\"b"',
    "toJSON(fromJSON('[]'))": "[]",
    "fromJSON(toJSON(fromJSON('{\"a\": [null, 1.5, \"x\"]}'))).a[2]": "x",
    "0 ||\u00a01": "1",
}


def block(text):
    return f"runs-on: >-\n  {text}"


@pytest.mark.parametrize("expression", VALUES)
def test_value(repo, expression):
    audit = Audit(repo, workflow(block(f"v=${{{{ {expression} }}}}")))
    assert (audit.unknown, audit.faults) == ([f"v={VALUES[expression]}"], [])


@pytest.mark.parametrize(
    "expression", ["addedLater('x')", "fromJSON('no json')", "format('{1}', 'a')", "format('{')", "contains('a')", "always()"]
)
def test_a_call_that_github_refuses_is_an_error(repo, expression):
    audit = Audit(repo, workflow(block(f"${{{{ {expression} }}}}")))
    assert (audit.unknown, audit.faults, audit.subjects("not-checked")) == ([], ["error workflow-invalid"], ["ci.yml/test"])


@pytest.mark.parametrize(
    ("condition", "can_hold"),
    [
        ("vars.A == 'x' && vars.A == 'y'", False),
        ("vars.A == 'x' && vars.a != 'X'", False),
        ("vars.A == 'x' && 'x' != vars['A']", False),
        ("vars.A == 'x' && !vars.A", False),
        ("!vars.A && vars.A != ''", False),
        ("vars.A == 'refs/tags/1' && !startsWith(vars.A, 'refs/tags/')", False),
        ("startsWith(vars.A, 'refs/tags/') && vars.A == 'refs/heads/main'", False),
        ("startsWith(vars.A, 'ab') && startsWith(vars.A, 'ac')", False),
        ("endsWith(vars.A, 'ab') && !contains(vars.A, 'b')", False),
        ("contains(fromJSON('[\"a\", \"b\"]'), vars.A) && vars.A == 'c'", False),
        ("vars.A == vars.B && vars.B != vars.A", False),
        ("vars.A > 1 && vars.A <= 1", False),
        ("fromJSON(vars.A).x && !fromJson(vars.A).X", False),
        ("vars.A == 'x' && vars.B == 'y'", True),
        ("vars.A != 'x' && vars.A != 'y' && vars.A", True),
        ("vars.A == 1 && vars.A == '1' && vars.A == true", True),
        ("vars.A == false && vars.A", True),
        ("startsWith(vars.A, 'a') && endsWith(vars.A, 'b') && contains(vars.A, 'c')", True),
        ("contains(github.event.labels.*.name, 'gpu-4') && !contains(github.event.labels.*.name, 'gpu')", True),
        ("failure() && !cancelled()", True),
        ("github.event_name == 'schedule'", True),
    ],
)
def test_an_unknown_keeps_one_value(repo, condition, can_hold):
    audit = Audit(repo, workflow(f"if: >-\n  {condition}\nruns-on: gone"))
    assert (audit.unknown, audit.faults) == (["gone"] if can_hold else [], [])


@pytest.mark.parametrize(
    ("text", "message", "points_at"),
    [
        ("${{ matrix.os", "not finished", "${{"),
        ("${{ a && }}", "unexpected `}}`", "}}"),
        ("${{ }}", "unexpected `}}`", "}}"),
        ('${{ a == "b" }}', 'unexpected `"b"`', '"b"'),
        ("${{ a = 'b' }}", "unexpected `=`", "= 'b'"),
        ("${{ a || 'b }}", "never closed", "'b"),
        ("${{ format('a' 'b') }}", "unexpected `'b')`", "'b'"),
        ("${{ a || 4gpu }}", "not a number", "4gpu"),
        ("${{ " + "(" * 100_000 + " }}", "deep", "${{"),
        ("${{ " + "!" * 100_000 + "a }}", "deep", "${{"),
        ("${{ a" + " == a" * 100_000 + " }}", "deep", "${{"),
    ],
    ids=lambda value: value[:24],
)
def test_syntax_error(repo, text, message, points_at):
    audit = Audit(repo, workflow(block(text), other="runs-on: gone"))
    [finding] = audit.of("workflow-invalid")
    assert message in finding["message"] and audit.text_at(finding).startswith(points_at)
    assert audit.unknown == ["gone"]
