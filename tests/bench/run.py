"""Times jobs beside their peers, and checks that all give the same rows."""

import argparse
import functools
import os
import sys
from collections.abc import Callable
from pathlib import Path

import contract
import documents
import imported
import loads
import loops
import scaling
import servers
import soak
import spatial
import timing
import to_hbase
import to_hudi
import to_orc
import tpch
import wide

DATABASE_ROWS = 2_000_000


def with_database(job: str, tools: contract.Tools, data: Path, runs: int, scale: float) -> None:
    (direction, kind), rows = job.split("-"), int(DATABASE_ROWS * scale)
    with servers.started(kind, tls=False) as server:
        if direction == "to":
            timing.show(job, loads.compare(server, tools.samovar, data / "lineitem.csv", rows, runs))
        else:
            server.load_lineitem(data / "lineitem.csv", rows)
            contract.compare_reads(job, tools, data, runs, server.url())


def jobs(tools: contract.Tools, data: Path, runs: int, scale: float) -> dict[str, Callable[[], None]]:
    call, ours = functools.partial, (tools.samovar, data, runs)
    return {
        **{job: call(contract.compare, job, tools, data, runs) for job in contract.LIBRARIES},
        "csv-to-orc": call(to_orc.compare, *ours),
        **{job: call(with_database, job, tools, data, runs, scale) for job in ["from-mariadb", "from-postgresql", "to-mariadb", "to-postgresql"]},
        "hudi": call(to_hudi.compare_loads, *ours),
        "kafka-to-hudi": call(to_hudi.compare_stream, *ours, scale),
        "hbase": call(to_hbase.compare, *ours),
        "spatial": call(spatial.compare, *ours),
        "documents": call(documents.compare, *ours),
        "imported": call(imported.compare, *ours),
        **{job: call(wide.compare, job, *ours) for job in wide.jobs()},
        "scaling/small": call(scaling.small, *ours),
        "scaling/cores": call(scaling.cores, *ours),
        "scaling/tenfold": call(scaling.tenfold, *ours, scale),
        "loop": call(loops.measure, tools.samovar, data.parent),
        "soak": call(soak.measure, tools.samovar, data.parent),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samovar", required=True)
    parser.add_argument("--scanners", required=True, help="a Python with the packages of scanners.txt")
    parser.add_argument("--duckle", required=True, help="a Python with the packages of duckle/requirements.txt")
    parser.add_argument("--data", required=True, type=Path, help="where generated data is kept")
    parser.add_argument("--scale", type=float, default=1, help="TPC-H scale factor; 1 is 6 million rows")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--list", action="store_true", help="only names the jobs")
    parser.add_argument("jobs", nargs="*", help="jobs, or groups of them such as `steps`")
    options = parser.parse_args()
    sys.path.append(str(Path(__file__).parents[1]))
    data = options.data.absolute() / f"scale-{options.scale:g}"
    known = jobs(contract.Tools(options.samovar, options.scanners, options.duckle), data, options.runs, options.scale)
    chosen = [[job for job in known if name in [job, job.split("/")[0]]] for name in options.jobs] or [list(known)]
    if options.list or [] in chosen:
        parser.exit(0 if options.list else 2, f"The jobs are: {', '.join(known)}\n")

    tpch.generate(data, options.scale)
    print(f"TPC-H scale factor {options.scale:g}, {os.cpu_count()} cores, median of {options.runs}\n")
    print(timing.HEADING)
    for group in chosen:
        for job in group:
            known[job]()


if __name__ == "__main__":
    main()
