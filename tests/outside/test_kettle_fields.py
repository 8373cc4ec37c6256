"""Kettle's and Hop's steps for fields. The answers follow from Kettle's rules, and from Java's formats."""

import datetime
import hashlib
import json
import sqlite3
import zlib

import pytest
from ktr import fields, grid, rows, transformation

COLUMNS = {"s": "String", "n": "Integer", "x": "Number", "day": "Date yyyy-MM-dd HH:mm"}
ROWS = [["a-b C", 7, 2.5, "2024-01-31 08:30"], [None] * 4]
TABLE = grid(COLUMNS, *ROWS)


@pytest.fixture(params=["declared", "from a database"])
def source(request, project):
    """The same rows, with their types in the file or not. Gives a function of steps to their rows."""
    connection = {"name": "db", "type": "SQLITE", "database": str(project / "t.db")}
    with sqlite3.connect(connection["database"]) as database:
        database.execute("create table t (s text, n integer, x real, day datetime)")
        database.executemany("insert into t values (?, ?, ?, ? || ':00')", ROWS)
    first = TABLE if request.param == "declared" else {"type": "TableInput", "connection": "db", "sql": "select * from t"}

    def after(*steps):
        transformation(project, first, *steps, connection=connection)
        return rows(project)

    return after


def given(project, *steps, is_hop=False, **more):
    file = project / transformation(project, *steps, **more)
    if is_hop:
        file.write_text(file.read_text().replace("step>", "transform>"))
    return rows(project)


def calculator(*calculations):
    tags = ["calc_type", "value_type", "field_a", "field_b", "field_c"]
    return {"type": "Calculator", "calculation": [{"field_name": f"c{place}", **dict(zip(tags, words.split()))} for place, words in enumerate(calculations)]}


def meta(name, kind, mask="", **more):
    return {"type": "SelectValues", "fields": {"meta": {"name": name, "type": kind, "conversion_mask": mask, **more}}}


def formulas(step, *texts, **more):
    return {"type": step, "formula": [{"field_name": f"f{place}", "formula_string": text, **more} for place, text in enumerate(texts)]}


def script(code, *made, **more):
    return {"type": "ScriptValueMod", "compatible": False, "jsScripts": {"jsScript": {"jsScript_type": 0, "jsScript_script": code}}, "fields": fields(*made), **more}


def text_step(kind, **more):
    return {"type": kind, "fields": fields({"in_stream_name": "s", "out_stream_name": "t", **more})}


def test_the_calculator_works_in_the_type_of_its_first_field(source):
    sums = ["DIVIDE Number n x", "DIVIDE Number x n", "PERCENT_1 None n n", "ADD None s n", "ADD String n x", "ROUND_1 Integer x", "SQUARE_ROOT None n", "STRING_LEN None s", "NVL None n x"]
    first, second = source(calculator(*sums))
    assert first[4:] == (2, 2.5 / 7, 100, "a-b C7", "10", 3, 3, 5, 7)
    assert second[4:] == (None,) * 7 + (0, None)


def test_the_calculator_counts_in_times(source):
    sums = ["ADD_MONTHS Date day n", "ADD_HOURS Date day n", "DATE_DIFF_MN None c1 day", "SUBTRACT None c1 day", "WEEK_OF_YEAR None day", "CONSTANT String 01:02:03", "ADD_TIME_TO_DATE Date day c5"]
    assert source(calculator(*sums))[0][4:] == ("2024-08-31T08:30:00", "2024-01-31T15:30:00", 420, 25_200_000, 5, "01:02:03", "2024-01-31T09:32:03")


def test_types_are_converted(source):
    steps = [meta("n", "String", "000"), meta("x", "Integer"), meta("day", "String", "yyww"), meta("s", "Boolean")]
    assert source(*steps) == [(False, "007", 3, "2405"), (None,) * 4]


def test_null_is_replaced_in_every_field_by_its_type(source):
    rules = [{"name": "Integer", "value": 1}, {"name": "String", "value": "?"}]
    assert source({"type": "IfNull", "selectValuesType": True, "valuetypes": {"valuetype": rules}})[1] == ("?", 1, None, None)


def test_constants_take_the_type_of_their_field(source):
    constants = {"type": "SetValueConstant", "fields": fields({"name": "day", "value": "1.2.99", "mask": "d.M.yy"}, {"name": "s", "value": "1"})}
    nulls = {"type": "NullIf", "fields": fields({"name": "x", "value": "2.50"})}
    mapper = {"type": "ValueMapper", "field_to_use": "n", "fields": fields({"source_value": 7, "target_value": 8})}
    assert source(constants, nulls, mapper) == [("1", 8, None, "1999-02-01T00:00:00"), ("1", None, None, "1999-02-01T00:00:00")]


def test_fields_are_split_and_chosen_in_their_places(source):
    split = {"type": "FieldSplitter", "splitfield": "s", "delimiter": "-", "fields": fields({"name": "s"}, {"name": "t"}, {"name": "u", "ifnull": "none"})}
    assert source(split)[0][:5] == ("a", "b C", "none", 7, 2.5)
    twice = {"field": [{"name": "x", "rename": "y"}, {"name": "x"}], "select_unspecified": True}
    assert source({"type": "SelectValues", "fields": twice})[0] == (2.5, 2.5, "2024-01-31T08:30:00", 7, "a-b C")


