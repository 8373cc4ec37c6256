"""Spark reads and writes tables, files and databases as this machine does, and loads the tables that our writer declines."""

import gzip
import io
import json
import signal
import subprocess
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hudi_tables import FIELDS, folder, put
from steps import codes, connect, fresh, ids, load, location, output, read, rows
from test_storage import s3_settings
from test_types import EXPECTED, SOURCE, probed
from topics import wait_until

SPARK = ["--engine", "spark"]
NESTED = ["tags", "counts", "detail"]


@pytest.fixture
def connections(hive, spark, hdfs, s3, monkeypatch):
    monkeypatch.setenv("LAKE_SECRET", s3.secret_key)
    stores = {"files": {"url": hdfs.url, "hadoop": {"user": "hdfs"}}, "lake": {"url": f"s3://{s3.bucket}", "hadoop": s3_settings(s3)}}
    return {"hive": {"url": hive.url, "metastore": hive.metastore.url, "spark": spark.url}, **stores}


@pytest.fixture
def project(project, connections):
    connect(project, **connections)
    return project


@pytest.fixture
def place(hdfs):
    """A folder whose name means something in a pattern of Hadoop's."""
    return f"{hdfs.url}/tmp/{fresh('北 a,b')}"


def parquet(hdfs, path, table):
    data = io.BytesIO()
    pq.write_table(table, data)
    hdfs.put(path, data.getvalue())
    return {"type": "parquet-input", "path": path}


def placements(project):
    return json.loads(project.samovar("check", "p.pipeline.yaml", "--json", *SPARK).stdout)["placements"]


def on_spark(project, *steps, status=0):
    """Runs steps that must all be on the cluster."""
    project.pipeline(*steps)
    assert {step: placed for step, placed in placements(project).items() if "sql" not in placed} == {}
    return project.run(*SPARK, status=status)


def local(project, source):
    project.pipeline(source)
    return sorted(project.rows("s0"), key=repr)


def both(project, source):
    """The rows, which are the same on both engines."""
    found = local(project, source)
    project.pipeline(source, {"type": "group", "fields": {"n": "count(*)"}})
    assert "sql" in placements(project)["s0"], placements(project)
    assert sorted(project.rows("s0", *SPARK), key=repr) == found
    return found


def stays(project, *steps):
    """Why the last step stays on this machine."""
    project.pipeline(*steps)
    return json.dumps(placements(project)[f"s{len(steps) - 1}"], ensure_ascii=False)


def fails(project, source):
    """What Spark says of rows that it does not take."""
    project.pipeline(source)
    return project.samovar("preview", "p.pipeline.yaml", "--step", "s0", "--rows", "all", *SPARK, status=1).stderr


def hive_input(table, **settings):
    return {"type": "hive-input", "connection": "hive", "table": table, **settings}


def from_first(step):
    return {**step, "from": "s0"}


@pytest.mark.parametrize("kind", ["cow", "mor"])
def test_a_hudi_table_with_sparks_defaults_takes_every_load(project, spark, hive, hdfs, kind):
    table = fresh()
    spark.sql(
        f"create table {table} (id int, name string, ts bigint, city string) using hudi partitioned by (city) tblproperties (type = '{kind}', primaryKey = 'id', preCombineField = 'ts')",
        f"insert into {table} values (1, 'a', 5, '北京'), (2, 'b', 5, '北京'), (3, 'c', 5, 'sh')",
    )
    put(project, table, (1, "first", 6, "北京"), (1, "later", 6, "北京"), (1, "older", 5, "北京"), (2, "stale", 4, "北京"), (4, "new", 1, "gz"))
    expected = [(1, "later", 6, "北京"), (2, "b", 5, "北京"), (3, "c", 5, "sh"), (4, "new", 1, "gz")]
    assert sorted(spark.rows(f"select id, name, ts, city from {table}")) == read(project, table) == expected
    if kind == "cow":
        put(project, table, (1, 7, "sh"), fields={"id": "int", "ts": "bigint", "city": "string"}, index="global-bloom")
        put(project, table, (5, "x", 1, "gz"), load="overwrite")
        put(project, table, (5, "x", 1, "gz"), load="append")
        load(project, rows({"id": "int", "ts": "bigint"}), table, partition="city=北京", load="overwrite")
        assert both(project, hive_input(table)) == [(1, "later", 7, "sh"), (3, "c", 5, "sh"), (5, "x", 1, "gz"), (5, "x", 1, "gz")]
    project.pipeline(rows(FIELDS, [9, "z", 1, "sh"]), output(table, load="overwrite"))
    assert "city=sh" in project.samovar("run", "p.pipeline.yaml", "--dry-run").stdout and (3, "c", 5, "sh") in read(project, table)
    assert codes(put(project, table, (None, "no key", 1, "sh"), status=1)) == ["NULL_IN_REQUIRED"]
    assert not [name for name in hdfs.files(folder(hive, table)) if ".samovar" in name] and not project.leftovers()


