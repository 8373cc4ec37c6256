"""Kettle's and Hop's connections and database steps, on the real servers."""

import datetime
import json
from decimal import Decimal

import pytest
import servers
from conftest import on, on_all, on_servers
from ktr import fields, grid, rows, transformation, xml
from topics import Topic, address

HIDDEN = f"Encrypted {int.from_bytes(servers.PASSWORD.encode()) ^ 933910847463829827159347601486730416058:x}"
ONE = {"type": "TableInput", "connection": "my db", "sql": "select 1 as one"}


def described(server, /, **more):
    if server.kind == "sqlite":
        return {"name": "my db", "type": "SQLITE", "database": str(server.folder / "test.db"), **more}
    return {"name": "my db", "type": server.family.upper(), "server": "127.0.0.1", "port": server.port, "database": "test", "username": servers.USER, "password": HIDDEN, **more}


def write(project, server, *steps, **more):
    steps = [step if step["type"] in ("DataGrid", "Dummy") else {"connection": "my db", **step} for step in steps]
    return transformation(project, *steps, connection=described(server), **more)


def run(project, server, *steps, status=0, **more):
    """Gives the rows of `t` after it."""
    project.samovar("run", write(project, server, *steps, **more), status=status)
    return server.execute("select * from t order by 1, 2")


def given(project, server, *steps, **more):
    write(project, server, *steps, **more)
    return rows(project)


def imported(project):
    [report] = json.loads(project.samovar("import", "t.ktr", "--to", "new", "--json").stdout)["files"]
    return report


def key(column, condition="=", name=None, second=None):
    return {"name": name or column, "field": column, "condition": condition, "name2": second}


def value(column, name=None, **more):
    return {"name": column, "rename": name or column, **more}


def by_key(kind, keys, values=(), **more):
    return {"type": kind, "lookup": {"table": "t", "key": keys, "value": list(values)}, **more}


def counting(server):
    return {"postgresql": "serial", "mysql": "int auto_increment", "sqlite": "integer"}[server.family] + " primary key"


@on("postgresql")
@pytest.mark.parametrize("place", ["own", "generic", "shared", "named", "home", "jndi", "hop"])
def test_a_connection_is_found_and_keeps_its_name_but_not_its_password(project, server, place, monkeypatch):
    url, more = f"jdbc:postgresql://127.0.0.1:{server.port}/test", {}
    shared = xml("sharedobjects", {"connection": described(server)})
    of_hop = {"hostname": "127.0.0.1", "port": str(server.port), "databaseName": "test", "username": servers.USER, "password": HIDDEN}
    files = {
        "shared": {"shared.xml": shared},
        "named": {"all/ours.xml": shared},
        "home": {"home/.kettle/shared.xml": shared},
        "jndi": {"simple-jndi/jdbc.properties": f"source/url={url}\nsource/user={servers.USER}\nsource/password={servers.PASSWORD}\n"},
        "hop": {"metadata/rdbms/my db.json": json.dumps({"name": "my db", "rdbms": {"POSTGRESQL": of_hop}})},
    }
    for name, text in files.get(place, {}).items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    monkeypatch.setenv("KETTLE_HOME", str(project / "home"))
    more["connection"] = {
        "own": described(server),
        "generic": described(server, type="GENERIC", server="", attributes={"attribute": {"code": "CUSTOM_URL", "attribute": url}}),
        "shared": described(server, database="stale"),
        "jndi": {"name": "my db", "type": "H2", "access": "JNDI", "database": "source"},
    }.get(place, [])
    more["info"] = {"shared_objects_file": "${Internal.Entry.Current.Directory}/all/ours.xml" if place == "named" else ""}
    transformation(project, ONE, **more)
    assert rows(project) == [(1,)]
    assert "MY_DB_PASSWORD" in imported(project)["notes"][0]
    assert not [file for file in (project / "new").glob("*.yaml") if "s3cret" in file.read_text() or HIDDEN[10:] in file.read_text()]
    monkeypatch.setenv("MY_DB_PASSWORD", servers.PASSWORD)
    assert project.samovar("preview", "new/t.pipeline.yaml", "--step", "out", "--format", "csv").stdout == "one\n1\n"


