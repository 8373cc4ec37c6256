"""The contract's `to-database` beside the server's own loader, which its own client feeds with the same file."""

import itertools
import os
import shutil
import sys
import tempfile
from pathlib import Path

import servers
import timing
import tpch

COLUMNS = "l_orderkey, l_partkey, l_suppkey, l_linenumber, l_quantity, l_extendedprice, l_discount, l_tax, l_returnflag, l_linestatus, l_shipdate, l_commitdate, l_receiptdate, l_shipinstruct, l_shipmode, l_comment"


def loader(server: servers.Server, file: Path) -> list[str]:
    os.environ["PGPASSWORD"] = os.environ["MYSQL_PWD"] = servers.PASSWORD
    if server.family == "postgresql":
        return [servers.program("psql"), server.url(None), "-c", f"\\copy lineitem from '{file}' (format csv, header)"]
    load = f"load data local infile '{file}' into table lineitem fields terminated by ',' optionally enclosed by '\"' ignore 1 lines"
    return [servers.program("mariadb"), "--no-defaults", "-h127.0.0.1", f"-P{server.port}", f"-u{servers.USER}", "--local-infile", "test", "-e", load]


def compare(server: servers.Server, samovar: str, source: Path, rows: int, runs: int) -> dict[str, list[timing.Timing]]:
    timings: dict[str, list[timing.Timing]] = {}
    digests = set()
    with tempfile.TemporaryDirectory(dir=source.parent.parent) as name:
        file = Path(name) / "lineitem.csv"
        with source.open() as whole, file.open("w") as part:
            part.writelines(itertools.islice(whole, rows + 1))
        insert = [samovar, "run", str(shutil.copy(tpch.CONTRACT / "to-database.pipeline.yaml", name)), "-p", f"target={server.url()}"]
        upsert = [*insert, "-p", "mode=upsert"]
        # Each with what is done to the table before it.
        turns = [
            ("samovar", insert, "empty"),
            ("the server's loader", loader(server, file), "empty"),
            ("samovar, upsert of new rows", upsert, "empty"),
            ("samovar, upsert of the same rows", upsert, "keep"),
            ("samovar, upsert that changes every row", upsert, "change"),
        ]
        for _, (tool, command, table) in itertools.product(range(runs), turns):
            if table == "empty":
                server.load_lineitem(source, 0)
            elif table == "change":
                server.execute("update lineitem set l_partkey = l_partkey + 1")
            # So that no run pays for the one before.
            if server.family == "postgresql":
                server.execute("vacuum lineitem", "checkpoint")
            else:
                server.execute("set global innodb_max_purge_lag_wait = 0")
            timings.setdefault(tool, []).append(timing.measure(command))
            hashed = "hashtext" if server.family == "postgresql" else "crc32"
            digests.add(server.execute(f"select count(*), sum({hashed}(concat_ws('|', {COLUMNS}))) from lineitem")[0])
    if len(digests) > 1:
        sys.exit(f"the tools loaded different rows: {digests}")
    return timings
