"""Times whole processes, taking turns so that a change in the machine's load hits all of them alike."""

import os
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Process:
    command: Sequence[str | Path]
    folder: Path
    before: Callable[[], object] = lambda: None  # Runs before each turn, untimed.
    exit_code: int = 0
    stdout: str = os.devnull
    times: list[float] = field(default_factory=list)

    @property
    def ms(self) -> float:
        return statistics.median(self.times) * 1000

    def run(self) -> None:
        self.before()
        with open(self.folder / self.stdout, "wb") as out:
            start = time.perf_counter()
            code = subprocess.call(self.command, cwd=self.folder, stdout=out, stderr=subprocess.DEVNULL)
            self.times.append(time.perf_counter() - start)
        if code != self.exit_code:
            raise RuntimeError(f"{self.command} in {self.folder} exited with {code}")

    def peak_mb(self) -> float:
        """By GNU time, as a child of this script would start out with the script's own peak."""
        self.before()
        command: list[str | Path] = ["/usr/bin/time", "-f", "%M", *self.command]
        printed = subprocess.run(command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).stderr
        return int(printed.splitlines()[-1]) * 1024 / 1e6


def race(*processes: Process, seconds: float = 2.0) -> None:
    """At least three turns each, and more while the time lasts."""
    deadline = time.monotonic() + seconds
    while len(processes[0].times) < 3 or (time.monotonic() < deadline and len(processes[0].times) < 200):
        for process in processes:
            process.run()


def print_table(title: str, heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    print(f"\n### {title}\n")
    for row in (heading, ["---", *["---:"] * (len(heading) - 1)], *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def shown(ms: float) -> str:
    return f"{ms:,.0f} ms" if ms >= 20 else f"{ms:.1f} ms"
