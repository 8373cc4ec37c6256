"""Workbooks against openpyxl, XML against Python's parser, and requests against a server on loopback."""

import json
import random
from datetime import date, datetime, time
from xml.etree import ElementTree

import openpyxl
import pytest
from conftest import typed
from lxml import etree
from web import serving


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def excel(**settings):
    return {"type": "excel-input", "path": "in.xlsx", **settings}


@pytest.fixture
def web():
    with serving() as served:
        yield served


def test_a_sheet_is_found_below_its_title_and_typed_by_its_cells(project):
    table = [
        [None, "Sales"],
        [],
        [None, "n", " price ", "code", "day", "at", "ok", "clock", "n", None],
        [None, 1, 1.5, "007", date(2024, 1, 31), datetime(2024, 1, 31, 8, 30), True, time(9, 5), "a", "x"],
        [None, " "],
        [None, 2, 3, 12, None, date(2024, 2, 1), False],
    ]
    workbook(project / "in.xlsx", blank=[], data=table, notes=[["x"]])
    project.pipeline(excel(row_field="row", sheet_field="sheet"))
    done = project.samovar("preview", "p.pipeline.yaml", "--step", "s0", "--format", "jsonl")
    first = {"n": 1, "price": 1.5, "code": "007", "day": "2024-01-31", "at": "2024-01-31T08:30:00", "ok": True, "clock": "09:05:00"}
    assert json.loads(done.stdout.splitlines()[0]) == {**first, "n_2": "a", "column10": "x", "sheet": "data", "row": 4}
    assert project.rows("s0")[1:] == [(2, 3.0, "12", None, "2024-02-01T00:00:00", False, None, None, None, "data", 6)]
    assert all(warning in done.stderr for warning in ["2 row(s) above the header", "is read, and not notes", 'field code, value "007"'])


def test_later_cells_widen_a_guess_or_are_bad_rows(project):
    workbook(project / "in.xlsx", s=[["n", "day"], *[[n, date(2024, 1, 1)] for n in range(1100)], [0.5, datetime(2024, 1, 1, 6)], ["n/a", None]])
    project.pipeline(excel(), {"type": "select", "from": "s0.errors", "fields": ["n", "error_file", "error_line"]})
    assert project.rows("s0")[-1] == (0.5, "2024-01-01T06:00:00")
    assert project.rows("s1") == [("n/a", "in.xlsx (s)", 1103)]


def test_sheets_are_lined_up_by_their_headers_and_masks_apply_to_text(project):
    workbook(project / "in.xlsx", a=[["day", "sum"], ["31.01.2024", "1.234,5"], [date(2024, 2, 1), 0.1 + 0.2]], b=[["SUM", "day"], [7, None]])
    types = {"day": {"type": "date", "mask": "dd.MM.yyyy"}, "sum": {"type": "decimal(9,2)", "mask": "#.##0,00"}}
    project.pipeline(excel(sheets=["*"], types=types))
    assert project.rows("s0") == [("2024-01-31", 1234.5), ("2024-02-01", 0.3), (None, 7)]
    project.pipeline(excel(sheets=["c"]))
    assert "The sheets are: a, b" in project.samovar("check", "p.pipeline.yaml", status=2).stderr


def test_a_late_value_outside_the_header_is_not_lost(project):
    workbook(project / "in.xlsx", s=[["n"], *[[1]] * 1000, [1, "note"]])
    project.pipeline(excel())
    assert "Column 2 has a value here" in project.run(status=1)["said"]


