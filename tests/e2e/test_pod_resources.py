"""A pod requests the sum of its containers, and must fit the allocatable resources of its node."""

import csv
import json
import re

import pytest

from read_pools import imported, reported

READ = "read arc { paths = values.yaml }\n"
EMIT = "\nemit arc { path = arc }\n"
EFA = "vpc.amazonaws.com/efa"
INSTANCE_TYPE = "node.kubernetes.io/instance-type"


def make_container(name, limits=None, **settings):
    resources = {"resources": {"limits": limits}} if limits else {}
    return {"name": name, "image": "example.com/image:1", **resources, **settings}


def make_native_sidecar(name, limits):
    return make_container(name, limits, restartPolicy="Always")


def write_values(repo, instance_type, limits=None, sidecars=(), mode=None, **spec):
    spec["containers"] = [make_container("runner", limits), *sidecars]
    if instance_type:
        spec["nodeSelector"] = {INSTANCE_TYPE: instance_type}
    values = {
        "githubConfigUrl": "https://github.com/acme",
        "githubConfigSecret": "arc",
        "runnerScaleSetName": "ci",
        "maxRunners": 4,
        "template": {"spec": spec},
    }
    repo.write("values.yaml", json.dumps(values | ({"containerMode": {"type": mode}} if mode else {}), indent=1))


def list_codes(repo, fleet=READ):
    return [code for _, code, _ in reported(repo, fleet)]


def read_requests(repo, pool):
    """Returns the millicores and MiB that the generated values of `pool` request."""
    text = repo.read(f"arc/{pool}.yaml")
    cpu, cpu_unit = re.search(r'cpu: "(\d+)(m?)"', text).groups()
    memory, memory_unit = re.search(r'memory: "(\d+)([MGT])i"', text).groups()
    return int(cpu) * (1 if cpu_unit else 1000), int(memory) * 1024 ** "MGT".index(memory_unit)


@pytest.fixture
def eks_nodes(corpus):
    """The allocatable millicores and MiB of each EKS instance type that the machine library has."""
    catalog = corpus.resolve().parent / "catalog"
    if not (catalog / "eks-allocatable.csv").exists():
        pytest.skip("there is no catalog beside FLEETC_CORPUS")
    names = {row["name"] for row in csv.DictReader((catalog / "machines.csv").read_text().splitlines())}
    rows = csv.DictReader((catalog / "eks-allocatable.csv").read_text().splitlines())
    nodes = {row["instance_type"]: (int(row["cpu_millicores"]), int(row["memory_mib"])) for row in rows}
    nodes = {name: node for name, node in nodes.items() if name in names}
    assert len(nodes) > 1300
    return nodes


@pytest.mark.parametrize(("extra_millicores", "extra_mib"), [(0, 0), (1, 0), (0, 1)])
def test_the_limits_of_every_eks_type_are_exact(repo, eks_nodes, extra_millicores, extra_mib):
    pools = (
        f"pool {name} {{ machine = aws.{name}, kubernetes = true, "
        f"cpus = {(millicores + extra_millicores) / 1000}, memory = {mib + extra_mib}MiB }}\n"
        for name, (millicores, mib) in eks_nodes.items()
    )
    repo.write("main.fleet", "".join(pools))
    findings = repo.findings("check", severity="error")
    expected = {("slice-invalid", name) for name in eks_nodes} if extra_millicores or extra_mib else set()
    assert {(finding["code"], finding["subject"]) for finding in findings} == expected


@pytest.mark.parametrize("pod_count", [1, 2])
def test_generated_pods_fit_every_eks_type(repo, eks_nodes, pod_count):
    # Kubernetes cannot give a pod an FPGA or a part of a GPU, so these pods request no accelerator.
    nodes = {name: node for name, node in eks_nodes.items() if node[0] >= pod_count * 900}
    fields = f"os = linux, gpus = 0, kubernetes = true, slice = 1/{pod_count}"
    repo.write("main.fleet", "".join(f"pool {name} {{ machine = aws.{name}, {fields} }}\n" for name in nodes) + EMIT)
    repo.run("build")
    for name, (millicores, mib) in nodes.items():
        requested_millicores, requested_mib = read_requests(repo, name)
        assert 0 < requested_millicores * pod_count <= millicores, name
        assert 0 < requested_mib * pod_count <= mib, name


