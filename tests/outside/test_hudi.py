"""Loads of Hudi tables, as Hudi's Python reader sees them."""

import base64
import datetime as dt
import json
import struct
import zlib
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hudi_tables import META, bases, commits, completed, create, groups, hoodie, logs, of_each_kind, operations, properties, refused, set_properties, snapshot, stored, theirs, tuples, update
from values import FLAT, NESTED, assert_same, every_type
from warehouse import INPUT, contents, folder, load, output, read, rejected, source


@of_each_kind
def test_each_load_is_one_commit(project, kind):
    loads = [
        ({"load": "append"}, [1, 2], "ab", "BULK_INSERT", "1a0 2b0"),
        ({"load": "append", "bulk_insert": False}, [3], "a", "INSERT", "1a0 2b0 3a1"),
        ({"load": "update"}, [3, 4], "ab", "UPSERT", "1a0 2b0 3a2 4b2"),
        ({"load": "overwrite"}, [5, 6], "ac", "INSERT_OVERWRITE", "2b0 4b2 5a3 6c3"),
    ]
    for turn, (settings, ids, cities, _, expected) in enumerate(loads):
        assert load(project, {"id": ids, "city": list(cities), "turn": [turn] * len(ids)}, create=create(kind), partition="city", **settings)["problems"] == []
        assert ["".join(map(str, row)) for row in stored(project, "id city turn")] == expected.split()
    assert operations(project) == [operation for *_, operation, _ in loads]
    assert [file.suffix for file in completed(project)] == [".commit" if kind == "copy-on-write" else ".deltacommit"] * 3 + [".replacecommit"]
    assert len(logs(project)) == (kind == "merge-on-read")
    for written in (written for commit in commits(project) for partition in commit["partitionToWriteStats"].values() for written in partition):
        assert (folder(project) / written["path"]).stat().st_size == written["fileSizeInBytes"]
    assert project.leftovers() == []


def test_a_new_table_is_as_spark_expects_it(project):
    load(project, {"id": [1], "ts": [1], "city": ["北京"]}, create=create(ordering="ts"), partition="dt=1, city")
    expected = {"table.version": "6", "table.type": "MERGE_ON_READ", "metadata.enable": "false", "write.auto.upgrade": "false", "table.partition.fields": "dt,city", "table.precombine.field": "ts"}
    assert expected.items() | {("table.checksum", str(zlib.crc32(b"d.t")))} <= properties(project).items()
    [file] = bases(project)
    assert file.parent == folder(project) / "dt=1/city=北京" and "partitionDepth=2" in (file.parent / ".hoodie_partition_metadata").read_text()
    [row], time = pq.ParquetFile(file).read().to_pylist(), completed(project)[0].stem
    assert list(row) == [*META, "id", "ts", "dt", "city"]
    assert [row[name] for name in META if "seqno" not in name] == [time, "id:1", "dt=1/city=北京", file.name]
    assert [field["name"] for field in json.loads(pq.read_metadata(file).metadata[b"parquet.avro.schema"])["fields"]] == list(row)
    assert read(project).column_names == ["id", "ts", "dt", "city"]


@pytest.mark.parametrize("zone, hours", [(None, 8), ("UTC", 0)])
def test_instants_are_in_the_timelines_zone(project, zone, hours):
    load(project, {"id": [1]}, create=create(properties=zone and hoodie({"table.timeline.timezone": zone})))
    [commit] = completed(project)
    named = dt.datetime.strptime(commit.stem, "%Y%m%d%H%M%S%f").replace(tzinfo=dt.UTC)
    assert round((named.timestamp() - commit.stat().st_mtime) / 3600) == hours


@of_each_kind
def test_every_type_is_loaded_and_updated(project, kind):
    rows = every_type(120, kinds={name: type for name, type in (FLAT | NESTED).items() if name not in ["moment", "record", "deep"]})
    load(project, rows.take(list(reversed(range(120)))).set_column(0, "id", rows["id"]), create=create(kind))
    update(project, rows)
    assert_same(read(project).sort_by("id"), rows)
    assert_same(snapshot(project).drop_columns(META).sort_by("id"), rows)


