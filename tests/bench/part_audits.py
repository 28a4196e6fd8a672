"""The audits of real repositories against actionlint, and how the workflow audit grows."""

import os
import shutil
import subprocess
from pathlib import Path

from projects import FLEETC, fleetc, project
from timing import Process, print_table, race, shown

from pytorch_fleet import EXTERNALS, READS  # isort: skip  # `projects` puts it on the path.

LINT = ["actionlint", "-shellcheck=", "-pyflakes="]


def adopted(scratch: Path, source: Path, into: str, more: dict[str, str]) -> Path:
    files = {f"{into}/{path.relative_to(source)}": path.read_text() for path in source.rglob("*.y*ml")}
    folder = project(scratch, {**files, **more})
    fleetc(folder, "init").run()
    return folder


def as_it_exits(command: list[str | Path], folder: Path) -> Process:
    """Real repositories have faults, so both tools may report some."""
    code = subprocess.run(command, cwd=folder, capture_output=True).returncode
    if code > 1:
        raise RuntimeError(f"{command} in {folder} exited with {code}")
    return Process(command, folder, exit_code=code)


def copied(scratch: Path, *sources: Path) -> Path:
    folder = project(scratch, {})
    for source in sources:
        shutil.copytree(source, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)
    return folder


def against_actionlint(name: str, ours: Process, *folders: Path) -> list[str]:
    theirs = [as_it_exits([*LINT], folder) for folder in folders]
    race(ours, *theirs, seconds=4)
    ms = sum(process.ms for process in theirs)
    return [f"`check` of {name}", shown(ours.ms), shown(ms), f"{ms / ours.ms:.1f}x"]


def real_repositories(scratch: Path, corpus: Path) -> None:
    snapshot = corpus / "inferencemax" / "2026-08-21-843c625"
    launchers = dict.fromkeys((snapshot / "launchers.txt").read_text().split(), "")
    masters = as_it_exits([FLEETC, "check"], adopted(scratch, snapshot, "configs", launchers))
    race(masters)
    rows = [["`check` of InferenceX, 377 kB of master configs", shown(masters.ms), "", ""]]
    for source in [*sorted((corpus / "workflows").iterdir()), corpus / "organisation" / "SemiAnalysisAI" / "InferenceX"]:
        folder = adopted(scratch, source, ".", {})
        rows.append(against_actionlint(f"the workflows of {source.name}", as_it_exits([FLEETC, "check"], folder), folder))

    pytorch = corpus / "organisation" / "pytorch"
    infra, user = copied(scratch, pytorch / "test-infra", pytorch / "ci-infra"), pytorch / "executorch"
    (infra / "main.fleet").write_text(READS + EXTERNALS + "repository pytorch/*\n")

    def organisation(users: int) -> Process:
        checkouts = [f"--checkout=pytorch/user{n}={user}" for n in range(users)]
        return as_it_exits([FLEETC, "check", "--repository=pytorch/test-infra", *checkouts], infra)

    rows.append(against_actionlint("test-infra and ExecuTorch", organisation(1), infra, copied(scratch, user)))
    print_table("Audits", ["Run", "fleetc", "actionlint", "Faster by"], rows)

    runs = {users: organisation(users) for users in (20, 200)}
    race(*runs.values(), seconds=0)
    rows = [[str(users), shown(run.ms), shown(run.ms / users), f"{run.peak_mb():.0f} MB"] for users, run in runs.items()]
    print_table("Copies of ExecuTorch that share test-infra's workflows", ["Repositories", "`check`", "Each", "Memory"], rows)


def workflows_by_pools(scratch: Path) -> None:
    def check(size: int) -> Process:
        files = {"main.fleet": "audit workflows\n" + "".join(f"pool p{n} {{ os = linux, max = 4 }}\n" for n in range(size))}
        for n in range(size):
            jobs = f"  own: {{runs-on: [self-hosted, linux, p{n}]}}\n  any: {{runs-on: [self-hosted, linux]}}\n"
            files[f".github/workflows/w{n}.yml"] = "on: push\njobs:\n" + jobs
        return fleetc(project(scratch, files), "check")

    runs = {size: check(size) for size in (200, 2_000, 20_000)}
    race(*runs.values(), seconds=0)
    rows = [[f"{size:,}", shown(run.ms), f"{run.ms / size * 1000:.0f} µs"] for size, run in runs.items()]
    print_table("As many workflows as pools", ["Workflows", "`check`", "Each"], rows)


def run(scratch: Path) -> None:
    if "FLEETC_CORPUS" in os.environ:
        real_repositories(scratch, Path(os.environ["FLEETC_CORPUS"]))
    else:
        print("\nFLEETC_CORPUS is not set: skipping the real repositories.")
    workflows_by_pools(scratch)
