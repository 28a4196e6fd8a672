"""The C++ compiler rejects a field that the kind of a FleetBuilder declaration lacks."""

import os
import subprocess

import pytest

from harness import ROOT

# Each pair is a call that compiles and its twin that does not.
CALLS = [
    ('add_pool("p").set("machine", "m")', 'add_pool("p").set("machien", "m")'),
    ('add_job("j").set("runs-on", "l")', 'add_pool("p").set("runs-on", "l")'),
    ('add_override("p").append("labels", "l")', 'add_override("p").append("lables", "l")'),
    ('add_pool("p").set("like", "q")', 'add_amend("p").set("like", "q")'),
    ('add_assert("a").set("message", "m")', 'add_assert("a").set("mesage", "m")'),
]


@pytest.mark.parametrize("is_misspelt", [False, True])
def test_misspelt_field_fails_to_compile(is_misspelt, tool):
    statements = "".join(f"builder.{pair[is_misspelt]};\n" for pair in CALLS)
    source = f"#include <fleetc/fleetc.h>\nvoid declare_fleet(fleetc::FleetBuilder& builder) {{\n{statements}}}\n"
    compiler = tool(os.environ.get("CXX", "c++"))
    command = [compiler, "-std=c++23", "-fsyntax-only", f"-I{ROOT / 'include'}", "-xc++", "-"]
    result = subprocess.run(command, input=source, capture_output=True, encoding="utf-8", check=False)
    assert (result.returncode != 0) == is_misspelt, result.stderr
    if is_misspelt:
        assert "this_kind_has_no_such_field" in result.stderr
        for line in range(3, 3 + len(CALLS)):
            assert f"<stdin>:{line}:" in result.stderr
