"""Other programs' files come in whole, and other programs read ours."""

import csv
import datetime as dt
import gzip
import json
import random
from decimal import Decimal

import duckdb
import polars
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset
import pyarrow.parquet as pq
import pytest


def every_type(rows, distinct):
    rng = random.Random(rows + distinct)
    day = lambda r: dt.date(1, 1, 2) + dt.timedelta(days=r.randrange(3_650_000))
    time = lambda r: dt.datetime.combine(day(r), dt.time(r.randrange(24), 5, 6, r.randrange(10**6)))
    decimal = lambda digits, scale: lambda r: Decimal(f"{r.randrange(1 - 10**digits, 10**digits)}e-{scale}")
    columns = {
        "tiny": (pa.int8(), lambda r: r.randrange(-128, 128)),
        "int": (pa.int32(), lambda r: r.randrange(-(2**31), 2**31)),
        "big": (pa.int64(), lambda r: r.randrange(-(2**63), 2**63)),
        "double": (pa.float64(), lambda r: r.random()),
        "flag": (pa.bool_(), lambda r: r.random() < 0.5),
        "d9": (pa.decimal128(9, 2), decimal(9, 2)),
        "d18": (pa.decimal128(18, 4), decimal(18, 4)),
        "d25": (pa.decimal128(25, 0), decimal(25, 0)),
        "d38": (pa.decimal128(38, 10), decimal(38, 10)),
        "short": (pa.string(), lambda r: "".join(r.choices("a茶\0", k=r.randrange(6)))),
        "long": (pa.string(), lambda r: "".join(r.choices("az茶🫖", k=r.randrange(30)))),
        "bytes": (pa.binary(), lambda r: r.randbytes(r.randrange(5))),
        "day": (pa.date32(), day),
        "at": (pa.timestamp("us"), time),
        "instant": (pa.timestamp("us", "UTC"), time),
        "list": (pa.list_(pa.int32()), lambda r: [r.randrange(9) for _ in range(r.randrange(3))]),
        "struct": (pa.struct([("a", pa.string()), ("b", pa.int64())]), lambda r: {"a": "x", "b": r.randrange(9)}),
        "nothing": (pa.int64(), lambda r: None),
    }
    arrays = {}
    for name, (kind, value) in columns.items():
        pool = [value(rng) for _ in range(distinct)]
        arrays[name] = pa.array([None if rng.random() < 0.1 else rng.choice(pool) for _ in range(rows)], kind)
    return pa.table(arrays)


@pytest.mark.parametrize("rows, distinct, compression", [(0, 1, "snappy"), (5, 5, "none"), (9000, 1, "gzip"), (9000, 300, "zstd"), (140_000, 40_000, "snappy")])
def test_parquet_of_every_type(project, rows, distinct, compression):
    table = every_type(rows, distinct)
    pq.write_table(table, project / "in.parquet")
    project.samovar("run", project.pipeline({"type": "parquet-input", "path": "in.parquet"}, {"type": "parquet-output", "path": "out.parquet", "compression": compression}))

    assert pq.read_table(project / "out.parquet").equals(table)
    assert polars.read_parquet(project / "out.parquet").equals(polars.read_parquet(project / "in.parquet"))
    assert duckdb.sql(f"from '{project / 'in.parquet'}' except all from '{project / 'out.parquet'}'").fetchall() == []

    # Readers skip row groups by these bounds, so a wrong one loses rows.
    file = pq.ParquetFile(project / "out.parquet")
    for group in range(file.num_row_groups):
        values, metadata = file.read_row_group(group), file.metadata.row_group(group)
        for chunk in map(metadata.column, range(metadata.num_columns)):
            if chunk.path_in_schema in values.column_names:
                column, found = values[chunk.path_in_schema], chunk.statistics
                bounds = {"min": found.min, "max": found.max} if found.has_min_max else {"min": None, "max": None}
                assert (bounds, found.null_count) == (pc.min_max(column).as_py(), column.null_count), chunk.path_in_schema


def jsonl(project, step, status=0):
    done = project.samovar("preview", project.pipeline(step), "--step", "s0", "--rows", "all", "--format", "jsonl", status=status)
    return [json.loads(line, parse_float=Decimal) for line in done.stdout.splitlines()], done.stderr


def test_parquet_types_that_are_not_ours(project):
    step = {"type": "parquet-input", "path": "in.parquet"}
    table = pa.table({"u": pa.array([2**64 - 1], pa.uint64()), "d": pa.array(["x"]).dictionary_encode(), "at": pa.array([dt.datetime(9999, 12, 31)], pa.timestamp("ms"))})
    pq.write_table(table, project / "in.parquet", use_deprecated_int96_timestamps=True)
    assert jsonl(project, step)[0] == [{"u": 2**64 - 1, "d": "x", "at": "9999-12-31T00:00:00"}]

    pq.write_table(pa.table({"at": pa.array([1000, 1001], pa.timestamp("ns"))}), project / "in.parquet")
    assert "in.parquet, row 2, step s0, field at" in jsonl(project, step, status=1)[1]
    assert len(jsonl(project, {**step, "cut-nanoseconds": True})[0]) == 2


