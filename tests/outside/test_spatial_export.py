"""Each format as an outside reader sees it, and what an export does to its folder."""

import csv
import json
import os
import re
import subprocess
from datetime import UTC, datetime
from decimal import Decimal
from xml.etree import ElementTree

import duckdb
import fastavro
import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
from conftest import SAMOVAR, Project
from features import SHAPES, Store, converter, in_both, in_postgis, in_warehouse, shape, store  # noqa: F401

FORMATS = ["csv", "tsv", "json", "leaflet", "gml", "avro", "orc", "parquet", "arrow"]
TEXTS = ["北京市 😀", 'a,"b"\tc', "two\r\nlines\n", "</script><!-- &amp; ]]>", "back\\slash\u2028'", "FEATURES TITLE ${x}", "NULL"]
ATTRIBUTES = {"名称": "String", "ad_code": "Integer", "big": "Long", "f": "Float", "d": "Double", "ok": "Boolean", "at": "Date", "geom": "Geometry"}
MOMENT = datetime(1969, 7, 20, 20, 17, 40, 123000, UTC)
ROWS = [[f"f{place}", text, -place, 2**63 - 1 - place, 0.5, 0.1 + place, place % 2 == 0, MOMENT, geometry] for place, (text, geometry) in enumerate(zip(TEXTS, SHAPES.values()))]
ROWS.append(['z<"空>', *[None] * 8])
POINTS = converter({"n": "toInt($2)", "geom": "point(1, 2)"})


@pytest.fixture(scope="module")
def stores(tmp_path_factory, start):
    """Both have the table `mixed`."""
    project = Project(tmp_path_factory.mktemp("export"))
    both = [Store(project), Store(project, start("postgresql"))]
    conf = converter({name: f"emptyToNull(${place})" for place, name in enumerate(ATTRIBUTES, 2)}, "$1", ATTRIBUTES, "options.validators = []")
    for one in both:
        one.load(conf, ROWS, table="mixed")
    yield both
    both[1].server.execute("drop table mixed")


def gdal(file, *options):
    """GDAL's features, with every digit."""
    command = ["ogr2ogr", "-f", "GeoJSON", "/vsistdout/", str(file), "-lco", "SIGNIFICANT_FIGURES=17", *options]
    return json.loads(subprocess.run(command, check=True, capture_output=True, timeout=60).stdout)["features"]


def of_geojson(features):
    return [{"id": feature.get("id"), **feature["properties"], "geom": feature["geometry"]} for feature in features]


def read(folder, format):
    """Rows under the names `id` and the attributes', with the values that the format has."""
    (file,) = folder.iterdir()
    assert file.suffix == {"leaflet": ".html"}.get(format, f".{format}")
    if format in ["csv", "tsv"]:
        rows = csv.DictReader(file.open(newline=""), delimiter="," if format == "csv" else "\t")
        return [{name.split(":")[0].lstrip("*"): value or None for name, value in row.items()} for row in rows]
    if format in ["json", "leaflet"]:
        text = file.read_text() if format == "json" else file.read_text().split('application/json">')[1].split("</script")[0]
        return of_geojson(json.loads(text, parse_constant=pytest.fail)["features"])
    if format == "gml":
        members = [member[0] for member in ElementTree.parse(file).getroot()]
        shapes = [feature["geometry"] for feature in gdal(file, "-oo", "WRITE_GFS=NO")] if members else []
        values = lambda member: {value.tag.split("}")[1]: value.text for value in member}
        return [{"id": member.get("{http://www.opengis.net/gml}id"), **values(member), "geom": geometry} for member, geometry in zip(members, shapes, strict=True)]
    if format == "avro":
        names = {"__fid__": "id", "_e5908d_e7a7b0": "名称", "ad_5fcode": "ad_code"}
        return [{names.get(name, name): value for name, value in row.items() if name != "__version__"} for row in fastavro.reader(file.open("rb"))]
    table = {"orc": pa.orc.read_table, "parquet": pq.read_table, "arrow": lambda file: pa.ipc.open_stream(file).read_all()}[format](file)
    return [{name.replace("__fid__", "id"): value for name, value in row.items()} for row in table.to_pylist()]


def plain(value, kind):
    """A value as the type that it had."""
    if kind == "Geometry" or value is None:
        return shape(value)
    if kind == "Date":
        return datetime.fromtimestamp(value / 1000, UTC) if isinstance(value, int) else datetime.fromisoformat(value) if isinstance(value, str) else value
    return {"Integer": int, "Long": int, "Float": float, "Double": float, "Boolean": json.loads}.get(kind, str)(value) if isinstance(value, str) else value


def export_all(store, formats=FORMATS, **settings):
    store.run(*(store.action("export", output=f"out/{format}", oformat=format, **settings) for format in formats))
    return {format: read(store.project / "out" / format, format) for format in formats}


