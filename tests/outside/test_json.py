"""JSON files as people and programs save them, and as Python reads ours."""

import datetime as dt
import gzip
import json
import random
import subprocess
from decimal import Decimal

import pyarrow.parquet as pq
import pytest
from conftest import typed
from values import NANOSECOND_YEARS, assert_same, every_type
from warehouse import read, source

INPUT = {"type": "json-input", "path": "in.json"}
ROWS = [{"id": 1, "名称": '茶 "}]\\ 🫖\n'}, {"id": 2, "名称": None}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


def parsed(project, text, **settings):
    (project / "in.json").write_bytes(text.encode() if isinstance(text, str) else text)
    return read(project, {**INPUT, **settings})


def with_errors(project, text, **settings):
    """The ids of the good rows, and the bad rows."""
    (project / "in.json").write_bytes(text.encode() if isinstance(text, str) else text)
    project.pipeline({**INPUT, **settings}, {"type": "parquet-output", "path": "good.parquet"}, {"type": "parquet-output", "from": "s0.errors", "path": "bad.parquet"})
    project.run()
    return pq.read_table(project / "good.parquet")["id"].to_pylist(), pq.read_table(project / "bad.parquet").to_pylist()


FORMS = {
    "lines": (LINES, {}),
    "no last line end": (LINES.rstrip(), {}),
    "Windows, with empty lines": ("\ufeff\r\n" + LINES.replace("\n", "\r\n \r\n"), {}),
    "PowerShell": (json.dumps(ROWS, indent=4).replace("\n", "\r\n").encode("utf-16"), {}),
    "an array on one line": (json.dumps(ROWS), {}),
    "an array with a row on each line": ("[" + LINES.rstrip().replace("\n", ",\n") + "]", {}),
    "jq": ("\n".join(json.dumps(row, indent=2) for row in ROWS), {}),
    "Firehose": (LINES.replace("\n", ""), {}),
    "arrays one after another": ("\n".join(json.dumps([row]) for row in ROWS), {}),
    "keys in any order, or missing": (LINES.split("\n")[0] + '\n{"名称": null, "\\u0069d": 2}', {}),
    "an answer of an API": (json.dumps({"items": [0], "note": '"data": {', "data": {"total": 2, "items": ROWS}, "next": None}, indent=1), {"rows": "data.items"}),
    "pages of an API": ("\n".join(json.dumps({"data": page}) for page in [ROWS[:1], [], ROWS[1:]]), {"rows": "data"}),
    "gb18030": (LINES.encode("gb18030"), {"encoding": "gb18030"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_rows(project, form):
    text, settings = FORMS[form]
    assert parsed(project, text, **settings).to_pylist() == ROWS


def test_several_files_packed_or_empty(project):
    (project / "a.json").write_text('[{"id": 1}]')
    (project / "b.json").write_text("")
    (project / "c.json").write_text("[ ]\n")
    (project / "d.json.gz").write_bytes(gzip.compress(b'{"more": true, "id": 2}'))
    rows = read(project, {**INPUT, "path": "?.json*", "file_field": "file"}).to_pylist()
    assert rows == [{"id": 1, "more": None, "file": "a.json"}, {"id": 2, "more": True, "file": "d.json.gz"}]


def test_types_come_from_the_values_and_numbers_keep_every_digit(project):
    columns = {
        "whole": ("-12", -12), "quoted": ('"12"', "12"), "price": ("0.10", Decimal("0.10")), "small": ("1e-3", 0.001), "flag": ("true", True), "nothing": ("null", None),
        "long": ("12345678901234567890123", "12345678901234567890123"), "precise": ("12345678901234567.891", Decimal("12345678901234567.891")),
        "day": ('"2024-01-31"', dt.date(2024, 1, 31)), "moment": ('"2024-01-31T08:00:00.5"', dt.datetime(2024, 1, 31, 8, 0, 0, 500_000)),
        "instant": ('"2024-01-31T08:00:00Z"', dt.datetime(2024, 1, 31, 8, tzinfo=dt.UTC)), "empty": ('""', ""), "word": ('"null"', "null"), "nested": ('{"a":[1.10,null]}', '{"a":[1.10,null]}'),
    }
    text = "{" + ", ".join(f'"{name}": {spelled}' for name, (spelled, _) in columns.items()) + "}"
    [row] = parsed(project, text).to_pylist()
    assert {name: (type(value), value) for name, value in row.items()} == {name: (type(value), value) for name, (_, value) in columns.items()}


def test_a_late_key_and_a_late_wider_value_start_the_run_again(project):
    rows = [{"id": id, "n": 1} for id in range(5000)] + [{"id": 5000, "n": 1.25, "late": "x"}]
    found = parsed(project, "\n".join(map(json.dumps, rows))).to_pylist()
    assert found == [{"late": None} | row for row in rows]


def test_fields_and_paths(project):
    text = '{"id": "7", "a": {"city": "x", "City": "y", "b.c": [5, 6]}, "tags": ["p", null], "m": {"k": 1}, "s": {"n": 2}, "other": 1}\n{"a": 3}'
    fields = {"id": "int", "city": "string", "second": "int", "tags": "array<string>", "m": "map<string,int>", "s": "struct<n:int,o:date>"}
    settings = {"fields": fields, "paths": {"city": "a.City", "second": "$.a['b.c'][1]"}}
    first = {"id": 7, "city": "y", "second": 6, "tags": ["p", None], "m": [("k", 1)], "s": {"n": 2, "o": None}}
    assert parsed(project, text, **settings).to_pylist() == [first, dict.fromkeys(fields)]
    assert parsed(project, text, **settings, other_fields=True)["other"].to_pylist() == [1, None]
    project.pipeline({**INPUT, "fields": {"id": "int", "town": "string"}}, {"type": "json-output", "path": "out.json"})
    assert "town" in project.run()["said"]


def test_keys_that_differ_only_in_case_or_are_empty_lose_no_value(project):
    assert list(parsed(project, '{"id": 1, "ID": 2, "": 3, "a.b": 4, " id": 5}').to_pylist()[0].values()) == [1, 2, 3, 4, 5]


def test_a_bad_line_is_a_bad_row_and_spares_its_neighbours(project):
    bad = ['{"id": 2, "t": "cut', '{"id": 2', "{'id': 2}", '{"id": 2,}', "7", "null", '{"id": 2, "id": 3}', '{"id": 2.5}', '{"id": 2, "s": {"x": 1}}', '{"id": 2, "t": "\\ud800"}', '{"id": 2}}', "INFO done"]
    text = "".join(f'{{"id": 1}}\n{line}\n' for line in bad).encode() + b'{"id": 2, "t": "\xff"}\n{"id": 1}\n{"id'
    good, errors = with_errors(project, text, fields={"id": "int", "s": "struct<n:int>", "t": "string"})
    assert good == [1] * (len(bad) + 1)
    assert [(row["error_file"], row["error_line"]) for row in errors] == [("in.json", line) for line in [*range(2, 2 * len(bad) + 1, 2), 2 * len(bad) + 1, 2 * len(bad) + 3]]
    assert [row["error_value"] for row in errors[:4]] == bad[:4]


def test_a_file_of_lines_that_starts_in_the_middle_of_one(project):
    good, errors = with_errors(project, 'd": 0}\n{"id": 1}\n{"id": 2}\n')
    assert (good, [row["error_line"] for row in errors]) == ([1, 2], [1])


def test_an_element_that_is_no_object_is_a_bad_row_at_its_line(project):
    good, errors = with_errors(project, json.dumps([{"id": 1}, [2], {"id": 3}, None], indent=1))
    assert (good, [row["error_line"] for row in errors]) == ([1, 3], [5, 11])


@pytest.mark.parametrize(
    "text, settings, words",
    [
        ('[{"id": 1},\n{"id": 2}', {}, "in.json"),
        ('[{"id": 1},\n{"id": 2]', {}, "in.json"),
        ('{"data": [{"id": 1}]', {"rows": "data"}, "in.json"),
        ('{"data": [{"id": 1}]}', {"rows": "items"}, "nothing at `items`"),
        ('// exported\n{"data": [{"id": 1}]}', {"rows": "data"}, "no comment"),
        ('{"id": 1}', {"paths": {"a": "a[*"}}, "not a path"),
        ('{"名称": 1}'.encode("gbk"), {}, "encoding"),
        ("id,name\n1,a\n", {}, "not a JSON object"),
        ("[]", {}, "List them in `fields`"),
    ],
)
def test_a_file_that_cannot_be_read_gives_no_rows_and_names_the_cause(project, text, settings, words):
    (project / "in.json").write_bytes(text.encode() if isinstance(text, str) else text)
    process = project.start("run", project.pipeline({**INPUT, **settings}, {"type": "json-output", "path": "out.json"}), stderr=subprocess.PIPE)
    assert words in process.communicate(timeout=600)[1]
    assert process.returncode in (1, 2) and not (project / "out.json").exists()


@pytest.mark.parametrize("form", ["lines", "array", "indented"])
def test_a_large_file_is_cut_between_rows_whatever_they_hold(project, form):
    rng = random.Random(form)
    text = lambda length: "x" + "".join(rng.choices('\\\\""{}[],:\n茶🫖', k=length))
    rows = [{"id": id, "s": text(1_500_000 if id == 4000 else rng.randrange(200))} for id in range(12_000)]
    spell = lambda value, **more: json.dumps(value, ensure_ascii=False, **more)
    saved = spell(rows) if form == "array" else "\n".join(spell(row, indent=2 if form == "indented" else None) for row in rows)
    assert parsed(project, saved).to_pylist() == rows


@pytest.mark.parametrize("form, path", [("lines", "out.jsonl"), ("array", "out.json.gz")])
def test_every_type_is_written_as_strict_json_and_read_back(project, form, path):
    rows = every_type(60, NANOSECOND_YEARS).drop_columns(["bytes", "record"])
    project.pipeline(source(project, rows), {"type": "json-output", "path": path, "form": form})
    project.run()
    strict = lambda text: json.loads(text, parse_float=Decimal, parse_constant=pytest.fail)
    saved = (project / path).read_bytes()
    found = list(map(strict, saved.splitlines())) if form == "lines" else strict(gzip.decompress(saved))
    for name in ["flag", "big", "d38", "d38_10", "words", "list", "lists"]:
        assert [row[name] for row in found] == rows[name].to_pylist()
    assert [row["twice"] for row in found[:3]] == ["NaN", "Infinity", "-Infinity"]
    for name, kind in [("day", dt.date), ("moment", dt.datetime)]:
        assert [row[name] and kind.fromisoformat(row[name]) for row in found] == rows[name].to_pylist()
    checked = json.loads(project.samovar("check", "p.pipeline.yaml", "--json").stdout)
    fields = {field["name"]: field["type"] for field in checked["steps"]["s0"]["main"]}
    assert_same(read(project, {**INPUT, "path": path, "fields": fields}), rows)


@pytest.mark.parametrize("form, nothing", [("lines", ""), ("array", "[]")])
def test_paths_nest_the_fields_and_no_rows_make_an_empty_file(project, form, nothing):
    fields, paths = {"a": "int", 'say "x"': "binary", "c": "int"}, {"a": "in.deep.a", "c": "in.c"}
    step = {"type": "json-output", "path": "out.json", "form": form, "paths": paths}
    project.pipeline(source(project, {"a": [1], 'say "x"': [b"\x01\x99"], "c": [3]}), step)
    project.run()
    row = {"in": {"deep": {"a": 1}, "c": 3}, 'say "x"': "0199"}
    assert json.loads((project / "out.json").read_text()) == (row if form == "lines" else [row])
    project.pipeline(typed(fields), step)
    project.run()
    assert "".join((project / "out.json").read_text().split()) == nothing
    project.pipeline(typed(fields), {**step, "paths": {"a": "c.a"}})
    assert "not a place for a field" in project.run(status=2)["said"]
