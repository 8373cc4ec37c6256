"""Reading PostgreSQL, MariaDB and SQLite, against the real servers."""

import json
import random
import shutil
import subprocess
import time
from decimal import Decimal

import column_types
import duckdb
import peers
import pytest
import tpch
from conftest import numbers, on, on_all, on_every_driver, on_servers


def read(project, server, *arguments, status=0, **settings):
    """The rows, and what was said."""
    step = {"type": "table-input", "connection": server.url(), **{key.replace("_", "-"): value for key, value in settings.items()}}
    done = project.samovar("preview", project.pipeline(step), "--step", "s0", "--rows", "all", "--format", "jsonl", *arguments, status=status)
    return [list(json.loads(line, parse_float=Decimal).values()) for line in done.stdout.splitlines()], done.stderr


def types(project):
    return [field["type"] for field in json.loads(project.samovar("check", "p.pipeline.yaml", "--json").stdout)["steps"]["s0"]["main"]]


@on_every_driver
def test_the_contracts_table_reaches_hive(server, project, data):
    server.load_lineitem(data / "lineitem.csv", 200_000)
    project.samovar("run", shutil.copy(tpch.CONTRACT / "to-hive.pipeline.yaml", project.folder), "-p", f"source={server.url()}", "-p", "format=parquet")
    ours = duckdb.sql(f"from read_parquet('{project / 'warehouse/ods.db/lineitem/dt=20240101/*'}', hive_partitioning = false) order by 1, 4")
    assert ours.fetchall() == duckdb.sql(peers.query("csv-to-hive", str(data))).fetchall()
    assert str(ours.types[4]) == "DECIMAL(15,2)"


@on_all
def test_the_contracts_month_takes_its_parameters(server, project):
    server.execute("drop table if exists orders", "create table orders (id int, o_orderdate date)")
    server.execute("insert into orders values (1, '2024-01-31'), (2, '2024-02-01'), (3, '2024-02-29'), (4, '2024-03-01')")
    values = [f"source={server.url()}", "from=2024-02-01", "until=2024-03-01", "month=202402"]
    project.samovar("run", shutil.copy(tpch.CONTRACT / "month.pipeline.yaml", project.folder), *(f"-p{value}" for value in values))
    assert duckdb.sql(f"select id, month from '{project / 'warehouse/ods.db/orders_by_month/*/*.parquet'}' order by 1").fetchall() == [(2, 202402), (3, 202402)]


@on_every_driver
@pytest.mark.parametrize("source", [{"table": "T"}, {"sql": "select * from t;"}])
def test_every_type_survives(server, project, source):
    fields, printed = column_types.fill(server)
    if server.kind == "odbc" and "sql" in source:
        fields[-1], printed[-1] = "timestamp", printed[-1].removesuffix("+08:00")
    assert read(project, server, **source)[0] == [printed, [None] * len(printed)]
    assert types(project) == fields


@on_servers
def test_random_decimals_arrive_exact(server, project):
    rng = random.Random(1)
    values = [Decimal(f"{rng.choice('+-')}{rng.randrange(10 ** rng.randrange(1, 20))}e{rng.randrange(-9, 9)}") for _ in range(3000)]
    values.sort(key=lambda value: len(value.as_tuple().digits))
    server.execute("create table t (i int, v decimal(38,9))", "insert into t values " + ",".join(f"({i}, {value:f})" for i, value in enumerate(values)))
    for limit in [500, 3000]:
        assert read(project, server, sql=f"select v from t order by i limit {limit}")[0] == [[value] for value in values[:limit]]


@on_servers
def test_a_computed_decimal_widens_until_it_fits(server, project):
    rows, said = read(project, server, sql="select 1.5 * 0.000000000003 as small, 1 as small")
    assert rows == [[Decimal("0.0000000000045"), 1]] and "started again with decimal(38,13)" in said


@pytest.mark.parametrize(
    "server, kind, value, shown",
    [("mariadb", "date", "0000-00-00", "0000-00-00"), ("mariadb", "datetime", "2024-00-15 01:02:03", "2024-00-15 01:02:03"), ("postgresql", "timestamp", "infinity", "infinity"),
     ("postgresql", "date", "-infinity", "-infinity"), ("postgresql", "numeric(5,1)", "NaN", "NaN"), ("sqlite", "integer", "n/a", "n/a")],
    indirect=["server"],
)
def test_a_value_that_no_field_holds_is_a_bad_row_or_text(server, project, kind, value, shown):
    server.execute(f"create table t (v {kind})", f"insert into t values (null), ('{value}')")
    assert f'row 2, step s0, field v, value "{shown}' in read(project, server, table="t", status=1)[1]
    assert read(project, server, table="t", fields={"v": "string"})[0] == [[None], [shown]]


