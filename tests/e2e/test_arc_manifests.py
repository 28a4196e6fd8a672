"""`read arc` of Flux, Argo CD, Kustomize, parent charts, rendered sets and the legacy kinds."""

import pytest
import yaml

from history import history_fixture  # noqa: F401
from read_pools import imported, reported, write_all

CHART = "gha-runner-scale-set"
URL = {"githubConfigUrl": "https://github.com/acme"}
READ = "read arc { paths = *.yaml }\n"


def text(*documents):
    return yaml.safe_dump_all(documents, sort_keys=False)


def manifest(api, kind, name, spec, **metadata):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name, **metadata}, "spec": spec}


def flux(**spec):
    chart = {} if "chartRef" in spec else {"chart": {"spec": {"chart": CHART}}}
    return manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "ci", {**chart, "values": URL, **spec})


def argo(source=None, **helm):
    sources = [{**(source or {"chart": CHART}), "helm": helm}, {"repoURL": "https://github.com/acme/infra", "ref": "here"}]
    return manifest("argoproj.io/v1alpha1", "Application", "ci", {"sources": sources})


def legacy(kind, spec, name="ci", **metadata):
    return manifest("actions.summerwind.dev/v1alpha1", kind, name, spec, **metadata)


def deployment(**runner):
    return legacy("RunnerDeployment", {"template": {"spec": {"organization": "acme", "labels": ["big"], **runner}}}, namespace="a")


def autoscaler(namespace="a", **spec):
    return legacy("HorizontalRunnerAutoscaler", {"scaleTargetRef": {"name": "ci"}, "minReplicas": 1, "maxReplicas": 7, **spec}, "up", namespace=namespace)


def limits(repo, *files):
    return {name: pool.get("max") for name, pool in imported(repo, "--as", "arc", *files).items()}


