"""What `fleetc diff` says of jobs, and how it keeps one cause to one entry."""

import json

import pytest

from history import history_fixture, workflow  # noqa: F401

GPUS = "pool h100 { max = 4 }\npool a100 { max = 8 }\naudit workflows\n"


def sweep(rows, runner="h100", more=""):
    return workflow(sweep=f"runs-on: {runner}, strategy: {{ {more} matrix: {{ n: {list(range(rows))} }} }}")


def found(history, *arguments, expect=0):
    return json.loads(history.run("diff", "--format", "json", *arguments, expect=expect).stdout)


def widths(history):
    side = lambda width: width and (width["at_once"], width["runners"], width["waves"])
    return [(w["workflow"], w["job"], w["label_sets"], side(w["before"]), side(w["after"])) for w in found(history)["widths"]]


def test_a_change_to_a_workflow_alone_changes_a_width(history):
    history.commit({"main.fleet": GPUS, ".github/workflows/ci.yml": sweep(8)})
    history.write(".github/workflows/ci.yml", "# A comment\n" + sweep(8))
    assert history.run("diff").stdout == "no change\n"
    history.write(".github/workflows/ci.yml", sweep(64))
    assert history.run("diff").stdout == "Widths\n  ~ ci.yml/sweep on h100: 8 -> 64 at once, 4 runners, 2 -> 16 waves\n"
    history.write(".github/workflows/ci.yml", sweep(64, more="max-parallel: 8,"))
    assert widths(history) == []
    history.write(".github/workflows/ci.yml", sweep(8, "a100"))
    assert widths(history) == [("ci.yml", "sweep", ["a100"], None, (8, 8, 1)), ("ci.yml", "sweep", ["h100"], (8, 4, 2), None)]


def test_max_parallel_changes_the_width_of_a_whole_job(history):
    job = "runs-on: '${{ matrix.on }}', strategy: { max-parallel: %d, matrix: { on: [h100, a100] } }"
    history.commit({"main.fleet": GPUS, ".github/workflows/ci.yml": workflow(test=job % 1)})
    history.write(".github/workflows/ci.yml", workflow(test=job % 2))
    assert widths(history) == [("ci.yml", "test", ["a100", "h100"], (1, 12, 1), (2, 12, 1))]


def test_hosted_jobs_and_a_first_audit_change_no_width(history):
    history.commit({"main.fleet": GPUS, ".github/workflows/ci.yml": sweep(2, "ubuntu-latest")})
    history.write(".github/workflows/ci.yml", sweep(9, "ubuntu-latest"))
    assert history.run("diff").stdout == "no change\n"
    history.commit({"main.fleet": "pool h100 { max = 4 }", ".github/workflows/ci.yml": sweep(2)})
    history.write("main.fleet", GPUS)
    assert widths(history) == []


@pytest.mark.parametrize("runner", ["h100", "'${{ vars.PREFIX }}h100'"])
def test_stranded_jobs_are_named_even_if_the_error_is_waived(history, runner):
    jobs = workflow(train=f"runs-on: {runner}", test="runs-on: a100", broken="runs-on: typo")
    history.commit({"main.fleet": GPUS, ".github/workflows/ci.yml": jobs})
    without = GPUS.replace("pool h100 { max = 4 }", "")
    for fleet, status in ((without, 1), (without + "allow label-unknown { subjects = *h100, reason = soon }", 0)):
        history.write("main.fleet", fleet)
        [stranded] = found(history, expect=status)["stranded"]
        assert ([(job["workflow"], job["job"]) for job in stranded["jobs"]], stranded["after"]) == ([("ci.yml", "train")], True)
    history.write("main.fleet", without + "external *h100")
    assert found(history)["stranded"] == []
    history.commit({"main.fleet": without})
    history.write("main.fleet", GPUS)
    assert "1 job no longer without a runner\n      ci.yml/train\n" in history.run("diff").stdout