def test_a_workbook_keeps_every_value_and_has_no_formula(project):
    fields = {"text": "string", "n": "bigint", "money": "decimal(30,2)", "x": "double", "at": "timestamp", "day": "date", "ok": "boolean"}
    plain = ["=1+1", 123456789012345, "12.50", "0.1", "2024-01-31 08:30:00.250", "2024-01-31", True]
    odd = ["@x", "1234567890123456789", "12345678901234567.89", "NaN", "2024-01-31 08:30:00.000001", "1899-01-01", None]
    output = {"type": "excel-output", "path": "out.xlsx", "sheet": "数据", "formats": {"x": "0.0%"}, "stamp": "'_'yyyy"}
    project.pipeline(typed(fields, plain, odd, ["x" * 32768, *[None] * 6]), output, error_limit={"rows": 1})
    assert project.run()["balance"]["s1"] == [3, 2, 0, 1]
    [file] = project.folder.glob("out_2???.xlsx")
    sheet = openpyxl.load_workbook(file)["数据"]
    first = ("=1+1", 123456789012345, 12.5, 0.1, datetime(2024, 1, 31, 8, 30, 0, 250000), datetime(2024, 1, 31), True)
    assert list(sheet.values) == [tuple(fields), first, tuple(odd)]
    assert (sheet["A2"].data_type, sheet["D2"].number_format) == ("s", "0.0%")


def test_more_rows_than_a_sheet_holds_are_an_error(project):
    rows = [{"type": "generate-rows", "count": 1 << 20, "field": "n"}, {"type": "formula", "fields": {"n": "cast(null as int)"}}]
    project.pipeline(*rows, {"type": "excel-output", "path": "out.xlsx"})
    assert "1048576 rows" in project.run(status=1)["said"]
    assert not (project / "out.xlsx").exists()


def test_xml_is_read_back_by_another_parser_and_by_ours(project):
    texts = ["<a>&amp;]]>", " two\r\nlines\t", "中文 😀 \"'"]
    output = {"type": "xml-output", "path": "out.xml", "encoding": "iso-8859-1", "values": {"@a": "s", "s": "s"}}
    project.pipeline(typed({"s": "string"}, *[[text] for text in texts * 1000]), output)
    project.run()
    wanted = [(text, text) for text in texts * 1000]
    assert [(row.get("a"), row.findtext("s")) for row in ElementTree.parse(project / "out.xml").getroot()] == wanted
    project.pipeline({"type": "xml-input", "path": "out.xml", "rows": "/rows/row", "fields": {"a": "@a", "s": "s"}})
    assert project.rows("s0") == wanted


@pytest.mark.parametrize("form", ["{}", "({})[1]"], ids=["plain", "tree"])
def test_paths_in_random_xml_find_what_lxml_finds(project, form):
    chance = random.Random(3)

    def element(name, depth):
        inside = (chance.choice(["t", "&lt;", element(chance.choice("ab"), depth - 1)]) for _ in range(chance.randrange(5) if depth else 0))
        return f"<{name}" + chance.choice(["", f" id='{chance.randrange(99)}'"]) + f">{''.join(inside)}</{name}>"

    text = f"<r id='r'>{''.join(element(chance.choice('ab'), 4) for _ in range(200))}</r>"
    (project / "in.xml").write_text(text)
    paths = ["a", "b", "a/b", "a/a", "@id", "b/@id", "a/b/@id", "../@id", "../../@id", "../../../@id"]
    project.pipeline({"type": "xml-input", "path": "in.xml", "rows": "/r/a/b", "fields": {f"f{n}": form.format(path) for n, path in enumerate(paths)}})
    wanted = [tuple(row.xpath(f"string({path})") if row.xpath(path) else None for path in paths) for row in etree.fromstring(text).xpath("/r/a/b")]
    assert len(wanted) > 20 and project.rows("s0") == wanted


@pytest.mark.parametrize(
    "text, said",
    [
        ("<a>\n<b></a>", "line 2, column 4"),
        ("<a><b>", "ends before its elements"),
        ("<a/><a/>", "second root"),
        ("<a>AT&T</a>", "line 1, column 6"),
        ("<a k='1' k='2'/>", "duplicated attribute"),
        ("<a>" * 300, "more than 256 deep"),
    ],
)
def test_malformed_xml_says_where_and_why(project, text, said):
    (project / "in.xml").write_text(text)
    project.pipeline({"type": "xml-input", "path": "in.xml", "rows": "//a", "fields": {"a": "."}})
    assert said in project.run(status=1)["said"]


