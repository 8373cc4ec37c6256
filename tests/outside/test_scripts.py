"""JavaScript, as a step and as an action."""

import datetime
import itertools
import json
import signal
import subprocess
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import typed

THREE = typed({"n": "int"}, [1], [2], [3])


def script(code, fields=None, **more):
    return {"type": "script", "code": code, "fields": fields, **more}


def errors(project, *fields):
    """Adds a reader to the `errors` port of the script, and gives these fields of the bad rows."""
    document = json.loads((project / "p.pipeline.yaml").read_text())
    document["steps"].append({"name": "bad", "type": "select", "from": "s1.errors", "fields": list(fields)})
    (project / "p.pipeline.yaml").write_text(json.dumps(document))
    return project.rows("bad")


def values(project, expressions, start=None):
    """What each expression gives, or the name of what it throws."""
    tries = "\n".join(f"try {{ all.push({expression}) }} catch (error) {{ all.push(error.name) }}" for expression in expressions)
    project.pipeline(typed({"n": "int"}, [1]), script(f"var all = [];\n{tries}\nall = JSON.stringify(all)", {"all": "string"}, start=start))
    return dict(zip(expressions, json.loads(project.rows("s1")[0][1]), strict=True))


def through(project, table, code, fields):
    pq.write_table(table, project / "in.parquet")
    project.pipeline({"type": "parquet-input", "path": "in.parquet"}, script(code, fields), {"type": "parquet-output", "path": "out.parquet"})
    project.run()
    return pq.read_table(project / "out.parquet")


def test_fields_are_variables_and_only_declared_ones_come_out(project):
    source = typed({"n": "int", "unit price": "decimal(5,2)", "名称": "string", "class": "string"}, [2, "1.10", "a", "x"])
    project.pipeline(source, script("var total = n * unit_price, hidden = 1; 名称 += _class; n = 0", {"total": "decimal(6,2)", "名称": "string"}))
    assert project.rows("s1") == [(2, 1.1, "ax", "x", 2.2)]


def test_a_field_named_as_a_built_in_leaves_the_functions_working(project):
    source = typed({"Date": "date", "Number": "int"}, ["2024-01-31", 1])
    project.pipeline(source, script("seen++; var next = dateAdd(Date, 'm', Number)", {"next": "date"}, start="var seen = 0"))
    assert project.rows("s1") == [("2024-01-31", 1, "2024-02-29")]


@pytest.mark.parametrize(("step", "words"), [(script("var a = 1;\nvar b = );"), "line 2"), (script("var total = 1", {"totl": "int"}), "total"), (script("1", end="if"), "setting end")])
def test_mistakes_are_found_before_the_run(project, step, words):
    assert words in project.samovar("check", project.pipeline(THREE, step), status=2).stderr


def test_start_and_end_run_once_even_without_rows(project):
    step = script("total += n", {"total": "int"}, start="var total = 100; putRow({ total: total })", end="putRow({ total: -total })")
    project.pipeline(THREE, step)
    assert project.rows("s1") == [(None, 100), (1, 101), (2, 103), (3, 106), (None, -106)]
    project.pipeline(typed({"n": "int"}), step)
    assert project.rows("s1") == [(None, 100), (None, -100)]


KETTLE_COPIES = """
for (var i = 1; i < n; i++) {
  var row = createRowCopy(getOutputRowMeta().size());
  row[getInputRowMeta().size()] = i;
  putRow(row);
}
var x = null, trans_Status = SKIP_TRANSFORMATION;"""


