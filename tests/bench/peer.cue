// The same three outputs in CUE, with no check at all. One `cue export` prints them as three YAML documents.
import (
	"list"
	"strings"
)

pools: [...]

// Grouping by key is linear, where filtering the pools for each label would be quadratic.
_members: {for p in pools for l in p.labels {(l): (p.name): p}}

actionlint: "self-hosted-runner": labels: [for l, _ in _members {l}]

runners: {
	labels: {for l, ps in _members {(l): [for _, p in ps for i in list.Range(0, p.serving, 1) {"\(p.name)_\(i)"}]}}
	hardware: {for p in pools {(p.labels[1]): {"available-cpu-dram-mib": p.memory, "gpus-per-node": p.gpus}}}
}

module: strings.Join([
	"from torchx.specs.api import Resource\n\nNAMED_RESOURCES = {",
	for p in pools {
		let devices = [if p.efa > 0 {"'vpc.amazonaws.com/efa': \(p.efa)"}, ""][0]
		"    '\(p.name)': lambda: Resource(cpu=\(p.cpus), gpu=\(p.gpus), memMB=\(p.memory), capabilities={'node.kubernetes.io/instance-type': '\(p.type)'}, devices={\(devices)}),"
	},
	"}\n",
], "\n")
