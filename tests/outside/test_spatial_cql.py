"""Each filter gives the same features from PostGIS, from the warehouse, and as PostGIS's own SQL."""

import csv
import json
import random
import time

import pytest
from conftest import Project
from features import Store, converter, in_both, in_postgis, store  # noqa: F401

ATTRIBUTES = {"name": "String", "n": "Integer", "big": "Long", "f": "Float", "d": "Double", "ok": "Boolean", "at": "Date", "名 称": "String", "geom": "Geometry"}
NAMES = ["a", "A", "ab", "b", "it's", "50%", "a_b", "北京", "北京市", "a\\b", "${x}", "two\nlines", "é"]
SQUARE = "POLYGON ((2 2, 6 2, 6 6, 2 6, 2 2))"


def random_shape(chance, kinds=range(7)):
    """On a small grid, so that corners and edges often meet."""
    x, y, width, height = chance.randrange(8), chance.randrange(8), chance.choice([1, 2, 4]), chance.choice([1, 2, 4])
    ring = lambda x, y, width, height: f"({x} {y}, {x + width} {y}, {x + width} {y + height}, {x} {y + height}, {x} {y})"
    shapes = [
        f"POINT ({x} {y})",
        f"LINESTRING ({x} {y}, {x + width} {y}, {x + width} {y + height})",
        f"POLYGON ({ring(x, y, width, height)})",
        f"POLYGON ({ring(x, y, 4, 4)}, {ring(x + 1, y + 1, 2, 2)})",
        f"MULTIPOINT (({x} {y}), ({x + width} {y + height}))",
        f"MULTILINESTRING (({x} {y}, {x + width} {y + width}), ({x + width} {y + width}, {x + width + height} {y + width}))",
        f"MULTIPOLYGON (({ring(x, y, width, height)}), ({ring(x + width, y + height, 1, 1)}))",
    ]
    return shapes[chance.choice(kinds)]


def features():
    chance = random.Random(9)
    shapes = [SQUARE, "POLYGON ((6 6, 2 6, 2 2, 4 2, 6 2, 6 6))", "POINT (179.9 0)", "POINT (-179.9 0)", "POINT (100 89.9)", "POINT (-80 89.9)", "POINT (110 40.005)", "POINT (110 40.43)", "", ""]
    for id, geometry in enumerate(shapes + [random_shape(chance) for _ in range(290)]):
        values = [chance.choice(NAMES), chance.randrange(-3, 8), 2**53 + chance.randrange(3), chance.choice([0.1, 0.5, 2]), chance.randrange(40) / 10, chance.random() < 0.5]
        values += [f"2015-01-{chance.randrange(1, 6):02}T{chance.choice(['00:00:00', '00:00:00.001', '12:00:00'])}Z", chance.choice(NAMES)]
        yield [id, *("" if chance.random() < 0.1 else value for value in values), geometry]


@pytest.fixture(scope="module")
def stores(tmp_path_factory, start):
    """Both have the table `shapes`. The oracle has a copy that Samovar never touched."""
    project, server = Project(tmp_path_factory.mktemp("cql")), start("postgresql")
    both = [Store(project), Store(project, server)]
    fields = {name: f"emptyToNull(${place})" for place, name in enumerate(ATTRIBUTES, 2)}
    for one in both:
        one.load(converter(fields, "$1", ATTRIBUTES, "options { validators = [], error-mode = raise-errors }"), list(features()), table="shapes")
    server.execute('create table oracle (id text, name text, n int, big bigint, f numeric, d float8, ok bool, at timestamptz, "名 称" text, geom geometry)')
    with server.connect() as connection, connection.cursor().copy("copy oracle from stdin") as copy:
        for row in features():
            copy.write_row([None if value == "" else value for value in row])
    yield both
    server.execute("drop table shapes, oracle")


def found(store, filters, table="shapes"):
    """The ids for each filter."""
    steps = []
    for index, cql in enumerate(filters):
        steps.append({"type": "spatial-input", "from": [], "connection": store.connection, "table": table, "cql": cql.replace("${", "$${")})
        steps.append({"type": "csv-output", "path": f"found/{index}.csv"})
    store.project.samovar("run", store.project.pipeline(*steps))
    return [sorted(row[0] for row in list(csv.reader((store.project / f"found/{index}.csv").open()))[1:]) for index in range(len(filters))]


def agree(stores, cases):
    """Gives how many features each filter takes."""
    with stores[1].server.connect() as connection:
        expected = [sorted(id for (id,) in connection.execute(f"select id from oracle where {sql}")) for sql in cases.values()]
    for one in stores:
        got = [ids for first in range(0, len(cases), 20) for ids in found(one, list(cases)[first : first + 20])]
        assert {cql: sorted(set(ids) ^ set(own)) for cql, ids, own in zip(cases, expected, got) if ids != own} == {}, one.source
    return [len(ids) for ids in expected]