def test_fields_are_joined_and_summed(source):
    listed = fields({"name": "s", "nullif": "?"}, {"name": "n", "format": "00"}, {"name": "x"})
    join = {"type": "ConcatFields", "separator": "-", "enclosure": '"', "fields": listed, "ConcatFields": {"targetFieldName": "s", "removeSelectedFields": True}}
    assert [row[1:] for row in source(join)] == [('"a-b C"-07-2.5',), ("?--",)]
    sums = [{"type": "CheckSum", "checksumtype": method, "resultType": "hexadecimal", "resultfieldName": method, "fields": fields({"name": "s"}, {"name": "n"})} for method in ["MD5", "CRC32", "ADLER32"]]
    assert [row[4:] for row in source(*sums)] == [(hashlib.md5(text).hexdigest(), zlib.crc32(text), zlib.adler32(text)) for text in [b"a-b C7", b"nullnull"]]


@pytest.mark.parametrize("left, function, text, kind", [("s", ">", "5", "Integer"), ("n", "IN LIST", "1;7", "String"), ("s", "LIKE", "a?b%", "String"), ("day", "STARTS WITH", "2024/01", "String")])
def test_conditions_take_the_type_of_their_left_side(source, left, function, text, kind):
    condition = {"leftvalue": left, "function": function, "value": {"type": kind, "text": text}}
    assert [row[1] for row in source({"type": "FilterRows", "compare": {"condition": condition}})] == [7]


