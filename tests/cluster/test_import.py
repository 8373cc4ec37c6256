"""Jobs of ChunJun and DataX, against the servers that they name."""

import io
import json
import signal
import struct
import time
from urllib.parse import urlsplit

import pyarrow.orc as orc
from outside.jobs import constants, job, plugin
from steps import fresh
from topics import Topic

COLUMNS = [{"name": "id", "type": "int"}, {"name": "name", "type": "string"}]


def test_chunjun_overwrites_a_folder_on_hdfs_and_loads_it_into_hive(project, hdfs, hive):
    path, table = f"/tmp/{fresh()}", fresh()
    place = {"defaultFS": hdfs.url, "hadoopConfig": {"hadoop.user.name": "hdfs"}, "path": path, "fileType": "orc", "column": COLUMNS}
    hdfs.put(f"{path}/pt=1/old", b"old")
    project.samovar("run", job(project, constants([2], 7, "甲"), plugin("hdfswriter", **place, fileName="pt=1", writeMode="overwrite")))
    assert list(hdfs.list(f"{path}/pt=1")) == ["part.orc"]
    assert orc.read_table(io.BytesIO(hdfs.get(f"{path}/pt=1/part.orc"))).to_pylist() == [{"id": 7, "name": "甲"}] * 2
    tables = json.dumps({table: [{"key": "k", "type": "bigint"}, {"key": "v", "type": "string"}]})
    writer = plugin("hivewriter", jdbcUrl=hive.url, hadoopConfig=place["hadoopConfig"], tablesColumn=tables, fileType="text", fieldDelimiter="\t")
    project.samovar("run", job(project, plugin("hdfsreader", **place), writer))
    assert [tuple(map(str, row)) for row in hive.rows(f"select k, v, length(pt) from {table}")] == [("7", "甲", "8")] * 2


def test_hbase_holds_numbers_as_javas_bytes(project, hbase):
    table, address = hbase.create(fresh()), urlsplit(hbase.url)
    place = {"hbaseConfig": {"hbase.zookeeper.quorum": address.netloc, "zookeeper.znode.parent": address.path}, "table": table, "mode": "normal"}
    key = [{"index": 1, "type": "string"}, {"index": -1, "type": "string", "value": "_"}]
    project.samovar("run", job(project, constants(1, 7, "a"), plugin("hbase11xwriter", **place, rowkeyColumn=key, column=[{"index": 0, "name": "d:n", "type": "long"}])))
    assert [cell[:3] for cell in hbase.cells(table)] == [(b"a_", "d:n", struct.pack(">q", 7))]
    reader = plugin("hbase11xreader", **place, column=[{"name": "d:n", "type": "long"}, {"name": "rowkey", "type": "string"}])
    assert "d:n=7, rowkey=a_" in project.samovar("run", job(project, reader, plugin("streamwriter"))).stderr


def test_a_stream_from_one_topic_to_another(project, kafka):
    source, target, servers = Topic(kafka), Topic(kafka), {"bootstrap.servers": kafka.client()["bootstrap.servers"]}
    source.send([{"id": 1, "name": "甲", "more": 0}])
    reader = plugin("kafkasource", topic=source.name, mode="earliest-offset", codec="json", column=COLUMNS, consumerSettings=servers)
    process = project.start("run", job(project, reader, plugin("kafkasink", topic=target.name, tableFields=["k", "v"], producerSettings=servers)))
    while process.poll() is None and not target.values():
        time.sleep(0.2)
    process.send_signal(signal.SIGTERM)
    process.wait(120)
    assert target.values() == [{"k": 1, "v": "甲"}]
