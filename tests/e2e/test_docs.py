"""The manual shows real output, and its links lead somewhere."""

import re

import pytest

from harness import ROOT, UPDATE
from manual import HEADING_OR_FENCE, as_it_runs

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md")), *sorted(ROOT.glob("[es]*/README.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_page_shows_real_output(page, tmp_path):
    text, current = page.read_text(encoding="utf-8"), as_it_runs(page, tmp_path)
    if UPDATE and current != text:
        page.write_text(current, encoding="utf-8")
    assert page.read_text(encoding="utf-8") == current
    prose = HEADING_OR_FENCE.sub("", text)
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (page.parent / target).exists(), target


def test_explain_shows_each_code_being_raised(repo):
    for line in repo.run("explain").stdout.splitlines():
        code = line.split()[0]
        assert re.search(rf"(error|warning|note)\[{code}\]", repo.run("explain", code).stdout), code