def test_a_load_that_spark_refuses_is_given_up_and_holds_up_no_other(project, spark):
    table, fields = fresh(), {"id": "string"}
    spark.sql(f"create table {table} (id string, n int) using hudi tblproperties (primaryKey = 'id')")
    assert codes(load(project, rows(fields, ["a"], [""]), table, load="update", status=1)) == ["HIVE_REFUSED"]
    project.pipeline(rows(fields, ["b"]), output(table, load="update"))
    project.run()
    assert read(project, table) == [("b", None)] and not project.leftovers()


@pytest.mark.parametrize("using", ["iceberg tblproperties ('format-version' = '3')", "hudi"])
def test_an_append_that_is_cut_short_is_found_or_given_up(project, spark, using):
    table = fresh()
    spark.sql(f"create table {table} (id int) using {using}")

    def frozen(number):
        """A run that has just sent its statement."""
        run = project.start("run", project.pipeline(ids(number), output(table)), stderr=subprocess.DEVNULL)
        wait_until(lambda: list(project.folder.glob(".samovar/runs/*/notes-*")), run, pause=0.001)
        time.sleep(0.03)
        run.send_signal(signal.SIGSTOP)
        return run

    def recovered(run):
        run.kill()
        run.wait()
        return subprocess.run([run.args[0], "sql", "select 1"], cwd=project.folder, capture_output=True, text=True).stderr

    run = frozen(1)
    wait_until(lambda: read(project, table) == [(1,)], pause=0.3)
    # On Spark 3.5, Iceberg takes no mark from SQL.
    assert ("not known" in recovered(run)) == (using != "hudi") and read(project, table) == [(1,)]
    # Spark cancels the statement of a client that has gone, unless it is too late.
    said = recovered(frozen(2))
    assert read(project, table) in ([[(1,)], [(1,), (2,)]] if "not known" in said else [[(1,), (2,)]]), said
    assert not project.leftovers()


def test_every_type_through_every_kind_of_table(project, hive, spark, hdfs, place):
    source, flat = parquet(hdfs, f"{place}/all.parquet", SOURCE), {"type": "select", "from": "s0", "name": "text", "drop": NESTED}
    # Hudi makes an instant of the time in it, and only this machine converts what is nested.
    timeless = {"type": "select", "from": "s0", "name": "hudi", "drop": ["detail"]}
    tables = {format: fresh() for format in ["parquet", "orc", "iceberg", "hudi", "text"]}
    outputs = [{**output(table, create={"format": format, "engine": "spark"}, partition="dt=1"), "from": format if format in ["text", "hudi"] else "s0"} for format, table in tables.items()]
    report = on_spark(project, source, flat, timeless, *outputs)
    assert [report["balance"][f"s{index}"][0] for index in range(3, 8)] == [6] * 5
    expected = [(*row, "1") for row in local(project, source)]
    assert read(project, tables["text"]) == [row[:-4] + row[-1:] for row in expected]
    assert "SPARK_LACKS" in stays(project, hive_input(tables.pop("text")))
    for format in ["parquet", "orc"]:
        assert probed(hive, tables[format]) == EXPECTED, format
    twin = fresh()
    project.pipeline(source, timeless, {**output(twin, create={"format": "hudi"}, partition="dt=1"), "from": "hudi"})
    project.run()
    stored = {format: read(project, table) for format, table in tables.items()}
    assert stored == {"parquet": expected, "orc": expected, "iceberg": expected, "hudi": read(project, twin)}

    copies = [{"type": "parquet-output", "from": format, "path": f"{place}/{format}.parquet"} for format in tables]
    on_spark(project, *({**hive_input(table, partition="dt=1"), "name": format, "from": []} for format, table in tables.items()), *copies)
    assert {copy["from"]: local(project, {"type": "parquet-input", "path": copy["path"]}) for copy in copies} == stored


