"""The first five minutes: on a healthy repository `init`, `build` and `check` pass with no edit."""

import json
import re
import shutil
import subprocess

import pytest

from harness import Repository

RUN = "${{ github.run_id }}"
TODAY = ("--today", "2027-01-04")
SET = "githubConfigUrl: https://github.com/acme\ngithubConfigSecret: arc\n"


def write_jobs(repo, *jobs):
    """A job is its `runs-on`, or a pair of that and further keys."""
    pairs = (job if isinstance(job, tuple) else (job, {}) for job in jobs)
    written = {f"j{i}": {"runs-on": labels, "steps": [{"run": "make"}], **more} for i, (labels, more) in enumerate(pairs)}
    repo.write(".github/workflows/ci.yml", json.dumps({"on": "push", "jobs": written}, indent=1))


def start(repo):
    repo.run("init", *TODAY)
    repo.run("fmt", "--check")
    repo.run("build")
    return repo.read("main.fleet")


def errors(repo):
    return sorted({d["subject"] for d in repo.findings("check", *TODAY, severity="error")})


def externals(fleet):
    return [name.strip('"') for name in re.findall(r'(?m)^external (".*?"|\S+)', fleet)]


def rejected_by_actionlint(repo, tool):
    command = [tool("actionlint"), "-shellcheck=", "-pyflakes=", "-format", "{{json .}}"]
    printed = subprocess.run(command, cwd=repo.path, capture_output=True, encoding="utf-8").stdout
    return [error["message"].split('"')[1] for error in json.loads(printed) if error["kind"] == "runner-label"]


def matrix(**rows):
    return {"strategy": {"matrix": rows}}


HEALTHY = {
    "hosted only": (["ubuntu-latest", "macos-15"], []),
    "custom": ([["self-hosted", "Linux", "gpu"], "b[1]"], [r"b\\[1]", "gpu"]),
    "two spellings": (["GPU", "gpu"], ["GPU", "gpu"]),
    "default labels only": ([["self-hosted", "linux"], "self-hosted"], []),
    "larger and newer": (["ubuntu-latest-8-cores", "ubuntu-26.04"], ["ubuntu-26.04", "ubuntu-latest-8-cores"]),
    "own runners with a retired name": ([["self-hosted", "ubuntu-20.04"]], ["ubuntu-20.04"]),
    "a retired name beside a group or a label": ([{"group": "g", "labels": "macos-12"}, ["ubuntu-20.04", "gpu"]], ["g", "gpu", "macos-12", "ubuntu-20.04"]),
    "RunsOn switched off": ([(["runs-on", "runner=2cpu-linux-x64"], {"if": "false"})], []),
    "a default label that actionlint lacks": ([["self-hosted", "X86"]], ["X86"]),
    "groups": ([{"group": "big"}, {"group": "org/arm", "labels": "m1"}], ["big", "m1", "org/arm"]),
    "matrix": ([("${{ matrix.on }}-l", matrix(on=["a", "b"]))], ["a-l", "b-l"]),
    "excluded row": ([("${{ matrix.on }}", matrix(on=["a", "spare"], exclude=[{"on": "spare"}]))], ["a"]),
    "switched off": ([("parked", {"if": "false"})], []),
    "completed by another": (["gpu-a", "gpu-${{ vars.SIZE }}"], ["gpu-a"]),
    "completed by none": (["gpu-${{ vars.SIZE }}", "${{ vars.RUNNER }}"], ["gpu-<unknown>"]),
    "per run": ([f"cirun-gpu--{RUN}", ["self-hosted", f"ec2-{RUN}-{RUN}"]], ["cirun-gpu--*", "ec2-*"]),
    "CodeBuild": ([[f"codebuild-ci-{RUN}-1", "image:arm-3.0"], [f"codebuild-ci-{RUN}-2", "image:a/b"]], ["codebuild-ci-*"]),
    "CodeBuild in one label": ([f"codebuild-ci-{RUN} image:linux-5.0 instance-size:large"], ["codebuild-ci-*"]),
    "1ES": ([["self-hosted", "1ES.Pool=ci", "1ES.ImageOverride=mariner", f"JobId=a-{RUN}"]], ["1ES.Pool=ci"]),
    "1ES with an unknown pool": ([["${{ vars.POOL }}", "1ES.ImageOverride=a", f"JobId={RUN}"]], ["1ES.Pool=<unknown>"]),
    "CodeBuild with an unknown project": ([[f"codebuild-${{{{ vars.P }}}}-{RUN}", "image:a"]], ["codebuild-<unknown>-<unknown>"]),
    "an unknown key": ([f"${{{{ vars.KEY }}}}={RUN}"], []),
    "per run, with the prefix of another label": ([f"gpu-{RUN}", "gpu-large"], ["gpu-large"]),
    "similar to hosted labels": (["ubuntu-latest-m", "macos-99", ["self-hosted", "ubuntu22.04"]], ["macos-99", "ubuntu-latest-m", "ubuntu22.04"]),
    "RunsOn": ([f"runs-on={RUN}/runner=2cpu-linux-x64", ["runs-on", "runner=4cpu-linux-x64", f"run-id={RUN}"]], []),
}


