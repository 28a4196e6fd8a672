"""After `init`, `check` finds the typos that are put into the `runs-on` of real workflows."""

import random
import re
import string
from collections import Counter

import pytest
import yaml

from harness import Repository

TYPO_COUNT = 200
TODAY = ("--today", "2026-09-01")
REPOSITORIES = ("workflows/*", "organisation/*/*")
EXPRESSION = re.compile(r"\$\{\{.*?\}\}", re.DOTALL)


def get_entries(node):
    return {key.value: value for key, value in node.value} if isinstance(node, yaml.MappingNode) else {}


def list_scalars(node):
    if isinstance(node, yaml.ScalarNode):
        return [node]
    children = node.value if isinstance(node, yaml.SequenceNode) else get_entries(node).values()
    return [scalar for child in children for scalar in list_scalars(child)]


def list_label_spans(text):
    """Returns the start and end offsets of each label and group in a `runs-on`."""
    jobs = get_entries(get_entries(yaml.compose(text, yaml.BaseLoader))["jobs"])
    spans = set()
    for job in map(get_entries, jobs.values()):
        if "runs-on" in job:
            spans |= {(node.start_mark.index, node.end_mark.index) for node in list_scalars(job["runs-on"])}
    return sorted(spans)


def list_typo_offsets(source):
    """Returns the offsets of the adjacent letters or digits in `source` that are outside its expressions."""
    masked = EXPRESSION.sub(lambda match: " " * len(match[0]), source)
    return [match.start() for match in re.finditer(r"(?=[A-Za-z0-9]{2})", masked)]


def make_typo(source, generator, existing_words):
    """Deletes, inserts, replaces or transposes one character. The result is no label that the repository has."""
    while True:
        offset = generator.choice(list_typo_offsets(source))
        first, second = source[offset : offset + 2]
        letter = generator.choice(string.ascii_lowercase)
        edit = generator.choice([second, first + letter + second, letter + second, second + first])
        typo = source[:offset] + edit + source[offset + 2 :]
        if typo.lower() != source.lower() and typo.strip("\"'").lower() not in existing_words:
            return typo


def list_errors(repo):
    diagnostics = repo.findings("check", "--skip-outputs", *TODAY, severity="error")
    return {(each["file"], each["line"], each["subject"]) for each in diagnostics}


@pytest.mark.parametrize("copied_directory", [".", ".github/workflows"])
def test_every_typo_in_a_static_label_is_an_error(corpus, tmp_path, copied_directory):
    sources = sorted(path for pattern in REPOSITORIES for path in corpus.glob(pattern) if (path / ".github").is_dir())
    repos, texts, candidates = {}, {}, []
    for source in sources:
        repo = repos[source.name] = Repository(tmp_path / source.name)
        repo.copy_tree(source / copied_directory, copied_directory)
        repo.run("init", *TODAY)
        for file in sorted(repo.path.glob(".github/workflows/*.y*ml")):
            path = str(file.relative_to(repo.path))
            text = texts[source.name, path] = repo.read(path)
            spans = [span for span in list_label_spans(text) if list_typo_offsets(text[slice(*span)])]
            candidates += [(source.name, path, *span) for span in spans]
    baseline = {name: list_errors(repo) for name, repo in repos.items()}
    existing_words = {word for text in texts.values() for word in re.findall(r"[\w.-]+", text.lower())}

    generator = random.Random(21)
    typos = []
    # Later offsets are edited first, so the earlier ones stay valid.
    for name, path, start, end in sorted(generator.sample(candidates, TYPO_COUNT), reverse=True):
        text = texts[name, path]
        typo = make_typo(text[start:end], generator, existing_words)
        texts[name, path] = text[:start] + typo + text[end:]
        repos[name].write(path, texts[name, path])
        typos.append((name, path, text.count("\n", 0, start) + 1, typo))

    new_errors = {name: list_errors(repo) - baseline[name] for name, repo in repos.items()}
    counts, missed_static = Counter(), []
    for name, path, line, typo in typos:
        is_static = "${{" not in typo
        is_caught = any(
            (file, error_line) == (path, line) and (not is_static or subject == typo.strip("\"'"))
            for file, error_line, subject in new_errors[name]
        )
        counts["static" if is_static else "dynamic", "caught" if is_caught else "missed"] += 1
        if is_static and not is_caught:
            missed_static.append((name, path, line, typo))
    print(dict(counts))
    assert missed_static == []
    assert counts["static", "caught"] > TYPO_COUNT // 2
