"""Kettle's steps that sort, group, join and route give the rows that its rules call for."""

import itertools
import json
import math
import random
import sqlite3
import statistics
import subprocess
import time

import pytest
from ktr import fields, grid, rows, transformation

DUMMY = {"type": "Dummy"}
PEOPLE = grid({"name": "String", "n": "Integer"}, ["b", 2], ["", 5], ["B", None], ["a", -7])
BY_NAME = {"type": "SortRows", "fields": fields({"name": "name", "ascending": True, "case_sensitive": False})}


def given(project, *steps, **more):
    transformation(project, *steps, **more)
    return rows(project)


def names(project):
    return project.samovar("preview", "t.ktr", "--step", "out", "--format", "csv").stdout.splitlines()[0].split(",")


def named(*names):
    return fields(*({"name": name} for name in names))


def totals(subject, *kinds):
    """A kind may be followed by a space and its value."""
    return fields(*({"aggregate": f"a{place}", "subject": subject, **dict(zip(["type", "valuefield"], kind.split()))} for place, kind in enumerate(kinds)))


def numbers(count):
    return {"name": "in", "type": "RowGenerator", "limit": count}, {"type": "Sequence", "valuename": "n"}


def into_last(*sources):
    return [(source["name"], "out") for source in sources]


def refusal(project, *steps, **more):
    return project.samovar("run", transformation(project, *steps, **more), status=2).stderr


@pytest.fixture
def table(project):
    """A table's rows, whose fields and types the file does not tell."""
    with sqlite3.connect(project / "d.db") as database:
        database.execute("create table t (k text, a integer, b real)")
        database.executemany("insert into t values (?, ?, ?)", [("x", 1, 0.5), ("x", 2, 1.0), ("x", 2, 1.0), ("y", 4, None)])
    connection = {"name": "db", "type": "SQLITE", "database": str(project / "d.db")}
    return {"name": "in", "type": "TableInput", "connection": "db", "sql": "select * from t"}, connection


