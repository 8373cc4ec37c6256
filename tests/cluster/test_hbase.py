"""HBase's own client reads what is loaded, and writes what is read."""

import json
import random
import shutil
import signal
import struct
import time

import pyarrow.parquet as pq
import pytest
from conftest import TESTS
from steps import codes, connect, fresh, rows

methods = pytest.mark.parametrize("method", ["bulk", "put"])
TEXTS = {"id": "string", "a": "string", "b": "string"}


@pytest.fixture(autouse=True)
def connection(project, hbase):
    connect(project, hb={"url": hbase.url})


def output(table, **settings):
    return {"type": "hbase-output", "connection": "hb", "table": table, "row_key": "id", **settings}


def load(project, source, table, status=0, **settings):
    project.pipeline(source, output(table, **settings))
    return project.run(status=status)


def stored(hbase, table):
    return {(row.decode(), column): value.decode() for row, column, value, _ in hbase.cells(table)}


def numbered(project, count):
    """A shuffled file, and the cells that it gives."""
    ids = random.Random(1).sample(range(count), count)
    (project / "in.csv").write_text("id,a\n" + "".join(f"k{id:06},{id}{'x' * 40}\n" for id in ids))
    return {"type": "csv-input", "path": "in.csv"}, {(f"k{id:06}", "d:a"): f"{id}{'x' * 40}" for id in ids}


def split_during(process, hbase, table, *rows):
    """The run's limit of speed keeps it going until then."""
    time.sleep(2)
    process.send_signal(signal.SIGSTOP)
    for row in rows:
        hbase.split(table, row)
    assert process.poll() is None
    process.send_signal(signal.SIGCONT)
    assert process.wait(300) == 0


def staged(hdfs):
    return [name for name in hdfs.list("/tmp") if name.startswith(".samovar")]


@methods
def test_random_loads_into_a_split_table_leave_the_last_row_of_each_key(project, hbase, hdfs, method):
    table, rng, expected = hbase.create(fresh("shop:t"), "d,meta", "3", "7", "北"), random.Random(9), {}
    keys = [*map(str, range(300)), "北", "北京", "3" * 200, "\0"]
    for nulls in ["delete", "keep", "delete"]:
        values = [[rng.choice(keys), *(rng.choice([None, "", "茶", "y" * rng.randrange(3000)]) for _ in "ab")] for _ in range(900)]
        (project / "in.jsonl").write_text("\n".join(json.dumps(dict(zip(TEXTS, row))) for row in values))
        load(project, {"type": "json-input", "path": "in.jsonl", "fields": TEXTS}, table, method=method, nulls=nulls, family="d", columns={"名": "a", "a": "b", "meta:b": "b"})
        for key, a, b in values:
            expected |= {(key, column): value for column, value in [("d:名", a), ("d:a", b), ("meta:b", b)] if value is not None or nulls == "delete"}
        assert stored(hbase, table) == {cell: value for cell, value in expected.items() if value is not None}
    for key in ["0", "299", "3" * 200, "北京"]:
        assert {column for _, column, *_ in hbase.cells(table, key)} == {column for (own, column), value in expected.items() if own == key and value is not None}
    assert staged(hdfs) == project.leftovers() == []


@methods
def test_a_region_that_splits_during_the_load_gets_its_own_rows(project, hbase, method):
    table, (source, cells) = hbase.create(fresh(), "d", "k010000"), numbered(project, 20_000)
    process = project.start("run", project.pipeline(source, output(table, method=method), speed={"rows-per-second": 4000}))
    split_during(process, hbase, table, "k005000", "k015000")
    assert len(hbase.ask("regions", table)) == 4 and stored(hbase, table) == cells


def test_a_scan_goes_on_through_a_split(project, hbase):
    table, (source, cells) = hbase.create(fresh()), numbered(project, 120_000)
    load(project, source, table, method="bulk")
    project.pipeline({"type": "hbase-input", "connection": "hb", "table": table}, {"type": "csv-output", "path": "out.csv", "header": False}, speed={"rows-per-second": 20_000})
    process = project.start("run", "p.pipeline.yaml")
    split_during(process, hbase, table, "k090000")
    assert (project / "out.csv").read_text().splitlines() == [f"{key},{value}" for (key, _), value in sorted(cells.items())]


