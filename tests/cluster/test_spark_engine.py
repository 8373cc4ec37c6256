"""A pipeline gives on Spark what it gives on this machine."""

import json
import math
import random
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


@pytest.mark.parametrize("case", [*cases()])
def test_each_relational_case(project, case):
    document = {"version": 1, **{key: case[key] for key in ["steps", "parameters", "error-limit"] if key in case}}
    (project / "p.pipeline.yaml").write_text(json.dumps(document))
    given = [word for pair in case.get("given", {}).items() for word in ["-p", "=".join(pair)]]
    for step in [*case.get("rows", {}), *case.get("unordered", {})]:
        (here, _), (there, said) = preview(project, step, *given), preview(project, step, *given, *SPARK)
        if step in case.get("unordered", {}) and isinstance(there, list):
            here, there = sorted(here, key=repr), sorted(there, key=repr)
        assert same(there, here), f"{step}: {there} for {here} {said}"


QUERIES = """
select k, count(*), count(distinct n), sum(d), avg(d), avg(n), min(s), max(at), count_if(n > 3), bool_or(n > 8) from t group by k order by k
select k, first(n), last(n), first(n, true), last(s, true), min_by(id, d * 1000 + id), string(size(collect_set(n))) from t group by k order by k
select k, array_join(collect_list(s), '|'), string_agg(s, ','), sum(n) filter (where d > 0), median(n), percentile(n, 0.25) from t group by k order by 1
select round(stddev(n), 9), round(var_pop(n), 9), round(variance(n), 9), round(corr(n, id), 9), count(k, n) from t
select sum(n), count(*), max(s), first(n), string_agg(s, ',') from t where id < 0
select id, row_number() over w, rank() over w, dense_rank() over w, ntile(4) over w, lag(id) over w, lead(s, 2, '-') over w from t window w as (partition by k order by n desc) order by id
select id, sum(n) over (order by k), sum(d) over (order by k rows 2 preceding), count(*) over (), first(n, true) over (partition by k), row_number() over () from t order by id
select id, avg(n) over (order by id range between 3 preceding and 1 following), cume_dist() over (order by n nulls last), nth_value(id, 2) over (partition by k order by id) from t order by id
select id from t a where exists (select 1 from t b where b.id = a.n + 90) and n in (select k from t) order by id
select id, (select max(d) from t b where b.k = a.k) from t a where k not in (select n from t where n > 2) order by id
select k, n from t except select n, k from t order by 1, 2
select k, n from t intersect select n, k from t order by 1, 2
select n from t union select d from t order by 1 desc nulls first limit 20 offset 3
select * from (select id from t union all select -id from t) limit 5 offset 98
select a.id, b.id, c.s from t a full join t b on a.id = b.id + 50 and a.n > 2 left join t c on c.id = b.n order by 1, 2
select k, n, grouping(k), grouping(n), count(*) from t group by cube(k, n) order by 1, 2, 3, 4
select distinct k, s like 'a%', s is null from t order by 1, 2, 3
select id, s from t order by k, s desc
select 1 c, count(*) from t group by 1 having sum(n) > 0
select at + interval 1 month, date(at) - interval 2 hours, date_trunc('week', at), unix_timestamp(at), cast(at as instant), string(at), string(d / 7), string(n / 7), string(1e10 * n) from t
"""


def test_queries_on_random_rows(project):
    chance, fields = random.Random(11), {"id": "int", "k": "int", "n": "bigint", "d": "decimal(9,3)", "s": "string", "at": "timestamp"}
    values = lambda: [chance.randrange(4), chance.randrange(10), chance.randrange(-9999, 9999) / 8, "".join(chance.choices("aB茶😀 '\\$", k=chance.randrange(4))), f"{chance.randrange(1950, 2040)}-01-31 23:{chance.randrange(10, 60)}:00.5"]
    table = rows(fields, *([id, *(None if chance.random() < 0.15 else value for value in values())] for id in range(100)))
    differing = []
    for query in QUERIES.strip().splitlines():
        project.pipeline(table, {"type": "sql", "tables": ["t"], "sql": query}, {"type": "sql", "sql": "select count(*) from s1"})
        (here, why), (there, said) = preview(project, "s1"), preview(project, "s1", *SPARK)
        placement = outline(project)["placements"].get("s1", {})
        if not (isinstance(here, list) and same(here, there) and "sql" in placement):
            first = next((pair for pair in zip(there, here) if not same(*pair)), None) if isinstance(there, list) and isinstance(here, list) else None
            differing.append(f"{query[:60]}: {first} {why} {said} {placement.get('reason')}")
    assert "\n".join(differing) == ""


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
    # Spark's limit on a text's size is its own.
    placed = formulas(project, lambda outcome: " : " not in outcome and "RESULT_TOO_LONG" not in outcome)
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


def test_a_double_becomes_the_same_text(project):
    project.pipeline(rows({"x": "double"}, ["1e10"], ["0.00001"], ["2"]), {"type": "select", "cast": {"x": "string"}})
    assert preview(project, "s1", *SPARK)[0] == preview(project, "s1")[0]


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


def busy(project, spark, numbers, times, table):
    """A run whose join has begun. That has many short tasks, since Spark cannot end one that only computes."""
    sql = f"with ids as (select distinct id from s0) select a.id, count(*) n from ids a cross join ids b where md5(repeat(string(a.id + b.id), {times})) <> '' group by a.id"
    settings = {"spark.sql.shuffle.partitions": 47, "spark.sql.adaptive.enabled": False}
    project.pipeline(numbers, {"type": "sql", "sql": sql}, output(table, create={}), spark={"settings": settings})
    assert on_cluster(project) == ["s0", "s1", "s2"]
    start = len(log(spark))
    process = project.start("run", "p.pipeline.yaml", *SPARK)
    # The first stage of so many tasks is the broadcast's.
    while log(spark)[start:].count("with 47 tasks") < 2:
        assert process.poll() is None
        time.sleep(0.1)
    return process


def log(spark):
    return (spark.folder / "log").read_text(errors="replace")


def test_a_run_outlives_a_worker(project, spark, numbers):
    table = fresh()
    process = busy(project, spark, numbers, 20, table)
    spark.workers[1].kill()
    try:
        assert process.poll() is None and process.wait(240) == 0
    finally:
        spark.workers[1].start()
    assert [tuple(row) for row in spark.rows(f"select count(*), count(distinct id), min(n), max(n) from {table}")] == [(3000,) * 4]


def test_stop_cancels_the_statement(project, spark, numbers):
    table, cancelled = fresh(), log(spark).count("was cancelled")
    process = busy(project, spark, numbers, 1000, table)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 1
    # This waits its turn for a worker.
    assert [tuple(row) for row in spark.rows(f"select count(*) from {numbers['table']}")] == [(3000,)]
    assert log(spark).count("was cancelled") > cancelled and spark.rows(f"show tables like '{table}'") == []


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
