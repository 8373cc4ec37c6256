"""Speed, saved bad rows, the log, metrics and the balance."""

import datetime
import json
import re
import time
import urllib.request
from decimal import Decimal

import duckdb
import pytest
import servers
from conftest import MYSQLS, on, on_all, table, typed


@pytest.mark.parametrize("speed", [{"rows-per-second": 1000}, {"bytes-per-second": 10_000}])
def test_a_limit_holds_all_inputs_together_back(project, speed):
    (project / "in.csv").write_text("text\n" + "123456789\n" * 600)
    source = {"type": "csv-input", "path": "in.csv", "from": []}
    project.pipeline(source, source, {"type": "union", "from": ["s0", "s1"]}, {"type": "csv-output", "path": "out.csv"}, speed=speed)
    start = time.monotonic()
    assert project.run()["balance"]["s3"] == [1200, 1200, 0, 0]
    # Only the least time, which no load on the machine can break.
    assert time.monotonic() - start > 1


def test_each_step_balances(project):
    steps = [{"type": "filter", "condition": "n <> 1"}, {"type": "formula", "fields": {"part": "6 / n"}}, {"type": "group", "fields": {"all": "sum(part)"}}]
    project.pipeline(typed({"n": "int"}, [0], [1], [1], [2], [3]), *steps, error_limit={"percent": 20})
    assert project.run()["balance"] == {"s0": [5, 5, 0, 0], "s1": [5, 3, 2, 0], "s2": [3, 2, 0, 1], "s3": [2, 1, 1, 0]}
    project.pipeline(typed({"n": "int"}, [0], [2]), *steps, error_limit={"percent": 49.9})
    assert "1 of the 2 rows read were bad" in project.run(status=1)["said"]


@on_all
def test_bad_rows_are_saved_shown_and_replayed_once(server, project):
    blob = "bytea" if server.kind == "postgresql" else "blob"
    server.execute(f"create table t (id int primary key, day date, amount decimal(9,2), note text, raw {blob}, dt text)", "insert into t (id) values (2)")
    lines = ["1;31/01/2024;1,5;a", "2;30/01/2024;2,5;\\N", "3;29/01/2024;oops;", "4;28/01/2024", "5;27/01/2024;0;b"]
    (project / "in.csv").write_text("\n".join(["id;day;amount;note", *lines]))
    fields = {"day": {"type": "date", "mask": "dd/MM/yyyy"}, "amount": {"type": "decimal(9,2)", "mask": "#.##0,00"}}
    source = {"type": "csv-input", "path": "in.csv", "fields": fields, "null-text": "\\N", "delimiter": ";"}
    steps = lambda amount: [source, {"type": "formula", "fields": {"amount": amount, "raw": "unhex('00ff')", "dt": "'${bizdate}'"}}, table(server, "output", "t")]
    names = lambda: sorted(re.sub(r".*-", "", file.name) for file in (project / "bad-rows/p").iterdir())

    project.pipeline(*steps("amount * amount / amount"), dirty={}, error_limit={"rows": 1})
    [failed, *_] = project.run(status=1)["bad_row_files"]
    assert "twice" in project.run("--replay", failed, status=2)["said"]
    for file in (project / "bad-rows/p").iterdir():
        file.unlink()
    project.pipeline(*steps("amount * amount / amount"), dirty={}, error_limit={"rows": 4})
    saved = project / sorted(project.run("-p", "bizdate=20200101")["bad_row_files"], key=lambda name: name[-8:])[0]
    assert names() == ["s0.jsonl", "s1.jsonl", "s2.jsonl"]
    shown = [json.loads(line) for line in project.samovar("bad-rows", str(saved), "--format", "jsonl").stdout.splitlines()]
    assert [(row["id"], row["error_field"], row["error_value"], row["error_line"]) for row in shown] == [("3", "amount", "oops", "4"), ("4", None, lines[3], "5")]

    # One fix each: to the data, to the pipeline and to the target. The short line stays bad.
    saved.write_text(saved.read_text().replace('"amount":"oops"', '"amount":"1.003,5"'))
    project.pipeline(*steps("amount"), dirty={}, error_limit={"rows": 1})
    server.execute("delete from t where id = 2")
    project.run("--replay")
    assert names() == ["s0.jsonl", "s0.replayed.jsonl", "s1.replayed.jsonl", "s2.replayed.jsonl"]
    assert "could not be cut" in project.run("--replay")["said"]
    rows = [(id, str(day), float(amount), note, bytes(raw), dt) for id, day, amount, note, raw, dt in server.execute("select * from t order by id")]
    expected = [(1, "2024-01-31", 1.5, "a"), (2, "2024-01-30", 2.5, None), (3, "2024-01-29", 1003.5, ""), (5, "2024-01-27", 0, "b")]
    assert rows == [(*row, b"\x00\xff", "20200101") for row in expected]


def test_a_replay_adds_to_a_partition_that_its_run_overwrote(project):
    steps = lambda formula, *more: [typed({"n": "int"}, [0], [2]), {"type": "formula", "fields": {"part": formula}}, *more]
    hive = {"type": "hive-output", "table": "d.t", "create": {}, "partition": "dt=${bizdate}", "load": "overwrite"}
    project.pipeline(*steps("6 / n", hive), dirty={}, error_limit={"rows": 1})
    project.run()
    project.pipeline(*steps("try_divide(6, n)", {"type": "csv-output", "path": "out.csv"}), dirty={})
    assert "Each commit replaces this file" in project.run("--replay", status=2)["said"]
    project.pipeline(*steps("try_divide(6, n)", hive), dirty={})
    project.run("--replay")
    assert "no saved bad rows" in project.run("--replay")["said"]
    assert duckdb.sql(f"select n, part from '{project / 'warehouse/d.db/t/*/*.parquet'}' order by 1").fetchall() == [(0, None), (2, 3)]