@pytest.mark.parametrize(
    "step, result",
    [
        ({"type": "Unique", "count_rows": True, "count_field": "c"}, [("x", 1, 0.5, 1), ("x", 2, 1, 2), ("y", 4, None, 1)]),
        ({"type": "UniqueRowsByHashSet"}, [("x", 1, 0.5), ("x", 2, 1), ("y", 4, None)]),
        ({"type": "UniqueRowsByHashSet", "fields": named("k")}, [("x", 1, 0.5), ("y", 4, None)]),
        ({"type": "SortRows", "unique_rows": True, "fields": fields({"name": "a", "ascending": False})}, [("y", 4, None), ("x", 2, 1), ("x", 1, 0.5)]),
        ({"type": "GroupBy", "group": named("k"), "fields": totals("a", "AVERAGE", "MEDIAN")}, [("x", 1, 2), ("y", 4, 4)]),
        ({"type": "MemoryGroupBy", "fields": totals("b", "AVERAGE")}, [(2.5 / 3,)]),
        ({"type": "GroupBy", "all_rows": True, "fields": totals("a", "CUM_SUM", "MAX")}, [("x", 1, 0.5, 1, 4), ("x", 2, 1, 3, 4), ("x", 2, 1, 5, 4), ("y", 4, None, 9, 4)]),
        ({"type": "Flattener", "field_name": "a", "fields": named("p", "q", "r")}, [("x", 1, 1, 2, 2), ("y", None, 4, None, None)]),
        ({"type": "BlockingStep", "pass_all_rows": True}, [("x", 1, 0.5), ("x", 2, 1), ("x", 2, 1), ("y", 4, None)]),
        ({"type": "BlockingStep"}, [("y", 4, None)]),
        ({"type": "Normaliser", "typefield": "of", "fields": fields(*({"name": name, "value": name, "norm": "v"} for name in "ab"))}, [(k, of, v) for k, a, b in [("x", 1, 0.5), ("x", 2, 1), ("x", 2, 1), ("y", 4, None)] for of, v in [("a", a), ("b", b)]]),
        ({"type": "Denormaliser", "key_field": "k", "fields": fields(*({"field_name": "a", "key_value": key, "target_name": key, "target_type": "Integer", "target_aggregation_type": "SUM"} for key in "xy"))}, [(None, 5, 4)]),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)
def test_on_a_table(project, table, step, result):
    assert given(project, table[0], step, connection=table[1]) == result


def test_a_join_numbers_the_names_that_two_tables_share(project, table):
    left, right = table[0], {**table[0], "name": "r", "sql": "select k, a from t where a = 4"}
    join = {"type": "MergeJoin", "join_type": "INNER", "step1": "in", "step2": "r", "keys_1": {"key": "k"}, "keys_2": {"key": "k"}}
    assert given(project, left, right, join, hops=into_last(left, right), connection=table[1]) == [("y", 4, None, "y", 4)]
    assert names(project) == ["k", "a", "b", "k_1", "a_1"]


def test_a_sort_that_ignores_case_makes_later_steps_ignore_it(project):
    assert given(project, PEOPLE, BY_NAME, {"type": "GroupBy", "group": named("name"), "fields": totals("n", "COUNT_ANY")}) == [(None, 1), ("a", 1), ("B", 2)]
    assert given(project, PEOPLE, BY_NAME, {"type": "GroupBy", "fields": totals("name", "MIN")}) == [("a",)]
    assert given(project, PEOPLE, {**BY_NAME, "unique_rows": True}) == [(None, 5), ("a", -7), ("b", 2)]
    test = {"leftvalue": "name", "function": "=", "value": {"type": "String", "text": "B"}}
    assert given(project, PEOPLE, BY_NAME, {"type": "FilterRows", "compare": {"condition": test}}) == [("b", 2), ("B", None)]


@pytest.mark.parametrize("kind", ["Unique", "UniqueRowsByHashSet"])
def test_duplicates_take_the_error_hop_if_there_is_one(project, kind):
    source = grid({"k": "String", "n": "Integer"}, ["a", 1], ["a", 2], ["b", 3])
    step = {"name": "u", "type": kind, "reject_duplicate_row": True, "error_description": "again", "fields": named("k")}
    assert given(project, source, step, DUMMY) == [("a", 1), ("b", 3)]
    error = {"source_step": "u", "target_step": "out", "is_enabled": True, "descriptions_valuename": "why"}
    assert given(project, source, step, DUMMY, step_error_handling={"error": error}) == [("a", 2, "again")]


def test_every_aggregate_beside_all_rows(project):
    chance = random.Random(1)
    runs = [(key, [chance.randrange(-50, 50) for _ in range(chance.randrange(2, 30))]) for key in ["a", None, "a", "b"]]
    kinds = ["AVERAGE", "MEDIAN", "PERCENTILE 75", "PERCENTILE_NEAREST_RANK 75", "STD_DEV", "STD_DEV_SAMPLE", "CUM_SUM", "CUM_AVG", "COUNT_DISTINCT"]
    step = {"type": "GroupBy", "all_rows": True, "add_linenr": True, "linenr_fieldname": "line", "group": named("k"), "fields": totals("n", *kinds)}
    result = given(project, grid({"k": "String", "n": "Integer"}, *([key, n] for key, run in runs for n in run)), step)

    def expected(run, line):
        ranked, sum_so_far = sorted(run), sum(run[:line])
        spread = [min(statistics.quantiles(run)[2], ranked[-1]), ranked[math.ceil(0.75 * len(run)) - 1], statistics.pstdev(run), statistics.stdev(run)]
        return pytest.approx((run[line - 1], int(sum(run) / len(run)), statistics.median(run), *spread, sum_so_far, sum_so_far / line, len(set(run)), line))

    assert [row[1:] for row in result] == [expected(run, line + 1) for _, run in runs for line in range(len(run))]


@pytest.mark.parametrize("kind", ["GroupBy", "MemoryGroupBy"])
def test_groups_give_back_a_row(project, kind):
    step = {"type": kind, "give_back_row": True, "group": named("k"), "fields": totals("k", "COUNT_ALL", "MAX")}
    assert [given(project, grid({"k": "String"}, *data), step) for data in ([], [["a"]])] == [[(None, 0, None)], [("a", 1, "a")]]


def test_the_denormaliser_converts_and_aggregates_only_the_rows_of_each_key(project):
    source = grid({"id": "Integer", "key": "Integer", "value": "String", "other": "String"}, [1, 1, "3", "p"], [1, 2, "x", "q"], [1, 1, "4", "r"], [2, 2, "y", "s"], [2, 2, "-", "t"], [1, 3, "z", "u"])
    targets = [(1, "Integer", "AVERAGE"), (1, "Integer", "-"), (1, "String", "CONCAT_COMMA"), (2, "String", "-"), (2, "Integer", "COUNT_ALL")]
    listed = [{"field_name": "value", "key_value": key, "target_name": name, "target_type": kind, "target_aggregation_type": function, "target_null_string": "-"} for name, (key, kind, function) in zip(["a", "b", "c", "value", "d"], targets)]
    result = given(project, source, {"type": "Denormaliser", "key_field": "key", "group": named("id"), "fields": fields(*listed)})
    assert result == [(1, "r", 3, 4, "3,4", "x", 1), (2, "t", None, None, None, None, 2), (1, "u", None, None, None, None, 0)]


def test_the_normaliser_takes_a_field_twice(project):
    listed = [{"name": name, "value": label, "norm": norm} for label, pair in [("p", "ab"), ("q", "ca")] for name, norm in zip(pair, "xy")]
    assert given(project, grid(dict.fromkeys("abc", "Integer"), [1, 2, 3]), {"type": "Normaliser", "typefield": "of", "fields": fields(*listed)}) == [("p", 1, 2), ("q", 3, 1)]


@pytest.mark.parametrize(
    "more, result",
    [
        ({"delimiter": "|", "resetrownumber": True}, [("a", 1), (" b", 2), ("", 3), (None, 1)]),
        ({"delimiter": "[|] *", "delimiter_is_regex": True}, [("a", 1), ("b", 2), ("", 3), (None, 4)]),
    ],
)
def test_a_field_is_split_into_rows(project, more, result):
    step = {"type": "SplitFieldToRows3", "splitfield": "s", "newfield": "part", "rownum": True, "rownum_field": "n", **more}
    assert [row[1:] for row in given(project, grid({"s": "String"}, ["a| b|"], [None]), step)] == result


def test_a_list_of_no_values_is_empty_text_for_a_script(project):
    group = {"type": "GroupBy", "fields": fields({"aggregate": "list", "subject": "s", "type": "CONCAT_COMMA"})}
    script = {"type": "ScriptValueMod", "compatible": False, "script": "var size = list.length", "fields": fields({"name": "size", "type": "Integer"})}
    transformation(project, grid({"s": "String"}, [None]), group, script)
    assert rows(project) == [("", 0)]


def test_clones_follow_their_original(project):
    source, step = grid({"n": "Integer"}, [1], [-1]), {"type": "CloneRow", "addcloneflag": True, "cloneflagfield": "f", "addclonenum": True, "clonenumfield": "c"}
    assert given(project, source, {**step, "nrcloneinfield": True, "nrclonefield": "n"}) == [(1, False, 0), (1, True, 1), (-1, False, 0)]
    transformation(project, source, {"type": "CloneRow", "nrclones": "${n}"})
    assert rows(project, "out", "-p", "n=2") == [(1,)] * 3 + [(-1,)] * 3


def test_rows_are_sampled_by_number(project):
    assert given(project, *numbers(9), {"type": "SampleRows", "linesrange": "1,4..5,30", "linenumfield": "the line"}) == [(1, 1), (4, 4), (5, 5)]


def java_doubles(seed):
    state = seed ^ 0x5DEECE66D
    while True:
        first = (state * 0x5DEECE66D + 11) % 2**48
        state = (first * 0x5DEECE66D + 11) % 2**48
        yield ((first >> 22 << 27) + (state >> 21)) / 2**53


def test_a_reservoir_holds_what_javas_seed_chooses(project):
    assert next(java_doubles(42)) == 0.7275636800328681
    chances, chosen = itertools.islice(java_doubles(7), 100, None), [1, 2, 3]
    for seen in range(3, 20_000):
        if next(chances) < 3 / seen:
            chosen[int(3 * next(chances))] = seen + 1
    for size, count, result in [(3, 20_000, chosen), (0, 2, [1, 2]), (-1, 2, [])]:
        assert given(project, *numbers(count), {"type": "ReservoirSampling", "reservoir_sampling": {"sample_size": size, "seed": 7}}) == [(n,) for n in result]


def test_the_closure_of_a_tree(project):
    step = {"type": "ClosureGenerator", "parent_id_field": "p", "child_id_field": "c", "distance_field": "d", "is_root_zero": True}
    assert given(project, grid({"c": "Integer", "p": "Integer", "x": "String"}, [1, 0, "a"], [2, 1, "b"]), step) == [(1, 1, 0), (2, 2, 0), (1, 2, 1)]


SIDES = [grid({"k": "Integer"}, *([key] for key in keys), name=name) for name, keys in [("a", [1, 3]), ("b", [2, 3]), ("c", [2, 3, 3])]]
MULTIWAY = {"type": "MultiwayMergeJoin", "step0": "a", "step1": "b", "step2": "c", "number_input": 3, "keys": {"key": ["k"] * 3}}


@pytest.mark.parametrize(
    "step, result",
    [
        ({**MULTIWAY, "join_type": "INNER"}, [(3, 3, 3)] * 2),
        ({**MULTIWAY, "join_type": "FULL OUTER"}, [(1, None, None), (None, 2, 2), (3, 3, 3), (3, 3, 3)]),
        ({"type": "JoinRows", "main": "b", "compare": {"condition": {"leftvalue": "k", "function": "=", "rightvalue": "k_2"}}}, [(2, 1, 2), (2, 3, 2), (3, 1, 3), (3, 1, 3), (3, 3, 3), (3, 3, 3)]),
        ({"type": "SortedMerge", "fields": fields({"name": "k", "ascending": True})}, [(key,) for key in [1, 2, 2, 3, 3, 3, 3]]),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)
def test_three_inputs(project, step, result):
    assert given(project, *SIDES, step, hops=into_last(*SIDES)) == result


def test_rows_without_fields_multiply_others(project):
    sources = [{"name": name, "type": "RowGenerator", "limit": 2} for name in "pq"] + SIDES[:1]
    assert given(project, *sources, {"type": "JoinRows"}, hops=into_last(*sources)) == [(1,), (3,)] * 4


def test_a_looked_up_key_takes_the_type_of_the_table(project):
    main, codes = grid({"k": "Integer"}, [7], [8]), grid({"code": "String", "ok": "Boolean"}, ["007", "N"], ["7", "Y"], ["x", "Y"], name="r")
    step = {"type": "StreamLookup", "from": "r", "lookup": {"key": {"name": "k", "field": "code"}, "value": {"name": "ok", "type": "Boolean"}}}
    assert given(project, main, codes, step, hops=into_last(main, codes)) == [(7, True), (8, False)]


def test_a_key_is_looked_up_in_a_column_of_text(project, table):
    main, codes = grid({"n": "Integer"}, [4], [2]), {**table[0], "name": "r", "sql": "select '04' as code, 1 as id union all select '2', 2 union all select 'x', 3"}
    step = {"type": "StreamLookup", "from": "r", "lookup": {"key": {"name": "n", "field": "code"}, "value": {"name": "id"}}}
    assert given(project, main, codes, step, hops=into_last(main, codes), connection=table[1]) == [(4, None), (2, 2)]


def test_rows_are_compared(project):
    old = grid({"k": "Integer", "v": "String"}, [None, "a"], [1, "b"], [1, "c"], [2, ""], name="old")
    new = grid({"k": "Integer", "v": "String"}, [None, 'q"\\\n'], [1, "b"], [2, None], [3, "d"], name="new")
    step = {"type": "MergeRows", "reference": "old", "compare": ["new", {"condition": {"negated": False}}], "keys": {"key": "k"}, "values": {"value": "v"}, "flag_field": "flag"}
    flags = [(None, "changed"), (1, "identical"), (1, "deleted"), (2, "identical"), (3, "new")]
    assert [(key, flag) for key, _, flag in given(project, new, old, step, hops=into_last(new, old))] == flags
    more = {"diff-field": "diff", "passthrough-fields": {"passthrough-field": {"sourceField": "v", "renameTo": "was", "referenceField": True}}}
    _, _, diff, *rest = given(project, new, old, {**step, **more}, hops=into_last(new, old))[0]
    assert (json.loads(diff), rest) == ({"changes": [{"v": {"from": "a", "to": 'q"\\\n'}}]}, ["changed", "a"])


@pytest.mark.parametrize(
    "more, result",
    [
        ({"closervalue": True}, [("robert", 0, 2), (None, None, None)]),
        ({"closervalue": False}, [("Rupert+robert",), (None,)]),
        ({"matchMode": "all_concat"}, [("robert+Rupert", "0+2"), (None, None)]),
        ({"matchMode": "all_rows"}, [("robert", 0, 2), ("Rupert", 2, 1), (None, None, None)]),
    ],
)
def test_a_fuzzy_match(project, more, result):
    main, known = grid({"s": "String"}, ["Robert"], [None]), grid({"s": "String", "id": "Integer"}, ["Rupert", 1], ["robert", 2], ["Ann", 3], name="r")
    step = {"type": "FuzzyMatch", "from": "r", "lookupfield": "s", "mainstreamfield": "s", "outputmatchfield": "m", "outputvaluefield": "d", "algorithm": "levenshtein", "maximalValue": 2, "separator": "+", "lookup": {"value": {"name": "id"}}}
    assert [row[1:] for row in given(project, main, known, {**step, **more}, hops=into_last(main, known))] == result


@pytest.mark.parametrize(
    "step, parts",
    [
        ({"type": "SwitchCase", "fieldname": "s", "use_contains": True, "case_value_type": "String", "default_target_step": "c", "cases": {"case": [{"value": "1", "target_step": "a"}, {"value": "2", "target_step": "b"}]}}, [["21"], ["02"], ["3", None]]),
        ({"type": "SwitchCase", "fieldname": "s", "case_value_type": "Integer", "cases": {"case": [{"value": "2", "target_step": target} for target in "ab"]}}, [["02"], ["02"], []]),
        ({"type": "FilterRows", "send_false_to": "b", "send_true_to": "gone", "compare": {"condition": {"leftvalue": "s", "function": "IS NOT NULL"}}}, [[], [None], []]),
    ],
)
def test_each_target_gets_its_rows(project, step, parts):
    source, ends = grid({"s": "String"}, ["21"], ["02"], ["3"], [None]), [{"name": name, **DUMMY} for name in "abc"]
    transformation(project, source, {"name": "s", **step}, *ends, hops=[("in", "s"), *(("s", name) for name in "abc")])
    assert [[value for value, in rows(project, name)] for name in "abc"] == parts


def test_the_log_gets_the_message_and_the_next_step_all_fields(project):
    step = {"type": "WriteToLog", "loglevel": "log_level_error", "logmessage": "for ${who}:", "limitRows": True, "limitRowsNumber": 1, "fields": named("n")}
    said = project.samovar("run", transformation(project, PEOPLE, step), "-p", "who=me").stderr
    assert "for me: n=2" in said and "n=5" not in said
    assert rows(project, "out", "-p", "who=me")[0] == ("b", 2)


@pytest.mark.parametrize("data, value", [([[1234]], "1234"), ([[None]], ""), ([], "none")])
def test_a_default_is_set_only_without_a_row(project, data, value):
    step = {"type": "SetVariable", "fields": fields({"field_name": "n", "variable_name": "v", "default_value": "none"})}
    project.samovar("import", transformation(project, grid({"n": "Integer #,###"}, *data), step), "--to", ".")
    workflow = project.workflow({"type": "pipeline", "run": "t.pipeline.yaml"}, {"type": "log", "message": "<${v}>"})
    assert f"<{value}>" in project.samovar("run", workflow).stderr


def test_a_default_password_goes_into_no_file(project):
    step = {"type": "SetVariable", "fields": fields({"field_name": "name", "variable_name": "db_password", "default_value": "s3cret"})}
    project.samovar("import", transformation(project, PEOPLE, step), "--to", ".")
    assert "s3cret" not in (project / "t.pipeline.yaml").read_text()


def test_an_abort_fails_the_run_and_the_preview(project):
    step = {"type": "Abort", "row_threshold": 3, "message": "too many"}
    said = project.samovar("run", transformation(project, PEOPLE, step), status=1).stderr
    assert "too many" in said and "n=-7" in said
    project.samovar("preview", "t.ktr", "--step", "out", status=1)
    assert len(given(project, PEOPLE, {**step, "row_threshold": 4})) == 4
    assert "SAFE_STOP" in refusal(project, PEOPLE, {**step, "abort_option": "SAFE_STOP"})


def test_a_delay_sets_the_pace_of_the_next_step(project):
    name = transformation(project, *numbers(5), {"type": "Delay", "timeout": 300, "scaletime": "milliseconds"}, {"type": "WriteToLog"})
    with project.start("run", name, stderr=subprocess.PIPE) as run:
        times = [time.monotonic() for line in run.stderr if "n=" in line]
    assert len(times) == 5 and times[-1] - times[0] > 0.25


def test_an_empty_stream_is_detected(project):
    assert [given(project, grid({"n": "Integer"}, *data), {"type": "DetectEmptyStream"}) for data in ([], [[1]])] == [[(None,)], []]


def test_a_wait_for_a_write_is_a_placeholder(project, table):
    write = {"name": "write", "type": "TableOutput", "connection": "db", "table": "t"}
    wait = {"name": "wait", "type": "BlockUntilStepsFinish", "steps": {"step": {"name": "write", "CopyNr": 0}}}
    hops = [("in", "write"), ("other", "wait"), ("wait", "out")]
    steps, more = (table[0], write, {**PEOPLE, "name": "other"}, wait), {"hops": hops, "connection": table[1]}
    assert "commits only at its end" in refusal(project, *steps, {**write, "name": "out"}, **more)
    assert len(given(project, *steps, DUMMY, **more)) == 4
