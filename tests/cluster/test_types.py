"""Hive and Spark read every format, codec and type as it was written, and Samovar reads what they write."""

from datetime import date, datetime, timezone
from decimal import Decimal

import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq
import pytest
from steps import codes, connect, fresh, load, location, read, rows

CODECS = {
    "orc": ["snappy", "zlib", "zstd", "none"],
    "parquet": ["snappy", "gzip", "zstd", "none"],
    "text": ["none", "gzip", "bzip2", "lzo", "lzo_deflate", "hadoop-snappy", "zlib"],
    "iceberg": ["snappy", "gzip", "zstd"],
}
LZO = "io.airlift.compress.lzo.LzoCodec,io.airlift.compress.lzo.LzopCodec"
TIME = pa.timestamp("us")
# The second is in China's summer time, and the third and fourth are before its zone and its calendar.
TIMES = [datetime(2024, 1, 2, 3, 4, 5, 123456), datetime(1988, 7, 1, 12), datetime(1899, 12, 30, 0, 0, 1, 500000), datetime(1, 1, 2), datetime(9999, 12, 31, 23, 59, 59)]
SOURCE = pa.table({
    "id": pa.array(range(6), pa.int32()),
    "flag": [True, False, True, False, True, None],
    "tiny": pa.array([-128, 127, 0, 1, 2, None], pa.int8()),
    "small": pa.array([-32768, 32767, 0, 1, 2, None], pa.int16()),
    "big": [-(2**63), 2**63 - 1, 0, 1, 2, None],
    "single": pa.array([1.5, -0.25, 1e10, float("inf"), 0, None], pa.float32()),
    "twice": [0.1, -1e-300, 1e22, float("-inf"), 0, None],
    "price": pa.array([Decimal(text) for text in ["1.50", "-9999999.99", "0.00", "0.01", "12.00"]] + [None], pa.decimal128(9, 2)),
    "wide": pa.array([Decimal(text) for text in ["-" + "9" * 20 + "." + "9" * 18, "1.5", "0", "1e-18", "7"]] + [None], pa.decimal128(38, 18)),
    "name": ["北京 😀", "", "null", " a\tb ", "x" * 5000, None],
    "bytes": [b"\x00\xff\n", b"a", b"ab", b"abc", b"\x01", None],
    "day": [date(2024, 2, 29), date(1969, 12, 31), date(1582, 10, 4), date(1, 1, 1), date(9999, 12, 31), None],
    "moment": pa.array([*TIMES, None], TIME),
    "tags": [["a", None, "北"], [], ["", "b"], ["c"], ["d"], None],
    "counts": pa.array([[("k", 1), ("z", None)], [], [("k", -5)], [("k", 0)], [("k", 7)], None], pa.map_(pa.string(), pa.int64())),
    "detail": pa.array(
        [{"at": time, "cost": Decimal("2.50"), "grid": [[1, 2], [3]]} for time in TIMES[:4]] + [{"at": None, "cost": None, "grid": None}, None],
        pa.struct({"at": TIME, "cost": pa.decimal128(5, 2), "grid": pa.list_(pa.list_(pa.int32()))}),
    ),
})  # fmt: skip
FILE = {"type": "parquet-input", "path": "source.parquet"}


def stamp(time):
    return time and time.isoformat(" ").rstrip("0").rstrip(".") if time and time.microsecond else time and time.isoformat(" ")


def item(items, index):
    return items[index] if items and index < len(items) else None


# Each is the same SQL in Hive and Spark.
PROBES = {
    **{name: lambda row, name=name: row[name] for name in ["id", "flag", "tiny", "small", "big", "twice", "price", "wide", "name", "bytes"]},
    "cast(single as double)": lambda row: row["single"],
    "cast(day as string)": lambda row: row["day"] and row["day"].isoformat(),
    "cast(moment as string)": lambda row: stamp(row["moment"]),
    "size(tags)": lambda row: -1 if row["tags"] is None else len(row["tags"]),
    **{f"tags[{index}]": lambda row, index=index: item(row["tags"], index) for index in range(3)},
    "size(counts)": lambda row: -1 if row["counts"] is None else len(row["counts"]),
    "counts['k']": lambda row: dict(row["counts"] or []).get("k"),
    "cast(detail.`at` as string)": lambda row: row["detail"] and stamp(row["detail"]["at"]),
    "detail.cost": lambda row: row["detail"] and row["detail"]["cost"],
    "detail.grid[1][0]": lambda row: row["detail"] and item(item(row["detail"]["grid"], 1), 0),
}
EXPECTED = [{sql: expect(row) for sql, expect in PROBES.items()} for row in SOURCE.to_pylist()]


def probed(engine, table, where="true"):
    return [dict(zip(PROBES, row)) for row in sorted(engine.rows(f"set io.compression.codecs={LZO}", f"select {', '.join(PROBES)} from {table} where {where}"), key=lambda row: row[0])]


