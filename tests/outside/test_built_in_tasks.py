"""The two Hudi tasks, as actions of a workflow."""

import json
import shutil

import pyarrow as pa
import pyarrow.csv
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
from hudi_tables import bases, commits, create, operations, properties, theirs
from topics import Topic, streaming
from warehouse import contents, load

CONFIG = ";".join(f"hoodie.datasource.write.{name}.field={field}" for name, field in [("recordkey", "id"), ("precombine", "ts"), ("partitionpath", "city")])
SAVE = {
    "json": lambda rows, file: file.write_text("\n".join(map(json.dumps, rows.to_pylist()))),
    "csv": pa.csv.write_csv,
    "parquet": pq.write_table,
    "orc": pa.orc.write_table,
}


def save(project, name, format, *rows):
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    SAVE[format](pa.table(list(zip(*rows)), names=["id", "ts", "city"]), project / name)


def ingest(project, status=0, **settings):
    action = {"type": "HudiIngestionOfflineJob", "tableName": "warehouse.d.t", "srcDataDir": "in", "opType": "UPSERT", "hudiConfig": CONFIG, **settings}
    return project.samovar("run", project.workflow(action), status=status).stderr


@pytest.mark.parametrize("format", SAVE)
def test_a_folder_makes_the_table_and_a_file_without_a_suffix_updates_it(project, format):
    save(project, f"in/a.{format}", format, (1, 1, "北京"), (2, 5, "x"))
    save(project, f"in/b [1].{format}", format, (1, 2, "北京"))
    for name in ["_SUCCESS", f".a.{format}.crc"]:
        (project / "in" / name).write_text("?")
    assert "warning" not in ingest(project)
    assert theirs(project, "id ts _hoodie_partition_path") == [(1, 2, "city=北京"), (2, 5, "city=x")]
    save(project, "part-00000", format, (1, 3, "北京"), (2, 4, "x"), (3, 1, "x"))
    ingest(project, srcDataDir="part-00000", hudiConfig=None)
    assert (theirs(project, "id ts"), operations(project)) == ([(1, 3), (2, 5), (3, 1)], ["UPSERT"] * 2)


def test_each_operation_and_hudis_options(project):
    save(project, "in/a.csv", "csv", (1, 1, "x"))
    more = " ; hoodie.datasource.write.table.type = COPY_ON_WRITE;hoodie.parquet.compression.codec=gzip;hoodie.insert.shuffle.parallelism=2;"
    assert "hoodie.insert.shuffle.parallelism" in ingest(project, opType="BULK_INSERT", tableName="warehouse.t", hudiConfig=CONFIG + more)
    assert theirs(project, name="default.db/t") == [(1,)]
    for operation, count in [("BULK_INSERT", 1), ("INSERT", 2), ("UPSERT", 1)]:
        ingest(project, opType=operation, hudiConfig=CONFIG + more)
        assert (operations(project)[-1], len(theirs(project))) == (operation, count)
    assert properties(project)["table.type"] == "COPY_ON_WRITE"
    assert {pq.read_metadata(file).row_group(0).column(0).compression for file in bases(project)} == {"GZIP"}


@pytest.mark.parametrize(
    "other, settings, status, words",
    [
        ("in/b.json", {}, 1, "one format"),
        ("in/more/b.csv", {}, 1, "no folders"),
        (None, {"srcDataDir": "absent"}, 1, "absent"),
        (None, {"hudiConfig": None}, 1, "hoodie.datasource.write.recordkey.field"),
        (None, {"hudiConfig": "keys"}, 2, "key=value"),
        (None, {"tableName": "t"}, 2, "connection's name"),
        (None, {"tableName": "lake.t"}, 2, "lake"),
    ],
)
def test_a_mistake_is_named_and_makes_no_table(project, other, settings, status, words):
    for name in filter(None, ["in/a.csv", other]):
        save(project, name, name.split(".")[1], (1, 1, "x"))
    assert words in ingest(project, status, **settings)
    assert contents(project / "warehouse") == {}


def test_a_table_that_is_not_hudis_is_left_as_it_is(project):
    load(project, {"id": [1], "ts": [1], "city": ["x"]}, "parquet")
    before = contents(project / "warehouse")
    save(project, "in/a.csv", "csv", (2, 1, "x"))
    assert "Hudi" in ingest(project, 1, opType="INSERT", hudiConfig=None)
    assert contents(project / "warehouse") == before


def online(project, topic, **settings):
    (project / "samovar.yaml").write_text(json.dumps({"connections": {"bus": {"url": topic.url}}}))
    usual = {"kafkaSrc": f"bus.{topic.name}", "hiveSrc": "warehouse.d.t", "opType": "UPSERT", "indexType": "GLOBAL_BLOOM", "offsetConf": "earliest", "groupId": "g", "minSyncSec": 0.05}
    return project.workflow({"type": "HudiIngestOnlineJob", **usual, **settings})


def test_a_stream_makes_its_table_and_goes_on_from_it(project):
    topic = Topic()
    spark = "--driver-memory=1g;--executor-memory=512m;--executor-cores=1;--num-executors=2;--queue=etl"
    workflow = online(project, topic, hudiConfig=CONFIG, sparkOpts=spark, isDebug=True)
    topic.send({"id": 1, "ts": 1, "city": "x"}, {"id": 2, "ts": 5, "city": "x"})
    with streaming(project, workflow) as until:
        until(lambda: topic.told("g")[0] == 2)
        topic.send({"id": 1, "ts": 2, "city": "y", "unknown": 1}, {"id": 2, "ts": 4, "city": "y"})
        until(lambda: topic.told("g")[0] == 4)
    said = (project / "said.txt").read_text()
    assert "--queue" in said and "2048 MB" in said and "kafka-input" in said
    shutil.rmtree(project / ".samovar")
    topic.send({"id": 3, "ts": 1, "city": "x"})
    with streaming(project, online(project, topic, opType="INSERT", offsetConf="latest")) as until:
        until(lambda: topic.told("g")[0] == 5)
    assert theirs(project, "id ts city") == [(1, 2, "y"), (2, 5, "x"), (3, 1, "x")]
    assert commits(project)[-1]["extraMetadata"]["deltastreamer.checkpoint.key"] == topic.place(5, 0, 0, 0)


def test_a_stream_reads_the_tables_columns_and_stops_at_a_malformed_message(project):
    topic = Topic()
    load(project, {"id": [0], "code": ["a"], "note": ["kept"]}, create=create())
    workflow = online(project, topic)
    with streaming(project, workflow) as until:
        topic.send({"id": "1", "code": 7, "unknown": {}})
        until(lambda: topic.told("g")[0] == 1)
    topic.send("broken")
    assert f"{topic.name}-0" in project.samovar("run", workflow, status=1).stderr
    assert theirs(project, "id code note") == [(0, "a", "kept"), (1, "7", None)]


@pytest.mark.parametrize("settings, words", [({"sparkOpts": "--driver-memory=much"}, "needs an amount"), ({"kafkaSrc": "orders"}, "connection's name"), ({"indexType": "BUCKET"}, "GLOBAL_BLOOM")])
def test_a_streams_mistakes_are_named_before_it_runs(project, settings, words):
    assert words in project.samovar("check", online(project, Topic(), **settings), status=2).stderr
