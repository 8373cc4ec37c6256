"""Kettle's transformations give the rows that its rules call for."""

import itertools
import json
import random

import pytest
import servers
from conftest import on_servers
from ktr import fields, grid, rows, transformation

DUMMY = {"type": "Dummy"}
PEOPLE = grid({"name": "String", "n": "Integer"}, ["b", 2], ["", 5], ["B", None], ["a", -7])


def given(project, *steps, **more):
    transformation(project, *steps, **more)
    return rows(project)


def condition(left, function, text=None, kind="String", **more):
    value = {} if text is None else {"value": {"name": "constant", "type": kind, "text": text, "isnull": False}}
    return {"negated": False, "leftvalue": left, "function": function, **value, **more}


@pytest.mark.parametrize(
    "test, kept",
    [
        (condition("name", "IS NULL"), [5]),
        (condition("name", "<>", "b"), [5, None, -7]),
        (condition("n", "<", 3, "Integer"), [2, -7]),
        (condition("n", ">", 3, "Integer", negated=True), [2, None, -7]),
        (condition("name", "IN LIST", "a;B"), [None, -7]),
        (condition("name", "REGEXP", "a|b"), [2, -7]),
        ({"conditions": {"condition": [condition("name", "=", "b"), condition("name", "=", "a", operator="OR"), condition("n", "<", 0, "Integer", operator="AND")]}}, [-7]),
    ],
)
def test_a_filter_sends_each_row_to_one_of_its_targets(project, test, kept):
    step = {"name": "过滤 (1)", "type": "FilterRows", "send_true_to": "yes", "send_false_to": "no", "compare": {"condition": test}}
    transformation(project, PEOPLE, step, {"name": "no", **DUMMY}, {"name": "yes", **DUMMY}, hops=[("in", "过滤 (1)"), ("过滤 (1)", "no"), ("过滤 (1)", "yes")])
    assert [[n for _, n in rows(project, name)] for name in ["yes", "no"]] == [kept, [n for n in [2, 5, None, -7] if n not in kept]]


@pytest.mark.parametrize("deals, parts", [(True, [[2, None], [5, -7]]), (False, [[2, 5, None, -7]] * 2)])
def test_rows_are_dealt_or_copied(project, deals, parts):
    transformation(project, {**PEOPLE, "distribute": deals}, {"name": "a", **DUMMY}, {"name": "b", **DUMMY}, hops=[("in", "a"), ("in", "b")])
    assert [[n for _, n in rows(project, name)] for name in "ab"] == parts


def test_generated_rows_have_only_the_fields_that_are_added(project):
    assert given(project, {"type": "RowGenerator", "limit": 2}, DUMMY, {"type": "Sequence", "valuename": "n"}) == [(1,), (2,)]


def test_a_variable_replaces_text_as_it_is(project):
    transformation(project, PEOPLE, {"type": "ReplaceString", "fields": fields({"in_stream_name": "name", "replace_string": "a", "replace_by_string": "${by}"})})
    assert rows(project, "out", "-p", "by=c:\\$1")[-1] == ("c:\\$1", -7)


def test_a_step_with_no_hop_counts_and_one_with_disabled_hops_does_not(project):
    transformation(project, PEOPLE, DUMMY, {"name": "alone", "type": "ExecSQL"}, hops=[("in", "step 1")])
    assert "step alone: `connection`" in project.samovar("run", "t.ktr", status=2).stderr
    file = project / transformation(project, PEOPLE, DUMMY, {"type": "ExecSQL"})
    file.write_text(file.read_text().replace("<to>out</to><enabled>Y", "<to>out</to><enabled>N"))
    assert len(rows(project, "step 1")) == 4


def test_a_dummy_with_no_input_gives_no_row(project):
    assert given(project, DUMMY) == given(project, {**DUMMY, "name": "in"}, DUMMY) == []


def test_copies_that_share_their_rows_are_one_step(project):
    (project / "in.csv").write_text("<a>1</a>\n<a>2</a>\n")
    source = {"type": "CsvInput", "filename": "in.csv", "separator": ";", "copies": 2, "parallel": True, "fields": fields({"name": "text", "type": "String"})}
    reader = {"type": "getXMLData", "copies": 3, "IsInFields": True, "XmlField": "text", "loopxpath": "/a", "limit": 0, "fields": fields({"name": "n", "xpath": ".", "type": "Integer"})}
    assert [n for _, n in given(project, source, reader)] == [1, 2]
    for steps in [({**source, "parallel": False}, reader), (source, {**reader, "rownum": True, "rownum_field": "row"})]:
        assert "`copies`" in project.samovar("run", transformation(project, *steps), status=2).stderr


