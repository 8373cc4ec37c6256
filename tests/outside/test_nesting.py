"""Pipelines that call other documents, ours and Kettle's, and rules that rows must meet."""

import pytest
from conftest import typed
from ktr import fields, grid, rows, transformation

NUMBERS = typed({"n": "int", "k": "string"}, [1, "a"], [2, "a"], [3, "b"])
INPUT, OUTPUT = {"type": "pipeline-input", "fields": {"n": "int", "k": "string"}}, {"type": "pipeline-output"}
DUMMY = {"type": "Dummy"}


def child(project, *steps, name="c", **more):
    (project / project.pipeline(*steps, **more)).rename(project / f"{name}.pipeline.yaml")
    return f"{name}.pipeline.yaml"


def test_a_sub_pipeline_has_its_own_parameters_at_each_call(project):
    query = {"type": "sql", "sql": "select k, n * ${by} + ${more} as n from s0"}
    scale = child(project, INPUT, query, OUTPUT, parameters={"by": {"default": "10"}})
    call = {"type": "sub-pipeline", "run": scale}
    project.pipeline(NUMBERS, call, {**call, "parameters": {"by": "2"}, "rename": {"n": "m", "absent": "x"}}, {"type": "select", "fields": ["m"]}, parameters={"more": {"default": "1"}})
    assert project.rows("s3") == [(23,), (43,), (63,)]
    assert project.samovar("preview", scale, "--step", "s2", "--format", "csv", "-p", "more=0").stdout.split() == ["k,n"]


def test_what_a_sub_pipeline_writes_is_committed_with_its_caller(project):
    call = {"type": "sub-pipeline", "run": child(project, INPUT, {"type": "csv-output", "path": "copy.csv"}, {**OUTPUT, "from": "s0"})}
    project.pipeline(NUMBERS, call, {"type": "formula", "fields": {"x": "1 / (n - ${bad})"}}, {"type": "csv-output", "path": "out.csv"})
    project.run("-p", "bad=3", status=1)
    assert not (project / "copy.csv").exists()
    assert project.run("-p", "bad=0")["balance"]["s1/s1"][0] == 3
    assert (project / "copy.csv").read_text() == "n,k\n1,a\n2,a\n3,b\n"


@pytest.mark.parametrize(
    "steps, said",
    [
        ([{**INPUT, "fields": {"amount": "int"}}, OUTPUT], "c.pipeline.yaml, at `s0`"),
        ([INPUT, {"type": "sub-pipeline", "run": "c.pipeline.yaml"}, OUTPUT], "32 deep"),
        ([INPUT, {**INPUT, "from": []}, OUTPUT], "takes 2 inputs"),
        ([INPUT, {"type": "placeholder", "original": "Odd"}], "`Odd` was not imported"),
    ],
)
def test_a_sub_pipelines_faults_are_found_before_the_run(project, steps, said):
    project.pipeline(NUMBERS, {"type": "sub-pipeline", "run": child(project, *steps)})
    assert said in project.run(status=2)["said"]


@pytest.mark.parametrize("grouping, sums", [({}, ["a,1", "a,2", "b,3"]), ({"by": "k"}, ["a,3", "b,3"]), ({"rows": 0}, ["a,6"]), ({"rows": 2}, ["a,3", "b,3"])])
@pytest.mark.parametrize("kind", ["pipeline", "workflow"])
def test_a_document_runs_for_each_group(project, grouping, sums, kind):
    total = child(project, {"type": "result-input", "fields": {"n": "int"}}, {"type": "sql", "sql": "select '${key}' as key, sum(n) as total from s0"}, {"type": "result-output"})
    document = total if kind == "pipeline" else project.workflow({"type": "pipeline", "run": total}, parameters={"key": {}})
    each = {"type": "run-each", "run": document, "parameters": {"key": "k"}, "fields": {"key": "string", "total": "int"}, **grouping}
    project.pipeline(NUMBERS, each, {"type": "select", "fields": ["key", "total"]}, {"type": "csv-output", "path": "out.csv"})
    assert "only a real run" in project.samovar("preview", "p.pipeline.yaml", "--step", "s2", status=1).stderr
    project.run()
    assert (project / "out.csv").read_text().split()[1:] == sums


def test_a_failed_run_fails_its_caller_unless_that_asks_for_it(project):
    divide = child(project, typed({"a": "int"}, [1]), {"type": "formula", "fields": {"x": "a / (${n} - 2)"}}, {"type": "result-output"})
    each = {"type": "run-each", "run": divide, "parameters": {"n": "n"}, "ignore-failures": "${ignore}"}
    project.pipeline(NUMBERS, each, {"type": "select", "fields": ["n", "run_succeeded"]}, {"type": "csv-output", "path": "out.csv"})
    assert "c.pipeline.yaml" in project.run("-p", "ignore=false", status=1)["said"]
    project.run("-p", "ignore=true")
    assert (project / "out.csv").read_text().split()[1:] == ["1,true", "2,false", "3,true"]


def moved(project, name):
    (project / "t.ktr").rename(project / name)
    return {"specification_method": "filename", "filename": "${Internal.Transformation.Filename.Directory}\\" + name}


