"""Step outputs that are statically exact are evaluated, and all others stay unknown."""

import json
import os
import subprocess

import pytest
import yaml

from history import history_fixture  # noqa: F401
from workflow_harness import Audit, workflow

OUTPUT = '>> "$GITHUB_OUTPUT"'
CHECKOUT = {"uses": "actions/checkout@v6"}
ENV = {"GPU": "h100", "SPACED": "a  b", "OPTION": "-n", "LINES": "a\nr=b"}
FILES = {
    "label.txt": "h100\n\n",
    "outputs.txt": "x=1\nr=h100\n",
    "unterminated.txt": "h100",
    "ci/labels.json": '{\n  "runner": ["h100", "a \\"b\\" ]"],\n  "count": 2\n}\n',
    "duplicate.json": '{"a": 1, "a": 2}',
    "two.json": "1 2",
}
READ_FILE = f'echo "r=$(cat label.txt)" {OUTPUT}'
READ_VARIABLE = f'echo "r=$GPU" {OUTPUT}'

EXACT_SCRIPTS = [
    f'echo "r=h100" {OUTPUT}',
    "echo r=h100 >>$GITHUB_OUTPUT",
    "echo 'r=$GPU `a` \"b\"' >> ${GITHUB_OUTPUT}",
    f'echo "r=[\\"a\\", \\"\\$b\\"]" {OUTPUT}',
    'echo "r=${GPU}-$GPU"\'-x\' | tee -a "${GITHUB_OUTPUT}"',
    f"echo r=$GPU {OUTPUT} # a comment",
    f'echo "r=$SPACED" {OUTPUT}',
    f'set -euo pipefail\n\n# a comment\necho r=first {OUTPUT}; echo "r=a=b" \\\n  {OUTPUT}\necho r=log\necho a b',
    f'GPU=a100\nLABEL="$GPU"-8\necho "r=$LABEL" {OUTPUT}',
    f'{{\n  echo "x=$UNDECLARED"\n  echo r=h100\n}} {OUTPUT}',
    READ_FILE,
    f'echo "r=$(cat unterminated.txt)" {OUTPUT}',
    f"cat outputs.txt {OUTPUT}",
    f'echo "r=$(jq -c . ci/labels.json)" {OUTPUT}',
    f"echo \"r=$(cat ./ci/labels.json | jq --compact-output '.')\" {OUTPUT}",
    f'MATRIX=$(jq -c . "ci/labels.json")\necho "r=$MATRIX" {OUTPUT}',
    f"{{ echo 'r<<EOF'; cat ci/labels.json; echo EOF; }} {OUTPUT}",
]
UNKNOWN_SCRIPTS = [
    "echo r=h100",
    f"echo x=h100 {OUTPUT}",
    f"echo r=h100 {OUTPUT}\n./select.sh",
    f"if test -f a; then echo r=h100 {OUTPUT}; fi",
    f"test -f a && echo r=h100 {OUTPUT}",
    f"echo r=a || echo r=h100 {OUTPUT}",
    f"exit 0\necho r=h100 {OUTPUT}",
    f"set -n\necho r=h100 {OUTPUT}",
    f"GITHUB_OUTPUT=a\necho r=h100 {OUTPUT}",
    f'RANDOM=1\necho "r=$RANDOM" {OUTPUT}',
    f"echo r=h100 2{OUTPUT}",
    f"echo -n r=h100 {OUTPUT}",
    f"echo r={{a,b}} {OUTPUT}",
    f"echo r=$SPACED {OUTPUT}",
    f'echo "r=$LINES" {OUTPUT}',
    f'echo "r=$UNDECLARED" {OUTPUT}',
    f'echo "r=${{GPU:-a}}" {OUTPUT}',
    f'echo "r=`cat label.txt`" {OUTPUT}',
    f'echo "r=$(uname)" {OUTPUT}',
    f'echo "r=h100 {OUTPUT}',
    f'echo "r=${{{{ vars.GPU }}}}" {OUTPUT}',
    f"echo \"r=${{{{ '$GPU' }}}}\" {OUTPUT}",
    f'{{ echo "r<<EOF"; echo "$OPTION"; echo EOF; }} {OUTPUT}',
    f'{{ echo "r<<EOF"; cat unterminated.txt; echo EOF; }} {OUTPUT}',
    f"cd ci\n{READ_FILE}",
    f"echo a > label.txt\n{READ_FILE}",
    f'echo "r=$(cat ci/labels.json)" {OUTPUT}',
    f'echo "r=$(cat missing.txt)" {OUTPUT}',
    f'echo "r=$(jq -c .runner ci/labels.json)" {OUTPUT}',
    f'echo "r=$(jq -c . duplicate.json)" {OUTPUT}',
    f'echo "r=$(jq -c . two.json)" {OUTPUT}',
]


