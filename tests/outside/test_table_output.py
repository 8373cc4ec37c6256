"""Writing to the real servers. Their own drivers read the rows back."""

import datetime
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
from conftest import MYSQLS, numbers, on, on_all, on_every_driver, on_servers, table, typed

PAIR = {"id": "int", "name": "string"}


def errors(project):
    """The field, value and line of each bad row that `keeping_errors` has kept."""
    return duckdb.sql(f"select error_field, error_value, error_line::int from read_csv('{project / 'bad.csv'}', all_varchar = true)").fetchall()


def keeping_errors(project, *steps, **controls):
    return project.pipeline(*steps, {"type": "csv-output", "from": f"s{len(steps) - 1}.errors", "path": "bad.csv"}, **controls)


@on_every_driver
def test_the_contracts_file_is_loaded_and_upserted(server, project, data):
    server.load_lineitem(data / "lineitem.csv", 0)
    with (data / "lineitem.csv").open() as whole:
        (project / "lineitem.csv").write_text("".join(line for _, line in zip(range(20_001), whole)))
    run = ["run", shutil.copy(tpch.CONTRACT / "to-database.pipeline.yaml", project.folder), "-p", f"target={server.url()}"]
    spelled = lambda rows: [[f"{cell:.2f}" if isinstance(cell, (int, float, Decimal)) else str(cell) for cell in row] for row in rows]
    expected = spelled(duckdb.sql(peers.query("csv-to-hive", str(project.folder))).fetchall())
    project.samovar(*run)
    assert spelled(server.execute("select * from lineitem order by 1, 4")) == expected
    assert "lineitem.csv:2, step load, field l_orderkey, l_linenumber" in project.samovar(*run, status=1).stderr

    server.execute("delete from lineitem where l_linenumber = 2", "update lineitem set l_comment = null where l_linenumber = 3")
    project.samovar(*run, "-p", "mode=upsert")
    assert spelled(server.execute("select * from lineitem order by 1, 4")) == expected


@on_every_driver
@pytest.mark.parametrize("way", ["loader", "statements", "upsert", "update", "created"])
def test_every_type_survives_a_copy(server, project, way):
    fields, printed = column_types.fill(server)
    server.execute("update t set c0 = 0 where c0 is null")
    settings = {"mode": way, "keys": "c0"} if way in ("upsert", "update") else {}
    if way == "update":
        server.execute("insert into u (c0) select c0 from t")
    if way == "created":
        server.execute("drop table u")
    if way == "statements":
        # The duplicate makes the loader's attempt fail.
        server.execute("create unique index one_each on u (c0)", "insert into t (c0) values (0)")
    project.pipeline(table(server, "input", "t"), table(server, "output", "u", create={}, **settings), error_limit={"rows": int(way == "statements")})
    project.run()
    if way != "created":
        assert server.execute("select * from u order by c0") == server.execute("select * from t order by c0")[:2]
    read = lambda name: (project.pipeline(table(server, "input", name)), sorted(project.rows("s0"), key=lambda row: row[0])[:2])[1]
    assert read("u") == read("t")


@on_servers
def test_random_values_arrive_exact_by_every_way(server, project):
    rng = random.Random(2)
    pieces = ["\\", "\\N", "\t", "\n", "\r\n", "'", '"', "\\.", "NULL", " ", "茶", "🫖", "?", "%s", "\x1a", "a"]
    decimal = lambda: Decimal(f"{rng.choice('+-')}{rng.randrange(10 ** rng.randrange(1, 20))}e{rng.randrange(-9, 9)}")
    rows = [(n, "".join(rng.choices(pieces, k=rng.randrange(5))), decimal(), rng.uniform(-1, 1) * 10.0 ** rng.randrange(-30, 30)) for n in range(2000)]
    source = typed({"n": "int", "s": "string", "d": "decimal(38,9)", "f": "double"}, *([n, s, f"{d:f}", repr(f)] for n, s, d, f in rows))
    # With a column that we know only as text, PostgreSQL's COPY is text too.
    for kind, mode in [("decimal(38,9)", "insert"), ("decimal(60,9)", "insert"), ("decimal(38,9)", "upsert"), ("decimal(60,9)", "upsert")]:
        server.execute("drop table if exists t", f"create table t (n int primary key, s text, d {kind}, f double precision)")
        project.pipeline(source, table(server, "output", "t", mode=mode))
        project.run()
        assert server.execute("select * from t order by n") == rows


