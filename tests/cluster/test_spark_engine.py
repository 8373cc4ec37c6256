"""A pipeline gives on Spark what it gives on this machine."""

import json
import math
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import yaml
from steps import codes, connect, fresh, output, rows

CASES = Path(__file__).parents[1] / "cases"
SPARK = ["--engine", "spark"]


class AsWritten(yaml.BaseLoader):
    """A setting reads its own text, so only NULL needs a type."""

    def construct_scalar(self, node):
        return None if node.style is None and node.value in ["null", "~", ""] else node.value


def cases():
    for file in ["transforms", "queries", "rows", "fields"]:
        for name, case in yaml.load((CASES / f"{file}.yaml").read_text(), AsWritten).items():
            if {"rows", "unordered"} & set(case) and not {"files", "before"} & set(case):
                yield pytest.param(case, id=name)


@pytest.fixture
def project(project, hive, spark):
    connect(project, hive={"url": hive.url, "spark": spark.url})
    return project


def call(project, *arguments):
    process = project.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    out, said = process.communicate(timeout=300)
    return process.returncode, out, said


def preview(project, step, *arguments):
    """Its rows, or the status of a failure; and what was said."""
    status, out, said = call(project, "preview", "p.pipeline.yaml", "--step", step, "--rows", "all", "--format", "jsonl", *arguments)
    return status or [list(json.loads(line).values()) for line in out.splitlines()], said


def outline(project, *arguments):
    return json.loads(call(project, "check", "p.pipeline.yaml", "--json", *SPARK, *arguments)[1])


def on_cluster(project):
    return [step for step, placement in outline(project)["placements"].items() if "sql" in placement]


def same(one, other):
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(same, one, other))
    return math.isclose(one, other, rel_tol=1e-14) if isinstance(one, float) and isinstance(other, float) else one == other


@pytest.mark.parametrize("case", cases())
def test_each_relational_case(project, case):
    document = {"version": 1, **{key: case[key] for key in ["steps", "parameters", "error-limit"] if key in case}}
    (project / "p.pipeline.yaml").write_text(json.dumps(document))
    given = [word for pair in case.get("given", {}).items() for word in ["-p", "=".join(pair)]]
    for step in [*case.get("rows", {}), *case.get("unordered", {})]:
        (here, _), (there, said) = preview(project, step, *given), preview(project, step, *given, *SPARK)
        if step in case.get("unordered", {}) and isinstance(there, list):
            here, there = sorted(here, key=repr), sorted(there, key=repr)
        assert same(there, here), f"{step}: {there} for {here} {said}"


FIELDS = {"i": "int", "big": "bigint", "zero": "int", "none": "int", "d": "decimal(10,2)", "f": "double", "s": "string", "digits": "string"}
FIELDS |= {"day": "date", "at": "timestamp", "金额": "decimal(5,1)", "two words": "string"}
ROW = [7, str(2**63 - 1), 0, None, "12.50", "2.675", "Tea 茶", "007", "2024-01-31", "2024-01-31 23:59:58.25", "1.5", "x"]


def formulas(project, wanted):
    """Of those in the cases, the ones that run on the cluster and whose outcome is `wanted`."""
    lines = [line.rsplit(" => ", 1) for line in (CASES / "formulas.txt").read_text().splitlines() if line and not line.startswith("#")]
    texts = [formula for formula, outcome in lines if wanted(outcome) and "now" not in formula and "current_" not in formula]
    steps = [{"name": f"f{place}", "type": "formula", "from": "s0", "fields": {"value": text}} for place, text in enumerate(texts)]
    totals = [{"type": "sql", "from": step["name"], "tables": ["t"], "sql": "select count(value) from t"} for step in steps]
    project.pipeline(rows(FIELDS, ROW), *steps, *totals)
    return {name: texts[int(name[1:])] for name in on_cluster(project) if name.startswith("f")}