def test_a_timestamp_becomes_an_instant_unless_the_statement_says_otherwise(project):
    rows = {"id": [1], "时间": [dt.datetime(2024, 1, 1, 8)]}
    for _ in range(2):
        update(project, rows, create=create())
        update(project, rows, table="d.u", create={"format": "hudi", "ddl": "create table d.u (id bigint, `时间` timestamp_ntz) using hudi tblproperties (type = 'mor', primaryKey = 'id')"})
    assert read(project)["时间"].to_pylist() == [dt.datetime(2024, 1, 1, tzinfo=dt.UTC)]
    assert read(project, {**INPUT, "table": "d.u"})["时间"].to_pylist() == rows["时间"]


def test_an_overwrite_with_no_rows_empties_only_a_fixed_partition(project):
    load(project, {"id": [1, 2], "dt": ["1", "2"]}, create=create(), partition="dt")
    nothing = pa.table({"id": pa.array([], pa.int64()), "dt": pa.array([], pa.string())})
    load(project, nothing, partition="dt", load="overwrite")
    update(project, nothing, partition="dt")
    assert stored(project) == [(1,), (2,)]
    load(project, nothing.select(["id"]), partition="dt=1", load="overwrite")
    assert stored(project) == [(2,)]


def test_a_table_without_keys_is_appended_to_and_overwritten_but_not_updated(project):
    load(project, pa.table({"id": pa.array([], pa.int64())}), create=create(key=None))
    assert read(project).to_pydict() == {"id": []}
    for _ in range(2):
        load(project, {"id": [1, 1]})
    assert stored(project) == [(1,)] * 4 and len(set(theirs(project, "_hoodie_record_key"))) == 4
    assert "needs a table with key fields" in refused(project, {"id": [1]}, load="update")
    load(project, {"id": [2]}, load="overwrite")
    assert (stored(project), operations(project)[-1]) == ([(2,)], "INSERT_OVERWRITE")


@of_each_kind
def test_the_latest_payload_takes_a_loads_row_whatever_its_ordering_value(project, kind):
    payload = hoodie({"datasource.write.payload.class": "org.apache.hudi.common.model.OverwriteWithLatestAvroPayload"})
    update(project, {"id": [1], "ts": [9]}, create=create(kind, ordering="ts", properties=payload))
    update(project, {"id": [1, 1], "ts": [2, 1]})
    assert stored(project, "id ts") == [(1, 2)]


def test_a_rewrite_keeps_the_commit_time_of_untouched_rows(project):
    update(project, {"id": [1, 2]}, create=create("copy-on-write"))
    update(project, {"id": [2]})
    first, second = (file.stem for file in completed(project))
    [name] = [file.name for file in bases(project) if file.stem.endswith(second)]
    assert len(groups(project)) == 1 and theirs(project, "id _hoodie_commit_time _hoodie_file_name") == [(1, first, name), (2, second, name)]


def test_hbase_is_the_global_index_and_says_so(project):
    update(project, {"id": [1], "city": ["a"]}, create=create(), partition="city")
    assert "HBase is not used" in update(project, {"id": [1], "city": ["b"]}, partition="city", index="hbase")["said"]
    assert stored(project, "id city") == [(1, "b")]
    update(project, {"id": [1], "city": ["c"]}, partition="city", hadoop_parameters=hoodie({"index.type": "RECORD_INDEX"}))
    update(project, {"id": [1], "city": ["d"]}, partition="city", index="bloom", hadoop_parameters=hoodie({"index.type": "GLOBAL_BLOOM"}))
    assert stored(project, "id city") == [(1, "c"), (1, "d")]