@on_every_driver
@pytest.mark.parametrize("key", ["primary key", "not null"])
def test_each_mode_does_what_rows_one_by_one_would(server, project, key):
    server.execute(f"create table t (id int {key}, name varchar(9), kept int default 7)")
    model, rng = {}, random.Random(3)
    for turn, mode in enumerate(["upsert", "update", "delete", "upsert", "update", "replace-all", "delete", "upsert"]):
        ids = rng.sample(range(900), 600) if mode == "replace-all" else rng.choices(range(900), k=1200)
        rows, counts = [(id, rng.choice([None, "", f"{turn}-{index}"])) for index, id in enumerate(ids)], [len(ids), 0, 0, 0]
        if mode == "replace-all":
            model.clear()
        for id, name in rows:
            is_missed = id not in model and mode in ("update", "delete")
            counts[1 + is_missed + (is_missed and mode == "update")] += 1
            if mode == "delete":
                model.pop(id, None)
            elif not is_missed:
                model[id] = name
        project.pipeline(typed(PAIR, *rows), table(server, "output", "t", mode=mode, keys="ID"), error_limit={"percent": 100})
        assert project.run()["balance"]["s1"] == counts, mode
        assert server.execute("select * from t order by id") == [(id, name, 7) for id, name in sorted(model.items())]


@on_every_driver
def test_a_rejected_batch_is_narrowed_to_its_bad_rows(server, project):
    server.execute("create table t (id int primary key, name varchar(9) not null, amount int, constraint t_amount_check check (amount >= 0))")
    lines = {n: f"{n},a,1" for n in range(2, 20_000)} | {7: "3,again,1", 9000: "9000,NULL,1", 9001: "9001,a,-5", 15_000: "15000,a,1.5", 19_999: "2,again,1"}
    (project / "in.csv").write_text("id,name,amount\n" + "\n".join(lines.values()))
    steps = [{"type": "csv-input", "path": "in.csv", "null-text": "NULL"}, table(server, "output", "t")]
    keeping_errors(project, *steps)
    assert project.run()["balance"]["s1"] == [19_998, 19_993, 0, 5]
    assert errors(project) == [("id", "3", 7), ("name", "NULL", 9000), ("amount", "-5", 9001), ("amount", "1.5", 15_000), ("id", "2", 19_999)]
    assert server.execute("select count(*), max(name) from t") == [(19_993, "a")]

    server.execute("delete from t")
    for limit, status in [({"rows": 4}, 1), ({"percent": 0.02}, 1), ({"rows": 9, "percent": 0.02}, 1), ({"rows": 5, "percent": 0.03}, 0)]:
        project.pipeline(*steps, error_limit=limit)
        assert 'in.csv:7, step s1, field id, value "3"' in project.run(status=status)["said"]
        assert server.execute("select count(*) from t") == [(0 if status else 19_993,)]


# The column's type, the field's, a value that the server would change, and one that fits.
CHANGED = [
    ("varchar(3)", "string", "abc ", "茶茶茶"),
    ("timestamp(2)", "timestamp", "2024-01-01 00:00:00.125", "2024-01-01 00:00:00.12"),
    ("time(0)", "string", "10:00:00.5", "10:00:00"),
    ("decimal(4,2)", "string", "1.255", "1.25"),
    ("decimal(50,2)", "double", "1e-7", "0.5"),
    ("smallint", "int", "32768", "32767"),
    ("date", "timestamp", "2024-01-01 12:00:00", "2024-01-01 00:00:00"),
]


@pytest.mark.parametrize(
    "server, kind, field, changed, fitting",
    [(server, *case) for server in ["postgresql", *MYSQLS] for case in CHANGED]
    + [(server, *case) for server in MYSQLS for case in [("double", "double", "NaN", "1"), ("year", "int", "24", "2024"), ("enum('a')", "string", "b", "a"), ("timestamp not null", "timestamp", None, "2024-01-01"), ("text character set latin1", "string", "茶", "é")]]
    + [("postgresql", "numeric(5,-2)", "int", "12345", "12300"), ("postgresql", "numeric(5,2)[]", "string", "{1,1.239}", "{0,1.23}")]
    + [("sqlite", "decimal(30,4)", "string", "1234567890123.4567", "12345678901.4567"), ("sqlite", "real", "double", "NaN", "1"), ("postgresql", "uuid", "string", "nonsense", "")],
    indirect=["server"],
)
def test_a_value_that_would_be_changed_is_a_bad_row(server, project, kind, field, changed, fitting):
    server.execute(f"create table t (n int, v {kind})")
    keeping_errors(project, typed({"n": "int", "v": field}, [1, changed], [2, fitting]), table(server, "output", "t"))
    project.run()
    assert server.execute("select n from t") == [(2,)]
    assert [(field, line) for field, _, line in errors(project)] == [("v", 1)]


