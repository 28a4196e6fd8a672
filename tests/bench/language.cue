// The pools and outputs of language.fleet. It checks the team tag, but neither the quota nor the job.
import (
	"list"
	"strings"
)

regionCount: int @tag(regionCount, type=int)

clouds: {
	aws: {
		h100: {type: "p5.48xlarge", cpus: 192, gib: 2048, efa: 32}
		l4: {type: "g6.48xlarge", cpus: 192, gib: 768, efa: 1}
	}
	gcp: {
		h100: {type: "a3-highgpu-8g", cpus: 208, gib: 1872, efa: 0}
		l4: {type: "g2-standard-96", cpus: 96, gib: 384, efa: 0}
	}
}

pools: [string]: tags: team!: string
pools: {
	for cloud, machines in clouds
	for index in list.Range(1, regionCount+1, 1)
	let region = "\(cloud)-\(index)"
	for model, m in machines
	if !(model == "h100" && region == "aws-2")
	for n in [1, 2, 4, 8] {
		"\(model)-\(n)gpu-\(region)": {
			os: "linux", site: region, machine: m, gpus: n
			max:    *div(16, n) | int
			market: [if n == 8 {"reserved"}, "on-demand"][0]
			labels: "\(model)-\(n)gpu": true
			tags: team: "ml"
		}
	}
}
pools: "h100-8gpu-aws-1": {max: 6, labels: release: true, expires: "2027-06-30"}

_labels: {for p in pools for label, _ in p.labels {(label): true}}
actionlint: "self-hosted-runner": labels: [for label, _ in _labels {label}]

module: strings.Join([
	"from torchx.specs.api import Resource\n\nNAMED_RESOURCES = {",
	for name, p in pools {
		let efa = div(p.machine.efa*p.gpus, 8)
		let devices = [if efa > 0 {"'vpc.amazonaws.com/efa': \(efa)"}, ""][0]
		"    '\(name)': lambda: Resource(cpu=\(div(p.machine.cpus*p.gpus, 8)), gpu=\(p.gpus), memMB=\(div(p.machine.gib*983*p.gpus, 8)), capabilities={'node.kubernetes.io/instance-type': '\(p.machine.type)'}, devices={\(devices)}),"
	},
	"}\n",
], "\n")