def test_keys_are_spelled_as_hudi_spells_them(project):
    moment = dt.datetime(1970, 1, 1, 0, 0, 1, tzinfo=dt.UTC)
    rows = {"s": ["茶", "", None], "n": [-1, None, 0], "d": [Decimal("1.50"), None, None], "day": [dt.date(2024, 2, 29), None, None], "b": [True, False, None], "at": [moment, None, None]}
    for _ in range(2):
        update(project, rows, create=create(key=" ".join(rows)))
    assert theirs(project, "_hoodie_record_key") == [
        ("s:__empty__,n:__null__,d:__null__,day:__null__,b:false,at:__null__",),
        ("s:__null__,n:0,d:__null__,day:__null__,b:__null__,at:__null__",),
        ("s:茶,n:-1,d:1.50,day:2024-02-29,b:true,at:1000000",),
    ]


@pytest.mark.parametrize("first, key", [("true", "1"), ("false", "id:1")])
def test_a_table_with_rows_keeps_its_spelling_of_one_key_among_several_partition_keys(project, first, key):
    for bare in [first, {"true": "false", "false": "true"}[first]]:
        update(project, {"id": [1]}, create=create(), partition="a=1, b=2", hadoop_parameters=hoodie({"write.complex.keygen.new.encoding": bare}))
    assert theirs(project, "_hoodie_record_key") == [(key,)]


def test_partition_values_of_any_shape(project):
    cities = ["a/b", "x=1:%41", "../..", "北京 站", "a+b#c?d", ".hoodie", "A", "a", None, ""]
    for turn in range(2):
        update(project, {"id": list(range(10)), "turn": [turn] * 10, "city": cities}, create=create(), partition="city")
    assert [(id, turn, city or None) for id, turn, city in tuples(read(project), "id turn city")] == [(id, 1, city or None) for id, city in enumerate(cities)]
    assert {file.parent.parent for file in bases(project)} == {folder(project)} and len(bases(project)) == 9
    assert read(project, {**INPUT, "partition": "city='a/b'"})["id"].to_pylist() == [0]


def test_bad_rows(project):
    rows = {"id": [0, 1, 2, 3, 4, 5], "a": ["x", None, "", "x", "x,b:y", "x,y"], "b": ["y", None, "", "z", "z", "1:2"], "ts": [1, 1, 1, None, 1, 1]}
    bad = rejected(project, rows, output(load="update", create=create(key="a b", ordering="ts")))
    assert bad == {1: "EMPTY_KEY", 2: "EMPTY_KEY", 3: "NULL_IN_REQUIRED", 4: "AMBIGUOUS_KEY"}
    assert stored(project) == [(0,), (5,)]
    assert "key is NULL or empty" in refused(project, rows, load="update")


ROW = {"id": [1], "ts": [1], "city": ["a"]}


@pytest.mark.parametrize(
    "rows, settings, words",
    [
        ({"id": [1], "a b": [1]}, {"create": create()}, "letters, digits"),
        ({"id": [0.5]}, {"create": create()}, "spelled otherwise"),
        ({"id": [1], "at": [dt.datetime(2024, 1, 1)]}, {"create": create(), "partition": "at"}, "field at"),
        (ROW, {"create": create(key="ib")}, "`ib`"),
        (ROW, {"create": create(ordering="tz")}, "`tz`"),
        (ROW, {"create": create(key=None), "load": "update"}, "create.keys"),
        (ROW, {"create": create(), "load": "update", "bulk_insert": True}, "cannot update"),
        (ROW, {"create": create(), "load": "overwrite-own"}, "overwrite, append or update"),
        (ROW, {"create": {}, "load": "update"}, "only for Hudi"),
        (ROW, {"create": create(), "hadoop_parameters": hoodie({"compact.inline": "often"})}, "true, false"),
    ],
)
def test_a_mistake_makes_no_table(project, rows, settings, words):
    assert words in refused(project, rows, **settings)


