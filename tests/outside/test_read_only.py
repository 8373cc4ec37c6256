"""Connections that may only be read, and `name-filter`."""

import json
import socket

import pyarrow as pa
import pyarrow.csv
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
from conftest import on, on_every_driver, typed
from servers import PASSWORD

ROW = typed({"id": "int", "geom": "string"}, [1, "POINT(1 2)"])
FILES = "hdfs://127.0.0.1:CLOSED/data/out"
AGGREGATE = {"source-table": "t", "target-table": "u", "window": "whole-table", "columns": [{"column": "id", "source": "count"}]}
HUDI = {"opType": "UPSERT", "hudiConfig": "hoodie.datasource.write.recordkey.field=id"}


def refusals(project, document):
    """What a check says of read-only connections. Their servers' port is taken, and closed."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        schemes = {"db": "postgresql://u@{}/d", "hive": "thrift://{}", "bus": "kafka://{}", "hbase": "hbase://{}", "files": "hdfs://{}"}
        connections = {name: {"url": url.format("127.0.0.1:CLOSED"), "read-only": True} for name, url in schemes.items()}
        (project / "samovar.yaml").write_text(json.dumps({"connections": connections, "variables": {"chosen": "DB"}}))
        for file in project.folder.glob("*.yaml"):
            file.write_text(file.read_text().replace("CLOSED", str(reserved.getsockname()[1])))
        return [line for line in project.samovar("check", document, status=2).stderr.splitlines() if "marked read-only" in line]


@pytest.mark.parametrize(
    "step",
    [
        {"type": "table-output", "connection": "db", "table": "t"},
        {"type": "table-output", "connection": "${chosen}", "table": "t"},
        {"type": "execute-sql", "connection": "db", "sql": "delete from t"},
        {"type": "hive-output", "connection": "hive", "table": "t"},
        {"type": "kafka-output", "connection": "bus", "topic": "t"},
        {"type": "hbase-output", "connection": "hbase", "table": "t", "row_key": "id", "family": "f"},
        {"type": "spatial-output", "connection": "db", "table": "t", "geometries": {"geom": "Point"}},
        {"type": "spatial-export", "path": FILES, "format": "csv", "geometries": {"geom": "Point"}},
        *({"type": f"{format}-output", "path": f"{FILES}/a.{format}"} for format in ["csv", "json", "parquet", "orc"]),
    ],
    ids=lambda step: step["type"],
)
def test_outputs(project, step):
    (said,) = refusals(project, project.pipeline(ROW, step))
    assert f"step s1, setting {'path' if 'path' in step else 'connection'}" in said


@pytest.mark.parametrize("controls, at", [({"dirty": {"folder": FILES}}, "dirty"), ({"metrics": {"connection": "db"}}, "metrics/connection")])
def test_run_controls(project, controls, at):
    (said,) = refusals(project, project.pipeline(ROW, {"type": "csv-output", "path": "a.csv"}, **controls))
    assert f"setting {at}" in said


@pytest.mark.parametrize(
    "at, action",
    [
        *(("connection", {"type": "sql", "connection": name, "sql": "delete from t"}) for name in ["db", "hive", "${chosen}"]),
        *(("path", {"type": "files", "operation": operation, "path": f"{FILES}/a"}) for operation in ["delete", "make-folder", "write"]),
        ("path", {"type": "files", "operation": "move", "path": f"{FILES}/*", "to": "here/"}),
        *(("to", {"type": "files", "operation": operation, "path": "a.csv", "to": FILES}) for operation in ["copy", "move"]),
        ("file", {"type": "http", "url": "http://127.0.0.1:CLOSED/", "file": f"{FILES}/a"}),
        ("connection", {"type": "SQL_AGGREGATE_QUERY", "connection": "db", "items": [AGGREGATE]}),
        ("filePath", {"type": "Column_Max_Value_Calc", "tableName": "db.t", "columnName": "id", "filePath": FILES}),
        ("tableName", {"type": "HBaseBulkLoad", "tableName": "hbase.t", "path": "a.csv", "rowKey": "id"}),
        ("table", {"type": "STDB_EXPORT_DATALOAD", "loadtype": "import", "table": "db.t", "converter": "a.conf", "files": "a.csv"}),
        ("output", {"type": "STDB_EXPORT_DATALOAD", "loadtype": "export", "table": "db.t", "oformat": "csv", "output": FILES}),
        ("tableName", {"type": "HudiIngestionOfflineJob", "tableName": "hive.d.t", "srcDataDir": "a.csv", **HUDI}),
        ("hiveSrc", {"type": "HudiIngestOnlineJob", "kafkaSrc": "bus.t", "hiveSrc": "hive.d.t", "groupId": "g", "indexType": "BLOOM", "offsetConf": "earliest", **HUDI}),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else value,
)
def test_actions(project, at, action):
    (project / "a.csv").write_text("id\n1\n")
    (said,) = refusals(project, project.workflow(action))
    assert f"setting {at}:" in said


def connect(project, server, monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)
    (project / "samovar.yaml").write_text(json.dumps({"connections": {"db": {"url": server.url(None), "password-env": "DB_PASSWORD", "read-only": True}}}))
    server.execute("create table t (id int)", "insert into t values (1), (2)", "create table u (id int)")


@on_every_driver
def test_reading_works_and_a_run_writes_nothing(project, server, monkeypatch):
    connect(project, server, monkeypatch)
    read = {"type": "table-input", "connection": "db", "table": "t"}
    actions = [
        {"type": "table-exists", "connection": "db", "table": "t"},
        {"type": "table-condition", "connection": "db", "sql": "select * from t"},
        {"type": "pipeline", "run": project.pipeline({**read, "incremental": {"column": "id"}}, {"type": "csv-output", "path": "out.csv"})},
        {"type": "Column_Max_Value_Calc", "tableName": "db.t", "columnName": "id", "filePath": "max.json"},
    ]
    project.samovar("run", project.workflow(*actions))
    assert (sorted((project / "out.csv").read_text().split()), json.loads((project / "max.json").read_text())["max"]) == (["1", "2", "id"], "2")
    project.pipeline(read, {"type": "table-output", "connection": "db", "table": "u"})
    assert "read-only" in project.samovar("run", "p.pipeline.yaml", status=2).stderr
    assert server.execute("select * from u") == []


@on("sqlite")
@pytest.mark.parametrize("action", [{"type": "sql", "sql": "insert into u values (1)"}, {"type": "SQL_AGGREGATE_QUERY", "items": [AGGREGATE]}])
def test_a_connection_that_is_chosen_during_the_run(project, server, action, monkeypatch):
    connect(project, server, monkeypatch)
    document = project.workflow({"type": "set-variables", "variables": {"chosen": "db"}}, {**action, "connection": "${chosen}"})
    assert "read-only" in project.samovar("run", document, status=1).stderr
    assert server.execute("select * from u") == []


SAVE = {
    "json": lambda rows, file: file.write_text("\n".join(map(json.dumps, rows.to_pylist()))),
    "csv": pa.csv.write_csv,
    "parquet": pq.write_table,
    "orc": pa.orc.write_table,
}


@pytest.mark.parametrize("format", SAVE)
def test_name_filter(project, format):
    (project / "订单_9").mkdir()
    for id, name in enumerate(["订单_1", "订单_22", "旧订单_3", "订单_x"]):
        SAVE[format](pa.table({"id": [id]}), project / f"订单_9/{name}.{format}")
    (project / "订单_9/README").write_bytes(b"\xff not data")
    read = lambda filter: project.pipeline({"type": f"{format}-input", "path": "订单_9/*", "name_filter": filter})
    for filter, ids in [(r"^订单_\d+\.", [0, 1]), (r"订单_\d", [0, 1, 2])]:
        read(filter)
        assert sorted(project.rows("s0")) == [(id,) for id in ids]
    for filter in ["(", "^nothing"]:
        assert "setting name-filter" in project.samovar("check", read(filter), status=2).stderr
