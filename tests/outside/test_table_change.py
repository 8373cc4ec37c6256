"""The steps that write row by row and pass their rows on, on the real servers."""

import random

import duckdb
import pytest
from conftest import on, on_all, on_every_driver, table, typed

HISTORY = {"valid-from": "since", "valid-to": "until", "version": "version", "at": "day"}


def dimension(server, **settings):
    return {"type": "dimension", "connection": server.url(), "table": "t", "keys": {"id": "id"}, "technical_key": "tk", **settings}


def saved(project, name):
    return duckdb.sql(f"from read_csv('{project / name}')").fetchall()


@on_every_driver
def test_a_dimension_ends_as_it_would_row_by_row(project, server):
    server.execute("create table t (tk int primary key, id int, version int, since date, until date, a varchar(9), b decimal(5, 2), c varchar(9))")
    choose = random.Random(1).choice
    given = [[choose(range(9)), choose(["x", "x", "X", None]), choose([1.5, 1.5, None]), choose("ppq"), f"2024-01-{1 + n // 10:02}"] for n in range(200)]
    expected, keys = [], []
    for id, a, b, c, day in given:
        versions = [row for row in expected if row["id"] == id]
        if not versions or versions[-1]["a"] != a:
            for last in versions[-1:]:
                last["until"] = day
            versions.append({"tk": len(expected) + 1, "id": id, "version": len(versions) + 1, "since": day if versions else "1900-01-01", "until": "2199-12-31", "a": a})
            expected.append(versions[-1])
        versions[-1]["b"] = b
        for row in versions:
            row["c"] = c
        keys.append(versions[-1]["tk"])
    step = dimension(server, versioned={"a": "a"}, overwritten={"b": "b"}, punched_through={"c": "c"}, history=HISTORY)
    source = typed({"id": "int", "a": "string", "b": "double", "c": "string", "day": "date"}, *given)
    project.pipeline(source, step, {"type": "csv-output", "path": "keys.csv"})
    assert {row[-1] for row in project.rows("s1")} == {None}
    project.run()
    assert [row[-1] for row in saved(project, "keys.csv")] == keys
    assert project.rows("s1")[-1][-1] == keys[-1]
    stored = server.execute("select * from t order by tk")
    assert [(*row[:3], str(row[3]), str(row[4]), row[5], row[6] and float(row[6]), row[7]) for row in stored] == [tuple(row.values()) for row in expected]


@on_all
def test_bad_rows_leave_a_dimension_whole(project, server):
    server.execute("create table t (tk int primary key, id int, version int, since date, until date, a varchar(9) check (a <> 'bad'))")
    given = [[1, "a", "2024-01-01"], [1, "bad", "2024-02-01"], [None, "a", "2024-01-01"], [1, "b", "2024-03-01"], [1, "late", "2024-02-01"], [2, "a", "2024-01-01"]]
    steps = typed({"id": "int", "a": "string", "day": "date"}, *given), dimension(server, versioned={"a": "a"}, history=HISTORY)
    project.pipeline(*steps)
    project.run(status=1)
    assert server.execute("select * from t") == []
    project.pipeline(*steps, error_limit={"rows": 3})
    assert project.run()["balance"]["s1"] == [6, 3, 0, 3]
    assert [(*row[:2], str(row[2]), row[3]) for row in server.execute("select tk, id, until, a from t order by tk")] == [(1, 1, "2024-03-01", "a"), (2, 1, "2199-12-31", "b"), (3, 2, "2199-12-31", "a")]


@on("postgresql", "mariadb")
def test_keys_from_a_sequence(project, server):
    server.execute("drop sequence if exists keys_of_t", "create sequence keys_of_t start with 100", "create table t (tk bigint, id int, made date)")
    project.pipeline(typed({"id": "int"}, [5], [6], [5]), dimension(server, sequence="keys_of_t", inserted_at="made"))
    project.rows("s1")
    project.run()
    assert server.execute("drop sequence keys_of_t", "select tk, id from t where made is not null order by 1") == [(100, 5), (101, 6)]


@on_every_driver
def test_each_row_chooses_its_change(project, server):
    server.execute("create table t (id int primary key, v varchar(3) check (length(v) < 4))", "insert into t values (1, 'a')")
    given = [[2, "b", "insert"], [2, "c", "insert"], [1, "long", "update"], [1, "long", "delete"], [1, "d", "update"], [2, "e", "upsert"], [3, "f", None], [3, "f", "merge"]]
    step = table(server, "change", "t", mode_from="op", conditions=[{"column": "id", "value": "id"}], found_field="found", **{"except": "op"})
    project.pipeline(typed({"id": "int", "v": "string", "op": "string"}, *given), step, {"type": "csv-output", "path": "good.csv"}, {"type": "csv-output", "from": "s1.errors", "path": "bad.csv"})
    project.rows("s1")
    assert server.execute("select * from t") == [(1, "a")]
    project.run()
    assert server.execute("select * from t") == [(2, "e")]
    assert [row[2:] for row in saved(project, "good.csv")] == [("insert", False), ("delete", True), ("upsert", True), (None, None)]
    assert [row[1] for row in saved(project, "bad.csv")] == ["c", "long", "d", "f"]


@on("sqlite")
def test_a_later_limit_cannot_cut_the_writing_short_unseen(project, server):
    server.execute("create table t (n bigint)")
    project.pipeline({"type": "generate-rows", "count": 50_000, "field": "n"}, table(server, "change", "t"), {"type": "sql", "tables": "t", "sql": "select * from t limit 1"}, {"type": "log-rows"})
    done = project.start("run", "p.pipeline.yaml")
    assert (done.wait(), server.execute("select count(*) from t")) in [(0, [(50_000,)]), (1, [(0,)])]


@on("sqlite")
def test_a_read_only_connection_is_refused(project, server):
    server.execute("create table t (tk int, id int)")
    (project / "samovar.yaml").write_text(f"connections: {{ db: {{ url: '{server.url()}', read-only: true }} }}")
    for step in [dimension(server), table(server, "change", "t")]:
        project.pipeline(typed({"id": "int"}, [1]), {**step, "connection": "db"})
        assert "read-only" in project.samovar("run", "p.pipeline.yaml", status=2).stderr


@pytest.mark.parametrize(
    "step, has_receipt",
    [
        ({"type": "table-change", "values": {"id": "id"}}, True),
        ({"type": "table-change", "values": {"id": "id"}, "mode": "upsert", "conditions": [{"column": "id", "value": "id"}]}, False),
        ({"type": "dimension", "keys": {"id": "id"}, "technical_key": "tk", "versioned": {"a": "a"}, "history": HISTORY}, True),
        ({"type": "dimension", "keys": {"id": "id"}, "technical_key": "tk"}, False),
    ],
)
def test_an_incremental_read_leaves_a_receipt_where_rows_must_not_arrive_twice(project, start, step, has_receipt):
    server = start("postgresql")
    server.execute("drop table if exists fed, t, samovar_commits", "create table fed as select 1 id, text 'x' a, date '2024-01-01' as day")
    server.execute("create table t (tk serial primary key, id int, version int, since date, until date, a text)")
    source = table(server, "input", "fed", incremental={"column": "id"})
    project.samovar("run", project.pipeline(source, {"connection": server.url(), "table": "t", **step}))
    assert len(server.execute("select id from t")) == 1
    assert len(server.execute("select 1 from pg_tables where tablename = 'samovar_commits'")) == has_receipt