@on_servers
def test_variables_in_a_connection(project, server, monkeypatch):
    connection = described(server, server="${host}", port="%%port%%", username="${who}", password="${PW}")
    info = {"parameters": {"parameter": [{"name": "who", "default_value": servers.USER}, {"name": "host", "default_value": "127.0.0.1"}]}}
    transformation(project, ONE, connection=connection, info=info)
    port = ["-p", f"port={server.port}"]
    assert "PW" in project.samovar("run", "t.ktr", *port, status=2).stderr
    (project / "kettle.properties").write_text(f"# ours\nPW = {HIDDEN}\n")
    assert rows(project, "out", *port) == [(1,)]
    imported(project)
    assert not [file for file in (project / "new").glob("*.yaml") if "s3cret" in file.read_text() or HIDDEN[10:] in file.read_text()]
    (project / "kettle.properties").unlink()
    info["parameters"]["parameter"].append({"name": "PW", "default_value": servers.PASSWORD})
    project.samovar("import", transformation(project, ONE, connection=connection, info=info), "--to", "declared")
    assert "s3cret" not in (project / "declared/t.pipeline.yaml").read_text()
    info["parameters"]["parameter"].pop()
    transformation(project, ONE, connection=connection, info=info)
    monkeypatch.setenv("PW", servers.PASSWORD)
    assert rows(project, "out", *port) == [(1,)]


@pytest.mark.parametrize("connection", [[], {"name": "my db", "type": "H2"}, {"name": "my db", "type": "MYSQL", "access": "JNDI", "database": "x"}])
def test_a_connection_that_is_not_described_is_left_to_the_project(project, connection):
    transformation(project, ONE, connection=connection)
    report = imported(project)
    assert report["unsupported"] == [] and "`my_db`" in report["notes"][0]
    assert all("my_db" in project.samovar("run", file, status=2).stderr for file in ["t.ktr", "new/t.pipeline.yaml"])
    (project / "samovar.yaml").write_text("connections: { my_db: { url: 'sqlite::memory:' } }")
    assert rows(project) == [(1,)]
    assert not list(project.folder.glob("*memory*"))


@on_all
def test_queries_with_parameters_and_limits(project, server):
    server.execute("create table t (id int, v varchar(9))", "insert into t values (1, 'a'), (2, ''), (3, 'c')")
    query = lambda sql, **more: {"type": "TableInput", "sql": sql, **more}
    first, ids = query("select min(id) as id, max(id) as v from t; -- both ends", name="in"), grid({"id": "Integer"}, [1], [3])
    assert given(project, server, first, query("select * from t where id > ? and id < ? and v <> '?'", lookup="in")) == [(2, "")]
    assert given(project, server, ids, query("select v from t where id in (?, ?) order by id", lookup="in")) == [("a",), ("c",)]
    assert given(project, server, ids, query("select id from t where id <= ? order by id", lookup="in", execute_each_row=True, limit=2)) == [(1,), (1,), (2,)]
    assert given(project, server, ids, query("select id from t order by id", limit="${most}"), info={"parameters": {"parameter": {"name": "most", "default_value": 1}}}) == [(1,)]
    assert len(rows(project, "out", "-p", "most=0")) == 3
    join = {"type": "DBJoin", "sql": "select v from t where id > ? order by id desc", "rowlimit": 1, "outer_join": True, "parameter": fields({"name": "id", "type": "Integer"})}
    assert given(project, server, ids, join) == [(1, "c"), (3, None)]


@on("postgresql")
def test_remembered_fields_count_only_where_the_query_lists_them(project, server):
    server.execute("create table t (id int, price decimal(9, 2))", "insert into t values (1, 1.50)")
    meta = {"value-meta": [{"name": "id", "type": "Integer"}, {"name": "price", "type": "Number"}]}
    for sql, kind in [("select id, price from t", "double"), ("select * from t", None), ("select price, id from t", None)]:
        write(project, server, {"type": "TableInput", "sql": sql, "row-meta": meta})
        assert 1.5 in map(float, rows(project)[0])
        project.samovar("import", "t.ktr", "--to", f"new{len(sql)}{sql[7]}")
        assert ("price: double" in (project / f"new{len(sql)}{sql[7]}/t.pipeline.yaml").read_text()) == bool(kind)


