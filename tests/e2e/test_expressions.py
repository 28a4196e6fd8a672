"""Expressions, records, conditions, scoped lets and modules."""

import json
import math
import random
from fractions import Fraction

import pytest

VARIABLES = """
let n = 010
let word = Abc
let size = 1.5TiB
let list = [3, 1, [7, 2]]
let none = []
let record = { a = 1, b-c = { d = [x, y] }, "e f" = 2 }
"""


def build_pools(repo, source):
    repo.write("main.fleet", source + "\nemit json { path = fleet.json }\n")
    repo.run("build", "--force")
    return {pool["name"]: pool for pool in json.loads(repo.read("fleet.json"))["pools"]}


def evaluate_all(repo, expressions):
    lines = [f'pool p{index} {{ description = "<${{{text}}}>" }}' for index, text in enumerate(expressions)]
    pools = build_pools(repo, VARIABLES + "\n".join(lines))
    return {text: pools[f"p{index}"]["description"][1:-1] for index, text in enumerate(expressions)}


def get_only_error(repo, source):
    repo.write("main.fleet", source)
    (error,) = repo.findings("check", severity="error")
    return error


def test_operators_and_functions(repo):
    expected = {
        "1 + 2 * 3 - 4": "3",
        "(1 + 2) * 3": "9",
        "12 / 2 / 3": "2",
        "1/3 + 1/6": "1/2",
        "0.1 + 0.2 == 0.3": "true",
        "-7 % 3": "2",
        "6 / -4": "-3/2",
        "n": "010",
        "n + 2_000": "2010",
        "n == 10": "true",
        "n == '10'": "false",
        "n + 0 == '010'": "true",
        "word == 'abc'": "false",
        "word != 1": "true",
        "list != null": "true",
        "null == null": "true",
        "1 < 2 == 2 >= 2": "true",
        "'2027-01-31' < '2027-02-01'": "true",
        "true || false && false": "true",
        "!true || !!true": "true",
        "false && 1 / 0 == 1": "false",
        "true || missing": "true",
        "false ? missing : true ? 'a' : 1 / 0": "a",
        "'it''s } \"#\" ${x}'": 'it\'s } "#" ${x}',
        "64GiB * 2": "128GiB",
        "size / 3 + 512mib": "524800MiB",
        "size / 512GiB": "3",
        "1GiB / 3 * 3 == 1024MiB": "true",
        "floor(1GiB / 3)": "341MiB",
        "80GB / 2": "40GB",
        "record.b-c.d[1]": "y",
        "record['e f']": "2",
        "list[1 + 1][0]": "7",
        "join(1..2 + 1, '-')": "1-2-3",
        "join(-1..1)": "-1,0,1",
        "length(3..2)": "0",
        "length(record) + length(list) + length('é')": "7",
        "min(list)": "1",
        "max(list, 4)": "7",
        "max(1TiB, 512GiB)": "1024GiB",
        "floor(-1/2)": "-1",
        "ceil(16 / 3)": "6",
        "contains(list, 2) && !contains(list, 5)": "true",
        "contains(record, 'a') && !contains(record, 1)": "true",
        "contains(word, 'bc') && !contains(word, 'a')": "true",
        "startsWith(word, 'A') && endsWith(word, 'c') && !endsWith(word, 'A')": "true",
        "replace('a.b.c', '.', '..')": "a..b..c",
    }
    assert evaluate_all(repo, expected) == expected


def test_random_arithmetic_equals_python_fractions(repo):
    generator = random.Random(1)

    def make_tokens(depth):
        if depth == 0:
            return [generator.choice([-3, 1, 2, 5, 7])]
        tokens = [*make_tokens(depth - 1), generator.choice("+-*/%"), *make_tokens(generator.randrange(depth))]
        return generator.choice([tokens, tokens, ["(", *tokens, ")"], ["floor(", *tokens, ")"]])

    expected = {}
    while len(expected) < 300:
        tokens = make_tokens(4)
        python_source = " ".join(f"Fraction({token})" if isinstance(token, int) else token for token in tokens)
        try:
            value = eval(python_source, {"Fraction": Fraction, "floor": lambda x: Fraction(math.floor(x))})
        except ZeroDivisionError:
            continue
        expected[" ".join(map(str, tokens))] = str(value)
    assert evaluate_all(repo, expected) == expected


