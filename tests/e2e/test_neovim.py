"""A real client: Neovim, headless, set up with the lines that the manual gives for its version."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import FLEETC, ROOT


@pytest.mark.parametrize("mark, line_end", [("", "\n"), ("\ufeff", "\r\n")], ids=["plain", "windows"])
def test_neovim_gets_diagnostics_completion_and_hover(tool, repo, tmp_path, mark, line_end):
    nvim = tool("nvim")
    current, old = re.findall(r"```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text(encoding="utf-8"), re.DOTALL)
    init = repo.write("init.lua", old if "NVIM v0.7" in subprocess.check_output([nvim, "--version"], text=True) else current)
    repo.write("main.fleet", "import pools/*.fleet\nsite east\n")
    head = 'pool a { description = "é日本🚀🚀", site = east, machine = '
    file = repo.write("pools/a.fleet", f"{mark}{head}aws.p5.48xlarg, max = 2 }}{line_end}site   west{line_end}")

    home = {name: str(tmp_path / "home") for name in ("HOME", *(f"XDG_{x}_HOME" for x in ("CACHE", "CONFIG", "DATA", "STATE")))}
    environment = {**os.environ, **home, "PATH": f"{Path(FLEETC).parent}{os.pathsep}{os.environ['PATH']}"}
    command = [nvim, "--headless", "-n", "-u", init, file, "-S", ROOT / "tests/e2e/neovim_session.lua"]
    subprocess.run(command, cwd=repo.path, env=environment, stdin=subprocess.DEVNULL, check=True, timeout=120)

    seen = json.loads(repo.read("seen.json"))
    assert "failure" not in seen
    assert seen["underlined"] == "aws.p5.48xlarg"
    assert "did you mean `aws.p5.48xlarge`?" in seen["message"]
    assert seen["completed"] == f"{head}aws.p5.48xlarge, max = 2 }}"
    assert "192 CPUs" in seen["hover"] and "2 runners, 16 GPUs" in seen["hover"]
    assert repo.read("pools/a.fleet") == f"{mark}{head}aws.c5.18xlarge, max = 2 }}{line_end}site west{line_end}"
