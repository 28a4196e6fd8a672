"""The time from an edit to its diagnostics in the language server."""

from pathlib import Path

from projects import ROOT, edit_ms, generated
from timing import print_table, shown


def run(scratch: Path) -> None:
    entries = {
        "examples/inferencemax": ROOT / "examples" / "inferencemax" / "main.fleet",
        "1,000 pools and 1,000 jobs": generated(scratch, 100_000, 1000) / "main.fleet",
    }
    print_table("Language server", ["Fleet", "Edit to diagnostics"], [[name, shown(edit_ms(entry))] for name, entry in entries.items()])