@pytest.mark.parametrize("which", [0, 1], ids=["warehouse", "postgis"])
def test_every_format_holds_every_value(stores, which):
    kinds = {"id": "String", **ATTRIBUTES}
    for format, rows in export_all(stores[which], table="mixed", sortby="id").items():
        assert [[plain(row.get(name), kind) for name, kind in kinds.items()] for row in rows] == [[*row[:-1], shape(row[-1])] for row in ROWS], format
    assert export_all(stores[which], table="mixed", cql="EXCLUDE") == dict.fromkeys(FORMATS, [])


def test_gdal_reads_csv_and_geojson(stores):
    for format, options in [("json", []), ("csv", ["-oo", "GEOM_POSSIBLE_NAMES=*srid=4326"]), ("tsv", ["-oo", "GEOM_POSSIBLE_NAMES=*srid=4326"])]:
        stores[0].export(table="mixed", oformat=format)
        features = gdal(stores[0].project / f"out/f.{format}", *options)
        assert [shape(feature["geometry"]) for feature in features] == [shape(row[-1]) for row in ROWS]
        assert "北京市 😀" in features[0]["properties"].values()


def test_what_the_formats_say_of_themselves(stores):
    export_all(stores[0], table="mixed", filename="地图 1")
    file = lambda format: stores[0].project / f"out/{format}/地图 1.{format}"
    spec = "名称:String,ad_code:Integer,big:Long,f:Float,d:Double,ok:Boolean,at:Date,*geom:Geometry:srid=4326"
    assert file("csv").read_text().splitlines()[:2] == [f"id,{spec}", f"f0,北京市 😀,0,{2**63 - 1},0.5,0.1,true,1969-07-20T20:17:40.123Z,{SHAPES['Point']}"]
    assert [fastavro.reader(file("avro").open("rb")).metadata[key] for key in ["sft.name", "sft.spec"]] == ["地图 1", spec]
    assert json.loads(pq.read_metadata(file("parquet")).metadata[b"geo"])["primary_column"] == "geom"
    for parquet in [file("parquet"), stores[0].project / "warehouse/spatial/mixed.parquet"]:
        assert duckdb.sql(f"select typeof(geom) like 'GEOMETRY%', geom::text from '{parquet}' where ad_code = -2").fetchall() == [(True, SHAPES["Polygon"])]
    assert pa.ipc.open_stream(file("arrow")).schema.field("geom").metadata[b"ARROW:extension:name"] == b"geoarrow.wkb"
    page = (stores[0].project / "out/leaflet/地图 1.html").read_text()
    assert "<title>地图 1</title>" in page and page.count("</script") == page.count("<script") and "<!--" not in page


@in_warehouse
def test_orc_has_the_coordinates_of_one_type_as_nested_lists(store):
    kinds = {f"geom{kind}": kind for kind in SHAPES if kind != "GeometryCollection"}
    conf = converter({name: f"emptyToNull(${place})" for place, name in enumerate(kinds, 2)}, "$1", kinds, "options.validators = []")
    store.load(conf, [[0, *[""] * 6], [1, *(SHAPES[kind] for kind in kinds.values())]])
    none, row = export_all(store, ["orc"])["orc"]
    paired = lambda xs, ys: [paired(x, y) for x, y in zip(xs, ys, strict=True)] if isinstance(xs, list) else (xs, ys)
    for name, kind in kinds.items():
        assert shape({"type": kind, "coordinates": paired(row[f"{name}_x"], row[f"{name}_y"])}) == shape(SHAPES[kind])
    assert set(none.values()) == {None, "0"}


@in_warehouse
def test_empty_geometries(store):
    texts = [f"{kind.upper()} EMPTY" for kind in SHAPES if kind != "Point"]
    store.load(converter({"geom": "geometry($2)"}), list(enumerate(texts)))
    for format, rows in export_all(store, ["csv", "json", "parquet", "avro"]).items():
        assert [shape(row["geom"]) for row in rows] == [shape(text) for text in texts], format


@in_postgis
def test_the_servers_own_types(store):
    columns = "id int primary key, small int2, price numeric(20, 2), day date, seen timestamp, doc jsonb, raw bytea, odd float8, geom geometry(Point, 4490)"
    store.server.execute(f"create table t ({columns})", "insert into t values (7, 1, 123456789012345678.91, '2015-01-02', '2015-01-02 03:04:05', '[1]', 'ab', 'NaN', 'SRID=4490;POINT(1 2)')")
    for format, (row,) in export_all(store, [format for format in FORMATS if format not in ["json", "leaflet"]], attributes="small,price,day,seen,doc,geom").items():
        times = [str(row[name]).replace("T", " ") for name in ["day", "seen"]]
        assert times == (["1420156800000", "1420167845000"] if format == "avro" else ["2015-01-02", "2015-01-02 03:04:05"]), format
        assert (int(row["small"]), Decimal(row["price"]), row["doc"]) == (1, Decimal("123456789012345678.91"), "[1]"), format
    for format, (row,) in export_all(store).items():
        assert int(row["id"]) == 7 and row["raw"], format