@on_all
def test_lookups(project, server):
    server.execute("create table t (id int, v varchar(9), day date)", "insert into t values (1, 'a', '2024-01-01'), (2, null, '2024-02-01'), (2, null, '2024-03-01')")
    source = {"type": "TableInput", "sql": "select 1 as id, 'x' as v union all select 2, '' union all select 5, 'a' order by 1"}

    def found(keys, values, **more):
        return [row[2:] for row in given(project, server, source, {"type": "DBLookup", "lookup": {"table": "t", "key": keys, "value": values, **more}})]

    assert found(key("id"), value("v", "w", default="none", type="String")) == [("a",), (None,), ("none",)]
    assert found(key("v", "= ~NULL"), value("id", "n", default="-1", type="Integer")) == [(-1,), (2,), (1,)]
    assert found([key("id", "<"), key("v", "IS NULL")], value("day"), orderby="day desc", eat_row_on_failure=True) == [("2024-03-01",)]
    assert found(key("id", "BETWEEN", "id", "id"), [], eat_row_on_failure=True) == [(), ()]
    assert "several rows" in project.samovar("run", write(project, server, source, {"type": "DBLookup", "lookup": {"table": "t", "key": key("id"), "value": value("v"), "fail_on_multiple": True}}), status=1).stderr
    names = grid({"table": "String", "column": "String"}, ["t", "V"], ["t", "w"], ["nowhere", "v"])
    exists = {"tablenamefield": "table", "resultfieldname": "is"}
    assert [row[2] for row in given(project, server, names, {"type": "TableExists", **exists})] == [True, True, False]
    assert [row[2] for row in given(project, server, names, {"type": "ColumnExists", "istablenameInfield": True, "columnnamefield": "column", **exists})] == [True, False, False]


@on_servers
def test_an_output_writes_null_for_empty_text_and_rounds(project, server):
    moment = "datetime" if server.family == "mysql" else "timestamp(0)"
    server.execute(f"create table t (id int primary key, v varchar(9), price decimal(5, 2), at {moment}, day date)")
    source = {"type": "TableInput", "sql": "select 1.6 as id, '' as v, 1.005 as price, timestamp '2024-01-02 03:04:05.25' as at, timestamp '2024-01-02 23:00:00' as day"}
    assert run(project, server, source, {"type": "TableOutput", "table": "t"}) == [(2, None, Decimal("1.01"), datetime.datetime(2024, 1, 2, 3, 4, 5), datetime.date(2024, 1, 2))]
    chosen = {"type": "TableOutput", "table": "t", "specify_fields": True, "fields": fields({"column_name": "id", "stream_name": "n"})}
    twice = grid({"n": "Integer", "v": "String"}, [2, "x"], [3, "y"])
    assert len(run(project, server, twice, chosen, status=1)) == 1
    assert run(project, server, twice, {**chosen, "ignore_errors": True})[1] == (3, None, None, None, None)


@on_all
def test_generated_keys_reach_the_next_table(project, server):
    server.execute(f"create table t (id {counting(server)}, v varchar(9))", "create table u (id int references t (id), v varchar(9))", "insert into t (v) values ('old')")
    parent = {"type": "TableOutput", "table": "t", "truncate": True, "return_keys": True, "return_field": "id"}
    written = run(project, server, grid({"v": "String"}, ["a"], ["b"]), parent, {"type": "TableOutput", "table": "u"})
    assert [v for _, v in written] == ["a", "b"] and server.execute("select * from u order by 1") == written