@pytest.mark.parametrize(
    ("instance_type", "resource", "fitting", "excessive"),
    [
        ("g5.xlarge", "cpu", "3920m", "3921m"),
        ("c6i.xlarge", "memory", "6584Mi", "6585Mi"),
        ("n2-standard-8", "cpu", "7910m", "7911m"),
        ("e2-medium", "cpu", "940m", "941m"),
        ("n2-standard-2", "memory", "6249Mi", "6250Mi"),
        ("n2-standard-32", "memory", "128822Mi", "128823Mi"),
        ("Standard_D32s_v5", "cpu", "31580m", "31581m"),
        ("Standard_D2s_v5", "memory", "7442Mi", "7443Mi"),
        ("m6i.32xlarge", EFA, 1, 2),
        ("m6i.2xlarge", EFA, 0, 1),
        ("g4ad.2xlarge", "amd.com/gpu", 1, 2),
        ("g4ad.2xlarge", "nvidia.com/gpu", 0, 1),
        ("g4ad.2xlarge", "nvidia.com/mig-1g.5gb", 0, 1),
        ("g5.xlarge", "aws.amazon.com/neuroncore", 0, 1),
        ("trn1.32xlarge", "aws.amazon.com/neuron", 16, 17),
    ],
)
def test_a_request_must_fit_the_node(repo, instance_type, resource, fitting, excessive):
    write_values(repo, instance_type, {resource: fitting})
    assert list_codes(repo) == []
    write_values(repo, instance_type, {resource: excessive})
    assert list_codes(repo) == ["slice-invalid"]


@pytest.mark.parametrize(
    ("instance_type", "resource"),
    [("p4d.24xlarge", "nvidia.com/mig-1g.5gb"), ("m6i.large", "devic.es/fuse"), ("trn2u.48xlarge", EFA)],
)
def test_a_device_that_the_node_may_have_is_accepted(repo, instance_type, resource):
    write_values(repo, instance_type, {resource: 1})
    assert list_codes(repo) == []


def test_a_declared_machine_overrides_the_default_reservation(repo):
    write_values(repo, None, {"memory": "7Gi"})
    fleet = READ + "amend ci { machine = node }\nmachine node { like = aws.c6i.xlarge%s }"
    assert list_codes(repo, fleet % "") == ["slice-invalid"]
    assert list_codes(repo, fleet % ", usable-memory = 7GiB") == []


def test_the_gpu_vendor_is_checked_for_an_amended_machine(repo):
    write_values(repo, None, {"nvidia.com/gpu": 1})
    for pool in (READ, repo.run("import", "values.yaml").stdout):
        assert list_codes(repo, pool + "amend ci { machine = aws.g5.2xlarge }") == []
        assert list_codes(repo, pool + "amend ci { machine = aws.g4ad.2xlarge }") == ["slice-invalid"]


def test_a_pod_has_only_the_gpus_that_it_requests(repo):
    fleet = READ + "job train { runs-on = ci, gpus = 1 }"
    write_values(repo, "g5.2xlarge", {"nvidia.com/gpu": 1})
    assert list_codes(repo, fleet) == []
    write_values(repo, "g5.2xlarge")
    assert list_codes(repo, fleet) == ["job-too-large"]


def test_a_virtual_machine_is_not_limited_like_a_pod(repo):
    write_values(repo, None)
    repo.write("values.yaml", repo.read("values.yaml").replace('"image"', '"args": ["--shape=gpu"], "image"'))
    fleet = READ + "amend ci { machine = aws.g5.xlarge, cpus = 4 }\njob train { runs-on = ci, gpus = 1, cpus = 4 }"
    assert list_codes(repo, fleet) == []


def test_the_former_neuron_resource_is_a_warning(repo):
    write_values(repo, "trn1.2xlarge", {"aws.amazon.com/neurondevice": 1})
    assert [finding[:2] for finding in reported(repo, READ)] == [("warning", "bad-value")]


@pytest.mark.parametrize(
    ("settings", "sidecar_cpus"),
    [
        ({"sidecars": [make_container("a", {"cpu": 1}), make_container("b", {"cpu": "500m"})]}, "1.5"),
        ({"initContainers": [make_native_sidecar("a", {"cpu": 1})]}, "1"),
        ({"initContainers": [make_container("a", {"cpu": 4})]}, None),
        ({"initContainers": [make_container("a", {"cpu": 6}), make_native_sidecar("b", {"cpu": 1})]}, "2"),
        ({"initContainers": [make_native_sidecar("b", {"cpu": 1}), make_container("a", {"cpu": 6})]}, "3"),
        ({"sidecars": [make_container("a", resources={"requests": {"cpu": 1}, "limits": {"cpu": 9}})]}, "1"),
        ({"sidecars": [make_container("dind", {"cpu": 1})], "mode": "dind"}, None),
        ({"sidecars": [make_container("a", {"cpu": "${CPU}"})]}, None),
        ({"sidecars": [make_container("a", {"cpu": 1})], "resources": {"requests": {"cpu": 7}}}, "3"),
        ({"resources": {"limits": {"cpu": 7}}}, None),
    ],
)
def test_containers_are_added_up_as_by_the_scheduler(repo, settings, sidecar_cpus):
    write_values(repo, None, {"cpu": 4}, **settings)
    pool = imported(repo, "values.yaml")["ci"]
    assert (pool["cpus"], pool.get("sidecar-cpus")) == ("4", sidecar_cpus)


