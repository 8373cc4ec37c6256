"""ORC files, against Apache's C++ library as pyarrow and pyorc carry it."""

import datetime as dt
import functools
import io
import itertools
import operator
import random
import subprocess
import zoneinfo
from decimal import Decimal

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.orc as orc
import pyorc
import pytest
from conftest import SAMOVAR
from values import FLAT, INSTANT, NANOSECOND_YEARS, NESTED, TIME, any_type, assert_same, every_type, integers, shaped
from warehouse import files, load, output, read, rejected, source

CODECS = ["none", "zlib", "snappy", "zstd"]
INPUT = {"type": "orc-input", "path": "in.orc"}
OUTPUT = {"type": "orc-output", "path": "out.orc"}
UTC = dt.timezone.utc


def written(project, rows, **settings):
    project.samovar("run", project.pipeline(source(project, rows), {**OUTPUT, **settings}))
    return project / "out.orc"


def in_table(project, rows, codec="snappy", **parameters):
    """The one file of a new table."""
    load(project, rows, create={"format": "orc", "compression": codec}, hadoop_parameters={"orc." + key.replace("_", "."): str(value) for key, value in parameters.items()})
    [file] = files(project)
    return file


def reader(file, **options):
    return pyorc.Reader(io.BytesIO(file.read_bytes()), **options)


def by_pyorc(project, schema, rows, **options):
    with open(project / "in.orc", "wb") as file, pyorc.Writer(file, schema, **options) as writer:
        writer.writerows(rows)


def assert_seeks(file, places, **options):
    """A seek goes by the positions in the row index, which a plain read never looks at."""
    whole, seeking = reader(file, **options).read(), reader(file, batch_size=16, **options)
    for place in places:
        seeking.seek(place)
        assert repr(seeking.read(12)) == repr(whole[place : place + 12]), place


@pytest.mark.parametrize("codec", CODECS)
@pytest.mark.parametrize("to_table", [False, True], ids=["file", "table"])
def test_pyarrow_reads_every_type(project, codec, to_table):
    rows = every_type(years=NANOSECOND_YEARS)
    file = orc.ORCFile(in_table(project, rows, codec) if to_table else written(project, rows, compression=codec))
    assert file.compression == {"none": "UNCOMPRESSED"}.get(codec, codec.upper())
    assert str(file.schema.types).replace("[ns", "[us") == str(rows.schema.types)
    assert_same(file.read(), rows)


@pytest.mark.parametrize("count", [0, 1, 10_001])
def test_columns_of_nothing_but_null(project, count):
    rows = pa.table({name: pa.nulls(count, kind) for name, kind in (FLAT | NESTED).items()})
    assert_same(orc.read_table(written(project, rows)), rows)
    assert_same(read(project, {**INPUT, "path": "out.orc"}), rows)


def test_times_of_every_year(project):
    rows = every_type(kinds={"moment": TIME, "instant": INSTANT})
    expected = [(id, *(time and time.replace(tzinfo=UTC) for time in times)) for id, *times in zip(*rows.to_pydict().values())]
    assert reader(written(project, rows)).read() == expected
    assert_same(read(project, {**INPUT, "path": "out.orc"}), rows)


@pytest.mark.parametrize("step", [OUTPUT, output("orc")], ids=["file", "table"])
def test_a_fraction_of_the_last_second_of_1969_is_a_bad_row(project, step):
    rows = {"id": range(4), "at": pa.array([-1, None, -999_000, 0], TIME), "inside": pa.array([[], [0, -500_000], [], [0]], pa.list_(INSTANT))}
    assert rejected(project, rows, step) == dict.fromkeys([0, 1, 2], "LAST_SECOND")


def test_texts_longer_than_a_chunk(project):
    rng = random.Random(1)
    rows = pa.table({"text": ["茶" * 400_000, "", rng.randbytes(300_000).hex(), None], "bytes": [rng.randbytes(600_000), b"", None, b"\xff" * 2000]})
    assert_same(orc.read_table(written(project, rows)), rows)
    assert_same(read(project, {**INPUT, "path": "out.orc"}), rows)


@functools.cache
def random_table(seed, count):
    rng = random.Random(seed)
    kinds = [pa.int64(), pa.string(), *(any_type(rng) for _ in range(14 if count < 5000 else 6 if count < 100_000 else 2))]
    return pa.table({f"c{place}": shaped(rng, kind, count, NANOSECOND_YEARS) for place, kind in enumerate(kinds)})


# Around the longest run, a batch, a row group, and what the writer encodes at once.
of_each_length = pytest.mark.parametrize("seed, count", list(enumerate([1, 7, 511, 512, 513, 1025, 3001, 3002, 3003, 8191, 8192, 8193, 9999, 10_000, 10_001, 20_000, 131_072, 131_073])))


