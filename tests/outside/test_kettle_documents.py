"""Kettle's steps for workbooks, JSON, YAML, XML and the web give the rows and the files that its rules call for."""

import json
from datetime import date, datetime
from xml.etree import ElementTree

import openpyxl
import pytest
from ktr import fields, grid, rows, transformation
from test_documents import web, workbook  # noqa: F401

PEOPLE = grid({"name": "String", "n": "Integer", "born": "Date yyyy-MM-dd"}, ["a<", 1200, "2024-01-31"], ["", None, None], ["c", 3, None])


def given(project, *steps):
    transformation(project, *steps)
    return rows(project)


def listed(key, **paths):
    """A path may be a pair of it and the field's other settings."""
    pairs = {name: (path, {}) if isinstance(path, str) else path for name, path in paths.items()}
    return fields(*[{"name": name, key: path, "type": "String", **more} for name, (path, more) in pairs.items()])


def test_json_from_a_field_is_lined_up_typed_and_repeated(project):
    document = json.dumps({"a": [{"k": " x ", "d": "31.01.2024", "n": 1}, {"n": None}, {"n": 2}]})
    paths = listed("path", k=("$.a.[*].k", {"trim_type": "both", "repeat": True}), d=("$.a[*].d", {"type": "Date", "format": "dd.MM.yyyy"}), n=("$.a[*].n", {"type": "Integer"}))
    step = {"type": "JsonInput", "IsInFields": True, "valueField": "doc", "removeSourceField": True, "rownum": True, "rownum_field": "i", "fields": paths}
    assert given(project, grid({"id": "Integer", "doc": "String"}, [9, document]), step) == [(9, "x", "2024-01-31T00:00:00", 1, 1), (9, "x", None, 2, 2)]


def test_the_old_json_reader_searches_after_a_dot_and_a_bracket(project):
    (project / "in").mkdir()
    for name, text in {"a.js": '[{"ID": 1}, {"ID": 2}]', "b.js": '[{"ID": 3}]', "c.txt": "?"}.items():
        (project / "in" / name).write_text(text)
    step = {"type": "JsonInput", "file": {"name": "in", "filemask": r".*\.js"}, "shortFileFieldName": "file", "limit": 0, "fields": listed("path", id="$.['ID']")}
    assert given(project, step, {"type": "Dummy"}) == [("1", "a.js"), ("2", "a.js"), ("3", "b.js")]


@pytest.mark.parametrize("may_be_missing", [True, False])
def test_a_missing_file_is_no_rows_only_if_the_step_says_so(project, may_be_missing):
    step = {"type": "getXMLData", "file": {"name": "gone.xml"}, "doNotFailIfNoFile": may_be_missing, "loopxpath": "/a", "fields": listed("xpath", a=".")}
    transformation(project, step, {"type": "Dummy"})
    assert project.samovar("preview", "t.ktr", "--step", "out", "--format", "jsonl", status=0 if may_be_missing else 2).stdout == ""


def test_json_output_gives_blocks_and_a_file(project):
    step = {"type": "JsonOutput", "jsonBloc": "data", "outputValue": "json", "fields": fields({"name": "name", "element": "a.b"}, {"name": "born", "element": "born"})}
    objects = [{"a.b": "a<", "born": "2024-01-31"}, {"a.b": None, "born": None}, {"a.b": "c", "born": None}]
    blocks = given(project, PEOPLE, {**step, "operation_type": "outputvalue", "nrRowsInBloc": 2})
    assert [json.loads(row[3]) for row in blocks] == [{"data": objects[:2]}, {"data": objects[2:]}]
    transformation(project, PEOPLE, {**step, "operation_type": "both", "nrRowsInBloc": 0, "file": {"name": "out", "extention": "js"}})
    project.samovar("run", "t.ktr")
    assert json.loads((project / "out.js").read_text()) == json.loads(rows(project)[0][3]) == {"data": objects}


