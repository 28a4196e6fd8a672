"""A seeded generator of fleets shaped like real ones, written for fleetc and for the tools that it is compared with."""

import json
import random
from dataclasses import dataclass

# Library name, accelerator, CPUs, memory in GiB, GPUs and EFA interfaces.
MACHINES = [
    ("aws.p5.48xlarge", "h100", 192, 2048, 8, 32),
    ("aws.p5en.48xlarge", "h200", 192, 2048, 8, 16),
    ("aws.g6e.12xlarge", "l40s", 48, 384, 4, 1),
    ("gcp.a4-highgpu-8g", "b200", 224, 3968, 8, 0),
    ("gcp.g2-standard-48", "l4", 48, 192, 4, 0),
    ("azure.Standard_ND96isr_H100_v5", "h100", 96, 1900, 8, 0),
]
OUTPUTS = ("actionlint.yaml", "runners.yaml", "fleet_resources.py")
EMITS = """emit actionlint { path = actionlint.yaml }
emit inferencemax { path = runners.yaml }
emit torchx { path = fleet_resources.py }
"""


@dataclass(frozen=True)
class Pool:
    name: str
    machine: int
    site: str
    nodes: int
    drained: int  # The last few.
    labels: tuple[str, ...]


def generate(nodes: int, pools: int, seed: int = 1) -> list[Pool]:
    """Pools of uneven size. Each has a cluster label of its own, and shares a model label with about 20 others."""
    dice = random.Random(seed)
    sizes = [nodes // pools] * pools
    for index in range(0, pools - 1, 2):
        moved = dice.randint(0, sizes[index] // 2)
        sizes[index] -= moved
        sizes[index + 1] += moved
    made = []
    for index, size in enumerate(sizes):
        machine = dice.randrange(len(MACHINES))
        cloud, model, region = MACHINES[machine][0].split(".")[0], MACHINES[machine][1], index // 100
        name = f"{model}-c{index}"
        drained = 1 if size > 2 and dice.random() < 0.1 else 0
        made.append(Pool(name, machine, f"{cloud}-{region}", size, drained, (f"{model}-r{region}", f"cluster:{name}")))
    return made


def as_fleet(pools: list[Pool], survive: str = "") -> str:
    """With work for every check: a quota for each site, a job for each pool, and a peak of them all."""
    lines = []
    hosts: dict[str, int] = {}
    for pool in pools:
        hosts[pool.site] = hosts.get(pool.site, 0) + pool.nodes
        lines.append(
            f"pool {pool.name} {{ os = linux, machine = {MACHINES[pool.machine][0]}, site = {pool.site}, "
            f"nodes = {pool.name}_[0-{pool.nodes - 1}], labels = [{', '.join(pool.labels)}] }}"
        )
        if pool.drained:
            lines.append(f'drain {pool.name}_{pool.nodes - 1} {{ reason = "bad fan" }}')
        # A job that must survive a loss cannot be tied to one cluster.
        label = pool.labels[0 if survive or len(lines) % 2 else 1]
        lines.append(f"job {pool.name} {{ runs-on = [linux, {label}], gpus = 4, parallel = {max(pool.nodes // 2, 1)} }}")
    for site, count in hosts.items():
        lines.append(f"site {site} {{ cloud = {site.split('-')[0]} }}\nquota {site} {{ site = {site}, hosts = {count} }}")
    lines.append(f"peak all {{ jobs = *{survive and f', survive = {survive}'} }}")
    return "\n".join(lines) + "\n" + EMITS


def as_json(pools: list[Pool]) -> str:
    """The same facts for the peers, which get every figure ready to use."""
    rows = []
    for pool in pools:
        machine, _, cpus, memory, gpus, efa = MACHINES[pool.machine]
        rows.append(
            {
                "name": pool.name,
                "serving": pool.nodes - pool.drained,
                "labels": pool.labels,
                "type": machine.split(".", 1)[1],
                "cpus": cpus,
                "memory": memory * 983,
                "gpus": gpus,
                "efa": efa,
            }
        )
    return json.dumps({"pools": rows})
