"""The pipelines of tests/contract, beside the libraries of peers.py, Duckle, and Apache Hop if `HOP_HOME` names it."""

import functools
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import peers
import race
import tpch

HERE = Path(__file__).parent

# Polars has no memory limit to set, so it does not take part in `diamond`. For `script`, DuckDB gives the rows in SQL.
LIBRARIES = {"convert": ["polars", "duckdb"], "report": ["polars", "duckdb"], "diamond": ["duckdb"], "script": ["duckdb"], "csv-to-hive": ["polars", "duckdb"]}


@dataclass
class Tools:
    samovar: str
    # The Pythons with the packages of scanners.txt, and of duckle/requirements.txt.
    scanners: str
    duckle: str


def output(job: str, folder: Path) -> str:
    return str(folder / ("out.csv" if job in ["report", "script"] else "out.parquet"))


def library(python: str, tool: str, job: str, source: str, folder: Path) -> tuple[list[str], str]:
    return [python, peers.__file__, tool, job, source, output(job, folder)], output(job, folder)


def parameters(job: str, data: Path, folder: Path) -> list[str]:
    items = data / "lineitem.csv"
    return [f"input={items}", f"items={items}", f"orders={data / 'orders.csv'}", f"output={output(job, folder)}"]


def duckle(python: str, job: str, data: Path, folder: Path) -> tuple[list[str], str]:
    """Its native programs, so that Python's start-up is not counted. Left to itself it would read the input anew for each step."""
    (site,) = Path(python).parents[1].glob("lib/python*/site-packages")
    options = ["--pipeline", HERE / f"duckle/{job}.json", "--workspace", folder, "--duckdb", site / "duckdb_cli/duckdb"]
    return ["env", "materialize=memory", *parameters(job, data, folder), str(site / "duckle/duckle-runner"), *map(str, options)], output(job, folder)


def hop(copies: int, job: str, data: Path, folder: Path) -> tuple[list[str], str]:
    settings = ["HOP_OPTIONS=-Xmx2g", f"HOP_METADATA_FOLDER={HERE / 'hop/metadata'}", f"HOP_CONFIG_FOLDER={folder}", f"HOP_AUDIT_FOLDER={folder}"]
    options = ["-r", "local", "-f", str(HERE / f"hop/{job}.hpl"), "-p", ",".join([*parameters(job, data, folder), f"copies={copies}"])]
    return ["env", *settings, f"{os.environ['HOP_HOME']}/hop-run.sh", *options], output(job, folder)


def compare(job: str, tools: Tools, data: Path, runs: int) -> None:
    entries: dict[str, race.Entry] = {"samovar": functools.partial(tpch.command, tools.samovar, job, data)}
    entries |= {tool: functools.partial(library, sys.executable, tool, job, str(data)) for tool in LIBRARIES[job]}
    if (HERE / f"duckle/{job}.json").exists():
        entries["duckle"] = functools.partial(duckle, tools.duckle, job, data)
    if (HERE / f"hop/{job}.hpl").exists() and "HOP_HOME" in os.environ:
        entries |= {f"hop, copies: {copies}": functools.partial(hop, copies, job, data) for copies in [1, 2]}
    # Where Hop is missing, its time on `script` is known as a multiple of this one.
    yardstick: dict[str, race.Entry] = {"polars, on convert": functools.partial(library, sys.executable, "polars", "convert", str(data))}
    race.run(job, entries | (yardstick if job == "script" else {}), runs, data.parent, unchecked=tuple(yardstick))


def compare_reads(job: str, tools: Tools, data: Path, runs: int, url: str) -> None:
    entries: dict[str, race.Entry] = {
        "samovar": lambda folder: tpch.command(tools.samovar, "to-hive", data, folder, url),
        "connectorx": functools.partial(library, sys.executable, "connectorx", job, url),
        "duckdb-scanner": functools.partial(library, tools.scanners, "duckdb-scanner", job, url),
    }
    race.run(job, entries, runs, data.parent)