def test_a_yaml_map_passes_from_one_step_to_the_next(project):
    (project / "in.yml").write_text("day: 2024-01-31\nhome: {city: \"Ge\\nnt\", zip: 9000}\n")
    outer = {"type": "YamlInput", "file": {"name": "in.yml"}, "fields": listed("path", day=("day", {"type": "Date"}), home="home")}
    inner = {"type": "YamlInput", "IsInFields": True, "YamlField": "home", "fields": listed("path", zip=("zip", {"type": "Integer"}))}
    assert given(project, outer, inner) == [("2024-01-31T00:00:00", "{city:  Ge\nnt,zip:  9000}", 9000)]


def test_xml_paths_take_attributes_tokens_and_whole_nodes(project):
    (project / "in.xml").write_text("<r><u id='1'><n>1,5</n></u><u id='2'/><i of='2'>two</i></r>")
    paths = listed("xpath", id=("id", {"element_type": "attribut"}), n=("n", {"type": "Number", "format": "#.#", "decimal": ",", "group": "."}), i="../i[@of=@_id-]", node=("n", {"result_type": "singlenode"}))
    step = {"type": "getXMLData", "IsInFields": True, "IsAFile": True, "XmlField": "f", "usetoken": True, "loopxpath": "r/u", "fields": paths}
    assert given(project, grid({"f": "String"}, ["in.xml"]), step) == [("in.xml", "1", 1.5, None, "<n>1,5</n>"), ("in.xml", "2", None, "two", None)]


def test_an_xml_stream_is_numbered_skipped_and_limited(project):
    (project / "in.xml").write_text("<a k='v'> t </a>")
    wanted = {"includeRowNumberField": True, "rowNumberField": "i", "includeDataTypeNumericField": True, "dataTypeNumericField": "t"}
    step = {"type": "XMLInputStream", "filename": "in.xml", "enableTrim": True, "nrRowsToSkip": 1, "rowLimit": 4, **wanted}
    assert given(project, {**step, "includeXmlDataValueField": True, "xmlDataValueField": "v"}, {"type": "Dummy"}) == [(2, 1, None), (3, 10, "v"), (4, 4, "t")]


def test_xml_is_written_with_kettles_masks(project):
    added = fields({"name": "name"}, {"name": "n", "attribute": True}, {"name": "born", "element": "b", "attribute": True, "attributeParentName": "name", "nullif": "?"})
    texts = given(project, PEOPLE, {"type": "AddXML", "valueName": "xml", "xml_repeat_element": "p", "file": {"omitXMLheader": True}, "fields": added})
    assert [row[3] for row in texts[:2]] == ['<p n="1,200"><name b="2024-01-31">a&lt;</name></p>', '<p n=""><name b="?"/></p>']
    written = fields({"name": "n", "content_type": "Attribute"}, {"name": "born", "element": "day", "format": "dd.MM.yyyy"})
    transformation(project, PEOPLE, {"type": "XMLOutput", "xml_main_element": "Rows", "xml_repeat_element": "Row", "file": {"name": "out", "extention": "xml"}, "fields": written})
    project.samovar("run", "t.ktr")
    assert [(row.get("n"), row.findtext("day")) for row in ElementTree.parse(project / "out.xml").getroot()] == [("1200", "31.01.2024"), (None, ""), ("3", "")]


def test_cells_are_read_by_position_as_kettle_converts_them(project):
    table = [["title"], [None, "a", "b", "c", "d"], [None, 1, 20240131, True, " x "], [None, "007", date(2024, 2, 1), "N", date(2024, 2, 1)], [], [None, "after"]]
    workbook(project / "in.xlsx", s=table)
    kinds = fields({"name": "text", "type": "String"}, {"name": "day", "type": "Date", "format": "yyyyMMdd"}, {"name": "ok", "type": "Boolean"}, {"name": "t", "type": "String", "trim_type": "both"})
    step = {"type": "ExcelInput", "header": True, "noempty": True, "stoponempty": True, "sheetrownumfield": "row", "filefield": "file", "file": {"name": "in.xlsx"}, "fields": kinds}
    file = str(project / "in.xlsx")
    assert given(project, {**step, "sheets": {"sheet": {"name": "s", "startrow": 1, "startcol": 1}}}, {"type": "Dummy"}) == [
        ("1.0", "2024-01-31T00:00:00", True, "x", file, 3),
        ("007", "2024-02-01T00:00:00", False, "2024/02/01 00:00:00.000", file, 4),
    ]


