"""Each command on fleets of up to a million nodes."""

import itertools
from pathlib import Path

import fleets
from projects import FLEETC, commit, fleetc, fresh_build, generated, library_ms
from timing import Process, print_table, race, shown


def build_after_a_drain(folder: Path, node: str) -> Process:
    """Each turn drains the node or brings it back, so `build` has to read the old runner map and judge it."""
    entry = folder / "main.fleet"
    texts = itertools.cycle([f'{entry.read_text()}drain {node} {{ reason = "cables" }}\n', entry.read_text()])
    return Process([FLEETC, "build"], folder, lambda: entry.write_text(next(texts)))


def run(scratch: Path) -> None:
    rows = []
    for nodes, pools in ((200, 20), (100_000, 1000), (1_000_000, 1000), (1_000_000, 10_000)):
        folder = generated(scratch, nodes, pools)
        commit(folder)
        node = f"{fleets.generate(nodes, pools)[0].name}_0"
        changing = generated(scratch, nodes, pools)
        fresh_build(changing).run()
        with open(folder / "main.fleet", "a") as source:
            source.write(f'drain {node} {{ reason = "cables" }}\n')
        build = fresh_build(folder)
        others = [fleetc(folder, *command.split()) for command in ("build", "check", "diff", "show", "fmt --check")]
        others.insert(1, build_after_a_drain(changing, node))
        race(build, *others, seconds=5)
        times = [*(process.ms for process in others), library_ms(folder)]
        # The comparison with other tools has the first build of the two smaller fleets.
        first_build = shown(build.ms) if nodes > 100_000 else "above"
        rows.append([f"{nodes:,} in {pools:,}", first_build, *map(shown, times), f"{build.peak_mb():.0f} MB"])
    heading = ["Nodes in pools", "First `build`", "Again, unchanged", "Again, one drain", "`check`", "`diff`", "`show`", "`fmt`", "Library", "Memory"]
    print_table("Commands", heading, rows)
