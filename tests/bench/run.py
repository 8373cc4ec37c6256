"""Times the contract's pipelines beside their peers, and checks that all give the same rows.

The tools take turns, so that a change in the machine's load hits each alike.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import documents
import imported
import loads
import loops
import peers
import servers
import spatial
import timing
import to_hbase
import to_hudi
import to_orc
import tpch

# Polars has no memory limit to set, so it does not take part in `diamond`. For `script`, DuckDB gives the rows in SQL.
PEERS = {"convert": ["polars", "duckdb"], "report": ["polars", "duckdb"], "diamond": ["duckdb"], "script": ["duckdb"], "csv-to-hive": ["polars", "duckdb"]}
DATABASES = ["from-mariadb", "from-postgresql", "to-mariadb", "to-postgresql"]
DATABASE_ROWS = 2_000_000

# These time themselves.
OWN = {"csv-to-orc": to_orc.compare, "hudi": to_hudi.compare_loads, "hbase": to_hbase.compare, "spatial": spatial.compare}
DIGESTED = {"documents": documents.compare, "imported": imported.compare}
JOBS = [*PEERS, *OWN, "kafka-to-hudi", *DIGESTED, *DATABASES, "loop"]

# In a process of its own: a child inherits its parent's peak memory, so this one has to stay small.
DIGEST = """
import duckdb, sys
rows = duckdb.sql(f"from read_{'csv' if sys.argv[1].endswith('.csv') else 'parquet'}({sys.argv[2]}, hive_partitioning = false)")
# The tools choose other widths for numbers and dates, and some keep the padding of char(n).
forms = dict.fromkeys(['integer', 'bigint', 'double', 'decimal'], '"{}"::decimal(38,6)') | {'varchar': 'rtrim("{}")'}
cell = lambda name, kind: forms.get(kind.id, '"{}"::date').format(name)
cells = ', '.join(cell(name, kind) for name, kind in zip(rows.columns, rows.types))
print(rows.columns, rows.aggregate(f"count(*), sum(hash({cells}))").fetchall())
"""


def digest(files: str) -> str:
    return subprocess.run([sys.executable, "-c", DIGEST, files, peers.literal(files)], check=True, stdout=subprocess.PIPE, text=True).stdout


def compare(job: str, samovar: str, data: Path, runs: int, database: str = "", scanners: str = "") -> None:
    """With the URL of a `database`, the pipeline is `to-hive`."""
    timings: dict[str, list[timing.Timing]] = {tool: [] for tool in ["samovar", *(["connectorx", "duckdb-scanner"] if database else PEERS[job])]}
    digests: dict[str, str] = {}
    converting = []
    for _ in range(runs):
        if job == "script":
            with tempfile.TemporaryDirectory(dir=data.parent) as folder:
                converting.append(timing.measure([sys.executable, peers.__file__, "polars", "convert", str(data), f"{folder}/out.parquet"]))
        for tool, measured in timings.items():
            with tempfile.TemporaryDirectory(dir=data.parent) as folder:
                command, output = tpch.command(samovar, "to-hive" if database else job, data, Path(folder), database)
                if tool != "samovar":
                    output = f"{folder}/out{Path(output).suffix}"
                    command = [scanners if tool == "duckdb-scanner" else sys.executable, peers.__file__, tool, job, database or str(data), output]
                measured.append(timing.measure(command))
                digests[tool] = digests.get(tool) or digest(output)
    if len(set(digests.values())) > 1:
        sys.exit(f"{job}: the tools gave different rows: {digests}")

    timing.show(job, timings | ({"polars, on convert": converting} if converting else {}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samovar", required=True)
    parser.add_argument("--scanners", required=True, help="a Python with the packages of scanners.txt")
    parser.add_argument("--data", required=True, type=Path, help="where generated data is kept")
    parser.add_argument("--scale", type=float, default=1, help="TPC-H scale factor; 1 is 6 million rows")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("jobs", nargs="*", help=", ".join(JOBS))
    options = parser.parse_args()
    sys.path.append(str(Path(__file__).parents[1]))
    data = tpch.generate(options.data.absolute() / f"scale-{options.scale:g}", options.scale)
    print(f"TPC-H scale factor {options.scale:g}, {os.cpu_count()} cores, median of {options.runs}\n")
    print(timing.HEADING)
    for job in options.jobs or JOBS:
        if job == "loop":
            loops.measure(options.samovar, data.parent)
            continue
        if job in OWN:
            OWN[job](options.samovar, data, options.runs)
            continue
        if job in DIGESTED:
            DIGESTED[job](options.samovar, data, options.runs, digest)
            continue
        if job == "kafka-to-hudi":
            to_hudi.compare_stream(options.samovar, data, options.runs, options.scale)
            continue
        if job not in DATABASES:
            compare(job, options.samovar, data, options.runs)
            continue
        (direction, kind), rows = job.split("-"), int(DATABASE_ROWS * options.scale)
        with servers.started(kind, tls=False) as server:
            if direction == "to":
                timing.show(job, loads.compare(server, options.samovar, data / "lineitem.csv", rows, options.runs))
            else:
                server.load_lineitem(data / "lineitem.csv", rows)
                compare(job, options.samovar, data, options.runs, server.url(), options.scanners)


if __name__ == "__main__":
    main()
