"""What one would write without fleetc: read pages of job records with `json`, and queue the jobs with SimPy.

Usage: peer_simpy.py FILE LABEL=RUNNERS...  It prints each label's median, 95th-percentile and longest wait.
"""

import json
import math
import sys
from collections.abc import Iterator
from datetime import datetime

import simpy

Job = tuple[float, int, float, str]


def seconds(text: str) -> float:
    return datetime.fromisoformat(text).timestamp()


def read_jobs(path: str) -> list[Job]:
    with open(path, "rb") as file:
        return sorted(
            (seconds(job["created_at"]), job["id"], seconds(job["completed_at"]) - seconds(job["started_at"]), job["labels"][-1])
            for line in file
            for job in json.loads(line)["jobs"]
            if job["runner_name"]
        )


def main() -> None:
    jobs = read_jobs(sys.argv[1])
    env = simpy.Environment(jobs[0][0])
    pools = {label: simpy.Resource(env, int(size)) for label, size in (argument.split("=") for argument in sys.argv[2:])}
    waits: dict[str, list[float]] = {label: [] for label in pools}

    def run(created: float, run_time: float, label: str) -> Iterator[simpy.Event]:
        with pools[label].request() as runner:
            yield runner
            waits[label].append(env.now - created)
            yield env.timeout(run_time)

    def arrivals() -> Iterator[simpy.Event]:
        for created, _, run_time, label in jobs:
            yield env.timeout(created - env.now)
            env.process(run(created, run_time, label))

    env.process(arrivals())
    env.run()
    ranked = {label: sorted(each) for label, each in waits.items()}
    print(json.dumps({label: [each[math.ceil(len(each) * p / 100) - 1] for p in (50, 95, 100)] for label, each in ranked.items()}))


if __name__ == "__main__":
    main()
