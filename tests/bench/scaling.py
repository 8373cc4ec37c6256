"""The contract's pipelines on one core, on 100 rows, and on ten times the input. DuckDB shows what the machine allows."""

import functools
import itertools
import sys
import tempfile
from pathlib import Path

import contract
import race
import tpch

JOBS = ["convert", "report", "diamond", "script", "csv-to-hive"]


def on_one_core(entry: race.Entry, folder: Path) -> tuple[list[str], str]:
    command, output = entry(folder)
    return ["taskset", "--cpu-list", "0", *command], output


def peer(job: str, data: Path) -> dict[str, race.Entry]:
    """Only for the jobs that sort or join. The others do the same work for each row, however many there are."""
    return {"duckdb": functools.partial(contract.library, sys.executable, "duckdb", job, str(data))} if job in ["report", "diamond"] else {}


def cores(samovar: str, data: Path, runs: int) -> None:
    for job in JOBS:
        entry = functools.partial(tpch.command, samovar, job, data)
        entries: dict[str, race.Entry] = {"samovar": entry} | peer(job, data)
        entries |= {f"{tool}, on one core": functools.partial(on_one_core, entry) for tool, entry in entries.items()}
        race.run(job, entries, runs, data.parent)


def small(samovar: str, data: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory(dir=data.parent) as folder:
        for name in ["lineitem.csv", "orders.csv"]:
            with (data / name).open() as whole:
                Path(folder, name).write_text("".join(itertools.islice(whole, 101)))
        for job in JOBS:
            race.run(f"{job}, 100 rows", {"samovar": functools.partial(tpch.command, samovar, job, Path(folder))}, runs, data.parent)


def tenfold(samovar: str, data: Path, runs: int, scale: float) -> None:
    large = tpch.generate(data.with_name(f"{data.name}-tenfold"), 10 * scale)
    for job in JOBS:
        entries: dict[str, race.Entry] = {}
        for folder, size in [(data, ""), (large, ", on ten times the input")]:
            entries[f"samovar{size}"] = functools.partial(tpch.command, samovar, job, folder)
            # At this size DuckDB runs out of the memory that `diamond` allows.
            entries |= {tool + size: entry for tool, entry in peer(job, folder).items() if job != "diamond"}
        race.run(job, entries, runs, data.parent, unchecked=tuple(entries))