@pytest.fixture
def project(project, hive):
    connect(project, hive={"url": hive.url})
    pq.write_table(SOURCE, project / "source.parquet")
    return project


def source_rows(project):
    project.pipeline(FILE)
    return sorted(project.rows("s0"), key=repr)


@pytest.mark.parametrize("format", CODECS)
def test_hive_and_spark_read_every_codec_and_type(project, hive, spark, format):
    table = fresh()
    for codec in CODECS[format]:
        load(project, FILE, table, create={"format": format, "engine": "spark" if format == "iceberg" else "hive"}, partition=f"codec={codec}", compression=codec)
    for codec in CODECS[format]:
        for engine in [spark] if format == "iceberg" else [hive, spark]:
            assert probed(engine, table, f"codec = '{codec}'") == EXPECTED, (codec, engine is hive)
        assert [row[:-1] for row in read(project, table, partition=f"codec={codec}")] == source_rows(project)


@pytest.mark.parametrize(
    "writer, stored, setting",
    [
        *(("hive", stored, "set hive.exec.compress.output=false") for stored in ["orc", "parquet", "textfile"]),
        *(("spark", stored, "set spark.sql.parquet.int96RebaseModeInWrite=LEGACY") for stored in ["orc", "parquet"]),
        ("spark", "parquet", "set spark.sql.parquet.int96RebaseModeInWrite=CORRECTED"),
        ("spark", "iceberg", "set a=b"),
    ],
)
def test_what_hive_and_spark_write_is_read(project, hive, spark, writer, stored, setting):
    ours, theirs = fresh(), fresh()
    load(project, FILE, ours, create={"format": "orc"})
    clause = "using iceberg" if stored == "iceberg" else f"stored as {stored}"
    rebase = setting.replace("int96", "datetime")
    {"hive": hive, "spark": spark}[writer].sql(setting, rebase, f"create table {theirs} {clause} as select * from {ours}")
    if stored == "iceberg":
        # Spark's timestamps are instants there.
        assert [row[:12] + row[13:15] for row in read(project, theirs)] == [row[:12] + row[13:15] for row in source_rows(project)]
    else:
        assert read(project, theirs) == source_rows(project)


def test_text_that_hive_has_compressed_is_read(project, hive):
    table, packages = fresh(), {"org.apache.hadoop.io.compress": ["Gzip", "BZip2", "Default", "Snappy"], "io.airlift.compress.lzo": ["Lzo", "Lzop"]}
    codecs = [f"{package}.{name}Codec" for package, names in packages.items() for name in names]
    statements = [f"create external table {table} (text string) partitioned by (n int)", "set hive.exec.compress.output=true", "set hive.stats.column.autogather=false"]
    for number, codec in enumerate(codecs):
        statements += [f"set mapreduce.output.fileoutputformat.compress.codec={codec}", f"insert into {table} partition (n={number}) select repeat('北{number}', 100000)"]
    hive.sql(*statements)
    assert read(project, table) == [(f"北{number}" * 100000, number) for number in range(len(codecs))]


def test_chars_varchars_and_unions(project, hive, spark):
    for stored in ["orc", "parquet", "textfile"]:
        table = fresh()
        hive.sql(f"create external table {table} (c char(4), v varchar(3)) stored as {stored}")
        load(project, rows({"c": "string", "v": "string"}, ["北", "北京市"]), table)
        assert hive.rows(f"select c, v from {table} where c = '北' and v = '北京市'") == [("北   ", "北京市")]
        assert spark.rows(f"select c, v from {table} where c = '北'") == [("北   ", "北京市")]
        assert read(project, table) == [("北", "北京市")]
        assert codes(load(project, rows({"c": "string", "v": "string"}, ["a", "abcd"]), table, status=1))[0] == "TEXT_TOO_LONG"
    theirs, ours = fresh(), fresh()
    values = " union all ".join(f"select {tag} id, create_union({tag}, 7, 'seven') u" for tag in [0, 1])
    hive.sql(*(f"create external table {table} (id int, u uniontype<int,string>) stored as orc" for table in [theirs, ours]), f"insert into {theirs} {values}")
    load(project, {"type": "hive-input", "connection": "hive", "table": theirs}, ours)
    assert sorted(hive.rows(f"select * from {ours}")) == [(0, "{0:7}"), (1, '{1:"seven"}')]


def test_a_decimal_gets_the_type_of_its_column(project, hive, spark):
    table = fresh()
    hive.sql(f"create external table {table} (d decimal(38,18)) stored as parquet")
    load(project, rows({"d": "decimal(10,2)"}, ["1.50"]), table)
    assert hive.rows(f"select * from {table}") == spark.rows(f"select * from {table}") == [(Decimal("1.5"),)]


