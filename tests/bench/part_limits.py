"""How quickly input past a limit is refused."""

from pathlib import Path

from projects import fleetc, project
from timing import print_table, race, shown

from past_limits import PAST_A_LIMIT  # projects.py puts this module's folder on the path.


def run(scratch: Path) -> None:
    runs = {name: fleetc(project(scratch, {"main.fleet": text()}), "build", exit_code=1) for name, text in PAST_A_LIMIT.items()}
    race(*runs.values(), seconds=0)
    slowest = sorted(runs, key=lambda name: -runs[name].ms)[:3]
    rows = [[name, shown(runs[name].ms)] for name in slowest]
    print_table(f"The slowest refusals of {len(runs)} inputs past a limit", ["Input", "`build`"], rows)
