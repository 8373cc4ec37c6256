"""Loads the project's Hudi table `d.t`, and looks at its rows, files and timeline."""

import json
import re
import subprocess

import hudi
import pyarrow as pa
import pytest
import warehouse
from conftest import keys
from warehouse import contents, folder

KINDS = ["copy-on-write", "merge-on-read"]
of_each_kind = pytest.mark.parametrize("kind", KINDS)
META = [f"_hoodie_{name}" for name in ["commit_time", "commit_seqno", "record_key", "partition_path", "file_name"]]
WRITES = ["commit", "deltacommit", "replacecommit"]


def create(kind=None, key="id", **more):
    return keys({"format": "hudi", "kind": kind, "keys": key and key.split(), **more})


def hoodie(options):
    return {f"hoodie.{name}": str(value) for name, value in options.items()}


def update(project, rows, **settings):
    return warehouse.load(project, rows, load="update", **settings)


def snapshot(project, name="d.db/t", as_of=None):
    """What Hudi's own reader gives, with the meta columns."""
    table = hudi.HudiTable(str(folder(project, name)))
    options = hudi.HudiReadOptions().with_as_of_timestamp(as_of) if as_of else None
    batches = [batch for batch in table.read(options) if batch.num_rows]
    return pa.concat_tables(pa.table(batch) for batch in batches) if batches else table.get_schema_with_meta_fields().empty_table()


def tuples(table, columns):
    """Sorted, with NULL first."""
    rows = zip(*(table[name].to_pylist() for name in columns.split()))
    return sorted(rows, key=lambda row: [(value is not None, value) for value in row])


def theirs(project, columns="id", name="d.db/t"):
    return tuples(snapshot(project, name), columns)


def stored(project, columns="id"):
    """The rows on which both readers agree."""
    ours = tuples(warehouse.read(project), columns)
    assert ours == theirs(project, columns)
    return ours


def timeline(project):
    return sorted(file for file in (folder(project) / ".hoodie").iterdir() if file.name[0].isdigit())


def completed(project, *actions):
    return [file for file in timeline(project) if file.name.split(".", 1)[1] in (actions or WRITES)]


def pending(project):
    times = lambda files: {file.name.split(".")[0] for file in files}
    return times(timeline(project)) - times(completed(project, *WRITES, "clean", "rollback", "savepoint"))


def commits(project):
    return [json.loads(file.read_text()) for file in completed(project)]


def operations(project):
    return [commit["operationType"] for commit in commits(project)]


def bases(project):
    return sorted(folder(project).rglob("*.parquet"))


def logs(project):
    return sorted(folder(project).rglob(".*.log.*"))


def groups(project):
    return {file.name.split("_")[0] for file in bases(project)}


def properties(project):
    lines = (folder(project) / ".hoodie/hoodie.properties").read_text().splitlines()
    return {name.removeprefix("hoodie."): re.sub(r"\\([:=])", r"\1", value) for name, value in (line.split("=", 1) for line in lines if line[0] != "#")}


def set_properties(project, changes):
    """As another program would have made the table."""
    lines = (f"{name}={value}\n" for name, value in hoodie(properties(project) | changes).items())
    (folder(project) / ".hoodie/hoodie.properties").write_text("".join(lines))


def refused(project, rows, **settings):
    """What a load says that fails and leaves the warehouse as it is."""
    before = contents(project / "warehouse")
    project.pipeline(warehouse.source(project, rows), warehouse.output(**settings))
    process = project.start("run", "p.pipeline.yaml", stderr=subprocess.PIPE)
    said = process.communicate(timeout=600)[1]
    assert process.returncode in (1, 2), said
    assert contents(project / "warehouse") == before
    return said
