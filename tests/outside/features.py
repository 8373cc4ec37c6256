"""Spatial tables in both stores, and the converters that fill them."""

import base64
import csv
import hashlib
import hmac
import json
import os

import pyarrow.parquet as pq
import pytest
import shapely

in_both = pytest.mark.parametrize("store", ["postgis", "warehouse"], indirect=True)
in_postgis = pytest.mark.parametrize("store", ["postgis"], indirect=True)
in_warehouse = pytest.mark.parametrize("store", ["warehouse"], indirect=True)

SHAPES = {
    "Point": "POINT (116.39123456789012 -0.0000001)",
    "LineString": "LINESTRING (-180 -90, 0.1 0.2, 180 90)",
    "Polygon": "POLYGON ((0 0, 10 0, 10 8, 0 8, 0 0), (1 1, 1 2, 3 2, 1 1))",
    "MultiPoint": "MULTIPOINT ((1 2), (3 4))",
    "MultiLineString": "MULTILINESTRING ((0 1, 2 3), (4 5, 6 7, 8 9))",
    "MultiPolygon": "MULTIPOLYGON (((0 0, 9 0, 9 8, 0 0), (5 1, 8 4, 8 1, 5 1)), ((20 21, 22 21, 22 23, 20 21)))",
    "GeometryCollection": "GEOMETRYCOLLECTION (POINT (1 2), LINESTRING (3 4, 5 6), POLYGON ((0 0, 1 0, 1 2, 0 0)))",
}


def shape(value):
    """WKT, WKB or GeoJSON as text that is equal only for the same geometry, to the last bit."""
    if value is None or value == "":
        return None
    read = {str: shapely.from_wkt, bytes: shapely.from_wkb, dict: shapely.geometry.shape}[type(value)]
    return read(value).wkb_hex


def converter(fields, id="$1", attributes=None, more="", kind="delimited-text"):
    """A field is its transform, or all its keys. An attribute is its type, after a `*` if it is the default."""
    listed = [{"name": name, **(field if isinstance(field, dict) else {"transform": field})} for name, field in fields.items()]
    lines = ["geomesa.converters.c {", f"  type = {kind}", f"  id-field = {json.dumps(id)}", f"  {more}", "  fields = ["]
    lines += [*(f"    {json.dumps(field, ensure_ascii=False)}" for field in listed), "  ]", "}"]
    if attributes:
        declared = [{"name": name, "type": kind.lstrip("*"), "default": "*" in kind} for name, kind in attributes.items()]
        lines.append(f"geomesa.sfts.c.attributes = {json.dumps(declared, ensure_ascii=False)}")
    return "\n".join(lines) + "\n"


def save(file, rows):
    with file.open("w", newline="") as out:
        csv.writer(out).writerows(rows)


def add_quick_user(server):
    """Its password is hashed once, and not 4,096 times: these tests log in hundreds of times."""
    salted, encoded = hashlib.pbkdf2_hmac("sha256", b"quick", b"salt", 1), lambda raw: base64.b64encode(raw).decode()
    keys = [hashlib.sha256(hmac.digest(salted, b"Client Key", "sha256")).digest(), hmac.digest(salted, b"Server Key", "sha256")]
    if not server.execute("select 1 from pg_roles where rolname = 'mapper'"):
        server.execute(f"create user mapper superuser password 'SCRAM-SHA-256$1:{encoded(b'salt')}${':'.join(map(encoded, keys))}'")


class Store:
    """Without a server, the project's warehouse."""

    def __init__(self, project, server=None):
        self.project, self.server, self.source = project, server, "gis" if server else "warehouse"
        self.connection = "gis" if server else None
        if server:
            os.environ["GIS_PASSWORD"] = "quick"
            add_quick_user(server)
            server.execute("create extension if not exists postgis")
            settings = {"time-zone": "Asia/Shanghai", "connections": {"gis": {"url": server.url(None, "mapper") + "?sslmode=disable", "password-env": "GIS_PASSWORD"}}}
            (project / "samovar.yaml").write_text(json.dumps(settings))

    def action(self, loadtype, table="t", **settings):
        return {"type": "STDB_EXPORT_DATALOAD", "loadtype": loadtype, "table": f"{self.source}.{table}", **settings}

    def run(self, *actions, status=0):
        return self.project.samovar("run", self.project.workflow(*actions), status=status).stderr

    def load(self, conf, data, status=0, **settings):
        """`data` is the file's text, its bytes or its rows."""
        (self.project / "c.conf").write_text(conf)
        if isinstance(data, list):
            save(self.project / "in.txt", data)
        else:
            (self.project / "in.txt").write_bytes(data if isinstance(data, bytes) else data.encode())
        return self.run(self.action("import", **{"converter": "c.conf", "files": "in.txt", **settings}), status=status)

    def export(self, status=0, **settings):
        return self.run(self.action("export", **{"name": "f", "output": "out", **settings}), status=status)

    def rows(self, names, table="t"):
        """As an outside reader sees them, by id. Fields named `geom…` are shapes."""
        names = names.split()
        if self.server:
            listed = ", ".join(f'ST_AsBinary("{name}")' if name.startswith("geom") else f'"{name}"' for name in names)
            rows = self.server.execute(f"select {listed} from {table} order by 1")
        else:
            rows = [[row[name] for name in names] for row in pq.read_table(self.project / f"warehouse/spatial/{table}.parquet").to_pylist()]
        return [tuple(shape(value) if name.startswith("geom") else value for name, value in zip(names, row)) for row in rows]

    def exists(self):
        return self.server.execute("select to_regclass('t') is not null")[0][0] if self.server else (self.project / "warehouse/spatial/t.parquet").exists()


@pytest.fixture
def store(request, project, start):
    """With no table `t`."""
    if request.param == "warehouse":
        return Store(project)
    server = start("postgresql")
    server.execute("drop view if exists v", "drop table if exists t")
    return Store(project, server)
