"""`build` against other tools that make the same outputs."""

import sys
from collections.abc import Callable
from pathlib import Path

import yaml

import fleets
from projects import HERE, fresh_build, generated, project, remove_outputs
from timing import Process, print_table, race, shown


def meaning(actionlint: object, runners: object, module: str) -> object:
    """Only fleetc tags its resources, so the tags are left out."""
    names: dict[str, dict[str, Callable[[], object]]] = {}
    exec(module.replace("from torchx.specs.api import Resource", "from types import SimpleNamespace as Resource"), names)
    return actionlint, runners, {name: {"devices": {}} | vars(make()) | {"tags": None} for name, make in names["NAMED_RESOURCES"].items()}


def meaning_of_files(folder: Path) -> object:
    actionlint, runners, module = ((folder / name).read_text() for name in fleets.OUTPUTS)
    return meaning(yaml.load(actionlint, yaml.CSafeLoader), yaml.load(runners, yaml.CSafeLoader), module)


def run(scratch: Path) -> None:
    rows = []
    for nodes, pools in ((200, 20), (100_000, 1000)):
        ours = fresh_build(generated(scratch, nodes, pools))
        theirs = project(scratch, {"pools.json": fleets.as_json(fleets.generate(nodes, pools))})
        script = Process([sys.executable, HERE / "peer_pyyaml.py"], theirs, lambda: remove_outputs(theirs))
        exported = ["-e", "actionlint", "-e", "runners", "-e", "module", "--out", "yaml"]
        cue = Process(["cue", "export", HERE / "peer.cue", "pools.json", *exported], theirs, stdout="cue.yaml")
        race(ours, script, cue, seconds=10)
        from_cue = meaning(*yaml.load_all((theirs / "cue.yaml").read_text(), yaml.CSafeLoader))
        if not meaning_of_files(ours.folder) == meaning_of_files(theirs) == from_cue:
            raise RuntimeError("the three tools do not make the same outputs")
        ratio = f"**{min(script.ms, cue.ms) / ours.ms:.0f}x**"
        rows.append([f"{nodes:,} nodes in {pools:,} pools", shown(ours.ms), shown(script.ms), shown(cue.ms), ratio])
    print_table("Against other tools", ["Fleet", "`fleetc build`", "PyYAML", "CUE", "Faster by"], rows)
