"""The script that a team would write instead: three outputs from pools.json, with no check at all."""

import json

import yaml


def main() -> None:
    with open("pools.json") as source:
        pools = json.load(source)["pools"]
    labels: dict[str, list[str]] = {}
    hardware = {}
    module = ["from torchx.specs.api import Resource\n\nNAMED_RESOURCES = {\n"]
    for pool in pools:
        nodes = [f"{pool['name']}_{index}" for index in range(pool["serving"])]
        for label in pool["labels"]:
            labels.setdefault(label, []).extend(nodes)
        hardware[pool["labels"][1]] = {"available-cpu-dram-mib": pool["memory"], "gpus-per-node": pool["gpus"]}
        devices = {"vpc.amazonaws.com/efa": pool["efa"]} if pool["efa"] else {}
        module.append(
            f"    {pool['name']!r}: lambda: Resource(cpu={pool['cpus']}, gpu={pool['gpus']}, memMB={pool['memory']}, "
            f"capabilities={{'node.kubernetes.io/instance-type': {pool['type']!r}}}, devices={devices!r}),\n"
        )
    with open("actionlint.yaml", "w") as out:
        yaml.dump({"self-hosted-runner": {"labels": list(labels)}}, out, Dumper=yaml.CDumper)
    with open("runners.yaml", "w") as out:
        yaml.dump({"labels": labels, "hardware": hardware}, out, Dumper=yaml.CDumper, sort_keys=False)
    with open("fleet_resources.py", "w") as out:
        out.write("".join(module) + "}\n")


if __name__ == "__main__":
    main()
