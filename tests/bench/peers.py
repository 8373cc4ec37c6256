"""The pipelines of tests/contract, written for the fastest libraries that do the same work.

usage: peers.py TOOL JOB FOLDER_OR_URL OUTPUT

Each job imports only its own library, so that a timing holds no other start-up cost.
"""

import datetime
import os
import sys
import urllib.parse
from typing import Any

MONEY = ["l_quantity", "l_extendedprice", "l_discount", "l_tax"]
DATES = ["l_shipdate", "l_commitdate", "l_receiptdate"]

# `{items}` and `{orders}` are the two files. The tests check Samovar's rows against these queries too.
QUERIES = {
    "convert": """select *, l_extendedprice * (1 - l_discount) as net, lower(l_shipmode) as mode,
                         strftime(l_shipdate, '%Y%m') as ship_month
                  from {items} where l_shipdate <= date '1998-09-02'""",
    "report": """select o_orderpriority, l_shipmode, count(*) as lines, sum(l_extendedprice * (1 - l_discount)) as revenue
                 from {items} join {orders} on l_orderkey = o_orderkey group by all order by revenue desc""",
    "diamond": """select i.*, supplier_total from {items} i left join
                    (select l_suppkey, sum(l_extendedprice) as supplier_total from {items} group by 1) using (l_suppkey)
                  order by l_comment, l_orderkey, l_linenumber""",
    "script": """select l_orderkey, l_linenumber, l_extendedprice::double * (1 - l_discount::double) as net,
                        lower(l_shipmode)[:3] || if(l_quantity > 25, '-bulk', '-retail') as tag from {items}""",
    "csv-to-hive": "select * from {items}",
}


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def query(job: str, folder: str) -> str:
    items = f"read_csv({literal(folder + '/lineitem.csv')}, types={dict.fromkeys(MONEY, 'decimal(15,2)')})"
    return QUERIES[job].format(items=items, orders=literal(folder + "/orders.csv"))


def with_duckdb(job: str, folder: str, output: str) -> None:
    import duckdb

    if job == "diamond":
        duckdb.sql(f"set memory_limit = '256MB'; set temp_directory = {literal(output + '.spill')}")
    options = "format csv" if job in ["report", "script"] else "format parquet, compression snappy"
    duckdb.sql(f"copy ({query(job, folder)}) to {literal(output)} ({options})")


def with_polars(job: str, folder: str, output: str) -> None:
    import polars as pl

    types: dict[str, Any] = {**dict.fromkeys(MONEY, pl.Decimal(15, 2)), **dict.fromkeys(DATES, pl.Date)}
    rows = pl.scan_csv(f"{folder}/lineitem.csv", schema_overrides=types)
    net = pl.col("l_extendedprice").cast(pl.Decimal(30, 4)) * (1 - pl.col("l_discount"))
    if job == "report":
        joined = rows.join(pl.scan_csv(f"{folder}/orders.csv"), left_on="l_orderkey", right_on="o_orderkey")
        totals = joined.group_by("o_orderpriority", "l_shipmode").agg(lines=pl.len(), revenue=net.sum())
        totals.sort("revenue", descending=True).sink_csv(output)
        return
    if job == "convert":
        rows = rows.filter(pl.col("l_shipdate") <= datetime.date(1998, 9, 2)).with_columns(
            net=net, mode=pl.col("l_shipmode").str.to_lowercase(), ship_month=pl.col("l_shipdate").dt.strftime("%Y%m")
        )
    rows.sink_parquet(output, compression="snappy")


def with_connectorx(_: str, url: str, output: str) -> None:
    import connectorx
    from pyarrow import parquet

    rows = connectorx.read_sql(url, "select * from lineitem", return_type="arrow", partition_on="l_orderkey", partition_num=2)
    parquet.write_table(rows, output, compression="snappy")


def with_scanner(_: str, url: str, output: str) -> None:
    import duckdb
    from duckdb_extensions import import_extension

    kind, parts = "postgres" if url.startswith("postgres") else "mysql", urllib.parse.urlsplit(url)
    import_extension(f"{kind}_scanner")
    os.environ["PGPASSWORD"] = os.environ["MYSQL_PWD"] = urllib.parse.unquote(parts.password or "")
    place = f"host={parts.hostname} port={parts.port} user={parts.username} {'dbname' if kind == 'postgres' else 'database'}=test"
    duckdb.sql(f"attach '{place}' as source (type {kind}, read_only); copy source.lineitem to {literal(output)} (compression snappy)")


if __name__ == "__main__":
    tool, *arguments = sys.argv[1:]
    {"duckdb": with_duckdb, "polars": with_polars, "connectorx": with_connectorx, "duckdb-scanner": with_scanner}[tool](*arguments)
