"""Whether the memory and the open files of `samovar serve` grow with the runs that it has fired. It reads Linux's /proc."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

RUNS, SCHEDULES, SHOWN_EVERY = 10_000, 50, 2000


def write_project(folder: Path) -> None:
    """Each schedule fires every second. Half run a workflow, and a fifth divide by zero."""
    steps = [
        {"name": "rows", "type": "rows", "fields": {"n": "int"}, "rows": [[n] for n in range(100)]},
        {"name": "divided", "type": "formula", "from": "rows", "fields": {"q": "n / (${which} % 5)"}},
        {"name": "sorted", "type": "sort", "from": "divided", "by": "q desc"},
        {"name": "table", "type": "hive-output", "from": "sorted", "table": "t${which}", "create": {}, "load": "overwrite"},
    ]
    actions = [{"name": "load", "type": "pipeline", "run": "p.pipeline.yaml"}]
    documents = ["p.pipeline.yaml", "w.workflow.yaml"]
    schedules = {f"s{n}": {"run": documents[n % 2], "cron": "* * * * * ?", "parameters": {"which": str(n)}} for n in range(SCHEDULES)}
    (folder / "p.pipeline.yaml").write_text(json.dumps({"version": 1, "steps": steps}))
    (folder / "w.workflow.yaml").write_text(json.dumps({"version": 1, "parameters": {"which": {}}, "actions": actions}))
    (folder / "samovar.yaml").write_text(json.dumps({"schedules": schedules}))


def measure(samovar: str, parent: Path) -> None:
    with tempfile.TemporaryDirectory(dir=parent) as name:
        folder = Path(name)
        write_project(folder)
        ended: dict[str, str] = {}
        with subprocess.Popen([samovar, "serve", "--port", "0"], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
            try:
                for mark in range(SHOWN_EVERY, RUNS + 1, SHOWN_EVERY):
                    samples = []
                    while len(ended) < mark:
                        assert server.poll() is None
                        time.sleep(0.37)
                        for run in (folder / ".samovar/history").glob("*"):
                            status = None if run.name in ended else status_of(run)
                            ended.update({run.name: status} if status in ("done", "failed") else {})
                        samples.append(held(server.pid))
                    megabytes, files, threads = (f"{min(column)} to {max(column)}" for column in zip(*samples))
                    failed = sum(status == "failed" for status in ended.values())
                    print(f"soak: up to {len(ended)} runs, {failed} failed: {megabytes} MB, {files} open files, {threads} threads", flush=True)
            finally:
                server.terminate()


def status_of(run: Path) -> str | None:
    try:
        return str(json.loads((run / "run.json").read_text())["status"])
    except FileNotFoundError:
        return None


def held(pid: int) -> tuple[int, int, int]:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") >> 20, len(os.listdir(f"/proc/{pid}/fd")), len(os.listdir(f"/proc/{pid}/task"))
