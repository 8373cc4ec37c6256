"""Text tables: the bytes are those that Hive's LazySimpleSerDe and Hadoop's codecs expect."""

import bz2
import datetime as dt
import gzip
import random
import struct
import subprocess
import zlib
from decimal import Decimal

import cramjam
import pyarrow as pa
import pytest
from values import FLAT, TIME, assert_same, every_type
from warehouse import INPUT, files, folder, load, output, read, rejected

LZOP_MAGIC = b"\x89LZO\0\r\n\x1a\n"


def lzop(data, *options):
    return subprocess.run(["lzop", "-c", *options], input=data, capture_output=True, check=True).stdout


def blocks(data):
    """Hadoop's block stream, with one chunk to a block: the length of each text, and its packed bytes."""
    while data:
        plain, packed = struct.unpack_from(">II", data)
        # Hadoop's readers have buffers of 256 KB.
        assert max(plain, packed) <= 256 << 10
        yield plain, data[8 : 8 + packed]
        data = data[8 + packed :]


def from_snappy(data):
    return b"".join(bytes(cramjam.snappy.decompress_raw(packed)) for _, packed in blocks(data))


def to_snappy(text):
    """Blocks of several chunks, as Hadoop writes a long line."""
    pieces = lambda data, size: [data[start : start + size] for start in range(0, len(data), size)]
    sized = lambda packed: struct.pack(">I", len(packed)) + bytes(packed)
    return b"".join(struct.pack(">I", len(block)) + b"".join(sized(cramjam.snappy.compress_raw(chunk)) for chunk in pieces(block, 70_000)) for block in pieces(text, 200_000))


def from_bare_lzo(data):
    """lzop unpacks the blocks once they have its header."""
    header = struct.pack(">HHHBBIIIIB", 0x1010, 0x2050, 0x940, 1, 5, 0, 0x81A4, 0, 0, 0)
    body = b"".join(struct.pack(">II", plain, len(packed)) + packed for plain, packed in blocks(data))
    return lzop(LZOP_MAGIC + header + struct.pack(">I", zlib.adler32(header)) + body + bytes(4), "-d")


CODECS = {
    "none": (".txt", bytes),
    "gzip": (".gz", gzip.decompress),
    "bzip2": (".bz2", bz2.decompress),
    "zlib": (".deflate", zlib.decompress),
    "zstd": (".zst", lambda data: bytes(cramjam.zstd.decompress(data))),
    "hadoop-snappy": (".snappy", from_snappy),
    "snappy": (".snappy", from_snappy),
    "lzo": (".lzo", lambda data: lzop(data, "-d")),
    "lzo_deflate": (".lzo_deflate", from_bare_lzo),
}


def numbered(count):
    rng = random.Random(count)
    rows = pa.table({"id": range(count), "note": [f"茶{rng.getrandbits(16)} " * 5 for _ in range(count)]}, pa.schema({"id": pa.int64(), "note": pa.string()}))
    return rows, "".join(f"{id}\x01{note}\n" for id, note in zip(*rows.to_pydict().values())).encode()


def text_of(project):
    return b"".join(file.read_bytes() for file in files(project))


def create(project, definition):
    """An empty table, for files that others wrote."""
    names = {"id": pa.array([], pa.int32()), "a": pa.array([], pa.string())}
    load(project, names, create={"ddl": f"create table d.t {definition}"})
    for file in files(project):
        file.unlink()
    folder(project).mkdir(parents=True, exist_ok=True)


@pytest.mark.parametrize("codec", CODECS)
def test_others_unpack_each_codec(project, codec):
    suffix, unpack = CODECS[codec]
    # Enough for several pieces, and then a file with none.
    for count in [30_000, 0]:
        rows, text = numbered(count)
        load(project, rows, create={"format": "text", "compression": codec}, load="overwrite")
        assert b"".join(unpack(file.read_bytes()) for file in files(project) if file.suffix == suffix) == text
        assert_same(read(project), rows)


def test_lzop_unpacks_blocks_that_do_not_shrink(project):
    rng = random.Random(1)
    noise = "".join(chr(rng.randrange(33, 127)) for _ in range(300_000))
    load(project, {"a": [noise]}, create={"format": "text", "compression": "lzo"})
    assert lzop(text_of(project), "-d").decode() == noise + "\n"
    assert read(project)["a"].to_pylist() == [noise]