def test_logic_and_attributes(stores):
    same = ["n = 3", "n < 3", "n <= -1", "n > 2.5", "3 >= n", "n = '3'", "d = 0.3", "d >= 2", "f = 0.1", "f > 0.1", f"big = {2**53 + 1}", "n < d", "ok = TRUE", "ok = 'false'"]
    same += ["name = 'it''s'", "name = 'a\\b'", "name = '${x}'", "name > 'a'", "name = \"名 称\"", "\"名 称\" = '北京'", "n BETWEEN 1 AND 3", "name between 'A' and 'b'", "n IN (1, 2, 99)", "name IN ('a', '北京')"]
    same += ["name LIKE 'a%'", "name LIKE '北_'", "name LIKE '%\\%'", "name LIKE 'two_lines'", "name LIKE 'a\\_b'", "name ILIKE 'A'", "name IS NULL", "geom IS NOT NULL"]
    same += ["n + 1 * 2 = 5", "(n + 1) * 2 = 6", "n-1 = 2", "d / 2 > 1", "abs(n) = 2", "n = 1 OR n = 2 AND ok = true", "(n = 1 or n = 2) and ok = true"]
    cases = {cql: cql for cql in same} | {
        "NOT n = 3": "n is distinct from 3",
        "n <> 3": "n is distinct from 3",
        "NOT (n > 1 AND d > 1) AND ok = true": "(n > 1 and d > 1) is not true and ok",
        "[n = 1 OR EXCLUDE] AND INCLUDE": "n = 1",
        "n NOT BETWEEN 1 AND 3": "n is null or n not between 1 and 3",
        "n NOT IN (1, 2)": "n is null or n not in (1, 2)",
        "name NOT LIKE 'a%'": "name is null or name not like 'a%'",
        "IN ('1', '20', 'none')": "id in ('1', '20')",
        "n EXISTS AND other DOES-NOT-EXIST AND n = 1": "n = 1",
        "strToUpperCase(name) = 'AB' OR strToLowerCase(name) = 'a'": "name in ('ab', 'a', 'A')",
        "strLength(strTrim(strConcat(name, ' '))) = 2": "length(name) = 2",
        "strSubstring(name, 0, 1) = '北'": "name like '北%'",
    }
    assert all(0 < count < 300 for count in agree(stores, cases))
    assert agree(stores, {"INCLUDE": "true", "": "true", "exclude": "false"}) == [300, 300, 0]


def test_time(stores):
    second, fourth = "2015-01-02T00:00:00Z", "2015-01-04T00:00:00Z"
    within = f"at > '{second}' and at < '{fourth}'"
    cases = {
        f"at BEFORE {second}": f"at < '{second}'",
        f"at AFTER {second}": f"at > '{second}'",
        "at TEQUALS 2015-01-02T08:00:00.001+08:00": "at = '2015-01-02T00:00:00.001Z'",
        f"at DURING {second}/{fourth}": within,
        f"at DURING {second}/P2D": within,
        f"at during P1DT24H/{fourth}": within,
        f"at BEFORE OR DURING {second}/{fourth}": f"at < '{fourth}'",
        f"at DURING OR AFTER {second}/T1H": f"at > '{second}'",
        f"at AFTER {second}/{fourth}": f"at > '{fourth}'",
        f"at BETWEEN '{second}' AND {fourth}": f"at between '{second}' and '{fourth}'",
        "at >= '2015-01-04'": f"at >= '{fourth}'",
        f"at DURING {second}/P1M OR n = 1": f"at > '{second}' or n = 1",
    }
    assert all(0 < count < 300 for count in agree(stores, cases))


def near(text, metres):
    """Edges are straight in degrees, and PostGIS's geography has great circles."""
    return f"ST_DWithin(ST_Segmentize(geom, 0.05)::geography, ST_Segmentize('{text}'::geometry, 0.05)::geography, {metres})"


RELATIONS = ["INTERSECTS", "DISJOINT", "CONTAINS", "WITHIN", "TOUCHES", "CROSSES", "OVERLAPS", "EQUALS"]


