"""Load strategies, partitions, statistics, refusals and the SQL around a load."""

import json

import pytest
from steps import codes, connect, fresh, ids, load, location, output, read, rows

FORMATS = ["orc", "parquet", "text", "iceberg"]


@pytest.fixture
def project(project, hive, spark):
    connect(project, hive={"url": hive.url, "spark": spark.url, "hadoop": {"user": "etl"}})
    return project


def create(format):
    return {"format": format, "engine": "spark" if format == "iceberg" else "hive"}


def numbers(engine, table):
    return sorted(row[0] for row in engine.rows(f"select id from {table}"))


@pytest.mark.parametrize("format", FORMATS)
def test_append_overwrite_own_and_overwrite(project, spark, format):
    table = fresh()
    for number, day in [(1, "a"), (2, "a"), (3, "b")]:
        load(project, ids(number), table, create=create(format), partition=f"dt={day}")
    spark.sql(f"insert into {table} partition (dt='a') values (4)")
    assert numbers(spark, table) == [1, 2, 3, 4]
    load(project, ids(5), table, partition="dt=a", load="overwrite-own")
    assert numbers(spark, table) == [3, 4, 5]
    load(project, ids(6), table, partition="dt=a", load="overwrite")
    assert numbers(spark, table) == [3, 6]
    load(project, ids(), table, partition="dt=a", load="overwrite")
    assert numbers(spark, table) == [3]
    assert read(project, table) == [(3, "b")]


def test_statistics_never_answer_for_old_rows(project, hive, hdfs):
    plain, parted = fresh(), fresh()
    hive.sql(
        f"create external table {plain} (id int) stored as orc",
        f"create external table {parted} (id int) partitioned by (dt string) stored as orc",
        f"insert into {plain} values (1)",
        f"insert into {parted} partition (dt='a') values (1)",
    )
    load(project, ids(2, 9), plain)
    load(project, ids(2, 9), parted, partition="dt=a")
    for table in [plain, parted]:
        assert hive.rows("set hive.compute.query.using.stats=true", f"select count(*), max(id) from {table}") == [(3, 9)]
    facts = {row[1].strip(): row[2].strip() for row in hive.rows(f"describe formatted {parted} partition (dt='a')") if row[1] and row[2]}
    assert facts["numFiles"] == "2" and "numRows" not in facts
    folder = location(hive, plain)
    assert {entry["owner"] for name, entry in hdfs.list(folder).items() if name.startswith(plain)} == {"etl"}
    assert not [name for name in hdfs.list(folder) if name.startswith(".samovar")]


def test_dynamic_partitions_with_odd_values(project, hive, spark):
    values, table = ["北京", "a/b=c%20:*", "with space", None], fresh()
    source = rows({"id": "int", "city": "string", "day": "date"}, *([number, value, "2024-01-31"] for number, value in enumerate(values)))
    for _ in range(2):
        load(project, source, table, create={"format": "orc"}, partition="day, city", load="overwrite")
    assert sorted(spark.rows(f"select id, city from {table} where day = '2024-01-31'")) == list(enumerate(values))
    assert sorted(hive.rows(f"select id, city from {table} where city = 'a/b=c%20:*'")) == [(1, values[1])]
    assert read(project, table, partition="city='a/b=c%20:*'") == [(1, "2024-01-31", values[1])]
    assert len(hive.rows(f"show partitions {table}")) == 4
    project.pipeline({"type": "hive-input", "connection": "hive", "table": table, "partition": "city=nowhere"})
    assert "no partition" in project.samovar("check", "p.pipeline.yaml", status=2).stderr


def test_a_thousand_partitions(project, hive):
    table = fresh()
    (project / "in.csv").write_text("id,part\n" + "".join(f"{n},{n % 1000}\n" for n in range(5000)))
    load(project, {"type": "csv-input", "path": "in.csv"}, table, create={"format": "orc"}, partition="part")
    assert len(hive.rows(f"show partitions {table}")) == 1000
    assert sorted(read(project, table)) == [(n, n % 1000) for n in range(5000)]