def test_a_failed_run_loads_nothing_and_a_killed_commit_is_finished(project, hbase, hdfs):
    table, (source, cells) = hbase.create(fresh(), "d", *(f"k{id:06}" for id in range(500, 10_000, 500))), numbered(project, 10_000)
    report = load(project, rows(TEXTS, ["k", "1", "1"], ["", "2", "2"]), table, status=1, method="bulk")
    assert (codes(report)[0], stored(hbase, table), staged(hdfs)) == ("BAD_CELL_SIZE", {}, [])
    process = project.start("run", project.pipeline(source, output(table, method="bulk")))
    while not any(hbase.cells(table, f"k{id:06}") for id in range(0, 10_000, 2000)):
        assert process.poll() is None
    process.kill()
    process.wait()
    assert len(stored(hbase, table)) < len(cells)
    project.pipeline(rows(TEXTS), {"type": "csv-output", "path": "other.csv"})
    project.run()
    assert (stored(hbase, table), staged(hdfs)) == (cells, [])


def test_values_as_text_and_as_javas_bytes_both_ways(project, hbase):
    table = hbase.create(fresh())
    fields = {"id": "int", "i": "int", "l": "bigint", "f": "double", "t": "boolean", "n": "decimal(20,2)", "m": "decimal(20,2)", "day": "date", "plain": "decimal(5,2)"}
    as_bytes = ["i", "l", "f", "t", "n", "m"]
    load(project, rows(fields, [7, -2, 2**40, 0.5, True, "-1.28", "1.28", "2024-02-29", "1.50"]), table, as_bytes=as_bytes, row_key="concat('k', id)")
    decimals = {f"d:{name}": bytes.fromhex(hbase.ask("decimal", table, text)[0]) for name, text in [("n", "-1.28"), ("m", "1.28")]}
    numbers = {"d:i": struct.pack(">i", -2), "d:l": struct.pack(">q", 2**40), "d:f": struct.pack(">d", 0.5), "d:t": b"\xff"}
    assert {column: value for _, column, value, _ in hbase.cells(table, "k7")} == {**numbers, **decimals, "d:id": b"7", "d:day": b"2024-02-29", "d:plain": b"1.50"}
    hbase.put(table, "k8", "d:i", "12")
    project.pipeline({"type": "hbase-input", "connection": "hb", "table": table, "fields": fields, "as_bytes": as_bytes}, error_limit={"rows": 1})
    assert [[str(value) for value in row] for row in project.rows("s0")] == [["k7", "7", "-2", str(2**40), "0.5", "True", "-1.28", "1.28", "2024-02-29", "1.5"]]
    assert [row[0] for row in project.rows("s0.errors")] == ["k8"]


def test_a_column_that_turns_up_late_is_read_and_a_range_is_kept(project, hbase):
    table = hbase.create(fresh(), "d,e", "m")
    for row, column in [("a", "d:x"), ("m", "d:x"), ("z", "e:y")]:
        hbase.put(table, row, column, row.upper())
    read = lambda **settings: project.pipeline({"type": "hbase-input", "connection": "hb", "table": table, **settings}) and project.rows("s0")
    assert read() == [("a", "A", None), ("m", "M", None), ("z", None, "Z")]
    assert read(family="d", start="b") == read(fields={"d:x": "string"}, start="m", stop="z") == [("m", "M")]
    assert read(start="m", stop="m") == []


def test_mistakes_are_named_before_the_run(project, hbase):
    table, source = hbase.create(fresh(), "d,e"), rows(TEXTS)
    for settings, code in [({}, "WHICH_FAMILY"), ({"family": "x"}, "UNKNOWN_FAMILY"), ({"family": "d", "columns": {"a": "a", "d:a": "b"}}, "SAME_CELL"), ({"connection": "hbase:/x"}, "BAD_HBASE_URL")]:
        assert codes(load(project, source, table, 2, **settings))[0] == code
    assert codes(load(project, source, table + "x", 2)) == ["NO_HBASE_TABLE"]
    assert "/absent" in load(project, source, table, 2, connection=hbase.url.split("?")[0] + "/absent")["said"]
    hbase.ask("disable", table)
    assert codes(load(project, source, table, 2, family="d")) == ["HBASE_TABLE_DISABLED"]