@on_all
def test_an_error_hop_takes_the_rows_that_a_table_refuses(project, server):
    server.execute("create table t (id int primary key, v varchar(9))", "create table u (id int, v varchar(9))")
    source, hop = grid({"id": "Integer", "v": "String"}, [1, "a"], [1, "b"]), {"source_step": "to t", "target_step": "to u", "is_enabled": True}
    outputs = [{"name": f"to {name}", "type": "TableOutput", "table": name, "truncate": True} for name in "tu"]
    more = {"step_error_handling": {"error": hop}, "hops": [("in", "to t"), ("to t", "to u")]}
    assert run(project, server, source, *outputs, **more) == [(1, "a")] and server.execute("select * from u") == [(1, "b")]
    more["hops"].append(("to t", "out"))
    assert run(project, server, source, *outputs, {"type": "TableOutput", "table": "u"}, **more) == [(1, "a")]
    assert server.execute("select * from u order by v") == [(1, "a"), (1, "b")]


@on("sqlite")
def test_a_connection_without_booleans_gets_letters(project, server):
    server.execute("create table t (v char(1))")
    connection = described(server, attributes={"attribute": {"code": "SUPPORTS_BOOLEAN_DATA_TYPE", "attribute": "N"}})
    project.samovar("run", transformation(project, grid({"v": "Boolean"}, ["true"], ["N"]), {"type": "TableOutput", "connection": "my db", "table": "t"}, connection=connection))
    assert server.execute("select * from t") == [("Y",), ("N",)]


@on_all
def test_rows_choose_their_table(project, server):
    server.execute("drop table if exists t_202402", "create table t (id int, v varchar(9))", "create table u (id int, v varchar(9))", "create table t_202402 (day date)")
    named = lambda *tables: grid({"id": "Integer", "v": "String", "to": "String"}, *[[n, "x", table] for n, table in enumerate(tables)])
    output = {"type": "TableOutput", "tablename_in_field": True, "tablename_field": "to", "tablename_in_table": False}
    assert run(project, server, named("t", "u; drop table t"), output, status=1) == []
    assert run(project, server, named("t", "u", "t"), output) == [(0, "x"), (2, "x")] and server.execute("select * from u") == [(1, "x")]
    run(project, server, grid({"day": "Date yyyyMMdd"}, ["20240229"]), {"type": "TableOutput", "table": "t", "partitioning_enabled": True, "partitioning_field": "day", "partitioning_monthly": True})
    assert str(server.execute("select day from t_202402")[0][0]) == "2024-02-29"
    server.execute("drop table t_202402")


@on_all
@pytest.mark.parametrize("index", ["primary key", ""])
def test_insert_update_keeps_what_is_only_inserted(project, server, index):
    server.execute(f"create table t (id int {index}, made varchar(9), v varchar(9))", "insert into t values (1, 'old', 'old')")
    source = grid({"id": "Integer", "v": "String"}, [1, "a"], [2, "b"], [2, "c"])
    step = by_key("InsertUpdate", key("id"), [value("id", update=False), value("made", "v", update=False), value("v", update=True)])
    assert run(project, server, source, step) == [(1, "old", "a"), (2, "b", "c")]
    server.execute("delete from t where id = 2", "update t set v = 'mine'")
    assert run(project, server, source, {**step, "update_bypassed": True}) == [(1, "old", "mine"), (2, "b", "b")]


@on_all
def test_updates_and_deletes(project, server):
    server.execute("create table t (id int, v varchar(9))", "insert into t values (1, 'a'), (2, null), (3, 'c')")
    source = grid({"id": "Integer", "v": "String", "new": "Integer"}, [1, "x", 10], [7, None, 70], [None, "z", 0])
    update = by_key("Update", key("id"), [value("v")])
    assert run(project, server, source, update, status=1)[0] == (1, "a")
    assert run(project, server, source, {**update, "error_ignored": True}) == [(1, "x"), (2, None), (3, "c")]
    server.execute("create table u (id int, found boolean)")
    run(project, server, source, {**update, "error_ignored": True, "ignore_flag_field": "found"}, {"type": "TableOutput", "table": "u"})
    assert set(server.execute("select * from u")) == {(1, True), (7, False), (None, False)}
    assert run(project, server, source, by_key("Update", key("id"), [value("id", "new")], error_ignored=True)) == [(2, None), (3, "c"), (10, "x")]
    assert run(project, server, source, by_key("InsertUpdate", key("v", "= ~NULL"), [value("id", "new"), value("v")])) == [(0, "z"), (3, "c"), (10, "x"), (70, None)]
    assert run(project, server, source, by_key("Delete", key("id", "BETWEEN", "id", "new"))) == [(0, "z")]


