"""Reading PostgreSQL, MariaDB and SQLite, against the real servers."""

import functools
import json
import random
import shutil
import subprocess
import time
from contextlib import ExitStack
from decimal import Decimal

import duckdb
import peers
import pytest
import servers
import tpch

SERVERS = ["postgresql", "mariadb"]
on_all = pytest.mark.parametrize("server", [*SERVERS, "sqlite"], indirect=True)
on_servers = pytest.mark.parametrize("server", SERVERS, indirect=True)


@pytest.fixture(scope="module")
def start():
    with ExitStack() as stack:
        yield functools.cache(lambda kind: stack.enter_context(servers.started(kind)))


@pytest.fixture
def server(request, start):
    server = start(request.param)
    server.execute("drop table if exists t")
    return server


def read(project, server, *arguments, status=0, **settings):
    """The rows, and what was said."""
    step = {"type": "table-input", "connection": server.url(), **{key.replace("_", "-"): value for key, value in settings.items()}}
    done = project.samovar("preview", project.pipeline(step), "--step", "s0", "--rows", "all", "--format", "jsonl", *arguments, status=status)
    return [list(json.loads(line, parse_float=Decimal).values()) for line in done.stdout.splitlines()], done.stderr


def types(project):
    return [field["type"] for field in json.loads(project.samovar("check", "p.pipeline.yaml", "--json").stdout)["steps"]["s0"]["main"]]


@on_all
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


