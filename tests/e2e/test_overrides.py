"""`override`, `+=` and `assert`, as the program's users see them."""

import json

import pytest

SCALE_SET = "githubConfigUrl: https://github.com/acme\nrunnerScaleSetName: gpu\nmaxRunners: 4\n"


def build_pools(repo, fleet):
    repo.write("main.fleet", fleet + "\nemit json { path = fleet.json }\n")
    repo.run("build")
    return {pool["name"]: pool for pool in json.loads(repo.read("fleet.json"))["pools"]}


def list_diagnostics(repo, fleet, severity="error"):
    repo.write("main.fleet", fleet)
    return [(d["code"], d["subject"]) for d in repo.findings("check", "--verbose", severity=severity)]


def test_override_applies_after_like_and_amend(repo):
    pools = build_pools(repo, """
        override a { os = windows, max = 6, group = late }
        pool a { os = linux, max = 2 }
        pool b { like = a, max = 1 }
        amend a { group = early }""")  # fmt: skip
    assert [(pool["os"], pool["max"], pool["group"]) for pool in pools.values()] == [
        ("windows", 6, "late"),
        ("linux", 1, "early"),
    ]


@pytest.mark.parametrize(
    ("fleet", "expected"),
    [
        ("pool p\noverride p { labels += x }", {"p", "x"}),
        ("pool p\namend p { labels += x }", {"p", "x"}),
        ("pool p\noverride p { labels = x }", {"x"}),
        ("pool p { labels = x }\noverride p { labels += [X, y] }", {"x", "y"}),
        ("pool p\noverride p { labels += y }\noverride p* { labels = x }", {"x", "y"}),
        ("pool p\namend p { labels += y }\namend p { labels = x }", {"p", "x", "y"}),
        ("pool a\npool p { like = a, labels += x }", {"p", "x"}),
        ("pool a\namend a { labels += x }\npool p { like = a }", {"p", "x"}),
        ("pool a { labels = x }\npool p { like = a }\namend p { labels += y }", {"x", "y"}),
        ("pool p { like = b, labels += z }\npool b { like = a, labels += y }\npool a { labels = x }", {"x", "y", "z"}),
    ],
)
def test_addition_keeps_inherited_and_default_labels(repo, fleet, expected):
    assert set(build_pools(repo, fleet)["p"]["labels"]) == expected


def test_addition_merges_records_and_keeps_all_repositories(repo):
    pools = build_pools(repo, """
        pool a { tags = { team = ml, tier = low } }
        pool b { like = a, tags += { tier = high } }
        override b { tags += { zone = east }, repositories += acme/web }""")  # fmt: skip
    assert pools["a"]["tags"] == {"team": "ml", "tier": "low"}
    assert pools["b"]["tags"] == {"team": "ml", "tier": "high", "zone": "east"}
    assert pools["b"]["repositories"] == pools["a"]["repositories"]


@pytest.mark.parametrize(
    ("declarations", "expected"),
    [
        ("override q* { max = 1 }", [("unknown-name", "q*")]),
        ("override p { max = 1 }\noverride * { max = 2 }", [("bad-value", "p")]),
        ("override p { max = 1_000 }\noverride * { max = 1000 }", []),
        ("override p { max = many }\noverride * { max = 2 }", [("bad-value", "many")]),
        ("override p { labels = [a, b] }\noverride * { labels = [b, a] }", []),
        ("override p { devices = { a = 1 } }\noverride * { devices = { b = 1 } }", [("bad-value", "p")]),
        ("override p { tags += { a = 1 } }\noverride * { tags += { a = 2 } }", [("bad-value", "p")]),
        ("override p { tags += { a = 1 } }\noverride * { tags = { a = 2 } }", [("bad-value", "p")]),
        ("amend p { tags += { a = 1 } }\namend * { tags += { a = 2 } }", [("bad-value", "p")]),
        ("amend p { tags += { a = 1 } }\namend * { tags = { a = 2 } }", [("bad-value", "p")]),
        ("override p { max += 1 }", [("bad-value", "max")]),
        ("override p { labels = a, labels += b }", [("duplicate", "labels")]),
        ("pool q { labels += a }", [("bad-value", "labels")]),
    ],
)
def test_contradictions_and_misuse_are_errors(repo, declarations, expected):
    assert list_diagnostics(repo, "pool p { os = linux }\n" + declarations) == expected