@pytest.mark.parametrize(
    ("code", "start", "rows"),
    [
        ("var x = n; if (n == 2) skipRow()", None, [(1, 1), (3, 3)]),
        ("var x = trans_Status; if (n == 2) trans_Status = SKIP_TRANSFORMATION", None, [(1, 0), (3, 0)]),
        ("var x = n", "var trans_Status = SKIP_TRANSFORMATION", []),
        ("var x = n; if (n == 2) putRow({ x: 0 })", None, [(1, 1), (2, 0), (2, 2), (3, 3)]),
        ("for (var i = 1; i < n; i++) putRow({ x: i }); skipRow()", None, [(2, 1), (3, 1), (3, 2)]),
        (KETTLE_COPIES, None, [(2, 1), (3, 1), (3, 2)]),
    ],
)
def test_rows_are_skipped_and_added(project, code, start, rows):
    project.pipeline(THREE, script(code, {"x": "int"}, start=start))
    assert project.rows("s1") == rows


@pytest.mark.parametrize("status", ["ABORT", "ERROR"])
def test_a_status_ends_the_run_whatever_the_error_limit(project, status):
    project.pipeline(THREE, script(f"if (n == 2) trans_Status = {status}_TRANSFORMATION"), {"type": "csv-output", "path": "out.csv"}, error_limit={"rows": 9})
    assert "trans_Status" in project.run(status=1)["said"]
    assert not (project / "out.csv").exists()


def test_a_failing_row_goes_to_errors_with_its_line_and_gives_nothing_else(project):
    code = "putRow({ x: 0 });\nif (n == 1) null.a;\nif (n == 2) throw 'no';\nif (n == 3) str2num('a');\nif (n == 4) fail();\nvar x = n == 5 ? 'text' : n"
    project.pipeline(typed({"n": "int"}, *[[n] for n in range(1, 7)]), script(code, {"x": "int"}, start="function fail() { throw new Error('deep') }"))
    bad = dict(errors(project, "n", "error_reason"))
    words = {1: "line 2 of `code`: TypeError", 2: "line 3 of `code`: no", 3: "line 4 of `code`", 4: "line 1 of `start`: Error: deep", 5: "not a valid int"}
    assert {n: words[n] in reason for n, reason in bad.items()} == dict.fromkeys(words, True), bad
    assert project.rows("s1") == [(6, 0), (6, 6)]


COUNT = 10_000
TOTALS = list(itertools.accumulate(range(1, COUNT + 1)))
CARRIERS = {
    "nothing": (None, "var x = n * (n + 1) / 2", TOTALS),
    "start": ("var x = 0", "x += n", TOTALS),
    "var": (None, "var x; x = (x || 0) + n", TOTALS),
    "undeclared": (None, "if (typeof sum == 'undefined') sum = 0; sum += n; var x = sum", TOTALS),
    "function": ("var sum = 0; function add(n) { return sum += n }", "var x = add(n)", TOTALS),
    "closure": ("function make() { var sum = 0; return (n) => sum += n } var add = make()", "var x = add(n)", TOTALS),
    "this": (None, "var x = this.sum = (this.sum || 0) + n", TOTALS),
    "built-in": (None, "var x = Math.sum = (Math.sum || 0) + n", TOTALS),
    "alias": (None, "var assign = Object.assign; assign(Math, { sum: (Math.sum || 0) + n }); var x = Math.sum", TOTALS),
    "array": ("var sums = [0]", "var x = sums.pop() + n; sums.push(x)", TOTALS),
    "variable": (None, "var x = Number(getVariable('sum', 0)) + n; setVariable('sum', x, 'r')", TOTALS),
    "if": (None, "if (n == 1) var x = 7", [7] * COUNT),
    "if, with putRow": (None, "if (n == 1) x = 7; if (n < 0) { putRow({ x: 0 }); skipRow() }", [7] * COUNT),
    "loop": (None, "for (var i = n; i < 2; i++) var x = 7", [7] * COUNT),
    "iterator": ("var left = [1, 2].values()", "var x = 0; for (var next of left) { x = next; break }", [1, 2] + [0] * (COUNT - 2)),
    "group": (None, "if (n == 1) 'a7'.match(/a(.)/); var x = RegExp.$1", [7] * COUNT),
}