PACKERS = {
    "two.gz": lambda text: gzip.compress(text[:1001]) + gzip.compress(text[1001:]),
    "two.bz2": lambda text: bz2.compress(text[:1001]) + bz2.compress(text[1001:]),
    "one.deflate": zlib.compress,
    "two.deflate": lambda text: zlib.compress(text[:1001]) + zlib.compress(text[1001:]),
    "two.zst": lambda text: bytes(cramjam.zstd.compress(text[:1001])) + bytes(cramjam.zstd.compress(text[1001:])),
    "chunks.snappy": to_snappy,
    "usual.lzo": lzop,
    "best.lzo": lambda text: lzop(text, "-9", "--crc32"),
    "fast.lzo": lambda text: lzop(text, "-1", "--no-checksum"),
}


@pytest.mark.parametrize("name", PACKERS)
def test_what_others_pack_is_read_whole_or_not_at_all(project, name):
    create(project, "(id bigint, a string)")
    rows, text = numbered(8000)
    (folder(project) / name).write_bytes(packed := PACKERS[name](text))
    assert_same(read(project), rows.rename_columns(["id", "a"]))
    for length in [len(packed) - 2, len(packed) // 2, 5]:
        (folder(project) / name).write_bytes(packed[:length])
        said = project.run(status=1)["said"]
        assert name in said and "not a whole compressed file" in said


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".deflate", ".zst", ".snappy", ".lzo", ".lzo_deflate"])
def test_a_file_of_no_bytes_has_no_rows_whatever_its_suffix(project, suffix):
    load(project, {"id": [1]}, "text")
    (folder(project) / f"000000_0{suffix}").touch()
    assert read(project).to_pydict() == {"id": [1]}


def test_values_are_spelled_as_hive_reads_them(project):
    cells = [
        (pa.bool_(), True, "true"), (pa.int64(), -(2**63), "-9223372036854775808"), (pa.float64(), 1e10, "1.0E10"), (pa.float32(), 0.1, "0.1"),
        (pa.float64(), float("nan"), "NaN"), (pa.float64(), float("-inf"), "-Infinity"), (pa.float32(), float("inf"), "Infinity"),
        (pa.decimal128(38, 18), Decimal("-1e-18"), "-0.000000000000000001"), (pa.decimal128(5, 2), Decimal("1.5"), "1.50"),
        (pa.date32(), dt.date(1, 2, 3), "0001-02-03"), (TIME, dt.datetime(1969, 1, 2, 3, 4, 5), "1969-01-02 03:04:05"), (TIME, dt.datetime(2024, 1, 2, 0, 0, 0, 1), "2024-01-02 00:00:00.000001"),
        (pa.binary(), b"\xff\x01\n", "/wEK"), (pa.string(), None, "\\N"), (pa.string(), "null", "null"), (pa.string(), "", ""), (pa.string(), 'a\\b "c"\x02', 'a\\b "c"\x02'),
        (pa.list_(pa.list_(pa.int32())), [[1, 2], [3], None], "1\x032\x023\x02\\N"), (pa.list_(pa.int32()), [], ""), (pa.list_(pa.int32()), None, "\\N"),
        (pa.map_(pa.string(), pa.list_(pa.int32())), [("a", [1, 2]), ("b", None)], "a\x031\x042\x02b\x03\\N"),
        (pa.struct({"a": pa.int32(), "b": pa.map_(pa.int32(), pa.bool_())}), {"a": None, "b": [(1, True), (2, False)]}, "\\N\x021\x04true\x032\x04false"),
    ]
    rows = pa.table({f"c{place}": pa.array([value], kind) for place, (kind, value, _) in enumerate(cells)})
    load(project, rows, "text")
    assert text_of(project).decode().removesuffix("\n").split("\x01") == [text for *_, text in cells]
    assert_same(read(project), rows)


@pytest.mark.parametrize("text", [None, {"delimiter": "\\t", "null-text": "NIL"}, {"delimiter": "|", "encoding": "gb18030"}], ids=["usual", "tab", "gb18030"])
def test_every_type_comes_back_or_is_a_bad_row(project, text):
    rows = every_type()
    bad = rejected(project, rows, output("text", text=text))
    kept = rows.take([id for id in range(rows.num_rows) if id not in bad])
    assert set(bad.values()) == {"READ_AS_OTHER"} and kept.num_rows > 150
    assert_same(read(project), kept)
    flat = every_type(kinds=FLAT)
    load(project, flat, "text", table="d.flat", text=text)
    assert_same(read(project, {**INPUT, "table": "d.flat"}), flat)


