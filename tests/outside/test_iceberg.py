"""Iceberg tables of the project, as pyiceberg reads them."""

import datetime as dt
import shutil
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import Project
from pyiceberg.expressions import EqualTo, GreaterThanOrEqual, IsNaN, IsNull, LessThanOrEqual, NotNull
from pyiceberg.partitioning import PartitionField, PartitionSpec
from pyiceberg.schema import Schema
from pyiceberg.table.metadata import new_table_metadata
from pyiceberg.table.sorting import UNSORTED_SORT_ORDER
from pyiceberg.transforms import parse_transform
from pyiceberg.types import LongType, NestedField, StringType
from values import FLAT, INSTANT, NESTED, TIME, assert_same, every_type
from warehouse import INPUT, contents, folder, iceberg, ids, load, read


def paths(table, **scan):
    return [task.file.file_path for task in table.scan(**scan).plan_files()]


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "zstd"])
def test_every_type(project, codec):
    rows = every_type()
    load(project, rows, create={"format": "iceberg", "compression": codec})
    table = iceberg(project)
    assert_same(table.scan().to_arrow(), rows)
    assert_same(read(project), rows)
    kinds = {field.name: str(field.field_type) for field in table.schema().fields}
    assert [kinds[name] for name in ["tiny", "single", "d38_10", "bytes", "moment", "instant"]] == ["int", "float", "decimal(38, 10)", "binary", "timestamp", "timestamptz"]
    [file] = paths(table)
    assert pq.ParquetFile(file.removeprefix("file:")).metadata.row_group(0).column(0).compression == {"none": "UNCOMPRESSED"}.get(codec, codec.upper())
    assert table.metadata.format_version == 2


def test_files_name_their_columns_by_id_at_every_depth(project):
    load(project, every_type(5, kinds=NESTED), "iceberg")
    table = iceberg(project)

    def field_ids(field):
        kind = field.type
        inner = [kind.key_field, kind.item_field] if pa.types.is_map(kind) else [kind.field(place) for place in range(kind.num_fields)]
        return [int(field.metadata[b"PARQUET:field_id"]), *(id for child in inner for id in field_ids(child))]

    in_file = pq.ParquetFile(paths(table)[0].removeprefix("file:")).schema_arrow
    assert list(map(field_ids, in_file)) == list(map(field_ids, table.schema().as_arrow()))


def test_each_load_is_a_snapshot_that_can_still_be_read(project):
    loads = [("append", [1, 2], "ab", [1, 2]), ("append", [3], "a", [1, 2, 3]), ("overwrite", [4, 5], "ac", [2, 4, 5]), ("overwrite-own", [6], "b", [4, 5, 6]), ("append", [7], "c", [4, 5, 6, 7])]
    for strategy, new, keys, _ in loads:
        load(project, {"id": new, "k": list(keys)}, "iceberg", partition="k", load=strategy)
    table = iceberg(project)
    snapshots = [table.snapshot_by_id(entry.snapshot_id) for entry in table.history()]
    assert [snapshot.parent_snapshot_id for snapshot in snapshots] == [None, *(snapshot.snapshot_id for snapshot in snapshots[:-1])]
    assert [(snapshot.sequence_number, snapshot.summary.operation.value) for snapshot in snapshots] == [(place, strategy.removesuffix("-own")) for place, (strategy, *_) in enumerate(loads, 1)]
    for snapshot, (*_, expected) in zip(snapshots, loads, strict=True):
        scan = table.scan(snapshot_id=snapshot.snapshot_id)
        assert sorted(scan.to_arrow()["id"].to_pylist()) == expected
        sizes = [task.file.file_size_in_bytes for task in scan.plan_files()]
        assert [int(snapshot.summary[f"total-{what}"]) for what in ["records", "data-files", "files-size"]] == [len(expected), len(sizes), sum(sizes)]
    assert all(task.file.file_size_in_bytes == len(table.io.new_input(task.file.file_path)) for task in table.scan().plan_files())
    assert sorted(read(project)["id"].to_pylist()) == [4, 5, 6, 7]


