"""Faults that users of other tools have met, in delimited text and in steps.

For the CSV steps, `cases/csv.yaml` has the quotes around `x, y`, the byte-order mark, the escaped quote and UTF-16.
`test_import.py` has the error limit.
"""

import pytest
from conftest import typed
from ktr import fields, grid, rows, transformation

STRINGS = {"a": "string", "b": "string", "c": "string"}


def text_input(project, data, **settings):
    (project / "in.txt").write_bytes(data)
    project.pipeline({"type": "text-input", "path": "in.txt", **settings})
    return project.rows("s0")


def test_text_output_quotes_a_delimiter(project):
    project.samovar("run", project.pipeline(typed({"s": "string"}, ["x, y"]), {"type": "text-output", "path": "out.txt"}))
    assert (project / "out.txt").read_text() == 's\n"x, y"\n'


def test_a_byte_order_mark_is_no_part_of_the_first_name(project):
    assert text_input(project, b"\xef\xbb\xbfid,name\n1,a", fields={"name": "string", "id": "int"}, match_header=True) == [("a", 1)]


def test_a_backslash_before_a_quote_is_an_escape_or_a_bad_row(project):
    assert text_input(project, rb'1,"a \"b\""', fields={"n": "int", "s": "string"}, escape="\\") == [(1, 'a "b"')]
    project.pipeline({"type": "text-input", "path": "in.txt", "fields": {"n": "int", "s": "string"}})
    assert "closing quote" in project.run(status=1)["said"]


def test_utf_16_with_unix_line_ends(project):
    assert text_input(project, "a,b\nc,d".encode("utf-16le"), fields={"x": "string", "y": "string"}, encoding="utf-16le") == [("a", "b"), ("c", "d")]


@pytest.mark.parametrize("reader", [{"type": "csv-input", "header": False}, {"type": "text-input"}], ids=lambda reader: reader["type"])
def test_a_long_delimiter_is_whole_wherever_a_chunk_ends(project, reader):
    """Each file moves the lines by one byte, so some chunk of 512 KB ends at each place of a line."""
    line, count = "a@|@aaaa@|@aaa\n", 36_000
    for shift in range(len(line)):
        (project / f"in{shift}.txt").write_text("\n" * shift + line * count)
    source = {**reader, "path": "in*.txt", "delimiter": "@|@", "fields": STRINGS}
    project.pipeline(source, {"type": "group", "by": list(STRINGS), "fields": {"n": "count(*)"}})
    assert project.rows("s1") == [("a", "aaaa", "aaa", count * len(line))]


@pytest.mark.parametrize("readers", [2, 5])
def test_parallel_readers_give_each_row_once(project, readers, monkeypatch):
    """The lines are so long that each is a chunk."""
    monkeypatch.setenv("RAYON_NUM_THREADS", str(readers))
    (project / "in.txt").write_text("".join(f'{n},"{"x" * 300_000}\n{n},"\n' for n in range(10)))
    for reader in [{"type": "csv-input", "header": False}, {"type": "text-input"}]:
        project.pipeline({**reader, "path": "in.txt", "fields": {"n": "int", "s": "string"}}, {"type": "select", "fields": ["n"]})
        assert project.rows("s1") == [(n,) for n in range(10)]


def test_a_count_of_dates_is_a_number(project):
    dates = grid({"day": "Date yyyy-MM-dd"}, ["2024-01-01"], ["2024-01-02"], ["2024-01-03"])
    count = {"type": "GroupBy", "fields": fields({"aggregate": "n", "subject": "day", "type": "COUNT_ALL"})}
    project.samovar("run", transformation(project, dates, count, {"type": "TextFileOutput", "format": "UNIX", "file": {"name": "out.txt"}}))
    assert (project / "out.txt").read_text() == "3\n"


def test_the_row_number_of_a_text_input(project):
    (project / "in.txt").write_text("a\nb\nc\n")
    step = {"type": "TextFileInput2", "separator": ",", "rownum": True, "rownum_field": "n", "file": {"name": "in.txt"}, "fields": fields({"name": "s", "type": "String"})}
    transformation(project, step)
    assert rows(project) == [("a", 1), ("b", 2), ("c", 3)]