def test_space(stores):
    cases = {f"{name}(geom, {SQUARE})": f"ST_{name}(geom, '{SQUARE}'::geometry)" for name in RELATIONS} | {
        f"CONTAINS({SQUARE}, geom)": f"ST_Within(geom, '{SQUARE}'::geometry)",
        "CONTAINS(geom, SRID=4326;POINT(4 4))": "ST_Contains(geom, ST_Point(4, 4))",
        "INTERSECTS(geom, GEOMETRYCOLLECTION(POINT(1 1), LINESTRING(7 7, 7 9)))": "ST_Intersects(geom, ST_Point(1, 1)) or ST_Intersects(geom, 'LINESTRING(7 7, 7 9)'::geometry)",
        "CONTAINS(geom, POINT(3 7))": "ST_Contains(geom, ST_Point(3, 7))",
        "WITHIN(geom, ENVELOPE(1, 5, 8, 2))": "ST_Within(geom, ST_MakeEnvelope(1, 2, 5, 8))",
        f"RELATE(geom, {SQUARE}, FF*FF****)": f"ST_Disjoint(geom, '{SQUARE}'::geometry)",
        f"RELATE(geom, {SQUARE}, '1*T***T**')": f"ST_Relate(geom, '{SQUARE}'::geometry, '1*T***T**')",
        "BBOX(geom, 1, 2, 3, 5)": "ST_Intersects(geom, ST_MakeEnvelope(1, 2, 3, 5))",
        "bbox(geom, 3, 3, 3, 3, 'EPSG:4326')": "ST_Intersects(geom, ST_Point(3, 3))",
        "BBOX(geom, 170, -1, -170, 1)": "id in ('2', '3')",
        "BBOX(geom, -180, -90, 180, 90)": "geom is not null",
        "NOT BBOX(geom, 0, 0, 20, 20)": "id::int between 2 and 9",
        "DWITHIN(geom, POINT(4.3 4.6), 150, kilometers)": near("POINT(4.3 4.6)", 150_000),
        "DWITHIN(geom, POINT(4.3 4.6), 300000, feet)": near("POINT(4.3 4.6)", 91_440),
        "DWITHIN(geom, LINESTRING(-1 2.5, -0.5 7.5), 100, statute miles)": near("LINESTRING(-1 2.5, -0.5 7.5)", 160_934.7),
        f"BEYOND(geom, {SQUARE}, 70, nautical miles)": f"not {near(SQUARE, 129_640)}",
        "DWITHIN(geom, POINT(179.95 0), 20000, meters)": "id in ('2', '3')",
        "DWITHIN(geom, POINT(100 89.9), 30, kilometers)": "id in ('4', '5')",
        "DWITHIN(geom, LINESTRING(100 40, 120 40), 556, meters)": "id = '6'",
        "BEYOND(geom, LINESTRING(100 40, 120 40), 554, meters)": "geom is not null",
    }
    assert all(0 < count < 300 for count in agree(stores, cases))


def random_filter(chance, depth):
    """As CQL, and as SQL that is never NULL."""
    if depth and chance.random() < 0.7:
        (one, own), (other, others), word = random_filter(chance, depth - 1), random_filter(chance, depth - 1), chance.choice(["AND", "OR", "AND NOT", "OR NOT"])
        return f"({one} {word} {other})", f"({own} {word} {others})"
    relation, text = chance.choice(RELATIONS), random_shape(chance)
    sides = chance.choice(["geom, {}", "{}, geom"])
    column, value = chance.choice([("n", chance.randrange(6)), ("d", chance.randrange(40) / 10), ("name", "'ab'"), ("at", "'2015-01-03T00:00:00Z'")])
    comparison = f"{column} {chance.choice(['=', '<', '<=', '>', '>='])} {value}"
    cql, sql = (comparison,) * 2 if chance.random() < 0.3 else (f"{relation}({sides.format(text)})", f"ST_{relation}({sides.format(repr(text) + '::geometry')})")
    return cql, f"({sql}) is true"


def test_random_filters(stores):
    chance = random.Random(2027)
    counts = agree(stores, dict(random_filter(chance, index % 3) for index in range(60)))
    assert len(set(counts)) > 20


@in_both
def test_odd_geometries_are_filtered_without_a_failure(store):
    odd = ["POLYGON ((2 2, 6 6, 6 2, 2 6, 2 2))", "POLYGON ((3 3, 3 3, 3 3, 3 3))", "LINESTRING (3 3, 3 3)", f"GEOMETRYCOLLECTION ({SQUARE}, POLYGON ((1 1, 4 1, 4 4, 1 1)), POINT (3 3))"]
    odd += ["MULTIPOLYGON (((1 1, 5 1, 5 5, 1 1)), ((2 1, 6 1, 6 5, 2 1)))", "POLYGON EMPTY", "LINESTRING EMPTY", "MULTIPOINT EMPTY", "GEOMETRYCOLLECTION EMPTY"]
    store.load(converter({"geom": "geometry($2)"}, more="options.error-mode = raise-errors"), list(enumerate(odd)))
    filters = [f"{name}(geom, {SQUARE})" for name in RELATIONS] + [f"RELATE(geom, {SQUARE}, *********)", "DWITHIN(geom, POINT(3 3), 1, meters)", "INTERSECTS(geom, POLYGON EMPTY)"]
    intersects, disjoint, *_, anyhow, close, none = found(store, filters, "t")
    assert (intersects, disjoint, anyhow, close, none) == (list("01234"), list("5678"), list("012345678"), list("01234"), [])