def test_each_formula_has_its_value(project):
    differing = []
    placed = formulas(project, lambda outcome: " : " in outcome and "<" not in outcome.rsplit(" : ")[-1])
    texts = list(placed.values())
    assert len(texts) > 130

    def compare(texts):
        project.pipeline(rows(FIELDS, ROW), {"type": "formula", "fields": {f"v{place}": text for place, text in enumerate(texts)}})
        ([here], _), (there, said) = preview(project, "s1"), preview(project, "s1", *SPARK)
        if isinstance(there, list):
            differing.extend(f"{text}: {b} for {a}" for text, a, b in zip(texts, here[len(ROW) :], there[0][len(ROW) :]) if not same(a, b))
        elif len(texts) == 1:
            differing.append(f"{texts[0]}: {said}")
        else:
            compare(texts[: len(texts) // 2]), compare(texts[len(texts) // 2 :])

    compare(texts)
    assert "\n".join(differing) == ""


def test_a_formula_that_fails_here_fails_there(project):
    placed = formulas(project, lambda outcome: " : " not in outcome)
    with ThreadPoolExecutor(2) as pool:
        outcomes = dict(zip(placed.values(), pool.map(lambda step: preview(project, step, *SPARK)[0], placed)))
    assert len(outcomes) > 10 and {text: outcome for text, outcome in outcomes.items() if outcome != 1} == {}


@pytest.mark.parametrize(
    "kind, good, to, bad",
    [
        ("string", "1.50", "decimal(3,1)", "1.55"),
        ("string", "20240229", "date", "2024-02-29 10:00:00"),
        ("double", "2.0", "int", "2.5"),
        ("timestamp", "2024-02-29 00:00:00", "date", "2024-02-29 00:00:01"),
    ],
)
def test_a_conversion_that_would_change_a_value_fails(project, kind, good, to, bad):
    project.pipeline(rows({"x": kind}, ["${x}"]), {"type": "select", "cast": {"x": to}})
    assert preview(project, "s1", "-p", f"x={good}", *SPARK)[0] == preview(project, "s1", "-p", f"x={good}")[0]
    status, said = preview(project, "s1", "-p", f"x={bad}", *SPARK)
    assert status == 1 and bad in said


@pytest.fixture(scope="module")
def numbers(spark):
    table = fresh()
    spark.sql(f"create table {table} stored as parquet as select id, int(id % 3) k from range(0, 3000, 1, 12)")
    return {"type": "hive-input", "connection": "hive", "table": table}


def test_local_rows_meet_the_clusters_and_leave_nothing_behind(project, hdfs, spark, numbers):
    (project / "names.csv").write_text("k,the name,at\n0,零 ${x},0001-01-01 00:00:00\n1,it's,2024-03-01 01:30:00.25\n")
    table, staging = fresh(), f"/tmp/{fresh()}"
    hdfs.mkdir(staging)
    project.pipeline(
        {"name": "names", "type": "csv-input", "path": "names.csv"},
        {"name": "shout", "type": "script", "from": "names", "code": "var name = the_name + '!';", "fields": {"name": "string"}},
        {**numbers, "name": "all", "from": []},
        {"name": "sums", "type": "group", "from": "all", "by": ["k"], "fields": {"total": "sum(id)", "mark": "max(uuid())"}},
        {"name": "both", "type": "sql", "from": ["sums", "shout"], "sql": "select name, string(at) at, total, mark from sums join shout using (k)"},
        output(table, name="load", create={}) | {"from": "both"},
        {"name": "copy", "type": "csv-output", "from": "sums", "path": "sums.csv"},
        spark={"staging": hdfs.url + staging, "settings": {"spark.sql.shuffle.partitions": 3}},
    )
    assert sorted(on_cluster(project)) == ["all", "both", "load", "sums"]
    report = project.run(*SPARK)
    loaded = sorted(spark.rows(f"select * from {table}"))
    assert [tuple(row[:3]) for row in loaded] == [("it's!", "2024-03-01 01:30:00.25", 1499500), ("零 ${x}!", "0001-01-01 00:00:00", 1498500)]
    # A step that feeds two is computed once.
    assert all(row[3] in (project / "sums.csv").read_text() for row in loaded)
    assert (report["balance"]["load"][:2], report["balance"]["sums"][1], hdfs.list(staging)) == ([2, 2], 3, {})


def test_a_failure_on_the_cluster_publishes_nothing_anywhere(project, spark, numbers):
    table = fresh()
    local = [{**rows({"a": "int"}, [1]), "from": []}, {"type": "csv-output", "path": "out.csv"}]
    project.pipeline(numbers, {"type": "formula", "fields": {"x": "1 / (id - 2999)"}}, output(table, create={}), *local)
    assert "DIVIDE_BY_ZERO" in project.run(*SPARK, status=1)["said"]
    assert not (project / "out.csv").exists() and spark.rows(f"show tables like '{table}'") == []


def test_what_cannot_match_is_told_before_the_run(project, numbers):
    first = {"type": "group", "by": ["k"], "fields": {"id": "first(id)"}}
    project.pipeline(numbers, first)
    assert codes(outline(project)) == ["ORDER_IS_LOST"]
    project.pipeline(numbers, {"type": "sort", "by": ["id desc"]}, first, {"type": "sort", "by": ["k"]})
    assert preview(project, "s3", *SPARK)[0] == [[0, 2997], [1, 2998], [2, 2999]]
    project.pipeline(numbers, {"type": "select", "cast": {"id": "tinyint"}}, {"type": "log-rows", "from": "s1.errors"})
    assert outline(project)["placements"]["s1"]["reason"]["code"] == "LOCAL_FOR_ERRORS"
    project.pipeline(numbers, spark={"settings": {"spark.sql.ansi.enabled": False}})
    assert codes(outline(project)) == ["SETTING_IS_FIXED"]


def slow(numbers, times, table):
    """Each row meets every other so many times."""
    sql = f"select a.id, count(*) n from s0 a cross join s0 b where length(repeat(md5(string(a.id * b.id)), {times})) > 0 and md5(repeat(string(a.id + b.id), {times})) <> '' group by a.id"
    return [numbers, {"type": "sql", "sql": sql}, output(table, create={})]


def busy(project):
    """A run whose statement has had time to begin."""
    process = project.start("run", "p.pipeline.yaml", *SPARK)
    while process.poll() is None and not project.leftovers():
        time.sleep(0.1)
    time.sleep(5)
    assert process.poll() is None
    return process


def test_a_run_outlives_a_worker(project, spark, numbers):
    table = fresh()
    project.pipeline(*slow(numbers, 1, table))
    process = busy(project)
    spark.workers[1].kill()
    try:
        assert process.wait(240) == 0
    finally:
        spark.workers[1].start()
    assert [tuple(row) for row in spark.rows(f"select count(*), count(distinct id), min(n), max(n) from {table}")] == [(3000,) * 4]


def test_stop_cancels_the_statement(project, spark, numbers):
    table = fresh()
    project.pipeline(*slow(numbers, 20_000, table))
    process = busy(project)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 1
    # Both workers would otherwise be busy for hours.
    assert [tuple(row) for row in spark.rows(f"select count(*) from {numbers['table']}")] == [(3000,)]
    assert spark.rows(f"show tables like '{table}'") == []


def test_a_loop_resumes_on_its_engine_and_loads_each_part_once(project, spark, numbers):
    table, gate = fresh(), {"type": "csv-input", "from": [], "path": "${start:dd}.csv"}
    project.pipeline(numbers, {"type": "filter", "condition": "k = ${start:d} and id < 9"}, output(table, create={}), gate)
    loop = project.workflow({"type": "loop", "each": {"time-span": {"start": "2024-01-01", "end": "2024-01-03", "step": "1 day"}}, "run": "p.pipeline.yaml"})
    (project / "01.csv").write_text("a\n1\n")
    project.samovar("run", loop, *SPARK, status=1)
    (project / "02.csv").write_text("a\n1\n")
    project.samovar("run", loop, "--resume")
    assert sorted(row[0] for row in spark.rows(f"select id from {table}")) == [1, 2, 4, 5, 7, 8]
    assert "".join(file.read_text() for file in project.folder.glob(".samovar/history/*/*.jsonl")).count("is_uncounted") == 4
