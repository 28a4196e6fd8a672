"""Scratch repositories, and the ways to run fleetc in them."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import fleets
from timing import Process

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
FLEETC = Path(os.environ.get("FLEETC", ROOT / "build" / "fleetc")).resolve()
sys.path.append(str(ROOT / "tests" / "e2e"))

from lsp_client import LanguageServer  # noqa: E402


def project(scratch: Path, files: dict[str, str]) -> Path:
    folder = Path(tempfile.mkdtemp(dir=scratch))
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def commit(folder: Path) -> None:
    subprocess.run(["git", "add", "*.fleet"], cwd=folder, check=True)
    subprocess.run(["git", "-c", "user.name=bench", "-c", "user.email=", "commit", "-qm", "Base"], cwd=folder, check=True)


def remove_outputs(folder: Path) -> None:
    for path in [folder / "actionlint.yaml", folder / "runners.yaml", *folder.glob("*.py"), *folder.glob("*.dist-info/*")]:
        path.unlink(missing_ok=True)


def fleetc(folder: Path, *arguments: str, exit_code: int = 0) -> Process:
    return Process([FLEETC, *arguments], folder, exit_code=exit_code)


def fresh_build(folder: Path, exit_code: int = 0) -> Process:
    return Process([FLEETC, "build"], folder, lambda: remove_outputs(folder), exit_code)


def generated(scratch: Path, nodes: int, pools: int, survive: str = "") -> Path:
    return project(scratch, {"main.fleet": fleets.as_fleet(fleets.generate(nodes, pools), survive)})


def library_ms(folder: Path) -> float:
    program = FLEETC.parent / "tests" / "library_bench"
    compiling, rendering, _ = subprocess.check_output([program, folder / "main.fleet"], text=True).split()
    return float(compiling) + float(rendering)


def edit_ms(entry: Path, edits: int = 30) -> float:
    text = entry.read_text()
    times = []
    with LanguageServer(FLEETC) as server:
        server.open(entry, text)
        for edit in range(edits):
            start = time.perf_counter()
            server.edit(entry, f"{text}# {edit}\n")
            times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000
