"""The contract's documents run as written, with DuckDB's rows."""

import itertools
import json
import shutil
import sqlite3

import duckdb
import hudi_tables
import peers
import pyarrow as pa
import pyarrow.csv
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
import tpch
import warehouse
from conftest import ROOT, SAMOVAR


def run(job, data, project, *more):
    command, output = tpch.command(SAMOVAR, job, data, project.folder)
    project.samovar(*(command[1:-2] if "--memory" in command and "--memory" in more else command[1:]), *more)
    if job == "report":
        return duckdb.sql(f"from read_csv('{output}', types = {{'revenue': 'decimal(38,4)'}})")
    if job == "script":
        return duckdb.read_csv(output)
    return duckdb.sql(f"from read_parquet('{output}', hive_partitioning = false)")


@pytest.mark.parametrize("job", peers.QUERIES)
def test_rows_and_order(job, data, project):
    ours, theirs = run(job, data, project), duckdb.sql(peers.query(job, str(data)))
    assert ours.columns == theirs.columns
    assert ours.fetchall() == theirs.fetchall()


@pytest.mark.parametrize("job", ["report", "diamond"])
def test_the_same_rows_when_everything_spills(job, data, project):
    ours = run(job, data, project, "--memory", "1M", "--report", "report.json")
    assert ours.fetchall() == duckdb.sql(peers.query(job, str(data))).fetchall()
    spilled = {step["name"] for step in json.loads((project / "report.json").read_text())["steps"] if step["spilled_bytes"]}
    assert spilled >= ({"joined"} if job == "report" else {"items", "sorted"})


def test_loads_into_hive(data, project):
    rows = run("csv-to-hive", data, project).aggregate("count(*)").fetchall()[0][0]
    for more in [[], ["-p", "load=append"], ["-p", "bizdate=20240102"]]:
        run("csv-to-hive", data, project, *more)
    table = f"read_parquet('{project / 'warehouse/ods.db/landed/*/*'}', hive_partitioning = true)"
    assert duckdb.sql(f"select dt, count(*) from {table} group by 1 order by 1").fetchall() == [(20240101, 2 * rows), (20240102, rows)]


@warehouse.in_each_format
@pytest.mark.parametrize("job", ["csv-to-hive", "to-hive"])
def test_loads_in_each_format(job, format, data, project):
    with open(data / "lineitem.csv") as whole:
        (project / "lineitem.csv").write_text("".join(itertools.islice(whole, 10_001)))
    query = duckdb.sql(peers.query("csv-to-hive", str(project.folder)))
    expected = query.to_arrow_table()
    if job == "to-hive":
        with sqlite3.connect(project / "tpch.db") as database:
            database.execute(f"create table lineitem ({', '.join(f'{name} {kind}' for name, kind in zip(query.columns, query.types))})")
            database.executemany(f"insert into lineitem values ({', '.join('?' * len(query.columns))})", (list(map(str, row)) for row in query.fetchall()))
    # The second run replaces the first.
    for _ in range(2):
        project.samovar("run", shutil.copy(tpch.CONTRACT / f"{job}.pipeline.yaml", project.folder), "-p", f"format={format}")

    name = "ods.db/" + ("lineitem" if job == "to-hive" else "landed")
    if format == "iceberg":
        scan = warehouse.iceberg(project, name).scan(row_filter="dt = '20240101'")
        assert [task.file.file_format.name for task in scan.plan_files()] == ["PARQUET"]
        found = scan.to_arrow().drop_columns("dt")
    else:
        [file] = warehouse.files(project, name)
        assert (file.parent.name, file.suffix) == ("dt=20240101", {"text": ".txt"}.get(format, f".{format}"))
        options = pa.csv.ReadOptions(column_names=query.columns), pa.csv.ParseOptions(delimiter="\x01", quote_char=False), pa.csv.ConvertOptions(column_types=expected.schema)
        found = pa.csv.read_csv(file, *options) if format == "text" else (pa.orc.ORCFile if format == "orc" else pq.ParquetFile)(file).read()
    assert (found.column_names, found.to_pylist()) == (query.columns, expected.to_pylist())


@hudi_tables.of_each_kind
def test_loads_into_hudi(kind, data, project):
    lines = f"(from '{data / 'lineitem.csv'}' limit 10000)"
    changes = f"select * replace (l_suppkey + l_orderkey % 3 - 1 as l_suppkey, 'changed' as l_comment) from {lines} where l_linenumber = 1"
    duckdb.sql(f"copy {lines} to '{project / 'lineitem.csv'}'; copy ({changes}) to '{project / 'changes.csv'}'")
    run = ["run", shutil.copy(tpch.CONTRACT / "to-hudi.pipeline.yaml", project.folder), "-p", f"kind={kind}"]
    newest = f"from (from {lines} union all {changes}) qualify row_number() over (partition by l_orderkey, l_linenumber order by l_suppkey desc, l_comment = 'changed' desc) = 1"
    columns = "l_orderkey l_linenumber l_suppkey l_shipdate l_shipmode l_comment"
    for more, expected in [(["-p", "load=append"], lines), (["-p", "input=changes.csv"], newest), (["-p", "load=overwrite"], lines), ([], lines)]:
        assert "warning" not in project.samovar(*run, *more).stderr
        assert hudi_tables.theirs(project, columns, "ods.db/items") == hudi_tables.tuples(duckdb.sql(f"from ({expected})").to_arrow_table(), columns)


def test_the_samples_run(project):
    shutil.copytree(ROOT / "samples", project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out", "warehouse", ".samovar"))
    for document in sorted(project.folder.glob("*.*.yaml")):
        assert "warning" not in project.samovar("run", document, "-p", "bizdate=20240401").stderr
    assert duckdb.sql(f"select count(*), count(distinct month) from '{project / 'warehouse/ods.db/order_history/*/*.parquet'}'").fetchall() == [(600, 36)]
    paid = duckdb.sql(f"select sum(quantity * unit_price::decimal(9,2)) from '{project / 'data/orders.csv'}' where status = 'paid'").fetchall()
    assert duckdb.sql(f"select sum(amount) from '{project / 'warehouse/ods.db/orders/*/*.parquet'}'").fetchall() == paid
    assert duckdb.sql(f"select sum(revenue::decimal(12,2)) from '{project / 'out/sales-20240401.csv'}'").fetchall() == paid
    assert duckdb.sql(f"select error_line from '{project / 'out/rejected-refunds.csv'}'").fetchall() == [(4,), (5,), (7,)]


def test_first_and_last_follow_the_rows_when_the_groups_outgrow_memory(project):
    duckdb.sql(f"copy (select i % 400000 as k, i from range(800000) t(i)) to '{project / 'in.csv'}'")
    group = {"type": "group", "by": ["k"], "fields": {"f": "first(i)", "l": "last(i)", "both": "string_agg(i, ' ')"}}
    project.samovar("run", project.pipeline({"type": "csv-input", "path": "in.csv"}, group, {"type": "parquet-output", "path": "out.parquet"}), "--memory", "1M")
    right = duckdb.sql(f"""select count(*) from '{project / 'out.parquet'}' where f = k and l = k + 400000 and "both" = f || ' ' || l""")
    assert right.fetchall() == [(400_000,)]