@on_every_driver
@pytest.mark.parametrize("readers", [2, 3, 7, 40])
def test_ranges_give_each_row_once(server, project, readers):
    keys = [*range(1, 11), None, 10, -(2**63) + 1 if readers == 3 else 0, 2**63 - 1 if readers == 3 else 5]
    server.execute("create table t (i int, k bigint)", "insert into t values " + ",".join(f"({i}, {'null' if k is None else k})" for i, k in enumerate(keys)))
    assert sorted(read(project, server, table="t", split_key="K", readers=readers, where="i = 0 or i > 1")[0]) == [[i, k] for i, k in enumerate(keys) if i != 1]


def million(server):
    server.execute("create table t (id bigint primary key, pad text)", f"insert into t select seq, repeat('x', 60) from {numbers(server, 1000000)}")


def readers(server):
    if server.kind == "postgresql":
        return server.execute("select pid from pg_stat_activity where application_name = 'samovar' and state = 'active' and query like 'copy%'")
    return server.execute("select id from information_schema.processlist where info like 'select `id`%'")


def started_reading(project, server, count):
    source = {"type": "table-input", "connection": server.url(), "table": "t", "readers": count}
    process = project.start("run", project.pipeline(source, {"type": "csv-output", "path": "out.csv"}), stderr=subprocess.PIPE)
    while len(found := readers(server)) < count:
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    return process, found


@on_servers
def test_a_table_that_grows_meanwhile_gives_no_row_twice_and_a_lost_connection_publishes_nothing(server, project):
    million(server)
    process, _ = started_reading(project, server, 3)
    server.execute("insert into t values (0, ''), (1000001, '')")
    assert process.wait(300) == 0
    assert duckdb.sql(f"select count(*) - count(distinct id), count(*) filter (id between 1 and 1000000) from '{project / 'out.csv'}'").fetchall() == [(0, 1_000_000)]

    (project / "out.csv").write_text("old")
    process, [(reader,), *_] = started_reading(project, server, 2)
    server.execute(f"select pg_terminate_backend({reader})" if server.kind == "postgresql" else f"kill {reader}")
    said = process.communicate(timeout=300)[1]
    assert (process.returncode, (project / "out.csv").read_text()) == (1, "old")
    assert "Reading" in said and "s3cret" not in said


# MySQL computes all of such a view, whatever is asked of it.
@on("postgresql", "mariadb")
def test_only_the_columns_in_use_are_asked_for(server, project):
    server.execute("drop view if exists v", "drop table if exists u", "create table u (n int)", "insert into u values (1), (1)")
    server.execute("create view v as select n as fine, (select n from u other where other.n = u.n) as failing from u")
    document = project.pipeline({"type": "table-input", "connection": server.url(), "table": "v"}, {"type": "select", "fields": ["fine"]}, {"type": "group", "fields": {"n": "count(*)"}})
    for step, printed in [("s1", "fine\n1\n1\n"), ("s2", "n\n2\n")]:
        assert project.samovar("preview", document, "--step", step, "--format", "csv").stdout == printed
    assert "more than" in project.samovar("preview", document, "--step", "s0", status=1).stderr


@on_all
def test_parameters_and_names_stay_text_and_nothing_is_written(server, project):
    value = "it's \\' -- \"a\" /* ${x}"
    note = {"mysql": "# it's\n", "postgresql": "e'\\'${p}' as e,", "sqlite": ""}[server.family]
    assert read(project, server, "-p", f"p={value}", sql=f"select {note} '${{p}}' as p")[0][0][-1] == value
    server.execute("create table t (n int)", "insert into t values (1)")
    assert "There is no table" in read(project, server, table="t; delete from t", status=2)[1]
    for sql in ["delete from t returning n", "select 1; delete from t", "drop table t"]:
        assert project.start("sql", sql, "--connection", server.url(), stderr=subprocess.DEVNULL).wait(60) in (1, 2)
    assert server.execute("select n from t") == [(1,)]