@pytest.mark.parametrize(
    ("expression", "code", "message", "advice"),
    [
        ("n-1", "unknown-name", "`n-1` is not defined", "`n - 1`"),
        ("wrod == 1", "unknown-name", "`wrod` is not defined", "`word`"),
        ("record.b-d", "unknown-name", "`record` has no field `b-d`", "`b-c`"),
        ("lenght(list)", "unknown-name", "there is no function", "`length`"),
        ("floor(1, 2)", "bad-value", "does not take 2 arguments", "floor(number)"),
        ("list[3]", "bad-value", "index 3 is outside a list of 3 items", "0 to 2"),
        ("list[-1]", "bad-value", "index -1 is outside", "0 to 2"),
        ("word.a", "bad-value", "expected a record, found `Abc`", ""),
        ("16 / 3", "bad-value", "`16/3` is not a count", "`floor` or `ceil`"),
        ("1 - 2", "bad-value", "`-1` is not a count", ""),
        ("64GiB + 1", "bad-value", "cannot combine the units", ""),
        ("1GiB * 1GiB", "bad-value", "cannot combine the units", ""),
        ("1GiB < 80GB", "bad-value", "different units", ""),
        ("1 % 0", "bad-value", "division by zero", ""),
        ("999999999999 * 999999999999", "limit", "overflow", ""),
        ("1 ? 2 : 3", "bad-value", "expected `true` or `false`, found `1`", ""),
        ("null + 1", "bad-value", "found `null`", ""),
        ("null", "bad-value", "`null`", ""),
        ("list == list", "bad-value", "found a list", ""),
        ("min(none)", "bad-value", "empty list", ""),
        ("replace(word, '', 'x')", "bad-value", "found empty text", ""),
        ("1..2.5", "bad-value", "expected a whole number", "`floor`"),
        ("n = 1", "syntax", "expected an operator or `}`, found `=`", "`==`"),
        ("(1 + ) * (2 +", "syntax", "expected a value, found `)`", ""),
        ("true ? 1", "syntax", "expected `:`", ""),
        ("record.", "syntax", "expected a field's name", ""),
        ("", "syntax", "expected a value", ""),
        ('word == "a"', "syntax", "`${` must be followed", "single quotes"),
        ("${n} + 1", "syntax", "`${` must be followed", "without `${`"),
    ],
)
def test_an_invalid_expression_gives_one_error(repo, expression, code, message, advice):
    error = get_only_error(repo, f"pool p {{\n  max = ${{{expression}}}\n}}\njob j {{ runs-on = p }}{VARIABLES}")
    assert (error["code"], error["line"]) == (code, 2)
    assert message in error["message"]
    assert advice in error["help"]


def test_a_computed_number_fits_every_numeric_field(repo):
    computed = "machine m { cpus = ${2 * 4}, memory = ${64GiB / 3}, price = ${0.5 * 3} }\n"
    written = "machine m { cpus = 8, memory = 21845MiB, price = 1.5 }\n"
    build_pools(repo, computed + "pool p { machine = m, slice = ${0.25}, memory = ${3 / 2}GiB }")
    actual = repo.read("fleet.json")
    build_pools(repo, written + "pool p { machine = m, slice = 1/4, memory = 1.5GiB }")
    assert actual == repo.read("fleet.json")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("for k, v in { z = 1, a = 2 } { pool ${k}${v} }", "z1 a2"),
        ("for r in [{ a = 1 }, { a = 2 }] { pool p${r.a} }", "p1 p2"),
        ("for i in [${1..2}, ${8..9}] { pool p${i} }", "p1 p2 p8 p9"),
        ("for i in ${1..3} { if ${i == 1} { pool a } else if ${i == 2} { pool b }\nelse { pool c } }", "a b c"),
        ("if false { pool ${missing} }\nif true { pool a } else { pool b }", "a"),
        ("for i in [1, 2] {\npool ${b}\nlet b = ${a}y\nlet a = x${i}\n}", "x1y x2y"),
        ("if true { let a = 1 pool p${a} }\nif true { let a = 2 pool p${a} }", "p1 p2"),
        ("use m { a = 1 }\nuse m { a = 2, b = z }\nmodule m(a, b = ${a * 2}) { pool p${a}${b} }", "p12 p2z"),
        ("let a = g\nlet b = ${a}\nmodule m(a) { pool ${a}${b} }\nuse m { a = x }", "xg"),
        ("module m() { for i in [1] { pool p${i} } }\nfor i in [m] { use ${i} }", "p1"),
        ("let if = else\nlet use = [module]\nfor module in ${use} { pool ${module}-${if} }", "module-else"),
        ("pool if { labels = [\nif\nelse, use\nmodule\n] }\npool else\npool use pool module", "if else use module"),
        ("let 8 = a\nlet true = b\nlet 2gpu = c\nlet -1 = d\npool ${8}${true}${2gpu}${-1}${8 + 1}", "abcd9"),
        ("pool p { devices = { a+= 1 } }", "p"),
    ],
)
def test_statements_declare_these_pools(repo, source, expected):
    assert list(build_pools(repo, source)) == expected.split()