@pytest.mark.parametrize(
    ("document", "name"),
    [
        (flux(), "ci"),
        (flux(targetNamespace="arc"), "arc-ci"),
        (flux(targetNamespace="arc", releaseName="own"), "own"),
        (flux(releaseName="own", values={**URL, "runnerScaleSetName": "set"}), "set"),
        (flux(chartRef={"kind": "OCIRepository", "name": "free"}), "ci"),
        (argo(valuesObject=URL), "ci"),
        (argo(valuesObject=URL, releaseName="own"), "own"),
        (argo({"repoURL": f"oci://ghcr.io/actions/charts/{CHART}", "path": "."}, valuesObject=URL), "ci"),
        (argo({"path": f"charts/{CHART}"}, valuesObject=URL), "ci"),
        (manifest("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "ci", URL), "ci"),
        (manifest("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "a-b", {**URL, "runnerScaleSetName": "a_b"}), "a_b"),
        ({"kind": "List", "items": [flux()]}, "ci"),
        ({"helmCharts": [{"name": CHART, "releaseName": "own", "valuesInline": URL}]}, "own"),
    ],
)
def test_the_name_is_the_one_that_helm_would_use(repo, document, name):
    controller = flux(chart={"spec": {"chart": f"{CHART}-controller"}}, values={"replicaCount": 1})
    definition = {"kind": "CustomResourceDefinition", "spec": {"names": {"kind": "AutoscalingRunnerSet"}}}
    repo.write("a.yaml", text(controller, None, definition, argo({"chart": f"{CHART}-controller"}, valueFiles=["$gone/x.yaml"]), document))
    assert [pool["labels"] for pool in imported(repo, "a.yaml").values()] == [f"[{name}]"]
    assert reported(repo, READ, notes=True) == []


@pytest.mark.parametrize(
    ("helm", "most"),
    [
        ({}, "2"),
        ({"values": "maxRunners: 3"}, "3"),
        ({"values": "maxRunners: null"}, None),
        ({"values": "maxRunners: 3", "valuesObject": {"minRunners": 1}}, "2"),
        ({"valuesObject": {"maxRunners": 4}}, "4"),
        ({"valuesObject": {"maxRunners": 4}, "parameters": [{"name": "maxRunners", "value": "5"}]}, "5"),
    ],
)
def test_an_application_and_its_values_files_are_one_set(repo, helm, most):
    files = {
        "a.yaml": text({**URL, "maxRunners": 1}),
        "app.yaml": text(argo(valueFiles=["$here/a.yaml", "$here/b.yaml", "$here/empty.yaml"], **helm)),
        "b.yaml": "maxRunners: 2\n",
        "empty.yaml": "",
    }
    assert limits(repo, *write_all(repo, files)) == limits(repo, "app.yaml") == {"ci": most}
    assert reported(repo, READ, notes=True) == []


def test_parameters_reach_into_lists_and_escaped_keys(repo):
    values = {**URL, "template": {"spec": {"containers": [{"name": "runner", "image": "i", "resources": {"limits": {"cpu": 2}}}]}}}
    parameters = {r"template.spec.containers[0].resources.limits.nvidia\.com/gpu": "4", "scaleSetLabels": "{a,b}"}
    repo.write("a.yaml", text(argo(valuesObject=values, parameters=[{"name": n, "value": v} for n, v in parameters.items()])))
    pool = imported(repo, "a.yaml")["ci"]
    assert (pool["cpus"], pool["gpus"], pool["labels"]) == ("2", "4", "[ci, a, b]")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_finding_points_into_a_string_of_values(repo, line_end):
    values = "# é\ngithubConfigUrl: https://github.com/acme\n\ncontainerMode:\n  type: dnd\n"
    block = "".join(f"        {line}\n" for line in values.splitlines())
    head = f"kind: Application\nmetadata: {{name: ci}}\nspec:\n  source:\n    chart: {CHART}\n    helm:\n      values: |\n"
    repo.write("a.yaml", (head + block).replace("\n", line_end))
    assert reported(repo, READ) == [("error", "setting-ignored", "dnd")]


@pytest.mark.parametrize(
    ("document", "finding"),
    [
        (argo(valuesObject=URL, parameters=[{"name": "maxRunners", "value": "5", "forceString": True}]), ("error", "setting-ignored", "'5'")),
        (argo(valuesObject=URL, valueFiles=["$here/gone.yaml"]), ("warning", "not-checked", "$here/gone.yaml")),
        (argo(valuesObject=URL, valueFiles=["$here/../outside.yaml"]), ("warning", "not-checked", "$here/../outside.yaml")),
        (argo(valuesObject=URL, valueFiles=["$there/b.txt"]), ("error", "unknown-name", "$there/b.txt")),
        (argo(valuesObject=URL, valueFiles=[{"a": "b"}]), ("warning", "not-checked", "a: b")),
        (argo(valuesObject={"maxRunners": 1}), ("warning", "missing-field", "ci")),
        (argo({"chart": CHART, "targetRevision": "0.9.3"}, valuesObject={**URL, "scaleSetLabels": ["a"]}), ("error", "setting-ignored", "scaleSetLabels")),
        (argo({"chart": "our-runners"}, valuesObject=URL), ("warning", "not-checked", "our-runners")),
        (manifest("argoproj.io/v1alpha1", "ApplicationSet", "ci", {"template": argo()}), ("warning", "not-checked", "ApplicationSet")),
        (manifest("helm.toolkit.fluxcd.io/v2", "HelmRelease", "ci", {"values": {"maxRunners": 1}}), ("warning", "not-checked", "values")),
        (flux(releaseName="${NAME}"), ("error", "missing-field", "${NAME}")),
        (flux(values={}, valuesFrom=[{"kind": "Secret", "name": "all"}]), ("error", "missing-field", "all")),
        (flux(values={**URL, CHART: {"maxRunners": 1}}), ("error", "setting-ignored", CHART)),
        (manifest("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "ci", {**URL, "maxRunners": "5"}), ("error", "bad-value", "'5'")),
        (manifest("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "ci", {**URL, "scaleSetLabels": ["a"]}), ("error", "setting-ignored", "scaleSetLabels")),
        (autoscaler(), ("warning", "not-checked", "ci")),
        (autoscaler(scaleTargetRef=None), ("warning", "not-checked", "HorizontalRunnerAutoscaler")),
        (legacy("RunnerDeploymnet", {}), ("error", "bad-value", "RunnerDeploymnet")),
        (legacy("Runner", {"organization": "acme"}), ("warning", "not-checked", "Runner")),
        ({"patches": [{"patch": "path /spec/values/maxRunners"}]}, ("warning", "not-checked", "path /spec/values/maxRunners")),
        (deployment(repository="acme/web", group="ml"), ("warning", "setting-ignored", "group")),
        (deployment(label=["a"]), ("error", "setting-ignored", "label")),
    ],
)  # fmt: skip
def test_a_fault_in_a_manifest_is_reported_at_its_place(repo, document, finding):
    write_all(repo, {"a.yaml": text(document), "b.txt": "", "healthy.yaml": text({**URL, "runnerScaleSetName": "other"})})
    assert reported(repo, READ) == [finding]


def test_a_patch_for_a_rendered_set_is_no_second_set(repo):
    sets = [manifest("actions.github.com/v1alpha1", "AutoscalingRunnerSet", "ci", spec) for spec in ({**URL, "maxRunners": 2}, {"maxRunners": 9})]
    repo.write("a.yaml", text(*sets))
    assert limits(repo, "a.yaml") == {"ci": "2"}
    assert reported(repo, READ) == [("warning", "not-checked", "AutoscalingRunnerSet")]


def test_diff_sees_a_change_in_a_file_that_an_application_names(history):
    application = text(argo(valueFiles=["$here/v.yaml"]))
    history.commit({"main.fleet": "read arc { paths = app.yaml }", "app.yaml": application, "v.yaml": text({**URL, "maxRunners": 4})})
    history.write("v.yaml", text({**URL, "maxRunners": 0}))
    assert "4 -> 0" in history.run("diff", "--base", "HEAD", expect=None).stdout


def test_values_from_elsewhere_make_absent_keys_unknown(repo):
    amended = READ + "amend ci { max = 3 }"
    repo.write("a.yaml", text(flux(valuesFrom=[{"kind": "Secret", "name": "more"}])))
    assert ("note", "not-checked", "more") in reported(repo, READ, notes=True)
    assert reported(repo, amended) == []
    repo.write("a.yaml", text(flux(valuesFrom=[{"kind": "Secret", "name": "app", "targetPath": "githubConfigSecret.github_token"}])))
    assert reported(repo, READ, notes=True) == []
    assert reported(repo, amended) == [("error", "bad-value", "3")]
    repo.write("a.yaml", text(flux(values={**URL, "maxRunners": 1}, valuesFrom=[{"kind": "Secret", "name": "n", "targetPath": "maxRunners"}])))
    assert limits(repo, "a.yaml") == {"ci": None}


@pytest.mark.parametrize(
    "files",
    [
        {"map.yaml": text({"kind": "ConfigMap", "metadata": {"name": "more"}, "data": {"values.yaml": text({**URL, "maxRunners": 6})}})},
        {"kustomization.yaml": text({"configMapGenerator": [{"name": "more", "files": ["values.yaml=v.yaml"]}]}), "v.yaml": text({**URL, "maxRunners": 6})},
    ],
)  # fmt: skip
def test_values_from_a_config_map_are_followed(repo, files):
    repo.write("a.yaml", text(flux(values={"minRunners": 1}, valuesFrom=[{"kind": "ConfigMap", "name": "more"}])))
    assert limits(repo, "a.yaml", *write_all(repo, files)) == {"ci": "6"}
    assert reported(repo, READ, notes=True) == []


def test_a_parent_chart_passes_on_the_values_under_each_alias(repo):
    dependencies = [{"name": CHART, "alias": alias, "condition": f"{alias}.enabled"} for alias in ("cpu", "gpu")]
    values = {alias: {**URL, "runnerScaleSetName": alias, "maxRunners": 2, "enabled": alias == "cpu"} for alias in ("cpu", "gpu")}
    write_all(repo, {"c/Chart.yaml": text({"name": "ours", "dependencies": dependencies}), "c/values.yaml": text(values)})
    assert limits(repo, "c/values.yaml") == {"cpu": "2"}
    repo.write("c/prod.yaml", text({"gpu": {"enabled": True, "maxRunners": 8}}))
    assert limits(repo, "c/values.yaml", "c/prod.yaml") == {"cpu": "2", "gpu": "8"}
    repo.write("app.yaml", text(argo({"path": "c"}, valueFiles=["prod.yaml"])))
    assert limits(repo, "app.yaml", "c/values.yaml") == {"cpu": "2", "gpu": "8"}
    repo.write("c/values.yaml", text({**values, "minRunners": 1}))
    assert reported(repo, "read arc { paths = c/values.yaml }") == [("warning", "setting-ignored", "minRunners")]


def test_values_at_the_top_reach_only_a_copy_of_the_chart(repo):
    write_all(repo, {"c/Chart.yaml": text({"dependencies": [{"name": CHART}]}), "c/values.yaml": text(URL), "app.yaml": text(argo({"path": "c"}))})
    assert ("error", "setting-ignored", "githubConfigUrl") in reported(repo, READ)
    repo.write("c/templates/autoscalingrunnerset.yaml", "")
    assert reported(repo, READ + "job j { runs-on = ci }") == []


def test_legacy_runners_have_default_labels_and_not_their_name(repo):
    repo.write("a.yaml", text(deployment(labels=["big", "self-hosted", "linux", "ARM64"], resources={"limits": {"cpu": 2}})))
    assert imported(repo, "a.yaml") == {
        "ci": {"labels": "[big]", "repositories": "acme/*", "min": "1", "max": "1", "cpus": "2", "os": "linux", "arch": "arm64", "kubernetes": "true"}
    }  # fmt: skip
    assert reported(repo, READ + "job j { runs-on = [self-hosted, linux, big] }") == []
    assert reported(repo, READ + "job j { runs-on = ci }") == [("error", "label-unknown", "ci")]


def test_an_autoscaler_sizes_the_object_of_its_kind_and_namespace(repo):
    runner_set = legacy("RunnerSet", {"replicas": 3, "organization": "acme", "labels": ["other"]}, namespace="a")
    repo.write("a.yaml", text(deployment(), runner_set))
    for scaler, most in [
        (autoscaler(), ["7", "3"]),
        (autoscaler(namespace="b"), ["1", "3"]),
        (autoscaler(scaleTargetRef={"kind": "RunnerSet", "name": "ci"}), ["1", "7"]),
        (autoscaler(maxReplicas="${MOST}"), [None, "3"]),
    ]:
        repo.write("b.yaml", text(scaler))
        assert list(limits(repo, "a.yaml", "b.yaml").values()) == most
    repo.write("b.yaml", text(autoscaler(maxReplicas=None)))
    assert reported(repo, READ) == [("error", "missing-field", "spec")]


def test_each_cluster_has_the_autoscaler_nearest_to_it(repo):
    files = {f"{cluster}/a.yaml": text(deployment()) for cluster in ("east", "west")}
    files |= {"west/b.yaml": text(autoscaler(maxReplicas=9)), "east/b.yaml": text(autoscaler())}
    assert limits(repo, *write_all(repo, files)) == {"ci": "7", "ci-2": "9"}


def test_a_webhook_starts_no_runner_for_a_label_that_is_not_listed(repo):
    webhook = {"scaleUpTriggers": [{"githubEvent": {"workflowJob": {}}}]}
    fleet = READ + "job j { runs-on = [self-hosted, linux, big] }"
    repo.write("a.yaml", text(deployment(), autoscaler(minReplicas=0, **webhook)))
    assert [found[:2] for found in reported(repo, fleet)] == [("error", "job-unroutable")]
    assert reported(repo, READ + "job j { runs-on = [self-hosted, big] }") == []
    for healthy in (text(deployment(), autoscaler(**webhook)), text(deployment(labels=["big", "linux"]), autoscaler(minReplicas=0, **webhook))):
        repo.write("a.yaml", healthy)
        assert reported(repo, fleet) == []


def test_init_finds_each_kind_of_file(repo):
    files = {
        "flux/a.yaml": text(flux(releaseName="one")),
        "flux/controller.yaml": text(flux(chart={"spec": {"chart": f"{CHART}-controller"}}, values={})),
        "argo/app.yaml": text(argo(releaseName="two", valueFiles=["$here/helm/two.yaml"])),
        "helm/two.yaml": text(URL),
        "old/runners.yaml": text(deployment()),
        "old/scaler.yaml": text(autoscaler()),
        ".github/workflows/ci.yml": text({"on": "push", "jobs": {name: {"runs-on": name, "steps": [{"run": "make"}]} for name in ("one", "two", "big")}}),
    }
    write_all(repo, files)
    repo.run("init")
    repo.run("build")
    assert "3 pools" in repo.run("check", "--strict").stderr
