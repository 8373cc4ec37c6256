"""Loads the project's table `d.t`, and reads it with programs other than Samovar."""

import urllib.parse

import pyarrow as pa
import pyarrow.orc
import pyarrow.parquet as pq
import pytest
from conftest import keys
from pyiceberg.table import StaticTable

FORMATS = ["parquet", "orc", "text", "iceberg"]
in_each_format = pytest.mark.parametrize("format", FORMATS)
INPUT = {"type": "hive-input", "table": "d.t"}


def source(project, rows, name="in.parquet"):
    """A step that gives `rows`: a table, or a dict of columns."""
    pq.write_table(pa.table(rows), project / name)
    return {"type": "parquet-input", "path": name}


def output(format=None, **settings):
    return keys({"type": "hive-output", "table": "d.t", "create": {"format": format} if format else None, **settings})


def load(project, rows, format=None, *, status=0, **settings):
    project.pipeline(source(project, rows), output(format, **settings))
    return project.run(status=status)


def rejected(project, rows, step):
    """Sends `rows` to the output `step`. Gives the code of each bad one by its `id`."""
    project.pipeline(source(project, rows), step, {"type": "parquet-output", "from": "s1.errors", "path": "bad.parquet"})
    project.run()
    return {row["id"]: row["error_code"] for row in pq.read_table(project / "bad.parquet").to_pylist()}


def read(project, step=INPUT):
    """What Samovar's own input `step` gives."""
    project.samovar("run", project.pipeline(step, {"type": "parquet-output", "path": "read.parquet"}))
    return pq.read_table(project / "read.parquet")


def folder(project, name="d.db/t"):
    return project / "warehouse" / name


def files(project, name="d.db/t"):
    """Those that Hive would not take for hidden."""
    root = folder(project, name)
    return sorted(file for file in root.rglob("*") if file.is_file() and not any(part[0] in "._" for part in file.relative_to(root).parts))


def iceberg(project, name="d.db/t"):
    return StaticTable.from_metadata(str(folder(project, name)))


def ids(project, format, *partition_keys):
    """The sorted ids, which must be the first column; or with keys, tuples of the id and those, as text."""
    if format == "iceberg":
        rows = iceberg(project).scan().to_arrow().to_pylist()
    else:
        rows = []
        for file in files(project):
            levels = (part.split("=") for part in file.relative_to(folder(project)).parts[:-1])
            values = {key: None if value == "__HIVE_DEFAULT_PARTITION__" else urllib.parse.unquote(value) for key, value in levels}
            if format == "text":
                found = [int(line.split(b"\x01")[0]) for line in file.read_bytes().splitlines()]
            else:
                found = (pyarrow.orc.ORCFile if format == "orc" else pq.ParquetFile)(file).read()["id"].to_pylist()
            rows += [{"id": id, **values} for id in found]
    rows.sort(key=lambda row: row["id"])
    return [(row["id"], *(None if row[key] is None else str(row[key]) for key in partition_keys)) if partition_keys else row["id"] for row in rows]


def contents(root):
    """Every file with its bytes, and every folder, but for the state of runs."""
    return {path.relative_to(root): path.is_file() and path.read_bytes() for path in root.rglob("*") if ".samovar" not in path.relative_to(root).parts}
