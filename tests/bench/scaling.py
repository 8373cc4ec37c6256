"""The contract's pipelines on one core, on 100 rows, and on ten times the input."""

import functools
import itertools
import tempfile
from pathlib import Path

import race
import tpch

JOBS = ["convert", "report", "diamond", "script", "csv-to-hive"]


def on_one_core(entry: race.Entry, folder: Path) -> tuple[list[str], str]:
    command, output = entry(folder)
    return ["taskset", "--cpu-list", "0", *command], output


def cores(samovar: str, data: Path, runs: int) -> None:
    for job in JOBS:
        entry = functools.partial(tpch.command, samovar, job, data)
        race.run(job, {"samovar": entry, "on one core": functools.partial(on_one_core, entry)}, runs, data.parent)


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
        entries: dict[str, race.Entry] = {
            "samovar": functools.partial(tpch.command, samovar, job, data),
            "on ten times the input": functools.partial(tpch.command, samovar, job, large),
        }
        race.run(job, entries, runs, data.parent, unchecked=tuple(entries))
