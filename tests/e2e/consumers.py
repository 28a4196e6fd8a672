"""Reads outputs the way their real consumers do."""

import json
import os
import subprocess
from pathlib import Path

# What TorchX's own registry gives for each name on standard input.
RESOLVE = """
import json, sys
from torchx.specs import named_resources
found = {name: named_resources[name] for name in json.load(sys.stdin)}
json.dump({name: {key: getattr(resource, key) for key in sys.argv[1:]}
           for name, resource in found.items()}, sys.stdout)
"""


class Torchx:
    """TorchX, with one folder of generated files on its path."""

    def __init__(self, program, folder):
        self.program = Path(program).resolve()
        self.environment = {**os.environ, "PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}

    def run(self, *command, **options):
        return subprocess.run(command, env=self.environment, capture_output=True, encoding="utf-8", **options)

    def resolve(self, names, keys=("cpu", "gpu", "memMB", "capabilities", "devices")):
        result = self.run(self.program.parent / "python3", "-c", RESOLVE, *keys, input=json.dumps(list(names)))
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    def slurm_dry_run(self, name):
        return self.run(self.program, "run", "--dryrun", "--workspace", "", "-s", "slurm", "utils.sh", "-h", name, "true")


def helm_values(program, repo, *files):
    """The values that a chart would see. This chart has the defaults of the real one that matter, and prints them all."""
    repo.write("chart/Chart.yaml", "apiVersion: v2\nname: print\nversion: 0.1.0\n")
    repo.write("chart/values.yaml", "template: {spec: {containers: [{name: runner, image: usual, command: [usual]}]}}\n")
    repo.write("chart/templates/values.yaml", "values: {{ toJson .Values }}\n")
    command = [program, "template", "release", "chart", *(f"--values={file}" for file in files)]
    result = subprocess.run(command, cwd=repo.path, capture_output=True, encoding="utf-8", env={**os.environ, "KUBECONFIG": os.devnull})
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.partition("\nvalues: ")[2])


def unknown_to_actionlint(program, repo, labels):
    """The labels that actionlint rejects when each is the `runs-on` of a job."""
    jobs = "".join(f"  j{i}:\n    runs-on: {json.dumps(x, ensure_ascii=max(x) <= chr(0xFFFF))}\n    steps: [run: echo]\n" for i, x in enumerate(labels))
    workflow = repo.write(".github/workflows/labels.yaml", f"on: push\njobs:\n{jobs}")
    command = [program, "-shellcheck=", "-pyflakes=", "-format", "{{json .}}", workflow]
    result = subprocess.run(command, cwd=repo.path, capture_output=True, encoding="utf-8")
    assert result.returncode in (0, 1), result.stderr
    errors = json.loads(result.stdout)
    assert all(error["kind"] == "runner-label" for error in errors), errors
    return [labels[(error["line"] - 4) // 3] for error in errors]
