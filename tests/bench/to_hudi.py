"""Loads of Hudi tables beside Spark with Hudi: a bulk insert, an upsert of a tenth, and a Kafka topic of JSON.

Spark's times leave out its start-up. It runs once, since it takes minutes, and Samovar `runs` times.

usage, for a part that has a process of its own: to_hudi.py spark|changes|produce|digest ARGUMENTS
"""

import dataclasses
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import timing
import tpch
from to_orc import SCHEMA

KINDS = {"copy-on-write": "COPY_ON_WRITE", "merge-on-read": "MERGE_ON_READ"}
TABLE = "warehouse/ods.db/items"
FIELDS = dict(field.split() for field in SCHEMA.replace(",\n", ", ").split(", "))
MESSAGES = 2_000_000

OPTIONS = {
    "hoodie.table.name": "items",
    "hoodie.write.table.version": "6",
    "hoodie.metadata.enable": "false",
    "hoodie.embed.timeline.server": "false",
    "hoodie.write.markers.type": "DIRECT",
    "hoodie.datasource.meta.sync.enable": "false",
    "hoodie.datasource.hive_sync.enable": "false",
    "hoodie.datasource.write.hive_style_partitioning": "true",
    "hoodie.datasource.write.recordkey.field": "l_orderkey,l_linenumber",
    "hoodie.datasource.write.precombine.field": "l_suppkey",
    "hoodie.datasource.write.partitionpath.field": "l_shipmode",
    "hoodie.parquet.compression.codec": "snappy",
}


def with_spark(source: str, project: str, kind: str, operation: str) -> None:
    """`source` is a CSV file, or a broker's address."""
    from pyspark.sql import SparkSession, functions

    spark = SparkSession.builder.config("spark.sql.shuffle.partitions", "8").getOrCreate()
    options = OPTIONS | {"hoodie.datasource.write.table.type": KINDS[kind], "hoodie.datasource.write.operation": operation}
    start, table = time.perf_counter(), f"file://{project}/{TABLE}"
    if source.endswith(".csv"):
        spark.read.csv(f"file://{source}", schema=SCHEMA, header=True).write.format("hudi").options(**options).mode("append").save(table)
    else:
        topic = spark.readStream.format("kafka").options(**{"kafka.bootstrap.servers": source, "subscribe": "items", "startingOffsets": "earliest"})
        rows = topic.load().select(functions.from_json(functions.col("value").cast("string"), SCHEMA).alias("row")).select("row.*")
        stream = rows.writeStream.format("hudi").options(**options, checkpointLocation=f"file://{project}/checkpoint")
        stream.trigger(availableNow=True).start(table).awaitTermination()
    Path(project, "seconds").write_text(str(time.perf_counter() - start))


def changes(source: str, target: str) -> None:
    import duckdb

    duckdb.read_csv(source, all_varchar=True).filter("l_orderkey::bigint % 10 = 1").select("* replace ('changed' as l_comment)").write_csv(target)


def produce(source: str, bootstrap: str, count: str) -> None:
    import duckdb
    from confluent_kafka import Producer

    producer = Producer({"bootstrap.servers": bootstrap, "compression.type": "lz4", "linger.ms": 50})
    rows = duckdb.read_csv(source, dtype=FIELDS).limit(int(count)).query("items", "select l_orderkey::text, to_json(items)::text from items")
    assert rows is not None
    for batch in rows.to_arrow_reader(50_000):
        for key, value in zip(*(column.to_pylist() for column in batch.columns)):
            producer.produce("items", value, key)
        producer.flush()


def digest(project: str) -> None:
    import duckdb
    import hudi
    import pyarrow

    rows = duckdb.from_arrow(pyarrow.Table.from_batches(hudi.HudiTableBuilder.from_base_uri(f"{project}/{TABLE}").build().read()))
    cells = ", ".join(name if kind in ["string", "date"] else f"{name}::decimal(38,6)" for name, kind in FIELDS.items())
    print(rows.aggregate(f"count(*), sum(hash(_hoodie_record_key, {cells}))").fetchall())


def apart(*arguments: Any) -> str:
    """A child inherits its parent's peak memory, so this process has to stay small."""
    return subprocess.run([sys.executable, __file__, *map(str, arguments)], check=True, stdout=subprocess.PIPE, text=True).stdout


def by_spark(source: Path | str, project: Path, kind: str, operation: str) -> timing.Timing:
    from services import hudi

    with tempfile.TemporaryDirectory(dir=project) as folder:
        took = timing.measure(hudi.benchmark_command(Path(folder), Path(__file__), "spark", str(source), str(project), kind, operation))
    return dataclasses.replace(took, seconds=float((project / "seconds").read_text()))


def verify(job: str, *projects: Path) -> None:
    if len(found := {apart("digest", project) for project in projects}) > 1:
        sys.exit(f"{job}: the tools gave different rows: {found}")


def compare_loads(samovar: str, data: Path, runs: int) -> None:
    with tempfile.TemporaryDirectory(dir=data.parent) as name:
        folder = Path(name)
        apart("changes", data / "lineitem.csv", folder / "changes.csv")
        loads = [("bulk insert", data / "lineitem.csv", "append", "bulk_insert"), ("upsert", folder / "changes.csv", "update", "upsert")]
        for kind in KINDS:
            ours, theirs, timings = folder / "samovar", folder / kind, {title: list[timing.Timing]() for title, *_ in loads}
            theirs.mkdir()
            for _ in range(runs):
                shutil.rmtree(ours, ignore_errors=True)
                ours.mkdir()
                document = shutil.copy(tpch.CONTRACT / "to-hudi.pipeline.yaml", ours)
                for title, source, load, _operation in loads:
                    timings[title].append(timing.measure([samovar, "run", str(document), "-p", f"input={source}", "-p", f"kind={kind}", "-p", f"load={load}"]))
            for title, source, _load, operation in loads:
                timing.show(f"hudi {kind} {title}", {"samovar": timings[title], "spark": [by_spark(source, theirs, kind, operation)]})
            verify(f"hudi {kind}", ours, theirs)


def compare_stream(samovar: str, data: Path, runs: int, scale: float) -> None:
    from services import kafka

    with tempfile.TemporaryDirectory(dir=data.parent) as name, kafka.started() as broker:
        broker.create("items", 4)
        apart("produce", data / "lineitem.csv", broker.bootstrap, int(MESSAGES * scale))
        create = {"format": "hudi", "keys": ["l_orderkey", "l_linenumber"], "ordering": "l_suppkey"}
        steps = [
            {"name": "items", "type": "kafka-input", "connection": f"kafka://{broker.bootstrap}", "topics": "items", "fields": FIELDS},
            {"name": "lake", "type": "hive-output", "from": "items", "table": "ods.items", "create": create, "partition": "l_shipmode", "load": "update"},
        ]
        ours, theirs, timings = Path(name, "samovar"), Path(name, "spark"), []
        theirs.mkdir()
        for _ in range(runs):
            shutil.rmtree(ours, ignore_errors=True)
            ours.mkdir()
            (ours / "stream.pipeline.yaml").write_text(json.dumps({"version": 1, "steps": steps}))
            timings.append(timing.measure([samovar, "run", str(ours / "stream.pipeline.yaml")]))
        timing.show("kafka-to-hudi", {"samovar": timings, "spark": [by_spark(broker.bootstrap, theirs, "merge-on-read", "upsert")]})
        verify("kafka-to-hudi", ours, theirs)


if __name__ == "__main__":
    parts: dict[str, Any] = {"spark": with_spark, "changes": changes, "produce": produce, "digest": digest}
    parts[sys.argv[1]](*sys.argv[2:])