@pytest.mark.parametrize(
    "step, added",
    [
        ({"type": "Constant", "fields": fields({"name": "n", "type": "Integer", "nullif": 1})}, 1),
        ({"type": "Sequence", "valuename": "n", "start_at": 5}, 5),
        ({"type": "DBLookup", "connection": "db", "lookup": {"table": "t", "key": {"name": "n", "field": "n"}, "value": {"name": "s", "rename": "n", "type": "String"}}}, "a-b C"),
        ({"type": "Calculator", "calculation": {"field_name": "n", "calc_type": "ADD", "field_a": "n", "field_b": "n", "value_type": "Integer"}}, 14),
        ({"type": "ValueMapper", "field_to_use": "n", "target_field": "n", "fields": fields({"source_value": 7, "target_value": "seven"})}, "seven"),
        ({"type": "ScriptValueMod", "compatible": False, "jsScripts": {"jsScript": {"jsScript_type": 0, "jsScript_script": "n = n + 1"}}, "fields": fields({"name": "n", "type": "Integer"})}, 8),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)
def test_a_new_field_whose_name_is_taken_gets_a_number(source, step, added):
    assert source(step, {"type": "SelectValues", "fields": fields({"name": "n"}, {"name": "n_1"})})[0] == (7, added)


def test_spreadsheet_formulas(source):
    texts = ['IF([n] > 2^2; UPPER(MID([s]; 3; 1)) & [x]; "small")', "ROUND(-[x]; 0) + MOD(-[n]; 4)", "YEAR([day] + 366)", "ISBLANK([s])", 'DATEDIF([day]; DATE(2024; 14; 1); "m")']
    assert [row[4:] for row in source(formulas("Formula", *texts))] == [("B2.5", -2, 2025, False, 12), (None, None, None, True, None)]


def test_java_expressions(source):
    texts = ['s == null || s.trim().equals("") ? "none" : s.substring(2, 3) + n', "n / 2 + Math.abs(-x)"]
    assert [row[4:] for row in source(formulas("Janino", *texts))] == [("b7", 5.5), ("none", None)]
    assert len(source({"type": "JavaFilter", "condition": 's != null && s.matches("a.*")'})) == 1


def test_in_hop_null_is_an_empty_cell(project):
    step = formulas("Formula", "[n] + 1", '[s] & "!" = "A-B c!"', "ISNA([s])")
    assert [row[4:] for row in given(project, TABLE, step, is_hop=True)] == [(8, True, False), (1, False, False)]


@pytest.mark.parametrize(
    "step, last",
    [
        (text_step("StringCut", cut_from=0, cut_to=-3), ["b C", None]),
        (text_step("StringCut", cut_from=-1, cut_to=-3), ["b ", None]),
        (text_step("StringOperations", padding_type="left", pad_char="<>", pad_len=8, init_cap="yes", mask_xml="escapexml"), ["&lt;&gt;&lt;&gt;a-b C", None]),
        (text_step("ReplaceString", replace_string="c", whole_word="yes", replace_field_by_string="n"), ["a-b 7", None]),
        ({"type": "RegexEval", "matcher": "s", "script": "A-(.) # one\n", "resultfieldname": "is", "caseinsensitive": True, "comment": True}, [False, False]),
        ({"type": "RegexEval", "matcher": "s", "script": r"A-(\w) .", "caseinsensitive": True, "allowcapturegroups": True, "fields": fields({"name": "g"})}, ["b", None]),
        ({"type": "FieldSplitter", "splitfield": "s", "delimiter": "-", "enclosure": '"', "fields": fields({"name": "t"}, {"name": "u"})}, ["2024-01-31T08:30:00", None]),
        ({"type": "Coalesce", "fields": fields({"name": "c", "input": "n, s", "remove": True})}, ["7", None]),
        ({"type": "Sequence", "valuename": "i", "start_at": 0, "increment_by": -2, "max_value": -9, "counter_name": "own"}, [0, -2]),
        (meta("day", "String", "HH:mm Z", date_format_timezone="UTC"), ["00:30 +0000", None]),
        (script("var x = x(n)\nfunction x(n) { return n / 2 }", {"name": "x", "rename": "y", "type": "Integer"}), [3, 0]),
        (script("var t = ''; for each (var p in row) t += p === null ? 0 : row.length", {"name": "t"}), ["4444", "0000"]),
        (script("var t = s.Clone().upper().rightstr(3); day.add_days(1)", {"name": "t"}, compatible=True), ["B C", None]),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)
def test_the_last_field(project, step, last):
    (project / "samovar.yaml").write_text("time-zone: Asia/Shanghai\n")
    assert [row[-1] for row in given(project, TABLE, step)] == last


@pytest.mark.parametrize(
    "form, text, value",
    [
        ({"type": "Number", "format": "$#,##0.00;($#,##0.00)"}, "($1,234.50)", -1234.5),
        ({"type": "Number", "format": "0.0%", "decimal": ","}, "12,5%", 0.125),
        ({"type": "Integer", "format": "", "length": 4}, " 0012", 12),
        ({"type": "Number", "format": "", "length": 5, "precision": 2}, "-001.50", -1.5),
        ({"type": "Timestamp"}, "2024/01/31 08:00:00.123456000", "2024-01-31T08:00:00.123456"),
        ({"type": "Date", "format": "EEE, d MMM yy h:mm a"}, "Wed, 31 Jan 96 1:05 PM", "1996-01-31T13:05:00"),
    ],
)
def test_a_mask_reads_what_it_writes(project, form, text, value):
    source = {"type": "DataGrid", "fields": fields({"name": "v", **form}), "data": {"line": {"item": text}}}
    assert given(project, source, calculator("COPY_FIELD None v"), meta("v", "String")) == [(text, value)]


def test_counters_and_values_within_runs(project):
    source = grid({"key": "String", "v": "Integer"}, ["a", 1], ["a", None], ["b", None], ["a", 4])
    count = {"type": "FieldsChangeSequence", "resultfieldName": "i", "start": 0, "increment": 2, "fields": fields({"name": "key"})}
    repeat = {"type": "RepeatFields", "group_fields": {"group_field": "key"}, "repeats": fields({"source_field": "v", "target_field": "w", "type": "previous_when_null"})}
    assert [row[2:] for row in given(project, source, count, repeat)] == [(0, 1), (2, 1), (0, None), (0, 4)]


def test_the_structure_tells_where_fields_come_from(project):
    random = {"name": "dice", "type": "RandomValue", "fields": fields({"name": "r", "type": "random number"})}
    found = given(project, grid({"n": "Integer"}, [1], [2]), random, {"type": "StepMetastructure", "outputRowcount": True, "rowcountField": "rows"})
    assert found == [(1, "n", "", "Integer", -1, 0, "in", 2), (2, "r", "", "Number", 10, 5, "dice", 2)]


def test_system_times_are_edges_of_periods(project):
    names = ["this year start", "prev quarter end", "this quarter start", "this week start US"]
    [times] = given(project, {"type": "SystemInfo", "fields": fields(*({"name": name, "type": name} for name in names))}, {"type": "Dummy"})
    year, end, quarter, week = map(datetime.datetime.fromisoformat, times)
    assert (year.month, year.day, quarter - end, quarter.month % 3, week.weekday()) == (1, 1, datetime.timedelta(milliseconds=1), 1, 6)


@pytest.mark.parametrize(
    "step, words",
    [
        (script("var f = new java.io.File(s) // _step_."), "`java`"),
        (script("var x = <a/>"), "JavaScript"),
        (formulas("Formula", "VLOOKUP([s])"), "`VLOOKUP`"),
        (formulas("Formula", "(" * 500 + "1" + ")" * 500), "`f0`"),
        (formulas("Formula", "MOD(" * 40 + "[n]" + "; 2)" * 40), "`f0`"),
        (formulas("Janino", 's == "a"'), "`==`"),
        (text_step("ReplaceString", use_regex="yes", replace_string="a(?=b)"), "`replace_string`"),
        (meta("x", "String", "0.0E0"), "`format`"),
        (meta("day", "String", "MMMM", date_format_locale="de_DE"), "`date_format_locale`"),
        (calculator("MD5 String s"), "`calc_type`"),
    ],
)
def test_what_would_differ_is_a_placeholder(project, step, words):
    [report] = json.loads(project.samovar("import", transformation(project, TABLE, step), "--to", "new", "--json").stdout)["files"]
    assert [words in part["reason"] for part in report["unsupported"]] == [True]