def test_loads_of_no_rows(project):
    nothing = pa.table({"id": pa.array([], pa.int64())})
    load(project, nothing, "iceberg", partition="dt=1")
    assert (iceberg(project).schema().column_names, ids(project, "iceberg"), read(project).num_rows) == (["id", "dt"], [], 0)
    for day in [1, 2]:
        load(project, {"id": [day]}, partition=f"dt={day}")
    load(project, nothing, partition="dt=1")
    assert ids(project, "iceberg") == [1, 2]
    load(project, nothing, partition="dt=1", load="overwrite")
    assert (ids(project, "iceberg"), len(paths(iceberg(project)))) == ([2], 1)


KEYS = {
    "text": pa.array(["a/b", "x=1:%41", "../..", "北京 站", "a+b#c?d", "", None, "null", "__HIVE_DEFAULT_PARTITION__", "A", "a"]),
    "date": pa.array([dt.date(2024, 2, 29), dt.date(1969, 12, 31), dt.date.min, None]),
    "decimal": pa.array([Decimal("1.50"), Decimal("-0.01"), Decimal("1.28"), Decimal(0), None], pa.decimal128(9, 2)),
    "wide": pa.array([Decimal(10**38 - 1), Decimal(-1), None], pa.decimal128(38, 0)),
    "int": pa.array([0, -128, None], pa.int8()),
    "bigint": pa.array([-(2**63), 2**63 - 1, None]),
    "boolean": pa.array([True, False, None]),
    # pyiceberg reads a manifest's doubles as floats.
    "double": pa.array([1.5, -(2.0**100), None]),
    "timestamp": pa.array([dt.datetime(2024, 1, 2, 3, 4, 5, 6), dt.datetime(1960, 1, 1), None], TIME),
}


@pytest.mark.parametrize("kind", KEYS)
def test_each_key_finds_and_replaces_its_own_partition(project, kind):
    keys = KEYS[kind]
    rows = pa.table({"id": range(len(keys)), "k": keys})
    load(project, rows, "iceberg", partition="k")
    table = iceberg(project)
    assert_same(table.scan().to_arrow().sort_by("id"), rows)
    for id, key in enumerate(keys.to_pylist()):
        scan = table.scan(row_filter=IsNull("k") if key is None else EqualTo("k", key))
        assert (len(list(scan.plan_files())), scan.to_arrow()["id"].to_pylist()) == (1, [id]), key

    again = pa.table({"id": [id + 100 * (id % 2 == 0) for id in range(len(keys))], "k": keys})
    load(project, again.take(list(range(0, len(keys), 2))), load="overwrite")
    assert_same(iceberg(project).scan().to_arrow().sort_by("id"), again.sort_by("id"))
    assert_same(read(project).sort_by("id"), again.sort_by("id"))


def test_a_key_whose_name_avro_does_not_allow(project):
    for id in [1, 2]:
        load(project, {"id": [id], "城市": ["北京"], "金额 (元)": [5]}, "iceberg", partition="城市, 1st=a", load="overwrite")
    assert iceberg(project).scan().to_arrow().to_pylist() == read(project).to_pylist() == [{"id": 2, "金额 (元)": 5, "城市": "北京", "1st": "a"}]


def test_filters_skip_files_by_their_bounds_and_lose_no_row(project):
    columns = {
        "medium": lambda n: n, "big": lambda n: n * 2**40, "twice": lambda n: n / 2, "d9": lambda n: Decimal(n * 100) / 100 + Decimal("0.25"), "words": lambda n: f"茶{n + 5}", "long": lambda n: f"{n + 5}" + "长" * 2000,
        "day": lambda n: dt.date(1970, 1, 1) + dt.timedelta(n), "moment": lambda n: dt.datetime(1970, 1, 1) + dt.timedelta(microseconds=n),
        "instant": lambda n: dt.datetime(1970, 1, 1, tzinfo=dt.timezone.utc) + dt.timedelta(microseconds=n),
    }
    for numbers in [[-3, -1], [0, None, 2], [None]]:
        load(project, {name: pa.array([None if n is None else make(n) for n in numbers], FLAT.get(name, pa.string())) for name, make in columns.items()}, "iceberg")
    table = iceberg(project)
    for name, make in columns.items():
        for test, expected in [(EqualTo(name, make(-1)), [-1]), (LessThanOrEqual(name, make(-3)), [-3]), (GreaterThanOrEqual(name, make(2)), [2]), (EqualTo(name, make(0)), [0])]:
            assert table.scan(row_filter=test).to_arrow()["medium"].to_pylist() == expected, name
            assert len(paths(table, row_filter=test)) <= (2 if name in ["twice", "d9", "long"] else 1), name
        assert [len(paths(table, row_filter=test(name))) for test in [IsNull, NotNull]] == [2, 2]