def test_a_partition_has_a_location_columns_and_a_format_of_its_own(project, hive, hdfs):
    table = fresh()
    elsewhere = f"{hdfs.url}/tmp/{table}"
    hive.sql(
        f"create external table {table} (id int) partitioned by (dt string)",
        f"alter table {table} add partition (dt='a') location '{elsewhere}' partition (dt='b')",
        f"alter table {table} add columns (extra string)",
    )
    hdfs.put(f"{elsewhere}/old", b"1\n")
    source = rows({"id": "int", "extra": "string"}, [2, "x"])
    load(project, source, table, partition="dt=a")
    assert len(hdfs.list(elsewhere)) == 2
    hive.sql(f"alter table {table} set fileformat orc")
    assert codes(load(project, source, table, partition="dt=b", status=1)) == ["PARTITION_OF_OTHER_FORMAT"]
    load(project, source, table, partition="dt=b", load="overwrite")
    assert sorted(hive.rows(f"select * from {table}"), key=repr) == read(project, table) == [(1, None, "a"), (2, "x", "a"), (2, "x", "b")]


@pytest.mark.parametrize(
    "ddl, code",
    [
        ("create table {} (id int) stored as orc tblproperties ('transactional'='true')", "TRANSACTIONAL_TABLE"),
        ("create table {} (id int) tblproperties ('transactional'='true', 'transactional_properties'='insert_only')", "TRANSACTIONAL_TABLE"),
        ("create external table {} (id int) clustered by (id) into 4 buckets", "BUCKETED_TABLE"),
        # As Spark registers one. There is no Kudu behind it.
        ("create external table {} (id int) tblproperties ('spark.sql.sources.provider'='org.apache.kudu.spark.kudu')", "KUDU_TABLE"),
        ("create external table {} (id int) stored as sequencefile", "OTHER_KIND_OF_TABLE"),
        ("create view {} as select 1 id", "OTHER_KIND_OF_TABLE"),
    ],
)
def test_tables_that_are_refused_by_name(project, hive, ddl, code):
    table = fresh()
    locking = ["set hive.support.concurrency=true", "set hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager"]
    hive.sql(*(locking if "transactional" in ddl else []), ddl.format(table))
    report = load(project, ids(1), table, status=2)
    assert codes(report) == [code] and table in report["said"]


def test_the_swap_by_renaming(project, hive):
    live, new, old = fresh("live"), fresh("new"), fresh("old")
    hive.sql(f"create table {live} (id int) stored as orc")
    before = [f"drop table if exists {new}; create table {new} like {live}"]
    after = [f"alter table {live} rename to {old}", f"alter table {new} rename to {live}; drop table {old}"]
    for number in [1, 2]:
        load(project, ids(number), new, pre_sql=before, post_sql=after)
        assert numbers(hive, live) == [number]

    report = load(project, ids(3), new, pre_sql=before, post_sql=["select * from missing", *after], status=1)
    assert codes(report) == ["HIVE_REFUSED", "POST_SQL_LEFT"]
    assert (numbers(hive, new), numbers(hive, live), project.leftovers()) == ([3], [2], [])


def test_pre_sql_runs_once_even_if_the_run_starts_again(project, hive):
    table = fresh()
    (project / "in.csv").write_text("id\n" + "1\n" * 50_000 + "1.5\n")
    load(project, {"type": "csv-input", "path": "in.csv"}, table, pre_sql=[f"create external table {table} (id decimal(9,1)) stored as rcfile; alter table {table} set fileformat orc"])
    assert len(read(project, table)) == 50_001


def test_a_rehearsal_names_what_would_go_and_changes_nothing(project, hive, hdfs):
    table, missing = fresh(), fresh()
    load(project, rows({"id": "int", "dt": "string"}, [1, "a"], [2, "b"]), table, create={"format": "orc"}, partition="dt")
    folder = location(hive, table)
    files = list(hdfs.files(folder))
    source = rows({"id": "int", "dt": "string"}, [3, "a"], [4, "c"])
    project.pipeline(source, output(table, partition="dt", load="overwrite", pre_sql=[f"drop table {table}"]), {**output(missing, create={}), "from": "s0"})
    intents = [(intent["act"], intent["text"], intent["files"]) for intent in project.run("--dry-run")["rehearsal"]]
    assert intents[:3] == [("sql", f"drop table {table}", []), ("replace", f"default.{table} dt=a", [f"{folder}/{files[0]}"]), ("add", f"default.{table} dt=c", [])]
    assert intents[3][0] == "create" and missing in intents[3][1]
    assert list(hdfs.files(folder)) == files and hive.rows(f"show tables '{missing}'") == []