@pytest.mark.parametrize("case", HEALTHY)
def test_a_repository_without_a_list_passes_with_no_edit(repo, tool, case):
    jobs, declared = HEALTHY[case]
    write_jobs(repo, *jobs)
    assert externals(start(repo)) == declared
    repo.run("check", "--strict", *TODAY)
    assert rejected_by_actionlint(repo, tool) == []


def test_init_counts_the_jobs_whose_labels_it_cannot_tell(repo):
    write_jobs(repo, "${{ vars.RUNNER }}", ["self-hosted", "gpu"], f"ec2-{RUN}")
    assert "could not tell the labels of 1 workflow job " in repo.run("init").stderr


def test_a_later_typo_fails(repo):
    write_jobs(repo, ["self-hosted", "gpu"], "self-hosted", {"group": "big"})
    assert start(repo).count("confirmed = false") == 2
    write_jobs(repo, ["self-hosted", "gpuu"], {"group": "bigg"})
    assert errors(repo) == ["bigg", "gpuu"]


def test_retired_labels_are_left_out_and_misspellings_are_marked(repo):
    write_jobs(repo, "ubuntu-20.04", "ubuntu-lastest", "gpu-large", "gpu-large", "gpu-lrage", "gpu-xlarge", "a100", "a100", "h100")
    marked = re.findall(r"misspelling of `(.*)`.\nexternal (\S+)", start(repo))
    assert marked == [("gpu-large", "gpu-lrage")]
    assert errors(repo) == ["ubuntu-20.04", "ubuntu-lastest"]


@pytest.mark.parametrize("label", ["ubunut-latest", "ubuntu_latest", "ubuntu-2404", "ubuntu-22.40", "ubuntu-24.04-amr", "macos-16"])
def test_a_near_miss_of_a_hosted_label_is_not_declared(repo, label):
    write_jobs(repo, label)
    assert f"# Not declared: `{label}` may be a misspelling" in start(repo)
    assert errors(repo) == [label]


@pytest.mark.parametrize(
    ("healthy", "added"),
    [
        ("gpu-${{ vars.SIZE }}", "gpu-lrage"),
        (f"gpu-${{{{ vars.SIZE }}}}-{RUN}", "gpu-lrage"),
        (f"${{{{ vars.KEY }}}}={RUN}", "size=large"),
        ("1ES.Pool=${{ vars.POOL }}", "1ES.Pool=biuld"),
        (["${{ vars.POOL }}", "1ES.ImageOverride=a"], "1ES.ImageOverride=a"),
        (("v100", {"if": "false"}), "v100"),
    ],
)
def test_an_unknown_label_or_a_disabled_job_declares_no_other_label(repo, healthy, added):
    write_jobs(repo, healthy)
    start(repo)
    assert errors(repo) == []
    write_jobs(repo, healthy, added)
    assert errors(repo) == [added]


