"""Loads whose steps, writers or keys could get in each other's way."""

import duckdb
import pytest
from conftest import MYSQLS, numbers, on, on_all, on_servers, table, typed


def count(server, name):
    return server.execute(f"select count(*) from {name}")[0][0]


@on_all
@pytest.mark.parametrize("mode", ["replace-all", "insert"])
def test_epochs_never_change_their_own_source(project, server, mode):
    server.execute("create table t (id int primary key)", f"insert into t select seq from {numbers(server, 100)}")
    project.pipeline(table(server, "input", "t"), table(server, "output", "T", mode=mode), restore={"rows": 10})
    assert "restore" in project.run(status=2)["said"]
    assert count(server, "t") == 100


@on_servers
def test_truncating_a_table_that_is_looked_into_is_refused(project, server):
    server.execute("create table t (id int primary key, v int)")
    lookup = table(server, "lookup", "t", keys={"id": "id"})
    project.pipeline(typed({"id": "int"}, [1]), lookup, table(server, "output", "t", pre_sql=["TRUNCATE TABLE t"]))
    assert "replace-all" in project.run(status=2)["said"]


@on(*MYSQLS, "sqlite")
@pytest.mark.parametrize("mode", ["upsert", "update"])
def test_keys_that_the_collation_calls_equal_are_one(project, server, mode):
    server.execute(f"create table t (k varchar(9) {'collate nocase' * (server.kind == 'sqlite')}, v int)", "insert into t values ('b', 0)")
    rows = [["b", 1], ["B", 2], ["b", 3], ["B", 4], *([["a", 1], ["A", 2]] if mode == "upsert" else [])]
    project.pipeline(typed({"k": "string", "v": "int"}, *rows), table(server, "output", "t", mode=mode, keys=["k"]))
    project.run()
    assert server.execute("select lower(k), v from t order by 1") == [("a", 2), ("b", 4)][mode == "update" :]


@on_all
def test_a_new_table_tells_trailing_spaces_apart(project, server):
    project.pipeline(typed({"k": "string"}, ["a"], ["a "]), table(server, "output", "t", mode="upsert", keys=["k"], create={}))
    project.run()
    assert count(server, "t") == 2


@on_all
def test_parents_are_added_first_and_deleted_last(project, server):
    server.execute("create table t (id int primary key)", "create table u (id int primary key, foreign key (id) references t (id))")
    duckdb.sql(f"copy (select i as id from range(30000) t(i)) to '{project / 'in.csv'}'")
    for mode, names, rows in [("insert", "ut", 30000), ("delete", "tu", 0)]:
        outputs = [{**table(server, "output", name, mode=mode), "from": "s0"} for name in names]
        project.pipeline({"type": "csv-input", "path": "in.csv"}, *outputs, speed={"writers": 2})
        project.run()
        assert (count(server, "t"), count(server, "u")) == (rows, rows)


@on_servers
def test_writers_that_would_wait_for_each_other_are_one(project, server):
    server.execute("create table t (id int primary key, v int unique)")
    rows = typed({"id": "int", "v": "int"}, *([id, 7] for id in range(4)))
    project.pipeline(rows, table(server, "output", "t"), speed={"writers": 2}, error_limit={"rows": 9})
    assert project.run()["balance"]["s1"] == [4, 1, 0, 3]


@on("postgresql")
def test_a_view_takes_rows(project, server):
    server.execute("create table t (id int)", "create view v as select * from t")
    project.pipeline(typed({"id": "int"}, [1]), table(server, "output", "v"))
    project.run()
    assert count(server, "t") == 1


@on("odbc")
def test_instants_in_the_hour_that_comes_twice(project, server):
    (project / "samovar.yaml").write_text("time-zone: America/New_York\n")
    server.execute("create table t (at timestamptz)", "create table u (at timestamptz)")
    project.pipeline(table(server, "input", "t", incremental={"column": "at"}), table(server, "output", "u"))
    for times in [["05:30"], ["05:45", "06:10"], ["06:30"]]:
        server.execute(*(f"insert into t values ('2023-11-05 {time}Z')" for time in times))
        project.run()
    assert server.execute("select * from u order by 1") == server.execute("select * from t order by 1")


@on("sqlite")
def test_the_day_among_the_columns_keeps_the_watermark(project, server):
    server.execute("create table t (id int)", "insert into t values (1)", "create table u (id int, dt text)")
    source = {"type": "table-input", "connection": server.url(), "sql": "select id, '${bizdate}' as dt from t", "incremental": {"column": "id"}}
    project.pipeline(source, table(server, "output", "u"))
    assert "incremental.keys" in project.run(status=2)["said"]
    project.pipeline({**source, "incremental": {"column": "id", "keys": ["id"]}}, table(server, "output", "u"))
    project.run("-p", "bizdate=20240101")
    server.execute("insert into t values (2)")
    project.run("-p", "bizdate=20240102")
    assert server.execute("select * from u") == [(1, "20240101"), (2, "20240102")]


@on("sqlite")
def test_a_time_that_its_spelling_would_hide_is_named(project, server):
    server.execute("create table t (at datetime)", "insert into t values ('2020-01-01T10:00:00')")
    project.pipeline(table(server, "input", "t", incremental={"column": "at"}), table(server, "output", "u", create={}))
    project.run()
    server.execute("insert into t values ('2020-01-01 11:00:00')")
    assert "2020-01-01 11:00:00" in project.run(status=1)["said"]


@on("sqlite")
def test_a_trigger_that_rolls_back_is_quoted(project, server):
    server.execute("create table t (id int)", "create trigger no before insert on t begin select raise(rollback, 'closed today'); end")
    project.pipeline(typed({"id": "int"}, [1]), table(server, "output", "t"))
    assert "closed today" in project.run(status=1)["said"]


def test_a_connection_that_is_no_url_keeps_its_password(project):
    project.pipeline({"type": "table-input", "connection": "${c}", "table": "t"})
    assert "s3cret" not in str(project.run("-p", "c=host=here password=s3cret", status=2))
