"""Times the contract's pipelines beside their peers, and checks that all give the same rows.

The tools take turns, so that a change in the machine's load hits each alike. A time is the median of the whole
process, start-up included; memory is its highest resident size.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import peers
import servers
import tpch

# Polars has no memory limit to set, so it does not take part in `diamond`.
PEERS = {"convert": ["polars", "duckdb"], "report": ["polars", "duckdb"], "diamond": ["duckdb"], "csv-to-hive": ["polars", "duckdb"]}
DATABASES = ["mariadb", "postgresql"]
DATABASE_ROWS = 2_000_000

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


@dataclass
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: list[str]) -> Timing:
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=log, stderr=log).pid, 0)
        seconds = time.perf_counter() - start
        if status != 0:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()}")
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def digest(files: str) -> str:
    return subprocess.run([sys.executable, "-c", DIGEST, files, peers.literal(files)], check=True, stdout=subprocess.PIPE, text=True).stdout


def compare(job: str, samovar: str, data: Path, runs: int, database: str = "") -> None:
    """With the URL of a `database`, the job is named after its server, and is `to-hive`."""
    timings: dict[str, list[Timing]] = {tool: [] for tool in ["samovar", *(["connectorx"] if database else PEERS[job])]}
    digests: dict[str, str] = {}
    for _ in range(runs):
        for tool, measured in timings.items():
            with tempfile.TemporaryDirectory(dir=data.parent) as folder:
                command, output = tpch.command(samovar, "to-hive" if database else job, data, Path(folder), database)
                if tool != "samovar":
                    output = f"{folder}/out{Path(output).suffix}"
                    command = [sys.executable, peers.__file__, tool, job, database or str(data), output]
                os.sync()
                measured.append(measure(command))
                digests[tool] = digests.get(tool) or digest(output)
    if len(set(digests.values())) > 1:
        sys.exit(f"{job}: the tools gave different rows: {digests}")

    ours = statistics.median(timing.seconds for timing in timings["samovar"])
    for tool, measured in timings.items():
        seconds = statistics.median(timing.seconds for timing in measured)
        cpu, peak = statistics.median(timing.cpu_seconds for timing in measured), max(timing.megabytes for timing in measured)
        print(f"| {job} | {tool} | {seconds:.2f} | {cpu:.2f} | {peak:.0f} | {seconds / ours:.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samovar", required=True)
    parser.add_argument("--data", required=True, type=Path, help="where generated data is kept")
    parser.add_argument("--scale", type=float, default=1, help="TPC-H scale factor; 1 is 6 million rows")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("jobs", nargs="*", help=", ".join([*PEERS, *DATABASES]))
    options = parser.parse_args()
    data = tpch.generate(options.data.absolute() / f"scale-{options.scale:g}", options.scale)
    print(f"TPC-H scale factor {options.scale:g}, {os.cpu_count()} cores, median of {options.runs}\n")
    print("| job | tool | seconds | CPU seconds | peak MB | time against Samovar's |\n|---|---|--:|--:|--:|--:|")
    for job in options.jobs or [*PEERS, *DATABASES]:
        if job not in DATABASES:
            compare(job, options.samovar, data, options.runs)
            continue
        with servers.started(job, tls=False) as server:
            server.load_lineitem(data / "lineitem.csv", int(DATABASE_ROWS * options.scale))
            compare(job, options.samovar, data, options.runs, server.url())


if __name__ == "__main__":
    main()