def test_kettles_mapping_renames_on_the_way_in_and_out(project):
    add = {"type": "Calculator", "calculation": {"field_name": "sum", "calc_type": "ADD", "field_a": "x", "field_b": "x", "value_type": "Integer"}}
    transformation(project, {"type": "MappingInput", "fields": fields({"name": "x", "type": "Integer"})}, add, {"type": "MappingOutput"})
    way_in = {"main_path": True, "rename_on_output": True, "connector": {"parent": "n", "child": "x"}}
    way_out = {"main_path": True, "connector": {"parent": "sum", "child": "twice"}}
    mapping = {"type": "Mapping", **moved(project, "sub.ktr"), "mappings": {"input": {"mapping": way_in}, "output": {"mapping": way_out}}}
    transformation(project, grid({"k": "String", "n": "Integer"}, ["a", 4]), mapping, {"type": "SelectValues", "fields": fields({"name": "twice"}, {"name": "n"}, {"name": "k"})})
    assert rows(project) == [(8, 4, "a")]


def test_kettles_executor_has_a_hop_for_each_kind_of_result(project):
    transformation(project, {"type": "GetVariable", "fields": fields({"name": "got", "variable": "${p}!", "type": "String"})}, {"type": "RowsToResult"})
    executor = {
        **{"name": "each", "type": "TransExecutor", **moved(project, "sub.ktr"), "group_size": 1, "parameters": {"variablemapping": {"variable": "p", "field": "k"}}},
        **{"execution_result_target_step": "told", "execution_errors_field": "errors", "result_rows_target_step": "taken", "result_rows_field": {"name": "got", "type": "String"}},
    }
    ends = [{"name": name, "type": "TextFileOutput", "separator": ";", "enclosure": '"', "format": "UNIX", "file": {"name": name, "extention": "txt"}} for name in ["told", "taken"]]
    project.samovar("run", transformation(project, grid({"k": "String"}, ["a"], ["b"]), executor, *ends, hops=[("in", "each"), ("each", "told"), ("each", "taken")]))
    assert [(project / f"{name}.txt").read_text().split() for name in ["told", "taken"]] == [["0", "0"], ["a!", "b!"]]


def with_error_hop(project, source, step, **more):
    error = {"source_step": "work", "target_step": "bad", "is_enabled": True, "nr_valuename": "count", "fields_valuename": "which", **more}
    hops = [("in", "work"), ("work", "bad"), ("work", "good")]
    transformation(project, source, {"name": "work", **step}, {"name": "bad", **DUMMY}, {"name": "good", **DUMMY}, hops=hops, step_error_handling={"error": error})
    return rows(project, "good"), rows(project, "bad")


def test_an_error_hop_gets_the_rows_that_came_in(project):
    convert = {"type": "SelectValues", "fields": {"meta": {"name": "n", "type": "Integer"}}}
    good, bad = with_error_hop(project, grid({"k": "String", "n": "String"}, ["a", "1"], ["b", "one"], ["c", "3"]), convert)
    assert (good, [row[:3] for row in bad]) == ([("a", 1), ("c", 3)], [("b", "one", 1)])


@pytest.mark.parametrize(
    "options, told",
    [
        ({}, [(1, "k", "SHORT"), (1, "k", "KVD001")]),
        ({"validate_all": True}, [(1, "k", "SHORT"), (1, "n", "KVD006"), (1, "k", "KVD001")]),
        ({"validate_all": True, "concat_errors": True, "concat_separator": "+"}, [(2, "k+n", "SHORT+KVD006"), (1, "k", "KVD001")]),
    ],
)
def test_kettles_validator_tells_the_first_fault_or_all(project, options, told):
    checks = [{"name": "k"}, {"name": "k", "null_allowed": True, "min_length": 2, "error_code": "SHORT"}, {"name": "n", "null_allowed": True, "data_type": "Integer", "max_value": 9}]
    source = grid({"k": "String", "n": "Integer"}, ["ok", 9], ["x", 10], ["", None])
    good, bad = with_error_hop(project, source, {"type": "Validator", "validator_field": checks, **options}, codes_valuename="code")
    assert (good, [row[2:] for row in bad]) == ([("ok", 9)], told)


def test_a_broken_rule_is_a_bad_row_with_its_field_and_value(project):
    project.pipeline(NUMBERS, {"type": "validate", "rules": [{"field": "n", "condition": "n <> 2", "message": "not two"}]}, {"type": "csv-output", "path": "out.csv"})
    assert [row[:5] for row in project.rows("s1.errors")] == [(2, "a", "s1", "n", "2")]
    assert "not two" in project.run(status=1)["said"]


@pytest.mark.parametrize("distribute, kind, status", [(True, "Dummy", 0), (False, "Dummy", 2), (True, "UniqueRowsByHashSet", 2)])
def test_copies_are_one_step_where_that_gives_the_same_rows(project, distribute, kind, status):
    transformation(project, {**grid({"k": "String"}, ["a"]), "distribute": distribute}, {"type": kind, "copies": 3})
    assert ("`copies`" in project.samovar("check", "t.ktr", status=status).stderr) == bool(status)