@pytest.mark.parametrize("text", [None, {"null-text": "NIL"}])
def test_what_text_cannot_tell_from_another_value_is_a_bad_row(project, text):
    lists = [[None], [""], [], None, ["", ""], [None, None], ["a\x02"], ["a\x03"], ["\\N", "b"]]
    bad = rejected(project, {"id": range(len(lists)), "a": lists}, output("text", text=text))
    assert bad == {0: "READ_AS_OTHER", 1: "READ_AS_OTHER", 6: "DELIMITER_IN_VALUE", **({} if text else {8: "READ_AS_NULL"})}
    assert read(project)["a"].to_pylist() == [value for id, value in enumerate(lists) if id not in bad]


@pytest.mark.parametrize(
    "marker, lines, bad, back",
    [
        (None, "0,\\N 1,null 2,", {3: "READ_AS_NULL"}, [None, "null", ""]),
        ("\\N", "0,\\N 1,null 2, 3,\\N", {}, [None, "null", "", None]),
        ("null", "0,null 1,null 2, 3,\\N", {}, [None, None, "", "\\N"]),
        ("", "0, 1,null 2, 3,\\N", {}, [None, "null", None, "\\N"]),
    ],
)
def test_null_the_word_null_and_empty_text(project, marker, lines, bad, back):
    step = output("text", text={"delimiter": ",", **({} if marker is None else {"null-text": marker})})
    assert rejected(project, {"id": range(4), "a": [None, "null", "", "\\N"]}, step) == bad
    assert (text_of(project).decode().split(), read(project)["a"].to_pylist()) == (lines.split(), back)


def test_a_line_of_one_empty_column_is_a_row(project):
    rows = {"a": ["", "x", "", None, ""]}
    load(project, rows, "text")
    assert (text_of(project), read(project).to_pydict()) == (b"\nx\n\n\\N\n\n", rows)


@pytest.mark.parametrize(
    "rules, text, bad",
    [
        ({}, "", {0: "DELIMITER_IN_VALUE", 1: "LINE_BREAK_IN_VALUE", 2: "LINE_BREAK_IN_VALUE", 3: "LINE_BREAK_IN_VALUE"}),
        ({"on-delimiter": "remove"}, "0,ab\n", dict.fromkeys([1, 2, 3], "LINE_BREAK_IN_VALUE")),
        ({"on-line-break": "remove"}, "1,ab\n2,ab\n3,ab\n", {0: "DELIMITER_IN_VALUE"}),
        ({"on-delimiter": "replace", "on-line-break": "replace"}, "0,a b\n1,a b\n2,a b\n3,a b\n", {}),
        ({"on-delimiter": "replace", "delimiter-replacement": "，", "on-line-break": "replace", "line-break-replacement": "<br>"}, "0,a，b\n1,a<br>b\n2,a<br>b\n3,a<br>b\n", {}),
        ({"on-delimiter": "keep", "on-line-break": "keep"}, "0,a,b\n1,a\nb\n2,a\rb\n3,a\r\nb\n", {}),
    ],
)
def test_delimiters_and_line_breaks_inside_values(project, rules, text, bad):
    assert rejected(project, {"id": range(4), "a": ["a,b", "a\nb", "a\rb", "a\r\nb"]}, output("text", text={"delimiter": ",", **rules})) == bad
    assert text_of(project).decode() == text


def test_a_rule_never_makes_null_of_a_value(project):
    assert rejected(project, {"id": [0, 1], "a": ["\\\nN", "a\n"]}, output("text", text={"on-line-break": "remove"})) == {0: "READ_AS_NULL"}


@pytest.mark.parametrize("delimiter, column", [("-", [-1, 1]), (".", [1.5, None]), (":", [dt.datetime(2024, 1, 1), None]), ("/", [b"\xff", b"a"])])
def test_a_delimiter_in_what_is_not_text_shifts_no_column(project, delimiter, column):
    assert rejected(project, {"id": [0, 1], "a": column}, output("text", text={"delimiter": delimiter})) == {0: "DELIMITER_IN_VALUE"}
    assert read(project)["a"].to_pylist() == column[1:]