@pytest.mark.parametrize("format", ["orc", "iceberg"])
def test_partitions_and_loads(project, hive, hdfs, format):
    table, twin, fields = fresh(), fresh(), {"id": "int", "city": "string", "day": "date"}
    odd = [[number, city, "2024-01-31"] for number, city in enumerate(["北京", "a/b=c%", None, "x"])]
    loads = [
        (rows(fields, *odd), {"partition": "day, city"}),
        (rows(fields, [7, "x", "2024-01-31"], [8, "y", "2024-02-01"]), {"partition": "day, city", "load": "overwrite"}),
        (rows({"id": "int"}), {"partition": "day=2024-01-31, city=北京", "load": "overwrite"}),
        (ids(9), {"partition": "day=2024-02-01, city=y", "load": "append" if format == "iceberg" else "overwrite-own"}),
    ]
    for source, settings in loads:
        on_spark(project, source, output(table, create={"format": format, "engine": "spark"}, **settings))
        load(project, source, twin, create={"format": format, "engine": "spark"}, **settings)
        assert read(project, table) == read(project, twin)
    assert both(project, hive_input(table, partition="day=2024-01-31")) == [(1, "2024-01-31", "a/b=c%"), (2, "2024-01-31", None), (7, "2024-01-31", "x")]
    assert not [name for name in hdfs.list(location(hive, table)) if name.startswith(".")]


def test_an_upsert_in_a_run_on_spark_leaves_a_table_that_we_still_write(project, hive, connections):
    table, fields = fresh(), {"id": "int", "name": "string", "ts": "bigint"}
    settings = {"create": {"format": "hudi", "keys": ["id"], "ordering": "ts"}, "load": "update"}
    load(project, rows(fields, [1, "a", 1], [2, "b", 1]), table, **settings)
    on_spark(project, rows(fields, [1, "new", 3], [1, "old", 2]), output(table, **settings))
    assert read(project, table) == [(1, "new", 3), (2, "b", 1)]
    on_spark(project, rows(fields, [3, "c", 1]), output(table, load="overwrite"))
    connect(project, **{**connections, "hive": {"url": hive.url}})
    load(project, rows(fields, [3, "ours", 2]), table, **settings)
    assert read(project, table) == [(3, "ours", 2)]


def test_a_value_that_its_column_would_change_publishes_nothing(project, hive):
    table, text, fields = fresh(), fresh(), {"code": "string", "at": "timestamp"}
    making = {"pre_sql": [f"create external table if not exists {table} (code char(3), `at` timestamp) stored as parquet"]}
    on_spark(project, rows(fields, ["北", "2024-01-01 00:00:00"]), output(table, post_sql=[f"create external table {text} (code string, `at` string)"], **making))
    for row, target, words in [(["long", None], table, "at most 3"), (["a", "1988-04-17 02:30:00"], table, "skipped"), (["a\nb", None], text, "line break")]:
        report = on_spark(project, rows(fields, ["ok", None], row), output(target, load="overwrite"), status=1)
        assert words in report["said"]
    assert both(project, hive_input(table)) == [("北", "2024-01-01T00:00:00")]
    on_spark(project, rows(fields, ["a\nb", None]), output(text, text={"on-line-break": "replace"}))
    assert both(project, hive_input(text)) == [("a b", None)]
    query = {"type": "hive-input", "connection": "hive", "sql": f"with q as (select * from {table}) select count(*) n, max(`at`) m from q"}
    assert both(project, query) == [(1, "2024-01-01T00:00:00")]
    assert "SPARK_LACKS" in stays(project, {**query, "sql": "select array(1) a"})


