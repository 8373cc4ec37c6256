"""The jobs of wide.yaml, each beside the same work in DuckDB.

usage, for DuckDB: wide.py SQL
"""

import functools
import json
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any


@functools.cache
def book() -> Any:
    import yaml

    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())


def jobs() -> list[str]:
    return [f"{group}/{name}" for group in ["shapes", "files", "steps"] for name in book()[group]]


def filled(text: str, data: Path) -> str:
    """`@name` stands for the path of a file, which is made when it is first named."""
    for name in ["lineitem.csv", "orders.csv", *book()["inputs"]]:
        if f"@{name}" in text:
            text = text.replace(f"@{name}", str(made(name, data)))
    return text


def made(name: str, data: Path) -> Path:
    file, partial = data / name, data / f"partial-{name}"
    if not file.exists():
        recipe = book()["inputs"][name]
        shutil.rmtree(partial, ignore_errors=True)
        sql = f"copy ({filled(recipe['sql'], data)}) to '{partial}' ({recipe.get('options', 'header')})"
        subprocess.run([sys.executable, __file__, sql], check=True)
        if "encoding" not in recipe:
            return partial.rename(file)
        with partial.open(encoding="utf-8", newline="") as source, file.open("w", encoding=recipe["encoding"], newline="") as target:
            shutil.copyfileobj(source, target)
        partial.unlink()
    return file


def compare(job: str, samovar: str, data: Path, runs: int) -> None:
    import race

    group, name = job.split("/")
    work = book()["defaults"].get(group, {}) | book()[group][name]
    work = json.loads(filled(json.dumps(work), data))
    steps = [*work.get("before", []), *work["steps"], *work.get("after", [])]
    tables = "".join(f"create view {table} as from '{file}'; " for table, file in work.get("tables", {}).items())

    def ours(folder: Path) -> tuple[list[str], str]:
        return race.pipeline(samovar, folder, steps, **work.get("controls", {})), str(folder / work["output"])

    def duckdb(folder: Path) -> tuple[list[str], str]:
        output = folder / Path("out").with_suffix(Path(work["output"]).suffix)
        sql = f"{tables}copy ({work['sql']}) to '{output}' ({work.get('options', 'overwrite')})"
        return [sys.executable, __file__, sql], f"{output}/*/*{output.suffix}" if "partition_by" in sql else str(output)

    race.run(job, {"samovar": ours, "duckdb": duckdb}, runs, data.parent)


if __name__ == "__main__":
    import duckdb

    duckdb.sql(f"set enable_progress_bar = false; {sys.argv[1]}")