@on_all
def test_synchronize_after_merge(project, server):
    server.execute("create table t (id int primary key, v varchar(9))", "insert into t values (1, 'a'), (2, 'b'), (3, 'c')")
    source = grid({"id": "Integer", "v": "String", "flag": "String"}, [1, "x", "identical"], [2, "y", "changed"], [3, "c", "deleted"], [3, "z", "new"], [9, "q", "changed"])
    orders = {"operation_order_field": "flag", "order_insert": "new", "order_update": "changed", "order_delete": "deleted"}
    step = by_key("SynchronizeAfterMerge", key("id"), [value("id", update=False), value("v", update=True)], **orders)
    assert run(project, server, source, {**step, "perform_lookup": True}, status=1) == [(1, "a"), (2, "b"), (3, "c")]
    assert run(project, server, source, step) == [(1, "a"), (2, "y"), (3, "z")]


@on_all
def test_scripts(project, server):
    server.execute("create table t (id int, v varchar(30))")
    script = lambda sql, *names, **more: {"type": "ExecSQL", "sql": sql, "execute_each_row": bool(names), "arguments": {"argument": [{"name": name} for name in names]}, **more}
    assert run(project, server, script("insert into t values (1, ';'); insert into t values (2, 'b');")) == [(1, ";"), (2, "b")]
    source = grid({"id": "Integer", "v": "String"}, [1, "it's'); --"])
    assert run(project, server, source, script("update t set v = '?' where id = ?;", "v", "id"))[0] == (1, "it's'); --")
    assert run(project, server, source, script("delete from t where v = ?", "v", set_params=True)) == [(2, "b")]
    assert run(project, server, source, script("insert into t values (?, 'c'); delete from t where id = ?", "id", "id")) == [(2, "b")]
    statements = grid({"sql": "String"}, ["create table u (id int)"], ["insert into u values (5); update t set id = 3"], [None])
    assert run(project, server, statements, {"type": "ExecSQLRow", "sql_field": "sql"}) == [(3, "b")] and server.execute("select * from u") == [(5,)]


@pytest.mark.parametrize(
    "steps, words",
    [
        ([{"type": "TableInput", "sql": "-- first\ndelete from t returning id"}], "DELETE"),
        ([grid({"v": "String"}), {"type": "ExecSQL", "sql": "drop table t_?", "execute_each_row": True, "arguments": {"argument": {"name": "v"}}}], "pastes `v`"),
        ([{"type": "ExecSQL", "sql": "truncate table s.t"}, {"type": "TableInput", "sql": "select * from s.t"}], "reads `t`"),
        ([grid({"v": "String"}), {"type": "CombinationLookup", "table": "t", "crc": True, "fields": {"key": {"name": "v", "lookup": "v"}, "return": {"name": "id"}}}], "`crc`"),
    ],
)
def test_what_would_work_otherwise_is_a_placeholder(project, steps, words):
    transformation(project, *[step if step["type"] == "DataGrid" else {**step, "connection": "db"} for step in steps])
    [part] = imported(project)["unsupported"]
    assert words in part["reason"]


@on_servers
def test_bulk_loaders(project, server):
    server.execute("create table t (id int primary key, v varchar(9))", "insert into t values (1, 'old'), (9, 'old')")
    source, mapping = grid({"n": "Integer", "s": "String"}, [1, "a"], [2, ""]), [{"stream_name": "id", "field_name": "n"}, {"stream_name": "v", "field_name": "s"}]
    loader = {"type": "MySQLBulkLoader", "table": "t", "mapping": mapping, "delimiter": ";"}
    assert run(project, server, source, {**loader, "ignore": True}) == [(1, "old"), (2, None), (9, "old")]
    assert run(project, server, source, {**loader, "replace": True}) == [(1, "a"), (2, None), (9, "old")]
    assert run(project, server, source, {**loader, "type": "PGBulkLoader", "load_action": "TRUNCATE"}) == [(1, "a"), (2, None)]