@on("mariadb")
def test_zero_dates_and_a_key_of_zero_survive(server, project):
    server.execute(*(f"create table {name} (id int auto_increment primary key, day date, moment datetime)" for name in "tu"))
    server.execute("set sql_mode = 'NO_AUTO_VALUE_ON_ZERO'", "insert into t values (0, '0000-00-00', '2024-00-15 01:02:03'), (1, '2024-01-31', null)")
    project.pipeline(table(server, "input", "t", fields={"day": "string", "moment": "string"}), table(server, "output", "u"))
    project.run()
    assert server.execute("select * from u") == [(0, "0000-00-00", "2024-00-15 01:02:03"), (1, datetime.date(2024, 1, 31), None)]


@on(*MYSQLS)
def test_mysql_with_or_without_local_files_and_with_a_second_unique_index(server, project):
    server.execute("create table t (id int primary key, name varchar(9) unique)")
    [(before,)] = server.execute("select @@local_infile")
    for allowed in [0, 1]:
        server.execute(f"set global local_infile = {allowed}")
        loads = lambda: int(server.execute("show global status like 'Com_load'")[0][1])
        project.pipeline(typed(PAIR, [allowed, f"n{allowed}"]), table(server, "output", "t"))
        earlier, _ = loads(), project.run()
        assert loads() > earlier or not allowed
    server.execute(f"set global local_infile = {before}")
    keeping_errors(project, typed(PAIR, [5, "n0"], [1, "new"]), table(server, "output", "t", mode="upsert"))
    project.run()
    assert (server.execute("select * from t order by id"), errors(project)) == ([(0, "n0"), (1, "new")], [("name", "n0", 1)])

    server.execute("create table u (id int, name text) engine = MyISAM")
    project.pipeline(typed(PAIR), table(server, "output", "u"))
    assert "cannot roll back" in project.run(status=2)["said"]


@on_every_driver
def test_the_tables_of_one_database_change_together_or_not_at_all(server, project):
    server.execute("create table t (id int, name text)", "create table u (note text)", "insert into t values (0, 'old')")
    statement = lambda sql, **more: {"type": "execute-sql", "connection": server.url(), "sql": sql, **more}

    def steps(closing):
        output = table(server, "output", "t", mode="replace-all", pre_sql="insert into u select name from t", post_sql=["insert into u select max(name) from t", closing])
        each = statement("insert into u values (?)", arguments="upper(name) || '?'", **{"from": "s0"})
        return typed(PAIR, [1, "it's; --"]), output, each, statement("insert into u values ('${p}')", **{"from": []}), {"type": "csv-output", "from": "s0", "path": "out.csv"}

    project.pipeline(*steps("insert into missing values (1)"))
    project.samovar("preview", "p.pipeline.yaml", "--step", "s2", "-p", "p=once")
    said = project.run("-p", "p=once", status=1)["said"]
    assert "step s1, setting post-sql/1" in said and "as they were" in said
    assert (server.execute("select * from t"), server.execute("select * from u"), (project / "out.csv").exists()) == ([(0, "old")], [], False)
    project.pipeline(*steps("delete from u where note = ''"))
    project.run("-p", "p=o'nce")
    assert (server.execute("select * from t"), server.execute("select * from u")) == ([(1, "it's; --")], [("old",), ("o'nce",), ("IT'S; --?",), ("it's; --",)])
    assert project.leftovers() == []


@on_all
def test_a_table_can_be_replaced_by_its_own_rows(server, project):
    server.execute("create table t (id int, pad text)", f"insert into t select seq, '{'x' * 900}' from {numbers(server, 60_000)}")
    project.pipeline(table(server, "input", "t"), {"type": "formula", "fields": {"id": "-id"}}, table(server, "output", "t", mode="replace-all"))
    project.run()
    assert server.execute("select count(*), min(id), max(id) from t") == [(60_000, -60_000, -1)]


