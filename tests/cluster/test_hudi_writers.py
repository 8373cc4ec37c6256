"""Spark and Samovar take turns at writing one Hudi table."""

import pytest
from hudi_tables import FIELDS, KINDS, folder, hudi, instants, logs, ordered, put, select
from steps import codes, connect, fresh, output, read, rows
from topics import running, wait_until

BLOOM = ["set hoodie.index.type=BLOOM", "set hoodie.spark.sql.insert.into.operation=upsert"]
VERSION_6 = "'hoodie.write.table.version' = '6', 'hoodie.metadata.enable' = 'false'"


@pytest.fixture
def project(project, hive, spark):
    connect(project, hive={"url": hive.url, "metastore": hive.metastore.url})
    return project


def insert(table, *values):
    return f"insert into {table} values {', '.join(map(repr, values))}"


def create(table, properties):
    return f"create table {table} (id int, name string, ts bigint, city string) using hudi partitioned by (city) tblproperties (preCombineField = 'ts', {properties})"


def agreed(project, spark, table):
    """The rows, which both programs must see alike."""
    (found,) = select(spark, [table])
    assert read(project, table) == found
    return found


@pytest.mark.parametrize("kind, keys", [("copy-on-write", ["name"]), ("merge-on-read", ["id", "name"])])
def test_spark_finds_our_keys_by_their_bloom_filters(project, hive, spark, hdfs, kind, keys):
    # The hash treats a key's last bytes apart, and Java sorts the last two of these otherwise than their bytes do.
    names = [f"{start}{number}{end}" for number in range(40) for start, end in [("", ""), ("k", "é"), ("北", "京"), ("😀", "😀"), ("ｚ", "")]]
    table = fresh()

    def version(ts, more=()):
        return ordered((id, name, ts, "北京" if id % 2 else "sh") for id, name in enumerate([*names, *more]))

    put(project, table, *version(1)[:100], create=hudi(kind, keys), load="append")
    put(project, table, *version(1)[100:])
    spark.sql(*BLOOM, insert(table, *version(2, ["新"])))
    assert agreed(project, spark, table) == version(2, ["新"])
    assert b"hoodie.table.version=6" in hdfs.get(f"{folder(hive, table)}/.hoodie/hoodie.properties")
    put(project, table, *version(3, ["新", "更新"]))
    assert agreed(project, spark, table) == version(3, ["新", "更新"])


def test_spark_spells_keys_of_every_type_as_we_do(project, spark):
    table = fresh()
    fields = {"day": "date", "price": "decimal(9,2)", "flag": "boolean", "moment": "timestamp", "note": "string", "ts": "int", "city": "string"}
    put(project, table, *(["2024-02-29", "1.50", True, "2024-01-02 03:04:05.123456", note, 1, "a b:c"] for note in [None, "", "x"]), fields=fields, create=hudi("copy-on-write", list(fields)[:5]))
    single = fresh()
    put(project, single, (1, "a", 1, "北京"), create=hudi("copy-on-write"), partition="name, city")
    again = f"insert into {table} select day, price, flag, moment, note, 2, city from {table}"
    *_, several, one = spark.sql(*BLOOM, "set hoodie.write.complex.keygen.validation.enable=false", again, insert(single, (1, 2, "a", "北京")), f"select ts from {table}", f"select ts from {single}")
    assert (several, one) == ([(2,)] * 3, [(2,)])


def test_spark_compacts_cleans_and_archives_our_table(project, hive, spark, hdfs):
    table, untouched = fresh(), (9, "as old as the table", 0, "sh")
    place = folder(hive, table)
    ours = {"hoodie.cleaner.commits.retained": "3", "hoodie.keep.min.commits": "5", "hoodie.keep.max.commits": "6", "hoodie.compact.inline.max.delta.commits": "3"}
    put(project, table, (1, "v0", 0, "北京"), untouched, create=hudi("merge-on-read"))
    for version in range(1, 10):
        put(project, table, (1, f"v{version}", version, "北京"), hadoop_parameters=ours)
    assert hdfs.list(f"{place}/.hoodie/archived")

    before = instants(hdfs, place)
    theirs = {"compact.inline": "true", "compact.inline.max.delta.commits": 1, "cleaner.commits.retained": 1, "keep.min.commits": 2, "keep.max.commits": 3}
    spark.sql(*BLOOM, *(f"set hoodie.{name}={value}" for name, value in theirs.items()), insert(table, (1, "spark", 20, "北京")))
    after = instants(hdfs, place)
    assert {name.split(".")[1] for name in after if name not in before} >= {"deltacommit", "commit", "clean"} and before[0] not in after
    assert read(project, f"{table}_ro") == agreed(project, spark, table) == [(1, "spark", 20, "北京"), untouched]

    for version in range(21, 27):
        put(project, table, (1, "ours", version, "北京"), hadoop_parameters=ours)
    assert agreed(project, spark, table) == [(1, "ours", 26, "北京"), untouched]
    archived = spark.rows(f"call show_archived_commits(table => '{table}', limit => 99, start_ts => '0', end_ts => '9')")
    assert {name.split(".")[0] for name in before + after if name.endswith("commit") and name not in instants(hdfs, place)} <= {row[0] for row in archived}