def test_keys_and_the_ordering_field_must_be_filled_and_the_tables_own_definition_counts(project):
    update(project, ROW, create=create(ordering="ts"), partition="city")
    for missing in ROW:
        assert f"`{missing}`" in refused(project, {name: values for name, values in ROW.items() if name != missing}, load="update", partition="city")
    before = properties(project)
    report = update(project, {**ROW, "ts": [2]}, create=create("copy-on-write", "ts"), partition="city", hadoop_parameters=hoodie({"upsert.shuffle.parallelism": 2}))
    assert report["said"].count("That counts") == 2 and "hoodie.upsert.shuffle.parallelism" in report["said"]
    assert (properties(project), stored(project, "id ts")) == (before, [(1, 2)])


@pytest.mark.parametrize(
    "name, value, words",
    [
        ("table.version", "5", "version 5"),
        ("table.metadata.partitions", "files", "metadata table"),
        ("table.metadata.partitions.inflight", "files", "metadata table"),
        ("table.keygenerator.class", "org.apache.hudi.keygen.TimestampBasedKeyGenerator", "TimestampBasedKeyGenerator"),
        ("compaction.payload.class", "com.example.Payload", "com.example.Payload"),
        ("index.type", "BUCKET", "BUCKET"),
        ("table.cdc.enabled", "true", "cdc"),
        ("populate.meta.fields", "false", "meta"),
    ],
)
def test_a_table_that_cannot_be_written_safely_is_read_and_left_as_it_is(project, name, value, words):
    load(project, ROW, create=create())
    set_properties(project, {name: value})
    assert words in refused(project, ROW, load="update")
    assert words in refused(project, ROW, load="overwrite")
    assert read(project).to_pydict() == ROW


@pytest.mark.parametrize("name, value, words", [("table.base.file.format", "ORC", "ORC"), ("bootstrap.base.path", "/old", "bootstrap"), ("table.version", "10", "10"), ("compaction.payload.class", "com.example.Payload", "com.example.Payload")])
def test_a_table_that_would_be_misread_is_refused(project, name, value, words):
    for _ in range(2):
        update(project, ROW, create=create())
    set_properties(project, {name: value})
    project.pipeline(INPUT, {"type": "csv-output", "path": "out.csv"})
    assert words in project.run(status=1 if "payload" in name else 2)["said"]


def test_a_rehearsal_and_a_failed_run_change_nothing(project):
    update(project, ROW, create=create())
    before = contents(project / "warehouse")
    project.run("--dry-run")
    project.pipeline(source(project, ROW), output(load="update"), {"type": "formula", "from": "s0", "fields": {"n": "1 / (id - 1)"}}, {"type": "csv-output", "path": "out.csv"})
    project.run(status=1)
    assert contents(project / "warehouse") == before and project.leftovers() == []


def test_options_of_the_table_hold_for_every_load_and_a_loads_own_count_before_them(project):
    defining = {"datasource.write.table.type": "COPY_ON_WRITE", "datasource.write.recordkey.field": "id", "datasource.write.precombine.field": "ts", "datasource.write.hive_style_partitioning": "false"}
    made = create(key=None, properties=hoodie({**defining, "parquet.compression.codec": "gzip"}))
    for settings in [{"create": made}, {}, {"hadoop_parameters": hoodie({"parquet.compression.codec": "zstd"})}]:
        assert update(project, ROW, partition="city", **settings)["problems"] == []
    files = sorted(bases(project), key=lambda file: file.stem[-17:])
    assert [(file.parent.name, pq.read_metadata(file).row_group(0).column(0).compression) for file in files] == [("a", "GZIP"), ("a", "GZIP"), ("a", "ZSTD")]
    assert stored(project, "id ts city") == [(1, 1, "a")]


@of_each_kind
def test_an_insert_fills_small_files_and_a_bulk_insert_does_not(project, kind):
    counts = []
    for id, settings in enumerate([{}, {"bulk_insert": False}, {"load": "update"}, {"bulk_insert": False, "hadoop_parameters": hoodie({"parquet.small.file.limit": 0})}, {}]):
        load(project, {"id": [id]}, create=create(kind), **settings)
        counts.append(len(groups(project)))
    assert (counts, len(stored(project))) == ([1, 1, 1, 2, 3], 5)


