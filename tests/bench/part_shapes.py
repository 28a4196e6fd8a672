"""How each interface grows on inputs that are extreme in one way. SHAPE, a regular expression, chooses among them."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from projects import commit, edit_ms, fleetc, fresh_build, library_ms, project
from shapes import SHAPES, Shape
from timing import print_table, race, shown


def shape_times(scratch: Path, shape: Shape, size: int) -> dict[str, float]:
    folder = project(scratch, shape.files(size))
    commit(folder)
    failing = int(shape.has_errors)
    runs = {"build": fresh_build(folder, failing), **{name: fleetc(folder, name, exit_code=failing) for name in ("check", "show")}}
    runs["diff"] = fleetc(folder, "diff")
    runs["fmt"] = fleetc(folder, "fmt")
    for process in (runs["diff"], runs["fmt"]):
        process.exit_code = subprocess.run(process.command, cwd=folder, capture_output=True).returncode
    race(*runs.values(), seconds=0)
    times = {name: run.ms for name, run in runs.items()}
    times.update({"library": library_ms(folder), "lsp": edit_ms(folder / "main.fleet", edits=3)})
    shutil.rmtree(folder)
    return times


def run(scratch: Path) -> None:
    rows = []
    for shape in SHAPES:
        if not re.search(os.environ.get("SHAPE", ""), shape.name):
            continue
        small, large = (shape_times(scratch, shape, size) for size in (shape.size, 10 * shape.size))
        growth = [f"{large[name] / small[name]:.0f}x" for name in small]
        rows.append([f"{shape.size:,} {shape.name}", shown(small["build"]), *growth])
    heading = ["Shape", "Time", *(f"`{name}`" for name in ("build", "check", "show", "diff", "fmt")), "Library", "`lsp`"]
    print_table("Growth at ten times the size", heading, rows)