@of_each_length
def test_random_schemas_and_shapes(project, seed, count):
    rng, rows = random.Random(seed), random_table(seed, count)
    stride = rng.choice([1000, 1001, 10_000] if count > 10_000 else [1000, 1001])
    file = in_table(project, rows, CODECS[seed % 4], row_index_stride=stride, compress_size=rng.choice([1024, 5000, 262_144]), stripe_size=1024)
    assert_same(orc.read_table(file), rows)
    assert_seeks(file, reversed(range(0, count, stride)))
    assert_same(read(project), rows)


@of_each_length
def test_random_files_of_pyarrow_are_read(project, seed, count):
    rows, version = random_table(seed, count), "0.11" if seed % 3 == 2 else "0.12"
    if version == "0.11":
        # A run of that version that wraps round from the greatest bigint to the least is refused as damage.
        rows = rows.set_column(0, "c0", pc.divide(rows["c0"], 2))
    orc.write_table(rows, project / "in.orc", compression=["uncompressed", "zlib", "snappy", "zstd", "lz4"][seed % 5], dictionary_key_size_threshold=seed % 2, file_version=version)
    assert_same(read(project, INPUT), rows)


def test_integers_in_every_kind_of_run(project):
    rng = random.Random(2)
    rows = pa.table({f"c{place}": pa.array(integers(rng, 50_000, bits), f"int{bits}") for place, bits in enumerate([64, 64, 64, 64, 32, 16, 8])})
    assert_same(orc.read_table(written(project, rows)), rows)
    assert_same(read(project, {**INPUT, "path": "out.orc"}), rows)
    orc.write_table(rows, project / "in.orc")
    assert_same(read(project, INPUT), rows)


