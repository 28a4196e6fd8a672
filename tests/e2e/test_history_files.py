"""Which job records count, and the forms in which a history may be saved."""

import gzip
import json
import os
import pty
import subprocess
import time

import pytest

from harness import FLEETC
from job_records import at, page, record, replayed, set_up

FLEET = "pool gpu { os = linux, max = 1 }\n"
JOBS = [record(n, "self-hosted gpu", created=10 * n, run=100, wait=n) for n in range(1, 5)]
NO_RUNNER = {"runner_id": None, "runner_name": None, "runner_group_name": None}
PAGES = [{"total_count": 99, "jobs": JOBS[:2]}, {"jobs": JOBS[2:], "total_count": 0}]

FORMS = {
    "pages": "".join(map(json.dumps, PAGES)),
    "slurped": json.dumps(PAGES),
    "slurped for each run": "\n".join(json.dumps([each]) for each in PAGES),
    "lines": "".join(json.dumps(job) + "\n\n" for job in reversed(JOBS)),
    "a list of jobs": json.dumps(JOBS, sort_keys=True),
    "webhooks": "".join(json.dumps({"action": "completed", "workflow_job": job, "sender": {"id": "x"}}) for job in JOBS),
    "joined on Windows": "".join("\ufeff" + json.dumps(each, indent=2).replace("\n", "\r\n") for each in PAGES),
    "offsets": page(JOBS).replace("T00:00", "T05:30").replace("T00:01", "T05:31").replace("T00:02", "T05:32").replace("Z", ".000+05:30"),
    "blanks in times": page(JOBS).replace("14T", "14 "),
    "escapes": page(JOBS).replace("gpu", "g\\u0070u").replace("labels", "l\\u0061bels"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_replay(form, repo):
    set_up(repo, FLEET, JOBS)
    expected = replayed(repo)
    assert expected["requests"]["self-hosted gpu"]["wait_seconds"] == {"p50": 90, "p95": 270, "max": 270}
    assert expected["requests"]["self-hosted gpu"]["observed_wait_seconds"] == {"p50": 2, "p95": 4, "max": 4}
    assert replayed(repo, history="-", input=FORMS[form]) == expected


def test_several_files_are_one_history(repo):
    set_up(repo, FLEET, JOBS[:3])
    repo.write("more.json", page(JOBS[2:]))
    result = replayed(repo, "--history", "more.json")
    assert (result["requests"]["self-hosted gpu"]["jobs"], result["left_out"]["repeated"]) == (4, 1)


def test_records_that_are_no_jobs_are_counted_and_left_out(repo):
    ran = record(1, "gpu", wait=30)
    records = [
        {**ran, "status": "queued", "conclusion": None, "started_at": at(0), "completed_at": None, **NO_RUNNER},
        ran,
        record(2, "gpu", conclusion="cancelled", created=500),
        record(3, "gpu", run=0, conclusion="skipped", **NO_RUNNER),
        record(4, "", **NO_RUNNER),
        record(5, "gpu", conclusion=None, completed_at=None, **NO_RUNNER),
        record(6, "gpu", run=7200, conclusion="cancelled", runner_id=0, runner_name=""),
        record(7, "gpu", conclusion=None, completed_at=None),
        {**ran, "id": 8, "created_at": at(9000)},
        {**ran, "id": 9},
    ]
    for order in (records, records[::-1]):
        set_up(repo, FLEET, order)
        result = replayed(repo)
        assert result["left_out"] == {"skipped": 1, "reports": 1, "never_started": 2, "unfinished": 1, "copied": 2, "repeated": 1}
        assert (result["requests"]["gpu"]["jobs"], result["requests"]["gpu"]["observed_wait_seconds"]["max"]) == (2, 30)
    text = repo.run("replay", "--history", "jobs.json").stdout
    assert "1 skipped, 1 from test reporters, 2 never started, 1 unfinished, 2 copied by a re-run and 1 repeated" in text
    assert "A job that never started waited 2h." in text


def test_a_record_without_created_at_arrives_when_it_started(repo):
    set_up(repo, FLEET, [record(n, "gpu", created_at=None) for n in (1, 2)])
    request = replayed(repo)["requests"]["gpu"]
    assert (request["wait_seconds"]["max"], request["observed_wait_seconds"]) == (60, None)


def test_label_sets_ignore_case_order_and_the_id_of_the_run(repo):
    per_run = [record(n, f"runs-on={run}/runner=big", run_id=run) for n, run in ((3, 14468030535), (4, 14468030536), (5, 7))]
    lasting = record(6, "rtx-4090", run_id=4090)
    set_up(repo, FLEET + "external \"runs-on=*/*\"\n", [record(1, "GPU self-hosted"), record(2, "self-hosted gpu"), *per_run, lasting])
    jobs = {labels: (request["jobs"], request["served_by"]) for labels, request in replayed(repo)["requests"].items()}
    assert jobs == {"self-hosted gpu": (2, "fleet"), "runs-on=*/runner=big": (3, "external"), "rtx-4090": (1, "nobody")}


@pytest.mark.parametrize(
    "text, place, cause",
    [
        ("", "1:1", "empty"),
        (page(JOBS) + "\n" + page(JOBS)[:50], "2:51", "cut off"),
        (page(JOBS)[:18] + "\n" + page(JOBS), "2:1", "not valid JSON"),
        ("\n\njobs: []", "3:1", "not valid JSON"),
        ('{"total_count": 1, "runners": [{"id": 1}]}\n', "1:", "has no `id`, so it is no job"),
        ('{"jobs": [\n{"databaseId": 1, "name": "x"}]}', "2:", "actions/runs/ID/jobs"),
        (page(JOBS) + '\n{"message": "Not Found", "status": "404"}', "2:", "GitHub answered `Not Found`"),
        ("[1]", "1:", "neither a job nor a page"),
        ('{"jobs": null}', "1:", "`jobs` must be a list of jobs"),
        (json.dumps(record(1, "a", created_at="2025-02-30T00:00:00Z")), "1:", "`created_at` must be a time"),
        (json.dumps({**JOBS[0], "labels": [{"name": "gpu"}]}), "1:", "`labels` must be a list of text"),
        (json.dumps({**JOBS[0], "id": 1.5}), "1:", "`id` must be a whole number"),
        ("[" * 100_000, "1:", "too deep"),
        (page(JOBS).encode("utf-16"), "1:1", "UTF-16"),
        (gzip.compress(b"{}", mtime=0), "1:1", "compressed"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_bad_file_is_refused_with_its_place(text, place, cause, repo):
    set_up(repo, FLEET, JOBS)
    repo.write("bad.json", text)
    result = repo.run("replay", "--history", "jobs.json", "--history", "bad.json", expect=2)
    assert f"bad.json:{place}" in result.stderr and cause in result.stderr and result.stdout == ""


def test_a_history_has_a_limit_of_its_own(repo):
    set_up(repo, FLEET, JOBS)
    repo.write("large.json", " " * (65 << 20) + page(JOBS))
    assert replayed(repo, history="large.json") == replayed(repo)
    os.truncate(repo.path / "large.json", 257 << 30)
    assert "error[limit]: large.json is larger than" in repo.run("replay", "--history", "large.json", expect=1).stderr
    os.remove(repo.path / "large.json")


def test_progress_is_shown_on_a_terminal(repo):
    set_up(repo, FLEET, JOBS)
    terminal, its_other_end = pty.openpty()
    os.set_blocking(terminal, False)
    command = [FLEETC, "replay", "--history", "-"]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": its_other_end}
    with subprocess.Popen(command, cwd=repo.path, env={**os.environ, "TERM": "xterm"}, **streams) as process:
        shown = None
        with open(terminal, "rb", buffering=0) as screen:
            for _ in range(600):
                process.stdin.write(page(JOBS).encode() + b" " * 300_000)
                time.sleep(0.05)
                if shown := screen.read():
                    break
            process.stdin.close()
            assert process.wait() == 0
    os.close(its_other_end)
    assert b"job records read" in shown


def test_real_records(corpus, repo):
    files = sorted((corpus / "provisioners" / "jobs").rglob("workflow_jobs.json"))
    repo.write("main.fleet", FLEET)
    result = replayed(repo, history="-", input="".join(file.read_text() for file in files))
    assert sum(request["jobs"] for request in result["requests"].values()) == 17
    assert {kind: count for kind, count in result["left_out"].items() if count} == {"skipped": 2, "repeated": 1}