@pytest.mark.parametrize("entry", ["gpu-large", "gpu-large  # H100", "gpu-*"])
def test_a_listed_label_does_not_shadow_a_pool_that_is_read(repo, tool, entry):
    repo.write(".github/actionlint.yaml", f"self-hosted-runner:\n  labels:\n    - {entry}\n")
    repo.write("deploy/gpu.yaml", SET + "runnerScaleSetName: gpu-large\nmaxRunners: 4\n")
    write_jobs(repo, "gpu-large")
    assert externals(start(repo)) == errors(repo) == rejected_by_actionlint(repo, tool) == []
    repo.write("deploy/gpu.yaml", SET + "runnerScaleSetName: gpu-large\nmaxRunners: 0\n")
    assert "ci.yml/j0" in errors(repo)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("runner=2cpu-linux-x64/tag=unit/spot=false/team=ml", []),
        ("runner=2cpu-linux-x64/runners=two", []),
        ("runnner=2cpu-linux-x64", ["runnner"]),
        ("cpu=4/famliy=c7a", ["famliy"]),
    ],
)
def test_a_near_miss_of_a_runs_on_key_is_an_error(repo, settings, expected):
    write_jobs(repo, f"runs-on={RUN}/{settings}")
    start(repo)
    assert errors(repo) == expected


def test_pools_that_are_read_may_be_a_part_of_the_fleet(repo):
    repo.write("deploy/gpu.yaml", SET + "runnerScaleSetName: gpu-large\n")
    write_jobs(repo, "gpu-large", "cpu-builder", "gpu-lrage", ["gpu-large", "nvme"], f"gpu-{RUN}")
    assert externals(start(repo)) == ["cpu-builder"]
    assert errors(repo) == ["gpu-lrage", "nvme"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".github/actionlint.yaml", "self-hosted-runner: {labels: [gpu]}"),
        ("configs/runners.yaml", "gpu: [g_0]"),
        ("deploy/gpu.yaml", SET + "runnerScaleSetName: gpu\n"),
    ],
)
def test_a_label_that_a_list_lacks_still_fails(repo, path, text):
    repo.write(path, text)
    write_jobs(repo, "gpu", "tpu", "ubuntu-latest-8-cores", [f"codebuild-ci-{RUN}-1", "instance-size:large"])
    start(repo)
    assert errors(repo) == ["tpu"]


def test_hosted_labels_in_a_config_are_no_list_and_still_retire(repo):
    repo.write(".github/actionlint.yaml", "self-hosted-runner: {labels: [macos-14, ubuntu-24.04]}")
    write_jobs(repo, "gpu", "macos-14")
    assert externals(start(repo)) == ["gpu"]
    assert errors(repo) == ["macos-14"]


def test_a_listed_name_of_a_retired_image_serves_own_runners(repo):
    repo.write(".github/actionlint.yaml", "self-hosted-runner: {labels: [gpu, ubuntu-20.04]}")
    write_jobs(repo, ["self-hosted", "ubuntu-20.04", "gpu"], ["self-hosted", "windows-2019"])
    start(repo)
    assert errors(repo) == ["windows-2019"]


def test_init_reads_what_git_does_not_ignore_and_says_what_it_could_not_tell(repo, tool):
    shutil.rmtree(repo.path / ".git")
    subprocess.run([tool("git"), "init", "-q"], cwd=repo.path, check=True)
    repo.write(".gitignore", "/rendered\n")
    for path in ("deploy/a.yaml", "deploy/b.yaml", "rendered/c.yaml", "docs/d.yaml"):
        repo.write(path, SET + f"runnerScaleSetName: set-{path[-6]}\n")
    repo.write("deploy/kustomization.yaml", "resources: []\n")
    repo.write("gpu/values.yaml", "githubConfigUrl: https://github.com/acme\ngithubConfigSecret: {github_token: hunter2}\n")
    write_jobs(repo, "set-a")
    said = repo.run("init").stderr
    assert "2 pools" in said and "`gpu/values.yaml` is not read" in said
    fleet = repo.read("main.fleet")
    assert re.findall(r"(?m)^read .*", fleet) == ["read arc { paths = deploy/*.yaml }"]
    assert "# read arc { paths = gpu/values.yaml" in fleet and "hunter2" not in said + fleet
    repo.run("build")
    repo.run("check", "--strict")


@pytest.mark.parametrize("name", ["jax-ml-jax", "neondatabase-neon", "vllm-project-vllm-ascend"])
def test_real_workflows_pass_without_their_list(corpus, tmp_path, tool, name):
    repo = Repository(tmp_path / name)
    repo.copy_tree(corpus / "workflows" / name / ".github" / "workflows", ".github/workflows")
    start(repo)
    assert errors(repo) == rejected_by_actionlint(repo, tool) == []