def test_a_file_with_nan_is_not_skipped(project):
    load(project, {"x": [float("nan"), 1.0]}, "iceberg")
    assert [len(paths(iceberg(project), row_filter=test)) for test in [IsNaN("x"), EqualTo("x", 1.0)]] == [1, 1]


def test_a_table_with_sparks_statement(project):
    ddl = "create table d.t (id bigint comment '编号', k string, at timestamp, wall timestamp_ntz) using iceberg partitioned by (k) comment 'it\\'s'"
    rows = pa.table({"id": [1], "k": ["a"], "at": pa.array([0], INSTANT), "wall": pa.array([0], TIME)})
    load(project, rows, create={"ddl": ddl, "engine": "spark"})
    table = iceberg(project)
    assert_same(table.scan().to_arrow().select(rows.column_names), rows)
    assert (table.schema().find_field("id").doc, table.properties["comment"], [field.name for field in table.spec().fields]) == ("编号", "it's", ["k"])
    assert [str(table.schema().find_type(name)) for name in ["at", "wall"]] == ["timestamptz", "timestamp"]


def test_a_copied_project_never_touches_the_original(tmp_path):
    (tmp_path / "first").mkdir()
    first = Project(tmp_path / "first")
    load(first, {"id": [1, 2], "k": ["a", "b"]}, "iceberg", partition="k")
    copy, before = Project(shutil.copytree(first.folder, tmp_path / "副本 2")), contents(first.folder)
    load(copy, {"id": [3], "k": ["a"]}, load="overwrite")
    load(copy, {"id": [4], "k": ["b"]})
    assert contents(first.folder) == before and ids(first, "iceberg") == [1, 2]
    shutil.rmtree(first.folder)
    assert sorted(read(copy)["id"].to_pylist()) == [2, 3, 4]
    moved = Project(copy.folder.rename(tmp_path / "moved"))
    load(moved, {"id": [5], "k": ["b"]}, load="overwrite")
    assert sorted(read(moved)["id"].to_pylist()) == [3, 5]


def test_a_project_in_a_folder_with_an_odd_name(tmp_path):
    (tmp_path / "项目 100%41").mkdir()
    project = Project(tmp_path / "项目 100%41")
    for id in [1, 2]:
        load(project, {"id": [id]}, "iceberg")
    assert ids(project, "iceberg") == sorted(read(project)["id"].to_pylist()) == [1, 2]


def test_only_the_files_that_the_snapshot_names_are_the_table(project):
    load(project, {"id": [1]}, "iceberg")
    [file] = (folder(project) / "data").glob("*.parquet")
    file.rename(file.with_name("stray.parquet"))
    project.pipeline(INPUT, {"type": "csv-output", "path": "out.csv"})
    assert file.name in project.run(status=1)["said"]
    shutil.copy(file.with_name("stray.parquet"), file)
    assert read(project).to_pydict() == {"id": [1]}


def test_overwrite_own_leaves_the_files_of_other_names(project):
    load(project, {"id": [1]}, "iceberg", partition="dt=1")
    [file], [manifest] = folder(project).rglob("*.parquet"), folder(project).rglob("*-m0.avro")
    other = file.rename(file.with_name("0" + file.name[1:]))
    manifest.write_bytes(manifest.read_bytes().replace(file.name.encode(), other.name.encode()))
    for id, strategy, expected in [(2, "append", [1, 2]), (3, "overwrite-own", [1, 3]), (4, "overwrite", [4])]:
        load(project, {"id": [id]}, partition="dt=1", load=strategy)
        assert ids(project, "iceberg") == expected


@pytest.mark.parametrize("strategy", ["append", "overwrite"])
def test_a_table_that_has_lost_its_manifest_list_fails_a_load_before_the_commit(project, strategy):
    load(project, {"id": [1]}, "iceberg")
    [lost] = folder(project).rglob("snap-*.avro")
    lost.unlink()
    before = contents(folder(project))
    assert lost.name in load(project, {"id": [2]}, load=strategy, status=1)["said"]
    assert (contents(folder(project)), project.leftovers()) == (before, [])


