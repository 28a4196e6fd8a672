"""`diff` against `check` of the same project, and how it grows with the number of emits."""

import os
import subprocess
from pathlib import Path

from projects import commit, fleetc, project
from timing import print_table, race, shown


def changed_project(scratch: Path, source: Path) -> Path:
    """A real repository's workflows with the fleet that `init` writes, and one pool more than at HEAD."""
    folder = project(scratch, {str(path.relative_to(source)): path.read_text() for path in source.rglob("*.y*ml")})
    fleetc(folder, "init").run()
    subprocess.run(["git", "add", "--all"], cwd=folder, check=True)
    commit(folder)
    with open(folder / "main.fleet", "a") as fleet:
        fleet.write("pool added { max = 1 }\n")
    return folder


def one_emit_for_each_pool(pools: int) -> str:
    return "".join(f"pool p{i} {{ nodes = n{i}_[0-3] }}\nemit inferencemax {{ path = p{i}.yaml, pools = p{i} }}\n" for i in range(pools))


def run(scratch: Path) -> None:
    projects = {
        f"{pools:,} pools with an emit each": project(scratch, {"main.fleet": one_emit_for_each_pool(pools)}) for pools in (1000, 4000)
    }
    for folder in projects.values():
        commit(folder)
        with open(folder / "main.fleet", "a") as fleet:
            fleet.write("pool added { nodes = added_0 }\n")
    if "FLEETC_CORPUS" in os.environ:
        sources = sorted((Path(os.environ["FLEETC_CORPUS"]) / "workflows").iterdir())
        projects |= {source.name: changed_project(scratch, source) for source in sources if source.is_dir()}
    else:
        print("\nFLEETC_CORPUS is not set: skipping the real repositories.")

    rows = []
    for name, folder in projects.items():
        check, diff = fleetc(folder, "check", "--skip-outputs"), fleetc(folder, "diff")
        check.exit_code = subprocess.run(check.command, cwd=folder, capture_output=True).returncode
        race(check, diff)
        rows.append([name, shown(diff.ms), f"{diff.ms / check.ms:.1f}", f"{diff.peak_mb():.0f} MB"])
    print_table("A diff that adds one pool", ["Project", "`diff`", "Checks for a diff", "Memory"], rows)
