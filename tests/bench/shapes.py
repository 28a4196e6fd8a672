"""Fleets that are extreme in one way. Each function gives the files for a size `n`."""

from collections.abc import Callable
from dataclasses import dataclass

from fleets import EMITS

GPU = "machine = aws.p5.48xlarge"


def each(n: int, line: Callable[[int], str]) -> str:
    return "".join(line(i) + "\n" for i in range(n))


def big_pool(n: int) -> str:
    return f"pool big {{ {GPU}, nodes = big_[0-{n - 1}], labels = [big, cluster:big] }}\n"


def tiny_pools(n: int) -> str:
    return each(n, lambda i: f"pool p{i}-x {{ {GPU}, nodes = p{i}_0 }}")


@dataclass(frozen=True)
class Shape:
    name: str
    size: int
    text: Callable[[int], str]
    more_files: Callable[[int], dict[str, str]] = lambda _: {}
    has_errors: bool = False

    def files(self, n: int) -> dict[str, str]:
        return {"main.fleet": self.text(n) + EMITS, **self.more_files(n)}


SHAPES = [
    Shape("tiny pools", 5000, tiny_pools),
    Shape(
        "master configs on as many pools",
        1000,
        lambda n: each(n, lambda i: f"pool p{i} {{ {GPU}, nodes = p{i}_0, labels = [gpu], hosts = {i + 2} }}") + "audit inferencemax { configs = master.yaml }\n",
        lambda n: {"master.yaml": each(n, lambda i: f"c{i}: {{runner: gpu, seq-len-configs: [{{search-space: [{{tp: 8}}, {{worker: {{tp: 16}}}}]}}]}}")},
    ),
    Shape("nodes in one pool", 100_000, big_pool),
    Shape("nodes written one by one", 10_000, lambda n: "pool p { nodes = [\n" + each(n, lambda i: f"n{i}.dc1") + "] }\n"),
    Shape("drains", 2000, lambda n: big_pool(10 * n) + each(n, lambda i: f'drain big_{10 * i} {{ reason = "r{i}" }}')),
    Shape("node notes", 2000, lambda n: big_pool(10 * n) + each(n, lambda i: f"node big_{10 * i} {{ host = h{i} }}")),
    Shape(
        "overlapping labels",
        2000,
        lambda n: big_pool(5 * n + 9) + each(n, lambda i: f"label l{i} {{ nodes = big_[{5 * i}-{5 * i + 9}], within = big }}"),
    ),
    Shape("labels on one pool", 2000, lambda n: "pool p { nodes = n_0, labels = [\n" + each(n, lambda i: f"l{i}") + "] }\n"),
    Shape(
        "patterns",
        2000,
        lambda n: tiny_pools(n) + each(n, lambda i: f"label l{i} {{ pools = [p{i}-*, *p{i}-x] }}\nquota q{i} {{ pools = p{i}-?, hosts = 1 }}"),
    ),
    Shape("patterns open at both ends", 300, lambda n: tiny_pools(n) + each(n, lambda i: f"label l{i} {{ pools = *p{i}-* }}")),
    Shape("imported files", 500, lambda n: "import pools/*.fleet\n", lambda n: {f"pools/{i}.fleet": f"pool p{i} {{ {GPU}, nodes = p{i}_[0-9] }}\n" for i in range(n)}),
    Shape("library-wide patterns", 2, lambda n: each(n, lambda i: f"emit torchx {{ path = r{i}.py, machines = [aws.m*, aws.c*, aws.r*, azure.*_D*] }}")),
    Shape("externals and jobs", 2000, lambda n: each(n, lambda i: f"external v{i}-*\njob j{i} {{ runs-on = v{i}-large }}")),
    Shape(
        "waived findings",
        2000,
        lambda n: tiny_pools(n) + each(n, lambda i: f"job j{i} {{ runs-on = p{i}-x, parallel = 2 }}\nallow job-short {{ subjects = j{i}, reason = r }}"),
    ),
    Shape(
        "jobs in a chain, `survive = pool`",
        200,
        lambda n: each(n + 1, lambda i: f"pool p{i} {{ max = 4, labels = [l{i}, l{i + 1}] }}")
        + each(n, lambda i: f"job j{i} {{ runs-on = l{i + 1}, parallel = 4 }}")
        + "peak all { jobs = *, survive = pool }\n",
    ),
    Shape(
        "peaks, each with `survive = pool`",
        1000,
        lambda n: each(n, lambda i: f"pool p{i} {{ max = 2, labels = x }}\njob j{i} {{ runs-on = x, parallel = 2 }}")
        + each(n, lambda i: f"peak k{i} {{ jobs = [j{i}, j{(i + 1) % n}], survive = pool }}"),
    ),
    Shape(
        "sites with a quota, `survive = site`",
        1000,
        lambda n: each(n, lambda i: f"site s{i}\nquota q{i} {{ site = s{i}, hosts = 2, overcommit = true }}")
        + each(2 * n, lambda i: f"pool p{i} {{ site = s{i // 2}, labels = x }}")
        + f"job all {{ runs-on = x, parallel = {2 * n - 2}, survive = site }}\n",
    ),
    Shape(
        "pools that share quotas",
        500,
        lambda n: each(n, lambda i: f"pool p{i // 2}-{i % 2} {{ {GPU}, slice = 1/{1 + 7 * (i % 2)} }}\njob j{i} {{ runs-on = p{i // 2}-{i % 2}, parallel = 3 }}")
        + each(n // 2, lambda i: f"quota q{i} {{ pools = p{i}-*, hosts = 4, overcommit = true }}")
        + "peak all { jobs = * }\n",
    ),
    Shape("misspelt machines", 1000, lambda n: each(n, lambda i: f"pool p{i} {{ machine = aws.m5.{i}xlrge }}"), has_errors=True),
    Shape("misspelt labels", 1000, lambda n: tiny_pools(n) + each(n, lambda i: f"job j{i} {{ runs-on = p{i}-y }}"), has_errors=True),
    Shape("syntax errors", 2000, lambda n: each(n, lambda i: f"pool p{i} {{ os: linux }}"), has_errors=True),
]
