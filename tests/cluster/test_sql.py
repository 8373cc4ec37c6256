"""SQL on HiveServer2 and on Spark's Thrift Server."""

import json
import subprocess
import time

import pytest
from steps import connect, fresh, ids, load, read


@pytest.fixture
def project(project, hive, spark):
    connect(project, hive={"url": hive.url}, spark={"url": spark.url})
    return project


@pytest.mark.parametrize("connection", ["hive", "spark"])
def test_a_query_gives_typed_fields_and_all_its_rows(project, connection):
    typed = "select true a, 1Y b, 2S c, 3 d, 4L e, cast(0.1 as float) f, cast(0.1 as double) g, 1.50BD h, date '0001-01-01' i, timestamp '2024-01-02 03:04:05.123456' j, '北' k, unhex('00ff') l, array(1) m, cast(null as int) n"
    (row,) = read(project, connection=connection, sql=f"set x=1; -- a comment; with a semicolon\nwith q as ({typed}) select * from q;")
    assert row == (True, 1, 2, 3, 4, 0.1, 0.1, 1.5, "0001-01-01", "2024-01-02T03:04:05.123456", "北", "00ff", "[1]", None)
    fields = json.loads(project.samovar("check", "p.pipeline.yaml", "--json").stdout)["steps"]["s0"]["main"]
    assert [field["name"] for field in fields] == list("abcdefghijklmn") and fields[5]["type"] == "float"
    many = read(project, connection=connection, sql="select pos from (select 1) o lateral view posexplode(split(space(24999), ' ')) t as pos, v")
    assert sorted(many) == [(n,) for n in range(25_000)]


def test_checking_never_runs_a_statement_that_writes(project, hive):
    table = fresh()
    load(project, ids(1), table, create={})
    for sql in [f"drop table {table}", f"drop table {table}; select 1", f"with q as (select 2) insert into {table} select * from q", f"from {table} insert overwrite table {table} select 3"]:
        project.pipeline({"type": "hive-input", "connection": "hive", "sql": sql})
        assert "only reads" in project.samovar("check", "p.pipeline.yaml", status=2).stderr
    assert read(project, table) == [(1,)]


def test_a_script_from_the_command_line_and_from_an_action(project, hive):
    table = fresh()
    script = f"""-- it's a script
set hivevar:mark=a/*c;
create external table if not exists {table} (text string) /* ; */ stored as orc;
insert into {table} values ('${{hivevar:mark}};\\'');
select text from {table};
"""
    (project / "load.hql").write_text("\ufeff" + script)
    assert project.samovar("sql", "--file", "load.hql", "--connection", "hive", "--format", "csv").stdout == "text\na/*c;'\n"

    (project / "load.hql").write_text(script + f"insert into {table} values ('${{who}}')")
    checks = {"type": "table-exists", "connection": "hive", "table": table}, {"type": "table-condition", "connection": "hive", "sql": f"select count(*) n from {table}", "condition": "n = 3"}
    flow = project.workflow({"type": "sql", "connection": "hive", "file": "load.hql"}, *checks, {"type": "files", "operation": "write", "path": "done"}, parameters={"who": {}})
    project.samovar("run", flow, "-p", "who=o'brien\\")
    assert (project / "done").exists() and ("o'brien\\",) in read(project, table)

    failed = project.samovar("sql", "select 1; select * from missing; drop table " + table, "--connection", "hive", status=1)
    assert "#2" in failed.stderr and "missing" in failed.stderr and hive.rows(f"show tables '{table}'")


def test_stopping_ends_a_statement_that_is_under_way(project):
    endless = "select count(*) from (select reflect('java.lang.Thread', 'sleep', cast(600000 as bigint)) s from range(2)) q where s is null"
    run = project.start("run", project.workflow({"type": "sql", "connection": "spark", "sql": endless}), stderr=subprocess.PIPE)
    time.sleep(3)
    run.terminate()
    assert run.wait(timeout=60) == 1 and "Not finished" in run.stderr.read()
