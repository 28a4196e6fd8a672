"""Runs the program that the FLEETC variable names."""

import json
import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FLEETC = str(Path(os.environ.get("FLEETC", ROOT / "build" / "fleetc")).resolve())
# With FLEETC_UPDATE=1, tests rewrite the output that is recorded in cases, docs and examples.
UPDATE = bool(os.environ.get("FLEETC_UPDATE"))


class Repository:
    def __init__(self, path):
        self.path = path
        (path / ".git").mkdir(parents=True)

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def read(self, name):
        return (self.path / name).read_bytes().decode()

    def copy_tree(self, source, name="."):
        for file in Path(source).rglob("*"):
            if file.is_file():
                self.write(Path(name) / file.relative_to(source), file.read_bytes())

    def snapshot(self):
        """Every file with its bytes, and every folder, except the cached copies in `.fleetc`."""
        paths = [p for p in self.path.rglob("*") if ".fleetc" not in p.parts]
        return {str(p.relative_to(self.path)): p.is_file() and p.read_bytes() for p in paths}

    def run(self, *arguments, expect=0, **options):
        options = {"cwd": self.path, "timeout": 120, **options}
        result = subprocess.run([FLEETC, *map(str, arguments)], capture_output=True, encoding="utf-8", **options)
        assert result.returncode in (0, 1, 2), result.stderr
        assert expect is None or result.returncode == expect, result.stdout + result.stderr
        return result

    def findings(self, *arguments, severity=None, **options):
        """The diagnostics of a command such as `check`, as dictionaries."""
        result = self.run(*arguments, "--format", "json", expect=None, **options)
        assert result.returncode != 2, result.stderr
        return [d for d in json.loads(result.stdout)["diagnostics"] if severity in (None, d["severity"])]

    def shell(self, command, programs=Path(FLEETC).parent):
        """What a terminal would show for a command line that calls `fleetc`."""
        environment = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        return subprocess.run(
            [shutil.which("bash"), "-c", command], cwd=self.path, env=environment, encoding="utf-8", timeout=120,
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        ).stdout  # fmt: skip
