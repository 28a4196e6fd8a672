"""Runs the workflow audit on workflows given as text."""

import json
from textwrap import dedent, indent

AUDIT = "audit workflows\n"


def workflow(job="", on="push", **jobs):
    """A workflow whose job `test` has these fields; further jobs go by name."""
    jobs = {**jobs, "test": job} if job else jobs
    bodies = "".join(f"  {name}:\n{indent(dedent(body).strip(), '    ')}\n" for name, body in jobs.items())
    return f"on:\n{indent(dedent(on).strip(), '  ')}\njobs:\n{bodies}"


class Audit:
    """With the default fleet no custom label exists, so `unknown` is every custom label that can be asked for."""

    def __init__(self, repo, ci=None, fleet="", **files):
        self.repo = repo
        repo.write("main.fleet", AUDIT + dedent(fleet))
        for name, text in ({"ci": ci, **files} if ci else files).items():
            repo.write(f".github/workflows/{name}.yml", text)
        self.findings = repo.findings("check")

    def of(self, code):
        return [finding for finding in self.findings if finding["code"] == code]

    def subjects(self, code):
        return sorted({finding["subject"] for finding in self.of(code)})

    @property
    def unknown(self):
        return self.subjects("label-unknown")

    @property
    def faults(self):
        """The errors and warnings other than unknown labels."""
        others = [d for d in self.findings if d["severity"] != "note" and d["code"] != "label-unknown"]
        return [f"{d['severity']} {d['code']}" for d in others]

    def text_at(self, place):
        """The rest of the line from where a finding or a note points."""
        return self.repo.read(place["file"]).lstrip("\ufeff").splitlines()[place["line"] - 1][place["column"] - 1 :]


def coverage(repo):
    """The number of jobs that are not unchecked, and of all jobs."""
    counts = json.loads(repo.run("check", "--format", "json", expect=None).stdout)["coverage"]
    return counts["jobs"] - counts["unchecked"], counts["jobs"]
