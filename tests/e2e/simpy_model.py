"""The rules of a replay, written runner by runner with SimPy. It shares no code with fleetc."""

import math
from dataclasses import dataclass
from fractions import Fraction

import simpy


@dataclass
class Runner:
    pool: str
    labels: set
    slice: Fraction = Fraction(0)  # Of a machine within the quota.
    busy: bool = False


def simulate(runners, jobs, hosts=0):
    """Each job is (id, labels, created, run). Returns the wait and the pool of each id that starts."""
    env = simpy.Environment()
    news = simpy.Store(env)
    waiting, started = [], {}
    # Jobs are handed out a moment late, when everything else that happens in that second has happened.
    moment = 0.5

    def arrive(job):
        yield env.timeout(job[2])
        waiting.append(job)
        yield news.put(None)

    def work(runner, seconds):
        yield env.timeout(seconds - moment)
        runner.busy = False
        yield news.put(None)

    def takes(runner, labels):
        if runner.busy or not labels <= runner.labels:
            return False
        return math.ceil(runner.slice + sum(other.slice for other in runners if other.busy)) <= hosts

    def hand_out():
        while True:
            yield news.get()
            yield env.timeout(moment)
            news.items.clear()
            for job in sorted(waiting, key=lambda job: (job[2], job[0])):
                id, labels, created, run = job
                if runner := next((runner for runner in runners if takes(runner, labels)), None):
                    waiting.remove(job)
                    runner.busy = True
                    started[id] = (env.now - moment - created, runner.pool)
                    env.process(work(runner, run))

    for job in jobs:
        env.process(arrive(job))
    env.process(hand_out())
    env.run()
    return started
