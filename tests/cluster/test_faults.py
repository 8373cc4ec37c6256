"""Each sink on a cluster, under each fault of `tests/faults`."""

import io

import faults
import pyarrow.parquet as pq
import pytest
from faults import Sink
from steps import connect, fresh, output
from topics import Topic


@pytest.fixture
def survives(project, start, request):
    server = start("postgresql")
    server.execute("drop table if exists fed", "create table fed (id int primary key, part int)")
    source = {"type": "table-input", "connection": server.url(), "table": "fed"}
    insert = lambda ids: server.execute(f"insert into fed select n, n % 3 from generate_series({ids[0]}, {ids[-1]}) n")
    return lambda sink: faults.survives(project, sink, faults.copy(project, sink, source, insert), request.node.name)


@pytest.mark.parametrize("create", [{"format": "orc"}, {"format": "iceberg", "engine": "spark"}, {"format": "hudi", "keys": ["id"], "kind": "copy-on-write"}], ids=lambda create: create["format"])
def test_a_table(project, hive, spark, survives, create):
    connect(project, hive={"url": hive.url, "metastore": hive.metastore.url, "spark": spark.url})
    table = fresh()

    def ids():
        spark.rows(f"refresh table {table}")
        return [id for (id,) in spark.rows(f"select id from {table}")]

    survives(Sink(output(table, create=create, partition="part"), ids, is_atomic=False))


@pytest.mark.parametrize("kind", ["hdfs", "s3"])
def test_a_file(project, hdfs, s3, survives, kind, monkeypatch):
    monkeypatch.setenv("LAKE_SECRET", s3.secret_key)
    keys = {"secret-key-env": "LAKE_SECRET", "properties": {"fs.s3a.endpoint": s3.endpoint, "fs.s3a.access.key": s3.access_key}}
    connect(project, files={"url": hdfs.url, "hadoop": {"user": "hdfs"}}, lake={"url": f"s3://{s3.bucket}", "hadoop": keys})
    store, root, folder = (hdfs, hdfs.url, f"/tmp/{fresh()}") if kind == "hdfs" else (s3, f"s3a://{s3.bucket}/", fresh())
    ids = lambda: pq.read_table(io.BytesIO(store.get(f"{folder}/a.parquet")))["id"].to_pylist()
    survives(Sink({"type": "parquet-output", "path": f"{root}{folder}/a.parquet"}, ids, replaces=True))
    assert len(list(store.files(folder))) == 1


def test_a_topic(project, kafka, survives):
    connect(project, bus={"url": f"kafka://{kafka.bootstrap}"})
    topic = Topic(kafka)
    survives(Sink(topic.output(), lambda: [value["id"] for value in topic.values()]))


@pytest.mark.parametrize("method", ["bulk", "put"])
def test_hbase(project, hbase, survives, method):
    connect(project, hb={"url": hbase.url})
    table = hbase.create(fresh(), "d", "5")
    step = {"type": "hbase-output", "connection": "hb", "table": table, "row_key": "id", "method": method}
    survives(Sink(step, lambda: [int(row) for row, *_ in hbase.cells(table)], is_partial=True))
