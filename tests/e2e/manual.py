"""Runs a page of the manual. Each section, from one heading to the next, has a folder of its own, but a guide has one
folder for the whole page.

A `fleet` fence is saved as main.fleet, and any fence with title="PATH" as that file. The `$` lines of a `console` fence
are run there, and what follows each must be its output. Without a console fence, a section's fleet must build.
"""

import re
from pathlib import Path

from harness import FLEETC, Repository

HEADING_OR_FENCE = re.compile(r"^#+ .*$|^(?P<ticks>```+)(?P<info>.*)\n(?P<body>(?:.*\n)*?)(?P=ticks)$", re.MULTILINE)


def sections(text, split):
    fences = []
    for match in HEADING_OR_FENCE.finditer(text):
        if match["ticks"]:
            fences.append(match)
        elif fences and split:
            yield fences
            fences = []
    yield fences


def run_section(fences, repo, programs):
    """Yields each console fence with what it prints today."""
    has_console = any(fence["info"] == "console" for fence in fences)
    for fence in fences:
        title = re.search(r'title="(.+)"', fence["info"])
        if title or fence["info"] == "fleet":
            repo.write(title[1] if title else "main.fleet", fence["body"])
        if fence["info"] == "fleet" and not has_console:
            assert repo.findings("build", "--force", "--today", "2025-11-10", severity="error") == [], fence["body"]
        if fence["info"] == "console":
            commands = re.findall(r"^\$ (.*)", fence["body"], flags=re.MULTILINE)
            yield fence, "".join(f"$ {line}\n{repo.shell(line, programs)}" for line in commands).replace(f"{repo.path}/", "")


def as_it_runs(page, folder, programs=Path(FLEETC).parent):
    """The page's text, with the output that its commands give today."""
    text = page.read_text(encoding="utf-8")
    parts = sections(text, split=page.parent.name != "guides")
    runs = [run for i, fences in enumerate(parts) for run in run_section(fences, Repository(folder / str(i)), programs)]
    for fence, printed in reversed(runs):
        text = text[: fence.start("body")] + printed + text[fence.end("body") :]
    return text
