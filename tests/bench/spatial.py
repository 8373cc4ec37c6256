"""Generated points and polygons into and out of both stores, beside ogr2ogr. CPU seconds leave out the server's."""

import csv
import hashlib
import json
import math
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import servers
import timing

POINTS, POLYGONS, CORNERS = 1_000_000, 50_000, 60
COLUMNS = {"name": "String", "level": "String", "people": "Integer", "score": "Double"}
NUMBER = re.compile(r"-?[\d.]+")


@dataclass
class Layer:
    name: str
    kind: str
    # The geometry's columns, its transform, and how GDAL finds it.
    columns: dict[str, str]
    transform: str
    options: list[str]
    cells: Callable[[random.Random, float, float], list[str]]


def ring(chance: random.Random, x: float, y: float) -> list[str]:
    turns = [(2 * math.pi * corner / CORNERS, chance.uniform(0.05, 0.1)) for corner in range(CORNERS)]
    corners = [f"{x + reach * math.cos(turn):.6f} {y + reach * math.sin(turn):.6f}" for turn, reach in turns]
    return [f"POLYGON (({', '.join([*corners, corners[0]])}))"]


LAYERS = [
    Layer("points", "Point", {"x": "Real", "y": "Real"}, "point($6::double, $7::double)", ["X_POSSIBLE_NAMES=x", "Y_POSSIBLE_NAMES=y"], lambda _, x, y: [f"{x:.6f}", f"{y:.6f}"]),
    Layer("polygons", "Polygon", {"shape": "String"}, "polygon($6)", ["GEOM_POSSIBLE_NAMES=shape"], ring),
]


def generate(folder: Path, layer: Layer, count: int) -> None:
    """The file, with its types for GDAL and its converter for Samovar."""
    chance = random.Random(count)
    with (folder / f"{layer.name}.csv").open("w", newline="") as file:
        out = csv.writer(file, lineterminator="\n")
        out.writerow(["id", *COLUMNS, *layer.columns])
        for id in range(1, count + 1):
            values = [id, f"站点 {chance.randrange(10**6)}", chance.choice(["province", "city", "district"]), chance.randrange(10**7), chance.randrange(10**5) / 100]
            out.writerow([*values, *layer.cells(chance, chance.uniform(74, 134), chance.uniform(18, 53))])
    (folder / f"{layer.name}.csvt").write_text(",".join(["Integer", *COLUMNS.values(), *layer.columns.values()]).replace("Double", "Real"))
    fields = [{"name": name, "transform": f"${place}" + ("" if kind == "String" else f"::{kind.lower()}")} for place, (name, kind) in enumerate(COLUMNS.items(), 2)]
    block = {"type": "delimited-text", "options": {"skip-lines": 1}, "id-field": "$1", "fields": [*fields, {"name": "geom", "transform": layer.transform}]}
    (folder / f"{layer.name}.conf").write_text(json.dumps(block))


def features(file: Path) -> Iterator[tuple[Any, dict[str, Any], str]]:
    """Each one's id, attributes and coordinates. Both tools write GeoJSON with a feature on each line."""
    with file.open(newline="") as lines:
        if file.suffix == ".csv":
            names = [name.split(":")[0].lstrip("*").replace("geom", "WKT").replace("feature_id", "id") for name in next(csv.reader(lines))]
            yield from ((row["id"], row, row["WKT"]) for row in csv.DictReader(lines, names))
        else:
            for feature in (json.loads(line.rstrip(",\n")) for line in lines if '"Feature"' in line):
                yield feature["id"], feature["properties"], str(feature["geometry"]["coordinates"])


def digest(file: Path) -> tuple[int, int]:
    """The count of features, and a sum over them that ignores their order and how numbers are spelled."""
    count = total = 0
    for id, row, coordinates in features(file):
        values = (int(id), row["name"], row["level"], int(row["people"]), float(row["score"]), [float(number) for number in NUMBER.findall(coordinates)])
        count, total = count + 1, total + int.from_bytes(hashlib.md5(repr(values).encode()).digest())
    return count, total