def test_a_request_carries_values_as_text_and_its_answer_is_added(project, web, monkeypatch):
    url, seen = web
    monkeypatch.setenv("WEB_SECRET", "p")
    added = {"answer_field": "answer", "status_field": "status", "headers_field": "headers", "time_field": "ms"}
    request = {"type": "http-request", "url": url + "/${part}", "query": {"q": "q"}, "headers": {"X-N": "n"}, "user": "u", "secret_env": "WEB_SECRET"}
    project.pipeline(typed({"q": "string", "n": "int"}, ["a&b=中 #", 1], [None, None]), {**request, **added}, parameters={"part": {"default": "x/y"}})
    first, second = project.rows("s1")
    assert (json.loads(first[2]), first[3], json.loads(first[5])["content-type"]) == ({"echo": {"q": "a&b=中 #"}}, 200, "application/json")
    assert json.loads(second[2]) == {"echo": ""} and first[4] >= 0
    assert [(one["path"], one["headers"]["X-N"], one["headers"]["Authorization"]) for one in seen] == [("/x%2Fy", n, "Basic dTpw") for n in ["1", None]]


def test_answers_that_cannot_be_used_are_bad_rows(project, web):
    url, _ = web
    addresses = [[url + path] for path in ["/status/500", "/large", "/silent", "/gbk"]] + [["in.txt"]]
    request = {"type": "http-request", "url_field": "url", "answer_field": "answer", "timeout": 1, "max_megabytes": 1}
    project.pipeline(typed({"url": "string"}, *addresses), request, {"type": "select", "from": "s1.errors", "fields": ["error_code"]})
    assert project.rows("s1") == [(url + "/gbk", "中文")]
    assert project.rows("s2") == [("BAD_STATUS",), ("NO_ANSWER",), ("NO_ANSWER",), ("BAD_SETTING",)]


def test_no_request_follows_the_one_that_fails_the_run(project, web):
    url, seen = web
    project.pipeline(typed({"n": "int"}, [1], [2], [3]), {"type": "http-request", "url": url + "/status/503?key=hidden"})
    said = project.run(status=1)["said"]
    assert "503" in said and len(seen) == 1 and "?key" not in said


def test_a_check_and_a_preview_post_nothing(project, web):
    url, seen = web
    project.pipeline(typed({"n": "int"}, [1]), {"type": "http-request", "url": url, "body": "n"})
    project.samovar("check", "p.pipeline.yaml")
    assert "only a run sends them" in project.samovar("preview", "p.pipeline.yaml", "--step", "s1", status=1).stderr
    assert seen == []


def test_a_run_posts_bodies_and_forms_and_a_rehearsal_does_not(project, web):
    url, seen = web
    put = {"type": "http-request", "url": url, "method_field": "method", "body": "text", "status_field": "status"}
    project.pipeline(typed({"method": "string", "text": "string"}, ["put", "a=中"]), put, {"type": "http-request", "url": url, "form": {"t": "text", "s": "status"}})
    project.run("--dry-run", status=1)
    assert seen == []
    project.run()
    assert [(one["method"], one["body"]) for one in seen] == [("PUT", "a=中"), ("POST", "t=a%3D%E4%B8%AD&s=200")]


def test_a_request_over_tls_trusts_the_systems_authorities_only(project, monkeypatch):
    with serving(project / "a.pem") as (url, seen):
        project.pipeline(typed({"n": "int"}, [1]), {"type": "http-request", "url": url})
        assert "certificate" in project.run(status=1)["said"] and not seen
        monkeypatch.setenv("SSL_CERT_FILE", str(project / "a.pem"))
        assert project.run()["balance"]["s1"][1] == len(seen) == 1
