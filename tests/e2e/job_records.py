"""GitHub's job records, made up for tests. Times are seconds after the start of 2025-04-14."""

import json
from datetime import datetime, timedelta


def at(seconds):
    return f"{(datetime(2025, 4, 14) + timedelta(seconds=seconds)).isoformat()}Z"


def record(id, labels, created=0, run=60, wait=0, repository="acme/app", **fields):
    run_id = fields.get("run_id", 14_000_000_000 + id)
    return {
        "id": id,
        "run_id": run_id,
        "run_url": f"https://api.github.com/repos/{repository}/actions/runs/{run_id}",
        "status": "completed",
        "conclusion": "success",
        "created_at": at(created),
        "started_at": at(created + wait),
        "completed_at": at(created + wait + run),
        "name": "test",
        "steps": [{"name": "Set up job", "conclusion": "skipped", "number": 1, "started_at": None, "labels": [{"id": 1}]}],
        "labels": labels.split(),
        "runner_id": id,
        "runner_name": f"runner-{id}",
        "runner_group_name": "Default",
        **fields,
    }


def page(records):
    return json.dumps({"total_count": len(records), "jobs": records})


def set_up(repo, fleet, records):
    repo.write("main.fleet", fleet)
    repo.write("jobs.json", page(records))


def replayed(repo, *arguments, history="jobs.json", **options):
    """The JSON of `replay`, with its requests under their labels and its pools under their names."""
    result = json.loads(repo.run("replay", "--history", history, "--format", "json", *arguments, **options).stdout)
    result["requests"] = {" ".join(request["labels"]): request for request in result["requests"]}
    result["pools"] = {pool["name"]: pool for pool in result["pools"]}
    return result
