"""Files through GeoMesa converters into PostGIS and the warehouse."""

import gzip
import hashlib
import json
import shutil
import uuid
from datetime import UTC, datetime, timedelta

import mmh3
import pyarrow.parquet as pq
import pytest
import shapely
from conftest import ROOT, table, typed
from features import SHAPES, Store, converter, in_both, in_postgis, in_warehouse, save, shape, store  # noqa: F401

POINTS = {"name": "$2", "geom": "point($3::double, $4::double)"}
PLAIN = converter(POINTS)


def read(project, conf, data, status=0, **settings):
    """The features of `converter-input`, and its bad rows, as a run writes them."""
    (project / "c.conf").write_text(conf)
    (project / "in.txt").write_bytes(data if isinstance(data, bytes) else data.encode())
    errors = {"type": "parquet-output", "from": "s0.errors", "path": "bad.parquet"}
    project.pipeline({"type": "converter-input", "path": "in.txt", "converter": "c.conf", **settings}, {"type": "parquet-output", "path": "good.parquet"}, errors)
    said = project.samovar("run", "p.pipeline.yaml", status=status).stderr
    return said if status else [pq.read_table(project / f"{name}.parquet").to_pylist() for name in ["good", "bad"]]


def saved(store):
    (file,) = [file for file in store.project.folder.glob("bad-rows/**/*.jsonl") if ".failed" not in file.name]
    return file.read_text()