def test_a_file_that_is_cut_short_is_never_a_short_result(project):
    pq.write_table(every_type(100, 10), project / "whole.parquet")
    (project / "in.parquet").write_bytes((project / "whole.parquet").read_bytes()[:-20])
    assert "not a whole Parquet file" in jsonl(project, {"type": "parquet-input", "path": "in.parquet"}, status=2)[1]

    (project / "in.csv.gz").write_bytes(gzip.compress(("n\n" + "".join(f"{n}\n" for n in range(300_000))).encode())[:-100])
    rows, problem = jsonl(project, {"type": "csv-input", "path": "in.csv.gz"}, status=1)
    assert rows == [] and "not a whole compressed file" in problem


@pytest.mark.parametrize(
    "usual, late, printed",
    [("1", "2.125", Decimal("2.125")), ("1.5", "1" * 17 + ".5", Decimal("1" * 17 + ".5")), ("1", "007", "007"), ("1", "110101199003074518", "110101199003074518"),
     ("1.5", "1e-30", Decimal("1e-30")), ("2024-01-01", "2024-01-02 03:04:05", "2024-01-02T03:04:05")],
)
def test_a_late_value_widens_its_field(project, usual, late, printed):
    (project / "in.csv").write_text("id,v\n" + f"1,{usual}\n" * 30_000 + f"2,{late}\n")
    rows, said = jsonl(project, {"type": "csv-input", "path": "in.csv"})
    assert (len(rows), rows[-1]["v"]) == (30_001, printed)
    assert "in.csv:30002" in said and "started again" in said


def test_a_late_value_that_only_text_holds_with_the_earlier_ones(project):
    for usual, late in [("1", "12E3"), ("12345678901234567", "1e-3")]:
        (project / "in.csv").write_text("id,v\n" + f"1,{usual}\n" * 30_000 + f"2,{late}\n")
        rows, _ = jsonl(project, {"type": "csv-input", "path": "in.csv"})
        assert [rows[0]["v"], rows[-1]["v"]] == [usual, late]


def test_a_damaged_parquet_file_with_checksums_never_gives_other_rows(project):
    step = {"type": "parquet-input", "path": "in.parquet"}
    pq.write_table(pa.table({"n": range(50)}), project / "in.parquet", write_page_checksum=True, compression="none", use_dictionary=False)
    whole = (project / "in.parquet").read_bytes()
    at = whole.index((25).to_bytes(8, "little"))
    (project / "in.parquet").write_bytes(whole[:at] + b"\x63" + whole[at + 1 :])
    assert "not a whole Parquet file" in jsonl(project, step, status=1)[1]


def test_a_file_that_links_reach_twice_is_read_once(project):
    (project / "in/2024").mkdir(parents=True)
    (project / "in/2024/a.csv").write_text("n\n1\n")
    (project / "in/latest").symlink_to("2024")
    assert jsonl(project, {"type": "csv-input", "path": "in/**/*.csv"})[0] == [{"n": 1}]


def test_late_text_among_numbers_is_a_bad_row(project):
    (project / "in.csv").write_text("id,v\n" + "1,1\n" * 30_000 + "2,n/a\n")
    assert 'in.csv:30002, step s0, field v, value "n/a"' in jsonl(project, {"type": "csv-input", "path": "in.csv"}, status=1)[1]


def test_python_reads_our_csv(project):
    rows = [["1", 'a,"b"\r\nc'], ["2", "茶"], ["3", " "]]
    output = {"type": "csv-output", "path": "out.csv.gz", "encoding": "gbk", "header": False}
    project.samovar("run", project.pipeline({"type": "rows", "fields": {"n": "int", "s": "string"}, "rows": rows}, output))
    assert list(csv.reader(gzip.open(project / "out.csv.gz", "rt", encoding="gbk", newline=""))) == rows


def test_others_read_our_partitions(project):
    keys = ["a/b", "x=1:%41", "../..", "北京 站", None]
    source = {"type": "rows", "fields": {"n": "int", "key": "string"}, "rows": [list(row) for row in enumerate(keys)]}
    project.samovar("run", project.pipeline(source, {"type": "hive-output", "table": "ods.t", "create": {}, "partition": "key"}))
    table = pyarrow.dataset.dataset(project / "warehouse/ods.db/t", partitioning="hive").to_table().sort_by("n")
    assert table["key"].to_pylist() == keys
    assert (project / "warehouse/ods.db/t/key=x%3D1%3A%2541").is_dir()