class Race:
    def __init__(self, samovar: str, folder: Path, server: servers.Server, runs: int) -> None:
        self.samovar, self.folder, self.server, self.runs = samovar, folder, server, runs
        self.database = f"PG:host=127.0.0.1 port={server.port} dbname=test user={servers.USER}"
        # Debian's GDAL has no GeoParquet. FlatGeobuf without an index is then its quickest file.
        has_parquet = "Parquet" in subprocess.run(["ogr2ogr", "--formats"], capture_output=True, text=True, check=True).stdout
        self.format, self.options = ("Parquet", ["-lco", "GEOMETRY_NAME=geom"]) if has_parquet else ("FlatGeobuf", ["-lco", "SPATIAL_INDEX=NO"])

    def stored(self, layer: Layer) -> Path:
        return self.folder / f"{layer.name}.{'parquet' if self.format == 'Parquet' else 'fgb'}"

    def time(self, job: str, task: dict[str, str], commands: list[list[str]], clear: Callable[[], object], note: str = "") -> None:
        """Both start from nothing, and leave their last results."""
        workflow = self.folder / "task.workflow.yaml"
        workflow.write_text(json.dumps({"version": 1, "actions": [{"name": "ours", "type": "STDB_EXPORT_DATALOAD", **task}]}))
        timings: dict[str, list[timing.Timing]] = {"samovar": [], "ogr2ogr": []}
        for _ in range(self.runs):
            clear()
            timings["samovar"].append(timing.measure([self.samovar, "run", str(workflow)]))
            parts = [timing.measure(command) for command in commands]
            timings["ogr2ogr"].append(timing.Timing(sum(part.seconds for part in parts), sum(part.cpu_seconds for part in parts), max(part.megabytes for part in parts)))
        timing.show(job, timings, {"ogr2ogr": note})

    def imports(self, layer: Layer) -> None:
        task = {"loadtype": "import", "converter": f"{layer.name}.conf", "files": f"{layer.name}.csv"}
        source = [str(self.folder / f"{layer.name}.csv"), "-nlt", layer.kind, "-a_srs", "EPSG:4326", "-gt", "unlimited"]
        source += [word for option in [*layer.options, "KEEP_GEOM_COLUMNS=NO"] for word in ["-oo", option]]
        # It is quicker with COPY, and with the index made after the rows.
        load = ["ogr2ogr", "--config", "PG_USE_COPY", "YES", self.database, *source, "-nln", "theirs", "-lco", "SPATIAL_INDEX=NONE", "-lco", "FID=id", "-lco", "GEOMETRY_NAME=geom"]
        index = [servers.program("psql"), "-X", self.database.removeprefix("PG:"), "-c", "create index on theirs using gist (geom)"]
        self.time(f"{layer.name} into PostGIS", {**task, "table": "gis.ours"}, [load, index], lambda: self.server.execute("drop table if exists ours, theirs", "checkpoint"))
        ours, theirs = (f"select {id}, {', '.join(COLUMNS)}, ST_AsEWKB(geom) from {table}" for id, table in [("feature_id::int", "ours"), ("id", "theirs")])
        if self.server.execute(f"({ours} except all {theirs}) union all ({theirs} except all {ours}) limit 1"):
            sys.exit(f"spatial: the tools gave PostGIS different {layer.name}")
        self.server.execute("vacuum analyze")

        files = [self.folder / "warehouse/spatial/ours.parquet", self.stored(layer)]
        load = ["ogr2ogr", "-f", self.format, str(self.stored(layer)), *source, *self.options]
        self.time(f"{layer.name} into the warehouse", {**task, "table": "warehouse.ours"}, [load], lambda: remove(files), f", into {self.format}")

    def exports(self, layer: Layer, count: int) -> None:
        stores = [("PostGIS", "gis", [self.database, "ours"], "feature_id", ""), ("the warehouse", "warehouse", [str(self.stored(layer))], "id", f", from {self.format}")]
        for store, connection, source, id, note in stores:
            for format, suffix, options in [("GeoJSON", "json", ["COORDINATE_PRECISION=6", f"ID_FIELD={id}"]), ("CSV", "csv", ["GEOMETRY=AS_WKT"])]:
                files = [self.folder / f"out/ours.{suffix}", self.folder / f"theirs.{suffix}"]
                task = {"loadtype": "export", "table": f"{connection}.ours", "oformat": suffix, "output": "out"}
                command = ["ogr2ogr", "--config", "OGR_PG_CURSOR_PAGE", "10000", "-f", format, str(files[1]), *source, *(word for option in options for word in ["-lco", option])]
                self.time(f"{layer.name} from {store} to {format}", task, [command], lambda: remove(files), note)
                digests = [digest(file) for file in files]
                if digests[0] != digests[1] or digests[0][0] != count:
                    sys.exit(f"spatial: the tools gave different {layer.name} from {store} as {format}: {digests}")
                remove(files)


def remove(files: list[Path]) -> None:
    for file in files:
        file.unlink(missing_ok=True)


def compare(samovar: str, data: Path, runs: int) -> None:
    os.environ["PGPASSWORD"] = servers.PASSWORD
    with tempfile.TemporaryDirectory(dir=data.parent) as name, servers.started("postgresql", tls=False) as server:
        folder = Path(name)
        server.execute("create extension postgis")
        (folder / "samovar.yaml").write_text(json.dumps({"connections": {"gis": {"url": server.url(None), "password-env": "PGPASSWORD"}}}))
        race = Race(samovar, folder, server, runs)
        for layer, count in zip(LAYERS, [POINTS, POLYGONS]):
            generate(folder, layer, count)
            race.imports(layer)
            race.exports(layer, count)