def test_inputs_may_differ_only_at_their_ends(project):
    hops = [("in", "out"), ("other", "out")]
    assert given(project, PEOPLE, grid({"name": "String"}, ["z"], name="other"), DUMMY, hops=hops) == [("b",), (None,), ("B",), ("a",), ("z",)]
    transformation(project, PEOPLE, grid({"n": "Integer"}, [1], name="other"), DUMMY, hops=hops)
    assert "different fields" in project.samovar("run", "t.ktr", status=2).stderr


def test_a_tables_rows_may_come_together_with_further_fields(project):
    source = {"name": "in", "type": "TableInput", "connection": "db", "sql": "select 7 as n"}
    wider = {"name": "wider", "type": "Constant", "fields": fields({"name": "more", "type": "String", "nullif": "x"})}
    hops, connection = [("in", "wider"), ("wider", "out"), ("in", "out")], {"name": "db", "type": "SQLITE", "database": ":memory:"}
    assert given(project, {**source, "distribute": False}, wider, DUMMY, hops=hops, connection=connection) == [(7,), (7,)]
    assert "`more`" in project.samovar("check", "t.ktr").stderr


def test_characters_by_their_codes_and_a_reference_that_is_not_closed(project):
    replace = {"type": "ReplaceString", "fields": fields({"in_stream_name": "s", "replace_string": "$[09]", "replace_by_string": "$[0D,0A]"})}
    variable = {"type": "GetVariable", "fields": fields({"name": "v", "variable": "${day)"})}
    assert given(project, grid({"s": "String"}, ["a\tb"]), replace, variable) == [("a\r\nb", "${day)")]


@pytest.mark.parametrize("declared, encoding", [("GBK", "gbk"), ("gb2312", "gbk"), ("UTF-8", "utf-8-sig"), ("UTF-16", "utf-16")])
def test_a_file_is_read_in_the_encoding_that_it_declares(project, declared, encoding):
    file = project / transformation(project, grid({"名": "String"}, ["张三"]), DUMMY)
    text = file.read_text()
    file.write_bytes(f'<?xml version="1.0" encoding="{declared}"?>{text}'.encode(encoding))
    assert rows(project) == [("张三",)]
    file.write_bytes(text.encode("gbk"))
    assert "encoding" in project.samovar("run", "t.ktr", status=2).stderr


def test_an_empty_password_is_no_option(project):
    step = {"type": "ExcelInput", "file": {"name": "in.xlsx"}, "password": "Encrypted ", "fields": fields({"name": "a", "type": "String"})}
    assert json.loads(project.samovar("import", transformation(project, step, DUMMY), "--to", ".", "--json").stdout)["files"][0]["unsupported"] == []


def test_a_switch(project):
    step = {"name": "s", "type": "SwitchCase", "fieldname": "name", "case_value_type": "String", "default_target_step": "b", "cases": {"case": [{"value": value, "target_step": "a"} for value in ["b", ""]]}}
    transformation(project, PEOPLE, step, {"name": "a", **DUMMY}, {"name": "b", **DUMMY}, hops=[("in", "s"), ("s", "a"), ("s", "b")])
    assert [[n for _, n in rows(project, name)] for name in "ab"] == [[2, 5], [None, -7]]


def calculation(name, function, a, b="", kind="None", **more):
    return {"field_name": name, "calc_type": function, "field_a": a, "field_b": b, "value_type": kind, **more}