# The column's type, a value in SQL, the field's type, and the value as printed.
EVERYWHERE = [
    ("bigint", "-9223372036854775807", "bigint", -9223372036854775807),
    ("decimal(10,2)", "-1.08", "decimal(10,2)", Decimal("-1.08")),
    ("double precision", "0.30000000000000004", "double", Decimal("0.30000000000000004")),
    ("varchar(9)", "''", "string", ""),
    ("text", "'茶 🫖'", "string", "茶 🫖"),
    ("date", "'1000-01-01'", "date", "1000-01-01"),
]
TYPES = {
    "mariadb": [
        ("tinyint(1)", "-2", "tinyint", -2),
        ("tinyint(1) unsigned", "255", "smallint", 255),
        ("mediumint", "-8388608", "int", -8388608),
        ("int unsigned", "4294967295", "bigint", 4294967295),
        ("bigint unsigned", "18446744073709551615", "decimal(20,0)", 18446744073709551615),
        ("bit(20)", "b'10000000000000000001'", "bigint", 524289),
        ("year", "2024", "int", 2024),
        ("float", "1234567.9", "float", Decimal("1234567.9")),
        ("decimal(38,18)", "1.5", "decimal(38,18)", Decimal("1.5")),
        ("datetime(6)", "'2022-10-13 10:00:00.123456'", "timestamp", "2022-10-13T10:00:00.123456"),
        ("timestamp(3) null", "from_unixtime(1.5)", "instant", "1970-01-01T08:00:01.5+08:00"),
        ("time(6)", "'-838:59:58.000001'", "string", "-838:59:58.000001"),
        ("json", """'{"a": [1]}'""", "string", '{"a": [1]}'),
        ("varchar(9) collate utf8mb4_bin", "'Aa'", "string", "Aa"),
        ("varchar(9) character set gbk", "'茶'", "string", "茶"),
        ("enum('a', 'b')", "'b'", "string", "b"),
        ("varbinary(4)", "x'00ff'", "binary", "00ff"),
        ("blob", "x'61'", "binary", "61"),
    ],
    "postgresql": [
        ("boolean", "false", "boolean", False),
        ("smallint", "-32768", "smallint", -32768),
        ("real", "1234567.9", "float", Decimal("1234567.9")),
        ("numeric(38,18)", "12345678901234567890.000000000000000001", "decimal(38,18)", Decimal("12345678901234567890.000000000000000001")),
        ("timestamp", "'2022-10-13 10:00:00.123456'", "timestamp", "2022-10-13T10:00:00.123456"),
        ("timestamptz", "'1969-12-31 23:59:59.5+00'", "instant", "1970-01-01T07:59:59.5+08:00"),
        ("char(5)", "'a'", "string", "a"),
        ("jsonb", """'{"a":[1]}'""", "string", '{"a": [1]}'),
        ("uuid", "'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'", "string", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
        ("int[]", "'{1,NULL}'", "string", "{1,NULL}"),
        ("interval", "'1 day'", "string", "1 day"),
        ("bytea", r"'\x00ff'", "binary", "00ff"),
    ],
    "sqlite": [
        ("tinyint", "300", "bigint", 300),
        ("boolean", "1", "boolean", True),
        ("datetime", "'2022-10-13 10:00:00.123456'", "timestamp", "2022-10-13T10:00:00.123456"),
        ("blob", "x'00ff'", "binary", "00ff"),
        ("", "1.5", "double", Decimal("1.5")),
    ],
}


@on_all
@pytest.mark.parametrize("source", [{"table": "T"}, {"sql": "select * from t;"}])
def test_every_type_survives(server, project, source):
    columns, written, fields, printed = zip(*EVERYWHERE, *TYPES[server.kind])
    server.execute(f"create table t ({', '.join(f'c{index} {kind}' for index, kind in enumerate(columns))})")
    server.execute(f"insert into t values ({', '.join(written)}), ({', '.join(['null'] * len(written))})")
    assert read(project, server, **source)[0] == [list(printed), [None] * len(printed)]
    assert types(project) == list(fields)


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


@on_all
@pytest.mark.parametrize("readers", [2, 3, 7, 40])
def test_ranges_give_each_row_once(server, project, readers):
    keys = [*range(1, 11), None, 10, -(2**63) + 1 if readers == 3 else 0, 2**63 - 1 if readers == 3 else 5]
    server.execute("create table t (i int, k bigint)", "insert into t values " + ",".join(f"({i}, {'null' if k is None else k})" for i, k in enumerate(keys)))
    assert sorted(read(project, server, table="t", split_key="K", readers=readers, where="i = 0 or i > 1")[0]) == [[i, k] for i, k in enumerate(keys) if i != 1]


def million(server):
    numbers = "generate_series(1, 1000000) seq" if server.kind == "postgresql" else "seq_1_to_1000000"
    server.execute("create table t (id bigint primary key, pad text)", f"insert into t select seq, repeat('x', 60) from {numbers}")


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


@on_servers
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
    note = {"mariadb": "# it's\n", "postgresql": "e'\\'${p}' as e,", "sqlite": ""}[server.kind]
    assert read(project, server, "-p", f"p={value}", sql=f"select {note} '${{p}}' as p")[0][0][-1] == value
    server.execute("create table t (n int)", "insert into t values (1)")
    assert "There is no table" in read(project, server, table="t; delete from t", status=2)[1]
    for sql in ["delete from t returning n", "select 1; delete from t", "drop table t"]:
        assert project.start("sql", sql, "--connection", server.url(), stderr=subprocess.DEVNULL).wait(60) in (1, 2)
    assert server.execute("select n from t") == [(1,)]


@on_servers
def test_passwords_come_from_the_environment_and_are_never_shown(server, project, monkeypatch):
    connections = {"shop": {"url": server.url(None), "password-env": "SHOP_PASSWORD"}, "leaky": {"url": server.url()}}
    (project / "samovar.yaml").write_text(json.dumps({"connections": connections}))
    query = lambda connection, status: project.samovar("sql", "select 1 as n", "--connection", connection, "--format", "csv", "-v", status=status)
    said = [query("shop", 2).stderr, query("leaky", 2).stderr, query("shpo", 2).stderr, query(server.url("s3cret, but wrong"), 2).stderr, query("mysql://u:s3cret#/@x", 2).stderr]
    for text, cause in zip(said, ["SHOP_PASSWORD", "password-env", "`shop`?", "Cannot connect", "not a database's URL"]):
        assert cause in text and "s3cret" not in text
    monkeypatch.setenv("SHOP_PASSWORD", servers.PASSWORD)
    assert query("Shop", 0).stdout == "n\n1\n"


@on_servers
def test_jdbc_urls_and_tls(server, project):
    is_postgres = server.kind == "postgresql"
    scheme, password = server.url().split("://")[0], server.url().split(":")[2].split("@")[0]
    url = f"jdbc:{scheme}://127.0.0.1:{server.port}/test?user={servers.USER}&password={password}&useUnicode=true&"
    sql = "select cipher from pg_stat_ssl where pid = pg_backend_pid()" if is_postgres else "select variable_value from information_schema.session_status where variable_name = 'Ssl_cipher'"
    ask = lambda options, status=0: project.samovar("sql", sql, "--connection", url + options, "--format", "csv", status=status)
    verified = "ssl=true" if is_postgres else "useSSL=true&sslMode=VERIFY_IDENTITY"
    assert "TLS" in ask(f"{verified}&ssl-ca={server.folder / 'server.crt'}").stdout
    assert "certificate" in ask(verified, status=2).stderr
    assert "TLS" not in ask("ssl=false" if is_postgres else "useSSL=false").stdout