def test_the_task_loads_the_files_of_a_production_date(project, hbase, hdfs):
    table, folder = hbase.create(fresh(), "d", "5"), f"/tmp/{fresh()}"
    for name, text in [("20220303/users-16-a", "1\t007\n"), ("20220303/users-16-b", "9\t1.50\n1\t008\n"), ("20220303/users-17", "2\tx\n"), ("20220304/users-16", "3\tx\n")]:
        hdfs.put(f"{folder}/{name}", text.encode())
    settings = {"tableName": f"hb.{table}", "path": f"{hdfs.url}{folder}/{{yyyyMMdd}}/", "productionDate": "2022.03.03 16:00:00", "fileFilter": r"^\w{5}-{HH}"}
    start = time.time() * 1000
    project.samovar("run", project.workflow({"type": "HBaseBulkLoad", **settings, "header": False, "rowKey": "column1", "columns": {"v": "column2"}}))
    assert stored(hbase, table) == {("1", "d:v"): "008", ("9", "d:v"): "1.50"}
    assert all(stamp >= start for *_, stamp in hbase.cells(table))
    assert "fileFilter" in project.samovar("check", project.workflow({"type": "HBaseBulkLoad", **settings, "fileFilter": "(", "rowKey": "1"}), status=2).stderr


@pytest.mark.parametrize("kind", ["csv", "parquet", "result"])
def test_the_task_loads_what_an_earlier_action_has_made(project, hbase, kind):
    table, last = hbase.create(fresh()), {"type": f"{kind}-output", "path": None if kind == "result" else "out/${day}." + kind}
    project.pipeline(rows(TEXTS, ["01", "", None], ["02", "x,y", "茶"]), last, parameters={"day": {"default": "0"}})
    task = {"type": "HBaseBulkLoad", "tableName": f"hb.{table}", "rowKey": "id", "upstream": None if kind == "result" else "a0"}
    project.samovar("run", project.workflow({"type": "pipeline", "run": "p.pipeline.yaml", "parameters": {"day": "1"}}, task))
    assert stored(hbase, table) == {("01", "d:a"): "", ("02", "d:a"): "x,y", ("02", "d:b"): "茶"}


def test_statistics_are_result_rows(project, hbase):
    full, off = hbase.create(fresh(), "d,e", "k020000", "k040000"), hbase.create(fresh())
    load(project, numbered(project, 60_000)[0], full, method="bulk", family="d")
    hbase.ask("disable", off)
    # The master hears of the files a moment later.
    time.sleep(3)
    fields = {"table": "string", "families": "string", **dict.fromkeys(["rows", "regions", "store_files", "store_mb"], "int")}
    project.pipeline({"type": "result-input", "fields": fields}, {"type": "parquet-output", "path": "out.parquet"})
    project.samovar("run", project.workflow({"type": "HBaseStatistic", "connection": "hb", "tables": [full, off]}, {"type": "pipeline", "run": "p.pipeline.yaml"}))
    assert [list(row.values()) for row in pq.read_table(project / "out.parquet").to_pylist()] == [[full, "d,e", 60_000, 3, 3, 3], [off, "d", None, None, None, None]]


def test_the_sample_runs(project, hbase):
    shutil.copytree(TESTS.parent / "samples", project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out", "warehouse", ".samovar"))
    with (project / "samovar.yaml").open("a") as file:
        file.write(f"environments: {{ test: {{ variables: {{ hbase_url: '{hbase.url}' }} }} }}\n")
    hbase.create("orders")
    project.samovar("run", "tasks/hbase.workflow.yaml", "--env", "test")
    assert (b"003_10001", "d:tea", b"Pu'er") in [cell[:3] for cell in hbase.cells("orders", "003_10001")]