@pytest.mark.parametrize(
    ("source", "code", "message"),
    [
        ("if true { let a = 1 }\npool p${a}", "unknown-name", "`a` is not defined"),
        ("let a = 1\nif true { let a = 2 }", "duplicate", "`a` hides another name"),
        ("for i in [1, 2] { let a = ${b} let b = ${a} }", "cycle", "in terms of itself"),
        ("if 1 { pool p }\njob j { runs-on = p }", "bad-value", "expected `true` or `false`"),
        ("let r = { a = 1, a = 2 }\npool p${r.a}", "duplicate", "`a` is defined twice"),
        ("let r = { a += 1 }", "bad-value", "`+=` adds only"),
        ("module m() { pool p${i} }\nfor i in [1, 2] { use m }", "unknown-name", "`i` is not defined"),
        ("module m(a) { pool p${a} }\nuse m", "missing-field", "module `m` needs `a`"),
        ("module m(a) {}\nuse m { b = 1 }", "unknown-name", "has no parameter `b`"),
        ("module m(a) {}\nuse m { a = 1, a = 2 }", "duplicate", "`a` is defined twice"),
        ("module m(a, a) {}", "duplicate", "`a` is defined twice"),
        ("module m() {}\nmodule m() {}", "duplicate", "`m` is defined twice"),
        ("use m", "unknown-name", "there is no module `m`"),
        ("module a() { use b }\nmodule b() { use a }\nuse a", "cycle", "module `a` uses itself"),
        ("module m(a b) { pool p }\nuse m { a = 1 }", "syntax", "expected `,` or `)`"),
        ("module m(a { pool p }\nuse m { a = 1 }", "syntax", "this `(` is never closed"),
        ("module m { pool p }\nuse m", "syntax", "expected `(`"),
        ("if true { module m() {} }", "syntax", "`module` is not allowed inside a block"),
        ("if a == 1 { pool p } else { pool q }", "syntax", "expected `{`"),
        ("pool p\nelse { pool q }", "syntax", "`else` does not follow"),
    ],
)
def test_an_invalid_statement_gives_one_error(repo, source, code, message):
    error = get_only_error(repo, source)
    assert error["code"] == code
    assert message in error["message"]


def test_an_error_shows_each_use_and_loop_value_once(repo):
    source = """
module inner(count) {
  for i in ${1..50} { pool p${count}-${i} { max = ${count / i} } }
}
module outer(count) { use inner { count = ${count} } }
for name, count in { staging = 2, production = 3 } { use outer { count = ${count} } }
"""
    error = get_only_error(repo, source)
    assert error["message"] == "`2/3` is not a count"
    assert [(note["line"], note["message"]) for note in error["notes"]] == [
        (3, "in the loop iteration where `i` is `3`"),
        (5, "in this use of `inner`, with `count = 2`"),
        (6, "in this use of `outer`, with `count = 2`"),
        (6, "in the loop iteration where `name, count` is `[staging, 2]`"),
    ]


def test_a_word_that_looks_like_a_range_gives_a_warning(repo):
    repo.write("main.fleet", "for n in [1-3] { pool p${n} }")
    (warning,) = repo.findings("check")
    assert warning["severity"] == "warning" and "`${1..3}`" in warning["help"]
    repo.run("check")
    for items in ['["1-3"]', "[0-3, 4-7]", "[2025-11]"]:
        repo.write("main.fleet", f"for n in {items} {{ pool p${{n}} }}")
        assert repo.findings("check") == []


def test_a_field_of_a_large_record_is_found_in_constant_time(repo):
    fields = "\n".join(f"k{index} = {index}" for index in range(20_000))
    source = f"let r = {{\n{fields}\n}}\nfor k, v in ${{r}} {{ if ${{r[k] == 19999}} {{ pool ${{k}} }} }}"
    assert list(build_pools(repo, source)) == ["k19999"]