def test_gbk_with_delimiters_and_escapes_among_its_trail_bytes(project):
    tricky = b"\x96\x7c\x96\x5c".decode("gbk")
    rows = {"id": range(4), "a": [tricky, "茶🫖", None, "中" * 700_000], "b": [[tricky, "中"], [], ["\u00c0"], None]}
    ddl = "create table d.t (id int, a string, b array<string>) row format delimited fields terminated by '|' escaped by '\\\\' tblproperties ('serialization.encoding' = 'GBK')"
    assert rejected(project, rows, output(create={"ddl": ddl})) == {1: "UNMAPPABLE", 2: "UNMAPPABLE"}
    assert text_of(project) == f"0|{tricky}|{tricky}\x02中\n3|{rows['a'][3]}|\\N\n".encode("gbk")
    assert_same(read(project), pa.table(rows).take([0, 3]))


@pytest.mark.parametrize("breaks", [False, True])
def test_escapes(project, breaks):
    ddl = "create table d.t (id int, a string, m map<string,string>) row format delimited fields terminated by ',' escaped by '\\\\' collection items terminated by ';' map keys terminated by ':'"
    ddl += " tblproperties ('serialization.escape.crlf' = 'true')" * breaks
    values = ["a,b;c:d\x04", "\\", "\\N", "\\n", "a\r\nb"]
    rows = pa.table({"id": range(5), "a": values, "m": pa.array([[(value, value)] for value in values], pa.map_(pa.string(), pa.string()))})
    assert rejected(project, rows, output(create={"ddl": ddl})) == ({} if breaks else {4: "LINE_BREAK_IN_VALUE"})
    spelled = ["a\\,b\\;c\\:d\\\x04", "\\\\", "\\\\N", "\\\\n", "a\\r\\nb"][: 4 + breaks]
    assert text_of(project).decode() == "".join(f"{id},{text},{text}:{text}\n" for id, text in enumerate(spelled))
    assert_same(read(project), rows.slice(0, 4 + breaks))


def test_a_table_keeps_its_own_layout(project):
    rows = {"id": [1], "a": pa.array([None], pa.string()), "b": ["茶"]}
    load(project, rows, create={"format": "text", "compression": "gzip"}, text={"delimiter": "\\t", "encoding": "gbk", "null-text": "-"})
    load(project, rows)
    load(project, rows, compression="none")
    assert sorted(CODECS["gzip" if file.suffix == ".gz" else "none"][1](file.read_bytes()) + file.suffix.encode() for file in files(project)) == [
        "1\t-\t茶\n".encode("gbk") + suffix for suffix in [b".gz", b".gz", b".txt"]
    ]
    assert read(project).num_rows == 3
    for text, code in [
        ({"delimiter": ","}, "OTHER_TEXT_SETTING"), ({"encoding": "utf-8"}, "OTHER_TEXT_SETTING"), ({"delimiter": "||"}, "BAD_DELIMITER"), ({"delimiter": "，"}, "BAD_DELIMITER"),
        ({"encoding": "utf-16le"}, "UNKNOWN_ENCODING"), ({"on-line-break": "replace", "line-break-replacement": "\t"}, "BAD_REPLACEMENT"),
    ]:
        assert [problem["code"] for problem in load(project, rows, text=text, status=2)["problems"]] == [code]


def test_lines_are_read_as_hive_reads_them_but_for_its_silent_nulls(project):
    create(project, "(id int, a decimal(4,2)) row format delimited fields terminated by ','")
    (folder(project) / "000000_0").write_bytes(b"1,1.5\r\n2\r3,2,more\nx,1\n5,123.45\n99999999999,1\n7,\\N")
    for hidden in ["_SUCCESS", ".000000_0.crc"]:
        (folder(project) / hidden).write_text("8,8\n")
    project.pipeline(INPUT, {"type": "select", "from": "s0.errors", "fields": ["error_line", "error_field"]})
    assert project.rows("s0") == [(1, 1.5), (2, None), (3, 2), (7, None)]
    assert project.rows("s1") == [(4, "id"), (5, "a"), (6, "id")]


def test_every_files_header_is_skipped_and_such_a_table_is_not_written(project):
    create(project, "(id int, a string)")
    catalog = project / "warehouse/_catalog/d.t.json"
    catalog.write_text(catalog.read_text().replace('"format": "text",', '"format": "text", "text": {"header-lines": 1},'))
    for id in [1, 2]:
        (folder(project) / f"{id}.txt").write_text(f"id\x01a\n{id}\x01x\n")
    assert read(project)["id"].to_pylist() == [1, 2]
    assert "skip.header.line.count" in load(project, {"id": [3], "a": ["x"]}, status=2)["said"]
