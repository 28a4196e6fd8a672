"""`import` of a large runner map against PyYAML's C loader, which only reads it."""

import sys
from pathlib import Path

from projects import fleetc, fresh_build, generated
from timing import Process, print_table, race, shown

LOAD = "import yaml; yaml.load(open('runners.yaml', 'rb'), yaml.CSafeLoader)"


def run(scratch: Path) -> None:
    rows = []
    for nodes in (10_000, 100_000):
        folder = generated(scratch, nodes, nodes // 100)
        fresh_build(folder).run()
        ours = fleetc(folder, "import", "runners.yaml")
        loader = Process([sys.executable, "-c", LOAD], folder)
        race(ours, loader, seconds=5)
        rows.append([f"{nodes:,} nodes", shown(ours.ms), shown(loader.ms), f"**{loader.ms / ours.ms:.1f}x**"])
    print_table("Importing a runner map", ["Map", "`fleetc import`", "PyYAML reading it", "Faster by"], rows)