def test_the_sample(project):
    shutil.copytree(ROOT / "samples", project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out", "warehouse", ".samovar"))
    project.samovar("run", "tasks/spatial.workflow.yaml")
    (page,) = (project / "out/near-shanghai").iterdir()
    features = json.loads(page.read_text().split('application/json">')[1].split("</script>")[0])["features"]
    assert [feature["properties"]["name"] for feature in features] == ["上海", "南京", "杭州"]


@in_both
def test_a_feature_type_gives_the_columns_and_their_types(store):
    kinds = {"s": "String", "i": "Integer", "l": "Long", "f": "Float", "d": "Double", "b": "Boolean", "at": "Date", "raw": "Bytes"}
    fields = {"geom": "point($x, $10)", "x": "$9::double", **{name: f"emptyToNull(${place})" for place, name in enumerate(kinds, 1)}}
    conf = converter(fields, "concat('n', lineNo())", {**kinds, "unfilled": "UUID", "geom": "*Point"}, "options.validators = [has-geo]")
    store.load(conf, [['北"京\\\t\n', -(2**31), 2**63 - 1, 1.5, 0.1, "TRUE", "2015-01-01T08:00:00.123+08:00", "é", 116.4, 39.9], [""] * 8 + [-180, 90]])
    assert store.rows("feature_id s i l f d b at raw unfilled geom") == [
        ("n1", '北"京\\\t\n', -(2**31), 2**63 - 1, 1.5, 0.1, True, datetime(2015, 1, 1, 0, 0, 0, 123000, UTC), "é".encode(), None, shape("POINT (116.4 39.9)")),
        ("n3", *[None] * 9, shape("POINT (-180 90)")),
    ]
    if store.server:
        assert store.server.execute("select type, srid from geometry_columns where f_table_name = 't'") == [("POINT", 4326)]
    else:
        footer = json.loads(pq.read_metadata(store.project / "warehouse/spatial/t.parquet").metadata[b"geo"])
        assert (footer["primary_column"], footer["columns"]["geom"]) == ("geom", {"encoding": "WKB", "geometry_types": ["Point"]})


@in_both
def test_the_default_geometry_is_the_marked_one(store):
    store.load(converter({"geom_a": "point(1, 2)", "geom_b": "point(3, 4)"}, attributes={"geom_a": "Point", "geom_b": "*Point"}), "1\n")
    store.export(oformat="json")
    (feature,) = json.loads((store.project / "out/f.json").read_text())["features"]
    assert (feature["geometry"]["coordinates"], feature["properties"]) == ([3, 4], {"geom_a": "POINT (1 2)"})


@in_both
@pytest.mark.parametrize("indent", [None, 2])
def test_a_geojson_collection_of_every_type(store, indent):
    feature = lambda kind: {"type": "Feature", "id": kind, "properties": {"名称": "京", "tags": [1, 2]}, "geometry": shapely.from_wkt(SHAPES[kind]).__geo_interface__}
    whole = {"type": "FeatureCollection", "features": [feature(kind) for kind in SHAPES], "source": "survey"}
    fields = {"key": {"path": "$.id"}, "名称": {"path": "$.properties.名称"}, "n": {"path": "$.properties.tags[1]", "json-type": "integer"}, "absent": {"path": "$.x.y"}}
    fields |= {"geom": {"path": "$.geometry", "json-type": "geometry"}, "source": {"root-path": "$.source"} if indent else "'survey'"}
    store.load(converter(fields, "$key", more='feature-path = "$.features[*]"', kind="json"), json.dumps(whole, indent=indent))
    assert store.rows("feature_id 名称 n absent source geom") == [(kind, "京", 2, None, "survey", shape(SHAPES[kind])) for kind in sorted(SHAPES)]


@in_both
def test_the_last_feature_with_an_id_stays_within_a_load_and_across_loads(store):
    first = [[number % 9000, f"a{number}", 1, 2] for number in range(20_000)]
    second = [[number, f"b{number}", 3, 4] for number in range(8500, 9500, 2)] + [[1, "c", 5, 6], [1, "d", 7, 8]]
    for rows, so_far in [(first, first), (second, first + second), ([], first + second)]:
        store.load(PLAIN, rows)
        assert store.rows("feature_id name") == sorted({str(id): name for id, name, *_ in so_far}.items())
    assert store.rows("feature_id geom")[1] == ("1", shape("POINT (7 8)"))
    if store.server:
        assert store.server.execute("select * from t where feature_id = '1'") == [("1", "d", shapely.to_wkb(shapely.set_srid(shapely.Point(7, 8), 4326), hex=True, include_srid=True))]


@in_postgis
def test_a_row_that_the_server_refuses_leaves_the_rest_of_a_first_load(store):
    store.load(PLAIN, "1,a,1,2\n2,b\0,3,4\n1,c,5,6\n", table='public.t')
    assert store.rows("feature_id name geom") == [("1", "c", shape("POINT (5 6)"))] and "in.txt" in saved(store)


@in_both
def test_a_load_in_epochs(store, start):
    server = start("postgresql")
    server.execute("drop table if exists u", "create table u as select n, n % 3 feature_id, 'POINT(' || n || ' 0)' geom from generate_series(1, 6) n")
    output = {"type": "spatial-output", "connection": store.connection, "table": "t", "geometries": {"geom": "Point"}}
    store.project.pipeline(table(server, "input", "u"), output, restore={"column": "n", "rows": 2})
    store.project.run()
    assert store.rows("feature_id geom") == [(str(n % 3), shape(f"POINT ({n} 0)")) for n in [6, 4, 5]]


@in_both
def test_polygons_are_promoted_and_wkt_may_have_an_srid_or_be_hex(store):
    square = "((0 0, 1 0, 1 1, 0 0))"
    spellings = [f"POLYGON {square}", f"multipolygon({square})", f"SRID=4490;POLYGON{square}", shape(f"POLYGON {square}")]
    spellings += [shapely.to_wkb(shapely.from_wkt(spellings[0]), hex=True, byte_order=0).lower(), "POLYGON((0. 0,1e0 0,+1 1.00,0 .0))"]
    store.load(converter({"geom": "multipolygon($2)"}), list(enumerate(spellings)))
    assert store.rows("feature_id geom") == [(str(id), shape(f"MULTIPOLYGON ({square})")) for id in range(6)]


@in_both
def test_bad_records_are_saved_unless_the_converter_raises_errors_or_none_is_good(store):
    data = "1,a,1,2\n2,b,east,2\n3,c,3,4\n"
    said = store.load(converter(POINTS, more="options.error-mode = raise-errors"), data, status=1)
    assert "in.txt:2" in said and '"east"' in said and not store.exists()
    assert "in.txt:1" in store.load(PLAIN, "1;a;1;2\n", status=1) and not store.exists()
    assert "1 bad row" in store.load(PLAIN, data)
    assert store.rows("feature_id") == [("1",), ("3",)]
    assert "2,b,east,2" in saved(store)
    store.load(converter(POINTS, more="options.validation-mode = raise-errors"), data.replace("1,a", "0,z"), status=1)
    assert store.rows("feature_id") == [("1",), ("3",)] and not store.project.leftovers()


@in_both
def test_a_second_load_of_another_shape(store):
    store.load(PLAIN, "1,a,1,2\n")
    store.load(converter({"name": "$2", "geom": "geometry($3)"}), [[2, "b", "POINT (3 4)"], [3, "c", SHAPES["Polygon"]]])
    assert "not a Point" in saved(store)
    store.load(converter({"geom": "point($temporary, 6)", "temporary": "$1"}), "4\n")
    assert any("temporary" in file.read_text() for file in store.project.folder.glob(".samovar/history/*/log"))
    assert "geom" in store.load(converter({"name": "$1", "place": "point(5, 6)"}), "5\n", status=1)
    assert store.rows("feature_id name") == [("1", "a"), ("2", "b"), ("4", None)]


@in_both
def test_loads_at_the_same_time_lose_nothing(store):
    store.load(PLAIN, "first,a,1,2\n")
    for name in "abc":
        save(store.project / f"{name}.csv", [[f"{name}{number}", name, 1, 2] for number in range(3000)])
    workflows = [store.project.workflow(store.action("import", converter="c.conf", files=f"{name}.csv"), name=name) for name in "abc"]
    runs = [store.project.start("run", workflow) for workflow in workflows]
    assert [run.wait(120) for run in runs] == [0] * 3 and len(store.rows("feature_id")) == 9001


@in_warehouse
def test_a_folder_a_pattern_and_packed_files(store):
    folder = store.project / "in"
    folder.mkdir()
    (folder / "a.csv").write_text("1,a,1,2\n")
    (folder / "b.csv.gz").write_bytes(gzip.compress(b"2,b,1,2\n"))
    (folder / "_SUCCESS").write_text("3,c,1,2\n")
    store.load(converter({**POINTS, "file": "$inputFilePath"}), "", files="in")
    assert store.rows("feature_id file") == [("1", "in/a.csv"), ("2", "in/b.csv.gz")]
    store.load(PLAIN, "", files="in/*.gz", table="u")
    assert store.rows("feature_id", "u") == [("2",)]
    assert "setting files" in store.load(PLAIN, "", files="nowhere.csv", status=1)


@in_postgis
@pytest.mark.parametrize("column", ["geometry(Point, 4326)", "geometry(Point, 4490)", "geometry", "geography(Point)"])
def test_a_table_of_the_users_own_is_upserted_by_its_key(store, column):
    store.server.execute(f"create table t (code int primary key, name varchar(3), kept text default 'k', geom {column})")
    conf = converter({"code": "$1", **POINTS}, "uuid()")
    store.load(conf, "1,a,1,2\n2,b,3,4\n")
    store.load(conf, "2,c,5,6\n3,toolong,1,1\n")
    assert "toolong" in saved(store)
    assert store.rows("code name kept geom") == [(1, "a", "k", shape("POINT (1 2)")), (2, "c", "k", shape("POINT (5 6)"))]
    store.export(cql="IN ('2') AND BBOX(geom, 4, 5, 6, 7)", attributes="id,name,geom", noheader=True)
    assert (store.project / "out/f.csv").read_text() == "2,c,POINT (5 6)\n"


@in_postgis
def test_a_table_with_a_serial_key_is_added_to(store):
    store.server.execute("create table t (gid serial primary key, name text, geom geometry(Point, 4326))")
    for _ in range(2):
        store.load(PLAIN, "1,a,1,2\n", table="public.t")
    assert store.rows("gid name") == [(1, "a"), (2, "a")]


@in_postgis
def test_a_table_in_metres_is_neither_filled_nor_read(store):
    store.server.execute("create table t (name text, geom geometry(Point, 3857))", "insert into t values ('a', 'SRID=3857;POINT(12957000 4852000)')")
    assert "SRID" in store.load(PLAIN, "1,b,1,2\n", status=1)
    assert "SRID" in store.export(cql="BBOX(geom, 116, 39, 117, 41)", status=1)
    assert store.rows("name") == [("a",)]


@in_postgis
def test_a_read_only_connection_is_no_target(store):
    (store.project / "samovar.yaml").write_text(json.dumps({"connections": {"gis": {"url": store.server.url(None),  "read-only": True}}}))
    workflow = store.project.workflow(store.action("import", converter="c.conf", files="in.txt"))
    assert "read-only" in store.project.samovar("check", workflow, status=2).stderr


@in_both
def test_a_pipeline_writes_wkt_with_an_id_of_its_own(store):
    rows = typed({"code": "int", "geom": "string"}, [1, "POINT (1 2)"], [2, None], [3, "POINT (1 200)"], [None, "POINT (1 2)"])
    output = {"type": "spatial-output", "connection": store.connection, "table": "t", "id-field": "code", "geometries": {"geom": "MultiPoint"}}
    store.project.pipeline(rows, output, error_limit={"rows": 2})
    assert store.project.run()["balance"]["s1"] == [4, 2, 0, 2]
    assert store.rows("feature_id code geom") == [("1", 1, shape("MULTIPOINT ((1 2))")), ("2", 2, None)]


def test_each_function(project):
    noon, day = datetime(2015, 1, 2, 12, 30, 45, tzinfo=UTC), datetime(2015, 1, 2, tzinfo=UTC)
    expected = {
        "$0": "7, ab c ,,1.5,北京市", "$3": "", "try($2::int, 0)": 0, "try($1::integer, 0)": 7, "try($3::double, null)": None,
        "withDefault(emptyToNull($3), null, 'x')": "x", "require($1)": "7", "lineNo()": 1, "$inputFilePath": "in.txt", "$f0": "7, ab c ,,1.5,北京市",
        "$1::long": 7, "' 7.0'::int": 7, "try(isoDate('25-11-16'), null)": None, "try(isoDate('2015111'), null)": None, "$4::float": 1.5, "'false'::boolean": False, "5L": 5, "1.5f": 1.5, "-2.5d": -2.5, r"'it\'s'": "it's",
        "toInt($4)": None, "toInteger($3, 9)": 9, "stringToInt($1, 0)": 7, "toLong($1)": 7, "stringToLong($2, 1L)": 1, "toFloat($4)": 1.5,
        "stringToDouble($2, 0.5)": 0.5, "toDouble($4)": 1.5, "toBoolean('True')": True, "stringToBoolean($2, false)": False, "toString($4::double)": "1.5",
        "trim($2)": "ab c", "strip($2)": "ab c", "strip($2, 'c a')": "b", "stripPrefix($2, 'ba ')": "c ", "stripSuffix($5, '省市')": "北京",
        "stripQuotes('\"q\"')": "q", "lowercase('AÉ')": "aé", "uppercase($2)": " AB C ", "capitalize('ab')": "Ab", "length($5)": 3,
        "concatenate($1, '-', 2)": "7-2", "concat($1, null)": None, "substring($5, 1, 3)": "京市", "remove($2, ' ')": "abc", "replace($2, ' ', '_')": "_ab_c_",
        r"regexReplace('(\w)(\w)'::r, '$2x$1', $2)": " bxa c ", "emptyToNull(' ')": None, "emptyJsonToNull('{ }')": None, "emptyJsonToNull('[1]')": "[1]",
        "printf('%s=%d%%', $5, 3)": "北京市=3%",
        "date('yyyy/MM/dd HH:mm:ss', '2015/01/02 12:30:45')": noon, "date('yyyyMMdd', '20150102')": day, "date('yyyy年M月d日', '2015年1月2日')": day,
        r"date('yyyy-MM-dd\'T\'HH:mm:ssXXX', '2015-01-02T20:30:45+08:00')": noon, "dateToString('dd.MM.yyyy HH', secsToDate(1420201845))": "02.01.2015 12",
        "millisToDate(1420201845000L)": noon, "dateToMillis(isoDate('2015-01-02'))": 1420156800000, "isoLocalDate('2015-01-02')": day, "basicIsoDate('20150102')": day,
        "isoDateTime('2015-01-02T12:30:45')": noon, "isoLocalDateTime('2015-01-02T12:30:45')": noon, "isoOffsetDateTime('2015-01-02T13:30:45+01:00')": noon,
        "dateTime('2015-01-02T12:30:45.000Z')": noon, "dateHourMinuteSecondMillis('2015-01-02T12:30:45.000')": noon,
        "basicDateTime('20150102T123045.000Z')": noon, "basicDateTimeNoMillis('20150102T123045Z')": noon,
        "md5(stringToBytes($5))": hashlib.md5("北京市".encode()).hexdigest(), "murmur3_32($5)": mmh3.hash("北京市", signed=False).to_bytes(4, "little").hex(),
        "murmur3_64($5)": mmh3.hash64("北京市")[0], "murmurHash3($5)": mmh3.hash_bytes("北京市").hex(),
        "add($1, $4, 1)": 9.5, "subtract($1, 2)": 5, "multiply($1, $4)": 10.5, "divide($1, 2)": 3.5,
        "point($1, $4)": bytes.fromhex(shape("POINT (7 1.5)")), "geometry('POINT(1 2)')": bytes.fromhex(shape("POINT (1 2)")),
        "multipoint('POINT(1 2)')": bytes.fromhex(shape("MULTIPOINT ((1 2))")),
        **{f"{kind.lower()}('{text}')": bytes.fromhex(shape(text)) for kind, text in SHAPES.items()},
    }  # fmt: skip
    fields = {f"f{place}": transform for place, transform in enumerate(expected)}
    fields |= {"now": "now()", "z3": "uuidZ3($web, $now, 'week')", "web": "projectFrom('EPSG:3857', point(12957588.728337, 4851421.175183))"}
    (row,), bad = read(project, converter(fields, "uuid()"), "7, ab c ,,1.5,北京市\n")
    assert (dict(zip(expected, list(row.values())[1:])), bad) == (expected, [])
    assert abs(row["now"] - datetime.now(UTC)) < timedelta(hours=1) and uuid.UUID(row["feature_id"]) != uuid.UUID(row["z3"])
    assert shapely.from_wkb(row["web"]).coords[0] == pytest.approx((116.4, 39.9), abs=1e-7)


def test_a_bad_record_has_its_line_its_field_and_its_value(project):
    good, deep = "POINT (1 2)", "GEOMETRYCOLLECTION (" * 5000 + "POINT (1 2)" + ")" * 5000
    shapes = ["POINT (39.9 116.4)", "POINT Z (1 2 3)", "POINT (1 2 3)", "POINT (1)", "POINT (1.2.3)", "POINT (1-2)", "POINT EMPTY", "POINT (1 2) x", "POINT (1 2, 3 4)", "POINT (NaN 1)", "POINT (1e999 1)", "", "北京", "0101",
              "LINESTRING (1 2)", "LINESTRING (1 2, 3 4 5)", "POLYGON ((0 0, 1 0, 1 1, 0 1))", "MULTIPOINT (EMPTY)", "SRID=3857;POINT (1 2)", deep, "0102000000ffffffff"]  # fmt: skip
    records = [(f'x,2015-01-01,"{good}"', "n", "x"), (f',2015-01-01,"{good}"', "n", ""), (f'2147483648,2015-01-01,"{good}"', "n", "2147483648")]
    records += [(f'1,2015-02-30,"{good}"', "day", "2015-02-30"), ("1,2015-01-01", "geom", None), *((f'1,2015-01-01,"{text}"', "geom", text) for text in shapes)]
    data = f'header\r\n1,2015-01-01,"POINT\r\n(1 2)"\r\n\r\n' + "".join(f"{record}\r\n" for record, *_ in records) + f"2,2015-01-01,{good}"
    fields = {"n": "$1::int", "day": "date('yyyy-MM-dd', $2)", "geom": "geometry($3)"}
    rows, bad = read(project, converter(fields, "lineNo()", more="options.skip-lines = 1"), data)
    assert [row["feature_id"] for row in rows] == ["2", str(5 + len(records))]
    short = lambda value: value and value[:40]
    assert [(row["error_line"], row["error_field"], short(row["error_value"])) for row in bad] == [(line, field, short(value)) for line, (_, field, value) in enumerate(records, 5)]
    assert bad[0]["feature_id"] == f"x,2015-01-01,{good}"


def test_bad_json_records_leave_the_others_whole(project):
    point = lambda *numbers: json.dumps({"id": 1, "at": {"type": "Point", "coordinates": numbers}})
    lines = [point(1, 2), '{"id": 1, "at": ', point(1, 2, 3), point("1", 2), '{"id": 1}', '{"at": "POINT (1 2)"}', '{"id": 1, "at": {"type": "GeometryCollection"}}', '{"id": 2, "at": "POINT (3 4)"}']
    fields = {"key": {"path": "$.id", "json-type": "long"}, "geom": {"path": "$.at", "json-type": "geometry", "transform": "point($0)"}}
    rows, bad = read(project, converter(fields, "$key", kind="json"), "\n".join(lines))
    assert [(row["key"], shape(row["geom"])) for row in rows] == [(1, shape("POINT (1 2)")), (2, shape("POINT (3 4)"))]
    assert [(row["error_line"], row["error_field"]) for row in bad] == [(2, None), (3, "geom"), (4, "geom"), (5, "geom"), (6, "feature_id"), (7, "geom")]


@pytest.mark.parametrize("validators, kept", [("[index]", "a"), ("[has-geo]", "abd"), ("[has-dtg]", "acd"), ("[]", "abcd")])
def test_validators(project, validators, kept):
    conf = converter({"at": "try(isoDate($2), null)", "geom": "try(point($3), null)"}, "$1", {"at": "Date", "geom": "Point"}, f"options.validators = {validators}")
    rows, bad = read(project, conf, "a,2015-01-01,POINT(1 2)\nb,,POINT(1 2)\nc,2015-01-01,\nd,2015-01-01,POINT(1 99)\n")
    assert ("".join(row["feature_id"] for row in rows), len(bad)) == (kept, 4 - len(kept))


@pytest.mark.parametrize(
    "more, data, name",
    [
        ("options.encoding = GBK", "1,北京,1,2\r\n".encode("gbk"), "北京"),
        ("", "\ufeff1,北京,1,2", "北京"),
        ("options.skip-lines = 2", "title\rheader\r1,a,1,2\r", "a"),
        ("options.skip-lines = 2", 'a "title\r\n\r\n1,a,1,2\r\n', "a"),
        ("format = tsv", "1\t a,b \t1\t2\n", "a,b"),
        ('options { delimiter = "|", quote = "\'" }', "1|'a|b'|1|2\n", "a|b"),
        ('options.quote = ""', '1,"a,1,2\n', '"a'),
        ('options.escape = "\\\\"', '1,"a\\"b",1,2\n', 'a"b'),
    ],
)
def test_dialects_and_encodings(project, more, data, name):
    assert read(project, converter(POINTS, more=more), data) == [[{"feature_id": "1", "name": name, "geom": bytes.fromhex(shape("POINT (1 2)"))}], []]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_across_buffers_and_empty_rows(project, end):
    data = end.join(["header", *(f'{line},"{"x" * 300}"' if line % 9 else " ," * (line % 2) for line in range(2, 3000))])
    rows, _ = read(project, converter({"n": "$1"}, "lineNo()", more="options.skip-lines = 1"), data)
    assert [(row["feature_id"], row["n"]) for row in rows] == [(str(line), str(line)) for line in range(2, 3000) if line % 9]


def test_a_wrong_feature_path_names_the_converter(project):
    said = read(project, converter({"n": {"path": "$.n"}}, "$n", more='feature-path = "$.items[*]"', kind="json"), '{"features": []}', status=1)
    assert "setting converter" in said and "$.items[*]" in said


def test_text_in_another_encoding_is_a_bad_row(project):
    rows, bad = read(project, PLAIN, "1,a,1,2\n2,北京,1,2\n".encode("gbk"))
    assert (len(rows), [(row["error_line"], row["error_code"]) for row in bad]) == (1, [(2, "WRONG_ENCODING")])


def test_an_open_quote_does_not_swallow_records_silently(project):
    rows, bad = read(project, converter({"geom": "point($2, $3)", "name": "$4"}), '1,1,2,a\n2,1,2,"b\n3,1,2,c\n')
    assert ([row["feature_id"] for row in rows], [row["error_line"] for row in bad]) == (["1"], [2])


def test_hocon_as_people_write_it(project):
    conf = '''# Two converters.
    base { type: "delimited-text", format = CSV }  // shared
    geomesa {
      converters {
        other = ${base} { fields = [] }
        t = ${base} {
          id-field = """concat('"', $1)"""
          fields = [
            { name = geom, transform = "point($lon, 2)" },
            { name = lon,  transform = "$2::double" }
          ]
        }
      }
    }
    geomesa.converters.t.options { skip-lines = 1 }
    geomesa.sfts { other { attributes = [] }, t { attributes = [ { name = geom, type = Point, srid = 4326, default = true } ] } }
    '''
    assert read(project, conf, "h\n1,5\n", **{"converter-name": "t"})[0] == [{"feature_id": '"1', "geom": bytes.fromhex(shape("POINT (5 2)"))}]
    assert "other, t" in read(project, conf, "", status=2).replace("`", "")
    Store(project).load(conf, "h\n1,5\n")
    assert Store(project).rows("geom") == [(shape("POINT (5 2)"),)]


def transform(text):
    return converter({"a": "$1", "b": text})


BAD_CONVERTERS = {
    "a stray bracket": (PLAIN.replace("  fields = [", "  x = ]\n  fields = ["), ["c.conf:5"]),
    "an open block": (PLAIN.removesuffix("}\n"), ["c.conf:1", "not closed"]),
    "a key without a value": (PLAIN.replace("  fields = [", "  x = = 1\n  fields = ["), ["c.conf:5"]),
    "an open quote": (PLAIN.replace('"$1"', '"$1'), ["c.conf:3"]),
    "an include": ('a = 1\nb { include "other.conf" }\n' + PLAIN, ["c.conf:2", "includes"]),
    "a missing substitution": (PLAIN + "x = ${no.such.key}\n", ["no.such.key"]),
    "deep brackets": ("a = " + "[" * 100_000, ["c.conf"]),
    "nothing": ("", ["`type`"]),
    "another type": (converter(POINTS, kind="shp"), ["`shp`"]),
    "an unknown function": (transform("trim(nope($1))"), ["c.conf:7", "field b", "character 6", "`nope`"]),
    "an open call": (transform("concat('北京', $1"), ["c.conf:7", "character 16"]),
    "an open text": (transform("concat($1, 'x)"), ["c.conf:7", "character 12"]),
    "a transform that another line holds too": (transform("$"), ["c.conf:7", "field b"]),
    "an escaped transform": (transform("trim('\"') x"), ["c.conf:7", "character 11"]),
    "an unknown cast": (transform("$1::text"), ["character 5"]),
    "an unknown field": (transform("trim($aa)"), ["c.conf:7", "`aa`"]),
    "a bad pattern": (transform("regexReplace('('::r, '', $1)"), ["c.conf:7", "character 1"]),
    "a circle": (converter({"a": "$b", "b": "$a"}), ["depends on itself"]),
    "deep calls": (transform("trim(" * 5000 + "$1" + ")" * 5000), ["200 deep"]),
    "a long chain": (converter({f"f{place}": f"trim($f{place + 1})" if place < 998 else "$1" for place in range(999)}), ["200 deep"]),
    "an unknown attribute type": (converter(POINTS, attributes={"geom": "Pointe"}), ["`Pointe`"]),
    "no fitting feature type": (PLAIN + "geomesa.sfts { x {}, y {} }", ["feature types"]),
    "an unknown mode": (converter(POINTS, more="options.error-mode = raise"), ["`raise`"]),
}


@pytest.mark.parametrize("case", BAD_CONVERTERS)
def test_a_bad_converter_is_found_by_a_check(project, case):
    conf, words = BAD_CONVERTERS[case]
    (project / "c.conf").write_text(conf)
    said = project.samovar("check", project.workflow(Store(project).action("import", converter="c.conf", files="in.txt")), status=2).stderr
    assert [word for word in ["setting converter", *words] if word not in said] == [], said