def make_workflow(script, earlier=(CHECKOUT,), step=None, job=None, runs_on="${{ needs.setup.outputs.r }}", on="push"):
    setup = {"runs-on": "ubuntu-latest", "outputs": {"r": "${{ steps.select.outputs.r }}"}, "env": ENV}
    setup |= {"steps": [*earlier, {"id": "select", "run": script, **(step or {})}], **(job or {})}
    return workflow(yaml.safe_dump({"needs": "setup", "runs-on": runs_on}), on, setup=yaml.safe_dump(setup))


def run_audit(repo, ci, fleet="", **workflows):
    for name, content in FILES.items():
        repo.write(name, content)
    return Audit(repo, ci, fleet, **workflows)


def assert_unknown(audit):
    assert (audit.unknown, audit.faults, audit.subjects("not-checked")) == ([], [], ["ci.yml/test"])


@pytest.mark.parametrize("shell", ["bash", "sh"])
@pytest.mark.parametrize("script", EXACT_SCRIPTS)
def test_the_value_equals_that_of_the_real_shell(repo, tool, tmp_path, script, shell):
    if shell == "sh" and ("pipefail" in script or "labels.json" in script):
        script = script.replace("-euo pipefail", "-eu").replace("labels.json", "plain.json")
    repo.write("ci/plain.json", '[\n  "h100"\n]\n')
    run_audit(repo, make_workflow(script))
    output = tmp_path / "github-output"
    tool("jq")
    environment = {"PATH": os.environ["PATH"], "GITHUB_OUTPUT": str(output), "UNDECLARED": "a", **ENV}
    subprocess.run([tool(shell), "-ec", script], cwd=repo.path, env=environment, check=True, capture_output=True)
    text = output.read_text()
    if text.startswith("r<<EOF\n"):
        expected = text.removeprefix("r<<EOF\n").removesuffix("\nEOF\n")
    else:
        expected = dict(line.split("=", 1) for line in text.splitlines())["r"]
    runs_on = f"${{{{ needs.setup.outputs.r == '{expected}' && 'equal' || 'different' }}}}"
    assert Audit(repo, make_workflow(script, step={"shell": shell}, runs_on=runs_on)).unknown == ["equal"]


@pytest.mark.parametrize("script", UNKNOWN_SCRIPTS)
def test_every_other_script_is_unknown(repo, script):
    assert_unknown(run_audit(repo, make_workflow(script), "pool any {}"))


@pytest.mark.parametrize(
    ("script", "change"),
    [
        (READ_VARIABLE, {"step": {"if": "vars.A"}}),
        (READ_VARIABLE, {"step": {"continue-on-error": True}}),
        (READ_VARIABLE, {"step": {"shell": "pwsh"}}),
        (READ_VARIABLE, {"step": {"env": {"BASH_ENV": "a.sh"}}}),
        (READ_VARIABLE, {"step": {"env": "${{ fromJSON(vars.A) }}"}}),
        (READ_VARIABLE, {"job": {"defaults": {"run": {"shell": "python"}}}}),
        (READ_VARIABLE, {"job": {"runs-on": "windows-latest"}}),
        (READ_VARIABLE, {"job": {"strategy": {"matrix": {"n": [1, 2]}}}}),
        (READ_VARIABLE, {"earlier": [{"run": 'echo GPU=a >> "$GITHUB_ENV"'}]}),
        (READ_VARIABLE, {"earlier": [{"uses": "acme/action@v1"}]}),
        (f"echo 'r=a\\tb' {OUTPUT}", {"job": {"container": "alpine"}}),
        (READ_FILE, {"earlier": []}),
        (READ_FILE, {"earlier": [CHECKOUT, {"run": "make"}]}),
        (READ_FILE, {"earlier": [CHECKOUT | {"if": "vars.A"}]}),
        (READ_FILE, {"earlier": [CHECKOUT, CHECKOUT | {"with": {"ref": "release"}}]}),
        (READ_FILE, {"earlier": [CHECKOUT | {"with": {"repository": "acme/other"}}]}),
        (READ_FILE, {"earlier": [CHECKOUT | {"with": {"path": "source"}}]}),
        (READ_FILE, {"step": {"working-directory": "ci"}}),
        (READ_FILE, {"on": "workflow_call"}),
    ],
)
def test_the_context_of_a_step_can_make_it_unknown(repo, script, change):
    audit = run_audit(repo, make_workflow(script), "pool any {}")
    assert (len(audit.unknown), audit.of("not-checked")) == (1, [])
    assert_unknown(run_audit(repo, make_workflow(script, **change), "pool any {}"))