def test_several_stripes_whose_texts_change_their_kind(project):
    count = 400_000
    # The first texts of a stripe suit a dictionary and the later ones do not, and then the other way round.
    rows = pa.table({"id": range(count), "text": [None if 262_000 < id < 300_000 else str(id % 3 if id // 100_000 % 2 == 0 else id) for id in range(count)]})
    file = orc.ORCFile(path := in_table(project, rows, stripe_size=1024))
    assert (file.nstripes > 2, file.nrows, file.nstripe_statistics) == (True, count, file.nstripes)
    assert_same(pa.Table.from_batches(map(file.read_stripe, range(file.nstripes))), rows)
    starts = list(itertools.accumulate((len(stripe) for stripe in reader(path).iter_stripes()), initial=0))
    assert_seeks(path, [place for start, end in itertools.pairwise(starts) for place in range(start, end, 10_000)][::-1])
    assert_same(read(project), rows)
    # One stripe, whose dictionary outlives the texts that chose it.
    assert_same(orc.read_table(written(project, rows)), rows)
    assert_seeks(project / "out.orc", reversed(range(0, count, 10_000)))


def test_every_type_can_be_sought(project):
    assert_seeks(in_table(project, every_type(3100), row_index_stride=1001, compress_size=1024), [3003, 1001, 2002, 2500, 0, 3099])


def test_statistics_are_those_of_the_values(project):
    rng = random.Random(3)
    # pyorc miscounts the bounds of earlier times, in its own files too.
    years = (dt.datetime(1970, 1, 1), dt.datetime(2200, 1, 1))
    rows = pa.table({name: shaped(rng, kind, 2500, years) for name, kind in FLAT.items()} | {"few": pa.array(rng.choices([-5, 9, None], k=2500))})
    file = reader(in_table(project, rows, row_index_stride=1000))
    for place, (name, column) in enumerate(zip(rows.column_names, rows.columns), 1):
        # A stripe's come from its row index.
        for found in [file[place].statistics, file.read_stripe(0)[place].statistics]:
            assert (found["number_of_values"], found["has_null"]) == (2500 - column.null_count, column.null_count > 0), name
            least, most = pc.min_max(column).as_py().values()
            if least is None or name == "bytes":
                continue
            if name == "flag":
                assert found["true_count"] == pc.sum(column).as_py()
            elif pa.types.is_timestamp(column.type):
                slack = [least.replace(tzinfo=UTC) - found["minimum"], found["maximum"] - most.replace(tzinfo=UTC)]
                assert all(dt.timedelta(0) <= gap <= dt.timedelta(milliseconds=1) for gap in slack), (name, slack)
            else:
                assert (found["minimum"], found["maximum"]) == (least, most), name
    assert file[rows.num_columns].statistics["sum"] == pc.sum(rows["few"]).as_py()


def test_a_reader_that_skips_by_the_statistics_loses_no_row(project):
    """Times are not here: this reader never skips by them in a file of our writer version."""
    kinds, count = pyorc.TypeKind, 5000
    columns = {
        "big": (kinds.LONG, pa.int64(), lambda n: n * 2**50),
        "twice": (kinds.DOUBLE, pa.float64(), lambda n: n / 3),
        "amount": (kinds.DECIMAL, pa.decimal128(30, 2), lambda n: Decimal(n * 10**20 + 1) / 100),
        "words": (kinds.STRING, pa.string(), lambda n: f"茶{n + count:05}"),
        "long": (kinds.STRING, pa.string(), lambda n: f"{n + count:05}" + "茶" * 400),
        "day": (kinds.DATE, pa.date32(), lambda n: dt.date(1970, 1, 1) + dt.timedelta(n)),
    }
    rows = pa.table({name: pa.array([make(n - 2500) for n in range(count)], kind) for name, (_, kind, make) in columns.items()})
    file = in_table(project, rows, row_index_stride=1000)
    for name, (kind, _, make) in columns.items():
        column = pyorc.PredicateColumn(kind, name, **({"precision": 30, "scale": 2} if name == "amount" else {}))
        for row in [0, 999, 1000, 3999, 4999]:
            for test in [operator.eq, operator.le if row < 2500 else operator.ge]:
                found = [value for (value,) in reader(file, column_names=[name], predicate=test(column, make(row - 2500)))]
                assert make(row - 2500) in found and len(found) <= 2000, (name, row, test, len(found))


def test_nan_hides_no_other_value_from_a_reader_that_skips(project):
    file = written(project, {"x": [float("nan"), 1.0, 5.0, float("nan")]})
    assert (5.0,) in reader(file, predicate=pyorc.PredicateColumn(pyorc.TypeKind.DOUBLE, "x") == 5.0).read()


def test_char_varchar_and_union_go_both_ways(project):
    schema, rows = "struct<c:char(4),v:varchar(3),u:uniontype<bigint,string>>", [("茶", "a b", 7), ("abcd", "茶茶茶", "x"), (None, None, None), ("", "", 0)]
    by_pyorc(project, schema, rows)
    found = read(project, INPUT)
    assert found.to_pydict() == {"c": ["茶", "abcd", None, ""], "v": ["a b", "茶茶茶", None, ""], "u": [{"field0": 7, "field1": None}, {"field0": None, "field1": "x"}, None, {"field0": 0, "field1": None}]}

    both = pa.table({"c": ["a"], "v": ["a"], "u": [{"field0": 1, "field1": "x"}]}, found.schema)
    step = output(create={"ddl": "create table d.t (id int, c char(4), v varchar(3), u uniontype<bigint,string>) stored as orc"})
    assert rejected(project, pa.concat_tables([found, both]).append_column("id", pa.array(range(5))), step) == {4: "SEVERAL_IN_UNION"}
    file = reader(files(project)[0])
    assert str(file.schema) == schema.replace("<c", "<id:int,c")
    assert [(c and c.rstrip(), v, u) for _, c, v, u in file] == rows


@pytest.mark.parametrize("zone", ["UTC", "Asia/Shanghai", "America/Los_Angeles"])
def test_a_time_is_read_as_its_writer_saw_it(project, zone):
    texts = ["2024-07-01 12:00:00.5", "2024-01-01", "1988-07-01 12:00:00", "1950-02-03 04:05:06.789", "1969-12-31 23:59:58.25", "1970-01-01 03:00:00.5", "1969-12-31 20:00:00.5", "2015-01-01", "2030-07-01"]
    times = [dt.datetime.fromisoformat(text) for text in texts]
    aware = [time.replace(tzinfo=zoneinfo.ZoneInfo(zone)) for time in times]
    by_pyorc(project, "struct<wall:timestamp,point:timestamp with local time zone>", zip(aware, aware), timezone=zoneinfo.ZoneInfo(zone))
    assert read(project, INPUT).to_pydict() == {"wall": times, "point": aware}


@pytest.mark.parametrize("codec", ["uncompressed", "zlib", "snappy", "zstd", "lz4"])
def test_every_type_that_pyarrow_writes_is_read(project, codec):
    rows = every_type()
    orc.write_table(rows, project / "in.orc", compression=codec)
    found = read(project, INPUT)
    assert found.schema.types == rows.schema.types
    assert_same(found, rows)


def test_a_negative_fraction_does_not_spoil_its_neighbours(project):
    # pyarrow gives the first a negative fraction, and with the one outlier packs the fractions as a patched run on that base.
    micros = [-10_500_000, 10**9 + 123_457, *(10**9 + (place * place % 9 + 1) * 100_000 for place in range(58))]
    orc.write_table(rows := pa.table({"at": pa.array(micros, TIME)}), project / "in.orc", compression="zlib")
    assert_same(read(project, INPUT), rows)


def test_every_stripe_is_read_and_only_the_fields_asked_for(project):
    rows = every_type(3000)
    orc.write_table(rows, project / "in.orc", stripe_size=1024, batch_size=100)
    assert orc.ORCFile(project / "in.orc").nstripes > 3
    assert_same(read(project, INPUT), rows)
    project.pipeline(INPUT, {"type": "group", "fields": {"n": "count(*)"}})
    assert project.rows("s1") == [(3000,)]
    project.samovar("run", project.pipeline(INPUT, {"type": "select", "fields": ["deep", "day", "record"]}, OUTPUT))
    assert_same(read(project, {**INPUT, "path": "out.orc"}), rows.select(["deep", "day", "record"]))


def test_files_of_a_pattern_are_matched_by_their_fields_names(project):
    orc.write_table(pa.table({"a": [1], "b": ["x"]}), project / "1.orc")
    orc.write_table(pa.table({"b": ["y"], "a": pa.array([2], pa.int32())}), project / "2.orc")
    assert read(project, {**INPUT, "path": "*.orc"}).to_pydict() == {"a": [1, 2], "b": ["x", "y"]}
    orc.write_table(pa.table({"a": [3]}), project / "3.orc")
    assert "3.orc" in project.run(status=1)["said"]


def test_nanoseconds_are_bad_rows_unless_cut(project):
    nanos = pa.timestamp("ns")
    orc.write_table(pa.table({"at": pa.array([1000, 1001, 0, -(10**10) - 1], nanos), "inside": pa.array([[], [], [0, 5], []], pa.list_(nanos))}), project / "in.orc")
    project.pipeline(INPUT, {"type": "select", "from": "s0.errors", "fields": ["error_line", "error_field", "error_code"]})
    assert project.rows("s1") == [(2, "at", "NANOSECONDS"), (3, "inside", "NANOSECONDS"), (4, "at", "NANOSECONDS")]
    assert read(project, {**INPUT, "cut-nanoseconds": True})["at"].cast(pa.int64()).to_pylist() == [1, 1, 0, -(10**7) - 1]


def test_a_file_of_a_transactional_table_is_refused(project):
    by_pyorc(project, "struct<operation:int,originalTransaction:bigint,bucket:int,rowId:bigint,currentTransaction:bigint,row:struct<id:int>>", [(0, 1, 536870912, 0, 1, (7,))])
    project.pipeline(INPUT)
    assert [problem["code"] for problem in project.run(status=2)["problems"]] == ["ACID_FILE"]


@pytest.mark.parametrize("codec", ["uncompressed", "zlib"])
def test_a_damaged_file_is_named_and_never_crashes_the_run(project, codec):
    orc.write_table(every_type(40, kinds={"words": pa.string(), "d9": FLAT["d9"], "moment": TIME, **NESTED}).slice(12), project / "in.orc", compression=codec)
    whole, rng = (project / "in.orc").read_bytes(), random.Random(4)
    cut = [b"", b"ORC", b"id\n1\n", whole[:-1], whole[: len(whole) // 2], whole[len(whole) // 2 :]]
    places = [*rng.sample(range(len(whole)), 20), *rng.sample(range(len(whole) - 400, len(whole)), 10)]
    project.pipeline(INPUT, {"type": "parquet-output", "path": "out.parquet"})
    for damaged in [*cut, *(whole[:at] + rng.choice([b"\xff" * 4, rng.randbytes(4)]) + whole[at + 4 :] for at in places)]:
        (project / "in.orc").write_bytes(damaged)
        done = subprocess.run([SAMOVAR, "run", "p.pipeline.yaml"], cwd=project.folder, capture_output=True, text=True, timeout=60)
        assert "panicked" not in done.stderr, done.stderr
        # ORC has no checksums, so a changed byte may just be another value.
        if done.returncode != 0 or damaged in cut:
            assert done.returncode in (1, 2) and "in.orc" in done.stderr, done.stderr
            assert damaged not in cut or "not a whole ORC file" in done.stderr


def test_a_type_that_contains_itself_is_damage(project):
    orc.write_table(pa.table({"a": [1]}), project / "in.orc")
    # The root struct's one subtype, in the footer's Protocol Buffers.
    before, after = (project / "in.orc").read_bytes().split(b"\x08\x0c\x12\x01\x01")
    (project / "in.orc").write_bytes(before + b"\x08\x0c\x12\x01\x00" + after)
    project.pipeline(INPUT)
    assert "not a whole ORC file" in project.run(status=2)["said"]