@in_postgis
def test_filters_use_the_index_of_a_new_table(store):
    store.load(converter({"geom": "point($2, $3)"}), [[number, number % 150, number // 150] for number in range(12_000)])
    store.server.execute("analyze t")
    filters = ["BBOX(geom, 1, 1, 2, 2)", "WITHIN(geom, ENVELOPE(0.5, 1.5, 1.5, 0.5))", "DWITHIN(geom, POINT(1 1), 1, kilometers) OR INTERSECTS(POINT(2 1), geom)"]
    assert found(store, filters, "t") == [["151", "152", "301", "302"], ["151"], ["151", "152"]]
    # A session reports its counts as it ends.
    for _ in range(200):
        ((scans, rows),) = store.server.execute("select idx_scan, idx_tup_read from pg_stat_user_indexes where indexrelname = 't_geom_idx'")
        if scans >= 4:
            break
        time.sleep(0.05)
    assert (scans, rows) == (4, 7)


@in_postgis
def test_a_view_with_the_servers_own_types(store):
    columns = "code int8, price numeric(6, 2), day date, seen timestamp, tag char(3), key uuid, geom geometry"
    rows = "(1, 0.1, '2015-01-02', '2015-01-02 00:00', 'a', gen_random_uuid(), 'POINT(1 1)'), (2, 7, '2015-01-03', '2015-01-02 08:00', 'b', null, 'POINT(2 2)')"
    store.server.execute(f"create table t ({columns})", f"insert into t values {rows}", "create view v as select * from t")
    filters = ["price = 0.1", "day BEFORE 2015-01-02T00:00:01Z", "seen TEQUALS 2015-01-02T00:00:00Z", "tag = 'a'", "key LIKE '%-%'", "BBOX(geom, 0, 0, 1, 1)"]
    assert found(store, filters, "v") == [["1"]] * len(filters)


def test_a_parameter_stays_text(stores):
    action = stores[0].action("export", "shapes", name="f", cql="name = '${who}'", output="out", attributes="name", oformat="json")
    stores[0].project.samovar("run", stores[0].project.workflow(action, parameters={"who": {"default": "it's"}}))
    assert {feature["properties"]["name"] for feature in json.loads((stores[0].project / "out/f.json").read_text())["features"]} == {"it's"}


@pytest.mark.parametrize(
    "cql, position",
    [
        ("n =", 4),
        ("名称 = '北京' x", 11),
        ("name = 'open", 8),
        ("(n = 1", 7),
        ("(n = 1 AND d >)", 15),
        ("n = 1 AND", 10),
        ("n BETWEEN 1 2", 13),
        ("n IN (1 2)", 9),
        ("name LIKE 1", 11),
        ("n IS 1", 6),
        ("nope(n) = 1", 1),
        ("BBOX(geom, 1, 2, 3)", 19),
        ("BBOX(geom, 1, 4, 3, 2)", 12),
        ("BBOX(geom, 1, 2, 3, 4, 'EPSG:3857')", 24),
        ("INTERSECTS(geom, POLYGON((0 0, 1 1)))", 18),
        ("INTERSECTS(geom, POINT(1 2)", 28),
        ("DWITHIN(geom, POINT(1 2), 5, parsecs)", 30),
        ("DWITHIN(geom, POINT(31 121), 5, meters)", 15),
        ("RELATE(geom, POINT(1 2), TT)", 26),
        ("at AFTER 2015-02-30T00:00:00Z", 10),
        ("at DURING 2015-01-01T00:00:00Z", 11),
        ("at DURING 2015-01-01T00:00:00Z/P1天", 11),
        ("at DURING 2015-01-02T00:00:00Z/2015-01-01T00:00:00Z", 11),
        pytest.param("(" * 50_000, None, id="brackets"),
        pytest.param("NOT " * 50_000, None, id="nots"),
        pytest.param("n = 1" + " + 1" * 50_000, None, id="sums"),
    ],
)
def test_a_check_names_the_position_of_a_mistake(project, cql, position):
    said = project.samovar("check", project.workflow(Store(project).action("export", cql=cql, output="out")), status=2).stderr
    assert "setting cql" in said and (f"character {position}," if position else "200 deep") in said


@pytest.mark.parametrize("cql, position", [("n = 1 OR nmae = 'a'", 10), ("n = 'x'", 5), ("name AFTER 2015-01-01T00:00:00Z", 6), ("BBOX(name, 1, 2, 3, 4)", 6), ("geom = 1", 8)])
def test_a_run_names_the_position_of_what_does_not_fit_the_table(stores, cql, position):
    for one in stores:
        said = one.export(table="shapes", cql=cql, status=1)
        assert "setting cql" in said and f"character {position}," in said