def alter(project, change):
    """Gives the table the next metadata file, as another engine would."""
    hint = folder(project) / "metadata/version-hint.text"
    version = int(hint.read_text())
    hint.with_name(f"v{version + 1}.metadata.json").write_text(change(iceberg(project).metadata).model_dump_json())
    hint.write_text(str(version + 1))


def partitioned(name, transform, version=2):
    def change(old):
        spec = PartitionSpec(PartitionField(old.schema().find_field(name).field_id, 1000, transform, "part"))
        return new_table_metadata(old.schema(), spec, UNSORTED_SORT_ORDER, old.location, {"format-version": str(version)}, old.table_uuid)

    return change


@pytest.mark.parametrize(
    "name, transform, version",
    [("moment", "day", 1), ("instant", "hour", 2), ("day", "month", 2), ("instant", "year", 2), ("big", "bucket[4]", 1), ("words", "bucket[4]", 2), ("d19", "bucket[4]", 2),
     ("moment", "bucket[4]", 2), ("words", "truncate[1]", 2), ("small", "truncate[1000]", 2), ("d9", "truncate[100]", 2), ("big", "void", 1)],
)
def test_transforms_give_the_partitions_that_pyiceberg_computes(project, name, transform, version):
    rows, transform = every_type(25, kinds={name: FLAT[name]}), parse_transform(transform)
    load(project, rows.slice(0, 0), "iceberg")
    alter(project, partitioned(name, transform, version))
    for strategy in ["append", "overwrite"]:
        load(project, rows, load=strategy)
    table = iceberg(project)
    assert table.metadata.format_version == version
    assert_same(table.scan().to_arrow().sort_by("id"), rows)
    assert_same(read(project).sort_by("id"), rows)
    compute = transform.transform(table.schema().find_type(name))
    numbers = rows[name].cast(pa.int32() if name == "day" else pa.int64()) if pa.types.is_temporal(FLAT[name]) else rows[name]
    for task in table.scan().plan_files():
        held = pq.ParquetFile(task.file.file_path.removeprefix("file:")).read()["id"]
        assert {compute(value) for value in numbers.take(held).to_pylist()} == {task.file.partition[0]}


def test_old_files_are_read_by_id_once_columns_are_renamed_widened_dropped_and_added(project):
    load(project, {"id": pa.array([1], pa.int32()), "a": ["was a"], "b": ["was b"]}, "iceberg")
    schema = Schema(NestedField(1, "id", LongType()), NestedField(2, "b", StringType()), NestedField(4, "a", StringType()), schema_id=1)
    alter(project, lambda old: old.model_copy(update={"schemas": [*old.schemas, schema], "current_schema_id": 1, "last_column_id": 4}))
    assert read(project).to_pylist() == [{"id": 1, "b": "was a", "a": None}]
    load(project, {"id": [2**40], "a": ["a"], "b": ["b"]})
    expected = [{"id": 1, "b": "was a", "a": None}, {"id": 2**40, "b": "b", "a": "a"}]
    assert iceberg(project).scan().to_arrow().sort_by("id").to_pylist() == read(project).sort_by("id").to_pylist() == expected


def test_an_overwrite_is_refused_while_files_of_an_earlier_partitioning_remain(project):
    load(project, {"id": [1], "k": ["a"]}, "iceberg")
    spec = PartitionSpec(PartitionField(2, 1000, parse_transform("identity"), "k"), spec_id=1)
    alter(project, lambda old: old.model_copy(update={"partition_specs": [*old.partition_specs, spec], "default_spec_id": 1, "last_partition_id": 1000}))
    load(project, {"id": [2], "k": ["a"]})
    assert "partitioned in another way" in load(project, {"id": [3], "k": ["a"]}, load="overwrite", status=1)["said"]
    assert (ids(project, "iceberg"), sorted(read(project, {**INPUT, "partition": "k=a"})["id"].to_pylist()), project.leftovers()) == ([1, 2], [1, 2], [])


@pytest.mark.parametrize("name", ["_file", "_pos"])
def test_a_name_that_iceberg_reserves_is_refused(project, name):
    assert name in load(project, {"id": [1], name: [5]}, "iceberg", status=2)["said"]
