"""`replay` against a SimPy script, on full-size job records. The larger history takes 6 GB of disk."""

import json
import random
import sys
from datetime import datetime, timedelta
from pathlib import Path

from projects import HERE, fleetc, project
from timing import Process, print_table, race, shown

POOLS = {f"pool-{n}": size for n, size in enumerate([400, 200, 100, 50, 25, 12, 8, 4, 2, 1])}
JOBS_IN_A_RUN = 10
STEPS = ["Set up job", "Check out the repository", "Set up Python", "Restore the cache", "Install dependencies", "Build"]
STEPS += ["Run tests", "Upload the report", "Post Restore the cache", "Post Set up Python", "Post Check out the repository", "Complete job"]


def record_template() -> str:
    """All the fields that GitHub sends, with `%(name)s` for what varies."""
    api = "https://api.github.com/repos/acme/app"
    times = {"started_at": "%(started)s", "completed_at": "%(completed)s"}
    done = {"status": "completed", "conclusion": "success"}
    fields = {
        "id": "#id", "run_id": "#run", "workflow_name": "Pull request", "head_branch": "main", "run_url": f"{api}/actions/runs/%(run)s",
        "run_attempt": 1, "node_id": "CR_kwDOAAAAA88AAAAJAAAAAA", "head_sha": "0123456789" * 4, "url": f"{api}/actions/jobs/%(id)s",
        "html_url": "https://github.com/acme/app/actions/runs/%(run)s/job/%(id)s", **done, "created_at": "%(created)s", **times,
        "name": "test (%(label)s, shard %(shard)s)", "steps": [{"name": name, **done, "number": n + 1, **times} for n, name in enumerate(STEPS)],
        "check_run_url": f"{api}/check-runs/%(id)s", "labels": ["self-hosted", "linux", "%(label)s"], "runner_id": "#id",
        "runner_name": "%(label)s-runner-%(id)s", "runner_group_id": 1, "runner_group_name": "Default",
    }  # fmt: skip
    return json.dumps(fields, separators=(",", ":")).replace('"#id"', "%(id)s").replace('"#run"', "%(run)s")


def write_history(path: Path, jobs: int) -> None:
    """One page for each run, newest first as GitHub lists them. Each pool is busy for 85% of the time."""
    dice, template, mean_run = random.Random(1), record_template(), 1200
    now = datetime(2025, 4, 14)
    with open(path, "w") as file:
        for run in range(jobs // JOBS_IN_A_RUN, 0, -1):
            now -= timedelta(seconds=dice.expovariate(0.85 * sum(POOLS.values()) / mean_run / JOBS_IN_A_RUN))
            records = []
            for shard, label in enumerate(dice.choices(list(POOLS), list(POOLS.values()), k=JOBS_IN_A_RUN)):
                wait, run_time = dice.randrange(60), 1 + round(dice.expovariate(1 / mean_run))
                offsets = {"created": 0, "started": wait, "completed": wait + run_time}
                times = {name: f"{(now + timedelta(seconds=s)).isoformat(timespec='seconds')}Z" for name, s in offsets.items()}
                ids = {"id": 40_000_000_000 + run * JOBS_IN_A_RUN + shard, "run": 14_000_000_000 + run}
                records.append(template % {**ids, **times, "label": label, "shard": shard})
            file.write(f'{{"total_count":{JOBS_IN_A_RUN},"jobs":[{",".join(records)}]}}\n')


def check_same_waits(folder: Path) -> None:
    requests = json.loads((folder / "ours.json").read_text())["requests"]
    ours = {request["labels"][-1]: list(request["wait_seconds"].values()) for request in requests}
    if ours != json.loads((folder / "theirs.json").read_text()):
        raise RuntimeError("fleetc and SimPy found different waits")


def run(scratch: Path) -> None:
    folder = project(scratch, {"main.fleet": "".join(f"pool {name} {{ os = linux, max = {size} }}\n" for name, size in POOLS.items())})
    rows = []
    for jobs in (200_000, 2_000_000):
        write_history(folder / "jobs.json", jobs)
        replay = ["replay", "--history", "jobs.json", "--format", "json"]
        plain, sizing = fleetc(folder, *replay), fleetc(folder, *replay, "--wait", "5m")
        plain.stdout = "ours.json"
        sizes = [f"{name}={size}" for name, size in POOLS.items()]
        peer = Process([sys.executable, HERE / "peer_simpy.py", "jobs.json", *sizes], folder, stdout="theirs.json")
        with_peer = jobs == 200_000
        race(plain, sizing, *([peer] if with_peer else []), seconds=0)
        if with_peer:
            check_same_waits(folder)
        against = [shown(peer.ms), f"{peer.ms / plain.ms:.1f}x"] if with_peer else ["", ""]
        size = (folder / "jobs.json").stat().st_size
        rows.append([f"{jobs:,} ({size / 1e6:,.0f} MB)", shown(plain.ms), *against, shown(sizing.ms), f"{sizing.peak_mb():.0f} MB"])
    print_table("Replaying job history", ["Records", "`replay`", "`json` and SimPy", "Ratio", "`replay --wait`", "Memory"], rows)
