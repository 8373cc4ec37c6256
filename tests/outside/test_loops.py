"""Loops, and what a resume repeats."""

import contextlib
import json
import random
import shutil
import signal
import subprocess
import time

import commit_proxy
import duckdb
import pytest
from conftest import ROOT, on, on_all, on_servers, table, typed


def ledger(project):
    """The last run's entries by their keys."""
    files = sorted(project.folder.glob(".samovar/history/*/ledger.jsonl"))
    entries = {}
    for line in files[-1].read_text().splitlines() if files else []:
        with contextlib.suppress(ValueError):
            entry = json.loads(line)
            entries[entry["key"]] = entry
    return entries


def states(project):
    return [entry["state"] for entry in ledger(project).values() if "iteration" in entry]


def last_run(project):
    return max(project.folder.glob(".samovar/history/*/ledger.jsonl")).parent.name


def wait_until(is_so, process):
    while not is_so():
        assert process.poll() is None
        time.sleep(0.005)


def appending(project, *names, before=()):
    """A pipeline that adds a row of these variables to a Hive table."""
    output = {"type": "hive-output", "table": "default.seen", "create": {"format": "parquet"}, "load": "append"}
    return project.pipeline({"type": "get-variables", "fields": dict.fromkeys(names, "string")}, *before, output)


def seen(project):
    return duckdb.sql(f"from '{project / 'warehouse/**/*.parquet'}' order by all").fetchall()


def days(count):
    return {"time-span": {"start": "2024-01-01", "end": f"2024-01-{count + 1:02}", "step": "1 day"}}


def test_the_contracts_backfill(project, data):
    for name in ["backfill.workflow.yaml", "month.pipeline.yaml"]:
        shutil.copy(ROOT / "tests/contract" / name, project.folder)
    output = {"type": "table-output", "connection": "sqlite:tpch.db", "table": "orders", "create": {}}
    project.samovar("run", project.pipeline({"type": "csv-input", "path": str(data / "orders.csv")}, output))
    assert "Backfill finished" in project.samovar("run", "backfill.workflow.yaml").stderr
    ours = duckdb.sql(f"select o_orderkey, month::text from '{project / 'warehouse/ods.db/orders_by_month/*/*.parquet'}' order by 1")
    assert ours.fetchall() == duckdb.sql(f"select o_orderkey, strftime(o_orderdate, '%Y%m') from '{data / 'orders.csv'}' order by 1").fetchall()
    assert states(project) == ["done"] * 84