def test_parquet_has_the_forms_that_old_hive_reads_and_the_clusters_zone(project, hive, hdfs):
    table, noon = fresh(), rows({"at": "instant", "d": "decimal(5,2)"}, ["2024-01-01 04:00:00+00:00", "1.25"])
    (project / "samovar.yaml").write_text(f"time-zone: UTC\nconnections: {{ hive: {{ url: '{hive.url}', time-zone: Asia/Shanghai }} }}")
    load(project, noon, table, create={})
    assert hive.rows(f"select cast(`at` as string) from {table}") == [("2024-01-01 12:00:00",)]
    folder = location(hive, table)
    file = pq.ParquetFile(pa.BufferReader(hdfs.get(f"{folder}/{next(hdfs.files(folder))}")))
    assert [column.physical_type for column in file.schema] == ["INT96", "FIXED_LEN_BYTE_ARRAY"]
    assert file.read()["at"][0].as_py().replace(tzinfo=timezone.utc) == datetime(2024, 1, 1, 4, tzinfo=timezone.utc)
    skipped = rows({"at": "timestamp", "d": "decimal(5,2)"}, ["1988-04-17 02:30:00", "1"])
    assert codes(load(project, skipped, table, status=1))[0] == "SKIPPED_TIME"


def test_gbk_delimiters_null_markers_and_escapes(project, hive, spark):
    # In GBK the second byte of 億 is `|`, and that of 乗 is a backslash.
    texts = ["億乗€", "null", "", None]
    source, table = rows({"id": "int", "text": "string"}, *enumerate(texts)), fresh()
    load(project, source, table, create={"format": "text"}, text={"encoding": "gbk", "delimiter": "|", "null-text": "NIL"})
    assert sorted(hive.rows(f"select * from {table}")) == sorted(spark.rows(f"select * from {table}")) == read(project, table) == list(enumerate(texts))

    odd = rows({"id": "int", "text": "string"}, [9, "a|b\r\nc"])
    assert codes(load(project, odd, table, status=1))[0] == "DELIMITER_IN_VALUE"
    load(project, odd, table, load="overwrite", text={"on-delimiter": "remove", "on-line-break": "replace"})
    assert hive.rows(f"select * from {table}") == [(9, "ab c")]
    assert codes(load(project, source, table, text={"encoding": "utf-8"}, status=2)) == ["OTHER_TEXT_SETTING"]

    texts, table = ["a,b\r\n\\N", "\\N", "\\"], fresh()
    hive.sql(f"create external table {table} (id int, text string) row format delimited fields terminated by ',' escaped by '\\\\' tblproperties ('serialization.escape.crlf'='true')")
    load(project, rows({"id": "int", "text": "string"}, *enumerate(texts)), table)
    assert sorted(hive.rows(f"select * from {table}")) == read(project, table) == list(enumerate(texts))


@pytest.mark.parametrize("compression", ["zlib", "none"])
def test_orc_indexes_lead_readers_to_the_right_rows(project, hive, spark, hdfs, compression):
    count, table = 300_000, fresh()
    row = lambda n: {  # noqa: E731
        "id": n,
        "flag": None if n % 7 == 0 else n % 3 == 0,
        "kind": None if n % 11 == 0 else f"k{n // 1000}",
        "text": f"{n * 7919 % count:06}{'.' * (n % 20)}",
        "price": Decimal(n) / 100,
        "moment": datetime.fromtimestamp(n * 1000.001, timezone.utc).replace(tzinfo=None),
        "tags": None if n % 5 == 0 else [n % 2 == 0, None, True][: n % 4],
    }
    pq.write_table(pa.Table.from_pylist([row(n) for n in range(count)]), project / "source.parquet")
    load(project, FILE, table, create={"format": "orc", "compression": compression}, hadoop_parameters={"orc.stripe.size": "1m", "hive.exec.orc.default.buffer.size": "16384"})
    folder = location(hive, table)
    assert orc.ORCFile(pa.BufferReader(hdfs.get(f"{folder}/{next(hdfs.files(folder))}"))).nstripes > 1
    for n in [10_001, 139_999, 250_003, count - 1]:
        wanted = row(n)
        expected = [(n, wanted["flag"], wanted["kind"], wanted["text"], wanted["price"], stamp(wanted["moment"]), item(wanted["tags"], 0))]
        for where in [f"id = {n}", f"price = {wanted['price']}", f"text = '{wanted['text']}'", f"moment = timestamp '{wanted['moment']}'"]:
            query = f"select id, flag, kind, text, price, cast(moment as string), tags[0] from {table} where {where}"
            assert spark.rows(query) == expected, where
        assert hive.rows(query) == expected
    project.pipeline({"type": "hive-input", "connection": "hive", "table": table}, {"type": "sql", "sql": "select count(*), sum(id) from s0"})
    assert project.rows("s1") == [(count, count * (count - 1) // 2)]
