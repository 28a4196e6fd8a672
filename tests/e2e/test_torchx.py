"""Resources as TorchX's own registry resolves them."""

import json

import pytest

from consumers import Torchx


def test_the_library_gives_the_table_of_torchx(repo, tool, corpus):
    expected = json.loads((corpus / "torchx" / "named-resources.json").read_text())
    assert len(expected) == 61
    # AWS lists an EFA interface for these, which TorchX leaves out.
    for size in (8, 12, 16):
        expected[f"aws_g6e.{size}xlarge"]["devices"] = {"vpc.amazonaws.com/efa": 1}
    machines = ", ".join(name.replace("_", ".", 1) for name in expected)
    repo.write("main.fleet", f"emit torchx {{ path = out/fleet_resources.py, machines = [{machines}] }}")
    repo.run("build")
    assert Torchx(tool("torchx"), repo.path / "out").resolve(expected) == expected
    assert repo.read("out/fleet_resources-0.dist-info/entry_points.txt").count(" = fleet_resources:") == 61


@pytest.mark.parametrize(
    "machine, scheduler, gpu, devices",
    [
        ("azure.Standard_ND96isr_MI300X_v5", "slurm", 4, {}),
        ("azure.Standard_ND96isr_MI300X_v5", "kubernetes", 0, {"amd.com/gpu": 4}),
        ("aws.p5.48xlarge", "docker", 4, {"vpc.amazonaws.com/efa": 16}),
        ("aws.inf2.24xlarge", "kubernetes", 0, {"aws.amazon.com/neuron": 3}),
        ("aws.inf2.24xlarge", "docker", 0, {"aws.amazon.com/neurondevice": 3}),
        ("gcp.ct6e-standard-8t", "kubernetes", 0, {"google.com/tpu": 4}),
    ],
)
def test_half_a_machine_asks_for_its_accelerators_as_the_scheduler_wants(repo, tool, machine, scheduler, gpu, devices):
    repo.write("main.fleet", f"pool p {{ machine = {machine}, slice = 1/2 }}\nemit torchx {{ path = r.py, scheduler = {scheduler} }}")
    repo.run("build")
    resource = Torchx(tool("torchx"), repo.path).resolve(["p"])["p"]
    assert (resource["gpu"], resource["devices"]) == (gpu, devices)


def test_a_module_and_its_dist_info_are_stale_as_one(repo):
    repo.write("main.fleet", "emit torchx { path = r.py, machines = [aws.c5.large] }")
    assert [(d["code"], d["subject"]) for d in repo.findings("check")] == [("output-missing", "r.py")]
    repo.run("build")
    repo.write("r-0.dist-info/entry_points.txt", "")
    assert [(d["code"], d["subject"]) for d in repo.findings("check")] == [("output-stale", "r-0.dist-info/entry_points.txt")]


def test_names_that_mangle_alike_stay_apart(repo, tool):
    names = ["a.b", "a-b", "a_b", "2_a_b", "4090:x", "a b", "r[1]", "import", "é1".rjust(3, "x")]
    pools = "".join(f'pool "{name}" {{ cpus = {i + 1}, memory = 1GiB }}\n' for i, name in enumerate(names))
    repo.write("main.fleet", pools + "pool unknown\nemit torchx { path = r.py }")
    repo.run("build")
    resolved = Torchx(tool("torchx"), repo.path).resolve(names)
    assert [resolved[name]["cpu"] for name in names] == list(range(1, len(names) + 1))
    assert "unknown" not in repo.read("r.py")


@pytest.mark.parametrize(
    "fleet, emit, code",
    [
        ("pool p { machine = azure.Standard_ND96isr_MI300X_v5 }", "path = r.py, scheduler = docker", "torchx-unsupported"),
        ("pool p { machine = azure.Standard_NP10s }", "path = r.py, scheduler = slurm", "torchx-unsupported"),
        ("machine m { cpus = 1, memory = 1GiB, gpus = 1 }", "path = r.py, machines = m", "torchx-unsupported"),
        ("machine m", "path = r.py, machines = m", "torchx-unsupported"),
        ("pool NULL { machine = aws.m5.large }", "path = r.py", "torchx-unsupported"),
        ('pool "a=b" { machine = aws.m5.large }', "path = r.py", "torchx-unsupported"),
        ("pool aws_m5.large { machine = aws.m5.large }", "path = r.py, machines = aws.m5.large", "duplicate"),
        ("", "path = my-resources.py", "bad-value"),
    ],
)
def test_what_torchx_cannot_express_is_an_error(repo, fleet, emit, code):
    repo.write("main.fleet", f"{fleet}\nemit torchx {{ {emit} }}")
    assert [d["code"] for d in repo.findings("build", severity="error")] == [code]
    assert [name for name in repo.snapshot() if name.endswith(".py")] == []


def test_resources_carry_their_name_and_whether_they_are_a_fraction(repo, tool):
    repo.write("main.fleet", "pool whole { machine = aws.p5.48xlarge }\npool half { like = whole, slice = 1/2 }\nemit torchx { path = r.py }")
    repo.run("build")
    for name, resource in Torchx(tool("torchx"), repo.path).resolve(["whole", "half"], ["tags"]).items():
        assert resource["tags"] == {"torchx/named_resources.name": name, "torchx/named_resources.is_fractional": name == "half"}


@pytest.mark.parametrize(
    "before, after, leftover",
    [
        ("path = tx/first.py", "path = tx/second.py", "tx/first-0.dist-info"),
        ("path = .github/b/c/d/r.py", "path = tx/r.py", ".github/b/c/d/r-0.dist-info"),
        ("path = tx/r.py", "path = tx/r.py, entry-points = false", "tx/r-0.dist-info"),
        ("path = tx/r.py", None, "tx/r-0.dist-info"),
        ("path = tx/a.py, entry-points = false", "path = tx/b.py, entry-points = false", "tx/a.py"),
        ("path = torchx_plugins/named_resources/r.py, entry-points = false", None, "torchx_plugins/named_resources/r.py"),
    ],
)
def test_an_old_output_that_torchx_would_load_is_reported(repo, before, after, leftover):
    for fields, expected in ((before, []), (after, [("output-leftover", leftover)])):
        repo.write("main.fleet", "pool p { machine = aws.m5.large }\n" + (f"emit torchx {{ {fields} }}" if fields else ""))
        for command in ("build", "check"):
            assert [(d["code"], d["subject"]) for d in repo.findings(command)] == expected
    repo.shell(f"rm -r {leftover}")
    repo.run("check", "--strict")


def test_the_output_of_another_fleet_or_a_preview_is_no_leftover(repo):
    for name in ("one", "two"):
        repo.write(f"{name}.fleet", f"pool p {{ machine = aws.m5.large }}\nemit torchx {{ path = tx/{name}.py }}")
        repo.run("build", "--strict", f"{name}.fleet")
    repo.run("build", "one.fleet", "--out", "preview")
    repo.run("check", "--strict", "one.fleet")
