"""One job, done by several tools. They take turns, so that a change in the machine's load hits each alike.

usage, for the digest of some files: race.py PATTERN
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import peers
import timing

# Given an empty folder: the command, and the pattern of the files that it makes there.
Entry = Callable[[Path], tuple[list[str], str]]

NUMBERS = ["tinyint", "smallint", "integer", "bigint", "hugeint", "double", "decimal"]
# The tools choose other widths for numbers and times. Some keep the padding of char(n), or read an empty cell as NULL.
FORMS = dict.fromkeys(NUMBERS, "{}::decimal(38,6)") | {"varchar": "nullif(rtrim({}), '')", "boolean": "{}"}


def digest(files: str) -> str:
    """In a process of its own: a child inherits its parent's peak memory, so the parent has to stay small."""
    return subprocess.run([sys.executable, __file__, files], check=True, stdout=subprocess.PIPE, text=True).stdout


def pipeline(samovar: str, folder: Path, steps: list[dict[str, Any]], **controls: Any) -> list[str]:
    """A step is named after its type, and reads the one before it, unless it says otherwise."""
    named = [{"name": step["type"].replace("-", "_"), **step} for step in steps]
    linked = [step if step["type"].endswith("-input") else {"from": named[index - 1]["name"], **step} for index, step in enumerate(named)]
    document = folder / "job.pipeline.yaml"
    document.write_text(json.dumps({"version": 1, **controls, "steps": linked}))
    return [samovar, "run", str(document)]


def run(job: str, entries: dict[str, Entry], runs: int, scratch: Path, unchecked: tuple[str, ...] = ()) -> None:
    """All must give the same rows, except the `unchecked`, which do another job."""
    timings: dict[str, list[timing.Timing]] = {tool: [] for tool in entries}
    digests: dict[str, str] = {}
    for turn in range(runs):
        for tool, entry in entries.items():
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                command, output = entry(Path(folder))
                timings[tool].append(timing.measure(command))
                if turn == 0 and tool not in unchecked:
                    digests[tool] = digest(output)
    timing.show(job, timings)
    if len(set(digests.values())) > 1:
        sys.exit(f"{job}: the tools gave different rows: {digests}")


if __name__ == "__main__":
    import duckdb

    duckdb.execute("set enable_progress_bar = false; set timezone = 'UTC'")
    rows = duckdb.sql(f"from read_{Path(sys.argv[1]).suffix[1:]}({peers.literal(sys.argv[1])}, hive_partitioning = false)")
    assert rows is not None
    cells = ", ".join(FORMS.get(kind.id, "{}::timestamp").format(f'"{name}"') for name, kind in zip(rows.columns, rows.types))
    print(rows.columns, rows.aggregate(f"count(*), sum(hash({cells}))").fetchall())