def test_an_xls_is_written_as_xlsx_and_the_import_says_so(project):
    columns = fields({"name": "born", "title": "Born", "format": "m/d/yy"}, {"name": "n"})
    transformation(project, PEOPLE, {"type": "TypeExitExcelWriterStep", "header": True, "file": {"name": "out", "extention": "xls", "sheetname": "s"}, "fields": columns})
    project.samovar("run", "t.ktr")
    assert list(openpyxl.load_workbook(project / "out.xlsx")["s"].values) == [("Born", "n"), (datetime(2024, 1, 31), 1200), (None, None), (None, 3)]
    assert "xlsx" in project.samovar("import", "t.ktr", "--to", "imported", "--json").stdout


def test_a_lookup_goes_on_after_any_status_and_keeps_its_password_out(project, web, monkeypatch):  # noqa: F811
    url, seen = web
    monkeypatch.setenv("OUT_PASSWORD", "p")
    lookup = {"arg": {"name": "name", "parameter": "q"}, "header": {"name": "n", "parameter": "X-N"}}
    step = {"type": "HTTP", "url": "${base}/${path}", "httpLogin": "u", "httpPassword": "swordfish", "lookup": lookup, "result": {"name": "answer", "code": "code"}}
    transformation(project, PEOPLE, step)
    assert rows(project, "out", "-p", f"base={url}", "-p", "path=status/404")[0][3:] == ('{"echo": {"q": "a<"}}', 404)
    assert (seen[0]["headers"]["X-N"], seen[0]["headers"]["Authorization"]) == ("1200", "Basic dTpw")
    project.samovar("import", "t.ktr", "--to", "imported")
    assert not any("swordfish" in file.read_text() for file in (project / "imported").glob("*.yaml"))


@pytest.mark.parametrize(
    "step",
    [
        {"type": "ExcelOutput", "append": True, "file": {"name": "out", "extention": "xls"}},
        {"type": "TypeExitExcelWriterStep", "file": {"name": "out", "extention": "xlsx"}, "fields": fields({"name": "name", "formula": True})},
        {"type": "JsonOutput", "operation_type": "writetofile", "nrRowsInBloc": 5, "file": {"name": "out"}, "fields": fields({"name": "n"})},
        {"type": "JsonInput", "IsInFields": True, "valueField": "name", "fields": listed("path", a="$.a.length()")},
    ],
)
def test_what_would_differ_is_a_placeholder(project, step):
    transformation(project, PEOPLE, step)
    assert "no counterpart" in project.samovar("run", "t.ktr", status=2).stderr


def test_rest_posts_a_block_and_its_answer_goes_on(project, web):  # noqa: F811
    url, seen = web
    block = {"type": "JsonOutput", "operation_type": "outputvalue", "outputValue": "json", "jsonBloc": "data", "fields": fields({"name": "n", "element": "n"})}
    rest = {"type": "Rest", "applicationType": "JSON", "method": "POST", "url": url + "/status/500", "bodyField": "json", "result": {"code": "code"}}
    post = {"type": "HTTPPOST", "url": url, "lookup": {"arg": [{"name": "code", "parameter": "c"}, {"name": "code", "parameter": "X-Code", "header": True}]}}
    project.samovar("run", transformation(project, PEOPLE, block, rest, post))
    assert (json.loads(seen[0]["body"]), seen[0]["headers"]["Content-Type"]) == ({"data": [{"n": 1200}, {"n": None}, {"n": 3}]}, "application/json")
    assert (seen[1]["method"], seen[1]["body"], seen[1]["headers"]["X-Code"]) == ("POST", "c=500", "500")
