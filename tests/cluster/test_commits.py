"""Crashes, and runs that meet."""

import random
import shutil
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from steps import connect, fresh, ids, load, location, output, read

PARTS = 12
CSV = {"type": "csv-input", "path": "in.csv"}


def write_rows(project, mark):
    (project / "in.csv").write_text("id,mark,part\n" + "".join(f"{n},{mark},{n % PARTS}\n" for n in range(240)))


def marks(project, table):
    """Of a table that holds the rows of one load."""
    found = read(project, table)
    assert sorted(row[0] for row in found) == list(range(240))
    return {row[1] for row in found}


@pytest.fixture
def project(project, hive):
    connect(project, hive={"url": hive.url, "metastore": hive.metastore.url})
    return project


@pytest.mark.parametrize("format", ["orc", "iceberg"])
def test_a_kill_at_any_moment_leaves_the_old_rows_or_after_recovery_the_new(project, hive, spark, hdfs, format):
    table, dice, outcomes = fresh(), random.Random(6), set()
    settings = {"create": {"format": format, "engine": "spark"}, "partition": "part", "load": "overwrite"}
    write_rows(project, 0)
    load(project, CSV, table, **settings)
    current, took = 0, load(project, CSV, table, **settings)["elapsed_ms"] / 1000
    for mark in range(1, 60):
        write_rows(project, mark)
        run = project.start("run", project.pipeline(CSV, output(table, **settings)), stderr=subprocess.DEVNULL)
        time.sleep(dice.uniform(0, took * 1.2))
        run.kill()
        was_killed = run.wait() != 0
        project.samovar("sql", "select 1")
        (now,) = marks(project, table)
        assert now in [current, mark]
        current = now
        outcomes |= {now == mark} if was_killed else set()
        if mark >= 12 and len(outcomes) == 2:
            break
    assert outcomes == {True, False}
    assert spark.rows(f"select count(*), min(mark), max(mark) from {table}") == [(240, current, current)]
    assert not [name for name in hdfs.list(location(hive, table)) if name.startswith(".")] and not project.leftovers()


@pytest.mark.parametrize("format", ["orc", "iceberg"])
@pytest.mark.parametrize("strategy", ["append", "overwrite"])
def test_runs_of_several_projects_on_one_new_table(project, tmp_path_factory, format, strategy):
    table = fresh()

    def run(mark):
        own = type(project)(tmp_path_factory.mktemp(f"run{mark}"))
        shutil.copy(project / "samovar.yaml", own.folder)
        write_rows(own, mark)
        load(own, CSV, table, create={"format": format, "engine": "spark"}, partition="part", load=strategy)

    with ThreadPoolExecutor() as pool:
        list(pool.map(run, range(4)))
    if strategy == "append":
        assert sorted(row[:2] for row in read(project, table)) == [(n, mark) for n in range(240) for mark in range(4)]
    else:
        assert len(marks(project, table)) == 1


def test_a_failed_run_leaves_no_table_and_no_file(project, hive, hdfs):
    table = fresh()
    before = hdfs.list(hive.metastore.external_warehouse).keys()
    (project / "in.csv").write_text("id\n" + "1\n" * 300_000 + "x\n")
    load(project, CSV, table, create={}, status=1)
    assert hive.rows(f"show tables '{table}'") == [] and hdfs.list(hive.metastore.external_warehouse).keys() == before


def test_post_sql_goes_on_after_a_kill_without_repeating_what_is_done(project, hive):
    table, first, last = fresh(), fresh(), fresh()
    after = [f"create external table {first} (id int)", "select reflect('java.lang.Thread', 'sleep', cast(2000 as bigint))", f"alter table {first} rename to {last}"]
    run = project.start("run", project.pipeline(ids(1), output(table, create={}, post_sql=after)), stderr=subprocess.DEVNULL)
    while not list(project.folder.glob(".samovar/runs/*/notes-*")):
        assert run.poll() is None
        time.sleep(0.01)
    run.kill()
    run.wait()
    assert project.samovar("sql", "select 1").stderr == ""
    assert hive.sql(f"select * from {table}", f"show tables '{first}'", f"show tables '{last}'") == [[(1,)], [], [(last,)]]


def test_an_overwrite_in_epochs_keeps_every_epoch(project, hive):
    with sqlite3.connect(project / "source.db") as source:
        source.execute("create table t as with recursive n(id) as (select 1 union all select id + 1 from n where id < 6) select cast(id as integer) id from n")
    for format in ["text", "iceberg"]:
        table, audit = fresh(), fresh()
        load(project, ids(99), table, create={"format": format, "engine": "spark"})
        steps = {"type": "table-input", "connection": "sqlite:source.db", "table": "t"}, output(table, load="overwrite", post_sql=[f"create external table {audit} (id int)"])
        project.pipeline(*steps, restore={"column": "id", "rows": 2})
        assert project.run()["commits"] > 1
        assert read(project, table) == [(n,) for n in range(1, 7)] and hive.rows(f"show tables '{audit}'")