@pytest.mark.parametrize("format, engine", [("orc", "hive"), ("parquet", "hive"), ("text", "hive"), ("orc", "spark"), ("text", "spark"), ("iceberg", "spark")])
def test_the_proposed_statement_is_run_by_its_engine(project, hive, spark, format, engine):
    first, table = fresh(), fresh()
    hive.sql(f"create external table {first} (id int comment 'it\\'s; $', `when` timestamp, tags array<struct<`at`:date>>) stored as orc")
    source = {"type": "hive-input", "connection": "hive", "table": first}
    settings = {"create": {"format": format, "engine": engine, "comment": "a \\ table"}, "partition": "dt=1", "text": {"delimiter": "\\t", "encoding": "gbk"} if format == "text" else None}
    project.pipeline(source, output(table, **settings))
    ddl = json.loads(project.samovar("check", "p.pipeline.yaml", "--json").stdout)["proposals"]["s1"]["create/ddl"]
    settings["create"]["ddl"] = ddl
    load(project, source, table, **settings)
    assert spark.rows(f"describe {table}")[0] == ("id", "int", "it's; $")
    assert spark.rows(f"select * from {table}") == []


def test_hadoop_parameters_take_effect_or_are_reported(project, hive, hdfs):
    table = fresh()
    report = load(project, ids(1), table, create={"format": "orc"}, hadoop_parameters={"dfs.replication": "2", "dfs.blocksize": "2m", "mapreduce.job.queuename": "etl"})
    (file,) = hdfs.list(location(hive, table)).values()
    assert (file["replication"], file["blockSize"]) == (2, 2 << 20)
    assert [problem["args"]["name"] for problem in report["problems"]] == ["mapreduce.job.queuename"]


def test_iceberg_tables_of_spark_with_transforms_deletes_and_required_columns(project, spark):
    table = fresh()
    spark.sql(
        f"create table {table} (id int not null, at timestamp, name string) using iceberg partitioned by (days(at), bucket(4, id), truncate(1, name)) tblproperties ('write.delete.mode'='merge-on-read')",
        f"insert into {table} values (1, timestamp '2024-01-01 07:00:00', 'a1'), (2, timestamp '2024-01-01 07:00:00', 'a2'), (3, timestamp '2024-03-01 07:00:00', 'c')",
        f"delete from {table} where name = 'a2'",
    )
    fields = {"id": "int", "at": "timestamp", "name": "string"}
    load(project, rows(fields, [3, "2024-03-01 01:00:00", "cc"], [4, None, None]), table, load="overwrite")
    assert [row[::2] for row in read(project, table)] == sorted(spark.rows(f"select id, name from {table}")) == [(1, "a1"), (3, "cc"), (4, None)]
    assert spark.rows(f"select name from {table} where id = 3 and at = timestamp '2024-03-01 01:00:00'") == [("cc",)]
    assert codes(load(project, rows(fields, [None, None, "x"]), table, status=1))[0] == "NULL_IN_REQUIRED"

    spark.sql(f"call spark_catalog.system.expire_snapshots('default.{table}', timestamp '2100-01-01')", f"alter table {table} drop partition field bucket(4, id)")
    assert codes(load(project, rows(fields, [5, None, None]), table, load="overwrite", status=1)) == ["ICEBERG_FAILED"]
    load(project, rows(fields, [5, None, None]), table)
    assert numbers(spark, table) == [1, 3, 4, 5]


def test_an_iceberg_table_of_version_1(project, spark):
    table = fresh()
    spark.sql(f"create table {table} (id int) using iceberg tblproperties ('format-version'='1')", f"insert into {table} values (1)")
    load(project, ids(2), table)
    assert numbers(spark, table) == [1, 2]
    load(project, ids(3), table, load="overwrite")
    spark.sql(f"insert into {table} values (4)")
    assert numbers(spark, table) == [3, 4]


def test_spark_creates_a_table_in_the_database_of_the_connection(project, hive, spark):
    database = fresh("d")
    hive.sql(f"create database {database}")
    connect(project, hive={"url": hive.url.replace("/default", f"/{database}"), "spark": spark.url})
    load(project, ids(1), "t", create={"engine": "spark", "ddl": "create table t (id int) stored as orc"})
    assert numbers(hive, f"{database}.t") == [1]