def test_a_text_table_is_read_alike_or_fails(project, hive, hdfs):
    table, fields = fresh(), {"id": "int", "name": "string", "price": "decimal(9,2)", "at": "timestamp", "day": "date"}
    load(project, rows(fields, [1, "", "1.50", "2024-01-01 08:00:00.5", "2024-01-31"], [None, None, None, None, None]), table, create={"format": "text"}, partition="day", compression="gzip")
    partition = f"{location(hive, table)}/day=2024-01-31"
    hdfs.put(f"{partition}/union/short", b"2\x01a\r\n\n")
    assert len(both(project, hive_input(table))) == 4
    hdfs.put(f"{partition}/bad", b"3\x01a\x011.234\n")
    assert "not a valid decimal" in fails(project, hive_input(table))


def test_a_project_in_another_zone_than_the_cluster(project, connections):
    zoned = {**connections, "hive": {**connections["hive"], "time-zone": "Asia/Shanghai"}}
    (project / "samovar.yaml").write_text(json.dumps({"time-zone": "America/New_York", "connections": zoned}))
    # New York skipped the first, and had the instant of the second under a time that came twice.
    times, tables = ["2024-03-10T02:30:00", "2024-11-03T14:30:00.000001"], {format: fresh() for format in ["parquet", "orc"]}
    on_spark(project, rows({"at": "timestamp"}, *([time] for time in times)), *(from_first(output(table, create={"format": format})) for format, table in tables.items()))
    for table in tables.values():
        assert both(project, hive_input(table)) == [(time,) for time in times]


def test_output_files_are_those_of_this_machine(project, hdfs, s3, place):
    texts, key = ["a,b", 'say "hi"', "two\nlines", "", " ", None, "\\N", "北京"], fresh()
    table = pa.concat_tables([SOURCE, SOURCE.slice(4)]).drop([*NESTED, "name"]).append_column("text", [texts]).append_column("n", [list(range(8))])
    source, ordered = parquet(hdfs, f"{place}/in.parquet", table), {"type": "sort", "name": "sorted", "by": ["n desc"]}

    def outputs(name):
        files = [("csv", f"{place}/{name}.csv", {}), ("csv", f"{place}/{name}.tsv.gz", {"delimiter": "\\t", "null_text": "\\N", "crlf": True, "header": False})]
        files += [("orc", f"{place}/{name}.orc", {}), ("parquet", f"s3://{s3.bucket}/{key}/{name}.parquet", {"compression": "zstd"})]
        exact = {"type": "select", "name": "exact", "from": "sorted", "drop": ["single", "twice"]}
        return [exact, *({"type": f"{kind}-output", "from": "exact" if kind == "csv" else "sorted", "path": path, **settings} for kind, path, settings in files)]

    on_spark(project, source, ordered, *outputs("theirs"))
    project.pipeline(source, ordered, *outputs("ours"))
    project.run()
    assert hdfs.get(f"{place}/theirs.csv").decode() == hdfs.get(f"{place}/ours.csv").decode()
    assert gzip.decompress(hdfs.get(f"{place}/theirs.tsv.gz")) == gzip.decompress(hdfs.get(f"{place}/ours.tsv.gz"))
    assert pq.read_table(io.BytesIO(s3.get(f"{key}/theirs.parquet"))).to_pylist() == table.to_pylist()[::-1]
    expected = local(project, source)
    for kind, path in [("orc", f"{place}/*.orc"), ("parquet", f"s3://{s3.bucket}/{key}/*.parquet")]:
        assert both(project, {"type": f"{kind}-input", "path": path}) == sorted(expected * 2, key=repr)
    assert s3.files(key) == ["ours.parquet", "theirs.parquet"] and not [name for name in hdfs.list(place) if name.startswith(".")]

    parquet(hdfs, f"{place}/other.parquet", SOURCE)
    assert "SPARK_LACKS" in stays(project, {"type": "parquet-input", "path": f"{place}/*.parquet"})
    assert "SPARK_LACKS" in stays(project, source, {"type": "csv-output", "path": f"{place}/floats.csv"})
    assert "NOT_ON_CLUSTER" in stays(project, source, {"type": "orc-output", "path": "here.orc"})