@pytest.mark.parametrize(
    ("declarations", "is_error"),
    [
        ("override gpu { max = 9 }", True),
        ("override gpu { labels += x }", True),
        ("override gpu { group = x }", True),
        ("amend gpu { labels += x }", True),
        ("amend gpu { repositories += other/web }", True),
        ("override gpu { market = spot }", False),
        ("amend gpu { market = reserved }\noverride gpu { market = spot }", False),
    ],
)
def test_file_of_a_read_cannot_be_contradicted(repo, declarations, is_error):
    repo.write("gpu.yaml", SCALE_SET)
    expected = [("bad-value", "gpu")] if is_error else []
    assert list_diagnostics(repo, "read arc { paths = gpu.yaml }\n" + declarations) == expected


@pytest.mark.parametrize(
    "condition",
    [
        "pool.name == 'p' && pool.like == 'base'",
        "pool.gpus == 2 && pool.cpus == 48 && pool.memory > 400GiB && pool.memory < 512GiB",
        "pool.slice == 1 / 4 && pool.hosts == 2 && pool.min == 0 && pool.max == 6",
        "pool.machine == 'aws.p5.48xlarge' && pool.accelerator == 'h100' && pool.arch == 'x64'",
        "contains(pool.labels, 'p') && contains(pool.labels, 'x') && length(pool.nodes) == 0",
        "pool.tags.team == 'ml' && pool.tags.absent == null && pool.market == null",
        "pool.default-labels && !pool.slots",
    ],
)
def test_assert_reads_resolved_fields(repo, condition):
    fleet = """
        pool base { template = true, machine = aws.p5.48xlarge, slice = 1/4, tags = { team = ml } }
        pool p { like = base, max = 1 }
        override p { max = 6, labels += x }
    """
    assert list_diagnostics(repo, fleet + "assert rule { require = ${" + condition + "} }", None) == []
    negated = fleet + "assert rule { require = ${!(" + condition + ")} }"
    assert list_diagnostics(repo, negated, None) == [("assertion-failed", "p")]


@pytest.mark.parametrize(
    ("declarations", "expected"),
    [
        ("assert r { require = ${pool.max < 2} }", [("assertion-failed", "b"), ("not-checked", "c")]),
        ("assert r { pools = c, require = ${contains(pool.nodes, 'n2')} }", []),
        ("for n in [1, 2] { assert r${n} { pools = b, require = ${pool.max <= n} } }", [("assertion-failed", "b")]),
        ("assert r { pools = b, require = false }\nallow assertion-failed { subjects = b, reason = x }", []),
        ("assert r { require = ${pool.maxx < 2} }", [("unknown-name", "maxx")]),
        ("assert r { requires = ${pool.max < 2} }", [("unknown-name", "requires")]),
        ("assert r { pools = z*, require = false }", [("unknown-name", "z*")]),
    ],
)
def test_assert_diagnostics(repo, declarations, expected):
    fleet = "pool a { max = 1 }\npool b { max = 2 }\npool c { nodes = n[1-3] }\n"
    assert list_diagnostics(repo, fleet + declarations, None) == expected


def test_failed_assert_stops_the_build(repo):
    repo.write("main.fleet", "pool a { max = 9 }\nassert r { require = ${pool.max < 2} }\nemit json { path = f.json }")
    assert "assertion-failed" in repo.run("build", expect=1).stderr
    assert not (repo.path / "f.json").exists()


def test_diff_shows_an_assert_that_a_variable_weakens(repo):
    fleet = "pool a { max = 1 }\nassert small { require = ${pool.max <= limit} }\nlet limit = "
    repo.write("old.fleet", fleet + "2")
    repo.write("new.fleet", fleet + "200")
    report = repo.run("diff", "old.fleet", "new.fleet", expect=None).stdout
    assert "assert small" in report
    assert "limit = 200" in report
