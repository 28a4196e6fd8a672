"""Input past a limit is refused with a located error, under a cap on memory."""

import json
import os
import resource
import subprocess

import pytest

from harness import FLEETC
from past_limits import MIB, PAST_A_LIMIT, chain, loops, turn


def cap_memory():
    # Sanitizers reserve terabytes of address space.
    if not os.environ.get("FLEETC_SANITIZED"):
        resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))


def capped_build(repo):
    command = [FLEETC, "build", "--format", "json"]
    result = subprocess.run(command, cwd=repo.path, capture_output=True, preexec_fn=cap_memory)
    assert result.returncode in (0, 1), result.stderr
    return json.loads(result.stdout)["diagnostics"]


def assert_refused(repo):
    before = repo.snapshot().keys()
    limits = [d for d in capped_build(repo) if d["code"] == "limit"]
    assert len(limits) == 1 and limits[0]["line"] >= 1
    assert repo.snapshot().keys() == before


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_refused(repo, name):
    repo.write("main.fleet", PAST_A_LIMIT[name]())
    assert_refused(repo)


def test_a_chain_of_imports_is_refused(repo):
    repo.write("main.fleet", "import 1.fleet")
    for n in range(1, 65):
        repo.write(f"{n}.fleet", f"import {n + 1}.fleet" if n < 64 else "")
    repo.run("check")
    repo.write("64.fleet", "import 65.fleet")
    repo.write("65.fleet", "")
    assert_refused(repo)


@pytest.mark.parametrize("fleet", ["import big", "emit actionlint { path = big }", "emit inferencemax { path = big }"])
def test_a_large_file_that_the_fleet_names_is_refused(repo, fleet):
    repo.write("main.fleet", fleet)
    os.truncate(repo.write("big", ""), 1024 * MIB)
    assert [d["code"] for d in capped_build(repo)] == ["limit"]


@pytest.mark.parametrize(
    "fleet",
    [
        chain(63, "let x0 = 1", "let THIS = ${PREVIOUS}"),
        chain(64, "pool x0", "pool THIS { like = PREVIOUS }"),
        "pool p { labels = " + "[" * 64 + "a" + "]" * 64 + " }",
        loops(4, f"pool p{turn(4)} {{ machine = aws.p5.48xlarge, nodes = h100-{turn(4)}_[001-200], labels = [h100, cluster:{turn(4)}] }}")
        + "\nemit inferencemax { path = m }\nemit actionlint { path = a }\nemit torchx { path = t.py }",
    ],
    ids=["let chain", "like chain", "nested lists", "two million nodes"],
)
def test_input_at_a_limit_passes(repo, fleet):
    repo.write("main.fleet", fleet)
    assert capped_build(repo) == []
