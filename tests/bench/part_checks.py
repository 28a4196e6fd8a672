"""The capacity checks on one large peak."""

from pathlib import Path

from projects import fleetc, generated, project
from timing import print_table, race, shown


def run(scratch: Path) -> None:
    rows = []
    for survive in ("", "node", "pool"):
        runs = [fleetc(generated(scratch, nodes, 1000, survive), "check", "--skip-outputs") for nodes in (100_000, 1_000_000)]
        race(*runs)
        rows.append([f"`survive = {survive}`" if survive else "No `survive`", *(shown(run.ms) for run in runs)])
    dense = "pool p{0} {{ machine = aws.p5.48xlarge, nodes = p{0}_[1-{1}], labels = gpu }}\njob j{0} {{ runs-on = gpu, gpus = 8, parallel = {2} }}\n"
    texts = ["".join(dense.format(i, size, size - 1) for i in range(1000)) + "peak all { jobs = * }" for size in (100, 1000)]
    runs = [fleetc(project(scratch, {"main.fleet": text}), "check") for text in texts]
    race(*runs)
    rows.append(["Every job matches every pool", *(shown(run.ms) for run in runs)])
    print_table("A peak of 1,000 jobs on 1,000 pools", ["`check`", "100,000 nodes", "1,000,000 nodes"], rows)