@on("mariadb")
@pytest.mark.parametrize("sample", ["4-monthly-backfill", "5-monthly-backfill-with-scripts"])
def test_a_sample_that_is_killed_in_month_17_resumes(project, server, sample):
    shutil.copytree(ROOT / "samples", project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out", "warehouse", ".samovar"))
    # Appending would show a repeated month, which overwriting hides.
    month = project / "backfill/month.pipeline.yaml"
    month.write_text(month.read_text().replace("load: overwrite", "load: append"))
    server.execute(
        "create table t (id int primary key, order_date date, key (order_date))",
        "insert into t select seq, '2021-04-01' + interval seq % 1096 day from seq_1_to_5000",
        "create or replace view orders as select id, order_date, if(order_date like '2022-08-15', get_lock('month', 60), 1) as waited from t",
    )
    arguments = ["run", f"{sample}.workflow.yaml", "-p", f"source={server.url()}"]
    with server.connect() as holder:
        holder.cursor().execute("select get_lock('month', 60)")
        process = project.start(*arguments)
        wait_until(lambda: server.execute("select 1 from information_schema.processlist where state = 'User lock'"), process)
        process.kill()
        process.wait()
    files = f"'{project / 'warehouse/ods.db/order_history/*/*.parquet'}'"
    assert duckdb.sql(f"select count(distinct month) from {files}").fetchall() == [(16,)]
    assert "--resume" in project.samovar(*arguments, status=2).stderr
    project.samovar(*arguments, "--resume")
    assert duckdb.sql(f"select id, order_date from {files} order by 1").fetchall() == server.execute("select * from t order by 1")
    assert not project.leftovers()
    server.execute("drop view orders")


def test_a_commit_that_the_ledger_missed_is_not_repeated(project):
    workflow = project.workflow({"type": "loop", "each": days(5), "run": appending(project, "index")})
    project.samovar("run", workflow)
    folder = project / ".samovar/history" / last_run(project)
    text = (folder / "ledger.jsonl").read_text()
    (folder / "ledger.jsonl").write_text(text[: text.index('"done"')])
    project.samovar("resume", folder.name)
    assert (seen(project), states(project)) == ([(str(index),) for index in range(1, 6)], ["done"] * 5)


@pytest.mark.parametrize("parallel", [1, 3])
def test_kills_at_random_moments(project, parallel):
    workflow = project.workflow({"type": "loop", "each": days(30), "run": appending(project, "index"), "parallel": parallel})
    chance = random.Random(parallel)
    for reached in [1, 4, 8, 12, 16]:
        process = project.start("run", workflow, *(["--resume"] if reached > 1 else []), stderr=subprocess.DEVNULL)
        wait_until(lambda: states(project).count("done") >= reached, process)
        time.sleep(chance.random() / 50)
        process.kill()
        process.wait()
    project.samovar("run", workflow, "--resume")
    assert sorted(int(index) for (index,) in seen(project)) == list(range(1, 31))
    assert not project.leftovers()


@on_servers
@pytest.mark.parametrize("at, lets_through", [(5, False), (5, True), (6, True)])
def test_a_kill_at_a_databases_commit(project, server, at, lets_through):
    """An iteration commits twice: its rows with a receipt, then the receipt's removal."""
    server.execute("create table t (n int)")
    with commit_proxy.before(server) as proxy:
        project.pipeline(typed({"n": "int"}, ["${index}"]), table(server, "output", "t", connection=proxy.url))
        workflow = project.workflow({"type": "loop", "each": days(5), "run": "p.pipeline.yaml"})
        proxy.at, proxy.lets_through, proxy.blow = at, lets_through, lambda: process.kill()
        process = project.start("run", workflow)
        assert process.wait() == -signal.SIGKILL
        assert len(server.execute("select * from t")) == 2 + lets_through
        project.samovar("run", workflow, "--resume")
    assert server.execute("select n from t order by 1") == [(n,) for n in range(1, 6)]


@pytest.mark.parametrize("on_failure, first", [("stop", ["done", "failed", "pending", "pending"]), ("continue", ["done", "failed", "done", "done"])])
def test_failures_are_run_again(project, on_failure, first):
    for index in [1, 3, 4]:
        (project / f"{index}.csv").write_text(f"n\n{index}\n")
    output = {"type": "hive-output", "table": "default.seen", "create": {"format": "parquet"}, "load": "append"}
    pipeline = project.pipeline({"type": "csv-input", "path": "${index}.csv"}, output)
    workflow = project.workflow({"type": "loop", "each": days(4), "run": pipeline, "on_failure": on_failure})
    assert "2.csv" in project.samovar("run", workflow, status=1).stderr
    assert states(project) == first
    (project / "2.csv").write_text("n\n2\n")
    project.samovar("resume", last_run(project), "--failed", status=int(on_failure == "stop"))
    assert states(project) == ["done", "done", *first[2:]]
    project.samovar("resume", last_run(project))
    project.samovar("resume", last_run(project), "--only", "a0#1/3")
    assert seen(project) == [(1,), (2,), (3,), (3,), (4,)]


@pytest.mark.parametrize(
    "zone, span, starts",
    [
        ("UTC", ["2024-01-31", "2024-04-15", "1 month"], ["01-31 00", "02-29 00", "03-31 00", "04-15 00"]),
        ("UTC", ["2024-02-29", "2026-01-01", "1 year"], ["02-29 00", "02-28 00", "01-01 00"]),
        ("America/New_York", ["2024-03-09", "2024-03-12", "1 day"], ["03-09 00", "03-10 00", "03-11 00", "03-12 00"]),
        ("America/New_York", ["2024-03-10", "2024-03-10 04:00:00", "1 hour"], ["03-10 00", "03-10 01", "03-10 03", "03-10 04"]),
    ],
)
def test_time_spans_meet(project, zone, span, starts):
    (project / "samovar.yaml").write_text(f"time-zone: {zone}\n")
    each = {"time-span": dict(zip(["start", "end", "step"], span))}
    parameters = {"a": "${start:MM-dd HH}", "b": "${end:MM-dd HH}"}
    project.samovar("run", project.workflow({"type": "loop", "each": each, "run": appending(project, "index", "a", "b"), "parameters": parameters}))
    assert [row[1:] for row in seen(project)] == list(zip(starts, starts[1:]))


def test_each_file_as_they_were_at_the_start(project):
    (project / "in").mkdir()
    for name in ["a", "b ${x}", "c"]:
        (project / f"in/{name}.csv").write_text("n\n1\n")
    moved = {"type": "files", "operation": "move", "path": "${file}", "to": "done/"}
    gate = [{"type": "file-exists", "path": "open", "after": "a0.failure"}, {"type": "abort", "after": "a1.failure"}]
    load = {"type": "pipeline", "run": appending(project, "file_name"), "after": ["a0", "a1"]}
    inner = project.workflow({"type": "condition", "condition": "'${file_name}' != 'c.csv'"}, *gate, load, moved, name="inner")
    workflow = project.workflow({"type": "loop", "each": {"file": "in/*.csv"}, "run": inner})
    project.samovar("run", workflow, status=1)
    (project / "open").touch()
    project.samovar("run", workflow, "--resume")
    assert seen(project) == [("a.csv",), ("b ${x}.csv",), ("c.csv",)]
    assert not list((project / "in").iterdir())


@on_all
def test_each_table(project, server):
    server.execute("create table t (n int)", "create table u (n int)")
    each = {"table": {"connection": server.url(), "pattern": "[TU]"}}
    project.samovar("run", project.workflow({"type": "loop", "each": each, "run": appending(project, "table")}))
    assert seen(project) == [("t",), ("u",)]


@on("mariadb")
def test_tables_with_their_schema_are_not_copied_onto_themselves(project, server):
    server.execute("create table t (n int)", "insert into t values (1), (2)", "create or replace database copies", "create table copies.t (n int)")
    each = {"table": {"connection": server.url(), "pattern": "test.t"}}

    def copy(target, status):
        other = server.url().removesuffix("test") + "copies"
        body = project.pipeline(table(server, "input", "${table}", where="n = 1"), table(server, "output", target, connection=other, mode="replace-all"))
        return project.samovar("run", project.workflow({"type": "loop", "each": each, "run": body}), "--restart", status=status).stderr

    assert "${table_name}" in copy("${table}", 1)
    copy("${table_name}", 0)
    assert [server.execute(f"select n from {name} order by n") for name in ["t", "copies.t"]] == [[(1,), (2,)], [(1,)]]
    server.execute("drop database copies")


def test_a_loop_that_would_repeat_its_pipelines_defaults_is_refused(project):
    days = {"time-span": {"start": "2024-01-01", "end": "2024-01-03", "step": "1 day"}}
    body = project.pipeline(typed({"day": "string"}, ["${from}"]), {"type": "csv-output", "path": "${from}.csv"}, parameters={"from": {"default": "x"}})
    loop = lambda status, **given: project.samovar("run", project.workflow({"type": "loop", "each": days, "run": body, "parameters": given}), status=status)
    assert "(from) a value such as `${start}`" in loop(2).stderr
    loop(0, **{"from": "${start:yyyyMMdd}"})
    assert sorted(file.name for file in project.folder.glob("*.csv")) == ["20240101.csv", "20240102.csv"]


def test_each_result_row(project):
    project.pipeline(typed({"city": "string", "n": "int"}, ["北京", 1], ["O'Hare", None]), {"type": "result-output"})
    (project / "p.pipeline.yaml").rename(project / "list.pipeline.yaml")
    loop = {"type": "loop", "each": {"result-row": True}, "run": appending(project, "city", "n")}
    project.samovar("run", project.workflow({"type": "pipeline", "run": "list.pipeline.yaml"}, loop))
    assert seen(project) == [("O'Hare", ""), ("北京", "1")]


def test_while_sees_what_iterations_set(project):
    double = {"type": "set-variables", "variables": {"n": "cast(n as int) * 2"}}
    output = {"type": "hive-output", "from": "s0", "table": "default.seen", "create": {"format": "parquet"}, "load": "append"}
    pipeline = project.pipeline({"type": "get-variables", "fields": {"n": "int"}}, double, output)
    project.samovar("run", project.workflow({"type": "set-variables", "variables": {"n": "1"}}, {"type": "loop", "each": {"while": "${n} < 10"}, "run": pipeline}))
    assert seen(project) == [(1,), (2,), (4,), (8,)]