@pytest.mark.parametrize(
    ("settings", "sidecar_cpus"),
    [
        ("", "2"),
        (", dockerEnabled: false", None),
        (", sidecarContainers: [{name: a, resources: {limits: {cpu: 1}}}]", "3"),
    ],
)
def test_the_sidecars_of_a_legacy_runner_count(repo, settings, sidecar_cpus):
    spec = "organization: acme, resources: {limits: {cpu: 4}}, dockerdContainerResources: {limits: {cpu: 2}}"
    header = "apiVersion: actions.summerwind.dev/v1alpha1\nkind: RunnerDeployment\nmetadata: {name: ci}\n"
    repo.write("runners.yaml", header + f"spec: {{template: {{spec: {{{spec}{settings}}}}}}}\n")
    assert imported(repo, "runners.yaml")["ci"].get("sidecar-cpus") == sidecar_cpus


@pytest.mark.parametrize(
    ("resource", "runner", "fitting", "excessive"),
    [("cpu", 40, 7, 8), ("memory", "100Gi", "60Gi", "70Gi"), ("nvidia.com/gpu", 2, 2, 3)],
)
def test_the_whole_pod_must_fit_the_node(repo, resource, runner, fitting, excessive):
    for amount, expected in ((fitting, []), (excessive, ["slice-invalid"])):
        write_values(repo, "g5.12xlarge", {resource: runner}, [make_container("cache", {resource: amount})])
        assert list_codes(repo) == expected
        assert list_codes(repo, repo.run("import", "values.yaml").stdout) == expected


@pytest.mark.parametrize(
    ("runner", "sidecar", "expected"), [(3, "500m", []), (3, 4, ["quota-exceeded"]), (3, 1, ["quota-exceeded"])]
)
def test_a_quota_is_charged_for_whole_pods(repo, runner, sidecar, expected):
    write_values(repo, "m6i.4xlarge", {"cpu": runner}, initContainers=[make_native_sidecar("dind", {"cpu": sidecar})])
    assert list_codes(repo, READ + "quota hosts { hosts = 1 }") == expected


def test_the_scheduler_skips_types_that_the_whole_pod_does_not_fit(repo):
    rule = {"key": INSTANCE_TYPE, "operator": "In", "values": ["g5.xlarge", "g4ad.4xlarge", "g5.4xlarge"]}
    terms = {"nodeSelectorTerms": [{"matchExpressions": [rule]}]}
    affinity = {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}
    write_values(repo, None, {"cpu": 3, "nvidia.com/gpu": 1}, [make_container("cache", {"cpu": 1})], affinity=affinity)
    assert imported(repo, "values.yaml")["ci"]["machine"] == "aws.g5.4xlarge"


@pytest.mark.parametrize(
    ("fitting", "excessive"),
    [
        ("cpus = 3.9", "cpus = 4"),
        ("memory = 6GiB", "memory = 7GiB"),
        ("slice = 1/2, cpus = 1", "slice = 1/2, cpus = 2"),
    ],
)
def test_emit_arc_refuses_a_stated_request_that_does_not_fit(repo, fitting, excessive):
    for fields, expected in ((excessive, ["pool-unwritable"]), (fitting, [])):
        repo.write("main.fleet", f"pool ci {{ os = linux, machine = aws.c6i.xlarge, {fields} }}" + EMIT)
        assert [finding["code"] for finding in repo.findings("build")] == expected


@pytest.mark.parametrize("kubernetes", ["true", "false"])
def test_emit_arc_requests_efa_only_for_a_pool_that_states_it(repo, kubernetes):
    pools = f"pool gpu {{ os = linux, machine = aws.g6.8xlarge, kubernetes = {kubernetes} }}\n"
    pools += f"pool rdma {{ like = gpu, devices = {{ {EFA} = 1 }} }}" + EMIT
    repo.write("main.fleet", pools)
    repo.run("build")
    assert 'nvidia.com/gpu: "1"' in repo.read("arc/gpu.yaml")
    assert EFA not in repo.read("arc/gpu.yaml")
    assert f'{EFA}: "1"' in repo.read("arc/rdma.yaml")
    for pool, expected in (("rdma", []), ("gpu", ["job-too-large"])):
        assert (
            list_codes(repo, pools + f"job j {{ runs-on = {pool}, gpus = 1, devices = {{ {EFA} = 1 }} }}") == expected
        )


def test_emit_arc_requests_the_current_neuron_resource(repo):
    repo.write("main.fleet", "pool trn { os = linux, machine = aws.trn1.2xlarge }" + EMIT)
    repo.run("build")
    assert 'aws.amazon.com/neuron: "1"' in repo.read("arc/trn.yaml")
