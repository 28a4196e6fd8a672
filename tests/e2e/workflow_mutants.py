"""Reduces each job of real workflows to the parts that decide where it runs, and mutates those parts."""

import re
from dataclasses import dataclass
from pathlib import Path
from random import Random

import yaml
from yaml import MappingNode, Node, ScalarNode, SequenceNode

JOB_KEYS = {"if", "needs", "strategy", "runs-on", "container", "services", "outputs", "uses", "with"}
CONTAINER_KEYS = {"image", "options"}
STEPS = "steps: [{run: make}]"

VALUES = [
    "~", "''", "[]", "{}", "true", "False", "tRUE", "0", "2", "1.10", "0x1F", "text", "[text]", "[[text]]", "[~]",
    "{key: text}", "[{key: text}]", "{group: text}", "{group: Org/text}", "{labels: [text]}", "{image: text}",
    "${{ vars.X }}", "${{ fromJSON(vars.X) }}", "${{ env.X }}", "${{ secrets.X }}", "${{ strategy.job-index }}",
    "${{ insert }}", "${{ }}", "a-${{ github.sha }}", "${{ always() }}", "{'${{ insert }}': '${{ fromJSON(vars.X) }}'}",
]  # fmt: skip
TOKENS = [
    "True", "NULL", "null", "NaN", "nan", "Infinity", "1", "1.", "1e3", "0xZ", "-", "'text'", '"text"', "'", "(", ")",
    "[", "]", ".", ",", "*", "!", "==", "=", "&&", "&", "||", "<=", "+", "${{", "}}", "github", "env", "matrix",
    "steps", "needs", "secrets", "jobs", "GitHub", "format", "toJSON", "hashFiles", "success()", "contains(1)",
    "insert",
]  # fmt: skip
TOKEN_PATTERN = re.compile(r"\$\{\{|\}\}|'[^']*'|[\w-]+|[=!<>]=|&&|\|\||\S")


def parse_yaml(text: str) -> Node:
    """Returns nodes, which keep the quoting of each scalar."""
    return yaml.compose(text, yaml.CSafeLoader)


def format_yaml(node: Node) -> str:
    return yaml.serialize(node, Dumper=yaml.CSafeDumper, allow_unicode=True, width=10_000)


def get_entries(node: Node | None) -> dict[str, Node]:
    return {key.value: value for key, value in node.value} if isinstance(node, MappingNode) else {}


def make_scalar(text: str, style: str | None = None) -> Node:
    return ScalarNode("tag:yaml.org,2002:str", text, style=style)


def make_mapping(entries: dict[str, Node]) -> Node:
    return MappingNode("tag:yaml.org,2002:map", [(make_scalar(key), value) for key, value in entries.items()])


def select_keys(node: Node, keys: set[str]) -> Node:
    if not isinstance(node, MappingNode):
        return node
    return make_mapping({key: value for key, value in get_entries(node).items() if key in keys})


def reduce_triggers(on: Node | None, job_text: str | None) -> Node:
    """Keeps the inputs that `job_text` reads, or all inputs if `job_text` is None."""
    triggers = {}
    for event in ("workflow_call", "workflow_dispatch"):
        inputs = get_entries(get_entries(get_entries(on).get(event)).get("inputs"))
        inputs = {
            name: select_keys(fields, {"type", "required", "default", "options"})
            for name, fields in inputs.items()
            if job_text is None or f"inputs.{name}" in job_text
        }
        if inputs:
            triggers[event] = make_mapping({"inputs": make_mapping(inputs)})
    return make_mapping(triggers) if triggers else parse_yaml("[push, workflow_call]")


def reduce_job(on: Node | None, job_id: str, job: Node) -> str:
    """Returns a workflow with `job` first, and a stub for each job that it needs."""
    fields = get_entries(select_keys(job, JOB_KEYS))
    if "container" in fields:
        fields["container"] = select_keys(fields["container"], CONTAINER_KEYS)
    if services := get_entries(fields.get("services")):
        fields["services"] = make_mapping({name: select_keys(each, CONTAINER_KEYS) for name, each in services.items()})
    if "runs-on" in fields:
        fields |= get_entries(parse_yaml(STEPS))
    jobs = {job_id: make_mapping(fields)}
    job_text = format_yaml(jobs[job_id])
    names = dict.fromkeys(re.findall(r"needs\.[\w-]+\.outputs\.([\w-]+)", job_text))
    outputs = ", ".join(name + ": '${{ steps.make.outputs.value }}'" for name in names)
    needs = fields.get("needs", parse_yaml("[]"))
    for need in needs.value if isinstance(needs, SequenceNode) else [needs]:
        jobs[need.value] = parse_yaml(f"{{runs-on: ubuntu-latest, outputs: {{{outputs}}}, {STEPS}}}")
    return format_yaml(make_mapping({"on": reduce_triggers(on, job_text), "jobs": make_mapping(jobs)}))


