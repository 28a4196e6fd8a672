"""The includes of the source follow the layers in cmake/layers.cmake."""

import graphlib
import posixpath
import re

import pytest

from harness import ROOT


def parse_layers(cmake_text):
    """Returns the layers that each layer may include, and the layer of each installed header."""
    allowed_layers, header_layers = {}, {}
    for arguments in re.findall(r"^fleetc_add_layer\((.*?)\)", cmake_text, flags=re.MULTILINE | re.DOTALL):
        layers, _, headers = arguments.partition("HEADERS")
        layer, *dependencies = layers.split()
        # A dependency that is not declared yet raises KeyError, so the table cannot have a cycle.
        allowed_layers[layer] = {layer}.union(*(allowed_layers[dependency] for dependency in dependencies))
        header_layers.update({f"include/fleetc/{header}": layer for header in headers.split()})
    return allowed_layers, header_layers


ALLOWED_LAYERS, HEADER_LAYERS = parse_layers((ROOT / "cmake" / "layers.cmake").read_text())
SOURCES = {
    str(path.relative_to(ROOT)): path.read_text()
    for top_directory in {"include", *(layer.split("/")[0] for layer in ALLOWED_LAYERS)}
    for path in (ROOT / top_directory).rglob("*")
    if path.suffix in (".h", ".cpp")
}


def list_includes(sources):
    """Yields each pair of a file and a project header that it includes, however the path is spelled."""
    for path, text in sources.items():
        for header in re.findall(r'^\s*#\s*include\s*["<](.*?)[">]', text, flags=re.MULTILINE):
            for directory in (posixpath.dirname(path), "", "include"):
                if (candidate := posixpath.normpath(posixpath.join(directory, header))) in sources:
                    yield path, candidate
                    break


def get_layer(path):
    return HEADER_LAYERS.get(path) or next((layer for layer in ALLOWED_LAYERS if path.startswith(f"{layer}/")), None)


def get_format(path):
    match = re.match(r"(?:importers|emitters)/(?!common/)(\w+)/", path)
    return match and match[1]


def get_directory(path):
    return HEADER_LAYERS.get(path, posixpath.dirname(path))


def find_forbidden_includes(sources):
    """A directory of one format is private to that format, except that `job_history` is loaded by `platform`."""
    return [
        (path, header)
        for path, header in list_includes(sources)
        if get_layer(header) not in ALLOWED_LAYERS[get_layer(path)]
        or (get_format(header) not in (None, get_format(path)) and not is_history_loader(path, header))
    ]


def is_history_loader(path, header):
    return get_format(header) == "job_history" and get_layer(path) == "platform"


def find_cycle(sources, get_node):
    sorter = graphlib.TopologicalSorter()
    for path, header in list_includes(sources):
        if get_node(path) != get_node(header):
            sorter.add(get_node(path), get_node(header))
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return None


def add_include(path, directive):
    return {**SOURCES, path: f"#include {directive}\n{SOURCES[path]}"}


def strip_prose(text):
    """Removes comments and the string literals that contain a space."""
    return re.sub(r'//.*|"(?:[^"\\\n]|\\.)*"', lambda match: "" if " " in match[0] else match[0], text)


def test_every_source_file_belongs_to_a_layer():
    assert len(SOURCES) > 100
    assert [path for path in SOURCES if get_layer(path) is None] == []


def test_no_file_includes_a_higher_layer_or_another_format():
    assert find_forbidden_includes(SOURCES) == []


def test_files_have_no_include_cycle():
    assert find_cycle(SOURCES, str) is None


def test_directories_have_no_include_cycle():
    assert find_cycle(SOURCES, get_directory) is None


@pytest.mark.parametrize(
    ("path", "directive"),
    [
        ("support/text.cpp", '"grammar/parser.h"'),
        ("support/text.cpp", '"../grammar/parser.h"'),
        ("support/text.cpp", "<fleetc/fleet.h>"),
        ("include/fleetc/fleet.h", '"fleetc/routing.h"'),
        ("compiler/checks/labels.cpp", '"compiler/frontend/resolver.h"'),
        ("compiler/checks/labels.cpp", '"fleetc/compilation.h"'),
        ("compiler/driver/compile.cpp", '"api/formats.h"'),
        ("importers/arc/reader.cpp", '"importers/actionlint/reader.h"'),
        ("importers/arc/reader.cpp", '"emitters/arc/emit_plan.h"'),
        ("emitters/json/format.cpp", '"importers/arc/chart.h"'),
    ],
)
def test_forbidden_include_is_detected(path, directive):
    assert path in dict(find_forbidden_includes(add_include(path, directive)))


def test_cycles_within_a_layer_are_detected():
    assert "include/fleetc/id.h" in find_cycle(add_include("include/fleetc/id.h", '"fleetc/source.h"'), str)
    sources = add_include("compiler/workflows/syntax/workflow.cpp", '"compiler/workflows/audit.h"')
    assert "compiler/workflows/syntax" in find_cycle(sources, get_directory)


# JSON is a syntax that much other code uses, and `runs-on` is also a key of GitHub's workflows.
@pytest.mark.parametrize(
    "name_pattern", ["actionlint", "inferencemax", "torchx", r"(?<![a-z])arc(?![a-z])", "osdc", "scale.?config"]
)
def test_at_most_four_files_outside_a_formats_directories_name_it(name_pattern):
    name = re.compile(name_pattern, flags=re.IGNORECASE)
    outside_paths = [
        path
        for path, text in SOURCES.items()
        if not name.search(posixpath.dirname(path))
        and path not in ("importers/formats.h", "emitters/formats.h")
        and name.search(strip_prose(text))
    ]
    assert len(outside_paths) <= 4, outside_paths


def test_only_platform_starts_processes_and_writes_files():
    calls = re.compile(
        r"\b(posix_spawnp?|fork|popen|system|execvp?e?|mkdir|unlink|create_directories)\(|ofstream|O_WRONLY"
    )
    calling_layers = {get_layer(path) for path, text in SOURCES.items() if calls.search(strip_prose(text))}
    assert calling_layers == {"platform"}