@on_all
@pytest.mark.parametrize("method", ["tablemax", "autoinc"])
def test_a_dimension_is_kept_and_looked_into(project, server, method):
    moment = "datetime" if server.family == "mysql" else "timestamp"
    server.execute(f"create table t (tk {counting(server)}, version int, since {moment}, until {moment}, id int, city varchar(9), name varchar(9), last char(1))")
    types, unknown = {"id": "Integer", "city": "String", "name": "String", "day": "Date yyyyMMdd"}, int(method == "autoinc" and server.family != "postgresql")
    parts = {"key": {"name": "id", "lookup": "id"}, "date": {"name": "day", "from": "since", "to": "until"}, "return": {"name": "tk", "creation_method": method, "version": "version"}}
    kept = [{"name": "city", "lookup": "city", "update": "Insert"}, {"name": "name", "lookup": "name", "update": "Punch through"}, {"lookup": "last", "update": "LastVersion"}]
    source = grid(types, [7, "Oslo", "Ann", "20240101"], [7, "Oslo", "Ann", "20240102"], [7, "Rome", "Anna", "20240301"])
    table = run(project, server, source, {"type": "DimensionLookup", "table": "t", "update": True, "fields": {**parts, "field": kept}, "min_year": 1900, "max_year": 2199})
    assert [(row[0] - unknown, row[1], str(row[2])[:10], str(row[3])[:10], *row[4:]) for row in table] == [
        (0, 1, "None", "None", None, None, None, None),
        (1, 1, "1900-01-01", "2024-03-01", 7, "Oslo", "Anna", "N"),
        (2, 2, "2024-03-01", "2199-12-31", 7, "Rome", "Anna", "Y"),
    ]
    asked = grid({"id": "Integer", "day": "Date yyyyMMdd"}, [7, "20240229"], [7, "20240301"], [8, "20240301"])
    lookup = {"type": "DimensionLookup", "table": "t", "update": False, "fields": {**parts, "field": {"name": "where", "lookup": "city", "update": "String"}}}
    assert [(row[2] - unknown, row[3]) for row in given(project, server, asked, lookup)] == [(1, "Oslo"), (2, "Rome"), (0, None)]


@on_all
def test_combinations(project, server):
    server.execute("create table t (tk int, a varchar(9), b int)", "create table u (tk int, n int)", "insert into t values (4, 'x', null)")
    source = grid({"a": "String", "b": "Integer", "n": "Integer"}, ["x", None, 1], ["", 2, 2], [None, 2, 3])
    step = {"type": "CombinationLookup", "table": "t", "replace": True, "fields": {"key": [{"name": name, "lookup": name} for name in "ab"], "return": {"name": "tk", "creation_method": "tablemax"}}}
    assert run(project, server, source, step, {"type": "TableOutput", "table": "u"}) == [(4, "x", None), (5, None, 2)]
    assert server.execute("select n, tk from u order by n") == [(1, 4), (2, 5), (3, 5)]


def test_a_kafka_producer(project):
    topic = Topic()
    step = {"type": "KafkaProducerOutput", "connectionType": "DIRECT", "directBootstrapServers": address(), "topic": topic.name, "keyField": "k", "messageField": "m", "advancedConfig": ""}
    project.samovar("run", transformation(project, grid({"k": "String", "m": "String"}, ["a", "甲"]), step))
    assert [(message.key(), message.value().decode()) for message in topic.messages()] == [(b"a", "甲")]
    file = project / "t.ktr"
    file.write_text(file.read_text().replace("<advancedConfig>", '<advancedConfig><option property="security.protocol" value="SSL"/>'))
    assert "security.protocol" in imported(project)["unsupported"][0]["reason"]
