"""Spark and Hive read the Hudi tables that Samovar writes."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hudi_tables import COLUMNS, FIELDS, KINDS, folder, hudi, instants, logs, ordered, put, select
from services.hudi import HIVE_SESSION
from steps import connect, fresh, load, read
from test_storage import s3_settings
from test_types import EXPECTED, FILE, SOURCE, probed, source_rows


@pytest.fixture
def project(project, hive, spark):
    connect(project, hive={"url": hive.url, "metastore": hive.metastore.url, "spark": spark.url})
    return project


class Twins:
    """A table of each kind, which get the same loads."""

    def __init__(self, project, spark, **create):
        self.project, self.spark = project, spark
        self.tables = {fresh(): hudi(kind, **create) for kind in KINDS}
        self.copied, self.merged = self.tables

    def put(self, *values, **settings):
        for table, create in self.tables.items():
            put(self.project, table, *values, create=create, **settings)

    def hold(self, *expected, compacted=None):
        """`compacted` is what `_ro` shows, if that differs."""
        found = select(self.spark, [self.copied, self.merged, f"{self.merged}_rt", f"{self.merged}_ro"])
        assert found == [ordered(expected)] * 3 + [ordered(compacted or expected)]
        for table, wanted in [(self.copied, expected), (self.merged, expected), (f"{self.merged}_ro", compacted or expected)]:
            assert ordered(row[:3] + row[-1:] for row in read(self.project, table)) == ordered(wanted)


def test_spark_reads_both_kinds_after_each_load(project, spark):
    twins, fields = Twins(project, spark), {"id": "int", "name": "string", "ts": "bigint", "_hoodie_is_deleted": "boolean", "city": "string"}

    def write(*values, deleted=False, **settings):
        twins.put(*([*row[:3], deleted, row[3]] for row in values), fields=fields, **settings)

    a, b, c, d = (1, "a", 10, "北京"), (2, "b", 10, "北京"), (3, "c", 10, "sh"), (4, "d", 10, "sh")
    write(a, b, c, load="append")
    twins.hold(a, b, c)
    write(d, load="append", bulk_insert=False)
    twins.hold(a, b, c, d)

    newer, tied, new = (1, "甲", 11, "北京"), (3, "tied", 10, "sh"), (5, "e", 10, "gz")
    write(newer, (1, "older in the load", 10, "北京"), (2, "older than the table", 9, "北京"), tied, new)
    twins.hold(newer, b, tied, d, new, compacted=[a, b, c, d, new])

    write((2, None, 12, "北京"), (5, None, 12, "gz"), (4, "too old to delete", 9, "sh"), deleted=True)
    twins.hold(newer, tied, d, compacted=[newer, c, d])
    moved = (3, "moved", 13, "北京")
    write(moved, (4, "too old to move", 9, "gz"), index="global-bloom")
    twins.hold(newer, moved, d)

    only = (6, "f", 1, "北京")
    write(only, load="overwrite")
    twins.hold(only, d)


def test_spark_reads_after_compaction_cleaning_archiving_and_rollback(project, hive, spark, hdfs):
    twins = Twins(project, spark, **{"cleaner.commits.retained": 2, "keep.min.commits": 4, "keep.max.commits": 5, "compact.inline.max.delta.commits": 2})
    places, untouched = [folder(hive, table) for table in twins.tables], (9, "as old as the table", 0, "sh")
    twins.put((1, "v0", 0, "北京"), untouched)
    firsts = [instants(hdfs, place)[0] for place in places]
    for version in range(1, 9):
        twins.put((1, f"v{version}", version, "北京"))
    for place, first in zip(places, firsts):
        assert instants(hdfs, place, "commit") and instants(hdfs, place, "clean") and first not in instants(hdfs, place)
        assert not [name for name in hdfs.list(f"{place}/city=北京") if first.split(".")[0] in name]
    twins.hold((1, "v8", 8, "北京"), untouched)

    # Without its last file, a commit is one that crashed just before it would have counted.
    twins.put((1, "lost", 99, "北京"), (2, "lost", 99, "gz"))
    for place in places:
        hdfs.remove(f"{place}/.hoodie/{instants(hdfs, place, 'commit', 'deltacommit')[-1]}")
    twins.hold((1, "v8", 8, "北京"), untouched)
    twins.put((3, "after", 1, "gz"))
    assert all(instants(hdfs, place, "rollback") for place in places)
    twins.hold((1, "v8", 8, "北京"), (3, "after", 1, "gz"), untouched)

    for table, place, first in zip(twins.tables, places, firsts):
        calls = [f"show_archived_commits(table => '{table}', limit => 99, start_ts => '0', end_ts => '9')", *(f"{name}(table => '{table}')" for name in ["show_cleans", "show_rollbacks", "show_commits"])]
        archived, cleans, rollbacks, commits = ({row[0] for row in found} for found in spark.sql(*(f"call {call}" for call in calls)))
        assert first.split(".")[0] in archived
        for found, actions in [(cleans, ["clean"]), (rollbacks, ["rollback"]), (commits, ["commit", "deltacommit"])]:
            assert found == {name.split(".")[0] for name in instants(hdfs, place, *actions)}


def test_tables_without_keys_or_partitions(project, spark):
    twins, a, b = Twins(project, spark, keys=[], ordering=None), (1, "a", 1, "x"), (2, None, None, None)
    twins.put(a, a, load="append", partition=None)
    twins.put(a, b, load="append", partition=None, bulk_insert=False)
    twins.hold(a, a, a, b)
    twins.put(b, load="overwrite", partition=None)
    spark.sql(*(f"insert into {table} values (1, 'a', 1, 'x')" for table in twins.tables))
    twins.hold(a, b)


@pytest.mark.parametrize("kind", KINDS)
def test_every_type_passes_through_spark_and_back(project, hive, spark, hdfs, kind):
    table, create = fresh(), hudi(kind, ordering=None)
    pq.write_table(pa.Table.from_pylist([{"id": id} for id in range(6)], SOURCE.schema), project / FILE["path"])
    load(project, FILE, table, create=create)
    pq.write_table(SOURCE, project / FILE["path"])
    load(project, FILE, table, load="update")
    assert bool(logs(hdfs, folder(hive, table))) == (kind == "merge-on-read")
    assert probed(spark, table) == EXPECTED
    before = read(project, table)
    # The columns left out hold timestamps, which are read back as instants.
    assert [row[:12] + row[13:15] for row in before] == [row[:12] + row[13:15] for row in source_rows(project)]

    # Hudi's own writer cannot put NULL in a list, and its statement then does nothing.
    spark.sql(f"update {table} set flag = not flag, tags = if(id = 0, array('a'), tags) where id < 3")
    changed = read(project, table)
    assert changed == [(id, not flag if id < 3 else flag, *rest[:11], ["a"] if id == 0 else rest[11], *rest[12:]) for id, flag, *rest in before]
    pq.write_table(SOURCE.select(["id", "flag", "tags"]), project / FILE["path"])
    load(project, FILE, table, load="update", hadoop_parameters={"hoodie.compact.inline.max.delta.commits": "1"})
    assert probed(spark, f"{table}_ro" if kind == "merge-on-read" else table) == EXPECTED


def test_chinese_names_and_odd_partitions(project, spark):
    fields, tables = {"编号": "string", "名称": "string", "版本": "int", "city": "string", "day": "date"}, [fresh() for _ in KINDS]
    cities = ["北京 市", "a=b:c%d", None]
    for table, kind in zip(tables, KINDS):
        for version in [1, 2]:
            values = [(f"号{number}", f"第{version}版", version, city, "2024-02-29") for number, city in enumerate(cities)]
            put(project, table, *values, fields=fields, create=hudi(kind, ["编号"], "版本"), partition="city, day")
    assert select(spark, tables, "`编号`, `名称`, `版本`, city, cast(day as string)") == [ordered(values)] * 2
    assert select(spark, [f"{table} where city = '北京 市' and day = date '2024-02-29'" for table in tables], "`编号`") == [[("号0",)]] * 2


def test_hive_reads_the_synced_tables(project, hive, spark):
    # Hudi's bundle gives dates and timestamps in classes that Hive 4 does not take, whoever wrote the table.
    twins, fields = Twins(project, spark), {"id": "int", "price": "decimal(9,2)", "ts": "bigint", "name": "string", "city": "string"}
    a, b = (1, "1.51", 1, "甲", "北京"), (2, None, 1, None, "sh")
    newer, new = (1, "2.25", 2, "乙", "北京"), (3, "-0.01", 1, "", "gz")
    twins.put(a, b, fields=fields)
    twins.put(newer, new, fields=fields)
    columns = "id, cast(price as string), ts, name, city"
    for table, expected in [(twins.copied, [newer, b, new]), (f"{twins.merged}_ro", [a, b, new]), (f"{twins.merged}_rt", [newer, b, new])]:
        assert ordered(hive.rows(*HIVE_SESSION, f"select {columns} from {table}")) == ordered(expected), table
    assert hive.rows(*HIVE_SESSION, f"select count(*) from {twins.copied}") == [(3,)]


@pytest.mark.parametrize("written", [False, True])
def test_spark_creates_the_table(project, spark, written):
    table = fresh()
    properties = "type = 'mor', primaryKey = 'id', preCombineField = 'ts', 'hoodie.write.table.version' = '6', 'hoodie.metadata.enable' = 'false'"
    ddl = f"create table {table} (id int, name string, ts bigint, city string) using hudi partitioned by (city) tblproperties ({properties})"
    create = {"format": "hudi", "engine": "spark", "ddl": ddl} if written else {**hudi("merge-on-read"), "engine": "spark"}
    put(project, table, (1, "a", 1, "北京"), create=create)
    put(project, table, (1, "b", 2, "北京"), create=create)
    assert select(spark, [table, f"{table}_ro"]) == [[(1, "b", 2, "北京")], [(1, "a", 1, "北京")]]


def test_a_table_on_s3(project, hive, s3, monkeypatch):
    monkeypatch.setenv("LAKE_SECRET", s3.secret_key)
    connect(project, hive={"url": hive.url}, lake={"url": f"s3://{s3.bucket}", "hadoop": s3_settings(s3)})
    database = fresh("db")
    hive.sql(f"create database {database} location 's3a://{s3.bucket}/{database}'")
    for table, kind in zip([f"{database}.copied", f"{database}.merged"], KINDS):
        put(project, table, (1, "a", 1, "北京"), (2, "b", 1, "sh"), create=hudi(kind))
        put(project, table, (1, "c", 2, "北京"))
        assert read(project, table) == [(1, "c", 2, "北京"), (2, "b", 1, "sh")]
    assert ordered(hive.rows(*HIVE_SESSION, f"select {COLUMNS} from {database}.copied")) == [(1, "c", 2, "北京"), (2, "b", 1, "sh")]
    assert not [name for name in s3.files(database) if ".samovar" in name]


def test_the_offline_task_loads_a_folder_on_hdfs(project, spark, hdfs):
    table, source = fresh(), f"/tmp/{fresh()}"
    config = ";".join(f"hoodie.datasource.write.{name}.field={field}" for name, field in {"recordkey": "id", "precombine": "ts", "partitionpath": "city"}.items())

    def ingest(name, operation, files):
        for file, data in files.items():
            hdfs.put(f"{source}/{name}/{file}", data)
        task = {"type": "HudiIngestionOfflineJob", "tableName": f"hive.default.{table}", "srcDataDir": f"{source}/{name}", "opType": operation, "hudiConfig": config}
        project.samovar("run", project.workflow(task))

    def line(*row):
        return json.dumps(dict(zip(FIELDS, row))).encode() + b"\n"

    ingest("json", "BULK_INSERT", {"part-0": line(1, "a", 1, "北京"), "part-1": line(2, "b", 1, "sh"), "_SUCCESS": b"", ".part-0.crc": b"\x00"})
    ingest("csv", "UPSERT", {"a.csv": "id,name,ts,city\n1,甲,2,北京\n3,c,1,gz\n".encode()})
    assert select(spark, [table]) == [[(1, "甲", 2, "北京"), (2, "b", 1, "sh"), (3, "c", 1, "gz")]]