@pytest.mark.parametrize(
    "step, last",
    [
        ({"type": "SortRows", "fields": fields({"name": "name", "ascending": True, "case_sensitive": False})}, [5, -7, 2, None]),
        ({"type": "Sequence", "valuename": "n", "start_at": 10, "increment_by": 5, "max_value": 20}, [10, 15, 20, 10]),
        ({"type": "Calculator", "calculation": [calculation("two", "CONSTANT", "2", kind="Integer", remove=True), calculation("x", "DIVIDE", "n", "two", "Number")]}, [1, 2, None, -3]),
        ({"type": "Calculator", "calculation": calculation("x", "ADD", "name", "n")}, ["b2", None, None, "a-7"]),
        ({"type": "IfNull", "selectFields": True, "fields": fields({"name": "n", "value": 0})}, [2, 5, 0, -7]),
        ({"type": "NullIf", "fields": fields({"name": "n", "value": 5})}, [2, None, None, -7]),
        ({"type": "SetValueConstant", "fields": fields({"name": "n", "value": 1})}, [1] * 4),
        ({"type": "Constant", "fields": fields({"name": "x", "type": "String", "nullif": "${it's}"})}, ["${it's}"] * 4),
        ({"type": "ValueMapper", "field_to_use": "name", "target_field": "x", "non_match_default": "?", "fields": fields({"source_value": "b", "target_value": "1"}, {"source_value": "", "target_value": "0"})}, ["1", "0", "?", "?"]),
        ({"type": "NumberRange", "inputField": "n", "outputField": "x", "fallBackValue": "?", "rules": {"rule": {"lower_bound": "2.0", "upper_bound": "5.0", "value": "in"}}}, ["in", "?", "?", "?"]),
        ({"type": "ReplaceString", "fields": fields({"in_stream_name": "name", "out_stream_name": "x", "use_regex": "yes", "replace_string": "(b)\\d?", "replace_by_string": "$1$1"})}, ["bb", None, "BB", "a"]),
        ({"type": "StringCut", "fields": fields({"in_stream_name": "name", "out_stream_name": "x", "cut_from": 0, "cut_to": 3})}, ["b", None, "B", "a"]),
        ({"type": "StringOperations", "fields": fields({"in_stream_name": "name", "out_stream_name": "x", "trim_type": "left", "lower_upper": "upper", "padding_type": "left", "pad_char": "0", "pad_len": 2})}, ["0B", None, "0B", "0A"]),
        ({"type": "UniqueRowsByHashSet", "fields": fields({"name": "name"})}, [2, 5, None, -7]),
        ({"type": "ScriptValueMod", "jsScripts": {"jsScript": {"jsScript_type": 0, "jsScript_script": "var x = n * 2"}}, "fields": fields({"name": "x", "rename": "y", "type": "Integer"})}, [4, 10, 0, -14]),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)
def test_the_last_field(project, step, last):
    assert [row[-1] for row in given(project, PEOPLE, step)] == last


@pytest.mark.parametrize(
    "mask, marks, texts",
    [
        ("", {}, ["0.125", "-1234567.5", "2.675"]),
        ("#", {}, ["0", "-1234568", "3"]),
        ("#.00", {}, [".12", "-1234567.50", "2.67"]),
        ("#.##", {}, ["0.12", "-1234567.5", "2.67"]),
        ("000.0", {}, ["000.1", "-1234567.5", "002.7"]),
        ("#,##0.00", {"decimal_symbol": ",", "grouping_symbol": "."}, ["0,12", "-1.234.567,50", "2,67"]),
    ],
)
def test_numbers_are_written_as_java_writes_them(project, mask, marks, texts):
    select = {"type": "SelectValues", "fields": {"meta": {"name": "x", "type": "String", "conversion_mask": mask, **marks}}}
    assert given(project, grid({"x": "Number"}, [0.125], [-1234567.5], [2.675]), select) == [(text,) for text in texts]


def test_a_number_without_a_mask_has_one_to_ten_places(project):
    select = {"type": "SelectValues", "fields": {"meta": {"name": "x", "type": "String"}}}
    texts = {3: "3.0", 0.1 + 0.2: "0.3", 2 / 3: "0.6666666667", 123456789.123: "123456789.123", 1e-5: "0.00001", None: None}
    assert given(project, grid({"x": "Number"}, *([number] for number in texts)), select) == [(text,) for text in texts.values()]


def test_fields_are_chosen_twice_split_and_turned_into_rows(project):
    select = {"type": "SelectValues", "fields": {"field": [{"name": "PAIR"}, {"name": "day", "rename": "d"}, {"name": "day"}], "remove": {"name": "day"}, "meta": {"name": "d", "type": "String"}}}
    split = {"type": "FieldSplitter", "splitfield": "pair", "delimiter": "|", "fields": fields(*({"name": name, "type": "Integer", "trimtype": "both"} for name in "ab"))}
    turn = {"type": "Normaliser", "typefield": "of", "fields": fields(*({"name": name, "value": name.upper(), "norm": "v"} for name in "ab"))}
    source = grid({"day": "Date dd.MM.yyyy", "pair": "String"}, ["29.02.2024", "1| 2"], [None, "3"])
    assert given(project, source, select, split, turn) == [("29.02.2024", "A", 1), ("29.02.2024", "B", 2), (None, "A", 3), (None, "B", None)]


def test_groups_are_runs_of_neighbours_in_any_input(project):
    chance = random.Random(3)
    data = [(chance.choice(["a", "a", "b", None]), chance.randrange(9)) for _ in range(20_000)]
    (project / "in.csv").write_text("k;v\n" + "".join(f"{key or ''};{value}\n" for key, value in data))
    source = {"type": "CsvInput", "filename": "${Internal.Entry.Current.Directory}/in.csv", "separator": ";", "header": True, "fields": fields({"name": "key", "type": "String"}, {"name": "n", "type": "Integer"})}
    runs = [(key, [value for _, value in run]) for key, run in itertools.groupby(data, lambda row: row[0])]
    group = {"group": fields({"name": "key"}), "fields": fields(*({"aggregate": name, "subject": "n", "type": kind} for name, kind in [("n", "SUM"), ("last", "LAST"), ("all", "CONCAT_COMMA")]))}

    def totals(groups):
        return [(key, sum(values), values[-1], ", ".join(map(str, values))) for key, values in groups]

    assert given(project, source, {"type": "GroupBy", **group}) == totals(runs)
    assert given(project, source, {"type": "MemoryGroupBy", **group}) == totals((key, [value for own, value in data if own == key]) for key in dict(data))
    assert given(project, source, {"type": "Unique", "count_rows": True, "count_field": "c", "fields": fields({"name": "key"})}) == [(key, values[0], len(values)) for key, values in runs]
    lead = {"type": "AnalyticQuery", "group": group["group"], "fields": fields({"aggregate": "next", "subject": "n", "type": "LEAD", "valuefield": 1})}
    assert given(project, source, lead) == [(key, *pair) for key, values in runs for pair in zip(values, [*values[1:], None])]


@pytest.mark.parametrize("gives_row, result", [(False, []), (True, [(0,)])])
def test_a_total_of_no_rows(project, gives_row, result):
    assert given(project, grid({"n": "Integer"}), {"type": "GroupBy", "give_back_row": gives_row, "fields": fields({"aggregate": "c", "subject": "n", "type": "COUNT_ANY"})}) == result


@pytest.mark.parametrize(
    "step, result",
    [
        ({"type": "MergeJoin", "join_type": "FULL OUTER", "step1": "l", "step2": "r", "keys_1": {"key": "k"}, "keys_2": {"key": "k"}}, [(None, None, "n"), (1, None, None), (2, 2, "x"), (2, 2, "y"), (None, 3, "z")]),
        ({"type": "StreamLookup", "from": "r", "lookup": {"key": {"name": "k", "field": "k"}, "value": {"name": "v", "default": "-", "type": "String"}}}, [(None, "n"), (1, "-"), (2, "y")]),
        ({"type": "JoinRows", "main": "l", "compare": {"condition": condition("k", "=", rightvalue="k_1")}}, [(None, None, "n"), (2, 2, "x"), (2, 2, "y")]),
    ],
)
def test_null_keys_match(project, step, result):
    right = grid({"k": "Integer", "v": "String"}, [None, "n"], [2, "x"], [2, "y"], [3, "z"], name="r")
    assert given(project, right, grid({"k": "Integer"}, [None], [1], [2], name="l"), step, hops=[("r", "out"), ("l", "out")]) == result


def test_a_text_file_with_masks_and_variables(project):
    values = fields({"name": "day", "type": "Date", "format": "yyyyMMdd", "variable": "%%day%%"}, {"name": "s", "type": "String", "variable": "${s}"})
    written = fields({"name": "s", "type": "String"}, {"name": "day", "type": "Date", "format": "dd/MM/yyyy"}, {"name": "n", "type": "Integer", "format": "000", "nullif": "-"})
    output = {"type": "TextFileOutput", "separator": ";", "enclosure": '"', "enclosure_fix_disabled": False, "header": True, "format": "DOS", "encoding": "GBK", "file": {"name": "out/f", "extention": "txt"}, "fields": written}
    info = {"parameters": {"parameter": {"name": "day", "default_value": "20240229"}}}
    project.samovar("run", transformation(project, grid({"n": "Integer"}, [7], [None]), {"type": "GetVariable", "fields": values}, output, info=info), "-p", "s=甲;'")
    assert (project / "out/f.txt").read_bytes().decode("gbk") == """s;day;n\r\n"甲;'";29/02/2024;007\r\n"甲;'";29/02/2024;-\r\n"""


@on_servers
def test_tables_with_a_hidden_password(project, server):
    hidden = int.from_bytes(servers.PASSWORD.encode()) ^ 933910847463829827159347601486730416058
    connection = {"name": "db", "type": server.family.upper(), "server": "127.0.0.1", "port": server.port, "database": "test", "username": servers.USER, "password": f"Encrypted {hidden:x}"}
    server.execute("create table t (id int, v varchar(9))", "insert into t values (1, ''), (2, 'b'), (3, 'c')", "create table u (k int primary key, w varchar(9))")
    source = {"type": "TableInput", "connection": "db", "sql": "select * from t where id <= ${most};", "variables_active": True, "limit": 0}
    key = {"name": "id", "field": "k", "condition": "="}

    def after(most, step):
        project.samovar("run", transformation(project, source, {"connection": "db", **step}, connection=connection), "-p", f"most={most}")
        return server.execute("select * from u order by k")

    pairs = fields({"column_name": "k", "stream_name": "id"}, {"column_name": "w", "stream_name": "v"})
    assert after(2, {"type": "TableOutput", "table": "u", "truncate": True, "specify_fields": True, "fields": pairs}) == [(1, None), (2, "b")]
    values = [{"name": "k", "rename": "id", "update": False}, {"name": "w", "rename": "v", "update": True}]
    server.execute("update t set v = 'new' where id = 2")
    assert after(3, {"type": "InsertUpdate", "lookup": {"table": "u", "key": key, "value": values}}) == [(1, None), (2, "new"), (3, "c")]
    server.execute("update t set v = 'one' where id = 1")
    assert after(1, {"type": "Update", "lookup": {"table": "u", "key": key, "value": values[1]}})[0] == (1, "one")
    assert after(2, {"type": "Delete", "lookup": {"table": "u", "key": key}}) == [(3, "c")]
    lookup = {"type": "DBLookup", "connection": "db", "lookup": {"table": "u", "key": key, "value": {"name": "w", "rename": "found", "type": "String"}}}
    assert given(project, grid({"id": "Integer", "w": "String"}, [3, "x"], [4, "y"]), lookup, connection=connection) == [(3, "x", "c"), (4, "y", None)]
    info = {"parameters": {"parameter": {"name": "DB_PASSWORD", "default_value": connection["password"]}}}
    assert given(project, grid({"id": "Integer"}, [3]), lookup, connection={**connection, "password": "${DB_PASSWORD}"}, info=info) == [(3, "c")]
    project.samovar("import", "t.ktr", "--to", "new")
    assert not [file for file in (project / "new").rglob("*.yaml") if any(secret in file.read_text() for secret in ["s3cret", f"{hidden:x}"])]


@pytest.mark.parametrize(
    "step, more, words",
    [
        ({"type": "SFTPPut", "password": "s3cret"}, {}, "`SFTPPut`"),
        ({"type": "GroupBy", "copies": 2}, {}, "`copies`"),
        ({"type": "SampleRows", "linesrange": "1..2", "copies": 2}, {}, "`copies`"),
        ({"type": "SortRows", "fields": fields({"name": "name", "collator_enabled": True})}, {}, "`collator_enabled`"),
    ],
)
def test_what_has_no_counterpart_is_a_placeholder_in_its_place(project, step, more, words):
    name = transformation(project, PEOPLE, {**step, "GUI": {"xloc": 50, "yloc": 7}}, notepads={"notepad": {"note": "备注", "xloc": 1, "yloc": 2}}, **more)
    [report] = json.loads(project.samovar("import", name, "--to", ".", "--json").stdout)["files"]
    [part], document = report["unsupported"], (project / "t.pipeline.yaml").read_text()
    assert (part["type"], words in part["reason"]) == (step["type"], True)
    assert "x: 100" in document and "备注" in document and "s3cret" not in document
    assert all(words in project.samovar("run", file, status=2).stderr for file in [name, "t.pipeline.yaml"])


@pytest.mark.parametrize(
    "text, words",
    [
        ("<transformation>\n <step></transformation>", "t.ktr:2:8"),
        ('<!DOCTYPE t [<!ENTITY e SYSTEM "samovar.yaml">]><transformation>&e;</transformation>', "DTD"),
        ("<a>" * 100_000, "100 deep"),
        ('<a b="/>">' * 100_000, "100 deep"),
        ("<a><!-- </a> -->" * 100_000, "100 deep"),
    ],
    ids=["malformed", "entity", "deep", "deep with attributes", "deep with comments"],
)
def test_bad_xml(project, text, words):
    (project / "t.ktr").write_text(text)
    assert words in project.samovar("run", "t.ktr", status=2).stderr
