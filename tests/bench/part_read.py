"""`check` of many ARC values files, against PyYAML's C loader only reading them."""

import sys
from pathlib import Path

from projects import edit_ms, fleetc, library_ms, project
from timing import Process, print_table, race, shown

VALUES = """\
# Scale set {n}, owned by team {team}.
githubConfigUrl: https://github.com/acme
githubConfigSecret: arc-app
runnerScaleSetName: team-{team}-set-{n}
runnerGroup: team-{team}
scaleSetLabels: [team-{team}-gpu-{gpus}]
minRunners: 0
maxRunners: {most}
controllerServiceAccount:
  name: arc-gha-rs-controller
  namespace: arc-systems
template:
  spec:
    nodeSelector:
      node.kubernetes.io/instance-type: {machine}
    tolerations:
      - key: nvidia.com/gpu
        operator: Exists
        effect: NoSchedule
    containers:
      - name: runner
        image: ghcr.io/actions/actions-runner:2.336.0
        command: ["/home/runner/run.sh"]
        env:
          - name: RUNNER_TOOL_CACHE
            value: /opt/cache
        resources:
          requests:
            cpu: {cpus}
            memory: {memory}Gi
          limits:
            memory: {memory}Gi
            nvidia.com/gpu: {gpus}
        volumeMounts:
          - name: cache
            mountPath: /opt/cache
    volumes:
      - name: cache
        emptyDir: {{}}
"""
PEER = """
import pathlib, yaml
for path in pathlib.Path("sets").iterdir():
    yaml.load(path.read_bytes(), yaml.CSafeLoader)
"""


def values(n: int) -> str:
    gpus = 2 ** (n % 3)
    machine = ("g5.12xlarge", "p5.48xlarge")[n % 2]
    return VALUES.format(n=n, team=n // 10, most=2 + n % 30, machine=machine, gpus=gpus, cpus=10 * gpus, memory=40 * gpus)


def run(scratch: Path) -> None:
    rows = []
    for count in (10, 1_000, 8_000):
        files = {f"sets/{n}.yaml": values(n) for n in range(count)}
        folder = project(scratch, {**files, "main.fleet": "read arc { paths = sets/*.yaml }\n"})
        ours, theirs = fleetc(folder, "check"), Process([sys.executable, "-c", PEER], folder)
        race(ours, theirs)
        in_process = [shown(library_ms(folder)), shown(edit_ms(folder / "main.fleet", edits=5))]
        rows.append([f"{count:,}", shown(ours.ms), shown(theirs.ms), f"{theirs.ms / ours.ms:.1f}x", *in_process])
    print_table("Reading ARC values", ["Files", "`check`", "PyYAML, reading only", "Faster by", "Library", "An edit"], rows)
