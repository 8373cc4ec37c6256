"""Hudi tables on HDFS, as the tests look at them."""

import re

from steps import load, rows

KINDS = ["copy-on-write", "merge-on-read"]
FIELDS = {"id": "int", "name": "string", "ts": "bigint", "city": "string"}
COLUMNS = ", ".join(FIELDS)
COMPLETED = re.compile(r"\d+\.(commit|deltacommit|replacecommit|clean|rollback)")


def hudi(kind, keys=("id",), ordering="ts", **properties):
    """The setting `create`. `properties` have no `hoodie.` before them."""
    create = {"format": "hudi", "kind": kind, "keys": list(keys), "ordering": ordering, "properties": {f"hoodie.{name}": str(value) for name, value in properties.items()}}
    return {name: value for name, value in create.items() if value}


def put(project, table, *values, fields=FIELDS, status=0, **settings):
    """An update of a table by city, unless the settings say otherwise. It must raise no warning."""
    report = load(project, rows(fields, *values), table, status, **{"partition": "city", "load": "update", **settings})
    assert status or not report["problems"], report["said"]
    return report


def folder(hive, table):
    return f"{hive.metastore.external_warehouse}/{table}"


def instants(hdfs, table_folder, *actions):
    """The files of the completed instants on the active timeline, oldest first."""
    found = filter(None, map(COMPLETED.fullmatch, sorted(hdfs.list(f"{table_folder}/.hoodie"))))
    return [match[0] for match in found if not actions or match[1] in actions]


def logs(hdfs, table_folder):
    return [name for name in hdfs.files(table_folder) if ".log." in name and not name.startswith(".hoodie/")]


def ordered(found):
    return sorted(map(tuple, found), key=repr)


def select(engine, tables, columns=COLUMNS, before=()):
    """The rows of each table, from one statement."""
    found = engine.rows(*before, " union all ".join(f"select {number} n, {columns} from {table}" for number, table in enumerate(tables)))
    return [ordered(row[1:] for row in found if row[0] == number) for number in range(len(tables))]