@pytest.mark.parametrize(
    ("script", "change", "labels"),
    [
        (READ_VARIABLE, {"step": {"env": {"GPU": "a100"}}, "earlier": [{"run": "make"}]}, ["a100"]),
        (READ_VARIABLE, {"step": {"env": {"GPU": "${{ vars.A && 'a' || 'b' }}"}}}, ["a", "b"]),
        (READ_VARIABLE, {"step": {"shell": "bash"}, "job": {"runs-on": "windows-latest"}}, ["h100"]),
        (f"echo \"r=${{{{ env.GPU }}}}-${{{{ format('{{0}}', 8) }}}}\" {OUTPUT}", {}, ["h100-8"]),
        (
            READ_FILE,
            {"earlier": [{"run": "make"}, CHECKOUT | {"with": {"fetch-depth": 0}}, {"run": "echo a"}]},
            ["h100"],
        ),
        (READ_FILE.replace("label", "../label"), {"job": {"defaults": {"run": {"working-directory": "ci"}}}}, ["h100"]),
    ],
)
def test_the_context_of_a_step_supplies_values(repo, script, change, labels):
    audit = run_audit(repo, make_workflow(script, **change))
    assert (audit.unknown, audit.faults, audit.of("not-checked")) == (labels, [], [])


@pytest.mark.parametrize("path", ["../outside.txt", "link.txt", ".git/label.txt", "ci", "large.txt"])
def test_only_small_files_in_the_repository_are_read(repo, path):
    (repo.path.parent / "outside.txt").write_text("h100")
    (repo.path / "link.txt").symlink_to("../outside.txt")
    repo.write(".git/label.txt", "h100")
    repo.write("large.txt", "h" * 200_000)
    assert_unknown(run_audit(repo, make_workflow(READ_FILE.replace("label.txt", path)), "pool any {}"))


def test_exponential_expansion_is_unknown(repo):
    script = "A=a\n" + 'A="$A$A"\n' * 60 + f'echo "r=$A" {OUTPUT}'
    assert_unknown(run_audit(repo, make_workflow(script), "pool any {}"))


JSON_LABELS = make_workflow(
    f'echo "r=$(jq -c . labels.json)" {OUTPUT}', runs_on="${{ fromJSON(needs.setup.outputs.r) }}"
)


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_diagnostic_is_located_in_the_file(repo, start, newline):
    repo.write("labels.json", start + json.dumps(["self-hosted", "h100"], indent=2).replace("\n", newline))
    assert [d for d in Audit(repo, JSON_LABELS, "pool h100 {}").findings if d["severity"] != "note"] == []
    audit = Audit(repo, JSON_LABELS, "pool a100 {}")
    [diagnostic] = audit.of("label-unknown")
    assert (diagnostic["file"], audit.text_at(diagnostic)) == ("labels.json", 'h100"')


def test_diff_sees_a_change_of_the_file(history):
    fleet = "pool h100 { max = 4 }\npool a100 { max = 8 }\naudit workflows\n"
    history.commit({"main.fleet": fleet, ".github/workflows/ci.yml": JSON_LABELS, "labels.json": '["h100"]'})
    assert history.run("diff").stdout == "no change\n"
    history.write("labels.json", '["a100"]')
    widths = json.loads(history.run("diff", "--format", "json").stdout)["widths"]
    assert [(width["label_sets"], width["after"] is None) for width in widths] == [(["a100"], False), (["h100"], True)]
