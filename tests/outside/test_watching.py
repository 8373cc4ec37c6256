"""What the designer is told of a run while it goes on, and afterwards."""

import gzip
import json
import re
import subprocess
import time
import urllib.request

import pyarrow as pa
import pytest
from conftest import typed
from pyarrow import orc, parquet

ROWS = 400_000


@pytest.fixture
def call(project):
    process = project.start("serve", "--port", "0", stdout=subprocess.PIPE)
    address, token = re.search(r"(http://\S+)/#token=(\w+)", process.stdout.readline()).groups()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    yield lambda name, **arguments: json.load(direct.open(urllib.request.Request(f"{address}/api/{name}", json.dumps(arguments).encode(), headers), timeout=60))
    process.kill()
    process.wait(60)


def start(call):
    return call("start", subject={"pipeline": call("open", path="p.pipeline.yaml")})


def first_report(call, run, fits=lambda report: report["status"] != "running"):
    deadline = time.time() + 60
    while not fits(report := call("status", run=run)):
        assert report["status"] == "running" and time.time() < deadline, report
        time.sleep(0.02)
    return report


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.parquet", "a.orc"])
def test_progress_follows_the_file(project, call, name):
    numbers = [n * 7919 % 1_000_003 for n in range(ROWS)]
    text, rows = "n\n" + "".join(f"{n}\n" for n in numbers), pa.table({"n": numbers})
    {
        "a.csv": lambda file: file.write_text(text),
        "a.csv.gz": lambda file: file.write_bytes(gzip.compress(text.encode(), 1)),
        "a.parquet": lambda file: parquet.write_table(rows, file, row_group_size=20_000),
        "a.orc": lambda file: orc.write_table(rows, file, stripe_size=64 << 10),
    }[name](project / name)
    project.pipeline({"type": f"{name.split('.')[1]}-input", "path": name}, speed={"rows-per-second": ROWS // 4})
    run = start(call)
    report = first_report(call, run, lambda report: report.get("progress", 0) > 0.4)
    assert abs(report["progress"] - report["steps"][0]["rows_in"] / ROWS) < 0.25
    call("stop", run=run)
    assert "progress" not in first_report(call, run)


def test_the_queue_before_a_slow_step_fills(project, call):
    (project / "a.csv").write_text("n\n" + "1\n" * ROWS)
    slow = {"type": "script", "code": "for (var i = 0; i < 100000; i++) n += i"}
    project.pipeline({"type": "csv-input", "path": "a.csv"}, {"type": "filter", "condition": "n > 0"}, slow)
    run = start(call)
    report = first_report(call, run, lambda report: any(hop.get("queue", 0) > 0.5 for hop in report["hops"]))
    assert [(hop["to"], "queue" in hop) for hop in report["hops"]] == [("s1", False), ("s2", True)]
    call("stop", run=run)


def test_the_first_bad_rows_of_each_step_are_kept(project, call):
    (project / "a.csv").write_text("n\n0\n" + "x\n" * 1500)
    source = {"type": "csv-input", "path": "a.csv", "fields": {"n": "int"}}
    project.pipeline(source, {"type": "formula", "fields": {"m": "1 / n"}}, error_limit={"rows": 2000})
    run = start(call)
    assert first_report(call, run)["status"] == "done"
    assert [(row["line"], row["value"]) for row in call("run_bad_rows", run=run, step="s0")] == [(line, "x") for line in range(3, 1003)]
    assert [row["line"] for row in call("run_bad_rows", run=run, step="s1")] == [2]


def test_the_ledger_has_the_steps_of_each_pipeline_even_a_failed_one(project, call):
    project.pipeline(typed({"n": "int"}, [1], [0]), {"type": "formula", "fields": {"m": "1 / n"}})
    before = time.time() * 1000
    project.samovar("run", project.workflow({"type": "pipeline", "run": "p.pipeline.yaml"}), status=1)
    entry = call("ledger", run=call("history", limit=1)[0]["id"], **{"from": 0})["entries"][-1]
    assert (entry["document"], [step["rows_bad"] for step in entry["steps"]]) == ("p.pipeline.yaml", [0, 1])
    assert before <= entry["started_ms"] <= time.time() * 1000