@pytest.mark.parametrize("kind", KINDS)
def test_spark_rolls_back_a_commit_that_was_killed_halfway(project, hive, spark, hdfs, kind):
    table, cities = fresh(), [f"c{number:03}" for number in range(200)]
    place, kept = folder(hive, table), (1, "kept", 1, cities[0])
    put(project, table, kept, create=hudi(kind))
    before = set(hdfs.files(place))
    project.pipeline(rows(FIELDS, *((1, "lost", 2, city) for city in cities)), output(table, partition="city", load="update"))
    with running(project, "p.pipeline.yaml") as run:
        wait_until(lambda: sum(name.startswith("city=") for name in hdfs.list(place)) > 10, run)

    def strays():
        return [name for name in set(hdfs.files(place)) - before if name.startswith("city=c") and not name.endswith("_metadata")]

    assert len(instants(hdfs, place)) == 1 and strays()
    spark.sql(insert(table, (2, "spark", 1, "sh")))
    # Hudi undoes a log by a command in a further one.
    assert instants(hdfs, place, "rollback") and not [name for name in strays() if name.endswith(".parquet")]
    project.samovar("sql", "select 1")
    assert agreed(project, spark, table) == [kept, (2, "spark", 1, "sh")]
    put(project, table, (1, "again", 2, cities[0]))
    assert agreed(project, spark, table) == [(1, "again", 2, cities[0]), (2, "spark", 1, "sh")] and not project.leftovers()


@pytest.mark.parametrize("kind", KINDS)
def test_an_update_of_a_table_that_spark_made(project, hive, spark, hdfs, kind):
    table, short = fresh(), "cow" if kind == "copy-on-write" else "mor"
    spark.sql(
        *BLOOM,
        create(table, f"type = '{short}', primaryKey = 'id', {VERSION_6}"),
        insert(table, *((id, "first", 5, "北京") for id in range(1, 6))),
        insert(table, (1, "logged", 7, "北京"), (4, "logged", 7, "北京")),
        f"delete from {table} where id in (2, 3)",
    )
    assert bool(logs(hdfs, folder(hive, table))) == (short == "mor")
    assert read(project, table) == [(1, "logged", 7, "北京"), (4, "logged", 7, "北京"), (5, "first", 5, "北京")]
    put(project, table, (1, "older than the log", 6, "北京"), (2, "back", 1, "北京"), (4, "ours", 8, "北京"), (6, "new", 1, "sh"))
    assert agreed(project, spark, table) == [(1, "logged", 7, "北京"), (2, "back", 1, "北京"), (4, "ours", 8, "北京"), (5, "first", 5, "北京"), (6, "new", 1, "sh")]


def test_a_table_with_sparks_defaults_is_read_and_never_written(project, hive, spark, hdfs):
    table = fresh()
    spark.sql(create(table, "type = 'mor', primaryKey = 'id'"), insert(table, (1, "a", 1, "北京"), (2, "b", 1, "北京"), (3, "c", 1, "sh")))
    spark.sql(f"update {table} set name = 'z', ts = 2 where id = 1", f"delete from {table} where id = 2")
    assert read(project, table) == [(1, "z", 2, "北京"), (3, "c", 1, "sh")]

    def state():
        return list(hdfs.files(folder(hive, table))), hdfs.get(f"{folder(hive, table)}/.hoodie/hoodie.properties")

    before = state()
    for load in ["append", "overwrite", "update"]:
        assert codes(put(project, table, (4, "d", 1, "gz"), load=load, status=2)) == ["HUDI_VERSION"]
    assert state() == before


def test_the_advice_for_a_metadata_table_lets_a_load_in(project, spark):
    table = fresh()
    spark.sql(create(table, "type = 'cow', primaryKey = 'id', 'hoodie.write.table.version' = '6'"), insert(table, (1, "a", 1, "sh")))
    refused = put(project, table, (1, "b", 2, "sh"), status=2)
    assert codes(refused) == ["HUDI_METADATA_TABLE"] and "hoodie.metadata.enable=false" in refused["said"]
    spark.sql("set hoodie.metadata.enable=false", insert(table, (2, "c", 1, "sh")))
    put(project, table, (1, "b", 2, "sh"))
    assert agreed(project, spark, table) == [(1, "b", 2, "sh"), (2, "c", 1, "sh")]
