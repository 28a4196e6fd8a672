"""No unknown or contradictory fact is dropped in silence. Each fault has a healthy twin."""

import json

import pytest

SITES = "site east { cloud = aws }\nsite west\npool a { site = east, machine = aws.p5.48xlarge, max = 2 }\n"


def list_findings(repo, fleet, *arguments):
    repo.write("main.fleet", fleet)
    findings = repo.findings("check", "--skip-outputs", *arguments)
    return [
        f"{d['severity']} {d['code']} {d['subject']}"
        for d in findings
        if d["code"] not in ("label-unused", "label-drained")
    ]


def build_json(repo, fleet):
    repo.write("main.fleet", fleet + "\nemit json { path = fleet.json }")
    repo.run("build")
    return json.loads(repo.read("fleet.json"))


@pytest.mark.parametrize(
    ("scope", "fields", "is_unknown"),
    [
        ("site = east", "site = west", False),
        ("site = east", "machine = gcp.a4-highgpu-8g", False),
        ("site = east", "machine = aws.p5.48xlarge", True),
        ("machines = aws.p5.*", "machine = aws.c5.large", False),
        ("machines = aws.p5.*", "site = east", True),
    ],
)
def test_a_pool_that_may_be_in_a_scope_is_reported(repo, scope, fields, is_unknown):
    fleet = SITES + f"pool b {{ {fields}, max = 2 }}\nquota q {{ {scope}, hosts = 2 }}"
    assert list_findings(repo, fleet) == ["note not-checked q"] * is_unknown
    assert ("note not-checked b" in list_findings(repo, fleet, "--without", "quota:q")) == is_unknown


def test_without_site_reports_a_pool_that_states_none(repo):
    arguments = ["--without", "site:east"]
    assert list_findings(repo, SITES + "pool b { site = west }", *arguments) == []
    assert list_findings(repo, SITES + "pool b { max = 2 }", *arguments) == ["note not-checked b"]
    assert list_findings(repo, SITES + "pool b { max = 2 }", *arguments, "--without", "pool:b") == []


def test_a_quota_that_covers_no_pool_is_a_warning(repo):
    assert list_findings(repo, SITES + "quota q { machines = aws.p5.*, hosts = 2 }") == []
    assert list_findings(repo, SITES + "quota q { machines = aws.p5e.*, hosts = 2 }") == ["warning setting-ignored q"]


@pytest.mark.parametrize(
    ("base_fields", "fields", "expected"),
    [
        ("unknown = [gpus, labels, max]", "", ["labels", "gpus"]),
        ("unknown = [gpus, labels]", "gpus = 4, labels = [own]", []),
        ("unknown = [gpus], template = true", "unknown = [group]", ["group", "gpus"]),
    ],
)
def test_like_keeps_unknown_fields(repo, base_fields, fields, expected):
    fleet = f"pool base {{ machine = aws.p5.48xlarge, {base_fields} }}\npool derived {{ like = base\n{fields} }}"
    assert build_json(repo, fleet)["pools"][-1]["unknown"] == expected


@pytest.mark.parametrize(
    ("fields", "is_same"),
    [
        ("usable-memory = 1TiB", True),
        ("cpus = 192", True),
        ("cpus = 96", False),
        ("memory = 1TiB", False),
        ("gpus = 4", False),
        ("accelerator = h200", False),
        ("arch = arm64", False),
    ],
)
def test_other_hardware_keeps_neither_instance_type_nor_price(repo, fields, is_same):
    fleet = f"amend aws.p5.48xlarge {{ price = 55 }}\nmachine m {{ like = aws.p5.48xlarge, {fields} }}"
    machine = next(row for row in build_json(repo, fleet)["machines"] if row["name"] == "m")
    assert (machine["instance_type"], machine["price"]) == (("p5.48xlarge", 55) if is_same else (None, None))