@in_both
def test_attributes_order_and_header(store):
    store.load(POINTS, [["a", 10], ["b", ""], ["c", 9]])
    cases = [
        ({"sortby": "n"}, "id,n:Integer,*geom:Point:srid=4326|b,,POINT (1 2)|c,9,POINT (1 2)|a,10,POINT (1 2)"),
        ({"attributes": "geom， N", "sortby": "n", "desc": True}, "*geom:Point:srid=4326,n:Integer|POINT (1 2),10|POINT (1 2),9|POINT (1 2),"),
        ({"attributes": "n,ID", "sortby": "id", "desc": True, "noheader": True}, "c,9|b,|a,10"),
        ({"attributes": "id", "sortby": "n", "noheader": True, "cql": "n > 0"}, "c|a"),
        ({"attributes": "n", "sortby": "n"}, 'n:Integer|""|9|10'),
    ]
    store.run(*(store.action("export", name=f"f{index}", output=f"out/{index}", **settings) for index, (settings, _) in enumerate(cases)))
    assert ["|".join((store.project / f"out/{index}/f{index}.csv").read_text().splitlines()) for index in range(len(cases))] == [text for _, text in cases]
    for format, rows in export_all(store, [format for format in FORMATS if format != "gml"], attributes="id", sortby="n").items():
        assert [(row["id"], row.get("n"), row.get("geom")) for row in rows] == [(id, None, None) for id in "bca"], format


@in_warehouse
def test_many_batches_keep_their_order(store):
    store.load(POINTS, [[number, number * 7919 % 20_011] for number in range(20_011)])
    for format, rows in export_all(store, ["csv", "json", "avro", "orc", "arrow"], sortby="n", desc=True, attributes="n").items():
        assert [int(row["n"]) for row in rows] == list(range(20_010, -1, -1)), format


@in_warehouse
def test_mistakes_name_the_tasks_own_setting(store):
    store.load(POINTS, "a,1\n")
    (store.project / "file").write_text("mine")
    for setting, value in [("attributes", "n,nope"), ("attributes", "n,n"), ("sortby", "nope"), ("filename", "../f"), ("table", "nope"), ("output", "file")]:
        assert f"setting {setting}" in store.export(status=1, **{setting: value})
    assert not (store.project / "out").exists() and (store.project / "file").read_text() == "mine"


def tree(folder):
    return {str(file.relative_to(folder)): file.read_text() for file in folder.rglob("*") if file.is_file()}


@in_warehouse
def test_the_folder_is_replaced_only_by_a_complete_export_and_nothing_beside_it(store):
    store.load(converter({"name": "$2", "at": "isoDateTime($3)", "geom": "point(1, 2)"}), "a,ok,2015-01-01\nb,bell\a,2015-01-01T00:00:00.000001Z\n")
    parent = store.project / "exports"
    beside = {"maps.csv": "1", "maps2/f.csv": "2", "linked/kept": "3"}
    for name, text in {**beside, "maps/f.gml": "old", "maps/.hidden": "old", "maps/deep/er": "old"}.items():
        (parent / name).parent.mkdir(parents=True, exist_ok=True)
        (parent / name).write_text(text)
    (parent / "maps/link").symlink_to(parent / "linked")
    before = tree(parent)
    assert re.search("field name.*control characters", store.export(output="exports/maps", oformat="gml", status=1))
    assert re.search("field at.*milliseconds", store.export(output="exports/maps", oformat="avro", status=1))
    assert tree(parent) == before
    for _ in range(2):
        store.export(output="exports/maps/", attributes="id", noheader=True)
        assert (tree(parent), os.listdir(parent / "maps")) == ({**beside, "maps/f.csv": "a\nb\n"}, ["f.csv"])
    assert not store.project.leftovers()


@pytest.mark.parametrize("output", [".", "", "..", "out/..", "warehouse", "warehouse/spatial", ".samovar", "../home", "../real-home", "../other", "link"])
def test_a_check_refuses_a_folder_that_holds_a_project_or_a_home(tmp_path, output):
    for name in ["own", "other", "real-home"]:
        (tmp_path / name).mkdir()
    project, _ = Project(tmp_path / "own"), Project(tmp_path / "other")
    (tmp_path / "home").symlink_to(tmp_path / "real-home")
    (project / "link").symlink_to(project.folder)
    command = [SAMOVAR, "check", project.workflow(Store(project).action("export", output=output))]
    done = subprocess.run(command, cwd=project.folder, env={**os.environ, "HOME": str(tmp_path / "home")}, capture_output=True, text=True, timeout=60)
    assert done.returncode == 2 and "setting output" in done.stderr and "a folder of its own" in done.stderr
