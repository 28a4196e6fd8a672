"""Prints the tables of docs/performance.md. An argument NAME runs only part_NAME.py."""

import importlib
import sys
import tempfile
from pathlib import Path


def main() -> None:
    parts = sorted(file.stem.removeprefix("part_") for file in Path(__file__).parent.glob("part_*.py"))
    if unknown := set(sys.argv[1:]) - set(parts):
        sys.exit(f"there is no part {min(unknown)}; choose among: {', '.join(parts)}")
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            importlib.import_module(f"part_{name}").run(Path(scratch))


if __name__ == "__main__":
    main()
