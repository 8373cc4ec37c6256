"""Each sink that needs no cluster, under each fault of `tests/faults`."""

import dataclasses
import json
from xml.etree import ElementTree

import faults
import hudi_tables
import openpyxl
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
import warehouse
from conftest import table
from faults import Sink
from topics import Topic

POINT = ({"type": "formula", "fields": {"place": "'POINT (1 2)'"}},)
FEATURES = {"id_field": "id", "geometries": {"place": "Point"}}
FILES = {
    "csv": ({"header": False}, lambda file: [line.split(",")[0] for line in file.read_text().splitlines()]),
    "text": ({"widths": {"id": 8}}, lambda file: file.read_text().split()),
    "json": ({}, lambda file: [json.loads(line)["id"] for line in file.read_text().splitlines()]),
    "parquet": ({}, lambda file: pq.read_table(file)["id"].to_pylist()),
    "orc": ({}, lambda file: pyarrow.orc.read_table(file)["id"].to_pylist()),
    "excel": ({"header": False, "path": "out/rows.xlsx"}, lambda file: [row[0] for row in openpyxl.load_workbook(file).active.values]),
    "xml": ({}, lambda file: [id.text for id in ElementTree.parse(file).iter("id")]),
}
TABLES = ["parquet", "orc", "text", "iceberg", "copy-on-write", "merge-on-read"]
DATABASES = ["postgresql", "mariadb", "sqlite", "odbc"]
SINKS = [
    *(f"{format}-file" for format in FILES),
    *(f"{format}-table" for format in TABLES),
    *(f"{kind}-database" for kind in DATABASES),
    *["append", "overwrite", "replace-all", "table-change", "dimension", "postgis", "spatial-warehouse", "spatial-export"],
]
LONG_RUNS = ["parquet-table", "iceberg-table", "merge-on-read-table", "mariadb-database"]


@pytest.fixture
def source(start):
    server = start("postgresql")
    server.execute("drop table if exists fed", "create table fed (id int primary key, part int)")
    return table(server, "input", "fed"), lambda ids: server.execute(f"insert into fed select n, n % 3 from generate_series({ids[0]}, {ids[-1]}) n")


@pytest.fixture
def sink(request, project, start):
    name, (kind, _, family) = request.param, request.param.rpartition("-")

    def database(kind, columns="id int, part int"):
        server = start("postgresql" if kind == "odbc" else kind)
        server.execute("drop table if exists u", *([f"create table u ({columns})"] if columns else []))
        url = dataclasses.replace(server, kind=kind).url()
        return {"connection": url, "table": "u"}, lambda: [int(id) for (id,) in server.execute("select id from u")]

    if family == "file":
        settings, read = FILES[kind]
        step = {"type": f"{kind}-output", "path": "out/rows", **settings}
        return Sink(step, lambda: [int(id) for id in read(project / step["path"])], replaces=True)
    if family == "table" and kind in hudi_tables.KINDS:
        step = warehouse.output(create=hudi_tables.create(kind), load="update", partition="part")
        return Sink(step, lambda: [id for (id,) in hudi_tables.theirs(project)])
    if family == "table":
        return Sink(warehouse.output(kind, partition="part"), lambda: warehouse.ids(project, kind), is_atomic=kind == "iceberg")
    if family == "database":
        target, ids = database(kind)
        return Sink({"type": "table-output", **target}, ids)
    match name:
        case "append":
            step = {"type": "text-output", "path": "out/rows", "widths": {"id": 8}, "append": True}
            return Sink(step, lambda: [int(id) for id in (project / "out/rows").read_text().split()])
        case "overwrite":
            step = warehouse.output("parquet", partition="part", load="overwrite")
            return Sink(step, lambda: warehouse.ids(project, "parquet"), replaces=True, is_atomic=False)
        case "replace-all":
            target, ids = database("mariadb")
            return Sink({"type": "table-output", "mode": "replace-all", **target}, ids, replaces=True)
        case "table-change":
            target, ids = database("postgresql")
            return Sink({"type": "table-change", **target}, ids)
        case "dimension":
            target, ids = database("postgresql", "sk int primary key, id int")
            return Sink({"type": "dimension", "keys": {"id": "id"}, "technical_key": "sk", **target}, ids)
        case "postgis":
            start("postgresql").execute("create extension if not exists postgis")
            target, ids = database("postgresql", None)
            return Sink({"type": "spatial-output", **FEATURES, **target}, ids, before=POINT)
        case "spatial-warehouse":
            ids = lambda: [int(id) for id in pq.read_table(project / "warehouse/spatial/u.parquet")["id"].to_pylist()]
            return Sink({"type": "spatial-output", "table": "u", **FEATURES}, ids, before=POINT)
        case "spatial-export":
            step = {"type": "spatial-export", "path": "out", "file_name": "rows", "format": "json", **FEATURES}
            ids = lambda: [int(feature["id"]) for feature in json.loads((project / "out/rows.json").read_text())["features"]]
            return Sink(step, ids, replaces=True, before=POINT)


@pytest.mark.parametrize("sink", SINKS, indirect=True)
def test_a_copy(project, sink, source, request):
    faults.survives(project, sink, faults.copy(project, sink, *source), request.node.name)


@pytest.mark.parametrize("sink", [*LONG_RUNS, "append"], indirect=True)
def test_a_loop(project, sink, request):
    faults.survives(project, sink, faults.loop(project, sink), request.node.name)


@pytest.mark.parametrize("sink", LONG_RUNS, indirect=True)
def test_a_topic_in_epochs(project, sink, request):
    topic = Topic()
    send = lambda ids: topic.send(*({"id": id, "part": id % 3} for id in ids))
    faults.survives(project, sink, faults.epochs(project, sink, topic.input(fields={"id": "int", "part": "int"}), send), request.node.name)