@pytest.mark.parametrize("bad", ["[h100, a100]", "typo"])
def test_a_mistake_that_moves_to_another_workflow_is_introduced(history, bad):
    good, broken = workflow(test="runs-on: h100"), workflow(test=f"runs-on: {bad}")
    history.commit({"main.fleet": GPUS, ".github/workflows/a.yml": broken, ".github/workflows/b.yml": good})
    history.write(".github/workflows/a.yml", "\n\n" + broken)
    assert history.run("diff").stdout == "no change\n"
    history.write(".github/workflows/a.yml", good)
    history.write(".github/workflows/b.yml", broken)
    changes = found(history, expect=1)
    files = [[d["file"] for d in changes[key] if d["severity"] == "error"] for key in ("findings_fixed", "findings_introduced")]
    assert files == [[".github/workflows/a.yml"], [".github/workflows/b.yml"]]


def test_a_drain_that_strands_many_configs_is_told_once(history):
    fleet = "pool gpu { nodes = gpu_0 }\naudit inferencemax { configs = m.yaml }\n"
    history.commit({"main.fleet": fleet, "m.yaml": "".join(f"c{i:02}: {{ runner: gpu }}\n" for i in range(20))})
    history.write("main.fleet", fleet + "drain gpu_0 { reason = repair }")
    text = history.run("diff", expect=1).stdout
    assert text.count("job-unroutable") == 1 and "gpu: 20 jobs left without a runner" in text and "config c19" in text
    assert history.run("diff", "--verbose", expect=1).stdout.count("job-unroutable") == 20


def test_losing_a_site_of_unbounded_pools_is_told_once(repo):
    pools = [f"pool p{i}-{site} {{ site = {site}, labels = [l{i}, {site}{i}] }}" for i in range(20) for site in ("east", "west")]
    repo.write("main.fleet", "\n".join(["site east", "site west", *pools]))
    text = repo.run("diff", "--without", "site:east").stdout
    assert text.count("2 -> 1 pools with no known max") == 1 and "by pool" not in text
    assert len([line for line in text.splitlines() if line.startswith("  ")]) <= 7, text


@pytest.mark.parametrize("lost", ["pools.fleet", ".github/workflows/ci.yml", ".github"])
def test_a_base_that_git_cannot_read_is_trouble(history, lost):
    history.commit({"main.fleet": "import pools.fleet", "pools.fleet": GPUS, ".github/workflows/ci.yml": sweep(1)})
    assert history.run("diff").stdout == "no change\n"
    name = history.git("rev-parse", f"HEAD:{lost}")
    (history.path / ".git/objects" / name[:2] / name[2:]).unlink()
    result = history.run("diff", expect=2)
    assert "cannot read the git history" in result.stderr and result.stdout == ""


def test_the_name_of_a_workflow_stays_text(history):
    files = {".github/workflows/::error::*a*.yml": sweep(1), "app/.github/workflows/ci.yml": sweep(1)}
    history.commit({"main.fleet": GPUS + "repository acme/app", **files})
    flags = ["--checkout", "acme/app=app", "--without", "pool:h100"]
    for command, status in ((["diff"], 1), (["uses", "h100"], 0)):
        text = history.run(*command, *flags, expect=status).stdout
        assert "::error::*a*.yml" in text and not any(line.lstrip().startswith("::") for line in text.splitlines())
        assert "`::error::*a*.yml" in history.run(*command, *flags, "--format", "markdown", expect=status).stdout


def test_markdown_cuts_a_long_entry_and_does_not_drop_it(repo):
    for user in range(20):
        repo.write(f"all/acme/r{user}/.github/workflows/ci.yml", workflow(**{f"j{i}{'x' * 90}": "runs-on: h100" for i in range(20)}))
    repo.write("main.fleet", "pool h100 { max = 4 }\nrepository acme/*")
    markdown = repo.run("diff", "--checkouts", "all", "--without", "pool:h100", "--format", "markdown", expect=1).stdout
    assert len(markdown) < 65_536 and "400 jobs left without a runner\n  - `acme/r0`" in markdown and "and more, which" in markdown