@pytest.mark.parametrize(("machine", "expected"), [("aws.p5.48xlarge", 55), ("aws.c5.large", None)])
def test_a_pool_on_another_machine_does_not_keep_the_price(repo, machine, expected):
    fleet = f"pool a {{ machine = aws.p5.48xlarge, price = 55 }}\npool b {{ like = a, machine = {machine} }}"
    assert build_json(repo, fleet)["pools"][-1]["price"] == expected


@pytest.mark.parametrize(
    "pools", ["pool gpu { max = 2 }", "pool t { template = true, labels = [gpu] }\npool gpu { like = t, max = 2 }"]
)
def test_amend_keeps_default_and_inherited_labels(repo, pools):
    assert list_findings(repo, pools + "\namend gpu { labels = [cuda] }\njob j { runs-on = [gpu, cuda] }") == []


@pytest.mark.parametrize(
    ("hardware", "healthy", "faulty"),
    [
        ("machine = azure.Standard_ND96isr_MI300X_v5", "rocm-gfx942", "rocm-gfx950"),
        ("machine = azure.Standard_ND96isr_MI300X_v5", "gfx94X", "gfx110X"),
        ("machine = azure.Standard_ND96isr_MI300X_v5", "no-cuda", "linux.nvidia"),
        ("machine = aws.p5.48xlarge", "cuda-sm_90a", "cuda-sm_80"),
        ("machine = aws.p5.48xlarge", "sm80-or-later", "sm100"),
        ("machine = aws.p5.48xlarge", "linux-8gpu", "linux-8tpu"),
        ("machine = gcp.ct6e-standard-4t", "linux-4tpu", "linux-4gpu"),
        ("gpus = 1, accelerator = h100", "linux-h100", "linux-h200"),
    ],
)
def test_a_label_that_names_other_hardware_is_a_warning(repo, hardware, healthy, faulty):
    assert list_findings(repo, f"pool {healthy} {{ {hardware} }}") == []
    assert list_findings(repo, f"pool {faulty} {{ {hardware} }}") == [f"warning label-misleading {faulty}"]


def test_a_pool_without_gpus_may_name_a_compiler_target(repo):
    assert list_findings(repo, "pool build-rocm-gfx942 { machine = aws.c5.large }") == []


def test_an_arch_that_contradicts_the_machine_is_a_waivable_warning(repo):
    assert list_findings(repo, "pool p { arch = x64, machine = aws.t3.large }") == []
    fleet = "pool p { arch = x64, machine = aws.t4g.large }\n"
    assert list_findings(repo, fleet) == ["warning label-misleading p"]
    assert list_findings(repo, fleet + "allow label-misleading { subjects = [p], reason = emulated }") == []


@pytest.mark.parametrize(
    ("fields", "expected"),
    [("cpus = 0.5, memory = 1GiB", 1), ("cpus = 2.5, memory = 1GiB", 2)],
)
def test_torchx_requests_at_least_one_cpu(repo, fields, expected):
    repo.write("main.fleet", f"pool p {{ {fields} }}\nemit torchx {{ path = resources.py }}")
    repo.run("build", "--strict")
    assert f"cpu={expected}," in repo.read("resources.py")


def test_a_torchx_module_without_resources_is_a_warning(repo):
    emit = "\nemit torchx { path = resources.py }"
    assert list_findings(repo, "pool p { cpus = 8, memory = 32GiB }" + emit) == []
    assert list_findings(repo, "pool p { cpus = 8 }" + emit) == ["warning torchx-unsupported torchx"]


def test_torchx_warns_of_a_resource_whose_gpus_are_unknown(repo):
    fleet = "pool p { machine = aws.p5.48xlarge, max = 1, unknown = [gpus] }\nemit torchx { path = r.py }\n"
    repo.write("main.fleet", fleet)
    assert "its `gpus` are unknown" in repo.run("build", "--strict", expect=1).stderr
    repo.write("main.fleet", fleet.replace(", unknown = [gpus]", ""))
    repo.run("build", "--strict")