def test_files_are_cut_near_the_largest_size(project):
    largest = 200_000
    for turn in range(2):
        load(project, {"id": range(turn * 40_000, (turn + 1) * 40_000)}, create=create(), hadoop_parameters=hoodie({"parquet.max.file.size": largest}))
    sizes = sorted(written["fileSizeInBytes"] for written in commits(project)[-1]["partitionToWriteStats"][""])
    assert largest / 2 < sizes[len(sizes) // 2] and sizes[-1] < largest * 1.5
    assert theirs(project) == [(id,) for id in range(80_000)]


def signed(number, bits=32):
    return (number + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def murmur(data, seed):
    """Hadoop's, whose last bytes are signed and in reverse."""
    mix = lambda number: number * 0x5BD1E995 % 2**32
    hash, whole = (seed ^ len(data)) % 2**32, len(data) // 4 * 4
    for (word,) in struct.iter_unpack("<I", data[:whole]):
        hash = mix(hash) ^ mix(mix(word) ^ mix(word) >> 24)
    for place, byte in enumerate(reversed(data[whole:])):
        hash ^= (signed(byte, 8) << 8 * place) % 2**32
    hash = mix(hash) if whole < len(data) else hash
    hash = mix(hash ^ hash >> 13)
    return signed(hash ^ hash >> 15)


def bloom_filter(footer):
    """Gives the test of whether a key may be in the file."""
    data = base64.b64decode(footer[b"org.apache.hudi.bloomfilter"])
    start, count = {b"SIMPLE": (0, 1), b"DYNAMIC_V0": (25, int.from_bytes(data[21:25]))}[footer[b"hoodie_bloom_filter_type_code"]]
    version, hashes, kind, bits = struct.unpack_from(">iiBi", data)
    size = 13 + (bits + 7) // 8
    assert (version, kind, len(data)) == (-1, 1, start + count * size)

    def holds(row, key):
        hash = 0
        for _ in range(hashes):
            hash = murmur(key, hash)
            if not data[row + 13 + abs(hash) % bits // 8] >> abs(hash) % bits % 8 & 1:
                return False
        return True

    return lambda key: any(holds(row, key.encode()) for row in range(start, len(data), size))


@pytest.mark.parametrize("rate, least, most", [(None, 0, 1), (0.1, 20, 400)])
def test_each_file_has_the_bloom_filter_and_the_range_of_its_keys(project, rate, least, most):
    assert [murmur(b"id:1,name:Alice", 0), murmur("北京a".encode(), 977624026)] == [71696166, -1131876546]
    keys = [f"{start}{number}{end}" for number in range(100) for start, end in [("", ""), ("北京", "é"), ("\uffee", "茶"), ("🫖", "a")]]
    made = create("copy-on-write", properties=rate and hoodie({"index.bloom.fpp": rate}))
    update(project, {"id": keys[:300]}, create=made)
    update(project, {"id": keys[200:]})
    assert len(bases(project)) == 2
    for file in bases(project):
        footer, held = pq.read_metadata(file).metadata, pq.read_table(file)["_hoodie_record_key"].to_pylist()
        may_hold, in_javas_order = bloom_filter(footer), sorted(held, key=lambda key: key.encode("utf-16-be"))
        assert all(map(may_hold, held))
        assert least <= sum(may_hold(f"absent {number}") for number in range(2000)) <= most
        assert [footer[f"hoodie_{end}_record_key".encode()].decode() for end in ["min", "max"]] == [in_javas_order[0], in_javas_order[-1]]


def test_a_large_files_bloom_filter_holds_keys_from_all_over_it(project):
    load(project, {"id": range(260_000)}, create=create())
    [file] = bases(project)
    may_hold = bloom_filter(pq.read_metadata(file).metadata)
    assert all(may_hold(str(id)) for id in [*range(0, 260_000, 499), 249_999, 250_000, 259_999])
    assert not any(may_hold(str(-id)) for id in range(1, 500))
