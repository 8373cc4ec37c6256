"""`table-lookup` and `table-join`, against the real servers."""

import random

import pytest
from conftest import MYSQLS, numbers, on, on_every_driver, table, typed


@pytest.fixture
def prices(server):
    server.execute("create table t (shop int, item varchar(9), since date, price decimal(6,2))")
    server.execute("insert into t values (1, 'tea', '2024-01-01', 1.5), (1, 'tea', '2024-06-01', 2), (2, 'tea', '2024-01-01', 3), (2, 'it''s', '2024-01-01', null), (null, 'tea', '2024-01-01', 9)")
    return typed({"at": "bigint", "item": "string", "day": "date"}, [2, "tea", "2024-01-01"], [1, "tea", "2024-07-01"], [3, "tea", None], [None, "tea", None], [2, "it's", "2024-01-01"])


@on_every_driver
def test_a_lookup_takes_one_match(server, project, prices):
    def looked_up(port="s1", **settings):
        lookup = table(server, "lookup", "T", **{"keys": {"shop": "at", "item": "item"}, "columns": "price", **settings})
        project.pipeline(prices, lookup, {"type": "select", "from": "s1.errors", "fields": ["at", "error_code", "error_value"]})
        return [row[:1] + row[3:] for row in project.rows(port)] if port == "s1" else project.rows(port)

    assert looked_up() == [(2, 3), (3, None), (None, None), (2, None)]
    assert looked_up("s2", missing="bad-row") == [(1, "SEVERAL_MATCHES", "1, tea"), (3, "NO_MATCH", "3, tea"), (None, "NO_MATCH", "NULL, tea")]
    assert looked_up(order_by="since desc", missing="drop") == [(2, 3), (1, 2), (2, None)]
    assert looked_up(where="price < 2 or price > 8", missing="drop", columns=None) == [(1, "2024-01-01", 1.5)]
    assert looked_up(keys={"since": "day", "shop": "at", "item": "item"}, missing="drop", columns=[]) == [(2, 3), (2, None)]


@on(*MYSQLS)
def test_keys_compare_by_their_columns_collation_and_all_their_digits(server, project):
    server.execute("create table t (code varchar(9) character set gbk, id bigint unsigned, n int)", "insert into t values ('Ab茶', 18446744073709551615, 1), ('Ab茶', 18446744073709551614, 2)")
    project.pipeline(typed({"code": "string", "id": "string"}, ["aB茶", "18446744073709551614"]), table(server, "lookup", "t", keys={"code": "code", "id": "id"}))
    assert project.rows("s1") == [("aB茶", "18446744073709551614", 2)]


@on_every_driver
def test_many_rows_keep_their_order_and_cost_few_queries(server, project):
    server.execute("create table t (id int primary key, square bigint)", f"insert into t select seq, seq * seq from {numbers(server, 3000)}")
    ids = random.Random(4).choices(range(1, 4000), k=50_000)
    (project / "in.csv").write_text("id\n" + "\n".join(map(str, ids)))
    project.pipeline({"type": "csv-input", "path": "in.csv"}, table(server, "lookup", "t", keys={"id": "id"}))
    queries = lambda: int(server.execute("show global status like 'Com_stmt_execute'")[0][1]) if server.family == "mysql" else 0
    before = queries()
    assert project.rows("s1") == [(id, id * id if id <= 3000 else None) for id in ids]
    assert queries() - before < 30


@on_every_driver
def test_a_join_runs_its_query_for_each_row(server, project, prices):
    sql = "select price, since as day, 'why?' as note from t where shop = ? and item = ? and since <= ? -- or not?\norder by since desc"
    join = {"type": "table-join", "connection": server.url(), "sql": sql, "arguments": ["at", "item", "date_add(day, 1)"]}
    matches = [(2, 3, "2024-01-01", "why?"), (1, 2, "2024-06-01", "why?"), (1, 1.5, "2024-01-01", "why?"), (2, None, "2024-01-01", "why?")]
    for outer, expected in [(False, matches), (True, matches[:3] + [(3, None, None, None), (None, None, None, None)] + matches[3:])]:
        project.pipeline(prices, {**join, "outer": outer})
        assert [row[:1] + row[3:] for row in project.rows("s1")] == expected
    [_, joined] = project.run()["steps"]
    assert [joined[f"rows_{kind}"] for kind in ["in", "added", "out"]] == [5, 1, 6]
    project.pipeline(prices, {**join, "arguments": "at"})
    assert "has 3 `?`, but there are 1" in project.run(status=2)["said"]


@on("postgresql")
def test_a_query_that_fails_for_one_row_makes_a_bad_row(server, project):
    join = {"type": "table-join", "connection": server.url(), "sql": "select 6 / ? as part, '{\"a\": 1}'::jsonb ?? 'a' as has", "arguments": "n"}
    project.pipeline(typed({"n": "int"}, [2], [0], [3]), join, error_limit={"rows": 1})
    assert project.rows("s1") == [(2, 3, True), (3, 2, True)]
    assert 'row 2, step s1, field n, value "0": The database refused this row: division by zero' in project.run()["said"]
