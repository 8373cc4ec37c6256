"""What an iteration of a loop costs, and whether memory grows with their number."""

import datetime
import json
import tempfile
from pathlib import Path

import timing

COUNTS = [1000, 10_000]


def command(samovar: str, folder: Path, count: int, fails: bool) -> list[str]:
    """Each iteration commits 100 rows as a CSV file, or fails at the last of them."""
    steps = [
        {"name": "rows", "type": "rows", "fields": {"n": "int"}, "rows": [[n] for n in range(99, -1, -1)]},
        *([{"name": "divided", "type": "formula", "from": "rows", "fields": {"q": "1 / n"}}] if fails else []),
        {"name": "file", "type": "csv-output", "from": "divided" if fails else "rows", "path": "out.csv"},
    ]
    span = {"start": "2000-01-01", "end": str(datetime.date(2000, 1, 1) + datetime.timedelta(count)), "step": "1 day"}
    loop = {"name": "each", "type": "loop", "each": {"time-span": span}, "run": "p.pipeline.yaml", "on-failure": "continue"}
    (folder / "p.pipeline.yaml").write_text(json.dumps({"version": 1, "steps": steps}))
    (folder / "w.workflow.yaml").write_text(json.dumps({"version": 1, "actions": [loop]}))
    return [samovar, "run", str(folder / "w.workflow.yaml")]


def measure(samovar: str, parent: Path) -> None:
    for fails in [False, True]:
        for count in COUNTS:
            with tempfile.TemporaryDirectory(dir=parent) as folder:
                measured = timing.measure(command(samovar, Path(folder), count, fails), int(fails))
            timing.show(f"loop of {count}{', failing' * fails}: {1000 * measured.seconds / count:.1f} ms each", {"samovar": [measured]})
