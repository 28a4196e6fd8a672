"""Runs the steps of action.yml as a runner would, against a release on loopback and stand-ins for GitHub's actions."""

import functools
import hashlib
import http.server
import os
import platform
import re
import shutil
import subprocess
import threading
from pathlib import Path

import yaml

from harness import FLEETC, ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
PROGRAM = f"fleetc-linux-{platform.machine()}"


class QuietHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class Server:
    """Serves a folder on loopback, in the place of GitHub."""

    def __init__(self, folder):
        self.folder = folder
        self.http = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(QuietHandler, directory=folder))
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=[0.01], daemon=True).start()

    def release(self, ref):
        """Publishes a small program that stands for fleetc, with its checksum, and gives the release's folder."""
        folder = self.folder / "some-owner/some-name/releases/download" / ref
        folder.mkdir(parents=True)
        program = f'#!/bin/sh\nexec "{FLEETC}" "$@"\n'.encode()
        (folder / PROGRAM).write_bytes(program)
        (folder / "SHA256SUMS").write_text(f"{'0' * 64}  {PROGRAM}.tar.gz\n{hashlib.sha256(program).hexdigest()}  {PROGRAM}\n")
        return folder


class Job:
    """One job that uses the action. Like a job for a fork's pull request, it has no secret, variable or token."""

    def __init__(self, folder, server, origin):
        self.folder, self.server, self.origin = folder, server, origin
        self.workspace, self.source, self.cache = folder / "workspace", folder / "action", folder / "cache"
        self.workspace.mkdir(parents=True)
        shutil.copytree(ROOT / "scripts", self.source / "scripts")
        # The real ./dev takes minutes. This one notes that it ran, and gives the program under test.
        (self.source / "dev").write_text(
            f'cd "$(dirname "$0")" && echo "$1" >> "{folder}/builds" && mkdir -p build && cp "{FLEETC}" build/fleetc\n'
        )

    def check_out(self, depth):
        subprocess.run(["git", "clone", "-q", f"--depth={depth}", self.origin.path.as_uri(), self.workspace], check=True)

    def builds(self):
        return len((self.folder / "builds").read_text().split()) if (self.folder / "builds").exists() else 0

    def run(self, ref="v1", event="pull_request", base="", **inputs):
        """Returns the exit code. The log and the step summary are left in `log` and `summary`."""
        temp = self.folder / "temp"
        shutil.rmtree(temp, ignore_errors=True)
        temp.mkdir()
        head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=self.origin.path, text=True).strip()
        files = {name: temp / name for name in ("GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STEP_SUMMARY")}
        environment = {
            "PATH": os.environ["PATH"], "HOME": temp, "RUNNER_TEMP": temp, "GITHUB_WORKSPACE": self.workspace,
            "GITHUB_ACTION_PATH": self.source, "GITHUB_SERVER_URL": self.server.url, "GITHUB_SHA": head,
            "GITHUB_REPOSITORY": "acme/infra", "GITHUB_EVENT_NAME": event, **files,
        }  # fmt: skip
        values = {f"inputs.{name}": inputs.pop(name, spec["default"]) for name, spec in ACTION["inputs"].items()}
        assert not inputs
        values |= {"github.action_repository": "some-owner/some-name", "github.action_ref": ref, "github.event.before": base}

        def fill(text):
            first_value = lambda match: next(filter(None, map(values.get, match[1].split(" || "))), "")
            return re.sub(r"\$\{\{ (.*?) \}\}", first_value, str(text))

        def holds(condition):
            name, operator, value = condition.split()
            return (values.get(name, "") == value.strip("'")) == (operator == "==")

        self.log, status = "", 0
        for file in files.values():
            file.touch()
        for step in ACTION["runs"]["steps"]:
            if status or ("if" in step and not all(map(holds, step["if"].split(" && ")))):
                continue
            files["GITHUB_OUTPUT"].write_text("")
            if "uses" in step:
                self.stand_in(step["uses"], {key: fill(value) for key, value in step["with"].items()}, files["GITHUB_OUTPUT"])
            else:
                step_environment = {name: fill(value) for name, value in step.get("env", {}).items()}
                result = subprocess.run(
                    ["bash", "-eo", "pipefail", "-c", fill(step["run"])], cwd=self.workspace, encoding="utf-8",
                    env=environment | step_environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                )  # fmt: skip
                self.log, status = self.log + result.stdout, result.returncode
            for name, _, value in (line.partition("=") for line in files["GITHUB_OUTPUT"].read_text().splitlines()):
                values[f"steps.{step['id']}.outputs.{name}"] = value
        self.summary = files["GITHUB_STEP_SUMMARY"].read_text(encoding="utf-8")
        self.installed = [file.name for line in files["GITHUB_PATH"].read_text().splitlines() for file in Path(line).iterdir()]
        return status

    def stand_in(self, action, inputs, output):
        if action.startswith("actions/checkout@"):
            self.check_out(inputs["fetch-depth"])
        elif action.startswith("actions/cache/save@"):
            shutil.copytree(inputs["path"], self.cache / inputs["key"])
        elif not action.startswith("mamba-org/setup-micromamba@"):
            assert action.startswith("actions/cache/restore@")
            if (self.cache / inputs["key"]).exists():
                shutil.copytree(self.cache / inputs["key"], inputs["path"], dirs_exist_ok=True)
                output.write_text("cache-hit=true\n")