@dataclass
class Project:
    """`callees` has the inputs of each reusable workflow by file name, and `jobs` a workflow for each job."""

    callees: dict[str, str]
    jobs: list[str]


def reduce_project(directory: Path) -> Project:
    project = Project({}, [])
    for file in sorted(directory.glob("*.y*ml")):
        text = file.read_text(encoding="utf-8-sig")
        root = get_entries(parse_yaml(text))
        if "workflow_call" in text:
            jobs = parse_yaml(f"test: {{runs-on: ubuntu-latest, {STEPS}}}")
            on = reduce_triggers(select_keys(root["on"], {"workflow_call"}), None)
            project.callees[file.name] = format_yaml(make_mapping({"on": on, "jobs": jobs}))
        project.jobs += [reduce_job(root["on"], *job) for job in get_entries(root.get("jobs")).items()]
    return project


def list_sites(parent: Node, path: str) -> list[tuple[Node, int, str]]:
    """Returns the parent, index and path of every descendant of `parent`, except the steps."""
    sites = []
    for index, child in enumerate(parent.value if not isinstance(parent, ScalarNode) else []):
        name, value = (child[0].value, child[1]) if isinstance(parent, MappingNode) else (index, child)
        if name != "steps":
            sites += [(parent, index, f"{path}.{name}"), *list_sites(value, f"{path}.{name}")]
    return sites


def mutate_characters(text: str, random: Random) -> str:
    index = random.randrange(len(text) + 1)
    inserted = text[:index] + random.choice("s._-/@ 1") + text[index:]
    return random.choice([text[:index] + text[index + 1 :], inserted, text.capitalize()])


def mutate_tokens(text: str, random: Random) -> str:
    match = random.choice(list(TOKEN_PATTERN.finditer(text)))
    token = random.choice(TOKENS)
    replacement = random.choice(
        ["", token, f"{token} {match[0]}", match[0].upper(), mutate_characters(match[0], random)]
    )
    return text[: match.start()] + replacement + text[match.end() :]


def mutate_workflow(text: str, random: Random) -> tuple[str, str]:
    """Applies one mutation to the first job or to an input. Returns the workflow and a description of the mutation."""
    root = parse_yaml(text)
    on, jobs = get_entries(root).values()
    sites = [(jobs, 0, "job"), *list_sites(jobs.value[0][1], "job")]
    sites += [site for site in list_sites(on, "on") if ".inputs." in site[2]]
    parent, index, path = random.choice(sites)
    key, value = parent.value[index] if isinstance(parent, MappingNode) else (None, parent.value[index])
    operations = ["replace", "replace", "wrap", "delete"] if path != "job" else []
    if key:
        operations += ["rename", "duplicate"]
    if isinstance(value, ScalarNode) and value.value.strip():
        operations += ["token"] * 8 if "${{" in value.value or path == "job.if" else ["character"]
    operation = random.choice(operations)
    detail = ""
    if operation == "replace":
        value = parse_yaml(detail := random.choice(VALUES))
    elif operation == "wrap":
        value = SequenceNode("tag:yaml.org,2002:seq", [value])
    elif operation == "rename":
        key = make_scalar(detail := mutate_characters(key.value, random))
    elif operation == "duplicate":
        parent.value.append((make_scalar(key.value.upper()), parse_yaml(format_yaml(value))))
    elif operation != "delete":
        detail = (mutate_tokens if operation == "token" else mutate_characters)(value.value, random)
        value = make_scalar(detail, value.style)
    parent.value[index : index + 1] = [] if operation == "delete" else [(key, value) if key else value]
    return format_yaml(root), f"{operation} {path} {detail!r}"