@pytest.mark.parametrize(("start", "code", "expected"), CARRIERS.values(), ids=CARRIERS)
def test_what_is_carried_from_row_to_row_stays_right_across_batches(project, start, code, expected):
    pq.write_table(pa.table({"n": range(1, COUNT + 1)}), project / "in.parquet", row_group_size=COUNT // 5)
    project.pipeline({"type": "parquet-input", "path": "in.parquet"}, script(code, {"x": "bigint"}, start=start))
    assert project.rows("s1") == list(enumerate(expected, 1))


def test_every_type_comes_back_as_it_went_in(project):
    (project / "samovar.yaml").write_text("time-zone: America/New_York\n")
    at = datetime.datetime
    # New York's clocks skipped 02:30 on 10 March, and showed 01:30 twice on 3 November.
    times = [at(2024, 3, 10, 2, 30, 0, 123456), at(2024, 11, 3, 1, 30), at(2024, 11, 3, 6, 30, 0, 1), at(1850, 1, 1, 0, 0, 0, 999999)]
    columns = {
        "string": (pa.string(), ["", " a ", "中😀", "null"]),
        "boolean": (pa.bool_(), [True, False, True, False]),
        "tinyint": (pa.int8(), [-128, 0, 1, 127]),
        "bigint": (pa.int64(), [-(2**63), 2**53 - 1, 2**53 + 1, 2**63 - 1]),
        "float": (pa.float32(), [0.1, -1.5, 3e38, 16777216]),
        "double": (pa.float64(), [0.1 + 0.2, 5e-324, 1e308, float("inf")]),
        "decimal(38,0)": (pa.decimal128(38, 0), [10**38 - 1, -(2**53) - 1, 10**20, 5]),
        "decimal(38,18)": (pa.decimal128(38, 18), [Decimal(text) for text in ["0.1", "-1e-18", "12345678901234567890.123456789012345678", "99999999999999.9"]]),
        "binary": (pa.binary(), [b"", b"\x00\xff\x80", "中".encode(), b"a"]),
        "date": (pa.date32(), [datetime.date(1, 1, 1), datetime.date(1969, 12, 31), datetime.date(2024, 2, 29), datetime.date(9999, 12, 31)]),
        "timestamp": (pa.timestamp("us"), times),
        "instant": (pa.timestamp("us", "UTC"), times),
    }
    table = pa.table({f"a{index}": pa.array([*cells, None], kind) for index, (kind, cells) in enumerate(columns.values())})
    out = through(project, table, ";".join(f"var b{index} = a{index}" for index in range(len(columns))), {f"b{index}": name for index, name in enumerate(columns)})
    for index, name in enumerate(columns):
        assert out[f"b{index}"].to_pylist() == table[f"a{index}"].to_pylist(), name


def test_values_enter_as_their_javascript_kind_in_the_projects_zone(project):
    fields = {"a": "bigint", "b": "bigint", "c": "decimal(9,2)", "d": "date", "e": "instant", "f": "string", "g": "int"}
    code = "var x = [typeof a, typeof b, typeof c, d.toISOString(), e.getHours(), f.length, g === null].join()"
    project.pipeline(typed(fields, [str(2**53 - 1), str(2**53), "1.25", "2024-01-31", "2024-01-31T20:00:00Z", "😀", None]), script(code, {"x": "string"}))
    assert project.rows("s1")[0][-1] == "number,bigint,number,2024-01-30T16:00:00.000Z,4,2,true"


@pytest.mark.parametrize(
    ("kind", "good", "bad"),
    [
        ("bigint", {"big + 1n": 2**53 + 2, "'12'": 12, "true": 1, "undefined": None}, ["big + 1", "2 ** 53 + 2", "2n ** 63n", "1.5", "1234567890123457 / 2", "NaN"]),
        ("decimal(18,2)", {"0.1 + 0.2": 0.3, "12345678901234.56": 12345678901234.56}, ["long", "long * 1", "1 / 3"]),
        ("double", {"big - 1n": 2.0**53, "'1.5'": 1.5}, ["big", "long", "'a'"]),
        ("string", {"String(long)": "0.1234567890123456789", "big": str(2**53 + 1)}, ["'😀'[0]", "new Uint8Array([255])"]),
        ("date", {"new Date(2024, 1, 29)": "2024-02-29"}, ["new Date(2024, 1, 29, 12)", "new Date(NaN)"]),
        ({"type": "date", "mask": "dd/MM/yyyy"}, {"'02/01/2024'": "2024-01-02", "new Date(2024, 0, 3)": "2024-01-03"}, ["'soon'"]),
        ({"type": "double", "mask": "#.##0,00"}, {"'1.234'": 1234, "1.234": 1.234}, ["'a'"]),
    ],
)
def test_a_value_that_would_change_makes_a_bad_row(project, kind, good, bad):
    source = typed({"text": "string", "big": "bigint", "long": "decimal(20,19)"}, *[[text, str(2**53 + 1), "0.1234567890123456789"] for text in [*good, *bad]])
    project.pipeline(source, script("var x = eval(text)", {"x": kind}))
    assert sorted(text for (text,) in errors(project, "text")) == sorted(bad)
    assert {row[0]: row[-1] for row in project.rows("s1")} == good


DAYS = "function at(text) { return str2date(text, text.length > 10 ? 'yyyy-MM-dd HH:mm' : 'yyyy-MM-dd') } function shown(date) { return date2str(date, 'yyyy-MM-dd HH:mm') }"


def test_kettles_text_and_number_functions(project):
    """The answers follow from Kettle's `ScriptValuesAddedFunctions`, and from Java's `DecimalFormat` and `replaceAll`."""
    expected = {
        "[substr('abcdef', 2), substr('abcdef', 2, 3), substr('abc', 1, 9), substr('abc', 0, -1)]": ["cdef", "cde", "bc", ""],
        "substr('abc', -1)": "RangeError",
        "[trim(' a '), ltrim(' a '), rtrim(' a '), upper('a'), lower('A'), initCap('ab cD')]": ["a", "a ", " a", "A", "a", "Ab CD"],
        "[lpad(7, '0', 3), lpad('abcd', '0', 3), lpad('a', 'xy', 4), rpad('a', '.', 3), fillString('x', 2)]": ["007", "abcd", "xyxya", "a..", "xx"],
        r"[replace('a.b', '.', '-'), replace('aba', 'a', 'b', 'b', 'c'), replace('ab', '(a)', '$1$0\\$')]": ["---", "ccc", "aa$b"],
        "[indexOf('abab', 'b'), indexOf('abab', 'b', 2), indexOf('a', 'z'), indexOf(null, 'a')]": [1, 3, -1, -1],
        r"[getDigitsOnly('a1b2'), removeDigits('a1b2'), removeCRLF('a\r\nb')]": ["12", "ab", "ab"],
        "[isRegExp('ab', 'a', 'a.'), isRegExp('ab', 'b'), str2RegExp('a-b', '(.)-(.)'), str2RegExp('a-bc', '(.)-(.)')]": [2, -1, ["a", "b"], None],
        "[isNum('1.5'), isNum('a'), isNum(''), isEmpty(''), isEmpty(null), isEmpty(' '), isDate(new Date()), isDate('a')]": [True, False, True, True, True, False, True, False],
        "[decode('b', 'a', 1, 'b', 2), decode('c', 'a', 1, 0), decode('c', 'a', 1), decode(null, 'a', 1, 0)]": [2, 0, "c", None],
        "[abs(-2), ceil(1.2), floor(1.8), trunc(1.8), trunc(-1.2)]": [2, 2, 1, 1, -2],
        "[num2str(1234.5678), num2str(5, '000'), num2str(0.256, '0.0%'), num2str(0.15, '0.00')]": ["1,234.568", "005", "25.6%", "0.15"],
        "[0.125, 0.375, 1.005, 0.135, -0.125].map((value) => num2str(value, '0.00'))": ["0.12", "0.38", "1.00", "0.14", "-0.12"],
        "[num2str(2.5, '0'), num2str(3.5, '0')]": ["2", "4"],
        "[str2num('1,234.5'), str2num(' 12'), str2num('12.5%', '0.0%')]": [1234.5, 12, 0.125],
        "str2num('1.234', '#,##0.00', 'de')": "RangeError",
        "[trim(null), substr(null, 1), lpad(null, '0', 3), num2str(null), str2date(null), date2str(null)]": [None] * 6,
    }
    assert values(project, expected) == expected


def test_strings_have_javas_methods(project):
    expected = {"['a'.equals('a'), 'a'.equalsIgnoreCase('A'), 'a'.equals(null), 'abc'.contains('b')]": [True, True, False, True]}
    assert values(project, expected) == expected


def test_kettles_date_functions(project):
    (project / "samovar.yaml").write_text("time-zone: America/New_York\n")
    expected = {
        "at('2024-07-01 12:00')": "2024-07-01T16:00:00.000Z",
        "str2date('2024-07-01', 'yyyy-MM-dd', 'en', 'Asia/Shanghai')": "2024-06-30T16:00:00.000Z",
        "date2str(new Date(0), 'dd MMM HH', 'en', 'GMT+08:00')": "01 Jan 08",
        "date2str(new Date(0), 'MMM', 'de')": "RangeError",
        "shown(dateAdd(at('2024-01-31'), 'm', 1))": "2024-02-29 00:00",
        "shown(dateAdd(at('2024-02-29'), 'y', -1))": "2023-02-28 00:00",
        "shown(dateAdd(at('2024-03-09 12:00'), 'd', 1))": "2024-03-10 12:00",
        "shown(dateAdd(at('2024-03-09 12:00'), 'hh', 24))": "2024-03-10 13:00",
        "[dateAdd(at('2024-03-08'), 'wd', 2), getNextWorkingDay(at('2024-03-08'))].map(shown)": ["2024-03-12 00:00", "2024-03-11 00:00"],
        "dateAdd(at('2024-03-08'), 'd', null)": None,
        "['y', 'm', 'w', 'd', 'hh', 'mi', 'ss'].map((unit) => dateDiff(at('2023-12-31 23:00'), at('2024-01-01 01:00'), unit))": [1, 1, 0, 0, 2, 120, 7200],
        "[dateDiff(at('2024-03-10'), at('2024-03-11'), 'd'), dateDiff(at('2024-03-11'), at('2024-03-01'), 'd')]": [1, -10],
        "[dateDiff(at('2024-01-05'), at('2024-01-06'), 'wd'), dateDiff(at('2024-01-09'), at('2024-01-05'), 'wd')]": [0, 2],
        "[2, 3, 4, 5].map((level) => shown(truncDate(at('2024-05-06 07:08'), level)))": ["2024-05-06 07:00", "2024-05-06 00:00", "2024-05-01 00:00", "2024-01-01 00:00"],
        "[year, month, quarter, isWorkingDay].map((part) => part(at('2024-04-06')))": [2024, 3, 2, False],
        "['2021-01-02', '2021-01-03', '2024-12-29'].map((day) => week(at(day)))": [1, 2, 1],
        "['y', 'm', 'w', 'wm'].map((unit) => getDayNumber(at('2024-02-11'), unit))": [42, 11, 1, 2],
    }
    assert values(project, expected, DAYS) == expected


def test_nothing_leads_to_files_or_the_network(project):
    names = "require process fetch XMLHttpRequest WebSocket load readFile java Packages loadFileContent appendToFile execProcess fireToDB".split()
    assert set(values(project, names).values()) == {"ReferenceError"}
    (project / "module.js").write_text("writeToLog('module ran')")
    said = project.samovar("run", project.workflow(script("import('./module.js'); writeToLog('script ran')"))).stderr
    assert "script ran" in said and "module ran" not in said


def test_an_action_sees_result_rows_as_in_rhino(project):
    rows = typed({"name": "string", "n": "bigint", "day": "date"}, ["a", str(2**53 + 1), "2024-01-31"], ["b", None, None])
    code = """
        var rows = previous_result.getRows(), row = rows.get(0);
        parent_job.setVariable("got", [rows.size(), row.getString("NAME", ""), row.getInteger("n", 0), rows.get(1).getInteger("n", -1), row.getDate("day", null).getDate()].join("|"));
        parent_job.setVariable("next", new Number(parent_job.getVariable("first")) + 1);
        rows.size() > 0"""
    load = {"type": "pipeline", "run": project.pipeline(rows, {"type": "result-output"})}
    workflow = project.workflow(load, script(code), {"type": "log", "message": "got ${got}, next ${next}."}, parameters={"first": {"default": "1"}})
    assert f"got 2|a|{2**53 + 1}|-1|31, next 2." in project.samovar("run", workflow).stderr


def test_a_stored_row_list_is_taken_apart_as_in_rhino(project):
    load = {"type": "pipeline", "run": project.pipeline(typed({"name": "string"}, ["a"], ["b"]), {"type": "result-output"})}
    store = script('parent_job.setVariable("all", previous_result.getRows()); true')
    split = script('parent_job.setVariable("last", parent_job.getVariable("all").replace("[", "").replace("]", "").split(", ")[1]); true')
    assert "[[a], [b]] ends in b." in project.samovar("run", project.workflow(load, store, split, {"type": "log", "message": "${all} ends in ${last}."})).stderr


@pytest.mark.parametrize(("code", "hop"), [("if (1 < 2) { true; } else { false; }", "success"), ("if (1 > 2) { true; } else { false; }", "failure"), ("0", "failure"), ("var a = 0", "success")])
def test_an_actions_last_value_chooses_the_hop(project, code, hop):
    logs = [{"type": "log", "message": "took success"}, {"type": "log", "after": "a0.failure", "message": "took failure"}]
    said = project.samovar("run", project.workflow(script(code), *logs)).stderr
    assert said.count("took ") == 1 and f"took {hop}" in said


def test_variables_of_a_step_reach_the_workflow(project):
    step = script("sum += n", start="var sum = Number(getVariable('first', '0'))", end="setVariable('sum', sum, 'r')")
    load = {"type": "pipeline", "run": project.pipeline(THREE, step, {"type": "csv-output", "path": "out.csv"})}
    workflow = project.workflow(script("parent_job.setVariable('first', 10)"), load, {"type": "log", "message": "sum is ${sum}."})
    assert "sum is 16." in project.samovar("run", workflow).stderr


@pytest.mark.parametrize("kind", ["pipeline", "workflow"])
@pytest.mark.parametrize(
    ("code", "seconds", "words"),
    [
        ("for (;;) try { while (true); } catch (error) {}", 0.2, "did not end"),
        ("[1].forEach(function () { while (true); })", 0.2, "did not end"),
        ("\nfunction f() { f() } f()", 600, "line 2"),
        ("function f() { [1].map(f) } f()", 600, "recursive"),
    ],
)
def test_what_never_ends_is_an_error(project, kind, code, seconds, words):
    step = script(code, time_limit_seconds=seconds)
    assert words in project.samovar("run", project.pipeline(THREE, step) if kind == "pipeline" else project.workflow(step), status=1).stderr


@pytest.mark.parametrize("kind", ["pipeline", "workflow"])
def test_sigterm_stops_a_script(project, kind):
    step = script("writeToLog('looping'); for (;;) for (var i = 0; i < 9; i++) 'a'.repeat(999)", time_limit_seconds=600)
    document = project.pipeline(THREE, step, {"type": "csv-output", "path": "out.csv"}) if kind == "pipeline" else project.workflow(step)
    with project.start("run", document, "--report", "report.json", stderr=subprocess.PIPE) as process:
        assert any("looping" in line for line in process.stderr)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 1
    assert json.loads((project / "report.json").read_text())["status"] == "cancelled"
    assert not (project / "out.csv").exists()