def test_csv_and_json_are_read_alike_or_fail(project, hdfs, place):
    header = "id,price,name,day,at\r\n"
    hdfs.put(f"{place}/a.csv", ("\ufeff" + header + '1,1.50,"a,""b""",2024-01-31,2024-01-31 08:00:00.5\r\n\r\n,,,,\r\n2,,"\\N",,\r\n').encode())
    hdfs.put(f"{place}/b.csv.gz", gzip.compress((header + '3,"2",\\N,2024-02-29,2024-02-29T00:00:00\r\n4,0.25, 5" 北,,,\r\n').encode()))
    hdfs.put(f"{place}/g.txt", "#北\t1\n\t2\n".encode("gbk"))
    lines = [r'{"id": 1, "big": 1234567890123456.10, "name": "a\"\u5317\n", "deep": {"x": [1.10, "}"]}, "day": "2024-01-31"}', "", '{ "NAME" : 1.0, "id":2, "day":null }', "{}"]
    hdfs.put(f"{place}/a.json", "\n".join(lines).encode())
    csv = {"type": "csv-input", "path": f"{place}/*.csv*", "null_text": "\\N"}
    assert [row[2] for row in both(project, csv)] == ['a,"b"', "\\N", None, ' 5" 北']
    assert both(project, {"type": "csv-input", "path": f"{place}/g.txt", "encoding": "gbk", "header": False}) == [("#北", 1), ("", 2)]
    assert len(both(project, {"type": "json-input", "path": f"{place}/*.json"})) == 3
    assert "line-field" in stays(project, {**csv, "line_field": "line"})

    for bad, words in [("x,a", "not a valid"), ("007,a", "not a valid"), ("1", "one whole row"), ('1,"a"b', "one whole row")]:
        hdfs.put(f"{place}/late.txt", ("id,name\n" + "1,a\n" * 2000 + bad + "\n").encode())
        assert words in fails(project, {"type": "csv-input", "path": f"{place}/late.txt"})
    for bad, words in [('{"id": 1.5}', "not a valid"), ('{"id": 1} {"id": 2}', "one whole row"), ('{"new": 1}', "these keys")]:
        hdfs.put(f"{place}/late.txt", ('{"id": 1}\n' * 2000 + bad).encode())
        assert words in fails(project, {"type": "json-input", "path": f"{place}/late.txt"})


@pytest.mark.parametrize("server", ["postgresql", "mariadb"], indirect=True)
def test_a_database_is_read_alike_and_its_password_is_never_shown(project, server, spark):
    columns, binary, last = {
        "postgresql": ("j real, k bytea, l timestamp, m timestamptz, n boolean, o char(3), p uuid", r"'\x00ff'", "'a', '00000000-0000-0000-0000-000000000001'"),
        "mariadb": ("j float, k blob, l datetime(6), m timestamp(6) null, n bit(3), o time(6), p bigint unsigned", "x'00ff'", "'12:00:01', 18446744073709551615"),
    }[server.kind]
    server.execute(
        f"create table t (id int primary key, name varchar(20), price decimal(30,10), day date, i double precision, {columns})",
        f"insert into t values (1, '北 $''x', 12345678901234567890.0123456789, '1500-03-01', 1e-300, 1.2345678, {binary}, '1988-04-17 02:30:00.000001', '2024-01-01 00:00:00', true, {last})",
        "insert into t (id, name) values (2, 'a'), (3, 'A'), (9, null)",
    )
    source = {"type": "table-input", "connection": server.url(), "table": "t", "readers": 3, "where": "id <> 2"}
    assert len(both(project, source)) == 3
    assert len(both(project, {"type": "table-input", "connection": server.url(), "sql": "select t.*, id / 3.0 third from t where id = 3"})) == 1
    project.pipeline(source, {"type": "filter", "condition": "name = 'a'"}, {"type": "sort", "by": ["id"]})
    shown = json.dumps(placements(project))
    assert shown.count("using jdbc") == 3 and "s3cret" not in shown and "u0073" not in shown
    start = (spark.folder / "log").stat().st_size
    assert project.rows("s2", *SPARK) == []
    logged = (spark.folder / "log").read_bytes()[start:].decode(errors="replace")
    assert "using jdbc" in logged and "s3cret" not in logged and "u0073" not in logged
    assert "not a valid" in fails(project, {**source, "fields": {"name": "int"}})
    assert "sql" not in json.loads(stays(project, {**source, "incremental": {"column": "id"}}))