def test_a_replay_through_a_union_loads_none_of_the_other_rows_again(project):
    (project / "in.csv").write_text("n,code\n1,1\noops,2\n")
    steps = [
        {"name": "file", "type": "csv-input", "path": "in.csv", "fields": {"n": "int"}},
        {"name": "typed", "type": "rows", "fields": {"n": "int", "code": "string", "more": "string"}, "rows": [[3, "007", "x"]]},
        {"name": "both", "type": "union", "from": ["typed", "file"]},
        {"name": "share", "type": "formula", "from": "both", "fields": {"q": "6 div (n - ${zero})", "tag": "concat(code, coalesce(more, '-'))"}},
        {"name": "again", "type": "union", "from": ["share", "both"]},
        {"name": "out", "type": "hive-output", "from": "again", "table": "d.t", "create": {}},
    ]
    write = lambda zero: (project / "p.pipeline.yaml").write_text(json.dumps({"version": 1, "dirty": {}, "error-limit": {"rows": 2}, "steps": steps}).replace("${zero}", zero))
    write("1")
    [saved] = [project / file for file in project.run()["bad_row_files"] if file.endswith("file.jsonl")]
    saved.write_text(saved.read_text().replace('"n":"oops"', '"n":"2"'))
    write("0")
    project.run("--replay")
    rows = duckdb.sql(f"select n, tag from '{project / 'warehouse/d.db/t/*.parquet'}' order by all").fetchall()
    assert rows == [(1, "1-"), (1, None), (2, "2-"), (2, None), (3, "007x"), (3, None)]
    starts = [run["started"] for run in json.loads(project.samovar("history", "--json").stdout)]
    assert len(set(starts)) == len(starts) == 3


def test_the_log_has_its_level_folder_and_pattern_and_no_password(project):
    def logged(**log):
        project.pipeline(typed({"n": "string", "url": "string"}, ["1", "${url}"], ["x\nERROR forged", ""]), {"type": "select", "cast": {"n": "int"}}, error_limit={"rows": 1}, log={"folder": "my logs", **log})
        project.run("-p", "url=mysql://u:s3cret@host/db")
        [file] = (project / "my logs").iterdir()
        return file.read_text().splitlines(), file.unlink()

    lines, _ = logged()
    assert re.fullmatch(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d\.\d{3} INFO  p - started with .*mysql://u:\*\*\*@host/db.*", lines[0])
    assert lines[2].endswith("s0 - 2 read = 2 written + 0 filtered + 0 bad") and lines[3].endswith("s1 - 2 read = 1 written + 0 filtered + 1 bad")
    assert [line[:12] for line in logged(level="warn", pattern="%5p|%-3c|%%%m")[0]] == [" WARN|s1 |%r", " WARN|p  |%1"]
    chunjun = "%d{yyyy-MM-dd HH:mm:ss.SSS} [%thread] %-5level %logger{60} %X{sourceThread} - %msg%n"
    assert sum("[p] DEBUG s1" in line for line in logged(level="debug", pattern=chunjun)[0]) == 1
    project.pipeline(typed({"n": "int"}), log={"pattern": "%q"})
    assert "setting log/pattern: A log pattern has no `%q`" in project.run(status=2)["said"]


@on(*MYSQLS)
def test_metrics_reach_a_pushgateway_and_a_table(server, project):
    server.execute("create table t (id int, moment datetime)", "create table u (metric_name varchar(99), metric_value varchar(99))", "drop table if exists samovar_metrics")
    steps = table(server, "input", "t", incremental={"column": "moment"}), {"type": "csv-output", "path": "out.csv"}
    with servers.pushgateway() as gateway:
        for hour, name in [(8, "samovar_metrics"), (9, "u")]:
            server.execute(f"insert into t values (1, '1970-01-01 0{hour}:00:00')")
            project.pipeline(*steps, metrics={"pushgateway": gateway, "connection": server.url(), "table": name, "job": '订单/"a"'})
            assert project.run()["problems"] == []
        [group] = json.load(urllib.request.urlopen(f"{gateway}/api/v1/metrics"))["data"]
    value = lambda name, index=0: group[f"samovar_{name}"]["metrics"][index]
    assert group["labels"] == {"job": '订单/"a"'}
    assert [Decimal(value(name)["value"]) for name in ["start_location", "end_location", "rows_in", "succeeded"]] == [0, 3_600_000, 1, 1]
    assert value("end_location")["labels"]["location"] == "1970-01-01 09:00:00"
    stored = dict(server.execute("select * from u"))
    assert [stored[name] for name in ["startLocation", "endLocation", "numWrite"]] == ["1970-01-01 08:00:00", "1970-01-01 09:00:00", "1"]
    [(step, written)] = server.execute("select task_name, gmt_create from samovar_metrics where metric_name = 'endLocation'")
    assert step == "s0" and isinstance(written, datetime.datetime)
    assert "did not reach the Pushgateway" in project.run()["said"]