@on_all
@pytest.mark.parametrize("mode, key", [("upsert", "primary key"), ("upsert", ""), ("update", "primary key")])
def test_a_null_can_keep_the_stored_value(server, project, mode, key):
    server.execute(f"create table t (id int {key}, a varchar(9), b int)", "insert into t values (1, 'old', 1), (2, 'old', 2), (3, 'old', 3)")
    rows = [1, None, 10], [2, "first", None], [3, None, None], [2, None, 20], [2, None, None]
    project.pipeline(typed({"id": "int", "a": "string", "b": "int"}, *rows), table(server, "output", "t", mode=mode, keys=["id"], null_keeps_value=True))
    project.run()
    assert server.execute("select * from t order by id") == [(1, "old", 10), (2, "first", 20), (3, "old", 3)]


@on_all
def test_a_new_table_comes_from_the_proposed_or_the_edited_statement(server, project):
    source = typed({"id": "int", 'odd "`name': "string", "price": "decimal(9,3)"}, [1, "a", "1.25"], [1, "b", "1.5"], [2, "c", "1.255"])
    project.pipeline(source, table(server, "output", "t"))
    assert "Set `create`" in project.run(status=2)["said"]
    project.pipeline(source, table(server, "output", "t", mode="upsert", keys="id", create={}))
    ddl = json.loads(project.samovar("check", "p.pipeline.yaml", "--json").stdout)["proposals"]["s1"]["create/ddl"]
    keeping_errors(project, source, table(server, "output", "t", mode="upsert", create={"ddl": ddl.replace("(9,3)", "(9,2)")}))
    project.run()
    assert (server.execute("select * from t"), errors(project)) == ([(1, "b", 1.5)], [("price", "1.255", 3)])


@on("postgresql")
def test_mapping(server, project):
    server.execute("create table t (id int generated always as identity, a text not null, b text, twice int generated always as (id * 2) stored)")
    source = typed({"x": "int", "y": "string", "z": "string"}, [5, "y", "z"])
    for mapping, status, said in [("by-name", 2, "No field fills the column `a`"), ({"a": "z"}, 0, "No field fills b, which will be NULL"), ("by-position", 0, "Done")]:
        project.pipeline(source, table(server, "output", "t", mapping=mapping))
        assert said in project.run(status=status)["said"]
    assert server.execute("select * from t") == [(1, "z", None, 2), (5, "y", "z", 10)]


@on_servers
@pytest.mark.parametrize("mode, rebalance", [("insert", False), ("insert", True), ("upsert", True)])
def test_several_writers_keep_each_keys_order(server, project, mode, rebalance):
    server.execute("create table t (id int primary key, turn int)")
    keys = 3000 if mode == "upsert" else 30_000
    (project / "in.csv").write_text("id,turn\n" + "".join(f"{n % keys},{n // keys}\n" for n in range(30_000)))
    project.pipeline({"type": "csv-input", "path": "in.csv"}, table(server, "output", "t", mode=mode), speed={"channels": 3, "rebalance": rebalance})
    project.run()
    assert server.execute("select count(*), min(turn), max(turn) from t") == [(keys, 30_000 // keys - 1, 30_000 // keys - 1)]
    if server.kind == "postgresql":
        # Each statement has about a third of a batch, and those of inserts are twice as large.
        assert server.execute("select count(*) from t group by xmin::text order by 1 desc")[0][0] < (3000 if mode == "upsert" else 6000)


@on_servers
def test_a_server_lost_while_writing_fails_the_run_and_keeps_nothing(server, project):
    server.execute("create table t (id int)")
    (project / "in.csv").write_text("id\n" + "1\n" * 5000)
    process = project.start("run", project.pipeline({"type": "csv-input", "path": "in.csv"}, table(server, "output", "t"), speed={"rows-per-second": 200}), stderr=subprocess.PIPE)
    writers = "select pid from pg_stat_activity where backend_xid is not null and application_name = 'samovar'" if server.kind == "postgresql" else "select trx_mysql_thread_id from information_schema.innodb_trx where trx_rows_modified > 0"
    while not (found := server.execute(writers)):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.2)
    server.execute(f"select pg_terminate_backend({found[0][0]})" if server.kind == "postgresql" else f"kill {found[0][0]}")
    said = process.communicate(timeout=60)[1]
    assert (process.returncode, server.execute("select * from t")) == (1, [])
    assert "Writing to" in said and "s3cret" not in said
